"""Turn placed nodes and valued edges into Plotly traces: a few filled traces, not one per edge."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.figures import theme
from gatviz.figures.geometry import wedges
from gatviz.graph import Array

TONE_STEPS = 6  # colours on each side of the scale's centre
MAX_NAMED, MAX_HOVERED_EDGES, MAX_LEGEND = 40, 3000, 12
HOW_TO_READ = (
    "An edge narrows from sender to receiver, and its width is its value. A ring is a self-loop."
)

Trace = dict[str, Any]


@dataclass(frozen=True)
class Scene:
    positions: Array
    names: list[str]
    groups: Array  # each node's index into `looks`
    looks: list[theme.Look]
    pairs: Array  # [edge, (sender, receiver)] as rows of `positions`
    width: float  # of an edge whose value is 1
    paired: bool = True
    ring: int | None = None  # with a focus in row 0, the number of its neighbours that follow
    note: str = ""
    named: Array | None = None  # the rows that show their name; by default as many as fit
    captions: Sequence[str] | None = None  # a second line under each node's name


@dataclass(frozen=True)
class Panel:
    scene: Scene
    title: str
    values: Array
    tones: Array  # −1 to 1 on the colour scale
    number_format: str = ".2f"
    colours: tuple[str, str, str] = theme.LIFT_COLOURS
    hide_below: float = 0.0
    texts: Sequence[str] | None = None  # written on the edges instead of their values
    numbered: Array | None = None  # the edges that show their value; by default the focus's


def network_figure(
    panels: Sequence[Panel | None],
    title: str,
    scale: tuple[str, list[str]] | None,
    columns: int | None = None,
    size: int | None = None,
) -> go.Figure:
    """Panels in a grid with linked axes. `scale` is the colour bar's title and its three ticks."""
    columns = columns or (len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else 4)
    rows = math.ceil(len(panels) / columns)
    size = size or min(520, 1040 // columns + 20)
    first = next(panel for panel in panels if panel)
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for at, panel in enumerate(panels):
        if panel is None:
            continue
        row, column = divmod(at, columns)
        axis = str(at + 1) if at else ""
        across, top = [column / columns, (column + 1) / columns], 1 - row / rows
        down = [max(0, top - 1 / rows), top - 22 / size / rows]
        hidden = {"visible": False, "range": [-1.3, 1.3]}
        links = ({"matches": "x"}, {"matches": "y"}) if at else ({}, {"scaleanchor": "x"})
        layout[f"xaxis{axis}"] = {**hidden, "domain": across, "anchor": f"y{axis}", **links[0]}
        layout[f"yaxis{axis}"] = {**hidden, "domain": down, "anchor": f"x{axis}", **links[1]}
        layout["annotations"].append(_note(f"<b>{panel.title}</b>", sum(across) / 2, top, "center"))
        own = [*_edges(panel), *_nodes(panel.scene, size, panel is first), *_labels(panel, size)]
        common = {"type": "scatter", "showlegend": False, "xaxis": f"x{axis}", "yaxis": f"y{axis}"}
        traces += [common | trace for trace in own]
    if scale:
        traces.append(_colour_bar(first.colours, *scale))
    heading = {"text": title, "x": 0.01, "font": {"size": 17}}
    if title:
        heading["subtitle"] = {
            "text": f"{theme.plain(first.scene.note, 200)} {HOW_TO_READ}".strip()
        }
    margin = {"l": 10, "r": 10, "t": 75 if title else 5, "b": 45}
    legend = {"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "itemsizing": "constant"}
    settings = theme.chart_layout(
        rows * size + 45 + margin["t"], title=heading, margin=margin, legend=legend, dragmode="pan"
    )
    return go.Figure(traces, settings | layout)


def _note(text: str, x: float, y: float, anchor: str) -> dict[str, Any]:
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": anchor, "yanchor": "top"}
    return {"text": text, "showarrow": False, **place}


def _node_radius(scene: Scene) -> float:
    return min(0.075, max(0.008, 0.2 / math.sqrt(len(scene.names))))


def _loop_radius(scene: Scene, rows: Array) -> Array:
    is_focus = (rows == 0) & (scene.ring is not None)
    return np.where(is_focus, scene.width / 2, _node_radius(scene))[:, None]


def _edges(panel: Panel) -> list[Trace]:
    scene, radius = panel.scene, _node_radius(panel.scene)
    start, end = scene.positions[scene.pairs[:, 0]], scene.positions[scene.pairs[:, 1]]
    widths = np.abs(panel.values) * scene.width
    is_loop = scene.pairs[:, 0] == scene.pairs[:, 1]
    steps = np.round(panel.tones * TONE_STEPS)
    turn = np.linspace(0, 2 * np.pi, 9 if len(scene.names) > 500 else 33)
    circle = np.column_stack([np.sin(turn), -np.cos(turn)])
    traces = []
    for step in sorted(np.unique(steps), key=abs):
        chosen = (steps == step) & (np.abs(panel.values) >= panel.hide_below)
        links, loops = chosen & ~is_loop, chosen & is_loop
        triangles = wedges(start[links], end[links], widths[links], radius, scene.paired)
        inner = _loop_radius(scene, scene.pairs[loops, 0])
        outer = inner + widths[loops, None] / 2
        centres = start[loops] + (inner + radius / 2) * [0, 1]
        rings = centres[:, None] + np.hstack(
            [outer[:, None] * circle, inner[:, None] * circle[::-1]]
        )
        gaps = [
            np.pad(shapes, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
            for shapes in (triangles, rings)
        ]
        x, y = np.vstack([shapes.reshape(-1, 2) for shapes in gaps]).astype(np.float32).T
        colour = theme.tone_colour(float(step) / TONE_STEPS, panel.colours)
        line = {"width": 0.4, "color": colour, "simplify": False}
        traces.append(
            {
                "x": x,
                "y": y,
                "mode": "lines",
                "fill": "toself",
                "fillcolor": colour,
                "line": line,
                "hoverinfo": "skip",
                "name": "edges",
            }
        )
    return traces


def _nodes(scene: Scene, size: int, in_legend: bool) -> list[Trace]:
    diameter = max(3, _node_radius(scene) * size / 1.3)
    traces = []
    for rank, group in enumerate(np.unique(scene.groups)):
        rows, look = np.flatnonzero(scene.groups == group), scene.looks[group]
        traces.append(
            {
                "x": scene.positions[rows, 0],
                "y": scene.positions[rows, 1],
                "mode": "markers",
                "marker": {"color": look.colour, "symbol": look.symbol, "size": diameter},
                "name": theme.plain(look.name, 30),
                "legendgroup": str(group),
                "showlegend": in_legend and rank < MAX_LEGEND,
                "hovertext": [theme.plain(scene.names[row]) for row in rows],
                "hoverinfo": "text+name",
            }
        )
    return traces


def _labels(panel: Panel, size: int) -> list[Trace]:
    """Node names, the numbers on the focus's edges, and every edge's hover text."""
    scene, traces = panel.scene, []
    font = {"size": 14 if size > 300 else 11}
    named = (
        np.arange(len(scene.names))
        if len(scene.names) <= MAX_NAMED
        else np.arange(1 + (scene.ring or -1))
    )
    named = named if scene.named is None else scene.named
    x, y = scene.positions[named].T
    is_above = y > 0.01
    places = np.where(is_above, "top center", "bottom center")
    if scene.ring is not None and scene.ring % 2:  # an edge comes from straight below the focus
        places[named == 0], x = "bottom left", x - 0.05 * (named == 0)
    names = [theme.plain(scene.names[row], 22) for row in named]
    if scene.captions:
        names = [
            f"{name}<br><b>{scene.captions[row]}</b>"
            for name, row in zip(names, named.tolist(), strict=True)
        ]
    traces.append(
        {
            "x": x,
            "y": y + np.where(is_above, 1, -1) * (0.03 + _node_radius(scene)),
            "mode": "text",
            "text": names,
            "textposition": places,
            "textfont": font,
            "hoverinfo": "skip",
            "name": "names",
        }
    )
    if len(scene.pairs) > MAX_HOVERED_EDGES:
        return traces
    shown = np.flatnonzero(np.abs(panel.values) >= panel.hide_below)
    senders, receivers = scene.pairs[shown].T
    middles = 0.6 * scene.positions[senders] + 0.4 * scene.positions[receivers]
    loops = senders == receivers
    # A number stands beside its edge: written on it, a minus sign would be lost.
    along = scene.positions[receivers] - scene.positions[senders]
    across = along[:, ::-1] * [1, -1] / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    bulge = np.abs(panel.values[shown, None]) * scene.width * (0.6 if scene.paired else 0.3)
    middles += across * (bulge + np.array([52, 26]) / size)
    middles[loops] += (2 * _loop_radius(scene, senders[loops]) + 2.5 * _node_radius(scene)) * [0, 1]
    numbered = (np.minimum(senders, receivers) == 0) & (scene.ring is not None)
    if panel.numbered is not None:
        numbered = np.isin(shown, panel.numbered)
    values = panel.values[shown]
    texts = panel.texts or [format(value, panel.number_format) for value in panel.values]
    traces.append(
        {
            "x": middles[:, 0],
            "y": middles[:, 1],
            "mode": "text",
            "text": [
                texts[edge] if is_shown else ""
                for edge, is_shown in zip(shown.tolist(), numbered, strict=True)
            ],
            "textfont": font | {"weight": "bold"},
            "hovertext": [
                f"{theme.plain(scene.names[u])} → {theme.plain(scene.names[v])}: {value:.4f}"
                for u, v, value in zip(senders, receivers, values, strict=True)
            ],
            "hoverinfo": "text",
            "name": "values",
        }
    )
    return traces


def _colour_bar(colours: tuple[str, str, str], title: str, ticks: list[str]) -> Trace:
    bar = {
        "title": {"text": title},
        "tickvals": [-1, 0, 1],
        "ticktext": ticks,
        "thickness": 12,
        "len": 240,
        "lenmode": "pixels",
        "outlinewidth": 0,
    }
    marker = {"color": [0], "cmin": -1, "cmax": 1, "colorscale": list(colours), "colorbar": bar}
    return {
        "type": "scatter",
        "x": [None],
        "y": [None],
        "mode": "markers",
        "marker": marker,
        "showlegend": False,
        "hoverinfo": "skip",
        "name": "scale",
    }
