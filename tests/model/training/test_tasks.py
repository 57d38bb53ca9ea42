"""Numbers and several labels as targets, for nodes and for whole graphs."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from torch_geometric.data import Data
from torch_geometric.utils import scatter

import gatviz
from benchmarks.peers import PyGSetNetwork
from gatviz import GatvizError
from gatviz.core.graph_parts import TEST
from gatviz.core.task import task_of
from gatviz.figures.views import VIEWS
from gatviz.interop.checkpoints.to_pyg import pyg_state_dict
from gatviz.model.probing.interventions import Intervention, intervene
from tests.support import awkward_graph, close, edge_index

CAFFEINE = "CN1C=NC2=C1C(=O)N(C)C(=O)N2C"


def with_values(task, *rows):
    names = tuple("pqr"[: len(rows[0])])
    blank = {"labels": np.full(7, -1), "class_names": (), "split": np.full(7, TEST)}
    values = np.vstack([rows, np.full((7 - len(rows), len(names)), np.nan)])
    return replace(awkward_graph(), task=task, values=values, target_names=names, **blank)


def test_scores_and_losses_match_arithmetic_on_paper():
    number = task_of(with_values("number", [1.0], [2.0], [np.nan], [5.0]))
    assert number.score(np.array([[2.0], [2], [99], [3], [0], [0], [0]])) == pytest.approx(
        (5 / 3) ** 0.5
    )
    labels = task_of(with_values("labels", [1, 0, 1], [0, np.nan, 1], [0, 1, 1], [1, 0, 1]))
    outputs = np.zeros((7, 3))
    outputs[:4] = [[0.9, 0.1, 0], [0.5, 0.9, 0], [0.1, 0.8, 0], [0.4, 0.2, 0]]
    assert labels.score(outputs) == (3 / 4 + 1) / 2  # the third label has no "no" to rank
    loss = labels.loss(
        torch.tensor([[0.0, 50.0, np.log(3)]]), torch.tensor([[1.0, np.nan, 0.0]]).double()
    )
    assert float(loss) == pytest.approx((np.log(2) + np.log(4)) / 2)


def pyg_graph(kind):
    graph = gatviz.load_graph("noisy-communities")
    x = torch.tensor(graph.features)
    y = 1000 + 50 * x[:, 0] if kind == "number" else (x > 0.5).float()
    y[::7] = torch.nan
    return gatviz.load_graph(Data(x=x, edge_index=edge_index(graph), y=y))


@pytest.fixture(scope="module", params=["number", "labels"])
def node_run(request):
    return gatviz.train(pyg_graph(request.param), epochs=60, residual=True, learning_rate=0.02)


def test_nodes_learn_a_number_in_its_own_units_and_labels_with_blanks(node_run, tmp_path):
    if node_run.graph.task == "number":
        test = node_run.graph.examples_in(TEST)
        error = node_run.predictions[test] - node_run.graph.values[test, 0]
        assert (node_run.metric, node_run.test_score) == (
            "rmse",
            pytest.approx((error**2).mean() ** 0.5),
        )
        assert node_run.test_score < 0.3 * np.nanstd(node_run.graph.values)
    else:
        assert (node_run.metric, node_run.test_score > 0.95) == ("roc_auc", True)
    assert np.isnan(node_run.test_accuracy)
    assert "accuracy" not in repr(node_run) + " ".join(gatviz.head_report(node_run))
    for saved in (node_run, node_run.attention()):
        saved.save(tmp_path / "r.gatviz")
        close(gatviz.load_attention(tmp_path / "r.gatviz").outputs, node_run.outputs)


@pytest.mark.parametrize(
    "view",
    sorted(
        set(VIEWS) - {"changes", "effects", "top_effects", "classes", "preferences", "predictions"}
    ),
)
def test_every_view_draws_for_every_task(node_run, molecules_run, view):
    for run in (node_run, molecules_run):
        options = {"other": run} if view == "pair" else {}
        assert gatviz.plot(run, view, **options).data


def test_a_number_has_a_colour_scale_and_a_plot_against_the_truth():
    run = gatviz.train(pyg_graph("number"), epochs=2)
    (dots,) = (
        each
        for each in gatviz.draw(run, heads=0, colour="prediction").data
        if each.name == "predicted target"
    )
    close(dots.marker.color, run.predictions)
    (test,) = (each for each in gatviz.plot(run, "predictions").data if each.name == "test")
    close(test.x, run.graph.values[run.graph.split == TEST, 0])
    close(test.y, run.predictions[run.graph.split == TEST])


def test_a_read_out_head_finds_the_acid_group(molecules_run):
    assert molecules_run.test_score > 0.95
    aspirin = molecules_run.attention().graphs["aspirin"]
    frame = aspirin.readout_frame()
    on_acid = frame[frame.node.isin(["C11", "O12", "O13"])].groupby("head").alpha.sum()
    assert (aspirin.prediction, on_acid.max() > 0.8) == ("has acid group", True)
    report = gatviz.head_report(molecules_run).query("layer == 'readout'")
    assert "COOH atoms" in set(report.follows)


def test_the_reports_shares_match_a_count_by_hand(molecules_run):
    frame = molecules_run.attention().readout_frame().query("head == 1")
    frame = frame.assign(oxygen=frame.node.str.fullmatch(r"O\d+"))
    having = frame[frame.groupby("graph").oxygen.transform("any")]
    row = gatviz.head_report(molecules_run.attention()).query("layer == 'readout' and head == 1")
    close(row.element_O_share, having[having.oxygen].groupby("graph").alpha.sum().mean())
    close(row.element_O_share_uniform, having.groupby("graph").oxygen.mean().mean())


def test_frames_list_each_graphs_nodes_in_file_order(molecules_run):
    attention = molecules_run.attention()
    frame = attention.readout_frame()
    assert list(frame) == ["graph", "head", "node", "alpha", "graph_name", "smiles"]
    close(frame.groupby(["graph", "head"]).alpha.sum(), 1)
    assert list(frame.query("graph == 1 and head == 2").node[:3]) == ["C1", "N2", "C3"]
    own = attention.to_frame().query("graph == 1").drop(columns="graph").reset_index(drop=True)
    assert own.equals(attention.graphs[1].to_frame().drop(columns="graph"))
    with pytest.raises(GatvizError, match="have the name 'C1'"):
        attention.graph.find("C1")


@given(st.integers(0, 439), st.integers(1, 99))
def test_a_molecule_gives_the_same_alone_in_a_batch_and_in_any_atom_order(
    molecules_run, item, seed
):
    mol = Chem.MolFromSmiles(molecules_run.graph.smiles[item])
    (shuffled,) = Chem.MolToRandomSmilesVect(mol, 1, seed)
    alone, inside = molecules_run.predict(shuffled), molecules_run.attention().graphs[item]
    close(alone.outputs, inside.outputs)
    close(np.sort(alone.readout.alpha, axis=0), np.sort(inside.readout.alpha, axis=0), 1e-4)
    batch = molecules_run.evaluate(within=molecules_run.field(np.array([7, item, 3]))).logits
    close(batch[1], molecules_run.evaluate(within=molecules_run.field(np.array([item]))).logits[0])


@pytest.mark.parametrize(
    "text, cause",
    [
        ("C1CC", "not a valid SMILES"),
        ("CC O", "no spaces"),
        ("C[Si]C", "'Si'"),
        ("C" * 501, "500 atoms"),
        ("*" * 2000, "500 atoms"),
        (".".join(["[2H]"] * 900), "500 atoms"),
        ("C(C)(C)(C)(C)C", "valence"),
    ],
)
def test_a_smiles_that_cannot_be_used_gets_its_cause(molecules_run, text, cause):
    with pytest.raises(GatvizError, match=cause):
        molecules_run.predict(text)


@pytest.mark.parametrize("kind", ["gat", "gatv2", "uniform"])
def test_the_export_runs_in_pyg_and_gives_the_same(molecules_run, kind):
    graph = molecules_run.graph.subset(np.arange(30))
    run = gatviz.train(graph, attention=kind, epochs=2)
    peer = PyGSetNetwork(run.spec).eval()
    peer.load_state_dict(pyg_state_dict(run))
    x, edges, edge_attr = (
        torch.tensor(graph.features),
        edge_index(graph),
        torch.tensor(graph.edge_features),
    )
    if kind == "uniform":  # its nodes are given the means of their edges' features
        x = torch.cat([x, scatter(edge_attr, edges[1], dim_size=len(x), reduce="mean")], dim=1)
    inputs = x, edges, edge_attr
    close(peer(*inputs, torch.tensor(graph.members)).detach(), run.evaluate().logits)


def test_a_uniform_read_out_head_equals_one_whose_vector_is_zero(molecules_run):
    weights = {name: weight.copy() for name, weight in molecules_run.weights.items()}
    weights["pool.a"][2] = 0
    by_hand = replace(molecules_run, weights=weights)
    close(
        intervene(molecules_run, Intervention(uniform=frozenset({(2, 2)}))).outputs, by_hand.outputs
    )
    row = gatviz.head_report(molecules_run).query("layer == 'readout' and head == 2")
    close(row.change_if_uniform, by_hand.test_score - molecules_run.test_score)


def test_a_molecule_is_drawn_with_letters_bonds_and_halos(molecules_run):
    named = {each.name: each for each in gatviz.draw(molecules_run, heads=1, graph="Caffeine").data}
    assert len(named["letters"].text) == 4 + 2  # its nitrogens and oxygens
    assert np.isnan(named["bonds"].x).sum() == 15 + 4  # and four double bonds
    areas = np.square(named["halos"].marker.size)
    close(areas / areas.sum(), molecules_run.predict(CAFFEINE).readout.alpha[:, 1], 1e-4)


def test_a_saved_set_opens_and_draws_without_rdkit(molecules_run, tmp_path, monkeypatch):
    molecules_run.save(tmp_path / "m.gatviz")
    monkeypatch.setitem(sys.modules, "rdkit", None)
    run = gatviz.load_run(tmp_path / "m.gatviz")
    assert gatviz.draw(run, graph=1).to_json() == gatviz.draw(molecules_run, graph=1).to_json()
    for extension in ("graphml", "html", "csv"):
        gatviz.export_file(run, tmp_path / f"m.{extension}")
        assert "C1" in (tmp_path / f"m.{extension}").read_text("utf-8")
    with pytest.raises(GatvizError, match="pip install rdkit"):
        run.predict(CAFFEINE)


def test_the_command_line_trains_and_sweeps_a_set(cli, write, tmp_path):
    rows = "".join(f"{'C' * size}O,{size / 3}\n" for size in range(1, 21))
    table = write("alcohols.csv", "smiles,size\n" + rows)
    facts = json.loads(cli("train", table, "--epochs", 3, "--json")[1])
    assert (facts["metric"], facts["test_accuracy"], facts["test_score"] > 0) == (
        "rmse",
        None,
        True,
    )
    options = "--seeds", 1, "--epochs", 3, "--workers", 1, "-o", tmp_path, "--json"
    (row,) = json.loads(cli("sweep", table, *options)[1])["results"]
    assert row["test_score"] == pytest.approx(facts["test_score"])


def test_a_set_observed_in_pieces_has_the_same_attention(molecules_run, monkeypatch):
    whole = molecules_run.attention()
    monkeypatch.setattr("gatviz.model.training.passes.NODES_IN_A_PASS", 700)
    pieced = molecules_run.observe()
    close(pieced.outputs, whole.outputs)
    for ours, expected in zip(pieced.softmaxes, whole.softmaxes, strict=True):
        assert np.array_equal(ours.senders, expected.senders)
        close(ours.alpha, expected.alpha)
