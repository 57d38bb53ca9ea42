"""Whatever networkx writes is read as the same graph or refused, never as another graph."""

import io
import json
import re
from collections import Counter

import networkx as nx
import pytest
from hypothesis import assume, given, reject

from gatviz import GatvizError
from gatviz.datasets.loading import read_uploads
from gatviz.readers.raw import Choices
from tests.readers.support import IDS, arcs, graphs, written

pytestmark = pytest.mark.filterwarnings("ignore")
AWKWARD = [*IDS, "a:b", "x|y", "back\\slash", "-1", "node", "*star", "%50", "{x}", "[x]", "é è"]


def as_file(write, **options):
    return lambda graph: written(lambda file: write(graph, file, **options))


def as_json(convert):
    return lambda graph: json.dumps(convert(graph)).encode()


def as_text(write):
    def content(graph):
        text = io.StringIO()
        write(graph, text)
        return text.getvalue().encode()

    return content


def as_tree(graph):
    root = next(iter(graph))
    return nx.tree_data(nx.bfs_tree(graph, root), root)


WRITERS = {
    "g.adjlist": as_file(nx.write_adjlist),
    "multiline.adjlist": as_file(nx.write_multiline_adjlist),
    "adjacency.txt": as_file(nx.write_adjlist),
    "multiline.txt": as_file(nx.write_multiline_adjlist),
    "data.edgelist": as_file(nx.write_edgelist),
    "bare.edgelist": as_file(nx.write_edgelist, data=False),
    "tabs.edgelist": as_file(nx.write_edgelist, delimiter="\t"),
    "weighted.edgelist": as_file(nx.write_weighted_edgelist),
    "g.gexf": as_file(nx.write_gexf),
    "g.gml": as_file(nx.write_gml),
    "g.graphml": as_file(nx.write_graphml),
    "g.net": as_file(nx.write_pajek),
    "g.dot": as_text(nx.nx_pydot.write_dot),
    "g.g6": lambda graph: nx.to_graph6_bytes(nx.Graph(graph)),
    "g.s6": lambda graph: nx.to_sparse6_bytes(nx.Graph(graph)),
    "drawing.txt": as_text(nx.write_network_text),
    "node-link.json": as_json(nx.node_link_data),
    "adjacency.json": as_json(nx.adjacency_data),
    "cytoscape.json": as_json(nx.cytoscape_data),
    "tree.json": as_json(as_tree),
}
# With this in a name, networkx writes what is, byte for byte, the file of another graph.
UNWRITABLE = {"adjacency.txt": " ", "g.adjlist": " ", "g.dot": ":|^node$"}
ALWAYS_READ = ("g.gexf", "g.gml", "g.graphml", "node-link.json", "adjacency.json", "cytoscape.json")
# Formats that gatviz does not read, or that it reads only under another extension.
NEVER_READ = ("adjacency.txt", "multiline.txt", "g.g6", "g.s6", "drawing.txt", "tree.json")

READ = [name for name in WRITERS if name not in NEVER_READ]


def trees():
    graph = nx.Graph(
        [("ash", "elm"), ("ash", "fir"), ("ash", "oak"), ("elm", "fir"), ("oak", "yew")]
    )
    nx.set_edge_attributes(graph, 2.5, "weight")
    return graph


def nodes_and_arcs(back, name):
    names = back.names if name == "g.net" else back.ids
    pairs = zip(back.senders, back.receivers, strict=True)
    return set(names), {(names[sender], names[receiver]) for sender, receiver in pairs}


@pytest.mark.parametrize("name", READ)
def test_a_graph_with_plain_names_is_read(name):
    graph = trees()
    back = read_uploads([(name, WRITERS[name](graph))], Choices()).graph
    assert nodes_and_arcs(back, name) == (set(graph), arcs(graph))


@pytest.mark.parametrize("name", NEVER_READ)
def test_another_format_is_refused_by_name(name):
    content = WRITERS[name](trees())
    with pytest.raises(GatvizError, match=re.escape(name)):
        read_uploads([(name, content)], Choices())


def faithful_file(graph, name):
    """The file, if networkx can write one that is not also another graph's."""
    try:
        content = WRITERS[name](graph)
    except (ValueError, nx.NetworkXError):
        reject()
    is_spaced_edge_list = name.endswith("edgelist") and b"\t" not in content
    if is_spaced_edge_list and any(" " in node for node in graph):
        lengths = {len(line.split()) for line in content.splitlines()}
        assume(len(lengths) > 1)  # or it is an edge list with one more column
    return content


def says_what_it_changed(back, content):
    """It took 1.0 among whole numbers for 1, or a first line for a remark."""
    told = {note.id for note in back.notes}
    return "float_ids" in told or ("skipped_titles" in told and content.startswith((b"#", b"%")))


@pytest.mark.parametrize("name", WRITERS)
def test_awkward_names_never_give_another_graph(name):
    ids = AWKWARD
    if name in UNWRITABLE:
        ids = [each for each in AWKWARD if not re.search(UNWRITABLE[name], each)]
    outcomes = Counter()

    @given(graphs(ids))
    def read_back(graph):
        if "edgelist" in name:
            graph.remove_nodes_from(list(nx.isolates(graph)))
        nx.set_edge_attributes(graph, 2.5, "weight")
        content = faithful_file(graph, name)
        try:
            back = read_uploads([(name, content)], Choices(directed=graph.is_directed())).graph
        except GatvizError:
            outcomes["refused"] += 1
            return
        assume(not says_what_it_changed(back, content))
        assert nodes_and_arcs(back, name) == (set(graph), arcs(graph)), content.decode()
        outcomes["read"] += 1

    read_back()
    if name in READ:
        assert outcomes["read"] >= outcomes.total() / 5  # refusing everything is no way to pass
    if name in ALWAYS_READ:
        assert outcomes["refused"] == 0
