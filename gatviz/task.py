"""What is predicted: its targets, loss, score and wording. An example is a node, or a graph."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit, softmax

from gatviz.graph import TEST, TRAIN, UNLABELLED, Array, Graph
from gatviz.messages import Message, listed, tr

if TYPE_CHECKING:
    from torch import Tensor


def roc_auc(scores: Array, is_positive: Array) -> float:
    """The chance that a positive outscores a negative; ties count half."""
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    if not len(positives) or not len(negatives):
        return np.nan
    below = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / 2 / len(negatives))


class Task:
    """`outputs` are [example, output] in the user's terms: probabilities, or the number itself."""

    metric: str
    score_name: str
    effect_name = Message("probability lost")
    sign = 1  # −1 where a lower score is better
    width: int
    targets: Array

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def scaling(self) -> tuple[float, float]:
        """The mean and deviation that the network's own outputs are in units of."""
        return 0.0, 1.0

    def outputs(self, logits: Array) -> Array:
        return logits

    def predictions(self, outputs: Array) -> Array:
        raise NotImplementedError

    def loss(self, logits: "Tensor", targets: "Tensor") -> "Tensor":
        raise NotImplementedError

    def compare(self, outputs: Array, targets: Array) -> float:
        raise NotImplementedError

    def errors(self, outputs: Array) -> Array:
        """How wrong each example is; NaN without a target."""
        return np.ma.masked_invalid(np.abs(outputs - self.targets)).mean(axis=1).filled(np.nan)

    def say_truth(self, example: int) -> str:
        raise NotImplementedError

    def say_output(self, output: Array) -> str:
        raise NotImplementedError

    def say_score(self, score: float) -> str:
        return f"{score:.3g}"

    def score(self, outputs: Array, split: int = TEST) -> float:
        examples = self.graph.examples_in(split)
        return self.compare(outputs[examples], self.targets[examples]) if len(examples) else np.nan

    def describe(self, outputs: Array) -> str:
        metric = Message(self.score_name)
        if np.isnan(score := self.score(outputs)):
            noun = Message(self.graph.example_noun)
            return Message("no test {metric}, for lack of test {noun}s", metric=metric, noun=noun)
        return Message("test {metric} {score}", metric=metric, score=self.say_score(score))


class Classes(Task):
    metric = score_name = "accuracy"

    def __init__(self, graph: Graph) -> None:
        self.graph, self.targets, self.width = graph, graph.labels, graph.num_classes

    def outputs(self, logits: Array) -> Array:
        return softmax(logits, axis=1)

    def predictions(self, outputs: Array) -> Array:
        return np.where(np.isnan(outputs[:, 0]), UNLABELLED, outputs.argmax(axis=1))

    def loss(self, logits: "Tensor", targets: "Tensor") -> "Tensor":
        from torch.nn.functional import cross_entropy

        return cross_entropy(logits, targets)

    def compare(self, outputs: Array, targets: Array) -> float:
        return float((outputs.argmax(axis=1) == targets).mean())

    def errors(self, outputs: Array) -> Array:
        right = outputs[np.arange(len(outputs)), self.targets]
        return np.where(self.targets == UNLABELLED, np.nan, 1 - right)

    def test_roc_auc(self, outputs: Array) -> float:
        examples = self.graph.examples_in(TEST)
        return (
            roc_auc(outputs[examples, -1], self.targets[examples] == 1)
            if self.width == 2
            else np.nan
        )

    def say_truth(self, example: int) -> str:
        return self.graph.class_name(self.targets[example])

    def say_output(self, output: Array) -> str:
        return f"{self.graph.shown.classes[output.argmax()]} ({output.max():.1%})"

    def say_score(self, score: float) -> str:
        return f"{score:.1%}"

    def describe(self, outputs: Array) -> str:
        area = self.test_roc_auc(outputs)
        return listed([super().describe(outputs), *[f"ROC AUC {area:.2f}"] * (not np.isnan(area))])


class Number(Task):
    metric, score_name, effect_name, sign = "rmse", "RMSE", Message("value lost"), -1

    def __init__(self, graph: Graph) -> None:
        assert graph.values is not None
        self.graph, self.targets, self.width = graph, graph.values, 1

    def scaling(self) -> tuple[float, float]:
        known = self.targets[self.graph.examples_in(TRAIN)]
        return (float(known.mean()), float(known.std()) or 1.0) if len(known) else (0.0, 1.0)

    def predictions(self, outputs: Array) -> Array:
        return outputs[:, 0]

    def loss(self, logits: "Tensor", targets: "Tensor") -> "Tensor":
        return (logits - targets).square().mean()

    def compare(self, outputs: Array, targets: Array) -> float:
        return float(np.sqrt(np.mean((outputs - targets) ** 2)))

    def say_truth(self, example: int) -> str:
        return self.say_output(self.targets[example])

    def say_output(self, output: Array) -> str:
        return tr("unknown") if np.isnan(output[0]) else f"{output[0]:.4g}".replace("-", "−")


class Labels(Task):
    """Several yes/no labels, any of which may be blank."""

    metric, score_name = "roc_auc", "ROC AUC"

    def __init__(self, graph: Graph) -> None:
        assert graph.values is not None
        self.graph, self.targets, self.width = graph, graph.values, len(graph.shown.targets)

    def outputs(self, logits: Array) -> Array:
        return expit(logits)

    def predictions(self, outputs: Array) -> Array:
        return outputs > 0.5

    def loss(self, logits: "Tensor", targets: "Tensor") -> "Tensor":
        from torch.nn.functional import binary_cross_entropy_with_logits

        present = ~targets.isnan()
        return binary_cross_entropy_with_logits(logits[present], targets[present])

    def compare(self, outputs: Array, targets: Array) -> float:
        """The mean over the labels that have both a yes and a no."""
        columns = zip(outputs.T, targets.T, ~np.isnan(targets.T), strict=True)
        areas = np.array(
            [roc_auc(scores[known], truth[known] == 1) for scores, truth, known in columns]
        )
        return float(areas[~np.isnan(areas)].mean()) if not np.isnan(areas).all() else np.nan

    def say_truth(self, example: int) -> str:
        row = self.targets[example]
        yes = [
            name for name, value in zip(self.graph.shown.targets, row, strict=True) if value == 1
        ]
        blanks = " " + tr("({count} blank)", count=gaps) if (gaps := np.isnan(row).sum()) else ""
        return tr("unknown") if np.isnan(row).all() else (", ".join(yes) or tr("none")) + blanks

    def say_output(self, output: Array) -> str:
        named = zip(self.graph.shown.targets, output, strict=True)
        return ", ".join(f"{name} ({share:.0%})" for name, share in named if share > 0.5) or tr(
            "none"
        )


TASKS: dict[str, Any] = {"classes": Classes, "number": Number, "labels": Labels}


def task_of(graph: Graph) -> Task:
    return TASKS[graph.task](graph)
