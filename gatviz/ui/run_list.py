"""The Train page's table of the visitor's runs."""

from functools import partial

import streamlit as st

from gatviz.datasets.setups import Setup
from gatviz.messages import Message, tr
from gatviz.ui import progress, selection, space, state, widgets
from gatviz.ui.store import Item

LISTED = 10
COLUMNS = {
    Message("Name"): 4,
    Message("Graph"): 4,
    Message("Differs from the defaults"): 5,
    Message("Score"): 5,
    Message("State"): 3,
    "": 9,
}


def table() -> None:
    workspace = state.workspace()
    runs, graphs = workspace.items("run")[::-1], workspace.graph_titles()
    if not workspace.items():
        return
    widgets.text(space.summary(), lead=tr("Your runs and graphs."))
    if len(runs) > LISTED and not st.toggle(tr("Show all {count} runs", count=len(runs))):
        runs = runs[:LISTED]
    if runs:
        with st.container(key="run titles"):
            for cell, title in zip(st.columns(list(COLUMNS.values())), COLUMNS, strict=True):
                with cell:
                    widgets.text(title, style="quiet")
    for item in runs:
        with st.container(key=f"run {item.number}"):
            _row(
                item,
                graphs.get(item.facts["graph"], tr("a file's graph")),
                item.facts["graph"] in graphs,
            )
    with st.expander(tr("Delete graphs, or several runs")):
        space.chooser("several")


def _row(item: Item, graph: str, has_graph: bool) -> None:
    workspace, facts, number = state.workspace(), item.facts, item.number
    name, *cells, actions = st.columns(list(COLUMNS.values()), vertical_alignment="center")
    key = f"name {number}"
    state.set_widget(key, workspace.name_of(item))
    name.text_input(
        tr("Name of run {number}", number=number),
        key=key,
        max_chars=60,
        label_visibility="collapsed",
        on_change=lambda: workspace.store.update(item, {"name": state.widget_value(key).strip()}),
    )
    changes = facts["changes"] or (
        "" if facts["state"] in ("captured", "imported") else tr("nothing")
    )
    condition = tr("{state}; shared", state=facts["state"]) if item.share else facts["state"]
    texts = graph, changes, facts.get("score", ""), condition
    for cell, words in zip(cells, texts, strict=True):
        with cell:
            widgets.text(words)
    with actions, st.container(horizontal=True, gap="xsmall"):
        if workspace.can_open(item):
            for label, page in ((tr("Open"), "explore"), (tr("Compare"), "compare")):
                if st.button(label, f"{page} run {number}", disabled=not has_graph):
                    _go_to(page, item)
            unsaved = workspace.unsaved.get(number)
            data = unsaved.to_bytes if unsaved else partial(workspace.store.read, item)
            stem = selection.file_stem(
                workspace.graph_name(facts["graph"]), workspace.name_of(item)
            )
            file = f"{stem}.gatviz"
            st.download_button(
                tr("Download"), data, file, key=f"download run {number}", on_click="ignore"
            )
        elif facts.get("link") and not facts["process"]:
            setup = Setup.read(facts["graph"], facts["link"])
            if st.button(tr("Train again"), f"again {number}"):
                workspace.delete(item)
                progress.start(setup.graph, setup)
                st.rerun()
        with st.popover(tr("Delete"), disabled=bool(facts.get("process")), key=f"delete {number}"):
            st.button(
                tr("Delete for good"), f"confirm {number}", on_click=space.delete, args=(item,)
            )


def _go_to(page: str, item: Item) -> None:
    """Compare sets a run beside the one on view, if that is another on the same graph."""
    workspace, view = state.workspace(), state.view()
    key = workspace.key_of(item)
    if (
        page == "compare"
        and view["graph"] == item.facts["graph"]
        and view["run"] not in (key, None)
    ):
        state.change_view({"other": key, "tab": "two-runs"})
    else:
        state.select(item.facts["graph"], workspace.model(item))
    state.go_to(page)
