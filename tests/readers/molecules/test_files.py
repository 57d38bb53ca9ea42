"""Molecules from tables and from SDF."""

import io

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import gatviz
from tests.readers.support import read
from tests.support import close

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
    bonds = phenol.positions[phenol.senders] - phenol.positions[phenol.receivers]
    close(np.linalg.norm(bonds, axis=1), 1, 0.01)
    assert not any(note.is_doubt for note in graph.notes)


def test_a_bad_row_is_skipped_and_named_by_its_line(write):
    text = f"smiles,y\nCCO,1\n\nC1CC,0\nCC,0\n{'C' * 501},1\n,1\nCCN,1\n"
    graph = gatviz.load_graph(write("m.csv", text))
    assert (graph.smiles, graph.labels.tolist()) == (("CCO", "CC", "CCN"), [1, 0, 1])
    assert "on line 4, 6, 7. The first is line 4: it is not a valid SMILES" in graph.notes[0]
    first, rest = sdf().split("$$$$\n", 1)
    broken = gatviz.load_graph(write("m.sdf", f"{first}$$$$\njunk\n$$$$\n{rest}"))
    assert broken.num_graphs == 4
    assert broken.notes[0].arguments["lines"] == str(first.count("\n") + 2)


def test_an_sdf_keeps_its_own_atoms_and_the_field_after_a_padded_blank():
    def record(text, value):
        block = Chem.MolToMolBlock(Chem.MolFromSmiles(text))
        written = Chem.CanonSmiles(text)
        return f"{block}> <note>\n  \n> <logS>\n{value}\n\n> <SMILES>\n{written}\n\n$$$$\n"

    graph = read(record("OCC", 0.5) + record("NCC", 1.5), "m.sdf")
    assert (graph.ids[:3], graph.values[:, 0].tolist()) == (("0/O1", "0/C2", "0/C3"), [0.5, 1.5])
