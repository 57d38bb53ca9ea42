"""A split that the file gives, in whatever way."""

import pytest

from gatviz.core.graph_parts import TEST, TRAIN, VALIDATION
from tests.readers.support import VALUES, cycle, doubts, read, table


@pytest.mark.parametrize(
    ("columns", "sizes"),
    [
        ({"split": cycle("", "", "", "test")}, [13, 2, 5]),
        ({"is_test": cycle(False, False, False, True)}, [13, 2, 5]),
        ({"is_train": cycle(1, 1, 1, 0)}, [13, 2, 5]),
        ({"use": cycle("Training set", "TRAIN", "Validation_set", "test data")}, [10, 5, 5]),
        ({"fold": cycle(1, 2, 3, 4)}, [10, 5, 5]),
    ],
    ids=["only test", "is_test", "is_train", "spellings", "folds"],
)
def test_the_files_own_split_is_used(columns, sizes):
    graph = read(table(y=VALUES, **columns))
    assert [len(graph.examples_in(part)) for part in (TRAIN, VALIDATION, TEST)] == sizes
    assert (graph.examples_in(TEST).tolist(), graph.split_kind) == ([3, 7, 11, 15, 19], "given")
    assert read(table(y=VALUES, **columns), split="random").split_kind == "random"


def test_a_test_molecule_that_the_file_also_trains_on_is_pointed_out():
    graph = read("smiles,y,split\nCCO,1.5,train\nCCN,2.5,train\nOCC,1.6,test\nCCC,3.5,test\n")
    assert "1 test molecule in training too" in doubts(graph)
