"""What a sweep found: each model's scores over its seeds, and what they say together."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from gatviz.analysis import measures
from gatviz.analysis.seeds import (
    Habit,
    SeedResult,
    Verdict,
    first_layers,
    habits,
    judge,
    say_comparison,
    say_recurrence,
    say_verdict,
)
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.core.spec import FIXED_KINDS
from gatviz.core.task import Task
from gatviz.messages import tr

# Heads are compared on this many pairs of seeds, and a habit is looked for in this many seeds.
MAX_SEED_PAIRS = 45
MAX_HABIT_SEEDS = 20


@dataclass(frozen=True)
class Row:
    """One model, as means over its seeds."""

    attention: str
    heads: int
    test_score: float
    test_score_std: float
    test_scores: list[float]
    test_roc_auc: float
    distance_to_match: float
    distance_to_uniform: float
    habits: list[Habit]  # of the first seed's first layer
    verdict: Verdict | None = None  # of attention that has a twin with fixed weights in the sweep

    def line(self, is_accuracy: bool) -> str:
        if is_accuracy:
            score = f"{100 * self.test_score:5.1f} ± {100 * self.test_score_std:4.1f}%"
        else:
            score = f"{self.test_score:5.3g} ± {self.test_score_std:5.2g}"
        line = (
            f"{self.attention:9}  {self.heads:5}  {score}  {self.test_roc_auc:7.3f}"
            f"  {self.distance_to_match:8.3f}  {self.distance_to_uniform:10.3f}"
        )
        return line.replace("nan", "  -")

    def findings(self, task: Task) -> list[str]:
        lines = []
        if self.verdict:
            lines.append(say_verdict(self.verdict))
            lines += [say_comparison(each, task) for each in self.verdict.against]
        for habit in self.habits:
            lines.append(f"Head {habit.head} of layer 0, seed 0: {say_recurrence(habit)}")
        if not lines:
            return []
        title = f"{self.attention}, {tr('{count:head|heads}', count=self.heads)}"
        return ["", title, *(f"  {line}" for line in lines)]


@dataclass(frozen=True)
class Summary:
    """Its fields, and those of its rows, are the keys of `gatviz sweep --json`."""

    graph: str
    seeds: int
    metric: str
    split_kind: str
    baseline_score: float
    resumed: int
    folder: str
    results: list[Row]

    def lines(self, task: Task) -> list[str]:
        is_accuracy = self.metric == "accuracy"
        seeds = tr("{count:seed|seeds}", count=self.seeds)
        baseline = format(self.baseline_score, ".1%" if is_accuracy else ".3g")
        return [
            f"{self.graph}, {seeds}, {self.split_kind} split; guessing gives {baseline}",
            f"attention  heads  {'test ' + self.metric:>13}  ROC AUC  to match  to uniform",
            *(row.line(is_accuracy) for row in self.results),
            "The last two are mean distances from a first-layer head to its best match in another"
            " seed,",
            "and to a plain average. Heads recur when the first is well below the second.",
            *(line for row in self.results for line in row.findings(task)),
        ]


def summarise(graph: Graph, recipe: Recipe, by_seed: list[SeedResult]) -> Row:
    layers = first_layers(graph, by_seed)
    can_recur = recipe.attention not in FIXED_KINDS and len(layers) > 1
    scores = [result.score for result in by_seed]
    to_uniform = [measures.distances_to_uniform(layer) for layer in layers]
    return Row(
        attention=recipe.attention,
        heads=recipe.heads,
        test_score=float(np.mean(scores)),
        test_score_std=float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan,
        test_scores=scores,
        test_roc_auc=float(np.mean([result.roc_auc for result in by_seed])),
        distance_to_match=_distance_to_match(layers) if can_recur else math.nan,
        distance_to_uniform=float(np.mean(to_uniform)),
        habits=habits(layers[0], layers[1:MAX_HABIT_SEEDS]) if can_recur else [],
    )


def with_verdict(row: Row, rows: list[Row], task: Task) -> Row:
    """A row's twins are those with its number of heads."""
    scores = {each.attention: each.test_scores for each in rows if each.heads == row.heads}
    if row.attention in FIXED_KINDS or scores.keys().isdisjoint(FIXED_KINDS):
        return row
    return replace(row, verdict=judge(scores, row.attention, task))


def _distance_to_match(layers: list[LayerAttention]) -> float:
    # Neighbouring seeds come first, so that a few pairs take in as many seeds as they can.
    pairs = sorted(combinations(range(len(layers)), 2), key=lambda pair: pair[1] - pair[0])
    distances = []
    for first, second in pairs[:MAX_SEED_PAIRS]:
        matches = measures.match_heads(layers[first], layers[second])
        distances += [match.distance for match in matches]
    return float(np.mean(distances))
