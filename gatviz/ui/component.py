"""The viewer inside a page."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import streamlit as st

from gatviz.caching import remembered
from gatviz.training.runfile import Saved, attention_of
from gatviz.ui import state, widgets
from gatviz.ui.server import Published
from gatviz.viewer import packs
from gatviz.viewer.script import asset, script

View = dict[str, Any]


@cache
def _component() -> Callable[..., Any]:
    glue = asset("component.js").replace('import { Viewer } from "./viewer.js";', "")
    return st.components.v2.component(
        "gatviz", js=script() + glue, css=asset("viewer.css"), isolate_styles=False
    )


# The bulk data goes by its own route, once, so that a click sends only the selection.
@remembered(2)
def _overview(saved: Saved, with_epochs: bool) -> Published:
    return Published(packs.overview_pack(saved, with_epochs))


@remembered(64)
def _detail(saved: Saved, node: int, hops: int, direction: str, with_epochs: bool) -> Published:
    return Published(packs.focus_pack(saved, node, hops, direction, with_epochs))


def viewer(
    key: str,
    saved: Saved,
    view: View,
    follows: Collection[str] = (),
    on_change: Callable[[View], None] = state.change_view,
    with_epochs: bool = False,
    **options: Any,
) -> None:
    """Show `view`. Changes to the parts named in `follows` go to `on_change`; others stay local."""
    attention = attention_of(saved)
    graph = attention.graph
    answered = state.kept(f"viewer {key}", lambda: {"number": 0, "missed": ""})

    def on_report() -> None:
        report = state.widget_value(key).get("report") or {}
        changes = {name: value for name, value in report.get("view", {}).items() if name in follows}
        if query := report.get("query"):
            found = graph.search(str(query))
            answered["missed"] = str(query) if found is None else ""
            changes |= {} if found is None else {"node": graph.ids[found]}
        answered["number"] = report.get("number", 0)
        on_change(changes)

    detail = None
    if not packs.is_whole(attention):
        around = graph.find(view["node"]), view.get("hops", 1), view.get("direction", "received")
        detail = _detail(saved, *around, with_epochs).url
    data = {
        "overview": _overview(saved, with_epochs).url,
        "detail": detail,
        "view": view,
        "options": options,
        "answers": answered["number"],
    }
    _component()(key=key, data=data, on_report_change=on_report)
    if answered["missed"]:
        widgets.text(f"No node matches “{answered['missed']}”.", style="error")
        answered["missed"] = ""
