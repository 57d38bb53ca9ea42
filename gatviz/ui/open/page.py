"""Open: the user's own graph, model or saved run, and any model on a new graph."""

import streamlit as st

from gatviz.ui import space, state
from gatviz.ui.open.checkpoints import checkpoint_importer
from gatviz.ui.open.graphs import graph_opener
from gatviz.ui.open.runs import run_uploader
from gatviz.ui.open.unseen import unseen_opener
from gatviz.ui.open.uploads import TABS


def render() -> None:
    state.set_url({})
    space.ask_what_to_delete()
    titles = [str(title) for title in TABS.values()]
    graph, model, run, unseen = st.tabs(titles, key="open tab", on_change="rerun")
    with graph:
        previewed = graph_opener()
    with model:
        checkpoint_importer(previewed)
    with run:
        run_uploader()
    with unseen:
        unseen_opener()
