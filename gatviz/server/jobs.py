"""A bounded queue of background work. Identical jobs are done once, and their results shared."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from cachetools import LRUCache

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.core.task import task_of
from gatviz.messages import Message
from gatviz.model.training.run import Run
from gatviz.model.training.stopping import HistoryRow
from gatviz.server.worker import idle_worker

# A job that nobody has asked about for this long gives way to other visitors' that wait.
ABANDONED_AFTER_SECONDS = 300


class _AllLeftError(Exception):
    pass


class Ticket(Future[Any]):
    """One visitor's claim on a job. Its result is None if it was withdrawn before the job began."""

    def __init__(self, job: "Job", visitor: str | None) -> None:
        super().__init__()
        self.job = job
        self.visitor = visitor
        self.wants_stop = False
        self.last_seen = time.monotonic()

    def place(self) -> int:
        """Its place in the queue, from 1; 0 once it has started."""
        self.last_seen = time.monotonic()
        return self.job.queue.place(self.job)

    def stop(self) -> None:
        """Leave the queue or, once training, take the best weights so far. Others carry on."""
        self.job.queue.withdraw(self)


class Job:
    """Work that one or more visitors wait for, with how far it has come."""

    def __init__(
        self, queue: "JobQueue", work: Callable[["Job"], Any], key: Hashable | None, can_wait: bool
    ) -> None:
        self.queue = queue
        self.work = work
        self.key = key
        self.can_wait = can_wait
        self.tickets: list[Ticket] = []
        self.status = Message("Starting")
        self.fraction = 0.0
        self.history: list[HistoryRow] = []
        self.score_name = ""

    def train(self, graph: Graph, recipe: Recipe, stop: int | None = None) -> Run:
        """Train in a worker, up to the epoch `stop` if given, and let visitors leave on the way."""
        self.score_name = task_of(graph).score_name
        last_epoch = recipe.epochs if stop is None else stop
        with idle_worker() as worker:

            def run_so_far() -> Run:
                return Run(graph, **worker.ask("run_parts"))

            # A copy, since other threads add to what a shared graph remembers.
            worker.ask("begin", replace(graph), recipe)
            is_over = False
            while not is_over:
                if self.history:
                    self.queue.release_leavers(self, run_so_far)
                rows, is_over = worker.ask("advance", last_epoch)
                self.history += rows
                self._report_progress(recipe)
            return run_so_far()

    def _report_progress(self, recipe: Recipe) -> None:
        epoch = len(self.history)
        last = recipe.epochs
        if recipe.patience:
            self.status = Message("Epoch {epoch:,} of at most {last:,}", epoch=epoch, last=last)
        else:
            self.status = Message("Epoch {epoch:,} of {last:,}", epoch=epoch, last=last)
        self.fraction = epoch / max(1, last)


class JobQueue:
    """An executor cannot say a job's place, share it, or hand one visitor a result in mid-run."""

    def __init__(self, workers: int, max_waiting: int, max_results: int) -> None:
        self.workers = workers
        self.max_waiting = max_waiting
        self.max_results = max_results
        self._lock = threading.RLock()
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._results: LRUCache[Hashable, Any] = LRUCache(max_results)

    def result(self, key: Hashable) -> Any:
        """What a finished job with this key returned, if it is still kept."""
        with self._lock:
            return self._results.get(key)

    def submit(
        self,
        work: Callable[[Job], Any],
        key: Hashable | None = None,
        visitor: str | None = None,
        can_wait: bool = False,
    ) -> Ticket:
        """Jobs with the same `key` are shared between visitors; a job without one is private.

        One that `can_wait` lets the others go ahead, and leaves half of the queue to them.
        """
        with self._lock:
            same = self._unfinished(key)
            ticket = Ticket(same or Job(self, work, key, can_wait), visitor)
            known = self.result(key)
            if known is not None:
                ticket.set_result(known)
                return ticket
            if not same:
                self._line_up(ticket.job)
            ticket.job.tickets.append(ticket)
            self._start_next()
            return ticket

    def _line_up(self, job: Job) -> None:
        room = self.max_waiting / 2 if job.can_wait else self.max_waiting
        if len(self._waiting) >= room:
            raise GatvizError("The training queue is full. Try again in a moment.")
        self._waiting.append(job)
        self._waiting.sort(key=lambda each: each.can_wait)  # which keeps the order within each sort

    def _unfinished(self, key: Hashable | None) -> Job | None:
        if key is None:
            return None
        return next((job for job in self._running + self._waiting if job.key == key), None)

    def place(self, job: Job) -> int:
        with self._lock:
            return self._waiting.index(job) + 1 if job in self._waiting else 0

    def withdraw(self, ticket: Ticket) -> None:
        """A waiting ticket ends at once; a running one at the job's next report of progress."""
        job = ticket.job
        with self._lock:
            ticket.wants_stop = True
            if job in self._waiting and ticket in job.tickets:
                job.tickets.remove(ticket)
                ticket.set_result(None)
                if not job.tickets:
                    self._waiting.remove(job)

    def release_leavers(self, job: Job, result_so_far: Callable[[], Any]) -> None:
        """End the tickets of those who have stopped or gone, and the job if none is left."""
        with self._lock:
            overdue = time.monotonic() - ABANDONED_AFTER_SECONDS
            waiting = {ticket.visitor for each in self._waiting for ticket in each.tickets}
            for ticket in list(job.tickets):
                is_in_the_way = bool(waiting - {ticket.visitor}) and ticket.last_seen < overdue
                if ticket.wants_stop or is_in_the_way:
                    ticket.set_result(result_so_far())
                    job.tickets.remove(ticket)
            if not job.tickets:
                job.key = None  # nobody may join a job that is ending early
                raise _AllLeftError

    def _start_next(self) -> None:
        while self._waiting and len(self._running) < self.workers:
            job = self._waiting.pop(0)
            self._running.append(job)
            threading.Thread(target=self._do, args=(job,), daemon=True, name="gatviz-job").start()

    def _do(self, job: Job) -> None:
        result = None
        error = None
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
            while job.tickets:
                ticket = job.tickets.pop()
                if error:
                    ticket.set_exception(GatvizError(error))
                else:
                    ticket.set_result(result)
            self._running.remove(job)
            self._start_next()
