"""Tabs that measure: the report card, matrices and embeddings."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gatviz.analysis.report import head_report
from gatviz.caching import remembered
from gatviz.figures.network import head_title
from gatviz.figures.views import plot
from gatviz.training.run import Run
from gatviz.training.runfile import Saved, attention_of
from gatviz.ui import state, widgets
from gatviz.ui.workspace import Model

REDUNDANT_BELOW = 0.05
COLUMNS = {
    "unevenness": (
        "Unevenness",
        "%.3f",
        "The share of attention moved away from a plain average: 0 is uniform.",
    ),
    "entropy": ("Entropy", "%.3f", "1 is a plain average; 0 is all attention on one sender."),
    "rank_agreement": (
        "Same ranking",
        "%.2f",
        "How often two receivers order the same two senders alike. 1 is static attention.",
    ),
    "accuracy_change_if_uniform": (
        "If uniform",
        "%+.1f",
        "The change in test accuracy, in points, when this head is made a plain average.",
    ),
    "accuracy_change_if_silenced": (
        "If silenced",
        "%+.1f",
        "The change in test accuracy, in points, when this head sends nothing.",
    ),
}

_report = remembered()(head_report)


@remembered(24)
def _figure(saved: Saved, view: str, options: tuple[tuple[str, Any], ...]) -> go.Figure:
    return plot(saved, view, **dict(options))


def view_chart(saved: Saved, view: str, title: str, how_to_read: str, **options: Any) -> None:
    widgets.chart(_figure(saved, view, tuple(options.items())), how_to_read, f"chart {view}", title)


def report_card(model: Model) -> None:
    with st.spinner("Measuring the heads"):
        report = _report(model.saved)
    layer = state.view()["layer"]
    widgets.text(
        "Click a column's name to sort by it, or hover over it for its meaning.",
        lead="One row for each head.",
    )
    table, columns = _presentable(report)
    st.dataframe(table, column_config=columns, hide_index=True, height="content")
    widgets.text(_static_sentence(report), lead="Static or dynamic?")
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(
            model.saved,
            "entropy",
            f"Entropy in layer {layer}.",
            "The further left a head's receivers lie, the more they single out one sender.",
            layer=layer,
        )
    with right:
        view_chart(
            model.saved,
            "distances",
            "Distance between heads.",
            f"0 is identical and 1 shares nothing; below {REDUNDANT_BELOW}, two heads attend"
            " alike.",
            layer=layer,
        )


def _presentable(report: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    described = dict(COLUMNS)
    for name in report.columns[report.columns.str.endswith("_share")]:
        label = name.removesuffix("_share").replace("_", " ").capitalize()
        plain = report[f"{name}_uniform"].iloc[0]
        described[name] = (
            f"{label} ({plain:.2f})",
            "%.2f",
            "The share of α on these edges; in brackets, a plain average's.",
        )
    shown = sorted(
        (name for name in report if name in described), key=lambda name: "accuracy" in name
    )
    table = report[["layer", "head", *shown, "verdict"]].dropna(axis="columns", how="all").copy()
    table[list(table.filter(like="accuracy"))] *= 100
    number = st.column_config.NumberColumn
    columns = {
        name: number(label, format=form, help=about)
        for name, (label, form, about) in described.items()
    }
    return table, columns | {"layer": "Layer", "head": "Head", "verdict": "This head…"}


def _static_sentence(report: pd.DataFrame) -> str:
    agreement = report["rank_agreement"].dropna()
    if agreement.empty:
        return "It cannot be told: no two receivers tell the same two senders apart."
    dynamic = int((agreement < 1).sum())
    if not dynamic:
        return "Static: every head ranks senders in the same order for all receivers, as GAT must."
    return (
        f"Dynamic in {dynamic} of {len(report)} heads: the order of two senders depends on who is"
        " listening."
    )


def matrices(model: Model) -> None:
    attention, view = attention_of(model.saved), state.view()
    graph, layer = attention.graph, view["layer"]
    name = graph.names[graph.find(view["node"])]
    view_chart(
        model.saved,
        "senders",
        f"Senders of {name}, layer {layer}.",
        "Each column sums to 1; orange is more than an equal share and blue is less.",
        layer=layer,
        node=view["node"],
    )
    titles = {head: head_title(head) for head in ["mean", *range(attention.layers[layer].heads)]}
    widgets.picker(
        "The two matrices below show",
        titles,
        view["head"],
        lambda head: state.change_view({"head": head}),
        "matrix head",
        width=240,
    )
    options = {"layer": layer, "head": None if view["head"] == "mean" else view["head"]}
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(
            model.saved,
            "matrix",
            "Attention matrix.",
            "Nodes are ordered by class, so blocks on the diagonal are attention within a class. In"
            " a large graph a cell pools neighbouring rows and columns.",
            **options,
        )
    with right:
        view_chart(
            model.saved,
            "classes",
            "Class to class.",
            "The α that a receiver of the row's class gives to senders of the column's class, with"
            " what a plain average gives in brackets.",
            **options,
        )


def embeddings(model: Model) -> None:
    if not isinstance(model.saved, Run):
        return widgets.needs_weights("Drawing the embeddings")
    graph = model.saved.graph

    def focus() -> None:
        for point in state.widget_value("embeddings").selection.points[:1]:
            if "customdata" in point:
                state.change_view({"node": graph.ids[int(point["customdata"])]})

    figure = _figure(model.saved, "embeddings", (("node", state.view()["node"]),))
    how = (
        "Nodes that the layer treats alike lie close together (first two principal components)."
        " Click one to focus on it."
    )
    widgets.chart(
        figure, how, "embeddings", "Node vectors.", on_select=focus, selection_mode="points"
    )
