"""A visitor's space on the server: how much is used, and deleting from it."""

import streamlit as st

from gatviz.messages import tr
from gatviz.server.items import GraphItem, Item
from gatviz.server.store import IDLE_DAYS
from gatviz.server.workspace import quota
from gatviz.ui import state, widgets


def megabytes(size: int) -> str:
    amount = size / 1e6
    return f"{amount:,.0f} MB" if amount >= 10 else f"{amount:.2g} MB"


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
    workspace = state.workspace()
    for item in workspace.delete(*items):
        _forget(item.key)
    workspace.failure = None
    state.remember_selection()


def _forget(key: str) -> None:
    """Take a deleted run or graph out of the view."""
    workspace = state.workspace()
    workspace.last_runs = {graph: run for graph, run in workspace.last_runs.items() if run != key}
    view = state.view()
    for part in ("run", "other"):
        if view[part] == key:
            state.reset(part)
    if view["graph"] == key:
        state.select(state.opening_graph())


def _title(item: Item, graph_titles: dict[str, str]) -> str:
    if isinstance(item, GraphItem):
        title = tr("{graph}, with its runs", graph=graph_titles[item.key])
    else:
        graph = graph_titles.get(item.facts.graph, tr("a file's graph"))
        title = tr("{run} on {graph}", run=item.name, graph=graph)
    return f"{title}: {megabytes(item.size)}"


def chooser(key: str) -> None:
    workspace = state.workspace()
    graph_titles = workspace.graph_titles()
    items = {f"{item.kind} {item.number}": item for item in workspace.items()}
    titles = {option: _title(item, graph_titles) for option, item in items.items()}
    chosen = st.multiselect(
        tr("What should go?"),
        list(items),
        format_func=lambda option: titles[option],
        key=key,
        placeholder=tr("Choose options"),
    )
    doomed = tuple(items[option] for option in chosen)
    st.button(
        tr("Delete for good"), f"{key} delete", disabled=not chosen, on_click=delete, args=doomed
    )


def ask_what_to_delete(key: str = "full") -> None:
    if state.workspace().used() >= quota():
        widgets.text(summary(), style="quiet")
        chooser(key)
