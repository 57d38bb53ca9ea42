"""What the models achieve, and what their attention is worth."""

from collections.abc import Iterator

import numpy as np

import gatviz
from benchmarks.measure import Row
from gatviz.analysis.attribution import attribute
from gatviz.core.graph_parts import TEST
from gatviz.model.probing.interventions import all_uniform, removal_effects, score_change

SEEDS, ATTRIBUTED_NODES = 10, 100


def accuracy() -> Iterator[Row]:
    for name, target in (("cora", 82.3), ("citeseer", 71.8)):
        graph = gatviz.load_graph(name)
        runs = [gatviz.train(graph, "paper", seed=seed) for seed in range(SEEDS)]
        scores = [100 * run.test_accuracy for run in runs]
        what = f"{name}, paper preset, {SEEDS} seeds"
        yield Row(what, f"{_spread(scores)}%", f"≥ {target}%", np.mean(scores) >= target)
        changes = [100 * score_change(run, all_uniform(run)) for run in runs]
        most = max(gatviz.head_report(run.attention()).unevenness.max() for run in runs)
        yield Row("  all heads made uniform", f"{_spread(changes, '+.2f')} points")
        yield Row("  the most uneven head", f"{most:.3f}")
    for name in ("two-clues", "dictionary-lookup"):
        graph = gatviz.load_graph(name)
        for kind in ("gat", "gatv2", "uniform"):
            scores = [
                gatviz.train(graph, attention=kind, seed=seed).test_accuracy for seed in range(5)
            ]
            yield Row(f"{name}, {kind}, 5 seeds", f"{min(scores):.0%} to {max(scores):.0%}")


def _spread(values: list[float], pattern: str = ".1f") -> str:
    return f"{np.mean(values):{pattern}} ± {np.std(values, ddof=1):{pattern.lstrip('+')}}"


def attribution() -> Iterator[Row]:
    """Pearson's r with the probability lost, over every edge of the nodes' receptive fields."""
    run = gatviz.train(gatviz.load_graph("cora"), "paper")
    attention, rng = run.attention(), np.random.default_rng(0)
    layers = [layer.matrix(layer.head(None)) for layer in attention.layers]
    average = sum(layers) / len(layers)
    columns = []
    for node in rng.choice(run.graph.examples_in(TEST), ATTRIBUTED_NODES, replace=False):
        found = attribute(attention, node)
        effects = removal_effects(run, node, found.senders, found.receivers)
        columns.append([effects, found.values, average[found.receivers, found.senders]])
    effects, ours, plain = np.hstack(columns)
    for what, lost in (("probability lost", effects), ("size of the change", np.abs(effects))):
        with_ours, with_plain = (np.corrcoef(lost, each)[0, 1] for each in (ours, plain))
        yield Row(
            f"Correlation with the {what}, {len(effects):,} edges of {ATTRIBUTED_NODES} nodes",
            f"attribution {with_ours:.2f}, layer average {with_plain:.2f}",
            "above the layer average",
            with_ours > with_plain,
        )
