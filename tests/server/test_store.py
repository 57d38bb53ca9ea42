import errno
import gc
import os
import random
import signal
import subprocess
import sys
import time
import weakref
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies

import gatviz
from gatviz import GatvizError
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import Setup
from gatviz.model.saved import saved_from_bytes
from gatviz.server.items import Trouble
from gatviz.server.plans import OwnSetup
from gatviz.server.store import Store
from gatviz.server.workspace import SHARED, Workspace
from gatviz.server.workspaces import Workspaces
from tests.server.support import after_restart, trained, under_way
from tests.support import ROOT, awkward_graph

SAVING = """
import dataclasses, pathlib, sys
import gatviz
from gatviz.server.run_facts import RunFacts
from gatviz.server.store import Store

store = Store(pathlib.Path(sys.argv[1]))
saved = gatviz.load_attention(sys.argv[2])
facts = RunFacts.of_opened(saved, "own-1")
while True:
    print(store.add_run("me", facts, dataclasses.replace(saved)).number, flush=True)
"""


@pytest.fixture
def mine(tmp_path):
    return Workspace(Store(tmp_path), "me")


def test_a_filed_run_is_not_held_in_memory_for_a_visitor_who_left(tmp_path, monkeypatch):
    monkeypatch.setattr("gatviz.server.store_files.CACHED_BYTES", 4_000_000)  # room for two runs
    workspace = Workspace(Store(tmp_path), "me")
    alive = weakref.WeakSet()
    for seed in range(5):
        run = gatviz.train(gatviz.load_graph("karate"), epochs=2, seed=seed)
        trained(workspace, run)
        alive.add(run)
    gc.collect()
    assert len(workspace.pending) == 5
    assert len(alive) == 2


def test_work_survives_a_restart_is_private_and_keeps_its_numbers(mine):
    runs = [gatviz.train(awkward_graph(), epochs=2, seed=seed) for seed in range(3)]
    keys = [mine.add_model(run).key for run in runs]
    mine.delete(mine.runs()[-1])
    again = after_restart(mine)
    stranger = after_restart(mine, "you")
    assert list(again.runs_on("own-1")) == keys[:2]
    assert again.graph("own-1").fingerprint == runs[0].graph.fingerprint
    np.testing.assert_equal(again.model(again.runs()[1]).run.snapshots, runs[1].snapshots)
    assert again.add_model(runs[2]).key.startswith("4-")
    assert stranger.items() == []
    assert stranger.add_model(runs[0]).key not in keys


def test_a_shared_link_can_be_withdrawn_and_a_graph_takes_its_runs_with_it(mine, awkward):
    mine.add_model(gatviz.train(awkward, epochs=1))
    mine.store.share(mine.runs()[0], True)
    key = SHARED + mine.runs()[0].share
    stranger = after_restart(mine, "you")
    assert stranger.shared_model(key).run.epochs == 1
    mine.store.share(mine.runs()[0], False)
    assert stranger.shared_model(key) is None
    mine.delete(mine.graphs()[0])
    assert (mine.items(), list(mine.store.folder.glob("files/*"))) == ([], [])


def test_the_quota_refuses_and_deletes_nothing(mine, karate_run, monkeypatch):
    monkeypatch.setenv("GATVIZ_QUOTA_MB", "0.001")
    mine.add_model(karate_run)
    with pytest.raises(GatvizError, match="is full"):
        trained(mine, karate_run)
    assert len(mine.items()) == 1


def test_a_full_disk_keeps_the_run_in_memory_and_harms_nothing(mine, karate_run, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    trained(mine, karate_run)
    monkeypatch.setattr(os, "fsync", full)
    second = replace(karate_run, recipe=karate_run.recipe.changed(seed=1))
    trained(mine, second)
    assert "No space left on device" in mine.failure.why
    assert "The run is in memory only" in mine.failure.why
    assert str(mine.store.folder) not in mine.failure.why
    assert mine.model(mine.runs()[1]).saved is second
    (kept,) = after_restart(mine).runs_on("karate").values()
    assert [each.name for each in mine.store.folder.glob("files/*")] == [kept.file]


def test_only_a_shared_servers_long_idle_visitors_expire(mine, karate_run, monkeypatch):
    student = after_restart(mine, "student")
    student.store.is_shared = True
    for workspace in (mine, student):
        workspace.add_model(karate_run)
    now = time.time()
    for days, left in ((179, 2), (181, 1)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        student.store.tidy()
        assert len(list(mine.store.folder.glob("files/*"))) == left
    assert (len(mine.items()), student.items()) == (1, [])


def test_two_processes_killed_while_they_save_lose_no_finished_run(tmp_path):
    rng = random.Random(0)
    finished = []
    sample = ROOT / "tests" / "fixtures" / "format-2-capture.gatviz"
    for _ in range(4):
        command = [sys.executable, "-c", SAVING, tmp_path, sample]
        savers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
        finished += [int(each.stdout.readline()) for each in savers]
        for saver in savers:
            time.sleep(rng.uniform(0, 0.1))
            saver.send_signal(signal.SIGKILL)
            finished += map(int, saver.stdout.read().split())
            saver.wait()
    store = Store(tmp_path)
    items = store.items("me")
    assert len(set(finished)) == len(finished)
    assert set(finished) <= {item.number for item in items}
    assert all(store.files.saved(item).timeline.epochs == (0, 5) for item in items)


def test_a_part_file_that_a_kill_left_goes_with_a_later_save(karate_run, write, tmp_path):
    old, fresh = write(".gatviz-old.part", ""), write(".gatviz-new.part", "")
    os.utime(old, (0, 0))
    karate_run.save(tmp_path / "run.gatviz")
    assert (old.exists(), fresh.exists()) == (False, True)


@given(
    strategies.floats(0, 1e9),
    strategies.booleans(),
    strategies.integers(1, 8),
    strategies.none() | strategies.integers(0, 9),
)
def test_a_link_gives_back_its_settings(rate, bias, decoys, stop):
    recipe = CATALOGUE["two-clues"].recipe.changed(learning_rate=rate, bias=bias)
    is_default = decoys == CATALOGUE["two-clues"].default_options["decoys"]
    dials = () if is_default else (("decoys", decoys),)
    setup = Setup("two-clues", recipe, dials, stop)
    assert Setup.read("two-clues", setup.key) == setup


@pytest.mark.parametrize("key", ["heads:many", "depth:2", "heads:0", "bias:2", "graph.decoys:3"])
def test_settings_that_make_no_sense_are_refused(key):
    with pytest.raises(GatvizError):
        Setup.read("karate", key)


def test_serving_a_room_never_makes_ones_own_work_expire(tmp_path, karate_run, monkeypatch):
    Workspaces(Store(tmp_path)).of("my laptop's cookie").add_model(karate_run)
    room = Workspaces(Store(tmp_path))
    room.store.is_shared = True
    mine = room.of("my laptop's cookie"), room.of_owner()
    room.of_owner().add_model(karate_run)
    later = time.time() + 400 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    room.store.tidy()
    assert [len(workspace.items()) for workspace in mine] == [1, 1]


def test_a_corrected_upload_is_another_graph(mine):
    weights = np.arange(10.0)
    places = np.arange(14.0).reshape(7, 2)
    versions = [(weights, places), (weights * 2, places), (weights, -places), (weights, places)]
    keys = [mine.add_graph(awkward_graph(edge_weights=w, positions=p)) for w, p in versions]
    assert keys == ["own-1", "own-2", "own-3", "own-1"]
    mine.rename(mine.graphs()[0], " Orchard ")
    again = after_restart(mine)
    assert again.add_graph(awkward_graph(edge_weights=weights, positions=places)) == "own-1"
    assert again.graph_titles()["own-1"] == "Orchard (your graph 1)"


def test_a_refused_deletion_deletes_nothing_and_a_second_click_starts_nothing(mine, awkward):
    mine.add_model(gatviz.train(awkward, epochs=1))
    run = gatviz.train(awkward, epochs=2)
    gate = under_way(mine, "own-1", run)
    under_way(mine, "own-1", run)
    with pytest.raises(GatvizError, match="Stop its training first"):
        mine.delete(mine.graphs()[0])
    assert len(mine.runs()) == 2
    gate.set()
    assert mine.pending[0].filed.wait(60)
    assert mine.begin("own-1", OwnSetup(awkward, run.recipe), pytest.fail).number == 2


def test_a_name_that_is_given_during_training_outlasts_it(mine, karate_run):
    gate = under_way(mine, "karate", karate_run)
    mine.rename(mine.runs()[0], "Trial")
    gate.set()
    assert mine.pending[0].filed.wait(60)
    (item,) = after_restart(mine).runs()
    assert (item.name, item.say_state(), item.is_training) == ("Trial", "finished", False)


def test_a_reopened_run_keeps_its_name_and_its_generators_options(mine):
    model = mine.add_model(gatviz.train(gatviz.load_graph("two-clues", decoys=7), epochs=1))
    mine.rename(mine.runs()[0], "Trial 3: more decoys")
    file = mine.model(mine.runs()[0]).to_bytes()
    colleague = after_restart(mine, "you")
    reopened = colleague.add_model(saved_from_bytes(file, "run"))
    assert (reopened.name, reopened.graph_key) == ("Trial 3: more decoys", model.graph_key)
    assert reopened.saved.graph.options == (("decoys", 7),)
    assert colleague.runs()[0].facts.changes == {"epochs": 1, "graph.decoys": 7}


def test_with_a_damaged_index_the_catalogue_still_trains(mine, karate_run):
    (mine.store.folder / "index.sqlite").write_bytes(b"not a database" * 100)
    trained(mine, karate_run)
    (item,) = mine.runs_on("karate").values()
    assert mine.model(item).saved is karate_run
    assert "move it away" in mine.index_error
    assert str(mine.store.folder) not in mine.index_error
    (mine.store.folder / "index.sqlite").unlink()
    mine.add_model(replace(karate_run))
    assert (len(mine.runs_on("karate")), mine.index_error) == (2, None)


def test_a_run_is_damaged_only_until_its_file_is_restored(mine, karate_run):
    mine.add_model(karate_run)
    again = after_restart(mine)
    (item,) = again.runs()
    path = again.store.folder / "files" / item.file
    kept = path.rename(path.with_name("elsewhere"))
    with pytest.raises(GatvizError, match=r"Run 1 is damaged.*Delete it on the Train page"):
        again.model(item)
    assert again.runs()[0].trouble is Trouble.DAMAGED
    assert again.runs_on("karate") == {}
    kept.rename(path)
    (restored,) = again.runs_on("karate").values()
    assert again.model(restored).run.epochs == karate_run.epochs
