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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WRITERS)
@given(data=st.data())
def test_it_is_the_same_graph_or_refused(name, data):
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
    names = back.names if name == "g.net" else back.ids
    found = {(names[u], names[v]) for u, v in zip(back.senders, back.receivers, strict=True)}
    assert (set(names), found) == (set(graph), arcs(graph)), content.decode()
