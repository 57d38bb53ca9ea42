"""Numbers that describe a layer's heads. docs/measures.md defines them.

Averages run over receivers with at least two senders: the others have no choice to make.
Weights that do not sum to 1 are measured as shares of their receiver's sum.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import UNLABELLED
from gatviz.core.task import task_of

# Ranks are compared on at most about this many pairs of senders.
MAX_SENDER_PAIRS = 2_000_000
RANK_TOLERANCE = 1e-4  # two α that differ by less than this share of their sum are tied
# The sizes that make a clear drawing.
READABLE_NODES = range(12, 23)
READABLE_SENDERS = range(4, 13)


class Share(NamedTuple):
    """How much α goes to some edges."""

    heads: Array  # under each head
    plain: float  # under a plain average
    most: float  # under a head that gives them all it can: not every receiver may have one


class HeadMatch(NamedTuple):
    ours: int
    theirs: int
    distance: float


class Peak(NamedTuple):
    node: int
    unevenness: float


def average(layer: LayerAttention, by_node: Array, among: Array | None = None) -> Array:
    """The mean over receivers that have a choice; NaN if there are none."""
    is_counted = layer.degree > 1
    if among is not None:
        is_counted &= among
    if not is_counted.any():
        return np.full(by_node.shape[1:], np.nan)
    return by_node[is_counted].mean(axis=0)


def unevenness_by_node(layer: LayerAttention) -> Array:
    """½ Σ_u |α − 1/d| as [node, head]."""
    return layer.sum_by_receiver(np.abs(layer.shares - layer.plain_shares[:, None])) / 2


def unevenness(layer: LayerAttention) -> Array:
    """For each head, the share of its attention that it moves away from a plain average."""
    return average(layer, unevenness_by_node(layer))


def most_uneven_node(layer: LayerAttention) -> Peak:
    """The receiver at which any one head moves the most."""
    by_node = np.where(layer.degree > 1, unevenness_by_node(layer).max(axis=1), 0)
    return Peak(int(by_node.argmax()), float(by_node.max()))


def entropy_by_node(layer: LayerAttention) -> Array:
    """−Σ α log α / log d as [node, head]."""
    highest = np.log(np.maximum(layer.degree, 2))
    return layer.sum_by_receiver(entr(layer.shares)) / highest[:, None]


def share(layer: LayerAttention, chosen: Array, among: Array | None = None) -> Share:
    """The α on the chosen edges, averaged over the receivers `among`."""
    heads = average(layer, layer.sum_by_receiver(layer.shares * chosen[:, None]), among)
    plain_by_node = layer.sum_by_receiver(layer.plain_shares * chosen)
    plain = average(layer, plain_by_node, among)
    most = average(layer, plain_by_node > 0, among)
    return Share(heads, float(plain), float(most))


def receives_any(layer: LayerAttention, chosen: Array) -> Array:
    """For each node, whether one of the chosen edges leads to it."""
    return np.bincount(layer.receivers[chosen], minlength=layer.num_nodes) > 0


def self_share(layer: LayerAttention) -> Share:
    return share(layer, layer.senders == layer.receivers)


def same_class_share(graph: Graph, layer: LayerAttention) -> Share:
    """Over labelled receivers. A node's self-loop counts as its own class."""
    same = graph.node_labels[layer.senders] == graph.node_labels[layer.receivers]
    return share(layer, same, among=graph.node_labels != UNLABELLED)


def right_edge_shares(graph: Graph, layer: LayerAttention) -> dict[str, Share]:
    """For each kind of known right edge, its share among the receivers that have one."""
    if graph.right_edges is None:
        return {}
    kinds = graph.edge_values(graph.right_edges, layer.senders, layer.receivers, missing=-1)
    shares = {}
    for kind, name in enumerate(graph.right_edge_names):
        chosen = kinds == kind
        shares[name] = share(layer, chosen, among=receives_any(layer, chosen))
    return shares


def known_group_share(graph: Graph, layer: LayerAttention) -> Share:
    """Of all known groups together, among the receivers that have a sender in one."""
    is_known = np.asarray(graph.right_nodes)[layer.senders] > 0
    return share(layer, is_known, among=receives_any(layer, is_known))


def disagreement(layer: LayerAttention) -> Array:
    """For each receiver, how far its heads lie from their own mean."""
    spread = np.abs(layer.shares - layer.shares.mean(axis=1, keepdims=True)).mean(axis=1)
    return layer.sum_by_receiver(spread) / 2


def disagreement_by_graph(attention: Attention) -> Array:
    """The read-out's or, without one, the mean over each graph's nodes in the first layer."""
    starts = attention.graph.starts
    layer = attention.readout or attention.layers[0]
    totals = np.add.reduceat(disagreement(layer), starts[:-1])
    return totals if layer.is_readout else totals / np.diff(starts)


def errors_by_graph(attention: Attention) -> Array:
    """How wrong each graph is, or its nodes on average; NaN without a target."""
    graph = attention.graph
    errors = task_of(graph).errors(np.asarray(attention.outputs))
    if graph.predicts_graphs:
        return errors
    known = np.bincount(graph.members, np.isfinite(errors))
    return np.bincount(graph.members, np.nan_to_num(errors)) / np.where(known, known, np.nan)


def most_telling_graph(attention: Attention) -> int:
    """One of readable size where heads differ, if possible with a name and the known group."""
    graph = attention.graph
    # Disagreement is below 1, so each bonus outweighs it and all the smaller bonuses together.
    interest = disagreement_by_graph(attention)
    interest[np.isin(np.diff(graph.starts), READABLE_NODES)] += 10
    if graph.right_nodes is not None:
        has_known_group = np.add.reduceat(graph.right_nodes.astype(int), graph.starts[:-1]) > 0
        interest[has_known_group] += 4
    if attention.outputs is not None and graph.task == "classes":
        is_right = errors_by_graph(attention) < 0.5
        interest[is_right] += 2
    if graph.smiles:
        has_name = np.not_equal(graph.graph_names, graph.smiles)
        interest[has_name] += 1
    return int(interest.argmax())


def most_telling_node(layer: LayerAttention) -> int:
    """A receiver of readable size where heads differ most from each other and from uniform."""
    # This is below 3, so the bonuses outweigh it.
    interest = 2 * disagreement(layer) + unevenness_by_node(layer).mean(axis=1)
    interest[np.isin(layer.degree, READABLE_SENDERS)] += 10
    interest[layer.degree > 1] += 5
    return int(interest.argmax())


def one_graph(attention: Attention, key: object, node: object) -> tuple[Attention, object]:
    """What a drawing shows: the graph itself, or one graph of a set, and the node within it."""
    graph = attention.graph
    if not graph.is_set:
        if key is not None:
            raise GatvizError(
                "{graph} is one graph, so `graph` has none to choose.", graph=graph.name
            )
        return attention, node
    if key is not None:
        return attention.graphs[key], node
    if node is not None:
        found = graph.find(node)
        return attention.graphs[graph.members[found]], graph.local_ids[found]
    return attention.graphs[most_telling_graph(attention)], None


def distance_by_node(layer: LayerAttention, first: Array, second: Array) -> Array:
    """The Jensen–Shannon distance, base 2, between two sets of α: 0 equal, 1 disjoint."""
    if not layer.is_normalised:
        first = layer.as_shares(first)
        second = layer.as_shares(second)
    p = first.astype(float)
    q = second.astype(float)
    divergence = layer.sum_by_receiver(entr((p + q) / 2) - (entr(p) + entr(q)) / 2)
    return np.sqrt(np.maximum(divergence, 0) / np.log(2))


def _mean_distance(layer: LayerAttention, first: Array, second: Array) -> float:
    return float(average(layer, distance_by_node(layer, first, second)))


def distances_to_uniform(layer: LayerAttention) -> Array:
    return np.array([_mean_distance(layer, head, layer.plain_shares) for head in layer.shares.T])


def head_distances(layer: LayerAttention, other: LayerAttention | None = None) -> Array:
    """Mean distance from each head of `layer` (rows) to each of `other`, by default itself."""
    other = other or layer
    if not have_same_edges(layer, other):
        raise GatvizError("Heads can only be compared between layers with the same edges.")
    distances = np.empty((layer.heads, other.heads))
    for ours, theirs in np.ndindex(distances.shape):
        distances[ours, theirs] = _mean_distance(
            layer, layer.shares[:, ours], other.shares[:, theirs]
        )
    return distances


def furthest_pair(layer: LayerAttention) -> tuple[int, int] | None:
    distances = np.nan_to_num(head_distances(layer))
    pairs = combinations(range(layer.heads), 2)
    return max(pairs, key=lambda pair: distances[pair], default=None)


def have_same_edges(layer: LayerAttention, other: LayerAttention) -> bool:
    same_senders = np.array_equal(layer.senders, other.senders)
    return same_senders and np.array_equal(layer.receivers, other.receivers)


def match_heads(layer: LayerAttention, other: LayerAttention) -> list[HeadMatch]:
    """Pair two layers' heads one to one with the least total distance."""
    from scipy.optimize import linear_sum_assignment

    distances = np.nan_to_num(head_distances(layer, other))
    rows, columns = linear_sum_assignment(distances)
    return [
        HeadMatch(int(ours), int(theirs), float(distances[ours, theirs]))
        for ours, theirs in zip(rows, columns, strict=True)
    ]


def rank_agreement(layer: LayerAttention) -> Array:
    """Per head, how often two receivers order two senders that they share in the same way.

    1 is static attention. NaN means that no two receivers tell the same two senders apart.
    """
    agreement = np.full(layer.heads, np.nan)
    if layer.is_readout or layer.degree.max() < 2:
        return agreement
    first, second = _edges_with_same_receiver(layer)
    keys = layer.senders[first] * layer.num_nodes + layer.senders[second]
    _, pair_of_senders = np.unique(keys, return_inverse=True)
    for head, alpha in enumerate(layer.alpha.T):
        lead = alpha[first] - alpha[second]
        margin = RANK_TOLERANCE * (alpha[first] + alpha[second]) + 1e-30
        # For each pair of senders, how many receivers rank the first one ahead, and behind.
        ahead = np.bincount(pair_of_senders, lead > margin)
        behind = np.bincount(pair_of_senders, -lead > margin)
        decided = ahead + behind
        comparisons = (decided * (decided - 1) / 2).sum()
        if comparisons:
            agreement[head] = 1 - (ahead * behind).sum() / comparisons
    return agreement


def _edges_with_same_receiver(layer: LayerAttention) -> tuple[Array, Array]:
    """Pairs of such edges. If there are too many, those that lie closest in the sorted list."""
    affordable_gap = max(1, MAX_SENDER_PAIRS // len(layer.senders))
    widest_gap = min(int(layer.degree.max()) - 1, affordable_gap)
    firsts = []
    seconds = []
    for gap in range(1, widest_gap + 1):
        edges = np.flatnonzero(layer.receivers[:-gap] == layer.receivers[gap:])
        firsts.append(edges)
        seconds.append(edges + gap)
    return np.concatenate(firsts), np.concatenate(seconds)


def class_to_class(labels: Array, size: int, layer: LayerAttention, alpha: Array) -> Array:
    """[receiver's class, sender's class]: the mean α that such a receiver gives such senders."""
    is_counted = (labels != UNLABELLED) & (layer.degree > 1)
    rows = labels[layer.receivers]
    columns = labels[layer.senders]
    is_used = is_counted[layer.receivers] & (columns != UNLABELLED)
    cells = rows[is_used] * size + columns[is_used]
    totals = np.bincount(cells, alpha[is_used], size * size).reshape(size, size)
    receivers = np.bincount(labels[is_counted], minlength=size)
    return totals / np.where(receivers > 0, receivers, np.nan)[:, None]


def has_gcn_weights(layer: LayerAttention) -> bool:
    """Whether every head has 1/√(d_u d_v), where that is not a plain average."""
    if layer.is_readout or layer.is_normalised:
        return False
    products = layer.degree[layer.senders] * layer.degree[layer.receivers]
    return bool(np.allclose(layer.alpha**2 * products[:, None], 1, atol=1e-4))
