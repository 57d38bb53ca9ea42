"""The bar above Explore and Compare: which graph and model are on view."""

from functools import partial

import streamlit as st

from gatviz import export
from gatviz.analysis.measures import most_telling_node
from gatviz.analysis.verdicts import model_verdict
from gatviz.attention import Attention
from gatviz.caching import remembered
from gatviz.datasets.catalogue import CATALOGUE, default_recipe
from gatviz.graph import Graph
from gatviz.saved import Saved
from gatviz.ui import graph_set, progress, shared_training, state, widgets
from gatviz.ui.jobs import Ticket
from gatviz.ui.workspace import DEFAULT_MODEL, Model
from gatviz.viewer.drawing_data import frame_epochs

verdict_of = remembered()(model_verdict)


@remembered(4)
def _opening_node(attention: Attention, layer: int) -> str:
    return attention.graph.ids[most_telling_node(attention.edge_layer(layer))]


def graph_picker(**options: object) -> str:
    """The select box of graphs. A link can only name what is in it, never a file."""
    state.read_url()
    progress.collect()
    titles = state.workspace().graph_titles()
    if state.view()["graph"] not in titles:
        st.toast("That link names a graph that is not here, so this is the opening one.")
        state.select(shared_training.OPENING_GRAPH)
    widgets.picker("Graph", titles, state.view()["graph"], state.select, "graph", **options)
    return state.view()["graph"]


def model_bar(with_epoch: bool = False) -> Model | None:
    """The model on view; None, after saying why, while there is none yet."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        graph_key = graph_picker(label_visibility="collapsed", width=220)
    models = {model.key: model for model in available_models(graph_key)}
    if not models:
        state.write_url(["graph"])
        _offer_training(graph_key)
        return None
    view = state.view()
    model = models.get(view["run"]) or models.get(DEFAULT_MODEL) or list(models.values())[-1]
    view["run"] = None if model.key == DEFAULT_MODEL else model.key
    state.remember_selection()
    whole, notice = model, ""
    if model.saved.graph.is_set:
        model, notice = graph_set.chosen_part(whole)
    _fit_view_to(model.attention)
    epoch = view["epoch"] if with_epoch else None
    shown = whole.at(epoch)
    with bar:
        titles = {key: each.title for key, each in models.items()}
        widgets.picker(
            "Model",
            titles,
            model.key,
            lambda key: state.select(graph_key, models[key]),
            "model",
            label_visibility="collapsed",
            width=300,
        )
        score, measured = shown.run.describe_score() if shown.run else "", shown.attention.measured
        score = score if measured.score is None else f"{measured.metric}: {measured.score:.4g}"
        widgets.text(
            score[:1].upper() + score[1:], lead="" if epoch is None else f"At epoch {epoch}:"
        )
        if (about := st.popover("About this graph", key="about", on_change="rerun")).open:
            with about:
                graph_card(graph_key, whole.saved.graph)
                if model.run and model.run.assumptions:
                    widgets.text("", lead="Assumed on import")
                    widgets.bullets(model.run.assumptions)
        if (menu := st.popover("Export", key="export", on_change="rerun")).open:
            with menu:
                _export_menu(model, epoch)
    if skipped := whole.attention.skipped:
        widgets.text(f"{'; '.join(skipped)}.", lead="Left out of the capture:", style="quiet")
    if model.whole:
        graph_set.item_bar(model.at(epoch), whole, notice)
    return model


def available_models(graph_key: str) -> list[Model]:
    own = state.workspace().models_on(graph_key)
    if not shared_training.is_quick(graph_key):
        return own
    default = progress.wait_for(shared_training.default_ticket(graph_key), "Training the model")
    return [Model(DEFAULT_MODEL, graph_key, default), *own]


def _fit_view_to(attention: Attention) -> None:
    view = state.view()
    view["layer"] = min(view["layer"], len(attention.softmaxes) - 1)
    view["scope"] = view["scope"] or ("graph" if attention.graph.is_set else "node")
    if view["head"] != "mean" and view["head"] >= max(each.heads for each in attention.softmaxes):
        view["head"] = 0
    epochs = frame_epochs(attention)
    if view["epoch"] is not None and view["epoch"] not in epochs:
        st.toast(f"This model has no snapshot of epoch {view['epoch']}, so this is the kept one.")
    if view["epoch"] not in epochs or view["epoch"] == getattr(attention.timeline, "kept", None):
        view["epoch"] = None
    graph, node = attention.graph, view["node"]
    if node not in graph.index_of:
        is_name = graph.names.count(node) == 1
        if node is not None and not is_name:
            st.toast("The link's node is not here, or its name fits several, so this is another.")
        view["node"] = (
            graph.ids[graph.find(node)] if is_name else _opening_node(attention, view["layer"])
        )


def shown_head(attention: Attention) -> int | str:
    """The view's head, which outlasts a visit to a layer that lacks it."""
    view = state.view()
    return (
        view["head"]
        if view["head"] in ("mean", *range(attention.layer(view["layer"]).heads))
        else 0
    )


def _offer_training(graph_key: str) -> None:
    workspace, entry = state.workspace(), CATALOGUE.get(graph_key)

    def submit() -> Ticket:
        if entry:
            return shared_training.train_on_catalogue(graph_key, entry.recipe)
        return shared_training.train_on(
            workspace.graphs[graph_key], default_recipe(workspace.graphs[graph_key])
        )

    card, action = st.columns([2, 3], gap="large")
    with card:
        graph_card(graph_key, workspace.graphs.get(graph_key))
    with action:
        is_ready = entry is None or entry.is_at_hand()
        if not progress.show_failure(graph_key) and entry and is_ready and not entry.is_slow:
            progress.start(submit, graph_key)
        if workspace.pending:
            progress.live_training()
        else:
            widgets.text("This graph has no trained model yet. The Train page has more settings.")
            label = "Train" if is_ready else "Download and train"
            st.button(label, type="primary", on_click=progress.start, args=(submit, graph_key))


def graph_card(graph_key: str, graph: Graph | None = None) -> None:
    if graph:
        widgets.text(graph.describe() + (", directed." if graph.directed else "."))
    if graph_key in CATALOGUE:
        card = CATALOGUE[graph_key].card
        for part in ("nodes", "edges", "classes", "look_for"):
            lead = "Target" if part == "classes" else part.replace("_", " ").capitalize()
            widgets.text(getattr(card, part), lead=f"{lead}:")
        widgets.text(card.credit, style="quiet")
    if graph and graph.notes:
        widgets.bullets(graph.notes)


def run_download(saved: Saved, key: str, label: str = "Download run") -> None:
    name = f"{_file_stem(saved)}.gatviz"
    st.download_button(
        label, saved.to_bytes, name, "application/octet-stream", key, on_click="ignore"
    )


def _file_stem(saved: Saved) -> str:
    return "".join(c if c.isalnum() else "-" for c in saved.graph.name[:60]) or "graph"


def _export_menu(model: Model, epoch: int | None) -> None:
    view = {key: value for key, value in state.view().items() if key not in ("graph", "run")}
    whole = model.whole or model
    shown = whole.at(epoch).saved
    formats = {"svg": "SVG", "png": "PNG", "pdf": "PDF"}
    buttons = (
        f'<button data-gatviz-picture="{key}">{name}</button>' for key, name in formats.items()
    )
    st.html(f'<p class="gatviz-pictures">Picture of this view: {"".join(buttons)}</p>')
    run_download(whole.saved, "export run", "Run file, to open again")
    page = partial(export.page_html, model.saved, **view | {"epoch": epoch})
    files = {
        "Interactive page for handing out (HTML)": (".html", page),
        "All coefficients (CSV)": ("-attention.csv", partial(export.coefficients_csv, shown)),
        "Head report (CSV)": ("-heads.csv", partial(export.report_csv, shown)),
        "Graph with α, for Gephi or Cytoscape (GraphML)": (
            ".graphml",
            partial(export.graphml, shown),
        ),
    }
    if model.attention.readout:
        files["Read-out coefficients (CSV)"] = "-readout.csv", partial(export.readout_csv, shown)
    if model.run:
        files["Weights (PyG state_dict)"] = ".pt", partial(export.pyg_checkpoint, shown)
    stem = _file_stem(shown) + ("" if epoch is None else f"-epoch-{epoch}")
    for label, (ending, make) in files.items():
        st.download_button(label, make, stem + ending, on_click="ignore")
