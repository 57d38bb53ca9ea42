"""Each edge's signed effect on one output, from one backward pass.

Put a gate m on an edge, so that α′ = mα / Σ mα. The effect is ∂output/∂m at m = 1: to first order,
what the output loses when the edge is cut. A gate adds log m to the score, so that is the gradient
of the score.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.spec import ModelSpec
from gatviz.model.layers.edges import Edges, softmax_by_receiver
from gatviz.model.layers.layer import Normaliser, Weights
from gatviz.model.layers.network import forward
from gatviz.model.layers.receptive_field import Block, Field


@dataclass(frozen=True)
class Effects:
    """Of one example. The lists have an entry for each layer, then one for any read-out."""

    followed: int  # which output: the predicted class, the likeliest label, or the one number
    output: float
    alpha: list[Array]  # [edge of the field, head]
    effects: list[Array]


def outputs_from(logits: Tensor, spec: ModelSpec, task: str) -> Tensor:
    """One example's probabilities, or its number. In float32 a sure prediction would be 1."""
    if task == "number":
        return logits.double() * spec.target_scale + spec.target_mean
    return logits.double().softmax(-1) if task == "classes" else logits.double().sigmoid()


def effects_in(field: Field, spec: ModelSpec, weights: Weights, task: str) -> Effects:
    """`field` is that of one example."""
    gates: list[Tensor] = []

    def gated(_layer: int, _block: Block) -> Normaliser:
        def normalise(scores: Tensor, edges: Edges) -> Tensor:
            gates.append(torch.zeros_like(scores, requires_grad=True))
            return softmax_by_receiver(scores + gates[-1], edges)

        return normalise

    with torch.inference_mode(False), torch.enable_grad():
        result = forward(spec, weights, field, edit=gated)
        outputs = outputs_from(result.logits[0], spec, task)
        followed = int(outputs.argmax())
        gradients = torch.autograd.grad(outputs[followed], gates)
    softmaxes = [*result.layers, result.pooled] if result.pooled else result.layers
    return Effects(
        followed,
        float(outputs[followed].detach()),
        alpha=[each.alpha.detach().numpy() for each in softmaxes],
        effects=[gradient.numpy() for gradient in gradients],
    )


def on_whole_layer(layer: LayerAttention, block: Block, effects: Array) -> Array:
    """A block's effects among the layer's edges. A block has all of a receiver's, in order."""
    receivers = block.receivers
    is_first = np.diff(receivers, prepend=-1) != 0
    first_of_own = np.flatnonzero(is_first)[np.cumsum(is_first) - 1]
    rank = np.arange(len(receivers)) - first_of_own
    whole = np.zeros(layer.alpha.shape, np.float32)
    whole[layer.offsets[receivers] + rank] = effects
    return whole
