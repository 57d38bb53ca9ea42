"""The viewer in Chromium, beside that of the first release, which git provides."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np

import gatviz
from benchmarks.measure import Row, duration, in_turns
from gatviz.drawing.geometry import arrange
from tests.browser.driver import Visitor, chromium, serving

RELEASE, CLICKS = "b65d7f6", 30
ROOT = Path(__file__).parents[1]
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
POINT_IN_RELEASE = """{
  const {surface, projection} = viewer.stage.panels[argument.panel];
  const box = surface.getBoundingClientRect();
  const [x, y] = projection.points[projection.scene.nodes.findIndex(n => n.id === argument.node)];
  return [box.x + x, box.y + y];
}"""


@contextmanager
def _versions() -> Iterator[tuple[gatviz.Run, str, dict[str, Path]]]:
    """A Cora run, its file as the release wrote it, and each version's folder."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True
        )
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        path = str(Path(folder, "cora.gatviz"))
        _gatviz(Path(folder), "train", "cora", "--epochs", "100", "-o", path)
        yield gatviz.load_run(path), path, {"now": ROOT, "release": Path(folder)}


def _gatviz(folder: Path, *arguments: str) -> None:
    subprocess.run(
        [sys.executable, "-m", "gatviz", *arguments], cwd=folder, check=True, capture_output=True
    )


def _beside(what: str, times: dict[str, float], ratio: float, or_seconds: float = 0) -> Row:
    now, release = times["now"], times["release"]
    result = (
        f"{duration(now)} against the release's {duration(release)}, {now / release:.1f}× as long"
    )
    target = f"≤ {ratio}×" + (f" or {duration(or_seconds)}" if or_seconds else "")
    return Row(what, result, target, now <= max(ratio * release, or_seconds))


def click() -> Iterator[Row]:
    """One walk in both, from node to sender, timed from the click to the painted frame."""
    with _versions() as (run, path, folders), chromium() as browser, ExitStack() as stack:
        servers = {name: stack.enter_context(serving(path, cwd=at)) for name, at in folders.items()}
        for title, page, panel in (("Explore", "/", 1), ("Compare", "/compare", 0)):
            visitors = {
                name: Visitor(browser, each.url).open(page + "?node=27")
                for name, each in servers.items()
            }
            for visitor in visitors.values():
                visitor.inside(TIME_CLICKS)
            rng, node = np.random.default_rng(0), "27"
            for _ in range(CLICKS):
                shown = (
                    visitors["now"].panels("scene.ids")[panel],
                    visitors["release"].inside(
                        f"viewer.stage.panels[{panel}].projection.scene.nodes.map(n => n.id)"
                    ),
                )
                node = str(rng.choice(sorted(set(shown[0]) & set(shown[1]) - {node, None})))
                visitors["now"].click_node(node, panel)
                visitors["now"].settle()
                place = visitors["release"].inside(POINT_IN_RELEASE, {"node": node, "panel": panel})
                visitors["release"].page.mouse.click(*place)
                visitors["release"].settle()
            times = {
                name: statistics.median(v.page.evaluate("clicks")) for name, v in visitors.items()
            }
            yield _beside(f"{title}, Cora, {run.spec.layers[0].heads} heads", times, 3, 0.1)
            for visitor in visitors.values():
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
    with _versions() as (_, path, folders), chromium() as browser:
        works = {}
        for (name, folder), height in zip(folders.items(), (520, "520px"), strict=True):
            _gatviz(folder, "export", path, "-o", page := f"{path}-{name}.html")
            works[name] = partial(Visitor(browser).open(Path(page).as_uri()).inside, paint, height)
        yield _beside("Whole Cora", in_turns(works, rounds=9), 2)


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
