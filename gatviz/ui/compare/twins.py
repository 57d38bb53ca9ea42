"""The tab for two runs on one graph."""

from dataclasses import replace

import streamlit as st

from gatviz.analysis.contrasts import how_runs_differ
from gatviz.analysis.measures import HeadMatch, match_heads
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.recipe import RANGES, Recipe
from gatviz.core.spec import ATTENTION_KINDS, FIXED_KINDS
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import Setup
from gatviz.messages import listed, tr
from gatviz.server.plans import OwnSetup, Plan
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import SHARED
from gatviz.ui import model_lookup, progress, selection, state, widgets
from gatviz.ui.compare.charts import answer
from gatviz.ui.compare.seeds import does_attention_help
from gatviz.ui.component import grid_view, viewer

MAX_PAIRS = 8
PANELS_IN_A_ROW = 4


def two_runs(part: Model) -> None:
    """The second run leads if there is one, and otherwise the five seeds."""
    model = part.entire
    titles = model_lookup.titles_on(model.graph_key)
    titles.pop(model.key, None)
    with st.container():
        other = _other_model(model.stored, newest=next(reversed(titles), None))
        if isinstance(other, Setup):
            _train_for_link(model.graph_key, other)
        elif other:
            state.view()["other"] = other.key
            _paired(part, other)
        progress.show_failure(model.graph_key)
        for pending in progress.under_way(model.graph_key):
            progress.live_training(pending, with_curves=False)
    if other:
        _choices(model.stored, titles, other)
        st.divider()
    does_attention_help(part)
    if not other:
        st.divider()
        _choices(model.stored, titles, other)


def _other_model(model: Model, newest: str | None) -> Model | Setup | None:
    """The view's, unless that is the model itself, as it is once the picker has moved to it."""
    if model.graph_key.startswith(SHARED):
        return None
    with widgets.errors_shown():
        for key in filter(None, (state.view()["other"], newest)):
            found = model_lookup.find(model.graph_key, key)
            if found and found.key != model.key:
                return found
            state.reset("other")
    return None


def _train_for_link(graph_key: str, setup: Setup) -> None:
    """Unasked if it is quick, as for the first model; but only once, so that it can be stopped."""
    started: set[str] = state.kept("started twins", set, graph_key)
    if setup.key not in started and not CATALOGUE[graph_key].is_slow:
        started.add(setup.key)
        progress.start(graph_key, setup, is_twin=True)
        st.rerun()
    if not progress.under_way(graph_key):
        widgets.text(tr("The link's second model has not been trained here yet."), style="info")
        progress.start_button(tr("Train it"), graph_key, setup, is_twin=True)


def _paired(part: Model, other: Model) -> None:
    if _can_be_paired(part.stored, other):
        _side_by_side(part, other.for_label(part.entire.label))
    else:
        words = tr("That run's graph was made with other options, so they cannot be paired.")
        widgets.text(words, style="info")


def _choices(model: Model, titles: dict[str, str], other: Model | Setup | None) -> None:
    if titles:
        _other_picker(titles, other)
    _twin_buttons(model)


def _other_picker(titles: dict[str, str], other: Model | Setup | None) -> None:
    if isinstance(other, Model):
        key = other.key
        title = other.title
    else:
        key = ""
        title = tr("Choose a run")
    widgets.picker(
        tr("Compare with"),
        titles | {key: title},
        key,
        lambda chosen: state.change_view({"other": chosen or None}),
        "twin",
        width=400,
    )


def _can_be_paired(model: Model, other: Model) -> bool:
    ours = model.saved.graph
    theirs = other.saved.graph
    if any(each.run and not each.run.recipe for each in (model, other)):
        # An imported model may take the same features on another scale.
        theirs = replace(theirs, features=ours.features, edge_features=ours.edge_features)
    return ours.fingerprint == theirs.fingerprint


def _twin_buttons(model: Model) -> None:
    run = model.run
    if model.graph_key.startswith(SHARED):
        widgets.text(tr("A shared run is read-only. Download it under Export to train its twin."))
    elif run is None or run.recipe is None:
        widgets.text(tr("This model was not trained here, so it has no twin."))
    else:
        widgets.text(
            tr(
                "Train a twin, which differs from this run in one thing only, to see the two side"
                " by side."
            )
        )
        is_busy = bool(progress.under_way(model.graph_key))
        with st.container(horizontal=True):
            for label, recipe in _twin_recipes(run.recipe, model.graph_key).items():
                plan = _plan_with(model, recipe)
                progress.start_button(label, model.graph_key, plan, is_twin=True, disabled=is_busy)


def _twin_recipes(recipe: Recipe, graph_key: str) -> dict[str, Recipe]:
    """By their buttons' labels."""
    twins = {}
    for kind, title in ATTENTION_KINDS.items():
        if kind != recipe.attention:
            name = tr("uniform") if kind == "uniform" else title
            twins[tr("Train the {kind} twin", kind=name)] = recipe.changed(attention=kind)
    twins[tr("Train another seed")] = recipe.changed(seed=_unused_seed(recipe, graph_key))
    return twins


def _unused_seed(recipe: Recipe, graph_key: str) -> int:
    runs = state.workspace().runs_on(graph_key).values()
    highest = max([recipe.seed, *(item.facts.summary.seed or 0 for item in runs)])
    _, last_allowed = RANGES["seed"]
    return highest + 1 if highest < last_allowed else 0


def _plan_with(model: Model, recipe: Recipe) -> Plan:
    if model.setup:
        return replace(model.setup, recipe=recipe, stop=None)
    return OwnSetup(model.saved.graph, recipe)


def _about_edge_features(*models: Model) -> str:
    specs = [each.run.spec for each in models if each.run]
    if any(spec.edge_means for spec in specs):
        return tr(
            "A uniform or GCN model has no score for edge features to enter, so each of its nodes"
            " is given the mean of its edges' features."
        )
    if len({bool(spec.layers[0].edge_inputs) for spec in specs}) > 1:
        return tr("Only one of these models sees the edges' features, so the test is not fair.")
    return ""


def _introduce(letter: str, model: Model, when: str) -> None:
    """`when` is said only if the view is at an epoch."""
    title = model.title if state.view()["epoch"] is None else listed([model.title, when])
    words = selection.verdict_of(model.attention)
    if model.run:
        score = tr("{words}.", words=model.run.describe_score())
        words = f"{score} {words}"
    widgets.text(words, lead=f"{letter}. {title};")


def _layers_to_pair(ours: Attention, theirs: Attention) -> tuple[LayerAttention, LayerAttention]:
    """The two read-outs, or the view's layer of each; the last, of a model that has fewer."""
    layer = state.view()["layer"]
    if ours.readout and theirs.readout and ours.layer(layer).is_readout:
        return ours.readout, theirs.readout
    return (
        ours.layer(min(layer, len(ours.layers) - 1)),
        theirs.layer(min(layer, len(theirs.layers) - 1)),
    )


def _same_part(part: Model, other: Model) -> Model:
    """The other model on the graph that is on view."""
    if part.whole is None:
        return other
    view = state.view()
    is_typed = part.saved.graph.graph_names[0] == view["smiles"]  # unless that could not be read
    return other.part(0, view["smiles"]) if is_typed else other.part(int(view["item"]))


def _side_by_side(part: Model, other: Model) -> None:
    model = part.entire
    # Heads are matched on a whole set, and drawn on one of its graphs.
    matched = _layers_to_pair(model.attention, other.attention)
    all_pairs = state.kept("pairs", lambda: match_heads(*matched), matched)
    answer(how_runs_differ(all_pairs))
    pairs = all_pairs[:MAX_PAIRS]
    ours = part.attention
    drawn = _layers_to_pair(ours, _same_part(part, other).attention)
    both = state.kept(
        "pair", lambda: Attention(ours.graph, drawn, ours.predictions, ours.outputs), drawn
    )
    rows = _panel_rows(pairs)
    viewer("pair", both, grid_view(), follows=["node"], panels=rows, controls=[], height=300)
    _introduce_both(model, other)
    note = ""
    if any(layer.heads > len(pairs) for layer in drawn):
        note = " " + tr("Showing {count:pair|pairs}.", count=len(pairs))
    widgets.text(_about_pairs(model, other, note), style="quiet")


def _introduce_both(model: Model, other: Model) -> None:
    epoch = state.view()["epoch"]
    if model.attention.time_unit == "step":
        _introduce("A", model, tr("step {step}", step=epoch))
    else:
        _introduce("A", model, tr("epoch {epoch}", epoch=epoch))
    has_steps = other.attention.time_unit == "step"
    _introduce("B", other, tr("mean of all steps") if has_steps else tr("kept epoch"))
    if about_edges := _about_edge_features(model, other):
        widgets.text(about_edges, style="quiet")


def _about_pairs(model: Model, other: Model, note: str) -> str:
    specs = [each.run.spec for each in (model, other) if each.run]
    if any(spec.layers[0].attention in FIXED_KINDS for spec in specs):
        return tr(
            "Fixed weights are the same in every head, so any pairing is as good as another; in"
            " brackets is each pair's distance, from 0 to 1.{note}",
            note=note,
        )
    return tr(
        "Head numbers mean nothing across runs, so each head of A is paired with its best"
        " match in B; in brackets is their distance, from 0 to 1.{note}",
        note=note,
    )


def _panel_rows(pairs: list[HeadMatch]) -> list[list[dict[str, object]]]:
    """Each of A's heads beside its match in B, where it stays when a phone halves the rows."""
    panels: list[dict[str, object]] = []
    for head_a, head_b, distance in pairs:
        title_a = tr("{run}: head {head}", run="A", head=head_a)
        title_b = tr("{run}: head {head}", run="B", head=head_b)
        panels.append({"layer": 0, "head": head_a, "title": title_a})
        panels.append({"layer": 1, "head": head_b, "title": f"{title_b} ({distance:.2g})"})
    return [panels[at : at + PANELS_IN_A_ROW] for at in range(0, len(panels), PANELS_IN_A_ROW)]
