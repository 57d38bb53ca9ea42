"""A set's graphs as thumbnails, sorted and filtered."""

import math

import numpy as np
import streamlit as st

from gatviz.analysis.measures import disagreement_by_graph
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.graph_parts import UNLABELLED
from gatviz.core.task import task_of
from gatviz.drawing.drawing_data import is_whole
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.component import viewer
from gatviz.ui.view_parts import SORTS

GALLERY_VIEW = ("sort", "named", "split", "wrong", "error", "smarts")
PAGE_SIZE = 12
SORTS_BY_OUTPUT = ("prediction", "error")


@cached_per_object(len(SORTS), has_words=True)
def order_of(attention: Attention, sort: str) -> Array:
    return np.argsort(_sort_keys(attention, sort), kind="stable")


def _sort_keys(attention: Attention, sort: str) -> Array:
    graph = attention.graph
    outputs = attention.outputs
    if sort == "name":
        return np.array([name.casefold() for name in graph.shown.graphs])
    if sort == "disagreement":
        return -disagreement_by_graph(attention)
    if sort == "file" or outputs is None:
        return np.arange(graph.num_graphs)
    if sort == "error":
        return -task_of(graph).errors(outputs)
    if graph.task == "classes":  # by the predicted class, and within it the surest first
        return outputs.argmax(axis=1) - outputs.max(axis=1)
    return -outputs.sum(axis=1)


def open_item(item: int) -> None:
    state.select_item({"item": item})


@cached_per_object(16)
def _page(attention: Attention, items: tuple[int, ...]) -> Attention:
    return attention.subset(np.array(items))


def gallery(whole: Model) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        items = _gallery_controls(whole)
    if not items:
        return
    page = _page(whole.attention, items)
    if is_whole(page):
        _thumbnails(whole.attention, page, items)
    else:  # too large for thumbnails
        titles = {item: whole.saved.graph.shown.graphs[item] for item in items}
        widgets.picker(tr("Open"), titles, items[0], open_item, "large item")


def _gallery_controls(whole: Model) -> tuple[int, ...]:
    """Returns the graphs on the chosen page."""
    graph = whole.saved.graph
    sort = _sort_picker(has_outputs=whole.attention.outputs is not None)
    typed = st.text_input(
        tr("Name"),
        key="named",
        placeholder=tr("Filter by name"),
        label_visibility="collapsed",
        width=210,
    )
    wanted = typed.strip().casefold()
    order = order_of(whole.attention, sort).tolist()
    matches = [item for item in order if wanted in graph.shown.graphs[item].casefold()]
    pages = max(1, math.ceil(len(matches) / PAGE_SIZE))
    page = st.number_input(
        tr("Page"),
        min_value=1,
        max_value=pages,
        key=f"page {whole.graph_key} {sort} {typed}",
        label_visibility="collapsed",
        width=150,
    )
    widgets.text(
        tr(
            "Page {page:,} of {pages:,}: {examples}. Click one to open it.",
            page=page,
            pages=pages,
            examples=graph.count_examples(len(matches)),
        )
    )
    first = (page - 1) * PAGE_SIZE
    return tuple(matches[first : first + PAGE_SIZE])


def _sort_picker(has_outputs: bool) -> str:
    sorts = {
        key: title for key, title in SORTS.items() if has_outputs or key not in SORTS_BY_OUTPUT
    }
    sort: str = state.view()["sort"]
    if sort not in sorts:
        sort = "file"
    widgets.picker(
        tr("Order"),
        sorts,
        sort,
        lambda new: state.change_view({"sort": new}),
        "sort",
        label_visibility="collapsed",
        width=210,
    )
    return sort


def _thumbnails(attention: Attention, page: Attention, items: tuple[int, ...]) -> None:
    """`page` is the part of `attention` that has these graphs."""
    view = state.view()
    names = attention.graph.shown.graphs
    layer = len(page.layers) if page.readout else view["layer"]
    head = view["head"] if view["head"] in range(page.layer(layer).heads) else "mean"
    starts = page.graph.starts.tolist()
    panels = [
        {
            "layer": layer,
            "head": head,
            "item": item,
            "nodes": starts[at : at + 2],
            "title": names[item],
            "hint": f"{names[item]}. {attention.verdict_on(item)}",
            "caption": _caption(attention, item),
        }
        for at, item in enumerate(items)
    ]
    viewer(
        "gallery",
        page,
        {"mode": "grid", "scope": "graph", "node": page.graph.ids[0]},
        follows=["item"],
        on_change=state.select_item,
        panels=[panels],
        controls=[],
        bare=True,
        unfocused=True,
        gallery={"chosen": state.item_on_view()},
        height=380,
    )


def _caption(attention: Attention, item: int) -> str:
    graph = attention.graph
    task = task_of(graph)
    if attention.predictions is None:
        return task.say_truth(item)
    said = attention.say_prediction(item)
    if graph.task != "classes":
        return tr("{predicted}; true {target}", predicted=said, target=task.say_truth(item))
    if graph.labels[item] == UNLABELLED:
        return said
    mark = "✓" if attention.predictions[item] == graph.labels[item] else "✗"
    return f"{mark} {said}"
