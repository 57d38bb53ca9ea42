"""GATv2's scores, softmax and weighted sum in one compiled loop, and their gradients in another.

An atom has two or three senders, so torch spends its time on passes over [edge, feature] arrays.
These loops finish one receiver while its rows are in the cache. `layer.py` computes the same with
torch alone, and is what every drawing and score comes from: this only speeds up long trainings.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.spec import LayerSpec
from gatviz.model.layers.edges import Edges
from gatviz.model.layers.layer import (
    ACTIVATION_FUNCTIONS,
    NORM_EPSILON,
    LayerResult,
    Normaliser,
    Weights,
    dropout,
)
from gatviz.model.layers.receptive_field import Rows

# Sums may be reordered, which lets them use vector instructions. NaN must still spread.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)
_inlined = numba.njit(inline="always", **_OPTIONS)


@dataclass(frozen=True)
class Loops:
    forward: Callable[..., tuple[Array, ...]]
    backward: Callable[..., tuple[Array, ...]]


@cache
def _loops(heads: int, width: int) -> Loops:
    """Compiled for one shape, so that the innermost loops unroll.

    Receiver v has the edges from `offsets[v]` up to `offsets[v + 1]`. Each row of `z`, `sums` and
    `w_edge` is [head × width], and so is `a`.
    """
    size = heads * width

    @_compiled
    def forward(
        offsets: Array,
        senders: Array,
        features: Array,
        z_receiver: Array,
        z: Array,
        w_edge: Array,
        a: Array,
        slope: np.float32,
    ) -> tuple[Array, Array]:
        alpha = np.empty((len(senders), heads), np.float32)
        sums = np.zeros((len(z_receiver), size), np.float32)
        pair = np.empty(size, np.float32)
        for v in range(len(z_receiver)):
            first, last = offsets[v], offsets[v + 1]
            for edge in range(first, last):
                _add_pair(pair, size, z_receiver, v, z, senders[edge], features, edge, w_edge)
                for head in range(heads):
                    score = np.float32(0)
                    for i in range(head * width, (head + 1) * width):
                        score += a[i] * (pair[i] if pair[i] > 0 else slope * pair[i])
                    alpha[edge, head] = score
            for head in range(heads):
                _softmax(alpha, head, first, last)
            for edge in range(first, last):
                u = senders[edge]
                for head in range(heads):
                    share = alpha[edge, head]
                    for i in range(head * width, (head + 1) * width):
                        sums[v, i] += share * z[u, i]
        return sums, alpha

    @_compiled
    def backward(
        offsets: Array,
        senders: Array,
        features: Array,
        z_receiver: Array,
        z: Array,
        w_edge: Array,
        a: Array,
        slope: np.float32,
        sums: Array,
        alpha: Array,
        grad_sums: Array,
    ) -> tuple[Array, Array, Array, Array]:
        grad_z_receiver = np.zeros_like(z_receiver)
        grad_z = np.zeros_like(z)
        grad_w_edge = np.zeros_like(w_edge)
        grad_a = np.zeros(size, np.float32)
        pair = np.empty(size, np.float32)
        grad_pair = np.empty(size, np.float32)
        for v in range(len(z_receiver)):
            for edge in range(offsets[v], offsets[v + 1]):
                u = senders[edge]
                _add_pair(pair, size, z_receiver, v, z, u, features, edge, w_edge)
                for head in range(heads):
                    # A higher score moves the sum towards this sender's message.
                    pull = np.float32(0)
                    for i in range(head * width, (head + 1) * width):
                        pull += grad_sums[v, i] * (z[u, i] - sums[v, i])
                    share = alpha[edge, head]
                    grad_score = share * pull
                    for i in range(head * width, (head + 1) * width):
                        sloped = grad_score if pair[i] > 0 else grad_score * slope
                        grad_pair[i] = sloped * a[i]
                        grad_a[i] += sloped * pair[i]
                        grad_z[u, i] += share * grad_sums[v, i] + grad_pair[i]
                        grad_z_receiver[v, i] += grad_pair[i]
                for feature in range(len(w_edge)):
                    value = features[edge, feature]
                    if value != 0:
                        for i in range(size):
                            grad_w_edge[feature, i] += value * grad_pair[i]
        return grad_z_receiver, grad_z, grad_w_edge, grad_a

    return Loops(forward, backward)


@_inlined
def _add_pair(
    pair: Array,
    size: int,
    z_receiver: Array,
    v: int,
    z: Array,
    u: int,
    features: Array,
    edge: int,
    w_edge: Array,
) -> None:
    """Fill `pair` with W_r h_v + W_s h_u + W_e f(u,v). Most of a bond's features are 0."""
    for i in range(size):
        pair[i] = z_receiver[v, i] + z[u, i]
    for feature in range(len(w_edge)):
        value = features[edge, feature]
        if value != 0:
            for i in range(size):
                pair[i] += value * w_edge[feature, i]


@_inlined
def _softmax(scores: Array, head: int, first: int, last: int) -> None:
    """Turn one head's scores of one receiver's edges into α, in place."""
    highest = np.float32(-np.inf)
    for edge in range(first, last):
        highest = max(highest, scores[edge, head])
    total = np.float32(0)
    for edge in range(first, last):
        scores[edge, head] = np.exp(scores[edge, head] - highest)
        total += scores[edge, head]
    for edge in range(first, last):
        scores[edge, head] /= total


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        z_receiver: Tensor,
        z: Tensor,
        w_edge: Tensor,
        a: Tensor,
        spec: LayerSpec,
        edges: Edges,
    ) -> tuple[Tensor, Tensor]:
        features = edges.features if spec.edge_inputs else z.new_empty(len(edges), 0)
        tensors = edges.offsets, edges.senders, features, z_receiver, z, w_edge, a
        ctx.loops = _loops(spec.heads, spec.width)
        ctx.inputs = (*map(_array, tensors), np.float32(spec.slope))
        ctx.outputs = ctx.loops.forward(*ctx.inputs)
        sums, alpha = map(torch.from_numpy, ctx.outputs)
        ctx.mark_non_differentiable(alpha)
        return sums, alpha

    @staticmethod
    def backward(ctx: Any, grad_sums: Tensor, _grad_alpha: Tensor) -> tuple[Tensor | None, ...]:
        grads = ctx.loops.backward(*ctx.inputs, *ctx.outputs, _array(grad_sums))
        return (*map(torch.from_numpy, grads), None, None)


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


def compiled_layer(
    spec: LayerSpec,
    weights: Weights,
    h: Rows,
    edges: Edges,
    noise: torch.Generator | None,
    _normalise: Normaliser,
) -> LayerResult:
    """`attention_layer` on whole graphs, for a spec that `can_be_compiled`.

    It always takes the plain softmax, and its α has no gradient. Terms are added in place, which
    saves an array each time.
    """
    h = h.with_values(dropout(h.values, spec.input_dropout, noise))
    z = h.times(weights["W"])
    z_receiver = h.times(weights["W_receiver"])
    if "W_bias" in weights:
        z += weights["W_bias"]
        z_receiver += weights["W_receiver_bias"]
    w_edge = weights.get("W_edge", z.new_empty(0, z.shape[1]))
    output, alpha = _Attend.apply(z_receiver, z, w_edge, weights["a"].flatten(), spec, edges)
    output = h.times(weights["W_residual"]).add_(output)
    if spec.bias:
        output += weights["bias"]
    scale, shift = weights["norm_scale"], weights["norm_shift"]
    output = torch.layer_norm(output, scale.shape, scale, shift, NORM_EPSILON)
    return LayerResult(ACTIVATION_FUNCTIONS[spec.activation](output), alpha)
