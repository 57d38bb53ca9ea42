"""The catalogue's sets of molecules."""

import pytest

import gatviz
from gatviz.core.graph_parts import TEST, TRAIN
from tests.support import close, shared


def test_no_scaffold_is_in_both_training_and_test():
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    graph = gatviz.load_graph("molecules", split="scaffold")
    train, test = (
        {MurckoScaffoldSmiles(graph.smiles[at]) for at in graph.examples_in(part)}
        for part in (TRAIN, TEST)
    )
    assert test
    assert not train & test
    assert 0.75 < len(graph.examples_in(TRAIN)) / graph.num_graphs <= 0.8


@pytest.mark.parametrize(
    ("name", "counts"), [("esol", (1128, 14_991, 15_428)), ("bbbp", (2039, 49_068, 52_921))]
)
def test_the_published_sets_have_their_published_counts(datasets, name, counts):
    graph = gatviz.load_graph(name)
    assert (graph.num_graphs, graph.num_nodes, graph.num_links) == counts


def test_mutagenicity_has_its_counts_and_its_toxic_groups(datasets):
    graph = gatviz.load_graph("mutagenicity")
    assert (graph.num_graphs, graph.num_nodes, graph.num_links) == (4337, 131_488, 133_447)
    assert (graph.labels == graph.class_names.index("mutagen")).sum() == 2401
    for group, elements in enumerate(("NO", "NH"), 1):
        kinds = graph.kinds[graph.right_nodes == group]
        assert {graph.kind_names[kind] for kind in kinds} == set(elements)


def test_esols_near_copy_of_the_answer_is_not_the_target(datasets):
    opened = gatviz.load_graph(shared("data", "delaney-processed.csv"))
    close(opened.values, gatviz.load_graph("esol").values)
