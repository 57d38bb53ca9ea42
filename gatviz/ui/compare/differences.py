"""The tab for two heads and their difference."""

from typing import Any

import numpy as np
import streamlit as st

from gatviz.analysis.measures import distance_by_node
from gatviz.attention import Attention
from gatviz.caching import remembered
from gatviz.figures.network import head_title, head_values
from gatviz.training.runfile import attention_of
from gatviz.ui import state, widgets
from gatviz.ui.component import viewer
from gatviz.ui.workspace import Model

RANKED_NODES = 50


@remembered(8)
def _disagreements(
    attention: Attention, layer: int, first: Any, second: Any
) -> list[tuple[int, float]]:
    source = attention.layers[layer]
    distance = distance_by_node(source, head_values(source, first), head_values(source, second))
    ranked = np.argsort(-distance, kind="stable")[:RANKED_NODES]
    return [(int(node), float(distance[node])) for node in ranked if source.degree[node] > 1]


def two_heads(model: Model) -> None:
    attention, view = attention_of(model.saved), state.view()
    graph, layer = attention.graph, view["layer"]
    heads: list[Any] = [*range(attention.layers[layer].heads), "uniform"]
    drawing, ranking = st.columns([3, 1])
    with drawing:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            first = st.selectbox("First", heads, 0, head_title, key="first head", width=150)
            second = st.selectbox("Second", heads, 1, head_title, key="second head", width=150)
            widgets.text(
                "In the third panel, magenta edges get more from the first head and teal ones more"
                " from the second."
            )
        panels = [
            {"layer": layer, "head": head, "title": head_title(head)} for head in (first, second)
        ]
        panels.append({"layer": layer, "head": first, "minus": second, "title": "First − second"})
        shown = {"mode": "grid", "layer": layer, "node": view["node"]}
        viewer(
            "difference",
            model.saved,
            shown,
            ["node"],
            panels=[panels],
            controls=["scope", "display"],
            height="330px",
        )
    ranked = _disagreements(attention, layer, first, second)

    def focus() -> None:
        for row, _ in state.widget_value("ranking").selection.cells:
            state.change_view({"node": graph.ids[ranked[row][0]]})

    with ranking:
        widgets.text("Click a node to focus on it.", lead="Where they disagree most.")
        distance = st.column_config.ProgressColumn(
            "Distance",
            help="Jensen–Shannon distance: 0 identical, 1 nothing shared.",
            min_value=0,
            max_value=1,
            format="%.3f",
        )
        st.dataframe(
            {
                "Node": [graph.names[node] for node, _ in ranked],
                "distance": [value for _, value in ranked],
            },
            column_config={"distance": distance},
            hide_index=True,
            key="ranking",
            on_select=focus,
            selection_mode="single-cell",
        )
