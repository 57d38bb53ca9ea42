"""What the models achieve, and what their attention is worth."""

from collections.abc import Iterator

import numpy as np
import torch

import gatviz
from benchmarks.measure import Row, duration, in_turns
from gatviz.analysis.attribution import attribute, edge_effects
from gatviz.model.probing.faithfulness import chosen_examples
from gatviz.model.probing.interventions import all_uniform, removal_effects, score_change

SEEDS, ATTRIBUTED_NODES = 10, 100
FIELD_SIZES = range(4, 401)  # in edges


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
    """Pearson's r with the probability lost by really cutting each edge that reaches a node."""
    plain = {"preset": "general", "heads": 4, "dropout": 0, "learning_rate": 0.02}
    models = [("cora", {}, 0.9), ("minesweeper", {}, 0.8), ("minesweeper", plain, 0.8)]
    for name, settings, least in models:
        run = gatviz.train(gatviz.load_graph(name), **settings)
        columns = [_rankings(run, node) for node in chosen_examples(run, ATTRIBUTED_NODES)]
        lost, *rankings = np.hstack([each for each in columns if each is not None])
        effect, alpha, flow = (np.corrcoef(lost, each)[0, 1] for each in rankings)
        yield Row(
            f"{name}, {settings or 'its defaults'}: r over {len(lost):,} edges",
            f"effect {effect:.2f}, α {alpha:.2f}, GAtt {flow:.2f}",
            f"effect ≥ {least}",
            effect >= least,
        )


def _rankings(run: gatviz.Run, node: int) -> np.ndarray | None:
    """Each edge's real loss, effect, α and GAtt, without the self-loops."""
    edges = edge_effects(run.explain(run.graph.ids[node]))
    is_link = edges.senders != edges.receivers
    if is_link.sum() not in FIELD_SIZES:
        return None
    senders, receivers = edges.senders[is_link], edges.receivers[is_link]
    found = attribute(run.attention(), node)
    flow = dict(zip(zip(found.senders, found.receivers, strict=True), found.values, strict=True))
    return np.array(
        [
            removal_effects(run, node, senders, receivers),
            edges.effects[is_link],
            edges.alpha[is_link],
            [flow[ends] for ends in zip(senders, receivers, strict=True)],
        ]
    )


def explaining() -> Iterator[Row]:
    torch.set_num_threads(1)  # as in the app
    run = gatviz.train(gatviz.load_graph("cora"))
    nodes = iter(run.graph.ids[node] for node in chosen_examples(run, ATTRIBUTED_NODES))
    works = {
        "An explanation on Cora": (lambda: run.explain(next(nodes)), 21, 0.05),
        "Faithfulness for 100 nodes": (lambda: gatviz.faithfulness(run), 1, 5),
        "Reliance": (lambda: gatviz.reliance(run), 3, 1),
    }
    for what, (work, rounds, most) in works.items():
        seconds = in_turns({what: work}, rounds)[what]
        yield Row(what, duration(seconds), f"≤ {duration(most)}", seconds <= most)
