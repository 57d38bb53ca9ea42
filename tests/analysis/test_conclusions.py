import pytest

from gatviz.analysis.conclusions import pruning_verdict
from gatviz.model.probing.reliance import Change


@pytest.mark.parametrize(
    ("scores", "margin", "words"),
    [
        ((0.9, 0.89, 0.5), 0.5, "With 3 of its 5 heads it scores 89.0%, against 90.0% with all"),
        ((0.5, 0.5, 0.5), 0.5, "it scores 50.0%, against 90.0%, though the test examples are too"),
        ((0.89, 0.89, 0.89), 0.001, "Silencing even the least needed head is a clear loss"),
    ],
)
def test_a_wide_interval_does_not_excuse_a_large_loss(karate_run, scores, margin, words):
    changes = [score - 0.9 for score in scores]
    steps = [Change("0.0", 0.9 + each, each, each - margin, each + margin) for each in changes]
    assert words in pruning_verdict(steps, 5, karate_run.task)
