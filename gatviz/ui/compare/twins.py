"""The tab for two runs on one graph."""

from functools import partial

import streamlit as st

from gatviz.analysis.measures import match_heads
from gatviz.attention import Attention
from gatviz.model.spec import ATTENTION_KINDS
from gatviz.training.run import Run
from gatviz.training.runfile import attention_of
from gatviz.ui import progress, selection, service, state, widgets
from gatviz.ui.component import viewer
from gatviz.ui.workspace import Model

MAX_PAIRS = 8


def two_runs(model: Model) -> None:
    others = {
        other.key: other
        for other in selection.available_models(model.graph_key)
        if other.saved is not model.saved
        and other.saved.graph.fingerprint == model.saved.graph.fingerprint
    }
    workspace = state.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        _twin_buttons(model, list(others.values()))
        if others:
            other = others.get(workspace.settings.get("twin", "")) or list(others.values())[-1]
            titles = {key: each.title for key, each in others.items()}
            widgets.picker(
                "Compare with",
                titles,
                other.key,
                lambda key: workspace.settings.update(twin=key),
                "twin",
                label_visibility="collapsed",
                width=320,
            )
    progress.show_failure(model.graph_key)
    if workspace.pending:
        progress.live_training(with_curves=False)
    if others:
        _side_by_side(model, other)
    elif not workspace.pending:
        widgets.text(
            "Train a twin, which differs from this run in one thing only, to see the two side by"
            " side.",
            style="info",
        )


def _twin_buttons(model: Model, others: list[Model]) -> None:
    run = model.saved
    if not isinstance(run, Run) or run.recipe is None:
        return widgets.text(
            "This model was not trained here, so it has no twin. Train another on the Train page."
        )
    recipes = [each.saved.recipe for each in others if isinstance(each.saved, Run)]
    seed = (max(recipe.seed for recipe in [run.recipe, *recipes] if recipe) + 1) % 2**32
    twins = {
        f"Train the {'uniform' if kind == 'uniform' else name} twin": run.recipe.changed(
            attention=kind
        )
        for kind, name in ATTENTION_KINDS.items()
        if kind != run.recipe.attention
    }
    for label, recipe in (twins | {"Train another seed": run.recipe.changed(seed=seed)}).items():
        arguments = partial(service.train_on, run.graph, recipe), model.graph_key, True
        st.button(
            label, on_click=progress.start, args=arguments, disabled=bool(state.workspace().pending)
        )


def _side_by_side(model: Model, other: Model) -> None:
    view = state.view()
    ours, theirs = attention_of(model.saved), attention_of(other.saved)
    for letter, each in zip("AB", (model, other), strict=True):
        score = f"{each.saved.describe_score()}. " if isinstance(each.saved, Run) else ""
        widgets.text(
            score + selection.verdict_of(attention_of(each.saved)), lead=f"{letter}. {each.title};"
        )
    layers = ours.layers[view["layer"]], theirs.layers[min(view["layer"], len(theirs.layers) - 1)]
    both, pairs = state.kept(
        "pair", lambda: (Attention(ours.graph, layers), match_heads(*layers)), layers
    )
    rows = [
        [
            {"layer": 0, "head": head, "title": f"A: head {head}"}
            for head, _, _ in pairs[:MAX_PAIRS]
        ],
        [
            {"layer": 1, "head": head, "title": f"B: head {head} ({apart:.2f})"}
            for _, head, apart in pairs[:MAX_PAIRS]
        ],
    ]
    note = (
        f" {min(len(pairs), MAX_PAIRS)} pairs are shown."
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
        {"mode": "grid", "node": view["node"]},
        ["node"],
        panels=panels,
        controls=["scope", "display"],
        height="420px" if len(panels) > 1 else "320px",
    )
