"""A graph as someone else's model may have been given it: on another scale, or one way round."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array, Features, compact
from gatviz.core.graph import Graph

# As the file has them; every column standardised; all but the 0/1 ones, as loading does; every
# column from 0 to 1; and log(1 + x).
SCALINGS = ("none", "standard", "numeric", "minmax", "log")
DIRECTIONS = ("both", "listed")


def with_scaling(graph: Graph, how: str) -> Graph:
    if how == "numeric" or (how == "none" and graph.feature_scaling is None):
        return graph
    features = _rescaled(graph.features, graph.feature_scaling, how)
    notes = tuple(note for note in graph.notes if note.id != "scaled")
    return replace(graph, features=compact(features), feature_scaling=None, notes=notes)


def with_edge_scaling(graph: Graph, how: str) -> Graph:
    if how == "numeric" or graph.edge_features is None:
        return graph
    features = _rescaled(graph.edge_features, graph.edge_scaling, how)
    return replace(graph, edge_features=features.astype(np.float32), edge_scaling=None)


def _rescaled(features: Features, scaling: Array | None, how: str) -> Array:
    values = _own_values(features, scaling)
    if how == "none":
        return values
    if how == "log":
        return np.sign(values) * np.log1p(np.abs(values))
    if how == "standard":
        offsets = values.mean(axis=0)
        spreads = values.std(axis=0)
    else:
        offsets = values.min(axis=0)
        spreads = np.ptp(values, axis=0)
    return (values - offsets) / np.where(spreads > 0, spreads, 1)


def _own_values(features: Features, scaling: Array | None) -> Array:
    """The file's values, from before loading standardised them."""
    values = (features.toarray() if sparse.issparse(features) else features).astype(float)
    if scaling is None:
        return values
    means, deviations = scaling.T
    own = values * deviations + means
    # Whole numbers come back exactly: normalising a row of zeros would magnify what is left over.
    rounding = np.finfo(np.float32).eps * (np.abs(values) * deviations + 1e-6 * np.abs(means))
    return np.where(np.abs(own - own.round()) <= rounding, own.round(), own)


def with_direction(graph: Graph, how: str) -> Graph:
    """With "listed", each edge runs only as the file lists it."""
    if how == "both" or graph.listed_edges is None:
        return graph
    kept = graph.listed_edges == 1
    return replace(
        graph,
        senders=graph.senders[kept],
        receivers=graph.receivers[kept],
        edge_weights=None if graph.edge_weights is None else graph.edge_weights[kept],
        edge_features=None if graph.edge_features is None else graph.edge_features[kept],
        directed=True,
        listed_edges=None,
        notes=tuple(note for note in graph.notes if note.id != "both_ways"),
    )
