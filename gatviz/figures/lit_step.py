"""A receiver and its senders, with one step of the calculation lit."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from gatviz.figures import theme
from gatviz.figures.canvas import Panel, Scene, network_figure
from gatviz.figures.geometry import FOCUS_WIDTH
from gatviz.graph import Array, Graph

UNLIT_WIDTH, LIT_WIDTH = 0.06, 0.14


def lit_step(
    graph: Graph,
    node: int,
    senders: Array,
    on_nodes: dict[int, str],
    on_edges: Sequence[str] | None,
    alpha: Array | None,
    degree: int,
) -> go.Figure:
    """Edges are thin and grey until a step writes on them, and have α's width once it is known."""
    nodes = [node, *(int(sender) for sender in senders if sender != node)]
    angles = 2 * np.pi * np.arange(len(nodes)) / len(nodes)
    positions = 0.92 * np.column_stack([np.sin(angles), np.cos(angles)]) * (angles > 0)[:, None]
    looks = theme.class_looks(graph)
    scene = Scene(
        positions,
        [graph.names[each] for each in nodes],
        graph.labels[nodes] % len(looks),
        looks,
        np.array([(nodes.index(sender), 0) for sender in senders], int).reshape(-1, 2),
        FOCUS_WIDTH,
        paired=False,
        ring=len(nodes) - 1,
        named=np.arange(1, len(nodes)),
        captions=[on_nodes.get(each, "") for each in nodes],
    )
    title = f"v = {theme.plain(graph.names[node], 22)}"
    title += f": {on_nodes[node]}" if on_nodes.get(node) else ""
    same = np.ones(len(senders))
    widths, tones = (LIT_WIDTH * same, 0.6 * same) if on_edges else (UNLIT_WIDTH * same, 0 * same)
    if alpha is not None:
        widths, tones = alpha, theme.lift_tone(alpha * degree)
    figure = network_figure(
        [Panel(scene, title, widths, tones, texts=on_edges or [""] * len(senders))],
        "",
        None,
        size=330,
    )
    figure.update_traces(hoverinfo="skip")
    figure.update_traces(marker_size=18, selector={"mode": "markers"})
    return figure.update_layout(
        height=350, showlegend=False, margin={"l": 0, "r": 0, "t": 0, "b": 0}
    )
