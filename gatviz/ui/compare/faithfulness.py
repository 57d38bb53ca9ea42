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
    losses_by_example,
)
from gatviz.server.viewed_model import Model
from gatviz.ui import widgets
from gatviz.ui.stepwise import stepwise

EXAMPLES = 100


def faithfulness(part: Model) -> None:
    run = part.entire.run
    if run is None:
        _as_captured(part.entire.attention)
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
    about = tr(
        "Each curve cuts the edges that one ranking puts first, so a higher curve is a better"
        " explanation. These are means over {examples} of the test set, with 95% intervals.",
        examples=run.graph.count_examples(len(losses)),
    )
    figure = faithfulness_curves(curves_of(losses), run.task.effect_name)
    widgets.chart(figure, about, "chart faithfulness", title=faithfulness_verdict(losses))


def _as_captured(attention: Attention) -> None:
    if attention.measured.explained is None:
        remedy = tr("Capture it with explain=, which picks one output, to store the effects.")
        widgets.needs_weights(tr("Cutting edges"), remedy)
        return
    losses = captured_losses(attention)
    about = tr(
        "Each curve cuts the edges that one ranking puts first, so a higher curve is a better"
        " explanation. This is the one output that was explained; the interval is over random"
        " orders."
    )
    figure = faithfulness_curves(curves_of(losses), tr("what the output loses"))
    widgets.chart(figure, about, "chart faithfulness", title=faithfulness_verdict(losses))
