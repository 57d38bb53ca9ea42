"""Signed effects, faithfulness and reliance."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import elu

import gatviz
from gatviz import GatvizError
from gatviz.analysis import conclusions
from gatviz.analysis.attribution import EdgeEffects, confirmed_effects, node_effects, total_effects
from gatviz.core.graph_parts import TEST
from gatviz.core.spec import LayerSpec
from gatviz.model.layers import dense
from gatviz.model.layers.network import layer_weights
from gatviz.model.probing import reliance
from gatviz.model.probing.faithfulness import chosen_examples, losses_by_example
from gatviz.model.probing.interventions import Intervention, intervene, removal_effects
from tests.support import awkward_graph, close, random_run


def two_layers(kind="gat"):
    output = LayerSpec(kind, 2, 3, "mean", activation="none")
    return random_run(awkward_graph(), LayerSpec(kind, 3, 4), output)


def edge_sums(attention):
    return attention.to_frame().groupby(["receiver", "sender"]).effect.sum()


@pytest.mark.parametrize("kind", ["gat", "gatv2", "uniform"])
@pytest.mark.parametrize("node", [0, 2, 6])
def test_effects_are_the_gradient_of_gates_on_the_dense_reference(kind, node, monkeypatch):
    run = two_layers(kind)
    graph = run.graph
    adjacency = torch.zeros(7, 7, dtype=torch.bool)
    adjacency[graph.receivers, graph.senders] = True
    gates = torch.ones(7, 7, requires_grad=True)
    attend = dense.attend
    monkeypatch.setattr(dense, "attend", lambda scores, *rest: attend(scores + gates.log(), *rest))
    first, second = (
        {name: torch.tensor(w) for name, w in layer_weights(run.weights, at).items()}
        for at in (0, 1)
    )
    sums, _ = dense.dense_layer(torch.tensor(graph.features), adjacency, first, heads=3)
    hidden = elu(sums.transpose(0, 1).flatten(1) + first["bias"])
    sums, _ = dense.dense_layer(hidden, adjacency, second, heads=2)
    probability = (sums.mean(0) + second["bias"])[node].softmax(0).max()
    (expected,) = torch.autograd.grad(probability, gates)

    explained = run.explain(graph.ids[node])
    close(edge_sums(explained).unstack(fill_value=0), expected)
    close(explained.measured.explained, probability.item())


@pytest.mark.parametrize("task", ["number", "labels"])
def test_an_effect_is_the_slope_of_a_number_or_a_label(task):
    values = np.eye(7, 1 if task == "number" else 3)
    graph = awkward_graph(task=task, values=values, target_names=tuple("pqr"[: values.shape[1]]))
    run = gatviz.train(graph, epochs=5)
    followed = run.outputs[0].argmax()

    def output(gate):
        def edit(layer, block):
            shift = torch.tensor(gate * ((block.senders == 2) & (block.receivers == 0)))[:, None]
            return lambda scores, edges: Intervention()(layer, block)(scores + shift.float(), edges)

        return run.observe(edit=edit).outputs[0, followed]

    slope = (output(0.005) - output(-0.005)) / 0.01
    assert edge_sums(run.explain("a"))["a", "c"] == pytest.approx(slope, rel=0.02, abs=2e-5)
    assert abs(slope) > 1e-4


def test_a_molecules_atoms_have_effects_and_the_acid_group_has_the_largest(molecules_run):
    explained = molecules_run.explain(graph="aspirin")
    assert explained.prediction == "has acid group"
    assert explained.readout_frame().effect.any()
    assert explained.graph.right_nodes[node_effects(explained).argmax()]
    with pytest.raises(GatvizError, match="predicts for graphs"):
        molecules_run.explain("0/C1")


def test_effects_agree_with_real_cuts_on_cora(cora_run):
    pairs = []
    for node in cora_run.graph.examples_in(TEST)[:20]:
        edges = total_effects(cora_run.explain(cora_run.graph.ids[node]))
        edges = edges.rows(edges.senders != edges.receivers).top(30)
        pairs.append(
            [edges.values, removal_effects(cora_run, node, edges.senders, edges.receivers)]
        )
    assert np.corrcoef(np.hstack(pairs))[0, 1] >= 0.9


def test_faithfulness_is_what_cutting_the_top_edges_by_hand_loses():
    run = two_layers()
    run = run.on(replace(run.graph, split=np.array([TEST, 1, 1, 1, 1, 1, TEST], np.int8)))
    table = gatviz.faithfulness(run).set_index(["ranking", "share_cut"])
    frame = run.explain("a").to_frame().query("effect != 0 and sender != receiver")
    by_edge = frame.groupby(["sender", "receiver", "layer"]).agg({"alpha": "mean", "effect": "sum"})
    totals = by_edge.groupby(["sender", "receiver"]).sum()
    assert len(totals) == 6  # so half is three; the isolated test node has none, and is not drawn
    predicted = run.predictions[0]
    for ranking in ("alpha", "effect"):
        top = [tuple(map(run.graph.find, edge)) for edge in totals[ranking].nlargest(3).index]
        after = intervene(run, Intervention(cut=frozenset(top))).outputs[0, predicted]
        close(table.lost[ranking, 0.5], run.outputs[0, predicted] - after)


def test_attention_explains_two_clues_and_uniform_attention_explains_nothing(two_clues_run):
    def verdict(run):
        losses = np.array(list(losses_by_example(run, chosen_examples(run, 30))))
        return conclusions.faithfulness_verdict(losses)

    assert "better than chance, by" in verdict(two_clues_run)
    assert "no better than chance" in verdict(
        gatviz.train(two_clues_run.graph, attention="uniform")
    )


def test_reliance_is_each_intervention_with_a_paired_interval(two_clues_run):
    run = two_clues_run
    table = gatviz.reliance(run).set_index("heads")
    assert table.index.tolist() == ["0.0", "0.1", "0.*", "*"]
    after = intervene(run, Intervention(uniform=frozenset({(0, 1)}))).predictions
    test = run.graph.examples_in(TEST)
    lost = (after[test] != run.graph.labels[test]).mean()
    row = table.loc["0.1"]
    close([row.score, row.change], [1 - lost, -lost])
    spread = 1.96 * np.sqrt(lost * (1 - lost) / len(test))
    close([row.low, row.high], [-lost - spread, -lost + spread], tolerance=0.04)
    (*_, everything) = reliance.changes_if_uniform(run)
    assert conclusions.reliance_verdict(everything, run.task).startswith("This model relies")


def test_a_uniform_model_relies_on_nothing():
    run = gatviz.train(gatviz.load_graph("karate"), attention="uniform", epochs=20)
    assert not gatviz.reliance(run)[["change", "low", "high"]].to_numpy().any()


def test_pruning_drops_a_dead_head_first_and_never_reads_a_test_label():
    run = gatviz.train(gatviz.load_graph("two-clues"), heads=3)
    weights = {name: each.copy() for name, each in run.weights.items()}
    weights["0.W"].reshape(len(weights["0.W"]), 3, -1)[:, 1] = 0
    run = replace(run, weights=weights)
    steps = list(reliance.pruned(run))
    assert (len(steps), steps[0].heads, steps[0].change) == (2, "0.1", 0)
    graph = run.graph
    other_labels = np.where(graph.split == TEST, (graph.labels + 1) % 4, graph.labels)
    again = reliance.pruned(run.on(replace(graph, labels=other_labels)))
    assert [step.heads for step in again] == [step.heads for step in steps]


def test_a_captures_reliance_has_each_layer_and_no_intervals():
    from torch_geometric.nn import GAT

    from tests.interop.capture.models import EDGES, X

    model = GAT(8, 4, 2, heads=2)
    attention = gatviz.capture(model, X, EDGES, metric=lambda out: out.square().mean())
    table = gatviz.reliance(attention).set_index("heads")
    with torch.no_grad():
        model.convs[0].att_src.zero_()
        model.convs[0].att_dst.zero_()
        close(table.score["0.*"], model.eval()(X, EDGES).square().mean())
    assert table.low.isna().all()


def test_a_captures_cuts_are_what_the_model_loses_on_a_graph_without_those_edges(tmp_path):
    from torch_geometric.nn import GAT

    graph = awkward_graph()
    edges = torch.tensor(np.array([graph.senders, graph.receivers]))
    torch.manual_seed(0)
    x = torch.randn(7, 8)
    model = GAT(8, 4, 2, heads=2).eval()
    gatviz.capture(model, x, edges, explain=lambda out: out[0, 1]).save(tmp_path / "a.gatviz")
    attention = gatviz.load_attention(tmp_path / "a.gatviz")

    def lost(cut):
        kept = edges[:, [tuple(edge) not in cut for edge in edges.T.tolist()]]
        return (model(x, edges) - model(x, kept))[0, 1].item()

    largest, losses = confirmed_effects(attention)
    is_link = largest.senders != largest.receivers
    links = list(zip(largest.senders[is_link], largest.receivers[is_link], strict=True))
    assert len(links) > 3
    close(losses[is_link], [lost([link]) for link in links])

    table = gatviz.faithfulness(attention).set_index(["ranking", "share_cut"])
    totals = edge_sums(attention).reset_index().query("effect != 0 and sender != receiver")
    top = totals.nlargest(3, "effect")[["sender", "receiver"]].astype(int)
    assert len(totals) == 6
    close(table.lost["effect", 0.5], lost(list(top.itertuples(index=False, name=None))))
    assert table.low["random", 0.5] < table.high["random", 0.5]
    with pytest.raises(GatvizError, match="explain="):
        gatviz.faithfulness(gatviz.capture(model, x, edges))


@pytest.mark.parametrize("kind", ["gat", "gatv2", "uniform", "gcn"])
def test_the_largest_effects_of_every_kind_have_the_signs_of_their_real_cuts(kind):
    run = gatviz.train(gatviz.load_graph("karate"), attention=kind, epochs=30)
    edges = total_effects(run.explain("8"))
    edges = edges.rows(edges.senders != edges.receivers).top(3)
    lost = removal_effects(run, 8, edges.senders, edges.receivers)
    assert (np.sign(edges.values) == np.sign(lost)).all()
    assert gatviz.faithfulness(run, examples=3).lost.notna().all()


@pytest.mark.parametrize(
    "effects, words",
    [
        ([0.3, 0.1], "b → a has the highest α, and also supports"),
        ([-0.1, 0.3], "c → a supports the prediction most, and is number 2 of 2 by α. b → a has"
         " the highest α, but opposes it."),
        ([0.1, 0.4], "b → a has the highest α, and 25% of that effect."),
        ([1e-9, -1e-9], "No single edge moves"),
    ],
)  # fmt: skip
def test_the_sentence_says_where_alpha_and_the_effects_part(effects, words):
    edges = EdgeEffects(*map(np.array, ([1, 2], [0, 0], effects, [0.7, 0.3])))
    assert words in conclusions.where_they_part(awkward_graph(), edges)
