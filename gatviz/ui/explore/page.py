"""Explore: one head around one node."""

import streamlit as st

from gatviz.core.spec import FIXED_KINDS
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.messages import tr
from gatviz.ui import selection, state, widgets
from gatviz.ui.component import viewer
from gatviz.ui.explore import start_cards
from gatviz.ui.gallery import gallery

VIEW = ("layer", "head", "node", "hops", "direction", "colour", "min", "magnify")
ROOM_BELOW = 58  # pixels under the drawing, in which the next section's title shows


def render() -> None:
    start_cards.offer()
    model = selection.model_bar()
    if model is None:
        return
    entry = CATALOGUE.get(model.graph_key)
    hint = tr("Click a node to see whom it listens to.")
    has_fixed_weights = model.run and model.run.spec.layers[0].attention in FIXED_KINDS
    if entry and not has_fixed_weights:  # a card says what learned attention does
        hint = entry.card.look_for
    widgets.text(hint, lead=selection.verdict_of(model.entire.attention))
    view = state.view()
    viewer(
        "explore",
        model.attention,
        {key: view[key] for key in VIEW},
        follows=VIEW,
        height=330,
        leave=ROOM_BELOW,
        exports=True,
    )
    state.write_url(["graph", "run", "item", "smiles", "label", "sort", *VIEW])
    if model.whole:
        gallery(model.whole)
    worked = st.expander(
        tr("Work this node's numbers out, step by step"), key="worked", on_change="rerun"
    )
    if worked.open:
        from gatviz.ui.calculation import explore_calculation

        with worked:
            explore_calculation(model)
