"""Other ways to connect the same weights. A file has no trace of them, but the labels may."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import torch

from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN
from gatviz.core.spec import LayerSpec, ModelSpec
from gatviz.interop.checkpoints.rebuild import Assumptions, Rebuilt
from gatviz.interop.checkpoints.trials import Network
from gatviz.messages import Message
from gatviz.model.layers.layer import (
    ACTIVATION_FUNCTIONS,
    NORM_EPSILON,
    LayerResult,
    Weights,
    apply_norm,
    attention_layer,
)
from gatviz.model.layers.network import Forward, forward
from gatviz.model.layers.receptive_field import Field, receptive_field

# A model often does as well under a wiring that it never had, so the usual one must lead every
# other by this much in misfit. See `make bench ARGS=imports`.
LEAD_NEEDED = 1.2
# With more features than labels, a model learns its labels by heart, and only as it was wired.
LEAD_NEEDED_WITH_MANY_FEATURES = 0.5
DIALECTS_WITH_LOOPS = ("pyGAT", "pytorch-GAT")  # whole programs, which always add them
MUCH_NEARER = 0.5  # as a share of another distance


@dataclass(frozen=True)
class Wiring:
    """A departure from the usual wiring, and the assumption by which a user rules on it."""

    assumption: str
    described: str
    changes: dict[str, Any] = field(default_factory=dict)  # to the assumptions, to rebuild it
    network: Network = forward  # for one that gatviz can try, but not rebuild


ACTIVATION_FIRST = Wiring("wiring", Message("the activation before the norm (`act_first`)"))


def batch_norm_follows_activation(model: Rebuilt, graph: Graph, normalize: str) -> bool:
    """A BatchNorm keeps the mean of its input, which shows what came before it."""
    if not model.running_means:
        return False
    index = min(model.running_means)
    *earlier, layer = model.spec.layers[: index + 1]
    bare = replace(layer, norm="none", activation="none")
    spec = ModelSpec(model.spec.features, layer.outputs, (*earlier, bare), normalize=normalize)
    weights = {name: torch.tensor(array) for name, array in model.weights.items()}
    before = forward(spec, weights, receptive_field(graph, spec)).logits
    after = ACTIVATION_FUNCTIONS[layer.activation](before)
    kept = torch.tensor(model.running_means[index])
    return bool(kept.dist(after.mean(dim=0)) < MUCH_NEARER * kept.dist(before.mean(dim=0)))


def open_wirings(model: Rebuilt, assumed: Assumptions) -> Iterator[Wiring]:
    """Those that these weights allow, and that nobody has ruled on."""
    if assumed.self_loops is None and model.layers[0].dialect not in DIALECTS_WITH_LOOPS:
        yield Wiring("self_loops", Message("no self-loops"), {"self_loops": False})
    if assumed.identity_residual is None and model.may_add_input:
        described = Message("each layer's input added to its output")
        yield Wiring("identity_residual", described, {"identity_residual": True})
    if assumed.wiring is None and model.hidden_layers:
        yield from _beyond_a_plain_stack(model.spec)


def lead_needed(graph: Graph) -> float:
    has_many_features = graph.num_features > len(graph.examples_in(TRAIN))
    return LEAD_NEEDED_WITH_MANY_FEATURES if has_many_features else LEAD_NEEDED


def _beyond_a_plain_stack(spec: ModelSpec) -> Iterator[Wiring]:
    norms = {layer.norm for layer in spec.layers}
    if norms == {"none"}:
        described = Message("a norm that has no weights (`instance_norm`)")
        yield Wiring("wiring", described, network=partial(forward, compute_layer=_instance_normed))
    elif "batch" not in norms:  # which tells its own place
        yield replace(ACTIVATION_FIRST, network=partial(forward, compute_layer=_activation_first))
    are_equally_wide = len({layer.outputs for layer in spec.layers}) == 1
    if spec.readout and len(spec.layers) > 1 and are_equally_wide:
        described = Message("a read-out of the layers' maximum (`jk`)")
        yield Wiring("wiring", described, network=_reading_out_the_maximum)


def _activation_first(spec: LayerSpec, weights: Weights, *inputs: Any) -> LayerResult:
    result = attention_layer(replace(spec, norm="none"), weights, *inputs)
    return replace(result, output=apply_norm(spec, weights, result.output))


def _instance_normed(spec: LayerSpec, weights: Weights, *inputs: Any) -> LayerResult:
    result = attention_layer(replace(spec, activation="none"), weights, *inputs)
    if spec.activation == "none":  # the output layer
        return result
    variance, mean = torch.var_mean(result.output, dim=0, unbiased=False)
    standardised = (result.output - mean) / (variance + NORM_EPSILON).sqrt()
    return replace(result, output=ACTIVATION_FUNCTIONS[spec.activation](standardised))


def _reading_out_the_maximum(spec: ModelSpec, weights: Weights, whole: Field) -> Forward:
    result = forward(spec, weights, whole)
    maximum = torch.stack([layer.output for layer in result.layers]).amax(dim=0)
    return replace(result, logits=maximum @ weights["readout.W"] + weights["readout.bias"])
