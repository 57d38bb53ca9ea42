"""The tab that cuts the top edges of many test examples, by α, by effect and at random."""

import numpy as np

from gatviz.analysis.conclusions import faithfulness_verdict
from gatviz.figures.intervals import faithfulness_curves
from gatviz.messages import tr
from gatviz.model.probing.faithfulness import chosen_examples, curves_of, losses_by_example
from gatviz.server.viewed_model import Model
from gatviz.ui import widgets
from gatviz.ui.stepwise import stepwise

EXAMPLES = 100


def faithfulness(part: Model) -> None:
    run = part.entire.run
    if run is None:
        widgets.needs_weights(tr("Cutting edges"))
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
