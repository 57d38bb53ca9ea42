"""How nodes and values are coloured, and how text is handed to Plotly.

theme.js has the twins of the few functions that the viewer needs for itself.
"""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gatviz.analysis.own_values import PerNode, in_node_order
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.errors import GatvizError, require_choice
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import SPLITS, UNLABELLED
from gatviz.core.task import task_of
from gatviz.drawing.sizes import SIZES
from gatviz.messages import tr
from gatviz.messages.quoting import shorten

INK = "#1a1d24"
GREY = "#9aa0aa"
BLUE = "#2f7ed8"
ORANGE = "#e8590c"
RED = "#d9433f"

# A scale is its low, middle and high colour.
Scale = tuple[str, str, str]
# Both scales stay apart under red–green colour blindness, and their grey shows on light and dark.
LIFT_COLOURS = (BLUE, GREY, ORANGE)
DIFFERENCE_COLOURS = ("#0f9b9b", GREY, "#c2389e")
VALUE_COLOURS = ("#5b3fa8", "#1f9e89", "#e6c619")

CLASS_COLOURS = (
    "#1fa876", "#9463d6", "#e0b000", "#e0568f", "#35b6d8", "#a8703c",
    "#7cb82f", "#4a5fd0", "#d9433f", "#14808a", "#c995c7", "#f2994a",
)  # fmt: skip
SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down")
GLYPHS = dict(zip(SYMBOLS, "●■▲◆▼", strict=True))
NAMED_COLOURS = {"green": CLASS_COLOURS[0], "purple": CLASS_COLOURS[1]}
# The usual hues, in shades that read as letters on light and on dark.
ELEMENT_COLOURS = {
    "C": "#666e7c", "H": "#8b929e", "N": "#3f74f2", "O": "#e93535", "S": "#b8920a", "P": "#e0750f",
    "F": "#1fa3a3", "Cl": "#1fa04e", "Br": "#b85c38", "I": "#a158dc",
}  # fmt: skip
OTHER_ELEMENT_COLOUR = "#b0509a"
COLOURINGS = ("class", "prediction", "error", "split", "type")

BAR_TITLE_LETTERS = 14
CHART_FONT = 14


@dataclass(frozen=True)
class Look:
    """How a group of nodes is drawn, and its name in the legend."""

    name: str
    colour: str
    symbol: str = "circle"
    span: tuple[float, float] | None = None  # set when nodes take their colour from a number


# Of nodes that have no colour of their own, and so no name and no entry in a legend.
# They are faint, so that in a tangle the edges' colours show.
PLAIN = Look("", "rgba(154,160,170,0.5)")


def rest() -> Look:
    return Look(tr("the rest, summed"), GREY, "square")


@dataclass(frozen=True)
class Colouring:
    groups: Array  # each node's index into `looks`
    looks: list[Look]
    values: Array  # each node's number, where its look has a span

    @classmethod
    def by_group(cls, groups: Array, looks: list[Look]) -> "Colouring":
        return cls(groups, looks, np.zeros(len(groups)))

    def greyed(self) -> "Colouring":
        return Colouring.by_group(np.zeros_like(self.groups), [PLAIN])

    def of(self, nodes: Array | list[int]) -> "Colouring":
        return Colouring(self.groups[nodes], self.looks, self.values[nodes])

    def and_one(self, look: Look) -> "Colouring":
        groups = np.append(self.groups, len(self.looks))
        return Colouring(groups, [*self.looks, look], np.append(self.values, np.nan))


def colourings(attention: Attention) -> tuple[str, ...]:
    """The names in `COLOURINGS` that this attention's nodes can be coloured by."""
    if attention.graph.predicts_graphs:
        return ("class",)
    names = ["class"]
    if attention.predictions is not None:
        names += ["prediction", "error"]
    names.append("split")
    if attention.graph.kinds is not None:
        names.append("type")
    return tuple(names)


def colouring(attention: Attention, by: str | PerNode = "class") -> Colouring:
    """By one of `colourings`, or by the caller's own number or text for each node."""
    graph = attention.graph
    if not isinstance(by, str):
        return _by_own_values(graph, by)
    require_choice("node colouring", by, colourings(attention))
    if graph.predicts_graphs or by == "type":
        return _by_kind(graph)
    examples = example_colouring(attention, by)
    has_types = graph.kinds is not None and not graph.is_text  # any word has a class
    if has_types and by in ("class", "prediction"):
        return _with_types(graph, examples)
    return examples


def example_colouring(attention: Attention, by: str) -> Colouring:
    """The nodes, or a set's graphs, by target ("class"), prediction, error or split."""
    graph = attention.graph
    predictions = attention.predictions
    if by == "split":
        styles = zip(SPLITS, (GREY, *CLASS_COLOURS), SYMBOLS, strict=False)
        looks = [Look(tr(split), colour, symbol) for split, colour, symbol in styles]
        return Colouring.by_group(graph.split, looks)
    if graph.values is not None:
        return _by_target_values(attention, graph.values, by)
    if by == "error":
        looks = [
            Look(tr("right"), CLASS_COLOURS[0]),
            Look(tr("wrong"), RED, "diamond"),
            Look(tr("unlabelled"), GREY),
        ]
        is_wrong = predictions != graph.labels
        return Colouring.by_group(np.where(graph.labels == UNLABELLED, 2, is_wrong), looks)
    labels = predictions if by == "prediction" and predictions is not None else graph.labels
    groups = np.where(labels == UNLABELLED, graph.num_classes, labels)
    return Colouring.by_group(groups, _class_looks(graph))


def _class_looks(graph: Graph) -> list[Look]:
    """A colour and a shape for each class, then the look of unlabelled nodes."""
    looks = []
    for index, name in enumerate(graph.shown.classes):
        colour, _, symbol = graph.class_names[index].partition(" ")
        if colour in NAMED_COLOURS and symbol in SYMBOLS:  # "green square" is drawn as one
            looks.append(Look(name, NAMED_COLOURS[colour], symbol))
        else:
            looks.append(_series_look(name, index))
    return [*looks, Look(tr("unlabelled"), GREY)]


def _by_kind(graph: Graph) -> Colouring:
    """By element in a molecule, and otherwise by node type."""
    if graph.kinds is None:
        look = Look(tr("node"), ELEMENT_COLOURS["C"])
        return Colouring.by_group(np.zeros(graph.num_nodes, int), [look])
    names = graph.shown.kinds
    if graph.bonds is None:
        looks = [_series_look(name, index) for index, name in enumerate(names)]
    else:
        looks = [Look(name, element_colour(name)) for name in names]
    return Colouring.by_group(graph.kinds, looks)


def element_colour(element: str) -> str:
    return ELEMENT_COLOURS.get(element, OTHER_ELEMENT_COLOUR)


def _with_types(graph: Graph, classes: Colouring) -> Colouring:
    """A node keeps its type's shape, and its type's colour unless it has a class."""
    types = _by_kind(graph)
    has_class = classes.groups < graph.num_classes
    labelled_type = types.looks[types.groups[has_class.argmax()]]
    looks = list(types.looks)
    for look in classes.looks[:-1]:  # the last is for unlabelled nodes
        name = f"{labelled_type.name}: {look.name}"
        looks.append(Look(name, series_colour(len(looks)), labelled_type.symbol))
    groups = np.where(has_class, len(types.looks) + classes.groups, types.groups)
    return Colouring.by_group(groups, looks)


def _by_target_values(attention: Attention, values: Array, by: str) -> Colouring:
    """Several labels are shown by how many are yes. True and predicted share one scale."""
    graph = attention.graph
    has_one_target = len(graph.target_names) == 1
    name = graph.shown.targets[0] if has_one_target else tr("labels that are yes")
    true = np.where(np.isnan(values).all(axis=1), np.nan, np.nansum(values, axis=1))
    if attention.outputs is None:
        return _by_number(name, true)
    if by == "error":
        return _by_number(tr("size of the error"), task_of(graph).errors(attention.outputs))
    # One number, or one label's probability, is shown as it is.
    shown = attention.outputs if has_one_target else attention.predictions
    predicted = np.asarray(shown).sum(axis=1).astype(float)
    if by == "class":
        return _by_number(name, true, on_scale_with=predicted)
    return _by_number(tr("predicted {name}", name=name), predicted, on_scale_with=true)


def _by_number(name: str, values: Array, on_scale_with: Array | None = None) -> Colouring:
    on_scale = values if on_scale_with is None else np.append(values, on_scale_with)
    known = on_scale[np.isfinite(on_scale)]
    span = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    looks = [Look(name, VALUE_COLOURS[1], span=span), Look(tr("no value"), GREY, "square")]
    return Colouring(np.where(np.isfinite(values), 0, 1), looks, values)


def _by_own_values(graph: Graph, given: PerNode) -> Colouring:
    values = in_node_order(graph, given, "colour")
    if values.shape[1:] not in ((), (1,)):
        raise GatvizError(
            "colour needs one value for each node, not the shape {shape}.", shape=values.shape
        )
    if values.dtype.kind in "iuf":
        return _by_number("value", values.ravel().astype(float))
    kinds, groups = np.unique(values.ravel().astype(str), return_inverse=True)
    looks = [Look(str(kind), series_colour(index)) for index, kind in enumerate(kinds)]
    return Colouring.by_group(groups, looks)


def own_positions(graph: Graph, given: PerNode) -> Array:
    places = in_node_order(graph, given, "positions")
    if places.shape[1:] != (2,) or places.dtype.kind not in "iuf" or not np.isfinite(places).all():
        raise GatvizError("positions needs two finite numbers, x and y, for each node.")
    return places.astype(float)


def series_colour(index: int) -> str:
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def _series_look(name: str, index: int) -> Look:
    return Look(name, series_colour(index), SYMBOLS[index % len(SYMBOLS)])


def lift_tone(lift: Array, magnify: float = 1) -> Array:
    """Where α over an equal share falls on the colour scale: −1 to 1, with 0 an equal share."""
    logarithm = np.log(np.maximum(lift, SIZES["smallestLift"]))
    return np.clip(magnify * logarithm / np.log(SIZES["fullLift"]), -1, 1)


def tone_colour(tone: float, scale: Scale = LIFT_COLOURS) -> str:
    low, middle, high = (bytes.fromhex(colour[1:]) for colour in scale)
    channels = zip(middle, high if tone > 0 else low, strict=True)
    mixed = bytes(int(start + (end - start) * abs(tone) + 0.5) for start, end in channels)
    return f"#{mixed.hex()}"


def tone_steps(tones: Array) -> Array:
    """The nearest of the few colours that edges are drawn in, counted from the scale's centre."""
    return np.floor(tones * SIZES["toneSteps"] + 0.5).astype(int)


def step_colour(step: int, is_difference: bool) -> str:
    scale = DIFFERENCE_COLOURS if is_difference else LIFT_COLOURS
    return tone_colour(step / SIZES["toneSteps"], scale)


def round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, … or their tenths, for the end of a scale."""
    return next((end for end in SIZES["scaleEnds"] if value <= end), value)


def stops(scale: Sequence[str]) -> list[list[float | str]]:
    low, middle, high = scale
    return [[0.0, low], [0.5, middle], [1.0, high]]


def colour_bar(title: str) -> dict[str, Any]:
    lines = [*wrapped(title, BAR_TITLE_LETTERS), " "]  # the blank one keeps it off the top tick
    return {
        "thickness": 10,
        "len": 0.48,
        "y": 1,
        "yanchor": "top",
        "outlinewidth": 0,
        "title": {"text": "<br>".join(lines), "font": {"size": 13}},
    }


def value_scale(look: Look) -> dict[str, Any]:
    """A marker's settings for colouring by number. Its bar stands under that of the edges."""
    low, high = look.span or (0, 1)
    bar = colour_bar(look.name) | {"y": 0.5}
    return {"cmin": low, "cmax": high, "colorscale": stops(VALUE_COLOURS), "colorbar": bar}


def wrapped(text: str, letters: float) -> list[str]:
    return [plain(line, len(line)) for line in textwrap.wrap(text, int(letters))]


def plain(text: str, length: int = SIZES["textLength"]) -> str:
    """A user's text, made inert for Plotly, which reads HTML tags, $maths$ and %{templates}."""
    escaped = html.escape(shorten(text, length), quote=False)
    return escaped.replace("$", "&#36;").replace("%", "&#37;")


def tinted(markup: str, colour: str) -> str:
    """The colour is on the text itself, since the viewer restyles a trace's font."""
    return f'<span style="color:{colour}">{markup}</span>'


def chart_layout(height: int = 340, **settings: Any) -> dict[str, Any]:
    """The layout of every chart, with Plotly's own `settings` over it."""
    axes = {"xaxis", "yaxis"} | {key for key in settings if key.startswith(("xaxis", "yaxis"))}
    for axis in axes:
        settings[axis] = {"tickfont": {"size": CHART_FONT}, **settings.get(axis, {})}
    return {
        "height": height,
        "template": "none",
        "font": {"size": CHART_FONT},
        "margin": {"l": 60, "r": 20, "t": 36, "b": 50},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        **settings,
    }
