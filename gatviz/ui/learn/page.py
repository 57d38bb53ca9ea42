"""Hosts the course, which asks the server for nothing but each lesson's results."""

from collections.abc import Callable
from typing import Any

from gatviz.core.caching import made_once
from gatviz.course.script import asset, script, style, supplies
from gatviz.server.routes import LESSONS_URL
from gatviz.ui import language
from gatviz.ui.hosting import hosted


@made_once
def _component() -> Callable[..., Any]:
    return hosted("gatviz_course", script(), asset("component.js"), style())


def render() -> None:
    # The address is the browser's to write.
    results = f"{LESSONS_URL}/{language.current()}"
    data = supplies(results, language.in_link().get("lang", ""))
    _component()(key="course", data=data)
