"""The viewer in Chromium, on Cora."""

import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

import gatviz
from benchmarks.measure import Row, duration, in_turns
from gatviz.drawing.geometry import arrange
from tests.browser.driver import Visitor, chromium, serving

CLICKS = 30
CLICK_SECONDS = 0.15
# Resolves once the frame that holds the latest changes has been drawn.
PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
TIME_CLICKS = f"""{{
  window.clicks = [];
  addEventListener("pointerup", async event => {{ {PAINTED};
    clicks.push((performance.now() - event.timeStamp) / 1000) }}, true);
}}"""
TIME_FRAMES = """{
  window.frames_at = [];
  new MutationObserver(() => viewer.timeline.playing && frames_at.push(performance.now()))
    .observe(viewer.timeline.readout, {childList: true});
}"""


@contextmanager
def _saved_cora() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cora.gatviz")
        gatviz.train(gatviz.load_graph("cora"), epochs=100).save(path)
        yield path


def click() -> Iterator[Row]:
    """A walk from node to sender, timed from each click to its painted frame."""
    with _saved_cora() as path, chromium() as browser, serving(str(path)) as server:
        for title, page, panel in (("Explore", "/", 1), ("Compare", "/compare", 0)):
            node = "27"
            visitor = Visitor(browser, server.url).open(f"{page}?node={node}")
            visitor.inside(TIME_CLICKS)
            rng = np.random.default_rng(0)
            for _ in range(CLICKS):
                senders = set(visitor.panels("scene.ids")[panel]) - {node, None}
                node = str(rng.choice(sorted(senders)))
                visitor.click_node(node, panel)
                visitor.settle()
            wait = statistics.median(visitor.page.evaluate("clicks"))
            target = f"≤ {duration(CLICK_SECONDS)}"
            yield Row(f"{title}, Cora, 8 heads", duration(wait), target, wait <= CLICK_SECONDS)
            visitor.context.close()


def figure() -> Iterator[Row]:
    """From a page's data to pixels, with the scripts already loaded."""
    paint = f"""(async () => {{
      const host = document.createElement("div");
      document.body.prepend(host);
      const data = JSON.parse(document.getElementById("payload").textContent);
      const view = {{mode: "grid", scope: "graph", heads: [0]}};
      await new viewer.constructor(host).update({{...data, view, options: {{height: argument}}}});
      {PAINTED};
      host.remove();
    }})()"""
    with _saved_cora() as path, chromium() as browser:
        page = path.with_suffix(".html")
        gatviz.export_file(gatviz.load_run(path), page)
        reader = Visitor(browser).open(page.as_uri())
        times = in_turns({"paint": partial(reader.inside, paint, 520)}, rounds=9)
    yield Row("Whole Cora", duration(times["paint"]))


def frames() -> Iterator[Row]:
    run = gatviz.train(gatviz.load_graph("cora"), "paper", epochs=100)
    layer = run.attention().layers[0]
    sizes = {
        node: len(arrange([layer], node, 2).nodes) for node in np.flatnonzero(layer.degree > 3)
    }
    node = min((each for each in sizes if sizes[each] >= 200), key=sizes.__getitem__)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        run.save(path := Path(folder, "cora.gatviz"))
        with serving(str(path)) as server:
            for hops in (1, 2):
                visitor = Visitor(browser, server.url).open(f"/compare?node={node}&hops={hops}")
                visitor.sees("Static or dynamic?")
                visitor.settle().inside(TIME_FRAMES)
                sent, nodes = visitor.messages_sent, len(visitor.panels("scene.ids")[0])
                visitor.point_at(str(node))
                visitor.press("▶ Play")
                visitor.page.wait_for_function(f"frames_at.length >= {len(run.snapshots) - 2}")
                reruns, moments = visitor.messages_sent - sent, visitor.page.evaluate("frames_at")
                rate = 1000 * (len(moments) - 1) / (moments[-1] - moments[0])
                result = f"{rate:.1f} frames a second, {reruns} reruns"
                yield Row(
                    f"Play, 8 heads of {nodes} nodes",
                    result,
                    "≥ 10 and none",
                    rate >= 10 and not reruns,
                )
                visitor.context.close()
