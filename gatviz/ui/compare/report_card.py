"""The tab with a row of measures for each head."""

from typing import Any
from weakref import WeakSet

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gatviz.analysis.contrasts import how_heads_differ
from gatviz.analysis.preferences import preferences
from gatviz.analysis.report import head_report, with_changes
from gatviz.analysis.stakes import run_stakes
from gatviz.analysis.verdicts import say_heads
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.figures.charts import predicted_against_measured
from gatviz.figures.heatmaps import preferences_by_head
from gatviz.messages import tr
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare import evidence
from gatviz.ui.compare.captions import REPORT_COLUMNS
from gatviz.ui.compare.charts import answer, focusing_points, view_chart
from gatviz.ui.compare.focusing import focused_example
from gatviz.ui.wording import capitalised

FORMATS = {"unevenness": "%.3g", "entropy": "%.3f"}
USUAL_FORMAT = "%.2f"
CHANGES = ("change_if_uniform", "change_if_silenced", "layer_change_if_uniform")
# Too many for the table.
CHARTED_SHARES = ("element_", "bond_", "type_", "word_", "relation_", "no_relation_")

_how_heads_differ = cached_per_object(8, has_words=True)(how_heads_differ)
_report = cached_per_object(2, has_words=True)(head_report)
_preference_chart = cached_per_object(4, has_words=True)(preferences_by_head)
_stakes = cached_per_object()(run_stakes)
_tested: WeakSet[Run] = WeakSet()  # those for which `_stakes` answers at once


def report_card(part: Model) -> None:
    model = part.entire
    run = model.run
    answer(_how_heads_differ(model.attention, state.view()["layer"]))
    with st.spinner(tr("Measuring the heads")):
        report = _report(model.attention)
    if run:
        evidence.say_what_was_measured(model)
    if run and run in _tested:  # or the verdicts would lose their ends for a moment on every click
        report = with_changes(report, _stakes(run))
    verdicts_slot = st.empty()
    spinner_slot = st.empty()
    _verdicts(verdicts_slot, model.attention, report)
    _looked_for(_head_names(model.attention), report)
    _charts(model, report)
    widgets.text(
        tr("Click a column's name to sort by it, or hover over it for its meaning."),
        lead=tr("One row for each head."),
    )
    _table(report, _measure_columns(report))
    _table(report, _share_columns(report))
    if run and run not in _tested and evidence.has_score(model):
        # The interventions take longest, so they are filled in last.
        with spinner_slot, st.spinner(tr("Testing whether each head matters")):
            report = with_changes(report, _stakes(run))
        _tested.add(run)
        _verdicts(verdicts_slot, model.attention, report)
    _changes_table(report, in_points=bool(run and run.metric == "accuracy"))


def _charts(model: Model, report: pd.DataFrame) -> None:
    attention = model.attention
    graph = attention.graph
    layer = state.view()["layer"]
    if _has_preferences(attention, layer):
        _preferences(attention, layer)
    if graph.task == "number" and attention.outputs is not None and graph.has_target.any():
        widgets.chart(
            predicted_against_measured(attention, focused_example(graph)),
            tr("Points on the line are exactly right. Click one to see it."),
            title=tr("Predicted against measured."),
            **focusing_points("predictions", graph),
        )
    widgets.text(_static_sentence(report), lead=tr("Static or dynamic?"))
    view_chart(model.saved, "distances", layer=layer)
    view_chart(model.saved, "entropy", layer=layer)


@cached_per_object(8)
def _has_preferences(attention: Attention, layer: int) -> bool:
    return bool(preferences(attention.graph, attention.layer(layer)))


def _preferences(attention: Attention, layer: int) -> None:
    about = tr(
        "{layer}: each cell is a head's share of α on such senders or edges, and the last column"
        " is a plain average's.",
        layer=attention.layer_title(layer),
    )
    if attention.graph.bonds is not None:
        about += " " + tr("Each is among the receivers that have one, so they do not add up to 1.")
    title = tr("What each head attends to.")
    widgets.chart(_preference_chart(attention, layer), about, "chart preferences", title)


def _verdicts(slot: DeltaGenerator, attention: Attention, report: pd.DataFrame) -> None:
    """The heads on view come first. Streamlit's own table would cut these sentences off."""
    layers = [at for at, layer in enumerate(attention.softmaxes) for _ in range(layer.heads)]
    heads = zip(layers, _head_names(attention), report["verdict"], strict=True)
    in_order = sorted(heads, key=lambda head: head[0] != state.view()["layer"])
    with slot:
        widgets.table([tr("Head"), tr("What it does")], [head[1:] for head in in_order])


def _head_names(attention: Attention) -> list[str]:
    return [
        capitalised(say_heads(attention, index, [head]))
        for index, layer in enumerate(attention.softmaxes)
        for head in range(layer.heads)
    ]


def _looked_for(names: list[str], report: pd.DataFrame) -> None:
    heads = zip(names, report["looks_for"], report["looks_for_r2"], strict=True)
    rows = [[name, words, f"{share:.0%}"] for name, words, share in heads if words]
    if not rows:
        return
    about = tr(
        "These go with high α among a receiver's senders, and need not be its cause. The share is"
        " of the variation in log α, on receivers that the fit has not seen."
    )
    widgets.text(about, lead=tr("What a head looks for."))
    widgets.table([tr("Head"), tr("Looks for"), tr("Accounts for")], rows)


def _table(report: pd.DataFrame, columns: dict[str, Any]) -> None:
    """`columns` are Streamlit's descriptions. A few to a table, so that all of them are in view."""
    known = [name for name in columns if name in report and report[name].notna().any()]
    if not known:
        return
    of_head: dict[str, Any] = {
        "layer": st.column_config.TextColumn(tr("Layer"), pinned=True),
        "head": st.column_config.NumberColumn(tr("Head"), pinned=True),
        "name": tr("Module"),
    }
    table = report[[name for name in of_head if name in report] + known]
    layers = table["layer"].astype(str).replace("readout", tr("Read-out").lower())
    st.dataframe(
        table.assign(layer=layers),
        column_config=of_head | columns,
        hide_index=True,
        height="content",
        placeholder="",
    )


def _measure_columns(report: pd.DataFrame) -> dict[str, Any]:
    names = [name for name in report if name in REPORT_COLUMNS and name not in CHANGES]
    return {name: _measure_column(name, FORMATS.get(name, USUAL_FORMAT)) for name in names}


def _share_columns(report: pd.DataFrame) -> dict[str, Any]:
    return {
        name: _share_column(name, report[f"{name}_uniform"])
        for name in report
        if name.endswith("_share") and not name.startswith(CHARTED_SHARES)
    }


def _changes_table(report: pd.DataFrame, in_points: bool) -> None:
    if in_points:
        # Adding 0 turns −0.0 into 0.0.
        points = {name: (100 * report[name]).round(1) + 0.0 for name in CHANGES if name in report}
        report = report.assign(**points)
    # Without a plus sign, which Streamlit would give to a zero too.
    number_format = "%.1f" if in_points else "%.3g"
    _table(report, {name: _measure_column(name, number_format) for name in CHANGES})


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
