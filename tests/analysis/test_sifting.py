from dataclasses import replace

import numpy as np
import pytest

import gatviz
from gatviz.analysis.sifting import in_split, named, tally
from gatviz.core.attention import Attention
from gatviz.core.graph_parts import TEST, UNLABELLED
from tests.support import ROOT


@pytest.fixture(scope="module")
def sentences():
    return gatviz.load_graph(ROOT / "scripts/examples/english.conllu")


def test_a_sentence_counts_its_wrong_words_among_those_with_a_role(sentences):
    predictions = sentences.labels.copy()
    predictions[[0, 1, 2, 10]] += 1
    labels = sentences.labels.copy()
    labels[2] = UNLABELLED
    wrong, known = tally(Attention(replace(sentences, labels=labels), (), predictions))
    assert wrong[:3].tolist() == [2, 1, 0]
    assert known[:3].tolist() == [9, 11, 10]


def test_a_blank_label_is_never_wrong(write):
    table = write("m.csv", "smiles,a,b\nC,1,\nCC,0,1\nCCC,1,0\nCCCC,0,0\n")
    graph = gatviz.load_graph(table, label=["a", "b"])
    predictions = np.array([[1, 1], [0, 0], [1, 0], [1, 1]], bool)
    assert tally(Attention(graph, (), predictions)).wrong.tolist() == [0, 1, 0, 1]


def test_a_word_is_found_whole_and_anything_else_anywhere(sentences):
    assert np.flatnonzero(named(sentences, " HER ")).tolist() == [2]  # not in "fisherman"
    assert np.flatnonzero(named(sentences, "old fisher")).tolist() == [0]


def test_a_sentence_is_in_the_split_of_its_words(sentences):
    (tested,) = set(sentences.members[sentences.split == TEST])
    assert np.flatnonzero(in_split(sentences, TEST)).tolist() == [tested]
