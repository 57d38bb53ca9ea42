"""Ordinary charts of training and of attention."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from gatviz.analysis import measures
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.drawing import theme
from gatviz.drawing.overview import overview_of
from gatviz.messages import tr

MAX_BARS, MAX_CURVE_POINTS, MAX_DOTS = 24, 600, 5000
PERCENT = {"range": [0, 1.03], "tickformat": ".0%"}


def training_curves(history: Array, score_name: str, best_epoch: int | None = None) -> go.Figure:
    """Loss and score by epoch, from rows of `Run.history`."""
    shown = np.unique(
        np.linspace(0, len(history) - 1, min(len(history), MAX_CURVE_POINTS)).astype(int)
    )
    traces = [
        go.Scatter(
            x=shown + 1,
            y=history[shown, 2 * split + measure],
            mode="lines",
            name=name,
            line_color=colour,
            legendgroup=name,
            showlegend=not measure,
            xaxis=("x", "x2")[measure],
            yaxis=("y", "y2")[measure],
        )
        for measure in (0, 1)
        for split, (name, colour) in enumerate(
            [(tr("training"), theme.GREY), (tr("validation"), theme.BLUE)]
        )
    ]
    layout = theme.chart_layout(
        300,
        xaxis={"domain": [0, 0.47], "title": tr("epoch")},
        xaxis2={"domain": [0.53, 1], "title": tr("epoch"), "anchor": "y2"},
        yaxis={"title": tr("loss"), "rangemode": "tozero"},
        yaxis2={"title": tr(score_name), "anchor": "x2", "side": "right", "rangemode": "tozero"}
        | (PERCENT if score_name == "accuracy" else {}),
    )
    if best_epoch:
        line = {
            "type": "line",
            "x0": best_epoch,
            "x1": best_epoch,
            "y0": 0,
            "y1": 1,
            "yref": "paper",
        }
        style = {"line": {"dash": "dot", "color": theme.ORANGE}, "name": tr("weights kept")}
        layout["shapes"] = [
            {**line, **style, "xref": x, "showlegend": x == "x"} for x in ("x", "x2")
        ]
    return go.Figure(traces, layout)


def sender_bars(attention: Attention, layer: int, head: int | None, node: object) -> go.Figure:
    """A node's strongest senders, sorted, against the uniform line."""
    graph, source = attention.graph, attention.layer(layer)
    edges, alpha = source.received(graph.find(node)), source.head(head)
    shown = edges[np.argsort(-alpha[edges], kind="stable")[:MAX_BARS]]
    tones = theme.lift_tone(alpha[shown] * len(edges))
    bars = go.Bar(
        x=alpha[shown],
        orientation="h",
        marker_color=[theme.tone_colour(tone) for tone in tones.tolist()],
        texttemplate="%{x:.3f}",
        hoverinfo="skip",
    )
    names = [theme.plain(graph.shown.nodes[sender], 24) for sender in source.senders[shown]]
    rows = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "autorange": "reversed",
        "automargin": True,
    }
    figure = go.Figure(
        bars, theme.chart_layout(110 + 26 * len(names), xaxis={"title": "α"}, yaxis=rows)
    )
    figure.add_vline(1 / max(1, len(edges)), line_dash="dash", annotation_text=tr("uniform"))
    return figure


def entropy_histogram(attention: Attention, layer: int) -> go.Figure:
    """Each head's entropy over receivers, beside uniform attention's, which is always 1."""
    source = attention.layer(layer)
    entropy = measures.entropy_by_node(source)[source.degree > 1].clip(0, 1)
    bins = np.linspace(0, 1, 21)
    centres = (bins[:-1] + bins[1:]) / 2
    figure = go.Figure(
        go.Bar(
            x=centres[-1:],
            y=[1],
            width=0.05,
            name=tr("uniform"),
            marker_color=theme.GREY,
            opacity=0.4,
        ),
        theme.chart_layout(
            xaxis={"title": tr("entropy (0 one sender, 1 a plain average)"), "range": [0, 1]},
            yaxis={"title": tr("receivers"), "tickformat": ".0%"},
        ),
    )
    for head, values in enumerate(entropy.T):
        shares = np.histogram(values, bins)[0] / max(1, len(values))
        line = {"color": theme.series_colour(head), "shape": "hvh"}
        figure.add_scatter(
            x=[0, *centres, 1],
            y=np.pad(shares, 1, "edge"),
            mode="lines",
            name=tr("head {head}", head=head),
            line=line,
        )
    return figure


def _dots(
    attention: Attention, points: Array, colouring: theme.Colouring, shown: Array, focus: int | None
) -> list[go.Scatter]:
    """Examples by their look, and a ring on the focus. `customdata` is an example's number."""
    names, traces = attention.graph.shown.graphs or attention.graph.shown.nodes, []
    for group in np.unique(colouring.groups[shown]):
        own, look = shown[colouring.groups[shown] == group], colouring.looks[group]
        marker = {"color": look.colour, "symbol": look.symbol, "size": 9 if len(shown) < 500 else 5}
        if look.span:
            marker |= theme.value_scale(look) | {"color": colouring.values[own]}
        labels = {
            "name": theme.plain(look.name, 30),
            "hovertext": [theme.plain(names[at]) for at in own],
        }
        x, y = points[own].T
        traces.append(
            go.Scatter(
                x=x, y=y, marker=marker, customdata=own.tolist(), showlegend=not look.span, **labels
            )
        )
    if focus is not None:
        ring = {"symbol": "circle-open", "size": 22, "color": theme.ORANGE, "line": {"width": 4}}
        traces.append(
            go.Scatter(x=points[[focus], 0], y=points[[focus], 1], marker=ring, name=tr("focus"))
        )
    return [
        each.update(mode="markers", hoverinfo="text+name", legendgroup=each.name) for each in traces
    ]


def _sample(graph: Graph) -> Array:
    return (
        np.arange(graph.num_graphs)[:: 1 + graph.num_graphs // MAX_DOTS]
        if graph.predicts_graphs
        else overview_of(graph).nodes
    )


def embedding_scatter(
    attention: Attention, planes: list[tuple[Array, float]], focus: int | None
) -> go.Figure:
    """The overview's nodes after each layer, or a set's graphs after the read-out."""
    graph, colouring = attention.graph, theme.example_colouring(attention, "class")
    titles = [
        tr("After the read-out ({share:.0%} of the variance)", share=kept)
        if graph.predicts_graphs
        else tr("After layer {layer} ({share:.0%} of the variance)", layer=at, share=kept)
        for at, (_, kept) in enumerate(planes)
    ]
    figure = make_subplots(cols=len(planes), subplot_titles=titles, horizontal_spacing=0.04)
    for column, (points, _) in enumerate(planes, 1):
        for dots in _dots(attention, points, colouring, _sample(graph), focus):
            figure.add_trace(dots if column == 1 else dots.update(showlegend=False), 1, column)
    figure.update_layout(theme.chart_layout(440, legend={"orientation": "h", "y": -0.03}))
    return figure.update_xaxes(visible=False).update_yaxes(visible=False)


def predicted_against_measured(attention: Attention, focus: int | None) -> go.Figure:
    graph = attention.graph
    if graph.task != "number" or graph.values is None or attention.outputs is None:
        raise GatvizError("This view needs a numeric target and the model's predictions of it.")
    points, name = (
        np.hstack([graph.values, attention.outputs]),
        theme.plain(graph.shown.targets[0], 50),
    )
    ends = [np.nanmin(points), np.nanmax(points)]
    line = go.Scatter(
        x=ends, y=ends, mode="lines", line={"color": theme.GREY, "dash": "dash"}, name=tr("exact")
    )
    dots = _dots(
        attention, points, theme.example_colouring(attention, "split"), _sample(graph), focus
    )
    axes = {
        "xaxis": {"title": tr("measured {name}", name=name), "zeroline": False},
        "yaxis": {"title": tr("predicted"), "zeroline": False},
    }
    return go.Figure([line, *dots], theme.chart_layout(420, **axes))


def head_changes(attention: Attention) -> go.Figure:
    """How the captured metric changed with each head made uniform, and silenced."""
    if attention.measured.score is None:
        raise GatvizError(
            "No metric was measured. Capture the model with metric=, a function of its output."
        )
    layers = attention.softmaxes
    names = [
        theme.plain(tr("{layer}, head {head}", layer=attention.layer_title(at), head=head))
        for at, layer in enumerate(layers)
        for head in range(layer.heads)
    ]
    changes = np.vstack([np.asarray(layer.changes) for layer in layers])
    bars = [
        go.Bar(
            x=values,
            orientation="h",
            name=name,
            marker_color=colour,
            texttemplate="%{x:+.2~g}",
            textposition="outside",
            cliponaxis=False,
        )
        for values, name, colour in zip(
            changes.T,
            (tr("if uniform"), tr("if silenced")),
            (theme.ORANGE, theme.BLUE),
            strict=True,
        )
    ]
    rows = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "autorange": "reversed",
        "automargin": True,
    }
    across = {"title": theme.plain(tr("change in {metric}", metric=attention.measured.metric))}
    return go.Figure(bars, theme.chart_layout(110 + 40 * len(names), yaxis=rows, xaxis=across))


def accuracy_strips(accuracies: dict[str, list[float]]) -> go.Figure:
    """Each model's mean test accuracy as a bar, with a dot for every seed."""
    layout = theme.chart_layout(
        90 + 70 * len(accuracies),
        showlegend=False,
        xaxis=PERCENT,
        yaxis={"autorange": "reversed", "automargin": True},
    )
    figure = go.Figure(layout=layout)
    for (name, values), colour in zip(
        accuracies.items(), (theme.ORANGE, theme.GREY, theme.BLUE), strict=False
    ):
        figure.add_bar(
            x=[np.mean(values)],
            y=[name],
            orientation="h",
            marker_color=colour,
            texttemplate="%{x:.1%}",
            insidetextanchor="start",
            textfont={"size": 20, "color": "black"},
        )
        dots = {"color": "white", "size": 10, "line": {"color": "black", "width": 1.5}}
        figure.add_scatter(
            x=values, y=[name] * len(values), mode="markers", marker=dots, hoverinfo="x"
        )
    return figure
