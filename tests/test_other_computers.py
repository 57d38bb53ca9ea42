"""What differs on someone else's computer: its limits and its platform."""

import os
import sys

import pytest

import gatviz
from gatviz.cli import sweeping
from gatviz.core.recipe import Recipe
from gatviz.model.training import memory


@pytest.mark.parametrize(
    ("own", "files"),
    [
        (
            "0::/job/step",
            {"job/memory.max": "5000", "job/memory.stat": "anon 1000\nfile 3000"}
            | {"job/step/memory.max": "max", "job/step/memory.stat": "anon 10"},
        ),
        (
            "5:cpu,cpuacct:/\n4:memory:/slurm/job\n0::/",
            {"memory/slurm/job/memory.limit_in_bytes": "5000"}
            | {"memory/slurm/job/memory.stat": "cache 3000\ntotal_rss 1000"},
        ),
    ],
)
def test_free_memory_is_the_control_groups(tmp_path, monkeypatch, own, files):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    assert memory.free_memory() == 4000


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no affinity")
def test_workers_are_as_many_as_the_process_may_use(monkeypatch):
    graph, recipes = gatviz.load_graph("five-nodes"), [Recipe()] * 100
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0})
    assert sweeping.count_workers(graph, recipes, None) == 1
    assert sweeping.count_workers(graph, recipes, 80) == 80
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert sweeping.count_workers(graph, recipes, 80) == 61
