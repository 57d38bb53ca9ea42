"""The Open page's uploads. They outlast the page, and go to the tab that can read them."""

from pathlib import PurePath
from typing import Any

import streamlit as st

from gatviz.messages import Message, tr
from gatviz.readers.files import KNOWN
from gatviz.ui import state, widgets

TABS = {
    "graph files": Message("Your graph"),
    "checkpoint": Message("Your model"),
    "run file": Message("A saved run"),
}
_HOMES = (
    dict.fromkeys(KNOWN, "graph files")
    | dict.fromkeys(("pt", "pth", "ckpt"), "checkpoint")
    | {"gatviz": "run file"}
)


def kept_uploads(label: str, key: str, **options: Any) -> list[Any]:
    """Streamlit forgets an upload when its page is left, so the visitor's workspace holds it."""
    drafts, titles = state.workspace().drafts, {tab: str(title) for tab, title in TABS.items()}

    def keep() -> None:
        given, sorted_out = state.widget_value(key) or [], dict[str, list[Any]]()
        for file in given if isinstance(given, list) else [given]:
            home = _HOMES.get(PurePath(file.name).suffix[1:].casefold(), key)
            sorted_out.setdefault(home, []).append(file)
        drafts.update(sorted_out or {key: []})
        if sorted_out and key not in sorted_out:
            state.set_widget("open tab", titles[next(iter(sorted_out))])

    if not st.file_uploader(label, key=key, on_change=keep, **options) and drafts.get(key):
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.text(", ".join(each.name for each in drafts[key]), lead=tr("Uploaded:"))
            st.button(tr("Discard"), f"discard {key}", on_click=drafts.pop, args=(key, None))
    return list(drafts.get(key, ()))
