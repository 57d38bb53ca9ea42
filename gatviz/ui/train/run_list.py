"""The Train page's tables of the visitor's runs and graphs."""

from typing import Any

import streamlit as st

from gatviz.messages import Message, tr
from gatviz.server.run_facts import MAX_NAME_LETTERS
from gatviz.server.store import Item
from gatviz.ui import progress, space, state, widgets
from gatviz.ui.export_menu import file_stem

LISTED = 10
COLUMNS = {
    Message("Name"): 4,
    Message("Graph"): 4,
    Message("Differs from the defaults"): 4,
    Message("Score"): 7,
    Message("State"): 3,
    "": 9,
}


def table() -> None:
    workspace = state.workspace()
    space.point_to_owners_link()
    if not workspace.items():
        return
    widgets.text(space.summary(), lead=tr("Your runs and graphs."))
    runs = workspace.items("run")[::-1]
    if len(runs) > LISTED and not st.toggle(tr("Show all {count} runs", count=len(runs))):
        runs = runs[:LISTED]
    if runs:
        with st.container(key="run titles"):
            for cell, title in zip(st.columns(list(COLUMNS.values())), COLUMNS, strict=True):
                with cell:
                    widgets.text(title, style="quiet")
    graph_titles = workspace.graph_titles()
    for item in runs:
        with st.container(key=f"run {item.number}"), widgets.errors_shown():
            _run_row(item, graph_titles.get(item.facts["graph"]))
    _graph_names()
    with st.expander(tr("Delete graphs, or several runs")):
        space.chooser("several")


def _graph_names() -> None:
    graphs = state.workspace().items("graph")[::-1]
    if len(graphs) > LISTED and not st.toggle(tr("Show all {count} graphs", count=len(graphs))):
        graphs = graphs[:LISTED]
    with st.container(horizontal=True):
        for item in graphs:
            label = tr("Name of graph {number}", number=item.number)
            _name_box(item, label, item.facts["name"], width=220)


def _name_box(item: Item, label: str, name: str, **options: Any) -> None:
    key = f"name {item.private_key}"
    rename = state.guarded(lambda: state.workspace().rename(item, state.widget_value(key)))
    state.set_widget(key, name[:MAX_NAME_LETTERS])
    st.text_input(label, key=key, max_chars=MAX_NAME_LETTERS, on_change=rename, **options)


def _run_row(item: Item, graph_title: str | None) -> None:
    workspace = state.workspace()
    facts = item.facts
    name, *cells, actions = st.columns(list(COLUMNS.values()), vertical_alignment="center")
    with name:
        label = tr("Name of run {number}", number=item.number)
        _name_box(item, label, workspace.name_of(item), label_visibility="collapsed")
    changes = facts["changes"] or (tr("nothing") if "seed" in facts or not item.file else "")
    condition = tr("{state}; shared", state=facts["state"]) if item.share else facts["state"]
    texts = graph_title or tr("a file's graph"), changes, facts.get("score", ""), condition
    for cell, words in zip(cells, texts, strict=True):
        with cell:
            widgets.text(words)
    with actions, st.container(horizontal=True, gap="xsmall"):
        is_training = bool(facts.get("process"))
        if workspace.can_open(item):
            _open_and_download(item, has_graph=graph_title is not None)
        elif not is_training and st.button(tr("Train again"), f"again {item.number}"):
            _train_again(item)
        with st.popover(tr("Delete"), disabled=is_training, key=f"delete {item.number}"):
            st.button(
                tr("Delete for good"), f"confirm {item.number}", on_click=space.delete, args=(item,)
            )


def _open_and_download(item: Item, has_graph: bool) -> None:
    workspace = state.workspace()
    for label, page in ((tr("Open"), "explore"), (tr("Compare"), "compare")):
        if st.button(label, f"{page} run {item.number}", disabled=not has_graph):
            _go_to(page, item)
    graph_key = item.facts["graph"]
    stem = file_stem(workspace.graph_name(graph_key, graph_key), workspace.name_of(item))
    st.download_button(
        tr("Download"),
        lambda: workspace.model(item).to_bytes(),
        f"{stem}.gatviz",
        key=f"download run {item.number}",
        on_click="ignore",
    )


def _train_again(item: Item) -> None:
    """The new run takes this one's place and name."""
    workspace = state.workspace()
    graph_key = item.facts["graph"]
    plan = workspace.plan_of(item)
    if graph_key in workspace.graph_titles():
        state.select(graph_key)
    if plan is None:
        state.notice(tr("That run's settings were not kept. Set them above, and press Train."))
    else:
        progress.start(graph_key, plan, name=item.facts.get("name", ""))
        if not workspace.failure:
            workspace.delete(item)
    st.rerun()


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
