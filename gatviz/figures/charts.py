"""Ordinary charts of training and of attention."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from gatviz.analysis import measures
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import lift
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.drawing import theme
from gatviz.drawing.overview import overview_of
from gatviz.messages import tr

MAX_BARS = 24
MAX_CURVE_POINTS = 600
MAX_DOTS = 5000
CROWDED_DOTS = 500  # from this many, they are drawn smaller
LEGEND_HEIGHT_PER_LOOK = 6  # about four stand in a row
ROOM_FOR_NUMBERS = 0.35  # at each end of some bars, as a share of their span
ENTROPY_BINS = 20
PERCENT = {"range": [0, 1.03], "tickformat": ".0%"}


def training_curves(history: Array, score_name: str, best_epoch: int | None = None) -> go.Figure:
    """Loss and score by epoch, from rows of `Run.history`."""
    points = min(len(history), MAX_CURVE_POINTS)
    rows = np.unique(np.linspace(0, len(history) - 1, points).astype(int))
    train_loss, train_score, validation_loss, validation_score = history[rows].T

    def curve(values: Array, name: str, colour: str, is_loss: bool) -> go.Scatter:
        return go.Scatter(
            x=rows + 1,
            y=values,
            mode="lines",
            name=name,
            line_color=colour,
            legendgroup=name,
            showlegend=is_loss,
            xaxis="x" if is_loss else "x2",
            yaxis="y" if is_loss else "y2",
        )

    traces = [
        curve(train_loss, tr("training"), theme.GREY, is_loss=True),
        curve(validation_loss, tr("validation"), theme.BLUE, is_loss=True),
        curve(train_score, tr("training"), theme.GREY, is_loss=False),
        curve(validation_score, tr("validation"), theme.BLUE, is_loss=False),
    ]
    scores: dict[str, Any] = {
        "title": tr(score_name),
        "anchor": "x2",
        "side": "right",
        "rangemode": "tozero",
    }
    if score_name == "accuracy":
        scores |= PERCENT
    layout = theme.chart_layout(
        300,
        xaxis={"domain": [0, 0.47], "title": tr("epoch")},
        xaxis2={"domain": [0.53, 1], "title": tr("epoch"), "anchor": "y2"},
        yaxis={"title": tr("loss"), "rangemode": "tozero"},
        yaxis2=scores,
    )
    if best_epoch:
        layout["shapes"] = [_kept_line(best_epoch, "x"), _kept_line(best_epoch, "x2")]
    return go.Figure(traces, layout)


def _kept_line(epoch: int, axis: str) -> dict[str, Any]:
    return {
        "type": "line",
        "xref": axis,
        "x0": epoch,
        "x1": epoch,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"dash": "dot", "color": theme.ORANGE},
        "name": tr("weights kept"),
        "showlegend": axis == "x",
    }


def _row_axis(names: list[str]) -> dict[str, Any]:
    """Bars are placed by position, from the top, since names may repeat or look like numbers."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "autorange": "reversed",
        "automargin": True,
    }


def sender_bars(attention: Attention, layer: int, head: int | None, node: object) -> go.Figure:
    """A node's strongest senders, sorted, against the uniform line."""
    graph = attention.graph
    source = attention.layer(layer)
    edges = source.received(graph.find(node))
    alpha = source.head(head)
    shown = edges[np.argsort(-alpha[edges], kind="stable")[:MAX_BARS]]
    equal = source.equal_share(head)[shown]
    tones = theme.lift_tone(lift(alpha[shown], equal))
    bars = go.Bar(
        x=alpha[shown],
        orientation="h",
        marker_color=[theme.tone_colour(tone) for tone in tones.tolist()],
        texttemplate="%{x:.3f}",
        hoverinfo="skip",
    )
    names = [theme.plain(graph.shown.nodes[sender], 24) for sender in source.senders[shown]]
    layout = theme.chart_layout(110 + 26 * len(names), xaxis={"title": "α"}, yaxis=_row_axis(names))
    figure = go.Figure(bars, layout)
    figure.add_vline(
        float(equal[0]) if len(edges) else 1, line_dash="dash", annotation_text=tr("uniform")
    )
    return figure


def entropy_histogram(attention: Attention, layer: int) -> go.Figure:
    """Each head's entropy over receivers, beside uniform attention's, which is always 1."""
    source = attention.layer(layer)
    entropy = measures.entropy_by_node(source)[source.degree > 1].clip(0, 1)
    bins = np.linspace(0, 1, ENTROPY_BINS + 1)
    centres = (bins[:-1] + bins[1:]) / 2
    uniform = go.Bar(
        x=centres[-1:],
        y=[1],
        width=1 / ENTROPY_BINS,
        name=tr("uniform"),
        marker_color=theme.GREY,
        opacity=0.4,
    )
    layout = theme.chart_layout(
        xaxis={"title": tr("entropy (0 one sender, 1 a plain average)"), "range": [0, 1]},
        yaxis={"title": tr("receivers"), "tickformat": ".0%"},
    )
    figure = go.Figure(uniform, layout)
    for head, values in enumerate(entropy.T):
        counts, _ = np.histogram(values, bins)
        shares = counts / max(1, len(values))
        # A stepped line, carried on to both ends of the axis.
        figure.add_scatter(
            x=[0, *centres, 1],
            y=np.pad(shares, 1, "edge"),
            mode="lines",
            name=tr("head {head}", head=head),
            line={"color": theme.series_colour(head), "shape": "hvh"},
        )
    return figure


def _dots(
    graph: Graph, points: Array, colouring: theme.Colouring, focus: int | None
) -> list[go.Scatter]:
    """Examples by their look, and a ring on the focus. `customdata` is an example's number."""
    names = graph.shown.examples
    shown = _dotted_examples(graph)
    size = 9 if len(shown) < CROWDED_DOTS else 5
    traces = []
    for group in np.unique(colouring.groups[shown]):
        examples = shown[colouring.groups[shown] == group]
        look = colouring.looks[group]
        marker: dict[str, Any] = {"color": look.colour, "symbol": look.symbol, "size": size}
        if look.span:
            marker |= theme.value_scale(look)
            marker["color"] = colouring.values[examples]
        dots = go.Scatter(
            x=points[examples, 0],
            y=points[examples, 1],
            marker=marker,
            name=theme.plain(look.name, 30),
            hovertext=[theme.plain(names[example]) for example in examples],
            customdata=examples.tolist(),
            showlegend=not look.span,
        )
        traces.append(dots)
    if focus is not None:
        ring = {"symbol": "circle-open", "size": 22, "color": theme.ORANGE, "line": {"width": 4}}
        x, y = points[[focus]].T
        traces.append(go.Scatter(x=x, y=y, marker=ring, name=tr("focus")))
    for trace in traces:
        trace.update(mode="markers", hoverinfo="text+name", legendgroup=trace.name)
    return traces


def _dotted_examples(graph: Graph) -> Array:
    if not graph.is_set:
        return overview_of(graph).nodes
    examples = len(graph.split)
    return np.arange(0, examples, 1 + examples // MAX_DOTS)


def embedding_scatter(
    attention: Attention, planes: list[tuple[Array, float]], focus: int | None
) -> go.Figure:
    """The overview's nodes after each layer, or a set's graphs after the read-out.

    Each of `planes` has the points, and the share of the variance that they keep.
    """
    graph = attention.graph
    colouring = theme.example_colouring(attention, "class")
    titles = [_plane_title(graph, layer, kept) for layer, (_, kept) in enumerate(planes)]
    figure = make_subplots(cols=len(planes), subplot_titles=titles, horizontal_spacing=0.04)
    for column, (points, _) in enumerate(planes, start=1):
        for dots in _dots(graph, points, colouring, focus):
            if column > 1:
                dots.update(showlegend=False)
            figure.add_trace(dots, row=1, col=column)
    legend = {"orientation": "h", "y": -0.03, "yanchor": "top", "font": {"size": 12}}
    height = 400 + LEGEND_HEIGHT_PER_LOOK * len(np.unique(colouring.groups))
    margin = {"l": 8, "r": 8, "t": 48, "b": 8, "pad": 0}
    figure.update_layout(theme.chart_layout(height, legend=legend, margin=margin))
    figure.update_annotations(font_size=14, yshift=8)
    # A frame, or one layer's points would run into the next's.
    frame = {"showticklabels": False, "showgrid": False, "zeroline": False, "showline": True}
    figure.update_xaxes(frame, mirror=True, linecolor=theme.GREY)
    return figure.update_yaxes(frame, mirror=True, linecolor=theme.GREY)


def _plane_title(graph: Graph, layer: int, kept: float) -> str:
    if graph.predicts_graphs:
        place = tr("After the read-out")
    else:
        place = tr("After layer {layer}", layer=layer)
    return f"{place}<br>{tr('{share:.0%} of the variance', share=kept)}"


def predicted_against_measured(attention: Attention, focus: int | None) -> go.Figure:
    graph = attention.graph
    if graph.task != "number" or graph.values is None or attention.outputs is None:
        raise GatvizError("This view needs a numeric target and the model's predictions of it.")
    points = np.hstack([graph.values, attention.outputs])
    ends = [np.nanmin(points), np.nanmax(points)]
    diagonal = go.Scatter(
        x=ends, y=ends, mode="lines", line={"color": theme.GREY, "dash": "dash"}, name=tr("exact")
    )
    dots = _dots(graph, points, theme.example_colouring(attention, "split"), focus)
    name = theme.plain(graph.shown.targets[0], 50)
    layout = theme.chart_layout(
        420,
        xaxis={"title": tr("measured {name}", name=name), "zeroline": False},
        yaxis={"title": tr("predicted"), "zeroline": False},
    )
    return go.Figure([diagonal, *dots], layout)


def head_changes(attention: Attention) -> go.Figure:
    """How the captured metric changed with each head made uniform, and silenced."""
    if attention.measured.score is None:
        raise GatvizError(
            "No metric was measured. Capture the model with metric=, a function of its output."
        )
    layers = attention.softmaxes
    names = [
        theme.plain(tr("{layer}, head {head}", layer=attention.layer_title(index), head=head))
        for index, layer in enumerate(layers)
        for head in range(layer.heads)
    ]
    if_uniform, if_silenced = np.vstack([np.asarray(layer.changes) for layer in layers]).T
    bars = [
        _change_bars(if_uniform, tr("if uniform"), theme.ORANGE),
        _change_bars(if_silenced, tr("if silenced"), theme.BLUE),
    ]
    title = theme.plain(tr("change in {metric}", metric=attention.measured.metric))
    height = 110 + 40 * len(names)
    ends = np.concatenate([[0], if_uniform, if_silenced])
    room = ROOM_FOR_NUMBERS * (np.nanmax(ends) - np.nanmin(ends)) or 1
    across = {"title": title, "range": [np.nanmin(ends) - room, np.nanmax(ends) + room]}
    layout = theme.chart_layout(height, xaxis=across, yaxis=_row_axis(names))
    return go.Figure(bars, layout)


def _change_bars(changes: Array, name: str, colour: str) -> go.Bar:
    return go.Bar(
        x=changes,
        orientation="h",
        name=name,
        marker_color=colour,
        texttemplate=["0" if change == 0 else "%{x:+.2~g}" for change in changes],  # not "+0"
        textposition="outside",
        cliponaxis=False,
    )
