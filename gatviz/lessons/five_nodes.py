"""The five-node graph with weights chosen by hand, for lessons 1 to 3."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import torch

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph_building import build_graph
from gatviz.core.spec import LayerSpec, ModelSpec
from gatviz.datasets.samples import five_nodes
from gatviz.model.layers import dense
from gatviz.model.training.run import Run

GRAPH = replace(five_nodes(), catalogue_name="five-nodes")
MISLED = GRAPH.find("C")  # whose neighbours outvote it in a plain average
# Links by their two letters, such as "AB": all that are possible, and those that the graph has.
PAIRS = tuple(a + b for a, b in combinations(GRAPH.ids, 2))
EDGES = tuple(
    GRAPH.ids[u] + GRAPH.ids[v]
    for u, v in sorted(zip(GRAPH.senders, GRAPH.receivers, strict=True))
    if u < v
)
FEATURES = tuple(GRAPH.features.ravel().tolist())
W = (1.0, -1.0, 0.0, 1.0)  # row by row, as in z = W h: z = (sport − music, music)
A = (0.5, 0.0, -0.5, 0.5)  # the receiver's half, then the sender's
SLOPE = 0.2
# GATv2's weights.
W_RECEIVER = (0.5, 0.0, 0.0, -1.0)
A_V2 = (-0.5, 0.5)


@dataclass(frozen=True)
class Averaging:
    attention: Attention
    averages: Array
    wrong: list[str]
    tied: list[str]


def averaging(own_weight: float) -> Averaging:
    """Each node averages its senders and takes the larger feature as its class.

    The misled node counts itself `own_weight` times.
    """
    senders, receivers = GRAPH.looped_edges
    weights = np.where((senders == MISLED) & (receivers == MISLED), own_weight, 1.0)
    alpha = weights / np.bincount(receivers, weights)[receivers]
    layer = LayerAttention(GRAPH.num_nodes, senders, receivers, alpha[:, None].astype(np.float32))
    averages = layer.matrix(alpha) @ GRAPH.features
    sport, music = averages.T
    is_tied = np.isclose(sport, music)
    is_wrong = (averages.argmax(axis=1) != GRAPH.labels) & ~is_tied
    wrong = [GRAPH.ids[node] for node in np.flatnonzero(is_wrong)]
    tied = [GRAPH.ids[node] for node in np.flatnonzero(is_tied)]
    return Averaging(Attention(GRAPH, (layer,)), averages, wrong, tied)


def tipping_weight() -> float:
    """The weight on itself above which the misled node comes out right."""
    sport, music = GRAPH.features.T
    lead = music - sport
    neighbours = GRAPH.senders[GRAPH.receivers == MISLED]
    return float(-lead[neighbours].sum() / lead[MISLED])


def paper_run(
    features: Sequence[float] = FEATURES,
    w: Sequence[float] = W,
    a: Sequence[float] = A,
    slope: float = SLOPE,
    edges: Sequence[str] = EDGES,
    w_receiver: Sequence[float] | None = None,
) -> Run:
    """One head with no bias. With `w_receiver` it is GATv2, whose `a` has two entries."""
    graph = build_graph(
        GRAPH.name,
        GRAPH.ids,
        [[GRAPH.find(end) for end in pair] for pair in edges],
        features=np.reshape(features, (-1, 2)),
        labels=GRAPH.labels,
        class_names=GRAPH.class_names,
        split=GRAPH.split,
        positions=GRAPH.positions,
        catalogue_name=GRAPH.catalogue_name,
    )
    given = {"W": np.reshape(w, (2, 2)).T}
    if w_receiver is None:
        kind = "gat"
        given["a_receiver"] = np.array([a[:2]])
        given["a_sender"] = np.array([a[2:]])
    else:
        kind = "gatv2"
        given["W_receiver"] = np.reshape(w_receiver, (2, 2)).T
        given["a"] = np.array([a])
    layer = LayerSpec(kind, heads=1, width=2, slope=slope, bias=False)
    weights = {f"0.{name}": each.astype(np.float32, order="C") for name, each in given.items()}
    return Run(graph, ModelSpec(features=2, classes=2, layers=(layer,)), weights)


def matrices(run: Run) -> dict[str, Array]:
    """The dense reference's scores, masked scores and α, each as [receiver, sender]."""
    graph = run.graph
    weights = {name: torch.from_numpy(array) for name, array in run.weights.items()}
    adjacency = torch.zeros(graph.num_nodes, graph.num_nodes, dtype=torch.bool)
    adjacency[graph.receivers, graph.senders] = True
    z = (torch.tensor(graph.features) @ weights["0.W"])[None]  # [head, node, feature]
    slope = run.spec.layers[0].slope
    scores_by_head = dense.gat_scores(z, weights["0.a_receiver"], weights["0.a_sender"], slope)
    _, alpha_by_head = dense.attend(scores_by_head, adjacency, z)
    scores = scores_by_head[0].numpy()
    alpha = alpha_by_head[0].numpy()
    return {"scores": scores, "mask": np.where(alpha > 0, scores, -np.inf), "softmax": alpha}
