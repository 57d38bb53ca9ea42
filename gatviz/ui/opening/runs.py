"""Opening a saved run or captured attention."""

import streamlit as st

from gatviz.saved import Saved, saved_from_bytes
from gatviz.ui import state, widgets


def run_uploader() -> None:
    upload = st.file_uploader("A run or captured attention saved by gatviz", key="run file")
    if upload:
        with widgets.errors_shown():
            explore(saved_from_bytes(upload.getvalue(), upload.name))


def explore(saved: Saved, graph_key: str | None = None) -> None:
    model = state.workspace().add_model(saved, graph_key)
    state.select(model.graph_key, model)
    state.go_to("explore")
