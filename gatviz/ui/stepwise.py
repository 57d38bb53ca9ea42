"""Work of many short steps on the page itself, with a progress bar and Stop."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, TypeVar

import streamlit as st

from gatviz.messages import tr
from gatviz.ui import state

T = TypeVar("T")
REPORT_SECONDS = 0.25  # any click interrupts the work at its next report


@dataclass
class _Work(Generic[T]):
    steps: Iterator[T]
    done: list[T] = field(default_factory=list)
    is_stopped: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)

    def advance(self) -> bool:
        """A click starts the page again at once, while its last run may still be in a step."""
        with self.lock:
            taken = list(islice(self.steps, 1))
            self.done += taken
        return bool(taken)


def _set_stopped(slot: str, is_stopped: bool) -> None:
    """By name, because a session keeps the callback of every widget that it has ever shown."""
    state.kept_value(slot).is_stopped = is_stopped


def stepwise(
    slot: str, key: Hashable, start: Callable[[], Iterator[T]], total: int, label: str
) -> list[T]:
    """The results so far. They are kept while `key` stays, and the work goes on where it was."""
    work: _Work[T] = state.kept(slot, lambda: _Work(start()), key)
    place = st.empty()
    if len(work.done) == total:
        return work.done
    with place.container(horizontal=True, vertical_alignment="center"):
        bar = st.progress(len(work.done) / total, label)
        st.button(
            tr("Go on") if work.is_stopped else tr("Stop"),
            key=f"{slot} stop",
            on_click=_set_stopped,
            args=(slot, not work.is_stopped),
        )
    if work.is_stopped:
        return work.done
    reported = time.monotonic()
    try:
        while work.advance():
            if time.monotonic() - reported > REPORT_SECONDS:
                bar.progress(len(work.done) / total, label)
                reported = time.monotonic()
    except Exception:
        state.forget(slot)  # a failed iterator is empty, and would pass for a finished one
        raise
    place.empty()
    return work.done
