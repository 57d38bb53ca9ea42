"""Compare: all heads side by side, then tabs that compute only when opened."""

import streamlit as st

from gatviz.messages import Message, tr
from gatviz.server.viewed_model import Model
from gatviz.ui import selection, state, widgets
from gatviz.ui.compare.differences import two_heads
from gatviz.ui.compare.interventions import interventions
from gatviz.ui.compare.matrices import embeddings, matrices
from gatviz.ui.compare.report_card import report_card
from gatviz.ui.compare.twins import two_runs
from gatviz.ui.compare.why import why
from gatviz.ui.component import SHARED_VIEW, viewer

# The parts of the view that say which model it is, that the grid draws, and that the tabs use.
MODEL_VIEW = ("graph", "run", "item", "smiles", "label")
GRID_VIEW = (*SHARED_VIEW, "layer", "grid", "heads", "uniform", "epoch")
TAB_VIEW = ("head", "tab", "pair", "other", "changes")
# Each tab's title and content, in the order of their names in view_parts.TABS.
TABS = {
    Message("Report card"): report_card,
    Message("Two heads"): two_heads,
    Message("Matrices"): matrices,
    Message("Two runs"): two_runs,
    Message("Embeddings"): embeddings,
    Message("Does it matter?"): interventions,
    Message("Why this prediction?"): why,
}


def render() -> None:
    model = selection.model_bar(with_epoch=True)
    if model is None:
        return
    view = state.view()
    shown = model.at(view["epoch"])
    widgets.text(
        tr("Click a node to focus, or a panel to enlarge it."),
        lead=selection.verdict_of(shown.entire.attention),
    )
    viewer(
        "grid",
        model.attention,
        {key: view[key] for key in GRID_VIEW} | {"mode": "grid"},
        follows=GRID_VIEW,
        with_epochs=True,
        height=250,
        leave=84,
        exports=True,
    )
    _tabs(shown)
    state.write_url([*MODEL_VIEW, *GRID_VIEW, *TAB_VIEW])


def _tabs(model: Model) -> None:
    titles = [str(title) for title in TABS]
    current = titles[state.tab_on_view()]
    bound = widgets.bound("tab", current, lambda title: state.select_tab(titles.index(title)))
    tabs = st.tabs(titles, **bound)
    for tab, show in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab, widgets.errors_shown():
                show(model)
