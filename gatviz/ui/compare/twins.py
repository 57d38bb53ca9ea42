"""The tab for two runs on one graph."""

from dataclasses import replace

import streamlit as st

from gatviz.analysis.measures import match_heads
from gatviz.core.attention import Attention
from gatviz.core.spec import ATTENTION_KINDS
from gatviz.messages import listed, tr
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import SHARED
from gatviz.ui import model_lookup, progress, selection, state, widgets
from gatviz.ui.component import grid_view, viewer

MAX_PAIRS = 8


def two_runs(part: Model) -> None:
    model = part.whole or part
    graph_key, view = model.graph_key, state.view()
    titles = {
        key: title for key, title in model_lookup.titles_on(graph_key).items() if key != model.key
    }
    under_way = progress.under_way(graph_key)
    key = view["other"] or next(reversed(titles), None)
    other = None
    with widgets.errors_shown():
        other = (
            model_lookup.find(graph_key, key) if key and not graph_key.startswith(SHARED) else None
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        _twin_buttons(model.stored)
        if titles:
            shown = other.key if isinstance(other, Model) else ""
            widgets.picker(
                tr("Compare with"),
                titles | {shown: other.title if isinstance(other, Model) else tr("Choose a run")},
                shown,
                lambda key: state.change_view({"other": key or None}),
                "twin",
                label_visibility="collapsed",
                width=320,
            )
    progress.show_failure(graph_key)
    for pending in under_way:
        progress.live_training(pending, with_curves=False)
    if isinstance(other, Model):
        view["other"] = other.key
        if _can_be_paired(model.stored, other):
            _side_by_side(part, other.for_label(model.label))
        else:
            widgets.text(
                tr("That run's graph was made with other options, so they cannot be paired."),
                style="info",
            )
    elif other and not under_way:
        widgets.text(tr("The link's second model has not been trained here yet."), style="info")
        st.button(tr("Train it"), on_click=progress.start, args=(graph_key, other, True))
    elif not under_way:
        widgets.text(
            tr(
                "Train a twin, which differs from this run in one thing only, to see the two side"
                " by side."
            ),
            style="info",
        )


def _can_be_paired(model: Model, other: Model) -> bool:
    ours, theirs = model.saved.graph, other.saved.graph
    if any(each.run and not each.run.recipe for each in (model, other)):
        # An imported model may take the same features on another scale.
        theirs = replace(theirs, features=ours.features, edge_features=ours.edge_features)
    return ours.fingerprint == theirs.fingerprint


def _twin_buttons(model: Model) -> None:
    run = model.run
    if model.graph_key.startswith(SHARED):
        return widgets.text(
            tr("A shared run is read-only. Download it under Export to train its twin.")
        )
    if run is None or run.recipe is None:
        return widgets.text(
            tr(
                "This model was not trained here, so it has no twin. Train another on the Train"
                " page."
            )
        )
    used = [
        item.facts.get("seed", 0) for item in state.workspace().runs_on(model.graph_key).values()
    ]
    seed = (max([run.recipe.seed, *used]) + 1) % 2**32
    twins = {
        tr(
            "Train the {kind} twin", kind=tr(kind) if kind == "uniform" else name
        ): run.recipe.changed(attention=kind)
        for kind, name in ATTENTION_KINDS.items()
        if kind != run.recipe.attention
    }
    for label, recipe in (
        twins | {tr("Train another seed"): run.recipe.changed(seed=seed)}
    ).items():
        what = (
            replace(model.setup, recipe=recipe, stop=None) if model.setup else (run.graph, recipe)
        )
        is_busy = bool(progress.under_way(model.graph_key))
        st.button(
            label, on_click=progress.start, args=(model.graph_key, what, True), disabled=is_busy
        )


def _about_edge_features(*models: Model) -> str:
    specs = [each.run.spec for each in models if each.run]
    if any(spec.edge_means for spec in specs):
        return tr(
            "A uniform model has no score for edge features to enter, so each of its nodes is"
            " given the mean of its edges' features."
        )
    if len({bool(spec.layers[0].edge_inputs) for spec in specs}) > 1:
        return tr("Only one of these models sees the edges' features, so the test is not fair.")
    return ""


def _side_by_side(part: Model, other: Model) -> None:
    view, model = state.view(), part.whole or part
    ours, theirs = model.attention, other.attention
    for letter, each in zip("AB", (model, other), strict=True):
        score = tr("{words}.", words=each.run.describe_score()) + " " if each.run else ""
        title = each.title
        if view["epoch"] is not None:
            when = tr("epoch {epoch}", epoch=view["epoch"]) if each is model else tr("kept epoch")
            title = listed([title, when])
        widgets.text(score + selection.verdict_of(each.attention), lead=f"{letter}. {title};")
    if note := _about_edge_features(model, other):
        widgets.text(note, style="quiet")
    is_readout = ours.layer(view["layer"]).is_readout and theirs.readout is not None
    indices = [
        len(each.layers) if is_readout else min(view["layer"], len(each.layers) - 1)
        for each in (ours, theirs)
    ]
    pairs = state.kept(
        "pairs",
        lambda: match_heads(ours.layer(indices[0]), theirs.layer(indices[1])),
        (ours, theirs, *indices),
    )
    if part.whole:
        typed = view["smiles"] if part.saved.graph.graph_names[0] == view["smiles"] else None
        ours, theirs = (
            part.attention,
            other.part(0 if typed else int(view["item"]), typed).attention,
        )
    layers = ours.layer(indices[0]), theirs.layer(indices[1])
    both = state.kept(
        "pair", lambda: Attention(ours.graph, layers, ours.predictions, ours.outputs), layers
    )
    rows = [
        [
            {"layer": 0, "head": head, "title": tr("{run}: head {head}", run="A", head=head)}
            for head, _, _ in pairs[:MAX_PAIRS]
        ],
        [
            {
                "layer": 1,
                "head": head,
                "title": tr("{run}: head {head}", run="B", head=head) + f" ({apart:.2g})",
            }
            for _, head, apart in pairs[:MAX_PAIRS]
        ],
    ]
    note = (
        " " + tr("Showing {count:pair|pairs}.", count=len(rows[0]))
        if max(each.heads for each in layers) > len(rows[0])
        else ""
    )
    widgets.text(
        tr(
            "Head numbers mean nothing across runs, so each head of A is paired with its best"
            " match in B; in brackets is their distance, from 0 to 1.{note}",
            note=note,
        ),
        style="quiet",
    )
    panels = (
        rows if len(pairs) > 2 else [[panel for pair in zip(*rows, strict=True) for panel in pair]]
    )
    viewer(
        "pair",
        both,
        grid_view(),
        ["node"],
        panels=panels,
        controls=[],
        height=420 if len(panels) > 1 else 320,
    )
