"""How long a visitor waits for the real app in Chromium."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import Row, duration
from tests.browser.driver import GATVIZ, VIEWER, Visitor, chromium, serving

ROUNDS = 5
BARE_PAGE = """
import streamlit as st
def page(): st.write("Hello")
st.navigation([st.Page(page, url_path=name) for name in ("explore", "learn", "compare")]).run()
"""
_QUIET = "--server.headless=1 --server.address=127.0.0.1 --browser.gatherUsageStats=0"
_QUIET += " --runner.postScriptGC=0 --server.fileWatcherType=none"  # as gatviz runs
STREAMLIT = (sys.executable, "-m", "streamlit", "run", "bare.py", *_QUIET.split(), "--server.port")


def start() -> Iterator[Row]:
    """From launching the server, through a browser with an empty cache, to the first content."""
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        Path(folder, "bare.py").write_text(BARE_PAGE)

        def wait(command: tuple[str, ...], content: str) -> float:
            started = time.perf_counter()
            with serving(command=command, cwd=folder) as server:
                visitor = Visitor(browser, server.url)
                visitor.page.goto(server.url)
                visitor.page.wait_for_function(f"document.querySelector('{content}')")
                seconds = time.perf_counter() - started
                visitor.context.close()
            return seconds

        pairs = [(wait(GATVIZ, VIEWER), wait(STREAMLIT, ".stMarkdown")) for _ in range(ROUNDS)]
    ours, theirs = np.median(pairs, axis=0)
    result = f"{duration(ours)} against {duration(theirs)}, {ours / theirs:.2f}× as long"
    yield Row("First drawing against a bare Streamlit page", result, "≤ 2.5×", ours <= 2.5 * theirs)
