"""An Attention as tables, with one row for each coefficient."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph

Written = Callable[[str], str]  # what is done to each of the user's texts
Columns = dict[str, Any]


def frames_by_head(
    graph: Graph, layers: Sequence[LayerAttention], written: Written = str
) -> Iterator[pd.DataFrame]:
    """`Attention.to_frame`, one head at a time. Every part has the same columns."""
    ids = pd.array(list(map(written, graph.bare_ids)), dtype="str")
    knows_edges = any(layer.input_edges is not None for layer in layers)
    knows_relations = any(layer.edge_relations is not None for layer in layers)
    for index, layer in enumerate(layers):
        ends: Columns = {"sender": ids[layer.senders], "receiver": ids[layer.receivers]}
        details: Columns = {}
        if knows_edges:
            details["edge"] = _edge_column(layer)
        if knows_relations:
            details["relation"] = _relation_column(layer, written)
        if graph.is_set:
            members = graph.members[layer.receivers]
            ends = {"graph": members} | ends
            details |= _graph_columns(graph, members, written)
        for head in range(layer.heads):
            place = {"layer": index, "head": head}
            yield pd.DataFrame(place | ends | _head_columns(layer, head) | details)


def coefficient_frame(graph: Graph, layers: Sequence[LayerAttention]) -> pd.DataFrame:
    if not layers:
        raise GatvizError("This model's only attention is its read-out: use readout_frame().")
    return pd.concat(frames_by_head(graph, layers), ignore_index=True)


def readout_frame(graph: Graph, readout: LayerAttention | None) -> pd.DataFrame:
    if readout is None:
        raise GatvizError("This model has no attention read-out: only a set of graphs has one.")
    nodes = pd.array(graph.bare_ids, dtype="str")
    named = _graph_columns(graph, graph.members, str)
    frames = []
    for head in range(readout.heads):
        place = {"graph": graph.members, "head": head, "node": nodes}
        frames.append(pd.DataFrame(place | _head_columns(readout, head) | named))
    return pd.concat(frames).sort_values(["graph", "head"], kind="stable", ignore_index=True)


def _head_columns(layer: LayerAttention, head: int) -> Columns:
    columns = {"alpha": layer.alpha[:, head]}
    if layer.effect is not None:
        columns["effect"] = layer.effect[:, head]
    return columns


def _edge_column(layer: LayerAttention) -> pd.api.extensions.ExtensionArray:
    if layer.input_edges is None:
        return pd.array(np.full(len(layer.senders), np.nan), dtype="Int64")
    return pd.array(layer.input_edges, dtype="Int64")


def _relation_column(layer: LayerAttention, written: Written) -> pd.api.extensions.ExtensionArray:
    relations = layer.edge_relations
    if relations is None:
        return pd.array([None] * len(layer.senders), dtype="str")
    names = pd.array(list(map(written, relations.names)), dtype="str")
    return names.take(relations.codes, allow_fill=True)


def _graph_columns(graph: Graph, members: Array, written: Written) -> Columns:
    """Each row's graph by name and SMILES. As objects, so that rows share one copy of a text."""
    texts = {"graph_name": graph.graph_names, "smiles": graph.smiles}
    return {
        title: pd.Series(np.array(list(map(written, values)), object)[members], dtype=object)
        for title, values in texts.items()
        if values
    }
