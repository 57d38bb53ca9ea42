"""Choosing one graph of a set: by name, by thumbnail, or as a typed SMILES."""

from typing import Any

import numpy as np
import streamlit as st

from gatviz.analysis.measures import disagreement_by_graph, most_telling_graph
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.errors import GatvizError
from gatviz.core.task import task_of
from gatviz.drawing.drawing_data import is_whole
from gatviz.messages import Message, tr
from gatviz.messages.quoting import shorten
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.component import viewer

PAGE_SIZE = 12
SORTS = {
    "file": Message("In the file's order"),
    "name": Message("By name"),
    "prediction": Message("By prediction"),
    "error": Message("Largest error first"),
    "disagreement": Message("Heads disagree most"),
}
_opening_item = cached_per_object()(most_telling_graph)


def chosen_part(model: Model) -> tuple[Model, str]:
    """The graph that the view names, and a notice if it had to be another."""
    view, graph, notice = state.view(), model.saved.graph, ""
    item = _opening_item(model.attention)
    if (asked := view["item"]) is not None:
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


@cached_per_object(len(SORTS), has_words=True)
def _order(attention: Attention, sort: str) -> Array:
    graph, outputs = attention.graph, attention.outputs
    keys: Any = np.arange(graph.num_graphs)
    if sort == "name":
        keys = [name.casefold() for name in graph.shown.graphs]
    elif sort == "disagreement":
        keys = -disagreement_by_graph(attention)
    elif outputs is not None and sort == "error":
        keys = -task_of(graph).errors(outputs)
    elif outputs is not None and sort == "prediction":
        keys = (
            outputs.argmax(axis=1) - outputs.max(axis=1)
            if graph.task == "classes"
            else -outputs.sum(axis=1)
        )
    return np.argsort(keys, kind="stable")


def item_bar(part: Model, whole: Model, notice: str) -> None:
    view, graph = state.view(), whole.saved.graph
    order = _order(whole.attention, view["sort"])
    noun = tr(graph.example_noun)
    place = int(np.flatnonzero(order == int(view["item"]))[0])
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, step, about in (
            ("‹", -1, tr("Previous {noun}", noun=noun)),
            ("›", 1, tr("Next {noun}", noun=noun)),
        ):
            item = {"item": int(order[(place + step) % len(order)])}
            st.button(label, help=about, on_click=state.select_item, args=(item,))
        widgets.text(
            part.attention.verdict_on(0),
            lead=tr("{words}.", words=shorten(part.saved.graph.shown.graphs[0], 48)),
        )
        if whole.run and graph.bonds is not None:
            state.set_widget("smiles", view["smiles"] or "")
            st.text_input(
                "SMILES",
                key="smiles",
                placeholder=tr("Type a SMILES, such as CC(=O)O"),
                label_visibility="collapsed",
                width=330,
                on_change=lambda: state.select_item(
                    {"item": view["item"], "smiles": state.widget_value("smiles").strip() or None}
                ),
            )
    if notice:
        widgets.text(notice, style="error")


@cached_per_object(16)
def _page(attention: Attention, items: tuple[int, ...]) -> Attention:
    return attention.subset(np.array(items))


def gallery(whole: Model) -> None:
    view, attention, graph = state.view(), whole.attention, whole.saved.graph
    sorts = {
        key: title
        for key, title in SORTS.items()
        if attention.outputs is not None or key not in ("prediction", "error")
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        sort = view["sort"] if view["sort"] in sorts else "file"
        widgets.picker(
            tr("Order"),
            sorts,
            sort,
            lambda new: state.change_view({"sort": new}),
            "sort",
            label_visibility="collapsed",
            width=210,
        )
        wanted = st.text_input(
            tr("Name"),
            key="named",
            placeholder=tr("Filter by name"),
            label_visibility="collapsed",
            width=210,
        )
        order = [
            at
            for at in _order(attention, sort).tolist()
            if wanted.strip().casefold() in graph.shown.graphs[at].casefold()
        ]
        pages = max(1, -(-len(order) // PAGE_SIZE))
        page = st.number_input(
            tr("Page"),
            1,
            pages,
            key=f"page {whole.graph_key} {sort} {wanted}",
            label_visibility="collapsed",
            width=150,
        )
        widgets.text(
            tr(
                "Page {page:,} of {pages:,}: {examples}. Click one to open it.",
                page=page,
                pages=pages,
                examples=graph.count_examples(len(order)),
            )
        )
    items = tuple(order[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])
    if not items:
        return
    shown = _page(attention, items)
    if not is_whole(shown):  # too large for thumbnails
        titles = {item: graph.shown.graphs[item] for item in items}
        return widgets.picker(
            tr("Open"),
            titles,
            items[0],
            lambda item: state.select_item({"item": item}),
            "large item",
        )
    layer = len(shown.layers) if shown.readout else view["layer"]
    head = view["head"] if view["head"] in range(shown.layer(layer).heads) else "mean"
    starts = shown.graph.starts.tolist()
    panels = [
        {
            "layer": layer,
            "head": head,
            "item": item,
            "nodes": starts[at : at + 2],
            "title": graph.shown.graphs[item],
            "hint": f"{graph.shown.graphs[item]}. {attention.verdict_on(item)}",
            "caption": _caption(attention, item),
        }
        for at, item in enumerate(items)
    ]
    chosen = None if view["smiles"] else int(view["item"])
    viewer(
        "gallery",
        shown,
        {"mode": "grid", "scope": "graph", "node": shown.graph.ids[0]},
        ["item"],
        state.select_item,
        panels=[panels],
        controls=[],
        bare=True,
        unfocused=True,
        gallery={"chosen": chosen},
        height=380,
    )


def _caption(attention: Attention, item: int) -> str:
    graph, task = attention.graph, task_of(attention.graph)
    if attention.predictions is None:
        return task.say_truth(item)
    said = attention.say_prediction(item)
    if graph.task == "classes":
        is_right = attention.predictions[item] == graph.labels[item]
        return said if graph.labels[item] < 0 else f"{'✓' if is_right else '✗'} {said}"
    return tr("{predicted}; true {target}", predicted=said, target=task.say_truth(item))
