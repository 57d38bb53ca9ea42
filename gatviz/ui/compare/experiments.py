"""Tabs that test attention: change it and look, or trace a prediction back."""

import streamlit as st

from gatviz.analysis.interventions import Intervention, Outcome, all_uniform, intervene
from gatviz.attention import Attention
from gatviz.training.run import Run
from gatviz.training.runfile import attention_of
from gatviz.ui import state, widgets
from gatviz.ui.compare.measurements import view_chart
from gatviz.ui.component import viewer
from gatviz.ui.workspace import Model
from gatviz.words import count, some

MAX_CUT_CHOICES, MAX_MARKED = 100, 20_000
Step = tuple[str, Intervention]


def interventions(model: Model) -> None:
    run = model.saved
    if not isinstance(run, Run):
        return widgets.needs_weights("Changing attention")
    view = state.view()
    graph, layer = run.graph, view["layer"]
    node = graph.find(view["node"])
    steps: list[Step] = state.kept("steps", list, run)
    head = _controls(run, layer, node, steps)
    total = Intervention()
    for _, step in steps:
        total |= step

    def compute() -> tuple[Outcome, Attention]:
        outcome = intervene(run, total)
        layers = run.attention().layers[layer], outcome.attention.layers[layer]
        return outcome, Attention(graph, layers, outcome.attention.predictions)

    outcome, both = state.kept("outcome", compute, (run, total, layer))
    done = (
        "; ".join(text for text, _ in steps) + "."
        if steps
        else "none yet. The stored run never changes."
    )
    widgets.text(done, lead="Changes:")
    numbers, drawing = st.columns([1, 3])
    with numbers:
        _numbers(run, outcome, node)
    with drawing:
        panels = [
            {"layer": 0, "head": head, "title": f"Head {head} before", "scope": "node"},
            {"layer": 1, "head": head, "title": f"Head {head} after", "scope": "node"},
            {"layer": 1, "head": head, "title": "Whole graph after", "scope": "graph"},
        ]
        marked = [graph.ids[each] for each in outcome.flipped[:MAX_MARKED]]
        viewer(
            "outcome",
            both,
            {"mode": "grid", "node": view["node"]},
            ["node"],
            panels=[panels],
            marked=marked,
            unfocused=True,
            controls=["zoom", "display"],
            height="320px",
        )


def _controls(run: Run, layer: int, node: int, steps: list[Step]) -> int:
    graph, source = run.graph, run.attention().layers[layer]
    edges = sorted(source.received(node), key=lambda edge: -source.alpha[edge].max())
    senders = [
        int(source.senders[edge])
        for edge in edges[:MAX_CUT_CHOICES]
        if source.senders[edge] != node
    ]

    def undo() -> None:
        del steps[-1:]

    def button(label: str, step: Step, about: str, disabled: bool = False) -> None:
        st.button(
            label,
            help=about,
            on_click=steps.append,
            args=(step,),
            disabled=disabled or step in steps,
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        head = st.selectbox(
            f"Head of layer {layer}", range(source.heads), key="changed head", width=120
        )
        chosen, name = frozenset({(layer, head)}), f"head {head} of layer {layer}"
        button(
            "Make uniform",
            (f"{name} made uniform", Intervention(uniform=chosen)),
            "This head takes a plain average.",
        )
        button(
            "Silence",
            (f"{name} silenced", Intervention(silenced=chosen)),
            "This head sends nothing.",
        )
        button(
            "Make all uniform",
            ("all heads made uniform", all_uniform(run)),
            "Every head of every layer takes a plain average.",
        )
        sender = st.selectbox(
            "Edge into the focus from",
            senders,
            format_func=graph.names.__getitem__,
            key=f"cut {node}",
            width=200,
        )
        cut = (
            f"{graph.names[sender or 0]} → {graph.names[node]} cut",
            Intervention(cut=frozenset({(sender or 0, node)})),
        )
        button(
            "Cut edge", cut, "Remove this direction of the edge from every layer.", sender is None
        )
        st.button("Undo", on_click=undo, disabled=not steps)
        st.button("Undo all", on_click=steps.clear, disabled=not steps)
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
        f"{graph.class_names[row.argmax()]} ({row.max():.0%})"
        for row in (run.probabilities[node], outcome.probabilities[node])
    )
    truth = graph.class_name(graph.labels[node])
    widgets.text(
        f"was predicted {before} and now {after}. Its true class is {truth}.",
        lead=graph.names[node],
    )
    flipped = (
        f"They are ringed: {some(graph.names[each] for each in outcome.flipped)}"
        if len(outcome.flipped)
        else ""
    )
    widgets.text(flipped, lead=f"{count(len(outcome.flipped), 'prediction')} changed.")


def why(model: Model) -> None:
    run, node = model.saved, state.view()["node"]
    attention = attention_of(run)
    graph = attention.graph
    lead = ""
    if attention.predictions is not None:
        at = graph.find(node)
        lead = f"{graph.names[at]} is predicted {graph.class_name(attention.predictions[at])}."
    widgets.text(
        "Attention is not by itself an explanation: it says how much of a message is let through,"
        " not what the message says. Check it against the measured effect.",
        lead,
    )
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(
            run,
            "attribution",
            "Where its input came from.",
            "An edge's width is the attention that flows along it to this node, through all layers"
            " (GAtt).",
            node=node,
        )
    with right:
        if isinstance(run, Run):
            view_chart(
                run,
                "removal",
                "What removing each top edge does.",
                "A positive bar means the prediction leans on that edge; a negative one, that the"
                " edge argues against it.",
                node=node,
            )
        else:
            widgets.needs_weights("Measuring each edge's effect")
