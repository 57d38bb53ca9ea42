"""How long a visitor waits for the real app in Chromium."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import Row, duration
from benchmarks.viewer import REMEMBER_CLICKS, seconds_until
from tests.browser.driver import GATVIZ, VIEWER, Visitor, chromium, serving

ROUNDS = 5
BARE_PAGE = """
import streamlit as st
def page(): st.write("Hello")
st.navigation([st.Page(page, url_path=name) for name in ("explore", "compare")]).run()
"""
_QUIET = "--server.headless=1 --server.address=127.0.0.1 --browser.gatherUsageStats=0"
_QUIET += " --runner.postScriptGC=0 --server.fileWatcherType=none"  # as gatviz runs
STREAMLIT = (sys.executable, "-m", "streamlit", "run", "bare.py", *_QUIET.split(), "--server.port")


def start() -> Iterator[Row]:
    """From launching the server, through a browser with an empty cache, to the first content."""
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        Path(folder, "bare.py").write_text(BARE_PAGE)

        to_molecule = []

        def wait(command: tuple[str, ...], content: str) -> float:
            started = time.perf_counter()
            with serving(command=command, cwd=folder) as server:
                visitor = Visitor(browser, server.url)
                visitor.page.goto(server.url)
                visitor.page.wait_for_function(f"document.querySelector('{content}')")
                seconds = time.perf_counter() - started
                if command == GATVIZ:
                    to_molecule.append(_to_molecule(visitor))
                visitor.context.close()
            return seconds

        pairs = [(wait(GATVIZ, VIEWER), wait(STREAMLIT, ".stMarkdown")) for _ in range(ROUNDS)]
    ours, theirs = np.median(pairs, axis=0)
    result = f"{duration(ours)} against {duration(theirs)}, {ours / theirs:.2f}× as long"
    yield Row("First drawing against a bare Streamlit page", result, "≤ 2×", ours <= 2 * theirs)
    wait_for_molecule = float(np.median(to_molecule))
    yield Row(
        "Then a molecule, from its click",
        duration(wait_for_molecule),
        "≤ 1 s",
        wait_for_molecule <= 1,
    )


def _to_molecule(visitor: Visitor) -> float:
    """After a glance at the first screen, while the server is loading torch."""
    visitor.page.evaluate(REMEMBER_CLICKS)
    visitor.page.wait_for_timeout(1000)
    visitor.press("A molecule")
    return seconds_until(visitor, "viewer.context.overview.isSet")
