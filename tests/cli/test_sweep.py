import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

import gatviz

SWEEP = ["sweep", "two-clues", "--attention", "gat,uniform", "--epochs", 60, "--json"]


@pytest.fixture(scope="module")
def accuracies():
    graph = gatviz.load_graph("two-clues")
    return [
        [gatviz.train(graph, attention=kind, epochs=60, seed=s).test_accuracy for s in range(3)]
        for kind in ("gat", "uniform")
    ]


def test_a_sweep_equals_lone_runs_and_resumes(cli, tmp_path, accuracies):
    assert json.loads(cli(*SWEEP, "--seeds", 2, "-o", tmp_path)[1])["resumed"] == 0
    next(tmp_path.iterdir()).write_bytes(b"cut short")
    summary = json.loads(cli(*SWEEP, "--seeds", 3, "-o", tmp_path, "--workers", 1)[1])
    gat, uniform = summary["results"]
    assert summary["resumed"] == 3
    assert [gat["test_scores"], uniform["test_scores"]] == accuracies
    assert uniform["test_score_std"] == pytest.approx(np.std(accuracies[1], ddof=1))
    assert gat["distance_to_match"] < gat["distance_to_uniform"] / 2
    assert uniform["distance_to_uniform"] == pytest.approx(0, abs=1e-3)
    assert gat["verdict"]["answer"] == "helps"
    (against,) = gat["verdict"]["against"]
    assert against["gain"] == pytest.approx(np.mean(accuracies[0]) - np.mean(accuracies[1]))
    assert gat["habits"][0]["out_of"] == 3
    assert (uniform["verdict"], uniform["habits"]) == (None, [])
    as_text = SWEEP[:-1]
    assert "Attention helps: GAT" in cli(*as_text, "--seeds", 3, "-o", tmp_path)[1]
    assert "fewer than 3 seeds" in cli(*as_text, "--seeds", 1, "-o", tmp_path)[1]


def test_a_sweep_on_a_dask_cluster(cli, tmp_path, accuracies):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        _, out, _ = cli(
            *SWEEP, "--seeds", 3, "-o", tmp_path, "--scheduler", cluster.scheduler_address
        )
        assert cluster.scheduler.n_tasks >= 6
    assert [row["test_scores"] for row in json.loads(out)["results"]] == accuracies


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_a_sweep_in_the_middle_of_a_run(tmp_path):
    endless = ["karate", "--seeds", "4", "--epochs", "100000", "--workers", "1", "-o", tmp_path]
    command = [sys.executable, "-m", "gatviz", "sweep", *endless]
    # A shell starts its background jobs with Ctrl-C ignored, which a child would inherit.
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=as_in_a_terminal) as sweep:
        try:
            # A worker that has used this much time has finished its imports, and is training.
            parent = psutil.Process(sweep.pid)
            while not (workers := [w for w in parent.children() if w.cpu_times().user > 5]):
                time.sleep(0.1)
            sweep.send_signal(signal.SIGINT)
            assert sweep.wait(60) == 130
        finally:
            sweep.kill()
    assert not workers[0].is_running()
    assert not list(tmp_path.iterdir())
