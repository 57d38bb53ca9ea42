"""Many runs in parallel, each kept as it finishes so that a sweep can resume."""

import hashlib
import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, islice, product
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from tqdm import tqdm

from gatviz import __version__
from gatviz.analysis import measures
from gatviz.core.archive import write_atomically
from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.core.task import task_of
from gatviz.datasets.downloads import cache_folder
from gatviz.messages import tr
from gatviz.model.training.loop import check_trainable, fit, recipe_for
from gatviz.model.training.memory import estimate_bytes, free_memory

# Heads are compared on the receivers of about this many edges, and on this many pairs of seeds.
MAX_COMPARED_EDGES, MAX_SEED_PAIRS = 20_000, 45
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Result:
    score: float
    roc_auc: float
    alpha: Array  # of the first layer, on the compared edges


def run_sweep(
    graph: Graph,
    seeds: int,
    kinds: Sequence[str | None] | None = None,
    head_counts: Sequence[int] | None = None,
    preset: str | None = None,
    epochs: int | None = None,
    folder: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    check_trainable(graph)
    counts: Sequence[int | None] = head_counts or (None,)
    settings = product(kinds or [None], counts)
    groups = dict.fromkeys(
        recipe_for(graph, preset, attention=kind, heads=heads, epochs=epochs)
        for kind, heads in settings
    )
    home = Path(folder) if folder else cache_folder() / "sweeps"
    with errors_about(f"Cannot use the folder {home}"):
        home.mkdir(parents=True, exist_ok=True)
    recipes = [group.changed(seed=seed) for seed in range(seeds) for group in groups]
    paths = {recipe: home / _file_name(graph, recipe) for recipe in recipes}
    results = {recipe: result for recipe in recipes if (result := _load(paths[recipe]))}
    resumed, missing = len(results), [recipe for recipe in recipes if recipe not in results]
    if resumed:
        print(f"Resuming: {resumed} of {len(recipes)} runs are already in {home}", file=sys.stderr)
    if missing:
        with closing(
            _on_dask(graph, missing, scheduler) if scheduler else _locally(graph, missing, workers)
        ) as finished:  # type: ignore[type-var]
            for recipe, result in tqdm(
                finished, total=len(recipes), initial=resumed, unit="run", disable=None
            ):
                _save(paths[recipe], result)
                results[recipe] = result
    rows = [
        _summarise(graph, group, [results[group.changed(seed=seed)] for seed in range(seeds)])
        for group in groups
    ]
    return {
        "graph": graph.name,
        "seeds": seeds,
        "metric": task_of(graph).metric,
        "split_kind": graph.split_kind,
        "baseline_score": task_of(graph).baseline(),
        "resumed": resumed,
        "folder": str(home),
        "results": rows,
    }


def _file_name(graph: Graph, recipe: Recipe) -> str:
    digest = hashlib.sha256(repr((__version__, graph.fingerprint, recipe)).encode()).hexdigest()
    return f"{recipe.attention}-{recipe.heads}-heads-seed-{recipe.seed}-{digest[:16]}.npz"


def _save(path: Path, result: Result) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, **vars(result))
    write_atomically(path, buffer.getvalue())


def _load(path: Path) -> Result | None:
    """A missing or damaged result is trained again."""
    try:
        with errors_about(path.name), path.open("rb") as file, np.load(file) as stored:
            return Result(float(stored["score"]), float(stored["roc_auc"]), stored["alpha"])
    except GatvizError:
        return None


def _compared_edges(graph: Graph) -> Array:
    receivers = graph.looped_edges[1]
    return np.flatnonzero(receivers % -(-len(receivers) // MAX_COMPARED_EDGES) == 0)


def train_one(graph: Graph, recipe: Recipe) -> tuple[Recipe, Result]:
    torch.set_num_threads(1)
    run = fit(graph, recipe)
    alpha = run.attention().layers[0].alpha[_compared_edges(graph)]
    return recipe, Result(run.test_score, run.test_roc_auc, alpha)


def _exit_with(lifeline: Connection) -> None:
    """A worker ends, even in mid-run, as soon as the sweep closes its end of the pipe or dies."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def count_workers(graph: Graph, recipes: list[Recipe], asked: int | None) -> int:
    each = 400e6 + max(estimate_bytes(graph, recipe.spec(graph)) for recipe in recipes)
    workers = asked or min(joblib.cpu_count(), max(1, int(free_memory() / each)))
    return min(workers, len(recipes), 61 if sys.platform == "win32" else workers)  # Windows' limit


def _locally(
    graph: Graph, recipes: list[Recipe], workers: int | None
) -> Iterator[tuple[Recipe, Result]]:
    workers = count_workers(graph, recipes, workers)
    context = multiprocessing.get_context("spawn")
    lifeline, own_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _exit_with, (lifeline,))
    try:
        for future in as_completed([pool.submit(train_one, graph, recipe) for recipe in recipes]):
            with errors_about("A worker failed; run the sweep again to resume"):
                finished = future.result()
            yield finished
    finally:
        own_end.close()
        pool.shutdown(cancel_futures=True)


def _on_dask(graph: Graph, recipes: list[Recipe], address: str) -> Iterator[tuple[Recipe, Result]]:
    try:
        import distributed
    except ImportError:
        raise GatvizError(
            "--scheduler needs the dask extra: run pip install '.[dask]' in the gatviz folder."
        ) from None
    with errors_about(f"Cannot reach a Dask scheduler at {address}"):
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    with (
        client,
        errors_about(
            "The cluster failed (its scheduler and workers need gatviz); run the sweep again to"
            " resume"
        ),
    ):
        # As a task's result, unlike scattered data, the graph outlives the loss of a worker.
        shared = client.submit(_same, graph, key=f"graph-{graph.fingerprint}")
        futures = [client.submit(train_one, shared, recipe, pure=False) for recipe in recipes]
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()


def _same(graph: Graph) -> Graph:
    return graph


def _summarise(graph: Graph, recipe: Recipe, results: list[Result]) -> dict[str, Any]:
    senders, receivers = (ends[_compared_edges(graph)] for ends in graph.looped_edges)
    layers = [
        LayerAttention(graph.num_nodes, senders, receivers, result.alpha) for result in results
    ]
    pairs = islice(
        sorted(combinations(range(len(layers)), 2), key=lambda p: p[1] - p[0]), MAX_SEED_PAIRS
    )
    matched = [apart for a, b in pairs for *_, apart in measures.match_heads(layers[a], layers[b])]
    from_uniform = [
        measures.average(layer, measures.distance_by_node(layer, head, layer.uniform))
        for layer in layers
        for head in layer.alpha.T
    ]
    scores = [result.score for result in results]
    mean, spread = float(np.mean(scores)), float(np.std(scores, ddof=1)) if scores[1:] else np.nan
    return {
        "attention": recipe.attention,
        "heads": recipe.heads,
        "test_score": mean,
        "test_score_std": spread,
        "test_scores": scores,
        "test_roc_auc": float(np.mean([result.roc_auc for result in results])),
        "distance_to_match": float(np.mean(matched)) if matched else np.nan,
        "distance_to_uniform": float(np.mean(from_uniform)),
    }


def _say_baseline(summary: dict[str, Any]) -> str:
    return format(summary["baseline_score"], ".1%" if summary["metric"] == "accuracy" else ".3g")


def describe_sweep(summary: dict[str, Any]) -> str:
    seeds = tr("{count:seed|seeds}", count=summary["seeds"])
    lines = [
        f"{summary['graph']}, {seeds}, {summary['split_kind']} split;"
        f" guessing gives {_say_baseline(summary)}",
        f"attention  heads  {'test ' + summary['metric']:>13}  ROC AUC  to match  to uniform",
    ]
    for row in summary["results"]:
        mean, deviation = row["test_score"], row["test_score_std"]
        spread = (
            f"{100 * mean:5.1f} ± {100 * deviation:4.1f}%"
            if summary["metric"] == "accuracy"
            else f"{mean:5.3g} ± {deviation:5.2g}"
        )
        rest = (
            f"{row['test_roc_auc']:7.3f}  {row['distance_to_match']:8.3f} "
            f" {row['distance_to_uniform']:10.3f}"
        )
        lines.append(
            f"{row['attention']:9}  {row['heads']:5}  {spread}  {rest}".replace("nan", "  -")
        )
    lines.append(
        "The last two are mean distances from a first-layer head to its best match in another"
        " seed,\nand to a plain average. Heads recur when the first is well below the second."
    )
    return "\n".join(lines)
