"""The five-node graph of the first lessons as a real model, to hold the browser's numbers to."""

import numpy as np
import torch

from gatviz.core.graph_building import build_graph
from gatviz.core.spec import LayerSpec, ModelSpec
from gatviz.course.five_nodes import EDGES, FEATURES, GRAPH, SLOPE, A, W
from gatviz.model.layers import dense
from gatviz.model.training.run import Run


def paper_run(features=FEATURES, w=W, a=A, slope=SLOPE, edges=EDGES, w_receiver=None):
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


def matrices(run):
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
