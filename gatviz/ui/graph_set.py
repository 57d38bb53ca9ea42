"""Choosing one graph of a set: by a link, by stepping, or as a typed SMILES."""

from functools import partial

import streamlit as st

from gatviz.analysis.measures import most_telling_graph
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.errors import GatvizError
from gatviz.messages import listed, tr
from gatviz.messages.quoting import shorten
from gatviz.model.shipped import SHIPPED
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.gallery import open_item, order_of

MAX_NAME_LETTERS = 80
SMILES_BOX_WIDTH = 300

_opening_item = cached_per_object()(most_telling_graph)


def chosen_part(model: Model) -> Model:
    """The graph that the view names; or another, with a notice."""
    view = state.view()
    graph = model.saved.graph
    item = 0 if model.graph_key in SHIPPED else _opening_item(model.attention)
    asked = view["item"]
    try:
        if asked is not None:
            item = graph.find_graph(int(asked) if asked.isdecimal() else asked)
        return model.part(0, view["smiles"]) if view["smiles"] else model.part(item)
    except GatvizError as error:
        notice = tr("{error} This is {name}.", error=error, name=graph.shown.graphs[item])
        widgets.text(notice, style="error")
        return model.part(item)
    finally:
        view["item"] = str(item)


def item_bar(part: Model) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        steppers(part)
        widgets.text(prediction_of(part.attention), lead=name_of(part.attention))
        smiles_box(part)


def name_of(part: Attention) -> str:
    graph = part.graph
    name = shorten(graph.shown.graphs[0], MAX_NAME_LETTERS)
    if graph.predicts_graphs and graph.task == "number":  # which means nothing without its name
        name = listed([name, shorten(graph.shown.targets[0], MAX_NAME_LETTERS)])
    return name if graph.is_text else tr("{words}.", words=name)


def prediction_of(part: Attention) -> str:
    return part.verdict_on(0) if part.graph.predicts_graphs else ""


def steppers(part: Model) -> None:
    view = state.view()
    order = order_of(part.entire.attention, view["sort"]).tolist()
    place = order.index(int(view["item"]))
    previous = order[place - 1]
    following = order[(place + 1) % len(order)]
    noun = tr(part.saved.graph.graph_noun)
    st.button("‹", help=tr("Previous {noun}", noun=noun), on_click=partial(open_item, previous))
    st.button("›", help=tr("Next {noun}", noun=noun), on_click=partial(open_item, following))


def smiles_box(part: Model) -> None:
    """It shows the molecule's SMILES, over which another can be typed."""
    view = state.view()
    graph = part.saved.graph
    if not graph.smiles:
        return

    def show(typed: str) -> None:
        state.select_item({"item": view["item"], "smiles": typed.strip() or None})

    st.text_input(
        "SMILES",
        placeholder=tr("Type a SMILES, such as CC(=O)O"),
        label_visibility="collapsed",
        width=SMILES_BOX_WIDTH,
        disabled=not (part.run and graph.atom_encoding),
        **widgets.bound("smiles", view["smiles"] or graph.smiles[0], show),
    )
