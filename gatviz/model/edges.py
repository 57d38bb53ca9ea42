"""Sums and gathers along sorted edges, with gradients that never build [edge, head, feature].

Every sum is an `embedding_bag`, which adds in a fixed order, so results are repeatable.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, leaky_relu_

from gatviz.graph import Array

# GATv2 scores this many values at a time, which stay in the processor's cache.
CHUNK_VALUES = 1 << 18


class Edges:
    """Edges from `num_senders` rows to `num_receivers` rows, sorted by receiver."""

    def __init__(
        self, senders: Array, receivers: Array, shape: tuple[int, int], device: torch.device
    ) -> None:
        self.num_receivers, self.num_senders = shape
        self.device = device
        self._ends = senders, receivers
        self.senders, self.receivers = self._tensor(senders), self._tensor(receivers)
        degree = np.bincount(receivers, minlength=self.num_receivers)
        self.starts = self._tensor(np.cumsum(degree) - degree)
        self._by_head: dict[int, tuple[Tensor, Tensor]] = {1: (self.senders, self.starts)}

    def __len__(self) -> int:
        return len(self.senders)

    def _tensor(self, indices: Array) -> Tensor:
        return torch.from_numpy(indices.astype(np.int32)).to(self.device)

    @cached_property
    def _reversal(self) -> tuple["Edges", Tensor]:
        senders, receivers = self._ends
        order = np.argsort(senders, kind="stable")
        shape = self.num_senders, self.num_receivers
        return Edges(receivers[order], senders[order], shape, self.device), self._tensor(order)

    @cached_property
    def _in_order(self) -> Tensor:
        return self._tensor(np.arange(len(self)))

    def sum_by_receiver(self, values: Tensor) -> Tensor:
        return embedding_bag(self._in_order, values.contiguous(), self.starts, mode="sum")

    def sum_by_sender(self, values: Tensor) -> Tensor:
        reverse, order = self._reversal
        return embedding_bag(order, values.contiguous(), reverse.starts, mode="sum")

    def max_by_receiver(self, values: Tensor) -> Tensor:
        return embedding_bag(self._in_order, values, self.starts, mode="max")

    def weighted_sum(self, weights: Tensor, rows: Tensor) -> Tensor:
        """Σ weights[head, edge] · rows[sender, head, :] as [receiver, head, feature]."""
        heads, width = rows.shape[1:]
        if heads not in self._by_head:
            head = torch.arange(heads, dtype=torch.int32, device=self.device)[:, None]
            self._by_head[heads] = (
                (self.senders * heads + head).flatten(),
                (self.starts + head * len(self)).flatten(),
            )
        indices, starts = self._by_head[heads]
        table = rows.reshape(-1, width).contiguous()
        sums = embedding_bag(
            indices, table, starts, mode="sum", per_sample_weights=weights.flatten()
        )
        return sums.view(heads, self.num_receivers, width).transpose(0, 1)

    def weighted_sum_reversed(self, weights: Tensor, rows: Tensor) -> Tensor:
        reverse, order = self._reversal
        by_sender = torch.stack([head.index_select(0, order) for head in weights])
        return reverse.weighted_sum(by_sender, rows)


class _RowGradient(torch.autograd.Function):
    """Give a weighted sum its gradient for the rows; embedding_bag's own sorts on every call."""

    @staticmethod
    def forward(ctx: Any, sums: Tensor, rows: Tensor, weights: Tensor, edges: Edges) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(weights)
        return sums.view_as(sums)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return grad, ctx.edges.weighted_sum_reversed(ctx.saved_tensors[0], grad), None, None


def aggregate(weights: Tensor, rows: Tensor, edges: Edges) -> Tensor:
    """Σ_u weights[edge, head] · rows[u, head, :] for each receiver."""
    by_head = weights.T.contiguous()
    sums = edges.weighted_sum(by_head, rows.detach())
    if not rows.requires_grad:
        return sums
    return _RowGradient.apply(sums, rows, by_head.detach(), edges)


class _AddEnds(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, at_receiver: Tensor, at_sender: Tensor, edges: Edges) -> Tensor:
        ctx.edges = edges
        sums = at_receiver.index_select(0, edges.receivers)
        return sums.add_(at_sender.index_select(0, edges.senders))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.edges.sum_by_receiver(grad), ctx.edges.sum_by_sender(grad), None


def add_ends(at_receiver: Tensor, at_sender: Tensor, edges: Edges) -> Tensor:
    """at_receiver[v] + at_sender[u] for each edge u → v."""
    return _AddEnds.apply(at_receiver, at_sender, edges)


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, edges: Edges) -> Tensor:
        # Each receiver's own maximum: with one shared maximum, exp underflows to 0 / 0.
        highest = edges.max_by_receiver(scores.detach()).index_select(0, edges.receivers)
        alpha = torch.sub(scores, highest, out=highest).exp_()
        alpha.div_(edges.sum_by_receiver(alpha).index_select(0, edges.receivers))
        ctx.edges = edges
        ctx.save_for_backward(alpha)
        return alpha

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        alpha, edges = ctx.saved_tensors[0], ctx.edges
        weighted = alpha * grad
        totals = edges.sum_by_receiver(weighted).index_select(0, edges.receivers)
        return weighted.addcmul_(alpha, totals, value=-1), None


def softmax_by_receiver(scores: Tensor, edges: Edges) -> Tensor:
    return _Softmax.apply(scores, edges)


class _PairScores(torch.autograd.Function):
    """Works through the edges in chunks, and recomputes each chunk for the gradient."""

    @staticmethod
    def forward(
        ctx: Any, z_receiver: Tensor, z: Tensor, a: Tensor, slope: float, edges: Edges
    ) -> Tensor:
        ctx.edges, ctx.slope = edges, slope
        ctx.save_for_backward(z_receiver, z, a)
        scores = z.new_empty(len(edges), a.shape[1])
        for chunk in _chunks(edges, z):
            torch.mm(leaky_relu_(_pairs(z_receiver, z, edges, chunk), slope), a, out=scores[chunk])
        return scores

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (z_receiver, z, a), edges = ctx.saved_tensors, ctx.edges
        grad_receiver, grad_z, grad_a = map(torch.zeros_like, (z_receiver, z, a))
        for chunk in _chunks(edges, z):
            pairs = _pairs(z_receiver, z, edges, chunk)
            back = torch.ops.aten.leaky_relu_backward(grad[chunk] @ a.T, pairs, ctx.slope, False)
            grad_a.addmm_(leaky_relu_(pairs, ctx.slope).T, grad[chunk])
            grad_receiver.index_add_(0, edges.receivers[chunk], back)
            grad_z.index_add_(0, edges.senders[chunk], back)
        return grad_receiver, grad_z, grad_a, None, None


def _chunks(edges: Edges, z: Tensor) -> list[slice]:
    step = max(1, CHUNK_VALUES // z.shape[1])
    return [slice(start, start + step) for start in range(0, len(edges), step)]


def _pairs(z_receiver: Tensor, z: Tensor, edges: Edges, chunk: slice) -> Tensor:
    pairs = z_receiver.index_select(0, edges.receivers[chunk])
    return pairs.add_(z.index_select(0, edges.senders[chunk]))


def pair_scores(z_receiver: Tensor, z: Tensor, a: Tensor, slope: float, edges: Edges) -> Tensor:
    """LeakyReLU(z_receiver[v] + z[u]) @ a for each edge u → v."""
    return _PairScores.apply(z_receiver, z, a, slope, edges)
