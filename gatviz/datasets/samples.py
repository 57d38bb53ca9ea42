"""Small fixed graphs that need no download."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TEST, TRAIN
from gatviz.core.splits import stratified_split

if TYPE_CHECKING:
    import networkx as nx


def five_nodes() -> Graph:
    """Whole-number features, so that every step can be checked on paper."""
    return build_graph(
        "five-nodes",
        list("ABCDE"),
        [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)],
        features=np.array([[3, 0], [2, 0], [0, 2], [1, 2], [0, 3]]),
        feature_names=("hours of sport", "hours of music"),
        labels=[0, 0, 1, 1, 1],
        class_names=["athlete", "musician"],
        split=[TRAIN, TEST, TRAIN, TRAIN, TEST],
        positions=np.array([[-1.0, 0.6], [-1.0, -0.6], [0.0, 0.0], [0.9, 0.45], [1.6, -0.35]]),
    )


def _weights(network: "nx.Graph") -> Array:
    return np.array([weight for _, _, weight in network.edges(data="weight")], float)


def _as_feature(weights: Array) -> Array:
    return (weights[:, None] - weights.mean()) / weights.std()


def karate() -> Graph:
    import networkx as nx

    club = nx.karate_club_graph()
    classes = ["Mr. Hi", "Officer"]
    labels = np.array([classes.index(side) for _, side in club.nodes(data="club")])
    weights = _weights(club)
    return build_graph(
        "karate",
        [str(member) for member in club],
        list(club.edges),
        names=["Mr. Hi", *(f"member {number}" for number in range(1, 33)), "Officer"],
        features=sparse.eye_array(len(club)),
        labels=labels,
        class_names=classes,
        split=stratified_split(labels, train=0.3),
        split_kind="random",
        edge_weights=weights,
        edge_features=_as_feature(weights),
        edge_feature_names=("weight",),
    )


def les_miserables() -> Graph:
    import networkx as nx

    novel = nx.les_miserables_graph()
    names = list(novel)
    numbered = nx.convert_node_labels_to_integers(novel)
    labels = np.zeros(len(names), int)
    classes = []
    groups = sorted(map(sorted, nx.community.louvain_communities(numbered, seed=0)))
    for label, group in enumerate(groups):
        labels[group] = label
        hub = max(group, key=numbered.degree)
        classes.append(f"around {names[hub]}")
    weights = _weights(numbered)
    return build_graph(
        "les-miserables",
        names,
        list(numbered.edges),
        features=sparse.eye_array(len(names)),
        labels=labels,
        class_names=classes,
        split=stratified_split(labels),
        split_kind="random",
        edge_weights=weights,
        edge_features=_as_feature(weights),
        edge_feature_names=("weight",),
    )
