"""Lessons 1 to 3, on five nodes with numbers that can be checked on paper."""

import inspect

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from gatviz.core.spec import ATTENTION_KINDS
from gatviz.figures import heatmaps
from gatviz.lessons import five_nodes
from gatviz.lessons.steps import number
from gatviz.messages import tr
from gatviz.model.layers import dense
from gatviz.model.probing.worked import work_out
from gatviz.ui import state, widgets
from gatviz.ui.calculation import calculation
from gatviz.ui.learn.lesson_controls import Facts, LessonControls

GRAPH = five_nodes.GRAPH
NODES = {node: node for node in GRAPH.ids}


def averaging(controls: LessonControls) -> Facts:
    weight = controls.slider(
        "weight", tr("How many times C counts itself"), [1, 1.5, 2, 2.5, 3, 4, 6], 1
    )
    now, plain = (
        state.kept("averaging", lambda: five_nodes.averaging(weight), weight),
        five_nodes.averaging(1),
    )
    panels = [
        {"layer": 0, "head": 0, "title": tr("The graph"), "scope": "graph"},
        {"layer": 0, "head": 0, "title": tr("Weighted average"), "scope": "node"},
    ]
    controls.viewer(
        now.attention,
        {"node": GRAPH.ids[five_nodes.MISLED]},
        200,
        leave=255 if controls.is_presenting else 225,
        panels=[panels],
    )
    guesses = now.averages.round(9).argmax(axis=1)
    rows = [
        [
            f"{node}, {tr(GRAPH.class_names[GRAPH.labels[at]])}",
            ", ".join(map(number, GRAPH.features[at])),
            ", ".join(number(round(each, 2)) for each in now.averages[at]),
            tr("a tie")
            if node in now.tied
            else f"{tr(GRAPH.class_names[guesses[at]])} {'✗' if node in now.wrong else '✓'}",
        ]
        for at, node in enumerate(GRAPH.ids)
    ]
    widgets.table(
        [tr("Node"), f"{tr('sport')}, {tr('music')}", tr("average"), tr("Guess")], rows, lit=(2,)
    )
    sport, music = map(number, plain.averages[five_nodes.MISLED])
    right = GRAPH.num_nodes - len(plain.wrong)
    return {
        "right": right,
        "weight": number(weight),
        "now": GRAPH.num_nodes - len(now.wrong) - len(now.tied),
        "nodes": GRAPH.num_nodes,
        "sport": sport,
        "music": music,
        "tipping": number(five_nodes.tipping_weight()),
    }


def one_coefficient(controls: LessonControls) -> Facts:
    controls.bar = controls.bar.container(horizontal=True, vertical_alignment="center")
    node = controls.choice(
        "node", tr("receiver v"), NODES, GRAPH.ids[five_nodes.MISLED], label_visibility="collapsed"
    )
    kinds = {kind: ATTENTION_KINDS[kind] for kind in ("gat", "gatv2")}
    is_v2 = (
        controls.choice("attention", tr("Model"), kinds, "gat", label_visibility="collapsed")
        == "gatv2"
    )
    # The boxes stand under the table that they change, and are read before it is worked out.
    workings = st.container(gap="xsmall")
    tabs = st.tabs([tr("W, a, slope"), tr("Features"), tr("Edges")])
    cells = [f"{row}{column}" for row in "₀₁" for column in "₀₁"]
    with tabs[0], st.container(horizontal=True, gap="xsmall"):
        w = controls.numbers("W", [f"W{'ₛ' * is_v2}{cell}" for cell in cells], five_nodes.W)
        if is_v2:
            w_receiver = controls.numbers(
                "Wr", [f"Wᵣ{cell}" for cell in cells], five_nodes.W_RECEIVER
            )
            a = controls.numbers("a2", ["a₀", "a₁"], five_nodes.A_V2)
        else:
            a = controls.numbers(
                "a", [f"a{half}{at}" for half in "ᵣₛ" for at in "₀₁"], five_nodes.A
            )
        (slope,) = controls.numbers("slope", [tr("Slope")], [five_nodes.SLOPE], step=0.1, low=0.0)
    with tabs[1], st.container(horizontal=True, gap="xsmall"):
        labels = [f"{each}: {feature}" for each in NODES for feature in (tr("sport"), tr("music"))]
        features = controls.numbers("h", labels, five_nodes.FEATURES, step=1.0)
    with tabs[2]:
        edges = controls.subset("edges", tr("Edges"), five_nodes.PAIRS, five_nodes.EDGES)
    run = five_nodes.paper_run(features, w, a, slope, edges, w_receiver if is_v2 else None)
    worked = work_out(run, GRAPH.find(node), 0, 0)

    def pick(names: dict[str, str]) -> str:
        return controls.choice(
            "step",
            tr("Step"),
            names,
            "input",
            st.segmented_control,
            required=True,
            label_visibility="collapsed",
        )

    with workings:
        calculation(worked, run.graph, pick, controls.chart, controls.is_presenting)
    return {"node": node, "senders": len(worked.senders), "equal": number(1 / len(worked.senders))}


def mask_and_softmax(controls: LessonControls) -> Facts:
    run = five_nodes.paper_run()
    matrices = five_nodes.matrices(run)
    stage = controls.choice(
        "stage",
        tr("Step"),
        {"scores": tr("Scores"), "mask": tr("Mask"), "softmax": tr("Softmax")},
        "softmax" if controls.is_revealed else "scores",
        label_visibility="collapsed",
    )
    values, is_alpha = matrices[stage], stage == "softmax"
    cells = [
        ["−∞" if np.isinf(value) else f"{value:.2f}".replace("-", "−") for value in row]
        for row in values
    ]
    colours, columns = np.where(np.isinf(values), 0, values), list(NODES)
    if is_alpha:
        cells = [
            [*row, f"{total:.2f}"] for row, total in zip(cells, values.sum(axis=1), strict=True)
        ]
        colours, columns = np.pad(colours, ((0, 0), (0, 1))), [*columns, "Σ"]
    reach = float(np.abs(colours).max())

    def figure() -> go.Figure:
        scale = {
            "colorscale": heatmaps.DIVERGING,
            "zmin": -reach,
            "zmax": reach,
            "showscale": False,
        }
        titles, height = (tr("receiver v"), tr("sender u")), 340 if controls.is_presenting else 260
        made = heatmaps.heatmap(colours, cells, list(NODES), columns, titles, **scale)
        made.update_layout(height=height, margin={"t": 0, "b": 0, "r": 0})
        return made.update_traces(textfont_size=17)

    matrix, equation = st.columns(2, vertical_alignment="center")
    with matrix:
        controls.chart(figure, "matrix")
    equation.markdown(controls.text(stage))
    st.code(inspect.getsource(dense.gat_scores if stage == "scores" else dense.attend), "python")
    controls.table(
        [tr("receiver v"), *columns], [[node, *row] for node, row in zip(NODES, cells, strict=True)]
    )
    c, d = GRAPH.find("C"), GRAPH.find("D")
    alpha, degree = matrices["softmax"], run.attention().layers[0].degree
    return {
        "forward": f"{alpha[c, d]:.2f}",
        "backward": f"{alpha[d, c]:.2f}",
        "first": degree[c],
        "second": degree[d],
    }
