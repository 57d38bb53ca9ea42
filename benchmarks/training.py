"""Training speed and memory. An epoch is one step and one validation pass."""

from collections.abc import Callable, Iterator
from functools import partial

import gatviz
from benchmarks.measure import Row, faster, in_new_process, in_turns, watching_memory
from benchmarks.peers import pyg_epoch
from gatviz.model.training.loop import Trainer, recipe_for
from gatviz.model.training.memory import estimate_bytes


def epoch() -> Iterator[Row]:
    cora = gatviz.load_graph("cora")
    recipe = recipe_for(cora, "tutorial")
    works = {
        "ours": Trainer(cora, recipe).epoch,
        "dense": pyg_epoch(cora, recipe),
        "CSR": pyg_epoch(cora, recipe, csr=True),
    }
    times = in_turns(works, rounds=8, calls=15)
    for kind, target in (("dense", 20), ("CSR", 6)):
        yield faster(f"Cora against PyG on {kind} features", times["ours"], times[kind], target)


def larger() -> Iterator[Row]:
    for name in ("minesweeper", "tolokers"):
        for kind in ("gat", "gatv2"):
            works = {library: _epoch_of(library, name, kind)() for library in ("gatviz", "PyG")}
            times = in_turns(works, rounds=3, calls=15 if name == "minesweeper" else 3)
            yield faster(f"{name}, {kind}", times["gatviz"], times["PyG"], 2)
            ours, theirs = (in_new_process(_added_bytes, each, name, kind) for each in works)
            graph = gatviz.load_graph(name)
            estimate = estimate_bytes(graph, recipe_for(graph, attention=kind).spec(graph))
            yield Row(
                f"{name}, {kind}, added memory",
                f"{ours / 1e6:,.0f} MB (estimate {estimate / 1e6:,.0f}) against"
                f" {theirs / 1e6:,.0f} MB, {ours / theirs:.0%}",
                "≤ 50%",
                ours <= theirs / 2,
            )


def _epoch_of(library: str, name: str, kind: str) -> Callable[[], Callable[[], object]]:
    """Loads the graph, and returns what builds the model."""
    graph = gatviz.load_graph(name)
    recipe = recipe_for(graph, attention=kind)
    if library == "PyG":
        return partial(pyg_epoch, graph, recipe)
    return lambda: Trainer(graph, recipe).epoch


def _added_bytes(library: str, name: str, kind: str) -> int:
    _epoch_of(library, "five-nodes", kind)()()  # first use loads code, which is not the model's
    build = _epoch_of(library, name, kind)
    with watching_memory() as samples:
        work = build()
        for _ in range(5):
            work()
    return max(samples) - samples[0]
