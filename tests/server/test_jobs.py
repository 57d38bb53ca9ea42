import threading
import time

import numpy as np
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.core.recipe import Recipe
from gatviz.server import jobs, worker
from gatviz.server.jobs import JobQueue
from tests.support import awkward_graph

ENDLESS = Recipe(epochs=100_000, patience=0)


def finished(ticket):
    return ticket.result(60)


def training_ticket(queue, key=None):
    ticket = queue.submit(lambda job: job.train(awkward_graph(), ENDLESS), key, "me")
    while len(ticket.job.history) < 5 and not ticket.done():
        time.sleep(0.01)
    return ticket


@pytest.fixture
def queue():
    return JobQueue(workers=1, max_waiting=2, max_results=2)


def test_the_queue_shows_places_is_bounded_and_can_be_left(queue):
    gate = threading.Event()
    done = []
    running = queue.submit(lambda _: gate.wait())
    first = queue.submit(lambda _: done.append("a"))
    second = queue.submit(lambda _: done.append("b"))
    assert [ticket.place() for ticket in (running, first, second)] == [0, 1, 2]
    with pytest.raises(GatvizError, match="queue is full"):
        queue.submit(print)
    first.stop()
    assert second.place() == 1
    gate.set()
    finished(second)
    assert done == ["b"]


def test_an_endless_training_does_not_hold_up_another():
    queue = JobQueue(workers=2, max_waiting=2, max_results=2)
    endless = training_ticket(queue)
    short = queue.submit(lambda job: job.train(awkward_graph(), Recipe(epochs=40, patience=0)))
    assert finished(short).epochs == 40
    assert not endless.done()
    endless.stop()
    finished(endless)


def test_identical_jobs_run_once_and_results_are_bounded(queue):
    gate = threading.Event()
    calls = []

    def work(_):
        calls.append(gate.wait())
        return object()

    tickets = [queue.submit(work, "same") for _ in range(30)]
    gate.set()
    assert len({id(finished(ticket)) for ticket in tickets}) == 1
    assert finished(queue.submit(work, "same")) is tickets[0].result()
    assert len(calls) == 1
    for key in "xy":
        finished(queue.submit(work, key))
    assert queue.result("same") is None


def test_stopping_keeps_the_best_weights_and_leaves_others_training(queue):
    mine, yours = training_ticket(queue, "same"), training_ticket(queue, "same")
    mine.stop()
    run = finished(mine)
    assert not yours.done()
    yours.stop()
    assert 5 <= run.epochs < finished(yours).epochs
    lone = gatviz.train(run.graph, epochs=run.epochs, dropout=0.0)
    assert np.array_equal(run.probabilities, lone.probabilities)
    assert queue.result("same") is None


def test_a_failed_job_harms_nobody_else(queue):
    failed = queue.submit(lambda _: {}["/secret/path"], "key")
    after = queue.submit(lambda _: 7)
    assert finished(after) == 7
    assert "KeyError" in str(failed.exception(60))
    assert "secret" not in str(failed.exception(60))


def test_a_closed_tabs_job_gives_way_to_others_but_not_to_ones_own(queue, monkeypatch):
    monkeypatch.setattr(jobs, "ABANDONED_AFTER_SECONDS", 0)
    abandoned = training_ticket(queue)
    queue.submit(lambda _: 6, visitor="me")
    for _ in range(3):  # each report of progress is a chance to be cut short
        reported = len(abandoned.job.history)
        while len(abandoned.job.history) == reported and not abandoned.done():
            time.sleep(0.01)
    assert not abandoned.done()
    assert finished(queue.submit(lambda _: 7, visitor="you")) == 7
    assert finished(abandoned).epochs < ENDLESS.epochs


def test_a_library_that_prints_does_not_break_a_worker(queue, monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "print('at the start', end='')\n"
        "sys.addaudithook(lambda event, _: event == 'import' and os.write(1, b'importing'))\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(worker, "_idle", [])
    ticket = queue.submit(lambda job: job.train(awkward_graph(), ENDLESS, stop=3))
    assert finished(ticket).epochs == 3


def test_a_worker_that_dies_is_a_message_and_is_replaced(queue, monkeypatch):
    doomed = worker.Worker()
    monkeypatch.setattr(worker, "_idle", [doomed])
    ticket = training_ticket(queue)
    doomed.process.kill()
    assert "process ended" in str(ticket.exception(60))
    again = queue.submit(lambda job: job.train(awkward_graph(), ENDLESS, stop=7))
    assert finished(again).epochs == 7
