"""Whatever networkx writes is read as the same graph or refused, never as another graph."""

import io
import json
import re

import networkx as nx
import pytest
from hypothesis import assume, event, given
from hypothesis import strategies as st

from gatviz import GatvizError
from gatviz.datasets.loading import read_uploads
from gatviz.readers.raw import Choices
from tests.readers.test_round_trips import IDS, arcs, graphs, written

AWKWARD = [*IDS, "a:b", "x|y", "back\\slash", "-1", "node", "*star", "%50", "{x}", "[x]", "é è"]


def as_file(write, **options):
    return lambda graph: written(lambda file: write(graph, file, **options))


def as_json(convert):
    return lambda graph: json.dumps(convert(graph)).encode()


def as_text(write):
    return lambda graph: (write(graph, text := io.StringIO()), text.getvalue().encode())[1]


def as_tree(graph):
    return nx.tree_data(nx.bfs_tree(graph, next(iter(graph))), next(iter(graph)))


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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WRITERS)
def test_a_graph_with_plain_names_is_read_in_every_format_that_gatviz_has(name):
    graph = nx.Graph(
        [("ash", "elm"), ("ash", "fir"), ("ash", "oak"), ("elm", "fir"), ("oak", "yew")]
    )
    nx.set_edge_attributes(graph, 2.5, "weight")
    files = [(name, WRITERS[name](graph))]
    if name in NEVER_READ:
        with pytest.raises(GatvizError):
            read_uploads(files, Choices())
    else:
        assert nodes_and_arcs(read_uploads(files, Choices()).graph, name) == (
            set(graph),
            arcs(graph),
        )


def nodes_and_arcs(back, name):
    names = back.names if name == "g.net" else back.ids
    pairs = zip(back.senders, back.receivers, strict=True)
    return set(names), {(names[sender], names[receiver]) for sender, receiver in pairs}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WRITERS)
@given(data=st.data())
def test_awkward_names_never_give_another_graph(name, data):
    graph = data.draw(
        graphs([each for each in AWKWARD if not re.search(UNWRITABLE.get(name, "^$"), each)])
    )
    if "edgelist" in name:
        graph.remove_nodes_from(list(nx.isolates(graph)))
    nx.set_edge_attributes(graph, 2.5, "weight")
    try:
        content = WRITERS[name](graph)
    except (ValueError, nx.NetworkXError):
        assume(False)
    lengths = {len(line.split()) for line in content.splitlines()}
    if name.endswith("edgelist") and b"\t" not in content and any(" " in node for node in graph):
        assume(len(lengths) > 1)  # or it is an edge list with one more column
    try:
        back = read_uploads([(name, content)], Choices(directed=graph.is_directed())).graph
    except GatvizError:
        event("refused")
        assert name not in ALWAYS_READ
        return
    # Two readings that the user is told of: 1.0 among whole numbers, and a first line as a remark.
    told = {note.id for note in back.notes}
    assume("float_ids" not in told and not ("skipped_titles" in told and content[:1] in b"#%"))
    assert nodes_and_arcs(back, name) == (set(graph), arcs(graph)), content.decode()
