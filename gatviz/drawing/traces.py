"""Panels in a grid as a whole Plotly figure, with a title, notes and a colour scale."""

import math
from collections.abc import Sequence

import plotly.graph_objects as go

from gatviz.drawing import theme
from gatviz.drawing.marks import Cell, frame_for, panel_traces
from gatviz.drawing.notebook import Figure
from gatviz.drawing.scene import Box, Panel
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.templates import PAGE, Trace, trace_of

MOST_SENTENCES_IN_COLUMN = 4
# In pixels, for a figure that is given no size.
USUAL_WIDTH = 1000
TALLEST_PANEL = 520
TALLEST_MOLECULE = 330
TALLEST_SENTENCE = 440
SENTENCE_AMONG_OTHERS = 260
ROOM_FOR_PANEL_TITLE = 30
# In font sizes.
SCALE_WIDTH = 7
HEADING_HEIGHT = 3.8
HEADING_PADDING = 1.5
LEGEND_HEIGHT = 3
NOTE_LETTER_WIDTH = 0.5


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
    """`width` and `height` are the whole figure's. A panel that is None leaves its place empty."""
    columns = columns or _columns_for(panels)
    rows = math.ceil(len(panels) / columns)
    font = font_size or SIZES["font"]
    full_width = width or USUAL_WIDTH
    letters_per_line = full_width / (NOTE_LETTER_WIDTH * font)
    lines = [line for note in notes for line in theme.wrapped(note, letters_per_line)]
    margin = {
        "l": 0,
        "r": SCALE_WIDTH * font if scale else 0,
        "t": font * (HEADING_HEIGHT + SIZES["lineHeight"] * len(lines)) if title or lines else 0,
        "b": LEGEND_HEIGHT * font,
    }
    across = full_width - margin["r"]
    if height:
        down = height - margin["t"] - margin["b"]
    else:
        down = rows * _panel_height(panels, across / columns)

    cell_width = across / columns
    cell_height = down / rows
    cells = []
    titles = []
    for at, panel in enumerate(panels):
        if panel is None:
            continue
        row, column = divmod(at, columns)
        left = column * cell_width
        top = down - row * cell_height
        box = Box(left, top - cell_height, left + cell_width, top - SIZES["titleHeight"] * font)
        cells.append(Cell(panel, frame_for(panel.scene, box, font_size)))
        titles.append(_panel_title(panel.title, left + cell_width / 2, top))

    traces = panel_traces(cells)
    if scale:
        traces.append(scale)
    layout = {
        "width": width,
        "height": down + margin["t"] + margin["b"],
        "margin": margin,
        "font": {"size": font},
        "title": _heading(title, lines, font),
        "annotations": titles,
        "xaxis": {"visible": False, "range": [0, across]},
        "yaxis": {"visible": False, "range": [0, down], "scaleanchor": "x"},
    }
    return Figure(traces, PAGE | layout)


def _columns_for(panels: Sequence[Panel | None]) -> int:
    """Four panels make a square, and more stand in rows of four. Sentences need the width."""
    if any(panel.scene.words for panel in panels if panel):
        return 1 if len(panels) <= MOST_SENTENCES_IN_COLUMN else 2
    return 2 if len(panels) == 4 else min(len(panels), 4)


def _panel_height(panels: Sequence[Panel | None], width: float) -> float:
    scenes = [panel.scene for panel in panels if panel]
    if any(scene.words for scene in scenes):
        return TALLEST_SENTENCE if len(scenes) == 1 else SENTENCE_AMONG_OTHERS
    tallest = TALLEST_MOLECULE if any(scene.is_molecule for scene in scenes) else TALLEST_PANEL
    return min(tallest, width + ROOM_FOR_PANEL_TITLE)


def _panel_title(title: str, x: float, y: float) -> dict[str, object]:
    return {"text": f"<b>{title}</b>", "x": x, "y": y, "yanchor": "top", "showarrow": False}


def _heading(title: str, lines: list[str], font: float) -> dict[str, object]:
    return {
        "text": title or (" " if lines else ""),  # Plotly shows no subtitle without a title
        "font": {"size": font + 3},
        "subtitle": {"text": "<br>".join(lines), "font": {"size": font - 1}},
        "x": 0.01,
        "y": 1,
        "yanchor": "top",
        "pad": {"t": HEADING_PADDING * font},
    }


def scale_trace(colours: Sequence[str], title: str, ticks: list[str]) -> Trace:
    """A trace with no points, which is there for its colour bar."""
    marker = {
        "color": [0],
        "cmin": -1,
        "cmax": 1,
        "colorscale": theme.stops(colours),
        "colorbar": theme.colour_bar(title) | {"tickvals": [-1, 0, 1], "ticktext": ticks},
    }
    return trace_of("scale", marker=marker)
