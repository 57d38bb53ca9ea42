"""DGL needs an older torch, so `make test-dgl` runs these in an environment of their own."""

import numpy as np
import pytest
import torch

import gatviz

dgl = pytest.importorskip("dgl", reason="needs DGL, and so an older torch: run make test-dgl")

# Asymmetric, with a self-loop, a repeated edge (1 → 0) and an isolated node (6).
SENDERS = [0, 1, 2, 1, 3, 0, 2, 4, 5, 3]
RECEIVERS = [0, 0, 0, 0, 0, 1, 1, 2, 4, 5]
X = torch.randn(7, 5, generator=torch.Generator().manual_seed(0))


def assert_same(layer, alpha):
    order = np.lexsort((SENDERS, RECEIVERS))
    assert layer.senders.tolist() == np.array(SENDERS)[order].tolist()
    assert layer.receivers.tolist() == np.array(RECEIVERS)[order].tolist()
    np.testing.assert_allclose(layer.alpha, alpha.detach().flatten(1)[order], atol=1e-6)


@pytest.fixture
def graph():
    torch.manual_seed(0)
    return dgl.graph((SENDERS, RECEIVERS), num_nodes=7)


@pytest.mark.parametrize("kind", ["GATConv", "GATv2Conv", "DotGatConv"])
def test_a_layers_weights_are_its_own(kind, graph):
    conv = getattr(dgl.nn, kind)(5, 4, 3, allow_zero_in_degree=True)
    (layer,) = gatviz.capture(conv, graph, X).layers
    assert_same(layer, conv(graph, X, get_attention=True)[1])


def test_two_layers_on_features_that_the_graph_holds_with_a_metric(graph):
    first, second = (dgl.nn.GATConv(size, 4, 2, allow_zero_in_degree=True) for size in (5, 8))
    graph.ndata["feat"] = X

    def hidden(graph):
        return first(graph, graph.ndata["feat"]).flatten(1)

    def model(graph):
        return second(graph, hidden(graph))

    def spread(output):
        return output.square().mean()

    attention = gatviz.capture(model, graph, metric=spread, explain=lambda out: out[0].sum())
    assert attention.is_chain
    assert_same(attention.layers[1], second(graph, hidden(graph), get_attention=True)[1])
    assert set(attention.layers[1].receivers[attention.layers[1].effect.any(axis=1)]) == {0}
    with torch.no_grad():
        for conv in (first, second):
            conv.attn_l.zero_()
            conv.attn_r.zero_()
        assert attention.measured.score_if_uniform == pytest.approx(spread(model(graph)), abs=1e-5)
