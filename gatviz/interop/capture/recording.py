"""Running a model while each of its operations is written down, or one is given other weights."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch._ops import OpOverload
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.utils._python_dispatch import TorchDispatchMode

from gatviz.interop.capture.dgl_kernels import dgl_in_torch
from gatviz.interop.capture.inputs import Call, module_names
from gatviz.interop.capture.tape import (
    Arguments,
    ModuleCall,
    Step,
    Tape,
    Value,
    Window,
    found_in,
    replaced,
)
from gatviz.interop.capture.untouched import Modes, same_random_numbers

# By an operation's number: given its arguments, those to run it with.
Edits = Mapping[int, Callable[[Arguments], Arguments]]

_ONE_AT_A_TIME = threading.RLock()  # the hooks and torch's switches are the whole process's


@dataclass(frozen=True)
class Recording:
    tape: Tape
    inputs: list[Value]  # one for each of the call's inputs
    output: Any  # as the model gave it
    output_values: Any  # the same, with a Value for each tensor


def record(call: Call) -> Recording:
    tape = Tape()
    inputs = [tape.value_of(each.plain) for each in call.inputs]
    with _running(call) as scope, dgl_in_torch(is_compared=True), _Recorder(tape, scope):
        output = call()
    for at, value in enumerate(inputs):
        is_embedded = any(step.name == "embedding" for step in value.users)
        call.inputs[at] = replace(call.inputs[at], is_embedded=is_embedded)
    return Recording(tape, inputs, output, replaced(output, Tensor, tape.value_of))


def run_edited(call: Call, edits: Edits) -> Any:
    with _running(call), dgl_in_torch(is_compared=False), _Editor(edits):
        return call()


@contextmanager
def _running(call: Call) -> Iterator[list[ModuleCall]]:
    """In evaluation mode, and with attention unfused. Gives a live list of the running modules."""
    with _ONE_AT_A_TIME, ExitStack() as undo:
        undo.enter_context(torch.inference_mode(False))
        undo.enter_context(torch.no_grad())
        undo.enter_context(same_random_numbers())
        undo.enter_context(sdpa_kernel(SDPBackend.MATH))
        undo.callback(
            torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled()
        )
        torch.backends.mha.set_fastpath_enabled(False)
        if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
            undo.enter_context(torch.compiler.set_stance("force_eager"))
        undo.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Using `torch.compile.module.` when there are global")
        yield _watch_modules(call, undo)


def _watch_modules(call: Call, undo: ExitStack) -> list[ModuleCall]:
    """The hooks are global, since a plain function shows its modules only by calling them."""
    thread = threading.get_ident()
    modes = undo.enter_context(Modes())
    scope = [ModuleCall(call.name, call.module)]
    names: dict[nn.Module, str] = {}

    def meet(module: nn.Module) -> None:
        modes.evaluate(module)
        names.update(module_names(module) | names)

    def enter(module: nn.Module, _arguments: Any) -> None:
        if threading.get_ident() == thread:
            if module not in names:
                meet(module)
            scope.append(ModuleCall(names[module], module))

    def leave(module: nn.Module, _arguments: Any, _output: Any) -> None:
        if threading.get_ident() == thread and len(scope) > 1 and scope[-1].module is module:
            scope.pop()

    if call.module is not None:
        meet(call.module)
    undo.enter_context(register_module_forward_pre_hook(enter))
    undo.enter_context(register_module_forward_hook(leave, always_call=True))
    return scope


class _Operations(TorchDispatchMode):
    """Sees the primitive operations on plain tensors, and numbers them."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 0

    def __torch_dispatch__(
        self, operation: OpOverload, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if any(kind is not Tensor for kind in types):  # PyG's EdgeIndex unwraps itself first
            return NotImplemented
        if torch.is_inference_mode_enabled():  # in which `linear` and the like come whole
            with self:
                result = operation.decompose(*args, **kwargs)
            if result is not NotImplemented:
                return result
        if operation is torch.ops.aten.detach.default:  # torch adds these of its own accord
            return operation(*args)
        self.count += 1
        return self.perform(operation, _by_name(operation, args, kwargs))

    def perform(self, operation: OpOverload, arguments: Arguments) -> Any:
        raise NotImplementedError


class _Recorder(_Operations):
    def __init__(self, tape: Tape, scope: list[ModuleCall]) -> None:
        super().__init__()
        self.tape = tape
        self.scope = scope

    def perform(self, operation: OpOverload, arguments: Arguments) -> Any:
        values = replaced(arguments, Tensor, self.tape.value_of)
        windows = [Window.of(tensor) for tensor in found_in(arguments, Tensor)]
        written = list(found_in([arguments[name] for name in _written(operation)], Tensor))
        is_write = bool(written) and torch.Tag.inplace_view not in operation.tags
        if is_write:
            for tensor in written:
                self.tape.before_write(tensor)
        result = _call(operation, arguments)
        outputs = list(found_in(result, Tensor))
        is_same_tensor = len(outputs) == 1 and Window.of(outputs[0]) in windows
        if outputs and (is_write or not is_same_tensor):
            step = Step(
                number=self.count,
                name=operation.overloadpacket.__name__.strip("_"),
                function=partial(_call_on_copies, operation),
                arguments=values,
                scope=tuple(self.scope),
                is_pointwise=torch.Tag.pointwise in operation.tags,
            )
            self.tape.add(step, outputs, is_write)
        return result


class _Editor(_Operations):
    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self.edits = edits

    def perform(self, operation: OpOverload, arguments: Arguments) -> Any:
        if self.count not in self.edits:
            return _call(operation, arguments)
        edited = self.edits[self.count](arguments)
        for name in _written(operation):  # the model goes on with its own tensor
            edited[name] = arguments[name].copy_(edited[name])
        return _call(operation, edited)


def _by_name(operation: OpOverload, args: Any, kwargs: Arguments) -> Arguments:
    parameters = operation._schema.arguments
    defaults = {each.name: each.default_value for each in parameters if each.has_default_value()}
    given = {each.name: value for each, value in zip(parameters, args, strict=False)}
    return defaults | given | kwargs


def _written(operation: OpOverload) -> list[str]:
    parameters = operation._schema.arguments
    return [each.name for each in parameters if each.alias_info and each.alias_info.is_write]


def _call(operation: OpOverload, arguments: Arguments) -> Any:
    parameters = [each for each in operation._schema.arguments if each.name in arguments]
    positional = [arguments[each.name] for each in parameters if not each.kwarg_only]
    keywords = {each.name: arguments[each.name] for each in parameters if each.kwarg_only}
    return operation(*positional, **keywords)


def _call_on_copies(operation: OpOverload, /, **arguments: Any) -> Any:
    copies = {name: replaced(arguments[name], Tensor, Tensor.clone) for name in _written(operation)}
    return _call(operation, arguments | copies)
