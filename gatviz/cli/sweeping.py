"""Many runs in parallel, each kept as it finishes so that a sweep can resume."""

import hashlib
import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing
from multiprocessing.connection import Connection, wait
from pathlib import Path

import joblib
import numpy as np
import torch
from tqdm import tqdm

from gatviz import __version__
from gatviz.analysis.seeds import SeedResult
from gatviz.cli.sweep_summary import Summary, summarise, with_verdict
from gatviz.core.archive import write_atomically
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.core.task import task_of
from gatviz.datasets.downloads import cache_folder
from gatviz.model.training.loop import fit, recipe_for
from gatviz.model.training.memory import estimate_bytes, free_memory
from gatviz.model.training.stopping import check_trainable

CONNECT_SECONDS = 10
IDLE_WORKER_BYTES = 400e6  # Python and torch, before any model
MAX_WORKERS_ON_WINDOWS = 61

Finished = Generator[tuple[Recipe, SeedResult], None, None]


def models_to_compare(
    graph: Graph,
    kinds: Sequence[str | None] | None,
    head_counts: Sequence[int | None] | None,
    preset: str | None,
    epochs: int | None,
) -> list[Recipe]:
    """A recipe for each distinct pair of a kind and a head count. None is the graph's default."""
    check_trainable(graph)
    recipes = [
        recipe_for(graph, preset, attention=kind, heads=heads, epochs=epochs)
        for kind in kinds or [None]
        for heads in head_counts or [None]
    ]
    return list(dict.fromkeys(recipes))


def run_sweep(
    graph: Graph,
    models: list[Recipe],
    seeds: int,
    folder: str | None,
    workers: int | None,
    scheduler: str | None,
) -> Summary:
    home = Path(folder) if folder else cache_folder() / "sweeps"
    with errors_about(f"Cannot use the folder {home}"):
        home.mkdir(parents=True, exist_ok=True)
    recipes = [model.changed(seed=seed) for seed in range(seeds) for model in models]
    results = _already_finished(home, graph, recipes)
    resumed = len(results)
    if resumed:
        print(f"Resuming: {resumed} of {len(recipes)} runs are already in {home}", file=sys.stderr)

    missing = [recipe for recipe in recipes if recipe not in results]
    if missing:
        if scheduler:
            finished = _on_dask(graph, missing, scheduler)
        else:
            finished = _locally(graph, missing, workers)
        with closing(finished):  # which stops the workers, even after Ctrl+C
            progress = tqdm(finished, total=len(recipes), initial=resumed, unit="run", disable=None)
            for recipe, result in progress:
                _save(home / _file_name(graph, recipe), result)
                results[recipe] = result

    rows = []
    for model in models:
        by_seed = [results[model.changed(seed=seed)] for seed in range(seeds)]
        rows.append(summarise(graph, model, by_seed))
    task = task_of(graph)
    return Summary(
        graph=graph.name,
        seeds=seeds,
        metric=task.metric,
        split_kind=graph.split_kind,
        baseline_score=task.baseline(),
        resumed=resumed,
        folder=str(home),
        results=[with_verdict(row, rows, task) for row in rows],
    )


def _already_finished(home: Path, graph: Graph, recipes: list[Recipe]) -> dict[Recipe, SeedResult]:
    results = {}
    for recipe in recipes:
        result = _load(home / _file_name(graph, recipe))
        if result is not None:
            results[recipe] = result
    return results


def _file_name(graph: Graph, recipe: Recipe) -> str:
    digest = hashlib.sha256(repr((__version__, graph.fingerprint, recipe)).encode()).hexdigest()
    return f"{recipe.attention}-{recipe.heads}-heads-seed-{recipe.seed}-{digest[:16]}.npz"


def _save(path: Path, result: SeedResult) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, **vars(result))
    write_atomically(path, buffer.getvalue())


def _load(path: Path) -> SeedResult | None:
    """A missing or damaged result is trained again."""
    try:
        with errors_about(path.name), path.open("rb") as file, np.load(file) as stored:
            return SeedResult(float(stored["score"]), float(stored["roc_auc"]), stored["alpha"])
    except GatvizError:
        return None


def train_one(graph: Graph, recipe: Recipe) -> tuple[Recipe, SeedResult]:
    torch.set_num_threads(1)
    return recipe, SeedResult.of(fit(graph, recipe))


def _exit_with(lifeline: Connection) -> None:
    """A worker ends, even in mid-run, as soon as the sweep closes its end of the pipe or dies."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def count_workers(graph: Graph, recipes: list[Recipe], asked: int | None) -> int:
    """As many as asked, or else as there are cores and memory for."""
    largest_model = max(estimate_bytes(graph, recipe.spec(graph)) for recipe in recipes)
    fit_in_memory = max(1, int(free_memory() / (IDLE_WORKER_BYTES + largest_model)))
    workers = asked or min(joblib.cpu_count(), fit_in_memory)
    if sys.platform == "win32":
        workers = min(workers, MAX_WORKERS_ON_WINDOWS)
    return min(workers, len(recipes))


def _locally(graph: Graph, recipes: list[Recipe], workers: int | None) -> Finished:
    workers = count_workers(graph, recipes, workers)
    context = multiprocessing.get_context("spawn")
    lifeline, own_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=_exit_with, initargs=(lifeline,))
    try:
        futures = [pool.submit(train_one, graph, recipe) for recipe in recipes]
        for future in as_completed(futures):
            with errors_about("A worker failed; run the sweep again to resume"):
                finished = future.result()
            yield finished
    finally:
        own_end.close()
        pool.shutdown(cancel_futures=True)


def _on_dask(graph: Graph, recipes: list[Recipe], address: str) -> Finished:
    try:
        import distributed
    except ImportError:
        raise GatvizError(
            "--scheduler needs the dask extra: run pip install '.[dask]' in the gatviz folder."
        ) from None
    with errors_about(f"Cannot reach a Dask scheduler at {address}"):
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    failure = (
        "The cluster failed (its scheduler and workers need gatviz); run the sweep again to resume"
    )
    with client, errors_about(failure):
        # As a task's result, unlike scattered data, the graph outlives the loss of a worker.
        shared = client.submit(_same, graph, key=f"graph-{graph.fingerprint}")
        futures = [client.submit(train_one, shared, recipe, pure=False) for recipe in recipes]
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()


def _same(graph: Graph) -> Graph:
    return graph
