"""A bounded queue of background work. Identical jobs are done once, and their results shared."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.core.task import task_of
from gatviz.messages import Message
from gatviz.model.training.loop import HistoryRow
from gatviz.model.training.run import Run
from gatviz.server.worker import borrowed

# A job that nobody has asked about for this long gives way to other visitors' that wait.
ABANDONED_AFTER_SECONDS = 300


class _AllLeftError(Exception):
    pass


class Ticket:
    """One visitor's claim on a job. It ends with a `result`, an `error`, or cancelled."""

    def __init__(self, job: "Job", visitor: str | None) -> None:
        self.job = job
        self.visitor = visitor
        self.done = threading.Event()
        self.result: Any = None
        self.error: str | None = None
        self.wants_stop = False
        self.last_seen = time.monotonic()

    def finish(self, result: Any = None, error: str | None = None) -> None:
        self.result, self.error = result, error
        self.done.set()

    def place(self) -> int:
        """Its place in the queue, from 1; 0 once it has started."""
        self.last_seen = time.monotonic()
        return self.job.queue.place(self.job)

    def stop(self) -> None:
        """Leave the queue or, once training, take the best weights so far. Others carry on."""
        self.job.queue.withdraw(self)


class Job:
    def __init__(
        self, queue: "JobQueue", work: Callable[["Job"], Any], key: Hashable | None
    ) -> None:
        self.queue, self.work, self.key = queue, work, key
        self.tickets: list[Ticket] = []
        self.status = Message("Starting")
        self.fraction = 0.0
        self.history: list[HistoryRow] = []
        self.score_name = ""

    def train(self, graph: Graph, recipe: Recipe, stop: int | None = None) -> Run:
        """Train, reporting progress and honouring stop requests."""
        self.score_name, is_over = task_of(graph).score_name, False
        with borrowed() as worker:

            def run() -> Run:
                return Run(graph, **worker.ask("run_parts"))

            # A copy, since other threads add to what a shared graph remembers.
            worker.ask("begin", replace(graph), recipe)
            while not is_over:
                if self.history:
                    self.queue.release_leavers(self, run)
                rows, is_over = worker.ask("advance", recipe.epochs if stop is None else stop)
                self.history += rows
                facts = {"epoch": len(self.history), "last": recipe.epochs}
                self.status = (
                    Message("Epoch {epoch:,} of at most {last:,}", **facts)
                    if recipe.patience
                    else Message("Epoch {epoch:,} of {last:,}", **facts)
                )
                self.fraction = len(self.history) / max(1, recipe.epochs)
            return run()


class JobQueue:
    def __init__(self, workers: int, max_waiting: int, max_results: int) -> None:
        self.workers, self.max_waiting, self.max_results = workers, max_waiting, max_results
        self._lock = threading.RLock()
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._results: OrderedDict[Hashable, Any] = OrderedDict()

    def result(self, key: Hashable) -> Any:
        """What a finished job with this key returned, if it is still kept."""
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
            return self._results.get(key)

    def submit(
        self, work: Callable[[Job], Any], key: Hashable | None = None, visitor: str | None = None
    ) -> Ticket:
        """Jobs with the same `key` are shared between visitors; a job without one is private."""
        with self._lock:
            twins = (
                job for job in self._running + self._waiting if key is not None and job.key == key
            )
            twin = next(twins, None)
            ticket = Ticket(twin or Job(self, work, key), visitor)
            if (known := self.result(key)) is not None:
                ticket.finish(known)
                return ticket
            if not twin:
                if len(self._waiting) >= self.max_waiting:
                    raise GatvizError("The training queue is full. Try again in a moment.")
                self._waiting.append(ticket.job)
            ticket.job.tickets.append(ticket)
            self._start_next()
            return ticket

    def place(self, job: Job) -> int:
        with self._lock:
            return self._waiting.index(job) + 1 if job in self._waiting else 0

    def withdraw(self, ticket: Ticket) -> None:
        with self._lock:
            ticket.wants_stop, job = True, ticket.job
            if job in self._waiting and ticket in job.tickets:
                job.tickets.remove(ticket)
                ticket.finish()
                if not job.tickets:
                    self._waiting.remove(job)

    def release_leavers(self, job: Job, result_so_far: Callable[[], Any]) -> None:
        with self._lock:
            overdue = time.monotonic() - ABANDONED_AFTER_SECONDS
            waiting = {ticket.visitor for each in self._waiting for ticket in each.tickets}
            for ticket in list(job.tickets):
                is_in_the_way = bool(waiting - {ticket.visitor}) and ticket.last_seen < overdue
                if ticket.wants_stop or is_in_the_way:
                    job.tickets.remove(ticket)
                    ticket.finish(result_so_far())
            if not job.tickets:
                job.key = None  # nobody may join a job that is ending early
                raise _AllLeftError

    def _start_next(self) -> None:
        while self._waiting and len(self._running) < self.workers:
            self._running.append(job := self._waiting.pop(0))
            threading.Thread(target=self._do, args=(job,), daemon=True, name="gatviz-job").start()

    def _do(self, job: Job) -> None:
        result = error = None
        try:
            result = job.work(job)
        except _AllLeftError:
            pass
        except GatvizError as mistake:
            error = mistake.message
        except Exception as failure:
            logging.getLogger(__name__).exception("A job failed")
            error = Message(
                "The job failed ({kind}); the server's log has the details.",
                kind=type(failure).__name__,
            )
        with self._lock:
            if job.key is not None and result is not None:
                self._results[job.key] = result
                if len(self._results) > self.max_results:
                    self._results.popitem(last=False)
            while job.tickets:
                job.tickets.pop().finish(result, error)
            self._running.remove(job)
            self._start_next()
