"""From a node's features to the prediction: stages of equal size, across the page or down it."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.core.arrays import Array
from gatviz.drawing import theme

# In pixels. With less room than these, the stages must run down the page.
NARROWEST_STAGE = 184  # with its gap
NARROWEST_ROW = 920
PHONE_STAGE = 300
FONT_SIZE = 13
LETTER_WIDTH = 6.3
CLEAR = "rgba(0,0,0,0)"
SIGN_COLOURS = (
    theme.NAMED_COLOURS["purple"],
    "rgba(154,160,170,0.2)",
    theme.NAMED_COLOURS["green"],
)
BAR_COLOUR = "rgba(31,168,118,0.35)"
MAX_CELLS = 512
CELLS_IN_A_COLUMN = 24
THICKEST_WEDGE = 16

# Within a stage, x is a share of its width and y is in pixels from its top.
LEFT = 0.05
RIGHT = 0.95
SHARES_END = 0.6
VECTOR_START = 0.79
TOP = 30
BOTTOM = 110
FOOT = 122
HEIGHT = 134
GAP_ACROSS = 0.09
GAP_DOWN = 18


@dataclass(frozen=True)
class Line:
    name: str
    value: str
    share: float | None = None  # drawn as a wedge into the stage's vector, or else as a bar
    lift: float = 1  # a wedge's share over an equal one
    is_bold: bool = False


@dataclass(frozen=True)
class Stage:
    title: str  # which the page shows, on the stage's button
    lines: list[Line]
    foot: str
    vector: Array | None = None
    heads: int = 1  # that stand side by side in the vector
    head: int | None = None  # the one that the lines are about


class _Canvas:
    """Collects the marks of each stage in turn, placed within that stage."""

    def __init__(self, pixels: float) -> None:
        self.pixels = pixels  # the least that a stage is wide
        self.left = 0.0
        self.top = 0.0
        self.traces: list[Any] = []
        self.shapes: list[dict[str, Any]] = []
        self.texts: list[tuple[float, float, str, str]] = []

    def write(self, x: float, y: float, text: str, side: str = "right") -> None:
        self.texts.append((self.left + x, self.top + y, text, f"middle {side}"))

    def fitted(self, text: str, width: float) -> str:
        """A user's text, shortened to this share of the stage."""
        room = width * self.pixels / LETTER_WIDTH
        widths = np.cumsum([1 + (unicodedata.east_asian_width(each) in "WF") for each in text])
        if len(text) and widths[-1] > room:
            text = text[: np.searchsorted(widths, room - 1, "right")] + "…"
        return theme.plain(text, len(text))

    def path(self, template: str, points: Sequence[tuple[float, float]], **style: Any) -> None:
        placed = (f"{self.left + x:.4f},{self.top + y:.2f}" for x, y in points)
        self.shapes.append({"type": "path", "path": template.format(*placed), **style})

    def box(self, left: float, top: float, right: float, bottom: float, **style: Any) -> None:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        self.path("M{} L{} L{} L{} Z", corners, **style)


def width_across(stages: int) -> int:
    """The least that the figure needs to run across the page. Its names are shortened to fit."""
    return max(NARROWEST_ROW, stages * NARROWEST_STAGE)


def journey_figure(stages: Sequence[Stage], runs_down: bool) -> go.Figure:
    """Stages are apart by GAP_DOWN pixels, or by GAP_ACROSS of their own width."""
    across = width_across(len(stages)) / len(stages) / (1 + GAP_ACROSS)
    canvas = _Canvas(PHONE_STAGE if runs_down else across)
    arrows = []
    for at, stage in enumerate(stages):
        if runs_down:
            canvas.top = at * (HEIGHT + GAP_DOWN)
            arrows.append((0.5, canvas.top - GAP_DOWN / 2))
        else:
            canvas.left = at * (1 + GAP_ACROSS)
            arrows.append((canvas.left - GAP_ACROSS / 2, (TOP + BOTTOM) / 2))
        _draw_stage(canvas, stage)
    height = canvas.top + HEIGHT
    hidden = {"visible": False, "fixedrange": True}
    layout = theme.chart_layout(
        int(height),
        xaxis=hidden | {"range": [0, canvas.left + 1]},
        yaxis=hidden | {"range": [height, 0]},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        shapes=canvas.shapes,
        showlegend=False,
        paper_bgcolor=CLEAR,
        plot_bgcolor=CLEAR,
    )
    traces = [*canvas.traces, _arrows(arrows[1:], runs_down), _texts(canvas.texts)]
    return go.Figure(traces, layout).update_traces(hoverinfo="skip")


def _arrows(places: list[tuple[float, float]], runs_down: bool) -> go.Scatter:
    x, y = zip(*places, strict=True)
    symbol = "triangle-down" if runs_down else "triangle-right"
    marker = {"symbol": symbol, "size": 11, "color": theme.GREY}
    return go.Scatter(x=x, y=y, mode="markers", marker=marker)


def _texts(texts: list[tuple[float, float, str, str]]) -> go.Scatter:
    x, y, text, position = zip(*texts, strict=True)
    return go.Scatter(
        x=x, y=y, text=text, textposition=position, mode="text", textfont_size=FONT_SIZE
    )


def _draw_stage(canvas: _Canvas, stage: Stage) -> None:
    spacing = (BOTTOM - TOP) / max(len(stage.lines), 4)
    first = (TOP + BOTTOM - spacing * (len(stage.lines) - 1)) / 2
    for at, line in enumerate(stage.lines):
        y = first + at * spacing
        if stage.vector is None:
            _draw_bar(canvas, line, y)
            _write_line(canvas, line, y, RIGHT)
        elif line.share is None:
            _write_line(canvas, line, y, VECTOR_START - 0.02)
        else:
            _draw_wedge(canvas, line.share, line.lift, y)
            _write_line(canvas, line, y, SHARES_END)
    if stage.vector is not None:
        _draw_vector(canvas, stage, stage.vector)
    canvas.write(LEFT, FOOT, canvas.fitted(stage.foot, RIGHT - LEFT))


def _write_line(canvas: _Canvas, line: Line, y: float, end: float) -> None:
    value_width = (len(line.value) + 0.5) * LETTER_WIDTH / canvas.pixels if line.value else 0
    name = canvas.fitted(line.name, end - LEFT - value_width)
    canvas.write(LEFT, y, f"<b>{name}</b>" if line.is_bold else name)
    canvas.write(end, y, theme.plain(line.value), "left")


def _draw_bar(canvas: _Canvas, line: Line, y: float) -> None:
    if line.share is not None:
        start = LEFT - 0.015
        end = start + line.share * (RIGHT + 0.015 - start)
        canvas.box(start, y - 9, end, y + 9, fillcolor=BAR_COLOUR, line_width=0, layer="below")


def _draw_wedge(canvas: _Canvas, share: float, lift: float, y: float) -> None:
    """As in every drawing: it tapers from the sender, its width is α and its colour α over 1/d."""
    half = max(0.4, min(share, 1) * THICKEST_WEDGE / 2)
    start = SHARES_END + 0.015
    bend = (start + VECTOR_START) / 2
    middle = (TOP + BOTTOM) / 2
    upper = [(start, y - half), (bend, y - half), (bend, middle), (VECTOR_START, middle)]
    lower = [(bend, middle), (bend, y + half), (start, y + half)]
    colour = theme.tone_colour(float(theme.lift_tone(np.array(lift))))
    outline = {"color": colour, "width": 0.6}
    canvas.path("M{} C{} {} {} C{} {} {} Z", upper + lower, fillcolor=colour, line=outline)


def _draw_vector(canvas: _Canvas, stage: Stage, vector: Array) -> None:
    cells = _cells(vector, stage.heads)
    rows, columns = cells.shape
    width = (RIGHT - VECTOR_START) / columns
    largest = float(np.abs(vector).max()) or 1
    heatmap = go.Heatmap(
        z=cells,
        x=canvas.left + np.linspace(VECTOR_START, RIGHT, columns + 1),
        y=canvas.top + np.linspace(TOP, BOTTOM, rows + 1),
        zmin=-largest,
        zmax=largest,
        colorscale=theme.stops(SIGN_COLOURS),
        showscale=False,
    )
    canvas.traces.append(heatmap)
    if stage.head is not None:
        left = VECTOR_START + stage.head * width
        canvas.box(
            left, TOP - 1, left + width, BOTTOM + 1, line={"color": theme.BLUE, "width": 1.5}
        )


def _cells(vector: Array, heads: int) -> Array:
    """As [row, column]: a column for each head, or else a long vector folded into columns."""
    if heads > 1:
        return vector.reshape(heads, -1).T
    if len(vector) > MAX_CELLS:  # each cell then shows the largest of several numbers
        vector = np.array([max(part, key=abs) for part in np.array_split(vector, MAX_CELLS)])
    columns = math.ceil(min(len(vector) / CELLS_IN_A_COLUMN, math.sqrt(len(vector) / 2)))
    padded = np.append(vector, np.full(-len(vector) % columns, np.nan))
    return padded.reshape(columns, -1).T
