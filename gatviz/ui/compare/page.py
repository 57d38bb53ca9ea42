"""Compare: all heads on one side, and on the other tabs that compute only when opened."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gatviz.messages import Message
from gatviz.server.viewed_model import Model
from gatviz.ui import selection, state, widgets
from gatviz.ui.compare.differences import two_heads
from gatviz.ui.compare.faithfulness import faithfulness
from gatviz.ui.compare.interventions import interventions
from gatviz.ui.compare.listened import who_is_listened_to
from gatviz.ui.compare.matrices import embeddings, matrices
from gatviz.ui.compare.reliance import reliance
from gatviz.ui.compare.report_card import report_card
from gatviz.ui.compare.twins import two_runs
from gatviz.ui.compare.why import why
from gatviz.ui.component import SHARED_VIEW, viewer

# The parts of the view that say which model it is, that the grid draws, and that the tabs use.
MODEL_VIEW = ("graph", "run", "item", "smiles", "label")
GRID_VIEW = (*SHARED_VIEW, "layer", "grid", "heads", "uniform", "epoch")
TAB_VIEW = ("head", "tab", "pair", "other", "changes")
_STYLE = (files(__package__) / "style.css").read_text("utf-8")


@dataclass(frozen=True)
class Tab:
    title: Message
    show: Callable[[Model], None]


# Each question's tabs, by their names in a link.
QUESTIONS = {
    Message("How do the heads differ?"): {
        "report": Tab(Message("Report card"), report_card),
        "heard": Tab(Message("Who is heard"), who_is_listened_to),
        "two-heads": Tab(Message("Two heads"), two_heads),
        "matrices": Tab(Message("Matrices"), matrices),
        "embeddings": Tab(Message("Embeddings"), embeddings),
    },
    Message("Does the model need them?"): {
        "reliance": Tab(Message("Each head and layer"), reliance),
        "matter": Tab(Message("Does it matter?"), interventions),
        "two-runs": Tab(Message("Two runs"), two_runs),
    },
    Message("Why this prediction?"): {
        "why": Tab(Message("For and against"), why),
        "faithfulness": Tab(Message("Does α explain?"), faithfulness),
    },
}


def render() -> None:
    model = selection.model_bar(with_epoch=True)
    if model is None:
        return
    shown = model.at(state.view()["epoch"])
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="sides"):
        with st.container(key="heads"):
            _heads(model, shown)
        with st.container(key="answer"):
            _tabs(shown)
    state.write_url([*MODEL_VIEW, *GRID_VIEW, *TAB_VIEW])


def _heads(model: Model, at_epoch: Model) -> None:
    widgets.text("", lead=selection.verdict_of(at_epoch.entire.attention))
    viewer(
        "grid",
        model.attention,
        {key: state.view()[key] for key in GRID_VIEW} | {"mode": "grid"},
        follows=GRID_VIEW,
        with_epochs=True,
        height=340,
        leave=8,
        exports=True,
    )


def _tabs(model: Model) -> None:
    """A question opens on its first tab."""
    name = state.view()["tab"]
    question = next(each for each, tabs in QUESTIONS.items() if name in tabs)
    tabs = QUESTIONS[question]
    openings = {str(each): next(iter(own)) for each, own in QUESTIONS.items()}
    names = {str(tab.title): each for each, tab in tabs.items()}
    with (
        _open_tab("question", openings, str(question)),
        _open_tab(f"tab {next(iter(tabs))}", names, str(tabs[name].title)),
        widgets.errors_shown(),
    ):
        tabs[name].show(model)


def _open_tab(key: str, names: dict[str, str], current: str) -> DeltaGenerator:
    """A row of tabs, given each title's name in a link. Only the current one is filled."""
    bound = widgets.bound(key, current, lambda title: state.change_view({"tab": names[title]}))
    return st.tabs(list(names), **bound)[list(names).index(current)]
