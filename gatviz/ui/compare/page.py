"""Compare: all heads side by side, then tabs that compute only when opened."""

import streamlit as st

from gatviz.messages import Message, tr
from gatviz.ui import selection, state, widgets
from gatviz.ui.compare import differences, interventions, measurements, twins
from gatviz.ui.component import SHARED_VIEW, viewer

VIEW = (*SHARED_VIEW, "layer", "grid", "heads", "uniform", "epoch")
TABS = {
    Message("Report card"): measurements.report_card,
    Message("Two heads"): differences.two_heads,
    Message("Matrices"): measurements.matrices,
    Message("Two runs"): twins.two_runs,
    Message("Embeddings"): measurements.embeddings,
    Message("Does it matter?"): interventions.interventions,
    Message("Why this prediction?"): interventions.why,
}


def render() -> None:
    model = selection.model_bar(with_epoch=True)
    if model is None:
        return
    view = state.view()
    shown = model.at(view["epoch"])
    widgets.text(
        tr("Click a node to focus, or a panel to enlarge it."),
        lead=selection.verdict_of((shown.whole or shown).attention),
    )
    grid = {key: view[key] for key in VIEW} | {"mode": "grid"}
    viewer(
        "grid", model.attention, grid, VIEW, with_epochs=True, height=250, leave=84, exports=True
    )
    names = dict(zip(map(str, TABS), state.TABS, strict=True))
    state.set_widget("tab", list(names)[state.TABS.index(view["tab"])])
    tabs = st.tabs(
        list(names),
        key="tab",
        on_change=lambda: state.change_view({"tab": names[state.widget_value("tab")]}),
    )
    for tab, show in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab, widgets.errors_shown():
                show(shown)
    state.write_url(
        [
            "graph",
            "run",
            "item",
            "smiles",
            "label",
            *VIEW,
            "head",
            "tab",
            "pair",
            "other",
            "changes",
        ]
    )
