"""A receiver and its senders, with one step of the calculation lit."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.graph import Graph
from gatviz.drawing import theme
from gatviz.drawing.scene import Frame, Panel, Scene
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.traces import network_figure

FONT_SIZE = 14
UNLIT_WIDTH = 0.06
LIT_WIDTH = 0.14
LIT_TONE = 0.6
CROWDED_NODES = 5  # from this many, the receiver's label has no room beside its self-loop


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
    scene = _star(graph, node, senders, on_nodes)
    if alpha is not None:
        widths = alpha
        tones = theme.lift_tone(alpha * degree)
    elif on_edges:
        widths = np.full(len(senders), LIT_WIDTH)
        tones = np.full(len(senders), LIT_TONE)
    else:
        widths = np.full(len(senders), UNLIT_WIDTH)
        tones = np.zeros(len(senders))
    panel = Panel(scene, "", widths, tones, texts=on_edges or [""] * len(senders))
    figure = network_figure([panel], width=20 * FONT_SIZE + 60, height=400, font_size=FONT_SIZE)
    _label_receiver(figure, scene, on_nodes.get(node, ""))
    figure.update_traces(hoverinfo="skip", marker_showscale=False)
    return figure.update_layout(width=None, height=358, showlegend=False, margin_b=0)


def _star(graph: Graph, node: int, senders: Array, on_nodes: dict[int, str]) -> Scene:
    """The receiver in the middle, and its senders on a circle with a gap for its self-loop."""
    nodes = [node, *(int(sender) for sender in senders if sender != node)]
    angles = 2 * np.pi * np.arange(len(nodes)) / len(nodes)
    positions = np.column_stack([np.sin(angles), np.cos(angles)])
    positions[0] = 0
    return Scene(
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


def _label_receiver(figure: go.Figure, scene: Scene, caption: str) -> None:
    right = figure.layout.xaxis.range[1]
    below_title = figure.layout.yaxis.range[1] - 1.6 * FONT_SIZE
    x, y = Frame(scene, (0, 0, right, below_title), FONT_SIZE).points[0]
    label = f"<b>v = {theme.plain(scene.names[0], 22)}</b>"
    if caption:
        label += f"<br>{caption}"
    figure.add_annotation(
        x=x,
        y=y,
        text=label,
        ax=-5 * FONT_SIZE if len(scene.names) < CROWDED_NODES else 0,
        ay=-62,
        yanchor="bottom",
        arrowwidth=1,
        standoff=10,
        font_size=FONT_SIZE,
    )
