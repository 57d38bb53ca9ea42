"""The report card: one row of measures for each head."""

from typing import TYPE_CHECKING, Any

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
    source, attention = attention, attention_of(attention)
    graph = attention.graph
    tables = []
    for index, layer in enumerate(attention.softmaxes):
        columns = {
            "layer": "readout" if layer.is_readout else index,
            "head": range(layer.heads),
            **_measures(graph, layer),
        }
        if layer.changes is not None:
            columns |= dict(
                zip(("change_if_uniform", "change_if_silenced"), layer.changes.T, strict=True)
            )
        tables.append(pd.DataFrame({**columns, "verdict": verdicts.head_verdicts(graph, layer)}))
    report = pd.concat(tables, ignore_index=True)
    if any(layer.name not in ("", f"layer {at}") for at, layer in enumerate(attention.softmaxes)):
        report["name"] = [layer.name for layer in attention.softmaxes for _ in range(layer.heads)]
    report = report.assign(verdict=report.pop("verdict"))
    return with_changes(report, source.run) if source.run else report


def with_changes(report: pd.DataFrame, run: "Run") -> pd.DataFrame:
    from gatviz.model.probing.interventions import head_changes

    layers = range(len(run.attention().softmaxes))
    changes = pd.concat([pd.DataFrame(head_changes(run, at)) for at in layers], ignore_index=True)
    return pd.concat([report.drop(columns="verdict"), changes, report["verdict"]], axis=1)


def _measures(graph: Graph, layer: LayerAttention) -> dict[str, Any]:
    columns: dict[str, Any] = {
        "unevenness": measures.average(layer, measures.unevenness_by_node(layer)),
        "entropy": measures.average(layer, measures.entropy_by_node(layer)),
    }
    shares = {} if layer.is_readout else {"self": measures.self_share(layer)}
    if graph.task == "classes" and not graph.predicts_graphs:
        shares["same_class"] = measures.same_class_share(graph, layer)
    if graph.right_node_names:
        shares["known_group"] = measures.known_group_share(graph, layer)
    for (kind, name), pair in measures.preferences(graph, layer).items():
        if kind != "known":
            shares[f"{kind}_{name}"] = pair
        elif len(graph.right_node_names) > 1:
            shares[name.replace(" ", "_")] = pair
    for name, pair in measures.right_edge_shares(graph, layer).items():
        shares[name.replace(" ", "_")] = pair
    for name, (heads, plain) in shares.items():
        columns |= {f"{name}_share": heads, f"{name}_share_uniform": plain}
    if graph.right_edge_names or graph.right_node_names:
        favoured = verdicts.favoured_right_edges(graph, layer)
        columns["follows"] = [kind[0] if kind else "" for kind in favoured]
    return columns | {"rank_agreement": measures.rank_agreement(layer)}
