"""The Train page's form. It shows the settings of the run on view, until they are changed."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any

import streamlit as st

from gatviz.core.errors import GatvizError, require_range
from gatviz.core.recipe import CHOICES, PRESETS, RANGES, Recipe
from gatviz.core.spec import ATTENTION_KINDS
from gatviz.datasets.catalogue import CATALOGUE, MADE_SPLITS, default_recipe, differences
from gatviz.datasets.setups import Setup
from gatviz.messages import Message, tr
from gatviz.model.training.loop import base_recipe
from gatviz.server.run_facts import options_of
from gatviz.server.shared_training import PAGE_LIMITS
from gatviz.server.viewed_model import Model
from gatviz.ui import progress, selection, state, widgets
from gatviz.ui.train.captions import MODEL_SETTINGS, TRAINING_SETTINGS

OWN_DEFAULTS, CHANGED = Message("this graph's defaults"), Message("changed by you")
ABOUT_PRESETS = Message(
    "paper follows Veličković et al. 2018; tutorial is its common teaching version; general suits"
    " small graphs, and graphs suits sets of them."
)
ABOUT_KINDS = Message(
    "GAT ranks senders alike for every receiver; GATv2 need not; uniform is a plain average, the"
    " control."
)
ABOUT_SPLITS = Message("scaffold keeps molecules with one core together, which is the harder test.")


@dataclass
class _Form:
    settings: dict[str, Any]
    dials: dict[str, Any]


def _bound(values: dict[str, Any], name: str, key: str) -> dict[str, Any]:
    state.set_widget(key, values[name])
    return {"key": key, "on_change": lambda: values.update({name: state.widget_value(key)})}


def _titles(choices: Iterable[Any]) -> Callable[[Any], str]:
    return {choice: tr(choice) for choice in choices}.__getitem__


def _number(
    values: dict[str, Any], name: str, key: str, label: str, low: float, high: float, **options: Any
) -> list[str]:
    """What is wrong with it. A box with its own limits would keep a wrong value to itself."""
    step: Any = 1 if isinstance(low, int) else 0.1 if "dropout" in name else 0.001
    written = "%d" if isinstance(low, int) else "%g"
    st.number_input(
        label, value=None, step=step, format=written, **_bound(values, name, key), **options
    )
    if values[name] is None:
        return [tr("{label} is empty.", label=label)]
    try:
        require_range(label, values[name], low, high)
    except GatvizError as error:
        return [str(error)]
    return []


def _setting(settings: dict[str, Any], name: str, label: str, about: str) -> list[str]:
    key = f"train {name}"
    if isinstance(settings[name], bool):
        st.checkbox(label, help=about, **_bound(settings, name, key))
    elif name in CHOICES:
        widgets.select(
            label,
            CHOICES[name],
            format_func=_titles(CHOICES[name]),
            help=about,
            **_bound(settings, name, key),
        )
    else:
        low, high = RANGES[name][0], PAGE_LIMITS.get(name, RANGES[name][1])
        return _number(settings, name, key, label, low, high, help=about)
    return []


def settings_form(graph_key: str, shown: Model | None, beside_picker: Any) -> Recipe | None:
    """Returns the settings, if they can be trained."""
    entry, own = CATALOGUE.get(graph_key), state.workspace().graph(graph_key)
    default = default_recipe(own) if own else CATALOGUE[graph_key].recipe
    standard = entry.default_options if entry else {}

    def first() -> _Form:
        recipe = (shown and shown.run and shown.run.recipe) or default
        options = options_of(shown.saved.graph) if shown and entry else {}
        return _Form(asdict(recipe), standard | options)

    chosen = state.kept(f"form {graph_key}", first, shown and shown.key, past_reload=True)
    settings, dials, problems = chosen.settings, chosen.dials, []
    presets = {OWN_DEFAULTS: asdict(default)} | {
        name: asdict(base_recipe(default, name)) for name in PRESETS
    }
    preset = next((name for name in presets if presets[name] == settings), CHANGED)
    with beside_picker:
        widgets.picker(
            tr("Preset"),
            {name: tr(name) for name in (*presets, preset)},
            preset,
            lambda name: settings.update(presets.get(name, {})),
            "train preset",
            help=str(ABOUT_PRESETS),
        )
    predicts_graphs = own.predicts_graphs if own else CATALOGUE[graph_key].predicts_graphs
    has_edge_features = (
        own.num_edge_features if own else predicts_graphs or CATALOGUE[graph_key].is_weighted
    )
    unused = ["readout", "output_heads"] if predicts_graphs else ["batch_size"]
    unused += [] if has_edge_features else ["edge_features"]
    action = st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"
    )
    action.segmented_control(
        tr("Attention"),
        list(ATTENTION_KINDS),
        required=True,
        format_func={kind: tr(title) for kind, title in ATTENTION_KINDS.items()}.__getitem__,
        help=str(ABOUT_KINDS),
        **_bound(settings, "attention", "train attention"),
    )
    warnings = st.container()
    *tabs, graph_tab = st.tabs([tr("Model"), tr("Training"), tr("Graph")])
    for tab, group in zip(tabs, (MODEL_SETTINGS, TRAINING_SETTINGS), strict=True):
        for at, name in enumerate(each for each in group if each not in unused):
            if at % 3 == 0:
                cells = tab.columns(3)
            with cells[at % 3]:
                problems += _setting(settings, name, str(group[name].title), str(group[name].about))
    with graph_tab:
        for name, dial in (entry.dials if entry else {}).items():
            key = f"train {graph_key} {name}"
            if dial.high > 500:
                problems += _number(dials, name, key, tr(dial.label), dial.low, dial.high)
            else:
                st.slider(tr(dial.label), dial.low, dial.high, **_bound(dials, name, key))
        if "split" in dials:
            widgets.select(
                tr("Split"),
                MADE_SPLITS,
                format_func=_titles(MADE_SPLITS),
                help=str(ABOUT_SPLITS),
                **_bound(dials, "split", "train split"),
            )
        selection.graph_card(graph_key, own)
    with warnings:
        for problem in problems:
            widgets.text(problem, style="error")
    label = tr("Train") if entry is None or entry.is_at_hand() else tr("Download and train")
    recipe = None if problems else Recipe(**settings)
    if action.button(label, type="primary", disabled=recipe is None, width=170) and recipe:
        changed = tuple(differences(dials, standard).items())
        if state.view()["graph"] != graph_key:  # a shared run was on view
            state.select(graph_key)
        progress.start(graph_key, (own, recipe) if own else Setup(graph_key, recipe, changed))
        st.rerun()
    return recipe
