"""Files as other people saved them."""

import pytest

import gatviz
from gatviz.datasets.loading import read_uploads
from gatviz.readers.raw import Choices
from tests.support import close, shared

FILES = {
    "quaker-edges.csv quaker-nodes.csv": (96, 162, "gender"),
    "media-nodes.csv media-edges.csv": (17, 38, "type.label"),
    "galFiltered.csv": (331, 361, "communities"),
    "galFiltered_cytoscape.json": (331, 361, "communities"),
    "karate_igraph.GraphML": (34, 78, "Faction"),
    "karate_nx_links.json": (34, 78, "club"),
    "starwars4_d3.json": (22, 60, "communities"),
    "collocation_ja.json": (230, 1035, "communities"),
    "lesmis_v12.gexf": (77, 254, "modularity_class"),
    "hashtags_gephi09_v13.gexf": (429, 334, None),
    "polblogs.gml": (1490, 16715, "value"),
    "p2p-Gnutella08.txt": (6301, 20777, "communities"),
    "soc-dolphins.mtx": (62, 159, "communities"),
    "cora_gnnbenchmark.npz": (2708, 5278, "class"),
    "novel_edges.xlsx": (71, 93, "communities"),
}


def read(names):
    files = [(name, shared("graph-files", name).read_bytes()) for name in names.split()]
    return read_uploads(files, Choices())


@pytest.mark.parametrize("names", FILES)
def test_a_real_file_is_read_trained_and_drawn(names):
    reading, (nodes, links, label) = read(names), FILES[names]
    graph = reading.graph
    assert (graph.num_nodes, graph.num_links) == (nodes, links)
    assert label in (None, reading.made.label)
    attention = gatviz.train(graph, epochs=2).attention()
    close(attention.to_frame().groupby(["layer", "head", "receiver"]).alpha.sum(), 1)
    assert len(gatviz.draw(attention, node=graph.ids[0]).layout.annotations) == 4


def test_ids_and_copies_of_the_class_are_no_features():
    assert "other_id" not in read("quaker-edges.csv quaker-nodes.csv").made.features
    media = read("media-nodes.csv media-edges.csv")
    assert "media.type" not in media.made.features
    assert any("copy of the class: 'media.type'" in note for note in media.graph.notes)


def test_the_other_npz_layout_gives_the_catalogues_graph(datasets):
    opened = gatviz.load_graph(shared("data", "wisconsin.npz"))
    assert (
        opened.fingerprint != (known := gatviz.load_graph("wisconsin")).fingerprint
    )  # class names
    for field in ("senders", "receivers", "labels", "split"):
        assert getattr(opened, field).tolist() == getattr(known, field).tolist()
