import copy

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GAT, GATConv, GATv2Conv
from torch_geometric.utils import to_torch_csr_tensor

import gatviz
from gatviz import GatvizError
from tests.support import AWKWARD_EDGES, close, dense_alpha, dense_of

EDGES = torch.tensor(AWKWARD_EDGES).T
X = torch.randn(7, 5, generator=torch.Generator().manual_seed(0))


def rows(senders, receivers, alpha):
    return sorted(zip(senders.tolist(), receivers.tolist(), alpha.tolist(), strict=True))


def captured_rows(layer):
    return rows(layer.senders, layer.receivers, layer.alpha)


@pytest.mark.parametrize("kind", [GATConv, GATv2Conv])
@pytest.mark.parametrize(
    "options", [{}, {"add_self_loops": False}, {"flow": "target_to_source"}, {"edge_dim": 2}]
)
def test_capture_equals_pyg_edge_for_edge(kind, options):
    conv = kind(5, 4, heads=3, dropout=0.6, **options)
    extra = {"edge_attr": torch.randn(len(AWKWARD_EDGES), 2)} if "edge_dim" in options else {}
    (layer,) = gatviz.capture(conv, X, EDGES, **extra).layers
    _, (pairs, alpha) = conv.eval()(X, EDGES, return_attention_weights=True, **extra)
    assert captured_rows(layer) == rows(*(pairs.flip(0) if "flow" in options else pairs), alpha)


@pytest.mark.filterwarnings("ignore:Sparse")
def test_a_sparse_adjacency_has_receivers_in_its_rows():
    conv, distinct = GATConv(5, 4, heads=2), EDGES.unique(dim=1)
    (layer,) = gatviz.capture(conv, X, to_torch_csr_tensor(distinct.flip(0), size=(7, 7))).layers
    _, (pairs, alpha) = conv(X, distinct, return_attention_weights=True)
    close(dense_of(layer), dense_alpha(7, *pairs, alpha.detach()))


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_whole_model_is_captured_and_left_as_it_was(is_compiled):
    model = GAT(5, 8, 2, 3, heads=2, dropout=0.5, norm="batch_norm")
    model.convs[1].eval()
    called = torch.compile(model, backend="eager") if is_compiled else model
    called(X, EDGES)
    state, modes = copy.deepcopy(model.state_dict()), [each.training for each in model.modules()]
    attention = gatviz.capture(
        called,
        X,
        EDGES,
        node_names=list("abcdefg"),
        node_labels=[0, 1, 2] * 2 + [0],
        predictions=True,
    )
    assert [each.training for each in model.modules()] == modes
    assert all(torch.equal(state[key], value) for key, value in model.state_dict().items())
    assert [layer.name for layer in attention.layers] == ["convs.0", "convs.1"]
    assert attention.predictions.tolist() == model.eval()(X, EDGES).argmax(dim=1).tolist()
    _, (pairs, alpha) = model.convs[0](X, EDGES, return_attention_weights=True)
    assert captured_rows(attention.layers[0]) == rows(*pairs, alpha)
    assert set(attention.to_frame().sender) == set("abcdefg")


def test_hooks_and_modes_are_restored_after_an_exception():
    conv = GATConv(5, 4)
    with pytest.raises(RuntimeError):
        gatviz.capture(conv, X[:, :3], EDGES)
    assert conv.training
    assert not conv._edge_update_forward_hooks
    assert not conv._forward_pre_hooks


class Twice(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = GATConv(5, 5)

    def forward(self, data):
        return self.conv(self.conv(data.x, data.edge_index), data.edge_index)


def test_one_graph_of_a_batch_and_a_layer_called_twice():
    model, second = Twice(), Data(X[:3], torch.tensor([[0, 2], [1, 1]]))
    batch = Batch.from_data_list([Data(X, EDGES), second])
    chosen, alone = gatviz.capture(model, batch, graph_index=1), gatviz.capture(model, second)
    assert [layer.name for layer in chosen.layers] == ["conv", "conv (call 2)"]
    for ours, theirs in zip(chosen.layers, alone.layers, strict=True):
        close(dense_of(ours), dense_of(theirs))
    with pytest.raises(GatvizError, match="graph_index must be a whole number from 0 to 1"):
        gatviz.capture(model, batch, graph_index=2)


class Direct(Twice):
    def forward(self, x, edges, *_others):
        return self.conv.forward(x, edges)


def test_a_direct_call_of_forward_and_a_sorted_vector_that_is_no_batch():
    model, edges = Direct(), torch.tensor([[0, 2, 3, 5], [1, 1, 4, 6]])
    kinds, batch = torch.tensor([0, 1, 1, 1, 1, 1, 1]), torch.tensor([0, 0, 0, 1, 1, 1, 1])
    (chosen,) = gatviz.capture(model, X, edges, kinds, batch, graph_index=0).layers
    close(dense_of(chosen), dense_of(gatviz.capture(model.conv, X[:3], edges[:, :2]).layers[0]))


def test_one_hot_labels_are_refused():
    with pytest.raises(GatvizError, match="one class for each node"):
        gatviz.capture(GATConv(5, 4), X, EDGES, node_labels=torch.eye(7))


def test_nothing_captured_says_why():
    idle = torch.nn.Identity()
    idle.conv = GATConv(5, 4)
    with pytest.raises(GatvizError, match="never computed attention"):
        gatviz.capture(idle, X)


def test_captured_attention_is_saved_and_works_without_weights(tmp_path):
    attention = gatviz.capture(GATConv(5, 4, heads=2), X, EDGES)
    attention.save(tmp_path / "a.gatviz")
    back = gatviz.load_attention(tmp_path / "a.gatviz")
    assert back.to_frame().equals(attention.to_frame())
    assert len(gatviz.head_report(back)) == 2
    with pytest.raises(GatvizError, match="needs the model's weights"):
        gatviz.plot(back, "embeddings")


def test_plain_arrays_in_dgls_shape():
    alpha = np.array([[0.25, 0.5], [1, 1], [0.75, 0.5]])[:, :, None]
    attention = gatviz.from_arrays(
        [1, 0, 0], [0, 1, 0], [alpha, alpha[:, :1]], node_names=["p", "q"]
    )
    frame = attention.to_frame().set_index(["layer", "head", "sender", "receiver"]).alpha
    assert (frame[0, 0, "q", "p"], frame[0, 1, "q", "p"], len(frame)) == (0.25, 0.5, 9)
    with pytest.raises(GatvizError, match="Senders and receivers may be swapped"):
        gatviz.from_arrays([0, 1, 0], [1, 0, 0], alpha)
    with pytest.raises(GatvizError, match="one row for each edge"):
        gatviz.from_arrays([0, 1], [1, 0], alpha)
