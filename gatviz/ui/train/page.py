"""Train: choose settings, watch the curves, and keep the runs."""

import streamlit as st

from gatviz.core.recipe import Recipe
from gatviz.core.spec import ATTENTION_KINDS
from gatviz.figures.charts import training_curves
from gatviz.messages import sentence, tr
from gatviz.server.viewed_model import Model
from gatviz.ui import export_menu, label_choice, progress, selection, state, widgets
from gatviz.ui.train import run_list
from gatviz.ui.train.form import settings_form


def render() -> None:
    # The table comes whatever happens above it, since it has the button that deletes a damaged run.
    with widgets.errors_shown():
        _form_and_results()
    run_list.table()
    state.write_url(["graph", "run"])


def _form_and_results() -> None:
    form, results = st.columns([5, 6], gap="large")
    with form:
        for_graph, for_preset = st.columns(2)
        with for_graph:
            graph_key = selection.graph_picker()
    state.take_new_link()
    shown = None
    with results, widgets.errors_shown():
        shown = _shown(graph_key)
    with form:
        recipe = settings_form(graph_key, shown, for_preset)
    with results:
        progress.show_failure(graph_key)
        if under_way := progress.under_way():
            for pending in under_way:
                progress.live_training(pending, with_curves=pending is under_way[-1])
        elif shown:
            _finished(shown)
        elif recipe:
            _planned(graph_key, recipe)
        st.page_link(st.session_state.pages["open"], label=tr("Open a saved run"))


def _shown(graph_key: str) -> Model | None:
    """The run on view, or else the newest on this graph."""
    workspace = state.workspace()
    key = state.view()["run"]
    runs = workspace.runs_on(graph_key)
    if workspace.opening and key == workspace.opening.key:
        return workspace.opening
    item = runs.get(key) if key else next(reversed(runs.values()), None)
    return workspace.model(item) if item else None


def _planned(graph_key: str, recipe: Recipe) -> None:
    workspace = state.workspace()
    plan = tr(
        "{kind} attention, with {layers:layer|layers} and {heads:head|heads} of"
        " {width:feature|features}, on {graph}, for {epochs:epoch|epochs}",
        kind=tr(ATTENTION_KINDS[recipe.attention]),
        graph=workspace.graph_titles()[graph_key],
        layers=recipe.layers,
        heads=recipe.heads,
        width=recipe.width,
        epochs=recipe.epochs,
    )
    if recipe.patience:
        plan = tr(
            "{plan}, or until {count:epoch|epochs} bring no improvement",
            plan=plan,
            count=recipe.patience,
        )
    widgets.text(sentence(plan), lead=tr("Ready to train:"))
    selection.graph_card(graph_key, workspace.graph(graph_key))
    widgets.text(
        tr("Press Train. The curves appear here, and you can leave the page while it runs."),
        style="info",
    )


def _finished(model: Model) -> None:
    run = model.run
    graph_name = state.workspace().graph_name(model.graph_key, model.saved.graph.shown.title)
    place = tr("on {graph}", graph=graph_name)
    if run and run.trained_on:  # which its title has just named
        place = tr("and run on {graph}", graph=graph_name)
    if run:
        place = tr("{first}; {second}", first=place, second=run.describe_score())
    widgets.text(tr("{words}.", words=place), lead=model.title)
    widgets.text(selection.verdict_of(model.attention))
    if scores := label_choice.scores(model):
        widgets.table([tr("Label"), tr("Test {metric}", metric=tr("ROC AUC"))], scores.items())
    with st.container(horizontal=True):
        if st.button(tr("Explore this run"), type="primary"):
            state.select(model.graph_key, model)
            state.go_to("explore")
        export_menu.run_download(model, "download shown")
    if run and run.epochs:
        kept = tr(
            "{epochs:epoch|epochs} in {seconds:.1f} s; the weights of epoch {best_epoch:,} were"
            " kept.",
            epochs=run.epochs,
            seconds=run.seconds,
            best_epoch=run.best_epoch,
        )
        widgets.chart(
            training_curves(run.history, run.history_task.score_name, run.best_epoch),
            f"{kept} {progress.CURVES_HELP}",
            "curves",
        )
