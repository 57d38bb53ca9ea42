"""PyG's Data, and lists of graphs."""

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.utils import from_smiles

import gatviz
from gatviz import GatvizError
from tests.readers.support import VALUES, cycle


def pyg(y, **more):
    ring = torch.tensor([[at, (at + 1) % 20] for at in range(20)]).T
    return Data(edge_index=ring, y=torch.tensor(y), num_nodes=20, **more)


def test_an_arrays_negative_numbers_and_rare_labels_are_kept():
    graph = gatviz.load_graph(pyg(cycle(-3, -2, 0, 4)))
    assert (graph.task, graph.values[:4, 0].tolist()) == ("number", [-3, -2, 0, 4])
    assert gatviz.load_graph(pyg(cycle(-1, 0, 1))).labels[:3].tolist() == [-1, 0, 1]
    assert gatviz.load_graph(pyg(cycle(-1, 0, 1)), task="number").values[0, 0] == -1
    rare = cycle([0, 0], [0, 0], [1, 0], [0, 1])
    assert gatviz.load_graph(pyg(rare)).values.tolist() == rare
    assert gatviz.load_graph(pyg(rare), task="classes").labels[:4].tolist() == [-1, -1, 0, 1]
    assert gatviz.load_graph(pyg(cycle([1, 0], [0, 1]))).class_names == ("0", "1")


def test_a_whole_graphs_label_is_not_replaced_by_communities():
    with pytest.raises(GatvizError, match="Give a list of graphs"):
        gatviz.load_graph(pyg([1]))
    assert gatviz.load_graph(pyg([1]), label="communities").num_classes > 1


def test_pygs_named_attributes_are_features_or_are_named():
    named = {"height": torch.tensor(VALUES), "girth": torch.tensor(VALUES[::-1])}
    assert gatviz.load_graph(pyg(cycle(0, 1), **named)).feature_names == ("height", "girth")
    with_x = gatviz.load_graph(pyg(cycle(0, 1), x=torch.eye(20), **named))
    assert with_x.num_features == 20
    assert "'height', 'girth'" in " ".join(with_x.notes)


def test_a_list_of_networkx_graphs():
    graphs = [nx.cycle_graph(4), nx.path_graph("ab"), nx.star_graph(2)]
    for graph, name, label in zip(graphs, ("ring", "pair", "star"), "xyy", strict=True):
        graph.graph.update(name=name, label=label)
    loaded = gatviz.load_graph(graphs)
    assert (loaded.graph_names, loaded.labels.tolist()) == (("ring", "pair", "star"), [0, 1, 1])
    assert gatviz.train(loaded, epochs=1).attention().graphs["pair"].graph.ids == ("a", "b")


def test_a_list_or_a_batch_of_pyg_molecules():
    solubility = {"CCO": 1.1, "C": -0.9, "c1ccccc1O": 0.0, "[Na+].[Cl-]": 0.8}
    data = [
        from_smiles(text).update({"y": torch.tensor([[value]])})
        for text, value in solubility.items()
    ]
    for source in (data, Batch.from_data_list(data)):
        loaded = gatviz.load_graph(source)
        assert (loaded.task, loaded.num_features, loaded.num_edge_features) == ("number", 9, 3)
        assert loaded.subset(np.array([0])).ids == ("C1", "C2", "O3")
    data[0].smiles = "CCCO"
    assert gatviz.load_graph(data).bonds is None
    assert "Not drawn as molecules" in " ".join(gatviz.load_graph(data).notes)
