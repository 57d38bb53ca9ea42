"""The weights and features of edges."""

import pandas as pd
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

import gatviz
from tests.readers.support import read
from tests.support import close

WEIGHTED = ["a,b,0.1", "b,a,0.7", "a,b,0.4", "b,c,2", "c,c,9", "c,d,", "d,c,5"]


@given(st.permutations(WEIGHTED), st.booleans())
def test_repeated_edges_get_their_mean_in_any_order_of_rows(rows, directed):
    def weights(lines):
        graph = read("\n".join(["source,target,weight", *lines]), directed=directed)
        pairs = zip(graph.senders, graph.receivers, strict=True)
        ends = [graph.ids[sender] + graph.ids[receiver] for sender, receiver in pairs]
        return pd.DataFrame(
            {"weight": graph.edge_weights, "feature": graph.edge_features[:, 0]}, ends
        )

    found = weights(rows).sort_index()
    assert found.weight.equals(weights(WEIGHTED).sort_index().weight)
    close(found.feature, weights(WEIGHTED).sort_index().feature)
    close(found.weight[["ab", "ba", "dc"]], [0.25, 0.7, 5] if directed else [0.4, 0.4, 5])


def test_a_gexf_edge_without_a_weight_weighs_one():
    edges = '<edge source="a" target="b" weight="6"/><edge source="b" target="c"/>'
    graph = read(f"<gexf><graph><edges>{edges}</edges></graph></gexf>", "g.gexf")
    assert graph.edge_weights.tolist() == [6, 6, 1, 1]


def test_edge_columns_become_edge_features(write):
    path = write(
        "e.csv", "source,target,weight,kind,type\na,b,1,road,directed\nb,c,3,rail,undirected\n"
    )
    graph = gatviz.load_graph(path)
    assert graph.edge_feature_names == ("weight", "kind = rail", "kind = road")
    close(graph.edge_features, [[-1, 0, 1], [1, 1, 0], [1, 1, 0]])  # a → b, c → b, b → c
    assert gatviz.load_graph(path, edge_features="weight").num_edge_features == 1
    assert gatviz.load_graph(path, weight="none").num_edge_features == 2
    assert gatviz.load_graph(path, edge_features="none").num_edge_features == 0
    data = Data(
        edge_index=torch.tensor([[1, 0], [0, 1]]), edge_attr=torch.tensor([5.0, 7.0]), num_nodes=2
    )
    close(gatviz.load_graph(data).edge_features, [[5], [7]])
