"""Retake the manual's pictures and the first screen's: python -m scripts.take_screenshots"""

from pathlib import Path

import kaleido

import gatviz
from tests.browser.driver import Visitor, chromium, serving

ROOT = Path(__file__).parent.parent
PAGES = {"explore": "/", "compare": "/compare?uniform=1", "molecule": "/?graph=molecules&item=0"}


def draw_ways_in() -> None:
    """From models trained here, without text, so that they suit both themes."""
    clues, acids, karate = (
        gatviz.train(gatviz.load_graph(name)) for name in ("two-clues", "molecules", "karate")
    )
    finder = (
        gatviz.head_report(acids.attention()).query("layer == 'readout'").known_group_share.argmax()
    )
    views = {
        "heads": (clues, {"node": "question 19"}),
        "molecule": (
            acids,
            {"graph": "Aspirin", "layer": len(acids.spec.layers), "heads": int(finder)},
        ),
        "flat": (karate, {"node": 31, "heads": "uniform"}),
        "own": (karate, {"heads": 0}),
    }
    for name, (run, view) in views.items():
        figure = gatviz.draw(run, width=398, height=400, **view)
        figure.data = [
            each for each in figure.data if each.name not in ("names", "values", "scale")
        ]
        figure.update_traces(
            line_color="#8b919b", selector=lambda each: each.name in ("bonds", "aromatic")
        )
        clear, tall = "rgba(0,0,0,0)", figure.layout.yaxis.range[1] - 22
        figure.layout.annotations, figure.layout.title = (), None
        figure.update_layout(
            margin=dict.fromkeys("lrtb", 0),
            showlegend=False,
            paper_bgcolor=clear,
            plot_bgcolor=clear,
        )
        figure.update_yaxes(range=[tall / 2 - 108, tall / 2 + 108])
        picture = kaleido.calc_fig_sync(
            figure, {"format": "png", "width": 300, "height": 216}, kopts={"mathjax": False}
        )
        (ROOT / "gatviz" / "ui" / "explore" / "pictures" / f"{name}.png").write_bytes(picture)


if __name__ == "__main__":
    draw_ways_in()
    with serving() as server, chromium() as browser:
        for name, path in PAGES.items():
            Visitor(browser, server.url).open(path).page.screenshot(
                path=ROOT / "docs" / f"{name}.png"
            )
