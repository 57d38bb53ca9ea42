"""The table of the nodes that a head listens to most."""

from typing import Any

import streamlit as st

from gatviz.analysis.contrasts import who_is_heard_most
from gatviz.analysis.listened import ranking
from gatviz.core.arrays import Array
from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.drawing.network import head_title
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare.captions import HEARD_COLUMNS
from gatviz.ui.compare.charts import answer
from gatviz.ui.compare.focusing import clickable_table, focus_on_node
from gatviz.ui.fitting import single_head
from gatviz.ui.wording import capitalised

RANKED_NODES = 50
TABLE_HEIGHT = 354
COLUMNS = ("node", "lift", "listeners", "alpha", "uniform", "excess")
COLUMNS_OF_SET = ("node", "lift", "listeners", "graph")  # whose names need the room
FORMATS = {"listeners": "%d", "lift": "%.3f×"}
USUAL_FORMAT = "%.3f"

_ranking = cached_per_object(8)(ranking)


def who_is_listened_to(model: Model) -> None:
    attention = model.entire.attention
    graph = attention.graph
    index = state.view()["layer"]
    layer = attention.layer(index)
    head = single_head(attention)
    heard = _ranking(layer, head, RANKED_NODES)
    answer(who_is_heard_most(graph, heard, head))
    if not len(heard.nodes):
        return

    def focus(row: int) -> None:
        focus_on_node(graph, int(heard.nodes[row]))
        if not layer.is_readout:  # which is drawn on the whole graph, without edges
            state.change_view({"direction": "given", "scope": "node"})

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        _head_picker(layer.heads, head)
        about = tr(
            "{layer}: the nodes that get most attention against a plain average, self-loops"
            " aside. Click one to see who hears it.",
            layer=attention.layer_title(index),
        )
        widgets.text(about, style="quiet")
    clickable_table(
        "most heard",
        _names(graph, heard.nodes) | heard.columns(),
        focus,
        column_config=_columns(graph),
        column_order=COLUMNS_OF_SET if graph.is_set else COLUMNS,
        height=TABLE_HEIGHT,
    )


def _head_picker(heads: int, current: int) -> None:
    widgets.picker(
        tr("Head"),
        {head: head_title(head) for head in range(heads)},
        current,
        lambda head: state.change_view({"head": head}),
        "listening head",
        label_visibility="collapsed",
        width=130,
    )


def _names(graph: Graph, nodes: Array) -> dict[str, Any]:
    columns = {}
    if graph.is_set:
        columns["graph"] = [graph.shown.graphs[at] for at in graph.members[nodes]]
    columns["node"] = [graph.shown.nodes[node] for node in nodes]
    return columns


def _columns(graph: Graph) -> dict[str, Any]:
    columns: dict[str, Any] = {"graph": capitalised(tr(graph.graph_noun)), "node": tr("Node")}
    for name, caption in HEARD_COLUMNS.items():
        columns[name] = st.column_config.NumberColumn(
            str(caption.title), format=FORMATS.get(name, USUAL_FORMAT), help=str(caption.about)
        )
    return columns
