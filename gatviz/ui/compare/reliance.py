"""The tab that makes every head and layer uniform in turn, and prunes heads."""

import pandas as pd
import streamlit as st

from gatviz.analysis.conclusions import pruning_verdict, reliance_verdict
from gatviz.figures.intervals import pruning_curve, reliance_dots
from gatviz.messages import tr
from gatviz.model.probing import reliance as tests
from gatviz.model.training.run import Run
from gatviz.server.viewed_model import Model
from gatviz.ui import widgets
from gatviz.ui.stepwise import stepwise


def reliance(part: Model) -> None:
    model = part.entire
    if model.run is None:
        _as_captured(model)
        return
    left, right = st.columns(2, gap="large")
    with left:
        _made_uniform(model.run)
    with right:
        _pruned(model.run)


def _as_captured(model: Model) -> None:
    attention = model.attention
    if attention.measured.score is None:
        remedy = tr(
            "Capture it with metric=, a function of the model's output, to have every head tested."
        )
        widgets.needs_weights(tr("Changing attention"), remedy)
        return
    figure = reliance_dots(tests.reliance(attention), attention, attention.measured.metric)
    about = tr("The live model ran again with these heads uniform, when it was captured.")
    widgets.chart(figure, about, "chart reliance")


def _made_uniform(run: Run) -> None:
    total = len(tests.groups_of(run.attention()))
    label = tr("Testing whether each head matters")
    changes = stepwise("reliance", run, lambda: tests.changes_if_uniform(run), total, label)
    if not changes:
        return
    widgets.chart(
        reliance_dots(pd.DataFrame(changes), run.attention(), run.task.score_name),
        tr(
            "Each row makes those heads a plain average. Bars are 95% intervals over test examples."
        ),
        "chart reliance",
        title=reliance_verdict(changes[-1], run.task) if len(changes) == total else "",
    )


def _pruned(run: Run) -> None:
    attention = run.attention()
    total = tests.pruning_steps(attention)
    if not total:
        widgets.text(tr("Each layer has one head, so there is none to prune."), style="info")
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
