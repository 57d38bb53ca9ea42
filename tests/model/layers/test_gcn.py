"""GCN's fixed weights against PyG, and wherever a kind of attention is used."""

import numpy as np
import pytest
import torch
from torch_geometric.nn import GCNConv

import gatviz
from gatviz.analysis.verdicts import model_verdict
from gatviz.core.recipe import PRESETS
from gatviz.core.spec import LayerSpec
from gatviz.interop.checkpoints.to_pyg import pyg_state_dict
from gatviz.model.probing.interventions import Intervention, all_uniform, intervene
from tests.support import AWKWARD_EDGES, close, dense_of, random_run


@pytest.fixture
def run(awkward):
    return random_run(awkward, LayerSpec("gcn", 2, 4), LayerSpec("gcn", 1, 3))


@pytest.mark.parametrize("merge", ["concat", "mean"])
def test_a_directed_graph_gives_what_pyg_gives(awkward, merge):
    layer = LayerSpec("gcn", 3, 4, merge, activation="none")
    run = random_run(awkward, layer)
    peer = GCNConv(5, layer.outputs)
    peer.load_state_dict({k.removeprefix("convs.0."): w for k, w in pyg_state_dict(run).items()})
    distinct = torch.tensor(list(dict.fromkeys(AWKWARD_EDGES))).T
    close(run.evaluate().logits, peer(torch.tensor(awkward.features), distinct).detach())


def test_a_receptive_field_has_the_whole_graphs_degrees(run):
    whole = run.evaluate().logits
    for node in range(run.graph.num_nodes):
        close(run.evaluate(within=run.field(np.array([node]))).logits[0], whole[node])


def test_an_edit_keeps_each_receivers_sum(run):
    before = 1 / np.sqrt(4 * np.array([4, 3, 2, 1]))  # node 0 and its senders, on paper
    close(dense_of(run.attention().layers[0])[1, 0, :4], before)

    flat = intervene(run, all_uniform(run)).layers[0]
    close(dense_of(flat)[1, 0, :4], before.mean())

    cut = intervene(run, Intervention(cut=frozenset({(3, 0)}))).layers[0]
    kept = before * [1, 1, 1, 0]
    close(dense_of(cut)[1, 0, :4], kept * before.sum() / kept.sum())


def test_it_is_as_fair_a_twin_as_the_uniform_one():
    graph = gatviz.load_graph("molecules")
    gcn, uniform = (PRESETS["graphs"].changed(attention=k).spec(graph) for k in ("gcn", "uniform"))
    assert (gcn.pooling, gcn.edge_means) == ("uniform", graph.num_edge_features)
    assert gcn.shapes() == uniform.shapes()


def test_a_set_gives_the_same_weights_in_a_batch_and_after_saving(tmp_path):
    run = gatviz.train(gatviz.load_graph("molecules"), attention="gcn", epochs=1)
    batch = np.array([7, 2])
    close(run.outputs_of(run.evaluate(within=run.field(batch))), run.outputs[batch])
    run.save(tmp_path / "run.gatviz")
    run.attention().save(tmp_path / "attention.gatviz")
    close(gatviz.load_run(tmp_path / "run.gatviz").outputs, run.outputs)
    layer = gatviz.load_attention(tmp_path / "attention.gatviz").layers[0]
    close(layer.alpha[:, 0], (layer.degree[layer.senders] * layer.degree[layer.receivers]) ** -0.5)


def test_it_needs_self_loops():
    with pytest.raises(gatviz.GatvizError, match="self-loops"):
        LayerSpec("gcn", 1, 1, self_loops=False)


def test_no_sentence_says_that_a_gcn_head_chose_its_weights():
    run = gatviz.train(gatviz.load_graph("two-clues"), attention="gcn", epochs=1)
    report = gatviz.head_report(run)
    assert report.verdict.str.startswith("has GCN's weights").all()
    assert not report.follows.any()
    assert model_verdict(run.attention()).startswith("GCN's weights are fixed")
