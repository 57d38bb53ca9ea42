"""Which column is the target, and what its values come to mean."""

import numpy as np
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.readers.columns.target_rules import GRAPH_RULES, NODE_RULES
from tests.readers.support import VALUES, cycle, doubts, read, table, with_nodes
from tests.support import ROOT, close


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


def test_a_few_whole_measurements_are_a_number():
    graph = read("smiles,melts\nCCO,159\nCCN,192\nCCC,85\nCCCl,134\nCCBr,154\nCCF,130\n")
    assert graph.task == "number"


def test_active_and_inactive_are_yes_and_no():
    graph = read(table(herg=cycle("Active", "inactive", ""), ames=cycle("negative", "positive")))
    close(graph.values[:3], [[1, 0], [0, 1], [np.nan, 0]])
    assert read(table(herg=cycle(0, 1, 1), ames=["#DIV/0!", *cycle(0, 1)[1:]])).task == "labels"
    with pytest.raises(GatvizError, match="equally good: 'herg', 'ames'"):
        read(table(herg=cycle(0, 1, 1), ames=["about 1", *cycle(0, 1)[1:]]))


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


def test_the_manual_prints_the_rules():
    manual = " ".join((ROOT / "docs" / "graphs.md").read_text("utf-8").split())
    for rules in (GRAPH_RULES, NODE_RULES):
        assert " ".join(f"{at}. {rule.text}." for at, rule in enumerate(rules, 1)) in manual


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
