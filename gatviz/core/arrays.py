"""The array types of the package, and index arithmetic on sorted edges."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
Features = Any  # a float32 ndarray or scipy.sparse.csr_array of shape [node, feature]

SPARSE_BELOW_DENSITY = 0.1


def ranges(starts: Array, ends: Array) -> Array:
    """Each start up to its end, one after another."""
    sizes = ends - starts
    places = np.cumsum(sizes) - sizes  # where each range begins in the result
    return np.repeat(starts - places, sizes) + np.arange(sizes.sum())


@dataclass(frozen=True)
class ChosenEdges:
    """Some edges of a list, with their ends numbered among the chosen nodes."""

    rows: Array
    senders: Array
    receivers: Array


def edges_into(nodes: Array, senders: Array, receivers: Array) -> ChosenEdges:
    """The sorted edges of some whole graphs of a set, whose nodes are `nodes`."""
    first = np.searchsorted(receivers, nodes, "left")
    last = np.searchsorted(receivers, nodes, "right")
    rows = ranges(first, last)
    new_receivers = np.repeat(np.arange(len(nodes)), last - first)
    # A graph's nodes stay together, so both ends of an edge move by the same amount.
    shift = new_receivers - receivers[rows]
    return ChosenEdges(rows, senders[rows] + shift, new_receivers)


def compact(features: Features) -> Features:
    """Features as float32, stored sparse exactly when they are mostly zeros."""
    is_sparse = sparse.issparse(features)
    filled = features.count_nonzero() if is_sparse else np.count_nonzero(features)
    if filled >= SPARSE_BELOW_DENSITY * features.shape[0] * features.shape[1]:
        return np.array(features.toarray() if is_sparse else features, np.float32, order="C")
    result = sparse.csr_array(features, dtype=np.float32, copy=True)
    result.sum_duplicates()
    result.eliminate_zeros()
    return result
