"""The gallery's filters. Each shows its control if the set has any use for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import streamlit as st

from gatviz.analysis.measures import errors_by_graph
from gatviz.analysis.sifting import in_split, named, tally
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import SPLITS
from gatviz.messages import Message, tr
from gatviz.ui import state, widgets
from gatviz.ui.view_parts import FILTERED_SPLITS, MAX_ERROR

WIDTH = 190
NARROW_WIDTH = 150
EVERY_SPLIT = "all"
SPLIT_TITLES = {
    EVERY_SPLIT: Message("Every split"),
    "train": Message("Training only"),
    "validation": Message("Validation only"),
    "test": Message("Test only"),
}


class Substructure(NamedTuple):
    atoms: Array | None = None  # for each node, whether it is matched
    refusal: str = ""


class Filtered(NamedTuple):
    is_kept: Array  # for each graph
    substructure: Substructure


def filters(attention: Attention) -> Filtered:
    graph = attention.graph
    is_kept = _by_name(graph) & _by_split(graph) & _by_error(attention)
    substructure = _by_substructure(graph)
    if substructure.atoms is not None:
        is_kept &= np.logical_or.reduceat(substructure.atoms, graph.starts[:-1])
    return Filtered(is_kept, substructure)


def _setter(part: str) -> Callable[[object], None]:
    """An empty control gives the part its default, which the address leaves out."""
    return lambda value: state.change_view({part: value or None})


def _text_box(part: str, label: str, placeholder: str) -> str:
    typed: str = state.view()[part] or ""
    st.text_input(
        label,
        placeholder=placeholder,
        label_visibility="collapsed",
        width=WIDTH,
        **widgets.bound(part, typed, _setter(part)),
    )
    return typed.strip()


def _by_name(graph: Graph) -> Array:
    if graph.is_text:
        return named(graph, _text_box("named", tr("Word"), tr("Filter by word")))
    return named(graph, _text_box("named", tr("Name"), tr("Filter by name")))


def _by_split(graph: Graph) -> Array | bool:
    members = {split: in_split(graph, SPLITS.index(split)) for split in FILTERED_SPLITS}
    offered = [split for split, among in members.items() if among.any() and not among.all()]
    if not offered:
        return True
    split = state.view()["split"]
    widgets.picker(
        tr("Split"),
        {each: SPLIT_TITLES[each] for each in (EVERY_SPLIT, *offered)},
        split if split in offered else EVERY_SPLIT,
        lambda new: state.change_view({"split": None if new == EVERY_SPLIT else new}),
        "split",
        label_visibility="collapsed",
        width=NARROW_WIDTH,
    )
    return members[split] if split in offered else True


def _by_error(attention: Attention) -> Array | bool:
    graph = attention.graph
    view = state.view()
    if attention.predictions is None or not graph.has_target.any():
        return True
    if graph.task != "number":
        label = tr("Wrong only") if graph.predicts_graphs else tr("With mistakes only")
        st.checkbox(label, **widgets.bound("wrong", view["wrong"], _setter("wrong")))
        return tally(attention).wrong > 0 if view["wrong"] else True
    label = tr("Error at least")
    st.number_input(
        label,
        min_value=0.0,
        max_value=MAX_ERROR,
        value=None,
        format="%g",
        placeholder=label,
        label_visibility="collapsed",
        width=WIDTH,
        **widgets.bound("error", view["error"] or None, _setter("error")),
    )
    return errors_by_graph(attention) >= view["error"] if view["error"] else True


def _by_substructure(graph: Graph) -> Substructure:
    if not graph.smiles or graph.bonds is None:
        return Substructure()
    smarts = _text_box("smarts", "SMARTS", tr("SMARTS, such as C(=O)O"))
    return _substructure(graph, smarts) if smarts else Substructure()


@cached_per_object(8)
def _substructure(graph: Graph, smarts: str) -> Substructure:
    """A refusal is remembered too, since it may have taken seconds to reach."""
    from gatviz.analysis.substructure import matched_atoms  # the readers are slow to import

    try:
        return Substructure(matched_atoms(graph, smarts))
    except GatvizError as error:
        return Substructure(refusal=error.message)
