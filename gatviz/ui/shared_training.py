"""What all visitors share: the queues, the catalogue's graphs and its default models."""

import threading
from collections.abc import Hashable
from typing import Any
from weakref import WeakValueDictionary

import torch

from gatviz.datasets.catalogue import CATALOGUE
from gatviz.graph import Graph
from gatviz.model.recipe import Recipe
from gatviz.training.loop import check_trainable
from gatviz.training.memory import check_memory
from gatviz.training.run import Run
from gatviz.ui.jobs import Job, JobQueue, Ticket
from gatviz.ui.workspace import Workspaces

OPENING_GRAPH = "two-clues"
WORKERS = 2

# Visitors' threads already fill the cores, and torch's own would spin against them.
torch.set_num_threads(1)

WORKSPACES = Workspaces()
TRAINING = JobQueue(workers=WORKERS, max_waiting=40, max_results=8)
# Lessons and small default models take about a second, and must not wait behind a long job.
QUICK = JobQueue(workers=2, max_waiting=200, max_results=160, turn_seconds=0.3)

Dials = tuple[tuple[str, float], ...]
_graphs_in_use: "WeakValueDictionary[Hashable, Graph]" = WeakValueDictionary()
_graphs_lock = threading.Lock()


class _DownloadBar:
    """Reports a download as a job's progress, through the calls that pooch makes on a tqdm bar."""

    def __init__(self, job: Job, name: str) -> None:
        self.job, self.total, self.received = job, 0, 0
        job.status = f"Downloading {name}"

    def update(self, size: int) -> None:
        self.received += size
        self.job.fraction = min(1, self.received / self.total) if self.total else 0
        self.job.queue.release_leavers(self.job, lambda: None)

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.job.fraction = 0


def catalogue_graph(name: str, dials: Dials = (), job: Job | None = None) -> Graph:
    """One Graph object for everyone who uses it, so that its layout is computed once."""
    graph = _graphs_in_use.get((name, dials))
    if graph is None:
        progress = (lambda file: _DownloadBar(job, file)) if job else None
        graph = CATALOGUE[name].load(progress, **dict(dials))
        with _graphs_lock:
            graph = _graphs_in_use.setdefault((name, dials), graph)
    return graph


def changed_dials(name: str, dials: dict[str, Any]) -> Dials:
    defaults = {key: dial.default for key, dial in CATALOGUE[name].dials.items()} | {
        "split": "random"
    }
    return tuple((key, value) for key, value in dials.items() if value != defaults[key])


def check_fits(graph: Graph, recipe: Recipe) -> None:
    check_trainable(graph)
    check_memory(graph, recipe.spec(graph), share=0.8 / WORKERS)


def train_on_catalogue(
    name: str, recipe: Recipe, dials: Dials = (), queue: JobQueue = TRAINING
) -> Ticket:
    def work(job: Job) -> Run:
        graph = catalogue_graph(name, dials, job)
        check_fits(graph, recipe)
        return job.train(graph, recipe)

    return queue.submit(work, key=(name, dials, recipe))


def train_privately(graph: Graph, recipe: Recipe) -> Ticket:
    check_fits(graph, recipe)
    return TRAINING.submit(lambda job: job.train(graph, recipe))


def train_on(graph: Graph, recipe: Recipe) -> Ticket:
    """Shared with other visitors if this very graph came from the catalogue."""
    with _graphs_lock:
        in_use = list(_graphs_in_use.items())
    for key, known in in_use:
        if known is graph and isinstance(key, tuple):
            check_fits(graph, recipe)
            return train_on_catalogue(key[0], recipe, key[1])
    return train_privately(graph, recipe)


def is_quick(name: str) -> bool:
    """Whether a graph's default model is made on sight, without joining the training queue."""
    return name in CATALOGUE and CATALOGUE[name].source is None


def default_ticket(name: str) -> Ticket:
    return train_on_catalogue(name, CATALOGUE[name].recipe, queue=QUICK)


def warm_up() -> None:
    default_ticket(OPENING_GRAPH)
