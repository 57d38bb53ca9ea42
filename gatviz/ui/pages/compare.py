"""Compare: all heads side by side, then tabs that compute only when opened."""

import streamlit as st

from gatviz.training.runfile import attention_of
from gatviz.ui import selection, state, widgets
from gatviz.ui.compare import differences, experiments, measurements, twins
from gatviz.ui.component import viewer

VIEW = (
    "layer",
    "node",
    "hops",
    "direction",
    "colour",
    "min",
    "magnify",
    "scope",
    "grid",
    "heads",
    "uniform",
)
TABS = {
    "Report card": measurements.report_card,
    "Two heads": differences.two_heads,
    "Matrices": measurements.matrices,
    "Two runs": twins.two_runs,
    "Embeddings": measurements.embeddings,
    "Does it matter?": experiments.interventions,
    "Why this prediction?": experiments.why,
}


def render() -> None:
    model = selection.model_bar()
    if model is None:
        return
    verdict = selection.verdict_of(attention_of(model.saved))
    widgets.text(
        "All panels share one layout and scale. Click a node to focus, or a panel to enlarge it.",
        lead=verdict,
    )
    view = {key: state.view()[key] for key in VIEW} | {"mode": "grid"}
    viewer("grid", model.saved, view, VIEW, with_epochs=True, height="max(340px, 100vh - 345px)")
    state.write_url(["graph", "run", *VIEW])
    for tab, show in zip(
        st.tabs(list(TABS), key="tab", on_change="rerun"), TABS.values(), strict=True
    ):
        if tab.open:
            with tab, widgets.errors_shown():
                show(model)
