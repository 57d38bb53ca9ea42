"""Choosing one graph of a set: by a link, by stepping, or as a typed SMILES."""

from functools import partial

import streamlit as st

from gatviz.analysis.measures import most_telling_graph
from gatviz.core.caching import cached_per_object
from gatviz.core.errors import GatvizError
from gatviz.messages import tr
from gatviz.messages.quoting import shorten
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.gallery import open_item, order_of

MAX_NAME_LETTERS = 48

_opening_item = cached_per_object()(most_telling_graph)


def chosen_part(model: Model) -> tuple[Model, str]:
    """The graph that the view names, and a notice if it had to be another."""
    view = state.view()
    graph = model.saved.graph
    notice = ""
    item = _opening_item(model.attention)
    asked = view["item"]
    if asked is not None:
        try:
            item = graph.find_graph(int(asked) if asked.isdecimal() else asked)
        except GatvizError as error:
            notice = tr("{error} This is {name}.", error=error, name=graph.shown.graphs[item])
    view["item"] = str(item)
    if view["smiles"]:
        try:
            return model.part(0, view["smiles"]), ""
        except GatvizError as error:
            notice = tr("{error} This is {name}.", error=error, name=graph.shown.graphs[item])
    return model.part(item), notice


def item_bar(part: Model, whole: Model, notice: str) -> None:
    view = state.view()
    graph = whole.saved.graph
    order = order_of(whole.attention, view["sort"]).tolist()
    place = order.index(int(view["item"]))
    previous = order[place - 1]
    following = order[(place + 1) % len(order)]
    noun = tr(graph.example_noun)
    name = shorten(part.saved.graph.shown.graphs[0], MAX_NAME_LETTERS)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("‹", help=tr("Previous {noun}", noun=noun), on_click=partial(open_item, previous))
        st.button("›", help=tr("Next {noun}", noun=noun), on_click=partial(open_item, following))
        widgets.text(part.attention.verdict_on(0), lead=tr("{words}.", words=name))
        if whole.run and graph.bonds is not None:
            _smiles_box()
    if notice:
        widgets.text(notice, style="error")


def _smiles_box() -> None:
    view = state.view()

    def show(typed: str) -> None:
        state.select_item({"item": view["item"], "smiles": typed.strip() or None})

    st.text_input(
        "SMILES",
        placeholder=tr("Type a SMILES, such as CC(=O)O"),
        label_visibility="collapsed",
        width=330,
        **widgets.bound("smiles", view["smiles"] or "", show),
    )
