"""The sparse layer against arithmetic on paper, the dense reference and PyG."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from torch_geometric.nn import GATConv, GATv2Conv

from gatviz.core.graph_building import build_graph
from gatviz.core.spec import LayerSpec
from gatviz.interop.checkpoints.to_pyg import pyg_state_dict
from gatviz.model.layers import edges as edge_operations
from gatviz.model.layers.dense import dense_layer
from gatviz.model.layers.edges import Edges, softmax_by_receiver
from gatviz.model.layers.layer import dropout
from gatviz.model.layers.network import forward, layer_weights
from gatviz.model.layers.receptive_field import CPU
from tests.course.on_paper import paper_run
from tests.model.layers.peers import assert_same_output_alpha_and_gradients
from tests.model.layers.plain import plain_layer
from tests.support import AWKWARD_EDGES, close, dense_of, edge_index, random_run

SOFTMAX_KINDS = ("gat", "gatv2", "uniform")
KINDS = (*SOFTMAX_KINDS, "gcn")


def test_five_nodes_match_the_arithmetic_on_paper():
    # z = (sport − music, music); C's half is −1; the senders' halves are −1.5, −1, 2 and 1.5.
    exps = [math.exp(score) for score in (0.2 * -2.5, 0.2 * -2, 1, 0.5)]
    alpha = np.array(exps) / sum(exps)
    total = alpha @ [[3, 0], [2, 0], [-2, 2], [-1, 2]]
    run = paper_run()
    close(dense_of(run.attention().layers[0])[0, 2], [*alpha, 0])
    close(run.evaluate().logits[2], [math.expm1(total[0]), total[1]])


def leaves(run):
    return {name: torch.tensor(w, requires_grad=True) for name, w in run.weights.items()}


def dense_network(run, weights):
    graph = run.graph
    adjacency = torch.zeros(graph.num_nodes, graph.num_nodes, dtype=torch.bool)
    adjacency[graph.receivers, graph.senders] = True
    x = graph.features
    h, alphas = torch.tensor(x.toarray() if sparse.issparse(x) else x), []
    for index, layer in enumerate(run.spec.layers):
        own = layer_weights(weights, index)
        is_gcn = layer.attention == "gcn"
        sums, alpha = dense_layer(h, adjacency, own, layer.heads, layer.slope, is_gcn=is_gcn)
        merged = torch.cat(list(sums), dim=1) if layer.merge == "concat" else sums.mean(dim=0)
        merged = merged + own.get("bias", 0) + (h @ own["W_residual"] if layer.residual else 0)
        h = torch.nn.functional.elu(merged)
        alphas.append(alpha.detach())
    return h, alphas


def assert_matches_dense(run, targets=None):
    ours, theirs = leaves(run), leaves(run)
    output = forward(run.spec, ours, run.field(targets)).logits
    expected, alphas = dense_network(run, theirs)
    expected = expected if targets is None else expected[targets]
    close(output.detach(), expected.detach())
    for layer, alpha in zip(run.attention().layers, alphas, strict=True):
        close(dense_of(layer), alpha)
    direction = torch.randn(output.shape, generator=torch.Generator().manual_seed(0)) / len(output)
    for result in (output, expected):
        (result * direction).sum().backward()
    for name in ours:
        close(ours[name].grad, theirs[name].grad)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("chunk", [20, 1 << 18])
def test_outputs_alpha_and_gradients_match_the_dense_reference(awkward, kind, chunk, monkeypatch):
    monkeypatch.setattr(edge_operations, "MAX_CHUNK_VALUES", chunk)
    layers = LayerSpec(kind, 3, 4, residual=True), LayerSpec(kind, 2, 3, "mean", slope=0.1)
    assert_matches_dense(random_run(awkward, *layers))


@pytest.mark.parametrize("kind", SOFTMAX_KINDS)
def test_the_fast_layer_matches_the_plain_one(awkward, kind):
    run = random_run(awkward, LayerSpec(kind, 3, 4, bias=False, activation="none"))
    ours, theirs = leaves(run), leaves(run)
    (result,) = forward(run.spec, ours, run.field()).layers
    ends = map(torch.tensor, awkward.looped_edges)
    sums, alpha = plain_layer(torch.tensor(awkward.features), *ends, layer_weights(theirs, 0), 3)
    close(result.alpha.detach(), alpha.detach())
    close(result.output.detach(), sums.flatten(1).detach())
    for output in (result.output, sums):
        output.square().mean().backward()
    for name in ours:
        close(ours[name].grad, theirs[name].grad)


@given(st.data())
def test_any_graph_and_shape_matches_the_dense_reference(data):
    size = data.draw(st.integers(1, 14))
    nodes = st.integers(0, size - 1)
    rng = np.random.default_rng(data.draw(st.integers(0, 99)))
    density = data.draw(st.sampled_from([0.05, 1]))
    graph = build_graph(
        "random",
        list(map(str, range(size))),
        data.draw(st.lists(st.tuples(nodes, nodes), max_size=40)),
        directed=True,
        features=rng.normal(0, 0.5, (size, 12)) * (rng.random((size, 12)) < density),
        labels=np.zeros(size),
        class_names=["only"],
        split=np.zeros(size),
    )
    layer = st.builds(
        LayerSpec,
        st.sampled_from(KINDS),
        st.integers(1, 4),
        st.integers(1, 3),
        st.sampled_from(["concat", "mean"]),
        bias=st.booleans(),
        residual=st.booleans(),
    )
    run = random_run(graph, *data.draw(st.lists(layer, min_size=1, max_size=3)))
    targets = data.draw(st.none() | st.lists(nodes, min_size=1, unique=True).map(np.array))
    assert_matches_dense(run, targets)


@pytest.mark.parametrize(("kind", "conv"), [("gat", GATConv), ("gatv2", GATv2Conv)])
@pytest.mark.parametrize("merge", ["concat", "mean"])
def test_outputs_alpha_and_gradients_match_pyg(awkward, kind, conv, merge):
    run = random_run(awkward, LayerSpec(kind, 3, 4, merge, residual=True, activation="none"))
    peer = conv(5, 4, heads=3, concat=merge == "concat", residual=True)
    peer.load_state_dict({k.removeprefix("convs.0."): w for k, w in pyg_state_dict(run).items()})
    distinct = torch.tensor(list(dict.fromkeys(AWKWARD_EDGES))).T
    x = torch.tensor(awkward.features)
    assert_same_output_alpha_and_gradients(run, peer, x, distinct)
    assert edge_index(awkward).shape[1] == distinct.shape[1] - 1  # less its self-loop


@pytest.mark.parametrize("level", [-90, -49, 0, 49, 110, 1e30])
def test_extreme_scores_still_share_out_evenly(level):
    edges = Edges(np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1]), (2, 2), CPU)
    scores = torch.tensor([[level], [level], [0.0], [math.log(3)]])
    close(softmax_by_receiver(scores, edges).flatten(), [0.5, 0.5, 0.25, 0.75])


def test_an_isolated_node_attends_only_to_itself(awkward):
    alpha = dense_of(random_run(awkward, LayerSpec("gat", 2, 3)).attention().layers[0])
    close(alpha[:, 6], np.tile(np.eye(7)[6], (2, 1)))


def test_dropout_keeps_the_mean_and_drops_its_rate():
    dropped = dropout(torch.ones(100_001), 0.6, torch.Generator().manual_seed(0))
    assert dropped.unique().tolist() == [0, 2.5]
    assert (dropped == 0).float().mean() == pytest.approx(0.6, abs=0.005)


def test_attention_is_read_without_dropout(awkward):
    layer = LayerSpec("gat", 2, 3, input_dropout=0.6, attention_dropout=0.6)
    close(dense_of(random_run(awkward, layer).attention().layers[0]).sum(axis=2), 1)
