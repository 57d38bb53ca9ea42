"""Sums and gathers along sorted edges, with gradients that never build [edge, head, feature].

On a CPU every sum adds in a fixed order, so results are repeatable.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import leaky_relu_

from gatviz.core.arrays import Array

# Work on [edge, head, feature] goes in chunks that stay in the cache, but are worth a call each.
CHUNKS, MIN_CHUNK_VALUES, MAX_CHUNK_VALUES = 8, 1 << 16, 1 << 18
# Within ± this, exp and its sums are far from the limits of float32 and need no shift.
SAFE_SCORE = 50

# The rows that the bags sum, where each bag starts, and where each term finds its weight.
Bags = tuple[Tensor, Tensor, Tensor | None]


class Edges:
    """Edges from `num_senders` rows to `num_receivers` rows, sorted by receiver.

    Where some senders' own incoming edges are left out, `degrees` has each sender's number of
    them in the whole graph.
    """

    def __init__(
        self,
        senders: Array,
        receivers: Array,
        shape: tuple[int, int],
        device: torch.device,
        features: Array | None = None,
        degrees: Array | None = None,
    ) -> None:
        self.num_receivers, self.num_senders = shape
        self.device = device
        self.senders, self.receivers = self._tensor(senders), self._tensor(receivers)
        self.features: Any = None if features is None else torch.tensor(features, device=device)
        degree = np.bincount(receivers, minlength=self.num_receivers)
        self._degrees = degree if degrees is None else degrees
        # Receiver v has the edges from offsets[v] up to offsets[v + 1].
        self.offsets = self._tensor(np.concatenate([[0], np.cumsum(degree)]))
        self.starts = self.offsets[:-1]
        self._bags: dict[int, Bags] = {}

    def __len__(self) -> int:
        return self.senders.shape[0]

    def _tensor(self, indices: Array) -> Tensor:
        return torch.from_numpy(indices.astype(np.int32)).to(self.device)

    @cached_property
    def gcn_weights(self) -> Tensor:
        """1 / √(d_v d_u) as [edge, 1]. The receivers must be the first of the senders."""
        scale = torch.tensor(self._degrees, dtype=torch.float32, device=self.device).rsqrt()
        return _take(scale[:, None], self.receivers) * _take(scale[:, None], self.senders)

    @cached_property
    def _reversal(self) -> tuple["Edges", Tensor]:
        senders, receivers = self.senders.cpu().numpy(), self.receivers.cpu().numpy()
        order = np.argsort(senders, kind="stable")
        shape = self.num_senders, self.num_receivers
        return Edges(receivers[order], senders[order], shape, self.device), self._tensor(order)

    @cached_property
    def _in_order(self) -> Tensor:
        return self._tensor(np.arange(len(self)))

    def sum_by_receiver(self, values: Tensor) -> Tensor:
        return _bag_sums(values, self._in_order, self.starts)

    def sum_by_sender(self, values: Tensor) -> Tensor:
        reverse, order = self._reversal
        return _bag_sums(values, order, reverse.starts)

    def max_by_receiver(self, values: Tensor) -> Tensor:
        return torch.nn.functional.embedding_bag(self._in_order, values, self.starts, mode="max")

    def weighted_sum(self, weights: Tensor, rows: Tensor, order: Tensor | None = None) -> Tensor:
        """Σ weights[edge, head] · rows[sender, head, :] as [receiver, head, feature].

        `order` gives each edge's row of `weights`, and must be the same in every call.
        """
        heads, width = rows.shape[1:]
        if heads not in self._bags:
            self._bags[heads] = self._lay_out_bags(heads, order)
        chosen, starts, places = self._bags[heads]
        flat = (
            weights.reshape(-1) if places is None else weights.reshape(-1).index_select(0, places)
        )
        return _bag_sums(rows.reshape(-1, width), chosen, starts, flat).view(-1, heads, width)

    def _lay_out_bags(self, heads: int, order: Tensor | None) -> Bags:
        """One bag for each receiver and head, in that order, so heads share the rows in cache."""
        if heads == 1:
            return self.senders, self.starts, order
        degree = self.offsets.diff()
        starts = self.starts[:, None] * heads + degree[:, None] * self._tensor(np.arange(heads))
        edges = self._tensor(np.arange(len(self)))
        rank = edges - self.starts.index_select(0, self.receivers)
        chosen, places = edges.new_empty(2, len(self) * heads)
        for head in range(heads):
            slots = starts[:, head].index_select(0, self.receivers).add_(rank)
            chosen[slots] = self.senders * heads + head
            places[slots] = (edges if order is None else order) * heads + head
        return chosen, starts.flatten(), places

    def weighted_sum_reversed(self, weights: Tensor, rows: Tensor) -> Tensor:
        reverse, order = self._reversal
        return reverse.weighted_sum(weights, rows, order)

    def ends_in_chunks(
        self, at_receiver: Tensor, at_sender: Tensor
    ) -> Iterator[tuple[slice, Tensor, Tensor]]:
        """The rows at both ends of some edges at a time, in buffers that each chunk overwrites."""
        width = at_sender.shape[1]
        values = min(max(len(self) * width // CHUNKS, MIN_CHUNK_VALUES), MAX_CHUNK_VALUES)
        step = max(1, min(values // width, len(self)))
        first, second = at_sender.new_empty(2, step, width)
        for start in range(0, len(self), step):
            chunk, size = slice(start, start + step), min(step, len(self) - start)
            yield (
                chunk,
                torch.index_select(at_receiver, 0, self.receivers[chunk], out=first[:size]),
                torch.index_select(at_sender, 0, self.senders[chunk], out=second[:size]),
            )


def _bag_sums(
    rows: Tensor, chosen: Tensor, starts: Tensor, weights: Tensor | None = None
) -> Tensor:
    """The sum of rows[chosen], optionally weighted, from each start to the next."""
    return torch.embedding_bag(rows.contiguous(), chosen, starts, False, 0, False, weights)[0]


def _take(rows: Tensor, chosen: Tensor) -> Tensor:
    if rows.shape[1] == 1:  # a vector is gathered four times as fast as a column
        return rows.view(-1).index_select(0, chosen).unsqueeze_(1)
    return rows.index_select(0, chosen)


@cache
def _identity(size: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    with torch.inference_mode(False):  # or a caller's inference mode would bar it from training
        return torch.eye(size, dtype=dtype, device=device)


def _transposed(narrow: Tensor) -> Tensor:
    """A product with the identity is exact, and several times faster than a strided copy."""
    rows, columns = narrow.shape
    if min(rows, columns) <= 1:
        return narrow.T.contiguous()
    identity = _identity(min(rows, columns), narrow.dtype, narrow.device)
    return identity @ narrow.T if rows > columns else narrow.T @ identity


def per_head(vectors: Tensor) -> Tensor:
    """[head, width] as the block-diagonal [head, head × width]: one product serves every head."""
    if vectors.shape[0] == 1:
        return vectors
    identity = _identity(vectors.shape[0], vectors.dtype, vectors.device)
    return (identity.unsqueeze(2) * vectors).flatten(1)


class _Aggregate(torch.autograd.Function):
    """embedding_bag's own gradient sorts the edges on every call, and is slow for short rows."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, rows: Tensor, edges: Edges) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(weights, rows)
        return edges.weighted_sum(weights.detach(), rows.detach())

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (weights, rows), edges, grad = ctx.saved_tensors, ctx.edges, grad.contiguous()
        grad_weights = grad_rows = None
        if ctx.needs_input_grad[0]:
            ones = per_head(torch.ones_like(rows[0]))
            grad_weights = torch.empty_like(weights)
            for chunk, received, sent in edges.ends_in_chunks(grad.flatten(1), rows.flatten(1)):
                grad_weights[chunk] = _transposed(ones @ received.mul_(sent).T)
        if ctx.needs_input_grad[1]:
            grad_rows = edges.weighted_sum_reversed(weights.detach(), grad)
        return grad_weights, grad_rows, None


def aggregate(weights: Tensor, rows: Tensor, edges: Edges) -> Tensor:
    """Σ_u weights[edge, head] · rows[u, head, :] for each receiver."""
    return _Aggregate.apply(weights, rows, edges)


class _AddHalves(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, halves: Tensor, edges: Edges) -> Tensor:
        ctx.edges = edges
        at_receiver, at_sender = map(_transposed, halves.chunk(2))
        return _take(at_receiver, edges.receivers).add_(_take(at_sender, edges.senders))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        edges, heads = ctx.edges, grad.shape[1]
        by_node = grad.new_zeros(edges.num_senders, 2 * heads)
        by_node[: edges.num_receivers, :heads] = edges.sum_by_receiver(grad)
        by_node[:, heads:] = edges.sum_by_sender(grad)
        return by_node.T, None


def add_halves(halves: Tensor, edges: Edges) -> Tensor:
    """halves[head, v] + halves[heads + head, u] for each edge u → v, as [edge, head]."""
    return _AddHalves.apply(halves, edges)


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, edges: Edges) -> Tensor:
        if not len(edges) or all(abs(end.item()) < SAFE_SCORE for end in scores.aminmax()):
            alpha = scores.exp()
        else:  # each receiver's own maximum: with one shared maximum, exp underflows to 0 / 0
            highest = _take(edges.max_by_receiver(scores.detach()), edges.receivers)
            alpha = torch.sub(scores, highest, out=highest).exp_()
        alpha.div_(_take(edges.sum_by_receiver(alpha), edges.receivers))
        ctx.edges = edges
        ctx.save_for_backward(alpha)
        return alpha

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        alpha, edges = ctx.saved_tensors[0], ctx.edges
        weighted = alpha * grad
        totals = _take(edges.sum_by_receiver(weighted), edges.receivers)
        return weighted.addcmul_(alpha, totals, value=-1), None


def softmax_by_receiver(scores: Tensor, edges: Edges) -> Tensor:
    return _Softmax.apply(scores, edges)


class _PairScores(torch.autograd.Function):
    """Works through the edges in chunks, and recomputes each chunk for the gradient."""

    @staticmethod
    def forward(
        ctx: Any,
        z_receiver: Tensor,
        z: Tensor,
        a: Tensor,
        w_edge: Tensor | None,
        slope: float,
        edges: Edges,
    ) -> Tensor:
        ctx.edges, ctx.slope = edges, slope
        ctx.save_for_backward(z_receiver, z, a, w_edge)
        scores, scorer = z.new_empty(len(edges), len(a)), per_head(a)
        for chunk, pairs in _pairs(z_receiver, z, w_edge, edges):
            scores[chunk] = _transposed(scorer @ leaky_relu_(pairs, slope).T)
        return scores

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (z_receiver, z, a, w_edge), edges = ctx.saved_tensors, ctx.edges
        # LeakyReLU(x) is x times its own slope, so these sums give all the gradients.
        by_receiver, by_sender = torch.zeros_like(z_receiver), torch.zeros_like(z)
        by_feature = None if w_edge is None else torch.zeros_like(w_edge)
        ones = per_head(torch.ones_like(a))
        for chunk, pairs in _pairs(z_receiver, z, w_edge, edges):
            sloped = torch.ops.aten.leaky_relu_backward(grad[chunk] @ ones, pairs, ctx.slope, False)
            by_receiver.index_add_(0, edges.receivers[chunk].long(), sloped)
            by_sender.index_add_(0, edges.senders[chunk].long(), sloped)
            if by_feature is not None:
                by_feature.addmm_(edges.features[chunk].T, sloped)
        grad_a = (by_receiver * z_receiver).sum(dim=0) + (by_sender * z).sum(dim=0)
        flat = a.flatten()
        if by_feature is not None:
            grad_a += (by_feature * w_edge).sum(dim=0)
            by_feature *= flat
        return (
            by_receiver.mul_(flat),
            by_sender.mul_(flat),
            grad_a.view_as(a),
            by_feature,
            None,
            None,
        )


def _pairs(
    z_receiver: Tensor, z: Tensor, w_edge: Tensor | None, edges: Edges
) -> Iterator[tuple[slice, Tensor]]:
    for chunk, received, sent in edges.ends_in_chunks(z_receiver, z):
        pairs = received.add_(sent)
        yield chunk, pairs if w_edge is None else pairs.addmm_(edges.features[chunk], w_edge)


def pair_scores(
    z_receiver: Tensor, z: Tensor, a: Tensor, w_edge: Tensor | None, slope: float, edges: Edges
) -> Tensor:
    """a[head] · LeakyReLU(z_receiver[v] + z[u] + W_e f(u,v)) for each edge u → v."""
    return _PairScores.apply(z_receiver, z, a, w_edge, slope, edges)
