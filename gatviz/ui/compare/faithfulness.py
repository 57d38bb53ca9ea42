"""The tab that cuts the top edges of many test examples, by α, by effect and at random."""

import numpy as np

from gatviz.analysis.conclusions import faithfulness_verdict
from gatviz.core.attention import Attention
from gatviz.figures.intervals import faithfulness_curves
from gatviz.messages import tr
from gatviz.model.probing.faithfulness import (
    captured_losses,
    chosen_examples,
    curves_of,
    cuttable_examples,
    losses_by_example,
)
from gatviz.server.viewed_model import Model
from gatviz.ui import widgets
from gatviz.ui.compare import evidence
from gatviz.ui.compare.charts import answer, main_chart
from gatviz.ui.stepwise import stepwise

EXAMPLES = 100


def faithfulness(part: Model) -> None:
    run = part.entire.run
    if run is None:
        _as_captured(part.entire.attention)
        return
    if not len(cuttable_examples(run)):
        widgets.text(tr("No test example has an edge, so there is nothing to cut."), style="info")
        return
    examples = chosen_examples(run, EXAMPLES)
    done = stepwise(
        "faithfulness",
        run,
        lambda: losses_by_example(run, examples),
        len(examples),
        tr("Cutting edges"),
    )
    if not done:
        return
    losses = np.array(done)
    answer(faithfulness_verdict(losses))
    measured_on = evidence.measured_on(part, len(losses))
    widgets.text(measured_on, style="quiet", link=evidence.full_dataset(part))
    about = tr(
        "Each curve cuts the edges that one ranking puts first, so a higher curve is a better"
        " explanation; below zero, the prediction rises. These are means, with 95% intervals."
    )
    figure = faithfulness_curves(curves_of(losses), run.task.effect_name)
    main_chart(figure, about, key="chart faithfulness")


def _as_captured(attention: Attention) -> None:
    if attention.measured.explained is None:
        remedy = tr("Capture it with explain=, which picks one output, to store the effects.")
        widgets.needs_weights(tr("Cutting edges"), remedy)
        return
    if not len(attention.measured.losses):  # one step of a time series, or too large to cut
        widgets.text(tr("No edges were cut when this attention was captured."), style="info")
        return
    losses = captured_losses(attention)
    about = tr(
        "Each curve cuts the edges that one ranking puts first, so a higher curve is a better"
        " explanation. This is the one output that was explained; the interval is over random"
        " orders."
    )
    figure = faithfulness_curves(curves_of(losses), tr("drop in the output"))
    answer(faithfulness_verdict(losses))
    main_chart(figure, about, key="chart faithfulness")
