"""The parts of a view: each one's default, and how a link writes it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gatviz.drawing.theme import COLOURINGS
from gatviz.messages import Message

TABS = (
    "report", "heard", "two-heads", "matrices", "embeddings", "reliance", "matter", "two-runs",
    "why", "faithfulness",
)  # fmt: skip
SORTS = {
    "file": Message("In the file's order"),
    "name": Message("By name"),
    "prediction": Message("By prediction"),
    "error": Message("Largest error first"),
    "disagreement": Message("Heads disagree most"),
}
FILTERED_SPLITS = ("train", "validation", "test")
MAX_INDEX = 256  # of a layer or a head
MAX_CHANGES = 200
MAX_THRESHOLD = 0.5
MAX_ERROR = 1e30


@dataclass(frozen=True)
class Part:
    default: Any = None
    read: Callable[[str], Any] = str  # raises KeyError or ValueError on a text that makes no sense
    title: str = ""  # for the notice, if `read` can raise


def to_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return str(int(value))
    return str(value)


def _one_of(*choices: object) -> Callable[[str], Any]:
    by_text = {to_text(choice): choice for choice in choices}
    return lambda text: by_text[text]


def _threshold(text: str) -> float:
    return max(0.0, min(MAX_THRESHOLD, float(text)))


def _least_error(text: str) -> float:
    error = float(text)
    if not 0 <= error <= MAX_ERROR:
        raise ValueError(text)
    return error


def _heads(text: str) -> list[int]:
    return [int(head) for head in text.split(",")[:MAX_INDEX]]


def _pair(text: str) -> list[int | str]:
    read_head = _one_of("uniform", *range(MAX_INDEX))
    return [read_head(head) for head in text.split(",", 1)]


def _changes(text: str) -> list[str]:
    return text.split(",")[:MAX_CHANGES]


PARTS = {
    "graph": Part(),
    "run": Part(),
    "layer": Part(None, _one_of(*range(MAX_INDEX)), Message("Layer")),
    "head": Part(None, _one_of("mean", *range(MAX_INDEX)), Message("Head")),
    "node": Part(),
    "item": Part(),  # one graph of a set
    "smiles": Part(),
    "label": Part(),
    "sort": Part("file", _one_of(*SORTS), Message("Order")),
    "named": Part(),  # the gallery's filters: by a name or a word, and the next four
    "split": Part(None, _one_of(*FILTERED_SPLITS), Message("Split")),
    "wrong": Part(False, _one_of(False, True), Message("Filter by error")),
    "error": Part(0.0, _least_error, Message("Smallest error shown")),
    "smarts": Part(),
    "layout": Part("arcs", _one_of("arcs", "network"), Message("Layout of a sentence")),
    "hops": Part(1, _one_of(1, 2), Message("number of hops")),
    "direction": Part("received", _one_of("received", "given"), Message("direction")),
    "colour": Part("class", _one_of(*COLOURINGS), Message("Colour")),
    "min": Part(0.0, _threshold, Message("Threshold for hiding edges")),
    "magnify": Part(False, _one_of(False, True), Message("Magnification")),
    "scope": Part(None, _one_of("node", "graph"), Message("Choice of node or whole graph")),
    "grid": Part("heads", _one_of("heads", "layers"), Message("Choice of panels")),
    "heads": Part(None, _heads, Message("Choice of heads")),
    "uniform": Part(False, _one_of(False, True), Message("Uniform panel")),
    "epoch": Part(None, int, Message("Epoch")),
    "tab": Part("report", _one_of(*TABS), Message("Tab")),
    "pair": Part(None, _pair, Message("Pair of heads")),
    "changes": Part(None, _changes),
    "other": Part(),  # the second run of two
}


def default_view() -> dict[str, Any]:
    return {key: part.default for key, part in PARTS.items()}
