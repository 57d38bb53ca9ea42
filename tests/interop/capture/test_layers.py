"""Each kind of layer's α against the layer's own, or against arithmetic done here."""

import re

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch_geometric import nn as pyg
from torch_geometric.utils import add_self_loops, remove_self_loops, softmax, to_dense_adj

import gatviz
from tests.interop.capture.models import (
    EDGES,
    FOLLOWS,
    LIKED_BY,
    RATES,
    Net,
    X,
    assert_same,
    shop,
    softmax_by,
)
from tests.support import close, shared

LOOPED = add_self_loops(remove_self_loops(EDGES)[0], num_nodes=7)[0]
BATCH, APART = (
    torch.tensor([0, 0, 0, 1, 1, 1, 1]),
    torch.tensor([[0, 2, 1, 3, 5, 6], [1, 1, 0, 4, 4, 3]]),
)


def captured(model, *args, **options):
    """Capture, and check that the model computed what it does unwatched."""
    outputs = []
    hook = model.eval().register_forward_hook(lambda *call: outputs.append(call[2]))
    with torch.no_grad():
        model(*args)
    attention = gatviz.capture(model, *args, **options)
    hook.remove()
    torch.testing.assert_close(outputs[1], outputs[0], atol=1e-6, rtol=0)
    return attention


@pytest.mark.parametrize("kind", ["TransformerConv", "RGATConv"])
def test_layers_that_return_their_weights(kind):
    is_relational = kind == "RGATConv"
    conv = getattr(pyg, kind)(8, 4, *[2] * is_relational, heads=3)
    args = X, EDGES, *[torch.arange(10) % 2] * is_relational
    attention = captured(conv, *args)
    _, (pairs, alpha) = conv(*args, return_attention_weights=True)
    assert_same(attention, 0, *pairs, alpha)


@pytest.mark.parametrize("mod", [None, "additive"])
def test_a_softmax_for_each_relation_is_one_layer_whose_weights_do_not_sum_to_one(mod):
    conv = pyg.RGATConv(8, 4, 2, mod=mod, attention_mechanism="within-relation")
    args = X, EDGES, torch.arange(10) % 2
    attention = captured(conv, *args)
    _, (pairs, alpha) = conv(*args, return_attention_weights=True)
    assert_same(attention, 0, *pairs, alpha)
    assert (attention.skipped, attention.layers[0].is_normalised) == ((), False)


@pytest.mark.parametrize("is_given_edges", [True, False])
def test_a_model_that_keeps_its_own_features(is_given_edges):
    model = Net(
        lambda net, edges=EDGES: net.conv(net.table.weight, edges),
        table=nn.Embedding(7, 8),
        conv=pyg.GATConv(8, 4, heads=2),
    )
    attention = captured(model, EDGES) if is_given_edges else captured(model)
    _, (pairs, alpha) = model.conv(model.table.weight, EDGES, return_attention_weights=True)
    assert_same(attention, 0, *pairs, alpha)


def test_attention_after_pooling_is_on_the_nodes_that_were_kept():
    def pooled(net, x, edges):
        x, edges, *_, kept, _ = net.pool(x, edges)
        return x, edges, kept

    model = Net(
        lambda net, *args: net.conv(*pooled(net, *args)[:2]),
        pool=pyg.TopKPooling(8, 0.8),
        conv=pyg.GATConv(8, 4, heads=2),
    )
    x, edges, kept = pooled(model, X, EDGES)
    _, (pairs, alpha) = model.conv(x, edges, return_attention_weights=True)
    assert_same(captured(model, X, EDGES), 0, *kept[pairs], alpha)


def test_supergat():
    conv = pyg.SuperGATConv(8, 4, heads=2)
    sent, received = conv.lin(X).view(7, 2, 4)[LOOPED]
    scores = (sent * conv.att_l + received * conv.att_r).sum(-1) * (sent * received).sum(
        -1
    ).sigmoid()
    alpha = softmax_by(functional.leaky_relu(scores, 0.2), LOOPED[1])
    assert_same(captured(conv, X, EDGES), 0, *LOOPED, alpha)


def test_agnn():
    alpha = softmax_by(functional.cosine_similarity(*X[LOOPED]), LOOPED[1])
    assert_same(captured(pyg.AGNNConv(), X, EDGES), 0, *LOOPED, alpha)


def test_gps_keeps_its_global_attention_within_each_graph():
    conv = pyg.GPSConv(8, pyg.GATConv(8, 4, heads=2), heads=2)
    attention = captured(conv, X, APART, BATCH)
    assert attention.layer_names == ["conv", "attn"]
    for at, x in enumerate((X[:3], X[3:])):
        _, weights = conv.attn(x, x, x, average_attn_weights=False)
        close(attention.graphs[at].layers[1].alpha, weights.detach().flatten(1).T, 1e-6)


def test_attentive_fp_keeps_its_first_layer_and_each_step_of_its_readout():
    model, bonds, messages = pyg.AttentiveFP(8, 6, 1, 2, 2, 2), torch.randn(6, 2), []
    attention = captured(model, X, APART, bonds, BATCH)
    assert attention.layer_names == ["gate_conv", "atom_convs.0", "mol_conv", "mol_conv (call 2)"]
    for conv in (model.gate_conv, model.atom_convs[0], model.mol_conv):
        conv.register_edge_update_forward_hook(lambda *call: messages.append(call[2].detach()))
    model(X, APART, bonds, BATCH)
    assert_same(attention, 0, *APART, messages[0])
    assert_same(attention, 1, *APART, messages[1])
    close(attention.readout.alpha, torch.hstack(messages[2:]), 1e-6)


def test_a_model_whose_only_attention_is_its_readout():
    pool = pyg.AttentionalAggregation(nn.Linear(8, 1))
    model = Net(lambda net, x, batch: net.pool(x, batch), pool=pool)
    attention = captured(model, X, BATCH)
    close(attention.readout.alpha, softmax_by(pool.gate_nn(X).detach(), BATCH), 1e-6)
    assert (attention.layers, len(attention.graphs)) == ((), 2)


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = pyg.GATConv((8, 8), 4, heads=2, add_self_loops=False)

    def forward(self, x, edge_index):
        return self.conv(x, edge_index)


@pytest.mark.parametrize("kind", ["to_hetero", "HeteroConv"])
def test_one_softmax_for_each_relation_between_types_of_equal_size(kind):
    data = shop()
    if kind == "to_hetero":
        model = pyg.to_hetero(Encoder(), data.metadata())
        convs = {each: model.conv["__".join(each)] for each in data.edge_types}
    else:
        model = pyg.HeteroConv(convs := {each: Encoder().conv for each in data.edge_types})
    attention = captured(model, data.x_dict, data.edge_index_dict)
    assert [layer.relation for layer in attention.layers] == list(map(" ".join, convs))
    assert not attention.is_chain
    for at, (relation, conv) in enumerate(convs.items()):
        ends = tuple(data[each].x for each in relation[::2])
        _, (pairs, alpha) = conv(ends, data[relation].edge_index, return_attention_weights=True)
        assert_same(attention, at, *pairs, alpha, relation[::2])


def test_han_says_that_its_softmax_over_relations_is_left_out():
    data = shop()
    conv = pyg.HANConv(8, 4, data.metadata(), heads=2)
    with pytest.warns(UserWarning, match="not the nodes"):
        attention = captured(conv, data.x_dict, data.edge_index_dict)
    assert attention.skipped
    for at, relation in enumerate(data.edge_types):
        pairs, name = data[relation].edge_index, "__".join(relation)
        scores = sum(
            (conv.proj[kind](data[kind].x).view(-1, 2, 2) * vectors[name]).sum(-1)[end]
            for kind, vectors, end in zip(
                relation[::2], (conv.lin_src, conv.lin_dst), pairs, strict=True
            )
        )
        alpha = softmax_by(functional.leaky_relu(scores, 0.2), pairs[1])
        assert_same(attention, at, *pairs, alpha, relation[::2])


def test_hgt_is_one_softmax_over_all_relations():
    data, seen = shop(), {}
    conv = pyg.HGTConv(8, 4, data.metadata(), heads=2)
    frame = captured(conv, data.x_dict, data.edge_index_dict).to_frame()
    conv.register_message_forward_pre_hook(lambda _, inputs: seen.update(inputs[0]))
    conv(data.x_dict, data.edge_index_dict)
    scores = (seen["q_i"] * seen["k_j"]).sum(-1) * seen["edge_attr"] / 2**0.5
    edges = [
        (f"{relation[0]}:{sender}", f"{relation[2]}:{receiver}")
        for relation in (RATES, LIKED_BY, FOLLOWS)
        for sender, receiver in data[relation].edge_index.T.tolist()
    ]
    ours = frame.pivot(index=["sender", "receiver"], columns="head", values="alpha")
    assert len(ours) == len(edges)
    close(ours.loc[edges], softmax_by(scores.detach(), seen["index"]), 1e-6)


def by_library(scores, receivers):
    return softmax(scores, receivers, num_nodes=7)


def by_exp(scores, receivers):
    weights = (scores - scores.max()).exp()
    return weights / (torch.zeros(7, 2).index_add(0, receivers, weights)[receivers] + 1e-16)


@pytest.mark.parametrize("normalise", [by_library, by_exp])
def test_a_sparse_layer_written_by_hand(normalise):
    def forward(net, x, edges):
        senders, receivers = edges
        alpha = normalise(net.score(x[senders] * x[receivers]), receivers)
        return torch.zeros(7, 2).index_add(0, receivers, alpha * x[senders, :2])

    model = Net(forward, score=nn.Linear(8, 2))
    alpha = softmax_by(model.score(X[EDGES].prod(0)), EDGES[1])
    assert_same(captured(model, X, EDGES), 0, *EDGES, alpha)


@pytest.mark.parametrize("how", ["rows", "columns", "fused", "sparse"])
def test_a_matrix_written_by_hand(how):
    def forward(net, x, mask):
        scores = (net.query(x) @ x.T / 8**0.5).masked_fill(~mask, -torch.inf)
        if how == "fused":
            return functional.scaled_dot_product_attention(net.query(x), x, x, mask)
        if how == "sparse":
            return torch.sparse.mm(torch.sparse.softmax(scores.where(mask, 0).to_sparse(), 1), x)
        return (scores.softmax(1) if how == "rows" else scores.T.softmax(0).T) @ x

    model, pairs = Net(forward, query=nn.Linear(8, 8)), LOOPED.unique(dim=1)
    alpha = softmax_by((model.query(X)[pairs[1]] * X[pairs[0]]).sum(-1) / 8**0.5, pairs[1])
    assert_same(captured(model, X, to_dense_adj(pairs)[0].T > 0), 0, *pairs, alpha)


def test_the_tutorials_own_class():
    text = shared("design", "tutorial-ja.txt").read_text(encoding="utf-8")
    names = {"torch": torch, "nn": nn, "F": functional}
    for source in re.findall(r"^class .*\n(?:[ ].*\n|\n)+", text, re.MULTILINE):
        exec(source, names)
    model, pairs = names["GAT"](8, 4, 7, 0.6, 0.2, 2), LOOPED.unique(dim=1)
    attention = captured(model, X, to_dense_adj(pairs)[0].T)
    assert (attention.layer_names, attention.is_chain) == (["attention_*", "out_att"], True)
    scores = [torch.hstack([*(X @ head.W)[pairs.flip(0)]]) @ head.a for head in model.attentions]
    alpha = softmax_by(functional.leaky_relu(torch.hstack(scores), 0.2), pairs[1])
    assert_same(attention, 0, *pairs, alpha)


def test_a_dense_matrix_as_plain_arrays():
    alpha = np.array([[[0.25, 0.75], [0, 1]], [[1, 0], [0.5, 0.5]]])
    frame = gatviz.from_arrays(alpha, node_names=["p", "q"]).to_frame()
    found = frame.set_index(["head", "sender", "receiver"]).alpha
    assert (found[0, "q", "p"], found[1, "p", "q"]) == (0.75, 0.5)
