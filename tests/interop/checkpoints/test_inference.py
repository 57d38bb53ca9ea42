"""A model that PyG has trained on a user's tables is imported as it is, or its owner is asked."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from torch.nn import functional
from torch_geometric.nn import GATConv
from torch_geometric.utils import to_undirected

import gatviz
from gatviz import GatvizError
from gatviz.interop.checkpoints.inputs import with_scaling
from gatviz.interop.checkpoints.to_pyg import pyg_state_dict
from tests.support import close

RNG = np.random.default_rng(0)
SIZE = 150
LABELS = np.arange(SIZE) % 3
VALUES = (np.eye(3)[LABELS] + RNG.normal(0, 0.9, (SIZE, 3))) * [2, 0.5, 1] + [3, -1, 0]
OWNS = (RNG.random(SIZE) < 0.2 + 0.3 * LABELS) * 1.0
X = np.column_stack([VALUES, OWNS])
# Each node hears three of its own class, and sends to three of any.
SENDERS = np.concatenate([(np.arange(SIZE) + 3 * step) % SIZE for step in (1, 5, 11)])
RECEIVERS = np.tile(np.arange(SIZE), 3)
NOISE = np.column_stack([np.arange(0, SIZE, 5).repeat(10), RNG.permutation(2 * SIZE) % SIZE])
PAIRS = np.unique(np.vstack([np.column_stack([SENDERS, RECEIVERS]), NOISE]), axis=0)
PAIRS = PAIRS[PAIRS[:, 0] != PAIRS[:, 1]]
IS_TRAIN = np.arange(SIZE) % 5 < 3
ONE_WAY = torch.tensor(PAIRS.T)
BOTH_WAYS = to_undirected(ONE_WAY)


class Model(torch.nn.Module):
    def __init__(self, activation, edge_dim=None):
        super().__init__()
        self.activation = getattr(functional, activation)
        self.conv1 = GATConv(4, 8, heads=2, edge_dim=edge_dim)
        self.conv2 = GATConv(16, 3, edge_dim=edge_dim)

    def forward(self, x, *edges):
        return self.conv2(self.activation(self.conv1(x, *edges)), *edges)


@pytest.fixture
def case(tmp_path):
    """Trains a model, and returns its logits and a function that imports it on the tables."""

    def make(activation="relu", x=X, edges=BOTH_WAYS, pairs=PAIRS, weights=None, epochs=200):
        torch.manual_seed(0)
        model = Model(activation, None if weights is None else 1)
        inputs = [torch.tensor(x, dtype=torch.float32), edges]
        inputs += [] if weights is None else [torch.tensor(weights, dtype=torch.float32)[:, None]]
        optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=5e-4)
        for _ in range(epochs):
            optimiser.zero_grad()
            logits = model(*inputs)[IS_TRAIN]
            functional.cross_entropy(logits, torch.tensor(LABELS[IS_TRAIN])).backward()
            optimiser.step()
        torch.save(model.state_dict(), tmp_path / "model.pt")
        nodes = pd.DataFrame(X, columns=["age", "debt", "trend", "owns"]).rename_axis("id")
        nodes["class"] = LABELS
        nodes["split"] = np.where(IS_TRAIN, "train", "test")
        nodes.to_csv(tmp_path / "nodes.csv")
        table = pd.DataFrame(pairs, columns=["source", "target"])
        table = table if weights is None else table.assign(weight=weights)
        table.to_csv(tmp_path / "edges.csv", index=False)
        graph = gatviz.load_graph(tmp_path / "edges.csv", tmp_path / "nodes.csv")

        def load(**assumptions):
            return gatviz.import_checkpoint(tmp_path / "model.pt", graph, **assumptions)

        return model(*inputs).detach(), load

    return make


def test_the_files_own_values_and_the_activation_need_no_option(case, tmp_path):
    logits, load = case("elu")
    run = load()
    close(run.evaluate().logits, logits, 1e-4)
    told = " ".join(run.assumptions)
    assert "Columns keep the file's own values (inferred" in told
    assert "end in elu (inferred from the fit" in told
    run.save(tmp_path / "run.gatviz")
    close(gatviz.load_run(tmp_path / "run.gatviz").evaluate().logits, logits, 1e-4)


@pytest.mark.parametrize(
    "scaled",
    [(X - X.mean(axis=0)) / X.std(axis=0), (X - X.min(axis=0)) / np.ptp(X, axis=0)],
    ids=["standard", "minmax"],
)
def test_scaled_columns_are_inferred(case, scaled):
    logits, load = case(x=scaled)
    close(load(activation="relu", self_loops=True).evaluate().logits, logits, 1e-4)


def test_a_tables_counts_come_back_exactly(write):
    counts = np.random.default_rng(0).poisson(0.7, (60, 3))
    nodes = pd.DataFrame(counts).add_prefix("word ").assign(**{"class": LABELS[:60]})
    edges = write("e.csv", "source,target\n0,1\n")
    graph = gatviz.load_graph(edges, write("n.csv", nodes.rename_axis("id").to_csv()))
    assert with_scaling(graph, "none").features.tolist() == counts.tolist()


def test_edges_that_the_model_saw_one_way_are_inferred(case):
    logits, load = case("elu", edges=ONE_WAY)
    close(load().evaluate().logits, logits, 1e-4)


def test_edge_weights_keep_their_own_values_too(case):
    pairs = BOTH_WAYS.T.numpy()
    weights = 4.0 + 3 * (LABELS[pairs[:, 0]] == LABELS[pairs[:, 1]])
    logits, load = case(pairs=pairs, weights=weights)
    close(load(activation="relu").evaluate().logits, logits, 1e-4)


def test_an_activation_that_the_labels_cannot_tell_is_asked_for(case):
    logits, load = case(epochs=0)
    load = partial(load, scaling="none", normalize="none", direction="both")
    with pytest.raises(GatvizError, match=r"Choose the Activation \(`activation`\)"):
        load()
    close(load(activation="relu", self_loops=True, wiring="plain").evaluate().logits, logits, 1e-4)


def test_a_barely_trained_model_is_not_read_on_the_files_values_in_silence(case):
    _, load = case(x=np.sign(X) * np.log1p(np.abs(X)), epochs=6)
    with pytest.raises(GatvizError, match="`scaling`"):
        load(activation="relu", direction="both")


def test_a_scaling_between_two_of_ours_is_asked_about(case):
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    halfway = np.column_stack([standard[:, :3], (standard[:, 3] + OWNS) / 2])
    _, load = case(x=halfway)
    with pytest.raises(GatvizError, match=r"`scaling`.*fit several \(standard, numeric\)"):
        load(activation="relu")


def test_repeated_edges_are_refused_unless_the_model_saw_them_merged(case):
    logits, load = case("elu", pairs=np.vstack([PAIRS, PAIRS[:7]]))
    for answer in (None, "kept"):
        with pytest.raises(GatvizError, match=r"gatviz\.capture.*lists 7 edges again"):
            load(repeated_edges=answer)
    close(load(repeated_edges="merged").evaluate().logits, logits, 1e-4)


def test_our_own_export_comes_back_on_the_features_that_it_was_trained_on(case, tmp_path):
    case(epochs=0)
    graph = gatviz.load_graph(tmp_path / "edges.csv", tmp_path / "nodes.csv")
    run = gatviz.train(graph, epochs=1)
    torch.save(pyg_state_dict(run), tmp_path / "ours.pt")
    close(
        gatviz.import_checkpoint(tmp_path / "ours.pt", graph).evaluate().logits,
        run.evaluate().logits,
    )
