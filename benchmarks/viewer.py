"""The viewer in Chromium, on Cora."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import psutil

import gatviz
from benchmarks.measure import Row, duration, in_turns
from gatviz.drawing.geometry import arrange
from tests.browser.driver import Server, Visitor, chromium, serving

CLICKS = 30
CLICK_SECONDS = 0.15
CUTS = 12
CUT_SECONDS = 0.3
REMEMBER_CLICKS = "addEventListener('pointerup', event => window.clicked = event.timeStamp, true)"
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
        for title, page in (("Explore", "/"), ("Compare", "/compare")):
            node = "27"
            visitor = Visitor(browser, server.url).open(f"{page}?node={node}")
            visitor.inside(TIME_CLICKS)
            rng = np.random.default_rng(0)
            for _ in range(CLICKS):
                senders = set(visitor.panels("scene.ids")[0]) - {node, None}
                node = str(rng.choice(sorted(senders)))
                visitor.click_node(node)
                visitor.settle()
            wait = statistics.median(visitor.page.evaluate("clicks"))
            target = f"≤ {duration(CLICK_SECONDS)}"
            yield Row(f"{title}, Cora, 8 heads", duration(wait), target, wait <= CLICK_SECONDS)
            visitor.context.close()


def cut() -> Iterator[Row]:
    """From a click on an edge of Cora to the frame that shows it cut."""
    with _saved_cora() as path, chromium() as browser, serving(str(path)) as server:
        visitor = Visitor(browser, server.url).open("/?node=306")
        wait_until_idle(server)
        visitor.page.evaluate(REMEMBER_CLICKS)
        waits = []
        for count, sender in enumerate(visitor.panels("scene.ids")[0][1:CUTS], 1):
            visitor.click_edge(sender, "306")
            is_shown = f"viewer.context.options.cut?.length === {count}"
            waits.append(seconds_until(visitor, is_shown))
            visitor.settle()
    wait = statistics.median(waits)
    yield Row("A cut on Cora", duration(wait), f"≤ {duration(CUT_SECONDS)}", wait <= CUT_SECONDS)


def seconds_until(visitor: Visitor, condition: str) -> float:
    """From the last click, to the painting of the first frame in which the condition holds."""
    waiting = f"""(async () => {{
      while (!({condition})) await new Promise(done => setTimeout(done, 2));
      {PAINTED};
      return (performance.now() - clicked) / 1000;
    }})()"""
    return visitor.inside(waiting)


def wait_until_idle(server: Server) -> None:
    """A new server trains its default models for a while."""
    process = psutil.Process(server.pid)

    def busy_seconds() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in [process, *process.children()])

    before = -1.0
    while busy_seconds() - before > 0.1:
        before = busy_seconds()
        time.sleep(2)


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
