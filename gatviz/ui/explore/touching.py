"""Cutting an edge or making a head uniform on the drawing itself, and what comes of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.task import SPLIT_NAMES
from gatviz.messages import listed, tr
from gatviz.messages.quoting import some
from gatviz.model.shipped import SHIPPED
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.wording import capitalised

if TYPE_CHECKING:
    from gatviz.model.probing.interventions import Intervention

MAX_RINGED = 300
LAST_STEPS_NAMED = 2
NOTICEABLE = 0.05  # of the targets' deviation: a number that moves this far has changed


@dataclass(frozen=True)
class Outcome:
    after: Attention
    done: str
    followed: str  # what became of the predictions
    score: str
    marks: dict[str, Any]  # options of the viewer


def toucher(model: Model) -> Callable[[dict[str, Any]], None] | None:
    """What to do with a click on an edge or a head. A second click takes the change back."""
    if model.run is None:
        return None
    graph = model.saved.graph

    def touch(asked: dict[str, Any]) -> None:
        if "cut" in asked:
            sender, receiver = (graph.index_of.get(str(end)) for end in asked["cut"])
            step = f"cut-{sender}-{receiver}"
        else:
            step = "uniform-{}-{}".format(*asked["uniform"])
        steps = _steps()
        others = [each for each in steps if each != step]
        state.change_view({"changes": others if step in steps else [*steps, step]})

    return touch


def _steps() -> list[str]:
    return state.view()["changes"] or []


def outcome_on_view(model: Model) -> Outcome | None:
    """None if nothing is changed. Steps that this model does not have are dropped."""
    run = model.run
    if run is None or not _steps():
        return None
    from gatviz.model.probing.interventions import Intervention, read_step  # which needs torch

    known = {step: found for step in _steps() if (found := read_step(run, step))}
    state.change_view({"changes": list(known)})
    if not known:
        return None
    words = [said for said, _ in known.values()]
    change = Intervention()
    for _, step in known.values():
        change |= step
    after = _after(run, change)
    changed = _changed_examples(run, after)
    ids = run.graph.ids
    marks = {
        "cut": [[ids[sender], ids[receiver]] for sender, receiver in sorted(change.cut)],
        "levelled": sorted(change.uniform),
        "marked": [] if run.graph.predicts_graphs else [ids[at] for at in changed[:MAX_RINGED]],
    }
    followed = _say_predictions(run, after, changed)
    return Outcome(after, _say_steps(words), followed, _say_score(model, change, after), marks)


@cached_per_object(8)
def _after(run: Run, change: "Intervention") -> Attention:
    return run.observe(edit=change)


def _changed_examples(run: Run, after: Attention) -> Array:
    from gatviz.analysis.consequences import changed_predictions  # which needs torch

    if run.graph.task != "number":
        return changed_predictions(run, after)
    moved = np.abs(np.asarray(after.outputs) - run.outputs)[:, 0]
    return np.flatnonzero(moved > NOTICEABLE * run.spec.target_scale)


def _say_steps(words: list[str]) -> str:
    named = words[-LAST_STEPS_NAMED:]
    if len(words) > len(named):
        named.append(tr("and {count} more", count=len(words) - len(named)))
    return tr("Changed: {steps}.", steps=listed(named))


def _say_predictions(run: Run, after: Attention, changed: Array) -> str:
    graph = run.graph
    example = int(graph.example_of[graph.find(state.view()["node"])])
    own = tr(
        "{name}: {before} → {after}.",
        name=graph.shown.examples[example],
        before=run.attention().say_prediction(example),
        after=after.say_prediction(example),
    )
    if graph.predicts_graphs:
        return own
    if not len(changed):
        return f"{own} {tr('No prediction changed.')}"
    names = some((graph.shown.examples[each] for each in changed), 3)
    ringed = tr(
        "{count:prediction|predictions} changed, ringed: {names}.", count=len(changed), names=names
    )
    return f"{own} {ringed}"


def _say_score(model: Model, change: "Intervention", after: Attention) -> str:
    """Of the whole set, if this is one graph of it."""
    run = model.entire.run
    assert run is not None
    if np.isnan(run.test_score):
        return ""
    if model.whole:
        after = _after(run, change.in_set(run.graph, state.item_on_view()))
    task = run.task
    if model.graph_key in SHIPPED:
        examples = run.graph.count_graphs(run.graph.num_graphs)
        what = tr(
            "{metric} on these {examples}, model-labelled",
            metric=tr(task.score_name),
            examples=examples,
        )
    elif run.trained_on:
        what = tr("{metric} on this graph", metric=tr(task.score_name))
    else:
        split = SPLIT_NAMES[run.graph.split_kind]
        what = tr("Test {metric} ({split})", metric=tr(task.score_name), split=split)
    before = task.say_score(run.test_score)
    return (
        f"{capitalised(what)}: {before} → {task.say_score(task.score(np.asarray(after.outputs)))}"
    )


def say(outcome: Outcome) -> None:
    widgets.text(outcome.followed, lead=outcome.done)
    steps = _steps()
    st.button(tr("Undo"), on_click=state.change_view, args=({"changes": steps[:-1]},))
    if len(steps) > 1:
        st.button(tr("Undo all"), on_click=state.reset, args=("changes",))
