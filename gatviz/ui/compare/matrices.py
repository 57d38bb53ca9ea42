"""The tabs that show all nodes at once: their attention as matrices, and their embeddings."""

from gatviz.analysis.contrasts import how_classes_separate, whom_it_favours
from gatviz.core.caching import cached_per_object
from gatviz.drawing.network import head_title
from gatviz.figures.charts import embedding_scatter
from gatviz.messages import tr
from gatviz.model.probing.embeddings import embeddings as planes_of
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets
from gatviz.ui.compare import evidence
from gatviz.ui.compare.charts import answer, focusing_points, main_chart, view_chart
from gatviz.ui.compare.focusing import focused_example
from gatviz.ui.fitting import shown_head

_planes = cached_per_object()(planes_of)


def matrices(model: Model) -> None:
    attention = model.attention
    if not attention.layers:
        widgets.text(
            tr("This model's only attention is its read-out, which has no matrix."), style="info"
        )
        return
    view = state.view()
    graph = attention.graph
    layer = min(view["layer"], len(attention.layers) - 1)
    answer(whom_it_favours(graph, attention.layers[layer], graph.find(view["node"])))
    view_chart(model.saved, "senders", is_main=True, layer=layer, node=view["node"])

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
    view_chart(model.saved, "matrix", layer=layer, head=head)
    nodes_have_classes = graph.num_classes > 0 and not graph.predicts_graphs
    if graph.kinds is not None or (
        nodes_have_classes and model.entire.saved.graph.has_target.any()
    ):
        view_chart(model.entire.saved, "classes", layer=layer, head=head)


def embeddings(model: Model) -> None:
    run = model.entire.run
    if run is None:
        widgets.needs_weights(tr("Drawing the embeddings"))
        return
    planes = _planes(run)
    answer(how_classes_separate(run.graph, planes))
    if run.trained_on and run.graph.task == "classes" and evidence.has_score(model):
        evidence.say_what_was_measured(model)
    main_chart(
        embedding_scatter(run.attention(), planes, focused_example(run.graph)),
        tr(
            "Vectors. Those that the model treats alike lie close together (first two principal"
            " components). Click one to focus on it."
        ),
        **focusing_points("embeddings", run.graph),
    )
