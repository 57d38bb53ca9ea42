"""Run a model that has weights on a graph that it never saw."""

from functools import partial
from typing import NamedTuple

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gatviz.core.errors import GatvizError, errors_about
from gatviz.datasets.catalogue import card_of
from gatviz.datasets.setups import DEFAULT_MODEL
from gatviz.figures.export import predictions_csv
from gatviz.messages import Message, sentence, tr
from gatviz.model.shipped import SHIPPED, shipped_run
from gatviz.model.training.run import Run
from gatviz.readers.files import read_files
from gatviz.readers.raw import Choices
from gatviz.server.summary import State, summarise
from gatviz.server.viewed_model import Model
from gatviz.ui import model_lookup, state, widgets
from gatviz.ui.export_menu import file_stem
from gatviz.ui.open.runs import explore
from gatviz.ui.open.uploads import UNSEEN_FILES, kept_uploads

PREVIEWED_EXAMPLES = 8
ON_VIEW = Message("The model on view")
NO_WEIGHTS = Message("Captured attention has no weights to run. Choose another model.")


class Source(NamedTuple):
    """A model, as a link names it."""

    graph: str
    run: str | None = None


class Outcome(NamedTuple):
    run: Run | None = None
    refusal: str = ""


def unseen_opener() -> None:
    form, result = st.columns(2, gap="large")
    with form:
        source = _choose_model()
        label = tr("A graph's files, a table of molecules, or sentences as .conllu")
        uploads = kept_uploads(label, UNSEEN_FILES, accept_multiple_files=True)
        widgets.text(
            tr(
                "The files need the columns that the model was trained on, but no target. Nothing"
                " is trained."
            ),
            style="quiet",
        )
    if not uploads:
        return
    with result:
        key = (source, *(upload.file_id for upload in uploads))
        run, refusal = state.kept("unseen", partial(_outcome, source, uploads), key)
        if run:
            _preview(run)
        else:
            widgets.text(refusal, style="error")


def _choose_model() -> Source:
    on_view = _source_on_view()
    titles = _titles()
    if on_view not in titles:
        titles = {on_view: ON_VIEW} | titles
    chosen = widgets.select(
        tr("Model"),
        titles,
        index=list(titles).index(on_view),
        key=f"unseen model {on_view.graph} {on_view.run}",  # it starts on each new view's model
    )
    return chosen or on_view


def _source_on_view() -> Source:
    view = state.view()
    return Source(view["graph"], None if view["run"] == DEFAULT_MODEL else view["run"])


def _titles() -> dict[Source, str]:
    """The model on view, the visitor's runs from the newest, and the shipped ones."""
    workspace = state.workspace()
    graphs = workspace.graph_titles()
    titles = {}
    on_view = _source_on_view()
    if on_view.graph in graphs:
        titles[on_view] = f"{graphs[on_view.graph]} · {ON_VIEW!s}"
    for item in reversed(workspace.runs()):
        has_weights = item.facts.summary.state is not State.CAPTURED
        if item.can_open and has_weights and item.facts.graph in graphs:
            titles[Source(item.facts.graph, item.key)] = (
                f"{graphs[item.facts.graph]} · {item.title}"
            )
    for name in SHIPPED:
        titles[Source(name)] = (
            f"{card_of(name).title} · {summarise(shipped_run(name)).describe()!s}"
        )
    return titles


def _outcome(source: Source, uploads: list[UploadedFile]) -> Outcome:
    """With any refusal, so that it is not reached again at each click on this page."""
    try:
        model = model_lookup.find(*source)
        if not isinstance(model, Model):
            raise GatvizError("This graph has no trained model yet. Choose another model.")
        trained = model.saved.require_run(NO_WEIGHTS)
        with st.spinner(tr("Reading")):
            raw = read_files([(upload.name, upload.getvalue()) for upload in uploads], Choices())
            with errors_about("Cannot read {file}", file=raw.name):
                run = trained.on_unseen(raw)
            run.attention()
        return Outcome(run)
    except GatvizError as error:
        return Outcome(refusal=error.message)


def _preview(run: Run) -> None:
    graph = run.graph
    widgets.text(graph.describe(), lead=f"{graph.name}:")
    widgets.text(sentence(run.describe_score()))
    with st.container(horizontal=True):
        wants_to_explore = st.button(tr("Keep and explore"), type="primary")
        widgets.download(
            tr("Download predictions (CSV)"),
            partial(predictions_csv, run),
            f"{file_stem(graph.name, '')}-predictions.csv",
        )
    if wants_to_explore:
        with widgets.errors_shown():
            explore(run)
    for note in graph.notes:
        if note.is_doubt:
            widgets.text(note, style="info")
    widgets.bullets(note for note in graph.notes if not note.is_doubt)
    names = graph.shown.examples[:PREVIEWED_EXAMPLES]
    rows = [[name, run.attention().say_prediction(at)] for at, name in enumerate(names)]
    if rest := len(graph.shown.examples) - len(names):
        rows.append([tr("{count} others", count=f"{rest:,}"), ""])
    widgets.table([tr("Name"), tr("Prediction")], rows)
