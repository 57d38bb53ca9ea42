"""The report card: one row of measures for each head."""

from typing import Any

import pandas as pd

from gatviz.analysis import measures, verdicts
from gatviz.attention import Attention, LayerAttention, attention_of
from gatviz.graph import Graph
from gatviz.saved import Saved


def head_report(attention: Saved) -> pd.DataFrame:
    """Measures and a verdict for every head; docs/measures.md describes the columns.

    Given a Run instead of its Attention, it also has each head's effect on test accuracy.
    """
    source, attention = attention, attention_of(attention)
    graph = attention.graph
    tables = []
    for index, layer in enumerate(attention.layers):
        columns = {"layer": index, "head": range(layer.heads), **_measures(graph, layer)}
        if not isinstance(source, Attention):
            from gatviz.probing.interventions import head_changes

            columns |= head_changes(source, index)
        tables.append(pd.DataFrame({**columns, "verdict": verdicts.head_verdicts(graph, layer)}))
    return pd.concat(tables, ignore_index=True)


def _measures(graph: Graph, layer: LayerAttention) -> dict[str, Any]:
    columns: dict[str, Any] = {
        "unevenness": measures.average(layer, measures.unevenness_by_node(layer)),
        "entropy": measures.average(layer, measures.entropy_by_node(layer)),
    }
    shares = {
        "self": measures.self_share(layer),
        "same_class": measures.same_class_share(graph, layer),
    }
    for name, pair in measures.right_edge_shares(graph, layer).items():
        shares[name.replace(" ", "_")] = pair
    for name, (heads, plain) in shares.items():
        columns |= {f"{name}_share": heads, f"{name}_share_uniform": plain}
    if graph.right_edge_names:
        favoured = verdicts.favoured_right_edges(graph, layer)
        columns["follows"] = [kind[0] if kind else "" for kind in favoured]
    return columns | {"rank_agreement": measures.rank_agreement(layer)}
