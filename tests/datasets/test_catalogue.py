import numpy as np
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.core.graph_parts import TEST, TRAIN, UNLABELLED, VALIDATION
from gatviz.datasets.catalogue import CATALOGUE, SAMPLES
from gatviz.figures.export import graph_tables
from tests.support import ROOT

PUBLISHED = {
    "cora": (2708, 5278, 1433, 7),
    "citeseer": (3327, 4552, 3703, 6),
    "minesweeper": (10000, 39402, 7, 2),
    "wisconsin": (251, 450, 1703, 5),
    "tolokers": (11758, 519000, 10, 2),
    "football": (115, 613, 115, 12),
}


def counts(graph):
    return graph.num_nodes, graph.num_links, graph.num_features, graph.num_classes


@pytest.mark.parametrize("name", PUBLISHED)
def test_datasets_have_their_published_sizes(name, datasets):
    assert counts(gatviz.load_graph(name)) == PUBLISHED[name]


def test_planetoid_has_its_split_and_class_sizes(datasets):
    cora, citeseer = map(gatviz.load_graph, ("cora", "citeseer"))
    assert [len(cora.examples_in(split)) for split in (TRAIN, VALIDATION, TEST)] == [140, 500, 1000]
    assert np.bincount(cora.labels).tolist() == [351, 217, 418, 818, 426, 298, 180]
    assert np.bincount(citeseer.labels + 1).tolist() == [15, 249, 590, 668, 701, 596, 508]
    assert not citeseer.features[citeseer.labels == UNLABELLED].nnz


def test_graphs_from_networkx_have_their_sizes():
    assert counts(gatviz.load_graph("Karate")) == (34, 78, 34, 2)
    assert counts(gatviz.load_graph("les-miserables"))[:2] == (77, 254)


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_graph_has_a_full_card(name):
    assert all(vars(CATALOGUE[name].card).values())


@pytest.mark.parametrize("seed", range(5))
def test_two_clues_needs_attention_and_splits_the_heads(seed):
    graph = gatviz.load_graph("two-clues")
    run = gatviz.train(graph, seed=seed)
    assert run.test_accuracy >= 0.95
    assert gatviz.train(graph, attention="uniform", seed=seed).test_accuracy <= 0.6
    follows = gatviz.head_report(run.attention()).follows
    assert sorted(follows) == ["colour witness", "shape witness"]


@pytest.mark.parametrize("seed", range(5))
def test_dictionary_lookup_needs_gatv2(seed):
    graph = gatviz.load_graph("dictionary-lookup")
    assert gatviz.train(graph, attention="gatv2", seed=seed).test_accuracy >= 0.95
    assert gatviz.train(graph, seed=seed).test_accuracy <= 0.6


def test_two_clues_right_edges_determine_each_class():
    graph = gatviz.load_graph("two-clues", questions=40, decoys=2, seed=5)
    for kind in (0, 1):  # a class is named "<colour> <shape>"
        chosen = graph.right_edges == kind
        senders, receivers = (
            [graph.class_name(label).split()[kind] for label in graph.labels[ends[chosen]]]
            for ends in (graph.senders, graph.receivers)
        )
        assert senders == receivers
        assert len(senders) == 40
    assert len(graph.senders) == 40 * 4


@pytest.mark.parametrize("crossing", [0.0, 0.3, 0.8])
def test_noisy_communities_follows_its_dials(crossing):
    graph = gatviz.load_graph("noisy-communities", nodes=3000, crossing=crossing, noise=0.7)
    crosses = graph.labels[graph.senders] != graph.labels[graph.receivers]
    assert crosses.mean() == pytest.approx(crossing, abs=0.02)
    assert np.array_equal(crosses, graph.right_edges == -1)
    assert (graph.features - np.eye(3)[graph.labels]).std() == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize("name", ["two-clues", "dictionary-lookup", "noisy-communities"])
def test_generators_are_seeded(name):
    first, again, other = (gatviz.load_graph(name, seed=seed).fingerprint for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_files_are_current_and_read_back(name):
    graph = gatviz.load_graph(name)
    tables = {ROOT / "sample_graphs" / file: data for file, data in graph_tables(graph).items()}
    assert all(path.read_bytes() == data for path, data in tables.items())
    back = gatviz.load_graph(*tables)
    assert (back.ids, back.names, counts(back)) == (graph.ids, graph.names, counts(graph))
    assert np.array_equal(back.split, graph.split)
    assert list(map(back.class_name, back.labels)) == list(map(graph.class_name, graph.labels))


@pytest.mark.parametrize(
    "sources", [("karate", "two-clues"), (ROOT / "sample_graphs" / "karate-edges.csv", "karate")]
)
def test_a_catalogue_name_among_other_sources_is_not_called_unknown(sources):
    with pytest.raises(GatvizError, match="karate is a catalogue graph, not a file"):
        gatviz.load_graph(*sources)


def test_mistakes_get_a_clear_message():
    with pytest.raises(GatvizError, match="Did you mean karate"):
        gatviz.load_graph("karat")
    with pytest.raises(GatvizError, match="questions must be a whole number from 24"):
        gatviz.load_graph("two-clues", questions=10**9)
