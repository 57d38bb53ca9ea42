"""The viewer inside a page."""

import weakref
from collections.abc import Callable, Collection
from typing import Any

from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object, made_once
from gatviz.drawing import drawing_data
from gatviz.drawing.overview import centre_for
from gatviz.drawing.script import asset, script
from gatviz.messages import language, speaking, tr
from gatviz.server.routes import Published
from gatviz.ui import state, widgets
from gatviz.ui.hosting import hosted

View = dict[str, Any]
QUICKLY_SENT_EDGES = 2000
SHARED_VIEW = ("node", "hops", "direction", "scope", "layout", "colour", "min", "magnify")


@made_once
def _component() -> Callable[..., Any]:
    return hosted("gatviz", script(), asset("component.js"), asset("viewer.css"))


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
    untouched: Attention | None = None,
    **options: Any,
) -> None:
    """Show `view`. Changes to the parts named in `follows` go to `on_change`; others stay local.

    With `on_touch`, a click can ask for an edge to be `cut`, or a head to be made `uniform`.
    `untouched` is then the attention before any such change.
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

    def focus_alone() -> str:
        direction = view.get("direction", "received")
        node = graph.find(view["node"])
        return _detail(attention, node, view.get("hops", 1), direction, with_epochs).url

    detail = None
    preview = None
    centre = None
    if drawing_data.is_whole(attention):
        is_slow = len(graph.senders) > QUICKLY_SENT_EDGES
        if untouched and is_slow and view.get("scope") != "graph":
            preview = focus_alone()
    else:
        detail = focus_alone()
        last: dict[str, int | None] = state.kept("centre", dict, graph)
        centre = last["centre"] = centre_for(graph, graph.find(view["node"]), last.get("centre"))
    data = {
        "subject": _overview(untouched or attention, with_epochs, None).url,
        "overview": _overview(attention, with_epochs, centre).url,
        "detail": detail,
        "preview": preview,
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
