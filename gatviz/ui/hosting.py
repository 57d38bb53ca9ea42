"""Hosting a part that runs in the browser: the viewer, the course or the playground."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from gatviz.drawing.script import IMPORTS_AND_EXPORTS, asset
from gatviz.server.routes import PLOTLY_URL, module_url

# Without its type comments, since Streamlit drops a script that seems to have tags in it.
_LOADER = re.sub(r"(?s)/\*\*.*?\*/", "", IMPORTS_AND_EXPORTS.sub("", asset("plotly.js")))
# Plotly takes the browser a second to read, which it can do while the page is still being made.
START_PLOTLY = f"{{ {_LOADER} loadPlotly(inApp('{PLOTLY_URL}')); }}"


def hosted(name: str, script: str, glue: str, style: str) -> Callable[..., Any]:
    """`glue` is the module whose default export Streamlit calls, with the data in a list."""
    module = IMPORTS_AND_EXPORTS.sub("", glue).replace(
        "default function", "export default function"
    )
    # Streamlit sends a component's script again with every rerun, so it gets one that only fetches.
    address = f"new URL(inApp('{module_url(script + module)}'), location.href)"
    fetching = f"{_LOADER} export default (await import({address})).default;"
    component = st.components.v2.component(name, js=fetching, css=style, isolate_styles=False)

    def show(key: str, data: dict[str, Any], **callbacks: Any) -> Any:
        # Streamlit would search a bare dictionary for tables, and import pandas to do it.
        return component(key=key, data=[data | {"plotly": PLOTLY_URL}], **callbacks)

    return show
