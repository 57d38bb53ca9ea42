"""The tab for one prediction: which edges are for it and against it, beside what α says."""

import streamlit as st

from gatviz.analysis.attribution import confirmed_effects, edge_effects
from gatviz.analysis.conclusions import where_they_part
from gatviz.core.attention import Attention
from gatviz.figures.explanation import estimated_against_cut, for_and_against
from gatviz.figures.splitting import split_panels
from gatviz.messages import tr
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare.captions import CHARTS
from gatviz.ui.compare.charts import answer, view_chart

EFFECTS_HEIGHT = 400


def why(model: Model) -> None:
    node = state.view()["node"]
    if model.run:
        _of_run(model.run, node)
        view_chart(model.saved, "confirmed", node=node)
    elif model.attention.measured.explained is not None:
        _of_capture(model.attention, model.attention.measured.explained)
        _largest_of_capture(model)
    else:
        remedy = tr("Capture it with explain=, which picks one output, to store the effects.")
        widgets.needs_weights(tr("Measuring each edge's effect"), remedy)
    _attribution(model, node)


def _of_run(run: Run, node: str) -> None:
    graph = run.graph
    example = int(graph.example_of[graph.find(node)])
    focus = None if graph.predicts_graphs else example
    explained = state.kept(
        "explained", lambda: run.explain(None if focus is None else node), (run, focus)
    )
    name = tr("{words}.", words=graph.shown.examples[example])
    _drawings(explained, focus, name, run.attention().verdict_on(example))


def _of_capture(attention: Attention, explained: float) -> None:
    about_it = tr(
        "It is the number that explain= picked when the model was captured, {explained:.4g}.",
        explained=explained,
    )
    _drawings(attention, None, tr("One output was explained, whatever the focus."), about_it)


def _largest_of_capture(model: Model) -> None:
    edges, lost = confirmed_effects(model.attention)
    if not len(lost):  # one step of a time series, or a model too large to cut
        view_chart(model.saved, "top_effects")
        return
    figure = estimated_against_cut(model.attention.graph, edges, lost, tr("drop in the output"))
    caption = CHARTS["confirmed"]
    widgets.chart(figure, caption.about, "chart confirmed", title=str(caption.title))


def _drawings(explained: Attention, focus: int | None, subject: str, about_it: str) -> None:
    answer(where_they_part(explained.graph, edge_effects(explained)))
    widgets.text(about_it, subject, style="quiet")
    of_alpha, of_effects = split_panels(for_and_against(explained, focus), 2)
    of_effects.update_layout(
        showlegend=False, margin_b=0, height=EFFECTS_HEIGHT
    )  # its nodes are grey
    of_alpha.update_traces(marker_showscale=False)  # the scale is of effects
    with st.container(horizontal=True, key="drawings"):
        widgets.chart(of_effects, "", "chart for and against")
        widgets.chart(of_alpha, "", "chart gets through")
    about = tr(
        "α says how much of a message gets through, not what it says. Magenta edges support"
        " the prediction, and teal ones oppose it."
    )
    if explained.graph.task == "number":
        about += " " + tr("To support a number is to raise it.")
    widgets.text(about, style="quiet")


def _attribution(model: Model, node: str) -> None:
    if model.attention.is_chain and model.attention.layers:
        view_chart(model.saved, "attribution", node=node)
    else:
        widgets.text(
            tr(
                "This model's layers do not each feed the next, so paths through them would"
                " mislead."
            ),
            style="info",
        )
