"""Shadows: a fact about each number of a tensor, carried through the operations that move it.

A shadow has its tensor's number of axes, but length 1 on those along which it does not change. So
the shadow of [edge, head, feature] messages costs no more than the list of edges.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor

from gatviz.interop.capture.tape import Step, Value, found_in, replaced

NOTHING = -1  # in a shadow, where there is no such fact
ShadowOf = Callable[[Value], Tensor | None]

_UNCHANGED = {"clone", "to_copy", "alias", "lift_fresh_copy", "native_dropout"}
_RESHAPES = {"view", "unsafe_view", "reshape_alias", "unsqueeze", "squeeze"}
_VIEWS = {
    "permute", "transpose", "t", "expand", "select", "slice", "split", "split_with_sizes",
    "unsafe_split", "unbind", "diagonal", "unfold",
}  # fmt: skip
GATHERS = {"index_select", "index", "embedding", "gather"}
_COPIES = {
    "cat", "stack", "repeat", "flip", "roll", "constant_pad_nd", "masked_select", "copy",
    "overwritten", "index_put", "index_copy", "scatter", "masked_scatter",
}  # fmt: skip
_ADDRESSES = ("index", "indices", "mask")  # arguments that say where, and are not what is moved


def only_moves(step: Step) -> bool:
    """Whether each number that it gives is one that it was given."""
    if step.arguments.get("accumulate") or step.arguments.get("reduce"):
        return False
    if any(value.is_sparse for value in (*step.inputs, *step.outputs)):
        return False
    return any(step.name in names for names in (_UNCHANGED, _RESHAPES, _VIEWS, GATHERS, _COPIES))


def contents_of(step: Step) -> list[Value]:
    """The inputs whose numbers a moving step moves."""
    if step.name == "copy":
        return [step.arguments["src"]]
    moved = [each for name, each in step.arguments.items() if name not in _ADDRESSES]
    return list(found_in(moved, Value))


def moved(step: Step, shadow_of: ShadowOf) -> list[Tensor]:
    """The shadows of a moving step's outputs. One of its contents at least must have a shadow."""
    contents = contents_of(step)
    given = [shadow_of(value) for value in contents]
    blank = next(each for each in given if each is not None).new_tensor(NOTHING)
    shadows = {
        value: aligned(blank if shadow is None else shadow, len(value.shape))
        for value, shadow in zip(contents, given, strict=True)
    }
    first = shadows[contents[0]]
    shape = step.outputs[0].shape
    if step.name in _UNCHANGED or step.name == "copy":
        return [aligned(first, len(shape))]
    if step.name in _RESHAPES:
        return [compact(first.expand(contents[0].shape).reshape(shape))]
    if step.name == "cat":
        return [_concatenated(step, shadows)]

    def content(value: Value) -> Tensor:
        if value not in shadows:
            return value.tensor.cpu()
        return shadows[value].expand(_needed_shape(step, value, shadows[value]))

    filling = {"value": NOTHING} if "value" in step.arguments else {}
    addresses = {name: step.arguments[name] for name in _ADDRESSES if name in step.arguments}
    addresses = replaced(addresses, Value, lambda value: value.tensor.cpu())
    return [compact(each) for each in step.run(content, **addresses, **filling)]


def _needed_shape(step: Step, value: Value, shadow: Tensor) -> list[int]:
    """Picking rows needs the shadow in full only along the axes that it picks from."""
    if step.name == "embedding":
        picked = [0]
    elif step.name == "index_select":
        picked = [step.arguments["dim"] % max(shadow.ndim, 1)]
    elif step.name == "index":
        spans = [_axes_taken(index) for index in step.arguments["indices"]]
        picked = list(range(sum(spans)))
    else:
        return list(value.shape)
    return [value.shape[axis] if axis in picked else size for axis, size in enumerate(shadow.shape)]


def _axes_taken(index: Value | None) -> int:
    is_mask = index is not None and index.dtype == torch.bool
    return len(index.shape) if index is not None and is_mask else 1


def _concatenated(step: Step, shadows: dict[Value, Tensor]) -> Tensor:
    shape = step.outputs[0].shape
    axis = step.arguments["dim"] % len(shape)
    parts = [value for value in step.arguments["tensors"] if len(value.shape) == len(shape)]
    common = [max(shadows[part].shape[at] for part in parts) for at in range(len(shape))]
    widened = []
    for part in parts:
        common[axis] = part.shape[axis]
        widened.append(shadows[part].expand(common))
    return compact(torch.cat(widened, axis))


def along(path: Sequence[Value], shadow: Tensor) -> Tensor:
    """The shadow of the path's first value, carried to its last.

    Each value comes from the one before it, by a move or by a product number by number.
    """
    for before, after in pairwise(path):
        assert after.step
        if only_moves(after.step):
            shadow = moved(after.step, {before: shadow}.get)[after.step.outputs.index(after)]
        else:
            shadow = aligned(shadow, len(after.shape))
    return shadow


def back_to_source(value: Value) -> list[Value]:
    """The path to a value from the last one that was computed, and not only moved."""
    path = [value]
    while (step := path[0].step) and only_moves(step) and len(contents_of(step)) == 1:
        path.insert(0, contents_of(step)[0])
    return path


def aligned(shadow: Tensor, axes: int) -> Tensor:
    """With leading axes added, as broadcasting does."""
    return shadow[(None,) * (axes - shadow.ndim)]


def compact(full: Tensor) -> Tensor:
    """With length 1 on each axis along which nothing changes."""
    for axis in range(full.ndim):
        if full.shape[axis] > 1 and full.stride(axis) == 0:
            full = full.narrow(axis, 0, 1)
    for axis in range(full.ndim):
        if full.shape[axis] > 1:
            first = full.narrow(axis, 0, 1)
            # Two slices usually differ at once, which spares comparing them all.
            is_alike = torch.equal(first, full.narrow(axis, full.shape[axis] - 1, 1))
            if is_alike and torch.equal(first.expand_as(full), full):
                full = first.clone()
    return full


def numbered(shape: Sequence[int]) -> Tensor:
    """The shadow that gives each number's own place in the flattened tensor."""
    return torch.arange(torch.Size(shape).numel()).view(tuple(shape))


def counting(shape: Sequence[int], axis: int) -> Tensor:
    """The shadow that gives each number's place along one axis."""
    return torch.arange(shape[axis]).view([-1 if at == axis else 1 for at in range(len(shape))])
