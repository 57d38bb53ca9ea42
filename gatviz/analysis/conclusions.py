"""What the tests of an explanation and of a model's reliance come to, in sentences."""

import numpy as np

from gatviz.analysis.attribution import EdgeEffects
from gatviz.analysis.stakes import ROUNDING, say_metric
from gatviz.core.arrays import Array
from gatviz.core.attention import Measured
from gatviz.core.graph import Graph
from gatviz.core.task import Task
from gatviz.messages import tr
from gatviz.messages.quoting import quoted
from gatviz.model.probing.faithfulness import RANKINGS, resampled_means
from gatviz.model.probing.reliance import Change
from gatviz.model.probing.resampling import interval

FEWEST_EXAMPLES = 5  # for an interval over them to mean anything
LARGE_LOSS = 0.05  # of the score


def where_they_part(graph: Graph, edges: EdgeEffects) -> str:
    """The edge with the most α against the one with the most effect."""
    if not len(edges.effects) or np.abs(edges.effects).max() < ROUNDING:
        return tr("No single edge moves this prediction by as much as a millionth.")

    def name(edge: int) -> str:
        ends = [graph.shown.nodes[end[edge]] for end in (edges.senders, edges.receivers)]
        if graph.is_text:  # where a name may be "."
            ends = [str(quoted(each)) for each in ends]
        return " → ".join(ends)

    by_alpha = np.argsort(-edges.alpha, kind="stable")
    loudest = int(by_alpha[0])
    strongest = int(edges.effects.argmax())
    if loudest == strongest:
        return tr(
            "{edge} has the highest α, and also supports the prediction most.", edge=name(loudest)
        )
    support = tr(
        "{edge} supports the prediction most, and is number {rank:,} of {count:,} by α.",
        edge=name(strongest),
        rank=1 + int((edges.alpha > edges.alpha[strongest]).sum()),
        count=len(by_alpha),
    )
    if edges.effects[loudest] < 0:
        return support + " " + tr("{edge} has the highest α, but opposes it.", edge=name(loudest))
    share = edges.effects[loudest] / edges.effects[strongest]
    weaker = tr(
        "{edge} has the highest α, and {share:.0%} of that effect.", edge=name(loudest), share=share
    )
    return f"{support} {weaker}"


def faithfulness_verdict(losses: Array) -> str:
    """`losses` is [example, ranking, share]. Rankings are compared example by example."""
    if len(losses) < FEWEST_EXAMPLES:
        return tr("There are too few test examples to tell.")
    alpha, effect, random = (losses[:, RANKINGS.index(name)].mean(axis=1) for name in RANKINGS)
    alpha_low, alpha_high = interval(resampled_means(alpha - random))
    effect_low, _ = interval(resampled_means(effect - random))
    if effect_low <= ROUNDING:
        return tr(
            "No ranking does clearly better than chance: the predictions hardly rest on edges."
        )
    if alpha_high < -ROUNDING:
        return tr("Attention finds the edges that matter worse than chance.")
    if alpha_low <= ROUNDING:
        return tr(
            "Attention finds the edges that matter no better than chance, as far as can be told."
        )
    return tr(
        "Attention finds the edges that matter better than chance, by {share:.0%} of the margin"
        " that the effects have.",
        share=(alpha - random).mean() / (effect - random).mean(),
    )


def is_clear_loss(change: Change, task: Task) -> bool:
    return max(task.sign * change.low, task.sign * change.high) < 0


def say_score_change(task: Task, before: float, after: float, is_elsewhere: bool) -> str:
    metric = say_metric(task.metric, is_elsewhere)
    first = task.say_score(before)
    second = task.say_score(after)
    if first == second:
        return tr("{metric} stays at {before}", metric=metric, before=first)
    return tr("{metric} goes from {before} to {after}", metric=metric, before=first, after=second)


def reliance_verdict(everything: Change, task: Task, is_elsewhere: bool = False) -> str:
    before = everything.score - everything.change
    change = say_score_change(task, before, everything.score, is_elsewhere)
    scores = tr("With every head uniform, {change}.", change=change)
    if is_clear_loss(everything, task):
        return tr("This model relies on its attention.") + " " + scores
    return tr("This model does not clearly rely on its attention.") + " " + scores


def captured_reliance_verdict(measured: Measured) -> str:
    """The metric may be a score or a loss, so this does not say which way is better."""
    return tr(
        "{metric} is {score:.4g}, and {uniform:.4g} with every head uniform.",
        metric=tr(measured.metric).capitalize(),
        score=measured.score,
        uniform=measured.score_if_uniform,
    )


def pruning_verdict(steps: list[Change], heads: int, task: Task) -> str:
    """With few test examples even a ruinous loss is not clear, so a large one ends it too."""
    before = steps[0].score - steps[0].change

    def is_loss(step: Change) -> bool:
        return is_clear_loss(step, task) or -task.sign * step.change > LARGE_LOSS * before

    spared = next((at for at, step in enumerate(steps) if is_loss(step)), len(steps))
    if spared:
        return tr(
            "With {left} of its {heads:head|heads} it scores {score}, against {before} with all:"
            " no clear loss.",
            left=heads - spared,
            heads=heads,
            score=task.say_score(steps[spared - 1].score),
            before=task.say_score(before),
        )
    if is_clear_loss(steps[0], task):
        return tr("Silencing even the least needed head is a clear loss.")
    return tr(
        "Without even the least needed head it scores {score}, against {before}, though the test"
        " examples are too few to be sure.",
        score=task.say_score(steps[0].score),
        before=task.say_score(before),
    )
