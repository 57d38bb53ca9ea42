"""The Open page's uploads. They outlast the page, and go to the tab that can read them."""

from pathlib import PurePath
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gatviz.messages import Message, tr
from gatviz.readers.files import KNOWN, are_edges_and_nodes
from gatviz.ui import state, widgets

GRAPH_FILES = "graph files"
CHECKPOINT = "checkpoint"
RUN_FILE = "run file"
UNSEEN_FILES = "unseen files"
TABS = {
    GRAPH_FILES: Message("Your graph"),
    CHECKPOINT: Message("Your model"),
    RUN_FILE: Message("A saved run"),
    UNSEEN_FILES: Message("Run this model on another graph"),
}
_TAB_OF_ENDING = (
    dict.fromkeys(KNOWN, GRAPH_FILES)
    | dict.fromkeys(("pt", "pth", "ckpt"), CHECKPOINT)
    | {"gatviz": RUN_FILE}
)


def kept_uploads(label: str, key: str, **options: Any) -> list[UploadedFile]:
    """Streamlit forgets an upload when its page is left, so the visitor's workspace holds it."""
    drafts = state.workspace().drafts
    in_widget: list[UploadedFile] = state.kept(f"in {key}", list)

    def only_in_workspace() -> list[UploadedFile]:
        return [file for file in drafts.get(key, ()) if file not in in_widget]

    on_change = state.guarded(lambda: _keep(key, only_in_workspace()))
    in_widget[:] = _as_list(st.file_uploader(label, key=key, on_change=on_change, **options))
    kept = list(drafts.get(key, ()))
    if earlier := only_in_workspace():
        rest = [file for file in kept if file in in_widget]
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.text(", ".join(file.name for file in earlier), lead=tr("Uploaded:"))
            st.button(tr("Discard"), f"discard {key}", on_click=drafts.update, args=({key: rest},))
    return kept


def _keep(key: str, earlier: list[UploadedFile]) -> None:
    """The files of this tab's uploader replace the earlier ones, each in the tab that reads it."""
    drafts = state.workspace().drafts
    by_tab: dict[str, list[UploadedFile]] = {}
    for file in _as_list(state.widget_value(key)):
        ending = PurePath(file.name).suffix.removeprefix(".").casefold()
        tab = _TAB_OF_ENDING.get(ending, key)
        if tab == GRAPH_FILES and key == UNSEEN_FILES:  # which reads graphs too
            tab = key
        by_tab.setdefault(tab, []).append(file)
    if not by_tab:
        drafts[key] = earlier
        return
    drafts.update(by_tab)
    if key not in by_tab:
        right_tab = next(iter(by_tab))
        state.set_widget("open tab", str(TABS[right_tab]))
    elif key in (GRAPH_FILES, UNSEEN_FILES) and len(by_tab[key]) == 1:
        drafts[key] = _with_its_other_half(by_tab[key][0], earlier)


def _as_list(uploaded: UploadedFile | list[UploadedFile] | None) -> list[UploadedFile]:
    if uploaded is None:
        return []
    return uploaded if isinstance(uploaded, list) else [uploaded]


def _with_its_other_half(new: UploadedFile, earlier: list[UploadedFile]) -> list[UploadedFile]:
    """A node table joins the edge table that was kept, and the other way round."""
    for old in earlier:
        pair = [(file.name, file.getvalue()) for file in (old, new)]
        if old.name != new.name and are_edges_and_nodes(pair):
            return [old, new]
    return [new]
