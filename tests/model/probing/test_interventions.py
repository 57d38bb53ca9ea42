"""Interventions, attribution and the worked calculation."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

import gatviz
from gatviz.analysis.attribution import attribute
from gatviz.core.spec import LayerSpec
from gatviz.model.probing.interventions import Intervention, all_uniform, intervene, removal_effects
from gatviz.model.probing.worked import work_out
from tests.support import awkward_graph, close, dense_of, random_run


def two_layers(kind="gat", **hidden):
    output = LayerSpec(kind, 2, 3, "mean", activation="none")
    return random_run(awkward_graph(), LayerSpec(kind, 3, 4, **hidden), output)


def test_a_uniform_head_equals_one_whose_vectors_are_zero():
    run = two_layers()
    weights = {name: weight.copy() for name, weight in run.weights.items()}
    weights["0.a_sender"][1] = weights["0.a_receiver"][1] = 0
    outcome = intervene(run, Intervention(uniform=frozenset({(0, 1)})))
    close(outcome.outputs, replace(run, weights=weights).probabilities)


def test_a_silenced_head_equals_one_whose_messages_are_zero():
    run = two_layers()
    weights = {name: weight.copy() for name, weight in run.weights.items()}
    weights["0.W"][:, 4:8] = 0
    outcome = intervene(run, Intervention(silenced=frozenset({(0, 1)})))
    close(outcome.outputs, replace(run, weights=weights).probabilities)


def test_a_cut_edge_equals_a_graph_without_it():
    run = two_layers()
    graph = run.graph
    kept = ~((graph.senders == 2) & (graph.receivers == 0))
    without = replace(graph, senders=graph.senders[kept], receivers=graph.receivers[kept])
    outcome = intervene(run, Intervention(cut=frozenset({(2, 0)})))
    close(outcome.outputs, replace(run, graph=without).probabilities)


def test_the_run_never_changes(two_clues_run):
    before = two_clues_run.observe().outputs
    outcome = intervene(two_clues_run, all_uniform(two_clues_run))
    assert two_clues_run.task.score(outcome.outputs) < 0.6
    assert np.array_equal(two_clues_run.observe().outputs, before)


def test_a_removal_effect_is_the_probability_lost():
    run = random_run(awkward_graph(), LayerSpec("gat", 1, 3, bias=False, activation="none"))
    alpha, z = dense_of(run.attention().layers[0])[0], run.graph.features @ run.weights["0.W"]
    without = np.exp((alpha[0] @ z - alpha[0, 2] * z[2]) / (1 - alpha[0, 2]))
    lost = run.probabilities[0].max() - (without / without.sum())[run.predictions[0]]
    close(removal_effects(run, 0, np.array([2]), np.array([0])), [lost])


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("node", [0, 1, 6])
def test_attribution_is_the_sum_over_paths(awkward, depth, node):
    attention = random_run(awkward, *[LayerSpec("gat", 2, 3)] * depth).attention()
    matrices = [dense_of(layer).mean(axis=0) for layer in reversed(attention.layers)]
    expected = Counter()
    for length in range(1, depth + 1):
        for path in product(range(7), repeat=length):  # backwards from the node
            steps = list(pairwise((node, *path)))
            weight = np.prod([matrix[step] for matrix, step in zip(matrices, steps, strict=False)])
            expected[steps[-1][::-1]] += weight
    found = attribute(attention, node)
    edges = zip(found.senders, found.receivers, strict=True)
    assert dict(zip(edges, found.values, strict=True)) == pytest.approx(+expected, abs=1e-6)


@pytest.mark.parametrize("kind", ["gat", "gatv2", "uniform"])
@pytest.mark.parametrize(
    "hidden",
    [
        {},
        {"merge": "mean", "residual": True, "bias": False},
        {"norm": "layer"},
        {"norm": "graph", "activation": "relu"},
        {"norm": "batch", "self_loops": False},
    ],
)
def test_the_worked_calculation_ends_on_the_models_output(kind, hidden):
    run = two_layers(kind, **hidden)
    results = run.evaluate().layers
    for layer, node, head in product(range(2), range(7), range(2)):
        worked = work_out(run, node, layer, head)
        close(worked.output, results[layer].output[node])
        close(worked.alpha, dense_of(run.attention().layers[layer])[head, node, worked.senders])


def test_the_worked_calculation_handles_sparse_normalised_features():
    run = gatviz.train(gatviz.load_graph("karate"), "paper", epochs=5)
    close(work_out(run, 33, 0, 7).output, run.evaluate().layers[0].output[33])
