"""What is predicted: its targets, loss, score and wording. An example is a node, or a graph."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, softmax

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TEST, TRAIN, UNLABELLED
from gatviz.messages import Message, listed, tr
from gatviz.messages.quoting import quoted, some

if TYPE_CHECKING:
    from torch import Tensor

# Two classes are lopsided when one has more than twice the other's examples, among enough to tell.
LOPSIDED_RATIO = 2
MIN_LOPSIDED_EXAMPLES = 10
# Past these, a change in a float32 output is rounding.
PERCENT_DECIMALS = range(1, 5)
NUMBER_DIGITS = range(4, 7)
SPLIT_NAMES = {
    "random": Message("random split"),
    "scaffold": Message("scaffold split"),
    "published": Message("published split"),
    "given": Message("given split"),
}


def roc_auc(scores: Array, is_positive: Array) -> float:
    """The chance that a positive outscores a negative; ties count half."""
    positives = scores[is_positive]
    negatives = np.sort(scores[~is_positive])
    if not len(positives) or not len(negatives):
        return np.nan
    beaten = np.searchsorted(negatives, positives, "left")
    beaten_or_tied = np.searchsorted(negatives, positives, "right")
    return float((beaten + beaten_or_tied).mean() / 2 / len(negatives))


def _told_apart(first: float, second: float, pattern: str, digits: range) -> tuple[str, str]:
    """With the fewest digits at which they differ, or with the fewest of all if they never do."""
    pairs = [(f"{first:.{count}{pattern}}", f"{second:.{count}{pattern}}") for count in digits]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def _say_move(what: str, before: str, after: str, has_risen: bool) -> str:
    if before == after:
        return tr("{what} stays at {before}.", what=what, before=before)
    if has_risen:
        return tr("{what} rises from {before} to {after}.", what=what, before=before, after=after)
    return tr("{what} falls from {before} to {after}.", what=what, before=before, after=after)


class Task:
    """`outputs` are [example, output] in the user's terms: probabilities, or the number itself."""

    metric: str
    score_name: str
    effect_name = Message("drop in probability")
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

    def say_shift(self, before: Array, after: Array) -> str:
        """What became of one example's largest output."""
        followed = int(before.argmax())
        shown = self.graph.shown
        names = shown.classes if self.graph.task == "classes" else shown.targets
        what = tr("The probability of {name}", name=quoted(names[followed]))
        texts = _told_apart(before[followed], after[followed], "%", PERCENT_DECIMALS)
        return _say_move(what, *texts, has_risen=after[followed] > before[followed])

    def say_score(self, score: float) -> str:
        return f"{score:.3g}"

    def score(self, outputs: Array, split: int = TEST) -> float:
        examples = self.graph.examples_in(split)
        return self.compare(outputs[examples], self.targets[examples]) if len(examples) else np.nan

    def guess(self) -> Array:
        """The output of a model that knows only the training examples' targets."""
        raise NotImplementedError

    def baseline(self) -> float:
        """The test score of always giving `guess`."""
        if not len(self.graph.examples_in(TRAIN)):
            return np.nan
        return self.score(np.broadcast_to(self.guess(), (len(self.targets), self.width)))

    def describe(self, outputs: Array) -> str:
        """The test score, with the split that it is on and what guessing would score."""
        metric = Message(self.score_name)
        if not len(self.graph.examples_in(TEST)):
            noun = Message(self.graph.example_noun)
            return Message("no test {metric}, for lack of test {noun}s", metric=metric, noun=noun)
        split = SPLIT_NAMES[self.graph.split_kind]
        if np.isnan(score := self.score(outputs)):
            return Message(
                "no test {metric}, which needs a yes and a no in the test set ({split})",
                metric=metric,
                split=split,
            )
        scores = [Message("test {metric} {score}", metric=metric, score=self.say_score(score))]
        guesses = [self.say_score(self.baseline())]
        if other := self.second_opinion():
            other_score = other.score(outputs)
            if not np.isnan(other_score):
                said = other.say_score(other_score)
                scores.append(
                    Message("{metric} {score}", metric=Message(other.score_name), score=said)
                )
                guesses.append(other.say_score(other.baseline()))
        if np.isnan(self.baseline()):
            return Message("{scores} ({split})", scores=listed(scores), split=split)
        return Message(
            "{scores} ({split}; guessing gives {guesses})",
            scores=listed(scores),
            split=split,
            guesses=listed(guesses),
        )

    def second_opinion(self) -> "Task | None":
        """Another way to score the same outputs, which is worth saying beside the first."""
        return None


class Classes(Task):
    metric = "accuracy"
    score_name = "accuracy"

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.targets = graph.labels
        self.width = graph.num_classes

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

    def say_truth(self, example: int) -> str:
        return self.graph.class_name(self.targets[example])

    def say_output(self, output: Array) -> str:
        return f"{self.graph.shown.classes[output.argmax()]} ({output.max():.1%})"

    def say_score(self, score: float) -> str:
        return f"{score:.1%}"

    def guess(self) -> Array:
        counts = np.bincount(self.targets[self.graph.examples_in(TRAIN)], minlength=self.width)
        return counts / counts.sum()

    def second_opinion(self) -> Task | None:
        return LopsidedClasses(self.graph) if self.width == 2 else None


class LopsidedClasses(Classes):
    """Two classes of which one is rare, so that accuracy would reward always guessing the other."""

    metric = "roc_auc"
    score_name = "ROC AUC"

    def compare(self, outputs: Array, targets: Array) -> float:
        return roc_auc(outputs[:, 1], targets == 1)

    def say_score(self, score: float) -> str:
        return f"{score:.3f}"

    def second_opinion(self) -> Task:
        return Classes(self.graph)


class Number(Task):
    metric = "rmse"
    score_name = "RMSE"
    effect_name = Message("drop in the prediction")
    sign = -1

    def __init__(self, graph: Graph) -> None:
        assert graph.values is not None
        super().__init__(graph)
        self.targets = graph.values
        self.width = 1

    def scaling(self) -> tuple[float, float]:
        known = self.targets[self.graph.examples_in(TRAIN)]
        return (float(known.mean()), float(known.std()) or 1.0) if len(known) else (0.0, 1.0)

    def guess(self) -> Array:
        return np.array([self.scaling()[0]])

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

    def say_shift(self, before: Array, after: Array) -> str:
        texts = _told_apart(before[0], after[0], "g", NUMBER_DIGITS)
        first, second = (text.replace("-", "−") for text in texts)
        return _say_move(tr("The prediction"), first, second, has_risen=after[0] > before[0])


class Labels(Task):
    """Several yes/no labels, any of which may be blank."""

    metric = "roc_auc"
    score_name = "ROC AUC"

    def __init__(self, graph: Graph) -> None:
        assert graph.values is not None
        super().__init__(graph)
        self.targets = graph.values
        self.width = len(graph.shown.targets)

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
        areas = self._areas(outputs, targets)
        return np.nan if np.isnan(areas).all() else float(np.nanmean(areas))

    @staticmethod
    def _areas(outputs: Array, targets: Array) -> Array:
        columns = zip(outputs.T, targets.T, ~np.isnan(targets.T), strict=True)
        return np.array(
            [roc_auc(scores[known], truth[known] == 1) for scores, truth, known in columns]
        )

    def label_scores(self, outputs: Array) -> Array:
        """Each label's test ROC AUC; NaN for one whose test examples lack a yes or a no."""
        examples = self.graph.examples_in(TEST)
        return self._areas(outputs[examples], self.targets[examples])

    def guess(self) -> Array:
        return np.full(self.width, 0.5)

    def say_score(self, score: float) -> str:
        return f"{score:.3f}"

    def describe(self, outputs: Array) -> str:
        is_unscored = np.isnan(self.label_scores(outputs))
        if is_unscored.all() or not is_unscored.any():
            return super().describe(outputs)
        return Message(
            "{first}, over {scored} of {all} labels: the test set lacks a yes or a no for {items}",
            first=super().describe(outputs),
            scored=int((~is_unscored).sum()),
            all=self.width,
            items=some(np.array(self.graph.target_names)[is_unscored]),
        )

    def say_truth(self, example: int) -> str:
        row = self.targets[example]
        if np.isnan(row).all():
            return tr("unknown")
        if self.width == 1:
            return tr("yes") if row[0] == 1 else tr("no")
        named = zip(self.graph.shown.targets, row, strict=True)
        said = ", ".join(name for name, value in named if value == 1) or tr("no to all")
        if blanks := np.isnan(row).sum():
            return f"{said} {tr('({count} blank)', count=blanks)}"
        return said

    def say_output(self, output: Array) -> str:
        names = self.graph.shown.targets
        if self.width == 1:
            answer = tr("yes") if output[0] > 0.5 else tr("no")
            return tr(
                "{answer} ({name}: {share:.0%})", answer=answer, name=names[0], share=output[0]
            )
        if output.max() <= 0.5:
            likeliest = {"name": names[output.argmax()], "share": output.max()}
            return tr("no to all (nearest is {name}, {share:.0%})", **likeliest)
        named = zip(names, output, strict=True)
        return ", ".join(f"{name} ({share:.0%})" for name, share in named if share > 0.5)


TASKS: dict[str, type[Task]] = {"classes": Classes, "number": Number, "labels": Labels}


def task_of(graph: Graph) -> Task:
    return LopsidedClasses(graph) if _is_lopsided(graph) else TASKS[graph.task](graph)


def _is_lopsided(graph: Graph) -> bool:
    if graph.task != "classes" or graph.num_classes != 2:
        return False
    fewer, more = sorted(graph.known_class_sizes)
    return fewer + more >= MIN_LOPSIDED_EXAMPLES and more > LOPSIDED_RATIO * fewer
