"""The report card: one row of measures for each head."""

import pandas as pd

from gatviz.analysis import measures, verdicts
from gatviz.analysis.cues import with_features
from gatviz.analysis.looks_for import looks_for
from gatviz.analysis.own_values import OwnGroups, PerEdge, PerNode, own_groups
from gatviz.analysis.preferences import preferences
from gatviz.analysis.stakes import Stakes, captured_stakes, run_stakes, with_stakes
from gatviz.core.arrays import Features
from gatviz.core.attention import attention_of
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.model.saved import Saved


def head_report(
    attention: Saved,
    *,
    node_groups: PerNode | None = None,
    edge_groups: PerEdge | None = None,
    node_features: Features | None = None,
) -> pd.DataFrame:
    """Measure every head of `attention`, and say what it does. docs/measures.md has the columns.

    Where features, classes or groups predict a head's α, `looks_for` names them.
    Given a `Run`, or attention captured with a `metric`, it also tests whether each head matters.

    Args:
        attention: An `Attention` or a `Run`.
        node_groups: A name for each node, in the graph's order or as a dictionary. Each head's
            share on the senders of each name is reported. None is in no group.
        edge_groups: The same for edges: a name for each column of the input's edge_index, or a
            dictionary by (sender, receiver).
        node_features: Numbers to describe heads by, in place of the graph's features, which
            captured attention lacks: a row for each node. A DataFrame's columns name them.

    >>> twin = gatviz.train(graph, attention="uniform", epochs=1)
    >>> gatviz.head_report(twin).verdict[0]
    'is uniform: a plain average'
    >>> report = gatviz.head_report(run, node_groups=["first"] * 17 + ["last"] * 17)
    >>> round(float(report.node_group_first_share[0] + report.node_group_last_share[0]), 5)
    1.0
    """
    layers = attention_of(attention).softmaxes
    graph = attention.graph
    if node_features is not None:
        graph = with_features(graph, node_features)
    own = own_groups(attention_of(attention), node_groups, edge_groups)
    tables = [_layer_table(graph, layer, index, own) for index, layer in enumerate(layers)]
    report = pd.concat(tables, ignore_index=True)
    if any(layer.name not in ("", f"layer {index}") for index, layer in enumerate(layers)):
        report["name"] = [layer.name for layer in layers for _ in range(layer.heads)]
    report["verdict"] = [
        said for layer in layers for said in verdicts.head_verdicts(graph, layer, own)
    ]
    return with_changes(report, run_stakes(attention.run)) if attention.run else report


def with_changes(report: pd.DataFrame, stakes: list[Stakes]) -> pd.DataFrame:
    """The report with each layer's stakes, as columns and in its verdicts."""
    changes = pd.concat([pd.DataFrame(each.columns()) for each in stakes], ignore_index=True)
    heads = [(each, head) for each in stakes for head in range(len(each.if_uniform))]
    rows = zip(heads, report["verdict"], report["unevenness"], strict=True)
    said = [with_stakes(verdict, each, head, moved) for (each, head), verdict, moved in rows]
    return pd.concat([report.drop(columns="verdict"), changes], axis=1).assign(verdict=said)


def _layer_table(graph: Graph, layer: LayerAttention, index: int, own: OwnGroups) -> pd.DataFrame:
    columns: dict[str, object] = {
        "layer": "readout" if layer.is_readout else index,
        "head": range(layer.heads),
        "unevenness": measures.unevenness(layer),
        "entropy": measures.average(layer, measures.entropy_by_node(layer)),
    }
    if not layer.is_normalised:
        sums = layer.sums[layer.degree > 0]
        columns["lowest_sum"] = sums.min(axis=0)
        columns["highest_sum"] = sums.max(axis=0)
    for name, share in _shares(graph, layer, own).items():
        columns[f"{name}_share"] = share.heads
        columns[f"{name}_share_uniform"] = share.plain
    if graph.right_edge_names or graph.right_node_names:
        favourites = verdicts.favoured_right_edges(graph, layer)
        columns["follows"] = [favourite.name if favourite else "" for favourite in favourites]
    columns["rank_agreement"] = measures.rank_agreement(layer)
    looked_for = looks_for(graph, layer, own)
    columns["looks_for"] = [each.words for each in looked_for]
    columns["looks_for_r2"] = [each.explained for each in looked_for]
    if stakes := captured_stakes(layer):
        columns |= stakes.columns()
    return pd.DataFrame(columns)


def _shares(graph: Graph, layer: LayerAttention, own: OwnGroups) -> dict[str, measures.Share]:
    """Every share that applies to this graph and layer, by the start of its column's name."""
    shares = {}
    if not layer.is_readout:
        shares["self"] = measures.self_share(layer)
    if graph.task == "classes" and not graph.predicts_graphs:
        shares["same_class"] = measures.same_class_share(graph, layer)
    if graph.right_node_names:
        shares["known_group"] = measures.known_group_share(graph, layer)
    for kind, share in preferences(graph, layer, own).items():
        if kind.name is None:
            shares[f"no_{kind.family}"] = share
        elif kind.family != "known":
            shares[f"{kind.family}_{kind.name}"] = share
        elif len(graph.right_node_names) > 1:  # a lone group would repeat known_group
            shares[kind.name.replace(" ", "_")] = share
    for name, share in measures.right_edge_shares(graph, layer).items():
        shares[name.replace(" ", "_")] = share
    return shares
