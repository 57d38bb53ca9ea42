from dataclasses import replace

import numpy as np
import pytest
import torch

import gatviz
from gatviz.core.recipe import PRESETS
from gatviz.model.layers.compiled import compiled_layer
from gatviz.model.layers.layer import attention_layer
from gatviz.model.layers.network import forward
from gatviz.model.training import compiling
from gatviz.model.training.loop import Trainer, recipe_for
from tests.support import AWKWARD_EDGES, awkward_graph, close, random_run


@pytest.mark.parametrize("edge_features", [True, False])
@pytest.mark.parametrize("self_loops", [True, False])
@pytest.mark.parametrize("input_scale", [1, 100])  # at 100, an unshifted exp overflows
def test_alpha_outputs_and_gradients_are_the_torch_layers(edge_features, self_loops, input_scale):
    values = np.random.default_rng(1).normal(size=(len(AWKWARD_EDGES), 3))
    values[::2, 1] = 0
    graph = awkward_graph(edge_features=values, edge_feature_names=("p", "q", "r"))
    graph = replace(graph, features=graph.features * input_scale)
    spec = PRESETS["graphs"].changed(edge_features=edge_features).spec(graph)
    layers = [replace(layer, self_loops=self_loops) for layer in spec.layers]
    assert all(map(compiling.can_be_compiled, layers))
    run = random_run(graph, *layers, readout=True)

    def results(layer):
        weights = {name: torch.tensor(w, requires_grad=True) for name, w in run.weights.items()}
        noise = torch.Generator().manual_seed(0)
        result = forward(run.spec, weights, run.field(), noise, compute_layer=layer)
        gradients = torch.autograd.grad(result.logits.sin().mean(), list(weights.values()))
        return [result.logits, *(each.alpha for each in result.layers)], gradients

    values, gradients = results(compiled_layer)
    expected_values, expected_gradients = results(attention_layer)
    tolerance = 1e-5 * input_scale
    for ours, expected in zip(values, expected_values, strict=True):
        close(ours.detach(), expected.detach(), tolerance)
    largest = max(each.abs().max() for each in expected_gradients)
    for ours, expected in zip(gradients, expected_gradients, strict=True):
        close(ours / largest, expected / largest, tolerance)


def test_only_a_long_training_on_a_set_is_compiled_and_it_learns_the_same(monkeypatch):
    graph = gatviz.load_graph("molecules")
    plain = Trainer(graph, recipe_for(graph))
    assert plain.layer is attention_layer  # so the first screen's molecule waits for no compiler

    monkeypatch.setattr(compiling, "COMPILED_FROM", 0)
    compiled = Trainer(graph, recipe_for(graph))
    assert compiled.layer is compiled_layer
    close(compiled.epoch(), plain.epoch())
    for settings in ({"attention": "gat"}, {"attention_dropout": 0.5}, {"residual": False}):
        assert Trainer(graph, recipe_for(graph, **settings)).layer is attention_layer

    monkeypatch.setattr(compiling, "find_spec", lambda name: None)
    assert Trainer(graph, recipe_for(graph)).layer is attention_layer
