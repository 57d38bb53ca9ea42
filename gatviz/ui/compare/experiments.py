"""Tabs that test attention: change it and look, or trace a prediction back."""

from functools import reduce
from operator import or_

import streamlit as st

from gatviz.attention import Attention
from gatviz.figures.explanation import effect_texts
from gatviz.probing.interventions import Intervention, Outcome, intervene, read_step
from gatviz.training.run import Run
from gatviz.ui import selection, state, widgets
from gatviz.ui.compare.measurements import view_chart
from gatviz.ui.component import grid_view, viewer
from gatviz.ui.workspace import Model
from gatviz.words import count, some

MAX_CUT_CHOICES, MAX_MARKED = 100, 20_000


def interventions(model: Model) -> None:
    run, view = model.run, state.view()
    if not run:
        return widgets.needs_weights("Changing attention")
    graph, layer = run.graph, view["layer"]
    node = graph.find(view["node"])
    asked = view["changes"] or []
    steps = {code: step for code in asked if (step := read_step(run, code))}
    if len(steps) < len(set(asked)):
        widgets.text(
            f"Left out changes that this model does not allow: {some(set(asked) - set(steps))}.",
            style="info",
        )
    head = _controls(run, layer, node, list(steps))
    total = reduce(or_, (step for _, step in steps.values()), Intervention())

    def compute() -> tuple[Outcome, Attention]:
        outcome = intervene(run, total)
        layers = run.attention().layers[layer], outcome.attention.layers[layer]
        return outcome, Attention(graph, layers, outcome.attention.predictions)

    outcome, both = state.kept("outcome", compute, (run, total, layer))
    done = (
        "; ".join(text for text, _ in steps.values()) + "."
        if steps
        else "none yet. The stored run never changes."
    )
    widgets.text(done, lead="Changes:")
    numbers, drawing = st.columns([1, 3])
    with numbers:
        _numbers(run, outcome, node)
    with drawing:
        panels = [
            {
                "layer": 0,
                "head": head,
                "title": f"{graph.names[node]}, head {head}: before",
                "scope": "node",
            },
            {
                "layer": 1,
                "head": head,
                "title": f"{graph.names[node]}, head {head}: after",
                "scope": "node",
            },
            {"layer": 1, "head": head, "title": "Whole graph after", "scope": "graph"},
        ]
        marked = [graph.ids[each] for each in outcome.flipped[:MAX_MARKED]]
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


def _controls(run: Run, layer: int, node: int, steps: list[str]) -> int:
    graph, source = run.graph, run.attention().layers[layer]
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
        titles = {each: str(each) for each in range(source.heads)}
        widgets.picker(
            f"Head of layer {layer}",
            titles,
            head,
            lambda new: state.change_view({"head": new}),
            "changed head",
            width=120,
        )
        button(
            "Make uniform", [*steps, f"uniform-{layer}-{head}"], "This head takes a plain average."
        )
        button("Silence", [*steps, f"silence-{layer}-{head}"], "This head sends nothing.")
        button(
            "Make all uniform",
            [*steps, "uniform"],
            "Every head of every layer takes a plain average.",
        )
        sender = st.selectbox(
            "Edge into the focus from",
            sorted(senders, key=lambda each: each == node),
            format_func=lambda each: "itself" if each == node else graph.names[each],
            key=f"cut {node}",
            width=200,
        )
        button(
            "Cut edge",
            steps + [f"cut-{sender}-{node}"] * (sender is not None),
            "The receiver's other senders share its α, in every layer.",
        )
        button("Undo", steps[:-1])
        button("Undo all", [])
    return head


def _numbers(run: Run, outcome: Outcome, node: int) -> None:
    graph, change = run.graph, 100 * (outcome.test_accuracy - run.test_accuracy)
    if change == change:  # not NaN: there are test nodes
        st.metric(
            "Test accuracy",
            f"{outcome.test_accuracy:.1%}",
            f"{change:+.1f} points" if change else None,
        )
    before, after = (
        f"{graph.class_names[row.argmax()]} ({row.max():.1%})"
        for row in (run.probabilities[node], outcome.probabilities[node])
    )
    (lost,) = effect_texts(
        (run.probabilities - outcome.probabilities)[[node], run.predictions[node]]
    )
    truth = graph.class_name(graph.labels[node])
    widgets.text(
        f"was predicted {before} and now {after}. Its true class is {truth}."
        f" Probability lost: {lost}.",
        lead=graph.names[node],
    )
    flipped = (
        f"Ringed: {some(graph.names[each] for each in outcome.flipped)}"
        if len(outcome.flipped)
        else ""
    )
    widgets.text(flipped, lead=f"{count(len(outcome.flipped), 'prediction')} changed.")


def why(model: Model) -> None:
    run, attention, node = model.saved, model.attention, state.view()["node"]
    graph = attention.graph
    lead = ""
    if attention.predictions is not None:
        at = graph.find(node)
        sure = f" with probability {model.run.probabilities[at].max():.1%}" if model.run else ""
        lead = (
            f"{graph.names[at]} is predicted {graph.class_name(attention.predictions[at])}{sure}."
            f" Its true class is {graph.class_name(graph.labels[at])}."
        )
    widgets.text(
        "Attention is not by itself an explanation: it says how much of a message is let through,"
        " not what the message says. Check it against the measured effect.",
        lead,
    )
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(run, "attribution", node=node)
    with right:
        if model.run:
            view_chart(run, "removal", node=node)
        else:
            widgets.needs_weights("Measuring each edge's effect")
