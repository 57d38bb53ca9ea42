"""Figures for "why this prediction?"."""

import textwrap
from dataclasses import replace
from functools import partial

import numpy as np
import plotly.graph_objects as go

from gatviz.analysis.attribution import Attribution, total_effects
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, LayerAttention
from gatviz.core.graph import Graph
from gatviz.drawing import theme
from gatviz.drawing.geometry import SIZES, arrange, overview_width
from gatviz.drawing.layout import layout
from gatviz.drawing.network import cut_out, digits_for
from gatviz.drawing.overview import overview_of
from gatviz.drawing.scene import Panel, Scene
from gatviz.drawing.traces import network_figure, scale_trace
from gatviz.messages import Message, tr
from gatviz.messages.quoting import shorten

MAX_EDGES, NAMED_EDGES, MAX_EFFECTS = 120, 10, 40
MAX_DECIMALS = 6  # a smaller change in a float32 probability is rounding

MIN_REACH = 0.01  # of the effects' axis, so that next to nothing does not fill it


def attribution_network(
    attention: Attention, attribution: Attribution, title: str = Message("Attribution")
) -> go.Figure:
    """The strongest edges of a node's receptive field, with one circle for each hop."""
    graph = attention.graph
    if graph.predicts_graphs:
        return _on_whole_graph(attention, attribution, title)
    senders, receivers, values = (
        array[:MAX_EDGES]
        for array in (attribution.senders, attribution.receivers, attribution.values)
    )
    field = LayerAttention(graph.num_nodes, senders, receivers, values[:, None])
    around = arrange([field], attribution.node, hops=2)
    places = dict(zip(around.nodes, around.positions, strict=True))
    for _ in attention.layers[2:]:
        _place_next_hop(places, senders, receivers)
    row_of = {node: row for row, node in enumerate(places)}
    drawn = np.isin(senders, list(places)) & np.isin(receivers, list(places))
    pairs = np.array(
        [(row_of[u], row_of[v]) for u, v in zip(senders[drawn], receivers[drawn], strict=True)], int
    ).reshape(-1, 2)
    positions = np.array(list(places.values()))
    positions /= max(1, np.abs(positions).max())
    scene = Scene(
        positions,
        [graph.shown.nodes[node] for node in places],
        theme.colouring(attention).of(list(places)),
        pairs,
        SIZES["focusWidth"],
        paired=len(attention.layers) > 1,
        ring=around.ring,
        named=list(dict.fromkeys([0, *pairs[:NAMED_EDGES].ravel().tolist()])),
    )
    title = f"{title} → {theme.plain(graph.shown.nodes[attribution.node], 30)}"
    if len(pairs) < len(attribution.values):
        title += " " + tr("({some} of {all:,} edges)", some=len(pairs), all=len(attribution.values))
    shown = values[drawn]
    # The numbers are in the hover and in the bars beside it: here they would cover the names.
    panel = Panel(scene, title, shown, np.sqrt(shown.clip(0, 1)))
    return network_figure([panel], width=440, height=460).update_layout(width=None)


def _on_whole_graph(attention: Attention, attribution: Attribution, title: str) -> go.Figure:
    graph, size = attention.graph, attention.graph.num_nodes
    order = np.lexsort((attribution.senders, attribution.receivers))
    field = LayerAttention(
        size,
        attribution.senders[order],
        attribution.receivers[order],
        attribution.values[order, None],
    )
    (cutout,) = cut_out(Attention(graph, (field,)), [field], None)
    values = cutout.values(0)
    full = values.max(initial=0) or 1
    texts = [f"{value:.3f}" for value in values]
    panel = Panel(
        cutout.scene,
        tr("{title}; the widest is {full:.2f}", title=title, full=full),
        values / full,
        values / full,
        texts=texts,
    )
    return network_figure([panel], width=520, height=420).update_layout(width=None)


def _place_next_hop(places: dict[int, Array], senders: Array, receivers: Array) -> None:
    """Fan the senders that have no place yet outwards from the receivers that have one."""
    for receiver, (x, y) in list(places.items()):
        new = [int(sender) for sender in senders[receivers == receiver] if sender not in places]
        for order, sender in enumerate(new):
            angle = np.arctan2(y, x) + 0.12 * (order - (len(new) - 1) / 2)
            places[sender] = (np.hypot(x, y) + 0.4) * np.array([np.cos(angle), np.sin(angle)])


def effect_texts(effects: Array) -> list[str]:
    """With enough decimals that the longest bar does not read 0."""
    largest = np.abs(effects).max(initial=10.0**-MAX_DECIMALS)
    decimals = int(np.clip(1 - np.floor(np.log10(largest)), 3, MAX_DECIMALS))
    return [f"{effect:+z.{decimals}f}".replace("-", "−") for effect in effects]


def attribution_against_effect(
    graph: Graph, attribution: Attribution, effects: Array, titles: tuple[str, str]
) -> go.Figure:
    """The top edges' attribution beside the measured effect of removing each."""
    top = len(effects)
    names = [
        f"{theme.plain(shorten(graph.shown.nodes[u], 18, 3))}<br>→"
        f" {'↻' if u == v else theme.plain(shorten(graph.shown.nodes[v], 18, 3))}"
        for u, v in zip(attribution.senders[:top], attribution.receivers[:top], strict=True)
    ]
    rows = {"tickvals": list(range(top)), "range": [top - 0.5, -0.5], "automargin": True}
    wrapped = ["<br>".join(textwrap.wrap(title, 12, break_long_words=False)) for title in titles]
    # The effects' numbers stand in a column of their own, where no sign can be clipped.
    numbers, reach = effect_texts(effects), theme.round_up(np.abs(effects).max(initial=MIN_REACH))
    layout = theme.chart_layout(
        440,
        showlegend=False,
        yaxis=rows | {"ticktext": names, "tickfont": {"size": 13}},
        yaxis2=rows | {"ticktext": numbers, "side": "right", "anchor": "x2"},
        xaxis={"domain": [0, 0.46], "title": wrapped[0], "showticklabels": False},
        xaxis2={
            "domain": [0.54, 1],
            "title": wrapped[1],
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
    bar = partial(go.Bar, orientation="h", hoverinfo="x", cliponaxis=False)
    traces = [
        bar(
            x=attribution.values[:top],
            marker_color=theme.ORANGE,
            texttemplate="%{x:.2f}",
            textangle=0,
        ),
        bar(x=effects.round(MAX_DECIMALS), marker_color=theme.BLUE, xaxis="x2", yaxis="y2"),
    ]
    return go.Figure(traces, layout)


def effect_network(attention: Attention) -> go.Figure:
    """The edges with the largest effects on the explained output. A small graph is drawn whole."""
    graph, found = attention.graph, total_effects(attention)
    senders, receivers, values = (
        each[:MAX_EFFECTS] for each in (found.senders, found.receivers, found.values)
    )
    full = theme.round_up(np.abs(values).max(initial=0))
    if graph.predicts_graphs or graph.num_nodes <= MAX_EFFECTS or not len(values):
        scene = cut_out(attention, attention.softmaxes[:1], None)[0].scene
        nodes = overview_of(graph).nodes
    else:
        nodes = np.unique([senders, receivers])
        places = layout(len(nodes), *np.searchsorted(nodes, [senders, receivers]))
        names, looks = [graph.shown.nodes[at] for at in nodes], theme.colouring(attention).of(nodes)
        scene = Scene(places, names, looks, nodes[:0], 2 * overview_width(len(nodes)))
    is_drawn = (
        np.isin(senders, nodes)
        & np.isin(receivers, nodes)
        & ((senders != receivers) | (scene.strokes is None))
    )
    pairs, values = (
        np.searchsorted(nodes, [senders[is_drawn], receivers[is_drawn]]).T,
        values[is_drawn],
    )
    scene = replace(scene, pairs=pairs, own=range(len(pairs)), width=2 * scene.width)
    title = tr(
        "{some:,} of {all:edge|edges} with an effect", some=len(pairs), all=len(found.values)
    )
    ticks = [f"−{full:g}", "0", f"+{full:g}"]
    panel = Panel(scene, title, values, values / full, digits_for(full), full)
    figure = network_figure(
        [panel], scale=scale_trace(theme.DIFFERENCE_COLOURS, "effect", ticks), width=580, height=460
    )
    return figure.update_layout(width=None)


def effect_bars(attention: Attention) -> go.Figure:
    graph, found = attention.graph, total_effects(attention)
    ends = zip(found.senders[:NAMED_EDGES], found.receivers[:NAMED_EDGES], strict=True)
    names = [
        " → ".join(theme.plain(shorten(graph.shown.nodes[end], 20, 3)) for end in pair)
        for pair in ends
    ]
    values = found.values[:NAMED_EDGES]
    rows = {
        "tickvals": list(range(len(names))),
        "range": [NAMED_EDGES - 0.5, -0.5],
        "automargin": True,
    }
    colours = [theme.DIFFERENCE_COLOURS[2 * int(value > 0)] for value in values]
    bars = go.Bar(
        x=values,
        orientation="h",
        marker_color=colours,
        texttemplate="%{x:+.3~g}",
        textposition="auto",
        hoverinfo="x",
    )
    axes = {
        "yaxis": rows | {"ticktext": names},
        "xaxis": {"title": tr("what the output loses without the edge"), "tickformat": "~g"},
    }
    return go.Figure(bars, theme.chart_layout(440, **axes))
