"""Molecules, sets of graphs, numeric targets and edge columns."""

import io
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from rdkit import Chem
from torch_geometric.data import Batch, Data
from torch_geometric.utils import from_smiles

import gatviz
from gatviz import GatvizError
from gatviz.core.graph_parts import TEST, TRAIN
from tests.support import close, shared

ROWS = [
    ("Ethanol", "CCO", 1.1),
    ("Methane", "C", -0.9),
    ("Phenol", "c1ccccc1O", 0.0),
    ("Salt", "[Na+].[Cl-]", 0.8),
]
TABLE = pd.DataFrame(ROWS, columns=["name", "smiles", "solubility"])


def sdf():
    return "".join(
        f"{name}{Chem.MolToMolBlock(Chem.AddHs(Chem.MolFromSmiles(text)))}>"
        f" <solubility>\n{value}\n\n$$$$\n"
        for name, text, value in ROWS
    )


def workbook():
    TABLE.to_excel(buffer := io.BytesIO(), index=False, startrow=2)
    return buffer.getvalue()


FORMS = {
    "clean.csv": lambda: TABLE.to_csv(index=False),
    "german.csv": lambda: (
        "Messreihe 3\n\n"
        + TABLE.rename(columns=str.upper).to_csv(index=False, sep=";", decimal=",")
    ),
    "numbered.tsv": lambda: TABLE.rename(columns={"smiles": "Canonical SMILES"}).to_csv(sep="\t"),
    "book.xlsx": workbook,
    "library.sdf": sdf,
    "list.smi": lambda: TABLE[["smiles", "name", "solubility"]].to_csv(index=False, sep=" "),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_molecules(write, name):
    graph = gatviz.load_graph(write(name, FORMS[name]()))
    assert (graph.num_graphs, graph.num_nodes, graph.num_links, graph.task) == (4, 13, 9, "number")
    assert graph.graph_names == tuple(TABLE.name)
    close(graph.values[:, 0], TABLE.solubility)
    phenol = graph.subset(np.array([2]))
    assert phenol.ids == ("C1", "C2", "C3", "C4", "C5", "C6", "O7")
    assert np.bincount(phenol.bonds).tolist() == [2, 0, 0, 12]
    close(
        np.hypot(*(phenol.positions[phenol.senders] - phenol.positions[phenol.receivers]).T),
        1,
        0.01,
    )
    assert not any(note.is_doubt for note in graph.notes)


def test_a_bad_row_is_skipped_and_named_by_its_line(write):
    text = f"smiles,y\nCCO,1\n\nC1CC,0\nCC,0\n{'C' * 501},1\n,1\nCCN,1\n"
    graph = gatviz.load_graph(write("m.csv", text))
    assert (graph.smiles, graph.labels.tolist()) == (("CCO", "CC", "CCN"), [1, 0, 1])
    assert "on line 4, 6, 7. The first is line 4: it is not a valid SMILES" in graph.notes[0]
    first, rest = sdf().split("$$$$\n", 1)
    broken = gatviz.load_graph(write("m.sdf", f"{first}$$$$\njunk\n$$$$\n{rest}"))
    assert (broken.num_graphs, broken.notes[0].arguments["lines"]) == (
        4,
        str(first.count("\n") + 2),
    )


def test_the_target_is_never_chosen_or_replaced_in_silence(write):
    two = write("two.csv", "smiles,logp,mass\nCCO,0.5,46.1\nCC,1.5,30.1\n")
    with pytest.raises(GatvizError, match="equally good: 'logp', 'mass'"):
        gatviz.load_graph(two)
    assert gatviz.load_graph(two, label="LogP").values[:, 0].tolist() == [0.5, 1.5]
    with pytest.raises(GatvizError, match="must each be yes/no"):
        gatviz.load_graph(two, label="logp,mass")
    with pytest.raises(GatvizError, match="no column of targets"):
        gatviz.load_graph(write("none.csv", "smiles\nCCO\nCC\n"))
    panel = gatviz.load_graph(
        write("tox.csv", "a,b,mol_id,smiles\n1,,T1,CCO\n0,yes,T2,CC\n,no,T3,CN\n")
    )
    assert (panel.task, panel.target_names, panel.graph_names[0]) == ("labels", ("a", "b"), "T1")
    close(panel.values, [[1, np.nan], [0, 1], [np.nan, 0]])


def test_a_numeric_node_target_stays_a_number(write):
    edges = write("e.csv", "source,target\na,b\nb,c\n")
    nodes = write("n.csv", "id,size,y\na,1,0.5\nb,2,\nc,3,7.25\n")
    graph = gatviz.load_graph(edges, nodes)
    assert (graph.task, graph.feature_names) == ("number", ("size",))
    close(graph.values[:, 0], [0.5, np.nan, 7.25])
    assert gatviz.load_graph(edges, nodes, label="size").num_classes == 3
    assert gatviz.load_graph(edges, nodes, label="size", task="number").values[2] == 3


def test_edge_columns_become_edge_features(write):
    path = write(
        "e.csv", "source,target,weight,kind,type\na,b,1,road,directed\nb,c,3,rail,undirected\n"
    )
    graph = gatviz.load_graph(path)
    assert graph.edge_feature_names == ("weight", "kind = rail", "kind = road")
    close(graph.edge_features, [[-1, 0, 1], [1, 1, 0], [1, 1, 0]])  # a → b, c → b, b → c
    assert gatviz.load_graph(path, edge_features="weight").num_edge_features == 1
    assert gatviz.load_graph(path, weight="none").num_edge_features == 2
    assert gatviz.load_graph(path, edge_features="none").num_edge_features == 0
    data = Data(
        edge_index=torch.tensor([[1, 0], [0, 1]]), edge_attr=torch.tensor([5.0, 7.0]), num_nodes=2
    )
    close(gatviz.load_graph(data).edge_features, [[5], [7]])


TU = {
    "A": "1, 2\n2, 1\n3, 4\n4, 3\n4, 5\n5, 4\n",
    "graph_indicator": "1\n1\n2\n2\n2\n",
    "graph_labels": "-1\n1\n",
    "node_labels": "0\n1\n2\n1\n0\n",
    "edge_labels": "0\n0\n1\n1\n0\n0\n",
}


def test_the_tu_format_as_a_folder_and_a_zip(tmp_path):
    (folder := tmp_path / "TOY").mkdir()
    with zipfile.ZipFile(tmp_path / "TOY.zip", "w") as archive:
        for part, text in TU.items():
            (folder / f"TOY_{part}.txt").write_text(text)
            archive.writestr(f"TOY/TOY_{part}.txt", text)
    for graph in map(gatviz.load_graph, (folder, tmp_path / "TOY.zip")):
        assert (graph.name, graph.num_links, graph.class_names) == ("TOY", 3, ("-1", "1"))
        assert graph.members.tolist() == [0, 0, 1, 1, 1]
        close(graph.features, np.eye(3)[[0, 1, 2, 1, 0]])
        close(graph.edge_features[:, 1], [0, 0, 1, 1, 0, 0])
    (folder / "TOY_node_labels.txt").write_text("0\n1\n")
    with pytest.raises(GatvizError, match="2 lines for 5 nodes"):
        gatviz.load_graph(folder)


def test_lists_of_networkx_graphs_and_pyg_data():
    graphs = [nx.cycle_graph(4), nx.path_graph("ab"), nx.star_graph(2)]
    for graph, name, label in zip(graphs, ("ring", "pair", "star"), "xyy", strict=True):
        graph.graph.update(name=name, label=label)
    loaded = gatviz.load_graph(graphs)
    assert (loaded.graph_names, loaded.labels.tolist()) == (("ring", "pair", "star"), [0, 1, 1])
    assert gatviz.train(loaded, epochs=1).attention().graphs["pair"].graph.ids == ("a", "b")
    data = [from_smiles(text).update({"y": torch.tensor([[value]])}) for _, text, value in ROWS]
    for source in (data, Batch.from_data_list(data)):
        loaded = gatviz.load_graph(source)
        assert (loaded.task, loaded.num_features, loaded.num_edge_features) == ("number", 9, 3)
        assert loaded.subset(np.array([0])).ids == ("C1", "C2", "O3")
    data[0].smiles = "CCCO"
    assert gatviz.load_graph(data).bonds is None
    assert "Not drawn as molecules" in " ".join(gatviz.load_graph(data).notes)


def test_no_scaffold_is_in_both_training_and_test():
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    graph = gatviz.load_graph("molecules", split="scaffold")
    train, test = (
        {MurckoScaffoldSmiles(graph.smiles[at]) for at in graph.examples_in(part)}
        for part in (TRAIN, TEST)
    )
    assert test
    assert not train & test
    assert 0.75 < len(graph.examples_in(TRAIN)) / graph.num_graphs <= 0.8


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("mutagenicity", (4337, 131_488, 133_447)),
        ("esol", (1128, 14_991, 15_428)),
        ("bbbp", (2039, 49_068, 52_921)),
    ],
)
def test_the_published_sets_have_their_published_counts(datasets, name, counts):
    graph = gatviz.load_graph(name)
    assert (graph.num_graphs, graph.num_nodes, graph.num_links) == counts
    if name == "mutagenicity":
        assert (graph.labels == graph.class_names.index("mutagen")).sum() == 2401
        for group, elements in enumerate(("NO", "NH"), 1):
            kinds = graph.kinds[graph.right_nodes == group]
            assert {graph.kind_names[kind] for kind in kinds} == set(elements)
    if name == "esol":  # its file also has a near copy of the answer, which must not be the target
        close(gatviz.load_graph(shared("data", "delaney-processed.csv")).values, graph.values)
