import numpy as np
import pytest
import torch

from gatviz.core.errors import GatvizError
from gatviz.model.layers.dense import dense_layer
from gatviz.playground.handover import run_of
from tests.playground.in_node import KINDS, alpha_matrices, in_node, random_setup

WEIGHTS_OF = {"gat": ("W", "a_sender", "a_receiver"), "gatv2": ("W", "W_receiver", "a")}


def by_the_reference(setup):
    features = torch.tensor([node["h"] for node in setup["nodes"]], dtype=torch.float64)
    adjacency = torch.zeros(len(features), len(features), dtype=torch.bool)
    for one, other in setup["edges"]:
        adjacency[one, other] = adjacency[other, one] = True
    adjacency[0, 0] = True  # a listed self-loop counts once, like the one that every node gets
    weights = {}
    for name in WEIGHTS_OF.get(setup["kind"], ("W",)):
        stacked = torch.tensor([head[name] for head in setup["heads"]], dtype=torch.float64)
        weights[name] = stacked.reshape(-1, 2).T if name.startswith("W") else stacked
    heads = len(setup["heads"])
    return dense_layer(features, adjacency, weights, heads, is_gcn=setup["kind"] == "gcn")


@pytest.fixture
def in_doubles():
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(before)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.usefixtures("in_doubles")
def test_it_equals_the_dense_reference(kind):
    setups = [random_setup(seed, kind) for seed in range(24)]
    results = in_node("return given.map((setup) => forward(setup))", setups)
    for setup, result in zip(setups, results, strict=True):
        values, alpha = by_the_reference(setup)
        ours = [[hearing["value"] for hearing in head["hearings"]] for head in result["heads"]]
        np.testing.assert_allclose(alpha_matrices(result), alpha, rtol=0, atol=1e-6)
        np.testing.assert_allclose(ours, values, rtol=0, atol=1e-6)
        assert result["heads"][0]["hearings"][-1]["alpha"] == [1]


@pytest.mark.parametrize("kind", KINDS)
def test_the_run_for_explore_has_the_same_alpha_and_predictions(kind):
    setup = random_setup(2, kind)
    result = in_node("return forward(given)", setup)
    run = run_of(setup)
    [layer] = run.attention().layers
    expected = alpha_matrices(result)[:, layer.receivers, layer.senders]
    assert len(layer.senders) == 2 * len(setup["edges"]) + len(setup["nodes"])
    np.testing.assert_allclose(layer.alpha.T, expected, atol=1e-5)
    logits = run.evaluate().logits.numpy()
    np.testing.assert_allclose(logits[:, 1] - logits[:, 0], result["logits"], atol=1e-4)


NODE = {"name": "A", "at": [0, 0], "h": [0, 0], "label": 0}


@pytest.mark.parametrize(
    "damage",
    [
        {"kind": "other"},
        {"nodes": [NODE] * 13},
        {"nodes": [NODE | {"h": [float("nan"), 0]}] * 12},
        {"nodes": [NODE | {"name": 7}] * 12},
        {"nodes": [NODE | {"label": 2}] * 12},
        {"edges": [[0, 12]]},
        {"heads": []},
        {"readouts": None},
    ],
)
def test_the_server_refuses_a_damaged_setup(damage):
    with pytest.raises(GatvizError):
        run_of(random_setup(0, "gat") | damage)


def test_training_learns_the_first_graph_and_turns_the_arrow():
    learned = in_node("""
      return KINDS.map((kind) => {
        const setup = { ...firstSetup(), kind };
        const before = marksOf(setup, forward(setup)).right;
        const trainer = new Trainer(setup, kind);
        while (trainer.epoch < EPOCHS) trainer.step();
        const hasTurned = JSON.stringify(setup.heads) !== JSON.stringify(firstSetup().heads);
        const canBeLinked = setupOf(linkOf(setup)) !== null;
        return [before < 4, marksOf(setup, forward(setup)).right, hasTurned, canBeLinked];
      });
    """)
    assert learned == [[True, 6, kind in WEIGHTS_OF, True] for kind in KINDS]
