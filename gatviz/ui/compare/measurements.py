"""Tabs that measure: the report card, matrices and embeddings."""

from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gatviz.analysis.report import head_report, with_changes
from gatviz.core.caching import cached_per_object
from gatviz.drawing.network import head_title
from gatviz.figures.views import plot
from gatviz.messages import tr
from gatviz.model.saved import Saved
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import selection, state, widgets
from gatviz.ui.compare.captions import CHARTS, REPORT_COLUMNS

FORMATS = {"unevenness": "%.3g", "entropy": "%.3f"}

_report = cached_per_object(2, has_words=True)(head_report)
_tested: "WeakKeyDictionary[Run, pd.DataFrame]" = WeakKeyDictionary()


@cached_per_object()
def _with_changes(run: Run) -> pd.DataFrame:
    return with_changes(_report(run.attention()), run)


@cached_per_object(24, has_words=True)
def _figure(saved: Saved, view: str, options: tuple[tuple[str, Any], ...]) -> go.Figure:
    return plot(saved, view, **dict(options))


def view_chart(saved: Saved, view: str, events: Any = None, **options: Any) -> None:
    caption = CHARTS[view]
    name = saved.graph.shown.nodes[saved.graph.find(options["node"])] if view == "senders" else ""
    figure = _figure(saved, view, tuple(options.items()))
    title = tr(caption.title.template, **options | {"name": name})
    widgets.chart(figure, str(caption.about), f"chart {view}", title, **events or {})


def report_card(model: Model) -> None:
    model, view = model.whole or model, state.view()
    graph = model.saved.graph
    with st.spinner(tr("Measuring the heads")):
        report = _report(model.attention)
    layer = view["layer"]
    widgets.text(
        tr("Click a column's name to sort by it, or hover over it for its meaning."),
        lead=tr("One row for each head."),
    )
    slot, waiting = st.empty(), st.empty()

    def show(rows: pd.DataFrame) -> None:
        table, columns = _presentable(
            rows.assign(verdict=report["verdict"]),
            model.run is not None and model.run.metric == "accuracy",
        )
        slot.dataframe(
            table, column_config=columns, hide_index=True, height="content", placeholder=""
        )

    is_tested = model.run in _tested
    show(_tested[model.run] if model.run and is_tested else report)
    if graph.kinds is not None and graph.predicts_graphs:
        view_chart(model.saved, "preferences")
    if graph.task == "number" and model.attention.outputs is not None:
        _clickable(model, "predictions")
    widgets.text(_static_sentence(report), lead=tr("Static or dynamic?"))
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(model.saved, "entropy", layer=layer)
    with right:
        view_chart(model.saved, "distances", layer=layer)
    # The interventions take longest, so they are filled in last.
    if model.run and not is_tested:
        with waiting, st.spinner(tr("Testing whether each head matters")):
            _tested[model.run] = _with_changes(model.run)
        show(_tested[model.run])


def _presentable(report: pd.DataFrame, in_points: bool) -> tuple[pd.DataFrame, dict[str, Any]]:
    described = {name: (str(each.title), str(each.about)) for name, each in REPORT_COLUMNS.items()}
    # Elements and bonds are too many for the table, and have a chart of their own.
    for name in report.filter(regex="^(?!element_|bond_|type_).*_share$"):
        label = tr(name.removesuffix("_share").replace("_", " "))
        label = label[:1].upper() + label[1:]
        plain = report[f"{name}_uniform"].dropna().round(2).unique()
        about = tr("The share of α on these edges; in brackets, a plain average's.")
        described[name] = label + (f" ({plain[0]:.2f})" if len(plain) == 1 else ""), about
    changes = list(report.filter(regex="^change_if"))
    shown = [name for name in report if name in described and name not in changes]
    table = report[
        ["layer", *report.filter(items=["name"]), "head", *shown, *changes, "verdict"]
    ].copy()
    table[changes] *= 100 if in_points else 1
    table["layer"] = table["layer"].astype(str).replace("readout", tr("Read-out").lower())
    formats = FORMATS | dict.fromkeys(changes, "%+.1f" if in_points else "%+.3g")
    columns = {
        name: st.column_config.NumberColumn(label, format=formats.get(name, "%.2f"), help=about)
        for name, (label, about) in described.items()
    }
    titles = {
        "layer": st.column_config.TextColumn(tr("Layer"), width=80),
        "name": tr("Module"),
        "head": tr("Head"),
        "verdict": tr("This head…"),
    }
    return table.dropna(axis="columns", how="all"), columns | titles


def _static_sentence(report: pd.DataFrame) -> str:
    agreement = report["rank_agreement"].dropna()
    if agreement.empty:
        return tr("It cannot be told: no two receivers tell the same two senders apart.")
    dynamic = int((agreement < 1).sum())
    if not dynamic:
        return tr(
            "Static: every head ranks senders in the same order for all receivers, as GAT must."
        )
    return tr(
        "Dynamic in {dynamic} of {heads:head|heads}: the order of two senders depends on who is"
        " listening.",
        dynamic=dynamic,
        heads=len(agreement),
    )


def matrices(model: Model) -> None:
    attention, view = model.attention, state.view()
    if not attention.layers:
        return widgets.text(
            tr("This model's only attention is its read-out, which has no matrix."), style="info"
        )
    layer = min(view["layer"], len(attention.layers) - 1)
    view_chart(model.saved, "senders", layer=layer, node=view["node"])
    titles = {head: head_title(head) for head in ["mean", *range(attention.layers[layer].heads)]}
    widgets.picker(
        tr("The two matrices below show"),
        titles,
        head := selection.shown_head(attention),
        lambda head: state.change_view({"head": head}),
        "matrix head",
        width=240,
    )
    options = {"layer": layer, "head": None if head == "mean" else head}
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(model.saved, "matrix", **options)
    graph = attention.graph
    if graph.kinds is None and (graph.predicts_graphs or not graph.num_classes):
        return None
    with right:
        view_chart((model.whole or model).saved, "classes", **options)


def embeddings(model: Model) -> None:
    if not model.run:
        return widgets.needs_weights(tr("Drawing the embeddings"))
    _clickable(model.whole or model, "embeddings")


def _clickable(model: Model, name: str) -> None:
    """A chart whose points are nodes, or a set's graphs, to focus on."""
    graph, view = model.saved.graph, state.view()

    def focus() -> None:
        for point in state.widget_value(f"chart {name}").selection.points[:1]:
            if "customdata" in point and graph.predicts_graphs:
                state.select_item({"item": int(point["customdata"])})
            elif "customdata" in point:
                state.change_view({"node": graph.ids[int(point["customdata"])]})

    ringed = (
        {"graph": None if view["smiles"] else int(view["item"])}
        if graph.predicts_graphs
        else {"node": view["node"]}
    )
    view_chart(model.saved, name, {"on_select": focus, "selection_mode": "points"}, **ringed)
