"""A receiver and its senders, with one step of the calculation lit."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.graph import Graph
from gatviz.drawing import theme
from gatviz.drawing.geometry import SIZES
from gatviz.drawing.scene import Frame, Panel, Scene
from gatviz.drawing.traces import network_figure

UNLIT_WIDTH, LIT_WIDTH = 0.06, 0.14


def lit_step(
    graph: Graph,
    node: int,
    senders: Array,
    on_nodes: dict[int, str],
    on_edges: Sequence[str] | None,
    alpha: Array | None,
    degree: int,
    font_size: int = 14,
) -> go.Figure:
    """Edges are thin and grey until a step writes on them, and have α's width once it is known."""
    nodes = [node, *(int(sender) for sender in senders if sender != node)]
    angles = 2 * np.pi * np.arange(len(nodes)) / len(nodes)
    positions = np.column_stack([np.sin(angles), np.cos(angles)]) * (angles > 0)[:, None]
    scene = Scene(
        positions,
        [graph.shown.nodes[each] for each in nodes],
        theme.colouring(Attention(graph, ())).of(nodes),
        np.array([(nodes.index(sender), 0) for sender in senders], int).reshape(-1, 2),
        SIZES["focusWidth"],
        paired=False,
        ring=len(nodes) - 1,
        own=range(len(senders)),
        captions=[on_nodes.get(each, "") for each in nodes],
    )
    same = np.ones(len(senders))
    widths, tones = (LIT_WIDTH * same, 0.6 * same) if on_edges else (UNLIT_WIDTH * same, 0 * same)
    if alpha is not None:
        widths, tones = alpha, theme.lift_tone(alpha * degree)
    panel = Panel(scene, "", widths, tones, texts=on_edges or [""] * len(senders))
    figure = network_figure([panel], width=20 * font_size + 60, height=400, font_size=font_size)
    box = 0, 0, figure.layout.xaxis.range[1], figure.layout.yaxis.range[1] - 1.6 * font_size
    x, y = Frame(scene, box, font_size).points[0]
    label = f"<b>v = {theme.plain(graph.shown.nodes[node], 22)}</b>"
    label += f"<br>{on_nodes[node]}" if on_nodes.get(node) else ""
    # Beside the self-loop's number if there is room, or else above it.
    figure.add_annotation(
        x=x,
        y=y,
        text=label,
        ax=-5 * font_size if len(nodes) < 5 else 0,
        ay=-62,
        yanchor="bottom",
        arrowwidth=1,
        standoff=10,
        font_size=font_size,
    )
    figure.update_traces(hoverinfo="skip", marker_showscale=False)
    return figure.update_layout(width=None, height=358, showlegend=False, margin_b=0)
