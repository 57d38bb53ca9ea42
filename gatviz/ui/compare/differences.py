"""The tab for two heads and their difference."""

import numpy as np
import streamlit as st

from gatviz.analysis.measures import distance_by_node, furthest_pair
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.drawing.cutout import head_values
from gatviz.drawing.network import head_title
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.component import grid_view, viewer

RANKED_NODES = 50
Head = int | str  # its number, or "uniform"

_furthest_pair = cached_per_object()(furthest_pair)


def two_heads(model: Model) -> None:
    layer = state.view()["layer"]
    heads: list[Head] = [*range(model.attention.layer(layer).heads), "uniform"]
    first, second = _chosen_pair(model, layer, heads)
    drawing, ranking = st.columns([3, 1])
    with drawing:
        _pickers(heads, first, second)
        _panels(model.attention, layer, first, second)
    with ranking:
        _ranking(model.entire.attention, layer, first, second)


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

    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.picker(tr("First"), titles, first, choose_first, "first head", width=150)
        widgets.picker(tr("Second"), titles, second, choose_second, "second head", width=150)
        widgets.text(
            tr(
                "In the third panel, magenta edges get more from the first head and teal ones"
                " more from the second."
            )
        )


def _panels(attention: Attention, layer: int, first: Head, second: Head) -> None:
    difference = f"{head_title(first)} − {head_title(second).lower()}"
    panels = [
        {"layer": layer, "head": first, "title": head_title(first)},
        {"layer": layer, "head": second, "title": head_title(second)},
        {"layer": layer, "head": first, "minus": second, "title": difference},
    ]
    view = grid_view() | {"layer": layer}
    viewer(
        "difference", attention, view, follows=["node"], panels=[panels], controls=[], height=330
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
    if not graph.predicts_graphs:
        return graph.shown.nodes[node]
    graph_name = graph.shown.graphs[graph.members[node]]
    if attention.layer(layer).is_readout:
        return graph_name
    return f"{graph_name}: {graph.shown.nodes[node]}"


def _ranking(attention: Attention, layer: int, first: Head, second: Head) -> None:
    graph = attention.graph
    distances = _disagreements(attention, layer, first, second)
    nodes = list(distances)

    def focus() -> None:
        for row, _ in state.widget_value("ranking").selection.cells:
            node = nodes[row]
            if graph.predicts_graphs:
                state.select_item({"item": int(graph.members[node])})
            state.change_view({"node": graph.local_ids[node]})

    widgets.text(tr("Click one to focus on it."), lead=tr("Where they disagree most."))
    largest = max(distances.values(), default=0)
    bars = st.column_config.ProgressColumn(
        tr("Distance"),
        help=tr("Jensen–Shannon distance: 0 identical, 1 nothing shared. Bars end at the largest."),
        min_value=0,
        max_value=largest or 1,
        format="%.2g",
    )
    st.dataframe(
        {
            "where": [_place_name(attention, layer, node) for node in nodes],
            "distance": list(distances.values()),
        },
        column_config={"where": tr("Where"), "distance": bars},
        hide_index=True,
        key="ranking",
        on_select=focus,
        selection_mode="single-cell",
    )
