"""The whole network as a pure function of its weights."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor

from gatviz.core.spec import LayerSpec, ModelSpec, Shape
from gatviz.model.layers.edges import Edges, softmax_by_receiver
from gatviz.model.layers.layer import LayerResult, Normaliser, Weights, attention_layer
from gatviz.model.layers.receptive_field import Block, Field, Rows

TUTORIAL_GAIN = 1.414
QUIET_GAIN = 0.1

T = TypeVar("T")
# Given a layer's number and edges, how its scores become α. Interventions replace the softmax.
Edit = Callable[[int, Block], Normaliser]
LayerFunction = Callable[
    [LayerSpec, Weights, Rows, Edges, torch.Generator | None, Normaliser], LayerResult
]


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
    compute_layer: LayerFunction = attention_layer,
) -> Forward:
    """The attention layers in turn; for a set, the pooling; then any linear read-out.

    Dropout applies only with `noise`. An `edit` takes the place of each softmax.
    """

    def normaliser(index: int, block: Block) -> Normaliser:
        return edit(index, block) if edit else softmax_by_receiver

    h = field.inputs
    results = []
    for index, (layer, block) in enumerate(zip(spec.layers, field.blocks, strict=True)):
        own = layer_weights(weights, index)
        result = compute_layer(layer, own, h, block.edges, noise, normaliser(index, block))
        results.append(result)
        h = Rows(result.output)
    pooled = None
    if field.pool:
        normalise = normaliser(len(results), field.pool)
        pooled = _pool(spec, weights, h.values, field.pool.edges, normalise)
        hidden = torch.addmm(weights["hidden.bias"], pooled.output, weights["hidden.W"])
        h = Rows(hidden.relu())
    logits = h.values
    if spec.readout:
        logits = h.times(weights["readout.W"]) + weights["readout.bias"]
    if field.target_rows is not None:
        logits = logits[field.target_rows]
    return Forward(logits, tuple(results), pooled)


def _pool(
    spec: ModelSpec, weights: Weights, h: Tensor, edges: Edges, normalise: Normaliser
) -> LayerResult:
    """Each head takes a softmax over a graph's nodes. A mean cannot count, so the size is added."""
    heads = spec.pool_heads
    if spec.pooling == "attention":
        scores = h @ weights["pool.a"].T
    else:
        scores = h.new_zeros(len(h), heads)
    alpha = normalise(scores, edges)
    slices = h.view(len(h), heads, -1)  # each head sums its own slice of the features
    weighted = (alpha[:, :, None] * slices).flatten(1)
    empty = h.new_zeros(edges.num_receivers, h.shape[1])
    sums = empty.index_add(0, edges.receivers.long(), weighted)
    sizes = edges.receivers.bincount()[:, None]
    return LayerResult(torch.cat([sums, sizes.log()], dim=1), alpha)


def initial_weights(spec: ModelSpec, scheme: str, generator: torch.Generator) -> dict[str, Tensor]:
    """Glorot-uniform weights, drawn as if each head were its own module.

    "tutorial" has gain 1.414 and draws both halves of `a` as one vector. "quiet" starts `a` near
    zero, so that attention begins as a plain average and all that it shows was learned.
    """
    weights = {}
    for name, shape in spec.shapes().items():
        weight = torch.zeros(shape, dtype=torch.float32)
        if name.endswith("norm_scale"):
            weight.fill_(1)
        elif len(shape) > 1:
            bound = _gain(name, scheme) * math.sqrt(6 / _fans(spec, name, shape, scheme))
            weight.uniform_(-bound, bound, generator=generator)
        weights[name] = weight
    return weights


def _is_attention_vector(name: str) -> bool:
    return name.partition(".")[2].startswith("a")


def _gain(name: str, scheme: str) -> float:
    if scheme == "tutorial":
        return TUTORIAL_GAIN
    return QUIET_GAIN if scheme == "quiet" and _is_attention_vector(name) else 1.0


def _fans(spec: ModelSpec, name: str, shape: Shape, scheme: str) -> int:
    """The inputs plus the outputs of the part of this weight that one head has."""
    owner, kind = name.split(".")
    if _is_attention_vector(name):
        halves = 2 if scheme == "tutorial" else 1
        return halves * shape[1] + 1
    is_split_among_heads = owner.isdecimal() and kind != "W_residual"
    if is_split_among_heads:
        return shape[0] + spec.layers[int(owner)].width
    return sum(shape)
