"""The operations that add numbers up, in one form: terms, and the slot that each goes to.

Terms and the result have the same axes. Along the `summed` ones, terms go to one slot; or, where
there is an `index`, to the slot that it names.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from gatviz.interop.capture.shadows import aligned, compact
from gatviz.interop.capture.tape import Step, Value, recorded

Lift = Callable[[Tensor], Tensor]  # from the shadow of an operand to that of the terms


@dataclass(frozen=True)
class Addition:
    step: Step
    shape: tuple[int, ...]  # of the terms
    summed: tuple[int, ...]
    slots: tuple[int, ...]  # the result's shape, on the terms' axes
    operands: dict[str, Lift]  # by argument: one that holds the terms, or two that multiply
    index: Tensor | None = None  # a shadow of the terms
    index_value: Value | None = None  # the tensor that it came from
    lift_index: Lift | None = None

    def run(self, operands: dict[str, Tensor]) -> Tensor:
        """The model's own operation on other operands, as a plain sum that starts from 0.

        Terms that are one feature wide, as a shadow is, give a result that is too.
        """
        slots = list(self.slots)
        if len(operands) == 1:
            ((name, terms),) = operands.items()
            narrow = [
                at for at, size in enumerate(terms.shape) if size == 1 and at not in self.summed
            ]
            slots = [1 if at in narrow else size for at, size in enumerate(slots)]
            shape = [1 if at in narrow else size for at, size in enumerate(self.shape)]
            operands = {name: terms.expand(shape)}
        arguments = self.step.arguments
        changed: dict[str, object] = dict(operands)
        if "self" not in operands and isinstance(arguments.get("self"), Value):
            start = arguments["self"].tensor
            changed["self"] = start.new_zeros(slots if len(operands) == 1 else start.shape)
        if self.step.name.startswith("scatter"):  # whose index is as wide as the terms
            changed["index"] = arguments["index"].tensor[tuple(map(slice, shape))]
        if arguments.get("reduce"):
            changed["reduce"] = "add" if self.step.name == "scatter" else "sum"
        result = self.step.run(recorded, **changed)[0].to_dense().reshape(slots)
        if self.step.name == "mean":
            return result * torch.Size(self.shape[axis] for axis in self.summed).numel()
        return result


def addition_in(step: Step) -> Addition | None:
    describe = _DESCRIBERS.get(step.name)
    if describe is None or step.outputs[0].is_sparse or not step.outputs[0].shape.numel():
        return None
    return describe(step)


_MATRIX_OPERANDS = {
    "mm": ("self", "mat2"),
    "bmm": ("self", "mat2"),
    "mv": ("self", "vec"),
    "dot": ("self", "tensor"),
    "addmm": ("mat1", "mat2"),
    "sparse_addmm": ("mat1", "mat2"),
    "baddbmm": ("batch1", "batch2"),
}


def _matrix_product(step: Step) -> Addition | None:
    """The terms are [batch, row, inner, column]."""
    left_name, right_name = _MATRIX_OPERANDS[step.name]
    left = step.arguments[left_name]
    right = step.arguments[right_name]
    if right.is_sparse:
        return None
    if left.is_sparse:
        return _sparse_product(step, left_name, right_name)

    def lift_left(shadow: Tensor) -> Tensor:
        return aligned(shadow, 3)[..., None]

    def lift_right(shadow: Tensor) -> Tensor:
        matrix = shadow[:, None] if shadow.ndim == 1 else shadow
        return aligned(matrix, 3)[:, None]

    batch, rows, inner = (1, 1, *left.shape)[-3:]
    columns = right.shape[-1] if len(right.shape) > 1 else 1
    operands: dict[str, Lift] = {left_name: lift_left, right_name: lift_right}
    return Addition(step, (batch, rows, inner, columns), (2,), (batch, rows, 1, columns), operands)


def _sparse_product(step: Step, left_name: str, right_name: str) -> Addition | None:
    """The terms are [stored entry, column]. A sparse matrix's shadow is that of its values."""
    matrix = step.arguments[left_name].tensor
    right = step.arguments[right_name]
    if matrix.ndim != 2 or len(right.shape) != 2:
        return None
    rows, columns = entries_of(matrix).indices().cpu()
    operands: dict[str, Lift] = {
        left_name: lambda shadow: shadow[:, None],
        right_name: lambda shadow: shadow.expand(right.shape[0], -1)[columns],
    }
    slots = tuple(step.outputs[0].shape)
    return Addition(step, (len(rows), right.shape[1]), (0,), slots, operands, rows[:, None])


def entries_of(matrix: Tensor) -> Tensor:
    return matrix.to_sparse_coo().coalesce()


def _reduction(step: Step) -> Addition | None:
    terms = step.arguments["self"]
    shape = tuple(terms.shape)
    if terms.is_sparse or not shape:
        return None
    summed = tuple(sorted(axis % len(shape) for axis in step.arguments.get("dim") or ()))
    summed = summed or tuple(range(len(shape)))
    slots = tuple(1 if axis in summed else size for axis, size in enumerate(shape))
    return Addition(step, shape, summed, slots, {"self": _as_it_is})


def _as_it_is(shadow: Tensor) -> Tensor:
    return shadow


def _by_index(step: Step, terms: str, axis: int, index: Value | Tensor) -> Addition | None:
    """`index` has an entry for each term along the axis, or for every term."""
    if not isinstance(step.arguments.get(terms), Value):
        return None
    shape = tuple(step.arguments[terms].shape)
    slots = tuple(step.outputs[0].shape)
    if not shape or len(shape) != len(slots):
        return None
    axis %= len(shape)

    def lift_index(shadow: Tensor) -> Tensor:
        if shadow.ndim == len(shape):
            return shadow
        return shadow.reshape([-1 if at == axis else 1 for at in range(len(shape))])

    index_value = index if isinstance(index, Value) else None
    numbers = index.tensor if isinstance(index, Value) else index
    lifted = compact(lift_index(numbers)).cpu().long() % slots[axis]
    others_agree = all(shape[at] == slots[at] for at in range(len(shape)) if at != axis)
    if not others_agree or lifted.shape[axis] not in (1, shape[axis]):
        return None
    operands: dict[str, Lift] = {terms: _as_it_is}
    return Addition(step, shape, (axis,), slots, operands, lifted, index_value, lift_index)


def _index_add(step: Step) -> Addition | None:
    return _by_index(step, "source", step.arguments["dim"], step.arguments["index"])


def _scatter(step: Step) -> Addition | None:
    if step.name == "scatter" and not step.arguments.get("reduce"):
        return None
    return _by_index(step, "src", step.arguments["dim"], step.arguments["index"])


def _index_put(step: Step) -> Addition | None:
    *before, index = step.arguments["indices"]
    is_one_axis = not any(before) and len(index.shape) == 1 and index.dtype != torch.bool
    if not (step.arguments["accumulate"] and is_one_axis):
        return None
    return _by_index(step, "values", len(before), index)


def _segments(step: Step) -> Addition | None:
    offsets = step.arguments["offsets"]
    lengths = step.arguments["lengths"].tensor if offsets is None else offsets.tensor.diff()
    if lengths.ndim != 1:
        return None
    return _by_index(step, "data", step.arguments["axis"], torch.repeat_interleave(lengths))


_DESCRIBERS: dict[str, Callable[[Step], Addition | None]] = {
    **dict.fromkeys(_MATRIX_OPERANDS, _matrix_product),
    "sum": _reduction,
    "mean": _reduction,
    "index_add": _index_add,
    "scatter": _scatter,
    "scatter_add": _scatter,
    "scatter_reduce": _scatter,
    "index_put": _index_put,
    "segment_reduce": _segments,
}
