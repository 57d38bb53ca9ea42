"""Colours, sizes and text handling shared by the Plotly figures and the viewer."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.errors import GatvizError, errors_about, require_choice
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import SPLITS, UNLABELLED
from gatviz.core.task import task_of
from gatviz.messages import tr
from gatviz.messages.quoting import shorten

INK, GREY, BLUE, ORANGE = "#1a1d24", "#9aa0aa", "#2f7ed8", "#e8590c"
# Both scales stay apart under red–green colour blindness, and their grey shows on light and dark.
LIFT_COLOURS = (BLUE, GREY, ORANGE)
DIFFERENCE_COLOURS = ("#0f9b9b", GREY, "#c2389e")
FULL_LIFT = 4  # the colour scale runs from a quarter of an equal share to four times one
VALUE_COLOURS = ("#5b3fa8", "#1f9e89", "#e6c619")

CLASS_COLOURS = (
    "#1fa876", "#9463d6", "#e0b000", "#e0568f", "#35b6d8", "#a8703c",
    "#7cb82f", "#4a5fd0", "#d9433f", "#14808a", "#c995c7", "#f2994a",
)  # fmt: skip
SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down")
GLYPHS = "●■▲◆▼"
NAMED_COLOURS = {"green": CLASS_COLOURS[0], "purple": CLASS_COLOURS[1]}
# Dark enough for a white letter.
ELEMENT_COLOURS = {
    "C": "#666e7c", "H": "#a3a9b3", "N": "#2b5fd9", "O": "#d92b2b", "S": "#b08800", "P": "#d9700f",
    "F": "#3a9c45", "Cl": "#178a4c", "Br": "#94402a", "I": "#7a3fb0",
}  # fmt: skip
COLOURINGS = ("class", "prediction", "error", "split", "type")


@dataclass(frozen=True)
class Look:
    name: str
    colour: str
    symbol: str = "circle"
    span: tuple[float, float] | None = None  # set when nodes take their colour from a number


def rest() -> Look:
    return Look(tr("the rest, summed"), GREY, "square")


@dataclass(frozen=True)
class Colouring:
    groups: Array  # each node's index into `looks`
    looks: list[Look]
    values: Array  # each node's number, where its look has a span

    def of(self, nodes: Array | list[int]) -> "Colouring":
        return Colouring(self.groups[nodes], self.looks, self.values[nodes])

    def and_one(self, look: Look) -> "Colouring":
        groups = np.append(self.groups, len(self.looks))
        return Colouring(groups, [*self.looks, look], np.append(self.values, np.nan))


def class_looks(graph: Graph) -> list[Look]:
    """A colour and a shape for each class, then the look of unlabelled nodes."""
    looks = []
    for index, name in enumerate(graph.shown.classes):
        colour, _, symbol = graph.class_names[index].partition(" ")
        if colour in NAMED_COLOURS and symbol in SYMBOLS:  # "green square" is drawn as one
            looks.append(Look(name, NAMED_COLOURS[colour], symbol))
        else:
            looks.append(Look(name, series_colour(index), SYMBOLS[index % len(SYMBOLS)]))
    return [*looks, Look(tr("unlabelled"), GREY)]


def colouring(attention: Attention, by: Any = "class") -> Colouring:
    """By one of `colourings`, or by the caller's own number or text for each node."""
    if isinstance(by, str):
        require_choice("node colouring", by, colourings(attention))
        graph = attention.graph
        if graph.predicts_graphs:
            return _by_kind(graph)
        if graph.kinds is not None and by in ("class", "type", "prediction"):
            return (
                _by_kind(graph)
                if by == "type"
                else _with_types(graph, example_colouring(attention, by))
            )
        return example_colouring(attention, by)
    values = _per_node(attention.graph, by, "colour")
    if values.shape[1:] not in ((), (1,)):
        raise GatvizError(
            "colour needs one value for each node, not the shape {shape}.", shape=values.shape
        )
    if values.dtype.kind in "iuf":
        return _by_number("value", values.ravel().astype(float))
    kinds, groups = np.unique(values.ravel().astype(str), return_inverse=True)
    looks = [Look(str(kind), series_colour(at)) for at, kind in enumerate(kinds)]
    return Colouring(groups, looks, np.zeros(len(groups)))


def _by_number(name: str, values: Array, alike: Array | None = None) -> Colouring:
    is_known = np.isfinite(values)
    spanned = values if alike is None else np.append(values, alike)
    known = spanned[np.isfinite(spanned)] if np.isfinite(spanned).any() else np.zeros(1)
    look = Look(name, VALUE_COLOURS[1], span=(float(known.min()), float(known.max())))
    return Colouring((~is_known).astype(int), [look, Look(tr("no value"), GREY, "square")], values)


def _per_node(graph: Graph, given: Any, what: str) -> Array:
    """A sequence in the graph's order, or a dictionary or indexed Series by node."""
    if hasattr(given, "keys") and type(given.keys()).__name__ != "RangeIndex":
        by_node = {graph.find(node): given[node] for node in given.keys()}  # noqa: SIM118
        given = [by_node[node] for node in sorted(by_node)]
    with errors_about("Cannot use this {what}", what=what):
        values = np.asarray(given.detach().cpu() if hasattr(given, "detach") else given)
    if values.shape[:1] != (graph.num_nodes,):
        raise GatvizError(
            "{what} needs an entry for each of the {num_nodes:,} nodes, but has the shape {shape}.",
            what=what,
            num_nodes=graph.num_nodes,
            shape=values.shape,
        )
    return values


def own_positions(graph: Graph, given: Any) -> Array:
    places = _per_node(graph, given, "positions")
    if places.shape[1:] != (2,) or places.dtype.kind not in "iuf" or not np.isfinite(places).all():
        raise GatvizError("positions needs two finite numbers, x and y, for each node.")
    return places.astype(float)


def _by_kind(graph: Graph) -> Colouring:
    zeros = np.zeros(graph.num_nodes)
    if graph.kinds is None:
        return Colouring(zeros.astype(int), [Look(tr("node"), ELEMENT_COLOURS["C"])], zeros)
    looks = [
        Look(name, series_colour(at), SYMBOLS[at % len(SYMBOLS)])
        if graph.bonds is None
        else Look(name, ELEMENT_COLOURS.get(name, "#b0509a"))
        for at, name in enumerate(graph.kind_names)
    ]
    return Colouring(graph.kinds, looks, zeros)


def _with_types(graph: Graph, classes: Colouring) -> Colouring:
    """A node keeps its type's shape, and its type's colour unless it has a class."""
    types, has_class = _by_kind(graph), classes.groups < graph.num_classes
    owner = types.looks[types.groups[has_class.argmax()]]
    looks = [
        Look(f"{owner.name}: {look.name}", series_colour(len(types.looks) + at), owner.symbol)
        for at, look in enumerate(classes.looks[:-1])
    ]
    return Colouring(
        np.where(has_class, len(types.looks) + classes.groups, types.groups),
        types.looks + looks,
        types.values,
    )


def example_colouring(attention: Attention, by: str) -> Colouring:
    """The nodes, or a set's graphs, by target ("class"), prediction, error or split."""
    graph, predictions = attention.graph, attention.predictions
    if by == "split":
        styles = zip(
            map(tr, SPLITS), (GREY, *CLASS_COLOURS), ("circle", *SYMBOLS[1:]), strict=False
        )
        groups, looks = graph.split, [Look(*style) for style in styles]
    elif graph.values is not None:
        return _by_value(attention, graph.values, by)
    elif by == "error":
        looks = [
            Look(tr("right"), CLASS_COLOURS[0]),
            Look(tr("wrong"), "#d9433f", "diamond"),
            Look(tr("unlabelled"), GREY),
        ]
        groups = np.where(graph.labels == UNLABELLED, 2, predictions != graph.labels)
    else:
        shown = predictions if by == "prediction" and predictions is not None else graph.labels
        groups, looks = shown % (graph.num_classes + 1), class_looks(graph)
    return Colouring(groups, looks, np.zeros(len(groups)))


def _by_value(attention: Attention, values: Array, by: str) -> Colouring:
    """Several labels are shown by how many are yes. True and predicted share one scale."""
    graph = attention.graph
    name = graph.shown.targets[0] if len(graph.target_names) == 1 else tr("labels that are yes")
    true = np.where(np.isnan(values).all(axis=1), np.nan, np.nansum(values, axis=1))
    if attention.outputs is None:
        return _by_number(name, true)
    if by == "error":
        return _by_number(tr("size of the error"), task_of(graph).errors(attention.outputs))
    # One number, or one label's probability, is shown as it is.
    shown = attention.outputs if len(graph.target_names) == 1 else attention.predictions
    predicted = np.asarray(shown).sum(axis=1).astype(float)
    return (
        _by_number(name, true, predicted)
        if by == "class"
        else _by_number(tr("predicted {name}", name=name), predicted, true)
    )


def colourings(attention: Attention) -> tuple[str, ...]:
    if attention.graph.predicts_graphs:
        return ("class",)
    predicted = ("prediction", "error") * (attention.predictions is not None)
    return ("class", *predicted, "split", *("type",) * (attention.graph.kinds is not None))


def series_colour(index: int) -> str:
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def lift_tone(lift: Array, magnify: float = 1) -> Array:
    """Where a lift falls on the colour scale: −1 to 1, with 0 an equal share."""
    return np.clip(magnify * np.log(np.maximum(lift, 1e-9)) / np.log(FULL_LIFT), -1, 1)


def tone_colour(tone: float, colours: tuple[str, str, str] = LIFT_COLOURS) -> str:
    middle, end = (bytes.fromhex(colour[1:]) for colour in (colours[1], colours[2 * (tone > 0)]))
    mixed = (int(a + (b - a) * abs(tone) + 0.5) for a, b in zip(middle, end, strict=True))
    return "#" + bytes(mixed).hex()


def scale_colours(is_difference: bool) -> tuple[str, str, str]:
    return DIFFERENCE_COLOURS if is_difference else LIFT_COLOURS


def stops(colours: Sequence[str]) -> list[list[Any]]:
    return [[at / 2, colour] for at, colour in enumerate(colours)]


def colour_bar(title: str) -> dict[str, Any]:
    bar = {"thickness": 10, "len": 0.48, "y": 1, "yanchor": "top", "outlinewidth": 0}
    return bar | {"title": {"text": "<br>".join([*wrapped(title, 14), " "]), "font": {"size": 13}}}


def value_scale(look: Look) -> dict[str, Any]:
    low, high = look.span or (0, 1)
    bar = colour_bar(look.name) | {"y": 0.5}
    return {"cmin": low, "cmax": high, "colorscale": stops(VALUE_COLOURS), "colorbar": bar}


def round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, … or their tenths, for the end of a scale."""
    ends = (float(f"{step}e{power}") for power in range(-4, 9) for step in (1, 2, 5))
    return next((end for end in ends if value <= end), value)


def wrapped(text: str, letters: float) -> list[str]:
    return [plain(line, 999) for line in textwrap.wrap(text, int(letters))]


def plain(text: str, length: int = 80) -> str:
    """A user's text, made inert for Plotly, which reads HTML tags, $maths$ and %{templates}."""
    escaped = html.escape(shorten(text, length), quote=False)
    return escaped.replace("$", "&#36;").replace("%", "&#37;")


def chart_layout(height: int = 340, **settings: Any) -> dict[str, Any]:
    for axis in {"xaxis", "yaxis", *(key for key in settings if key[1:5] == "axis")}:
        settings[axis] = {"tickfont": {"size": 14}, **settings.get(axis, {})}
    return {
        "height": height,
        "template": "none",
        "font": {"size": 14},
        "margin": {"l": 60, "r": 20, "t": 36, "b": 50},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        **settings,
    }
