"""The tabs that show all nodes at once: their attention as matrices, and their embeddings."""

import streamlit as st

from gatviz.drawing.network import head_title
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare.charts import clickable_chart, view_chart
from gatviz.ui.fitting import shown_head


def matrices(model: Model) -> None:
    attention = model.attention
    if not attention.layers:
        widgets.text(
            tr("This model's only attention is its read-out, which has no matrix."), style="info"
        )
        return
    view = state.view()
    layer = min(view["layer"], len(attention.layers) - 1)
    view_chart(model.saved, "senders", layer=layer, node=view["node"])

    heads: list[int | str] = ["mean", *range(attention.layers[layer].heads)]
    chosen = shown_head(attention)
    widgets.picker(
        tr("The two matrices below show"),
        {head: head_title(head) for head in heads},
        chosen,
        lambda head: state.change_view({"head": head}),
        "matrix head",
        width=240,
    )
    head = None if chosen == "mean" else chosen
    graph = attention.graph
    nodes_have_classes = graph.num_classes > 0 and not graph.predicts_graphs
    left, right = st.columns(2, gap="large")
    with left:
        view_chart(model.saved, "matrix", layer=layer, head=head)
    if nodes_have_classes or graph.kinds is not None:
        with right:
            view_chart(model.entire.saved, "classes", layer=layer, head=head)


def embeddings(model: Model) -> None:
    if model.run:
        clickable_chart(model.entire.saved, "embeddings")
    else:
        widgets.needs_weights(tr("Drawing the embeddings"))
