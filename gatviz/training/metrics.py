"""How good predictions are."""

import numpy as np

from gatviz.graph import TEST, Array, Graph


def accuracy(graph: Graph, predictions: Array, split: int) -> float:
    """The share of a split's labelled nodes that are predicted right; NaN if it has none."""
    nodes = graph.nodes_in(split)
    return float((predictions[nodes] == graph.labels[nodes]).mean()) if len(nodes) else np.nan


def test_roc_auc(graph: Graph, probabilities: Array) -> float:
    if graph.num_classes != 2:
        return np.nan
    nodes = graph.nodes_in(TEST)
    return roc_auc(probabilities[nodes, 1], graph.labels[nodes] == 1)


def roc_auc(scores: Array, is_positive: Array) -> float:
    """The chance that a positive outscores a negative; ties count half."""
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    if not len(positives) or not len(negatives):
        return np.nan
    below = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / 2 / len(negatives))
