"""Files as other people saved them."""

import pytest

import gatviz
from gatviz.core.graph_parts import TEST, TRAIN, VALIDATION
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
    "hashtags_gephi09_v13.gexf": (429, 334, "communities"),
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
    nodes, links, label = FILES[names]
    reading = read(names)
    graph = reading.graph
    assert (graph.num_nodes, graph.num_links) == (nodes, links)
    assert reading.made.label == label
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
    known = gatviz.load_graph("wisconsin")
    assert opened.fingerprint != known.fingerprint  # its classes have other names
    for field in ("senders", "receivers", "labels", "split"):
        assert getattr(opened, field).tolist() == getattr(known, field).tolist()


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
