"""The bar above Explore and Compare: which graph and model are on view."""

import streamlit as st

from gatviz.analysis.measures import most_telling_node
from gatviz.analysis.verdicts import model_verdict
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.datasets.catalogue import CATALOGUE, default_recipe
from gatviz.datasets.setups import DEFAULT_MODEL, Setup
from gatviz.drawing.drawing_data import frame_epochs
from gatviz.messages import listed, sentence, tr
from gatviz.server import shared_training
from gatviz.server.run_facts import changed_settings
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import SHARED
from gatviz.ui import (
    export_menu,
    graph_set,
    label_choice,
    model_lookup,
    progress,
    sharing,
    state,
    widgets,
)

verdict_of = cached_per_object(2, has_words=True)(model_verdict)


@cached_per_object(4)
def _opening_node(attention: Attention, layer: int) -> str:
    return attention.graph.ids[most_telling_node(attention.edge_layer(layer))]


def graph_picker(with_shared: bool = False, **options: object) -> str:
    """The select box of graphs. A link can only name what is in it, never a file.

    A page that has no use for a shared run offers the opening graph, and leaves the view as it is.
    """
    state.read_url()
    progress.collect()
    workspace, view = state.workspace(), state.view()
    titles = workspace.graph_titles()
    is_shared = view["graph"].startswith(SHARED)
    if is_shared and not with_shared:
        opening = shared_training.OPENING_GRAPH
        widgets.picker(tr("Graph"), titles, opening, state.select, "graph", **options)
        return opening
    if is_shared:
        workspace.shared_keys[view["graph"]] = None
    else:
        view["graph"] = model_lookup.graph_of_run(view["run"]) or view["graph"]
    if with_shared:
        titles = _shared_titles(list(workspace.shared_keys)) | titles
    if view["graph"] not in titles:
        state.notice(
            tr("That link names a graph that is private or not here, so this is the opening one.")
        )
        state.select(shared_training.OPENING_GRAPH)
    widgets.picker(tr("Graph"), titles, view["graph"], state.select, "graph", **options)
    return str(view["graph"])


def _shared_titles(keys: list[str]) -> dict[str, str]:
    title = tr("Shared with you")
    if len(keys) == 1:
        return {keys[0]: title}
    return {key: f"{title} ({number})" for number, key in enumerate(keys, 1)}


def _model_picker(graph_key: str, key: str, title: str, width: int = 300) -> None:
    def pick(chosen: str) -> None:
        state.select(graph_key)
        state.change_view({"run": chosen})

    titles = model_lookup.titles_on(graph_key) | {key: title}
    widgets.picker(
        tr("Model"), titles, key, pick, "model", label_visibility="collapsed", width=width
    )


def model_bar(with_epoch: bool = False) -> Model | None:
    """The model on view; None, after saying why, while there is none yet."""
    bar, view = st.container(horizontal=True, vertical_alignment="center"), state.view()
    with bar:
        graph_key = graph_picker(True, label_visibility="collapsed", width=220)
    try:
        model, refusal = model_lookup.find(graph_key, view["run"]), ""
    except GatvizError as error:
        model, refusal = None, str(error)
    if not isinstance(model, Model):
        state.write_url(
            key
            for key, (default, _) in state.FIELDS.items()
            if key == "graph" or view[key] != default
        )
        if model_lookup.titles_on(graph_key):
            with bar:
                _model_picker(graph_key, "", tr("Choose a model"))
        if refusal:
            widgets.text(refusal, style="error")
            if view["run"] and not graph_key.startswith(SHARED):
                st.button(
                    tr("Show this graph without that run"),
                    on_click=state.change_view,
                    args=({"run": None},),
                )
        else:
            _offer_training(graph_key, model)
        return None
    view["run"] = None if graph_key.startswith(SHARED) else model.key
    state.remember_selection()
    model = model.for_label(label_choice.chosen(model))
    whole, notice = model, ""
    if model.saved.graph.predicts_graphs:
        model, notice = graph_set.chosen_part(whole)
    _fit_view_to(model.attention)
    epoch = view["epoch"] if with_epoch else None
    shown = whole.at(epoch)
    with bar:
        has_label_picker = whole.saved.graph.task == "labels"
        _model_picker(graph_key, model.key, model.title, 170 if has_label_picker else 300)
        label_choice.picker(whole.stored.at(epoch), whole.label)
        _score(shown, epoch)
        if (about := st.popover(tr("About this graph"), key="about", on_change="rerun")).open:
            with about:
                graph_card(graph_key, whole.saved.graph)
                if model.run and model.run.assumptions:
                    widgets.text("", lead=tr("Assumed on import"))
                    widgets.bullets(model.run.assumptions)
        if (menu := st.popover(tr("Share"), key="share", on_change="rerun")).open:
            with menu:
                sharing.menu(whole.stored)
        if (menu := st.popover(tr("Export"), key="export", on_change="rerun")).open:
            with menu:
                export_menu.menu(model, epoch)
    if skipped := whole.attention.skipped:
        widgets.text(f"{'; '.join(skipped)}.", lead=tr("Left out of the capture:"), style="quiet")
    if model.whole:
        graph_set.item_bar(model.at(epoch), whole, notice)
    return model


def _score(model: Model, epoch: int | None) -> None:
    measured = model.attention.measured
    score = str(model.run.describe_score()) if model.run else ""
    if measured.score is not None:
        score = f"{tr(measured.metric)}: {measured.score:.4g}"
    lead = "" if epoch is None else tr("At epoch {epoch}:", epoch=epoch)
    widgets.text(score[:1].upper() + score[1:], lead, style="score")


def _fit_view_to(attention: Attention) -> None:
    view = state.view()
    if state.take_new_link():
        layers = attention.softmaxes
        heads = [
            each
            for each in (view["head"], *(view["heads"] or ()), *(view["pair"] or ()))
            if isinstance(each, int)
        ]
        if view["layer"] >= len(layers):
            state.notice(
                tr("This model has no layer {layer}, so this is its last.", layer=view["layer"])
            )
        if max(heads, default=0) >= max(each.heads for each in layers):
            state.notice(
                tr(
                    "This model has no head {heads}, so that part of the link is left out.",
                    heads=max(heads),
                )
            )
    view["layer"] = min(view["layer"], len(attention.softmaxes) - 1)
    view["scope"] = view["scope"] or ("graph" if attention.graph.predicts_graphs else "node")
    if view["head"] != "mean" and view["head"] >= max(each.heads for each in attention.softmaxes):
        view["head"] = 0
    epochs = frame_epochs(attention)
    if view["epoch"] is not None and view["epoch"] not in epochs:
        state.notice(
            tr(
                "This model has no snapshot of epoch {epoch}, so this is the kept one.",
                epoch=view["epoch"],
            )
        )
    if view["epoch"] not in epochs or view["epoch"] == getattr(attention.timeline, "kept", None):
        view["epoch"] = None
    graph, node = attention.graph, view["node"]
    if node not in graph.index_of:
        is_name = graph.names.count(node) == 1
        if node is not None and not is_name:
            state.notice(
                tr("The link's node is not here, or its name fits several, so this is another.")
            )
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


def _offer_training(graph_key: str, setup: Setup | None) -> None:
    entry, graph = CATALOGUE.get(graph_key), state.workspace().graph(graph_key)
    what = (graph, default_recipe(graph)) if graph else setup
    assert what
    card, action = st.columns([2, 3], gap="large")
    with card:
        graph_card(graph_key, graph)
    with action:
        if setup and setup.key != DEFAULT_MODEL:
            words = tr("{words}.", words=changed_settings(setup.changes))
            widgets.text(words, lead=tr("The link's model differs from the default in:"))
        is_ready = entry is None or entry.is_at_hand()
        if not progress.show_failure(graph_key) and entry and is_ready and not entry.is_slow:
            progress.start(graph_key, what)
            if not progress.under_way(graph_key):
                st.rerun()
        if under_way := progress.under_way(graph_key):
            progress.live_training(under_way[-1])
        else:
            widgets.text(
                tr("This model has not been trained yet. The Train page has more settings.")
            )
            label = tr("Train") if is_ready else tr("Download and train")
            st.button(label, type="primary", on_click=progress.start, args=(graph_key, what))


def graph_card(graph_key: str, graph: Graph | None = None) -> None:
    if graph:
        widgets.text(sentence(listed([graph.describe(), *[tr("directed")] * graph.directed])))
    if graph_key in CATALOGUE:
        card = CATALOGUE[graph_key].card
        widgets.text(card.nodes, lead=tr("Nodes:"))
        widgets.text(card.edges, lead=tr("Edges:"))
        widgets.text(card.classes, lead=tr("Target:"))
        widgets.text(card.look_for, lead=tr("Look for:"))
        widgets.text(card.credit, style="quiet")
    if graph and graph.notes:
        widgets.bullets(graph.notes)
