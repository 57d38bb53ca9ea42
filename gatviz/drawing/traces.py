"""Panels as Plotly traces, in pixels on one pair of axes. traces.js does the same.

Subplots are what make Plotly slow, and so is a trace for each edge: all panels' edges of one colour
are one filled trace.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.core.arrays import Array
from gatviz.drawing import theme
from gatviz.drawing.geometry import SIZES, wedges
from gatviz.drawing.labels import Placer
from gatviz.drawing.notebook import Figure
from gatviz.drawing.scene import Frame, Panel

Trace = dict[str, Any]
_COMMON = {"type": "scatter", "showlegend": False, "hoverinfo": "skip"}
# The parts of each kind of trace that never vary. The viewer is sent these.
TEMPLATES: dict[str, Trace] = {
    "edges": _COMMON | {"name": "edges", "mode": "lines", "fill": "toself"},
    "nodes": _COMMON | {"mode": "markers", "hoverinfo": "text"},
    "bonds": _COMMON
    | {"name": "bonds", "mode": "lines", "line": {"color": theme.INK, "width": 1.3}},
    "aromatic": _COMMON
    | {
        "name": "aromatic",
        "mode": "lines",
        "line": {"color": theme.INK, "width": 1.1, "dash": "3px,2px"},
    },
    "halos": _COMMON | {"name": "halos", "mode": "markers"},
    "letters": _COMMON | {"name": "letters", "mode": "text"},
    "names": _COMMON | {"name": "names", "mode": "text"},
    "values": _COMMON | {"name": "values", "mode": "text"},
    "hover": _COMMON | {"name": "hover", "mode": "none", "hoverinfo": "text"},
    "marked": _COMMON
    | {
        "name": "marked",
        "mode": "markers",
        "marker": {"symbol": "circle-open", "color": "#d9433f", "line": {"width": 2}},
    },
    "scale": _COMMON | {"name": "scale", "mode": "markers", "x": [None], "y": [None]},
}
HALO = {"opacity": 0.5, "line": {"width": 0}}
PAGE = {
    "template": "none",
    "dragmode": "pan",
    "hovermode": "closest",
    "hoverlabel": {"bgcolor": "white", "font": {"color": theme.INK}},
    "legend": {"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "itemsizing": "constant"},
}


def network_figure(
    panels: Sequence[Panel | None],
    title: str = "",
    notes: Sequence[str] = (),
    scale: Trace | None = None,
    columns: int | None = None,
    width: float | None = None,
    height: float | None = None,
    font_size: float | None = None,
) -> go.Figure:
    """Panels in a grid, under a title and notes. `width` and `height` are the whole figure's."""
    columns = columns or (len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else 4)
    is_molecule = any(panel and panel.scene.strokes is not None for panel in panels)
    rows, font = math.ceil(len(panels) / columns), font_size or 14
    across = width or 1000
    lines = [line for note in notes for line in theme.wrapped(note, across / (0.5 * font))]
    margin = {
        "l": 0,
        "r": 7 * font if scale else 0,
        "t": font * (3.8 + 1.3 * len(lines)) if title else 0,
        "b": 3 * font,
    }
    across -= margin["r"]
    down = (
        height - margin["t"] - margin["b"]
        if height
        else rows * min(330 if is_molecule else 520, across / columns + 30)
    )
    cell = across / columns, down / rows
    shown, frames, titles = [], [], []
    for at, panel in enumerate(panels):
        if panel:
            left, top = at % columns * cell[0], down - at // columns * cell[1]
            box = left, top - cell[1], left + cell[0], top - 1.6 * font
            shown.append(panel)
            frames.append(Frame(panel.scene, box, font_size))
            place = {"x": left + cell[0] / 2, "y": top, "yanchor": "top", "showarrow": False}
            titles.append(place | {"text": f"<b>{panel.title}</b>"})
    subtitle = {"text": "<br>".join(lines), "font": {"size": font - 1}}
    heading = {"text": title, "font": {"size": font + 3}, "subtitle": subtitle}
    layout = PAGE | {
        "width": width,
        "height": down + margin["t"] + margin["b"],
        "margin": margin,
        "font": {"size": font},
        "title": heading | {"x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 1.5 * font}},
        "annotations": titles,
        "xaxis": {"visible": False, "range": [0, across]},
        "yaxis": {"visible": False, "range": [0, down], "scaleanchor": "x"},
    }
    return Figure([*panel_traces(shown, frames), *filter(None, [scale])], layout)


def panel_traces(panels: Sequence[Panel], frames: Sequence[Frame]) -> list[Trace]:
    edges, nodes = _edges(panels, frames), _nodes(frames)
    # Where nodes are specks they go underneath, or they would hide the edges.
    marks = nodes + edges if frames[0].radius < SIZES["speck"] else edges + nodes
    if frames[0].scene.strokes is not None:
        marks = [*edges, *_bonds(frames), *nodes, _letters(frames)]
    marks[:0] = _halos(panels, frames)
    placers = [
        Placer(frame, panel).place_all() for panel, frame in zip(panels, frames, strict=True)
    ]
    texts = []
    for kind, weight in (("names", "normal"), ("values", "bold")):
        labels = [label for placer in placers for label in getattr(placer, kind)]
        x, y, text = ([label[at] for label in labels] for at in range(3))
        font = {"size": min(frame.font for frame in frames), "weight": weight}
        texts.append(TEMPLATES[kind] | {"x": x, "y": y, "text": text, "textfont": font})
    return [*marks, *texts, _edge_hover(panels, frames)]


def _outlines(panel: Panel, frame: Frame, edges: Array) -> list[Array]:
    """The wedges and then the rings of these edges, as points with a gap after each shape."""
    senders, receivers = panel.scene.pairs[edges].T
    start, end = frame.points[senders], frame.points[receivers]
    widths, loops = frame.width_of(panel.sizes[edges]), senders == receivers
    shapes = [wedges(start[~loops], end[~loops], widths[~loops], frame.radius, panel.scene.paired)]
    turn = np.linspace(0, 2 * np.pi, 7 if frame.radius < SIZES["speck"] else 25)
    circle = np.column_stack([np.sin(turn), -np.cos(turn)])
    inner = np.array([frame.loop_radius(row) for row in senders[loops]]).reshape(-1, 1, 1)
    outer = inner + widths[loops, None, None] / 2
    centres = start[loops, None] + (inner + frame.radius / 2) * [0, 1]
    shapes.append(centres + np.hstack([outer * circle, inner * circle[::-1]]))
    gap = (0, 0), (0, 1), (0, 0)
    return [np.pad(each, gap, constant_values=np.nan).reshape(-1, 2) for each in shapes]


def _edges(panels: Sequence[Panel], frames: Sequence[Frame]) -> list[Trace]:
    by_colour: dict[tuple[bool, int], list[Array]] = defaultdict(list)
    for panel, frame in zip(panels, frames, strict=True):
        steps = np.floor(panel.tones * SIZES["toneSteps"] + 0.5).astype(int)
        for step in np.unique(steps[panel.is_shown]).tolist():
            chosen = np.flatnonzero(panel.is_shown & (steps == step))
            by_colour[bool(panel.full_difference), step] += _outlines(panel, frame, chosen)
    traces, is_focus = [], panels[0].scene.ring is not None
    for (is_signed, step), shapes in sorted(by_colour.items()):
        colour = theme.tone_colour(step / SIZES["toneSteps"], theme.scale_colours(is_signed))
        x, y = np.vstack(shapes).astype(np.float32).T
        line = {"width": SIZES["hairline"] * is_focus, "color": colour, "simplify": False}
        look = {
            "fillcolor": colour,
            "line": line,
            "opacity": 1 if is_focus else SIZES["tangleOpacity"],
        }
        traces.append(TEMPLATES["edges"] | look | {"x": x, "y": y})
    return traces


def _nodes(frames: Sequence[Frame]) -> list[Trace]:
    by_look: dict[theme.Look, list[tuple[Frame, Array]]] = defaultdict(list)
    for frame in frames:
        colouring = frame.scene.colouring
        for group in np.unique(colouring.groups):
            by_look[colouring.looks[group]].append(
                (frame, np.flatnonzero(colouring.groups == group))
            )
    traces = []
    for rank, (look, parts) in enumerate(by_look.items()):
        x, y = np.vstack([frame.points[rows] for frame, rows in parts]).astype(np.float32).T
        sizes = [2 * frame.radius for frame, rows in parts for _ in rows]
        marker: dict[str, Any] = {"color": look.colour, "symbol": look.symbol, "size": sizes}
        marker |= {"opacity": 1, "line": {"width": 0}}
        kinds = [theme.plain(look.name, 30)] * len(x)
        if look.span:
            values = np.concatenate([f.scene.colouring.values[rows] for f, rows in parts])
            marker |= theme.value_scale(look) | {"color": values}
            kinds = [f"{kinds[0]}: {value:.3f}" for value in values]
        names = [theme.plain(frame.scene.names[row]) for frame, rows in parts for row in rows]
        own = {
            "name": theme.plain(look.name, 30),
            "showlegend": rank < SIZES["legend"] and not look.span,
            "hovertext": [f"{name}<br>{kind}" for name, kind in zip(names, kinds, strict=True)],
        }
        traces.append(TEMPLATES["nodes"] | own | {"x": x, "y": y, "marker": marker})
    return traces


def _halos(panels: Sequence[Panel], frames: Sequence[Frame]) -> list[Trace]:
    pairs = [(panel.halo, frame) for panel, frame in zip(panels, frames, strict=True) if panel.halo]
    if not pairs:
        return []
    x, y = np.vstack([frame.points for _, frame in pairs]).T
    marker = {
        "size": [2 * radius for halo, frame in pairs for radius in frame.halo_radius(halo.sizes)],
        "color": [
            theme.tone_colour(
                step / SIZES["toneSteps"], theme.scale_colours(bool(halo.full_difference))
            )
            for halo, _ in pairs
            for step in np.floor(halo.tones * SIZES["toneSteps"] + 0.5).tolist()
        ],
    }
    return [TEMPLATES["halos"] | {"x": x, "y": y, "marker": marker | HALO}]


def _bonds(frames: Sequence[Frame]) -> list[Trace]:
    traces = []
    for kind, is_dashed in (("bonds", 0), ("aromatic", 1)):
        lines = [np.empty((0, 2))]
        for frame in frames:
            strokes = np.asarray(frame.scene.strokes)
            ends = frame.place(strokes[strokes[:, 5] == is_dashed, 1:5].reshape(-1, 2, 2))
            lines.append(
                np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
            )
        x, y = np.vstack(lines).T
        traces.append(TEMPLATES[kind] | {"x": x, "y": y})
    return traces


def _letters(frames: Sequence[Frame]) -> Trace:
    atoms = [
        (*point, theme.plain(frame.scene.colouring.looks[group].name), 1.35 * frame.radius)
        for frame in frames
        if frame.radius >= SIZES["lettered"]
        for point, group in zip(frame.points, frame.scene.colouring.groups, strict=True)
    ]
    x, y, text, size = ([atom[at] for atom in atoms] for at in range(4))
    return TEMPLATES["letters"] | {
        "x": x,
        "y": y,
        "text": text,
        "textfont": {"color": "white", "size": size},
    }


def _edge_hover(panels: Sequence[Panel], frames: Sequence[Frame]) -> Trace:
    x, y, texts = [], [], []
    if sum(len(panel.values) for panel in panels) <= SIZES["hoveredEdges"]:
        for panel, frame in zip(panels, frames, strict=True):
            for edge in np.flatnonzero(panel.is_shown).tolist():
                sender, receiver = panel.scene.pairs[edge]
                at = 0.6 * frame.points[sender] + 0.4 * frame.points[receiver]
                x.append(at[0])
                y.append(at[1] + (sender == receiver) * 2 * frame.loop_radius(sender))
                ends = (theme.plain(panel.scene.names[row]) for row in (sender, receiver))
                texts.append(f"{' → '.join(ends)}: {panel.text(edge, 1)}")
    return TEMPLATES["hover"] | {"x": x, "y": y, "hovertext": texts}


def scale_trace(colours: Sequence[str], title: str, ticks: list[str]) -> Trace:
    bar = theme.colour_bar(title) | {"tickvals": [-1, 0, 1], "ticktext": ticks}
    marker = {"color": [0], "cmin": -1, "cmax": 1, "colorscale": theme.stops(colours)}
    return TEMPLATES["scale"] | {"marker": marker | {"colorbar": bar}}
