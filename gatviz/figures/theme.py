"""Colours, sizes and text handling shared by the Plotly figures and the viewer."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np

from gatviz.attention import Attention
from gatviz.errors import require_choice
from gatviz.graph import SPLITS, UNLABELLED, Array, Graph
from gatviz.words import shorten

INK, GREY, BLUE, ORANGE = "#1a1d24", "#9aa0aa", "#2f7ed8", "#e8590c"
# Both scales stay apart under red–green colour blindness, and their grey shows on light and dark.
LIFT_COLOURS = (BLUE, GREY, ORANGE)
DIFFERENCE_COLOURS = ("#0f9b9b", GREY, "#c2389e")
FULL_LIFT = 4  # the colour scale runs from a quarter of an equal share to four times one
FULL_DIFFERENCE = 0.5

CLASS_COLOURS = (
    "#1fa876", "#9463d6", "#e0b000", "#e0568f", "#35b6d8", "#a8703c",
    "#7cb82f", "#4a5fd0", "#d9433f", "#14808a", "#c995c7", "#f2994a",
)  # fmt: skip
SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down")
NAMED_COLOURS = {"green": CLASS_COLOURS[0], "purple": CLASS_COLOURS[1]}
COLOURINGS = ("class", "prediction", "error", "split")


@dataclass(frozen=True)
class Look:
    name: str
    colour: str
    symbol: str = "circle"


def class_looks(graph: Graph) -> list[Look]:
    """A colour and a shape for each class, then the look of unlabelled nodes."""
    looks = []
    for index, name in enumerate(graph.class_names):
        colour, _, symbol = name.partition(" ")
        if colour in NAMED_COLOURS and symbol in SYMBOLS:  # "green square" is drawn as one
            looks.append(Look(name, NAMED_COLOURS[colour], symbol))
        else:
            looks.append(Look(name, series_colour(index), SYMBOLS[index % len(SYMBOLS)]))
    return [*looks, Look("unlabelled", GREY)]


def node_looks(attention: Attention, by: str) -> tuple[Array, list[Look]]:
    """Each node's index into a list of looks."""
    require_choice("node colouring", by, colourings(attention))
    graph = attention.graph
    unlabelled = graph.labels == UNLABELLED
    if by == "split":
        styles = zip(SPLITS, (GREY, *CLASS_COLOURS), ("circle", *SYMBOLS[1:]), strict=False)
        return graph.split, [Look(*style) for style in styles]
    if by == "error":
        looks = [Look("right", CLASS_COLOURS[0]), Look("wrong", "#d9433f", "diamond")]
        wrong = attention.predictions != graph.labels
        return np.where(unlabelled, 2, wrong), [*looks, Look("unlabelled", GREY)]
    if by == "prediction" and attention.predictions is not None:
        return attention.predictions, class_looks(graph)
    return np.where(unlabelled, graph.num_classes, graph.labels), class_looks(graph)


def colourings(attention: Attention) -> tuple[str, ...]:
    return COLOURINGS if attention.predictions is not None else ("class", "split")


def series_colour(index: int) -> str:
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def lift_tone(lift: Array, magnify: float = 1) -> Array:
    """Where a lift falls on the colour scale: −1 to 1, with 0 an equal share."""
    return np.clip(magnify * np.log(np.maximum(lift, 1e-9)) / np.log(FULL_LIFT), -1, 1)


def tone_colour(tone: float, colours: tuple[str, str, str] = LIFT_COLOURS) -> str:
    middle, end = (bytes.fromhex(colour[1:]) for colour in (colours[1], colours[2 * (tone > 0)]))
    mixed = (int(a + (b - a) * abs(tone) + 0.5) for a, b in zip(middle, end, strict=True))
    return "#" + bytes(mixed).hex()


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
