"""Sets of molecules: what the models achieve, and how fast."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

import gatviz
from benchmarks.measure import (
    Row,
    duration,
    faster,
    in_new_process,
    in_turns,
    timed,
    watching_memory,
)
from benchmarks.peers import pyg_set_epoch
from benchmarks.viewer import PAINTED
from gatviz.graph import TEST
from gatviz.task import roc_auc
from gatviz.training.loop import Trainer, recipe_for
from tests.browser.driver import Visitor, chromium, serving

SEEDS = 5


def _scores(graph: gatviz.Graph, kind: str, seed: int) -> tuple[float, float]:
    """The test score, and the best read-out head's ROC AUC for the known atoms of test mutagens."""
    torch.set_num_threads(1)
    run = gatviz.train(graph, attention=kind, seed=seed)
    if graph.right_nodes is None:
        return run.test_roc_auc if graph.task == "classes" else run.test_score, np.nan
    has_group = np.bincount(graph.members, graph.right_nodes) > 0
    judged = (has_group & (graph.split == TEST) & (graph.labels == 0))[graph.members]
    lift = run.attention().readout.alpha * np.diff(graph.starts)[graph.members, None]
    return run.test_score, max(
        roc_auc(head[judged], graph.right_nodes[judged] == 1) for head in lift.T
    )


def chemistry() -> Iterator[Row]:
    def spread(values: np.ndarray) -> str:
        return f"{values.mean():.3f} ± {values.std(ddof=1):.3f}"

    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for name, what, target in (
            ("mutagenicity", "accuracy", 0.81),
            ("esol", "RMSE", 0.65),
            ("bbbp", "ROC AUC", 0),
        ):
            graph = gatviz.load_graph(name)
            jobs = [
                pool.submit(_scores, graph, kind, seed)
                for kind in ("gatv2", "uniform")
                for seed in range(SEEDS)
            ]
            (ours, found), (twin, _) = np.reshape(
                [job.result() for job in jobs], (2, SEEDS, 2)
            ).transpose(0, 2, 1)
            sign, is_met = (
                ("≤", ours.mean() <= target) if what == "RMSE" else ("≥", ours.mean() >= target)
            )
            result = f"{spread(ours)}; uniform twin {spread(twin)}"
            yield Row(
                f"{name}, {what}, {SEEDS} seeds",
                result,
                f"{sign} {target}" if target else "",
                is_met,
            )
            if graph.right_nodes is not None:
                yield Row(
                    f"  best head's ROC AUC for {graph.right_node_name}",
                    spread(found),
                    "≥ 0.85",
                    found.mean() >= 0.85,
                )


def sets() -> Iterator[Row]:
    graph = gatviz.load_graph("mutagenicity")
    recipe = recipe_for(graph)
    times = in_turns({"ours": Trainer(graph, recipe).epoch, "PyG": pyg_set_epoch(graph, recipe)}, 5)
    yield faster("A Mutagenicity epoch against PyG", times["ours"], times["PyG"], 2)
    yield from _in_the_app()
    small, large = (in_new_process(_load_and_train, copies) for copies in (4, 40))
    for what, write, few, many in zip(
        ("time", "added memory"),
        (duration, lambda size: f"{size / 1e6:.0f} MB"),
        small,
        large,
        strict=True,
    ):
        result = f"{write(many)} against {write(few)}, {many / few:.1f}×"
        yield Row(f"17,600 molecules against 1,760, {what}", result, "≤ 12×", many <= 12 * few)


def _in_the_app() -> Iterator[Row]:
    with chromium() as browser:
        started = time.perf_counter()
        with serving() as server:
            visitor = Visitor(browser, server.url).open("/?graph=molecules")
            ready, waits = time.perf_counter() - started, []
            yield Row(
                "molecules, from launching the server to its drawing",
                duration(ready),
                "≤ 15 s",
                ready <= 15,
            )
            visitor.page.evaluate(
                "addEventListener('keydown', e => window.typed = e.timeStamp, true)"
            )
            for size in range(5, 20):
                visitor.type_into(visitor.page.get_by_label("SMILES"), "C" * (size - 3) + "C(=O)O")
                drawn = f"document.querySelectorAll('.gv-readout tbody tr').length == {size}"
                visitor.page.wait_for_function(drawn)
                waits.append(
                    visitor.page.evaluate(
                        f"async () => {{ {PAINTED}; return performance.now() - typed }}"
                    )
                    / 1000
                )
                visitor.settle()
    wait = statistics.median(waits)
    yield Row("A typed SMILES, from Enter to its drawing", duration(wait), "≤ 0.5 s", wait <= 0.5)


def _load_and_train(copies: int) -> tuple[float, int]:
    graph = gatviz.load_graph("molecules")
    gatviz.train(graph.subset(np.arange(20)), epochs=1)  # imports are not part of the figures
    rows = "".join(
        f"{text},{label}\n" for text, label in zip(graph.smiles, graph.labels, strict=True)
    )
    with tempfile.TemporaryDirectory() as folder, watching_memory() as samples:
        (path := Path(folder, "set.csv")).write_text("smiles,acid\n" + rows * copies)
        seconds = timed(lambda: gatviz.train(gatviz.load_graph(path), epochs=3).attention())
    return seconds, max(samples) - samples[0]
