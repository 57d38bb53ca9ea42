import networkx as nx
import numpy as np
import pytest
from scipy.spatial import KDTree

from gatviz.drawing.layout import layout


def test_the_layout_keeps_communities_and_components_apart():
    blocks = nx.planted_partition_graph(4, 100, 0.1, 0.002, seed=0)
    graph = nx.disjoint_union_all([blocks, nx.cycle_graph(8), nx.empty_graph(3)])
    places = layout(len(graph), *np.array(graph.edges).T)
    nearest = KDTree(places).query(places, k=2)[1][:, 1]
    group = np.arange(len(graph)) // 100
    assert (group[nearest] == group)[:408].mean() > 0.95
    assert np.abs(places).max() == pytest.approx(1)
    assert np.array_equal(places, layout(len(graph), *np.array(graph.edges).T))
