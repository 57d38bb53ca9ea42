"""A column's meaning comes from its values: molecules, targets, splits and repeated edges."""

import io
import itertools
import zipfile

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from torch_geometric.data import Data

import gatviz
from gatviz import GatvizError
from gatviz.core.graph_parts import TEST, TRAIN, VALIDATION
from gatviz.datasets.loading import read_uploads
from gatviz.readers.columns.target_rules import GRAPH_RULES, NODE_RULES
from gatviz.readers.raw import Choices
from tests.support import ROOT, close, shared

SMILES = [f"{'C' * length}{group}" for length in range(2, 7) for group in ("O", "N", "Cl", "C#N")]
VALUES = [round(4 + at * 0.37 % 3, 2) for at in range(20)]
RING = "source,target\n" + "".join(f"n{at},n{(at + 1) % 20}\n" for at in range(20))


def cycle(*values):
    return list(itertools.islice(itertools.cycle(values), 20))


def table(**columns):
    return pd.DataFrame({"smiles": SMILES, **columns}).to_csv(index=False)


def read(text, name="m.csv", **choices):
    return read_uploads([(name, text.encode())], Choices(**choices)).graph


def with_nodes(**columns):
    nodes = pd.DataFrame({"id": [f"n{at}" for at in range(20)], **columns}).to_csv(index=False)
    return read_uploads([("e.csv", RING.encode()), ("n.csv", nodes.encode())], Choices())


def doubts(graph):
    return " ".join(note for note in graph.notes if note.is_doubt)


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


@pytest.mark.parametrize(
    "others",
    [
        {"CID": [(at * 7919) % 997 + 5 for at in range(20)]},
        {"registry": [900_000 + at * at * 31 for at in range(20)]},
        {"units": cycle("nM"), "bao_label": cycle("cell", "protein"), "confidence": cycle(8, 9)},
        {"target": cycle("kinase A", "kinase B")},
        {"is_test": cycle(0, 0, 0, 1)},
        {"Unnamed: 0": [(at * 7) % 20 for at in range(20)]},
        {"year": list(range(1990, 2010)), "exp_uncertainty": VALUES[::-1]},
        {"fold": cycle(0, 1, 2, 3, 4)},
    ],
    ids=lambda others: next(iter(others)),
)
def test_a_measurement_is_learned_and_not_what_stands_beside_it(others):
    for columns in ({"affinity": VALUES} | others, others | {"affinity": VALUES}):
        graph = read(table(**columns))
        assert (graph.target_names, doubts(graph)) == (("affinity",), "")


@pytest.mark.parametrize(
    "columns",
    [
        {"logP": VALUES, "logS": VALUES[::-1]},
        {"pIC50": VALUES, "toxic": cycle(0, 1)},
        {"logP": VALUES, "ames": cycle("mutagen", "non-mutagen")},
        {"logP": VALUES, "outcome": cycle("dies", "lives")},
        {"MW": VALUES, "taste": cycle("sweet", "bitter", "sour")},
    ],
)
def test_equally_good_targets_are_refused_by_name(columns):
    first, second = columns
    with pytest.raises(GatvizError, match=f"equally good: '{first}', '{second}'"):
        read(table(**columns))
    assert read(table(**columns), label=first).target_names == (first,)


def test_chembls_bounds_are_counted_and_its_units_made_one():
    columns = {
        "Molecular Weight": VALUES[::-1],
        "Standard Relation": cycle("'='", "'='", "'='", "'>'"),
        "Standard Value": VALUES,
        "Standard Units": cycle("nM", "nM", "nM", "uM", "ug.mL-1"),
    }
    graph = read(table(**columns))
    close(graph.values[:, 0], np.multiply(VALUES, cycle(1, 1, 1, 1000, np.nan)))
    assert "5 values in 'Standard Value' give only a bound" in doubts(graph)
    assert "took 4 values in 'Standard Value' as blank, since 'ug.mL-1'" in doubts(graph)
    close(read(table(**columns), label="Molecular Weight").values[:, 0], VALUES[::-1])
    converted = read(table(**columns, **{"pChEMBL Value": cycle(6.5, 7.25, 8.1, None)}))
    assert (converted.target_names, doubts(converted)) == (("pChEMBL Value",), "")


def test_censored_values_stand_at_their_bound_and_are_counted():
    graph = read(table(IC50=[">10000"] * 7 + ["<= 0.5", "nd", *VALUES[9:]]))
    close(graph.values[:, 0], [10_000] * 7 + [0.5, np.nan, *VALUES[9:]])
    assert "8 values in 'IC50' give only a bound" in doubts(graph)
    assert with_nodes(income=cycle("<=50", ">50")).graph.class_names == ("<=50", ">50")


def test_numbers_as_an_assay_writes_them():
    series = {"series": cycle("A", "B")}
    close(read(table(pIC50=[f"{v} ± 0.1" for v in VALUES], **series)).values[:, 0], VALUES)
    in_units = read(table(IC50=cycle("50 nM", ">2 µM", "7.5nM"), **series))
    close(in_units.values[:3, 0], [50, 2000, 7.5])
    assert read(table(IC50_nM=cycle(1, 10, 100))).task == "number"
    logarithms = read(table(units=cycle("nM", "uM"), **{"pKi value": VALUES}))
    close(logarithms.values[:, 0], VALUES)
    assert read(table(outcome=cycle("Active", "Inactive", "Inconclusive"))).num_classes == 2
    mixed = read(table(standard_type=cycle("IC50", "Ki", "Solubility"), standard_value=VALUES))
    close(mixed.values[:3, 0], [*VALUES[:2], np.nan])


def test_columns_that_only_look_like_an_id_a_split_or_molecules():
    prices = [250_001 + at * at * 977 for at in range(20)]
    assert with_nodes(area=VALUES, target=prices).graph.task == "number"
    assert with_nodes(department=cycle("Dev", "Testing", "Training")).made.label == "department"
    assert with_nodes(area=VALUES, churn=cycle(-1, 1)).made.label == "churn"
    assert read(table(test=cycle("positive", "negative"))).class_names == ("negative", "positive")
    rows = [f"n{at},n{at + 1},{rating}" for at, rating in enumerate(cycle("BBB", "BB", "CCC"))]
    assert read("\n".join(["source,target,rating", *rows])).num_nodes == 21


@pytest.mark.parametrize("header", ["solvent,solute,logS", "Solvent SMILES,Solute SMILES,logS"])
def test_of_two_columns_of_smiles_the_more_varied_holds_the_molecules(header):
    rows = map(",".join, zip(cycle("c1ccccc1", "CS(C)=O"), ROWS, strict=True))
    assert read("\n".join([header, *rows])).smiles == tuple(SMILES)


def test_a_few_whole_measurements_are_a_number():
    graph = read("smiles,melts\nCCO,159\nCCN,192\nCCC,85\nCCCl,134\nCCBr,154\nCCF,130\n")
    assert graph.task == "number"


def test_active_and_inactive_are_yes_and_no():
    graph = read(table(herg=cycle("Active", "inactive", ""), ames=cycle("negative", "positive")))
    close(graph.values[:3], [[1, 0], [0, 1], [np.nan, 0]])
    assert read(table(herg=cycle(0, 1, 1), ames=["#DIV/0!", *cycle(0, 1)[1:]])).task == "labels"
    with pytest.raises(GatvizError, match="equally good: 'herg', 'ames'"):
        read(table(herg=cycle(0, 1, 1), ames=["about 1", *cycle(0, 1)[1:]]))


@pytest.mark.parametrize(
    ("columns", "sizes"),
    [
        ({"split": cycle("", "", "", "test")}, [13, 2, 5]),
        ({"is_test": cycle(False, False, False, True)}, [13, 2, 5]),
        ({"is_train": cycle(1, 1, 1, 0)}, [13, 2, 5]),
        ({"use": cycle("Training set", "TRAIN", "Validation_set", "test data")}, [10, 5, 5]),
        ({"fold": cycle(1, 2, 3, 4)}, [10, 5, 5]),
    ],
    ids=["only test", "is_test", "is_train", "spellings", "folds"],
)
def test_the_files_own_split_is_used(columns, sizes):
    graph = read(table(y=VALUES, **columns))
    assert [len(graph.examples_in(part)) for part in (TRAIN, VALIDATION, TEST)] == sizes
    assert (graph.examples_in(TEST).tolist(), graph.split_kind) == ([3, 7, 11, 15, 19], "given")
    assert read(table(y=VALUES, **columns), split="random").split_kind == "random"


def test_a_test_molecule_that_the_file_also_trains_on_is_pointed_out():
    graph = read("smiles,y,split\nCCO,1.5,train\nCCN,2.5,train\nOCC,1.6,test\nCCC,3.5,test\n")
    assert "1 test molecule in training too" in doubts(graph)


def test_communities_are_the_class_only_when_nothing_else_is():
    assert with_nodes(balance=VALUES, is_fraud=cycle(0, 0, 1)).made.label == "is_fraud"
    assert with_nodes(balance=VALUES, department=cycle(1, 2, 3)).made.label == "department"
    assert with_nodes(balance=VALUES, degree=cycle(1, 2, 3)).made.label == "communities"
    with pytest.raises(GatvizError, match="equally good: 'country', 'is_fraud'"):
        with_nodes(country=cycle("Peru", "Chad"), is_fraud=cycle(0, 0, 1))


def test_a_bag_of_words_is_features_and_not_many_targets():
    words = {f"w{at}": [(node * at // 3) % 2 for node in range(20)] for at in range(1, 16)}
    assert with_nodes(**words, subject=cycle("art", "law", "war")).made.label == "subject"


def test_minus_one_before_other_classes_is_no_class():
    graph = with_nodes(cluster=cycle(-1, 0, 1, 2)).graph
    assert (graph.class_names, graph.labels[:4].tolist()) == (("0", "1", "2"), [-1, 0, 1, 2])


def test_a_blank_yes_no_feature_gets_the_mean():
    graph = with_nodes(**{"class": cycle("a", "b", "c"), "owner": cycle(1, 1, 1, 0, None)}).graph
    close(graph.features[:5, 0], [1, 1, 1, 0, 0.75])


def pyg(y, **more):
    ring = torch.tensor([[at, (at + 1) % 20] for at in range(20)]).T
    return Data(edge_index=ring, y=torch.tensor(y), num_nodes=20, **more)


def test_an_arrays_negative_numbers_and_rare_labels_are_kept():
    graph = gatviz.load_graph(pyg(cycle(-3, -2, 0, 4)))
    assert (graph.task, graph.values[:4, 0].tolist()) == ("number", [-3, -2, 0, 4])
    assert gatviz.load_graph(pyg(cycle(-1, 0, 1))).labels[:3].tolist() == [-1, 0, 1]
    assert gatviz.load_graph(pyg(cycle(-1, 0, 1)), task="number").values[0, 0] == -1
    rare = cycle([0, 0], [0, 0], [1, 0], [0, 1])
    assert gatviz.load_graph(pyg(rare)).values.tolist() == rare
    assert gatviz.load_graph(pyg(rare), task="classes").labels[:4].tolist() == [-1, -1, 0, 1]
    assert gatviz.load_graph(pyg(cycle([1, 0], [0, 1]))).class_names == ("0", "1")


def test_a_whole_graphs_label_is_not_replaced_by_communities():
    with pytest.raises(GatvizError, match="Give a list of graphs"):
        gatviz.load_graph(pyg([1]))
    assert gatviz.load_graph(pyg([1]), label="communities").num_classes > 1


def test_pygs_named_attributes_are_features_or_are_named():
    named = {"height": torch.tensor(VALUES), "girth": torch.tensor(VALUES[::-1])}
    assert gatviz.load_graph(pyg(cycle(0, 1), **named)).feature_names == ("height", "girth")
    with_x = gatviz.load_graph(pyg(cycle(0, 1), x=torch.eye(20), **named))
    assert with_x.num_features == 20
    assert "'height', 'girth'" in " ".join(with_x.notes)


def test_an_sdf_keeps_its_own_atoms_and_the_field_after_a_padded_blank():
    def record(text, value):
        block = Chem.MolToMolBlock(Chem.MolFromSmiles(text))
        written = Chem.CanonSmiles(text)
        return f"{block}> <note>\n  \n> <logS>\n{value}\n\n> <SMILES>\n{written}\n\n$$$$\n"

    graph = read(record("OCC", 0.5) + record("NCC", 1.5), "m.sdf")
    assert (graph.ids[:3], graph.values[:, 0].tolist()) == (("0/O1", "0/C2", "0/C3"), [0.5, 1.5])


def test_a_tu_set_keeps_many_types_and_names_a_ragged_line():
    def load(**more):
        parts = {"A": "1, 2\n2, 1\n", "graph_indicator": "1\n" * 2 + "2\n" * 148} | more
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for part, text in (parts | {"graph_labels": "0\n1\n"}).items():
                archive.writestr(f"T/T_{part}.txt", text)
        return read_uploads([("t.zip", buffer.getvalue())], Choices()).graph

    assert load(node_labels="".join(f"{at % 120}\n" for at in range(150))).num_features == 120
    for odd_line in ("1.5\n", "1.5, 2, 3\n", "1.5, x\n"):
        with pytest.raises(GatvizError, match=r"T_node_attributes\.txt, line 3"):
            load(node_attributes="1.5, 2\n" * 2 + odd_line + "1.5, 2\n" * 147)


WEIGHTED = ["a,b,0.1", "b,a,0.7", "a,b,0.4", "b,c,2", "c,c,9", "c,d,", "d,c,5"]


@given(st.permutations(WEIGHTED), st.booleans())
def test_repeated_edges_get_their_mean_in_any_order_of_rows(rows, directed):
    def weights(lines):
        graph = read("\n".join(["source,target,weight", *lines]), directed=directed)
        pairs = zip(graph.senders, graph.receivers, strict=True)
        ends = [graph.ids[sender] + graph.ids[receiver] for sender, receiver in pairs]
        return pd.DataFrame(
            {"weight": graph.edge_weights, "feature": graph.edge_features[:, 0]}, ends
        )

    found = weights(rows).sort_index()
    assert found.weight.equals(weights(WEIGHTED).sort_index().weight)
    close(found.feature, weights(WEIGHTED).sort_index().feature)
    close(found.weight[["ab", "ba", "dc"]], [0.25, 0.7, 5] if directed else [0.4, 0.4, 5])


def test_a_gexf_edge_without_a_weight_weighs_one():
    edges = '<edge source="a" target="b" weight="6"/><edge source="b" target="c"/>'
    graph = read(f"<gexf><graph><edges>{edges}</edges></graph></gexf>", "g.gexf")
    assert graph.edge_weights.tolist() == [6, 6, 1, 1]


def test_a_cell_that_lists_nodes_is_refused_and_a_name_with_a_comma_is_not():
    with pytest.raises(GatvizError, match="line 2: a cell lists several nodes, 'elm', 'fir'"):
        read('source,target\noak,"elm, fir"\nelm,old ash\nold ash,oak\noak,red yew\n')
    assert read('from,to\n"Ito, A","Roy, B"\n"Roy, B",Plato\nPlato,"Ito, A"\n').num_nodes == 3


def test_the_manual_prints_the_rules():
    manual = " ".join((ROOT / "docs" / "graphs.md").read_text("utf-8").split())
    for rules in (GRAPH_RULES, NODE_RULES):
        assert " ".join(f"{at}. {rule.text}." for at, rule in enumerate(rules, 1)) in manual


# Each file's molecules or nodes, its target, and how many examples have one.
REPORTED = {
    "source_and_target.csv": (24, "pKi", 24),
    "chembl_export.csv": (24, "pChEMBL Value", 24),
    "structure_header.csv": (24, "logS", 24),
    "no_header.csv": (24, "column 2", 24),
    "id_and_value.smi": (24, "column 3", 24),
    "censored_many.csv": (24, "activity", 22),
    "censored_few.csv": (24, "IC50_nM", 24),
    "pubchem_cid.csv": (24, "logD", 24),
    "assay_metadata.csv": (24, "standard_value", 24),
    "protein_as_target.csv": (24, "pIC50", 24),
    "fraud_edges.csv fraud_nodes.csv": (24, "is_fraud", 24),
    "only_test_marked.csv": (24, "label", 24),
    "split_spellings.csv": (24, "label", 24),
    "is_test.csv": (24, "logP", 24),
    "negative_targets.npz": (30, "target", 30),
    "rare_labels.npz": (30, ["target 0", "target 1", "target 2"], 30),
    "active_inactive.csv": (24, ["herg", "ames", "cyp3a4"], 24),
    "padded_blanks.sdf": (8, "logS", 8),
    "smiles_field.sdf": (6, "logP", 6),
    "zipped_table.csv.zip": (24, "logS", 24),
    "hash_header.csv": (24, "logS", 24),
    "cxsmiles.smi": (24, "logS", 24),
    "tu_many_types.zip": (30, "class", 30),
}


@pytest.mark.parametrize("names", REPORTED)
def test_the_reported_tables(names):
    folder = shared("failing-inputs", "tables")
    reading = read_uploads([(n, (folder / n).read_bytes()) for n in names.split()], Choices())
    graph = reading.graph
    with_target = sum(len(graph.examples_in(part)) for part in (TRAIN, VALIDATION, TEST))
    assert (len(graph.split), reading.made.label, with_target) == REPORTED[names]
