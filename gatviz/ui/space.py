"""A visitor's space on the server: how much is used, and deleting from it."""

import streamlit as st

from gatviz.messages import tr
from gatviz.server.shared_training import OPENING_GRAPH
from gatviz.server.store import IDLE_DAYS, Item
from gatviz.server.workspace import quota
from gatviz.ui import state, widgets


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.2g} MB"


def summary() -> str:
    workspace = state.workspace()
    used = tr(
        "You use {used} of {quota}.", used=megabytes(workspace.used()), quota=megabytes(quota())
    )
    if workspace.is_owner:
        until = tr("They are kept until you delete them, for any browser that opens your link.")
    elif workspace.store.is_shared:
        until = tr(
            "They are kept for this browser until you delete them, or have been away for {days}"
            " days.",
            days=IDLE_DAYS,
        )
    else:
        until = tr("They are kept for this browser until you delete them.")
    return f"{used} {until}"


def point_to_owners_link() -> None:
    """On one's own computer, a browser that has not opened the link would seem to have lost all."""
    workspace = state.workspace()
    if not workspace.is_owner and not workspace.store.is_shared:
        widgets.text(
            tr(
                "This browser has only its own work. If you started gatviz, open the link that it"
                " printed to have all of yours."
            ),
            style="quiet",
        )


@state.guarded
def delete(*items: Item) -> None:
    workspace, view = state.workspace(), state.view()
    for item in workspace.delete(*items):
        key = workspace.key_of(item)
        workspace.last_runs = {
            graph: run for graph, run in workspace.last_runs.items() if run != key
        }
        state.change_view({part: None for part in ("run", "other") if view[part] == key})
        if view["graph"] == key:
            state.select(OPENING_GRAPH)
    workspace.failure = None
    state.remember_selection()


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
