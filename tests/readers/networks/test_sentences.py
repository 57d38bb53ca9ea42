"""Treebanks, and other sets whose nodes have the targets."""

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import gatviz
from gatviz import GatvizError
from gatviz.analysis.habits import word_habits
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph_parts import TEST, TRAIN
from tests.support import ROOT, close

EXAMPLES = ROOT / "scripts/examples/english.conllu"


def conllu(*rows):
    """Each row is "id form part-of-speech head role"."""
    lines = []
    for row in rows:
        if row and not row.startswith("#"):
            id, form, upos, head, role = row.split()
            row = "\t".join([id, form, "_", upos, "_", "_", head, role, "_", "_"])
        lines.append(row)
    return "\n".join(lines) + "\n"


TWO = conllu(
    "# text = It's hers",
    "1-2 It's _ _ _",
    "1 It PRON 3 nsubj",
    "2 's AUX 3 cop",
    "3 hers PRON 0 root",
    "3.1 gone VERB _ _",
    "",
    "1 My PRON 2 nmod:poss",
    "2 turn NOUN 0 root",
)


@pytest.mark.parametrize(
    "text",
    [
        TWO,
        TWO.replace("\n", "\r\n"),
        "\n\n" + TWO.replace("\n\n", "\n \n\n"),
        "\ufeff" + TWO,
        TWO.replace("It's hers", "It's\xa0hers"),
    ],
)
def test_words_are_nodes_and_the_parse_links_them(text, tmp_path):
    (tmp_path / "two.conllu").write_bytes(text.encode())
    graph = gatviz.load_graph(tmp_path / "two.conllu")
    assert graph.names == ("It", "'s", "hers", "My", "turn")
    assert graph.graph_names == ("It's hers", "My turn")
    assert [graph.class_names[at] for at in graph.labels] == [
        "nsubj",
        "cop",
        "root",
        "nmod",
        "root",
    ]
    links = {(0, 2), (2, 0), (1, 2), (2, 1), (3, 4), (4, 3)}
    assert set(zip(graph.senders, graph.receivers, strict=True)) == links


@pytest.mark.parametrize(
    "text, cause",
    [
        (TWO.replace("\n\n", "\n"), "sentence 1: number its words from 1"),
        (conllu("1 a X 5 dep"), "word 1 needs a parse"),
        (conllu("1 a X _ _"), "word 1 needs a parse"),
        ("1\ta\t_\tX\n", "word 1 needs a parse"),
        ("Just a sentence.\n", "is not CoNLL-U"),
        (TWO + "\nJust a sentence.\n", "is not CoNLL-U in sentence 3"),
        ("# only a comment\n", "has no sentences"),
    ],
)
def test_a_broken_treebank_is_refused_with_its_cause(text, cause, write):
    with pytest.raises(GatvizError, match=cause):
        gatviz.load_graph(write("bad.conllu", text))


def test_sentences_are_split_whole_and_only_training_ones_choose_the_words():
    graph = gatviz.load_graph(EXAMPLES)
    parts = [set(graph.split[graph.members == at]) for at in range(12)]
    assert sorted(each.pop() for each in parts if len(each) == 1) == [1] * 10 + [2, 3]
    known = {name.removeprefix("word = ") for name in graph.feature_names if "word" in name}
    seen = {word.lower() for word in np.array(graph.names)[graph.split == TRAIN]}
    assert len(known) == 50
    assert known <= seen


def test_files_that_are_named_train_and_test_give_the_split(write):
    graph = gatviz.load_graph(
        write("x-train.conllu", EXAMPLES.read_text("utf-8")), write("x-test.conllu", TWO)
    )
    assert (graph.name, graph.split_kind) == ("x", "given")
    assert np.flatnonzero(graph.split == TEST).tolist() == list(range(graph.num_nodes))[-5:]
    assert all(len(set(graph.split[graph.members == at])) == 1 for at in range(14))


def paths(kind, write):
    """Ten paths, in which the two ends are of class 1."""
    sizes = range(3, 13)
    ends = [[int(at in (0, size - 1)) for at in range(size)] for size in sizes]
    graphs = [nx.path_graph(size) for size in sizes]
    if kind == "networkx":
        for graph, own in zip(graphs, ends, strict=True):
            nx.set_node_attributes(graph, dict(enumerate(own)), "class")
        return [graphs]
    if kind == "pyg":
        pairs = [torch.tensor(list(graph.to_directed().edges)).T for graph in graphs]
        parts = zip(pairs, ends, strict=True)
        return [[Data(edge_index=e, y=torch.tensor(y), num_nodes=len(y)) for e, y in parts]]
    whole = nx.disjoint_union_all(graphs).to_directed()
    return [
        write("P_A.txt", "".join(f"{a + 1}, {b + 1}\n" for a, b in whole.edges)),
        write("P_graph_indicator.txt", "".join(f"{size - 2}\n" * size for size in sizes)),
        write("P_node_labels.txt", "".join(f"{end}\n" for own in ends for end in own)),
    ]


@pytest.mark.parametrize("kind", ["networkx", "pyg", "tu"])
def test_a_set_with_targets_on_its_nodes_trains_and_is_saved(kind, write, tmp_path):
    graph = gatviz.load_graph(*paths(kind, write))
    assert (graph.num_graphs, len(graph.labels), graph.labels.sum()) == (10, 75, 20)
    assert len(set(zip(graph.members, graph.split, strict=True))) == 10
    gatviz.train(graph, epochs=40).save(tmp_path / "paths.gatviz")
    run = gatviz.load_run(tmp_path / "paths.gatviz")
    assert run.test_accuracy == 1
    assert run.attention().graphs[1].prediction_frame().predicted.tolist() == [
        graph.class_names[at] for at in (1, 0, 0, 1)
    ]
    close(run.one_graph(1).outputs, run.outputs[3:7])
    assert run.explain("0", graph=1).to_frame().effect.any()
    assert set(run.attention().to_frame().graph) == set(range(10))


def test_a_habit_is_the_lift_of_one_part_of_speech_on_another():
    graph = gatviz.load_graph(EXAMPLES)
    senders, receivers = graph.looped_edges
    kinds = np.array(graph.kind_names)[graph.kinds]
    is_favoured = (kinds[receivers] == "NOUN") & (kinds[senders] == "ADP")
    weights = np.where(is_favoured, 1000.0, 1.0)
    alpha = weights / np.bincount(receivers, weights)[receivers]
    equal = 1 / np.bincount(receivers)[receivers]
    layer = LayerAttention(graph.num_nodes, senders, receivers, np.column_stack([alpha, equal]))
    habit, none = word_habits(graph, layer)
    lift = alpha[is_favoured].sum() / equal[is_favoured].sum()
    assert habit.say() == f"nouns listen to prepositions, {lift:.1f} times an equal share"
    assert none is None


def test_japanese_has_postpositions():
    graph = gatviz.load_graph(EXAMPLES.with_stem("japanese"))
    assert graph.shown.kinds[graph.kind_names.index("ADP")] == "postposition"
