import threading
import time

import numpy as np
import pytest

from gatviz import GatvizError
from gatviz.analysis.seeds import SeedResult
from gatviz.core.recipe import Recipe
from gatviz.server.jobs import JobQueue
from gatviz.server.seed_study import SeedStudy, recipes_around
from gatviz.server.store import Store
from gatviz.server.workspace import MAX_STUDIES, StudyKey, Workspace

RESULT = SeedResult(1.0, 1.0, np.ones((1, 1)))
RECIPES = recipes_around(Recipe())


@pytest.fixture
def queue():
    return JobQueue(workers=1, max_waiting=4, max_results=1)


def until_stopped(job):
    while True:
        job.queue.release_leavers(job, lambda: "half a training")
        time.sleep(0.01)


def test_twins_and_neighbouring_seeds_share_a_study():
    assert recipes_around(Recipe(attention="gcn", seed=4)) == RECIPES
    assert len(set(RECIPES)) == 20
    assert Recipe(seed=2**32 - 1) in recipes_around(Recipe(seed=2**32 - 1))


def test_a_single_training_goes_ahead_and_always_finds_room(queue):
    gate = threading.Event()
    queue.submit(lambda _: gate.wait())
    patient = [queue.submit(lambda _: None, can_wait=True) for _ in range(2)]
    with pytest.raises(GatvizError, match="queue is full"):
        queue.submit(lambda _: None, can_wait=True)
    single = queue.submit(lambda _: None)
    assert [ticket.place() for ticket in (single, *patient)] == [1, 2, 3]
    gate.set()


def test_a_stopped_run_is_not_scored_and_the_rest_can_follow(queue):
    study = SeedStudy(RECIPES)
    third_has_begun = threading.Event()

    def work(job):
        if study.ended < 2:
            return RESULT
        third_has_begun.set()
        until_stopped(job)

    study.start(lambda _: queue.submit(work))
    assert third_has_begun.wait(60)
    study.stop()
    assert study.idle.wait(60)
    assert list(study.results) == list(RECIPES[:2])

    asked = []
    study.start(lambda recipe: asked.append(recipe) or queue.submit(lambda _: RESULT))
    assert study.idle.wait(60)
    assert study.is_complete
    assert asked == list(RECIPES[2:])


def test_a_failed_run_is_left_out_but_a_refusal_ends_the_study(queue):
    def diverge(_job):
        raise GatvizError("diverged")

    def submit(recipe):
        if recipe == RECIPES[3]:
            raise GatvizError("full")
        return queue.submit(diverge if recipe == RECIPES[1] else lambda _: RESULT)

    study = SeedStudy(RECIPES)
    study.start(submit)
    assert study.idle.wait(60)
    assert (len(study.results), study.failures, study.refusal) == (
        2,
        {RECIPES[1]: "diverged"},
        "full",
    )


def test_a_visitor_has_one_study_under_way_and_stores_nothing(queue, tmp_path):
    workspace = Workspace(Store(tmp_path), "me")
    for graph in range(MAX_STUDIES + 1):
        earlier = list(workspace.studies.values())
        workspace.begin_study(StudyKey(str(graph), RECIPES), lambda _: queue.submit(until_stopped))
        assert all(study.idle.wait(60) for study in earlier)
    *_, latest = workspace.studies.values()
    assert latest.is_running
    latest.stop()
    assert len(workspace.studies) == MAX_STUDIES
    assert workspace.items() == []
