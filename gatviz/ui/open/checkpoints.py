"""Upload another library's weights, and correct what had to be assumed."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gatviz.core.errors import AssumptionNeededError, GatvizError
from gatviz.core.graph import Graph
from gatviz.interop.checkpoints.importing import Imported, import_bytes
from gatviz.interop.checkpoints.rebuild import ASSUMPTION_CHOICES, Assumptions
from gatviz.messages import Message, tr
from gatviz.server import shared_training
from gatviz.ui import state, widgets
from gatviz.ui.open.runs import explore
from gatviz.ui.open.uploads import kept_uploads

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
    "layer_norm": Message("LayerNorm over"),
    "layer_type": Message("Layer type"),
    "negated_scores": Message("Negated scores"),
    "output_elu": Message("ELU on the output"),
}


PREVIEWED = "previewed"


def checkpoint_importer(previewed: Graph | None) -> None:
    workspace = state.workspace()
    titles, current = workspace.graph_titles(), state.view()["graph"]
    if previewed:
        current = PREVIEWED
        titles = {PREVIEWED: tr("{name} (under Your graph)", name=previewed.name)} | titles
    form, result = st.columns(2, gap="large")
    with form:
        graph_key = widgets.select(
            tr("The graph that it was trained on; upload your own under Your graph"),
            list(titles),
            list(titles).index(current) if current in titles else 0,
            lambda key: titles.get(key, ""),
            key="import graph" + " previewed" * bool(previewed),
        )
        uploads = kept_uploads(
            tr("Weights saved by PyG, DGL, pyGAT or pytorch-GAT"), key="checkpoint"
        )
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
    upload, own = uploads[0], previewed if graph_key == PREVIEWED else workspace.graph(graph_key)
    edits: dict[str, Any] = state.kept("import edits", dict, (upload.file_id, graph_key), True)

    def attempt() -> Imported:
        with st.spinner(tr("Rebuilding the model")):
            graph = own or shared_training.catalogue_graph(graph_key)
            return import_bytes(
                upload.getvalue(), upload.name, graph, replace(Assumptions(), **edits)
            )

    with result:
        try:
            imported = state.kept(
                "import", attempt, (upload.file_id, graph_key, own, tuple(edits.items()))
            )
        except AssumptionNeededError as error:
            widgets.text(str(error), style="info")
            _editor(error.assumption, edits.get(error.assumption), edits)
            return
        except GatvizError as error:
            widgets.text(str(error), style="error")
            if edits:
                st.button(tr("Undo my changes"), on_click=edits.clear)
            return
        widgets.text(imported.run.describe_score(), lead=f"{imported.run.spec.describe()};")
        widgets.bullets(imported.run.assumptions)
        if st.button(tr("Explore this model"), type="primary"):
            explore(imported.run, graph_key)
    with form, st.container(horizontal=True):
        for name in imported.editable:
            _editor(name, getattr(imported.assumed, name), edits)


def _editor(name: str, value: Any, edits: dict[str, Any]) -> None:
    key, label = f"assume {name}", str(LABELS[name])
    if name in ASSUMPTION_CHOICES:
        titles = {
            choice: (tr("no"), tr("yes"))[choice] if isinstance(choice, bool) else tr(str(choice))
            for choice in ASSUMPTION_CHOICES[name]
        }
        widgets.picker(
            label,
            titles,
            value,
            lambda chosen: edits.update({name: chosen}),
            key,
            width=180,
            index=None,
        )
    elif name == "slope":
        state.set_widget(key, float(value))
        st.number_input(
            label,
            0.0,
            10.0,
            step=0.05,
            key=key,
            width=180,
            on_change=lambda: edits.update(slope=state.widget_value(key)),
        )
    else:

        def reorder() -> None:
            parts = state.widget_value(key).replace(",", " ").split()
            edits[name] = tuple(int(part) if part.isdecimal() else -1 for part in parts) or None

        state.set_widget(key, ", ".join(map(str, value)))
        st.text_input(label, key=key, width=180, on_change=reorder)
