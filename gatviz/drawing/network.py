"""Attention as an edge-weighted Plotly network."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.analysis.measures import one_graph
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, HasAttention, LayerAttention, attention_of
from gatviz.core.errors import GatvizError, require_choice, require_range
from gatviz.drawing import theme
from gatviz.drawing.geometry import SIZES, arrange, bond_strokes, ends, overview_width
from gatviz.drawing.layout import fit_to_square
from gatviz.drawing.overview import overview_of
from gatviz.drawing.scene import Panel, Scene
from gatviz.drawing.traces import Trace, network_figure, scale_trace
from gatviz.messages import tr

MAX_PANELS = SIZES["panels"]


@dataclass(frozen=True)
class Cutout:
    """A scene together with the layer's edges that it draws, and those that it sums."""

    scene: Scene
    layer: LayerAttention
    edges: Array
    summed: Array
    readout: "Cutout | None" = None

    def values(self, head: int | str) -> Array:
        alpha = head_values(self.layer, head).astype(float)
        shown = alpha[self.edges]
        return np.append(shown, alpha[self.summed].sum()) if len(self.summed) else shown

    def panel(self, head: int | str, title: str, min_alpha: float = 0, magnify: float = 1) -> Panel:
        values, equal = self.values(head), self.values("uniform")
        digits = digits_for(equal[list(self.scene.own)].min(initial=1)) + (magnify > 1)
        tones = theme.lift_tone(values / equal, magnify)
        halo = self.readout.panel(head, title, 0, magnify) if self.readout else None
        return Panel(self.scene, title, values, tones, digits, hide_below=min_alpha, halo=halo)

    def difference(self, first: int | str, second: int | str, title: str) -> Panel:
        """Of a read-out's heads, the halos; otherwise only the edges."""
        source = self.readout if self.readout and self.layer.is_readout else self
        values = source.values(first) - source.values(second)
        full = theme.round_up(np.abs(values).max(initial=0))
        panel = Panel(source.scene, title, values, values / full, digits_for(full), full)
        return (
            panel
            if source is self
            else replace(panel, scene=self.scene, values=values[:0], tones=values[:0], halo=panel)
        )


def digits_for(typical: float) -> int:
    """Decimals that give a number of this size two significant digits."""
    return max(2, math.ceil(-math.log10(typical) - 1e-6) + 1)


def draw(
    attention: Attention | HasAttention,
    layer: int = 0,
    heads: int | str | Iterable[int | str] | None = None,
    node: object = None,
    *,
    hops: int = 1,
    direction: str = "received",
    colour: Any = "class",
    min_alpha: float = 0.0,
    magnify: float = 1,
    positions: Any = None,
    graph: int | str | None = None,
    width: int | None = None,
    height: int | None = None,
    font_size: float | None = None,
) -> go.Figure:
    """Draw each head's network on one scale: an edge's width is α, its colour α against 1/d.

    Args:
        attention: An `Attention` or a `Run`.
        layer: Counted from 0. A read-out is the layer after the last.
        heads: Head numbers, "mean" and "uniform". By default all, up to 16.
        node: An id or a name to focus on, which also writes α on its edges.
        hops: 1 for the focus's neighbours, or 2 for theirs too.
        direction: "received" for whom the focus listens to; "given" for who listens to it.
        colour: "class", "prediction", "error" or "split"; or a value for each node, in the graph's
            order or as a dictionary.
        min_alpha: Hide edges that are weaker.
        magnify: Stretch the colours by this much, to show small differences.
        positions: An x and a y for each node, given as `colour` is.
        graph: Of a set, one graph's position or name. By default, one where heads differ.
        width: In pixels.
        height: In pixels.
        font_size: In pixels.

    >>> figure = gatviz.draw(run, heads=[0, "uniform"], node="Mr. Hi")
    >>> [title.text for title in figure.layout.annotations]
    ['<b>Head 0</b>', '<b>Uniform</b>']
    """
    attention, node = one_graph(attention_of(attention), graph, node)
    source = attention.layer(layer)
    for name, size, low in (
        ("width", width, 200),
        ("height", height, 200),
        ("font_size", font_size, 4),
    ):
        require_range(name, low if size is None else size, float(low), 50.0 * low)
    (cutout,) = cut_out(attention, [source], node, hops, direction, colour, positions)
    chosen = _chosen_heads(source, heads)
    panels = [cutout.panel(head, head_title(head), min_alpha, magnify) for head in chosen]
    notes = cutout.scene.hidden + [
        tr("Edges with α below {alpha} are hidden.", alpha=min_alpha)
    ] * (min_alpha > 0)
    if heads is None and source.heads > len(chosen):
        notes.append(
            tr("Showing {shown} of {count:head|heads}.", shown=len(chosen), count=source.heads)
        )
    title = _title(attention, attention.layer_title(layer), node, direction)
    notes = [
        *filter(None, [attention.verdict_on(0)] * attention.graph.predicts_graphs),
        how_to_read(cutout),
        *notes,
    ]
    return network_figure(panels, title, notes, lift_scale(magnify), None, width, height, font_size)


def how_to_read(cutout: Cutout) -> str:
    halos = tr("A halo's area is the read-out's α: that node's share of the prediction's input.")
    if cutout.layer.is_readout:
        return halos
    if cutout.scene.strokes is None:
        edges = tr(
            "An edge narrows from sender to receiver, and its width is α. A ring is a self-loop."
        )
    else:
        edges = tr(
            "Along a bond, a wedge's width is α, from its wide end to its tip. Self-loops are"
            " not drawn."
        )
    return f"{edges} {halos}" if cutout.readout else edges


def draw_layers(attention: Attention, node: object = None, hops: int = 1) -> go.Figure:
    """Layers down, heads across."""
    shown = attention.softmaxes if node is None else attention.layers
    most = max(layer.heads for layer in shown)
    columns, cutouts = min(MAX_PANELS // 2, most), cut_out(attention, shown, node, hops)
    panels = [
        cutout.panel(
            head,
            theme.plain(tr("{layer}, head {head}", layer=attention.layer_title(index), head=head)),
        )
        if head < cutout.layer.heads
        else None
        for index, cutout in enumerate(cutouts)
        for head in range(columns)
    ]
    notes = [how_to_read(cutouts[0]), *cutouts[0].scene.hidden]
    notes += [tr("Showing {shown} of {count:head|heads}.", shown=columns, count=most)] * (
        most > columns
    )
    return network_figure(
        panels, _title(attention, tr("All layers"), node), notes, lift_scale(1), columns
    )


def draw_difference(
    attention: Attention,
    layer: int,
    first: int | str,
    second: int | str,
    node: object = None,
    width: int | None = None,
    height: int | None = None,
) -> go.Figure:
    """The first head's α minus the second's: width is the size, colour the sign."""
    (cutout,) = cut_out(attention, [attention.layer(layer)], node)
    panel = cutout.difference(first, second, f"{head_title(first)} − {head_title(second).lower()}")
    full = panel.full_difference
    scale = scale_trace(
        theme.DIFFERENCE_COLOURS, tr("difference in α"), [f"−{full:g}", "0", f"+{full:g}"]
    )
    heading = _title(attention, attention.layer_title(layer), node)
    return network_figure([panel], heading, cutout.scene.hidden, scale, None, width, height)


def draw_pairs(
    first: Attention, second: Attention, layer: int, pairs: Sequence[Sequence[int]], node: object
) -> go.Figure:
    """Two models on one graph: the first's heads above their partners in the second."""
    cutouts = cut_out(first, [first.layer(layer), second.layer(layer)], node)
    panels = [
        cutout.panel(pair[side], tr("{run}: head {head}", run="AB"[side], head=pair[side]))
        for side, cutout in enumerate(cutouts)
        for pair in pairs
    ]
    title = _title(first, first.layer_title(layer), node)
    notes = [how_to_read(cutouts[0]), *cutouts[0].scene.hidden]
    return network_figure(panels, title, notes, lift_scale(1), len(pairs))


def _title(attention: Attention, part: str, node: object, direction: str = "received") -> str:
    shown = attention.graph.shown
    parts = [shown.title, *shown.graphs, part]
    if node is not None:
        name = shown.nodes[attention.graph.find(node)]
        if direction == "received":
            parts.append(tr("{name} listens to", name=name))
        else:
            parts.append(tr("{name} is heard by", name=name))
    return theme.plain(" · ".join(parts), 200)


def head_values(layer: LayerAttention, head: int | str) -> Array:
    if isinstance(head, str):
        require_choice("head", head, ("mean", "uniform"))
        return layer.uniform if head == "uniform" else layer.head(None)
    return layer.head(head)


def head_title(head: int | str) -> str:
    if head == "mean":
        return tr("Mean of heads")
    if head == "uniform":
        return tr("Uniform")
    return tr("Head {head}", head=head)


def cut_out(
    attention: Attention,
    layers: Sequence[LayerAttention],
    node: object,
    hops: int = 1,
    direction: str = "received",
    colour: Any = "class",
    positions: Any = None,
) -> list[Cutout]:
    """For each layer the whole graph, or a node's neighbourhood, with the nodes placed alike."""
    require_choice("number of hops", hops, (1, 2))
    require_choice("direction", direction, ("received", "given"))
    graph, colouring = attention.graph, theme.colouring(attention, colour)
    if node is not None and layers[0].is_readout:
        raise GatvizError("A read-out is over the whole graph, so it has no node to focus on.")
    if node is None:
        overview = overview_of(graph)
        nodes, places = overview.nodes, overview.positions
    else:
        around = arrange(layers, graph.find(node), hops, direction)
        nodes, places = np.array(around.nodes), around.positions
    if positions is not None:
        places = fit_to_square(theme.own_positions(graph, positions)[nodes])
    row_of = np.zeros(graph.num_nodes, int)
    row_of[nodes] = np.arange(len(nodes))
    names, cutouts = [graph.shown.nodes[at] for at in nodes], []
    for layer in layers:
        edges, summed = overview.edges(layer) if node is None else around.edges(layer), nodes[:0]
        pairs = np.column_stack([row_of[layer.senders[edges]], row_of[layer.receivers[edges]]])
        scene = Scene(places, names, colouring.of(nodes), pairs, overview_width(len(nodes)))
        halos = None
        if node is None:
            is_molecule = graph.bonds is not None and positions is None
            scene = replace(
                scene, hidden=list(filter(None, [overview.left_out(layer, attention.graph)]))
            )
            if is_molecule:
                scene = replace(scene, strokes=bond_strokes(graph), width=SIZES["bondWidth"])
            readout = layer if layer.is_readout else attention.readout
            if readout and readout.heads == layer.heads:
                halos = Cutout(replace(scene, own=()), readout, nodes, summed)
            # A molecule has no room for loops, and a read-out has only its halos.
            is_drawn = ((pairs[:, 0] != pairs[:, 1]) | (not is_molecule)) & (not layer.is_readout)
            edges = edges[is_drawn]
            scene = replace(scene, pairs=pairs[is_drawn], own=range(len(edges)))
        else:
            near = ends(layer, direction)[0]
            summed = np.setdiff1d(np.flatnonzero(near == nodes[0]), edges)
            scene = replace(
                scene,
                width=SIZES["focusWidth"] / (hops if direction == "received" else 3),
                paired=hops > 1,
                ring=around.ring,
                own=np.flatnonzero(near[edges] == nodes[0]).tolist(),
                hidden=[
                    tr(
                        "Each α is a share of its own receiver's attention,"
                        " so these do not sum to 1."
                    )
                ]
                * (direction == "given")
                + [
                    tr(
                        "The outer circle shows only the strongest {count:node|nodes}.",
                        count=SIZES["outer"],
                    )
                ]
                * around.is_capped,
            )
            if len(summed):
                scene = _with_rest(scene, len(summed), around.others_at, direction)
        cutouts.append(Cutout(scene, layer, edges, summed, halos))
    return cutouts


def _with_rest(scene: Scene, number: int, place: Array, direction: str) -> Scene:
    name, row = tr("{count:other|others}", count=number), len(scene.names)
    return replace(
        scene,
        positions=np.vstack([scene.positions, place]),
        names=[*scene.names, name],
        colouring=scene.colouring.and_one(theme.rest()),
        pairs=np.vstack([scene.pairs, (row, 0) if direction == "received" else (0, row)]),
        own=[*scene.own, len(scene.pairs)],
        has_rest=True,
        hidden=[
            *scene.hidden,
            tr("Every head's strongest are drawn; “{others}” sums the rest.", others=name),
        ],
    )


def _chosen_heads(
    layer: LayerAttention, heads: int | str | Iterable[int | str] | None
) -> list[int | str]:
    if heads is None:
        return list(range(min(layer.heads, MAX_PANELS)))
    chosen = list(heads) if isinstance(heads, Iterable) and not isinstance(heads, str) else [heads]
    if not 1 <= len(chosen) <= MAX_PANELS:
        raise GatvizError(
            "Choose from 1 to {max_panels} heads, not {count}.",
            max_panels=MAX_PANELS,
            count=len(chosen),
        )
    return chosen


def lift_scale(magnify: float) -> Trace:
    if not magnify >= 1:
        raise GatvizError("magnify must be at least 1, not {magnify!r}.", magnify=magnify)
    top = math.pow(theme.FULL_LIFT, 1 / magnify)
    title = (
        tr("α against an equal share")
        if magnify == 1
        else tr("against equal, magnified ×{times}", times=f"{magnify:g}")
    )
    return scale_trace(theme.LIFT_COLOURS, title, [f"{1 / top:.3g}×", "1×", f"{top:.3g}×"])
