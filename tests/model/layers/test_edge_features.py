"""Edge features in every layer, against PyG."""

import numpy as np
import pytest
import torch
from torch_geometric.nn import GATConv, GATv2Conv

import gatviz
from gatviz.core.spec import LayerSpec
from gatviz.interop.checkpoints.to_pyg import pyg_state_dict
from gatviz.model.layers import edges as edge_operations
from gatviz.model.layers.dense import dense_layer
from gatviz.model.layers.network import layer_weights
from gatviz.model.probing.worked import work_out
from tests.model.layers.peers import assert_same_output_alpha_and_gradients
from tests.model.layers.plain import plain_layer
from tests.support import AWKWARD_EDGES, awkward_graph, close, dense_of, random_run

FEATURES = np.random.default_rng(1).normal(size=(len(AWKWARD_EDGES), 2)).astype(np.float32)
FEATURES[3] = FEATURES[1]  # the repeated edge
GRAPH = awkward_graph(edge_features=FEATURES, edge_feature_names=("p", "q"))


@pytest.mark.parametrize(("kind", "conv"), [("gat", GATConv), ("gatv2", GATv2Conv)])
@pytest.mark.parametrize("chunk", [20, 1 << 18])
def test_alpha_and_gradients_equal_pygs(kind, conv, chunk, monkeypatch):
    monkeypatch.setattr(edge_operations, "MAX_CHUNK_VALUES", chunk)
    run = random_run(GRAPH, LayerSpec(kind, 3, 4, activation="none", edge_inputs=2))
    peer = conv(5, 4, heads=3, edge_dim=2)
    peer.load_state_dict({k.removeprefix("convs.0."): w for k, w in pyg_state_dict(run).items()})
    distinct = np.arange(len(AWKWARD_EDGES)) != 3
    inputs = GRAPH.features, np.array(AWKWARD_EDGES)[distinct].T, FEATURES[distinct]
    assert_same_output_alpha_and_gradients(run, peer, *map(torch.tensor, inputs))


@pytest.mark.parametrize("kind", ["gat", "gatv2"])
def test_the_references_and_the_worked_calculation_agree(kind):
    run = random_run(GRAPH, LayerSpec(kind, 3, 4, edge_inputs=2))
    fast = dense_of(run.attention().layers[0])
    weights = layer_weights({name: torch.tensor(w) for name, w in run.weights.items()}, 0)
    h, adjacency, f = (
        torch.tensor(GRAPH.features),
        torch.zeros(7, 7, dtype=bool),
        torch.ones(7, 7, 2),
    )
    adjacency[GRAPH.receivers, GRAPH.senders] = True
    f[GRAPH.receivers, GRAPH.senders] = torch.tensor(GRAPH.edge_features)
    close(dense_layer(h, adjacency, weights, 3, f=f)[1], fast)
    ends, looped = map(torch.tensor, GRAPH.looped_edges), torch.tensor(GRAPH.looped_edge_features)
    close(plain_layer(h, *ends, weights, 3, f=looped)[1], run.attention().layers[0].alpha)
    for node in range(7):
        worked = work_out(run, node, 0, 2)
        close(worked.alpha, fast[2, node, worked.senders])
    close(run.evaluate(within=run.field(np.array([4, 0]))).logits, run.evaluate().logits[[4, 0]])


def test_they_can_be_switched_off_and_the_catalogue_leaves_them_off():
    bare = gatviz.train(awkward_graph(), epochs=3).probabilities
    assert np.array_equal(gatviz.train(GRAPH, epochs=3, edge_features=False).probabilities, bare)
    assert not np.array_equal(gatviz.train(GRAPH, epochs=3).probabilities, bare)
    karate = gatviz.load_graph("karate")
    for preset, asked, used in ((None, None, 0), ("paper", None, 0), (None, True, 1)):
        assert (
            gatviz.train(karate, preset, epochs=1, edge_features=asked).spec.layers[0].edge_inputs
            == used
        )
    with pytest.raises(gatviz.GatvizError, match="no edge features"):
        gatviz.train(awkward_graph(), edge_features=True)


@pytest.mark.parametrize("kind", ["gat", "gatv2"])
def test_exported_weights_import_again(kind, tmp_path):
    run = gatviz.train(GRAPH, attention=kind, epochs=3)
    gatviz.export_file(run, tmp_path / "w.pt")
    close(
        gatviz.import_checkpoint(tmp_path / "w.pt", GRAPH, "none").probabilities, run.probabilities
    )
    with pytest.raises(gatviz.GatvizError, match="expects 2 edge features"):
        gatviz.import_checkpoint(tmp_path / "w.pt", awkward_graph())
