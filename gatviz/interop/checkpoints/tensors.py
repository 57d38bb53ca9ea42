"""A checkpoint's tensors, read without running any of its code."""

import io
import pickle
import re
import threading
import warnings
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from gatviz.core.archive import open_zip
from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.limits import check_limit
from gatviz.messages import Message

# The prefixes that DataParallel, torch.compile and Lightning put before every name.
_WRAPPERS = re.compile(r"^(?:(?:module|_orig_mod|model)\.)+")
_RECORDED = (
    "activation", "slope", "self_loops", "identity_residual", "layer_norm", "wiring",
    "normalize", "scaling", "edge_scaling", "direction", "repeated_edges",
)  # fmt: skip
# Where a training checkpoint usually keeps its weights, and how deep they are looked for.
_PREFERRED = ("state_dict", "model_state_dict", "model", "state", "model_state", "net", "weights")
MAX_DEPTH = 3

# What training scripts save beside the weights. None of it is needed, so none is built.
_HARMLESS = (
    "argparse.Namespace", "types.SimpleNamespace", "datetime.datetime", "datetime.timedelta",
    "numpy.dtype", "numpy.ndarray", "pathlib.PosixPath", "pathlib.WindowsPath",
    "pathlib._local.PosixPath", "pathlib._local.WindowsPath",  # as Python 3.13 names them
    "numpy.core.multiarray.scalar", "numpy.core.multiarray._reconstruct",
    "numpy._core.multiarray.scalar", "numpy._core.multiarray._reconstruct",
)  # fmt: skip
_LOADING = threading.Lock()  # torch's list of allowed names is the whole process's


class _Unread:
    """Stands in for each harmless object."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


@dataclass
class Tensors:
    """Weights that are handed out once each, so that whatever is left over can be named."""

    unused: dict[str, Array]
    settings: Mapping[str, Any] = field(default_factory=dict)  # saved beside the weights

    @property
    def recorded(self) -> dict[str, Any]:
        """The assumptions that gatviz's own export notes."""
        notes = getattr(self.settings, "_metadata", {}).get("", {})
        return {key: notes[key] for key in _RECORDED if key in notes}

    def has(self, name: str) -> bool:
        return name in self.unused

    def modules_with(self, key: str) -> list[str]:
        """The prefixes, each empty or ending in a dot, under which `key` occurs."""
        return [name.removesuffix(key) for name in self.unused if f".{name}".endswith(f".{key}")]

    def take(self, name: str) -> Array:
        return self.unused.pop(name)

    def maybe(self, name: str) -> Array | None:
        return self.unused.pop(name, None)

    def take_any(self, names: Iterable[str]) -> list[Array]:
        """Those of these that exist."""
        return [self.take(name) for name in names if self.has(name)]


@dataclass
class FoundLayer:
    """One attention layer under gatviz's weight names, with matrices as [input, output]."""

    module: str
    dialect: str
    heads: int
    weights: dict[str, Array]
    negates: bool = False  # pyGAT's sparse layer

    @property
    def attention(self) -> str:
        return "gatv2" if "a" in self.weights else "gat"

    @property
    def inputs(self) -> int:
        return int(self.weights["W"].shape[0])

    @property
    def width(self) -> int:
        return int(self.weights["W"].shape[1]) // self.heads

    @property
    def concatenated(self) -> int:
        return self.heads * self.width

    def can_give(self, outputs: int) -> bool:
        """Weights do not record whether the heads were averaged or concatenated."""
        return outputs in (self.width, self.concatenated)


def in_running_order(modules: Iterable[str], saved_order: Iterable[str]) -> list[str]:
    """Families as they were saved, and within a family by number, so that 10 follows 9."""
    families = list(dict.fromkeys(re.sub(r"\d+", "", name) for name in saved_order))

    def place(module: str) -> tuple[int, list[int]]:
        family = re.sub(r"\d+", "", module)
        first = next(at for at, name in enumerate(families) if name.startswith(family))
        return first, [int(number) for number in re.findall(r"\d+", module)]

    return sorted(modules, key=place)


def load_tensors(data: bytes, name: str) -> Tensors:
    check_limit("bytes", len(data), name)
    with errors_about("{file} is not a checkpoint saved by torch.save, or is damaged", file=name):
        _refuse_torchscript(data, name)
        content = _unpickle(data, name)
        state = _find_state(content)
        if state is None:
            raise GatvizError(
                "Save the weights with torch.save(model.state_dict(), path): {file} holds no"
                " dictionary of weights.",
                file=name,
            )
        return Tensors(_as_arrays(state, name), settings=content)


def _refuse_torchscript(data: bytes, name: str) -> None:
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with open_zip(data, name) as archive:
        if any(member.endswith("constants.pkl") for member in archive.namelist()):
            raise GatvizError(
                "Save model.state_dict() instead: {file} is a TorchScript program,"
                " which gatviz never runs.",
                file=name,
            )


def _unpickle(data: bytes, name: str) -> Any:
    stand_ins: list[Any] = [(_Unread, each) for each in _HARMLESS]
    try:
        with (
            _LOADING,
            warnings.catch_warnings(action="ignore"),
            torch.serialization.safe_globals(stand_ins),
        ):
            return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise _why_unreadable(str(error), name) from error


def _why_unreadable(complaint: str, name: str) -> Exception:
    if re.search(r"Unsupported operand 149\b", complaint):  # FRAME, from protocol 4
        return GatvizError(
            "Save {file} again without pickle_protocol: torch reads protocols from 4"
            " only by running the file's code.",
            file=name,
        )
    pickled_class = re.search(r"GLOBAL (\S+)", complaint)
    if pickled_class:
        return GatvizError(
            "Save only the weights, with torch.save(model.state_dict(), path), or call"
            " gatviz.capture in your own code. {file} holds a pickled object ({kind}), such"
            " as a whole model, and opening that could run code.",
            file=name,
            kind=pickled_class[1][:80],
        )
    return ValueError(Message("torch cannot read it"))


def _find_state(content: object, depth: int = 0) -> Mapping[object, object] | None:
    """The innermost dictionary that holds a matrix, other than an optimiser's."""
    if not isinstance(content, Mapping) or depth > MAX_DEPTH:
        return None
    preferred = [key for key in _PREFERRED if key in content]
    for key in [*preferred, *content]:
        if "optim" in str(key).casefold():
            continue
        state = _find_state(content[key], depth + 1)
        if state is not None:
            return state
    if any(isinstance(value, torch.Tensor) and value.ndim > 1 for value in content.values()):
        return content
    return None


def _as_arrays(state: Mapping[object, object], name: str) -> dict[str, Array]:
    weights = {str(key): value for key, value in state.items() if isinstance(value, torch.Tensor)}
    check_limit("feature values", sum(tensor.numel() for tensor in weights.values()), name)
    arrays = {
        _WRAPPERS.sub("", key): tensor.detach().float().numpy() for key, tensor in weights.items()
    }
    if len(arrays) < len(weights):
        raise GatvizError(
            "Save one state_dict alone: {file} holds more than one copy of the model.", file=name
        )
    for key, array in arrays.items():
        if not np.isfinite(array).all():
            raise GatvizError(
                "{file}: the weights {weights!r} are not finite numbers; training had diverged.",
                file=name,
                weights=key,
            )
    return arrays
