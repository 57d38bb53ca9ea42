"""Train: choose settings, watch the curves, and keep the runs."""

import streamlit as st

from gatviz.figures.charts import training_curves
from gatviz.model.recipe import Recipe
from gatviz.model.spec import ATTENTION_KINDS
from gatviz.ui import progress, run_list, selection, state, train_form, widgets
from gatviz.ui.model import Model
from gatviz.words import count


def render() -> None:
    form, results = st.columns([5, 6], gap="large")
    with form:
        first, second = st.columns(2)
        with first:
            graph_key = selection.graph_picker()
        state.take_new_link()
        shown = _shown(graph_key)
        recipe = train_form.form(graph_key, shown, second)
    with results:
        progress.show_failure(graph_key)
        if under_way := progress.under_way():
            for pending in under_way:
                progress.live_training(pending, with_curves=pending is under_way[-1])
        elif shown:
            _finished(shown)
        elif recipe:
            _planned(graph_key, recipe)
        st.page_link(st.session_state.pages["open"], label="Open a saved run")
    run_list.table()
    state.write_url(["graph", "run"])


def _shown(graph_key: str) -> Model | None:
    workspace, key = state.workspace(), state.view()["run"]
    runs = workspace.runs_on(graph_key)
    if workspace.opening and key == workspace.opening.key:
        return workspace.opening
    item = runs.get(key) if key else next(reversed(runs.values()), None)
    return workspace.model(item) if item else None


def _planned(graph_key: str, recipe: Recipe) -> None:
    workspace = state.workspace()
    ending = f", or until {count(recipe.patience, 'epoch')} bring no improvement" * bool(
        recipe.patience
    )
    widgets.text(
        f"{ATTENTION_KINDS[recipe.attention]} attention, with {count(recipe.layers, 'layer')} and"
        f" {count(recipe.heads, 'head')} of {count(recipe.width, 'feature')}, on"
        f" {workspace.graph_titles()[graph_key]}, for {count(recipe.epochs, 'epoch')}{ending}.",
        lead="Ready to train:",
    )
    selection.graph_card(graph_key, workspace.graph(graph_key))
    widgets.text(
        "Press Train. The curves appear here, and you can leave the page while it runs.",
        style="info",
    )


def _finished(model: Model) -> None:
    run = model.run
    score = f"; {run.describe_score()}" if run else ""
    widgets.text(f"on {model.saved.graph.name}{score}.", lead=model.title)
    widgets.text(selection.verdict_of(model.attention))
    with st.container(horizontal=True):
        if st.button("Explore this run", type="primary"):
            state.select(model.graph_key, model)
            state.go_to("explore")
        selection.run_download(model, "download shown")
    if run and run.epochs:
        kept = (
            f"{count(run.epochs, 'epoch')} in {run.seconds:.1f} s; the weights of epoch"
            f" {run.best_epoch:,} were kept."
        )
        widgets.chart(
            training_curves(run.history, run.task.score_name, run.best_epoch),
            f"{kept} {progress.CURVES_HELP}",
            "curves",
        )
