"""The controls that make a head uniform or silent, or cut an edge at the focus."""

import numpy as np
import streamlit as st

from gatviz.core.attention import Attention
from gatviz.drawing.network import head_title
from gatviz.messages import language, tr
from gatviz.ui import state, widgets
from gatviz.ui.fitting import single_head

MAX_CUT_CHOICES = 100
PICKER_WIDTH = 210


def controls(attention: Attention, node: int, steps: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        _head_controls(attention, steps)
    with st.container(horizontal=True, vertical_alignment="center"):
        _edge_controls(attention, node, steps)
        _button(tr("Undo"), steps, steps[:-1])
        _button(tr("Undo all"), steps, [])


def _button(label: str, steps: list[str], new_steps: list[str], about: str | None = None) -> None:
    st.button(
        label,
        help=about,
        on_click=state.change_view,
        args=({"changes": new_steps},),
        disabled=set(new_steps) == set(steps),
    )


def _head_controls(attention: Attention, steps: list[str]) -> None:
    layer = state.view()["layer"]
    head = single_head(attention)
    widgets.picker(
        tr("Head of {layer}", layer=attention.layer_title(layer).lower()),
        {each: head_title(each) for each in range(attention.layer(layer).heads)},
        head,
        lambda new: state.change_view({"head": new}),
        "changed head",
        label_visibility="collapsed",
        width=130,
    )
    uniform = [*steps, f"uniform-{layer}-{head}"]
    _button(tr("Make uniform"), steps, uniform, tr("This head takes a plain average."))
    silent = [*steps, f"silence-{layer}-{head}"]
    _button(tr("Silence"), steps, silent, tr("This head sends nothing."))
    about_all = tr("Every head of every layer takes a plain average.")
    _button(tr("Make all uniform"), steps, [*steps, "uniform"], about_all)


def _edge_controls(attention: Attention, node: int, steps: list[str]) -> None:
    view = state.view()
    cut = widgets.select(
        tr("Edge to cut"),
        _edge_titles(attention, view["layer"], node, view["direction"]),
        key=f"cut {node} {view['direction']} {language.get()}",
        label_visibility="collapsed",
        width=PICKER_WIDTH,
    )
    about = tr("The receiver's other senders share its α, in every layer.")
    _button(tr("Cut edge"), steps, steps if cut is None else [*steps, cut], about)


def _edge_titles(attention: Attention, layer: int, node: int, direction: str) -> dict[str, str]:
    """The edges that are drawn at the focus, by their steps: the strongest first, the loop last."""
    source = attention.layers[min(layer, len(attention.layers) - 1)]
    is_given = direction == "given"
    edges = np.flatnonzero(source.senders == node) if is_given else source.received(node)
    is_loop = source.senders[edges] == source.receivers[edges]
    order = np.lexsort((-source.alpha[edges].max(axis=1), is_loop))
    names = attention.graph.shown.nodes
    titles = {}
    for edge in edges[order[:MAX_CUT_CHOICES]]:
        sender = source.senders[edge]
        receiver = source.receivers[edge]
        if sender == receiver:
            title = tr("self-loop")
        elif is_given:
            title = tr("to {name!r}", name=names[receiver])
        else:
            title = tr("from {name!r}", name=names[sender])
        titles[f"cut-{sender}-{receiver}"] = title
    return titles
