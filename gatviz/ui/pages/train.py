"""Train: choose settings, watch the curves, and keep the runs."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gatviz.datasets.catalogue import CATALOGUE, Dial, default_recipe
from gatviz.figures.charts import training_curves
from gatviz.messages import labels
from gatviz.model.recipe import CHOICES, PRESETS, RANGES, Recipe
from gatviz.model.spec import ATTENTION_KINDS
from gatviz.training.loop import base_recipe
from gatviz.ui import progress, selection, shared_training, state, widgets
from gatviz.ui.jobs import Ticket
from gatviz.ui.opening.runs import run_uploader
from gatviz.ui.workspace import MAX_MODELS, Model
from gatviz.words import count

SPLITS = ("random", "scaffold")
OWN_DEFAULTS = "this graph's defaults"
SETTINGS = {"Model": labels("settings_model"), "Training": labels("settings_training")}
# Tighter than the library's, because a server is shared.
PAGE_LIMITS = {"epochs": 10_000, "heads": 32, "output_heads": 32, "width": 128}


def render() -> None:
    form, results = st.columns([5, 6], gap="large")
    with form:
        _form()
    with results:
        _results()
    state.write_url(["graph"])


def _remembered(key: str, default: Any, widget: Callable[[Any, str], Any]) -> Any:
    """A widget whose value outlasts leaving the page or reloading it."""
    settings = state.workspace().settings
    settings[key] = widget(settings.get(key, default), f"train {key}")
    return settings[key]


def _form() -> None:
    workspace = state.workspace()
    first, second = st.columns(2)
    with first:
        graph_key = selection.graph_picker()
    entry, own = CATALOGUE.get(graph_key), workspace.graphs.get(graph_key)
    presets = [OWN_DEFAULTS, *PRESETS]
    about = (
        "paper follows Veličković et al. 2018; tutorial is its common teaching version; general"
        " suits small graphs, and graphs suits sets of them."
    )
    preset = _remembered(
        f"{graph_key} preset",
        OWN_DEFAULTS,
        lambda value, key: second.selectbox(
            "Preset", presets, presets.index(value), key=key, help=about
        ),
    )
    default = default_recipe(own) if own else CATALOGUE[graph_key].recipe
    base = base_recipe(default, preset if preset in PRESETS else None)
    is_set = own.is_set if own else CATALOGUE[graph_key].is_set
    has_edge_features = (
        bool(own.num_edge_features) if own else is_set or CATALOGUE[graph_key].is_weighted
    )
    unused = (
        ["batch_size"] * (not is_set)
        + ["readout", "output_heads"] * is_set
        + ["edge_features"] * (not has_edge_features)
    )
    action = st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"
    )
    about = (
        "GAT ranks senders alike for every receiver; GATv2 need not; uniform is a plain average,"
        " the control."
    )
    kind = _remembered(
        f"{graph_key} {preset} attention",
        base.attention,
        lambda value, key: action.segmented_control(
            "Attention",
            list(ATTENTION_KINDS),
            default=value,
            required=True,
            format_func=ATTENTION_KINDS.__getitem__,
            key=key,
            help=about,
        ),
    )
    *tabs, graph_tab = st.tabs([*SETTINGS, "Graph"])
    chosen = {"attention": kind}
    for tab, group in zip(tabs, SETTINGS.values(), strict=True):
        for at, (name, (label, about)) in enumerate(
            each for each in group.items() if each[0] not in unused
        ):
            if at % 3 == 0:
                cells = tab.columns(3)
            with cells[at % 3]:
                chosen[name] = _setting(f"{graph_key} {preset} {name}", name, label, about, base)
    with graph_tab:
        dials = {
            name: _dial(f"{graph_key} dial {name}", dial)
            for name, dial in (entry.dials if entry else {}).items()
        }
        if entry and entry.has_smiles:
            about = "scaffold keeps molecules with one core together, which is the harder test."
            dials["split"] = _remembered(
                f"{graph_key} split",
                "random",
                lambda value, key: st.selectbox(
                    "Split", SPLITS, SPLITS.index(value), key=key, help=about
                ),
            )
        selection.graph_card(graph_key, own)

    def submit() -> Ticket:
        recipe = base.changed(**chosen)
        if own:
            return shared_training.train_on(own, recipe)
        return shared_training.train_on_catalogue(
            graph_key, recipe, shared_training.changed_dials(graph_key, dials)
        )

    label = "Train" if entry is None or entry.is_at_hand() else "Download and train"
    if action.button(label, type="primary", disabled=workspace.pending is not None, width=170):
        progress.start(submit, graph_key)
        st.rerun()


def _setting(slot: str, name: str, label: str, about: str, base: Recipe) -> Any:
    def widget(value: Any, key: str) -> Any:
        if isinstance(value, bool):
            return st.checkbox(label, value, key=key, help=about)
        if name in CHOICES:
            return st.selectbox(
                label, CHOICES[name], CHOICES[name].index(value), key=key, help=about
            )
        low, high = RANGES[name][0], PAGE_LIMITS.get(name, RANGES[name][1])
        if isinstance(low, int):
            return st.number_input(label, low, high, value, key=key, help=about)
        step = 0.1 if "dropout" in name else 0.001
        return st.number_input(label, low, high, value, step, "%g", key=key, help=about)

    return _remembered(slot, getattr(base, name), widget)


def _dial(slot: str, dial: Dial) -> float:
    control: Any = st.number_input if dial.high > 500 else st.slider
    return _remembered(
        slot,
        dial.default,
        lambda value, key: control(dial.label, dial.low, dial.high, value, key=key),
    )


def _results() -> None:
    workspace, view = state.workspace(), state.view()
    progress.show_failure(view["graph"])
    shown = workspace.models.get(view["run"]) or next(
        reversed(workspace.models_on(view["graph"])), None
    )
    if workspace.pending:
        progress.live_training()
    elif shown:
        _finished(shown)
    else:
        widgets.text(
            "Press Train. The curves appear here, and you can leave the page while it runs.",
            style="info",
        )
    others = [
        model
        for model in reversed(workspace.models.values())
        if model is not shown or workspace.pending
    ]
    if others:
        widgets.text(
            f"The latest {MAX_MODELS} stay until the server stops; download any that you want to"
            " keep.",
            lead="Your other runs.",
        )
    for model in others:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.text(_summary(model), lead=model.title, style="quiet")
            _actions(model, "secondary")
    with st.expander("Open a saved run"):
        run_uploader()


def _summary(model: Model) -> str:
    score = f"; {model.run.describe_score()}" if model.run else ""
    return f"on {model.saved.graph.name}{score}."


def _finished(model: Model) -> None:
    run = model.run
    widgets.text(_summary(model), lead=model.title)
    widgets.text(selection.verdict_of(model.attention))
    with st.container(horizontal=True):
        _actions(model, "primary")
    if run and run.epochs:
        kept = (
            f"{count(run.epochs, 'epoch')} in {run.seconds:.1f} s; the weights of epoch"
            f" {run.best_epoch:,} were kept."
        )
        widgets.chart(
            training_curves(run.history, run.task.score_name, run.best_epoch),
            f"{kept} {progress.CURVES_HELP}",
            "curves",
        )


def _actions(model: Model, kind: Any) -> None:
    if st.button("Explore this run", key=f"explore {model.key}", type=kind):
        state.select(model.graph_key, model)
        state.go_to("explore")
    selection.run_download(model.saved, f"download {model.key}")
