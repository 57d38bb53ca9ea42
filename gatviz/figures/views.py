"""Every view of the app by name, as a Plotly figure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

from gatviz.analysis.attribution import attribute, total_effects
from gatviz.analysis.measures import match_heads, most_telling_graph, most_telling_node
from gatviz.core.attention import Attention, attention_of
from gatviz.core.errors import GatvizError, require_choice
from gatviz.core.graph import Graph
from gatviz.drawing import network
from gatviz.drawing.notebook import Figure
from gatviz.figures import charts, explanation, heatmaps
from gatviz.messages import Message, tr
from gatviz.model.saved import Saved

if TYPE_CHECKING:
    from gatviz.model.training.run import Run

TOP_EDGES = 10
DEFAULTS = {"layer": 0, "head": None, "first": 0, "second": 1}


@dataclass(frozen=True)
class View:
    make: Callable[..., go.Figure]
    needs: tuple[str, ...] = ()  # options that `plot` fills in, or asks for, if they are not given
    may_take: tuple[str, ...] = ()  # options that it can do without
    needs_weights: bool = False  # it takes a Run, and not an Attention
    of_whole_set: bool = False  # of a set, it takes all the graphs, and not one


def _pair(attention: Attention, other: Saved, layer: int, node: object = None) -> go.Figure:
    second = attention_of(other)
    matches = match_heads(attention.layer(layer), second.layer(layer))
    pairs = [(match.ours, match.theirs) for match in matches[: network.MAX_PANELS // 2]]
    return network.draw_pairs(attention, second, layer, pairs, node)


def _attribution(attention: Attention, node: object) -> go.Figure:
    found = attribute(attention, attention.graph.find(node))
    return explanation.attribution_network(attention, found)


def _removal(run: "Run", node: object) -> go.Figure:
    from gatviz.model.probing.interventions import removal_effects

    found = attribute(run.attention(), run.graph.find(node)).top(TOP_EDGES)
    example = int(run.graph.example_of[found.node])
    effects = removal_effects(run, example, found.senders, found.receivers)
    titles = tr("attribution"), tr("{loss} without the edge", loss=run.task.effect_name)
    return explanation.attribution_against_effect(run.graph, found, effects, titles)


def _explained(run: "Run", node: object) -> Attention:
    return run.explain() if run.graph.predicts_graphs else run.explain(node)


def _for_and_against(run: "Run", node: object) -> go.Figure:
    focus = None if run.graph.predicts_graphs else run.graph.find(node)
    return explanation.for_and_against(_explained(run, node), focus)


def _confirmed(run: "Run", node: object) -> go.Figure:
    from gatviz.model.probing.interventions import removal_effects

    largest = total_effects(_explained(run, node)).top(TOP_EDGES)
    example = int(run.graph.example_of[run.graph.find(node)])
    lost = removal_effects(run, example, largest.senders, largest.receivers)
    return explanation.estimated_against_cut(run.graph, largest, lost, run.task.effect_name)


def _ringed_example(whole: Graph, node: object, graph: object) -> int | None:
    if whole.predicts_graphs:
        return None if graph is None else whole.find_graph(graph)
    return None if node is None else whole.find(node)


def _embeddings(run: "Run", node: object = None, graph: object = None) -> go.Figure:
    from gatviz.model.probing.embeddings import embeddings

    focus = _ringed_example(run.graph, node, graph)
    return charts.embedding_scatter(run.attention(), embeddings(run), focus)


def _predictions(attention: Attention, node: object = None, graph: object = None) -> go.Figure:
    focus = _ringed_example(attention.graph, node, graph)
    return charts.predicted_against_measured(attention, focus)


def _training(run: "Run") -> go.Figure:
    return charts.training_curves(run.history, run.history_task.score_name, run.best_epoch)


VIEWS = {
    "layers": View(network.draw_layers, may_take=("node", "hops")),
    "difference": View(
        network.draw_difference,
        needs=("layer", "first", "second"),
        may_take=("node", "width", "height"),
    ),
    "pair": View(_pair, needs=("other", "layer"), may_take=("node",)),
    "bars": View(charts.sender_bars, needs=("layer", "head", "node")),
    "senders": View(heatmaps.senders_by_heads, needs=("layer", "node")),
    "matrix": View(heatmaps.attention_matrix, needs=("layer", "head")),
    "classes": View(heatmaps.class_attention, needs=("layer", "head"), of_whole_set=True),
    "preferences": View(
        heatmaps.preference_matrix, may_take=("node_groups", "edge_groups"), of_whole_set=True
    ),
    "predictions": View(_predictions, may_take=("node", "graph"), of_whole_set=True),
    "changes": View(charts.head_changes, of_whole_set=True),
    "effects": View(explanation.effect_network),
    "top_effects": View(explanation.effect_bars),
    "entropy": View(charts.entropy_histogram, needs=("layer",), of_whole_set=True),
    "distances": View(heatmaps.head_distance, needs=("layer",), of_whole_set=True),
    "for_and_against": View(_for_and_against, needs=("node",), needs_weights=True),
    "confirmed": View(_confirmed, needs=("node",), needs_weights=True),
    "attribution": View(_attribution, needs=("node",)),
    "removal": View(_removal, needs=("node",), needs_weights=True),
    "embeddings": View(
        _embeddings, may_take=("node", "graph"), needs_weights=True, of_whole_set=True
    ),
    "training": View(_training, needs_weights=True, of_whole_set=True),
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
    chosen = VIEWS[view]
    attention = attention_of(source)
    if attention.graph.is_set and not chosen.of_whole_set:
        key = options.pop("graph", None)
        position = most_telling_graph(attention) if key is None else attention.graph.find_graph(key)
        source = source.one_graph(position)
        attention = source.attention()
        if "other" in options:
            options["other"] = options["other"].one_graph(position)
    subject: Saved = attention
    if chosen.needs_weights:
        refusal = Message("The {view!r} view needs the model's weights: pass a Run.", view=view)
        subject = source.require_run(refusal)
    return Figure(chosen.make(subject, **_completed(options, view, attention)))


def _completed(given: dict[str, Any], view: str, attention: Attention) -> dict[str, Any]:
    """The given options, checked, and a default for each other one that the view needs."""
    needs = VIEWS[view].needs
    known = needs + VIEWS[view].may_take
    for name in given:
        require_choice(Message("option of the {view!r} view", view=view), name, known)
    options = dict(given)
    for name in needs:
        if name in given:
            continue
        if name in DEFAULTS:
            options[name] = DEFAULTS[name]
        elif name == "node":
            layer = attention.edge_layer(given.get("layer", 0))
            options[name] = attention.graph.ids[most_telling_node(layer)]
        else:
            raise GatvizError("The {view!r} view needs the option {name!r}.", view=view, name=name)
    return options
