"""The bar above Explore and Compare: which graph and model are on view."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gatviz.analysis.verdicts import model_verdict
from gatviz.core.caching import cached_per_object
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN
from gatviz.datasets.catalogue import CARDS, CATALOGUE, card_of, default_recipe
from gatviz.datasets.setups import DEFAULT_MODEL, Setup
from gatviz.messages import Message, listed, sentence, tr
from gatviz.model.shipped import SHIPPED
from gatviz.server.plans import OwnSetup, Plan
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import SHARED
from gatviz.ui import graph_set, label_choice, model_lookup, progress, sharing, state, widgets
from gatviz.ui.fitting import choose_head, fit_view_to
from gatviz.ui.view_parts import PARTS
from gatviz.ui.wording import capitalised, changed_settings

FIRST_TO_TRAIN = "two-clues"
GRAPH_PICKER_WIDTH = 200
MODEL_PICKER_WIDTH = 300
NARROW_PICKER_WIDTH = 170  # beside the picker of labels
NOTHING_TO_LEARN = Message(
    "This graph has no training examples, so no model can be trained on it. To train on its files,"
    " upload them under Your graph on the Open page."
)

verdict_of = cached_per_object(2, has_words=True)(model_verdict)


def graph_picker(with_finished: bool = False, **options: object) -> str:
    """The select box of graphs. A link can only name what is in it, never a file.

    Shared and shipped models are finished: nothing can be trained on their graphs. A page that has
    no use for them offers another graph, and leaves the view as it is.
    """
    state.read_url()
    progress.collect()
    workspace = state.workspace()
    view = state.view()
    titles = workspace.graph_titles()
    is_shared = view["graph"].startswith(SHARED)
    if is_shared:
        workspace.shared_keys[view["graph"]] = None
    else:
        view["graph"] = model_lookup.graph_of_run(view["run"]) or view["graph"]
    finished = _shared_titles(list(workspace.shared_keys))
    finished |= {name: card_of(name).title for name in SHIPPED}
    if view["graph"] not in titles | finished:
        state.notice(
            tr("That link names a graph that is private or not here, so this is the opening one.")
        )
        state.select(state.opening_graph())
    if with_finished:
        titles = finished | titles
    chosen: str = view["graph"] if view["graph"] in titles else FIRST_TO_TRAIN
    widgets.picker(tr("Graph"), titles, chosen, state.select, "graph", **options)
    return chosen


def _shared_titles(keys: list[str]) -> dict[str, str]:
    title = tr("Shared with you")
    if len(keys) == 1:
        return {keys[0]: title}
    return {key: f"{title} ({number})" for number, key in enumerate(keys, 1)}


def _model_picker(graph_key: str, key: str, title: str, width: int = MODEL_PICKER_WIDTH) -> None:
    def pick(chosen: str) -> None:
        state.select(graph_key)
        state.change_view({"run": chosen})

    titles = model_lookup.titles_on(graph_key) | {key: title}
    widgets.picker(
        tr("Model"), titles, key, pick, "model", label_visibility="collapsed", width=width
    )


def model_bar(with_epoch: bool = False) -> Model | None:
    """The model on view; None, after saying why, while there is none yet."""
    bar = new_bar()
    model = model_on_view(bar)
    if model is None:
        return None
    epoch = state.view()["epoch"] if with_epoch else None
    with bar:
        pickers(model.entire, epoch)
        lead = "" if epoch is None else _at_epoch(model, epoch)
        widgets.text(score_of(model.entire.at(epoch)), lead, style="score")
        menus(model, epoch)
    say_what_is_left_out(model)
    if model.whole:
        graph_set.item_bar(model.at(epoch))
    return model


def new_bar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="bar")


def model_on_view(bar: DeltaGenerator) -> Model | None:
    """It puts the picker of graphs in the bar, and fits the view to the model."""
    with bar:
        graph_key = graph_picker(True, label_visibility="collapsed", width=GRAPH_PICKER_WIDTH)
    view = state.view()
    try:
        found = model_lookup.find(graph_key, view["run"])
    except GatvizError as error:
        _bar_without_model(bar, graph_key)
        _refuse(graph_key, error)
        return None
    if not isinstance(found, Model):
        _bar_without_model(bar, graph_key)
        _offer_training(graph_key, found)
        return None
    view["run"] = None if graph_key.startswith(SHARED) else found.key
    state.remember_selection()

    model = found.for_label(label_choice.chosen(found))
    choose_head(model.attention)
    if model.saved.graph.is_set:
        model = graph_set.chosen_part(model)
    fit_view_to(model.attention)
    return model


def say_what_is_left_out(model: Model) -> None:
    if skipped := model.entire.attention.skipped:
        widgets.text(f"{'; '.join(skipped)}.", lead=tr("Left out of the capture:"), style="quiet")


def _bar_without_model(bar: DeltaGenerator, graph_key: str) -> None:
    # The URL keeps all that the link asked for, to show once there is a model.
    view = state.view()
    asked = [key for key, part in PARTS.items() if view[key] != part.default]
    state.write_url(["graph", *asked])
    if model_lookup.titles_on(graph_key):
        with bar:
            _model_picker(graph_key, "", tr("Choose a model"))


def _refuse(graph_key: str, error: GatvizError) -> None:
    widgets.text(str(error), style="error")
    if state.view()["run"] and not graph_key.startswith(SHARED):
        st.button(tr("Show this graph without that run"), on_click=state.reset, args=("run",))


def pickers(model: Model, epoch: int | None) -> None:
    """Of the model and the label, where there is a choice."""
    has_labels = model.saved.graph.task == "labels"
    width = NARROW_PICKER_WIDTH if has_labels else MODEL_PICKER_WIDTH
    if model.graph_key not in SHIPPED:
        _model_picker(model.graph_key, model.key, model.title, width)
    label_choice.picker(model.stored.at(epoch), model.label)


def _at_epoch(model: Model, epoch: int) -> str:
    if model.attention.time_unit == "step":
        return tr("At step {step}:", step=epoch)
    return tr("At epoch {epoch}:", epoch=epoch)


def score_of(model: Model) -> str:
    measured = model.attention.measured
    if measured.score is not None:
        return capitalised(f"{tr(measured.metric)}: {measured.score:.4g}")
    return capitalised(str(model.run.describe_score())) if model.run else ""


def menus(model: Model, epoch: int | None) -> None:
    """Each is filled only while it is open."""
    about = st.popover(tr("About"), key="about", on_change="rerun")
    if about.open:
        with about:
            graph_card(model.graph_key, model.entire.saved.graph)
            if model.run and model.run.assumptions:
                widgets.text("", lead=tr("Assumed on import"))
                widgets.bullets(model.run.assumptions)
    share = st.popover(tr("Share"), key="share", on_change="rerun")
    if share.open:
        with share:
            sharing.menu(model.stored)
    export = st.popover(tr("Export"), key="export", on_change="rerun")
    if export.open:
        with export:
            from gatviz.ui import export_menu  # which is slow to import

            export_menu.menu(model, epoch)


def _offer_training(graph_key: str, setup: Setup | None) -> None:
    """Without a setup, the graph is the visitor's own."""
    graph = state.workspace().graph(graph_key)
    plan = OwnSetup(graph, default_recipe(graph)) if graph else setup
    assert plan
    card, action = st.columns([2, 3], gap="large")
    with card:
        graph_card(graph_key, graph)
    with action:
        if setup and setup.key != DEFAULT_MODEL:
            words = tr("{words}.", words=changed_settings(setup.changes))
            widgets.text(words, lead=tr("The link's model differs from the default in:"))
        if graph and not len(graph.examples_in(TRAIN)):
            widgets.text(NOTHING_TO_LEARN, style="info")
        else:
            _train_or_ask(graph_key, plan)


def _train_or_ask(graph_key: str, plan: Plan) -> None:
    has_failed = progress.show_failure(graph_key)
    entry = CATALOGUE.get(graph_key)
    starts_unasked = entry is not None and entry.is_at_hand() and not entry.is_slow
    if starts_unasked and not has_failed:
        progress.start(graph_key, plan)
        if not progress.under_way(graph_key):  # it was refused, or was done already
            st.rerun()
    if under_way := progress.under_way(graph_key):
        progress.live_training(under_way[-1])
    else:
        widgets.text(tr("This model has not been trained yet. The Train page has more settings."))
        progress.start_button(train_label(graph_key), graph_key, plan, type="primary")


def train_label(graph_key: str) -> str:
    needs_download = graph_key in CATALOGUE and not CATALOGUE[graph_key].is_at_hand()
    return tr("Download and train") if needs_download else tr("Train")


def graph_card(graph_key: str, graph: Graph | None = None) -> None:
    if graph:
        facts = [graph.describe()]
        if graph.directed:
            facts.append(tr("directed"))
        widgets.text(sentence(listed(facts)))
    if graph_key in CARDS:
        card = card_of(graph_key)
        widgets.text(card.nodes, lead=tr("Nodes:"))
        widgets.text(card.edges, lead=tr("Edges:"))
        widgets.text(card.classes, lead=tr("Target:"))
        widgets.text(card.look_for, lead=tr("Look for:"))
        widgets.text(card.credit, style="quiet")
    if graph and graph.notes:
        widgets.bullets(graph.notes)
