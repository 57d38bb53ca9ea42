"""The table of the nodes that a head listens to most."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from gatviz.analysis.listened import ranking
from gatviz.core.arrays import Array
from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.drawing.network import head_title
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare.captions import HEARD_COLUMNS
from gatviz.ui.fitting import single_head
from gatviz.ui.wording import capitalised

RANKED_NODES = 50
# The parts of the view that a selected row stands for.
ROW_VIEW = ("graph", "run", "epoch", "layer", "head", "item", "node", "direction", "scope")
FORMATS = {"listeners": "%d", "lift": "%.3f×"}
USUAL_FORMAT = "%.3f"

_ranking = cached_per_object(8)(ranking)


@dataclass
class _Selection:
    """A click on a cell that is still selected reports nothing, and only a new table has none.

    So the table is replaced once the view has moved on from the row that was clicked.
    """

    tables: int = 0
    view: list[object] | None = None

    def table_key(self) -> str:
        if self.view is not None and self.view != _row_view():
            self.tables += 1
            self.view = None
        return f"most heard {self.tables}"


def _row_view() -> list[object]:
    return [state.view()[key] for key in ROW_VIEW]


def who_is_listened_to(model: Model) -> None:
    attention = model.entire.attention
    graph = attention.graph
    index = state.view()["layer"]
    layer = attention.layer(index)
    head = single_head(attention)
    heard = _ranking(layer, head, RANKED_NODES)
    lead = tr("Who is listened to.")
    if not len(heard.nodes):
        widgets.text(tr("No node has two senders, so attention has no choice to make."), lead)
        return

    selection = state.kept("most heard", _Selection)
    key = selection.table_key()

    def focus() -> None:
        for row, _ in state.widget_value(key).selection.cells:
            _focus_on(graph, int(heard.nodes[row]), layer.is_readout)
        selection.view = _row_view()

    with st.container(horizontal=True, vertical_alignment="center"):
        _head_picker(layer.heads, head)
        about = tr(
            "{layer}: the nodes that get most attention against a plain average, self-loops"
            " aside. Click one to see who hears it.",
            layer=attention.layer_title(index),
        )
        widgets.text(about, lead)
    st.dataframe(
        _names(graph, heard.nodes) | heard.columns(),
        column_config=_columns(graph),
        hide_index=True,
        key=key,
        on_select=focus,
        selection_mode="single-cell",
    )


def _focus_on(graph: Graph, node: int, is_readout: bool) -> None:
    if graph.predicts_graphs:
        state.select_item({"item": int(graph.members[node])})
        state.change_view({"node": graph.local_ids[node]})
    else:
        state.change_view({"node": graph.ids[node]})
    if not is_readout:  # which is drawn on the whole graph, without edges
        state.change_view({"direction": "given", "scope": "node"})


def _head_picker(heads: int, current: int) -> None:
    widgets.picker(
        tr("Head"),
        {head: head_title(head) for head in range(heads)},
        current,
        lambda head: state.change_view({"head": head}),
        "listening head",
        label_visibility="collapsed",
        width=150,
    )


def _names(graph: Graph, nodes: Array) -> dict[str, Any]:
    columns = {}
    if graph.predicts_graphs:
        columns["graph"] = [graph.shown.graphs[at] for at in graph.members[nodes]]
    columns["node"] = [graph.shown.nodes[node] for node in nodes]
    return columns


def _columns(graph: Graph) -> dict[str, Any]:
    columns: dict[str, Any] = {"graph": capitalised(tr(graph.example_noun)), "node": tr("Node")}
    for name, caption in HEARD_COLUMNS.items():
        columns[name] = st.column_config.NumberColumn(
            str(caption.title), format=FORMATS.get(name, USUAL_FORMAT), help=str(caption.about)
        )
    return columns
