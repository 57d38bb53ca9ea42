"""The tab that changes attention and shows what follows."""

from typing import NamedTuple

import numpy as np

from gatviz.analysis.conclusions import captured_reliance_verdict
from gatviz.analysis.consequences import changed_predictions, what_followed, what_it_did_to
from gatviz.core.attention import Attention
from gatviz.messages import tr
from gatviz.messages.quoting import some
from gatviz.model.probing.interventions import Intervention, intervene, read_step
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare import evidence
from gatviz.ui.compare.changing import controls
from gatviz.ui.compare.charts import answer, view_chart
from gatviz.ui.component import grid_view, viewer
from gatviz.ui.fitting import single_head

MAX_RINGED = 20_000
BEFORE, AFTER = range(2)  # the layers of the attention that is drawn


class _Step(NamedTuple):
    words: str
    intervention: Intervention


class _Place(NamedTuple):
    """Where a change is drawn."""

    layer: int
    head: int
    node: int
    direction: str


def interventions(model: Model) -> None:
    run = model.run
    whole = model.entire.run
    if run is None or whole is None:
        _stored_changes(model.entire)
        return
    view = state.view()
    focus = run.graph.find(view["node"])
    steps = _read_steps(run, view["changes"] or [])
    total = last = Intervention()
    for _, last in steps.values():
        total |= last
    after = state.kept("outcome", lambda: intervene(run, total), (run, total))
    whole_after = _on_whole_set(whole, total) if model.whole else after

    # Said with no change too, so that the buttons stay where they are.
    answer(what_followed(whole, whole_after))
    evidence.say_what_was_measured(model)
    controls(run.attention(), focus, list(steps))
    _before_and_after(run, after, total, _place_of(last, run.attention(), focus))
    receivers = [receiver for _, receiver in last.cut]
    for example in dict.fromkeys(run.graph.example_of[[*receivers, focus]].tolist()):
        widgets.text(what_it_did_to(run, after, example), lead=_name_of(run, example))
    _list_changes(run, after, [step.words for step in steps.values()])


def _name_of(run: Run, example: int) -> str:
    return tr("{words}.", words=run.graph.shown.examples[example])


def _read_steps(run: Run, codes: list[str]) -> dict[str, _Step]:
    """Those that this model allows, by their codes."""
    steps = {code: _Step(*step) for code in codes if (step := read_step(run, code))}
    if left_out := set(codes) - set(steps):
        widgets.text(
            tr(
                "Left out {count:change|changes} that this model does not allow.",
                count=len(left_out),
            ),
            style="info",
        )
    return steps


def _on_whole_set(whole: Run, total: Intervention) -> Attention:
    in_set = total.in_set(whole.graph, state.item_on_view())
    return state.kept("everywhere", lambda: intervene(whole, in_set), (whole, in_set))


def _stored_changes(model: Model) -> None:
    measured = model.attention.measured
    if measured.score is None or measured.score_if_uniform is None:
        remedy = tr(
            "Capture it with metric=, a function of the model's output, to have every head tested."
        )
        widgets.needs_weights(tr("Changing attention"), remedy)
        return
    answer(captured_reliance_verdict(measured))
    view_chart(model.saved, "changes", is_main=True)


def _list_changes(run: Run, after: Attention, changes: list[str]) -> None:
    if changes:
        done = tr("{words}.", words="; ".join(changes))
    else:
        done = tr("none yet. The stored run never changes.")
    widgets.text(done, lead=tr("Changes:"))
    flipped = changed_predictions(run, after)
    if len(flipped) and not run.graph.predicts_graphs:
        names = some(run.graph.shown.nodes[node] for node in flipped)
        widgets.text(tr("Predicted otherwise, and ringed where drawn: {names}", names=names))


def _place_of(change: Intervention, attention: Attention, focus: int) -> _Place:
    """The view's own place, moved no further than it takes to show this change."""
    view = state.view()
    place = _Place(view["layer"], single_head(attention), focus, view["direction"])
    if heads := change.uniform | change.silenced:
        if (place.layer, place.head) in heads:
            return place
        layer, head = min(heads)
        return place._replace(layer=layer, head=head)
    for sender, receiver in change.cut:
        if attention.layer(place.layer).is_readout:  # which has no edges
            place = place._replace(layer=len(attention.layers) - 1, head=0)
        if focus != (sender if place.direction == "given" else receiver):
            place = place._replace(node=receiver, direction="received")
    return place


def _before_and_after(run: Run, after: Attention, total: Intervention, place: _Place) -> None:
    graph = run.graph
    layers = run.attention().layer(place.layer), after.layer(place.layer)
    both = state.kept(
        "before and after",
        lambda: Attention(graph, layers, after.predictions, after.outputs),
        layers,
    )
    name = tr(
        "{layer}, head {head}", layer=run.attention().layer_title(place.layer), head=place.head
    )
    panels = [
        {"layer": BEFORE, "head": place.head, "title": f"{name}: {tr('before')}"},
        {"layer": AFTER, "head": place.head, "title": f"{name}: {tr('after')}"},
    ]
    flipped = np.empty(0, int) if graph.predicts_graphs else changed_predictions(run, after)
    at_place = {
        "node": graph.ids[place.node],
        "direction": place.direction,
        "scope": state.view()["scope"] if graph.is_set else "node",
    }
    viewer(
        "outcome",
        both,
        grid_view() | at_place,
        follows=["node"],
        panels=[panels],
        marked=[graph.ids[node] for node in flipped[:MAX_RINGED]],
        cut=[[graph.ids[sender], graph.ids[receiver]] for sender, receiver in sorted(total.cut)],
        cutIn=AFTER,
        unfocused=True,
        controls=[],
        height=240,
    )
