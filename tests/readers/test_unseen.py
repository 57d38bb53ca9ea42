"""A model on a graph that it never saw."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

import gatviz
from gatviz import GatvizError
from gatviz.datasets.loading import read_unseen
from tests.support import ROOT, close

RNG = np.random.default_rng(0)
NODES = pd.DataFrame(
    {
        "id": [f"n{at}" for at in range(40)],
        "age": RNG.normal(40, 12, 40).round(1),
        "town": ["Oslo"] * 5 + list(RNG.choice(["Oslo", "Bern", "Lima"], 35)),
        "member": [1] * 5 + list(RNG.integers(2, size=35)),
        "class": list("aaaab") + list(RNG.choice(["a", "b", "c"], 35)),
    }
)
NODES.loc[1, "age"] = np.nan
# The first five are apart from the rest, with a self-loop, a repeated edge and an isolated node.
SMALL = [(0, 1, 2.0), (0, 1, 4.0), (2, 1, 7.0), (1, 3, 1.5), (3, 3, 1.0)]
LARGE = [(at, 5 + at * 7 % 35, at / 3) for at in range(5, 40)]
EDGES = pd.DataFrame(
    [(f"n{a}", f"n{b}", km, "rail" if b < 20 else "road") for a, b, km in SMALL + LARGE],
    columns=["source", "target", "km", "by"],
)


@pytest.fixture
def files(write):
    def both(nodes, edges, name="new"):
        tables = {f"{name}-edges.csv": edges, f"{name}-nodes.csv": nodes}
        return [write(file, table.to_csv(index=False)) for file, table in tables.items()]

    return both


@pytest.fixture
def run(files):
    return gatviz.train(gatviz.load_graph(*files(NODES, EDGES, "old")), epochs=20)


@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize("has_classes", [False, True])
def test_a_part_of_the_training_graph_alone_gets_the_same_answers(
    run, files, is_loaded, has_classes
):
    """Alone, it has other means, constant columns, fewer categories and another column order."""
    columns = ["id", "member", "town", "age", "class"][: 4 + has_classes]
    nodes = NODES[columns][:5].rename(columns={"age": "AGE"}).replace("Oslo", "OSLO")
    source = files(nodes, EDGES[:5])
    if is_loaded:
        source = [gatviz.load_graph(*source, label="class" if has_classes else "communities")]
    attention = run.predict(*source)
    close(attention.outputs, run.outputs[:5])
    measured = attention.prediction_frame().measured
    assert measured.dropna().tolist() == (list("aaaab") if has_classes else [])


def test_missing_columns_are_named(run, files):
    with pytest.raises(GatvizError, match=r"lacks 2 columns .* 'age', 'town'"):
        run.predict(*files(NODES[["id", "member"]], EDGES))
    with pytest.raises(GatvizError, match=r"lacks 1 column .* 'km'"):
        run.predict(*files(NODES, EDGES.drop(columns="km")))
    with pytest.raises(GatvizError, match="needs numbers in the column 'age'"):
        run.predict(*files(NODES.assign(age="old"), EDGES))


def test_new_categories_and_classes_are_noted(run, files):
    graph = run.predict(*files(NODES.replace({"Lima": "Rome", "c": "z"}), EDGES)).graph
    assert "no feature for 'Rome' in 'town'" in " ".join(graph.notes)
    assert "cannot predict 'z'" in " ".join(graph.notes)


def test_a_moved_run_is_saved_and_says_where_each_score_is_from(run, files, tmp_path):
    run.on_unseen(read_unseen(files(NODES, EDGES))).save(tmp_path / "moved.gatviz")
    right = (run.predictions == run.graph.labels).mean()
    assert gatviz.load_run(tmp_path / "moved.gatviz").describe_score() == (
        f"accuracy {right:.1%} on this graph; on old: {run.describe_score()}"
    )


def test_structural_features_keep_the_training_graphs_scale():
    star = nx.star_graph(4)
    whole = nx.disjoint_union(star, nx.karate_club_graph())
    run = gatviz.train(gatviz.load_graph(whole, features="structural", edge_features="none"))
    close(run.predict(star).outputs, run.outputs[:5], tolerance=1e-4)


def test_a_matrix_of_features_must_be_as_wide():
    edges = torch.tensor([[0, 1, 2], [1, 2, 0]])
    x = torch.rand(12, 3, generator=torch.Generator().manual_seed(0))
    run = gatviz.train(gatviz.load_graph(Data(x, edges, y=torch.arange(12) % 2)), epochs=3)
    close(run.predict(Data(x[:3], edges)).outputs, run.outputs[:3])
    with pytest.raises(GatvizError, match="matrix of 3 features"):
        run.predict(Data(x[:3, :2], edges))


def test_a_model_of_particular_nodes_refuses_other_graphs():
    run = gatviz.train(gatviz.load_graph("karate"), epochs=1)
    with pytest.raises(GatvizError, match="learned the very nodes of karate"):
        run.predict(nx.path_graph(34))


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_sentence_is_read_with_the_training_vocabulary(write, is_loaded):
    path = ROOT / "scripts/examples/english.conllu"
    run = gatviz.train(gatviz.load_graph(path), epochs=10)
    last = write("last.conllu", path.read_text("utf-8").split("\n\n")[11])
    attention = run.predict(gatviz.load_graph(last) if is_loaded else last)
    close(attention.outputs, run.attention().graphs[11].outputs)
    assert attention.graph.has_target.all()


def test_a_file_of_molecules_needs_no_targets(molecules_run, write):
    attention = molecules_run.predict(write("new.csv", "name,smiles\nb,CC(=O)O\nc,C\n"))
    assert attention.graphs["b"].prediction == "has acid group"
    close(attention.outputs[0], molecules_run.attention().graphs["Acetic acid"].outputs[0])
    close(molecules_run.predict(molecules_run.graph).outputs, molecules_run.outputs)
