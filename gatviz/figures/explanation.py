"""Figures for "why this prediction?"."""

import textwrap
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from gatviz.analysis.attribution import (
    Attribution,
    EdgeEffects,
    edge_effects,
    node_effects,
    total_effects,
)
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.drawing import theme
from gatviz.drawing.cutout import cut_out, digits_for
from gatviz.drawing.geometry import arrange, overview_width
from gatviz.drawing.layout import layout
from gatviz.drawing.overview import overview_of
from gatviz.drawing.scene import Panel, Scene
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.traces import network_figure, scale_trace
from gatviz.messages import Message, tr
from gatviz.messages.quoting import shorten

MAX_EDGES = 120
NAMED_EDGES = 10
MAX_EFFECTS = 40
MIN_DECIMALS = 3
MAX_DECIMALS = 6  # a smaller change in a float32 probability is rounding
MIN_REACH = 0.01  # of the effects' axis, so that next to nothing does not fill it
# Past the second hop, senders fan out from their receiver: this much further out, and this many
# radians apart.
HOP_LENGTH = 0.4
FAN_STEP = 0.12


def attribution_network(
    attention: Attention, attribution: Attribution, title: str = Message("Attribution")
) -> go.Figure:
    """The strongest edges of a node's receptive field, with one circle for each hop."""
    graph = attention.graph
    if graph.predicts_graphs:
        return _on_whole_graph(graph, attribution, title)
    scene, drawn = _scene_by_hop(attention, attribution.top(MAX_EDGES))
    pairs = scene.pairs
    title = f"{title} → {theme.plain(graph.shown.nodes[attribution.node], 30)}"
    if len(pairs) < len(attribution.values):
        title += " " + tr("({some} of {all:,} edges)", some=len(pairs), all=len(attribution.values))
    # The numbers are in the hover and in the bars beside it: here they would cover the names.
    panel = Panel(scene, title, drawn.values, tones=np.sqrt(drawn.values.clip(0, 1)))
    return network_figure([panel], width=440, height=460).update_layout(width=None)


def _scene_by_hop(attention: Attention, edges: Attribution) -> tuple[Scene, Attribution]:
    """One circle for each hop from the node, and those of the edges that have a place on them."""
    places, ring = _places_by_hop(attention, edges)
    nodes = list(places)
    drawn = edges.among(nodes)
    positions = np.array(list(places.values()))
    positions /= max(1, np.abs(positions).max())
    pairs = _as_rows(drawn, nodes)
    ends_to_name = pairs[:NAMED_EDGES].ravel().tolist()
    scene = Scene(
        positions,
        [attention.graph.shown.nodes[node] for node in nodes],
        theme.colouring(attention).of(nodes),
        pairs,
        SIZES["focusWidth"],
        paired=len(attention.layers) > 1,
        ring=ring,
        named=list(dict.fromkeys([0, *ends_to_name])),  # the focus is row 0
    )
    return scene, drawn


def for_and_against(explained: Attention, node: int | None) -> go.Figure:
    """α beside the signed effects, on the same edges. `node` is the one that was explained."""
    edges = edge_effects(explained)
    scene, rows = _scene_for_effects(explained, edges, node)
    effects = edges.effects[rows]
    alpha = edges.alpha[rows]
    by_node = node_effects(explained) if explained.readout else None
    full = theme.round_up(
        np.abs(effects if by_node is None else np.append(effects, by_node)).max(initial=0)
    )
    of_alpha = Panel(scene, tr("α: what gets through"), alpha, tones=np.zeros(len(rows)))
    of_effects = _signed_panel(scene, tr("Effect: what it does to the prediction"), effects, full)
    if by_node is not None and explained.readout:
        shares = explained.readout.head(None)
        pooled = Panel(scene, "", shares, tones=np.zeros(len(shares)))
        of_alpha = replace(of_alpha, halo=pooled)
        of_effects = replace(of_effects, halo=_signed_panel(scene, "", by_node, full))
    ticks = [f"−{full:g} {tr('against')}", "0", f"+{full:g} {tr('for')}"]
    scale = scale_trace(theme.DIFFERENCE_COLOURS, tr("effect"), ticks)
    figure = network_figure([of_alpha, of_effects], scale=scale, width=1100, height=470)
    return figure.update_layout(width=None)


def _signed_panel(scene: Scene, title: str, values: Array, full: float) -> Panel:
    # By the square root, so that a small effect still shows its sign.
    tones = np.sign(values) * np.sqrt(np.abs(values) / full)
    return Panel(scene, title, values, tones, digits_for(full), full_difference=full)


def _scene_for_effects(
    explained: Attention, edges: EdgeEffects, node: int | None
) -> tuple[Scene, Array]:
    """The scene, and the rows of `edges` that it draws: the largest, and all into the node."""
    is_chosen = np.arange(len(edges.effects)) < (MAX_EDGES if explained.readout else MAX_EFFECTS)
    if node is not None:
        is_chosen |= edges.receivers == node
    rows = np.flatnonzero(is_chosen)
    chosen = Attribution(
        node or 0, edges.senders[rows], edges.receivers[rows], np.abs(edges.effects[rows])
    )
    if node is None:
        scene, nodes = _scene_around(explained, chosen)
        drawn = chosen.among(nodes)
        scene = replace(scene, pairs=_as_rows(drawn, nodes), own=())
    else:
        scene, drawn = _scene_by_hop(explained, chosen)
    row_of = dict(zip(zip(chosen.senders, chosen.receivers, strict=True), rows, strict=True))
    ends = zip(drawn.senders, drawn.receivers, strict=True)
    return scene, np.array([row_of[each] for each in ends], int)


def estimated_against_cut(
    graph: Graph, edges: Attribution, lost: Array, loss_name: str
) -> go.Figure:
    """The largest effects by the gradient, each beside what really cutting the edge loses."""
    names = [
        f"{_short_name(graph, sender, 20)} → {_short_name(graph, receiver, 20)}"
        for sender, receiver in zip(edges.senders, edges.receivers, strict=True)
    ]
    negative, _, positive = theme.DIFFERENCE_COLOURS
    rows = list(range(len(names)))
    bars = go.Bar(
        x=lost.round(MAX_DECIMALS),
        y=rows,
        orientation="h",
        marker_color=[positive if value > 0 else negative for value in lost],
        hoverinfo="x",
        showlegend=False,
    )
    estimates = go.Scatter(
        x=edges.values.round(MAX_DECIMALS),
        y=rows,
        mode="markers",
        marker={"symbol": "diamond", "size": 10, "color": theme.ORANGE},
        name=tr("estimated from the gradient"),
        hoverinfo="x",
    )
    down = {"tickvals": rows, "range": [len(rows) - 0.5, -0.5], "automargin": True}
    layout = theme.chart_layout(
        440,
        showlegend=True,
        xaxis={"title": tr("{loss} without the edge", loss=loss_name), "tickformat": "~g"},
        yaxis=down | {"ticktext": names, "zeroline": False},
        yaxis2=down
        | {
            "ticktext": effect_texts(lost),
            "side": "right",
            "overlaying": "y",
            "showgrid": False,
            "zeroline": False,
        },
    )
    return go.Figure([bars, estimates.update(yaxis="y2")], layout)


def _as_rows(edges: Attribution, nodes: list[int]) -> Array:
    """[edge, (sender, receiver)] as positions in `nodes`."""
    row_of = {node: row for row, node in enumerate(nodes)}
    ends = zip(edges.senders, edges.receivers, strict=True)
    pairs = [(row_of[sender], row_of[receiver]) for sender, receiver in ends]
    return np.array(pairs, int).reshape(-1, 2)


def _places_by_hop(attention: Attention, edges: Attribution) -> tuple[dict[int, Array], int]:
    """Each node's position, the focus first; and how many nodes are on the first circle."""
    size = attention.graph.num_nodes
    field = LayerAttention(size, edges.senders, edges.receivers, edges.values[:, None])
    around = arrange([field], edges.node, hops=2)
    places = dict(zip(around.nodes, around.positions, strict=True))
    for _ in attention.layers[2:]:
        _place_next_hop(places, edges)
    return places, around.ring


def _place_next_hop(places: dict[int, Array], edges: Attribution) -> None:
    """Fan the senders that have no place yet outwards from the receivers that have one."""
    for receiver, (x, y) in list(places.items()):
        senders = edges.senders[edges.receivers == receiver]
        new = [int(sender) for sender in senders if sender not in places]
        radius = np.hypot(x, y) + HOP_LENGTH
        middle = (len(new) - 1) / 2
        for order, sender in enumerate(new):
            angle = np.arctan2(y, x) + FAN_STEP * (order - middle)
            places[sender] = radius * np.array([np.cos(angle), np.sin(angle)])


def _on_whole_graph(graph: Graph, attribution: Attribution, title: str) -> go.Figure:
    edges = attribution.rows(np.lexsort((attribution.senders, attribution.receivers)))
    field = LayerAttention(graph.num_nodes, edges.senders, edges.receivers, edges.values[:, None])
    (cutout,) = cut_out(Attention(graph, (field,)), [field], None)
    values = cutout.values(0)
    full = values.max(initial=0) or 1
    title = tr("{title}; the widest is {full:.2f}", title=title, full=full)
    texts = [f"{value:.3f}" for value in values]
    panel = Panel(cutout.scene, title, values / full, tones=values / full, texts=texts)
    return network_figure([panel], width=520, height=420).update_layout(width=None)


def effect_texts(effects: Array) -> list[str]:
    """With enough decimals that the longest bar does not read 0."""
    largest = np.abs(effects).max(initial=10.0**-MAX_DECIMALS)
    for_two_digits = 1 - np.floor(np.log10(largest))
    decimals = int(np.clip(for_two_digits, MIN_DECIMALS, MAX_DECIMALS))
    return [_signed(effect, decimals) for effect in effects]


def _signed(value: float, decimals: int) -> str:
    """What rounds to zero has no sign."""
    size = f"{abs(value):.{decimals}f}"
    if float(size) == 0:
        return size
    return f"−{size}" if value < 0 else f"+{size}"


def _short_name(graph: Graph, node: int, length: int) -> str:
    return theme.plain(shorten(graph.shown.nodes[node], length, tail=3))


def _narrow(title: str) -> str:
    return "<br>".join(textwrap.wrap(title, 12, break_long_words=False))


def attribution_against_effect(
    graph: Graph, attribution: Attribution, effects: Array, titles: tuple[str, str]
) -> go.Figure:
    """The top edges' attribution beside the measured effect of removing each."""
    count = len(effects)
    edges = attribution.top(count)
    names = []
    for sender, receiver in zip(edges.senders, edges.receivers, strict=True):
        end = "↻" if sender == receiver else _short_name(graph, receiver, 18)
        names.append(f"{_short_name(graph, sender, 18)}<br>→ {end}")
    left_title, right_title = titles
    reach = theme.round_up(np.abs(effects).max(initial=MIN_REACH))
    rows = {"tickvals": list(range(count)), "range": [count - 0.5, -0.5], "automargin": True}
    layout = theme.chart_layout(
        440,
        showlegend=False,
        yaxis=rows | {"ticktext": names, "tickfont": {"size": 13}},
        # The effects' numbers stand in a column of their own, where no sign can be clipped.
        yaxis2=rows | {"ticktext": effect_texts(effects), "side": "right", "anchor": "x2"},
        xaxis={"domain": [0, 0.46], "title": _narrow(left_title), "showticklabels": False},
        xaxis2={
            "domain": [0.54, 1],
            "title": _narrow(right_title),
            "range": [-reach, reach],
            "tickvals": [-reach, 0, reach],
            "tickfont": {"size": 12},
            "tickangle": 0,
            "zeroline": True,
            "zerolinecolor": theme.GREY,
            "anchor": "y2",
            "automargin": True,
        },
    )
    left = go.Bar(x=edges.values, marker_color=theme.ORANGE, texttemplate="%{x:.2f}", textangle=0)
    right = go.Bar(x=effects.round(MAX_DECIMALS), marker_color=theme.BLUE, xaxis="x2", yaxis="y2")
    figure = go.Figure([left, right], layout)
    return figure.update_traces(orientation="h", hoverinfo="x", cliponaxis=False)


def effect_network(attention: Attention) -> go.Figure:
    """The edges with the largest effects on the explained output. A small graph is drawn whole."""
    effects = total_effects(attention)
    largest = effects.top(MAX_EFFECTS)
    full = theme.round_up(np.abs(largest.values).max(initial=0))
    scene, nodes = _scene_around(attention, largest)
    drawn = largest.among(nodes)
    if scene.is_molecule:  # which is drawn without self-loops
        drawn = drawn.rows(drawn.senders != drawn.receivers)
    pairs = _as_rows(drawn, nodes)
    scene = replace(scene, pairs=pairs, own=range(len(pairs)), width=2 * scene.width)
    title = tr(
        "{some:,} of {all:edge|edges} with an effect", some=len(pairs), all=len(effects.values)
    )
    tones = drawn.values / full
    panel = Panel(scene, title, drawn.values, tones, digits_for(full), full_difference=full)
    scale = scale_trace(theme.DIFFERENCE_COLOURS, "effect", [f"−{full:g}", "0", f"+{full:g}"])
    return network_figure([panel], scale=scale, width=580, height=460).update_layout(width=None)


def _scene_around(attention: Attention, edges: Attribution) -> tuple[Scene, list[int]]:
    """Placed nodes on which to draw these edges, and which of the graph's nodes they are."""
    graph = attention.graph
    if graph.predicts_graphs or graph.num_nodes <= MAX_EFFECTS or not len(edges.values):
        (whole,) = cut_out(attention, attention.softmaxes[:1], None)
        return whole.scene, overview_of(graph).nodes.tolist()
    nodes = np.unique([edges.senders, edges.receivers]).tolist()
    pairs = _as_rows(edges, nodes)
    scene = Scene(
        layout(len(nodes), *pairs.T),
        [graph.shown.nodes[node] for node in nodes],
        theme.colouring(attention).of(nodes),
        pairs,
        2 * overview_width(len(nodes)),
    )
    return scene, nodes


def effect_bars(attention: Attention) -> go.Figure:
    graph = attention.graph
    edges = total_effects(attention).top(NAMED_EDGES)
    names = [
        f"{_short_name(graph, sender, 20)} → {_short_name(graph, receiver, 20)}"
        for sender, receiver in zip(edges.senders, edges.receivers, strict=True)
    ]
    negative, _, positive = theme.DIFFERENCE_COLOURS
    bars = go.Bar(
        x=edges.values,
        orientation="h",
        marker_color=[positive if value > 0 else negative for value in edges.values],
        texttemplate="%{x:+.3~g}",
        textposition="auto",
        hoverinfo="x",
    )
    down = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "range": [NAMED_EDGES - 0.5, -0.5],
        "automargin": True,
    }
    across = {"title": tr("drop in the output without the edge"), "tickformat": "~g"}
    return go.Figure(bars, theme.chart_layout(440, xaxis=across, yaxis=down))
