"""The report card: one row of measures for each head."""

from typing import TYPE_CHECKING

import pandas as pd

from gatviz.analysis import measures, verdicts
from gatviz.core.attention import LayerAttention, attention_of
from gatviz.core.graph import Graph
from gatviz.model.saved import Saved

if TYPE_CHECKING:
    from gatviz.model.training.run import Run


def head_report(attention: Saved) -> pd.DataFrame:
    """Measure every head of `attention`, and say what it does. docs/measures.md has the columns.

    Given a `Run`, or attention captured with a `metric`, it also tests whether each head matters.

    >>> twin = gatviz.train(graph, attention="uniform", epochs=1)
    >>> gatviz.head_report(twin).verdict[0]
    'is uniform: a plain average'
    """
    layers = attention_of(attention).softmaxes
    graph = attention.graph
    tables = [_layer_table(graph, layer, index) for index, layer in enumerate(layers)]
    report = pd.concat(tables, ignore_index=True)
    if any(layer.name not in ("", f"layer {index}") for index, layer in enumerate(layers)):
        report["name"] = [layer.name for layer in layers for _ in range(layer.heads)]
    report["verdict"] = [said for layer in layers for said in verdicts.head_verdicts(graph, layer)]
    return with_changes(report, attention.run) if attention.run else report


def with_changes(report: pd.DataFrame, run: "Run") -> pd.DataFrame:
    """The report with how the score changes when each head is made uniform, and silenced."""
    from gatviz.model.probing.interventions import head_changes

    layers = range(len(run.attention().softmaxes))
    changes = pd.concat([pd.DataFrame(head_changes(run, at)) for at in layers], ignore_index=True)
    return pd.concat([report.drop(columns="verdict"), changes, report["verdict"]], axis=1)


def _layer_table(graph: Graph, layer: LayerAttention, index: int) -> pd.DataFrame:
    columns: dict[str, object] = {
        "layer": "readout" if layer.is_readout else index,
        "head": range(layer.heads),
        "unevenness": measures.unevenness(layer),
        "entropy": measures.average(layer, measures.entropy_by_node(layer)),
    }
    for name, share in _shares(graph, layer).items():
        columns[f"{name}_share"] = share.heads
        columns[f"{name}_share_uniform"] = share.plain
    if graph.right_edge_names or graph.right_node_names:
        favourites = verdicts.favoured_right_edges(graph, layer)
        columns["follows"] = [favourite.name if favourite else "" for favourite in favourites]
    columns["rank_agreement"] = measures.rank_agreement(layer)
    if layer.changes is not None:
        columns["change_if_uniform"], columns["change_if_silenced"] = layer.changes.T
    return pd.DataFrame(columns)


def _shares(graph: Graph, layer: LayerAttention) -> dict[str, measures.Share]:
    """Every share that applies to this graph and layer, by the start of its column's name."""
    shares = {}
    if not layer.is_readout:
        shares["self"] = measures.self_share(layer)
    if graph.task == "classes" and not graph.predicts_graphs:
        shares["same_class"] = measures.same_class_share(graph, layer)
    if graph.right_node_names:
        shares["known_group"] = measures.known_group_share(graph, layer)
    for kind, share in measures.preferences(graph, layer).items():
        if kind.family != "known":
            shares[f"{kind.family}_{kind.name}"] = share
        elif len(graph.right_node_names) > 1:  # a lone group would repeat known_group
            shares[kind.name.replace(" ", "_")] = share
    for name, share in measures.right_edge_shares(graph, layer).items():
        shares[name.replace(" ", "_")] = share
    return shares
