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
from gatviz.training.run import Run
from gatviz.training.runfile import Saved, attention_of, saved_to_bytes
from gatviz.ui import progress, service, state, widgets
from gatviz.ui.jobs import Ticket
from gatviz.ui.workspace import DEFAULT_MODEL, Model

verdict_of = remembered()(model_verdict)


@remembered(4)
def _opening_node(attention: Attention, layer: int) -> str:
    return attention.graph.ids[most_telling_node(attention.layers[layer])]


def graph_picker(**options: object) -> str:
    """The select box of graphs. A link can only name what is in it, never a file."""
    state.read_url()
    progress.collect()
    titles = state.workspace().graph_titles()
    if state.view()["graph"] not in titles:
        st.toast("That link names a graph that is not here, so this is the opening one.")
        state.select(service.OPENING_GRAPH)
    widgets.picker("Graph", titles, state.view()["graph"], state.select, "graph", **options)
    return state.view()["graph"]


def model_bar() -> Model | None:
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
    _fit_view_to(attention_of(model.saved))
    with bar:
        titles = {key: each.title for key, each in models.items()}
        widgets.picker(
            "Model",
            titles,
            model.key,
            lambda key: state.change_view({"run": key}),
            "model",
            label_visibility="collapsed",
            width=300,
        )
        score = model.saved.describe_score() if isinstance(model.saved, Run) else ""
        widgets.text(score[:1].upper() + score[1:])
        if (about := st.popover("About this graph", key="about", on_change="rerun")).open:
            with about:
                graph_card(graph_key, model.saved.graph)
                if isinstance(model.saved, Run) and model.saved.assumptions:
                    widgets.text("", lead="Assumed on import")
                    widgets.bullets(model.saved.assumptions)
        if (menu := st.popover("Export", key="export", on_change="rerun")).open:
            with menu:
                _export_menu(model.saved)
    return model


def available_models(graph_key: str) -> list[Model]:
    own = state.workspace().models_on(graph_key)
    if not service.is_quick(graph_key):
        return own
    default = progress.wait_for(service.default_ticket(graph_key), "Training the model")
    return [Model(DEFAULT_MODEL, graph_key, default), *own]


def _fit_view_to(attention: Attention) -> None:
    view = state.view()
    view["layer"] = min(view["layer"], len(attention.layers) - 1)
    if view["head"] != "mean" and view["head"] >= attention.layers[view["layer"]].heads:
        view["head"] = 0
    graph, node = attention.graph, view["node"]
    if node not in graph.index_of:
        is_name = node is not None and node in graph.names
        view["node"] = (
            graph.ids[graph.find(node)] if is_name else _opening_node(attention, view["layer"])
        )


def _offer_training(graph_key: str) -> None:
    workspace, entry = state.workspace(), CATALOGUE.get(graph_key)

    def submit() -> Ticket:
        if entry:
            return service.train_on_catalogue(graph_key, entry.recipe)
        return service.train_on(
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
            widgets.text(getattr(card, part), lead=part.replace("_", " ").capitalize() + ":")
        widgets.text(card.credit, style="quiet")
    if graph and graph.notes:
        widgets.bullets(graph.notes)


def run_download(saved: Saved, key: str, label: str = "Download run") -> None:
    name = f"{_file_stem(saved)}.gatviz"
    st.download_button(
        label,
        partial(saved_to_bytes, saved),
        name,
        "application/octet-stream",
        key,
        on_click="ignore",
    )


def _file_stem(saved: Saved) -> str:
    return "".join(c if c.isalnum() else "-" for c in saved.graph.name[:60]) or "graph"


def _export_menu(saved: Saved) -> None:
    view = {key: value for key, value in state.view().items() if key not in ("graph", "run")}
    files = {
        "Interactive page for handing out (HTML)": (
            ".html",
            partial(export.page_html, saved, **view),
        ),
        "All coefficients (CSV)": ("-attention.csv", partial(export.coefficients_csv, saved)),
        "Head report (CSV)": ("-heads.csv", partial(export.report_csv, saved)),
        "Graph with α, for Gephi or Cytoscape (GraphML)": (
            ".graphml",
            partial(export.graphml, saved),
        ),
    }
    if isinstance(saved, Run):
        files["Weights (PyG state_dict)"] = ".pt", partial(export.pyg_checkpoint, saved)
    run_download(saved, "export run", "Run file, to open again")
    for label, (ending, make) in files.items():
        st.download_button(label, make, _file_stem(saved) + ending, on_click="ignore")
    widgets.text("For an SVG, PNG or PDF of the drawing, open Display above it.", style="quiet")
