"""The tab that changes attention and shows what follows."""

from dataclasses import replace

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
from gatviz.ui import state, widgets
from gatviz.ui.compare.charts import view_chart
from gatviz.ui.component import grid_view, viewer
from gatviz.ui.fitting import single_head

MAX_CUT_CHOICES = 100
MAX_RINGED = 20_000
BEFORE, AFTER = range(2)  # the layers of the attention that is drawn


def interventions(model: Model) -> None:
    run = model.run
    if run is None:
        _stored_changes(model.entire)
        return
    view = state.view()
    layer = view["layer"]
    node = run.graph.find(view["node"])
    steps, total = _read_steps(run, view["changes"] or [])
    head = single_head(run.attention())
    _controls(run.attention(), layer, head, node, list(steps))
    if steps:
        done = tr("{words}.", words="; ".join(steps.values()))
    else:
        done = tr("none yet. The stored run never changes.")
    widgets.text(done, lead=tr("Changes:"))

    after, both = state.kept("outcome", lambda: _outcome(run, total, layer), (run, total, layer))
    whole = run
    whole_after = after
    if model.whole and model.whole.run:
        whole = model.whole.run
        whole_after = _on_whole_set(whole, total)
    flipped = _flipped(whole, whole_after)
    numbers, drawing = st.columns([1, 3])
    with numbers:
        _test_score(whole, whole_after)
        _effect_on(run, after, example=int(run.graph.example_of[node]))
        _effect_on_all(whole, whole_after, flipped)
    with drawing:
        _before_and_after(both, node, head, flipped)


def _read_steps(run: Run, codes: list[str]) -> tuple[dict[str, str], Intervention]:
    """The words of each step that this model allows, by its code, and all of them as one."""
    words = {}
    total = Intervention()
    for code in codes:
        if step := read_step(run, code):
            words[code], intervention = step
            total |= intervention
    if left_out := set(codes) - set(words):
        widgets.text(
            tr(
                "Left out {count:change|changes} that this model does not allow.",
                count=len(left_out),
            ),
            style="info",
        )
    return words, total


def _outcome(run: Run, total: Intervention, layer: int) -> tuple[Attention, Attention]:
    """The attention after the changes, and one that has this layer BEFORE and AFTER them."""
    after = intervene(run, total)
    layers = run.attention().layer(layer), after.layer(layer)
    return after, Attention(run.graph, layers, after.predictions, after.outputs)


def _on_whole_set(whole: Run, total: Intervention) -> Attention:
    """The cuts number the nodes of the graph on view. A typed molecule is not in the set."""
    item = state.item_on_view()
    cut = set()
    if item is not None:
        start = whole.graph.starts[item]
        cut = {(sender + start, receiver + start) for sender, receiver in total.cut}
    in_set = replace(total, cut=frozenset(cut))
    return state.kept("everywhere", lambda: intervene(whole, in_set), (whole, in_set))


def _stored_changes(model: Model) -> None:
    measured = model.attention.measured
    if measured.score is None or measured.score_if_uniform is None:
        remedy = tr(
            "Capture it with metric=, a function of the model's output, to have every head tested."
        )
        widgets.needs_weights(tr("Changing attention"), remedy)
        return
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


def _controls(attention: Attention, layer: int, head: int, node: int, steps: list[str]) -> None:
    def button(label: str, new_steps: list[str], about: str | None = None) -> None:
        st.button(
            label,
            help=about,
            on_click=state.change_view,
            args=({"changes": new_steps},),
            disabled=set(new_steps) == set(steps),
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.picker(
            tr("Head of {layer}", layer=attention.layer_title(layer).lower()),
            {each: str(each) for each in range(attention.layer(layer).heads)},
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
            _sender_titles(attention, layer, node),
            key=f"cut {node} {language.get()}",
            width=200,
        )
        button(
            tr("Cut edge"),
            steps if sender is None else [*steps, f"cut-{sender}-{node}"],
            tr("The receiver's other senders share its α, in every layer."),
        )
        button(tr("Undo"), steps[:-1])
        button(tr("Undo all"), [])


def _sender_titles(attention: Attention, layer: int, node: int) -> dict[int, str]:
    """The strongest first, and the node itself last."""
    source = attention.layers[min(layer, len(attention.layers) - 1)]
    edges = sorted(source.received(node), key=lambda edge: -source.alpha[edge].max())
    senders = source.senders[edges[:MAX_CUT_CHOICES]].tolist()
    titles = {sender: attention.graph.shown.nodes[sender] for sender in senders if sender != node}
    if node in senders:
        titles[node] = tr("itself")
    return titles


def _flipped(run: Run, after: Attention) -> Array:
    """The examples whose prediction has changed. A number is not said to flip."""
    if run.graph.task == "number":
        return np.empty(0, int)
    differs = np.asarray(after.predictions) != run.predictions
    by_example = differs.reshape(len(differs), -1)  # with a column for each yes/no label
    return np.flatnonzero(by_example.any(axis=1))


def _test_score(run: Run, after: Attention) -> None:
    task = run.task
    score = task.score(np.asarray(after.outputs))
    if np.isnan(score):
        return
    change = score - run.test_score
    if run.metric == "accuracy":
        change = round(100 * change, 1)
        change_text = tr("{change:+.1f} points", change=change)
    else:
        change_text = f"{change:+.3g}"
    split = SPLIT_NAMES[run.graph.split_kind]
    st.metric(
        tr("Test {metric} ({split})", metric=tr(task.score_name), split=split),
        task.say_score(score),
        delta=change_text if change else None,
        delta_color="normal" if task.sign > 0 else "inverse",
    )


def _effect_on(run: Run, after: Attention, example: int) -> None:
    likeliest = run.outputs[example].argmax()
    lost = run.outputs[example, likeliest] - np.asarray(after.outputs)[example, likeliest]
    (lost_text,) = effect_texts(np.array([lost]))
    widgets.text(
        tr(
            "was predicted {before} and now {after}. True: {target}. {effect}: {lost}.",
            before=run.attention().say_prediction(example),
            after=after.say_prediction(example),
            target=run.task.say_truth(example),
            effect=str(run.task.effect_name).capitalize(),
            lost=lost_text,
        ),
        lead=run.graph.shown.examples[example],
    )


def _effect_on_all(run: Run, after: Attention, flipped: Array) -> None:
    graph = run.graph
    if graph.task == "number":
        moved = np.abs(np.asarray(after.outputs) - run.outputs).mean()
        widgets.text(tr("Predictions moved by {change:.3g} on average.", change=moved))
        return
    names = some(graph.shown.examples[each] for each in flipped)
    if names and not graph.predicts_graphs:
        names = tr("Ringed: {names}", names=names)
    lead = tr("{predictions:prediction|predictions} changed.", predictions=len(flipped))
    widgets.text(names, lead)


def _before_and_after(both: Attention, node: int, head: int, flipped: Array) -> None:
    graph = both.graph

    def panel(layer: int, title: str, scope: str) -> dict[str, object]:
        return {"layer": layer, "head": head, "title": title, "scope": scope}

    if graph.predicts_graphs:
        name = head_title(head)
        scope = "graph"
    else:
        name = tr("{name}, head {head}", name=graph.shown.nodes[node], head=head)
        scope = "node"
    panels = [
        panel(BEFORE, f"{name}: {tr('before')}", scope),
        panel(AFTER, f"{name}: {tr('after')}", scope),
    ]
    ringed = []
    if not graph.predicts_graphs:
        panels.append(panel(AFTER, tr("Whole graph after"), "graph"))
        ringed = [graph.ids[each] for each in flipped[:MAX_RINGED]]
    viewer(
        "outcome",
        both,
        grid_view(),
        follows=["node"],
        panels=[panels],
        marked=ringed,
        unfocused=True,
        controls=["zoom"],
        height=320,
    )
