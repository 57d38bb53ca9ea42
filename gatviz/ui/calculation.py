"""The worked calculation, on Explore and in the lessons."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gatviz.core.graph import Graph
from gatviz.figures.lit_step import lit_step
from gatviz.lessons.formulas import FORMULAS, WITH_EDGE_FEATURES
from gatviz.lessons.steps import (
    Step,
    build_step,
    input_row,
    number,
    shown_rows,
    step_keys,
    written_out,
)
from gatviz.lessons.text import load_text
from gatviz.messages import Message, language, tr
from gatviz.model.probing.worked import Worked, work_out
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.fitting import single_head

WEIGHT_TITLES = {
    "a_receiver": "aᵣ",
    "a_sender": "aₛ",
    "a_edge": "aₑ",
    "W_receiver": "Wᵣ",
    "W_edge": "Wₑ",
    "W_bias": Message("Bias of {matrix}", matrix="W"),
    "W_receiver_bias": Message("Bias of {matrix}", matrix="Wᵣ"),
    "W_residual": Message("Residual"),
    "bias": Message("Bias"),
    "norm_scale": Message("Scale of the norm"),
    "norm_shift": Message("Shift of the norm"),
}
# Given the steps' keys and their short names, shows a control and returns the chosen key.
StepPicker = Callable[[dict[str, str]], str]
# Given how to make a figure, and its name, shows it. A lesson makes each only once for a class.
ChartShower = Callable[[Callable[[], go.Figure], str], None]
FIRST_STEP = "input"
NARROW_TABLE_LETTERS = 30  # in its longest row; such a table needs only half of the width
FONT_SIZE = 14
LARGE_FONT_SIZE = 18


def _show(make: Callable[[], go.Figure], key: str) -> None:
    widgets.chart(make(), "", key, has_toolbar=False)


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
    view = state.view()
    graph = model.run.graph
    node = graph.find(view["node"])
    layer = min(view["layer"], len(model.attention.layers) - 1)
    head = single_head(model.attention)
    where = tr(
        "in layer {layer}, head {head}. Choose another node, layer or head above.",
        layer=layer,
        head=head,
    )
    widgets.text(where, lead=graph.shown.nodes[node])
    calculation(work_out(model.run, node, layer, head), graph, _pick)


def calculation(
    worked: Worked,
    graph: Graph,
    pick: StepPicker,
    show: ChartShower = _show,
    is_large: bool = False,
) -> None:
    text = load_text("calculation", language.get())
    key = pick({key: _heading(text.sections[key]) for key in step_keys(worked)})
    step = build_step(worked, key, graph)
    longest_row = max(len("".join(row)) for row in step.rows)
    has_equal_halves = is_large and longest_row < NARROW_TABLE_LETTERS
    numbers, drawing = st.columns([1, 1] if has_equal_halves else [3, 2])
    with numbers:
        _formula(worked, key)
        _, _, prose = text(key, _facts(worked)).partition("\n")  # without its heading
        st.markdown(prose, unsafe_allow_html=True)
        widgets.table(step.header, step.rows, step.lit)
        _under_the_table(worked, key, graph)
    with drawing:
        show(lambda: _figure(worked, step, graph, is_large), "lit step")
    if drawing.toggle(tr("W, a and the whole vectors"), key="whole vectors"):
        _whole_vectors(worked, graph)


def _heading(section: str) -> str:
    return section.partition("\n")[0].lstrip("# ")


def _activation(worked: Worked) -> str:
    return worked.spec.activation.upper().replace("_", "")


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
        "activation": _activation(worked),
    }


def _formula(worked: Worked, key: str) -> None:
    formulas = WITH_EDGE_FEATURES if worked.spec.edge_inputs else FORMULAS
    if formula := formulas.get(key):
        st.latex(formula.replace("{activation}", _activation(worked)))


def _under_the_table(worked: Worked, key: str, graph: Graph) -> None:
    if example := written_out(worked, key):
        node, arithmetic = example
        widgets.text(arithmetic, lead=f"{graph.shown.nodes[node]}:")
    if key == step_keys(worked)[-1]:
        error = abs(worked.output - worked.model_output).max()
        words = tr(
            "The largest difference from the model's own output is {error}.",
            error=f"{error:.0e}" if error else "0",
        )
        widgets.text(words, style="quiet")


def _figure(worked: Worked, step: Step, graph: Graph, is_large: bool) -> go.Figure:
    rows = shown_rows(worked)
    alpha = worked.alpha[rows] if step.shows_alpha else None
    font_size = LARGE_FONT_SIZE if is_large else FONT_SIZE
    return lit_step(
        graph,
        worked.node,
        worked.senders[rows],
        step.on_nodes,
        step.on_edges,
        alpha,
        len(worked.senders),
        font_size,
    )


def _whole_vectors(worked: Worked, graph: Graph) -> None:
    rows = shown_rows(worked)
    senders = [graph.shown.nodes[each] for each in worked.senders[rows]]
    tables = {
        WEIGHT_TITLES.get(name, name): pd.DataFrame(np.atleast_2d(each))
        for name, each in worked.weights.items()
    }
    tables["hᵤ"] = pd.DataFrame([input_row(worked.h, row) for row in rows], senders)
    tables["zᵤ"] = pd.DataFrame(worked.z[rows], senders)
    tables["h′"] = pd.DataFrame([worked.output])
    for title, table in tables.items():
        widgets.text("", lead=title)
        st.dataframe(table, height="content", width="content")
