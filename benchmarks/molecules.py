"""Sets of molecules: what the models achieve, and how fast."""

import statistics
import tempfile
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
from gatviz.core.graph_parts import TEST, VALIDATION
from gatviz.core.task import roc_auc
from gatviz.model.training.loop import Trainer, recipe_for
from tests.browser.driver import Visitor, chromium, serving

SEEDS = 5


def _groups_found(graph: gatviz.Graph, seed: int) -> list[float]:
    torch.set_num_threads(1)
    run = gatviz.train(graph, seed=seed)
    return [_finds_group(run, group) for group in range(1, len(graph.right_node_names) + 1)]


def _finds_group(run: gatviz.Run, group: int) -> float:
    """One head's ROC AUC for the group's atoms in test mutagens. Validation chooses the head."""
    graph = run.graph
    is_in_group = graph.right_nodes == group
    has_group = np.bincount(graph.members, is_in_group) > 0
    lift = run.attention().readout.alpha * np.diff(graph.starts)[graph.members, None]

    def areas(part: int) -> list[float]:
        judged = (has_group & (graph.split == part) & (graph.labels == 0))[graph.members]
        return [roc_auc(head[judged], is_in_group[judged]) for head in lift.T]

    return areas(TEST)[np.argmax(areas(VALIDATION))]


def _spread(values: np.ndarray) -> str:
    return f"{values.mean():.3f} ± {values.std(ddof=1):.3f}"


def chemistry() -> Iterator[Row]:
    graph = gatviz.load_graph("mutagenicity")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        by_seed = list(pool.map(_groups_found, [graph] * SEEDS, range(SEEDS)))
    for group, found in zip(graph.right_node_names, np.transpose(by_seed), strict=True):
        yield Row(f"ROC AUC for {group}, of the head chosen on validation", _spread(found))


def sets() -> Iterator[Row]:
    graph = gatviz.load_graph("mutagenicity")
    recipe = recipe_for(graph)
    times = in_turns({"ours": Trainer(graph, recipe).epoch, "PyG": pyg_set_epoch(graph, recipe)}, 5)
    yield faster("A Mutagenicity epoch against PyG", times["ours"], times["PyG"], 1.5)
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
    with chromium() as browser, serving() as server:
        visitor = Visitor(browser, server.url).open("/?graph=molecules")
        waits = []
        visitor.page.evaluate("addEventListener('keydown', e => window.typed = e.timeStamp, true)")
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
