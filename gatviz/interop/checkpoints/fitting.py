"""What a checkpoint's fit to the labels says about how it was run. No test label is read."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn.functional import cosine_similarity, cross_entropy

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN, VALIDATION
from gatviz.interop.checkpoints.rebuild import Rebuilt
from gatviz.model.layers.network import forward
from gatviz.model.layers.receptive_field import receptive_field
from gatviz.model.training.run import Run

# Labels count as evidence only for a model that gets this share of them right.
CONVINCING_ACCURACY = 0.5
MIN_EVIDENCE = 10  # labelled nodes
MIN_REORDER_GAIN = 0.15  # in accuracy

# Leaky ReLU is not among them: no fit can tell it from ReLU.
USUAL_ACTIVATIONS = ("elu", "relu")
RARE_ACTIVATIONS = ("gelu", "tanh", "none")
# Margins of evidence, which `make bench ARGS=activations` tries on models that PyG trains.
RARE_IN_DOUBT = 0.15
RARE_CERTAIN = 1.5
ELU_LEAD = 0.35
ELU_LEAD_ON_ANY_NODES = 0.45
RELU_LEAD = 0.3
HARMLESS_LOSS = 0.06
TIE = 0.1
TRAINED_BALANCE = 0.3  # so much is hardly found but on the nodes that a model was trained on
NOISE_IN_LOSS = 0.02  # differences between smaller losses mean nothing


@dataclass(frozen=True)
class Fit:
    """How a model does on the training and validation nodes, in its best class order."""

    order: tuple[int, ...]  # the class that each output stands for
    accuracy: float  # NaN if there are no such nodes
    loss: float

    @property
    def is_convincing(self) -> bool:
        return self.accuracy >= CONVINCING_ACCURACY


def measure_fit(
    model: Rebuilt, graph: Graph, normalize: str, class_order: tuple[int, ...] | None
) -> Fit:
    order = np.arange(graph.num_classes) if class_order is None else np.array(class_order)
    nodes = np.concatenate([graph.examples_in(TRAIN), graph.examples_in(VALIDATION)])
    if not len(nodes):
        return Fit(tuple(order.tolist()), np.nan, np.nan)
    run = Run(graph, replace(model.spec, normalize=normalize), model.weights)
    log_odds = run.evaluate(within=run.field(nodes)).logits.log_softmax(dim=1).numpy()
    labels = graph.labels[nodes]
    outputs = log_odds.argmax(axis=1)
    accuracy = (order[outputs] == labels).mean()
    if class_order is None and len(nodes) >= MIN_EVIDENCE:
        matched = _best_order(outputs, labels, graph.num_classes)
        matched_accuracy = (matched[outputs] == labels).mean()
        if matched_accuracy >= max(CONVINCING_ACCURACY, accuracy + MIN_REORDER_GAIN):
            order = matched
            accuracy = matched_accuracy
    right_outputs = np.argsort(order)[labels]
    loss = -log_odds[np.arange(len(nodes)), right_outputs].mean()
    return Fit(tuple(order.tolist()), float(accuracy), float(loss))


def _best_order(outputs: Array, labels: Array, classes: int) -> Array:
    """A class for each output, one to one, so that most nodes are right."""
    from scipy.optimize import linear_sum_assignment

    agreement = np.zeros((classes, classes))
    np.add.at(agreement, (outputs, labels), 1)
    _, order = linear_sum_assignment(agreement, maximize=True)
    return order


@dataclass(frozen=True)
class _Trial:
    """How the training nodes fare under one activation."""

    log_loss: float
    balance: float  # the cosine between the last layer's weights and the way that the loss pulls

    @property
    def evidence(self) -> float:
        return 2 * self.balance - self.log_loss


def infer_activation(
    models: dict[str, Rebuilt], graph: Graph, normalize: str, fit: Fit
) -> str | None:
    """Which of these readings the weights were trained under; None if the labels cannot tell.

    The loss alone cannot: a model trained with ReLU often does better with ELU. But training also
    ends in a balance, where the loss pulls the last layer's weights straight outwards, against
    their decay. Under another activation it pulls them askew.
    """
    if not fit.is_convincing or len(graph.examples_in(TRAIN)) < MIN_EVIDENCE:
        return None
    trials = {name: _try(model, graph, normalize, fit.order) for name, model in models.items()}
    elu = trials["elu"]
    relu = trials["relu"]
    rare = max(RARE_ACTIVATIONS, key=lambda name: trials[name].evidence)
    rare_lead = trials[rare].evidence - max(elu.evidence, relu.evidence)
    if rare_lead > RARE_IN_DOUBT:
        return rare if rare_lead > RARE_CERTAIN else None
    # A random split's training nodes are seldom the model's own, and are weaker evidence.
    is_own_split = graph.split_kind != "random"
    elu_lead = elu.evidence - relu.evidence
    if elu_lead > (ELU_LEAD if is_own_split else ELU_LEAD_ON_ANY_NODES):
        return "elu"
    if is_own_split and -elu_lead > RELU_LEAD:
        return "relu"
    # A model trained with ELU relies on its negative values, so ReLU always costs it something.
    is_harmless = relu.log_loss - elu.log_loss < HARMLESS_LOSS and elu_lead < TIE
    is_trained = relu.balance >= (0 if is_own_split else TRAINED_BALANCE)
    return "relu" if is_harmless and is_trained else None


@torch.inference_mode(False)
@torch.enable_grad()
def _try(model: Rebuilt, graph: Graph, normalize: str, order: tuple[int, ...]) -> _Trial:
    spec = replace(model.spec, normalize=normalize)
    nodes = graph.examples_in(TRAIN)
    weights = {name: torch.tensor(array) for name, array in model.weights.items()}
    last_layer = "readout" if spec.readout else len(spec.layers) - 1
    last = weights[f"{last_layer}.W"].requires_grad_()
    logits = forward(spec, weights, receptive_field(graph, spec, nodes)).logits
    right_outputs = np.argsort(order)[graph.labels[nodes]]
    loss = cross_entropy(logits, torch.tensor(right_outputs))
    (gradient,) = torch.autograd.grad(loss, last)
    pull = -gradient.double().flatten()
    balance = cosine_similarity(pull, last.double().flatten(), dim=0, eps=1e-30)
    return _Trial(float(np.log(loss.item() + NOISE_IN_LOSS)), balance.item())
