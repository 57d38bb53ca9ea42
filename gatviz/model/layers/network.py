"""The whole network as a pure function of its weights."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor

from gatviz.core.spec import ModelSpec
from gatviz.model.layers.edges import Edges, softmax_by_receiver
from gatviz.model.layers.layer import LayerResult, Normaliser, Weights, attention_layer
from gatviz.model.layers.receptive_field import Block, Field, Rows

T = TypeVar("T")
# Given a layer's number and edges, how its scores become α. Interventions replace the softmax.
Edit = Callable[[int, Block], Normaliser]


@dataclass(frozen=True)
class Forward:
    logits: Tensor
    layers: tuple[LayerResult, ...]
    pooled: LayerResult | None = None


def layer_weights(weights: Mapping[str, T], index: int) -> dict[str, T]:
    prefix = f"{index}."
    return {key.removeprefix(prefix): w for key, w in weights.items() if key.startswith(prefix)}


def forward(
    spec: ModelSpec,
    weights: Weights,
    field: Field,
    noise: torch.Generator | None = None,
    edit: Edit | None = None,
) -> Forward:
    h, results = field.inputs, []
    for index, (layer, block) in enumerate(zip(spec.layers, field.blocks, strict=True)):
        normalise = edit(index, block) if edit else softmax_by_receiver
        own = layer_weights(weights, index)
        results.append(attention_layer(layer, own, h, block.edges, noise, normalise))
        h = Rows(results[-1].output)
    pooled = None
    if field.pool:
        normalise = edit(len(results), field.pool) if edit else softmax_by_receiver
        pooled = _pool(spec, weights, h.values, field.pool.edges, normalise)
        h = Rows(torch.addmm(weights["hidden.bias"], pooled.output, weights["hidden.W"]).relu())
    logits = h.times(weights["readout.W"]) + weights["readout.bias"] if spec.readout else h.values
    if field.target_rows is not None:
        logits = logits[field.target_rows]
    return Forward(logits, tuple(results), pooled)


def _pool(
    spec: ModelSpec, weights: Weights, h: Tensor, edges: Edges, normalise: Normaliser
) -> LayerResult:
    """Each head takes a softmax over a graph's nodes. A mean cannot count, so the size is added."""
    heads = spec.pool_heads
    scores = h @ weights["pool.a"].T if spec.pooling == "attention" else h.new_zeros(len(h), heads)
    alpha = normalise(scores, edges)
    weighted = (alpha[:, :, None] * h.view(len(h), heads, -1)).flatten(1)
    sums = h.new_zeros(edges.num_receivers, h.shape[1]).index_add(
        0, edges.receivers.long(), weighted
    )
    sizes = edges.receivers.bincount()[:, None]
    return LayerResult(torch.cat([sums, sizes.log()], dim=1), alpha)


def initial_weights(spec: ModelSpec, scheme: str, generator: torch.Generator) -> dict[str, Tensor]:
    """Glorot-uniform weights, drawn as if each head were its own module.

    "tutorial" has gain 1.414 and draws both halves of `a` as one vector. "quiet" starts `a` near
    zero, so that attention begins as a plain average and all that it shows was learned.
    """
    weights = {}
    for name, shape in spec.shapes().items():
        owner, kind = name.split(".")
        if len(shape) == 1:
            weights[name] = torch.full(
                shape, 1.0 if kind == "norm_scale" else 0.0, dtype=torch.float32
            )
            continue
        is_vector = kind.startswith("a")
        if is_vector:
            fans = shape[1] * (2 if scheme == "tutorial" else 1) + 1
        elif not owner.isdecimal() or kind == "W_residual":
            fans = sum(shape)
        else:
            fans = shape[0] + spec.layers[int(owner)].width
        gain = {"tutorial": 1.414, "glorot": 1.0, "quiet": 0.1 if is_vector else 1.0}[scheme]
        bound = gain * math.sqrt(6 / fans)
        weights[name] = torch.empty(shape, dtype=torch.float32).uniform_(
            -bound, bound, generator=generator
        )
    return weights
