"""The Train page's form. It shows the settings of the run on view, until they are changed."""

from dataclasses import asdict, dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gatviz.core.errors import GatvizError, require_range
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN
from gatviz.core.recipe import CHOICES, PRESETS, RANGES, Recipe
from gatviz.core.spec import ATTENTION_KINDS
from gatviz.datasets.catalogue import CATALOGUE, MADE_SPLITS, default_recipe, differences
from gatviz.datasets.setups import Setup
from gatviz.messages import Message, tr
from gatviz.model.training.loop import base_recipe
from gatviz.server.plans import OwnSetup, Plan, Settings, options_of
from gatviz.server.shared_training import PAGE_LIMITS
from gatviz.server.viewed_model import Model
from gatviz.ui import progress, selection, state, widgets
from gatviz.ui.caption import Caption
from gatviz.ui.train.captions import MODEL_SETTINGS, TRAINING_SETTINGS

SETTINGS_IN_A_ROW = 3
MAX_ON_A_SLIDER = 500  # a larger number is typed
OWN_DEFAULTS = Message("this graph's defaults")
CHANGED = Message("changed by you")
ABOUT_PRESETS = Message(
    "paper follows Veličković et al. 2018; tutorial is its common teaching version; general suits"
    " small graphs, graphs suits sets with a target for each graph, and inductive sets with one for"
    " each node, such as sentences."
)
ABOUT_KINDS = Message(
    "GAT ranks senders alike for every receiver; GATv2 need not; uniform is a plain average, and"
    " GCN weights senders by their degrees. Those two are the controls."
)
ABOUT_SPLITS = Message("scaffold keeps molecules with one core together, which is the harder test.")


@dataclass
class _Form:
    """What has been typed, right or wrong. It outlasts the page."""

    settings: Settings  # of the recipe
    options: Settings = field(default_factory=dict)  # of a catalogue graph


def settings_form(
    graph_key: str, shown: Model | None, beside_picker: DeltaGenerator
) -> Recipe | None:
    """Returns the settings, if they can be trained."""
    own = state.workspace().graph(graph_key)
    if own and not len(own.examples_in(TRAIN)):
        widgets.text(str(selection.NOTHING_TO_LEARN), style="info")
        selection.graph_card(graph_key, own)
        return None
    default = default_recipe(own) if own else CATALOGUE[graph_key].recipe
    form = state.kept(
        f"form {graph_key}",
        lambda: _first_form(graph_key, shown, default),
        key=shown.key if shown else None,
        past_reload=True,
    )
    with beside_picker:
        _preset_picker(form.settings, default)
    action = st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"
    )
    with action:
        _attention_picker(form.settings)
    warnings = st.container()
    problems = _tabs(form, graph_key, own)
    with warnings:
        for problem in problems:
            widgets.text(problem, style="error")
    recipe = None if problems else Recipe(**form.settings)
    label = selection.train_label(graph_key)
    is_pressed = action.button(label, type="primary", disabled=recipe is None, width=170)
    if is_pressed and recipe:
        _train(graph_key, OwnSetup(own, recipe) if own else _setup(graph_key, recipe, form.options))
    return recipe


def _first_form(graph_key: str, shown: Model | None, default: Recipe) -> _Form:
    recipe = shown.run.recipe if shown and shown.run else None
    form = _Form(asdict(recipe or default))
    if graph_key in CATALOGUE:
        form.options = CATALOGUE[graph_key].default_options
        if shown:
            form.options |= options_of(shown.saved.graph)
    return form


def _setup(graph_key: str, recipe: Recipe, options: Settings) -> Setup:
    changed = differences(options, CATALOGUE[graph_key].default_options)
    return Setup(graph_key, recipe, tuple(changed.items()))


def _train(graph_key: str, plan: Plan) -> None:
    if state.view()["graph"] != graph_key:  # a shared run was on view
        state.select(graph_key)
    progress.start(graph_key, plan)
    st.rerun()


def _bound(values: Settings, name: str, key: str) -> dict[str, Any]:
    return widgets.bound(key, values[name], lambda new: values.update({name: new}))


def _preset_picker(settings: Settings, default: Recipe) -> None:
    presets: dict[str, Settings] = {OWN_DEFAULTS: asdict(default)}
    for name in PRESETS:
        presets[name] = asdict(base_recipe(default, name))
    current = next((name for name, preset in presets.items() if preset == settings), CHANGED)
    widgets.picker(
        tr("Preset"),
        {name: tr(name) for name in (*presets, current)},
        current,
        lambda name: settings.update(presets.get(name, {})),
        "train preset",
        help=str(ABOUT_PRESETS),
    )


def _attention_picker(settings: Settings) -> None:
    titles = {kind: tr(title) for kind, title in ATTENTION_KINDS.items()}
    st.segmented_control(
        tr("Attention"),
        list(titles),
        required=True,
        format_func=lambda kind: titles[kind],
        help=str(ABOUT_KINDS),
        **_bound(settings, "attention", "train attention"),
    )


def _tabs(form: _Form, graph_key: str, own: Graph | None) -> list[str]:
    """Like each function below that shows controls, it returns what is wrong with their values."""
    unused = _unused_settings(graph_key, own)
    problems = []
    model_tab, training_tab, graph_tab = st.tabs([tr("Model"), tr("Training"), tr("Graph")])
    with model_tab:
        problems += _grid(form.settings, MODEL_SETTINGS, unused)
    with training_tab:
        problems += _grid(form.settings, TRAINING_SETTINGS, unused)
    with graph_tab:
        if graph_key in CATALOGUE:
            problems += _graph_options(form.options, graph_key)
        selection.graph_card(graph_key, own)
    return problems


def _unused_settings(graph_key: str, own: Graph | None) -> set[str]:
    if own:
        predicts_graphs = own.predicts_graphs
        has_edge_features = own.num_edge_features > 0
    else:
        entry = CATALOGUE[graph_key]
        predicts_graphs = entry.predicts_graphs
        has_edge_features = predicts_graphs or entry.is_weighted  # such sets are of molecules
    # Where nodes have the targets, even a set is trained in one batch.
    unused = {"readout", "output_heads"} if predicts_graphs else {"batch_size"}
    if not has_edge_features:
        unused.add("edge_features")
    return unused


def _grid(settings: Settings, captions: dict[str, Caption], unused: set[str]) -> list[str]:
    names = [name for name in captions if name not in unused]
    problems = []
    for first in range(0, len(names), SETTINGS_IN_A_ROW):
        for cell, name in zip(st.columns(SETTINGS_IN_A_ROW), names[first:], strict=False):
            with cell:
                problems += _setting(settings, name, captions[name])
    return problems


def _setting(settings: Settings, name: str, caption: Caption) -> list[str]:
    key = f"train {name}"
    label = str(caption.title)
    about = str(caption.about)
    if name in RANGES:
        low, high = RANGES[name]
        return _number(settings, name, key, label, low, PAGE_LIMITS.get(name, high), about)
    if isinstance(settings[name], bool):
        st.checkbox(label, help=about, **_bound(settings, name, key))
    else:
        titles = {choice: tr(str(choice)) for choice in CHOICES[name]}
        widgets.select(label, titles, help=about, **_bound(settings, name, key))
    return []


def _graph_options(options: Settings, graph_key: str) -> list[str]:
    problems = []
    for name, dial in CATALOGUE[graph_key].dials.items():
        key = f"train {graph_key} {name}"
        if dial.high > MAX_ON_A_SLIDER:
            problems += _number(options, name, key, tr(dial.label), dial.low, dial.high)
        else:
            st.slider(tr(dial.label), dial.low, dial.high, **_bound(options, name, key))
    if "split" in options:
        titles = {split: tr(split) for split in MADE_SPLITS}
        bound = _bound(options, "split", "train split")
        widgets.select(tr("Split"), titles, help=str(ABOUT_SPLITS), **bound)
    return problems


def _number(
    values: Settings,
    name: str,
    key: str,
    label: str,
    low: float,
    high: float,
    about: str | None = None,
) -> list[str]:
    """A box with its own limits would keep a wrong value to itself."""
    bound = _bound(values, name, key)
    if isinstance(low, int):
        st.number_input(label, value=None, step=1, format="%d", help=about, **bound)
    else:
        step = 0.1 if "dropout" in name else 0.001
        st.number_input(label, value=None, step=step, format="%g", help=about, **bound)
    if values[name] is None:
        return [tr("{label} is empty.", label=label)]
    try:
        require_range(label, values[name], low, high)
    except GatvizError as error:
        return [str(error)]
    return []
