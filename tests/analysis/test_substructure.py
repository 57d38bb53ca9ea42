import sys
from dataclasses import replace

import numpy as np
import pytest

import gatviz
from gatviz.analysis.substructure import matched_atoms, substructure_shares
from gatviz.core.attention import Attention, readout_layer
from gatviz.core.attention_layer import LayerAttention
from tests.support import close


@pytest.fixture
def three(write):
    return gatviz.load_graph(write("three.csv", "smiles,y\nCCO,1.5\nCC,2.5\nCC(=O)O,0.5\n"))


def matched_ids(graph, smarts):
    return np.array(graph.ids)[matched_atoms(graph, smarts)].tolist()


def test_every_match_counts(three):
    assert matched_ids(three, "[OH]") == ["0/O3", "2/O4"]
    assert matched_ids(three, "C~O") == ["0/C2", "0/O3", "2/C2", "2/O3", "2/O4"]
    assert matched_ids(three, "N") == []


def test_atoms_are_found_when_the_smiles_has_them_in_another_order(three):
    rewritten = replace(three, smiles=("OCC", "CC", "CC(O)=O"))
    assert matched_ids(rewritten, "[OH]") == ["0/O3", "2/O4"]


def test_the_nitro_groups_of_a_set_with_hydrogens_are_its_known_ones(datasets):
    graph = gatviz.load_graph("mutagenicity").subset(np.arange(300))
    is_nitro = graph.right_nodes == 1 + graph.right_node_names.index("NO₂ atoms")
    is_matched = matched_atoms(graph, "[N+](=O)[OX1-]")
    assert is_matched.sum() > 100
    assert (is_matched == is_nitro).mean() > 0.999


def test_the_shares_on_paper(three):
    senders, receivers = three.looped_edges
    is_hydroxyl = matched_atoms(three, "[OH]")
    weights = np.where(is_hydroxyl[senders], 3.0, 1.0)
    keen = weights / np.bincount(receivers, weights)[receivers]
    plain = 1 / np.bincount(receivers)[receivers]
    layer = LayerAttention(three.num_nodes, senders, receivers, np.column_stack([keen, plain]))
    by_atom = np.array([[0.2, 0.2, 0.6, 0.5, 0.5, 0.1, 0.1, 0.7, 0.1]]).T
    attention = Attention(three, (layer,), readout=readout_layer(three, by_atom))
    in_layer, in_readout = substructure_shares(attention, is_hydroxyl)
    # Four atoms hear a hydroxyl, among 3, 2, 4 and 2 senders. Ethane is not counted.
    uniform = (1 / 3 + 1 / 2 + 1 / 4 + 1 / 2) / 4
    close(in_layer.plain, uniform)
    close(in_layer.heads, [(3 / 5 + 3 / 4 + 3 / 6 + 3 / 4) / 4, uniform])
    close(in_readout.plain, (1 / 3 + 1 / 4) / 2)
    close(in_readout.heads, [(0.6 + 0.1) / 2])


@pytest.mark.parametrize(
    ("smarts", "cause"),
    [
        ("C(=O", "is not a SMARTS pattern"),
        ("C O", "is not a SMARTS pattern"),
        ("酸", "is not a SMARTS pattern"),
        ("[#6]" * 51, "at most 200 letters"),
        ("C" * 25, "at most 24 atoms"),
        ("*.*.*", "one connected substructure"),
    ],
)
def test_a_pattern_is_refused_with_its_cause(smarts, cause, three):
    with pytest.raises(gatviz.GatvizError, match=cause):
        matched_atoms(three, smarts)


def test_a_search_ends_when_its_time_is_spent(three, monkeypatch):
    monkeypatch.setattr("gatviz.analysis.substructure.MAX_SECONDS", -1)
    with pytest.raises(gatviz.GatvizError, match="takes too long"):
        matched_atoms(three, "C")


def test_without_rdkit_it_says_how_to_get_it(three, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(gatviz.GatvizError, match="pip install rdkit"):
        matched_atoms(three, "C")
