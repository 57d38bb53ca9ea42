"""Splits, baselines and twins that do not flatter a model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

import gatviz
from gatviz.analysis.verdicts import model_verdict
from gatviz.core.attention import Attention, readout_layer
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TEST, TRAIN, UNUSED, VALIDATION
from gatviz.core.splits import set_split, strata_of, stratified_split
from gatviz.model.probing.worked import work_out
from tests.support import close

PARTS = (TRAIN, VALIDATION, TEST)


@given(st.integers(3, 12), st.integers(30, 200), st.integers(0, 999))
def test_every_part_gets_a_rare_class_and_copies_stay_together(actives, inactives, seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation([1] * actives + [0] * inactives + [-1])
    copies = rng.permutation(np.repeat(np.arange(len(labels)), rng.integers(1, 4, len(labels))))
    split = set_split(labels[copies], copies)
    assert pd.Series(split).groupby(copies).nunique().max() == 1
    assert set(split[labels[copies] == 1]) == set(split[labels[copies] == 0]) == set(PARTS)
    assert set(split[labels[copies] == -1]) == {UNUSED}
    assert 0.65 < (split == TRAIN).mean() < 0.9


def test_each_rare_label_and_each_band_of_a_number_reaches_the_test_set():
    values = np.zeros((200, 3))
    values[:100, 0] = values[5:9, 1] = values[150:153, 2] = 1
    split = set_split(strata_of("labels", np.empty(0), values), np.arange(200))
    assert values[split == TEST].any(axis=0).all()
    split = set_split(strata_of("number", np.empty(0), np.arange(200.0)[:, None]), np.arange(200))
    assert np.bincount(np.flatnonzero(split == TEST) // 20).tolist() == [2] * 10


def test_one_molecule_written_two_ways_is_never_on_both_sides(write):
    chains = ["C" * length for length in range(2, 32)]
    rows = [f"{chain}O,{len(chain) % 2}\nO{chain},{len(chain) % 2}" for chain in chains]
    split = gatviz.load_graph(write("m.csv", "\n".join(["smiles,y", *rows]))).split
    assert (split[::2] == split[1::2]).all()
    assert set(split) == set(PARTS)


def test_bbbp_is_split_by_scaffold_and_says_so(datasets):
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    run = gatviz.train(gatviz.load_graph("bbbp"), epochs=0)
    frame = run.prediction_frame()
    assert frame.groupby(frame.smiles.map(MurckoScaffoldSmiles)).split.nunique().max() == 1
    assert run.metric == "roc_auc"
    assert "(scaffold split; guessing gives 0.500," in run.describe_score()


def ring_with(labels, **details):
    size = len(labels)
    return build_graph(
        "ring",
        [f"n{at}" for at in range(size)],
        [(at, (at + 1) % size) for at in range(size)],
        features=np.random.default_rng(0).normal(size=(size, 3)),
        labels=labels,
        **{"class_names": ("no", "yes"), "split": np.arange(size) % 3 + 1} | details,
    )


def test_lopsided_classes_are_judged_by_roc_auc_beside_what_guessing_gives():
    run = gatviz.train(ring_with([0, 0, 0, 0, 1] * 12), epochs=5)
    test = run.prediction_frame().query("split == 'test'")
    yes, no = (test[test.measured == name].probability_yes.to_numpy() for name in ("yes", "no"))
    assert (run.metric, run.baseline_score) == ("roc_auc", 0.5)
    close(run.test_score, (yes[:, None] > no).mean())
    close(run.test_accuracy, (test.measured == test.predicted).mean())
    assert run.describe_score() == (
        f"test ROC AUC {run.test_score:.3f}, accuracy {run.test_accuracy:.1%}"
        " (given split; guessing gives 0.500, 80.0%)"
    )
    assert gatviz.plot(run, "training").layout.yaxis2.title.text == "ROC AUC"
    even = gatviz.train(ring_with([0, 0, 0, 1, 1] * 12), epochs=1)
    assert (even.metric, even.baseline_score) == ("accuracy", 0.6)


def with_values(task, values, names):
    blank = [-1] * len(values)
    return ring_with(blank, class_names=(), task=task, values=values, target_names=names)


def test_a_numbers_baseline_is_the_training_mean():
    values = np.array([[1.0], [9], [0], [3], [9], [6]])  # training 1 and 3; test 0 and 6
    run = gatviz.train(with_values("number", values, ("y",)), epochs=1)
    close(run.baseline_score, np.sqrt((2**2 + 4**2) / 2))
    frame = run.prediction_frame()
    assert list(frame) == ["id", "name", "split", "measured", "predicted"]
    test = frame[frame.split == "test"]
    close(run.test_score, np.sqrt(((test.measured - test.predicted) ** 2).mean()))


@pytest.mark.parametrize("readout", [False, True])
def test_each_label_has_a_score_and_an_unscorable_one_is_named(readout):
    values = np.column_stack([np.arange(30) % 2, np.arange(30) == 0, np.arange(30) % 5 == 0]) * 1.0
    run = gatviz.train(with_values("labels", values, ("a", "b", "c")), epochs=3, readout=readout)
    scores = run.label_scores
    assert np.isnan(scores["b"])
    close(run.test_score, (scores["a"] + scores["c"]) / 2)
    assert "over 2 of 3 labels: the test set lacks a yes or a no for 'b'" in run.describe_score()
    alone = run.for_label(2)
    close(alone.outputs[:, 0], run.prediction_frame().predicted_c)
    close(alone.attention(0).outputs[:, 0], run.attention(0).outputs[:, 2])
    close(alone.test_score, scores["c"])
    assert run.task.say_output(np.array([0.1, 0.3, 0.2])) == "no to all (nearest is b, 30%)"


def test_the_uniform_twin_learns_a_class_that_only_edge_values_tell():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=200)
    receivers = np.repeat(np.arange(200), 4)
    senders = (receivers + np.tile([1, 7, 19, 43], 200)) % 200
    graph = build_graph(
        "edges decide",
        list(map(str, range(200))),
        np.column_stack([senders, receivers]),
        directed=True,
        features=np.ones((200, 1)),
        labels=labels,
        class_names="ab",
        split=stratified_split(labels),
        edge_features=(2 * labels[receivers] - 1 + rng.normal(0, 0.2, 800))[:, None],
        edge_feature_names=("value",),
    )
    settings = {"attention": "uniform", "residual": True, "epochs": 60}
    twin = gatviz.train(graph, **settings)
    assert twin.test_accuracy == 1
    assert gatviz.train(graph, edge_features=False, **settings).test_accuracy < 0.7
    worked = work_out(twin, 5, 0, 0)
    close(worked.output, worked.model_output)


def test_every_table_of_a_set_names_its_graphs(molecules_run, tmp_path):
    attention = molecules_run.attention()
    gatviz.export_file(molecules_run, tmp_path / "all.csv")
    gatviz.export_file(molecules_run, tmp_path / "predictions.csv", predictions=True)
    caffeine = molecules_run.graph.find_graph("Caffeine")
    expected = {("Caffeine", molecules_run.graph.smiles[caffeine])}
    for frame in (
        attention.to_frame(),
        attention.readout_frame(),
        pd.read_csv(tmp_path / "all.csv"),
    ):
        rows = frame[frame.graph == caffeine]
        assert set(zip(rows.graph_name, rows.smiles, strict=True)) == expected
    row = pd.read_csv(tmp_path / "predictions.csv").iloc[caffeine]
    assert {(row["name"], row.smiles)} == expected
    assert (row.measured, row.predicted) == ("no acid group", attention.graphs[caffeine].prediction)


@pytest.fixture(scope="module")
def mutagenicity():
    from tests.support import shared

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GATVIZ_DATA", str(shared("data")))
        return gatviz.load_graph("mutagenicity")


def test_the_headline_does_not_pool_two_known_groups(mutagenicity):
    graph = mutagenicity
    weights = np.where(graph.right_nodes == 1, 1000.0, 1.0)
    alpha = weights / np.bincount(graph.members, weights)[graph.members]
    attention = Attention(graph, (), readout=readout_layer(graph, alpha[:, None]))
    assert "follows the NO₂ atoms (99%)" in model_verdict(attention)
    (row,) = gatviz.head_report(attention).to_dict("records")
    assert row["NH₂_atoms_share"] < row["NH₂_atoms_share_uniform"]


def test_a_stored_molecule_and_the_same_one_typed_get_one_answer(mutagenicity):
    graph = mutagenicity.subset(np.arange(300, 500))
    run = gatviz.train(graph, epochs=2)
    close(run.predict("Cc1cccc2cccnc12").outputs[0], run.outputs[100])
    for at, smiles in enumerate(graph.smiles):
        shuffled = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 1, at + 1)[0]
        close(run.predict(shuffled).outputs[0], run.outputs[at], 1e-4)


STEREO = ["C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O", "CC(N)C(=O)O", "C/C=C/CO", "C/C=C\\CO", "CC=CCO"]


@pytest.fixture(scope="module")
def stereo_run(tmp_path_factory):
    rows = [f"{text},{at + 0.5},train" for at, text in enumerate(STEREO)]
    (path := tmp_path_factory.mktemp("stereo") / "m.csv").write_text(
        "\n".join(["smiles,y,split", *rows])
    )
    return gatviz.train(gatviz.load_graph(path), epochs=60, dropout=0.0, learning_rate=0.02)


def test_mirror_images_can_be_told_apart(stereo_run):
    close(stereo_run.predictions, np.arange(6) + 0.5, 0.2)
    graph = stereo_run.graph
    centre = graph.features[graph.starts[:3] + 1][:, -2:]
    assert graph.feature_names[-2:] == ("R centre", "S centre")
    assert centre.tolist() == [[0, 1], [1, 0], [0, 0]]  # L-alanine is S


@given(st.integers(0, 5), st.integers(1, 999))
def test_stereochemistry_does_not_depend_on_how_it_is_written(stereo_run, at, seed):
    (shuffled,) = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(STEREO[at]), 1, seed)
    close(stereo_run.predict(shuffled).prediction, stereo_run.predictions[at], 1e-4)


def test_an_sdfs_wedges_give_the_same_stereochemistry(stereo_run, write):
    blocks = (Chem.MolToMolBlock(Chem.MolFromSmiles(text)) for text in STEREO)
    text = "".join(f"{block}> <y>\n{at}.5\n\n$$$$\n" for at, block in enumerate(blocks))
    graph = gatviz.load_graph(write("m.sdf", text))
    close(replace(stereo_run, graph=graph).predictions, stereo_run.predictions, 1e-4)


def test_stereochemistry_that_training_never_met_changes_nothing(molecules_run):
    assert not molecules_run.graph.features[:, -2:].any()
    left, right, flat = (molecules_run.predict(text).outputs for text in STEREO[:3])
    close(left, flat)
    close(right, flat)
