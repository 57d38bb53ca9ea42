"""The user's own groups and scores, matched to a graph's nodes and a layer's edges.

Every drawing imports this, so pandas, which is slow to import, waits until it is needed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import ADDED, NO_GROUP, Groups, LayerAttention
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.graph import Graph

# One entry for each node: in the graph's order, or as a dictionary or a Series by node.
PerNode = ArrayLike | Mapping[Any, object]
# One entry for each column of the input's edge_index, or a dictionary by (sender, receiver).
PerEdge = ArrayLike | Mapping[tuple[Any, Any], object]

MAX_GROUPS = 100
NO_ENTRY = -1


@dataclass(frozen=True)
class OwnGroups:
    of_nodes: Groups | None = None
    of_edges: Mapping[LayerAttention, Groups] = field(default_factory=dict)


NO_OWN_GROUPS = OwnGroups()


@dataclass(frozen=True)
class EdgeScores:
    edges: Array  # those of a layer's edges that have a score
    values: Array


@dataclass(frozen=True)
class _EdgeEntries:
    values: Array
    rows: dict[LayerAttention, Array]  # for each edge, its row of `values` or NO_ENTRY


def own_groups(
    attention: Attention, node_groups: PerNode | None, edge_groups: PerEdge | None
) -> OwnGroups:
    of_nodes = None
    if node_groups is not None:
        names = in_node_order(attention.graph, node_groups, "node_groups")
        of_nodes = _as_groups(names, "node_groups")
    of_edges = {}
    if edge_groups is not None:
        entries = _edge_entries(attention, attention.layers, edge_groups, "edge_groups")
        groups = _as_groups(entries.values, "edge_groups")
        code_of_row = np.append(groups.codes, NO_GROUP)  # NO_ENTRY picks the last
        for layer, rows in entries.rows.items():
            of_edges[layer] = Groups(code_of_row[rows], groups.names)
    return OwnGroups(of_nodes, of_edges)


def own_scores(attention: Attention, layer: LayerAttention, given: PerEdge) -> EdgeScores:
    if layer.is_readout:
        raise GatvizError("A read-out has no edges to draw edge_scores on. Choose another layer.")
    entries = _edge_entries(attention, (layer,), given, "edge_scores")
    values = _one_each(entries.values, "edge_scores")
    if values.dtype.kind not in "biuf":
        raise GatvizError("edge_scores needs a number for each edge.")
    is_finite = np.isfinite(values)
    if not is_finite.all():
        first = int(is_finite.argmin())
        raise GatvizError(f"edge_scores must be finite, but its entry {first} is {values[first]}.")
    rows = entries.rows[layer]
    edges = np.flatnonzero(rows != NO_ENTRY)
    return EdgeScores(edges, values[rows[edges]].astype(float))


def in_node_order(graph: Graph, given: Any, what: str) -> Array:
    if _has_keys(given):
        by_index = {graph.find(node): value for node, value in given.items()}
        given = [by_index[index] for index in sorted(by_index)]
    values = _as_array(given, what)
    if values.shape[:1] != (graph.num_nodes,):
        raise GatvizError(
            f"{what} needs an entry for each of the {graph.num_nodes:,} nodes, but has the shape"
            f" {values.shape}."
        )
    return values


def _has_keys(given: object) -> bool:
    """Whether it is a dictionary, or a Series with an index of its own."""
    import pandas as pd

    if isinstance(given, pd.Series | pd.DataFrame):
        return isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex)
    return isinstance(given, Mapping)


def _as_array(given: Any, what: str) -> Array:
    from gatviz.readers.networks.objects import to_numpy

    with errors_about("Cannot use this {what}", what=what):
        if hasattr(given, "detach"):  # a tensor
            return np.asarray(to_numpy(given))
        if isinstance(given, list | tuple):
            return np.asarray([to_numpy(entry) for entry in given])
        return np.asarray(given)


def _one_each(values: Array, what: str) -> Array:
    if values.shape[1:] not in ((), (1,)):
        raise GatvizError(
            f"Each entry of {what} must be one value, not of shape {values.shape[1:]}."
        )
    return values.ravel()


def _as_groups(names: Array, what: str) -> Groups:
    """Sorted by name. None, NaN and "" are in no group."""
    import pandas as pd

    from gatviz.readers.raw import as_text

    column = pd.Series(_one_each(names, what), dtype=object)
    # NumPy turns a NaN among texts into "nan".
    codes, distinct = pd.factorize(column.mask(column.isin(["", "nan"])), sort=True)
    if len(distinct) > MAX_GROUPS:
        raise GatvizError(
            f"{what} has {len(distinct):,} different names, and at most {MAX_GROUPS} can be"
            " reported. Sort numbers into bins first."
        )
    return Groups(codes, tuple(map(as_text, distinct)))


def _edge_entries(
    attention: Attention, layers: tuple[LayerAttention, ...], given: Any, what: str
) -> _EdgeEntries:
    if not layers:
        raise GatvizError(f"This model's only attention is its read-out, so it takes no {what}.")
    if _has_keys(given):
        return _entries_by_ends(attention, layers, dict(given.items()), what)
    return _entries_by_column(attention, layers, _as_array(given, what), what)


def _entries_by_column(
    attention: Attention, layers: tuple[LayerAttention, ...], values: Array, what: str
) -> _EdgeEntries:
    instead = f"Give {what} as a dictionary by (sender, receiver)."
    # An edge that the model added is −1 in `input_edges`, which is NO_ENTRY.
    rows = {layer: layer.input_edges for layer in layers if layer.input_edges is not None}
    if not rows:
        raise GatvizError(f"This attention does not know the order of your edges. {instead}")
    relations = {layer.relation for layer in rows}
    if len(relations) > 1 or any(map(_joins_edge_lists, rows)):
        raise GatvizError(f"Each relation has an edge_index of its own. {instead}")
    # A layer may have used only some of the input's edges.
    columns = max(layer.input_size for layer in attention.layers if layer.relation in relations)
    if values.shape[:1] != (columns,):
        raise GatvizError(
            f"{what} needs an entry for each of the {columns:,} columns of the input's edge_index,"
            f" but has the shape {values.shape}."
        )
    return _EdgeEntries(values, rows)


def _joins_edge_lists(layer: LayerAttention) -> bool:
    """Whether edges of different relations have the same column."""
    if layer.relations is None or layer.input_edges is None:
        return False
    is_given = layer.input_edges != ADDED
    columns = layer.input_edges[is_given]
    relations = layer.relations[is_given]
    relation_of_column = np.empty(layer.input_size, relations.dtype)
    relation_of_column[columns] = relations
    return bool((relation_of_column[columns] != relations).any())


def _entries_by_ends(
    attention: Attention, layers: tuple[LayerAttention, ...], given: dict[Any, object], what: str
) -> _EdgeEntries:
    """Each copy of a repeated edge gets the entry of its ends."""
    import pandas as pd

    graph = attention.graph
    if not given:
        raise GatvizError(f"{what} is empty.")
    find = cache(graph.find)
    pairs = list(given)
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise GatvizError(f"The keys of {what} must be (sender, receiver), not {pair!r}.")
    size = graph.num_nodes
    keys = pd.Index([find(receiver) * size + find(sender) for sender, receiver in pairs])
    if keys.has_duplicates:
        raise GatvizError(f"{what} names the edge {pairs[keys.duplicated().argmax()]!r} twice.")

    is_an_edge = keys.isin(graph.receivers * size + graph.senders)
    rows = {}
    for layer in attention.layers:
        found = keys.get_indexer(layer.receivers * size + layer.senders)
        is_an_edge[found[found != NO_ENTRY]] = True
        if layer in layers:
            rows[layer] = found
    if not is_an_edge.all():
        raise GatvizError(
            f"{what} has the key {pairs[is_an_edge.argmin()]!r}, but there is no such edge. A key"
            " is (sender, receiver)."
        )
    return _EdgeEntries(_as_array(list(given.values()), what), rows)
