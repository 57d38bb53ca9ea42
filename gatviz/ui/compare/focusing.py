"""Moving the focus by a click on a table's row or a chart's point."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gatviz.core.graph import Graph
from gatviz.ui import state

# The parts of the view that a selection stands for.
SELECTED_VIEW = (
    "graph", "run", "epoch", "layer", "head", "pair", "item", "smiles", "node", "direction",
    "scope",
)  # fmt: skip


@dataclass
class _Selection:
    widgets: int = 0
    view: list[object] | None = None


def _selected_view() -> list[object]:
    return [state.view()[key] for key in SELECTED_VIEW]


def selecting(name: str, on_select: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a table or a chart pass every click to `on_select`.

    A click on what is still selected reports nothing, and only a new widget has no selection. So
    the widget is replaced once the view has moved on from what was clicked.
    """
    selection = state.kept(f"selection {name}", _Selection)
    if selection.view not in (None, _selected_view()):
        selection.widgets += 1
        selection.view = None
    key = f"{name} {selection.widgets}"

    def select() -> None:
        on_select(state.widget_value(key).selection)
        selection.view = _selected_view()

    return {"key": key, "on_select": select}


def clickable_table(
    name: str, columns: Mapping[str, Any], on_row: Callable[[int], None], **options: Any
) -> None:
    def select(selection: Any) -> None:
        for row, _ in selection.cells:
            on_row(row)

    clicks = selecting(name, select)
    st.dataframe(columns, hide_index=True, selection_mode="single-cell", **clicks, **options)


def focus_on_node(whole: Graph, node: int) -> None:
    """Of a set, this puts the node's graph on view too."""
    if whole.is_set:
        _show_graph(int(whole.members[node]))
    state.change_view({"node": whole.local_ids[node]})


def focus_on_example(whole: Graph, example: int) -> None:
    if whole.predicts_graphs:
        _show_graph(example)
    else:
        focus_on_node(whole, example)


def _show_graph(item: int) -> None:
    if item != state.item_on_view():  # or its cuts would be dropped
        state.select_item({"item": item})


def focused_example(whole: Graph) -> int | None:
    """None for a typed molecule, which is not in the set."""
    node = state.view()["node"]
    if not whole.is_set:
        return whole.find(node)
    item = state.item_on_view()
    if item is None or whole.predicts_graphs:
        return item
    start, end = whole.starts[item : item + 2]
    return int(start) + list(whole.local_ids[start:end]).index(node)
