"""Whether a model needs its attention, and how few of its heads."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, attention_of
from gatviz.core.errors import GatvizError
from gatviz.core.graph_parts import TEST, VALIDATION
from gatviz.model.probing.interventions import Intervention, Pairs
from gatviz.model.probing.resampling import interval, resamples
from gatviz.model.saved import Saved
from gatviz.model.training.run import Run

EVERYTHING = "*"
# At each step of pruning, this many of the heads that seemed least needed are tested again.
RETESTED = 4


@dataclass(frozen=True)
class Change:
    """The test score after something was done to some heads, and the change with its interval."""

    heads: str
    score: float
    change: float
    low: float = np.nan
    high: float = np.nan


def reliance(run: Saved) -> pd.DataFrame:
    """Make each head, each layer and everything uniform, and measure the test score again.

    A row has its `heads` ("0.1" is head 1 of layer 0, "0.*" that layer and "*" all), the `score`,
    and the `change` with its 95% interval over test examples, from `low` to `high`.

    Args:
        run: A `Run`; or attention captured with a `metric`, which has no examples for intervals.

    >>> gatviz.reliance(run).heads.tolist()
    ['0.0', '0.1', '0.2', '0.3', '0.*', '1.0', '1.*', '*']
    """
    attention = attention_of(run)
    return pd.DataFrame(changes_if_uniform(run.run) if run.run else _as_captured(attention))


def groups_of(attention: Attention) -> dict[str, Pairs]:
    """Each head, layer and the whole, by name, as (layer, head) pairs."""
    groups: dict[str, Pairs] = {}
    for index, layer in enumerate(attention.softmaxes):
        heads = [(index, head) for head in range(layer.heads)]
        groups |= {f"{index}.{head}": frozenset({(index, head)}) for _, head in heads}
        groups[f"{index}.{EVERYTHING}"] = frozenset(heads)
    groups[EVERYTHING] = frozenset().union(*groups.values())
    return groups


def _as_captured(attention: Attention) -> Iterator[Change]:
    before = attention.measured.score
    all_uniform = attention.measured.score_if_uniform
    if before is None or all_uniform is None:
        raise GatvizError(
            "No metric was measured. Capture the model with metric=, a function of its output."
        )
    for index, layer in enumerate(attention.softmaxes):
        for head, (change, _) in enumerate(np.asarray(layer.changes)):
            yield Change(f"{index}.{head}", before + change, change)
        if (together := layer.change_together) is not None:
            yield Change(f"{index}.{EVERYTHING}", before + together, together)
    yield Change(EVERYTHING, all_uniform, all_uniform - before)


class Scorer:
    """One split's examples under interventions, computed from no more than they need."""

    def __init__(self, run: Run, split: int) -> None:
        examples = run.graph.examples_in(split)
        if not len(examples):
            raise GatvizError(
                "This test needs validation and test examples, and the split lacks some."
            )
        self.run = run
        self.field = run.field(examples)
        self.targets = run.task.targets[examples]
        self.before = self.outputs(Intervention())
        self.draws = list(resamples(len(examples))) if split == TEST else []
        self.drawn_before = self._drawn(self.before)

    def outputs(self, intervention: Intervention) -> Array:
        return self.run.outputs_of(self.run.evaluate(edit=intervention, within=self.field))

    def score(self, outputs: Array) -> float:
        return self.run.task.compare(outputs, self.targets)

    def _drawn(self, outputs: Array) -> Array:
        compare = self.run.task.compare
        return np.array([compare(outputs[drawn], self.targets[drawn]) for drawn in self.draws])

    def change(self, name: str, intervention: Intervention) -> Change:
        after = self.outputs(intervention)
        score = self.score(after)
        low, high = interval(self._drawn(after) - self.drawn_before)
        return Change(name, score, score - self.score(self.before), low, high)


def changes_if_uniform(run: Run) -> Iterator[Change]:
    scorer = Scorer(run, TEST)
    for name, heads in groups_of(run.attention()).items():
        yield scorer.change(name, Intervention(uniform=heads))


def pruning_steps(attention: Attention) -> int:
    """Every layer keeps one head, or nothing would get through it."""
    return sum(layer.heads - 1 for layer in attention.softmaxes)


def pruned(run: Run) -> Iterator[Change]:
    """Silence one head after another, each time the one that validation misses least."""
    validation = Scorer(run, VALIDATION)
    test = Scorer(run, TEST)
    layers = run.attention().softmaxes
    silenced: Pairs = frozenset()

    def harm(head: tuple[int, int]) -> tuple[float, float]:
        """Scores often tie, and then the head that moves the outputs less goes first."""
        outputs = validation.outputs(Intervention(silenced=silenced | {head}))
        score = float(np.nan_to_num(validation.score(outputs)))
        return -run.task.sign * score, float(np.abs(outputs - validation.before).mean())

    heads = [(at, head) for at, layer in enumerate(layers) for head in range(layer.heads)]
    left = sorted(heads, key=harm)
    for _ in range(pruning_steps(run.attention())):
        in_layer = np.bincount([layer for layer, _ in left])
        spare = [head for head in left if in_layer[head[0]] > 1]
        chosen = min(spare[:RETESTED], key=harm)
        left.remove(chosen)
        silenced |= {chosen}
        yield test.change("{}.{}".format(*chosen), Intervention(silenced=silenced))
