"""Files as pandas, R, NumPy, networkx, igraph and Gephi write them."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.core.graph_parts import TEST, TRAIN, VALIDATION

PAIRS = [("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"), ("d", "e"), ("e", "f")]
NUMBERED = [tuple("abcdef".index(end) for end in pair) for pair in PAIRS]
EDGES = "source,target\n" + "".join(f"{u},{v}\n" for u, v in PAIRS)


def links(graph):
    return set(map(frozenset, graph.to_networkx().edges))


def expected(pairs):
    return {frozenset(map(str, pair)) for pair in pairs}


def rows(header, pattern):
    return header + "".join(pattern.format(at + 1, *pair) for at, pair in enumerate(PAIRS))


@pytest.mark.parametrize(
    "text",
    [
        pd.DataFrame(PAIRS, columns=["who", "whom"]).to_csv(),
        pd.DataFrame(PAIRS).to_csv(),
        rows('"","V1","V2"\n', '"{}","{}","{}"\n'),
        rows('"who" "whom"\n', '"{}" "{}" "{}"\n'),
        rows("who,whom,start,end\n", "{1},{2},200{0},201{0}\n"),
        rows("Date,Home,Away\n", "2020-01-0{},{},{}\n"),
        rows("", "{1}\tpp\t{2}\n"),
        rows("source,target,remark\n", '{1},{2},"one\n# two words\nthree; four"\n'),
    ],
    ids=["pandas", "pandas bare", "write.csv", "write.table", "times", "dates", "SIF", "breaks"],
)
def test_the_ends_are_found_among_other_columns(write, text):
    assert links(gatviz.load_graph(write("edges.txt", text))) == expected(PAIRS)


def test_numpy_savetxt(write):
    np.savetxt(text := io.StringIO(), NUMBERED)
    assert links(gatviz.load_graph(write("edges.txt", text.getvalue()))) == expected(NUMBERED)


def test_a_networkx_edge_list_keeps_its_weights(write):
    network = nx.Graph([("a", "b", {"weight": 2.5, "kind": "x y"}), ("b", "c", {"weight": 4})])
    graph = gatviz.load_graph(write("edges.txt", "\n".join(nx.generate_edgelist(network))))
    assert sorted(graph.to_networkx().edges(data="weight")) == [("a", "b", 2.5), ("b", "c", 4)]


def test_a_later_line_with_a_comment_mark_is_a_row_or_is_noted(write):
    graph = gatviz.load_graph(write("edges.csv", EDGES + "% of GDP,a\n# the end\n"))
    assert links(graph) == expected([*PAIRS, ("% of GDP", "a")])
    assert "Skipped 1 comment in edges.csv: '# the end'." in graph.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source\nAnn Lee\nBob Ray\n", "found one column"),
        ("a b c d e f\nb a c d e\nc a b d\nd a b\ne a\n", "rows differ in length"),
    ],
)
def test_other_lists_are_not_taken_for_edges(write, text, message):
    with pytest.raises(GatvizError, match=message):
        gatviz.load_graph(write("list.txt", text))


MATRIX = pd.DataFrame(2.5 * nx.to_numpy_array(nx.DiGraph(PAIRS)), list("abcdef"), list("abcdef"))


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        (MATRIX.to_csv(index=False), PAIRS),
        (MATRIX.to_csv(header=[f"V{at}" for at in range(1, 7)]), PAIRS),
        (MATRIX.to_csv(index=False, header=False), NUMBERED),
    ],
    ids=["labels on top only", "R's column names", "no labels"],
)
def test_a_matrix_with_some_labels_missing(write, text, pairs):
    edges = gatviz.load_graph(write("matrix.csv", text)).to_networkx().edges(data="weight")
    assert sorted(edges) == sorted((str(u), str(v), 2.5) for u, v in pairs)


@pytest.fixture
def with_nodes(write):
    def load(**columns):
        table = pd.DataFrame({"id": list("abcdef"), **columns})
        return gatviz.load_graph(write("e.csv", EDGES), write("n.csv", table.to_csv(index=False)))

    return load


def test_na_is_a_class_only_among_other_two_letter_codes(with_nodes):
    assert with_nodes(group=["red", "blue", "NA"] * 2).labels.tolist() == [1, 0, -1] * 2
    assert with_nodes(group=["EU", "AS", "NA"] * 2).class_names == ("AS", "EU", "NA")


def test_a_class_of_minus_one_is_queried(with_nodes):
    assert "Check this: -1 was taken as a class" in " ".join(with_nodes(group=[0, 1, -1] * 2).notes)


def test_gephis_colours_are_no_features_but_an_h_index_is(with_nodes):
    values = [1, 5, 2, 7, 3, 9]
    graph = with_nodes(group=list("xy") * 3, h_index=values, r=values, g=values, b=values)
    assert graph.feature_names == ("h_index",)
    assert "as drawing style: 'r', 'g', 'b'" in " ".join(graph.notes)


def test_an_npz_in_pygs_and_ogbs_words(tmp_path):
    part = np.arange(6) % 3
    np.savez(
        tmp_path / "g.npz",
        edge_index=np.transpose(NUMBERED),
        edge_weight=np.arange(6.0),
        node_feat=np.eye(6)[:, :2],
        node_label=np.arange(6)[:, None] % 2,
        train_mask=part == 0,
        valid_mask=part == 1,
        test_mask=part == 2,
        node_year=np.arange(6),
    )
    graph = gatviz.load_graph(tmp_path / "g.npz")
    assert (graph.directed, graph.num_features, graph.labels.tolist()) == (True, 2, [0, 1] * 3)
    assert graph.split.tolist() == [TRAIN, VALIDATION, TEST] * 2
    assert graph.to_networkx().edges["2", "3"]["weight"] == 3
    assert "Left out arrays that have no meaning here: 'node_year'." in graph.notes


def test_gml_with_numbers_as_igraph_writes_them(write):
    text = """graph [
      Creator Gephi
      node [ id 0 label "NaN 1e5" age NaN ]
      node [ id 1 label "b" age 3 ]
      edge [ source 0 target 1 weight 5e-01 ]
    ]"""
    edges = gatviz.load_graph(write("g.gml", text)).to_networkx().edges(data="weight")
    assert list(edges) == [("NaN 1e5", "b", 0.5)]
