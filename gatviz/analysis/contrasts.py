"""How heads, runs and classes differ, each in one sentence."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from gatviz.analysis.listened import Heard
from gatviz.analysis.measures import HeadMatch, head_distances
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import UNLABELLED
from gatviz.messages import tr
from gatviz.messages.quoting import quoted, shorten

ALIKE = 0.05  # a smaller distance between two heads
IDENTICAL = 1e-3  # what rounding can leave of a distance, which is a square root
EQUAL_SHARE = 1.005  # a smaller lift reads as 1.00
MAX_NAME_LETTERS = 40
MAX_COMPARED_POINTS = 5000


def say_node(graph: Graph, node: int) -> str:
    """In a set, with its graph."""
    name = _short(graph.shown.nodes[node])
    if graph.num_graphs == 1:
        return name
    return tr("{node} in {graph}", node=name, graph=_short(graph.shown.graphs[graph.members[node]]))


def _short(name: str) -> str:
    return quoted(shorten(name, MAX_NAME_LETTERS))


def _no_choice() -> str:
    return tr("No node has two senders, so attention has no choice to make.")


def how_heads_differ(attention: Attention, index: int) -> str:
    layer = attention.layer(index)
    title = attention.layer_title(index)
    if not (layer.degree > 1).any():
        return _no_choice()
    if layer.heads == 1:
        return tr("{layer} has only one head.", layer=title)
    distances = np.nan_to_num(head_distances(layer))
    first, second = sorted(divmod(int(distances.argmax()), layer.heads))
    largest = distances.max()
    if largest < IDENTICAL:
        return tr("{layer}: all heads are the same.", layer=title)
    if largest < ALIKE:
        return tr(
            "{layer}: all heads attend alike, at most {distance:.2g} apart on a scale of 0 to 1.",
            layer=title,
            distance=largest,
        )
    if layer.heads == 2:
        return tr(
            "{layer}: the two heads differ by {distance:.2f} on a scale of 0 to 1.",
            layer=title,
            distance=largest,
        )
    return tr(
        "{layer}: heads {first} and {second} differ most, by {distance:.2f} on a scale of 0 to 1.",
        layer=title,
        first=first,
        second=second,
        distance=largest,
    )


def who_is_heard_most(graph: Graph, heard: Heard, head: int) -> str:
    if not len(heard.nodes):
        return _no_choice()
    lift = heard.alpha[0] / heard.uniform[0]
    if lift < EQUAL_SHARE:
        return tr("In head {head}, no node gets more than an equal share from others.", head=head)
    return tr(
        "Head {head} listens most to {node}: {lift:.2f} times an equal share, from"
        " {count:listener|listeners}.",
        head=head,
        node=say_node(graph, int(heard.nodes[0])),
        lift=lift,
        count=int(heard.listeners[0]),
    )


def where_two_disagree(graph: Graph, layer: LayerAttention, distances: dict[int, float]) -> str:
    """`distances` are by receiver, from the largest down."""
    if not distances:
        return _no_choice()
    node, distance = next(iter(distances.items()))
    if distance < IDENTICAL:
        return tr("These two attend in the same way everywhere.")
    if layer.is_readout:
        place = _short(graph.shown.graphs[graph.members[node]])
    else:
        place = say_node(graph, node)
    return tr(
        "These two disagree most at {place}, by {distance:.2g} on a scale of 0 to 1.",
        place=place,
        distance=distance,
    )


def whom_it_favours(graph: Graph, layer: LayerAttention, node: int) -> str:
    """The highest α that any head gives to one of the node's senders, against an equal share."""
    edges = layer.received(node)
    name = _short(graph.shown.nodes[node])
    if len(edges) < 2:
        return tr("{name} has fewer than two senders, so no head has a choice there.", name=name)
    lifts = layer.shares[edges] / layer.plain_shares[edges, None]
    row, head = divmod(int(lifts.argmax()), layer.heads)
    if lifts.max() < EQUAL_SHARE:
        return tr("At {name}, every head gives each sender an equal share.", name=name)
    sender = int(layer.senders[edges[row]])
    return tr(
        "At {name}, head {head} has the clearest favourite: {sender}, with {lift:.2f} times an"
        " equal share.",
        name=name,
        head=head,
        sender=tr("itself") if sender == node else _short(graph.shown.nodes[sender]),
        lift=lifts.max(),
    )


def how_classes_separate(graph: Graph, planes: Sequence[tuple[Array, float]]) -> str:
    """Of the last of the `embeddings`. Without classes, how much of the vectors it shows."""
    points, kept = planes[-1]
    known = (
        np.flatnonzero(graph.labels != UNLABELLED) if graph.task == "classes" else np.empty(0, int)
    )
    if len(known) < 2:
        return tr("The last picture keeps {share:.0%} of the vectors' variance.", share=kept)
    known = known[:: 1 + len(known) // MAX_COMPARED_POINTS]
    _, two_nearest = KDTree(points[known]).query(points[known], k=2)
    # Of two points in one place, either may come first.
    is_itself = two_nearest[:, 0] == np.arange(len(known))
    nearest = np.where(is_itself, two_nearest[:, 1], two_nearest[:, 0])
    labels = graph.labels[known]
    sizes = np.bincount(labels)
    return tr(
        "In the last picture, {share:.0%} of {examples} lie nearest to one of their own class;"
        " chance gives {chance:.0%}.",
        share=(labels[nearest] == labels).mean(),
        examples=graph.count_examples(len(known)),
        chance=(sizes * (sizes - 1)).sum() / (len(known) * (len(known) - 1)),
    )


def how_runs_differ(pairs: Sequence[HeadMatch]) -> str:
    distances = np.array([pair.distance for pair in pairs])
    if np.isnan(distances).all():
        return _no_choice()
    if distances.max() < IDENTICAL:
        return tr("In this layer, the two runs attend in the same way.")
    return tr(
        "In this layer, matched heads of the two runs are {distance:.2g} apart on average, on a"
        " scale of 0 to 1.",
        distance=distances.mean(),
    )
