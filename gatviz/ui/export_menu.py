"""The Export menu, and the names of downloaded files."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.figures import export
from gatviz.messages import language, tr
from gatviz.model.saved import Saved
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import SHARED
from gatviz.ui import state, widgets
from gatviz.ui.language import later
from gatviz.ui.model_lookup import WITHDRAWN

MakeFile = Callable[[], bytes]
PICTURES = {"svg": "SVG", "png": "PNG", "pdf": "PDF"}
WITHDRAWAL_POLL_SECONDS = 2
MAX_LETTERS = 60


class _File(NamedTuple):
    label: str
    ending: str  # of its name
    make: MakeFile


def file_stem(graph: str, run: str) -> str:
    words = f"{graph[:MAX_LETTERS]} {run[:MAX_LETTERS]}"
    return re.sub(r"\W+", "-", words).strip("-").lower() or "run"


def _stem_of(model: Model) -> str:
    graph = state.workspace().graph_name(model.graph_key, model.saved.graph.name)
    # Without a name of its own, a title is "Run 3: GAT, …" or "Default: GAT, …".
    return file_stem(graph, model.name or model.title.partition(": ")[0])


def run_download(model: Model, key: str) -> None:
    _download(model, tr("Download run"), model.to_bytes, f"{_stem_of(model)}.gatviz", key)


def _download(model: Model, label: str, make: MakeFile, name: str, key: str | None = None) -> None:
    if not model.key.startswith(SHARED):
        widgets.download(label, make, name, key=key)
        return
    workspace = state.workspace()

    def make_while_shared() -> bytes:
        if workspace.shared_model(model.key) is None:
            raise GatvizError(WITHDRAWN)
        return make()

    widgets.download(label, make_while_shared, name, key=key)


@st.fragment(run_every=WITHDRAWAL_POLL_SECONDS)
def _leave_once_withdrawn(key: str) -> None:
    """A click cannot do this: its rerun may discard the very file that the click asks for."""
    if state.workspace().shared_model(key) is None:
        st.rerun()


def menu(model: Model, epoch: int | None) -> None:
    buttons = "".join(
        f'<button data-gatviz-picture="{key}">{name}</button>' for key, name in PICTURES.items()
    )
    st.html(f'<p class="gatviz-pictures">{tr("Picture of this view:")} {buttons}</p>')
    stored = model.stored
    stem = _stem_of(stored)
    _download(model, tr("Run file, to open again"), stored.to_bytes, f"{stem}.gatviz", "export run")
    if epoch is not None:
        stem += f"-{model.attention.time_unit}-{epoch}"
    for file in [_page(model, epoch), *_data_files(model, epoch)]:
        _download(model, file.label, file.make, stem + file.ending)
    if model.key.startswith(SHARED):
        _leave_once_withdrawn(model.key)


def _page(model: Model, epoch: int | None) -> _File:
    """It opens on the present view, in the visitor's language."""
    view = {key: value for key, value in state.view().items() if key not in ("graph", "run")}
    view["epoch"] = epoch
    make = later(partial(export.page_html, model.saved, **view), language.get())
    return _File(tr("Interactive page for handing out (HTML)"), ".html", make)


def _data_files(model: Model, epoch: int | None) -> list[_File]:
    """Those that this model has. They cover all of its graphs and labels."""
    files = []
    shown = model.stored.at(epoch).saved

    def offer(label: str, ending: str, write: Callable[[Saved], bytes]) -> None:
        files.append(_File(label, ending, partial(write, shown)))

    attention = model.attention
    if attention.layers:
        offer(tr("All coefficients (CSV)"), "-attention.csv", export.coefficients_csv)
    if attention.readout:
        offer(tr("Read-out coefficients (CSV)"), "-readout.csv", export.readout_csv)
    if attention.predictions is not None:
        offer(tr("Predictions and split (CSV)"), "-predictions.csv", export.predictions_csv)
    offer(tr("Head report (CSV)"), "-heads.csv", export.report_csv)
    offer(tr("Graph with α, for Gephi or Cytoscape (GraphML)"), ".graphml", export.graphml)
    if model.run:
        offer(tr("Weights (PyG state_dict)"), ".pt", export.pyg_checkpoint)
    return files
