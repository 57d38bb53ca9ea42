"""Where weights from a softmax multiply messages, and the products are added up."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor

from gatviz.interop.capture.additions import Addition, addition_in, entries_of
from gatviz.interop.capture.owners import Owners, lone, single
from gatviz.interop.capture.shadows import (
    NOTHING,
    along,
    back_to_source,
    contents_of,
    numbered,
    only_moves,
)
from gatviz.interop.capture.tape import Step, Value

SOFTMAXES = {"softmax", "safe_softmax", "sparse_softmax", "masked_softmax"}
# Between a sparse matrix and its values or its dense form, weights stay weights.
_CONVERSIONS = {
    "to_sparse", "to_sparse_csr", "to_dense", "coalesce", "coalesced", "values", "to_copy", "t",
    "clone", "transpose", "sparse_coo_tensor_with_dims_and_tensors", "sparse_compressed_tensor",
    "masked_fill", "where", "tril", "triu",
}  # fmt: skip
MOST_STEPS_TO_DIVISION = 4


class Stage(IntEnum):
    """How far numbers have come on the way to being a softmax."""

    EXPONENTIAL = 1
    TOTAL = 2  # of exponentials
    SOFTMAX = 3


@dataclass(frozen=True)
class Weightlike:
    stage: Stage
    source: Step  # the softmax, or the exponential


Weightlikes = Mapping[Value, Weightlike]


def weightlike_after(step: Step, known: Weightlikes) -> Weightlike | None:
    """What a step's output is, if the step is not a weighted sum."""
    if not step.outputs[0].dtype.is_floating_point:
        return None
    if step.name in SOFTMAXES:
        return Weightlike(Stage.SOFTMAX, step)
    if step.name == "exp":
        return Weightlike(Stage.EXPONENTIAL, step)
    inputs = contents_of(step) if only_moves(step) else step.inputs
    given = [known[value] for value in inputs if value in known]
    if not given or (step.name == "div" and step.arguments["self"] not in known):
        return None
    furthest = max(given, key=lambda each: each.stage)
    if {each.stage for each in given} == {Stage.EXPONENTIAL, Stage.TOTAL}:
        return Weightlike(Stage.SOFTMAX, furthest.source)
    if step.is_pointwise or only_moves(step) or step.name in _CONVERSIONS:
        return furthest
    is_projection = any(back_to_source(value)[0].is_parameter for value in step.inputs)
    if (addition_in(step) or step.name == "sparse_sum") and not is_projection:
        return Weightlike(max(furthest.stage, Stage.TOTAL), furthest.source)
    return None


@dataclass(frozen=True)
class WeightedSum:
    addition: Addition
    product: Step  # where the weights meet the messages; in a product of matrices, the sum itself
    weights_name: str  # among its arguments
    messages_name: str
    path: list[Value]  # from the product to the terms; empty in a product of matrices
    origin: Weightlike

    @property
    def weights(self) -> Value:
        return self.product.arguments[self.weights_name]

    @property
    def messages(self) -> Value:
        return self.product.arguments[self.messages_name]

    def lift(self, name: str, shadow: Tensor) -> Tensor:
        """The shadow of the weights or of the messages, on the axes of the terms."""
        if not self.path:
            return self.addition.operands[name](shadow)
        return along([self.product.arguments[name], *self.path], shadow)

    def sources(self) -> tuple[Value, Tensor]:
        """The tensor that the weights were copied from, and each weight's place in it."""
        path = back_to_source(self.weights)
        return path[0], along(path, numbered(numbers_in(path[0].tensor).shape))

    def later_factors(self) -> list[tuple[int, Value | float]]:
        """What else multiplies a whole message before the sum, by its place on the path.

        A factor with a number for each feature is part of the message instead.
        """
        factors: list[tuple[int, Value | float]] = []
        for at, value in enumerate(self.path[1:], start=1):
            assert value.step
            if value.step.name in ("mul", "div"):
                _, other = _sides(value.step, self.path[at - 1])
                if not isinstance(other, Value) or _size(other) <= _size(self.weights):
                    factors.append((at, other))
        return factors

    def later_scale(self) -> Tensor:
        """The product of the later factors, on the axes of the terms."""
        scale = torch.ones([1] * len(self.addition.shape))
        for at, factor in self.later_factors():
            step = self.path[at].step
            assert step
            if isinstance(factor, Value):
                lifted = along([factor, *self.path[at:]], factor.tensor.cpu().float())
            else:
                lifted = torch.tensor(float(factor))
            scale = scale / lifted if step.name == "div" else scale * lifted
        return scale


def numbers_in(tensor: Tensor) -> Tensor:
    """A dense tensor itself, or the values that a sparse one stores."""
    return tensor if tensor.layout == torch.strided else entries_of(tensor).values()


def _size(value: Value) -> int:
    return value.shape.numel()


def _sides(step: Step, ours: Value) -> tuple[str, Value | float]:
    """Our argument's name in a product, and the other factor."""
    if step.arguments["self"] is ours:
        return "self", step.arguments["other"]
    return "other", step.arguments["self"]


def weighted_sum_in(addition: Addition, known: Weightlikes, owners: Owners) -> WeightedSum | None:
    if len(addition.operands) == 2:
        candidates = _weighing(addition, addition.step, list(addition.operands), [], known)
    else:
        candidates = _products_before(addition, known)
    candidates = [each for each in candidates if _has_messages(each, owners)]

    def likeness(each: WeightedSum) -> tuple[int, bool]:
        """Messages have the most numbers. Where a gate has as many, it belongs to both ends."""
        theirs = owners.of.get(each.messages)
        is_senders = theirs is not None and torch.equal(single(lone(theirs)), theirs)
        return _size(each.messages), is_senders

    return max(candidates, key=likeness, default=None)


def _weighing(
    addition: Addition, product: Step, names: list[str], path: list[Value], known: Weightlikes
) -> list[WeightedSum]:
    """The product as weights times messages, if one factor is nearer a softmax than the other."""
    if not all(isinstance(product.arguments[name], Value) for name in names):
        return []
    messages, weights = sorted(names, key=lambda name: _stage(product.arguments[name], known))
    stages = [_stage(product.arguments[name], known) for name in names]
    if stages[0] == stages[1] or product.arguments[messages].is_sparse:
        return []
    origin = known[product.arguments[weights]]
    return [WeightedSum(addition, product, weights, messages, path, origin)]


def _stage(value: object, known: Weightlikes) -> int:
    return known[value].stage if isinstance(value, Value) and value in known else 0


def _products_before(addition: Addition, known: Weightlikes) -> list[WeightedSum]:
    """Terms may be a product of several factors: each could be the messages. The last is first."""
    (name,) = addition.operands
    candidates = []
    path = [addition.step.arguments[name]]
    while path[0] in known:
        path = back_to_source(path[0]) + path[1:]
        step = path[0].step
        if step is None or step.name not in ("mul", "div", "add"):
            break
        factors = [step.arguments["self"]]
        if step.name != "div":
            factors.append(step.arguments["other"])
        if step.name == "mul":
            candidates += _weighing(addition, step, ["self", "other"], path, known)
        elif step.name == "add" and all(_stage(each, known) for each in factors):
            break  # two weighted messages in one term cannot be told apart
        path = [max(factors, key=lambda each: _stage(each, known)), *path]
    return candidates


def _has_messages(found: WeightedSum, owners: Owners) -> bool:
    """Exponentials times a mask, or times ones, are on the way to a total. That is no message."""
    if found.messages in owners.of:
        return True
    has_features = found.messages.shape[-1:].numel() > 1
    if not found.path:
        return has_features and found.origin.stage == Stage.SOFTMAX
    return _size(found.path[0]) > _size(found.weights)


def scales_after(found: WeightedSum, known: Weightlikes) -> Iterator[tuple[Stage, Tensor]]:
    """Each scale that the slots get from what may be a total of the weights, with its stage."""
    result = found.addition.step.outputs[0]
    paths = [[result]]
    while paths:
        path = paths.pop()
        for step in path[-1].users:
            # Two sums may be added first, and then share one total.
            is_added = step.name == "add" and len(path) < MOST_STEPS_TO_DIVISION
            if is_added or (only_moves(step) and path[-1] in contents_of(step)):
                paths += [[*path, output] for output in step.outputs]
            elif step.name in ("div", "mul"):
                name, total = _sides(step, path[-1])
                is_divisor = step.name == "div" and name == "other"
                if isinstance(total, Value) and total in known and not is_divisor:
                    scale = _scale_of_slots(path, step, total).view(found.addition.slots)
                    yield known[total].stage, scale


def _scale_of_slots(path: list[Value], step: Step, total: Value) -> Tensor:
    slots = along(path, numbered(path[0].shape))
    numbers = total.tensor.cpu().float()
    slots, numbers = torch.broadcast_tensors(slots, 1 / numbers if step.name == "div" else numbers)
    is_ours = slots != NOTHING  # other heads' sums may have been stacked beside these
    return torch.ones(_size(path[0])).index_put_((slots[is_ours],), numbers[is_ours])
