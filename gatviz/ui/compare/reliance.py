"""The tab that makes every head and layer uniform in turn, and prunes heads."""

import pandas as pd

from gatviz.analysis.conclusions import captured_reliance_verdict, pruning_verdict, reliance_verdict
from gatviz.core.attention import Attention
from gatviz.core.graph_parts import VALIDATION
from gatviz.figures.intervals import pruning_curve, reliance_dots
from gatviz.messages import tr
from gatviz.model.probing import reliance as tests
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import widgets
from gatviz.ui.compare import evidence
from gatviz.ui.compare.charts import answer, main_chart
from gatviz.ui.stepwise import stepwise


def reliance(part: Model) -> None:
    model = part.entire
    if model.run is None:
        _as_captured(model.attention)
        return
    if evidence.has_score(model):
        _made_uniform(model, model.run)
        _pruned(model, model.run)
    else:
        widgets.text(evidence.why_no_score(model), style="info", link=evidence.full_dataset(model))


def _as_captured(attention: Attention) -> None:
    if attention.measured.score is None:
        remedy = tr(
            "Capture it with metric=, a function of the model's output, to have every head tested."
        )
        widgets.needs_weights(tr("Changing attention"), remedy)
        return
    answer(captured_reliance_verdict(attention.measured))
    figure = reliance_dots(tests.reliance(attention), attention, attention.measured.metric)
    about = tr("The live model ran again with these heads uniform, when it was captured.")
    main_chart(figure, about, key="chart reliance")


def _made_uniform(model: Model, run: Run) -> None:
    total = len(tests.groups_of(run.attention()))
    label = tr("Testing whether each head matters")
    changes = stepwise("reliance", run, lambda: tests.changes_if_uniform(run), total, label)
    if not changes:
        return
    if len(changes) == total:
        answer(reliance_verdict(changes[-1], run.task, is_elsewhere=run.trained_on is not None))
    evidence.say_what_was_measured(model)
    main_chart(
        reliance_dots(pd.DataFrame(changes), run.attention(), run.task.score_name),
        tr("Each row makes those heads a plain average. Bars are 95% intervals over the examples."),
        key="chart reliance",
    )


def _pruned(model: Model, run: Run) -> None:
    attention = run.attention()
    total = tests.pruning_steps(attention)
    if not total:
        widgets.text(tr("Each layer has one head, so there is none to prune."), style="info")
        return
    if not len(run.graph.examples_in(VALIDATION)):
        words = tr(
            "Heads are pruned in an order chosen on validation examples, and there are none here."
        )
        widgets.text(words, style="info", link=evidence.full_dataset(model))
        return
    steps = stepwise("pruning", run, lambda: tests.pruned(run), total, tr("Pruning heads"))
    if not steps:
        return
    heads = total + len(attention.softmaxes)
    widgets.chart(
        pruning_curve(pd.DataFrame(steps), attention, run.test_score, run.task.score_name),
        tr("Heads are silenced in an order chosen on validation examples. Each layer keeps one."),
        "chart pruning",
        title=pruning_verdict(steps, heads, run.task) if len(steps) == total else "",
    )
