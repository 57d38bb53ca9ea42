"""What a sweep found: each model's scores over its seeds, and whether its heads recur."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gatviz.analysis import measures
from gatviz.core.arrays import Array
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.messages import tr

# Heads are compared on the receivers of about this many edges, and on this many pairs of seeds.
MAX_COMPARED_EDGES = 20_000
MAX_SEED_PAIRS = 45


@dataclass(frozen=True)
class Result:
    """What is kept of one run."""

    score: float
    roc_auc: float
    alpha: Array  # of the first layer, on the compared edges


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

    def lines(self) -> list[str]:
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
        ]


def compared_edges(graph: Graph) -> Array:
    """Every edge into some evenly spaced receivers."""
    _, receivers = graph.looped_edges
    stride = math.ceil(len(receivers) / MAX_COMPARED_EDGES)
    return np.flatnonzero(receivers % stride == 0)


def summarise(graph: Graph, recipe: Recipe, by_seed: list[Result]) -> Row:
    edges = compared_edges(graph)
    senders, receivers = (ends[edges] for ends in graph.looped_edges)
    layers = [LayerAttention(graph.num_nodes, senders, receivers, each.alpha) for each in by_seed]
    scores = [result.score for result in by_seed]
    to_uniform = [measures.distances_to_uniform(layer) for layer in layers]
    return Row(
        attention=recipe.attention,
        heads=recipe.heads,
        test_score=float(np.mean(scores)),
        test_score_std=float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan,
        test_scores=scores,
        test_roc_auc=float(np.mean([result.roc_auc for result in by_seed])),
        distance_to_match=_distance_to_match(layers),
        distance_to_uniform=float(np.mean(to_uniform)),
    )


def _distance_to_match(layers: list[LayerAttention]) -> float:
    # Neighbouring seeds come first, so that a few pairs take in as many seeds as they can.
    pairs = sorted(combinations(range(len(layers)), 2), key=lambda pair: pair[1] - pair[0])
    distances = []
    for first, second in pairs[:MAX_SEED_PAIRS]:
        matches = measures.match_heads(layers[first], layers[second])
        distances += [match.distance for match in matches]
    return float(np.mean(distances)) if distances else math.nan
