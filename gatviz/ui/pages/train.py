"""Train: choose settings, watch the curves, and keep the runs."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gatviz.datasets.catalogue import CATALOGUE, Dial, default_recipe
from gatviz.figures.charts import training_curves
from gatviz.model.recipe import CHOICES, PRESETS, RANGES, Recipe
from gatviz.model.spec import ATTENTION_KINDS
from gatviz.training.run import Run
from gatviz.training.runfile import attention_of
from gatviz.ui import progress, selection, service, state, widgets
from gatviz.ui.jobs import Ticket
from gatviz.ui.navigation import page
from gatviz.ui.opening.runs import run_uploader
from gatviz.ui.workspace import MAX_MODELS, Model

OWN_DEFAULTS = "this graph's defaults"
SETTINGS = {
    "Model": {
        "layers": ("Layers", "Each attention layer reaches one hop further."),
        "heads": ("Heads", "Independent attention mechanisms in each hidden layer."),
        "width": ("Features per head", "The length of the vector that each head sends."),
        "merge": (
            "Merge heads",
            "concat sets the heads' results side by side; mean averages them.",
        ),
        "output_heads": (
            "Output heads",
            "Heads of the last layer, which are averaged. Unused with one layer or a read-out.",
        ),
        "normalize": (
            "Normalise features",
            "row divides each node's features by their sum, which suits word counts.",
        ),
        "bias": ("Bias", "Add a learned constant to each layer's output."),
        "residual": (
            "Residual",
            "Add a linear map of each layer's input, so a node keeps its own features.",
        ),
        "readout": (
            "Linear read-out",
            "End with a linear layer, not with an attention layer that outputs the classes.",
        ),
    },
    "Training": {
        "epochs": ("Epochs", "The most steps to take. Each step uses all training nodes."),
        "patience": (
            "Patience",
            "Stop after this many epochs with no better validation result. 0 never stops early.",
        ),
        "seed": ("Seed", "The same seed and settings give the same model."),
        "learning_rate": (
            "Learning rate",
            "The size of Adam's steps. Too high a rate makes the loss diverge.",
        ),
        "weight_decay": (
            "Weight decay",
            "Pulls weights towards zero, and so attention towards a plain average.",
        ),
        "monitor": (
            "Keep the best",
            (
                "loss keeps the lowest validation loss; both also needs the best accuracy, as in"
                " the paper."
            ),
        ),
        "dropout": ("Input dropout", "The share of each layer's inputs zeroed in training."),
        "attention_dropout": ("Dropout on α", "The share of coefficients zeroed in training."),
        "message_dropout": (
            "Dropout on messages",
            "The share of each sent vector zeroed in training.",
        ),
    },
}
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
        " suits small graphs."
    )
    preset = _remembered(
        f"{graph_key} preset",
        OWN_DEFAULTS,
        lambda value, key: second.selectbox(
            "Preset", presets, presets.index(value), key=key, help=about
        ),
    )
    base = PRESETS.get(preset) or (default_recipe(own) if own else CATALOGUE[graph_key].recipe)
    action = st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"
    )
    about = (
        "GAT ranks senders alike for every receiver; GATv2 need not; uniform is a plain average,"
        " the control."
    )
    kind = _remembered(
        "attention",
        "gat",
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
        for at, (name, (label, about)) in enumerate(group.items()):
            if at % 3 == 0:
                cells = tab.columns(3)
            with cells[at % 3]:
                chosen[name] = _setting(f"{graph_key} {preset} {name}", name, label, about, base)
    with graph_tab:
        dials = {
            name: _dial(f"{graph_key} dial {name}", dial)
            for name, dial in (entry.dials if entry else {}).items()
        }
        selection.graph_card(graph_key, own)

    def submit() -> Ticket:
        recipe = base.changed(**chosen)
        if own:
            return service.train_on(own, recipe)
        return service.train_on_catalogue(
            graph_key, recipe, service.changed_dials(graph_key, dials)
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
    score = f"; {model.saved.describe_score()}" if isinstance(model.saved, Run) else ""
    return f"on {model.saved.graph.name}{score}."


def _finished(model: Model) -> None:
    run = model.saved
    widgets.text(_summary(model), lead=model.title)
    widgets.text(selection.verdict_of(attention_of(run)))
    with st.container(horizontal=True):
        _actions(model, "primary")
    if isinstance(run, Run) and run.epochs:
        kept = (
            f"{run.epochs:,} epochs in {run.seconds:.1f} s; the weights of epoch {run.best_epoch:,}"
            " were kept."
        )
        widgets.chart(
            training_curves(run.history, run.best_epoch), f"{kept} {progress.CURVES_HELP}", "curves"
        )


def _actions(model: Model, kind: Any) -> None:
    if st.button("Explore this run", key=f"explore {model.key}", type=kind):
        state.select(model.graph_key, model)
        st.switch_page(page("explore"))
    selection.run_download(model.saved, f"download {model.key}")
