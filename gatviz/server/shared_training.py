"""What all visitors share: the queues, the catalogue's graphs and its default models."""

import hashlib
import threading
from collections.abc import Hashable
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from weakref import WeakValueDictionary

from cachetools import LRUCache

import gatviz
from gatviz.analysis.seeds import SeedResult
from gatviz.core.errors import GatvizError, require_range
from gatviz.core.graph import Graph
from gatviz.core.recipe import RANGES, Recipe
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import DEFAULT_MODEL, Dials, Setup
from gatviz.messages import Message
from gatviz.model.saved import load_run
from gatviz.model.training.memory import check_memory
from gatviz.model.training.run import Run
from gatviz.model.training.stopping import check_trainable
from gatviz.server.jobs import Job, JobQueue, Ticket
from gatviz.server.plans import Plan
from gatviz.server.store import Store
from gatviz.server.workspaces import Workspaces

WORKERS = 2
MEMORY_SHARE = 0.8  # of what is free, for all workers together
# Tighter than the library's, because a server is shared.
PAGE_LIMITS = {"epochs": 10_000, "heads": 32, "output_heads": 32, "width": 128}
SHARED_SEED_BYTES = 64_000_000

STORE = Store()
WORKSPACES = Workspaces(STORE)
TRAINING = JobQueue(workers=WORKERS, max_waiting=40, max_results=8)
# Small default models take about a second, and must not wait behind a long job.
QUICK = JobQueue(workers=2, max_waiting=200, max_results=len(CATALOGUE))

_graphs_in_use: "WeakValueDictionary[Hashable, Graph]" = WeakValueDictionary()
_graphs_lock = threading.Lock()
# Of catalogue graphs, by fingerprint and recipe, so that a class trains each seed once.
_seed_results: LRUCache[tuple[str, Recipe], SeedResult] = LRUCache(
    SHARED_SEED_BYTES, getsizeof=lambda result: result.alpha.nbytes
)
_seed_results_lock = threading.Lock()


class _DownloadBar:
    """Reports a download as a job's progress, through the calls that pooch makes on a tqdm bar."""

    def __init__(self, job: Job, name: str) -> None:
        self.job = job
        self.total = 0  # pooch sets it
        self.received = 0
        job.status = Message("Downloading {file}", file=name)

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
        progress = partial(_DownloadBar, job) if job else None
        graph = CATALOGUE[name].load(progress, **dict(dials))
        with _graphs_lock:
            graph = _graphs_in_use.setdefault((name, dials), graph)
    return graph


def check_settings(recipe: Recipe) -> None:
    for name, high in PAGE_LIMITS.items():
        low, _ = RANGES[name]
        require_range(name.replace("_", " "), getattr(recipe, name), low, high)


def _check_fits(graph: Graph, recipe: Recipe) -> None:
    check_trainable(graph)
    check_memory(graph, recipe.spec(graph), share=MEMORY_SHARE / WORKERS)


@cache
def _code_version() -> bytes:
    sources = sorted(Path(gatviz.__file__).parent.rglob("*.py"))
    code = b"".join(path.read_bytes() for path in sources)
    return hashlib.sha256(code).digest() + version("torch").encode()


def _kept_path(setup: Setup, graph: Graph) -> Path:
    """A kept model is used only by the code that trained it."""
    depends_on = _code_version() + repr((setup, graph.fingerprint)).encode()
    name = hashlib.sha256(depends_on).hexdigest()[:32]
    return STORE.folder / "trained" / f"{name}.gatviz"


def _train_once(setup: Setup, job: Job, is_kept: bool) -> Run:
    """Default models are kept on disk, so that a restart finds them ready."""
    graph = catalogue_graph(setup.graph, setup.dials, job)
    path = _kept_path(setup, graph)
    with suppress(GatvizError):
        return load_run(path).on(graph)
    _check_fits(graph, setup.recipe)
    run = job.train(graph, setup.recipe, setup.stop)
    if is_kept:
        with suppress(GatvizError, OSError):  # it can be trained again
            path.parent.mkdir(parents=True, exist_ok=True)
            run.save(path)
    return run


def quick_ticket(setup: Setup) -> Ticket:
    return QUICK.submit(lambda job: _train_once(setup, job, is_kept=True), key=setup)


def ticket_for(plan: Plan, visitor: str) -> Ticket:
    if isinstance(plan, Setup):
        is_kept = plan.key == DEFAULT_MODEL
        return TRAINING.submit(lambda job: _train_once(plan, job, is_kept), plan, visitor)
    _check_fits(plan.graph, plan.recipe)
    return TRAINING.submit(lambda job: job.train(plan.graph, plan.recipe), visitor=visitor)


def seed_ticket(graph: Graph, visitor: str, recipe: Recipe) -> Ticket:
    """One of the many runs of a study over seeds, which any single training goes ahead of."""
    check_settings(recipe)
    _check_fits(graph, recipe)
    return TRAINING.submit(partial(_train_seed, graph, recipe), visitor=visitor, can_wait=True)


def _train_seed(graph: Graph, recipe: Recipe, job: Job) -> SeedResult:
    key = graph.fingerprint, recipe
    with _seed_results_lock:
        result = _seed_results.get(key)
    if result is None:
        result = SeedResult.of(job.train(graph, recipe))
    if graph.catalogue_name in CATALOGUE:
        with _seed_results_lock, suppress(ValueError):  # if it alone is too large
            _seed_results[key] = result
    return result


def is_quick(name: str) -> bool:
    """Whether a graph's default model is made on sight, without joining the training queue."""
    return name in CATALOGUE and CATALOGUE[name].source is None


def default_setup(name: str) -> Setup:
    return Setup(name, CATALOGUE[name].recipe)
