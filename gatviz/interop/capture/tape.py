"""One forward pass as a list of torch's primitive operations, each of which can run again."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.multiprocessing.reductions import StorageWeakRef

Arguments = dict[str, Any]  # by the names that torch's schema gives them
LARGE = 1 << 22  # numbers
_FILLS = ("zero", "fill")
_VIEWS = ("view", "unsafe_view", "unsqueeze", "squeeze", "permute", "transpose")


@dataclass(frozen=True, eq=False)
class ModuleCall:
    name: str
    module: nn.Module | None  # None for a plain function


Scope = tuple[ModuleCall, ...]  # the modules that are running, outermost first


class Value:
    """A tensor as it was at one moment. Writing to the tensor makes a new Value."""

    def __init__(self, tensor: Tensor, step: "Step | None", is_kept: bool) -> None:
        self.step = step  # None for an input, a parameter or a constant
        self.users: list[Step] = []
        self.shape = tensor.shape
        self.dtype = tensor.dtype
        self.device = tensor.device
        self.is_sparse = tensor.layout != torch.strided
        self.is_parameter = step is None and isinstance(tensor, nn.Parameter)
        self.kept = tensor.detach() if is_kept else None

    @property
    def tensor(self) -> Tensor:
        """Its content, which is computed again if it was not kept."""
        if self.kept is None:
            assert self.step
            self.kept = self.step.run(recorded)[self.step.outputs.index(self)]
        return self.kept


@dataclass(eq=False)
class Step:
    number: int  # among the model's own operations, and so the same in a rerun; else −1
    name: str  # as in "index_add", for its in-place form too
    function: Callable[..., Any]  # takes the arguments by name, and changes none of them
    arguments: Arguments  # with a Value for each tensor
    scope: Scope
    is_pointwise: bool = False
    outputs: list[Value] = field(default_factory=list)

    @cached_property
    def inputs(self) -> list[Value]:
        return list(found_in(self.arguments, Value))

    @property
    def is_fresh(self) -> bool:
        """Whether it takes only a shape or a type from its input, as `zeros_like` does."""
        return self.name.startswith("new_") or self.name.endswith("_like") or self.name in _FILLS

    def run(self, content: Callable[[Value], Tensor], /, **changed: Any) -> list[Tensor]:
        """Its outputs, given each input's content, and other values for some arguments."""
        kept = {name: each for name, each in self.arguments.items() if name not in changed}
        arguments = replaced(kept, Value, content) | changed
        return list(found_in(self.function(**arguments), Tensor))


def recorded(value: Value) -> Tensor:
    return value.tensor


def found_in(nested: Any, kind: type) -> Iterator[Any]:
    """Everything of this kind in lists, tuples and dictionaries."""
    if isinstance(nested, kind):
        yield nested
    elif isinstance(nested, dict):
        yield from found_in(list(nested.values()), kind)
    elif isinstance(nested, list | tuple):
        for each in nested:
            yield from found_in(each, kind)


def replaced(nested: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    """A copy of the lists, tuples and dictionaries, with everything of this kind changed."""
    if isinstance(nested, kind):
        return change(nested)
    if isinstance(nested, dict):
        return {key: replaced(each, kind, change) for key, each in nested.items()}
    if isinstance(nested, list | tuple):
        items = [replaced(each, kind, change) for each in nested]
        is_named = hasattr(nested, "_fields")
        return type(nested)(*items) if is_named else type(nested)(items)
    return nested


@dataclass(frozen=True)
class Window:
    """Where a tensor lies in its memory. Views of one tensor are windows on the same memory."""

    memory: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: torch.dtype

    @classmethod
    def of(cls, tensor: Tensor) -> "Window":
        if tensor.layout != torch.strided:
            return cls(id(tensor), 0, (), (), tensor.dtype)
        memory = tensor.untyped_storage()._cdata
        offset = int(tensor.storage_offset())
        return cls(memory, offset, tuple(tensor.shape), tensor.stride(), tensor.dtype)

    def addresses(self) -> Tensor:
        spans = zip(self.shape, self.strides, strict=True)
        end = self.offset + 1 + sum(max(size - 1, 0) * stride for size, stride in spans)
        return torch.arange(end).as_strided(self.shape, self.strides, self.offset)


def _overwritten(window: Window, others: list[Window], self: Tensor, parts: list[Tensor]) -> Tensor:
    """A tensor, after these parts were written through other windows on its memory."""
    addresses = [each.addresses().flatten().to(self.device) for each in (window, *others)]
    memory = self.new_zeros(1 + max(int(each.max()) for each in addresses if len(each)))
    for where, content in zip(addresses, (self, *parts), strict=True):
        memory = memory.index_put((where,), content.flatten().to(self.dtype))
    return memory[addresses[0]].view(window.shape)


class Tape:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        # Each window's latest Value, and how many writes to its memory that has seen.
        self._latest: dict[Window, tuple[Value, int]] = {}
        self._writes: dict[Hashable, list[tuple[Window, Value]]] = defaultdict(list)
        self._sharing: dict[Hashable, list[Value]] = defaultdict(list)  # the model's memory
        self._reserved: list[object] = []  # so that no other memory gets the same number

    def value_of(self, tensor: Tensor) -> Value:
        window = Window.of(tensor)
        if window not in self._latest:
            return self._new(tensor, None)
        value, seen = self._latest[window]
        missed = self._writes[window.memory][seen:]
        if not missed or not tensor.numel():
            return value
        function = partial(_overwritten, window, [written for written, _ in missed])
        arguments = {"self": value, "parts": [part for _, part in missed]}
        step = Step(-1, "overwritten", function, arguments, scope=())
        self.add(step, [tensor], is_write=False)
        return step.outputs[0]

    def before_write(self, tensor: Tensor) -> None:
        """Values keep their content, so those that share this memory get a copy of their own."""
        for value in self._sharing.pop(Window.of(tensor).memory, []):
            value.kept = value.tensor.clone()

    def add(self, step: Step, outputs: list[Tensor], is_write: bool) -> None:
        self.steps.append(step)
        for value in step.inputs:
            value.users.append(step)
        for tensor in outputs:
            window = Window.of(tensor)
            value = self._new(tensor, step)
            step.outputs.append(value)
            if is_write:
                writes = self._writes[window.memory]
                writes.append((window, value))
                self._latest[window] = value, len(writes)

    def _new(self, tensor: Tensor, step: Step | None) -> Value:
        window = Window.of(tensor)
        is_kept = step is None or not _is_better_computed_again(tensor, step)
        value = Value(tensor, step, is_kept)
        self._reserved.append(
            tensor if value.is_sparse else StorageWeakRef(tensor.untyped_storage())
        )
        self._latest[window] = value, len(self._writes[window.memory])
        if is_kept:
            self._sharing[window.memory].append(value)
        return value


def _is_better_computed_again(tensor: Tensor, step: Step) -> bool:
    """Messages on every edge take most of a pass's memory, and are seldom needed again.

    A quotient is kept, since it is likely to be the weights.
    """
    if tensor.numel() < LARGE or tensor.layout != torch.strided or not tensor.is_floating_point():
        return False
    is_quick = step.name in ("index", "index_select") or (step.is_pointwise and step.name != "div")
    is_view = any(each.kept is None for each in step.inputs) and step.name in _VIEWS
    return is_quick or is_view
