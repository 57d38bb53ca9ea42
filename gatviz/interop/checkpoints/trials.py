"""How well the labels agree with one reading of a checkpoint. No test label is read.

The loss alone cannot choose among readings: a model trained with ReLU often has a lower one with
ELU. The misfit weighs two things that training leaves behind:

- The weights are at rest. What is left of the gradient pulls them straight outwards, against their
  decay. Under another reading it pulls them askew.
- The logits, brought to a fixed spread, separate the classes well.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN, VALIDATION
from gatviz.core.spec import ModelSpec
from gatviz.interop.checkpoints.class_order import CONVINCING_ACCURACY, MIN_EVIDENCE, infer_order
from gatviz.interop.checkpoints.rebuild import Rebuilt
from gatviz.model.layers.layer import Weights
from gatviz.model.layers.network import Forward, forward
from gatviz.model.layers.receptive_field import Field, receptive_field

Network = Callable[[ModelSpec, Weights, Field], Forward]

FIXED_SPREAD = 2.0  # the deviation of a node's logits
SEPARATION_WEIGHT = 3.0  # against that of the pull
NOISE_IN_LOSS = 1e-3  # differences between smaller losses mean nothing
# A model has learnt if it stays below one of these shares of what guessing gives.
LEARNT_ERRORS = 0.4
LEARNT_LOSS = 0.8
TINY = 1e-30


@dataclass(frozen=True)
class Trial:
    order: tuple[int, ...]  # the class that each output stands for
    predictions: Array  # for every node
    alphas: tuple[Tensor, ...]  # for each layer
    # These are measured on the training and validation nodes, and are NaN if there are none.
    accuracy: float
    loss: float
    has_learnt: bool  # among many readings, even untrained weights get half right with one
    # These are measured on the training nodes, if there are enough.
    misfit: float = math.nan  # a logarithm: only its difference from another trial's has meaning
    spread: float = math.nan  # the mean deviation of a node's logits

    @property
    def is_convincing(self) -> bool:
        return self.accuracy >= CONVINCING_ACCURACY

    @property
    def is_evidence(self) -> bool:
        return self.is_convincing and self.has_learnt and math.isfinite(self.misfit)

    def largest_alpha_change(self, other: "Trial") -> float:
        if self.alphas[0].shape != other.alphas[0].shape:  # they have different edges
            return 1.0
        pairs = zip(self.alphas, other.alphas, strict=True)
        return max((ours - theirs).abs().max().item() for ours, theirs in pairs)

    def share_predicted_alike(self, other: "Trial") -> float:
        return float((self.predictions == other.predictions).mean())


@torch.inference_mode(False)
@torch.enable_grad()
def try_reading(
    model: Rebuilt,
    graph: Graph,
    normalize: str,
    class_order: tuple[int, ...] | None,
    network: Network = forward,
) -> Trial:
    """Without a `class_order`, it is inferred."""
    spec = replace(model.spec, normalize=normalize)
    weights = {name: torch.tensor(array) for name, array in model.weights.items()}
    first_matrix = weights["0.W"].requires_grad_()
    result = network(spec, weights, receptive_field(graph, spec))
    outputs = result.logits.argmax(dim=1).numpy()
    training = graph.examples_in(TRAIN)
    known = np.concatenate([training, graph.examples_in(VALIDATION)])
    if class_order is None:
        order = infer_order(outputs[known], graph.labels[known], graph.num_classes)
    else:
        order = np.array(class_order)
    right_outputs = torch.tensor(np.argsort(order)[graph.labels[known]])
    logits = result.logits[torch.tensor(known)].double()
    accuracy = (logits.argmax(dim=1) == right_outputs).double().mean().item()
    loss = cross_entropy(logits, right_outputs).item()
    trial = Trial(
        tuple(order.tolist()),
        predictions=order[outputs],
        alphas=tuple(layer.alpha.detach() for layer in result.layers),
        accuracy=accuracy,
        loss=loss,
        has_learnt=_beats_guessing(accuracy, loss, right_outputs),
    )
    if len(training) < MIN_EVIDENCE:
        return trial
    trained_logits = logits[: len(training)]
    spread = trained_logits.std(dim=1).mean().item() + TINY
    misfit = _misfit(trained_logits, spread, right_outputs[: len(training)], first_matrix)
    return replace(trial, misfit=misfit, spread=spread)


def _beats_guessing(accuracy: float, loss: float, labels: Tensor) -> bool:
    """Either measure will do: a model that is too sure has a high loss, though it has learnt."""
    shares = labels.bincount(minlength=1) / len(labels)
    has_fewer_errors = 1 - accuracy < LEARNT_ERRORS * (1 - shares.max().item())
    has_lower_loss = loss < LEARNT_LOSS * torch.special.entr(shares).sum().item()
    return has_fewer_errors or has_lower_loss


def _misfit(logits: Tensor, spread: float, right_outputs: Tensor, matrix: Tensor) -> float:
    (gradient,) = torch.autograd.grad(cross_entropy(logits, right_outputs), matrix)
    logits = logits.detach()
    errors = logits.softmax(dim=1) - one_hot(right_outputs, logits.shape[1])
    mean_error = errors.norm(dim=1).mean().item() + TINY
    # A gradient grows with the errors and the logits, whether the weights are at rest or not.
    pull = _askew(-gradient.double(), matrix.detach().double()) / (mean_error * spread) + TINY
    loss = cross_entropy(logits * FIXED_SPREAD / spread, right_outputs).item() + NOISE_IN_LOSS
    return math.log(pull) + SEPARATION_WEIGHT * math.log(loss)


def _askew(pull: Tensor, matrix: Tensor) -> float:
    """The size of the part of a pull that does not point straight outwards."""
    outwards = (pull * matrix).sum() / (matrix.square().sum() + TINY)
    return float((pull - outwards.clamp(min=0) * matrix).norm())
