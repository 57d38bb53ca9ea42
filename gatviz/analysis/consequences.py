"""What followed from changing a model's attention, in sentences."""

import numpy as np

from gatviz.analysis.conclusions import say_score_change
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.messages import sentence, tr
from gatviz.model.training.run import Run


def changed_predictions(run: Run, after: Attention) -> Array:
    """The examples whose class or labels have changed. A number is not said to flip."""
    if run.graph.task == "number":
        return np.empty(0, int)
    differs = np.asarray(after.predictions) != run.predictions
    by_example = differs.reshape(len(differs), -1)  # with a column for each yes/no label
    return np.flatnonzero(by_example.any(axis=1))


def what_followed(run: Run, after: Attention) -> str:
    """For all the predictions, and for the score if there is one."""
    outputs = np.asarray(after.outputs)
    if run.graph.task == "number":
        moved = np.abs(outputs - run.outputs).mean()
        predictions = tr("Predictions moved by {change:.3g} on average.", change=moved)
    else:
        count = len(changed_predictions(run, after))
        predictions = tr("{predictions:prediction|predictions} changed.", predictions=count)
    if np.isnan(run.test_score):
        return predictions
    is_elsewhere = run.trained_on is not None
    scores = say_score_change(run.task, run.test_score, run.task.score(outputs), is_elsewhere)
    return f"{predictions} {sentence(scores)}"


def what_it_did_to(run: Run, after: Attention, example: int) -> str:
    said = [run.task.say_shift(run.outputs[example], np.asarray(after.outputs)[example])]
    if example in changed_predictions(run, after):
        said.append(tr("Now predicted: {target}.", target=after.say_prediction(example)))
    if run.graph.has_target[example]:
        said.append(tr("True: {target}.", target=run.task.say_truth(example)))
    return " ".join(said)
