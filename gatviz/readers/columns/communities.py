"""Communities, which stand in for classes where a file offers none."""

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.graph_parts import UNLABELLED
from gatviz.messages import Message

MAX_COMMUNITIES, MAX_LOUVAIN_LINKS = 12, 60_000


def communities(adjacency: sparse.csr_array, node_names: list[str]) -> tuple[Array, list[str], str]:
    """The largest communities as classes named after their hubs, and the method's name."""
    degree = adjacency.sum(axis=1)
    if adjacency.nnz <= 2 * MAX_LOUVAIN_LINKS:
        import networkx as nx

        linked = nx.Graph(np.transpose(sparse.triu(adjacency).nonzero()).tolist())
        found = nx.community.louvain_communities(linked, seed=0) if linked else []
        groups, method = [np.array(sorted(group)) for group in found], Message("the Louvain method")
    else:
        groups, method = _around_hubs(adjacency, degree), Message("diffusion from the largest hubs")
    groups = sorted(groups, key=lambda group: (-len(group), group[0]))[:MAX_COMMUNITIES]
    hubs = (node_names[group[degree[group].argmax()]] for group in groups)
    titled = sorted((f"around {hub}", at) for at, hub in enumerate(hubs))
    labels = np.full(len(degree), UNLABELLED)
    for label, (_, at) in enumerate(titled):
        labels[groups[at]] = label
    return labels, [title for title, _ in titled], method


def _around_hubs(adjacency: sparse.csr_array, degree: Array) -> list[Array]:
    hubs = np.argsort(-degree, kind="stable")[:MAX_COMMUNITIES]
    heat = np.zeros((len(degree), len(hubs)))
    heat[hubs, np.arange(len(hubs))] = 1
    for _ in range(12):
        heat = heat + adjacency @ (heat / np.maximum(degree, 1)[:, None])
    nearest = np.where(heat.any(axis=1), heat.argmax(axis=1), -1)
    return [np.flatnonzero(nearest == hub) for hub in np.unique(nearest[nearest >= 0])]
