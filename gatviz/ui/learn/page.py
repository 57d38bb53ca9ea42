"""Hosts the course, which asks the server for nothing but each lesson's results."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from gatviz.course.script import asset, script, style, supplies
from gatviz.drawing.script import as_component
from gatviz.server.routes import LESSONS_URL, PLOTLY_URL
from gatviz.ui import language


@cache
def _component() -> Callable[..., Any]:
    glue = as_component(asset("component.js"))
    return st.components.v2.component(
        "gatviz_course", js=script() + glue, css=style(), isolate_styles=False
    )


def render() -> None:
    # The address is the browser's to write.
    results = f"{LESSONS_URL}/{language.current()}"
    data = supplies(results, language.in_link().get("lang", "")) | {"plotly": PLOTLY_URL}
    _component()(key="course", data=data)
