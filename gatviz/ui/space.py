"""A visitor's space on the server: how much is used, and deleting from it."""

import streamlit as st

from gatviz.errors import GatvizError
from gatviz.messages import tr
from gatviz.ui import state, widgets
from gatviz.ui.shared_training import OPENING_GRAPH
from gatviz.ui.store import IDLE_DAYS, Item
from gatviz.ui.workspace import quota


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.2g} MB"


def summary() -> str:
    workspace = state.workspace()
    sizes = {"used": megabytes(workspace.used()), "quota": megabytes(quota())}
    until = tr("you delete them")
    if workspace.store.is_shared:
        until = tr("you delete them, or have been away for {days} days", days=IDLE_DAYS)
    return tr(
        "You use {used} of {quota}. This server keeps them for this browser until {until}.",
        until=until,
        **sizes,
    )


def delete(*items: Item) -> None:
    workspace, view = state.workspace(), state.view()
    try:
        for item in items:
            workspace.delete(item)
            key = workspace.key_of(item)
            workspace.last_runs = {
                graph: run for graph, run in workspace.last_runs.items() if run != key
            }
            state.change_view({part: None for part in ("run", "other") if view[part] == key})
            if view["graph"] == key:
                state.select(OPENING_GRAPH)
        workspace.failure = None
        state.remember_selection()
    except GatvizError as error:
        workspace.failure = view["graph"], error.message


def chooser(key: str) -> None:
    workspace = state.workspace()
    graphs, items = workspace.graph_titles(), {}
    for item in workspace.items():
        if item.kind == "graph":
            title = tr("{graph}, with its runs", graph=graphs[workspace.key_of(item)])
        else:
            graph = graphs.get(item.facts["graph"], tr("a file's graph"))
            title = tr("{run} on {graph}", run=workspace.name_of(item), graph=graph)
        items[f"{item.kind} {item.number}"] = item, f"{title}: {megabytes(item.size)}"
    chosen = st.multiselect(
        tr("What should go?"),
        list(items),
        format_func=lambda at: items[at][1],
        key=key,
        placeholder=tr("Choose options"),
    )
    doomed = tuple(items[at][0] for at in chosen)
    st.button(
        tr("Delete for good"), f"{key} delete", disabled=not chosen, on_click=delete, args=doomed
    )


def ask_what_to_delete(key: str = "full") -> None:
    if state.workspace().used() >= quota():
        widgets.text(summary(), style="quiet")
        chooser(key)
