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

_WRAPPERS = re.compile(r"^(?:(?:module|_orig_mod|model)\.)+")
_RECORDED = ("activation", "normalize", "scaling", "edge_scaling", "direction", "repeated_edges")
_PREFERRED = ("state_dict", "model_state_dict", "model", "state", "model_state", "net", "weights")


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

    def modules_with(self, key: str) -> list[str]:
        """The prefixes, each empty or ending in a dot, under which `key` occurs."""
        return [name.removesuffix(key) for name in self.unused if f".{name}".endswith(f".{key}")]

    def take(self, name: str) -> Array:
        return self.unused.pop(name)

    def maybe(self, name: str) -> Array | None:
        return self.unused.pop(name, None)


@dataclass
class FoundLayer:
    """One attention layer under gatviz's weight names, with matrices as [input, output]."""

    module: str
    dialect: str
    heads: int
    weights: dict[str, Array]
    negates: bool = False  # pyGAT's sparse layer

    @property
    def inputs(self) -> int:
        return int(self.weights["W"].shape[0])

    @property
    def width(self) -> int:
        return int(self.weights["W"].shape[1]) // self.heads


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
        if zipfile.is_zipfile(io.BytesIO(data)):
            with open_zip(data, name) as archive:
                if any(member.endswith("constants.pkl") for member in archive.namelist()):
                    raise GatvizError(
                        "Save model.state_dict() instead: {file} is a TorchScript program,"
                        " which gatviz never runs.",
                        file=name,
                    )
        try:
            stand_ins: list[Any] = [(_Unread, each) for each in _HARMLESS]
            with (
                _LOADING,
                warnings.catch_warnings(action="ignore"),
                torch.serialization.safe_globals(stand_ins),
            ):
                content = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            if re.search(r"Unsupported operand 149\b", str(error)):  # FRAME, from protocol 4
                raise GatvizError(
                    "Save {file} again without pickle_protocol: torch reads protocols from 4"
                    " only by running the file's code.",
                    file=name,
                ) from error
            if not (found := re.search(r"GLOBAL (\S+)", str(error))):
                raise ValueError(Message("torch cannot read it")) from error
            raise GatvizError(
                "Save only the weights, with torch.save(model.state_dict(), path), or call"
                " gatviz.capture in your own code. {file} holds a pickled object ({kind}), such"
                " as a whole model, and opening that could run code.",
                file=name,
                kind=found[1][:80],
            ) from error
        state = _find_state(content)
        if state is None:
            raise GatvizError(
                "Save the weights with torch.save(model.state_dict(), path): {file} holds no"
                " dictionary of weights.",
                file=name,
            )
        weights = {
            str(key): value for key, value in state.items() if isinstance(value, torch.Tensor)
        }
        check_limit("feature values", sum(tensor.numel() for tensor in weights.values()), name)
        arrays = {
            _WRAPPERS.sub("", key): tensor.detach().float().numpy()
            for key, tensor in weights.items()
        }
        if len(arrays) < len(weights):
            raise GatvizError(
                "Save one state_dict alone: {file} holds more than one copy of the model.",
                file=name,
            )
        if broken := [key for key, array in arrays.items() if not np.isfinite(array).all()]:
            raise GatvizError(
                "{file}: the weights {weights!r} are not finite numbers; training had diverged.",
                file=name,
                weights=broken[0],
            )
        return Tensors(arrays, content)


def _find_state(content: Any, depth: int = 0) -> Mapping[Any, Any] | None:
    if not isinstance(content, Mapping) or depth > 3:
        return None
    keys = [*(key for key in _PREFERRED if key in content), *content]
    inner = (
        _find_state(content[key], depth + 1) for key in keys if "optim" not in str(key).casefold()
    )
    has_matrix = any(
        isinstance(value, torch.Tensor) and value.ndim > 1 for value in content.values()
    )
    return next((state for state in inner if state is not None), content if has_matrix else None)
