"""Charts of faithfulness, reliance and pruning, each with its intervals."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.drawing import theme
from gatviz.messages import tr

ROW_HEIGHT = 26
CROWDED_ROWS = 13  # from this many, they are lower, to stay on one screen
CROWDED_ROW_HEIGHT = 17


def _error_bars(middle: Array, low: Array, high: Array) -> dict[str, object]:
    return {"array": high - middle, "arrayminus": middle - low, "thickness": 1.5, "width": 4}


def faithfulness_curves(table: pd.DataFrame, loss_name: str) -> go.Figure:
    looks = {
        "effect": (tr("by effect"), theme.DIFFERENCE_COLOURS[2], "diamond"),
        "alpha": (tr("by α"), theme.ORANGE, "circle"),
        "random": (tr("at random"), theme.GREY, "square"),
    }
    curves = []
    for ranking, (name, colour, symbol) in looks.items():
        rows = table[table.ranking == ranking]
        lost, low, high = rows[["lost", "low", "high"]].to_numpy().T
        curve = go.Scatter(
            x=rows.share_cut,
            y=lost,
            error_y=_error_bars(lost, low, high),
            name=name,
            mode="lines+markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            hoverinfo="y+name",
        )
        curves.append(curve)
    across = {"title": tr("share of the edges cut"), "tickformat": ".0%", "rangemode": "tozero"}
    down = {"title": str(loss_name), "tickformat": ".3~g", "automargin": True}
    return go.Figure(curves, theme.chart_layout(360, xaxis=across, yaxis=down))


def _say_heads(attention: Attention, heads: str) -> str:
    if heads == "*":
        return f"<b>{tr('All layers')}</b>"
    index, head = heads.split(".")
    layer = attention.layer_title(int(index))
    if head == "*":
        return f"<b>{theme.plain(layer)}</b>"
    return theme.plain(tr("{layer}, head {head}", layer=layer, head=head))


def _score_format(metric: str) -> str:
    return ".1~%" if metric == "accuracy" else ".3~g"


def reliance_dots(table: pd.DataFrame, attention: Attention, metric: str) -> go.Figure:
    change, low, high = table[["change", "low", "high"]].to_numpy().T
    rows = np.arange(len(table))
    is_group = table.heads.str.endswith("*")
    dots = go.Scatter(
        x=change,
        y=rows,
        error_x=_error_bars(change, low, high) | {"color": theme.GREY},
        mode="markers",
        marker={"color": np.where(is_group, theme.ORANGE, theme.BLUE), "size": 10},
        hoverinfo="x",
    )
    across = {
        "title": theme.plain(tr("change in {metric}", metric=tr(metric))),
        "tickformat": _score_format(metric),
    }
    down = {
        "tickvals": rows,
        "ticktext": [_say_heads(attention, heads) for heads in table.heads],
        "range": [len(rows) - 0.5, -0.5],
        "automargin": True,
        "zeroline": False,
    }
    row_height = ROW_HEIGHT
    if len(rows) >= CROWDED_ROWS:
        row_height = CROWDED_ROW_HEIGHT
        down["tickfont"] = {"size": 12}
    height = max(240, 70 + row_height * len(rows))
    figure = go.Figure(dots, theme.chart_layout(height, xaxis=across, yaxis=down))
    figure.add_vline(0, line={"color": theme.GREY, "width": 1}, layer="below")
    return figure.update_layout(margin_t=16)


def pruning_curve(
    table: pd.DataFrame, attention: Attention, before: float, metric: str
) -> go.Figure:
    """`table` has a row for each head that was silenced, in order."""
    heads = sum(layer.heads for layer in attention.softmaxes)
    change, low, high = (np.append(0, table[name]) for name in ("change", "low", "high"))
    silenced = [_say_heads(attention, each) for each in table.heads]
    curve = go.Scatter(
        x=heads - np.arange(len(change)),
        y=before + change,
        error_y=_error_bars(change, low, high) | {"color": theme.GREY},
        mode="lines+markers",
        marker={"color": theme.BLUE, "size": 9},
        hovertext=["", *(tr("{name} silenced", name=name) for name in silenced)],
        hoverinfo="y+text",
    )
    across = {"title": tr("heads left"), "autorange": "reversed", "dtick": 1 + heads // 16}
    down = {"title": tr(metric), "tickformat": _score_format(metric), "automargin": True}
    return go.Figure(curve, theme.chart_layout(340, xaxis=across, yaxis=down))
