"""Any of `plot`'s views on the page, with its caption."""

from collections.abc import Callable, Hashable

import plotly.graph_objects as go

from gatviz.core.caching import cached_per_object
from gatviz.figures.views import plot
from gatviz.messages import tr
from gatviz.model.saved import Saved
from gatviz.ui import state, widgets
from gatviz.ui.compare.captions import CHARTS


@cached_per_object(24, has_words=True)
def _figure(saved: Saved, view: str, options: tuple[tuple[str, Hashable], ...]) -> go.Figure:
    return plot(saved, view, **dict(options))


def view_chart(
    saved: Saved, view: str, on_select: Callable[[], None] | None = None, **options: Hashable
) -> None:
    caption = CHARTS[view]
    graph = saved.graph
    name = graph.shown.nodes[graph.find(str(options["node"]))] if "node" in options else ""
    widgets.chart(
        _figure(saved, view, tuple(options.items())),
        how_to_read=caption.about,
        key=f"chart {view}",
        title=tr(caption.title.template, name=name, **options),
        on_select=on_select or "ignore",
        selection_mode="points",
    )


def clickable_chart(saved: Saved, view: str) -> None:
    """A chart whose points are nodes, or a set's graphs, to focus on."""
    graph = saved.graph

    def focus() -> None:
        points = state.widget_value(f"chart {view}").selection.points
        if not points or "customdata" not in points[0]:
            return
        example = int(points[0]["customdata"])
        if graph.predicts_graphs:
            state.select_item({"item": example})
        else:
            state.change_view({"node": graph.ids[example]})

    if graph.predicts_graphs:
        view_chart(saved, view, focus, graph=state.item_on_view())
    else:
        view_chart(saved, view, focus, node=state.view()["node"])
