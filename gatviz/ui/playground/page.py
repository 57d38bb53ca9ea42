"""Hosts the playground, which calls the server only to open its graph in Explore."""

from collections.abc import Callable
from typing import Any

from gatviz.core.caching import made_once
from gatviz.model.saved import saved_from_bytes
from gatviz.playground.handover import run_of
from gatviz.playground.script import asset, script, supplies
from gatviz.ui import language, state
from gatviz.ui.hosting import hosted


@made_once
def _component() -> Callable[..., Any]:
    return hosted("gatviz_playground", script(), asset("component.js"), asset("playground.css"))


def render() -> None:
    # The address is left to the browser: writing its query from here would drop its fragment.
    data = supplies() | {"language": language.current()}
    result = _component()(key="playground", data=data, on_explore_change=lambda: None)
    if result.explore:
        _explore(result.explore)


def _explore(setup: Any) -> None:
    # By way of a run file, so that it passes every check that an upload does.
    saved = saved_from_bytes(run_of(setup).to_bytes(), "playground.gatviz")
    model = state.workspace().add_model(saved)
    state.select(model.graph_key, model)
    if setup.get("focus") in range(saved.graph.num_nodes):
        state.change_view({"node": saved.graph.ids[int(setup["focus"])]})
    state.change_view({"layer": None, "head": setup.get("head")})
    state.go_to("explore")
