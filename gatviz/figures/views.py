"""Every view of the app by name, as a Plotly figure."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

from gatviz.analysis.attribution import attribute
from gatviz.analysis.measures import match_heads, most_telling_graph, most_telling_node
from gatviz.core.attention import Attention, attention_of
from gatviz.core.errors import GatvizError, require_choice
from gatviz.drawing import network
from gatviz.drawing.notebook import Figure
from gatviz.figures import charts, explanation, heatmaps
from gatviz.messages import Message, tr
from gatviz.model.saved import Saved

if TYPE_CHECKING:
    from gatviz.model.training.run import Run

TOP_EDGES = 10


def _pair(attention: Attention, other: Saved, layer: int, node: object = None) -> go.Figure:
    second = attention_of(other)
    pairs = match_heads(attention.layer(layer), second.layer(layer))[: network.MAX_PANELS // 2]
    return network.draw_pairs(attention, second, layer, [pair[:2] for pair in pairs], node)


def _attribution(attention: Attention, node: object) -> go.Figure:
    return explanation.attribution_network(
        attention, attribute(attention, attention.graph.find(node))
    )


def _removal(run: "Run", node: object) -> go.Figure:
    from gatviz.model.probing.interventions import removal_effects

    found = attribute(run.attention(), run.graph.find(node))
    example = 0 if run.graph.predicts_graphs else found.node
    effects = removal_effects(run, example, found.senders[:TOP_EDGES], found.receivers[:TOP_EDGES])
    titles = tr("attribution"), tr("{loss} without the edge", loss=run.task.effect_name)
    return explanation.attribution_against_effect(run.graph, found, effects, titles)


def _example(attention: Attention, node: object, graph: object) -> int | None:
    own, key = attention.graph, graph if attention.graph.predicts_graphs else node
    return None if key is None else own.find_graph(key) if own.predicts_graphs else own.find(key)


def _embeddings(run: "Run", node: object = None, graph: object = None) -> go.Figure:
    from gatviz.model.probing.embeddings import embeddings

    attention = run.attention()
    return charts.embedding_scatter(attention, embeddings(run), _example(attention, node, graph))


def _predictions(attention: Attention, node: object = None, graph: object = None) -> go.Figure:
    return charts.predicted_against_measured(attention, _example(attention, node, graph))


def _training(run: "Run") -> go.Figure:
    return charts.training_curves(run.history, run.history_task.score_name, run.best_epoch)


# Of a set, these take all its graphs; the others take one.
_OF_WHOLE_SET = (
    "changes",
    "classes",
    "preferences",
    "entropy",
    "distances",
    "embeddings",
    "predictions",
    "training",
)
VIEWS: dict[str, Callable[..., go.Figure]] = {
    "layers": network.draw_layers,
    "difference": network.draw_difference,
    "pair": _pair,
    "bars": charts.sender_bars,
    "senders": heatmaps.senders_by_heads,
    "matrix": heatmaps.attention_matrix,
    "classes": heatmaps.class_attention,
    "preferences": heatmaps.preference_matrix,
    "predictions": _predictions,
    "changes": charts.head_changes,
    "effects": explanation.effect_network,
    "top_effects": explanation.effect_bars,
    "entropy": charts.entropy_histogram,
    "distances": heatmaps.head_distance,
    "attribution": _attribution,
    "removal": _removal,
    "embeddings": _embeddings,
    "training": _training,
}


def plot(source: Saved, view: str, **options: Any) -> go.Figure:
    """Make one of the app's views as a Plotly figure.

    Args:
        source: An `Attention` or a `Run`.
        view: Its name; docs/api.md lists them.
        options: The view's own. `layer` defaults to 0, `head` to the mean, and a needed `node` to
            one where the heads differ.

    >>> gatviz.plot(run, "matrix", layer=1).data[0].type
    'heatmap'
    """
    require_choice("view", view, VIEWS)
    attention = attention_of(source)
    if attention.graph.predicts_graphs and view not in _OF_WHOLE_SET:
        key = options.pop("graph", None)
        position = most_telling_graph(attention) if key is None else attention.graph.find_graph(key)
        source = source.one_graph(position)
        options |= {"other": options["other"].one_graph(position)} if "other" in options else {}
        attention = attention_of(source)
    subject, *parameters = inspect.signature(VIEWS[view]).parameters.values()
    if subject.name == "run" and source is attention:
        raise GatvizError("The {view!r} view needs the model's weights: pass a Run.", view=view)
    for name in options:
        require_choice(
            Message("option of the {view!r} view", view=view),
            name,
            [each.name for each in parameters],
        )
    defaults = {"layer": 0, "head": None, "first": 0, "second": 1}
    for name in (each.name for each in parameters if each.default is each.empty):
        if name == "node" and name not in options:
            options[name] = attention.graph.ids[
                most_telling_node(attention.edge_layer(options.get("layer", 0)))
            ]
        elif name not in options | defaults:
            raise GatvizError("The {view!r} view needs the option {name!r}.", view=view, name=name)
        options.setdefault(name, defaults.get(name))
    return Figure(VIEWS[view](source if subject.name == "run" else attention, **options))
