"""Explore: one drawing, as large as the window allows, under one computed sentence."""

import streamlit as st

from gatviz.core.spec import FIXED_KINDS
from gatviz.datasets.catalogue import CARDS, card_of
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import graph_set, selection, state, widgets
from gatviz.ui.component import SHARED_VIEW, viewer
from gatviz.ui.explore import start_cards, touching
from gatviz.ui.gallery import GALLERY_VIEW, gallery

VIEW = ("layer", "head", *SHARED_VIEW)
ROOM_BELOW = 4  # pixels under the drawing's key


def render() -> None:
    bar = selection.new_bar()
    model = selection.model_on_view(bar)
    if model is None:
        return
    outcome = touching.outcome_on_view(model)
    with bar:
        start_cards.offer(model.graph_key)
        selection.pickers(model.entire, None)
        score = outcome.score if outcome else ""
        widgets.text(score or selection.score_of(model.entire), style="score")
        selection.menus(model, None)
    selection.say_what_is_left_out(model)
    _headline(model, outcome)
    view = state.view()
    viewer(
        "explore",
        outcome.after if outcome else model.attention,
        {key: view[key] for key in VIEW},
        follows=VIEW,
        on_touch=touching.toucher(model),
        untouched=model.attention,
        height=330,
        leave=ROOM_BELOW,
        exports=True,
        **(outcome.marks if outcome else {}),
    )
    state.write_url(["graph", "run", "item", "smiles", "label", "changes", *GALLERY_VIEW, *VIEW])
    worked = st.expander(
        tr("Work this node's numbers out, step by step"), key="worked", on_change="rerun"
    )
    if worked.open:
        from gatviz.ui.calculation import explore_calculation

        with worked:
            explore_calculation(model)
    if model.whole:
        gallery(model.whole)


def _headline(model: Model, outcome: touching.Outcome | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="headline"):
        if model.whole:
            graph_set.steppers(model)
        if outcome:
            touching.say(outcome)
        elif model.saved.graph.predicts_graphs:
            lead = (
                f"{graph_set.name_of(model.attention)} {graph_set.prediction_of(model.attention)}"
            )
            widgets.text(selection.verdict_of(model.entire.attention), lead)
        else:
            verdict = selection.verdict_of(model.entire.attention)
            with st.container(key="hinted"):
                widgets.text(_hint(model), verdict)
        if model.whole:
            graph_set.smiles_box(model)


def _hint(model: Model) -> str:
    has_fixed_weights = model.run and model.run.spec.layers[0].attention in FIXED_KINDS
    if model.graph_key in CARDS and not has_fixed_weights:  # a card speaks of learned attention
        return card_of(model.graph_key).look_for
    return tr("Click a node to see whom it listens to.")
