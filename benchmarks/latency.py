"""How long a visitor waits for the real app in Chromium."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import gatviz
from benchmarks.drawing import PAINTED
from benchmarks.measure import Row, duration
from tests.browser.driver import GATVIZ, VIEWER, Visitor, chromium, serving

ROUNDS, CLICKS = 5, 30
TIME_CLICKS = f"""{{
  window.clicks = [];
  addEventListener("click", async event => {{ {PAINTED};
    clicks.push((performance.now() - event.timeStamp) / 1000) }}, true);
}}"""


def start() -> Iterator[Row]:
    """From launching the server, through a browser with an empty cache, to the first content."""
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        Path(folder, "bare.py").write_text("import streamlit as st\nst.write('Hello')\n")
        quiet = "--server.headless=1 --server.address=127.0.0.1 --browser.gatherUsageStats=0"
        bare = (
            sys.executable,
            "-m",
            "streamlit",
            "run",
            "bare.py",
            *quiet.split(),
            "--server.port",
        )

        def wait(command: tuple[str, ...], content: str) -> float:
            started = time.perf_counter()
            with serving(command=command, cwd=folder) as server:
                visitor = Visitor(browser, server.url)
                visitor.page.goto(server.url)
                visitor.page.wait_for_function(f"document.querySelector('{content}')")
                seconds = time.perf_counter() - started
                visitor.context.close()
            return seconds

        pairs = [(wait(GATVIZ, VIEWER), wait(bare, ".stMarkdown")) for _ in range(ROUNDS)]
    ours, theirs = np.median(pairs, axis=0)
    result = f"{duration(ours)} against {duration(theirs)}, {ours / theirs:.2f}× as long"
    yield Row("First drawing against a bare Streamlit page", result, "≤ 2.5×", ours <= 2.5 * theirs)


def click() -> Iterator[Row]:
    """A walk from node to sender, timed in the page from the click to the painted frame."""
    run = gatviz.train(gatviz.load_graph("cora"), "paper", epochs=100)
    graph, rng = run.graph, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        run.save(path := Path(folder, "cora.gatviz"))
        with serving(str(path)) as server:
            for title, page, panel in (("Explore", "/", 1), ("Compare", "/compare", 0)):
                visitor = Visitor(browser, server.url).open(page)
                visitor.inside(TIME_CLICKS)
                for _ in range(CLICKS):
                    shown = visitor.inside(
                        f"viewer.stage.panels[{panel}].projection.scene.nodes.map(node => node.id)"
                    )
                    senders = [node for node in shown[1:] if node in graph.index_of]
                    visitor.click_node(str(rng.choice(senders)), panel)
                    visitor.settle()
                times = visitor.page.evaluate("clicks")
                visitor.context.close()
                median = statistics.median(times)
                yield Row(
                    f"{title}, Cora, eight heads",
                    f"median {duration(median)}, slowest {duration(max(times))}",
                    "≤ 150 ms",
                    median <= 0.15,
                )
