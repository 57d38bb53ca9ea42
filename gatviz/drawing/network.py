"""Attention as an edge-weighted Plotly network."""

import math
from collections.abc import Iterable, Sequence

import plotly.graph_objects as go

from gatviz.analysis.measures import one_graph
from gatviz.analysis.own_values import PerEdge, PerNode, own_scores
from gatviz.core.attention import Attention, HasAttention, attention_of
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import GatvizError, require_range
from gatviz.drawing import theme
from gatviz.drawing.cutout import Cutout, Head, cut_out
from gatviz.drawing.scene import Panel
from gatviz.drawing.scores import ScorePanel
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.templates import Trace
from gatviz.drawing.traces import network_figure, scale_trace
from gatviz.drawing.weights import sums_note
from gatviz.messages import tr

MAX_PANELS = SIZES["panels"]
MAX_HEADS_ACROSS = MAX_PANELS // 2  # where each layer has a row
MAX_TITLE_LENGTH = 200
SIZE_RANGES = {"width": (200.0, 10_000.0), "height": (200.0, 10_000.0), "font_size": (4.0, 200.0)}


def draw(
    attention: Attention | HasAttention,
    layer: int = 0,
    heads: int | str | Iterable[int | str] | None = None,
    node: object = None,
    *,
    hops: int = 1,
    direction: str = "received",
    colour: str | PerNode = "class",
    min_alpha: float = 0.0,
    magnify: float = 1,
    positions: PerNode | None = None,
    layout: str = "arcs",
    graph: int | str | None = None,
    title: str | None = None,
    edge_scores: PerEdge | None = None,
    score_name: str | None = None,
    width: int | None = None,
    height: int | None = None,
    font_size: float | None = None,
) -> go.Figure:
    """Draw each head's network on one scale: an edge's width is α, its colour α against uniform.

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
        layout: Of a sentence: "arcs" over its words on a line, or "network" as for any graph.
        graph: Of a set, one graph's position or name. By default, one where heads differ.
        title: In place of the computed one. It is shown as it is, with no markup.
        edge_scores: Your own number for each edge, drawn beside the heads on a scale of its own:
            one for each column of the input's edge_index, or a dictionary by (sender, receiver).
        score_name: The title of that panel.
        width: In pixels.
        height: In pixels.
        font_size: In pixels.

    >>> figure = gatviz.draw(run, heads=[0, "uniform"], node="Mr. Hi")
    >>> [title.text for title in figure.layout.annotations]
    ['<b>Head 0</b>', '<b>Uniform</b>']
    """
    attention, node = one_graph(attention_of(attention), graph, node)
    source = attention.layer(layer)
    _require_sizes(width=width, height=height, font_size=font_size)
    scores = _score_panel(attention, source, edge_scores, score_name)
    layers = [source, scores.layer] if scores else [source]
    cutouts = cut_out(attention, layers, node, hops, direction, colour, positions, layout)
    cutout = cutouts[0]
    chosen = _chosen_heads(source, heads)
    panels = [cutout.panel(head, head_title(head), min_alpha, magnify) for head in chosen]

    notes = [how_to_read(cutout), *_caveats(cutout)]
    if attention.graph.predicts_graphs:
        notes.insert(0, attention.verdict_on(0))
    if min_alpha > 0:
        notes.append(tr("Edges with α below {alpha} are hidden.", alpha=min_alpha))
    if heads is None and source.heads > len(chosen):
        notes.append(_showing_heads(len(chosen), source.heads))
    if scores:
        panels.append(scores.panel(cutouts[1]))
        notes += scores.notes()
    if title is None:
        heading = _title(attention, attention.layer_title(layer), node, direction)
    else:
        heading = theme.plain(str(title), MAX_TITLE_LENGTH)
    return network_figure(
        panels, heading, notes, lift_scale(magnify), width=width, height=height, font_size=font_size
    )


def draw_layers(attention: Attention, node: object = None, hops: int = 1) -> go.Figure:
    """Layers down, heads across."""
    layers = attention.softmaxes if node is None else attention.layers
    most_heads = max(layer.heads for layer in layers)
    columns = min(MAX_HEADS_ACROSS, most_heads)
    cutouts = cut_out(attention, layers, node, hops)
    panels: list[Panel | None] = []
    for index, cutout in enumerate(cutouts):
        for head in range(columns):
            name = tr("{layer}, head {head}", layer=attention.layer_title(index), head=head)
            has_head = head < cutout.layer.heads
            panels.append(cutout.panel(head, theme.plain(name)) if has_head else None)

    notes = [how_to_read(cutouts[0]), *cutouts[0].scene.hidden]
    for index, layer in enumerate(layers):
        if not layer.is_normalised:
            notes.append(f"{attention.layer_title(index)}: {sums_note(layer)}")
    if most_heads > columns:
        notes.append(_showing_heads(columns, most_heads))
    title = _title(attention, tr("All layers"), node)
    return network_figure(panels, title, notes, lift_scale(), columns)


def draw_difference(
    attention: Attention,
    layer: int,
    first: Head,
    second: Head,
    node: object = None,
    width: int | None = None,
    height: int | None = None,
) -> go.Figure:
    """The first head's α minus the second's: width is the size, colour the sign."""
    (cutout,) = cut_out(attention, [attention.layer(layer)], node)
    panel = cutout.difference(first, second, f"{head_title(first)} − {head_title(second).lower()}")
    ticks = [f"−{panel.full_difference:g}", "0", f"+{panel.full_difference:g}"]
    scale = scale_trace(theme.DIFFERENCE_COLOURS, tr("difference in α"), ticks)
    title = _title(attention, attention.layer_title(layer), node)
    return network_figure([panel], title, _caveats(cutout), scale, width=width, height=height)


def draw_pairs(
    first: Attention, second: Attention, layer: int, pairs: Sequence[Sequence[int]], node: object
) -> go.Figure:
    """Two models on one graph: the first's heads above their partners in the second."""
    above, below = cut_out(first, [first.layer(layer), second.layer(layer)], node)
    panels = [
        *(above.panel(head, tr("{run}: head {head}", run="A", head=head)) for head, _ in pairs),
        *(below.panel(head, tr("{run}: head {head}", run="B", head=head)) for _, head in pairs),
    ]
    title = _title(first, first.layer_title(layer), node)
    notes = [how_to_read(above), *dict.fromkeys([*_caveats(above), *_caveats(below)])]
    return network_figure(panels, title, notes, lift_scale(), columns=len(pairs))


def _score_panel(
    attention: Attention, layer: LayerAttention, given: PerEdge | None, name: str | None
) -> ScorePanel | None:
    if given is None:
        if name is not None:
            raise GatvizError("score_name names the panel of edge_scores, which is not given.")
        return None
    title = tr("Edge scores") if name is None else str(name)
    return ScorePanel(layer, own_scores(attention, layer, given), title)


def _caveats(cutout: Cutout) -> list[str]:
    """What the drawing leaves out, and whether its edges' or halos' weights do not sum to 1."""
    layers = [cutout.layer, cutout.readout.layer] if cutout.readout else [cutout.layer]
    about_sums = [sums_note(layer) for layer in layers if not layer.is_normalised]
    return [*cutout.scene.hidden, *dict.fromkeys(about_sums)]


def _require_sizes(**sizes: float | None) -> None:
    for name, size in sizes.items():
        if size is not None:
            require_range(name, size, *SIZE_RANGES[name])


def _chosen_heads(layer: LayerAttention, heads: Head | Iterable[Head] | None) -> list[Head]:
    if heads is None:
        return list(range(min(layer.heads, MAX_PANELS)))
    if isinstance(heads, str) or not isinstance(heads, Iterable):
        return [heads]
    chosen = list(heads)
    if not 1 <= len(chosen) <= MAX_PANELS:
        raise GatvizError(
            "Choose from 1 to {max_panels} heads, not {count}.",
            max_panels=MAX_PANELS,
            count=len(chosen),
        )
    return chosen


def _title(attention: Attention, part: str, node: object, direction: str = "received") -> str:
    shown = attention.graph.shown
    parts = [shown.title, *shown.graphs, part]
    if node is not None:
        name = shown.nodes[attention.graph.find(node)]
        if direction == "received":
            parts.append(tr("{name} listens to", name=name))
        else:
            parts.append(tr("{name} is heard by", name=name))
    return theme.plain(" · ".join(parts), MAX_TITLE_LENGTH)


def head_title(head: Head) -> str:
    if head == "mean":
        return tr("Mean of heads")
    if head == "uniform":
        return tr("Uniform")
    return tr("Head {head}", head=head)


def _showing_heads(shown: int, count: int) -> str:
    return tr("Showing {shown} of {count:head|heads}.", shown=shown, count=count)


def how_to_read(cutout: Cutout) -> str:
    halos = tr("A halo's area is the read-out's α: that node's share of the prediction's input.")
    if cutout.layer.is_readout:
        return halos
    if cutout.scene.words:
        edges = tr(
            "An arc narrows from sender to receiver, and its width is α. A ring is a word's"
            " attention to itself."
        )
    elif not cutout.scene.is_molecule:
        edges = tr(
            "An edge narrows from sender to receiver, and its width is α. A ring is a self-loop."
        )
    else:
        edges = tr(
            "An arrow beside a bond points from sender to receiver, and its width is α. Self-loops"
            " are not drawn."
        )
    return f"{edges} {halos}" if cutout.readout else edges


def lift_scale(magnify: float = 1) -> Trace:
    if not magnify >= 1:  # which is also true of NaN
        raise GatvizError("magnify must be at least 1, not {magnify!r}.", magnify=magnify)
    if magnify == 1:
        title = tr("α against an equal share")
    else:
        title = tr("against equal, magnified ×{times}", times=f"{magnify:g}")
    top = math.pow(SIZES["fullLift"], 1 / magnify)
    return scale_trace(theme.LIFT_COLOURS, title, [f"{1 / top:.3g}×", "1×", f"{top:.3g}×"])
