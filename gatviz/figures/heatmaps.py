"""Attention as matrices. Rows are receivers and columns senders unless a figure says otherwise."""

from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.analysis import measures
from gatviz.analysis.own_values import PerEdge, PerNode, own_groups
from gatviz.analysis.preferences import AMONG_THOSE_WITH_ONE, Family, SenderKind, preferences
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention, lift
from gatviz.core.errors import GatvizError
from gatviz.drawing import theme
from gatviz.drawing.geometry import arrange
from gatviz.messages import tr
from gatviz.messages.quoting import shorten

MAX_MATRIX = 150  # cells along one side
MAX_CLASSES = 40
MAX_NUMBERED_CLASSES = 8
MAX_NUMBERED_CELLS = 470
MAX_LETTERS_ACROSS = 30  # in all the columns' names together
THIN_BAR = {"thickness": 12, "outlinewidth": 0}
# Translucent, so that the page's own text colour reads on them in both themes.
DIVERGING = [
    [0, "rgba(47,126,216,0.8)"],
    [0.5, "rgba(154,160,170,0.12)"],
    [1, "rgba(232,89,12,0.85)"],
]
SEQUENTIAL = [[0, "rgba(154,160,170,0.1)"], [1, "rgba(232,89,12,0.85)"]]


def _lift_scale() -> dict[str, Any]:
    bar = {
        "title": tr("against<br>uniform"),
        "tickvals": [-1, 0, 1],
        "ticktext": ["¼×", "1×", "4×"],
    }
    return {"colorscale": DIVERGING, "zmin": -1, "zmax": 1, "colorbar": bar}


def heatmap(
    colours: Array,
    text: Sequence[Sequence[str]],
    rows: Sequence[str],
    columns: Sequence[str],
    titles: tuple[str, str],
    **scale: Any,
) -> go.Figure:
    """Cells are placed by position, since names may repeat or look like numbers."""
    cells = go.Heatmap(z=colours, text=text, hoverinfo="text", xgap=2, ygap=2, **scale)
    if colours.size <= MAX_NUMBERED_CELLS:
        font_size = 15 if len(columns) < 10 else 11
        cells.update(texttemplate="%{text}", textfont={"size": font_size, "color": theme.INK})
    cells.update(colorbar=THIN_BAR)
    row_title, column_title = titles
    down = _axis(row_title, range(len(rows)), rows) | {"autorange": "reversed"}
    across = _axis(column_title, range(len(columns)), columns)
    height = min(760, max(300, 130 + 30 * len(rows)))
    return go.Figure(cells, theme.chart_layout(height, xaxis=across, yaxis=down))


def _axis(title: str, places: Sequence[float], names: Sequence[str]) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8},
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        "tickvals": list(places),
        "ticktext": [theme.plain(shorten(name, length=24, tail=3)) for name in names],
    }


def _row_and_column_labels(names: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """Names too long to stand side by side are referred to by letter, and past Z by number."""
    if sum(map(len, names)) <= MAX_LETTERS_ACROSS:
        return names, names
    rows = []
    columns = []
    for index, name in enumerate(names):
        key = ascii_uppercase[index] if index < len(ascii_uppercase) else str(index)
        rows.append(f"{shorten(name, length=18, tail=3)} ({key})")
        columns.append(key)
    return rows, columns


def formatted(values: Array, pattern: str) -> list[list[str]]:
    """Each cell's text. What is not finite is blank, and what rounds to zero has no sign."""
    return [
        [f"{value:z{pattern}}" if np.isfinite(value) else "" for value in row] for row in values
    ]


def senders_by_heads(attention: Attention, layer: int, node: object) -> go.Figure:
    """Every head's α for one receiver. Past the strongest senders, the rest are summed."""
    graph = attention.graph
    source = attention.layer(layer)
    focus = graph.find(node)
    edges = source.received(focus)
    is_shown = np.isin(source.senders[edges], arrange([source], focus).nodes)
    shown = edges[is_shown]
    rest = edges[~is_shown]
    names = [graph.shown.nodes[sender] for sender in source.senders[shown]]
    if len(rest):
        names.append(tr("{count:other|others}", count=len(rest)))

    def column(by_edge: Array) -> Array:
        return np.append(by_edge[shown], by_edge[rest].sum()) if len(rest) else by_edge[shown]

    plain = column(source.uniform)
    heads = range(source.heads)
    values = np.column_stack([*(column(source.head(head)) for head in heads), plain])
    equal = np.column_stack([*(column(source.equal_share(head)) for head in heads), plain])
    columns = [*map(str, heads), tr("uniform")]
    tones = theme.lift_tone(lift(values, equal))
    titles = tr("sender"), tr("head")
    return heatmap(tones, formatted(values, ".3f"), names, columns, titles, **_lift_scale())


def class_attention(attention: Attention, layer: int, head: int | None) -> go.Figure:
    """The α that each class, or type, gives each other, with uniform's in brackets."""
    graph = attention.graph
    source = attention.layer(layer)
    if graph.kinds is None:
        labels = graph.node_labels
        names = () if graph.predicts_graphs else graph.shown.classes
    else:
        labels = graph.kinds
        names = graph.shown.kinds
    if not len(names):
        raise GatvizError(
            "The nodes of {graph} have no classes or types to compare.", graph=graph.name
        )
    shown = np.s_[:MAX_CLASSES, :MAX_CLASSES]
    by_edge = source.head(head) if source.is_normalised else source.as_shares(source.head(head))
    shares = measures.class_to_class(labels, len(names), source, by_edge)[shown]
    plain = measures.class_to_class(labels, len(names), source, source.plain_shares)[shown]
    tones = theme.lift_tone(shares / np.where(plain > 0, plain, np.nan))
    text = [list(map(_beside_plain, *row)) for row in zip(shares, plain, strict=True)]
    names = names[:MAX_CLASSES]
    titles = tr("receiver's class"), tr("sender's class")
    if graph.is_text:
        titles = tr("receiver"), tr("sender")
    if len(names) <= MAX_NUMBERED_CLASSES:
        figure = heatmap(tones, text, *_row_and_column_labels(names), titles, **_lift_scale())
        return figure.update_traces(textfont_size=12).update_layout(height=480)
    # The cells are too small for numbers, so these go to the hover, with the two names.
    hover = [
        [
            theme.plain(f"{sender} → {receiver}: ") + cell
            for sender, cell in zip(names, row, strict=True)
        ]
        for receiver, row in zip(names, text, strict=True)
    ]
    figure = heatmap(tones, hover, names, names, titles, hoverongaps=False, **_lift_scale())
    figure.update_traces(texttemplate=None)
    figure.update_xaxes(tickangle=-90, tickfont_size=12).update_yaxes(tickfont_size=12)
    return figure.update_layout(height=540)


def _beside_plain(share: float, plain: float) -> str:
    return f"{share:.2f}<br>({plain:.2f})" if plain > 0 else ""


def preference_matrix(
    attention: Attention, node_groups: PerNode | None = None, edge_groups: PerEdge | None = None
) -> go.Figure:
    """Each head's share of α on each kind of sender or edge, against uniform's."""
    graph = attention.graph
    own = own_groups(attention, node_groups, edge_groups)
    by_layer = [preferences(graph, layer, own) for layer in attention.softmaxes]
    kinds = list(dict.fromkeys(kind for found in reversed(by_layer) for kind in found))
    if not kinds:
        raise GatvizError("{graph} has no elements, types or relations.", graph=graph.name)
    families = list(dict.fromkeys(kind.family for kind in kinds))
    kinds.sort(key=lambda kind: families.index(kind.family))
    rows = []
    shares = []
    lifts = []
    for index, layer in enumerate(attention.softmaxes):
        # A row for each head, then one for a plain average.
        heads = [tr("head {head}", head=head) for head in range(layer.heads)] + [tr("uniform")]
        block = np.full((len(heads), len(kinds)), np.nan)
        for kind, share in by_layer[index].items():
            block[:, kinds.index(kind)] = [*share.heads, share.plain]
        rows += [f"{attention.layer_title(index)}, {head}" for head in heads]
        shares.append(block)
        lifts.append(block / np.where(block[-1] > 0, block[-1], np.nan))
    tones = theme.lift_tone(np.vstack(lifts))
    text = formatted(np.vstack(shares), ".2f")
    columns = [_kind_title(kind) for kind in kinds]
    figure = heatmap(tones, text, rows, columns, ("", _how_they_add_up(families)), **_lift_scale())
    for at, (kind, following) in enumerate(pairwise(kinds)):
        if kind.family != following.family:
            figure.add_vline(at + 0.5, line={"color": theme.GREY, "width": 2})
    figure.update_traces(textfont_size=13)
    figure.update_xaxes(side="top")
    return figure.update_layout(height=130 + 24 * len(rows))


def preferences_by_head(attention: Attention, layer: int) -> go.Figure:
    """One layer of `preference_matrix`, turned so that many kinds fit a narrow page."""
    source = attention.layer(layer)
    found = preferences(attention.graph, source)
    shares = np.array([[*share.heads, share.plain] for share in found.values()])
    plain = shares[:, [-1]]
    tones = theme.lift_tone(shares / np.where(plain > 0, plain, np.nan))
    rows = [_kind_title(kind) for kind in found]
    columns = [*map(str, range(source.heads)), tr("uniform")]
    figure = heatmap(
        tones, formatted(shares, ".2f"), rows, columns, ("", tr("head")), **_lift_scale()
    )
    for at, (kind, following) in enumerate(pairwise(found)):
        if kind.family != following.family:
            figure.add_hline(at + 0.5, line={"color": theme.GREY, "width": 2})
    figure.update_traces(textfont_size=13)
    figure.update_xaxes(side="top")
    return figure.update_layout(height=max(240, 110 + 24 * len(rows)))


def _how_they_add_up(families: list[Family]) -> str:
    if any(family in AMONG_THOSE_WITH_ONE for family in families):
        return tr("each among the receivers that have one, so a row does not add up to 1")
    if len(families) > 1:
        return tr("each block of a row adds up to 1")
    return tr("a row adds up to 1")


def _kind_title(kind: SenderKind) -> str:
    if kind.name is None:
        return tr("no relation") if kind.family == "relation" else tr("no group")
    if kind.family == "bond":
        return tr("{name} bond", name=tr(kind.name))
    if kind.family in ("known", "word"):
        return tr(kind.name)
    return kind.name


def attention_matrix(attention: Attention, layer: int, head: int | None) -> go.Figure:
    """α with nodes ordered by class, or words as written. A large graph's cells pool nodes."""
    source = attention.layer(layer)
    graph = attention.graph
    if graph.is_text and graph.num_nodes <= MAX_MATRIX:
        return _word_matrix(graph.shown.nodes, source, head)
    colouring = theme.colouring(attention)
    size = min(source.num_nodes, MAX_MATRIX)
    rank = np.argsort(np.argsort(colouring.groups, kind="stable"))
    place = rank * size // source.num_nodes  # each node's row, which is also its column
    cells = place[source.receivers] * size + place[source.senders]
    totals = np.bincount(cells, source.head(head), size * size).reshape(size, size)
    nodes_in_row = np.bincount(place)[:, None]
    values = np.where(totals > 0, totals / nodes_in_row, np.nan)

    groups = np.unique(colouring.groups)[:MAX_CLASSES]
    places_by_group = [place[colouring.groups == group] for group in groups]
    middles = [float(places.mean()) for places in places_by_group]
    rows, columns = _row_and_column_labels([colouring.looks[group].name for group in groups])
    down = _axis(tr("receiver"), middles, rows) | {"autorange": "reversed"}
    across = _axis(tr("sender"), middles, columns)
    borders = [places.min() - 0.5 for places in places_by_group[1:]]
    layout = theme.chart_layout(480, xaxis=across, yaxis=down)
    top = 1.0 if source.is_normalised else float(np.nan_to_num(values).max()) or 1.0
    figure = go.Figure(_matrix_cells(values, top), layout)
    return figure.update_layout(shapes=_grid(borders, size))


def _word_matrix(words: Sequence[str], layer: LayerAttention, head: int | None) -> go.Figure:
    values = np.full((len(words), len(words)), np.nan)
    values[layer.receivers, layer.senders] = layer.head(head)
    down = _axis(tr("receiver"), range(len(words)), words) | {"autorange": "reversed"}
    across = _axis(tr("sender"), range(len(words)), words)
    layout = theme.chart_layout(max(480, 16 * len(words)), xaxis=across, yaxis=down)
    return go.Figure(_matrix_cells(values, top=max(1.0, float(np.nanmax(values)))), layout)


def _matrix_cells(alpha: Array, top: float) -> go.Heatmap:
    """A square-root colour scale keeps the small values of a sparse matrix visible."""
    ticks = [0, 0.1, 0.5, 1]
    bar = {
        "title": "α",
        "tickvals": [tick**0.5 for tick in ticks],
        "ticktext": [f"{tick * top:.3g}" for tick in ticks],
    }
    return go.Heatmap(
        z=np.sqrt(alpha / top).astype(np.float32),
        customdata=alpha.astype(np.float32),
        hovertemplate="α = %{customdata:.3f}<extra></extra>",
        hoverongaps=False,
        colorscale=[[0, "rgba(232,89,12,0.15)"], [1, theme.ORANGE]],
        zmin=0,
        zmax=1,
        colorbar=bar | THIN_BAR,
    )


def _grid(borders: list[float], size: int) -> list[dict[str, Any]]:
    line = {"type": "line", "line": {"color": theme.GREY, "width": 0.5}}
    upright = [line | {"x0": at, "x1": at, "y0": -0.5, "y1": size - 0.5} for at in borders]
    level = [line | {"y0": at, "y1": at, "x0": -0.5, "x1": size - 0.5} for at in borders]
    return upright + level


def head_distance(attention: Attention, layer: int) -> go.Figure:
    """The Jensen–Shannon distance between every two heads, on a scale that ends at the largest."""
    distances = measures.head_distances(attention.layer(layer))
    heads = [str(head) for head in range(len(distances))]
    largest = np.nan_to_num(distances).max()
    bar = {
        "title": tr("distance"),
        "tickvals": [0, largest],
        "ticktext": ["0", tr("{value:.2g} (largest)", value=largest)],
    }
    figure = heatmap(
        distances,
        formatted(distances, ".2g"),
        rows=heads,
        columns=heads,
        titles=(tr("head"), tr("head")),
        colorscale=SEQUENTIAL,
        zmin=0,
        zmax=largest or 1,
        colorbar=bar,
    )
    return figure.update_traces(textfont_size=15 if len(heads) < 7 else 12)
