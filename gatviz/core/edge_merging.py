"""From edges as a file lists them to distinct, sorted ones, whatever the order of its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class MergedEdges:
    """A group is the listed rows that stand for one edge, or for both ways of one link."""

    senders: Array
    receivers: Array
    is_listed: Array  # for each edge, whether some row gives it in this direction
    rows: Array  # the listed rows that are not self-loops
    group_of_row: Array
    group_of_edge: Array
    repeats: int  # rows that give an earlier row's sender and receiver again
    reverses: int  # rows of an undirected graph that give an earlier link the other way round

    def mean(self, values: Array) -> Array:
        """For each edge, the mean of its rows' values, leaving out those that are missing."""
        values = values[self.rows]
        if not self.repeats and not self.reverses:
            return self._one_of_each_group(values)[self.group_of_edge]
        columns = values.reshape(len(values), -1).T
        means = np.column_stack([self._group_means(column) for column in columns])
        return means[self.group_of_edge].reshape(-1, *values.shape[1:]).astype(values.dtype)

    def highest(self, codes: Array) -> Array:
        """For each edge, the highest of its rows' codes."""
        codes = codes[self.rows]
        highest = self._one_of_each_group(codes)
        np.maximum.at(highest, self.group_of_row, codes)
        return highest[self.group_of_edge]

    def _one_of_each_group(self, values: Array) -> Array:
        groups = self.group_of_row.max(initial=-1) + 1
        chosen = np.empty((groups, *values.shape[1:]), values.dtype)
        chosen[self.group_of_row] = values
        return chosen

    def _group_means(self, column: Array) -> Array:
        # Added in order of size, or the last digit would depend on the order of the rows.
        order = np.argsort(column)
        groups = self.group_of_row[order]
        totals = np.bincount(groups, np.nan_to_num(column[order]))
        counts = np.bincount(groups, ~np.isnan(column[order]))
        return totals / np.where(counts > 0, counts, np.nan)


def merge_edges(pairs: Array, size: int, directed: bool) -> MergedEdges:
    """`pairs` is [row, (sender, receiver)] among `size` nodes. Self-loops are left out."""
    rows = np.flatnonzero(pairs[:, 0] != pairs[:, 1])
    listed, group_of_row = np.unique(pairs[rows, 1] * size + pairs[rows, 0], return_inverse=True)
    repeats = len(rows) - len(listed)
    keys = listed
    group_of_edge = np.arange(len(listed))
    is_listed = np.ones(len(listed), bool)
    reverses = 0
    if not directed:
        mirrored = listed % size * size + listed // size
        links, link_of_listed = np.unique(np.minimum(listed, mirrored), return_inverse=True)
        # A list that gives every link both ways repeats nothing, and each way keeps its values.
        if len(listed) < 2 * len(links):
            both_ways = np.concatenate([links, links % size * size + links // size])
            order = np.argsort(both_ways)
            keys = both_ways[order]
            group_of_edge = order % len(links)
            group_of_row = link_of_listed[group_of_row]
            is_listed = np.zeros(len(keys), bool)
            is_listed[np.searchsorted(keys, listed)] = True
            reverses = len(listed) - len(links)
    receivers, senders = np.divmod(keys, size)
    return MergedEdges(
        senders, receivers, is_listed, rows, group_of_row, group_of_edge, repeats, reverses
    )
