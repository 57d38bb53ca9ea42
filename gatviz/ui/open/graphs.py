"""Upload a graph, check how it was read, and change that before training."""

import io
import zipfile
from functools import cache

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gatviz.core.attention import Attention
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN
from gatviz.datasets.catalogue import CATALOGUE, SAMPLES, default_recipe
from gatviz.drawing.drawing_data import is_whole
from gatviz.figures.export import graph_tables
from gatviz.messages import tr
from gatviz.readers.files import FORMATS
from gatviz.server.plans import OwnSetup
from gatviz.ui import progress, state, widgets
from gatviz.ui.component import viewer
from gatviz.ui.open.choices import ask_for_target, show_choices
from gatviz.ui.open.draft import Draft
from gatviz.ui.open.uploads import GRAPH_FILES, kept_uploads


@cache
def _templates() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for sample in SAMPLES:
            for name, data in graph_tables(CATALOGUE[sample].load()).items():
                archive.writestr(name, data)
    return buffer.getvalue()


def graph_opener() -> Graph | None:
    """Returns the graph in the preview, if it is usable."""
    form, preview = st.columns(2, gap="large")
    with form:
        uploads = kept_uploads(
            tr("One graph file, or an edge table and a node table"),
            accept_multiple_files=True,
            key=GRAPH_FILES,
            label_visibility="collapsed",
        )
        if not uploads:
            _invite()
            state.workspace().drafts.pop("draft", None)
            return None
        file_ids = tuple(upload.file_id for upload in uploads)
        draft = state.kept("draft", lambda: _first_reading(uploads), file_ids, past_reload=True)
        if draft.equal_targets:
            ask_for_target(draft)
            return None
        if draft.error:
            widgets.text(draft.error, style="error")
        show_choices(draft)
    if draft.reading is None or draft.preview is None:
        return None
    with preview:
        _preview(draft.reading.graph, draft.preview, is_usable=not draft.error)
    return None if draft.error else draft.reading.graph


def _invite() -> None:
    widgets.text(
        tr(
            "These work: {formats}. Nobody else on this server can see your files.", formats=FORMATS
        ),
        lead=tr("Drop one graph file here, or an edge table and a node table."),
    )
    label = tr("Download sample tables to use as templates")
    widgets.download(label, _templates, "sample-graphs.zip")


def _first_reading(uploads: list[UploadedFile]) -> Draft:
    draft = Draft([(upload.name, upload.getvalue()) for upload in uploads])
    with st.spinner(tr("Reading")):
        draft.read()
    return draft


def _preview(graph: Graph, preview: Attention, is_usable: bool) -> None:
    widgets.text(graph.describe(), lead=f"{graph.name}:")
    if not len(graph.examples_in(TRAIN)):
        widgets.text(
            tr("Nothing here is for training. Choose another target or split."), style="info"
        )
        is_usable = False
    with st.container(horizontal=True):
        trains = st.button(tr("Train and explore"), type="primary", disabled=not is_usable)
        wants_settings = st.button(tr("Choose settings"), disabled=not is_usable)
    if trains or wants_settings:
        with widgets.errors_shown():
            _take(graph, trains)
    for note in graph.notes:
        if note.is_doubt:
            widgets.text(note, style="info")
    viewer(
        "preview",
        preview,
        {"mode": "grid", "scope": "graph", "node": preview.graph.ids[0]},
        panels=[_panels(preview)],
        controls=[],
        bare=True,
        unfocused=True,
        height=230,
    )
    widgets.bullets(note for note in graph.notes if not note.is_doubt)


def _take(graph: Graph, trains: bool) -> None:
    key = state.workspace().add_graph(graph)
    state.select(key)
    if trains:
        progress.start(key, OwnSetup(graph, default_recipe(graph)))
    state.go_to("explore" if trains else "train")


def _panels(preview: Attention) -> list[dict[str, object]]:
    """One for each graph of a set, if they are small enough."""
    panel: dict[str, object] = {"layer": 0, "head": "uniform"}
    names = preview.graph.shown.graphs
    if not names or not is_whole(preview):
        return [panel | {"title": tr("Before training: plain averages")}]
    starts = preview.graph.starts.tolist()
    return [
        panel | {"title": name, "item": at, "nodes": starts[at : at + 2]}
        for at, name in enumerate(names)
    ]
