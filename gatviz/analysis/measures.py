"""Numbers that describe a layer's heads. docs/measures.md defines them.

Averages run over receivers with at least two senders: the others have no choice to make.
"""

import numpy as np
from scipy.special import entr

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import BONDS, UNLABELLED
from gatviz.core.task import task_of

# Ranks are compared on at most about this many pairs of senders.
MAX_SENDER_PAIRS = 2_000_000
RANK_TOLERANCE = 1e-4
RARE = 0.02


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
    same = graph.node_labels[layer.senders] == graph.node_labels[layer.receivers]
    return share(layer, same, graph.node_labels != UNLABELLED)


def right_edge_shares(graph: Graph, layer: LayerAttention) -> dict[str, tuple[Array, float]]:
    """For each kind of known right edge, its share among the receivers that have one."""
    if graph.right_edges is None:
        return {}
    kinds = graph.edge_values(graph.right_edges, layer.senders, layer.receivers, missing=-1)
    return {
        name: share(layer, kinds == kind, layer.sum_by_receiver(kinds == kind) > 0)
        for kind, name in enumerate(graph.right_edge_names)
    }


def known_group_share(graph: Graph, layer: LayerAttention) -> tuple[Array, float]:
    """Of all known groups together, among the receivers that have a sender in one."""
    is_known = np.asarray(graph.right_nodes)[layer.senders] > 0
    return share(layer, is_known, layer.sum_by_receiver(is_known) > 0)


def preferences(graph: Graph, layer: LayerAttention) -> dict[tuple[str, str], tuple[Array, float]]:
    """The shares of each known group, each element or type, and each kind of bond.

    Each is among the receivers that have such a sender; those that few have are left out.
    """
    chosen: dict[tuple[str, str], Array] = {}
    if graph.right_nodes is not None:
        groups = graph.right_nodes[layer.senders]
        chosen |= {
            ("known", name): groups == at for at, name in enumerate(graph.right_node_names, 1)
        }
    if graph.kinds is not None:
        noun, kinds = "type" if graph.bonds is None else "element", graph.kinds[layer.senders]
        chosen |= {(noun, name): kinds == at for at, name in enumerate(graph.kind_names)}
    if graph.bonds is not None and not layer.is_readout:
        bonds = graph.edge_values(graph.bonds, layer.senders, layer.receivers, missing=-1)
        chosen |= {("bond", name): bonds == at for at, name in enumerate(BONDS)}
    having = {
        key: np.bincount(layer.receivers[edges], minlength=layer.num_nodes) > 0
        for key, edges in chosen.items()
    }
    fewest = max(1, RARE * (layer.degree > 1).sum())
    return {
        key: share(layer, chosen[key], among)
        for key, among in having.items()
        if among.sum() >= fewest
    }


def disagreement(layer: LayerAttention) -> Array:
    """For each receiver, how far its heads lie from their own mean."""
    spread = np.abs(layer.alpha - layer.alpha.mean(axis=1, keepdims=True)).mean(axis=1)
    return layer.sum_by_receiver(spread) / 2


def disagreement_by_graph(attention: Attention) -> Array:
    layer, graph = attention.readout or attention.layers[0], attention.graph
    totals = np.add.reduceat(disagreement(layer), graph.starts[:-1])
    return totals if layer.is_readout else totals / np.diff(graph.starts)


def most_telling_graph(attention: Attention) -> int:
    """One of readable size where heads differ, if possible with a name and the known group."""
    graph, sizes = attention.graph, np.diff(attention.graph.starts)
    interest = disagreement_by_graph(attention) + 10 * ((sizes >= 12) & (sizes <= 22))
    if graph.right_nodes is not None:
        interest += 4 * (np.add.reduceat(graph.right_nodes.astype(int), graph.starts[:-1]) > 0)
    if attention.outputs is not None and graph.task == "classes":
        interest += 2 * (task_of(graph).errors(attention.outputs) < 0.5)
    if graph.smiles:
        interest += np.not_equal(graph.graph_names, graph.smiles)
    return int(interest.argmax())


def one_graph(attention: Attention, key: object, node: object) -> tuple[Attention, object]:
    """What a drawing shows: the graph itself, or one graph of a set, and the node within it."""
    if key is not None and not attention.graph.predicts_graphs:
        raise GatvizError(
            "{graph} is one graph, so `graph` has none to choose.", graph=attention.graph.name
        )
    if not attention.graph.predicts_graphs:
        return attention, node
    graph = attention.graph
    if key is None and node is not None:
        key, node = graph.members[found := graph.find(node)], graph.local_ids[found]
    return attention.graphs[most_telling_graph(attention) if key is None else key], node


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
    interest = 2 * disagreement(layer) + unevenness_by_node(layer).mean(axis=1)
    is_readable = (layer.degree >= 4) & (layer.degree <= 12)
    return int(np.argmax(interest + 10 * is_readable + 5 * (layer.degree > 1)))


def rank_agreement(layer: LayerAttention) -> Array:
    """Per head, how often two receivers order two senders that they share in the same way.

    1 is static attention. NaN means that no two receivers tell the same two senders apart.
    """
    edges = np.arange(len(layer.senders))
    reach = min(int(layer.degree.max()) - 1, max(1, MAX_SENDER_PAIRS // max(1, len(edges))))
    if reach < 1 or layer.is_readout:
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


def class_to_class(labels: Array, size: int, layer: LayerAttention, alpha: Array) -> Array:
    """[receiver's class, sender's class]: the mean α that such a receiver gives such senders."""
    counted = (labels != UNLABELLED) & (layer.degree > 1)
    rows, columns = labels[layer.receivers], labels[layer.senders]
    used = counted[layer.receivers] & (columns != UNLABELLED)
    totals = np.bincount(rows[used] * size + columns[used], alpha[used], size * size)
    receivers = np.bincount(labels[counted], minlength=size)
    return totals.reshape(size, size) / np.where(receivers > 0, receivers, np.nan)[:, None]
