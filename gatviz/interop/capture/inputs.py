"""A forward call's tensors, with what their containers say about them."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn


@dataclass(frozen=True, eq=False)
class Input:
    name: str  # of the argument, then of the key or attribute
    tensor: Tensor
    store: Any = None  # the PyG Data, or the store of one node type, that holds it
    key: Any = None  # a node type, or a relation's (sender type, name, receiver type)

    @property
    def relation(self) -> tuple[str, str, str] | None:
        return self.key if _is_relation(self.key) and self.is_edge_list else None

    @property
    def is_edge_list(self) -> bool:
        tensor = self.tensor
        is_pairs = tensor.ndim == 2 and 2 in tensor.shape and not tensor.is_floating_point()
        return is_pairs or (tensor.layout != torch.strided and "x" not in self.name.split("."))


def _is_relation(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 3 and all(isinstance(part, str) for part in key)


def forward_parameters(model: nn.Module) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(getattr(model, "_orig_mod", model).forward).parameters
    except (TypeError, ValueError):  # TorchScript has none to give
        return {}


class Call:
    """The arguments in containers of their own, so that a model that edits one can run again."""

    def __init__(self, model: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.model, self.inputs = model, list[Input]()
        names = [
            name
            for name, each in forward_parameters(model).items()
            if each.kind <= each.POSITIONAL_OR_KEYWORD
        ]
        names += [f"argument {at}" for at in range(len(names), len(args))]
        self.args = [
            _mapped(value, name, self._note) for name, value in zip(names, args, strict=False)
        ]
        self.kwargs = {name: _mapped(value, name, self._note) for name, value in kwargs.items()}

    def _note(self, found: Input) -> Tensor:
        # Two relations may be given one tensor, and must still be told apart.
        if found.relation and found.tensor.layout == torch.strided:
            found = Input(found.name, found.tensor.view_as(found.tensor), found.store, found.key)
        self.inputs.append(found)
        return found.tensor

    def __call__(self) -> Any:
        args, kwargs = _mapped((self.args, self.kwargs), "", lambda found: found.tensor)
        return self.model(*args, **kwargs)


def _mapped(value: Any, name: str, change: Callable[[Input], Tensor], key: Any = None) -> Any:
    if isinstance(value, Tensor):
        return change(Input(name, value, key=key))
    if type(value) in (list, tuple):
        return type(value)(
            _mapped(each, f"{name}.{at}", change, key) for at, each in enumerate(value)
        )
    if type(value) is dict:
        return {own: _mapped(each, f"{name}.{own}", change, own) for own, each in value.items()}
    if hasattr(type(value), "stores"):  # PyG's Data, HeteroData and Batch
        value = copy.copy(value)
        for store in value.stores:
            for own, each in list(store.items()):
                if isinstance(each, Tensor):
                    store[own] = change(Input(f"{name}.{own}", each, store, store._key))
    return value


def tensors_in(value: Any) -> list[Tensor]:
    if isinstance(value, Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    return (
        [found for each in value for found in tensors_in(each)]
        if isinstance(value, list | tuple)
        else []
    )
