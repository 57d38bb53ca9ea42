"""Each way of giving the same attention to `from_arrays`, and each refusal."""

import numpy as np
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.interop.arrays import read_classes, sorting_order
from tests.support import close, dense_of

MATRIX = [[0.25, 0.75], [0, 1]]
SENDERS = [1, 1, 0]
RECEIVERS = [1, 0, 0]
ALPHA = [[1], [0.75], [0.25]]


@pytest.mark.parametrize(
    ("arguments", "layers"),
    [
        ((SENDERS, RECEIVERS, ALPHA), 1),
        ((SENDERS, RECEIVERS, [ALPHA, ALPHA]), 2),
        (([SENDERS, SENDERS], [RECEIVERS, RECEIVERS], [ALPHA, ALPHA]), 2),
        ((MATRIX,), 1),
        (([MATRIX],), 1),
        ((np.array([[MATRIX]]),), 1),
        (([np.array(MATRIX), np.array(MATRIX)],), 2),
    ],
    ids=["edges", "shared edges", "own edges", "matrix", "by head", "batch of one", "matrices"],
)
def test_every_form_gives_the_same_layers(arguments, layers):
    attention = gatviz.from_arrays(*arguments)
    assert len(attention.layers) == layers
    for layer in attention.layers:
        close(dense_of(layer), [MATRIX])


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((SENDERS, RECEIVERS), {}, "needs senders, receivers and alpha"),
        ((np.ones((2, 3)),), {}, r"not of shape \(2, 3\)"),
        ((np.ones((2, 1, 2, 2)) / 2,), {}, "A dense α must be"),
        (([np.eye(2), np.eye(3)],), {}, r"the same nodes, not \[2, 3\]"),
        (([SENDERS], [RECEIVERS], [ALPHA, ALPHA]), {}, "edges for 1 layers but α for 2"),
        (([[2, -1], [0, 1]],), {}, "negative"),
        (([[np.nan, 1], [0, 1]],), {}, "sums to nan"),
        ((MATRIX,), {"node_names": "abc"}, "3 entries, but there are 2 nodes"),
        ((MATRIX,), {"node_labels": [0, 2], "class_names": ["a"]}, "go up to 2"),
        ((MATRIX,), {"node_labels": ["a", "z"], "class_names": ["a"]}, "class_names lacks"),
    ],
)
def test_a_mistake_is_named(arguments, options, message):
    with pytest.raises(GatvizError, match=message):
        gatviz.from_arrays(*arguments, **options)


@pytest.mark.parametrize("given", [[1, -5, 0], [1.0, np.nan, 0.0], ["a", None, "b"]])
def test_classes_are_numbers_or_names_and_may_be_blank(given):
    labels, names = read_classes(3, given, ["b", "a"])
    assert labels.tolist() == [1, -1, 0]
    assert names == ["b", "a"]


@pytest.mark.parametrize("size", [5, 2**30], ids=["positions fit in the keys", "they do not"])
def test_edges_are_sorted_by_receiver_and_repeats_keep_their_order(size):
    senders, receivers = np.random.default_rng(0).integers(5, size=(2, 60))
    expected = np.lexsort((senders, receivers))
    assert sorting_order(size, senders, receivers).tolist() == expected.tolist()
