"""Starting background work from a page, and showing how it is going."""

import time
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.datasets.setups import DEFAULT_MODEL
from gatviz.figures.charts import training_curves
from gatviz.messages import Message, tr
from gatviz.server import shared_training
from gatviz.server.jobs import Ticket
from gatviz.server.run_facts import Plan
from gatviz.server.store import Item
from gatviz.server.workspace import Pending
from gatviz.ui import language, space, state, widgets

POLL_SECONDS, WATCHED_SECONDS = 0.5, 3
CURVES_HELP = Message("Lower loss is better. The training curves include dropout.")


def wait_for(tickets: list[Ticket], label: str) -> list[Any]:
    """Hold the page for jobs of a second or two, with a progress bar."""
    slot = st.empty()
    try:
        for done, ticket in enumerate(tickets):
            while not ticket.done.wait(POLL_SECONDS):
                place, fraction = ticket.place(), (done + ticket.job.fraction) / len(tickets)
                slot.progress(fraction, f"{label} ({place} ⏳)" if place else label)
    finally:
        # A visitor who has moved a slider on no longer needs a job that is still waiting.
        for ticket in tickets:
            if ticket.place():
                ticket.stop()
    slot.empty()
    for ticket in tickets:
        if ticket.error:
            raise GatvizError(ticket.error)
    return [ticket.result for ticket in tickets]


def start(graph_key: str, plan: Plan, is_twin: bool = False, name: str = "") -> None:
    """Settings that the visitor has already trained give that run again."""
    workspace = state.workspace()
    workspace.failure = None
    submit = partial(shared_training.ticket_for, plan, workspace.owner)
    try:
        if known := workspace.begin(graph_key, plan, submit, is_twin, name):
            _put_on_view(known, is_twin)
    except GatvizError as error:
        workspace.failure = graph_key, error.message


def _put_on_view(item: Item, is_twin: bool) -> None:
    workspace, view = state.workspace(), state.view()
    if view["graph"] != item.facts["graph"]:
        return
    if is_twin:
        state.change_view({"other": workspace.key_of(item)})
    elif (view["run"] or DEFAULT_MODEL) != workspace.key_of(item):
        state.select(view["graph"], workspace.model(item))


def collect() -> None:
    """Put on view a training that has ended, unless a link has just asked for another model."""
    workspace = state.workspace()
    for pending in [each for each in workspace.pending if each.filed.is_set()]:
        with suppress(ValueError):  # another tab has taken it
            workspace.pending.remove(pending)
        facts, view = pending.item.facts, state.view()
        if view["graph"] != facts["graph"] or (
            state.names_a_run() and view["run"] != facts["link"]
        ):
            continue
        for item in workspace.runs_on(facts["graph"]).values():
            if item.private_key == pending.item.private_key:
                _put_on_view(item, pending.is_twin)
                if (
                    not pending.is_twin
                    and time.monotonic() > pending.ticket.last_seen + WATCHED_SECONDS
                ):
                    st.toast(tr("Run {number} has ended, and is now on view.", number=item.number))


def under_way(graph_key: str | None = None) -> list[Pending]:
    return [
        each for each in state.workspace().pending if graph_key in (None, each.item.facts["graph"])
    ]


def show_failure(graph_key: str) -> bool:
    failure = state.workspace().failure
    if failure and failure[0] == graph_key:
        widgets.text(failure[1], style="error")
        space.ask_what_to_delete()
        return True
    return False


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
    workspace, ticket, job = state.workspace(), pending.ticket, pending.ticket.job
    place, number = ticket.place(), pending.item.number
    title = workspace.graph_titles().get(pending.item.facts["graph"], "")
    widgets.text(title, lead=tr("Training run {number} on", number=number))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(
            job.fraction,
            tr("Waiting: number {place} in the queue", place=place) if place else str(job.status),
        )
        st.button(
            tr("Cancel") if place else tr("Stop"),
            key=f"stop {number}",
            on_click=_stop,
            args=(pending.item.private_key,),
            disabled=ticket.wants_stop,
            help=tr("Stopping keeps the best weights so far."),
        )
    if with_curves and job.history:
        curves = training_curves(np.array(job.history[:]), job.score_name)
        widgets.chart(curves, CURVES_HELP, "live curves")
