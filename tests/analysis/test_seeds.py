import math

import numpy as np
import pytest
from scipy import stats

import gatviz
from gatviz.analysis import seeds
from gatviz.core.spec import ATTENTION_KINDS
from gatviz.core.task import task_of
from gatviz.figures.seeds import seed_dots
from tests.support import attention_from_rows

HIGH = [0.90, 0.92, 0.91, 0.95, 0.93]
MIDDLE = [0.80, 0.84, 0.78, 0.83, 0.81]
LOW = [0.60, 0.72, 0.55, 0.66]


@pytest.fixture(scope="module")
def task():
    return task_of(gatviz.load_graph("two-clues"))


def test_the_interval_is_welchs():
    found = seeds.compare(HIGH, LOW, "uniform")
    expected = stats.ttest_ind(HIGH, LOW, equal_var=False).confidence_interval(0.95)
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_a_lower_error_is_a_gain():
    assert seeds.compare(LOW, HIGH, "gcn").answer == "hurts"
    of_errors = seeds.compare(LOW, HIGH, "gcn", sign=-1)
    assert of_errors.answer == "helps"
    assert 0 < of_errors.low < of_errors.gain < of_errors.high


@pytest.mark.parametrize(
    ("ours", "theirs", "answer"),
    [
        ([1.0] * 5, [1.0] * 5, "cannot tell"),
        ([0.1 + 0.2] * 5, [0.3] * 3, "cannot tell"),
        ([0.0] * 5, [0.0] * 5, "cannot tell"),
        ([1.0] * 5, [0.5] * 5, "helps"),
        ([1.0] * 2, [0.5] * 5, "cannot tell"),
        ([math.nan] * 5, LOW, "cannot tell"),
        ([], [], "cannot tell"),
        ([*HIGH, math.nan, math.inf], LOW, "helps"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_ties_and_missing_scores(ours, theirs, answer, task):
    found = seeds.compare(ours, theirs, "uniform")
    assert found.answer == answer
    assert "nan" not in seeds.say_comparison(found, task)


def test_noise_alone_is_seldom_called_a_difference():
    draws = np.random.default_rng(0).binomial(40, 0.8, (1000, 2, 5)) / 40
    answers = [seeds.compare(ours, theirs, "uniform").answer for ours, theirs in draws]
    assert 0.93 < answers.count("cannot tell") / len(answers) < 0.98


@pytest.mark.parametrize(
    ("twins", "answer"),
    [
        ({"uniform": LOW, "gcn": LOW, "gatv2": HIGH}, "helps"),
        ({"uniform": LOW, "gcn": MIDDLE}, "cannot tell"),
        ({"uniform": LOW, "gcn": HIGH}, "hurts"),
        ({"gatv2": LOW}, "cannot tell"),
    ],
)
def test_attention_must_beat_every_twin_with_fixed_weights(twins, answer, task):
    assert seeds.judge({"gat": MIDDLE, **twins}, "gat", task).answer == answer


def test_a_win_below_guessing_is_said_to_be_one(task):
    verdict = seeds.judge({"gat": [0.02] * 5, "uniform": [0.01] * 5}, "gat", task)
    assert seeds.say_verdict(verdict).endswith("GAT does no better than guessing.")


def test_on_two_clues_attention_helps(task):
    runs = {
        kind: [gatviz.train(task.graph, attention=kind, epochs=60, seed=s) for s in range(5)]
        for kind in ("gat", "uniform", "gcn")
    }
    scores = {kind: [run.test_score for run in each] for kind, each in runs.items()}
    verdict = seeds.judge(scores, "gat", task)
    assert (verdict.answer, verdict.beats_guessing) == ("helps", True)
    first, *others = seeds.first_layers(task.graph, [*map(seeds.SeedResult.of, runs["gat"])])
    assert max(habit.seeds for habit in seeds.habits(first, others)) >= 4


def test_a_model_cannot_be_told_from_itself_on_other_seeds():
    graph = gatviz.load_graph("noisy-communities")
    scores = [gatviz.train(graph, epochs=20, seed=seed).test_score for seed in range(10)]
    assert len(set(scores)) > 1
    assert seeds.compare(scores[:5], scores[5:], "gat").answer == "cannot tell"


def test_a_habit_is_found_under_any_head_number():
    def layer(*favourites):
        """In each head, every node gives most to one sender; None is a plain average."""
        rows = [
            np.full(3, 1 / 3) if at is None else 0.05 + 0.85 * np.eye(3)[at] for at in favourites
        ]
        return attention_from_rows(*(np.tile(row, (3, 1)) for row in rows)).layers[0]

    others = [layer(2, 0, None), layer(None, None, 0), layer(2, 2, 2), layer(0, 0, None)]
    found = seeds.habits(layer(0, 1, None), others)
    assert [seeds.say_recurrence(habit) for habit in found] == [
        "This habit recurs in 4 of 5 seeds.",
        "No other seed has a head like it.",
    ]


def test_equal_scores_are_separate_dots_beside_guessing(task):
    scores = {kind: {} for kind in ATTENTION_KINDS} | {"gatv2": {0: 1.0, 1: 1.0}}
    figure = seed_dots(scores, range(5), task)
    dots = figure.data[1]
    assert dots.x == (1, 1)
    assert 0.5 < dots.y[0] < dots.y[1] < 1.5
    assert figure.layout.shapes[0].x0 == task.baseline()
