"""Panels as Plotly traces, in pixels on one pair of axes. marks.js is its twin.

Subplots are what make Plotly slow, and so is a trace for each edge: all panels' edges of one colour
are one filled trace.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gatviz.core.arrays import Array
from gatviz.drawing import theme
from gatviz.drawing.arcs import ArcFrame
from gatviz.drawing.arrows import ArrowFrame
from gatviz.drawing.captions import ArcPlacer, tag_labels, thread, word_labels
from gatviz.drawing.geometry import loops, wedges
from gatviz.drawing.labels import Label, Placer
from gatviz.drawing.scene import Frame, Panel, Scene
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.templates import Trace, trace_of


class Cell(NamedTuple):
    """A panel in its place."""

    panel: Panel
    frame: Frame


class Dots(NamedTuple):
    """A panel's nodes as markers."""

    names: list[str]
    colouring: theme.Colouring
    points: Array
    radius: float


def frame_for(scene: Scene, box: Sequence[float], font: float | None = None) -> Frame:
    if scene.words is not None:
        return ArcFrame(scene, box, font)
    return ArrowFrame(scene, box, font) if scene.is_molecule else Frame(scene, box, font)


def panel_traces(cells: Sequence[Cell]) -> list[Trace]:
    """From the bottom up."""
    frames = [cell.frame for cell in cells]
    edges = _edges(cells)
    nodes = _nodes([_dots(cell) for cell in cells if _has_dots(cell)])
    if frames[0].scene.is_molecule:
        marks = [*edges, *nodes, *_bonds(frames), _letters(cells), _atoms(frames)]
    elif frames[0].radius < SIZES["speck"]:  # on top, so many would hide the edges
        marks = [*nodes, *edges]
    else:
        marks = [*edges, *nodes]

    placers = [_placer(cell).place_all() for cell in cells]
    font = min(frame.font for frame in frames)
    names = _labels("names", [label for placer in placers for label in placer.names], font)
    values = _labels("values", [label for placer in placers for label in placer.values], font)
    texts = [*_words(cells), names, values]
    return [*_halos(cells), *_leaders(placers), *marks, *texts, _edge_hover(cells)]


def _leaders(placers: Sequence[Placer]) -> list[Trace]:
    lines = [line for placer in placers for line in placer.leaders]
    if not lines:
        return []
    x, y = _with_gaps(np.array(lines)).T
    return [trace_of("leaders", x=x, y=y)]


def _placer(cell: Cell) -> Placer:
    panel, frame = cell
    return ArcPlacer(frame, panel) if isinstance(frame, ArcFrame) else Placer(frame, panel)


def _edges(cells: Sequence[Cell]) -> list[Trace]:
    """The faded ones lie under the rest."""
    by_colour: dict[tuple[bool, bool, int], list[Array]] = defaultdict(list)
    for panel, frame in cells:
        is_difference = bool(panel.full_difference)
        steps = theme.tone_steps(panel.tones)
        for is_lit in (False, True):
            is_drawn = panel.is_shown & (panel.is_faded != is_lit)
            for step in np.unique(steps[is_drawn]).tolist():
                edges = np.flatnonzero(is_drawn & (steps == step))
                by_colour[is_lit, is_difference, step] += _outlines(panel, frame, edges)

    line_width, opacity = _edge_style(cells[0].panel.scene)
    traces = []
    for (is_lit, is_difference, step), outlines in sorted(by_colour.items()):
        colour = theme.step_colour(step, is_difference)
        x, y = np.vstack(outlines).astype(np.float32).T
        line = {"width": line_width, "color": colour}
        strength = opacity if is_lit else SIZES["fadedOpacity"]
        traces.append(trace_of("edges", x=x, y=y, fillcolor=colour, line=line, opacity=strength))
    return traces


def _edge_style(scene: Scene) -> tuple[float, float]:
    """The width of an edge's outline, and its opacity."""
    if scene.words is not None or scene.is_molecule:
        return SIZES["hairline"], SIZES["arcOpacity"]
    return (0.0, SIZES["tangleOpacity"]) if scene.is_whole else (SIZES["hairline"], 1)


def _outlines(panel: Panel, frame: Frame, edges: Array) -> list[Array]:
    if not isinstance(frame, ArcFrame | ArrowFrame):
        return _wedges_and_loops(panel, frame, edges)
    widths = frame.width_of(panel.sizes[edges])
    return [
        _with_gaps(frame.outline(sender, receiver, width)[None])
        for (sender, receiver), width in zip(panel.scene.pairs[edges], widths, strict=True)
    ]


def _wedges_and_loops(panel: Panel, frame: Frame, edges: Array) -> list[Array]:
    senders, receivers = panel.scene.pairs[edges].T
    start = frame.points[senders]
    end = frame.points[receivers]
    widths = frame.width_of(panel.sizes[edges])
    is_loop = senders == receivers
    triangles = wedges(
        start[~is_loop], end[~is_loop], widths[~is_loop], frame.radius, panel.scene.paired
    )
    holes = np.array([frame.loop_radius(row) for row in senders[is_loop]])
    rings = loops(start[is_loop], holes, widths[is_loop], frame.radius)
    return [_with_gaps(triangles), _with_gaps(rings)]


def _with_gaps(shapes: Array) -> Array:
    """[shape, point, xy] as one list of points. Plotly lifts its pen at the NaN after a shape."""
    gaps = np.full((len(shapes), 1, 2), np.nan)
    return np.hstack([shapes, gaps]).reshape(-1, 2)


def _has_dots(cell: Cell) -> bool:
    """An atom, or a word that can be read, needs one only to show a colour."""
    panel, frame = cell
    if isinstance(frame, ArcFrame):
        return panel.has_coloured_nodes or not frame.has_names
    return panel.has_coloured_nodes or not frame.scene.is_molecule


def _dots(cell: Cell) -> Dots:
    panel, frame = cell
    scene = panel.scene
    colouring = scene.colouring if panel.has_coloured_nodes else scene.colouring.greyed()
    if isinstance(frame, ArcFrame):
        return Dots(scene.names, colouring, frame.knots, frame.hole)
    return Dots(scene.names, colouring, frame.points, frame.radius)


def _nodes(panels: Sequence[Dots]) -> list[Trace]:
    """A trace for each look, which is also its entry in the legend."""
    by_look: dict[theme.Look, list[tuple[Dots, Array]]] = defaultdict(list)
    for dots in panels:
        colouring = dots.colouring
        for group in np.unique(colouring.groups):
            rows = np.flatnonzero(colouring.groups == group)
            by_look[colouring.looks[group]].append((dots, rows))
    return [
        _nodes_of_look(look, parts, has_room_in_legend=rank < SIZES["legend"])
        for rank, (look, parts) in enumerate(by_look.items())
    ]


def _nodes_of_look(
    look: theme.Look, parts: list[tuple[Dots, Array]], has_room_in_legend: bool
) -> Trace:
    name = theme.plain(look.name, SIZES["lookNameLength"])
    sizes = []
    hover = []
    for dots, rows in parts:
        for row in rows:
            sizes.append(2 * dots.radius)
            text = theme.plain(dots.names[row])
            if name:
                text += f"<br>{name}"
            if look.span:
                text += f": {dots.colouring.values[row]:.{SIZES['nodeValueDigits']}f}"
            hover.append(text)

    marker: Trace = {"color": look.colour, "symbol": look.symbol, "size": sizes}
    if look.span:
        values = np.concatenate([dots.colouring.values[rows] for dots, rows in parts])
        marker |= theme.value_scale(look) | {"color": values}
    x, y = np.vstack([dots.points[rows] for dots, rows in parts]).astype(np.float32).T
    is_listed = has_room_in_legend and bool(name) and not look.span
    return trace_of(
        "nodes", name=name, x=x, y=y, marker=marker, hovertext=hover, showlegend=is_listed
    )


def _words(cells: Sequence[Cell]) -> list[Trace]:
    """Each word of a sentence, and its part of speech beneath it."""
    lines = [
        (frame, panel) for panel, frame in cells if isinstance(frame, ArcFrame) and frame.has_names
    ]
    tiered = [frame for frame, _ in lines if frame.setting.tiers > 1]
    tagged = [frame for frame, _ in lines if frame.setting.tag_font]
    traces = []
    if tiered:
        x, y = np.vstack([_with_gaps(thread(frame)) for frame in tiered]).T
        traces.append(trace_of("thread", x=x, y=y))
    if lines:
        labels = [label for frame, panel in lines for label in word_labels(frame, panel)]
        fonts: list[float] = [frame.setting.font for frame, _ in lines for _ in frame.words]
        traces.append(_labels("words", labels, fonts))
    if tagged:
        labels = [label for line in tagged for label in tag_labels(line)]
        fonts = [line.setting.tag_font for line in tagged for _ in line.words]
        traces.append(_labels("tags", labels, fonts))
    return traces


def _halos(cells: Sequence[Cell]) -> list[Trace]:
    points = []
    sizes: list[float] = []
    colours = []
    for panel, frame in cells:
        if not panel.halo:
            continue
        is_difference = bool(panel.halo.full_difference)
        points.append(frame.points)
        sizes.extend(2 * frame.halo_radius(panel.halo.sizes))
        for step in theme.tone_steps(panel.halo.tones).tolist():
            colours.append(theme.step_colour(step, is_difference))
    if not points:
        return []
    x, y = np.vstack(points).T
    return [trace_of("halos", x=x, y=y, marker={"size": sizes, "color": colours})]


def _bonds(frames: Sequence[Frame]) -> list[Trace]:
    return [_strokes("bonds", frames, dashed=False), _strokes("aromatic", frames, dashed=True)]


def _strokes(kind: str, frames: Sequence[Frame], dashed: bool) -> Trace:
    lines = []
    for frame in frames:
        assert frame.scene.formula is not None
        _, x0, y0, x1, y1, is_dashed = frame.scene.formula.strokes.T
        ends = np.column_stack([x0, y0, x1, y1]).reshape(-1, 2, 2)
        lines.append(_with_gaps(frame.place(ends[is_dashed == dashed])))
    x, y = np.vstack(lines).T
    # The wider lines of the largest molecule would blot the smallest.
    width = max(SIZES["thinnestBondLine"], SIZES["bondLine"] * min(frame.unit for frame in frames))
    return trace_of(kind, x=x, y=y, line={"width": width})


def _letters(cells: Sequence[Cell]) -> Trace:
    """In their elements' colours, unless the panel needs colour for something else."""
    labels = []
    sizes = []
    for panel, frame in cells:
        assert panel.scene.formula is not None
        is_tinted = not panel.scene.is_coloured and not panel.full_difference
        for _, x, y, text, size, colour in panel.scene.formula.letters:
            x, y = frame.place(np.array([x, y]))
            labels.append(Label(x, y, theme.tinted(text, colour) if is_tinted and colour else text))
            sizes.append(max(1.0, size * frame.unit))  # Plotly has no smaller font
    return _labels("letters", labels, sizes)


def _atoms(frames: Sequence[Frame]) -> Trace:
    """Unseen points that carry the atoms' names."""
    bare = [frame for frame in frames if not frame.scene.is_coloured]
    return trace_of(
        "atoms",
        x=[x for frame in bare for x, _ in frame.points],
        y=[y for frame in bare for _, y in frame.points],
        hovertext=[theme.plain(name) for frame in bare for name in frame.scene.names],
    )


def _labels(kind: str, labels: list[Label], size: float | list[float]) -> Trace:
    return trace_of(
        kind,
        x=[label.x for label in labels],
        y=[label.y for label in labels],
        text=[label.text for label in labels],
        textfont={"size": size},
    )


def _edge_hover(cells: Sequence[Cell]) -> Trace:
    """Unseen points that carry the edges' hover texts."""
    labels = []
    if sum(len(panel.values) for panel, _ in cells) <= SIZES["hoveredEdges"]:
        for panel, frame in cells:
            shown = np.flatnonzero(panel.is_shown).tolist()
            labels += [_hover_label(panel, frame, edge) for edge in shown]
    return trace_of(
        "hover",
        x=[label.x for label in labels],
        y=[label.y for label in labels],
        hovertext=[label.text for label in labels],
    )


def _hover_label(panel: Panel, frame: Frame, edge: int) -> Label:
    sender, receiver = panel.scene.pairs[edge]
    x, y = frame.middle_of(sender, receiver)
    names = panel.scene.names
    ends = f"{theme.plain(names[sender])} → {theme.plain(names[receiver])}"
    return Label(x, y, f"{ends}: {panel.text(edge, more_digits=1)}")
