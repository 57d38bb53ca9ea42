"""What several seeds say together: whether attention helps, and whether a head's habit recurs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from scipy.special import stdtrit

from gatviz.analysis import measures
from gatviz.analysis.verdicts import NEARLY_UNIFORM, ROUNDING
from gatviz.core.arrays import Array
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.core.spec import ATTENTION_KINDS, FIXED_KINDS
from gatviz.core.task import Task
from gatviz.messages import Message, tr

if TYPE_CHECKING:
    from gatviz.model.training.run import Run

CONFIDENCE = 0.95
MIN_SEEDS = 3  # two accuracies are often equal by chance, which would pass for certainty
# A habit recurs where some head is within this share of its distance to a plain average.
RECURS_WITHIN = 0.5
MAX_COMPARED_EDGES = 20_000  # heads are compared on the receivers of about this many

Answer = Literal["helps", "hurts", "cannot tell"]
ANSWERS: dict[Answer, Message] = {
    "helps": Message("helps"),
    "hurts": Message("hurts"),
    "cannot tell": Message("cannot tell"),
}


@dataclass(frozen=True)
class SeedResult:
    """What is kept of one run."""

    score: float
    roc_auc: float
    alpha: Array  # of the first layer, on the compared edges

    @classmethod
    def of(cls, run: "Run") -> "SeedResult":
        alpha = run.attention().layers[0].alpha[compared_edges(run.graph)]
        return cls(run.test_score, run.test_roc_auc, alpha)


@dataclass(frozen=True)
class Comparison:
    """How much better a model's mean score is than a twin's. Of RMSE, better is lower."""

    twin: str
    answer: Answer
    gain: float
    low: float  # the ends of the interval; NaN with too few seeds
    high: float


@dataclass(frozen=True)
class Verdict:
    attention: str  # the kind that is judged
    answer: Answer
    beats_guessing: bool
    against: list[Comparison]


@dataclass(frozen=True)
class Habit:
    """A head that is not nearly uniform, and how many seeds have one like it, its own included."""

    head: int
    seeds: int
    out_of: int


def _known(scores: Sequence[float]) -> Array:
    values = np.asarray(scores, float)
    return values[np.isfinite(values)]


def compare(ours: Sequence[float], theirs: Sequence[float], twin: str, sign: int = 1) -> Comparison:
    """`sign` is −1 where a lower score is better. Runs that have no score are left out."""
    first = sign * _known(ours)
    second = sign * _known(theirs)
    fewest = min(len(first), len(second))
    gain = float(first.mean() - second.mean()) if fewest else math.nan
    margin = _welch_margin(first, second) if fewest >= MIN_SEEDS else math.nan
    answer: Answer = "cannot tell"
    if gain - margin > ROUNDING * abs(first).max(initial=0):
        answer = "helps"
    elif gain + margin < -ROUNDING * abs(second).max(initial=0):
        answer = "hurts"
    return Comparison(twin, answer, gain, gain - margin, gain + margin)


def _welch_margin(first: Array, second: Array) -> float:
    """Half of Welch's interval for the difference of two means.

    The runs are not paired by seed, since two kinds draw different weights from one seed.
    """
    sizes = np.array([len(first), len(second)])
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes  # of the two means
    total = variances.sum()
    if total == 0:
        return 0.0
    degrees_of_freedom = 1 / ((variances / total) ** 2 / (sizes - 1)).sum()
    return float(stdtrit(degrees_of_freedom, (1 + CONFIDENCE) / 2) * math.sqrt(total))


def judge(scores: Mapping[str, Sequence[float]], kind: str, task: Task) -> Verdict:
    """Compare one kind with every other, from the test scores of each over its seeds.

    Attention helps if it beats every twin with fixed weights, and hurts if one of those beats it.
    """
    twins = [twin for twin in scores if twin != kind]
    against = [compare(scores[kind], scores[twin], twin, task.sign) for twin in twins]
    of_fixed = {each.answer for each in against if each.twin in FIXED_KINDS}
    answer: Answer = "cannot tell"
    if "hurts" in of_fixed:
        answer = "hurts"
    elif of_fixed == {"helps"}:
        answer = "helps"
    guesses = [task.baseline()] * len(scores[kind])
    beats_guessing = compare(scores[kind], guesses, "guessing", task.sign).gain > ROUNDING
    return Verdict(kind, answer, beats_guessing, against)


def say_verdict(verdict: Verdict) -> str:
    kind = tr(ATTENTION_KINDS[verdict.attention])
    if verdict.answer == "helps":
        words = tr("Attention helps: {kind} beats every twin with fixed weights.", kind=kind)
    elif verdict.answer == "hurts":
        words = tr("Attention hurts: a twin with fixed weights beats {kind}.", kind=kind)
    else:
        words = tr(
            "Cannot tell whether attention helps: these seeds do not set {kind} apart from the"
            " best twin with fixed weights.",
            kind=kind,
        )
    if verdict.beats_guessing:
        return words
    return f"{words} {tr('{kind} does no better than guessing.', kind=kind)}"


def say_comparison(comparison: Comparison, task: Task) -> str:
    twin = tr(ATTENTION_KINDS[comparison.twin])
    if math.isnan(comparison.low):
        return tr(
            "Against {twin}: cannot tell, with scores from fewer than {count} seeds.",
            twin=twin,
            count=MIN_SEEDS,
        )
    return tr(
        "Against {twin}: {answer}. The gain is {gain} ({confidence:.0%} interval {low} to {high}).",
        twin=twin,
        answer=str(ANSWERS[comparison.answer]),
        gain=_say_gain(comparison.gain, task),
        confidence=CONFIDENCE,
        low=_signed(comparison.low, task),
        high=_signed(comparison.high, task),
    )


def _signed(gain: float, task: Task) -> str:
    text = f"{100 * gain:+z.1f}" if task.metric == "accuracy" else f"{gain:+z.3g}"
    return text.replace("-", "−")


def _say_gain(gain: float, task: Task) -> str:
    if task.metric == "accuracy":
        return tr("{gain} points", gain=_signed(gain, task))
    return tr("{gain} in {metric}", gain=_signed(gain, task), metric=tr(task.score_name))


def compared_edges(graph: Graph) -> Array:
    """Every edge into some evenly spaced receivers."""
    _, receivers = graph.looped_edges
    stride = math.ceil(len(receivers) / MAX_COMPARED_EDGES)
    return np.flatnonzero(receivers % stride == 0)


def first_layers(graph: Graph, results: Sequence[SeedResult]) -> list[LayerAttention]:
    edges = compared_edges(graph)
    senders, receivers = (ends[edges] for ends in graph.looped_edges)
    return [LayerAttention(graph.num_nodes, senders, receivers, each.alpha) for each in results]


def habits(layer: LayerAttention, of_other_seeds: Sequence[LayerAttention]) -> list[Habit]:
    """Match each of the layer's heads with the nearest head of every other seed."""
    uneven = np.flatnonzero(measures.unevenness(layer) >= NEARLY_UNIFORM)
    if not len(uneven):
        return []
    reach = RECURS_WITHIN * measures.distances_to_uniform(layer)
    seeds = np.ones(layer.heads, int)
    for other in of_other_seeds:
        seeds += measures.head_distances(layer, other).min(axis=1) < reach
    return [Habit(int(head), int(seeds[head]), 1 + len(of_other_seeds)) for head in uneven]


def say_recurrence(habit: Habit) -> str:
    if habit.seeds == 1:
        return tr("No other seed has a head like it.")
    return tr("This habit recurs in {some} of {all} seeds.", some=habit.seeds, all=habit.out_of)
