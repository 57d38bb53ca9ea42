import json

import numpy as np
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
    assert [gat["test_accuracies"], uniform["test_accuracies"]] == accuracies
    assert uniform["test_accuracy_std"] == pytest.approx(np.std(accuracies[1], ddof=1))
    assert gat["distance_to_match"] < gat["distance_to_uniform"] / 2
    assert uniform["distance_to_uniform"] == pytest.approx(0, abs=1e-3)


def test_a_sweep_on_a_dask_cluster(cli, tmp_path, accuracies):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        _, out, _ = cli(
            *SWEEP, "--seeds", 3, "-o", tmp_path, "--scheduler", cluster.scheduler_address
        )
        assert cluster.scheduler.n_tasks >= 6
    assert [row["test_accuracies"] for row in json.loads(out)["results"]] == accuracies
