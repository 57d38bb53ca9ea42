"""Where weights fit the labels in more than one way, an import asks and never guesses."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

import gatviz
from gatviz import GatvizError
from gatviz.core.graph_parts import TRAIN
from tests.interop.checkpoints.stacks import Stack, answering
from tests.support import close, edge_index

COMMUNITIES = gatviz.load_graph("noisy-communities", nodes=100, classes=3, noise=1.5)
GRAPH = replace(COMMUNITIES, features=np.maximum(COMMUNITIES.features, 0))
INPUTS = torch.tensor(GRAPH.features), edge_index(GRAPH)
PLAIN = {"normalize": "none", "self_loops": True, "identity_residual": False, "wiring": "plain"}


@pytest.fixture
def trained(tmp_path):
    """Trains a model in PyG, and returns it and a function that imports its weights."""

    def train(activation="relu", wiring="plain", dropout=0.0, epochs=100, normalises_rows=False):
        torch.manual_seed(0)
        model = Stack(GRAPH.num_features, GRAPH.num_classes, activation, wiring, dropout)
        model.normalises_rows = normalises_rows
        model.fit(INPUTS, torch.tensor(GRAPH.labels), GRAPH.examples_in(TRAIN), epochs)
        torch.save(model.state_dict(), tmp_path / "model.pt")
        return model, partial(gatviz.import_checkpoint, tmp_path / "model.pt", GRAPH)

    return train


def assert_same(run, model):
    close(run.evaluate().logits, model(*INPUTS).detach(), 1e-4)


@pytest.mark.parametrize("activation", ["relu", "elu"])
def test_a_model_at_rest_needs_no_option(trained, activation):
    model, load = trained(activation)
    assert_same(load(), model)


@pytest.mark.parametrize("activation", ["tanh", "gelu", "silu", "relu", "elu"])
@pytest.mark.parametrize(("dropout", "epochs"), [(0, 100), (0.3, 100), (0.6, 30)])
def test_an_activation_is_never_taken_for_another(trained, activation, dropout, epochs):
    model, load = trained(activation, dropout=dropout, epochs=epochs)
    if activation in ("relu", "elu"):
        run, _ = answering(load, model.answers)
        assert_same(run, model)
    else:
        with pytest.raises(GatvizError, match=r"Choose the Activation \(`activation`\)"):
            load(normalize="none")


def test_the_doubt_that_is_left_is_stated_and_true(trained):
    model, load = trained("leaky_relu")
    run = load()
    (told,) = (note for note in run.assumptions if "end in relu" in note)
    stated = float(told.removesuffix(").").split()[-1])
    last = gatviz.capture(model, *INPUTS).layers[-1]
    assert 0 < np.abs(run.attention().layers[-1].alpha - last.alpha).max() <= stated <= 0.02


@pytest.mark.parametrize("wiring", ["plain", "batch norm", "layer norm"])
@pytest.mark.parametrize("normalize", ["none", "row"])
def test_row_normalising_is_told_though_raw_features_make_a_model_surer(trained, wiring, normalize):
    model, load = trained(wiring=wiring, normalises_rows=normalize == "row")
    assert_same(load(activation="relu", wiring="plain"), model)


@pytest.mark.parametrize(
    ("wiring", "questions"),
    [
        ("no self-loops", ["self_loops"]),
        ("three layers, residual", ["identity_residual", "self_loops"]),
        ("three layers", []),
        ("read-out", []),
    ],
)
def test_a_wiring_that_can_be_rebuilt_is_asked_about_where_it_is_in_doubt(
    trained, wiring, questions
):
    model, load = trained(wiring=wiring)
    run, asked = answering(partial(load, activation="relu", normalize="none"), model.answers)
    assert asked == questions
    assert_same(run, model)


@pytest.mark.parametrize(
    ("wiring", "dropout", "epochs", "question"),
    [
        ("no self-loops", 0, 30, "self_loops"),
        ("no self-loops", 0.3, 30, "self_loops"),
        ("no self-loops", 0.6, 100, "self_loops"),
        ("no self-loops", 0.6, 30, "self_loops"),  # gets under half of its labels right
        ("layer norm after the activation", 0.6, 30, "wiring"),  # and so does this
        ("three layers, residual", 0.3, 100, "identity_residual"),
        ("read-out of the maximum", 0.3, 100, "wiring"),
    ],
)
def test_the_usual_wiring_is_not_taken_just_because_it_fits_as_well(
    trained, wiring, dropout, epochs, question
):
    model, load = trained(wiring=wiring, dropout=dropout, epochs=epochs)
    with pytest.raises(GatvizError, match=f"`{question}`"):
        load(**model.answers | {question: None})


@pytest.mark.parametrize(
    ("wiring", "named"),
    [
        ("batch norm after the activation", "act_first"),
        ("layer norm after the activation", "act_first"),
        ("read-out of the maximum", "jk"),
        ("instance norm", "instance_norm"),
    ],
)
def test_a_wiring_that_cannot_be_rebuilt_is_named_and_refused(trained, wiring, named):
    _, load = trained(wiring=wiring)
    load = partial(load, activation="relu", **PLAIN)
    with pytest.raises(GatvizError, match=rf"gatviz\.capture.*also fit with.*{named}"):
        load(wiring=None)
    with pytest.raises(GatvizError, match=r"gatviz\.capture.*Only a plain stack"):
        load(wiring="other")
