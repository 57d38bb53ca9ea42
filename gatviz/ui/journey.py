"""The picture of a node's journey, each stage of which is a button."""

from collections.abc import Hashable, Sequence
from importlib.resources import files

import streamlit as st

from gatviz.figures.journey import GAP_ACROSS, GAP_DOWN, HEIGHT, Stage, journey_figure, width_across
from gatviz.ui import state, widgets

_STYLE = (files("gatviz.ui") / "journey.css").read_text("utf-8")


def stage_picker(stages: Sequence[Stage], first: int, subject: Hashable) -> int:
    """Returns the open stage, which is `first` again whenever the subject changes."""
    chosen = state.kept("open stage", lambda: {"stage": first}, subject)
    st.html(f"<style>{_style(len(stages))}</style>")
    with st.container(key="journey"):
        # The server does not know the window's width, so the style shows one of the two.
        for key, runs_down in (("journey across", False), ("journey down", True)):
            widgets.chart(journey_figure(stages, runs_down), "", key, has_toolbar=False)
        with st.container(key="journey stages"):
            for at, stage in enumerate(stages):
                st.button(
                    stage.title,
                    f"stage {at}",
                    type="primary" if at == chosen["stage"] else "secondary",
                    on_click=chosen.update,
                    kwargs={"stage": at},
                    width="stretch",
                )
    return chosen["stage"]


def _style(stages: int) -> str:
    """The buttons take their sizes from the figure's."""
    gap = GAP_ACROSS / (stages + (stages - 1) * GAP_ACROSS)
    sizes = f"--height: {HEIGHT}px; --gap-across: {gap:.4%}; --gap-down: {GAP_DOWN}px;"
    style = _STYLE.replace("LEAST_WIDTH", f"{width_across(stages)}px")
    return f"{style} .st-key-journey {{ {sizes} }}"
