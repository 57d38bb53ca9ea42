import numpy as np
import pytest

import gatviz
from gatviz.analysis.listened import most_heard
from tests.support import attention_from_rows, close

# Node 3 hears only node 2, so it has no choice and is nobody's listener.
ROWS = [[0.1, 0.6, 0.3, 0], [0, 0.2, 0.8, 0], [0.1, 0, 0.9, 0], [0, 0, 1, 0]]
PLAIN = [[1 / 3, 1 / 3, 1 / 3, 0], [0, 0.5, 0.5, 0], [0.5, 0, 0.5, 0], [0, 0, 1, 0]]


def test_the_ranking_on_paper():
    table = most_heard(attention_from_rows(ROWS, PLAIN))
    first = table[table["head"] == 0]
    assert first.node.tolist() == ["1", "2", "0"]
    assert first["rank"].tolist() == [1, 2, 3]
    assert first.listeners.tolist() == [1, 2, 1]
    close(first.alpha, [0.6, 1.1, 0.1])
    close(first.uniform, [1 / 3, 5 / 6, 1 / 2])
    close(first.lift, [1.8, 1.32, 0.2])
    close(first.excess, first.alpha - first.uniform)
    close(table[table["head"] == 1].lift, 1)


def test_top_keeps_that_many_for_each_head():
    attention = attention_from_rows(ROWS, PLAIN)
    assert most_heard(attention, top=1).node.tolist() == ["1", "2"]
    for options in ({"top": 0}, {"layer": 1}):
        with pytest.raises(gatviz.GatvizError):
            most_heard(attention, **options)


def test_isolated_nodes_give_an_empty_table():
    assert most_heard(attention_from_rows(np.eye(3))).empty


def test_a_read_out_ranks_every_atom_under_its_molecules_name(molecules_run):
    attention = molecules_run.attention()
    table = most_heard(molecules_run, layer=len(attention.layers))
    both = table.merge(attention.readout_frame(), on=["head", "graph", "graph_name", "node"])
    assert len(both) == len(table) == attention.readout.alpha.size
    close(both.alpha_x, both.alpha_y)
