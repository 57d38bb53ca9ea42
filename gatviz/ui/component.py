"""The viewer inside a page."""

import weakref
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import streamlit as st

from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.drawing import drawing_data
from gatviz.drawing.overview import centre_for
from gatviz.drawing.script import as_component, asset, script
from gatviz.messages import language, speaking, tr
from gatviz.server.routes import PLOTLY_URL, Published
from gatviz.ui import state, widgets

View = dict[str, Any]
SHARED_VIEW = ("node", "hops", "direction", "scope", "layout", "colour", "min", "magnify")


@cache
def _component() -> Callable[..., Any]:
    glue = as_component(asset("component.js"))
    return st.components.v2.component(
        "gatviz", js=script() + glue, css=asset("viewer.css"), isolate_styles=False
    )


# The bulk data goes by its own route, once, so that a click sends only the selection.
@cached_per_object(8, has_words=True)
def _overview(attention: Attention, with_epochs: bool, centre: int | None) -> Published:
    """Made only when it is fetched, so that a focus outside the last one need not wait for it."""
    return _published(attention, drawing_data.overview_pack, with_epochs, centre)


@cached_per_object(64, has_words=True)
def _detail(attention: Attention, node: int, hops: int, way: str, with_epochs: bool) -> Published:
    return _published(attention, drawing_data.focus_pack, node, hops, [way], with_epochs)


def _published(attention: Attention, pack: Callable[..., object], *options: object) -> Published:
    held = weakref.ref(attention)  # or its own cache would keep it alive
    code = language.get()

    def make() -> object:
        with speaking(code, to_screen=True):
            return pack(held(), *options)

    return Published(make)


def viewer(
    key: str,
    attention: Attention,
    view: View,
    follows: Collection[str] = (),
    on_change: Callable[[View], None] = state.change_view,
    with_epochs: bool = False,
    on_touch: Callable[[dict[str, Any]], None] | None = None,
    **options: Any,
) -> None:
    """Show `view`. Changes to the parts named in `follows` go to `on_change`; others stay local.

    With `on_touch`, a click can ask for an edge to be `cut`, or a head to be made `uniform`.
    """
    graph = attention.graph
    answered = state.kept(f"viewer {key}", lambda: {"number": 0, "missed": ""})

    def on_report() -> None:
        report = state.widget_value(key).get("report") or {}
        changes = {name: value for name, value in report.get("view", {}).items() if name in follows}
        if query := report.get("query"):
            found = graph.search(str(query))
            answered["missed"] = str(query) if found is None else ""
            if found is not None:
                changes["node"] = graph.ids[found]
        answered["number"] = report.get("number", 0)
        on_change(changes)
        if on_touch and (touched := report.get("touched")):
            on_touch(touched)

    detail = None
    centre = None
    if not drawing_data.is_whole(attention):
        focus = graph.find(view["node"])
        direction = view.get("direction", "received")
        detail = _detail(attention, focus, view.get("hops", 1), direction, with_epochs).url
        last: dict[str, int | None] = state.kept("centre", dict, graph)
        centre = last["centre"] = centre_for(graph, focus, last.get("centre"))
    data = {
        "plotly": PLOTLY_URL,
        "subject": _overview(attention, with_epochs, None).url,
        "overview": _overview(attention, with_epochs, centre).url,
        "detail": detail,
        "view": view,
        "options": options | {"canTouch": on_touch is not None},
        "unloaded": tr("The drawing could not be loaded. Reload the page."),
        "answers": answered["number"],
    }
    _component()(key=key, data=data, on_report_change=on_report)
    if answered["missed"]:
        widgets.text(tr("No node matches “{text}”.", text=answered["missed"]), style="error")
        answered["missed"] = ""


def grid_view() -> View:
    """What a tab's drawing takes over from the grid above it."""
    return {key: state.view()[key] for key in SHARED_VIEW} | {"mode": "grid"}
