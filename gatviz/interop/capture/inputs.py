"""A forward call's tensors, with what their containers say about them."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from gatviz.interop.capture.tape import Window

Relation = tuple[str, str, str]  # the senders' type, its name, and the receivers' type
FEATURE_NAMES = ("x", "h", "z", "feat", "feats", "features")


@dataclass(frozen=True, eq=False)
class Input:
    name: str  # of the argument, then of the key or attribute, as in "data.x"
    tensor: Tensor
    store: Any = None  # the PyG Data, or the store of one node type, that holds it
    key: Any = None  # a node type, or a Relation
    is_embedded: bool = False  # the model looks all its numbers up in a table, as tokens

    @property
    def plain(self) -> Tensor:
        """PyG's EdgeIndex wraps a tensor, which is what the operations get."""
        return self.tensor.as_tensor() if hasattr(self.tensor, "as_tensor") else self.tensor

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def relation(self) -> Relation | None:
        is_triple = isinstance(self.key, tuple) and len(self.key) == 3
        return self.key if is_triple and all(isinstance(part, str) for part in self.key) else None

    @property
    def is_edge_list(self) -> bool:
        """Whole numbers as [2, edge] or [edge, 2]."""
        tensor = self.tensor
        if tensor.layout != torch.strided or self.last_name in FEATURE_NAMES or self.is_embedded:
            return False
        return tensor.dtype in (torch.int32, torch.int64) and tensor.ndim == 2 and 2 in tensor.shape

    @property
    def pairs(self) -> Tensor:
        """An edge list as [2, edge]."""
        return self.plain if len(self.tensor) == 2 else self.plain.T


def module_of(model: Callable[..., Any]) -> nn.Module | None:
    """The model itself, or the one whose method it is."""
    owner = getattr(model, "__self__", model)
    return owner if isinstance(owner, nn.Module) else None


def module_names(model: nn.Module) -> dict[nn.Module, str]:
    """Each module's path, without what `torch.compile` adds to it. The root goes by its class."""
    root = type(getattr(model, "_orig_mod", model)).__name__
    names = {}
    for path, module in model.named_modules():
        names[module] = ".".join(part for part in path.split(".") if part != "_orig_mod") or root
    return names


def parameters_of(model: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    if isinstance(model, nn.Module):
        model = getattr(model, "_orig_mod", model).forward
    try:
        return inspect.signature(model).parameters
    except (TypeError, ValueError):  # TorchScript has none to give
        return {}


class Call:
    """The arguments in containers of their own, so that a model that edits one can run again."""

    def __init__(
        self, model: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self.model = model
        self.module = module_of(model)
        self.inputs: list[Input] = []
        parameters = parameters_of(model).values()
        names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        names += [f"argument {at}" for at in range(len(names), len(args))]
        named = zip(names, args, strict=False)
        self.args = [_mapped(value, name, self._note) for name, value in named]
        self.kwargs = {name: _mapped(value, name, self._note) for name, value in kwargs.items()}

    @property
    def name(self) -> str:
        if self.module is not None:
            return module_names(self.module)[self.module]
        return getattr(self.model, "__name__", "<lambda>").replace("<lambda>", "model")

    def _note(self, found: Input) -> Tensor:
        # Two relations or graphs may be given one tensor, and must still be told apart.
        for earlier in self.inputs:
            is_elsewhere = earlier.key != found.key or earlier.store is not found.store
            if is_elsewhere and Window.of(earlier.plain) == Window.of(found.plain):
                found = replace(found, tensor=found.tensor.clone())
        self.inputs.append(found)
        return found.tensor

    def __call__(self) -> Any:
        args, kwargs = _mapped((self.args, self.kwargs), "", lambda found: found.tensor)
        return self.model(*args, **kwargs)


def _mapped(value: Any, name: str, change: Callable[[Input], Tensor], key: Any = None) -> Any:
    """A copy of the containers, with each tensor in them changed."""
    if isinstance(value, Tensor):
        return change(Input(name, value, key=key))
    if type(value) in (list, tuple):
        items = [_mapped(each, f"{name}.{at}", change, key) for at, each in enumerate(value)]
        return type(value)(items)
    if type(value) is dict:
        return {own: _mapped(each, f"{name}.{own}", change, own) for own, each in value.items()}
    if hasattr(type(value), "stores"):  # PyG's Data, HeteroData and Batch
        value = copy.copy(value)
        for store in value.stores:
            for own, each in list(store.items()):
                if isinstance(each, Tensor):
                    store[own] = change(Input(f"{name}.{own}", each, store, store._key))
    elif getattr(value, "is_homogeneous", False) is True:  # a DGL graph may hold its features
        for own, each in value.ndata.items():
            change(Input(f"{name}.{own}", each))
    return value
