"""Models that are no chain of layers on one set of nodes, and what the nodes are called."""

import pytest
import torch
from torch import nn
from torch_geometric import utils
from torch_geometric.data import Batch, Data
from torch_geometric.nn import AttentiveFP, GATConv, GCNConv, HeteroConv, TransformerConv

import gatviz
from gatviz import GatvizError
from gatviz.analysis.attribution import attribute
from gatviz.core.limits import LIMITS
from tests.interop.capture.models import EDGES, PATH, Net, X, assert_same
from tests.support import close


def in_turn(net, x, edges):
    for conv in net.children():
        x = conv(x, edges)
    return x


def on_data(net, data):
    return in_turn(net, data.x, data.edge_index)


def side_by_side(net, x, edges):
    return torch.hstack([conv(x, edges) for conv in net.children()])


def test_parallel_layers_have_no_paths_and_no_effect_from_afar():
    model = Net(side_by_side, **{name: GATConv(8, 2, heads=2) for name in "abc"})
    attention = gatviz.capture(model, X[:4], PATH, explain=lambda out: out[0].sum())
    with pytest.raises(GatvizError, match="each feed the next"):
        attribute(attention, 0)
    frame = attention.to_frame()
    assert (frame.effect != 0).tolist() == (frame.receiver == "0").tolist()


def test_parallel_single_heads_are_one_layer_and_each_is_tested_alone():
    model = Net(side_by_side, **{f"head_{at}": GATConv(8, 2) for at in range(3)})
    attention = gatviz.capture(model, X, EDGES, metric=lambda out: out[:, 2:4].square().sum())
    (layer,) = attention.layers
    assert (layer.name, layer.heads) == ("head_*", 3)
    close(layer.alpha[:, [2]], gatviz.capture(model.head_2, X, EDGES).layers[0].alpha)
    assert layer.changes.all(axis=1).tolist() == [False, True, False]
    assert gatviz.capture(model, X, EDGES, layers=layer.name).layers[0].heads == 3


def test_two_relations_on_one_type_and_one_edge_list_are_no_chain():
    relations = [("n", name, "n") for name in "ab"]
    model = HeteroConv({each: GATConv(8, 2) for each in relations})
    attention = gatviz.capture(model, {"n": X[:4]}, dict.fromkeys(relations, PATH))
    assert [layer.relation for layer in attention.layers] == ["n a n", "n b n"]
    assert not attention.is_chain


def test_layers_keep_their_names_and_order_and_can_be_picked():
    model = Net(in_turn, first=TransformerConv(8, 4), second=GATConv(4, 2))
    attention = gatviz.capture(model, X, EDGES)
    assert (attention.layer_names, attention.is_chain) == (["first", "second"], True)
    for pick in ("second", ["sec*"], model.second):
        assert gatviz.capture(model, X, EDGES, layers=pick).layer_names == ["second"]
    with pytest.raises(GatvizError, match=r"These did: 'first'.*'second'"):
        gatviz.capture(model, X, EDGES, layers="third")
    assert not gatviz.capture(Net(in_turn, a=GATConv(8, 4), b=GCNConv(4, 2)), X, EDGES).is_chain


class Siamese(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = GATConv(8, 2)

    def forward(self, left, right):
        return sum(self.conv(each.x, each.edge_index).sum() for each in (left, right))


def test_a_siamese_encoders_graphs_stay_apart():
    model, graphs = Siamese(), {"left": Data(X[:4], PATH), "right": Data(X[3:], PATH[:, :3])}
    attention = gatviz.capture(model, *graphs.values())
    for at, (name, data) in enumerate(graphs.items()):
        _, (pairs, alpha) = model.conv(data.x, data.edge_index, return_attention_weights=True)
        assert_same(attention, at, *pairs, alpha, (name, name))


def test_a_bipartite_layer_has_two_types_even_of_equal_size():
    conv, edges = GATConv((8, 8), 2, add_self_loops=False), torch.tensor([[0, 1, 2], [0, 0, 1]])
    ends = X[:3].clone(), X[3:6].clone()
    _, (pairs, alpha) = conv(ends, edges, return_attention_weights=True)
    assert_same(gatviz.capture(conv, ends, edges), 0, *pairs, alpha, ("source", "target"))


def test_embeddings_as_wide_as_the_classes_are_no_predictions():
    labels = [0, 1, 2, 0, 1, 2, 0]
    attention = gatviz.capture(GATConv(8, 3), X, EDGES, node_labels=labels)
    assert attention.predictions is None
    assert "predictions=True" in " ".join(attention.graph.notes)
    model = Net(lambda net, *args: net.conv(*args).log_softmax(1), conv=GATConv(8, 3))
    attention = gatviz.capture(model, X, EDGES, node_labels=labels)
    assert attention.predictions.tolist() == model(X, EDGES).argmax(1).tolist()


def test_a_classifiers_softmax_is_no_attention_with_as_many_classes_as_nodes():
    model = Net(lambda net, *args: net.conv(*args).softmax(1), conv=GATConv(8, 7))
    attention = gatviz.capture(model, X, EDGES)
    assert (attention.layer_names, attention.skipped) == (["conv"], ())


def test_a_sampled_batch_keeps_the_whole_graphs_numbers_and_names():
    model, data = (
        Net(on_data, conv=GATConv(8, 2)),
        Data(X[:4], PATH, n_id=torch.tensor([9, 3, 5, 0])),
    )
    assert gatviz.capture(model, data).graph.ids == ("9", "3", "5", "0")
    assert gatviz.capture(model, data, node_names=list("abcdefghij")).graph.names == tuple("jdfa")


def test_shared_names_are_refused_and_classes_keep_their_order():
    options = {"node_labels": list("yxyx"), "class_names": list("yx"), "node_names": list("CCNO")}
    graph = gatviz.capture(GATConv(8, 4, add_self_loops=False), X[:4], PATH, **options).graph
    assert (graph.labels.tolist(), graph.class_names) == ([0, 1, 0, 1], ("y", "x"))
    assert "self-loop" not in " ".join(graph.notes)
    assert graph.find("N") == 2
    with pytest.raises(GatvizError, match="2 nodes"):
        graph.find("C")


def test_a_batch_is_a_set_of_molecules_and_pos_is_the_layout():
    smiles = ["CC(=O)O", "c1ccccc1N"]
    batch = Batch.from_data_list([utils.from_smiles(text) for text in smiles])
    model = Net(
        lambda net, data: net.fp(
            data.x.float(), data.edge_index, data.edge_attr.float(), data.batch
        ),
        fp=AttentiveFP(9, 4, 1, 3, 2, 1),
    )
    attention = gatviz.capture(model, batch)
    assert list(attention.graph.smiles) == smiles
    assert [each.graph.num_nodes for each in attention.graphs] == [4, 7]
    placed = gatviz.capture(Net(on_data, conv=GATConv(8, 2)), Data(X, EDGES, pos=X[:, :3]))
    close(placed.graph.positions, X[:, :2])


def test_a_dense_matrix_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setitem(LIMITS, "nodes in a dense matrix", 6)
    with pytest.raises(GatvizError, match="nodes in a dense matrix"):
        gatviz.capture(Net(lambda _, x: (x @ x.T).softmax(1) @ x), X)


def test_the_process_is_left_as_it_was_after_an_exception():
    def fail(net, x, edges):
        net.conv(x + torch.rand(7, 8), edges)
        raise KeyError

    original = utils.softmax
    model = Net(fail, conv=GATConv(8, 2))
    state = torch.get_rng_state()
    with pytest.raises(KeyError):
        gatviz.capture(model, X, EDGES)
    assert utils.softmax is original
    assert torch.equal(state, torch.get_rng_state())
    assert not torch.overrides._get_current_function_mode_stack()


def test_a_models_own_keywords_reach_it():
    class Own(Siamese):
        def forward(self, x, edges, layers, metric, explain):
            self.got = layers, metric, explain
            return self.conv(x, edges)

    gatviz.capture(model := Own(), X, EDGES, layers=["a"], metric=len, explain=True)
    assert model.got == (["a"], len, True)
