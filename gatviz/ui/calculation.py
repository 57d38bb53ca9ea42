"""The worked calculation, on Explore and in the lessons."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gatviz.core.graph import Graph
from gatviz.figures.lit_step import lit_step
from gatviz.lessons.formulas import FORMULAS, WITH_EDGE_FEATURES
from gatviz.lessons.steps import build_step, input_row, number, shown_rows, step_keys, written_out
from gatviz.lessons.text import load_text
from gatviz.messages import language, tr
from gatviz.model.probing.worked import Worked, work_out
from gatviz.server.viewed_model import Model
from gatviz.ui import selection, state, widgets

SYMBOLS = {"a_receiver": "aᵣ", "a_sender": "aₛ", "a_edge": "aₑ", "W_receiver": "Wᵣ", "W_edge": "Wₑ"}
# Given the steps' keys and their short names, shows a control and returns the chosen key.
StepPicker = Callable[[dict[str, str]], str]


def _show(make: Callable[[], Any], key: str) -> None:
    widgets.chart(make(), "", key, has_toolbar=False)


def explore_calculation(model: Model) -> None:
    if not model.run:
        return widgets.needs_weights(tr("The worked calculation"))
    view, graph = state.view(), model.run.graph
    layer = min(view["layer"], len(model.attention.layers) - 1)
    node, head = graph.find(view["node"]), selection.shown_head(model.attention)
    head = head if isinstance(head, int) else 0
    where = tr(
        "in layer {layer}, head {head}. Choose another node, layer or head above.",
        layer=layer,
        head=head,
    )
    widgets.text(where, lead=graph.shown.nodes[node])

    def pick(names: dict[str, str]) -> str:
        chosen = st.segmented_control(
            tr("Step"),
            list(names),
            default="input",
            required=True,
            format_func=lambda key: names[key],
            key=f"step {names}",
            label_visibility="collapsed",
        )
        return chosen or "input"

    calculation(work_out(model.run, node, layer, head), graph, pick)


def calculation(
    worked: Worked,
    graph: Graph,
    pick: StepPicker,
    show: Callable[[Callable[[], Any], str], None] = _show,
    is_large: bool = False,
) -> None:
    text, spec = load_text("calculation", language.get()), worked.spec
    key = pick({key: text.sections[key].split("\n")[0].lstrip("# ") for key in step_keys(worked)})
    step = build_step(worked, key, graph)
    facts = {
        "inputs": f"{worked.h.shape[1]:,}",
        "width": spec.width,
        "heads": spec.heads,
        "outputs": spec.outputs,
        "slope": number(spec.slope),
        "senders": f"{len(worked.senders):,}",
        "total": number(worked.exps.sum()),
        "activation": spec.activation.upper().replace("_", ""),
    }
    is_narrow = max(sum(map(len, row)) for row in step.rows) < 30
    numbers, drawing = st.columns(2 if is_large and is_narrow else [3, 2])
    with numbers:
        formulas = WITH_EDGE_FEATURES if spec.edge_inputs else FORMULAS
        if formula := formulas.get(key):
            st.latex(formula.replace("{activation}", str(facts["activation"])))
        st.markdown(text(key, facts).partition("\n")[2], unsafe_allow_html=True)
        widgets.table(step.header, step.rows, step.lit)
        if example := written_out(worked, key):
            widgets.text(example[1], lead=f"{graph.shown.nodes[example[0]]}:")
        if key == step_keys(worked)[-1]:
            widgets.text(
                tr(
                    "The largest difference from the model's own output is {error}.",
                    error=f"{abs(worked.output - worked.model_output).max():.0e}",
                ),
                style="quiet",
            )
    with drawing:
        rows = shown_rows(worked)
        alpha = worked.alpha[rows] if step.shows_alpha else None
        figure = partial(
            lit_step,
            graph,
            worked.node,
            worked.senders[rows],
            step.on_nodes,
            step.on_edges,
            alpha,
            len(worked.senders),
            18 if is_large else 14,
        )
        show(figure, "lit step")
    if drawing.toggle(tr("W, a and the whole vectors"), key="whole vectors"):
        _whole_vectors(worked, graph)


def _whole_vectors(worked: Worked, graph: Graph) -> None:
    rows = shown_rows(worked)
    senders = [graph.shown.nodes[each] for each in worked.senders[rows]]
    tables = {
        SYMBOLS.get(name, name): pd.DataFrame(np.atleast_2d(each))
        for name, each in worked.weights.items()
    }
    tables["hᵤ"] = pd.DataFrame([input_row(worked.h, row) for row in rows], senders)
    tables |= {"zᵤ": pd.DataFrame(worked.z[rows], senders), "h′": pd.DataFrame([worked.output])}
    for title, table in tables.items():
        widgets.text("", lead=title)
        st.dataframe(table, height="content", width="content")
