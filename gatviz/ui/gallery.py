"""A set's graphs, sorted and filtered: as thumbnails or, if they are sentences, as a list."""

import html
import math
from importlib.resources import files

import numpy as np
import streamlit as st

from gatviz.analysis.measures import disagreement_by_graph, errors_by_graph
from gatviz.analysis.sifting import tally
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.task import task_of
from gatviz.drawing.drawing_data import is_whole
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.component import viewer
from gatviz.ui.gallery_filters import NARROW_WIDTH, WIDTH, filters
from gatviz.ui.view_parts import SORTS

GALLERY_VIEW = ("sort", "named", "split", "wrong", "error", "smarts")
PAGE_SIZE = 12
TIE_BREAKER = 1e-6
_STYLE = (files("gatviz.ui") / "gallery.css").read_text("utf-8")


def _sorts_of(attention: Attention) -> dict[str, str]:
    graph = attention.graph
    has_outputs = attention.outputs is not None
    is_of_use = {
        "prediction": has_outputs and graph.predicts_graphs,
        "error": has_outputs and graph.has_target.any(),
    }
    return {sort: title for sort, title in SORTS.items() if is_of_use.get(sort, True)}


@cached_per_object(len(SORTS), has_words=True)
def order_of(attention: Attention, sort: str) -> Array:
    """A sort that the set has no use for leaves it in the file's order."""
    if sort == "file" or sort not in _sorts_of(attention):
        return np.arange(attention.graph.num_graphs)
    return np.argsort(_sort_keys(attention, sort), kind="stable")


def _sort_keys(attention: Attention, sort: str) -> Array:
    graph = attention.graph
    if sort == "name":
        return np.array([name.casefold() for name in graph.shown.graphs])
    if sort == "disagreement":
        return -disagreement_by_graph(attention)
    if sort == "error":
        return -_size_of_errors(attention)
    outputs = np.asarray(attention.outputs)
    if graph.task == "classes":  # by the predicted class, and within it the surest first
        return outputs.argmax(axis=1) - outputs.max(axis=1)
    return -outputs.sum(axis=1)


def _size_of_errors(attention: Attention) -> Array:
    errors = errors_by_graph(attention)
    if attention.graph.predicts_graphs or attention.graph.task == "number":
        return errors
    wrong, known = tally(attention)  # which the captions show, so the errors only break ties
    return wrong / np.maximum(known, 1) + TIE_BREAKER * errors


def open_item(item: int) -> None:
    state.select_item({"item": item})


@cached_per_object(16)
def _page(attention: Attention, items: tuple[int, ...]) -> Attention:
    return attention.subset(np.array(items))


def gallery(whole: Model) -> None:
    attention = whole.attention
    graph = attention.graph
    st.html(f"<style>{_STYLE}</style>")
    with st.container(horizontal=True, vertical_alignment="center"):
        order = order_of(attention, _sort_picker(attention))
        is_kept, substructure = filters(attention)
        items = _page_picker(whole, order[is_kept[order]].tolist())
    if substructure.refusal:
        widgets.text(substructure.refusal, style="error")
    if not items:
        return
    if substructure.atoms is not None:
        _share_table(attention, substructure.atoms & is_kept[graph.members])
    if graph.is_text:
        _sentence_list(attention, items)
    elif is_whole(page := _page(attention, items)):
        _thumbnails(attention, page, items)
    else:  # too large for thumbnails
        titles = {item: graph.shown.graphs[item] for item in items}
        on_view = state.item_on_view()
        current = on_view if on_view in items else None
        widgets.picker(tr("Open"), titles, current, open_item, "large item", index=None)


def _sort_picker(attention: Attention) -> str:
    sorts = _sorts_of(attention)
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
        width=WIDTH,
    )
    return sort


def _page_picker(whole: Model, matches: list[int]) -> tuple[int, ...]:
    """Returns the graphs on the chosen page."""
    if not matches:
        widgets.text(tr("Nothing matches these filters."))
        return ()
    counted = whole.saved.graph.count_graphs(len(matches))
    pages = math.ceil(len(matches) / PAGE_SIZE)
    if pages == 1:
        widgets.text(tr("{examples}. Click one to open it.", examples=counted))
        return tuple(matches)
    page = st.number_input(
        tr("Page"),
        min_value=1,
        max_value=pages,
        key=f"page {whole.graph_key} {hash(tuple(matches))}",  # other matches start on page 1
        label_visibility="collapsed",
        width=NARROW_WIDTH,
    )
    widgets.text(
        tr(
            "Page {page:,} of {pages:,}: {examples}. Click one to open it.",
            page=page,
            pages=pages,
            examples=counted,
        )
    )
    first = (page - 1) * PAGE_SIZE
    return tuple(matches[first : first + PAGE_SIZE])


def _share_table(attention: Attention, is_matched: Array) -> None:
    from gatviz.analysis.substructure import substructure_shares  # the readers are slow to import

    shares = substructure_shares(attention, is_matched)
    heads = max(len(share.heads) for share in shares)
    rows = []
    for layer, share in enumerate(shares):
        if np.isfinite(share.plain):  # a lone ion has no choice of senders
            cells = [f"{part:.0%} ({part / share.plain:.1f}×)" for part in share.heads]
            blanks = [""] * (heads - len(cells))
            rows.append([attention.layer_title(layer), f"{share.plain:.0%}", *cells, *blanks])
    if not rows:
        return
    widgets.text(
        tr(
            "Each head's share on the matched atoms of these molecules, beside uniform attention's."
            " A layer counts the atoms that have a matched sender."
        ),
        lead=tr("Attention on the substructure."),
    )
    titles = [tr("Head {number}", number=head) for head in range(heads)]
    with st.container(key="substructure"):
        widgets.table(["", tr("Uniform"), *titles], rows)


def _sentence_list(attention: Attention, items: tuple[int, ...]) -> None:
    """A button's label is Markdown, so a sentence is text with a button over it."""
    with st.container(key="sentences"):
        for item in items:
            text = html.escape(attention.graph.shown.graphs[item])
            caption = html.escape(_caption(attention, item))
            mark = ' aria-current="true"' if item == state.item_on_view() else ""
            row = (
                f'<p class="gatviz-sentence"{mark}><span>{text}</span><small>{caption}</small></p>'
            )
            with st.container(key=f"sentence {item}"):
                st.html(row)
                st.button(
                    tr("Open sentence {number}", number=item),
                    f"open sentence {item}",
                    on_click=open_item,
                    args=(item,),
                    type="tertiary",
                )


def _thumbnails(attention: Attention, page: Attention, items: tuple[int, ...]) -> None:
    """`page` is the part of `attention` that has these graphs."""
    view = state.view()
    layer = len(page.layers) if page.readout else view["layer"]
    head = view["head"] if view["head"] in range(page.layer(layer).heads) else "mean"
    starts = page.graph.starts.tolist()
    panels = [
        {"layer": layer, "head": head, "item": item, "nodes": starts[at : at + 2]}
        | _words_of_thumbnail(attention, item)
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


def _words_of_thumbnail(attention: Attention, item: int) -> dict[str, str]:
    graph = attention.graph
    name = graph.shown.graphs[item]
    caption = _caption(attention, item)
    verdict = attention.verdict_on(item) if graph.predicts_graphs else caption
    smiles = [graph.smiles[item]] if graph.smiles and graph.smiles[item] != name else []
    return {
        "title": name,
        "hint": "\n".join([name, *smiles, verdict]),
        "caption": "\n".join([*smiles, caption]),
    }


def _caption(attention: Attention, item: int) -> str:
    graph = attention.graph
    if not graph.predicts_graphs:
        return _how_right_its_nodes_are(attention, item)
    truth = task_of(graph).say_truth(item)
    if attention.predictions is None:
        return truth
    said = attention.say_prediction(item)
    if not graph.has_target[item]:
        return said
    if graph.task != "classes":
        return tr("{predicted}; true {target}", predicted=said, target=truth)
    mark = "✗" if tally(attention).wrong[item] else "✓"
    return f"{mark} {said}"


def _how_right_its_nodes_are(attention: Attention, item: int) -> str:
    graph = attention.graph
    start, end = graph.starts[item : item + 2]
    if attention.predictions is None or not graph.has_target[start:end].any():
        return graph.count_examples(int(end - start))
    if graph.task == "number":
        return tr("mean error {error:.3g}", error=errors_by_graph(attention)[item])
    wrong, known = (int(counts[item]) for counts in tally(attention))
    return tr("{right:,} of {known:,} right", right=known - wrong, known=known)
