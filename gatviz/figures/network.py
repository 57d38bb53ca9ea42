"""Attention as an edge-weighted Plotly network."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.attention import Attention, LayerAttention
from gatviz.errors import GatvizError, require_choice
from gatviz.figures import theme
from gatviz.figures.canvas import Panel, Scene, network_figure
from gatviz.figures.geometry import FOCUS_WIDTH, arrange, ends, overview_width
from gatviz.figures.overview import overview_of
from gatviz.graph import Array
from gatviz.training.runfile import Saved, attention_of

MAX_PANELS = 16


@dataclass(frozen=True)
class Cutout:
    """A scene together with the layer's edges that it draws, and those that it sums."""

    scene: Scene
    edges: Array
    summed: Array

    def values(self, per_edge: Array) -> Array:
        shown = per_edge[self.edges]
        return np.append(shown, per_edge[self.summed].sum()) if len(self.summed) else shown


def draw(
    attention: Saved,
    layer: int = 0,
    heads: int | str | Iterable[int | str] | None = None,
    node: object = None,
    *,
    hops: int = 1,
    direction: str = "received",
    colour: str = "class",
    min_alpha: float = 0.0,
    magnify: float = 1,
) -> go.Figure:
    """One panel per head, with one layout and one scale: width is α, colour is α against 1/d.

    `heads` takes head numbers, "mean" and "uniform"; by default all, up to 16. `node`, an id or
    a name, focuses on that node and writes the numbers on its edges.
    """
    attention = attention_of(attention)
    source = attention.layer(layer)
    cutout = cut_out(attention, source, node, hops, direction, colour)
    chosen = _chosen_heads(source, heads)
    panels = [
        _alpha_panel(
            cutout, source, head_values(source, head), head_title(head), min_alpha, magnify
        )
        for head in chosen
    ]
    title = f"Layer {layer}" + (
        f", first {MAX_PANELS} heads" if source.heads > len(chosen) and heads is None else ""
    )
    return network_figure(panels, title, _lift_scale(magnify))


def draw_layers(attention: Attention, node: object = None, hops: int = 1) -> go.Figure:
    """Layers down, heads across."""
    columns = min(MAX_PANELS // 2, max(layer.heads for layer in attention.layers))
    panels: list[Panel | None] = []
    for index, layer in enumerate(attention.layers):
        cutout = cut_out(attention, layer, node, hops, like=attention.layers[0])
        panels += [
            (
                _alpha_panel(cutout, layer, layer.head(head), f"Layer {index}, head {head}")
                if head < layer.heads
                else None
            )
            for head in range(columns)
        ]
    return network_figure(panels, "All layers", _lift_scale(1), columns)


def draw_difference(
    attention: Attention, layer: int, first: int | str, second: int | str, node: object = None
) -> go.Figure:
    """The first head's α minus the second's: width is the size, colour the sign."""
    source = attention.layer(layer)
    cutout = cut_out(attention, source, node)
    difference = cutout.values(head_values(source, first) - head_values(source, second))
    tones = np.clip(difference / theme.FULL_DIFFERENCE, -1, 1)
    title = f"{head_title(first)} − {head_title(second).lower()}"
    panel = Panel(cutout.scene, title, difference, tones, "+.2f", theme.DIFFERENCE_COLOURS)
    ticks = [f"−{theme.FULL_DIFFERENCE}", "0", f"+{theme.FULL_DIFFERENCE}"]
    return network_figure([panel], f"Layer {layer}", ("difference<br>in α", ticks))


def draw_pairs(
    first: Attention,
    second: Attention,
    layer: int,
    pairs: Sequence[tuple[int, int]],
    node: object = None,
) -> go.Figure:
    """Two models on one graph: the first's heads above their partners in the second."""
    panels = []
    for side, attention in enumerate((first, second)):
        source = attention.layer(layer)
        cutout = cut_out(first, source, node, like=first.layer(layer))
        panels += [
            _alpha_panel(
                cutout, source, source.head(pair[side]), f"{'AB'[side]}: head {pair[side]}"
            )
            for pair in pairs
        ]
    return network_figure(panels, f"Layer {layer}", _lift_scale(1), len(pairs))


def head_values(layer: LayerAttention, head: int | str) -> Array:
    if isinstance(head, str):
        require_choice("head", head, ("mean", "uniform"))
        return layer.uniform if head == "uniform" else layer.head(None)
    return layer.head(head)


def head_title(head: int | str) -> str:
    return {"mean": "Mean of heads", "uniform": "Uniform"}.get(str(head), f"Head {head}")


def cut_out(
    attention: Attention,
    layer: LayerAttention,
    node: object,
    hops: int = 1,
    direction: str = "received",
    colour: str = "class",
    like: LayerAttention | None = None,
) -> Cutout:
    """The whole graph, or a node's neighbourhood arranged as it is in the layer `like`."""
    require_choice("number of hops", hops, (1, 2))
    require_choice("direction", direction, ("received", "given"))
    graph, summed = attention.graph, np.empty(0, int)
    details: dict[str, Any]
    if node is None:
        overview = overview_of(graph)
        nodes, positions, edges = overview.nodes, overview.positions, overview.edges(layer)
        details = {"width": overview_width(len(nodes)), "note": overview.left_out(layer)}
    else:
        focus = graph.find(node)
        around = arrange(like or layer, focus, hops, direction)
        nodes, positions, edges = np.array(around.nodes), around.positions, around.edges(layer)
        note = f"Attention {direction} by {graph.names[focus]}."
        details = {
            "width": FOCUS_WIDTH / hops,
            "paired": hops > 1,
            "ring": around.ring,
            "note": note,
        }
        if around.others_at is not None:
            summed = np.setdiff1d(np.flatnonzero(ends(layer, direction)[0] == focus), edges)
            positions = np.vstack([positions, around.others_at])
    row_of = np.zeros(graph.num_nodes, int)
    row_of[nodes] = np.arange(len(nodes))
    pairs = np.column_stack([row_of[layer.senders[edges]], row_of[layer.receivers[edges]]])
    groups, looks = theme.node_looks(attention, colour)
    names, groups = [graph.names[at] for at in nodes], groups[nodes]
    if len(summed):
        pairs = np.vstack([pairs, (len(nodes), 0) if direction == "received" else (0, len(nodes))])
        names.append(f"{len(summed):,} others")
        groups, looks = (
            np.append(groups, len(looks)),
            [*looks, theme.Look("summed", theme.GREY, "square")],
        )
    scene = Scene(positions[: len(names)], names, groups, looks, pairs, **details)
    return Cutout(scene, edges, summed)


def _chosen_heads(
    layer: LayerAttention, heads: int | str | Iterable[int | str] | None
) -> list[int | str]:
    if heads is None:
        return list(range(min(layer.heads, MAX_PANELS)))
    chosen = list(heads) if isinstance(heads, Iterable) and not isinstance(heads, str) else [heads]
    if not 1 <= len(chosen) <= MAX_PANELS:
        raise GatvizError(f"Choose from 1 to {MAX_PANELS} heads, not {len(chosen)}.")
    return chosen


def _alpha_panel(
    cutout: Cutout,
    layer: LayerAttention,
    alpha: Array,
    title: str,
    min_alpha: float = 0.0,
    magnify: float = 1,
) -> Panel:
    values = cutout.values(alpha)
    tones = theme.lift_tone(values / cutout.values(layer.uniform), magnify)
    return Panel(
        cutout.scene, title, values, tones, ".2f" if magnify == 1 else ".3f", hide_below=min_alpha
    )


def _lift_scale(magnify: float) -> tuple[str, list[str]]:
    if not magnify >= 1:
        raise GatvizError(f"magnify must be at least 1, not {magnify!r}.")
    top = math.pow(theme.FULL_LIFT, 1 / magnify)
    title = "α against<br>an equal share" + (
        "" if magnify == 1 else f"<br>(magnified ×{magnify:g})"
    )
    return title, [f"{1 / top:.3g}×", "1×", f"{top:.3g}×"]
