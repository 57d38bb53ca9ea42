"""The worked calculation, on Explore."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.figures.lit_step import lit_step
from gatviz.lessons.formulas import ACTIVATION_NAMES, formula_of
from gatviz.lessons.stages import stages_of
from gatviz.lessons.steps import (
    Step,
    build_step,
    input_row,
    number,
    receivers_sum,
    shown_rows,
    step_keys,
    written_out,
)
from gatviz.lessons.text import load_text
from gatviz.lessons.workings import Working, feature_workings, prediction_workings, readout_workings
from gatviz.messages import Message, language, tr
from gatviz.model.probing.journey import Journey, journey_of
from gatviz.model.probing.worked import Worked
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.fitting import single_head
from gatviz.ui.journey import stage_picker

# As the formulas have them.
WEIGHT_TITLES = {
    "W": "W", "W_bias": "bₛ", "W_receiver": "Wᵣ", "W_receiver_bias": "bᵣ", "W_edge": "Wₑ",
    "a": "a", "a_receiver": "aᵣ", "a_sender": "aₛ", "a_edge": "aₑ",
    "bias": "b", "W_residual": "R", "norm_scale": "γ", "norm_shift": "β",
}  # fmt: skip
FIRST_STEP = "input"
WORKINGS_IN_A_ROW = 2
HOW_TO_READ = Message(
    "Wedges are α. The cells are the vector that a step passes on: green is positive, purple is"
    " negative, and the frame is this head's part."
)

_journey = cached_per_object(4)(journey_of)


def _pick(names: dict[str, str]) -> str:
    chosen = st.segmented_control(
        tr("Step"),
        list(names),
        default=FIRST_STEP,
        required=True,
        format_func=lambda key: names[key],
        key=f"step {names}",
        label_visibility="collapsed",
    )
    return chosen or FIRST_STEP


def explore_calculation(model: Model) -> None:
    if not model.run:
        widgets.needs_weights(tr("The worked calculation"))
        return
    run = model.run
    view = state.view()
    graph = run.graph
    node = graph.find(view["node"])
    journey = _journey(run, node, single_head(model.attention))
    if view["changes"]:
        widgets.text(tr("This calculation is of the model without your changes."), style="info")
    widgets.text(
        tr("from its features to the prediction. Choose a step to see it worked out."),
        lead=f"{graph.shown.nodes[node]}:",
    )
    stages = stages_of(journey, graph)
    on_view = 1 + view["layer"]  # a read-out counts as one more layer, there and here
    stage = stage_picker(stages, on_view, subject=(model.graph_key, model.key, on_view))
    widgets.text(str(HOW_TO_READ), style="quiet")
    _work_stage_out(run, journey, stage, is_last=stage == len(stages) - 1)


def _work_stage_out(run: Run, journey: Journey, stage: int, is_last: bool) -> None:
    if stage == 0:
        _show_workings(feature_workings(run, journey))
    elif is_last:
        _show_workings(prediction_workings(run, journey.prediction))
    elif stage <= len(journey.layers):
        _work_layer_out(journey.layers[stage - 1], run.graph)
    elif journey.readout:
        _show_workings(readout_workings(run.graph, journey.readout, journey.node))


def _show_workings(workings: list[Working]) -> None:
    for first in range(0, len(workings), WORKINGS_IN_A_ROW):
        columns = st.columns(WORKINGS_IN_A_ROW, gap="medium")
        for column, working in zip(columns, workings[first:], strict=False):
            with column:
                _show_working(working)


def _show_working(working: Working) -> None:
    if working.formula:
        st.latex(working.formula)
    widgets.text(working.words)
    widgets.table(working.header, working.rows, working.lit)
    if working.arithmetic:
        widgets.text(working.arithmetic)


def _work_layer_out(worked: Worked, graph: Graph) -> None:
    text = load_text("calculation", language.get())
    key = _pick({key: _heading(text.sections[key]) for key in step_keys(worked)})
    step = build_step(worked, key, graph)
    numbers, drawing = st.columns([3, 2])
    with numbers:
        if formula := formula_of(key, worked.spec):
            st.latex(formula)
        _, _, prose = text(key, _facts(worked)).partition("\n")  # without its heading
        st.markdown(prose, unsafe_allow_html=True)
        widgets.table(step.header, step.rows, step.lit)
        _under_the_table(worked, key, graph)
    with drawing:
        widgets.chart(_figure(worked, step, graph), "", "lit step", has_toolbar=False)
    if drawing.toggle(tr("W, a and the whole vectors"), key="whole vectors"):
        _whole_vectors(worked, graph)


def _heading(section: str) -> str:
    return section.partition("\n")[0].lstrip("# ")


def _facts(worked: Worked) -> dict[str, object]:
    """What a step's text can mention."""
    spec = worked.spec
    return {
        "inputs": f"{worked.h.shape[1]:,}",
        "width": spec.width,
        "heads": spec.heads,
        "outputs": spec.outputs,
        "slope": number(spec.slope),
        "senders": f"{len(worked.senders):,}",
        "total": number(worked.exps.sum()),
        "activation": ACTIVATION_NAMES[spec.activation],
    }


def _under_the_table(worked: Worked, key: str, graph: Graph) -> None:
    if example := written_out(worked, key):
        node, arithmetic = example
        widgets.text(arithmetic, lead=f"{graph.shown.nodes[node]}:")
    if key == "project both" and worked.spec.bias:
        widgets.text(receivers_sum(worked), lead=f"{graph.shown.nodes[worked.node]}:")
    if key == step_keys(worked)[-1]:
        error = abs(worked.output - worked.model_output).max()
        words = tr(
            "The largest difference from the model's own output is {error}.",
            error=f"{error:.0e}" if error else "0",
        )
        widgets.text(words, style="quiet")


def _figure(worked: Worked, step: Step, graph: Graph) -> go.Figure:
    rows = shown_rows(worked)
    alpha = worked.alpha[rows] if step.shows_alpha else None
    return lit_step(
        graph,
        worked.node,
        worked.senders[rows],
        step.on_nodes,
        step.on_edges,
        alpha,
        len(worked.senders),
    )


def _whole_vectors(worked: Worked, graph: Graph) -> None:
    rows = shown_rows(worked)
    senders = [graph.shown.nodes[each] for each in worked.senders[rows]]
    titles = WEIGHT_TITLES | ({"W": "Wₛ"} if worked.spec.attention == "gatv2" else {})
    tables = {
        title: pd.DataFrame(np.atleast_2d(worked.weights[name]))
        for name, title in titles.items()
        if name in worked.weights
    }
    tables["hᵤ"] = pd.DataFrame([input_row(worked.h, row) for row in rows], senders)
    tables["zᵤ"] = pd.DataFrame(worked.z[rows], senders)
    tables["h′"] = pd.DataFrame([worked.output])
    for title, table in tables.items():
        widgets.text("", lead=title)
        st.dataframe(table, height="content", width="content")
