"""The Open page's uploads. They outlast the page, and go to the tab that can read them."""

from pathlib import PurePath
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gatviz.messages import Message, tr
from gatviz.readers.files import KNOWN, are_edges_and_nodes
from gatviz.ui import state, widgets

GRAPH_FILES = "graph files"
TABS = {
    GRAPH_FILES: Message("Your graph"),
    "checkpoint": Message("Your model"),
    "run file": Message("A saved run"),
}
_HOMES = (
    dict.fromkeys(KNOWN, GRAPH_FILES)
    | dict.fromkeys(("pt", "pth", "ckpt"), "checkpoint")
    | {"gatviz": "run file"}
)


def kept_uploads(label: str, key: str, **options: Any) -> list[UploadedFile]:
    """Streamlit forgets an upload when its page is left, so the visitor's workspace holds it."""
    drafts = state.workspace().drafts
    titles = {tab: str(title) for tab, title in TABS.items()}
    in_widget: list[UploadedFile] = state.kept(f"in {key}", list)

    def keep() -> None:
        earlier = [file for file in drafts.get(key, ()) if file not in in_widget]
        by_tab: dict[str, list[UploadedFile]] = {}
        for file in _as_list(state.widget_value(key)):
            home = _HOMES.get(PurePath(file.name).suffix[1:].casefold(), key)
            by_tab.setdefault(home, []).append(file)
        drafts.update(by_tab or {key: earlier})
        if key == GRAPH_FILES and len(by_tab.get(key, ())) == 1:
            drafts[key] = _with_its_other_half(by_tab[key][0], earlier)
        if by_tab and key not in by_tab:
            state.set_widget("open tab", titles[next(iter(by_tab))])

    in_widget[:] = _as_list(st.file_uploader(label, key=key, on_change=keep, **options))
    kept = list(drafts.get(key, ()))
    if earlier := [file for file in kept if file not in in_widget]:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.text(", ".join(file.name for file in earlier), lead=tr("Uploaded:"))
            rest = [file for file in kept if file in in_widget]
            st.button(tr("Discard"), f"discard {key}", on_click=drafts.update, args=({key: rest},))
    return kept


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
