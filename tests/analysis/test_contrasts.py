from dataclasses import replace

import numpy as np
import pytest

from gatviz.analysis import contrasts
from gatviz.analysis.listened import ranking
from gatviz.analysis.measures import match_heads
from gatviz.core.task import Classes, Number
from tests.support import attention_from_rows

EQUAL = np.full((3, 3), 1 / 3)
FIRST = np.tile([1.0, 0, 0], (3, 1))
LAST = np.tile([0, 0, 1.0], (3, 1))


def of_heads(*heads):
    return attention_from_rows(*heads, node_names=list("abc"))


@pytest.mark.parametrize(
    ("heads", "words"),
    [
        ((FIRST, EQUAL, LAST), "heads 0 and 2 differ most, by 1.00"),
        ((FIRST, LAST), "the two heads differ by 1.00"),
        ((EQUAL, 0.99 * EQUAL + 0.01 * LAST), "all heads attend alike"),
        ((EQUAL, EQUAL), "all heads are the same"),
        ((EQUAL,), "has only one head"),
    ],
)
def test_how_heads_differ(heads, words):
    # A weight of exactly 0 would be no edge.
    attention = of_heads(*(head + 1e-9 for head in heads))
    assert words in contrasts.how_heads_differ(attention, 0)


def test_the_favourite_is_named_only_where_there_is_one():
    attention = of_heads(EQUAL, (EQUAL + LAST) / 2)
    graph, layer = attention.graph, attention.layers[0]
    assert "head 1 has the clearest favourite: 'c', with 2.00" in contrasts.whom_it_favours(
        graph, layer, 0
    )
    assert "favourite: itself" in contrasts.whom_it_favours(graph, layer, 2)
    uniform, keen = (contrasts.who_is_heard_most(graph, ranking(layer, at), at) for at in (0, 1))
    assert "no node gets more than an equal share" in uniform
    assert "listens most to 'c': 2.00 times an equal share, from 2 listeners" in keen


def test_two_runs_with_their_heads_swapped_are_the_same():
    keen = (EQUAL + LAST) / 2
    ours = of_heads(EQUAL, keen).layers[0]
    swapped = of_heads(keen, EQUAL).layers[0]
    uniform = of_heads(EQUAL, EQUAL).layers[0]
    assert "in the same way" in contrasts.how_runs_differ(match_heads(ours, swapped))
    assert "apart on average" in contrasts.how_runs_differ(match_heads(ours, uniform))


@pytest.mark.parametrize(("places", "share"), [([0, 1, 5, 6], "100%"), ([0, 5, 0, 5], "0%")])
def test_classes_separate_when_each_point_is_nearest_to_its_own(places, share):
    graph = attention_from_rows(np.full((4, 4), 0.25)).graph
    graph = replace(graph, labels=np.array([0, 0, 1, 1]), class_names=("x", "y"))
    points = np.column_stack([places, np.zeros(4)])
    said = contrasts.how_classes_separate(graph, [(points, 1.0)])
    assert f" {share} of 4 nodes" in said
    assert "chance gives 33%" in said


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (0.5, "falls from 90.0% to 50.0%"),
        (0.90004, "rises from 90.000% to 90.004%"),
        (0.9 + 1e-8, "stays at 90.0%"),
    ],
)
def test_a_probabilitys_shift_has_a_direction_and_enough_digits(karate_run, after, words):
    said = Classes(karate_run.graph).say_shift(np.array([0.1, 0.9]), np.array([1 - after, after]))
    assert said == f"The probability of 'Officer' {words}."


def test_a_negative_number_that_nears_zero_rises(karate_run):
    task = Number(replace(karate_run.graph, values=np.zeros((34, 1))))
    assert (
        task.say_shift(np.array([-2.0]), np.array([-1.5]))
        == "The prediction rises from −2 to −1.5."
    )
