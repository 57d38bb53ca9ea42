"""The tab for two heads and their difference."""

from typing import Any

import numpy as np
import streamlit as st

from gatviz.analysis.measures import distance_by_node, furthest_pair
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.drawing.network import head_title, head_values
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.component import grid_view, viewer

RANKED_NODES = 50
_furthest_pair = cached_per_object()(furthest_pair)


@cached_per_object(8)
def _disagreements(
    attention: Attention, layer: int, first: Any, second: Any
) -> list[tuple[int, float]]:
    source = attention.layer(layer)
    distance = distance_by_node(source, head_values(source, first), head_values(source, second))
    ranked = np.argsort(-distance, kind="stable")[:RANKED_NODES]
    return [(int(node), float(distance[node])) for node in ranked if source.degree[node] > 1]


def two_heads(model: Model) -> None:
    attention, view = model.attention, state.view()
    layer = view["layer"]
    heads: list[Any] = [*range(attention.layer(layer).heads), "uniform"]
    pair = view["pair"] or []
    if len(pair) < 2 or not set(pair) <= set(heads):
        pair = _furthest_pair((model.whole or model).attention.layer(layer)) or (0, "uniform")
    first, second = pair
    drawing, ranking = st.columns([3, 1])
    with drawing:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for side, label in enumerate((tr("First"), tr("Second"))):

                def choose(head: Any, side: int = side) -> None:
                    state.change_view({"pair": [pair[0], head] if side else [head, pair[1]]})

                titles = {head: head_title(head) for head in heads}
                widgets.picker(
                    label,
                    titles,
                    pair[side],
                    choose,
                    f"{('first', 'second')[side]} head",
                    width=150,
                )
            widgets.text(
                tr(
                    "In the third panel, magenta edges get more from the first head and teal ones"
                    " more from the second."
                )
            )
        panels = [{"layer": layer, "head": head, "title": head_title(head)} for head in pair]
        title = f"{head_title(first)} − {head_title(second).lower()}"
        panels.append({"layer": layer, "head": first, "minus": second, "title": title})
        shown = grid_view() | {"layer": layer}
        viewer("difference", attention, shown, ["node"], panels=[panels], controls=[], height=330)
    ranked = _disagreements((model.whole or model).attention, layer, first, second)
    whole = (model.whole or model).saved.graph

    def focus() -> None:
        for row, _ in state.widget_value("ranking").selection.cells:
            node = ranked[row][0]
            state.select_item({"item": int(whole.members[node])} if whole.predicts_graphs else {})
            state.change_view({"node": whole.local_ids[node]})

    def name(node: int) -> str:
        if not whole.predicts_graphs:
            return whole.shown.nodes[node]
        return whole.shown.graphs[whole.members[node]] + f": {whole.shown.nodes[node]}" * (
            not attention.layer(layer).is_readout
        )

    with ranking:
        widgets.text(tr("Click one to focus on it."), lead=tr("Where they disagree most."))
        distance = st.column_config.ProgressColumn(
            tr("Distance"),
            help=tr(
                "Jensen–Shannon distance: 0 identical, 1 nothing shared. Bars end at the largest."
            ),
            min_value=0,
            max_value=ranked[0][1] or 1 if ranked else 1,
            format="%.2g",
        )
        st.dataframe(
            {
                "where": [name(node) for node, _ in ranked],
                "distance": [value for _, value in ranked],
            },
            column_config={"where": tr("Where"), "distance": distance},
            hide_index=True,
            key="ranking",
            on_select=focus,
            selection_mode="single-cell",
        )
