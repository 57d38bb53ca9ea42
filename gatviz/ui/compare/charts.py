"""Charts on the page, with their words."""

from collections.abc import Hashable
from typing import Any

import plotly.graph_objects as go

from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.figures.views import plot
from gatviz.messages import tr
from gatviz.model.saved import Saved
from gatviz.ui import widgets
from gatviz.ui.compare.captions import CHARTS
from gatviz.ui.compare.focusing import focus_on_example, selecting


def answer(sentence: str) -> None:
    """The computed sentence that a tab leads with."""
    widgets.text("", lead=sentence)


def main_chart(figure: go.Figure, how_to_read: str, **options: Any) -> None:
    """It follows the answer at once, so the words on how to read it come after."""
    widgets.chart(figure, "", **options)
    widgets.text(how_to_read, style="quiet")


@cached_per_object(24, has_words=True)
def _figure(saved: Saved, view: str, options: tuple[tuple[str, Hashable], ...]) -> go.Figure:
    return plot(saved, view, **dict(options))


def view_chart(saved: Saved, view: str, is_main: bool = False, **options: Hashable) -> None:
    """Any of `plot`'s views."""
    caption = CHARTS[view]
    figure = _figure(saved, view, tuple(options.items()))
    graph = saved.graph
    name = graph.shown.nodes[graph.find(str(options["node"]))] if "node" in options else ""
    title = tr(caption.title.template, name=name, **options)
    if is_main:
        main_chart(figure, f"{title} {caption.about}", key=f"chart {view}")
    else:
        widgets.chart(figure, caption.about, f"chart {view}", title)


def focusing_points(name: str, whole: Graph) -> dict[str, Any]:
    """The arguments that make a chart's points examples to focus on."""

    def focus(selection: Any) -> None:
        if selection.points and "customdata" in selection.points[0]:
            focus_on_example(whole, int(selection.points[0]["customdata"]))

    return selecting(f"chart {name}", focus) | {"selection_mode": "points"}
