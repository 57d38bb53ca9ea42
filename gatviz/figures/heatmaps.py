"""Attention as matrices. Rows are receivers and columns senders unless a figure says otherwise."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.analysis import measures
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.errors import GatvizError
from gatviz.drawing import theme
from gatviz.drawing.geometry import arrange
from gatviz.messages import tr
from gatviz.messages.quoting import shorten

MAX_MATRIX, MAX_CLASSES, MAX_NUMBERED_CELLS = 150, 40, 470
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
        cells.update(
            texttemplate="%{text}",
            textfont={"size": 15 if len(columns) < 10 else 11, "color": theme.INK},
        )
    cells.update(colorbar={"thickness": 12, "outlinewidth": 0})
    axes = [
        _axis(title, range(len(names)), names)
        for title, names in zip(titles, (rows, columns), strict=True)
    ]
    height = min(760, max(300, 130 + 30 * len(rows)))
    return go.Figure(
        cells, theme.chart_layout(height, yaxis=axes[0] | {"autorange": "reversed"}, xaxis=axes[1])
    )


def _axis(title: str, places: Sequence[float], names: Sequence[str]) -> dict[str, Any]:
    ticks = {
        "tickvals": list(places),
        "ticktext": [theme.plain(shorten(name, 24, 3)) for name in names],
    }
    return {
        "title": {"text": title, "standoff": 8},
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        **ticks,
    }


def _numbered(names: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """Rows' and columns' labels. Names too long to stand side by side are referred to by letter."""
    if sum(map(len, names)) <= 30:
        return names, names
    letters = [np.base_repr(at + 10, 36) if at < 26 else str(at) for at in range(len(names))]
    return [
        f"{shorten(name, 18, 3)} ({key})" for name, key in zip(names, letters, strict=True)
    ], letters


def formatted(values: Array, pattern: str) -> list[list[str]]:
    return [
        [format(value, pattern) if np.isfinite(value) else "" for value in row] for row in values
    ]


def senders_by_heads(attention: Attention, layer: int, node: object) -> go.Figure:
    """Every head's α for one receiver. Past the strongest senders, the rest are summed."""
    graph, source = attention.graph, attention.layer(layer)
    focus = graph.find(node)
    edges = source.received(focus)
    is_shown = np.isin(source.senders[edges], arrange([source], focus).nodes)
    shown, rest = edges[is_shown], edges[~is_shown]
    alpha, plain = source.alpha[shown], source.uniform[shown]
    names = [graph.shown.nodes[sender] for sender in source.senders[shown]]
    if len(rest):
        alpha = np.vstack([alpha, source.alpha[rest].sum(axis=0)])
        plain, names = (
            np.append(plain, source.uniform[rest].sum()),
            [*names, tr("{count:other|others}", count=len(rest))],
        )
    alpha = np.column_stack([alpha, plain])
    columns = [*map(str, range(source.heads)), tr("uniform")]
    tones = theme.lift_tone(alpha / plain[:, None])
    return heatmap(
        tones, formatted(alpha, ".3f"), names, columns, (tr("sender"), tr("head")), **_lift_scale()
    )


def class_attention(attention: Attention, layer: int, head: int | None) -> go.Figure:
    """The α that each class gives each class, with uniform's in brackets."""
    graph, source = attention.graph, attention.layer(layer)
    labels, names = (
        (graph.node_labels, graph.shown.classes)
        if graph.kinds is None
        else (graph.kinds, graph.kind_names)
    )
    if not len(names) or (graph.predicts_graphs and graph.kinds is None):
        raise GatvizError(
            "The nodes of {graph} have no classes or types to compare.", graph=graph.name
        )
    got, plain = (
        measures.class_to_class(labels, len(names), source, alpha)[:MAX_CLASSES, :MAX_CLASSES]
        for alpha in (source.head(head), source.uniform)
    )
    tones = theme.lift_tone(got / np.where(plain > 0, plain, np.nan))
    text = [
        [f"{a:.2f}<br>({b:.2f})" if b > 0 else "" for a, b in zip(*row, strict=True)]
        for row in zip(got, plain, strict=True)
    ]
    rows, columns = _numbered(names[:MAX_CLASSES])
    figure = heatmap(
        tones, text, rows, columns, (tr("receiver's class"), tr("sender's class")), **_lift_scale()
    )
    return figure.update_layout(height=480).update_traces(textfont_size=12 if len(names) < 8 else 9)


def preference_matrix(attention: Attention) -> go.Figure:
    """Each head's share of α on the known group, each element and each bond, against uniform's."""
    found = [measures.preferences(attention.graph, layer) for layer in attention.softmaxes]
    keys = list(dict.fromkeys(key for each in reversed(found) for key in each))
    if not keys:
        raise GatvizError(
            "The nodes of {graph} have no elements or types.", graph=attention.graph.name
        )
    names, shares, lifts = [], [], []
    for index, (layer, own) in enumerate(zip(attention.softmaxes, found, strict=True)):
        blank = np.full(layer.heads, np.nan), np.nan
        block = np.array([np.append(*own.get(key, blank)) for key in keys]).T
        names += [
            f"{attention.layer_title(index)}, {head}"
            for head in [*(tr("head {head}", head=at) for at in range(layer.heads)), tr("uniform")]
        ]
        shares.append(block)
        lifts.append(block / block[-1])
    columns = [
        tr("{name} bond", name=tr(name))
        if kind == "bond"
        else tr(name)
        if kind == "known"
        else name
        for kind, name in keys
    ]
    figure = heatmap(
        theme.lift_tone(np.vstack(lifts)),
        formatted(np.vstack(shares), ".2f"),
        names,
        columns,
        ("", ""),
        **_lift_scale(),
    )
    return (
        figure.update_traces(textfont_size=13)
        .update_xaxes(side="top")
        .update_layout(height=100 + 24 * len(names))
    )


def attention_matrix(attention: Attention, layer: int, head: int | None) -> go.Figure:
    """α with nodes ordered by class. In a large graph each cell pools a run of nodes."""
    graph, source = attention.graph, attention.layer(layer)
    colouring = theme.colouring(attention)
    groups, looks = colouring.groups, colouring.looks
    order = np.argsort(groups, kind="stable")
    size = min(graph.num_nodes, MAX_MATRIX)
    cell = np.argsort(order) * size // graph.num_nodes
    keys = cell[source.receivers] * size + cell[source.senders]
    totals = np.bincount(keys, source.head(head), size * size).reshape(size, size)
    values = np.where(totals > 0, totals / np.bincount(cell)[:, None], np.nan)
    # A square-root colour scale keeps the small values of a sparse matrix visible.
    bar = {
        "title": "α",
        "tickvals": [0, 0.1**0.5, 0.5**0.5, 1],
        "ticktext": ["0", "0.1", "0.5", "1"],
        "thickness": 12,
        "outlinewidth": 0,
    }
    cells = go.Heatmap(
        z=np.sqrt(values).astype(np.float32),
        customdata=values.astype(np.float32),
        hovertemplate="α = %{customdata:.3f}<extra></extra>",
        hoverongaps=False,
        colorscale=[[0, "rgba(232,89,12,0.15)"], [1, theme.ORANGE]],
        zmin=0,
        zmax=1,
        colorbar=bar,
    )
    present = np.unique(groups)[:MAX_CLASSES]
    middles = [float(cell[groups == group].mean()) for group in present]
    names, letters = _numbered([looks[group].name for group in present])
    rows = _axis(tr("receiver"), middles, names) | {"autorange": "reversed"}
    figure = go.Figure(
        cells, theme.chart_layout(480, yaxis=rows, xaxis=_axis(tr("sender"), middles, letters))
    )
    line = {"type": "line", "line": {"color": theme.GREY, "width": 0.5}}
    borders = [cell[groups == group].min() - 0.5 for group in present[1:]]
    return figure.update_layout(
        shapes=[line | {"x0": at, "x1": at, "y0": -0.5, "y1": size - 0.5} for at in borders]
        + [line | {"y0": at, "y1": at, "x0": -0.5, "x1": size - 0.5} for at in borders]
    )


def head_distance(attention: Attention, layer: int) -> go.Figure:
    """The Jensen–Shannon distance between every two heads, on a scale that ends at the largest."""
    distances = measures.head_distances(attention.layer(layer))
    heads, full = [str(head) for head in range(len(distances))], np.nan_to_num(distances).max()
    bar = {
        "title": tr("distance"),
        "tickvals": [0, full],
        "ticktext": ["0", tr("{value:.2g} (largest)", value=full)],
    }
    scale = {"colorscale": SEQUENTIAL, "zmin": 0, "zmax": full or 1, "colorbar": bar}
    figure = heatmap(
        distances, formatted(distances, ".2g"), heads, heads, (tr("head"), tr("head")), **scale
    )
    return figure.update_traces(textfont_size=15 if len(heads) < 7 else 12)
