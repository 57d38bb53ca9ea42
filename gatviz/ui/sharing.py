"""The Share menu. Nothing private is shared until its owner makes a link."""

from urllib.parse import urlencode

import streamlit as st

from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import SHARED
from gatviz.ui import state, widgets


def _show_link(**changes: str | None) -> None:
    """The page's own address with these changes, in which None removes a part."""
    parts = st.query_params.to_dict() | changes
    query = urlencode({key: value for key, value in parts.items() if value}, safe=":,")
    st.code(f"{st.context.url}?{query}", language=None, wrap_lines=True, width=420)


def menu(model: Model) -> None:
    workspace = state.workspace()
    item = workspace.runs_on(model.graph_key).get(model.key)
    if model.setup:
        widgets.text(
            tr("This link holds the settings, so any gatviz server can train the same model.")
        )
        _show_link()
    elif item is None:
        widgets.text(tr("Anyone who can reach this server can open this link."))
        _show_link()
    elif item.share:
        widgets.text(tr("Anyone with this link can view and download this run and its graph."))
        _show_link(graph=SHARED + item.share, run=None, other=None)
        st.button(
            tr("Withdraw the link"),
            on_click=state.guarded(workspace.store.share),
            args=(item, False),
        )
    else:
        widgets.text(tr("This run is private: its address works for nobody else."))
        st.button(
            tr("Make a read-only link"),
            on_click=state.guarded(workspace.store.share),
            args=(item, True),
            disabled=not item.file,
        )
