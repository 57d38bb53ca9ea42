"""A graph a hundred times Cora, and a tenth of it, from CSV files to the browser."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import gatviz
from benchmarks.measure import Row, duration, in_new_process, in_turns, timed, watching_memory
from benchmarks.viewer import PAINTED
from gatviz.core.graph_building import build_graph
from gatviz.model.training.loop import Trainer, recipe_for
from gatviz.model.training.memory import estimate_bytes
from tests.browser.driver import Visitor, chromium, serving

NODES, LINKS_PER_NODE, FEATURES, CLASSES, EPOCHS = 200_000, 10, 64, 8, 20
HUB_SHARE = 0.005  # of all links end at node 0: 10,000 at full size
TRIES = 5
KEEPING_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**34)}
IN_OVERVIEW = """(node) =>
  document.querySelector(".gv-viewer").viewer.context.overview.indexOf.has(node)"""
WATCH_FOCUS = f"""() => {{
  addEventListener("keydown", (event) => (window.typed = event.timeStamp), true);
  const root = document.querySelector(".gv-viewer");
  new MutationObserver(async () => {{
    const {{ node }} = root.dataset;
    {PAINTED};
    if (window.painted?.node !== node) window.painted = {{ node, wait: performance.now() - typed }};
  }}).observe(root, {{ attributeFilter: ["data-node"] }});
}}"""


def scale() -> Iterator[Row]:
    small, large = _measure(NODES // 10), _measure(NODES)
    for what, value in large.items():
        write = (lambda size: f"{size / 1e9:.2f} GB") if "memory" in what else duration
        result = f"{write(value)}; a tenth: {write(small[what])}; ratio {value / small[what]:.1f}"
        yield Row(what, result, *(("< 8 GB", value < 8e9) if "Peak" in what else ()))


def growth() -> Iterator[Row]:
    """Ten times the graph, taking turns, and two controls that say where the rest of the time goes.

    Ten separate copies of the small graph are the same work as the large one, but each copy's
    neighbours lie together in the processor's cache. And glibc hands every array above 32 MB back
    to the system, which then clears new pages for the next, unless it is told to keep its memory.
    """
    yield from in_new_process(_growth_rows)
    yield Row("With an allocator that keeps its memory", "")
    with mock.patch.dict(os.environ, KEEPING_MEMORY):
        yield from in_new_process(_growth_rows)


def _growth_rows() -> list[Row]:
    rows = []
    small, large = _graph(NODES // 10), _graph(NODES)
    graphs = {"small": small, "large": large, "copies": _copies(small, 10)}
    epochs = {name: Trainer(graph, recipe_for(graph)).epoch for name, graph in graphs.items()}
    frames = {
        name: gatviz.train(graph, epochs=1).attention().to_frame for name, graph in graphs.items()
    }
    for what, works in (("An epoch", epochs), ("to_frame", frames)):
        times = in_turns(works, rounds=3, calls=3)
        for name, title in (("large", "ten times the graph"), ("copies", "ten copies of it")):
            ratio = times[name] / times["small"]
            result = f"{duration(times[name])} against {duration(times['small'])}, {ratio:.1f}×"
            rows.append(Row(f"{what}, {title}", result, "≤ 12×", ratio <= 12))
    return rows


def _graph(nodes: int) -> gatviz.Graph:
    with tempfile.TemporaryDirectory() as folder:
        _write_tables(Path(folder), nodes)
        return gatviz.load_graph(Path(folder, "edges.csv"), Path(folder, "nodes.csv"))


def _copies(graph: gatviz.Graph, count: int) -> gatviz.Graph:
    edges = np.column_stack([graph.senders, graph.receivers])
    return build_graph(
        "copies",
        [str(node) for node in range(count * graph.num_nodes)],
        np.concatenate([edges + copy * graph.num_nodes for copy in range(count)]),
        features=np.tile(graph.features, (count, 1)),
        labels=np.tile(graph.labels, count),
        class_names=graph.class_names,
        split=np.tile(graph.split, count),
    )


def _measure(nodes: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        _write_tables(Path(folder), nodes)
        return in_new_process(_load_and_train, Path(folder)) | _open(Path(folder), nodes)


def _write_tables(folder: Path, nodes: int) -> None:
    rng = np.random.default_rng(0)
    labels, links = np.arange(nodes) % CLASSES, nodes * LINKS_PER_NODE
    source = rng.integers(nodes, size=links)
    target = (
        source + CLASSES * rng.integers(nodes, size=links) + (rng.random(links) < 0.3)
    ) % nodes
    target[: int(links * HUB_SHARE)] = 0
    pd.DataFrame({"source": source, "target": target}).to_csv(folder / "edges.csv", index=False)
    features = 0.2 * rng.normal(size=(CLASSES, FEATURES))[labels] + rng.normal(
        size=(nodes, FEATURES)
    )
    table = pd.DataFrame(features.round(3)).add_prefix("f").assign(**{"class": labels})
    table.to_csv(folder / "nodes.csv", index_label="id")


def _load_and_train(folder: Path) -> dict[str, float]:
    gatviz.train(gatviz.load_graph("five-nodes"), epochs=1)  # imports are not part of the figures
    graphs = []
    with watching_memory() as loading:
        files = folder / "edges.csv", folder / "nodes.csv"
        seconds = timed(lambda: graphs.append(gatviz.load_graph(*files)))
    with watching_memory() as training:
        run = gatviz.train(graphs[0], epochs=EPOCHS)
        run.save(folder / "run.gatviz")
    assert run.test_accuracy > 0.9
    with watching_memory() as exporting:
        writing = timed(partial(gatviz.export_file, run, folder / "alpha.csv"))
    return {
        "Load two CSV files": seconds,
        "Export every coefficient as CSV": writing,
        "Added memory of the export": max(exporting) - exporting[0],
        "Peak memory of loading and training": max(loading + training),
        "Added memory of training": max(training) - training[0],
        "Estimated memory of training": estimate_bytes(run.graph, run.spec),
    }


def _open(folder: Path, nodes: int) -> dict[str, float]:
    with (
        chromium() as browser,
        serving(str(folder / "run.gatviz")) as server,
        watching_memory(server.pid, every=0.02) as memory,
    ):
        visitor = Visitor(browser, server.url)

        def focus(node: str) -> float:
            """From Enter to the painted focus."""
            visitor.search(node)
            visitor.page.wait_for_function(f"window.painted?.node === '{node}'")
            return visitor.page.evaluate("painted.wait") / 1000

        times = {"Open the overview": timed(partial(visitor.open, "/"))}
        visitor.page.evaluate(WATCH_FOCUS)
        waits, redraws = [], []
        seen = set(visitor.inside("viewer.context.overview.ids"))
        for _ in range(TRIES):
            node = next(each for each in map(str, reversed(range(nodes))) if each not in seen)
            waits.append(focus(node))
            wait = partial(visitor.page.wait_for_function, IN_OVERVIEW, arg=node)
            redraws.append(waits[-1] + timed(wait))
            seen.update(visitor.inside("viewer.context.overview.ids"))
        times["Focus on a node outside it"] = statistics.median(waits)
        times["And the overview around that node"] = statistics.median(redraws)
        times["Focus on the hub"] = focus("0")
    return times | {"Peak memory of the app": max(memory)}
