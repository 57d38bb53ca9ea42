"""Upload a graph, check how it was read, and change that before training."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

from gatviz.core.attention import Attention, LayerAttention
from gatviz.core.errors import GatvizError, TargetNeededError
from gatviz.core.graph import Graph
from gatviz.datasets.catalogue import CATALOGUE, SAMPLES, default_recipe
from gatviz.datasets.loading import read_uploads
from gatviz.drawing.drawing_data import is_whole
from gatviz.figures.export import graph_tables
from gatviz.messages import Message, tr
from gatviz.readers.files import FORMATS
from gatviz.readers.interpreting import Reading
from gatviz.readers.raw import Choices
from gatviz.ui import progress, state, widgets
from gatviz.ui.component import viewer
from gatviz.ui.open.captions import COLUMN_CHOICES
from gatviz.ui.open.uploads import kept_uploads

MAX_LISTED_FEATURES, PREVIEWED = 60, 3
UNDECIDED = "\0"  # no column has this name
OWN_CHOICES = ("none", "random", "scaffold", "communities", "identity", "structural")
HEADERS = {
    UNDECIDED: Message("decide for me"),
    True: Message("is a header"),
    False: Message("is data"),
}
ENCODINGS = {
    UNDECIDED: Message("decide for me"),
    "utf_8": "UTF-8",
    "cp932": "Shift-JIS",
    "cp1252": Message("Western"),
    "gb18030": Message("Chinese (GB)"),
    "cp949": Message("Korean"),
    "cp1251": Message("Cyrillic"),
    "cp1250": Message("Central European"),
}


@dataclass
class Draft:
    """The uploaded files with the user's choices. A choice that fails leaves the last reading."""

    files: list[tuple[str, bytes]]
    choices: Choices
    reading: Reading | None = None
    preview: Attention | None = None
    error: str = ""
    equal_targets: list[str] = field(default_factory=list)  # between which the user must choose

    def read(self, **changes: Any) -> None:
        if "label" in changes:  # the old class column may now be a feature, and the new one not
            is_list = isinstance(changes["label"], list)  # from the control for yes/no labels
            changes |= {"features": None, "task": "labels" if is_list else None}
        elif changes.get("task", "labels") != "labels" and isinstance(self.label, list):
            changes["label"] = self.label[0]
        self.choices = replace(self.choices, **changes)
        self.equal_targets = []
        try:
            self.reading = read_uploads(self.files, self.choices)
            graph = self.reading.graph
            shown = (
                graph.subset(np.arange(min(graph.num_graphs, PREVIEWED)))
                if graph.predicts_graphs
                else graph
            )
            self.preview, self.error = _plain_average(shown), ""
        except GatvizError as error:
            self.error = error.message
            if isinstance(error, TargetNeededError):
                self.equal_targets = error.columns

    @property
    def label(self) -> Sequence[str] | str | None:
        return self.choices.label or (self.reading.made.label if self.reading else None)


def _plain_average(graph: Graph) -> Attention:
    senders, receivers = graph.looped_edges
    alpha = (1 / np.bincount(receivers))[receivers, None].astype(np.float32)
    return Attention(graph, (LayerAttention(graph.num_nodes, senders, receivers, alpha),))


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
            key="graph files",
            label_visibility="collapsed",
        )
        if not uploads:
            widgets.text(
                tr(
                    "These work: {formats}. Nobody else on this server can see your files.",
                    formats=FORMATS,
                ),
                lead=tr("Drop one graph file here, or an edge table and a node table."),
            )
            st.download_button(
                tr("Download sample tables to use as templates"),
                _templates,
                "sample-graphs.zip",
                on_click="ignore",
            )
            state.workspace().drafts.pop("draft", None)
            return None

        def first_reading() -> Draft:
            draft = Draft([(upload.name, upload.getvalue()) for upload in uploads], Choices())
            with st.spinner(tr("Reading")):
                draft.read()
            return draft

        draft = state.kept(
            "draft", first_reading, tuple(upload.file_id for upload in uploads), True
        )
        if draft.equal_targets:
            _ask_for_target(draft)
            return None
        if draft.error:
            widgets.text(draft.error, style="error")
        _choices(draft)
    if draft.reading and draft.preview:
        with preview:
            _preview(draft.reading.graph, draft.preview, is_usable=not draft.error)
    return draft.reading.graph if draft.reading and not draft.error else None


def _ask_for_target(draft: Draft) -> None:
    widgets.text(
        tr("Each of these columns could be the target. You can change it afterwards."),
        lead=tr("Which column should the model learn?"),
        style="info",
    )
    widgets.picker(
        tr("Target"),
        {column: column for column in draft.equal_targets},
        None,
        lambda column: draft.read(label=column),
        "asked target",
        index=None,
    )


def _option(role: str, value: str) -> str:
    """A column keeps its name. The choices that are no column are gatviz's words."""
    return tr(value) if role == "task" or value in OWN_CHOICES else value


def _choices(draft: Draft) -> None:
    made, offered = (
        (draft.reading.made, draft.reading.offered) if draft.reading else (Choices(), {})
    )

    def current(role: str) -> Any:
        chosen = getattr(draft.choices, role)
        return getattr(made, role) if chosen is None else chosen

    def pick(role: str, label: str, titles: Mapping[Any, str], about: str | None = None) -> None:
        widgets.picker(
            label,
            titles,
            current(role) if current(role) in titles else next(iter(titles)),
            lambda value: draft.read(**{role: None if value == UNDECIDED else value}),
            f"choice {role}",
            help=about,
            width=180,
        )

    def several(role: str, label: str, columns: list[str], about: str, none: Any = None) -> None:
        key, chosen = f"choice {role}s", current(role) or []
        state.set_widget(
            key,
            [each for each in ([chosen] if isinstance(chosen, str) else chosen) if each in columns],
        )
        st.multiselect(
            label,
            columns,
            key=key,
            placeholder=tr("Choose options"),
            help=about,
            on_change=lambda: draft.read(**{role: state.widget_value(key) or none}),
        )

    with st.container(horizontal=True):
        for role, caption in COLUMN_CHOICES.items():
            label, about = str(caption.title), str(caption.about)
            is_several = current("task") == "labels" or isinstance(current("label"), list)
            if role == "label" and is_several and offered:
                several(role, label, offered[role], about)
            elif len(offered.get(role, ())) > 1:
                pick(
                    role, label, {column: _option(role, column) for column in offered[role]}, about
                )
        if draft.reading and draft.reading.graph.bonds is None:
            pick(
                "directed",
                tr("Edges run"),
                {False: tr("both ways"), True: tr("sender to receiver")},
            )
        if "sender" in offered or not draft.reading:
            pick("header", tr("First row"), HEADERS)
        if not all(data.isascii() for _, data in draft.files):
            pick("encoding", tr("Encoding"), ENCODINGS)
        if draft.error and not draft.reading:
            for role in ("sender", "receiver"):
                key = f"typed {role}"
                st.text_input(
                    tr("Sender column") if role == "sender" else tr("Receiver column"),
                    key=key,
                    width=180,
                    on_change=lambda role=role, key=key: draft.read(
                        **{role: state.widget_value(key) or None}
                    ),
                )
        if draft.error and not draft.reading:
            state.set_widget("typed label", draft.choices.label or "")
            st.text_input(
                tr("Target column"),
                key="typed label",
                width=180,
                on_change=lambda: draft.read(label=state.widget_value("typed label") or None),
            )
    if offered.get("edge_features"):
        several(
            "edge_features",
            tr("Edge features"),
            offered["edge_features"],
            tr("These enter the attention score."),
            "none",
        )
    if draft.reading and offered["features"]:
        used = list(made.features or ())
        state.set_widget("choice features", used if len(used) <= MAX_LISTED_FEATURES else [])
        st.multiselect(
            tr("Features"),
            offered["features"],
            format_func={
                each: _option("features", each) for each in offered["features"]
            }.__getitem__,
            key="choice features",
            on_change=lambda: draft.read(features=state.widget_value("choice features") or None),
            placeholder=tr(
                "All {num_features:,} that the file has",
                num_features=draft.reading.graph.num_features,
            ),
            help=(
                tr(
                    "identity gives each node a feature of its own; structural uses degrees and"
                    " PageRank."
                )
            ),
        )


def _preview(graph: Graph, preview: Attention, is_usable: bool) -> None:
    widgets.text(graph.describe(), lead=f"{graph.name}:")
    with st.container(horizontal=True):
        trains = st.button(tr("Train and explore"), type="primary", disabled=not is_usable)
        is_taken = st.button(tr("Choose settings"), disabled=not is_usable) or trains
    if is_taken:
        with widgets.errors_shown():
            state.select(key := state.workspace().add_graph(graph))
            if trains:
                progress.start(key, (graph, default_recipe(graph)))
            state.go_to("explore" if trains else "train")
    for note in graph.notes:
        if note.is_doubt:
            widgets.text(note, style="info")
    panel = {"layer": 0, "head": "uniform", "title": tr("Before training: plain averages")}
    starts = preview.graph.starts.tolist()
    members = [
        panel | {"title": name, "item": at, "nodes": starts[at : at + 2]}
        for at, name in enumerate(preview.graph.shown.graphs)
    ]
    view = {"mode": "grid", "scope": "graph", "node": preview.graph.ids[0]}
    viewer(
        "preview",
        preview,
        view,
        panels=[members if members and is_whole(preview) else [panel]],
        controls=[],
        bare=True,
        unfocused=True,
        height=230,
    )
    widgets.bullets(note for note in graph.notes if not note.is_doubt)
