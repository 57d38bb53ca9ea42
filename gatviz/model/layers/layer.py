"""One sparse attention layer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from gatviz.core.spec import LayerSpec
from gatviz.model.layers.edges import (
    Edges,
    add_halves,
    aggregate,
    pair_scores,
    per_head,
    softmax_by_receiver,
)
from gatviz.model.layers.receptive_field import Rows

Weights = Mapping[str, Tensor]
Normaliser = Callable[[Tensor, Edges], Tensor]

NORM_EPSILON = 1e-5
ACTIVATION_FUNCTIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "elu": functional.elu,
    "relu": functional.relu,
    "leaky_relu": functional.leaky_relu,
    "gelu": functional.gelu,
    "tanh": torch.tanh,
    "none": lambda x: x,
}


@dataclass(frozen=True)
class LayerResult:
    output: Tensor  # [receiver, feature]
    alpha: Tensor  # [edge, head]


def attention_layer(
    spec: LayerSpec,
    weights: Weights,
    h: Rows,
    edges: Edges,
    noise: torch.Generator | None = None,
    normalise: Normaliser = softmax_by_receiver,
) -> LayerResult:
    """h'_v = activation(merge_k Σ_u α_k(v,u) W_k h_u). Dropout applies only with `noise`.

    `h` is [sender, feature], and its first rows are the receivers. z is [sender, head × width];
    the scores and α are [edge, head]; and the sums are [receiver, head, width].
    """
    h = h.with_values(dropout(h.values, spec.input_dropout, noise))
    z = _project(h, weights, "W")
    scores = _scores(spec, weights, h, z, edges)
    alpha = normalise(scores, edges)
    if spec.attention == "gcn":
        alpha = alpha * _gcn_sums(edges)
    messages = dropout(z, spec.message_dropout, noise).view(len(z), spec.heads, spec.width)
    sums = aggregate(dropout(alpha, spec.attention_dropout, noise), messages, edges)
    output = sums.flatten(1) if spec.merge == "concat" or spec.heads == 1 else sums.mean(dim=1)
    if spec.residual:
        output = output + h.times(weights["W_residual"])[: edges.num_receivers]
    if spec.bias:
        output = output + weights["bias"]
    output = ACTIVATION_FUNCTIONS[spec.activation](apply_norm(spec, weights, output))
    return LayerResult(output, alpha)


def _project(h: Rows, weights: Weights, name: str) -> Tensor:
    z = h.times(weights[name])
    return z + weights[f"{name}_bias"] if f"{name}_bias" in weights else z


def _scores(spec: LayerSpec, weights: Weights, h: Rows, z: Tensor, edges: Edges) -> Tensor:
    if spec.attention == "gat":
        scorers = torch.cat([per_head(weights["a_receiver"]), per_head(weights["a_sender"])])
        sums = add_halves(scorers @ z.T, edges)
        if spec.edge_inputs:
            sums = sums.addmm(edges.features, weights["W_edge"] @ per_head(weights["a_edge"]).T)
        return functional.leaky_relu_(sums, spec.slope)
    if spec.attention == "gatv2":
        z_receiver = _project(h, weights, "W_receiver")[: edges.num_receivers]
        return pair_scores(z_receiver, z, weights["a"], weights.get("W_edge"), spec.slope, edges)
    if spec.attention == "gcn":
        return edges.gcn_weights.log().repeat(1, spec.heads)
    return z.new_zeros(len(edges), spec.heads)


def _gcn_sums(edges: Edges) -> Tensor:
    """For each edge, the sum of its receiver's weights.

    A softmax of the weights' logarithms, times this, gives the weights back. An intervention can
    thus edit GCN's scores like any others, and each receiver keeps its sum.
    """
    return edges.sum_by_receiver(edges.gcn_weights).index_select(0, edges.receivers)


def apply_norm(spec: LayerSpec, weights: Weights, x: Tensor) -> Tensor:
    if spec.norm == "none":
        return x
    if spec.norm == "layer":
        x = functional.layer_norm(x, x.shape[1:], eps=NORM_EPSILON)
    elif spec.norm == "graph":
        x = (x - x.mean()) / (x.std(unbiased=False) + NORM_EPSILON)
    return x * weights["norm_scale"] + weights["norm_shift"]


def dropout(x: Tensor, rate: float, noise: torch.Generator | None) -> Tensor:
    """Dropout from a private generator; torch's global one is shared by every thread."""
    if noise is None or rate == 0:
        return x
    if x.device.type == "mps":  # before torch 2.12 it cannot draw from the whole 64-bit range
        return x * (torch.rand(x.shape, device=x.device, generator=noise) >= rate) / (1 - rate)
    # Four 16-bit draws from each 64-bit one are several times faster than `bernoulli_`.
    bits = torch.empty((x.numel() + 3) // 4, dtype=torch.int64, device=x.device)
    draws = bits.random_(-(2**63), None, generator=noise).view(torch.int16)[: x.numel()]
    lowest_kept = round(rate * 2**16) - 2**15
    kept = draws.view(x.shape).to(x.dtype).ge_(lowest_kept)
    return x * kept.mul_(1 / (1 - rate))
