"""Starting background work from a page, and showing how it is going."""

import time
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.datasets.setups import DEFAULT_MODEL
from gatviz.messages import Message, tr
from gatviz.model.training.run import Run
from gatviz.server import shared_training
from gatviz.server.items import RunItem
from gatviz.server.jobs import Ticket
from gatviz.server.plans import Plan
from gatviz.server.workspace import Failure, Pending
from gatviz.ui import language, space, state, widgets

POLL_SECONDS = 0.5
WATCHED_SECONDS = 3  # after its last poll, for which a training counts as being on the screen
CURVES_HELP = Message("Lower loss is better. The training curves include dropout.")


def wait_for(tickets: list[Ticket], label: str) -> list[Run]:
    """Hold the page for jobs of a second or two, with a progress bar."""
    slot = st.empty()
    try:
        for done, ticket in enumerate(tickets):
            while wait([ticket], POLL_SECONDS).not_done:
                place = ticket.place()
                fraction = (done + ticket.job.fraction) / len(tickets)
                slot.progress(fraction, f"{label} ({place} ⏳)" if place else label)
    finally:
        # A visitor who has moved on no longer needs a job that is still waiting.
        for ticket in tickets:
            if ticket.place():
                ticket.stop()
    slot.empty()
    return [ticket.result() for ticket in tickets]


def start(graph_key: str, plan: Plan, is_twin: bool = False, name: str = "") -> None:
    """Settings that the visitor has already trained give that run again."""
    workspace = state.workspace()
    workspace.failure = None
    submit = partial(shared_training.ticket_for, plan, workspace.owner)
    try:
        if known := workspace.begin(graph_key, plan, submit, is_twin, name):
            _put_on_view(known, is_twin)
    except GatvizError as error:
        workspace.failure = Failure(graph_key, error.message)


def start_button(
    label: str, graph_key: str, plan: Plan, is_twin: bool = False, **options: Any
) -> None:
    st.button(label, on_click=state.guarded(start), args=(graph_key, plan, is_twin), **options)


def _put_on_view(item: RunItem, is_twin: bool) -> None:
    view = state.view()
    if view["graph"] != item.facts.graph:
        return
    if is_twin:
        state.change_view({"other": item.key})
    elif (view["run"] or DEFAULT_MODEL) != item.key:
        state.select(view["graph"], state.workspace().model(item))


def collect() -> None:
    """Put on view each training that has ended."""
    workspace = state.workspace()
    ended = [each for each in workspace.pending if each.filed.is_set()]
    for pending in ended:
        with suppress(ValueError):  # another tab has taken it
            workspace.pending.remove(pending)
        item = _filed_run(pending)
        if item is None or not _is_wanted(pending):
            continue
        _put_on_view(item, pending.is_twin)
        was_watched = time.monotonic() - pending.ticket.last_seen <= WATCHED_SECONDS
        if not pending.is_twin and not was_watched:
            st.toast(tr("Run {number} has ended, and is now on view.", number=item.number))


def _filed_run(pending: Pending) -> RunItem | None:
    """None if its training failed."""
    runs = state.workspace().runs_on(pending.item.facts.graph).values()
    return next((item for item in runs if item.private_key == pending.item.private_key), None)


def _is_wanted(pending: Pending) -> bool:
    """Not on another graph, nor if a link has just asked for another model."""
    view = state.view()
    if view["graph"] != pending.item.facts.graph:
        return False
    return not state.names_a_run() or view["run"] == pending.item.facts.link


def under_way(graph_key: str | None = None) -> list[Pending]:
    """On this graph, or on any."""
    pending = state.workspace().pending
    return [each for each in pending if graph_key in (None, each.item.facts.graph)]


def show_failure(graph_key: str) -> bool:
    """Returns whether there was one."""
    failure = state.workspace().failure
    if failure is None or failure.graph_key != graph_key:
        return False
    widgets.text(failure.why, style="error")
    space.ask_what_to_delete()
    return True


def _stop(run_key: str) -> None:
    """By key, because a session keeps the callback of every widget that it has ever shown."""
    for pending in under_way():
        if pending.item.private_key == run_key:
            pending.ticket.stop()


@st.fragment(run_every=POLL_SECONDS)
def live_training(pending: Pending, with_curves: bool = True) -> None:
    language.resume()
    if pending.filed.is_set():
        st.rerun()
    ticket = pending.ticket
    job = ticket.job
    place = ticket.place()
    number = pending.item.number
    title = state.workspace().graph_titles().get(pending.item.facts.graph, "")
    widgets.text(title, lead=tr("Training run {number} on", number=number))
    status = tr("Waiting: number {place} in the queue", place=place) if place else str(job.status)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, status)
        st.button(
            tr("Cancel") if place else tr("Stop"),
            key=f"stop {number}",
            on_click=_stop,
            args=(pending.item.private_key,),
            disabled=ticket.wants_stop,
            help=tr("Stopping keeps the best weights so far."),
        )
    if with_curves and job.history:
        from gatviz.figures.charts import training_curves  # which is slow to import

        history = np.array(list(job.history))  # a copy, since the job's thread adds to it
        curves = training_curves(history, job.score_name)
        widgets.chart(curves, CURVES_HELP, "live curves")
