"""Does attention help? The model and its twins on five seeds."""

from functools import partial

import streamlit as st

from gatviz.analysis import seeds
from gatviz.analysis.verdicts import head_verdicts
from gatviz.core.recipe import Recipe
from gatviz.core.spec import ATTENTION_KINDS, FIXED_KINDS
from gatviz.core.task import Task
from gatviz.figures.seeds import seed_dots
from gatviz.messages import language as message_language
from gatviz.messages import tr
from gatviz.model.training.run import Run
from gatviz.server import shared_training
from gatviz.server.seed_study import SEEDS, SeedStudy, recipes_around
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import SHARED, StudyKey
from gatviz.ui import language, state, widgets
from gatviz.ui.compare import evidence
from gatviz.ui.compare.charts import answer

POLL_SECONDS = 1
MAX_HABITS = 4


def does_attention_help(model: Model) -> None:
    run = model.stored.run
    question = tr("Does attention help?")
    if why_not := _why_not(model.stored):
        widgets.text(why_not, lead=question, link=evidence.full_dataset(model))
        return
    assert run and run.recipe
    key = StudyKey(run.graph.fingerprint, recipes_around(run.recipe))
    study = state.workspace().studies.get(key)
    about = tr(
        "One run can be luck, so these settings are trained as GAT, GATv2, uniform and GCN on seeds"
        " {first} to {last}.",
        first=key.recipes[0].seed,
        last=key.recipes[-1].seed,
    )
    if study is None or not study.is_complete:
        widgets.text(about, lead=question)
    if study is None:
        _start_button(tr("Train on five seeds"), key, run)
    elif study.is_running:
        _live(study, run.task)
    elif study.is_complete:
        _findings(study, model.stored, run, run.recipe)
        if study.failures:
            _start_button(tr("Try the failed runs again"), key, run)
    else:
        _unfinished(study)
        _start_button(tr("Train the rest"), key, run)
        _dots(study, run.task)


def _why_not(model: Model) -> str:
    """Why this model cannot be trained again, or "" if it can."""
    if model.run is None:
        return tr(
            "Captured attention has no model to train again. Train your own with and without"
            " attention on several seeds, or train one of gatviz's on the Train page."
        )
    if trained_on := model.run.trained_on:
        return tr(
            "That takes training again, and this model was trained on {name}, not on what is shown"
            " here.",
            name=trained_on.name,
        )
    if model.run.recipe is None:
        return tr(
            "An imported model does not say how it was trained, so it cannot be trained again."
            " Train one like it on the Train page, and ask there."
        )
    if model.graph_key.startswith(SHARED):
        return tr("A shared run is read-only. Download it under Export, and open it to ask this.")
    return "" if evidence.has_score(model) else evidence.why_no_score(model)


def _start_button(label: str, key: StudyKey, run: Run) -> None:
    about = tr(
        "You can leave the page meanwhile. The runs are not saved, and take none of your space."
        " This stops any such comparison of yours that is under way."
    )
    if not st.button(label, help=about):
        return
    workspace = state.workspace()
    workspace.begin_study(key, partial(shared_training.seed_ticket, run.graph, workspace.owner))
    st.rerun()


@st.fragment(run_every=POLL_SECONDS)
def _live(study: SeedStudy, task: Task) -> None:
    language.resume()
    if not study.is_running:
        st.rerun()
    ticket = study.ticket
    total = len(study.recipes)
    status = tr("{done} of {total} runs trained", done=study.ended, total=total)
    if ticket and (place := ticket.place()):
        waiting = tr("Waiting: number {place} in the queue", place=place)
        status = tr("{first}; {second}", first=status, second=waiting)
    elif ticket:
        status = tr("{first}; {second}", first=status, second=str(ticket.job.status))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(study.ended / total, status)
        if st.button(tr("Stop"), key="stop seeds", disabled=study.wants_stop):
            study.stop()
    _dots(study, task)


def _unfinished(study: SeedStudy) -> None:
    if study.refusal:
        widgets.text(study.refusal, style="error")
    words = tr(
        "Stopped after {done} of {total} runs. The verdict needs them all.",
        done=study.ended,
        total=len(study.recipes),
    )
    widgets.text(words, style="info")


def _scores(study: SeedStudy) -> dict[str, dict[int, float]]:
    """By kind and seed."""
    return {
        kind: {seed: result.score for seed, result in study.of_kind(kind).items()}
        for kind in ATTENTION_KINDS
    }


def _dots(study: SeedStudy, task: Task) -> None:
    first = study.recipes[0].seed
    figure = seed_dots(_scores(study), range(first, first + SEEDS), task)
    widgets.chart(figure, "", "seed dots", has_toolbar=False)


def _findings(study: SeedStudy, model: Model, run: Run, recipe: Recipe) -> None:
    is_fixed = recipe.attention in FIXED_KINDS
    kind = "gat" if is_fixed else recipe.attention  # the question is about attention
    scores = {each: list(by_seed.values()) for each, by_seed in _scores(study).items()}
    verdict = seeds.judge(scores, kind, run.task)
    answer(seeds.say_verdict(verdict))
    _dots(study, run.task)
    widgets.bullets(seeds.say_comparison(each, run.task) for each in verdict.against)
    about = tr("Each dot is one seed. The intervals cover other seeds, not another test set.")
    widgets.text(f"{evidence.measured_on(model)} {about}", style="quiet")
    if study.failures:
        failed = tr(
            "Left out, because training failed: {count:run|runs}. {why}",
            count=len(study.failures),
            why=str(next(iter(study.failures.values()))),
        )
        widgets.text(failed, style="error")
    if not is_fixed:
        depends_on = run, len(study.results), message_language.get()
        widgets.bullets(state.kept("habits", lambda: _habits(study, run, recipe), depends_on))


def _habits(study: SeedStudy, run: Run, recipe: Recipe) -> list[str]:
    """A sentence for each of the run's first-layer heads that has one; the steadiest first."""
    by_seed = study.of_kind(recipe.attention)
    others = [result for seed, result in by_seed.items() if seed != recipe.seed]
    if not others:
        return []
    own, *of_others = seeds.first_layers(run.graph, [seeds.SeedResult.of(run), *others])
    habits = sorted(seeds.habits(own, of_others), key=lambda habit: -habit.seeds)
    if not habits:
        return [
            tr("Every head of layer 0 is nearly uniform, so none has a habit that could recur.")
        ]
    what_it_does = head_verdicts(run.graph, run.attention().layers[0])
    return [
        tr(
            "Head {head} of layer 0 {does}. {recurrence}",
            head=habit.head,
            does=what_it_does[habit.head],
            recurrence=seeds.say_recurrence(habit),
        )
        for habit in habits[:MAX_HABITS]
    ]
