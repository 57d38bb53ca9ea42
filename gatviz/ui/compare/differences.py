"""The tab for two heads and their difference."""

import numpy as np
import streamlit as st

from gatviz.analysis.contrasts import where_two_disagree
from gatviz.analysis.measures import distance_by_node, furthest_pair
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.drawing.cutout import head_values
from gatviz.drawing.network import head_title
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare.charts import answer
from gatviz.ui.compare.focusing import clickable_table, focus_on_node
from gatviz.ui.component import grid_view, viewer

RANKED_NODES = 50
NAME_WIDTH = 110
BAR_WIDTH = 100
TABLE_HEIGHT = 354
Head = int | str  # its number, or "uniform"

_furthest_pair = cached_per_object()(furthest_pair)


def two_heads(model: Model) -> None:
    layer = state.view()["layer"]
    heads: list[Head] = [*range(model.attention.layer(layer).heads), "uniform"]
    first, second = _chosen_pair(model, layer, heads)
    whole = model.entire.attention
    distances = _disagreements(whole, layer, first, second)
    answer(where_two_disagree(whole.graph, whole.layer(layer), distances))
    _pickers(heads, first, second)
    # A sentence needs the whole width.
    drawing, ranking = (
        [st.container(), st.container()] if whole.graph.is_text else st.columns([3, 2])
    )
    with drawing:
        _difference(model.attention, layer, first, second)
    with ranking:
        _ranking(whole, layer, distances)


def _chosen_pair(model: Model, layer: int, heads: list[Head]) -> tuple[Head, Head]:
    """The view's if this layer has them, or else the two that differ most."""
    pair = state.view()["pair"] or []
    if len(pair) == 2 and all(head in heads for head in pair):
        return pair[0], pair[1]
    return _furthest_pair(model.entire.attention.layer(layer)) or (0, "uniform")


def _pickers(heads: list[Head], first: Head, second: Head) -> None:
    titles = {head: head_title(head) for head in heads}

    def choose_first(head: Head) -> None:
        state.change_view({"pair": [head, second]})

    def choose_second(head: Head) -> None:
        state.change_view({"pair": [first, head]})

    look: dict[str, object] = {"width": 130, "label_visibility": "collapsed"}
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.picker(tr("First"), titles, first, choose_first, "first head", **look)
        widgets.picker(tr("Second"), titles, second, choose_second, "second head", **look)
        about = tr("Magenta edges get more from the first, and teal ones from the second.")
        widgets.text(about, style="quiet")


def _difference(attention: Attention, layer: int, first: Head, second: Head) -> None:
    """The heads themselves are in the grid beside it."""
    title = f"{head_title(first)} − {head_title(second).lower()}"
    panel = {"layer": layer, "head": first, "minus": second, "title": title}
    viewer(
        "difference",
        attention,
        grid_view() | {"layer": layer},
        follows=["node"],
        panels=[[panel]],
        controls=[],
        height=270,
    )


@cached_per_object(8)
def _disagreements(attention: Attention, layer: int, first: Head, second: Head) -> dict[int, float]:
    """The two heads' distance at each of the nodes where it is largest, in that order."""
    source = attention.layer(layer)
    distance = distance_by_node(source, head_values(source, first), head_values(source, second))
    ranked = np.argsort(-distance, kind="stable")[:RANKED_NODES]
    return {int(node): float(distance[node]) for node in ranked if source.degree[node] > 1}


def _place_name(attention: Attention, layer: int, node: int) -> str:
    graph = attention.graph
    if not graph.is_set:
        return graph.shown.nodes[node]
    graph_name = graph.shown.graphs[graph.members[node]]
    if attention.layer(layer).is_readout:
        return graph_name
    return f"{graph.shown.nodes[node]} · {graph_name}"


def _ranking(attention: Attention, layer: int, distances: dict[int, float]) -> None:
    nodes = list(distances)
    widgets.text(tr("Click one to focus on it."), tr("Where they disagree most."), style="quiet")
    largest = max(distances.values(), default=0)
    bars = st.column_config.ProgressColumn(
        tr("Distance"),
        help=tr("Jensen–Shannon distance: 0 identical, 1 nothing shared. Bars end at the largest."),
        min_value=0,
        max_value=largest or 1,
        format="%.2g",
        width=BAR_WIDTH,
    )
    clickable_table(
        "ranking",
        {
            "where": [_place_name(attention, layer, node) for node in nodes],
            "distance": list(distances.values()),
        },
        lambda row: focus_on_node(attention.graph, nodes[row]),
        column_config={
            "where": st.column_config.TextColumn(tr("Where"), width=NAME_WIDTH),
            "distance": bars,
        },
        height=TABLE_HEIGHT,
    )
