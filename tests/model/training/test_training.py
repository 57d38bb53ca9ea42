from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.profiler import profile

import gatviz
from gatviz import GatvizError
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TEST, VALIDATION
from gatviz.core.recipe import PRESETS, Recipe
from gatviz.core.task import roc_auc
from gatviz.model.training import parameters
from gatviz.model.training.loop import Trainer
from gatviz.model.training.parameters import Adam
from gatviz.model.training.stopping import EarlyStopping, HistoryRow
from tests.support import close


def same_weights(first, second):
    return all(np.array_equal(first.weights[name], second.weights[name]) for name in first.weights)


def test_the_callers_torch_settings_do_not_change_a_training():
    graph = gatviz.load_graph("karate")
    usual = gatviz.train(graph, epochs=3)
    torch.set_default_dtype(torch.float64)
    try:
        with torch.inference_mode():
            assert same_weights(gatviz.train(graph, epochs=3), usual)
    finally:
        torch.set_default_dtype(torch.float32)


def test_adam_takes_the_steps_of_torch():
    start = {"a": torch.linspace(-1, 1, 6).view(2, 3), "b": torch.tensor([0.5, -2.0])}
    ours = Adam(start, decay=0.01, device=torch.device("cpu"))
    theirs = {name: weight.clone().requires_grad_() for name, weight in start.items()}
    optimiser = torch.optim.Adam(theirs.values(), lr=0.05, weight_decay=0.01)

    def loss(weights):
        return (weights["b"] @ weights["a"]).sin().square().sum()

    for _ in range(20):
        ours.step(loss(ours.weights), 0.05)
        optimiser.zero_grad()
        loss(theirs).backward()
        optimiser.step()
    for name in start:
        close(ours.weights[name].detach(), theirs[name].detach())


@pytest.mark.parametrize("kind", ["gat", "gatv2"])
def test_a_seed_gives_one_result_alone_or_beside_other_jobs(kind):
    graph = gatviz.load_graph("karate")

    def train(seed):
        torch.rand(3)
        return gatviz.train(graph, "paper", kind, epochs=25, seed=seed)

    alone = train(1)
    with ThreadPoolExecutor(3) as pool:
        first, other, second = pool.map(train, [1, 2, 1])
    assert same_weights(alone, first)
    assert same_weights(alone, second)
    assert not same_weights(alone, other)


def test_test_labels_steer_nothing():
    graph = gatviz.load_graph("karate")
    flipped = replace(graph, labels=np.where(graph.split == TEST, 1 - graph.labels, graph.labels))
    honest, misled = (
        gatviz.train(each, "paper", epochs=200, patience=10) for each in (graph, flipped)
    )
    assert same_weights(honest, misled)
    assert honest.test_accuracy + misled.test_accuracy == pytest.approx(1)


def test_early_stopping_keeps_the_best_weights():
    graph = gatviz.load_graph("karate")
    run = gatviz.train(graph, epochs=2000, patience=7)
    assert run.best_epoch == 1 + run.history[:, 2].argmin() == run.epochs - 7
    nodes = graph.examples_in(VALIDATION)
    close(-np.log(run.probabilities[nodes, graph.labels[nodes]]).mean(), run.history[:, 2].min())
    assert run.task.score(run.outputs, VALIDATION) == run.history[run.best_epoch - 1, 3]


def test_the_papers_rule_waits_on_either_record_and_keeps_only_both(karate_run):
    stopping = EarlyStopping(Recipe(monitor="both", patience=2), karate_run.task)
    steps = [(1.0, 0.5), (0.9, 0.4), (1.1, 0.6), (0.8, 0.7), (0.9, 0.6), (0.9, 0.6)]
    seen = [(stopping.is_best(HistoryRow(0, 0, *step)), stopping.has_run_out) for step in steps]
    assert [best for best, _ in seen] == [True, False, False, True, False, False]
    assert [over for _, over in seen] == [False] * 5 + [True]


def test_snapshots_are_bounded_and_span_the_training(awkward):
    run = gatviz.train(awkward, epochs=1200, layers=1, dropout=0.0)
    assert run.epochs == 1200
    assert {0, run.best_epoch, 1200} <= set(run.snapshots)
    assert 10 <= len(run.snapshots) <= parameters.MAX_SNAPSHOTS + 2
    untrained = gatviz.train(awkward, epochs=0, layers=1, dropout=0.0)
    close(run.attention(0).layers[0].alpha, untrained.attention().layers[0].alpha)


def test_snapshots_of_a_large_model_are_bounded_in_bytes(awkward, monkeypatch):
    monkeypatch.setattr(parameters, "MAX_SNAPSHOT_BYTES", 5000)
    run = gatviz.train(awkward, epochs=100)
    assert len(run.snapshots) <= 5000 // sum(w.nbytes for w in run.weights.values()) + 2


@pytest.mark.parametrize("layers", [1, 2, 3, 4])
@pytest.mark.parametrize("readout", [False, True])
def test_every_depth_learns_its_training_nodes(awkward, layers, readout):
    run = gatviz.train(awkward, layers=layers, readout=readout, residual=True, epochs=60)
    assert len(run.attention().layers) == layers
    assert run.history[-1, 0] < run.history[0, 0] / 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learning_rate": 1e9}, "diverged at epoch"),
        ({"layers": 5}, "layers must be a whole number from 1 to 4"),
        ({"heads": 2.5}, "heads must be a whole number"),
        ({"attention": "sage"}, "Choose from: gat, gatv2, uniform, gcn"),
        ({"preset": "best"}, "Unknown preset"),
        ({"lr": 0.1}, "Unknown setting 'lr'"),
        ({"device": "abacus"}, "Cannot use the device"),
    ],
)
def test_mistakes_get_a_clear_message(awkward, settings, message):
    with pytest.raises(GatvizError, match=message):
        gatviz.train(awkward, **settings)


def test_a_model_too_large_for_memory_is_refused_with_its_estimate():
    graph = gatviz.load_graph("noisy-communities", nodes=200_000, degree=1)
    with pytest.raises(GatvizError, match=r"needs about [\d.]+ GB"):
        gatviz.train(graph, heads=64, width=512, layers=4)


@pytest.mark.parametrize("kind", ["gat", "gatv2"])
def test_nothing_grows_with_nodes_squared_and_features_stay_sparse(kind):
    size = 6000
    graph = build_graph(
        "ring",
        list(map(str, range(size))),
        [(node, (node + 1) % size) for node in range(size)],
        features=sparse.eye_array(size),
        labels=np.arange(size) % 2,
        class_names="ab",
        split=np.arange(size) % 3 + 1,
    )
    with profile(profile_memory=True) as recorded:
        Trainer(graph, PRESETS["paper"].changed(attention=kind)).epoch()
    largest = max(event.self_cpu_memory_usage for event in recorded.events())
    assert size * 64 * 4 <= largest < size * size / 4


def test_roc_auc_counts_ties_as_half():
    scores, is_positive = np.array([0.1, 0.4, 0.4, 0.8]), np.array([False, True, False, True])
    assert roc_auc(scores, is_positive) == 3.5 / 4


def test_the_paper_preset_reaches_the_published_range_on_cora(cora_run):
    assert 0.81 <= cora_run.test_accuracy <= 0.85


def test_huge_features_are_not_blamed_on_the_learning_rate(awkward):
    with pytest.raises(gatviz.GatvizError, match="before the first step"):
        gatviz.train(replace(awkward, features=awkward.features * 1e12), learning_rate=0)
