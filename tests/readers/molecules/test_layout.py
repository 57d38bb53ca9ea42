"""Molecules are found in a table by their values, wherever they stand."""

import zipfile

import pytest

import gatviz
from gatviz import GatvizError
from tests.readers.support import SMILES, VALUES, cycle, doubts, read
from tests.support import close

ROWS = [f"{text},{value}" for text, value in zip(SMILES, VALUES, strict=True)]
FORMS = {
    "another header.csv": ["compound,logS", *ROWS],
    "no header.csv": ROWS,
    "title, no header.csv": ["Solubility of March", "", *ROWS],
    "title and header.csv": ["Solubility of March", "mol,logS", *ROWS],
    "hash.csv": ["#smiles,logS", *ROWS],
    "numpy.csv": ["# smiles,logS", *ROWS],
    "ids.smi": [row.replace(",", f" X-{at} ") for at, row in enumerate(ROWS)],
    "value first.tsv": ["\t".join(row.split(",")[::-1]) for row in ROWS],
    "ends.csv": ["Source,Target,structure,pKi", *(f"ours,kinase,{row}" for row in ROWS)],
}


@pytest.mark.parametrize("name", FORMS)
def test_molecules_are_found_whatever_their_header(name):
    graph = read("\n".join(FORMS[name]), name)
    assert (graph.smiles, graph.task, doubts(graph)) == (tuple(SMILES), "number", "")
    close(graph.values[:, 0], VALUES)


def test_an_unreadable_first_molecule_is_not_taken_for_a_header():
    graph = read("\n".join(["unknown,3.5", *ROWS]))
    assert graph.num_graphs == 20
    assert "on line 1" in doubts(graph)


def test_a_row_of_units_does_not_hide_the_header():
    assert read("\n".join(["Structure,IC50", ",nM", *ROWS])).target_names == ("IC50",)


def test_a_zipped_table_and_a_cxsmiles(write):
    with zipfile.ZipFile(path := write("m.zip", b""), "w") as archive:
        archive.writestr("README.txt", "Measured in March.")
        archive.writestr("data/m.smi", "smiles y\nCCO 0.5\nC[C@H](N)O |&1:1,r| 1.5\nCCN 2.5\n")
    close(gatviz.load_graph(path).values[:, 0], [0.5, 1.5, 2.5])


def test_a_name_with_a_space_never_shifts_a_value():
    with pytest.raises(GatvizError, match="line 2: rows differ in length"):
        read("CCO ethanol 1.1\nCC(=O)O acetic acid 1.2\nCCN ethylamine 1.3\n", "m.smi")


@pytest.mark.parametrize(
    "text",
    [
        "CO,NO\nNO,CN\nCN,CO\nIN,CO\n",
        "source,target\nCCO,CC=O\nCC=O,CC(=O)O\nCC(=O)O,O=C=O\n",
        "CCO,CC=O\nCC=O,CC(=O)O\nCC(=O)O,O=C=O\n",
    ],
    ids=["countries", "reactions", "reactions without a header"],
)
def test_nodes_whose_names_are_smiles_still_make_one_graph(text):
    graph = read(text)
    assert (graph.predicts_graphs, graph.num_nodes) == (False, 4)


@pytest.mark.parametrize("header", ["solvent,solute,logS", "Solvent SMILES,Solute SMILES,logS"])
def test_of_two_columns_of_smiles_the_more_varied_holds_the_molecules(header):
    rows = map(",".join, zip(cycle("c1ccccc1", "CS(C)=O"), ROWS, strict=True))
    assert read("\n".join([header, *rows])).smiles == tuple(SMILES)
