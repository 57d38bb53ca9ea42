"""The tab with a row of measures for each head."""

from typing import Any
from weakref import WeakSet

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gatviz.analysis.report import head_report, with_changes
from gatviz.analysis.stakes import run_stakes
from gatviz.analysis.verdicts import say_heads
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.messages import sentence, tr
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare.captions import REPORT_COLUMNS
from gatviz.ui.compare.charts import clickable_chart, view_chart
from gatviz.ui.wording import capitalised

FORMATS = {"unevenness": "%.3g", "entropy": "%.3f"}
USUAL_FORMAT = "%.2f"
CHANGES = ("change_if_uniform", "change_if_silenced", "layer_change_if_uniform")
CHARTED_SHARES = (
    "element_",
    "bond_",
    "type_",
    "relation_",
    "no_relation_",
)  # too many for the table

_report = cached_per_object(2, has_words=True)(head_report)
_stakes = cached_per_object()(run_stakes)
_tested: WeakSet[Run] = WeakSet()  # those for which `_stakes` answers at once


def report_card(part: Model) -> None:
    model = part.entire
    run = model.run
    with st.spinner(tr("Measuring the heads")):
        report = _report(model.attention)
    widgets.text(
        tr("Click a column's name to sort by it, or hover over it for its meaning."),
        lead=tr("One row for each head."),
    )
    card_slot = st.empty()
    spinner_slot = st.empty()
    if run is None:
        _show_card(card_slot, model.attention, report)
        _charts(model, report)
    elif run in _tested:
        _show_tested_card(card_slot, run)
        _charts(model, report)
    else:
        # The interventions take longest, so they are filled in last.
        _show_card(card_slot, model.attention, report)
        _charts(model, report)
        with spinner_slot, st.spinner(tr("Testing whether each head matters")):
            _stakes(run)
        _tested.add(run)
        _show_tested_card(card_slot, run)


def _charts(model: Model, report: pd.DataFrame) -> None:
    graph = model.saved.graph
    layer = state.view()["layer"]
    if any(name.startswith(CHARTED_SHARES) for name in report):
        view_chart(model.saved, "preferences")
    if graph.task == "number" and model.attention.outputs is not None:
        clickable_chart(model.saved, "predictions")
    widgets.text(_static_sentence(report), lead=tr("Static or dynamic?"))
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(model.saved, "entropy", layer=layer)
    with right:
        view_chart(model.saved, "distances", layer=layer)


def _show_tested_card(slot: DeltaGenerator, run: Run) -> None:
    attention = run.attention()
    report = with_changes(_report(attention), _stakes(run))
    _show_card(slot, attention, report, in_points=run.metric == "accuracy")


def _show_card(
    slot: DeltaGenerator, attention: Attention, report: pd.DataFrame, in_points: bool = False
) -> None:
    with slot.container():
        _table(report, in_points)
        names = _head_names(attention)
        # A table's cell would cut these sentences off.
        widgets.bullets(
            sentence(tr("{head} {verdict}", head=name, verdict=verdict))
            for name, verdict in zip(names, report["verdict"], strict=True)
        )
        _looked_for(names, report)


def _head_names(attention: Attention) -> list[str]:
    return [
        say_heads(attention, index, [head])
        for index, layer in enumerate(attention.softmaxes)
        for head in range(layer.heads)
    ]


def _looked_for(names: list[str], report: pd.DataFrame) -> None:
    heads = zip(names, report["looks_for"], report["looks_for_r2"], strict=True)
    rows = [[capitalised(name), words, f"{share:.0%}"] for name, words, share in heads if words]
    if not rows:
        return
    about = tr(
        "These go with high α among a receiver's senders, and need not be its cause. The share is"
        " of the variation in log α, on receivers that the fit has not seen."
    )
    widgets.text(about, lead=tr("What a head looks for."))
    table = pd.DataFrame(rows, columns=[tr("Head"), tr("Looks for"), tr("Accounts for")])
    st.dataframe(table, hide_index=True, height="content")


def _table(report: pd.DataFrame, in_points: bool) -> None:
    columns = _columns(report, in_points)
    table = report[[name for name in columns if name in report]].dropna(axis="columns", how="all")
    layers = table["layer"].astype(str).replace("readout", tr("Read-out").lower())
    table = table.assign(layer=layers)
    if in_points:
        changes = [name for name in CHANGES if name in table]
        table[changes] = (100 * table[changes]).round(1) + 0.0  # which turns −0.0 into 0.0
    st.dataframe(table, column_config=columns, hide_index=True, height="content", placeholder="")


def _columns(report: pd.DataFrame, in_points: bool) -> dict[str, Any]:
    """Streamlit's description of each column to show, in their order."""
    columns: dict[str, Any] = {
        "layer": st.column_config.TextColumn(tr("Layer"), width=80),
        "name": tr("Module"),
        "head": tr("Head"),
    }
    for name in report:
        if name in REPORT_COLUMNS and name not in CHANGES:
            columns[name] = _measure_column(name, FORMATS.get(name, USUAL_FORMAT))
        elif name.endswith("_share") and not name.startswith(CHARTED_SHARES):
            columns[name] = _share_column(name, report[f"{name}_uniform"])
    for name in CHANGES:
        # Without a plus sign, which Streamlit would give to a zero too.
        columns[name] = _measure_column(name, "%.1f" if in_points else "%.3g")
    return columns


def _measure_column(name: str, number_format: str) -> object:
    caption = REPORT_COLUMNS[name]
    return st.column_config.NumberColumn(
        str(caption.title), format=number_format, help=str(caption.about)
    )


def _share_column(name: str, uniform_shares: pd.Series) -> object:
    title = capitalised(tr(name.removesuffix("_share").replace("_", " ")))
    distinct = uniform_shares.dropna().round(2).unique()
    if len(distinct) == 1:
        title += f" ({distinct[0]:.2f})"
    about = tr("The share of α on these edges; in brackets, a plain average's.")
    return st.column_config.NumberColumn(title, format=USUAL_FORMAT, help=about)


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
