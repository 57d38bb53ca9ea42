"""Starting background work from a page, and showing how it is going."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from gatviz.errors import GatvizError
from gatviz.ui import state, widgets
from gatviz.ui.jobs import Ticket
from gatviz.ui.workspace import Model, Pending

POLL_SECONDS = 0.5
CURVES_HELP = "Lower loss is better. The training curves include dropout."


def wait_for(ticket: Ticket, label: str) -> Any:
    """Hold the page for a job of a second or two, with a progress bar."""
    slot = st.empty()
    try:
        while not ticket.done.wait(0.1):
            place = ticket.place()
            slot.progress(ticket.job.fraction, f"{label} ({place} ⏳)" if place else label)
    finally:
        # A visitor who has moved a slider on no longer needs a job that is still waiting.
        if ticket.place():
            ticket.stop()
    slot.empty()
    if ticket.error:
        raise GatvizError(ticket.error)
    return ticket.result


def start(submit: Callable[[], Ticket], graph_key: str, is_twin: bool = False) -> None:
    workspace = state.workspace()
    if workspace.pending is None:
        try:
            workspace.failure, workspace.pending = None, Pending(submit(), graph_key, is_twin)
        except GatvizError as error:
            workspace.failure = graph_key, str(error)


def collect() -> Model | None:
    """File a finished training among the visitor's runs, and put it on view."""
    workspace = state.workspace()
    pending = workspace.pending
    if pending is None or not pending.ticket.done.is_set():
        return None
    workspace.pending, ticket = None, pending.ticket
    if ticket.result is None:
        workspace.failure = pending.graph_key, ticket.error or "Cancelled before training began."
        return None
    model = workspace.add_model(ticket.result, pending.graph_key)
    if pending.is_twin:
        state.change_view({"other": model.key})
    elif state.view()["graph"] == pending.graph_key:
        state.select(model.graph_key, model)
    return model


def show_failure(graph_key: str) -> bool:
    failure = state.workspace().failure
    if failure and failure[0] == graph_key:
        widgets.text(failure[1], style="error")
        return True
    return False


@st.fragment(run_every=POLL_SECONDS)
def live_training(with_curves: bool = True) -> None:
    workspace = state.workspace()
    pending = workspace.pending
    if pending is None or pending.ticket.done.is_set():
        st.rerun()
    ticket, job = pending.ticket, pending.ticket.job
    place = ticket.place()
    widgets.text(workspace.graph_titles().get(pending.graph_key, ""), lead="Training on")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, f"Waiting: number {place} in the queue" if place else job.status)
        st.button(
            "Cancel" if place else "Stop",
            key="stop",
            on_click=ticket.stop,
            disabled=ticket.wants_stop,
            help="Stopping keeps the best weights so far.",
        )
    if with_curves and job.history:
        from gatviz.figures.charts import training_curves

        widgets.chart(
            training_curves(np.array(job.history[:]), job.score_name), CURVES_HELP, "live curves"
        )
