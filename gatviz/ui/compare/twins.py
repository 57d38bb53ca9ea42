"""The tab for two runs on one graph."""

from functools import partial

import streamlit as st

from gatviz.analysis.measures import match_heads
from gatviz.attention import Attention
from gatviz.model.spec import ATTENTION_KINDS
from gatviz.ui import progress, selection, shared_training, state, widgets
from gatviz.ui.component import grid_view, viewer
from gatviz.ui.workspace import Model
from gatviz.words import count

MAX_PAIRS = 8


def two_runs(part: Model) -> None:
    model = part.whole or part
    others = {
        other.key: other
        for other in selection.available_models(model.graph_key)
        if other.key != model.key and other.saved.graph.fingerprint == model.saved.graph.fingerprint
    }
    workspace = state.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        _twin_buttons(model, list(others.values()))
        if others:
            other = others.get(state.view()["other"]) or list(others.values())[-1]
            titles = {key: each.title for key, each in others.items()}
            widgets.picker(
                "Compare with",
                titles,
                other.key,
                lambda key: state.change_view({"other": key}),
                "twin",
                label_visibility="collapsed",
                width=320,
            )
    progress.show_failure(model.graph_key)
    if workspace.pending:
        progress.live_training(with_curves=False)
    if others:
        _side_by_side(part, other)
    elif not workspace.pending:
        widgets.text(
            "Train a twin, which differs from this run in one thing only, to see the two side by"
            " side.",
            style="info",
        )


def _twin_buttons(model: Model, others: list[Model]) -> None:
    run = model.run
    if run is None or run.recipe is None:
        return widgets.text(
            "This model was not trained here, so it has no twin. Train another on the Train page."
        )
    recipes = [each.run.recipe for each in others if each.run]
    seed = (max(recipe.seed for recipe in [run.recipe, *recipes] if recipe) + 1) % 2**32
    twins = {
        f"Train the {'uniform' if kind == 'uniform' else name} twin": run.recipe.changed(
            attention=kind
        )
        for kind, name in ATTENTION_KINDS.items()
        if kind != run.recipe.attention
    }
    for label, recipe in (twins | {"Train another seed": run.recipe.changed(seed=seed)}).items():
        arguments = partial(shared_training.train_on, run.graph, recipe), model.graph_key, True
        st.button(
            label, on_click=progress.start, args=arguments, disabled=bool(state.workspace().pending)
        )


def _side_by_side(part: Model, other: Model) -> None:
    view, model = state.view(), part.whole or part
    ours, theirs = model.attention, other.attention
    for letter, each in zip("AB", (model, other), strict=True):
        score = f"{each.run.describe_score()}. " if each.run else ""
        when = (
            ""
            if view["epoch"] is None
            else f", epoch {view['epoch']}"
            if each is model
            else ", kept epoch"
        )
        widgets.text(
            score + selection.verdict_of(each.attention), lead=f"{letter}. {each.title}{when};"
        )
    if (
        any(each.run and each.run.spec.layers[0].attention == "uniform" for each in (model, other))
        and ours.graph.num_edge_features
    ):
        lacks = (
            "but each atom's features count its bonds by type"
            if "single bonds" in ours.graph.feature_names
            else "so it never sees them"
        )
        widgets.text(
            f"Edge features enter only the score, which a uniform model does not have, {lacks}.",
            style="quiet",
        )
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
            {"layer": 0, "head": head, "title": f"A: head {head}"}
            for head, _, _ in pairs[:MAX_PAIRS]
        ],
        [
            {"layer": 1, "head": head, "title": f"B: head {head} ({apart:.2g})"}
            for _, head, apart in pairs[:MAX_PAIRS]
        ],
    ]
    note = (
        f" Showing {count(len(rows[0]), 'pair')}."
        if max(each.heads for each in layers) > len(rows[0])
        else ""
    )
    widgets.text(
        "Head numbers mean nothing across runs, so each head of A is paired with its best match in"
        f" B; in brackets is their distance, from 0 to 1.{note}",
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
