"""A graph as someone else's model may have been given it: on another scale, or one way round."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from gatviz.graph import Array, Features, Graph, compact

# As the file has them; with every column standardised; with all but the 0/1 ones, as loading does.
SCALINGS = ("none", "standard", "numeric")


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
    values = (features.toarray() if sparse.issparse(features) else features).astype(float)
    if how == "standard":
        deviations = values.std(axis=0)
        return (values - values.mean(axis=0)) / np.where(deviations > 0, deviations, 1)
    if scaling is None:
        return values
    means, deviations = scaling.T
    return values * deviations + means


def with_direction(graph: Graph, how: str) -> Graph:
    """With "listed", each edge runs only as the file lists it."""
    if how == "both" or graph.listed_edges is None:
        return graph
    kept = graph.listed_edges == 1
    by_edge = ("senders", "receivers", "edge_weights", "edge_features")
    parts = {
        part: getattr(graph, part)[kept] for part in by_edge if getattr(graph, part) is not None
    }
    notes = tuple(note for note in graph.notes if note.id != "both_ways")
    return replace(graph, directed=True, listed_edges=None, notes=notes, **parts)
