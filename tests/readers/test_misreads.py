"""Files that could be taken for some other graph are read rightly, or refused with the cause."""

import io
import json

import networkx as nx
import numpy as np
import pytest
import scipy.io
import torch
from hypothesis import given
from scipy import sparse
from torch_geometric.data import Data
from torch_geometric.transforms import ToSparseTensor

import gatviz
from gatviz import GatvizError
from gatviz.core.limits import LIMITS
from gatviz.interop.checkpoints.inference import USUAL_WIRING
from tests.readers.support import PLAIN_IDS, graphs, read
from tests.support import close, shared

COUNTS = {
    "pajek.net": (4, 3), "trees.sif": (4, 3), "trees.dot": (4, 3), "out.trees": (4, 3),
    "konect_asym.txt": (4, 3), "cytoscape_edge_table.csv": (4, 4), "float_ids.csv": (4, 3),
    "cytoscape_edge_table_no_suid.csv": (4, 4), "neo4j_one_table.csv": (4, 5),
    "biogrid_like.txt": (7, 6), "header_twice.csv": (20, 19),
}  # fmt: skip
REFUSALS = {
    "adjacency_list.txt": "differ in length", "names_with_spaces.txt": "differ in length",
    "neighbours_in_one_cell.csv": "lists several nodes", "pajek_renamed.txt": "Pajek",
    "backslash_quotes.csv": "quotation mark", "graphml_named.gml": "GraphML",
}  # fmt: skip


def edges_of(graph):
    return {
        graph.names[u] + graph.names[v] for u, v in zip(graph.senders, graph.receivers, strict=True)
    }


@pytest.mark.parametrize("name", COUNTS)
def test_a_reported_file_has_its_nodes_and_links(name):
    graph = gatviz.load_graph(shared("failing-inputs", name))
    assert (graph.num_nodes, graph.num_links) == COUNTS[name]


@pytest.mark.parametrize("name", REFUSALS)
def test_a_reported_file_is_refused_with_its_cause(name):
    with pytest.raises(GatvizError, match=REFUSALS[name]):
        gatviz.load_graph(shared("failing-inputs", name))


def test_the_reported_xml_files_keep_their_attributes():
    folder = shared("failing-inputs")
    assert gatviz.load_graph(folder / "boolean_spellings.graphml").num_classes == 2
    assert gatviz.load_graph(folder / "bare_attvalue.gexf").feature_names == ("height",)


@pytest.mark.parametrize(
    "name", ["dgl_tutorial_heads", "namespace_args", "numpy_score", "old_pyg_joined_att"]
)
def test_a_reported_checkpoint_fits_its_graph(name):
    ring = gatviz.load_graph(shared("failing-inputs", "ring.npz"))
    checkpoint = shared("failing-inputs", f"{name}.pt")
    run = gatviz.import_checkpoint(checkpoint, ring, activation="elu", **USUAL_WIRING)
    assert len(run.spec.layers) == 2


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        (
            "g.net",
            '*Vertices 3\n1 "a"\n2 b\n3 "c"\n*Arcs\n1 2\n*Edgeslist\n3 1 2',
            "ab ca ac cb bc",
        ),
        ("g.sif", "a\tis near\tb\tc\nd", "ab ba ac ca"),
        ("g.gv", 'digraph {a -> "b":n -> c; subgraph s {c -> a [color=red]}}', "ab bc ca"),
        ("g.adjlist", "# made by hand\na b c\nb\n", "ab ba ac ca"),
        ("out.g", "% asym positive\n1 2 5\n2 3 1\n", "12 23"),
        ("g.edgelist", "x y\ny a,b\n", "xy yx ya,b a,by"),
        ("g.adjlist", "#-c\n# GMT Mon\n# \na 1\nb {}\nb 0\n", "ab ba"),
        (  # Cytoscape's edge table
            "g.csv",
            "SUID,interaction,name,selected\n7,pp,a (pp) b,false\n8,pd,b (pd) c,false\n",
            "ab ba bc cb",
        ),
        (  # Neo4j's apoc.export.csv.all
            "g.csv",
            "_id,_labels,name,_start,_end,_type\n4,:P,a,,,\n6,:P,b,,,\n9,:P,c,,,\n"
            ",,,4,6,KNOWS\n,,,9,6,KNOWS\n",
            "ab ba bc cb",
        ),
        ("g.csv", "_id,_labels,_start,_end,_type\n,,4,6,KNOWS\n", "46 64"),
        (  # BioGRID's tab3
            "g.txt",
            "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B"
            "\tOfficial Symbol Interactor A\tOfficial Symbol Interactor B\n"
            "1\t10\t20\ta\tb\n2\t20\t30\tb\tc\n",
            "ab ba bc cb",
        ),
        ("g.txt", "#ID Interactor A\tID Interactor B\na\tb\n", "ab ba"),  # PSI-MITAB
        ("g.txt", "a -> b\nb -> c\nc -> a\n", "ab bc ca"),
        ("g.json", '{"graphs": [{"directed": true, "edges": [["a", "b"]]}]}', "ab"),
        # Near misses of the rules that refuse a second table and lists in a cell.
        ("g.csv", "a,x\nb,y\na,b\n", "ax xa by yb ab ba"),
        ("g.csv", "source,target\nfrom,to\nto,u\n", "fromto tofrom tou uto"),
        ("g.csv", "p1,p2,met by\na,b,c\na,c,b\nb,c,a\n", "ab ba ac ca bc cb"),
        ("g.adjlist", "a: b, c\nb:\n", "ab ba ac ca"),
        ("g.csv", "from,to\na,a b\na,b\n", "aa_b a_ba ab ba"),
        ("g.txt", "a|b\nb|c\n", "ab ba bc cb"),
        ("g.csv", "from,to\n1,5E+00\n5,2.0\n", "15 51 52 25"),
        (
            "g.json",
            '{"graph": {"directed": true, "nodes": {"a": {}, "b": {}}, "edges": [["a", "b"]]}}',
            "ab",
        ),
        (
            "g.json",
            '{"options": {"type": "directed"}, "nodes": ["a", "b"], "edges": [["b", "a"]]}',
            "ba",
        ),
    ],
)
def test_a_format_gives_its_edges_and_their_direction(write, name, text, edges):
    expected = {each.replace("_", " ") for each in edges.split()}
    assert edges_of(gatviz.load_graph(write(name, text))) == expected


def test_a_first_row_that_could_be_counts_is_asked_about(write):
    path = write("g.txt", "4 3\n0 1\n1 2\n2 3\n")
    with pytest.raises(gatviz.GatvizError, match="numbers of nodes and edges"):
        gatviz.load_graph(path)
    assert gatviz.load_graph(path, header=False).num_links == 4
    assert gatviz.load_graph(path, header=True).num_links == 3


EXPORTS = {
    "neo4j": "_id,_labels,name,_start,_end,_type,source\n4,:P,a,,,,\n6,:P,b,,,,\n9,:Q,c,,,,\n"
    ",,,4,6,KNOWS,web\n,,,9,6,KNOWS,book",
    "cytoscape": "interaction,name,shared interaction\npp,a (pp) b,pp\npd,b (pd) c,pd",
}


@pytest.mark.parametrize("program", EXPORTS)
@pytest.mark.parametrize("change", ["title", "capitals", "reversed"])
def test_an_export_that_was_edited_gives_the_same_graph(write, program, change):
    header, *rows = EXPORTS[program].splitlines()
    lines = {
        "title": ["Trees of the park", "", header, *rows],
        "capitals": [header.upper(), *rows],
        "reversed": [",".join(line.split(",")[::-1]) for line in (header, *rows)],
    }[change]
    assert edges_of(gatviz.load_graph(write("g.csv", "\n".join(lines)))) == {"ab", "ba", "bc", "cb"}


def test_a_renamed_cytoscape_edge_is_skipped_by_its_line(write):
    graph = gatviz.load_graph(write("g.csv", EXPORTS["cytoscape"] + "\npp,my favourite,pp\n"))
    assert edges_of(graph) == {"ab", "ba", "bc", "cb"}
    assert any("missing sender or receiver: line 4" in str(note) for note in graph.notes)


def test_biogrids_gene_numbers_are_no_edge_features(write):
    ends = [
        f"{kind} Interactor {end}" for kind in ("Entrez Gene", "Official Symbol") for end in "AB"
    ]
    text = "\t".join([*ends, "Score"]) + "\n10\t20\ta\tb\t0.5\n20\t30\tb\tc\t0.7\n"
    assert gatviz.load_graph(write("g.txt", text)).edge_feature_names == ("Score",)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.txt", "a b c d\nb c\nc a d\n", "differ in length"),
        ("g.csv", "from,to\na,b;c\nb,c\nc,a;b\n", "lists several nodes"),
        ("g.txt", "a b c\nb c d\nc d a\nd a b\n", "names nodes in 'column 3' too"),
        ("g.txt", "a: b c\nb: c d\nc: d a\nd: a b\n", "names nodes in 'column 1' too"),
        ("g.csv", "node,knows\na,b c\nb,c d\nc,d\nd,a b\n", "line 2: a cell lists several"),
        ("g.csv", 'from,to\n1,[3]\n2,"[1, 3]"\n3,"[1, 2]"\n', "line 3: a cell lists several"),
        ("g.adjlist", "a,b,c\nb,c\n", "by spaces"),
        ("g.txt", "(1, 2)\n(2, 3)\n", "Remove the brackets"),
        ("g.txt", "1 oak\n2 elm\n3 ash\n#\n1 2\n2 3\n", "line 5: a second table"),
        ("g.csv", "[nodes]\na,red\nb,blue\nc,red\n[edges]\na,b\nb,c\n", "line 6: a second table"),
        ("g.csv", "id,class\na,red\nb,blue\nsource,target\na,b\n", "line 4: a second table"),
        ("g.csv", "from,to\na,b\nb,c\n\nid,class\na,red\nb,red\n", "line 5: a second table"),
        ("g.csv", "nodedef>name,x\na,Oak\nb,Elm\nedgedef>node1,y\na,b\n", "line 5: a second table"),
        ("g.txt", "% trees\n*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n", r"end in \.net"),
        ("g.txt", "// trees\ndigraph {\na -> b\n}", r"end in \.dot"),
        ("g.txt", "0 1 0\n1 0 1\n0 1 0\n", "does not look like a table of edges"),
        ("g.csv", "0,1,2,3,4\n1,2,3,4,0\n", "does not look like a table of edges"),
        ("g.txt", "New York 7\n7 8\n8 9\n", "differ in length"),
        ("g.edgelist", "a,b c\na,b d\n", "spaces could separate them too"),
        ("g.txt", "#-c\n# GMT Mon\n# \na b\nc\n", r"end in \.adjlist"),
        ("g.dot", "graph {a -- <b>x</b>}", "HTML in place of a node"),
        ("g.csv", 'from,to\na,b\n"c,d\ne,f\n', "line 3: a quotation mark is never closed"),
        ("g.txt", "digraph {a -> b}", r"end in \.dot"),
        ("g.dot", "graph {a -- {b c}}", "group in braces"),
        ("g.net", "*Vertices 2\n*Edges\n1 3", "line 3"),
        ("g.json", "[" * 101 + "]" * 101, "levels of nesting"),
        ("g.gml", "graph [" + "a [" * 100 + "]" * 101, "levels of nesting"),
    ],
)
def test_what_cannot_be_read_names_its_cause(write, name, text, cause):
    with pytest.raises(GatvizError, match=cause):
        gatviz.load_graph(write(name, text))


@given(graphs([each for each in PLAIN_IDS if not set(each) & set("<>\\")]))
def test_pajek_from_networkx_reads_back(tmp_path_factory, graph):
    path = tmp_path_factory.mktemp("pajek") / "g.net"
    path.write_text("\n".join(nx.generate_pajek(graph)), "utf-8")
    expected = {u + v for u, v in graph.to_directed().edges if u != v}
    assert edges_of(gatviz.load_graph(path)) == expected


@pytest.mark.filterwarnings("ignore:Sparse")
def test_sparse_matrices_in_other_layouts(write):
    matrix = np.array([[0, 2, 0], [-2, 0, 1], [0, -1, 0]])
    sparse.save_npz(coo := io.BytesIO(), sparse.coo_array(matrix))
    scipy.io.mmwrite(skew := io.BytesIO(), matrix, symmetry="skew-symmetric")
    assert edges_of(gatviz.load_graph(write("g.npz", coo.getvalue()))) == {"01", "10", "12", "21"}
    assert edges_of(gatviz.load_graph(write("g.mtx", skew.getvalue()))) == {"12", "21", "23", "32"}
    data = ToSparseTensor()(Data(torch.eye(3), torch.tensor([[0, 1], [1, 2]])))
    assert edges_of(gatviz.load_graph(data)) == {"01", "12"}


def test_graphml_in_shift_jis(write):
    text = (
        '<?xml version="1.0" encoding="Shift_JIS"?><graphml><graph edgedefault="directed">'
        '<edge source="東京" target="大阪"/></graph></graphml>'
    )
    assert edges_of(gatviz.load_graph(write("g.graphml", text.encode("shift_jis")))) == {"東京大阪"}


def test_equally_good_classes_are_refused_and_a_class_for_each_node_is_flagged(write):
    nodes = [
        {"id": at, "town": "xy"[at % 2], "job": "pqr"[at % 3], "code": f"c{at}"} for at in range(12)
    ]
    path = write("g.json", json.dumps({"nodes": nodes, "links": [[0, 1]]}))
    with pytest.raises(gatviz.GatvizError, match="equally good: 'town', 'job'"):
        gatviz.load_graph(path)
    assert "lone_classes" in [note.id for note in gatviz.load_graph(path, label="code").notes]


def test_our_own_graphml_comes_back_without_its_predictions(karate_run, tmp_path):
    gatviz.export_file(karate_run, tmp_path / "k.graphml")
    graph = karate_run.graph
    back = gatviz.load_graph(tmp_path / "k.graphml")
    assert (back.ids, back.names, back.directed) == (graph.ids, graph.names, False)
    for part in ("senders", "receivers", "labels", "split", "edge_weights"):
        close(getattr(back, part), getattr(graph, part))
    close(*(sparse.csr_array(each.features).toarray() for each in (back, graph)))


def test_links_by_position_and_a_label_file_with_no_header(write):
    links = write("links.csv", "source,target\n0,1\n1,2\n3,1\n")
    graph = gatviz.load_graph(links, write("nodes.csv", "name,group\na,1\nb,1\nc,2\nd,2\n"))
    assert edges_of(graph) == {"ab", "ba", "bc", "cb", "db", "bd"}
    graph = gatviz.load_graph(links, write("labels.txt", "0 7\n1 7\n2 9\n3 9\n"))
    assert (graph.class_names, graph.labels.tolist()) == (("7", "9"), [0, 0, 1, 1])


def test_a_node_table_of_seven_thousand_full_precision_columns(write):
    values = np.random.default_rng(0).standard_normal((4, 7000))
    rows = [
        ",".join([node, *map(repr, row)]) for node, row in zip("abcd", values.tolist(), strict=True)
    ]
    assert len(rows[0]) > 131_072  # the csv module's limit for a field
    header = ",".join(['"id"', *(f"f{at}" for at in range(7000))])
    graph = gatviz.load_graph(
        write("e.csv", "from,to\na,b\nc,d\n"), write("n.csv", "\n".join([header, *rows]))
    )
    close(graph.features, (values - values.mean(axis=0)) / values.std(axis=0))


@pytest.mark.parametrize(("what", "limit"), [("edges", 3), ("nodes", 4)])
def test_a_table_at_a_limit_is_read_and_one_past_it_is_not(write, monkeypatch, what, limit):
    monkeypatch.setitem(LIMITS, what, limit)
    text = "# a comment\nfrom,to\n\na,b\nb,c\nc,d\n"
    assert gatviz.load_graph(write("g.csv", text)).num_links == 3
    with pytest.raises(GatvizError, match=f"has {limit + 1} {what}; the limit is {limit}"):
        gatviz.load_graph(write("g.csv", text + "d,e\n"))


@pytest.mark.parametrize(
    ("text", "is_flagged"),
    [
        ("1 2 3\n2 3 4\n3 4 1\n4 1 2\n", True),
        ("1 2 3\n2 3 9\n3 4 1\n4 1 2\n", False),
        ("1 2 1\n2 3 1\n3 4 1\n4 1 1\n", False),
        ("source target weight\n1 2 3\n2 3 4\n3 4 1\n4 1 2\n", False),
    ],
)
def test_weights_that_could_be_neighbours_are_flagged(write, text, is_flagged):
    graph = gatviz.load_graph(write("ring.txt", text))
    assert any(".adjlist" in str(note) for note in graph.notes) == is_flagged


def test_a_cell_that_lists_nodes_is_refused_and_a_name_with_a_comma_is_not():
    with pytest.raises(GatvizError, match="line 2: a cell lists several nodes, 'elm', 'fir'"):
        read('source,target\noak,"elm, fir"\nelm,old ash\nold ash,oak\noak,red yew\n')
    assert read('from,to\n"Ito, A","Roy, B"\n"Roy, B",Plato\nPlato,"Ito, A"\n').num_nodes == 3
