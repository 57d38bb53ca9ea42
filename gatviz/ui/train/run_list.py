"""The Train page's tables of the visitor's runs and graphs."""

from typing import Any

import streamlit as st

from gatviz.messages import Message, tr
from gatviz.server.items import Item, RunItem
from gatviz.server.run_facts import MAX_NAME_LETTERS
from gatviz.server.summary import State
from gatviz.ui import progress, space, state, widgets
from gatviz.ui.export_menu import file_stem
from gatviz.ui.wording import changed_settings

LISTED = 10  # until the visitor asks for all
# Each column's title and relative width. The last has the buttons.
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
    runs = workspace.runs()[::-1]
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
            _run_row(item, graph_titles.get(item.facts.graph))
    _graph_names()
    with st.expander(tr("Delete graphs, or several runs")):
        space.chooser("several")


def _graph_names() -> None:
    graphs = state.workspace().graphs()[::-1]
    if len(graphs) > LISTED and not st.toggle(tr("Show all {count} graphs", count=len(graphs))):
        graphs = graphs[:LISTED]
    with st.container(horizontal=True):
        for item in graphs:
            label = tr("Name of graph {number}", number=item.number)
            _name_box(item, label, item.facts.name, width=220)


def _name_box(item: Item, label: str, name: str, **options: Any) -> None:
    bound = widgets.bound(
        f"name {item.private_key}",
        name[:MAX_NAME_LETTERS],
        lambda typed: state.workspace().rename(item, typed),
    )
    st.text_input(label, max_chars=MAX_NAME_LETTERS, **bound, **options)


def _run_row(item: RunItem, graph_title: str | None) -> None:
    name, *cells, actions = st.columns(list(COLUMNS.values()), vertical_alignment="center")
    with name:
        label = tr("Name of run {number}", number=item.number)
        _name_box(item, label, item.name, label_visibility="collapsed")
    texts = [
        graph_title or tr("a file's graph"),
        _say_changes(item),
        item.facts.summary.score,
        tr("{state}; shared", state=item.say_state()) if item.share else item.say_state(),
    ]
    for cell, words in zip(cells, texts, strict=True):
        with cell:
            widgets.text(words)
    with actions, st.container(horizontal=True, gap="xsmall"):
        if item.can_open:
            _open_and_download(item, has_graph=graph_title is not None)
        elif _can_train_again(item) and st.button(tr("Train again"), f"again {item.number}"):
            _train_again(item)
        with st.popover(tr("Delete"), disabled=item.is_training, key=f"delete {item.number}"):
            st.button(
                tr("Delete for good"), f"confirm {item.number}", on_click=space.delete, args=(item,)
            )


def _can_train_again(item: RunItem) -> bool:
    return not item.is_training and item.facts.summary.state is not State.TRAINED_ELSEWHERE


def _say_changes(item: RunItem) -> str:
    if item.facts.changes:
        return changed_settings(item.facts.changes)
    return tr("nothing") if item.facts.summary.has_recipe else ""


def _open_and_download(item: RunItem, has_graph: bool) -> None:
    workspace = state.workspace()
    for label, page in ((tr("Open"), "explore"), (tr("Compare"), "compare")):
        if st.button(label, f"{page} run {item.number}", disabled=not has_graph):
            _go_to(page, item)
    graph_key = item.facts.graph
    stem = file_stem(workspace.graph_name(graph_key, graph_key), item.name)
    widgets.download(
        tr("Download"),
        lambda: workspace.model(item).to_bytes(),
        f"{stem}.gatviz",
        key=f"download run {item.number}",
    )


def _train_again(item: RunItem) -> None:
    """The new run takes this one's place and name."""
    workspace = state.workspace()
    graph_key = item.facts.graph
    plan = workspace.plan_of(item)
    if graph_key in workspace.graph_titles():
        state.select(graph_key)
    if plan is None:
        state.notice(tr("That run's settings were not kept. Set them above, and press Train."))
    else:
        progress.start(graph_key, plan, name=item.facts.name)
        if not workspace.failure:
            workspace.delete(item)
    st.rerun()


def _go_to(page: str, item: RunItem) -> None:
    """Compare sets a run beside the one on view, if that is another on the same graph."""
    view = state.view()
    has_partner = view["graph"] == item.facts.graph and view["run"] not in (item.key, None)
    if page == "compare" and has_partner:
        state.change_view({"other": item.key, "tab": "two-runs"})
    else:
        state.select(item.facts.graph, state.workspace().model(item))
    state.go_to(page)
