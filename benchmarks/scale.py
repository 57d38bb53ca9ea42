"""A graph a hundred times Cora, and a tenth of it, from CSV files to the browser."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import gatviz
from benchmarks.measure import Row, duration, in_new_process, timed, watching_memory
from gatviz.model.training.memory import estimate_bytes
from tests.browser.driver import Visitor, chromium, serving

NODES, LINKS_PER_NODE, FEATURES, CLASSES, EPOCHS = 200_000, 10, 64, 8, 20
HUB_SHARE = 0.005  # of all links end at node 0: 10,000 at full size


def scale() -> Iterator[Row]:
    small, large = _measure(NODES // 10), _measure(NODES)
    for what, value in large.items():
        write = (lambda size: f"{size / 1e9:.2f} GB") if "memory" in what else duration
        result = f"{write(value)}; a tenth: {write(small[what])}; ratio {value / small[what]:.1f}"
        yield Row(what, result, *(("< 8 GB", value < 8e9) if "Peak" in what else ()))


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
        "An epoch": run.seconds / EPOCHS,
        "to_frame": timed(run.attention().to_frame),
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

        def focus(node: int) -> None:
            visitor.search(str(node))
            visitor.page.wait_for_function(
                f"document.querySelector('[data-node=\"{node}\"][data-ready]')"
            )

        times = {
            "Open the overview": timed(partial(visitor.open, "/")),
            "Focus on a node outside it": timed(partial(focus, nodes - 1)),
            "Focus on the hub": timed(partial(focus, 0)),
        }
    return times | {"Peak memory of the app": max(memory)}
