"""Tables as people save them, and what their columns come to mean."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatviz
from gatviz import GatvizError
from gatviz.core.graph_parts import TEST, TRAIN, VALIDATION
from gatviz.core.splits import stratified_split
from gatviz.datasets.loading import read_uploads
from gatviz.readers.raw import Choices
from tests.support import close

EDGES = "source,target\na,b\nb,c\nc,a\nc,d\nd,e\ne,f\n"
LINKS = {frozenset(pair) for pair in ("ab", "bc", "ca", "cd", "de", "ef")}
NODES = """id,label,class,age,town,other_id,class_code
a,Ann,red,10,Rye,901,1
b,Bob,red,20,Ely,917,1
c,Cy,red,30,Rye,944,1
d,Di,blue,,Ely,950,2
e,Ed,blue,40,Rye,961,2
f,Flo,,50,Ely,999,
"""


def links(graph):
    return set(map(frozenset, graph.to_networkx().edges))


def notes(graph):
    return " ".join(graph.notes)


@pytest.fixture
def load(write):
    return lambda nodes=NODES, edges=EDGES, **options: gatviz.load_graph(
        write("edges.csv", edges), write("nodes.csv", nodes), **options
    )


@pytest.mark.parametrize(
    "text",
    [
        EDGES.replace(",", ";"),
        EDGES.replace(",", "\t"),
        EDGES.replace(",", "   "),
        EDGES.replace(",", " , "),
        EDGES.replace("\n", "\r"),
        EDGES.replace("\n", ",,\r\n"),
        EDGES.replace("\n", "\n\n,\n"),
        EDGES.replace("source,target", "SOURCE,Target"),
        EDGES.replace("source,target", '"from","to"'),
        EDGES.replace("source,target", "person1,person2"),
        EDGES.replace("source,target\n", ""),
        EDGES.replace("source,target", "# Directed graph\n# FromNodeId,ToNodeId"),
        "Friends of 2019\nExported today, by hand\n\n" + EDGES,
        "sep=;\n" + EDGES.replace(",", ";"),
        "\ufeff" + EDGES.rstrip(),
        EDGES + "source,target\n",
    ],
)
def test_an_untidy_edge_table_gives_the_same_graph(write, text):
    graph = gatviz.load_graph(write("edges.csv", text))
    assert (sorted(graph.ids), links(graph)) == (list("abcdef"), LINKS)


@pytest.mark.parametrize("rows", [["佐藤,鈴木", "鈴木,髙橋①"], ["東京,大阪", "大阪,ｷｮｳﾄ"]])
def test_shift_jis_from_japanese_excel(write, rows):
    text = "\r\n".join(["始点,終点", *rows, ""])
    graph = gatviz.load_graph(write("辺.csv", text.encode("cp932")))
    assert links(graph) == {frozenset(row.split(",")) for row in rows}


@given(st.text(st.characters(categories=["Lo", "Ll", "So"]), min_size=1, max_size=4))
def test_utf8_is_never_taken_for_another_encoding(name):
    files = [("edges.csv", f"source,target\n$a$,{name}\n".encode())]
    assert read_uploads(files, Choices()).graph.ids == ("$a$", name)


def test_western_text_from_excel(write):
    text = "source;target\r\nZoë;José\r\nJosé;Müller\r\nMüller;François\r\n"
    graph = gatviz.load_graph(write("edges.csv", text.encode("cp1252")))
    assert graph.ids == ("Zoë", "José", "Müller", "François")


def test_ids_that_look_the_same_are_one_node_and_near_ones_are_queried(write, cli):
    text = "source,target\nZoë B,x\nZoe\u0308 B,y\nZoë\xa0B,z\nx,X\n"
    assert gatviz.load_graph(write("edges.csv", text)).ids == ("Zoë B", "x", "y", "z", "X")
    assert "kept as different nodes: 'x', 'X'" in cli("info", write("edges.csv", text), "--json")[2]


def test_a_stray_id_among_numbers_is_queried_unless_a_node_table_lists_it(write, load):
    edges = "source,target\n1,2\n2,3\n3,n/a\n"
    assert "but 'n/a' also became nodes" in notes(gatviz.load_graph(write("edges.csv", edges)))
    assert "Check this" not in notes(load("id,age\n1,5\n2,6\n3,7\nn/a,9\n", edges))


def test_a_node_table_settles_other_spellings(load):
    graph = load(
        NODES.replace("Cy,red", "Cy,ｒｅｄ.") + "Total,,,150,,,\n", EDGES.replace("c,d", "C,ｄ")
    )
    assert (graph.ids, links(graph)) == (tuple("abcdef"), LINKS)
    assert graph.class_names == ("blue", "red")


MATRIX = ",a,b,c,d\na,0,1,0,0\nb,0,0,2,0\nc,1,0,0,0\nd,0,0,1,0\n"


@pytest.mark.parametrize(
    "text",
    [
        MATRIX,
        MATRIX[1:],
        MATRIX.replace(",a,b,c,d", "Name,A,B,C,D"),
        MATRIX.replace(",0", ","),
        MATRIX + "Total,1,1,3,0\n",
        MATRIX.replace("\n", ",note\n"),
        "\n".join(",".join(line.split(",")[::-1]) for line in MATRIX.splitlines()),
    ],
)
def test_an_untidy_adjacency_matrix_gives_the_same_graph(write, text):
    edges = gatviz.load_graph(write("m.csv", text)).to_networkx().edges(data="weight")
    assert sorted(edges) == [("a", "b", 1), ("b", "c", 2), ("c", "a", 1), ("d", "c", 1)]


def test_a_matrix_whose_labels_disagree_is_not_taken_for_edges(write):
    with pytest.raises(GatvizError, match="only one of them: 'q', 'd'"):
        gatviz.load_graph(write("m.csv", MATRIX.replace("\nd,", "\nq,")))


def test_columns_get_their_meaning(load):
    graph = load()
    assert graph.names == ("Ann", "Bob", "Cy", "Di", "Ed", "Flo")
    assert (graph.class_names, graph.labels.tolist()) == (("blue", "red"), [1, 1, 1, 0, 0, -1])
    assert graph.feature_names == ("age", "town = Ely", "town = Rye")
    close(graph.features[:, 0], np.array([-20, -10, 0, 0, 10, 20]) / np.sqrt(200))
    assert graph.features[:, 1].tolist() == [0, 1, 0, 1, 0, 1]
    for said in ("as an id: 'other_id'", "copy of the class: 'class_code'", "'age (1)'"):
        assert said in notes(graph)


def test_decimal_commas_and_class_spellings(load):
    nodes = "id;class;size\na;Red;1,5\nb;red;2,5\nc;red;3,5\nd;blue;4\ne;blue;5\nf;blue;7\n"
    graph = load(nodes)
    sizes = np.array([1.5, 2.5, 3.5, 4, 5, 7])
    assert graph.class_names == ("blue", "red")
    close(graph.features[:, 0], (sizes - sizes.mean()) / sizes.std())


def test_every_choice_can_be_made_by_hand(load):
    graph = load(
        label="TOWN",
        name="none",
        features=["age"],
        sender="target",
        receiver="source",
        directed=True,
    )
    assert (graph.class_names, graph.feature_names) == (("Ely", "Rye"), ("age",))
    assert graph.names == graph.ids
    assert ("b", "a") in graph.to_networkx().edges
    assert ("a", "b") not in graph.to_networkx().edges


def test_everything_changed_is_listed(load):
    graph = load(NODES + "g,Gus,red,1,Ely,1,1\n", EDGES + "a,b\nb,b\nf,zed\n")
    for said in ("1 repeated edge", "1 self-loop", "1 isolated node", "unknown node", "'zed'"):
        assert said in notes(graph)


def test_positions_weights_and_a_split_are_used(load):
    parts = ["train", "Train", "val", "train", "TEST", ""]
    rows = [f"{n},{'rb'[at // 3]},{at},{-at},{parts[at]}" for at, n in enumerate("abcdef")]
    graph = load("\n".join(["id,class,x,y,split", *rows]), "from,to,weight\na,b,2.5\nb,c,4\n")
    assert graph.positions[3].tolist() == [3, -3]
    assert graph.split.tolist() == [TRAIN, TRAIN, VALIDATION, TRAIN, TEST, 0]
    assert graph.to_networkx().edges["b", "a"]["weight"] == 2.5
    assert "enter the attention score" in notes(graph)


def test_bare_edges_get_features_and_communities_and_say_so(write):
    graph = gatviz.load_graph(write("edges.csv", EDGES))
    assert graph.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert "identity features" in notes(graph)
    assert "communities detected" in notes(graph)
    structural = gatviz.load_graph(write("edges.csv", EDGES), features="structural")
    assert structural.features[:, 0].argmax() == structural.find("c")


def test_the_split_is_stratified_and_survives_a_class_of_one():
    labels = np.array([0] * 20 + [1] * 10 + [2, -1])
    split = stratified_split(labels)
    assert np.bincount(split[:20]).tolist() == [0, 10, 4, 6]
    assert np.bincount(split[20:30]).tolist() == [0, 5, 2, 3]
    assert split[30:].tolist() == [TRAIN, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "colour"}, r"no column 'colour' to use as the target\. Its columns are 'label'"),
        ({"split": "town"}, r"nodes\.csv, the split column 'town' holds 'Rye'"),
        (
            {"nodes": NODES + "a,Al,red,1,Ely,1,1\n"},
            r"nodes\.csv, line 8: the id 'a' appears again",
        ),
        ({"nodes": "id,class\nq,1\nr,2\n"}, r"No node that edges\.csv names"),
        ({"edges": EDGES + 'a,"b\n'}, r"edges\.csv, line 8: a quotation mark is never closed"),
        ({"edges": EDGES + "a"}, r"edges\.csv, line 8: the file ends in the middle of a row"),
        ({"edges": EDGES + "a,Smith, J\n"}, r"edges\.csv, line 8: it has more fields"),
        (
            {"edges": "source,whom,weight\na,b,1\nb,c,2\n"},
            "none with values for an edge's other end",
        ),
        (
            {"edges": "source,target\n,b\n,c\na,b\n"},
            "line 2: an edge needs a sender and a receiver",
        ),
        ({"edges": " \n"}, r"edges\.csv is empty"),
    ],
)
def test_a_mistake_is_named_with_its_place(load, options, message):
    with pytest.raises(GatvizError, match=message):
        load(**options)
