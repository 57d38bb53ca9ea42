"""Tabs that test attention: change it and look, or trace a prediction back."""

from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import streamlit as st

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.task import SPLIT_NAMES
from gatviz.drawing.network import head_title
from gatviz.figures.explanation import effect_texts
from gatviz.messages import language, tr
from gatviz.messages.quoting import some
from gatviz.model.probing.interventions import Intervention, intervene, read_step
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import selection, state, widgets
from gatviz.ui.compare.measurements import view_chart
from gatviz.ui.component import grid_view, viewer

MAX_CUT_CHOICES, MAX_MARKED = 100, 20_000


def interventions(model: Model) -> None:
    run, view = model.run, state.view()
    if not run:
        return _stored_changes(model.whole or model)
    graph, layer = run.graph, view["layer"]
    node = graph.find(view["node"])
    asked = view["changes"] or []
    steps = {code: step for code in asked if (step := read_step(run, code))}
    if len(steps) < len(set(asked)):
        widgets.text(
            tr(
                "Left out changes that this model does not allow: {items}.",
                items=some(set(asked) - set(steps)),
            ),
            style="info",
        )
    head = _controls(run, layer, node, list(steps))
    total = reduce(or_, (step for _, step in steps.values()), Intervention())

    def compute() -> tuple[Attention, Attention]:
        after = intervene(run, total)
        layers = run.attention().layer(layer), after.layer(layer)
        return after, Attention(graph, layers, after.predictions, after.outputs)

    after, both = state.kept("outcome", compute, (run, total, layer))
    done = (
        tr("{words}.", words="; ".join(text for text, _ in steps.values()))
        if steps
        else tr("none yet. The stored run never changes.")
    )
    widgets.text(done, lead=tr("Changes:"))
    numbers, drawing = st.columns([1, 3])
    with numbers:
        flipped = _numbers(model, run, total, after, 0 if graph.predicts_graphs else node)
    with drawing:
        scope, name = "graph", head_title(head)
        if not graph.predicts_graphs:
            scope, name = "node", tr("{name}, head {head}", name=graph.shown.nodes[node], head=head)
        panels = [
            {"layer": side, "head": head, "title": f"{name}: {when}", "scope": scope}
            for side, when in enumerate((tr("before"), tr("after")))
        ]
        whole = {"layer": 1, "head": head, "title": tr("Whole graph after"), "scope": "graph"}
        panels += [] if graph.predicts_graphs else [whole]
        marked = [] if graph.predicts_graphs else [graph.ids[each] for each in flipped[:MAX_MARKED]]
        viewer(
            "outcome",
            both,
            grid_view(),
            ["node"],
            panels=[panels],
            marked=marked,
            unfocused=True,
            controls=["zoom"],
            height=320,
        )


def _stored_changes(model: Model) -> None:
    measured = model.attention.measured
    if measured.score is None or measured.score_if_uniform is None:
        remedy = tr(
            "Capture it with metric=, a function of the model's output, to have every head tested."
        )
        return widgets.needs_weights(tr("Changing attention"), remedy)
    widgets.text(
        tr(
            "{metric} is {score:.4g}, and {uniform:.4g} with every head uniform.",
            metric=tr(measured.metric).capitalize(),
            score=measured.score,
            uniform=measured.score_if_uniform,
        ),
        lead=tr("Changes:"),
    )
    view_chart(model.saved, "changes")


def _controls(run: Run, layer: int, node: int, steps: list[str]) -> int:
    graph, attention = run.graph, run.attention()
    source = attention.layers[min(layer, len(attention.layers) - 1)]
    edges = sorted(source.received(node), key=lambda edge: -source.alpha[edge].max())
    senders = source.senders[edges[:MAX_CUT_CHOICES]].tolist()

    def button(label: str, after: list[str], about: str | None = None) -> None:
        disabled = list(dict.fromkeys(after)) == steps
        st.button(
            label,
            help=about,
            on_click=state.change_view,
            args=({"changes": after},),
            disabled=disabled,
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        head = selection.shown_head(run.attention())
        head = head if isinstance(head, int) else 0
        titles = {each: str(each) for each in range(attention.layer(layer).heads)}
        widgets.picker(
            tr("Head of {layer}", layer=attention.layer_title(layer).lower()),
            titles,
            head,
            lambda new: state.change_view({"head": new}),
            "changed head",
            width=120,
        )
        button(
            tr("Make uniform"),
            [*steps, f"uniform-{layer}-{head}"],
            tr("This head takes a plain average."),
        )
        button(tr("Silence"), [*steps, f"silence-{layer}-{head}"], tr("This head sends nothing."))
        button(
            tr("Make all uniform"),
            [*steps, "uniform"],
            tr("Every head of every layer takes a plain average."),
        )
        sender = widgets.select(
            tr("Edge into the focus from"),
            sorted(senders, key=lambda each: each == node),
            format_func={
                each: tr("itself") if each == node else graph.shown.nodes[each] for each in senders
            }.__getitem__,
            key=f"cut {node} {language.get()}",
            width=200,
        )
        button(
            tr("Cut edge"),
            steps + [f"cut-{sender}-{node}"] * (sender is not None),
            tr("The receiver's other senders share its α, in every layer."),
        )
        button(tr("Undo"), steps[:-1])
        button(tr("Undo all"), [])
    return head


def _numbers(model: Model, run: Run, total: Intervention, after: Attention, example: int) -> Array:
    """Says what changed, and returns the examples whose prediction did."""
    whole, everywhere = run, after
    if model.whole and model.whole.run:
        whole, view = model.whole.run, state.view()
        start = whole.graph.starts[int(view["item"])]
        cut = frozenset(() if view["smiles"] else ((u + start, v + start) for u, v in total.cut))
        everywhere = state.kept(
            "everywhere", lambda: intervene(whole, replace(total, cut=cut)), (whole, total, cut)
        )
    task, graph, outputs = whole.task, whole.graph, np.asarray(everywhere.outputs)
    if not np.isnan(score := task.score(outputs)):
        change = score - whole.test_score
        delta = (
            tr("{change:+.1f} points", change=100 * change)
            if whole.metric == "accuracy"
            else f"{change:+.3g}"
        )
        colour: Any = "normal" if task.sign > 0 else "inverse"
        st.metric(
            tr(
                "Test {metric} ({split})",
                metric=tr(task.score_name),
                split=SPLIT_NAMES[graph.split_kind],
            ),
            task.say_score(score),
            delta if change else None,
            colour,
        )
    before = run.attention()
    (lost,) = effect_texts(
        (run.outputs - np.asarray(after.outputs))[[example], run.outputs[example].argmax()]
    )
    widgets.text(
        tr(
            "was predicted {before} and now {after}. True: {target}. {effect}: {lost}.",
            before=before.say_prediction(example),
            after=after.say_prediction(example),
            target=run.task.say_truth(example),
            effect=str(task.effect_name).capitalize(),
            lost=lost,
        ),
        lead=run.graph.shown.examples[example],
    )
    if graph.task == "number":
        widgets.text(
            tr(
                "Predictions moved by {change:.3g} on average.",
                change=np.abs(outputs - whole.outputs).mean(),
            )
        )
        return np.empty(0, int)
    flipped = np.flatnonzero(
        np.not_equal(np.asarray(everywhere.predictions), whole.predictions)
        .reshape(len(outputs), -1)
        .any(axis=1)
    )
    names = some(graph.shown.examples[each] for each in flipped)
    widgets.text(
        tr("Ringed: {names}", names=names) if names and not graph.predicts_graphs else names,
        lead=tr("{predictions:prediction|predictions} changed.", predictions=len(flipped)),
    )
    return flipped


def why(model: Model) -> None:
    run, attention, node = model.saved, model.attention, state.view()["node"]
    graph = attention.graph
    example = 0 if graph.predicts_graphs else graph.find(node)
    lead = f"{graph.shown.examples[example]}. {attention.verdict_on(example)}"
    lead = lead if attention.is_chain else ""  # nothing below is then about the focus
    widgets.text(
        tr(
            "Attention is not by itself an explanation: it says how much of a message is let"
            " through, not what the message says. Check it against the measured effect."
        ),
        lead,
    )
    if (explained := attention.measured.explained) is not None:
        widgets.text(
            tr(
                "It is the number that explain= picked when the model was captured,"
                " {explained:.4g}.",
                explained=explained,
            ),
            lead=tr("One output was explained, whatever the focus."),
        )
        for column, name in zip(
            st.columns(2, gap="large"), ("effects", "top_effects"), strict=True
        ):
            with column:
                view_chart(run, name)
    left, right = st.columns(2, gap="large")
    with left:
        if attention.is_chain and attention.layers:
            view_chart(run, "attribution", node=node)
        else:
            widgets.text(
                tr(
                    "This model's layers do not each feed the next, so paths through them would"
                    " mislead."
                ),
                style="info",
            )
    with right:
        if model.run:
            view_chart(run, "removal", node=node)
        elif explained is None:
            remedy = tr("Capture it with explain=, which picks one output, to store the effects.")
            widgets.needs_weights(tr("Measuring each edge's effect"), remedy)
