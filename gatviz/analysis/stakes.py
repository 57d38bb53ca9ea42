"""Whether a head matters: what the score does without it, read beside its layer's figure."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.task import TASKS
from gatviz.messages import tr

if TYPE_CHECKING:
    from gatviz.model.training.run import Run

ROUNDING = 1e-6  # a smaller difference is none
NOTICEABLE_LOSS = 0.01  # of a run's test score
# A head's own change is slight below this share of an equal part of its layer's.
SLIGHT = 0.25
SCORE_NAMES = {task.metric: task.score_name for task in TASKS.values()}


@dataclass(frozen=True)
class Stakes:
    """How the score changes when one layer's heads are changed."""

    if_uniform: Array  # for each head alone
    if_silenced: Array
    if_all_uniform: float  # NaN where it was not measured
    layer_matters: bool
    run_metric: str = ""  # empty for the metric given to `capture`
    is_elsewhere: bool = False  # than the graph that the model was trained and tested on

    def columns(self) -> dict[str, Array]:
        columns = {"change_if_uniform": self.if_uniform, "change_if_silenced": self.if_silenced}
        if not np.isnan(self.if_all_uniform):
            columns["layer_change_if_uniform"] = np.full(len(self.if_uniform), self.if_all_uniform)
        return columns


def captured_stakes(layer: LayerAttention) -> Stakes | None:
    if layer.changes is None:
        return None
    if_uniform, if_silenced = layer.changes.T
    together = np.nan if layer.change_together is None else layer.change_together
    # The metric may be a score or a loss, so a change either way counts.
    return Stakes(if_uniform, if_silenced, together, layer_matters=abs(together) >= ROUNDING)


def run_stakes(run: "Run") -> list[Stakes]:
    """For each layer, by running the model again."""
    from gatviz.model.probing.interventions import Intervention, head_changes, score_change

    stakes = []
    for index, layer in enumerate(run.attention().softmaxes):
        changes = head_changes(run, index)
        if_uniform = np.array(changes["change_if_uniform"])
        if_silenced = np.array(changes["change_if_silenced"])
        if layer.heads == 1:
            together = float(if_uniform[0])
        else:
            heads = frozenset((index, head) for head in range(layer.heads))
            together = score_change(run, Intervention(uniform=heads))
        loss = together if run.metric == "rmse" else -together
        matters = loss > NOTICEABLE_LOSS * run.test_score
        is_elsewhere = run.trained_on is not None
        stakes.append(Stakes(if_uniform, if_silenced, together, matters, run.metric, is_elsewhere))
    return stakes


def with_stakes(verdict: str, stakes: Stakes, head: int, unevenness: float) -> str:
    """The verdict, and a clause on whether the head matters if there is anything to say."""
    alone = stakes.if_uniform[head]
    is_plain_already = not unevenness >= ROUNDING and abs(alone) < ROUNDING
    if np.isnan(alone) or is_plain_already:
        return verdict
    return tr("{first}; {second}", first=verdict, second=_whether_it_matters(stakes, head))


def _whether_it_matters(stakes: Stakes, head: int) -> str:
    alone = stakes.if_uniform[head]
    together = stakes.if_all_uniform
    metric = say_metric(stakes.run_metric, stakes.is_elsewhere)
    is_unchanged = abs(alone) < ROUNDING
    is_slight = is_unchanged or abs(alone) < SLIGHT * abs(together) / len(stakes.if_uniform)
    if is_slight and abs(together) >= ROUNDING:
        both = tr(
            "made uniform, it changes {metric} by {alone}, and its whole layer by {together}",
            metric=metric,
            alone=_say_change(alone, stakes.run_metric),
            together=_say_change(together, stakes.run_metric),
        )
        if stakes.layer_matters:
            return tr("other heads cover for it: {figures}", figures=both)
        return both
    if not is_unchanged:
        change = _say_change(alone, stakes.run_metric)
        return tr("made uniform, it changes {metric} by {alone}", metric=metric, alone=change)
    if np.isnan(together):
        return tr("a plain average in this head alone would do as well")
    if abs(stakes.if_silenced[head]) < ROUNDING:
        return tr("{metric} is the same with it uniform or silenced", metric=metric)
    return tr("a plain average would do as well")


def say_metric(run_metric: str, is_elsewhere: bool) -> str:
    if not run_metric:
        return tr("the metric")
    if is_elsewhere:
        return tr("the {metric} on these examples", metric=tr(SCORE_NAMES[run_metric]))
    if run_metric == "accuracy":
        return tr("the test accuracy")
    if run_metric == "rmse":
        return tr("the test RMSE")
    return tr("the test ROC AUC")


def _say_change(change: float, run_metric: str) -> str:
    if abs(change) < ROUNDING:
        return "0"
    if run_metric == "accuracy":
        points = 100 * change
        digits = f"{points:+.1f}" if abs(points) >= 0.1 else f"{points:+.1g}"
        return tr("{number} points", number=digits)
    return f"{change:+.2g}"
