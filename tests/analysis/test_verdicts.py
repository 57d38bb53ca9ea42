"""What the sentences claim: whether a head matters, and that a mean is no limit."""

from dataclasses import replace

import numpy as np
import pytest

import gatviz
from gatviz.analysis.stakes import Stakes, with_stakes
from gatviz.analysis.verdicts import model_verdict
from gatviz.model.probing.interventions import Intervention, intervene
from tests.support import attention_from_rows, close

ROWS = [[0.9, 0.1], [0.2, 0.8]]
COVERED = "other heads cover for it: made uniform, it changes the metric by"


@pytest.mark.parametrize(
    ("alone", "silenced", "together", "clause"),
    [
        (0, 0, -0.45, f"{COVERED} 0, and its whole layer by -0.45"),
        (-0.001, -0.1, -0.45, f"{COVERED} -0.001, and its whole layer by -0.45"),
        (-0.2, -0.3, -0.45, "made uniform, it changes the metric by -0.2"),
        (0, -0.3, 0, "a plain average would do as well"),
        (0, 0, 0, "the metric is the same with it uniform or silenced"),
        (0, 0, None, "a plain average in this head alone would do as well"),
    ],
)
def test_a_captured_head_is_read_beside_its_layer(alone, silenced, together, clause):
    attention = attention_from_rows(ROWS, ROWS)
    changes = np.array([[alone, silenced]] * 2, float)
    layer = replace(attention.layers[0], changes=changes, change_together=together)
    report = gatviz.head_report(replace(attention, layers=(layer,)))
    assert report.verdict[0].split("; ")[-1] == clause
    assert report.iloc[0].get("layer_change_if_uniform") == together


def test_nobody_covers_for_a_layer_that_does_better_uniform():
    stakes = Stakes(np.zeros(2), np.zeros(2), 0.02, layer_matters=False, run_metric="accuracy")
    assert with_stakes("is uneven", stakes, 0, 0.3) == (
        "is uneven; made uniform, it changes the test accuracy by 0, and its whole layer by +2.0"
        " points"
    )


def test_a_run_gives_its_layers_figure_and_says_that_a_head_matters(two_clues_run):
    run = two_clues_run
    report = gatviz.head_report(run)
    uniform = intervene(run, Intervention(uniform=frozenset({(0, 0), (0, 1)})))
    close(report.layer_change_if_uniform, run.task.score(uniform.outputs) - run.test_score)
    points = 100 * report.change_if_uniform[0]
    assert report.verdict[0].endswith(f"it changes the test accuracy by {points:+.1f} points")


def test_a_runs_spare_heads_cover_for_each_other():
    run = gatviz.train(gatviz.load_graph("two-clues"), heads=8)
    report = gatviz.head_report(run)
    spare = report[report.change_if_uniform == 0]
    assert len(spare)
    assert (spare.layer_change_if_uniform < -0.2).all()
    assert spare.verdict.str.contains("other heads cover for it").all()


def test_one_uneven_node_among_many_is_not_hidden_by_the_mean():
    rows = (np.eye(50) + np.roll(np.eye(50), 1, axis=1)) / 2
    rows[7, [7, 8]] = 0.9, 0.1
    attention = attention_from_rows(rows)
    assert model_verdict(attention) == (
        "Attention is nearly uniform on average: the most uneven head moves 0.8% of it. The"
        " extreme is 40%, at node '7'."
    )
    assert gatviz.head_report(attention).verdict[0] == (
        "is nearly uniform: it moves 0.8% of its attention on average, and 40% where it is most"
        " uneven"
    )
