"""The keywords of `capture` that a model may take too."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import nn

from gatviz.core.errors import GatvizError
from gatviz.interop.capture.inputs import module_names, module_of, parameters_of

NOT_GIVEN: Any = object()


def _as_list(layers: Any) -> list[Any]:
    return list(layers) if isinstance(layers, list | tuple | set) else [layers]


@dataclass(frozen=True)
class Keyword:
    is_usable: Callable[[Any], bool]
    must_be: str


_KEYWORDS = {
    "layers": Keyword(
        lambda value: all(isinstance(each, str | nn.Module) for each in _as_list(value)),
        "module names",
    ),
    "metric": Keyword(callable, "a function of the model's output"),
    "explain": Keyword(callable, "a function of the model's output"),
    "predictions": Keyword(lambda value: isinstance(value, bool), "True or False"),
    "node_axis": Keyword(lambda value: isinstance(value, int), "the number of an axis"),
}


def share_keywords(
    model: Callable[..., Any], given: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Ours and the model's. It gets a keyword that it names, or that is of no use here."""
    parameters = parameters_of(model)
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    ours: dict[str, Any] = dict.fromkeys(given)
    theirs = {}
    for name, value in given.items():
        if value is NOT_GIVEN:
            continue
        is_usable = value is None or _KEYWORDS[name].is_usable(value)
        if name in parameters or (takes_any and not is_usable):
            theirs[name] = value
        elif is_usable:
            ours[name] = value
        else:
            raise GatvizError(f"{name} must be {_KEYWORDS[name].must_be}, not {value!r}.")
    return ours, theirs


def patterns_of(model: Callable[..., Any], layers: Any) -> list[str] | None:
    """The modules that `layers` picks, by name or pattern; None for all."""
    if layers is None:
        return None
    module = module_of(model)
    names = {} if module is None else module_names(module)
    patterns = []
    for pick in _as_list(layers):
        if isinstance(pick, str):
            patterns += pick.partition(" (")[0].split(", ")  # as `layer_names` writes them
        else:
            patterns.append(names.get(pick, repr(pick)))
    return patterns
