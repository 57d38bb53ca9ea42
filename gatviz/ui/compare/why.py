"""The tab that traces a prediction back, and checks that against cutting edges."""

import streamlit as st

from gatviz.messages import tr
from gatviz.model.saved import Saved
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare.charts import view_chart


def why(model: Model) -> None:
    attention = model.attention
    graph = attention.graph
    node = state.view()["node"]
    lead = ""
    if attention.is_chain:  # or else nothing below is about the focus
        example = int(graph.example_of[graph.find(node)])
        lead = f"{graph.shown.examples[example]}. {attention.verdict_on(example)}"
    widgets.text(
        tr(
            "Attention is not by itself an explanation: it says how much of a message is let"
            " through, not what the message says. Check it against the measured effect."
        ),
        lead,
    )
    explained = attention.measured.explained
    if explained is not None:
        _captured_effects(model.saved, explained)
    left, right = st.columns(2, gap="large")
    with left:
        if attention.is_chain and attention.layers:
            view_chart(model.saved, "attribution", node=node)
        else:
            widgets.text(
                tr(
                    "This model's layers do not each feed the next, so paths through them would"
                    " mislead."
                ),
                style="info",
            )
    with right:
        if model.run:
            view_chart(model.saved, "removal", node=node)
        elif explained is None:
            remedy = tr("Capture it with explain=, which picks one output, to store the effects.")
            widgets.needs_weights(tr("Measuring each edge's effect"), remedy)


def _captured_effects(saved: Saved, explained: float) -> None:
    widgets.text(
        tr(
            "It is the number that explain= picked when the model was captured, {explained:.4g}.",
            explained=explained,
        ),
        lead=tr("One output was explained, whatever the focus."),
    )
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(saved, "effects")
    with right:
        view_chart(saved, "top_effects")
