"""For every catalogue graph: does attention help, and does it explain?"""

from collections.abc import Iterator

import numpy as np
import torch

import gatviz
from benchmarks.measure import Row
from gatviz.analysis.conclusions import faithfulness_verdict
from gatviz.cli.sweeping import models_to_compare, run_sweep
from gatviz.core.spec import FIXED_KINDS
from gatviz.core.task import task_of
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.model.probing.faithfulness import chosen_examples, losses_by_example

SEEDS = 5
EXAMPLES = 100


def verdicts() -> Iterator[Row]:
    """The sweep keeps its results, so a second run goes on where the first stopped."""
    torch.set_num_threads(1)
    for name in CATALOGUE:
        graph = gatviz.load_graph(name)
        yield Row(f"{name}, {graph.split_kind} split", _helps(graph))
        yield Row("  seed 0", _explains(graph))


def _helps(graph: gatviz.Graph) -> str:
    models = models_to_compare(graph, [None, *FIXED_KINDS], None, None, None)
    summary = run_sweep(graph, models, SEEDS, None, None, None)
    scores = [
        f"{row.attention} {row.test_score:.3f} ± {row.test_score_std:.3f}"
        for row in summary.results
    ]
    verdict = summary.results[0].verdict
    assert verdict is not None
    return (
        f"{task_of(graph).score_name}: {', '.join(scores)}, guessing"
        f" {summary.baseline_score:.3f}; {verdict.answer}"
    )


def _explains(graph: gatviz.Graph) -> str:
    run = gatviz.train(graph)
    losses = list(losses_by_example(run, chosen_examples(run, EXAMPLES)))
    return faithfulness_verdict(np.array(losses))
