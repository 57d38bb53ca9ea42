"""What can be measured only while the live model is at hand: it runs again with its α changed.

Weights are changed where they were read, as they meet the messages.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention, Measured
from gatviz.core.errors import GatvizError
from gatviz.interop.capture.additions import entries_of
from gatviz.interop.capture.batches import joined_outputs
from gatviz.interop.capture.inputs import Call
from gatviz.interop.capture.layers import Layer, Spot
from gatviz.interop.capture.recording import Recording, run_edited
from gatviz.interop.capture.sums import numbers_in
from gatviz.interop.capture.tape import Arguments, Value, replaced

OfOutput = Callable[[Any], Any]
Change = Callable[[Layer, Spot, Array], Array]  # from a spot's α, as [edge, column], to new ones


def _one_number(value: Any, what: str) -> Any:
    try:
        float(value.detach() if isinstance(value, Tensor) else value)
    except (TypeError, ValueError, RuntimeError):
        shape = getattr(value, "shape", None)
        given = type(value).__name__ if shape is None else f"the shape {tuple(shape)}"
        raise GatvizError(
            f"{what} must give one number for the model's output, not {given}."
        ) from None
    return value


def _with_numbers(weights: Tensor, numbers: Tensor) -> Tensor:
    if weights.layout == torch.strided:
        return numbers
    indices = entries_of(weights).indices()
    return torch.sparse_coo_tensor(indices, numbers, weights.shape, check_invariants=False)


def _fits(shadow: Tensor, numbers: Tensor) -> bool:
    sizes = zip(shadow.shape, numbers.shape, strict=False)
    return shadow.ndim == numbers.ndim and all(ours in (1, theirs) for ours, theirs in sizes)


def _reweighted(layer: Layer, spot: Spot, change: Change, arguments: Arguments) -> Arguments:
    """The arguments, with the change made to the weights among them."""
    given = arguments.get(spot.argument)
    if not isinstance(given, Tensor) or not _fits(spot.source_places, numbers_in(given)):
        raise GatvizError(
            f"The edges of {layer.attention.name} change between runs, so its heads cannot be"
            " tested."
        )
    numbers = numbers_in(given)
    places = spot.source_places.expand(numbers.shape)
    # These are the weights of this run, which an edit of an earlier layer has changed.
    source = np.zeros(int(places.max()) + 1)
    source[places.numpy()] = numbers.cpu().double().nan_to_num().numpy()
    scale = np.broadcast_to(spot.scale, spot.places.shape)
    before = source[spot.places] * scale
    after = change(layer, spot, before)
    is_changed = after != before
    source[spot.places[is_changed]] = ratio(after, scale)[is_changed]
    changed = torch.from_numpy(source)[places].to(numbers)
    return arguments | {spot.argument: _with_numbers(given, changed)}


def ratio(top: Array, bottom: Array) -> Array:
    """0 where the bottom is."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)


def receivers_sums(layer: Layer, spot: Spot, values: Array) -> Array:
    """For each of the spot's edges, the sum of the values of all edges into its receiver."""
    _, firsts, own = np.unique(layer.attention.receivers[spot.edges], True, True)
    return np.add.reduceat(values, firsts)[own]


def _levelled(heads: Collection[int], share: float = 1) -> Change:
    """Makes each receiver's weights in these heads equal, or with a `share` of 0 silences them."""

    def change(layer: Layer, spot: Spot, alpha: Array) -> Array:
        is_chosen = np.isin(layer.head_of_column[spot.columns], list(heads))
        degree = receivers_sums(layer, spot, np.ones((len(alpha), 1)))
        return np.where(is_chosen, share * receivers_sums(layer, spot, alpha) / degree, alpha)

    return change


class Experiments:
    def __init__(self, calls: list[Call], metric: OfOutput) -> None:
        self.calls = calls
        self.metric = metric

    def score(self, changes: list[tuple[Layer, Change]]) -> float:
        """The metric with each of these layers changed."""
        edits: dict[int, dict[int, Callable[[Arguments], Arguments]]] = defaultdict(dict)
        for layer, change in changes:
            for spot in layer.spots:
                edits[spot.call][spot.step] = partial(_reweighted, layer, spot, change)
        outputs = [run_edited(call, edits[at]) for at, call in enumerate(self.calls)]
        with torch.no_grad():
            return float(_one_number(self.metric(joined_outputs(outputs)), "metric"))


def with_changes(
    layers: list[Layer], calls: list[Call], metric: OfOutput, measured: Measured
) -> tuple[list[Layer], Measured]:
    """What the metric gains with each head uniform and silenced, and with all of them uniform."""
    experiments = Experiments(calls, metric)
    before = experiments.score([])
    tested = []
    for layer in layers:
        heads = range(layer.head_of_column.max() + 1)
        scores = [
            [experiments.score([(layer, _levelled([head], share))]) for share in (1, 0)]
            for head in heads
        ]
        changes = (np.array(scores) - before)[layer.head_of_column]
        together = experiments.score([(layer, _levelled(heads))]) - before
        attention = replace(layer.attention, changes=changes, change_together=together)
        tested.append(replace(layer, attention=attention))
    name = getattr(metric, "__name__", "<lambda>").replace("_", " ")
    return tested, replace(
        measured,
        metric="the metric" if "<" in name else name,
        score=before,
        score_if_uniform=experiments.score(
            [(each, _levelled(each.head_of_column)) for each in layers]
        ),
    )


def with_effects(
    layers: list[Layer], recordings: list[Recording], explain: OfOutput
) -> tuple[list[Layer], Measured]:
    """Each coefficient's effect on the chosen output, from one backward pass, and that output."""
    spots = [spot for layer in layers for spot in layer.spots]
    for layer in layers:
        if any(len(np.unique(spot.places)) < spot.places.size for spot in layer.spots):
            raise GatvizError(
                f"{layer.attention.name} uses one matrix of weights for several graphs, so explain"
                " needs a batch of one."
            )
    with torch.inference_mode(False), torch.enable_grad():
        nudges = [
            torch.zeros(int(spot.source_places.max()) + 1, requires_grad=True) for spot in spots
        ]
        outputs = []
        for call, recording in enumerate(recordings):
            own = {
                s.step: (s, nudge) for s, nudge in zip(spots, nudges, strict=True) if s.call == call
            }
            outputs.append(_replayed(recording, own))
        chosen = _one_number(explain(joined_outputs(outputs)), "explain")
        if not isinstance(chosen, Tensor) or not chosen.requires_grad:
            raise GatvizError(
                "explain must give a tensor that has a gradient, such as lambda out: out[3, 1]."
                " Do not use argmax, item or detach."
            )
        gradients = iter(torch.autograd.grad(chosen.sum(), nudges, materialize_grads=True))
    explained = []
    for layer in layers:
        slopes = np.zeros(layer.attention.alpha.shape)
        for spot in layer.spots:
            by_weight = next(gradients).nan_to_num().numpy()[spot.places]
            slopes[spot.edges, spot.columns] += ratio(by_weight, spot.scale)
        effect = _effect(layer.attention, slopes)
        explained.append(replace(layer, attention=replace(layer.attention, effect=effect)))
    return explained, Measured(explained=float(chosen.detach()))


def _replayed(recording: Recording, nudges: dict[int, tuple[Spot, Tensor]]) -> Any:
    """The model's output from its tape, with a zero added to the weights that takes a gradient."""
    contents: dict[Value, Tensor] = {}

    def content(value: Value) -> Tensor:
        if value in contents:
            return contents[value]
        return value.tensor.clone() if value.tensor.is_inference() else value.tensor

    for step in recording.tape.steps:
        changed = {}
        if step.number in nudges:
            spot, nudge = nudges[step.number]
            weights = content(step.arguments[spot.argument])
            numbers = numbers_in(weights)
            nudged = numbers + nudge[spot.source_places].to(numbers)
            changed[spot.argument] = _with_numbers(weights, nudged)
        if changed or any(value in contents for value in step.inputs):
            for value, tensor in zip(step.outputs, step.run(content, **changed), strict=False):
                if tensor.requires_grad:
                    contents[value] = tensor
    return replaced(recording.output_values, Value, content)


def _effect(layer: LayerAttention, slopes: Array) -> Array:
    """To first order, what the output loses if the edge is cut and the others share its α."""
    alpha = layer.alpha.astype(float)
    rest = layer.sum_by_receiver(alpha)[layer.receivers] - alpha
    weighted = layer.sum_by_receiver(alpha * slopes)[layer.receivers] - alpha * slopes
    others = np.divide(weighted, rest, out=np.zeros_like(rest), where=rest > 1e-12)
    return (alpha * (slopes - others)).astype(np.float32)
