"""Upload another library's weights, and correct what had to be assumed."""

from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gatviz.core.errors import AssumptionNeededError, GatvizError
from gatviz.core.graph import Graph
from gatviz.interop.checkpoints.importing import Imported, import_bytes
from gatviz.interop.checkpoints.rebuild import ASSUMPTION_CHOICES, Assumptions
from gatviz.messages import Message, tr
from gatviz.server import shared_training
from gatviz.ui import state, widgets
from gatviz.ui.open.runs import explore
from gatviz.ui.open.uploads import CHECKPOINT, kept_uploads
from gatviz.ui.wording import setting_value

LABELS = {
    "normalize": Message("Normalise features"),
    "scaling": Message("Scaling of columns"),
    "edge_scaling": Message("Scaling of edge columns"),
    "direction": Message("Edges run"),
    "repeated_edges": Message("Repeated edges"),
    "class_order": Message("Class of each output"),
    "norm_after": Message("Layers with a norm"),
    "activation": Message("Activation"),
    "slope": Message("LeakyReLU slope"),
    "self_loops": Message("Self-loops"),
    "identity_residual": Message("Identity residual"),
    "wiring": Message("Wiring"),
    "layer_norm": Message("LayerNorm over"),
    "layer_type": Message("Layer type"),
    "negated_scores": Message("Negated scores"),
    "output_elu": Message("ELU on the output"),
}
ACTIVATIONS = {"elu": "ELU", "relu": "ReLU", "leaky_relu": "LeakyReLU", "gelu": "GELU"}
PREVIEWED = "previewed"  # in place of a key, for a graph that has not been added yet
WIDTH = 180
NOT_AN_INDEX = -1  # for whatever is typed in place of a number, which importing then refuses

Edits = dict[str, Any]  # the user's values for fields of Assumptions


def checkpoint_importer(previewed: Graph | None) -> None:
    form, result = st.columns(2, gap="large")
    with form:
        graph_key = _choose_graph(previewed)
        uploads = kept_uploads(tr("Weights saved by PyG, DGL, pyGAT or pytorch-GAT"), CHECKPOINT)
        if not uploads:
            widgets.text(
                tr(
                    "Only tensors are read; no code in the file is run. For any other"
                    " architecture, call gatviz.capture in your own code, save the result, and"
                    " open it under A saved run."
                ),
                style="quiet",
            )
            return
    upload = uploads[0]
    # None for a catalogue graph, which is loaded only if it is needed.
    own_graph = previewed if graph_key == PREVIEWED else state.workspace().graph(graph_key)
    edits: Edits = state.kept(
        "import edits", dict, key=(upload.file_id, graph_key), past_reload=True
    )
    with result:
        imported = _try_import(upload, graph_key, own_graph, edits)
        if imported is None:
            return
        run = imported.run
        widgets.text(run.describe_score(), lead=f"{run.spec.describe()};")
        widgets.bullets(run.assumptions)
        if st.button(tr("Explore this model"), type="primary"):
            explore(run, graph_key)
    with form, st.container(horizontal=True):
        for name in imported.editable:
            _editor(name, getattr(imported.assumed, name), edits)


def _choose_graph(previewed: Graph | None) -> str:
    titles = state.workspace().graph_titles()
    current = state.view()["graph"]
    if previewed:
        titles = {PREVIEWED: tr("{name} (under Your graph)", name=previewed.name)} | titles
        current = PREVIEWED
    # It is kept with the upload and the answers, and starts afresh once a graph is previewed.
    picked: dict[str, str] = state.kept("import graph", dict, bool(previewed), past_reload=True)
    wishes = (picked.get("graph"), current, *titles)
    chosen = next(key for key in wishes if key in titles)
    label = tr("The graph that it was trained on; upload your own under Your graph")
    widgets.picker(label, titles, chosen, lambda key: picked.update(graph=key), "import graph")
    return str(chosen)


def _try_import(
    upload: UploadedFile, graph_key: str, own: Graph | None, edits: Edits
) -> Imported | None:
    """None, after saying why or asking what must be assumed, if it fails."""

    def rebuild() -> Imported:
        with st.spinner(tr("Rebuilding the model")):
            graph = own or shared_training.catalogue_graph(graph_key)
            return import_bytes(upload.getvalue(), upload.name, graph, Assumptions(**edits))

    try:
        return state.kept("import", rebuild, (upload.file_id, graph_key, own, tuple(edits.items())))
    except AssumptionNeededError as error:
        widgets.text(str(error), style="info")
        _editor(error.assumption, edits.get(error.assumption), edits)
    except GatvizError as error:
        widgets.text(str(error), style="error")
        if edits:
            st.button(tr("Undo my changes"), on_click=edits.clear)
    return None


def _editor(name: str, value: Any, edits: Edits) -> None:
    key = f"assume {name}"
    label = str(LABELS[name])

    def edit(new: object) -> None:
        edits[name] = new

    if name in ASSUMPTION_CHOICES:
        titles = {choice: _choice_title(choice) for choice in ASSUMPTION_CHOICES[name]}
        widgets.picker(label, titles, value, edit, key, width=WIDTH, index=None)
    elif name == "slope":
        bound = widgets.bound(key, float(value), edit)
        st.number_input(label, min_value=0.0, max_value=10.0, step=0.05, width=WIDTH, **bound)
    else:
        bound = widgets.bound(key, ", ".join(map(str, value)), lambda text: edit(_indices(text)))
        st.text_input(label, width=WIDTH, **bound)


def _choice_title(choice: object) -> str:
    return ACTIVATIONS.get(str(choice)) or setting_value(choice)


def _indices(typed: str) -> tuple[int, ...] | None:
    """None, for nothing typed, leaves it to gatviz."""
    parts = typed.replace(",", " ").split()
    if not parts:
        return None
    return tuple(int(part) if part.isdecimal() else NOT_AN_INDEX for part in parts)
