"""Numbers that describe a layer's heads. docs/measures.md defines them.

Averages run over receivers with at least two senders: the others have no choice to make.
"""

import numpy as np
from scipy.special import entr

from gatviz.attention import LayerAttention
from gatviz.errors import GatvizError
from gatviz.graph import UNLABELLED, Array, Graph

# Ranks are compared on at most about this many pairs of senders.
MAX_SENDER_PAIRS = 2_000_000
RANK_TOLERANCE = 1e-4


def average(layer: LayerAttention, by_node: Array, among: Array | None = None) -> Array:
    """The mean over receivers that have a choice; NaN if there are none."""
    counted = layer.degree > 1 if among is None else (layer.degree > 1) & among
    return by_node[counted].mean(axis=0) if counted.any() else np.full(by_node.shape[1:], np.nan)


def unevenness_by_node(layer: LayerAttention) -> Array:
    """½ Σ_u |α − 1/d| as [node, head]."""
    return layer.sum_by_receiver(np.abs(layer.alpha - layer.uniform[:, None])) / 2


def entropy_by_node(layer: LayerAttention) -> Array:
    """−Σ α log α / log d as [node, head]."""
    return layer.sum_by_receiver(entr(layer.alpha)) / np.log(np.maximum(layer.degree, 2))[:, None]


def share(layer: LayerAttention, chosen: Array, among: Array | None = None) -> tuple[Array, float]:
    """Each head's α on the chosen edges, and what a plain average puts there."""
    heads = average(layer, layer.sum_by_receiver(layer.alpha * chosen[:, None]), among)
    return heads, float(average(layer, layer.sum_by_receiver(layer.uniform * chosen), among))


def self_share(layer: LayerAttention) -> tuple[Array, float]:
    return share(layer, layer.senders == layer.receivers)


def same_class_share(graph: Graph, layer: LayerAttention) -> tuple[Array, float]:
    """Over labelled receivers. A node's self-loop counts as its own class."""
    same = graph.labels[layer.senders] == graph.labels[layer.receivers]
    return share(layer, same, graph.labels != UNLABELLED)


def right_edge_shares(graph: Graph, layer: LayerAttention) -> dict[str, tuple[Array, float]]:
    """For each kind of known right edge, its share among the receivers that have one."""
    if graph.right_edges is None:
        return {}
    kinds = graph.edge_values(graph.right_edges, layer.senders, layer.receivers, missing=-1)
    return {
        name: share(layer, kinds == kind, layer.sum_by_receiver(kinds == kind) > 0)
        for kind, name in enumerate(graph.right_edge_names)
    }


def distance_by_node(layer: LayerAttention, first: Array, second: Array) -> Array:
    """The Jensen–Shannon distance, base 2, between two sets of α: 0 equal, 1 disjoint."""
    p, q = first.astype(float), second.astype(float)
    divergence = layer.sum_by_receiver(entr((p + q) / 2) - (entr(p) + entr(q)) / 2)
    return np.sqrt(np.maximum(divergence, 0) / np.log(2))


def head_distances(layer: LayerAttention, other: LayerAttention | None = None) -> Array:
    """Mean distance from each head of `layer` (rows) to each of `other`, by default itself."""
    other = other or layer
    if not have_same_edges(layer, other):
        raise GatvizError("Heads can only be compared between layers with the same edges.")
    return np.array(
        [
            [average(layer, distance_by_node(layer, first, second)) for second in other.alpha.T]
            for first in layer.alpha.T
        ]
    )


def furthest_pair(layer: LayerAttention) -> tuple[int, int] | None:
    distances = np.triu(np.nan_to_num(head_distances(layer)) + 1, 1)
    first, second = divmod(int(distances.argmax()), layer.heads)
    return (first, second) if layer.heads > 1 else None


def have_same_edges(layer: LayerAttention, other: LayerAttention) -> bool:
    return np.array_equal(layer.senders, other.senders) and np.array_equal(
        layer.receivers, other.receivers
    )


def match_heads(layer: LayerAttention, other: LayerAttention) -> list[tuple[int, int, float]]:
    """Pair two layers' heads one to one with the least total distance."""
    from scipy.optimize import linear_sum_assignment

    distances = np.nan_to_num(head_distances(layer, other))
    pairs = zip(*linear_sum_assignment(distances), strict=True)
    return [(int(ours), int(theirs), float(distances[ours, theirs])) for ours, theirs in pairs]


def most_telling_node(layer: LayerAttention) -> int:
    """A receiver of readable size where heads differ most from each other and from uniform."""
    spread = np.abs(layer.alpha - layer.alpha.mean(axis=1, keepdims=True)).mean(axis=1)
    interest = layer.sum_by_receiver(spread) + unevenness_by_node(layer).mean(axis=1)
    is_readable = (layer.degree >= 4) & (layer.degree <= 12)
    return int(np.argmax(interest + 10 * is_readable + 5 * (layer.degree > 1)))


def rank_agreement(layer: LayerAttention) -> Array:
    """Per head, how often two receivers order two senders that they share in the same way.

    1 is static attention. NaN means that no two receivers tell the same two senders apart.
    """
    edges = np.arange(len(layer.senders))
    reach = min(int(layer.degree.max()) - 1, max(1, MAX_SENDER_PAIRS // max(1, len(edges))))
    if reach < 1:
        return np.full(layer.heads, np.nan)
    starts = [
        np.flatnonzero(layer.receivers[:-gap] == layer.receivers[gap:])
        for gap in range(1, reach + 1)
    ]
    first = np.concatenate(starts)
    second = np.concatenate([start + gap for gap, start in enumerate(starts, 1)])
    keys = layer.senders[first] * layer.num_nodes + layer.senders[second]
    pair = np.unique(keys, return_inverse=True)[1]
    agreement = np.full(layer.heads, np.nan)
    for head, alpha in enumerate(layer.alpha.T):
        margin = RANK_TOLERANCE * (alpha[first] + alpha[second]) + 1e-30
        ahead = np.bincount(pair, alpha[first] - alpha[second] > margin)
        behind = np.bincount(pair, alpha[second] - alpha[first] > margin)
        comparisons = ((ahead + behind) * (ahead + behind - 1) / 2).sum()
        if comparisons:
            agreement[head] = 1 - (ahead * behind).sum() / comparisons
    return agreement


def class_to_class(graph: Graph, layer: LayerAttention, alpha: Array) -> Array:
    """[receiver's class, sender's class]: the mean α that such a receiver gives such senders."""
    counted = (graph.labels != UNLABELLED) & (layer.degree > 1)
    rows, columns = graph.labels[layer.receivers], graph.labels[layer.senders]
    used = counted[layer.receivers] & (columns != UNLABELLED)
    size = graph.num_classes
    totals = np.bincount(rows[used] * size + columns[used], alpha[used], size * size)
    receivers = np.bincount(graph.labels[counted], minlength=size)
    return totals.reshape(size, size) / np.where(receivers > 0, receivers, np.nan)[:, None]
