"""One layer's coefficients, and what is known of its edges."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array, edges_into
from gatviz.core.errors import require_range

SUM_TOLERANCE = 0.02  # of a softmax's sum: wide enough for half precision
ADDED = -1  # in `input_edges`, an edge that the model added
NO_GROUP = -1


@dataclass(frozen=True, eq=False)
class Groups:
    """Named groups of nodes or of edges. Each has an index into `names`, or NO_GROUP."""

    codes: Array
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class LayerAttention:
    """One layer's edges, sorted by receiver and then sender, with `alpha[edge, head]`.

    α is usually a softmax over each receiver's senders. It may also be weights that are not
    negative and have any sum, such as sigmoid gates.
    """

    num_nodes: int
    senders: Array
    receivers: Array
    alpha: Array
    name: str = ""  # the module that a captured layer came from
    is_readout: bool = False
    relation: str = ""  # between types of nodes, as in "user rates item"
    effect: Array | None = None  # [edge, head], on the output that `capture` was asked to explain
    lost_if_cut: Array | None = None  # [edge], by that output; NaN where it was not tried
    changes: Array | None = None  # [head, (if uniform, if silenced)], in `capture`'s metric
    change_together: float | None = None  # in that metric, with all its heads uniform
    input_edges: Array | None = None  # each edge's column in the input's edge_index, or ADDED
    relations: Array | None = None  # each edge's index into `relation_names`, or NO_GROUP
    relation_names: tuple[str, ...] = ()
    num_input_edges: int | None = None  # the columns of that edge_index, where they are known

    @property
    def heads(self) -> int:
        return int(self.alpha.shape[1])

    @cached_property
    def degree(self) -> Array:
        """Each node's number of senders, counting its self-loop."""
        return np.bincount(self.receivers, minlength=self.num_nodes)

    @cached_property
    def offsets(self) -> Array:
        """Node v receives along edges offsets[v] to offsets[v + 1]."""
        return np.concatenate([[0], np.cumsum(self.degree)])

    @cached_property
    def is_normalised(self) -> bool:
        """Whether every receiver's weights sum to 1 in every head, as those of a softmax do."""
        sums = self.sum_by_receiver(self.alpha)[self.degree > 0]
        return bool((np.abs(sums - 1) <= SUM_TOLERANCE).all())

    @cached_property
    def edge_relations(self) -> Groups | None:
        """Each edge's relation, whether the layer has several or one for all of its edges."""
        if self.relations is not None:
            return Groups(self.relations, self.relation_names)
        if self.relation:
            return Groups(np.zeros(len(self.senders), np.int64), (self.relation,))
        return None

    @cached_property
    def input_size(self) -> int:
        """The columns of the input's edge_index: if not known, up to the last that was used."""
        if self.num_input_edges is not None:
            return self.num_input_edges
        return 0 if self.input_edges is None else 1 + int(self.input_edges.max(initial=ADDED))

    @cached_property
    def sums(self) -> Array:
        """Each receiver's sum of weights, as [node, head]."""
        return self.sum_by_receiver(self.alpha)

    @cached_property
    def plain_shares(self) -> Array:
        """1/d for each edge, where d is its receiver's degree."""
        return (1 / self.degree[self.receivers]).astype(np.float32)

    @property
    def shares(self) -> Array:
        """Each weight as a share of its receiver's sum, as [edge, head]. Of a softmax, α itself."""
        return self.alpha if self.is_normalised else self._rescaled

    @cached_property
    def _rescaled(self) -> Array:
        return np.column_stack([self.as_shares(weights) for weights in self.alpha.T])

    def as_shares(self, weights: Array) -> Array:
        """One head's weights over their receivers' sums. A sum of 0 prefers no sender."""
        sums = self.sum_by_receiver(weights)[self.receivers]
        return np.divide(weights, sums, out=self.plain_shares.copy(), where=sums > 0)

    def equal_share(self, head: int | None) -> Array:
        """For each edge, its receiver's sum in this head over its degree: of a softmax, 1/d."""
        if self.is_normalised:
            return self.plain_shares
        sums = self.sums.mean(axis=1) if head is None else self.sums[:, head]
        return (sums[self.receivers] / self.degree[self.receivers]).astype(np.float32)

    @property
    def uniform(self) -> Array:
        """Each edge's weight if all senders counted alike, in the mean over heads."""
        return self.equal_share(None)

    def received(self, node: int) -> Array:
        return np.arange(self.offsets[node], self.offsets[node + 1])

    def head(self, head: int | None) -> Array:
        """One head's α for each edge; None is the mean over heads."""
        if head is None:
            return self.alpha.mean(axis=1)
        require_range("The head", head, 0, self.heads - 1)
        return self.alpha[:, head]

    def sum_by_receiver(self, values: Array) -> Array:
        edges = len(self.senders)
        ones = np.ones(edges), np.arange(edges), self.offsets
        return sparse.csr_array(ones, shape=(self.num_nodes, edges)) @ values

    def matrix(self, values: Array) -> sparse.csr_array:
        """Per-edge values as a sparse [receiver, sender] matrix."""
        shape = self.num_nodes, self.num_nodes
        return sparse.csr_array((values, self.senders, self.offsets), shape=shape, copy=True)

    def among(self, nodes: Array) -> LayerAttention:
        """The part on some whole graphs of a set, whose nodes are `nodes`."""
        edges = edges_into(nodes, self.senders, self.receivers)

        def chosen(by_edge: Array | None) -> Array | None:
            return None if by_edge is None else by_edge[edges.rows]

        return replace(
            self,
            num_nodes=len(nodes),
            senders=edges.senders,
            receivers=edges.receivers,
            alpha=self.alpha[edges.rows],
            effect=chosen(self.effect),
            lost_if_cut=chosen(self.lost_if_cut),
            input_edges=chosen(self.input_edges),
            relations=chosen(self.relations),
            num_input_edges=None if self.input_edges is None else self.input_size,
        )


def lift(weights: Array, equal: Array) -> Array:
    """How many equal shares each weight is. Where a receiver gives nothing, each sender has one."""
    ones = np.ones(weights.shape, np.result_type(weights, equal))
    return np.divide(weights, equal, out=ones, where=equal > 0)
