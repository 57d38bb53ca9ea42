"""What a visitor must know, before doing any work, about whether it will be kept."""

import streamlit as st

from gatviz.messages import tr
from gatviz.server.middleware import WRONG_TOKEN
from gatviz.ui import state, widgets


def show_warnings() -> None:
    """Above every page but the lessons, which keep nothing."""
    if st.query_params.pop(WRONG_TOKEN, None):
        state.notice(tr("That is not this server's owner link. Open the one that gatviz printed."))
    workspace = state.workspace()
    workspace.items()  # which finds out whether the list can be read
    warnings = [state.take_callback_error(), workspace.index_error]
    if workspace.index_error and workspace.is_owner:
        warnings.append(tr("Its folder is {path}.", path=workspace.store.folder))
    if workspace.unsaved:
        warnings.append(
            tr("A run could not be saved, and is in memory only. Download it on Train.")
        )
    if not state.is_remembered():
        warnings.append(
            tr(
                "Your work cannot be kept here: it is lost when you reload, because this browser"
                " sends no cookie. Open the app in a tab of its own, or download each run."
            )
        )
    # One slot, there or not, so that what is below keeps its place and its state.
    slot = st.empty()
    said = " ".join(str(each) for each in warnings if each)
    if said:
        with slot:
            widgets.text(said, style="error")
