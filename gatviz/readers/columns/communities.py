"""Communities, which stand in for classes where a file offers none."""

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.graph_parts import UNLABELLED
from gatviz.messages import Message
from gatviz.readers.columns.targets import Targets

MAX_COMMUNITIES = 12
MAX_LOUVAIN_LINKS = 60_000  # beyond these it is too slow
DIFFUSION_STEPS = 12


def communities(adjacency: sparse.csr_array, node_names: list[str]) -> tuple[Targets, Message]:
    """The largest communities as classes named after their hubs, and the method's name."""
    degree = adjacency.sum(axis=1)
    links = adjacency.nnz // 2
    if links <= MAX_LOUVAIN_LINKS:
        groups = _louvain(adjacency)
        method = Message("the Louvain method")
    else:
        groups = _around_hubs(adjacency, degree)
        method = Message("diffusion from the largest hubs")
    groups.sort(key=lambda group: (-len(group), group[0]))
    groups = groups[:MAX_COMMUNITIES]

    def title(group: Array) -> str:
        hub = group[degree[group].argmax()]
        return f"around {node_names[hub]}"

    groups.sort(key=title)
    labels = np.full(len(degree), UNLABELLED)
    for label, group in enumerate(groups):
        labels[group] = label
    return Targets("classes", labels, [title(group) for group in groups]), method


def _louvain(adjacency: sparse.csr_array) -> list[Array]:
    import networkx as nx

    links = np.transpose(sparse.triu(adjacency).nonzero())
    if not len(links):
        return []
    found = nx.community.louvain_communities(nx.Graph(links.tolist()), seed=0)
    return [np.array(sorted(group)) for group in found]


def _around_hubs(adjacency: sparse.csr_array, degree: Array) -> list[Array]:
    """Heat spreads from each hub, and a node joins the one that warms it most."""
    hubs = np.argsort(-degree, kind="stable")[:MAX_COMMUNITIES]
    heat = np.zeros((len(degree), len(hubs)))
    heat[hubs, np.arange(len(hubs))] = 1
    for _ in range(DIFFUSION_STEPS):
        heat = heat + adjacency @ (heat / np.maximum(degree, 1)[:, None])
    nearest = np.where(heat.any(axis=1), heat.argmax(axis=1), -1)
    return [np.flatnonzero(nearest == hub) for hub in np.unique(nearest[nearest >= 0])]
