"""Change a trained model's attention and see what follows. The run itself is never altered."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TEST
from gatviz.messages import tr
from gatviz.model.layers.edges import Edges, softmax_by_receiver
from gatviz.model.layers.layer import Normaliser
from gatviz.model.layers.receptive_field import Block
from gatviz.model.training.run import Run

Pairs = frozenset[tuple[int, int]]


@dataclass(frozen=True)
class Intervention:
    uniform: Pairs = frozenset()  # (layer, head): α becomes 1/d
    silenced: Pairs = frozenset()  # (layer, head): α becomes 0
    cut: Pairs = frozenset()  # (sender, receiver): gone from every layer; the rest share its α

    def __bool__(self) -> bool:
        return bool(self.uniform or self.silenced or self.cut)

    def __or__(self, other: "Intervention") -> "Intervention":
        return Intervention(**{key: pairs | vars(other)[key] for key, pairs in vars(self).items()})

    def in_set(self, whole: Graph, item: int | None) -> "Intervention":
        """Its cuts number the nodes of one graph of the set; None is a graph from outside it."""
        if item is None:
            return replace(self, cut=frozenset())
        first = int(whole.starts[item])
        return replace(self, cut=frozenset((first + u, first + v) for u, v in self.cut))

    def __call__(self, layer: int, block: Block) -> Normaliser:
        def normalise(scores: Tensor, edges: Edges) -> Tensor:
            scores = scores.clone()
            scores[:, [head for at, head in self.uniform if at == layer]] = 0
            cut = _among(block, self.cut)
            scores[cut] = torch.finfo(scores.dtype).min
            alpha = softmax_by_receiver(scores, edges)
            alpha[:, [head for at, head in self.silenced if at == layer]] = 0
            alpha[cut] = 0
            return alpha

        return normalise


def _among(block: Block, pairs: Pairs) -> Tensor:
    found = np.zeros(len(block.senders), bool)
    for sender, receiver in pairs:
        found |= (block.senders == sender) & (block.receivers == receiver)
    return torch.from_numpy(found)


def intervene(run: Run, intervention: Intervention) -> Attention:
    return run.observe(edit=intervention)


def _scorer(run: Run) -> Callable[[Intervention], float]:
    """The test score under an intervention, computed from no more than the test examples need."""
    examples = run.graph.examples_in(TEST)
    if not len(examples):
        return lambda _: np.nan
    field = run.field(examples)
    targets = run.task.targets[examples]
    return lambda edit: run.task.compare(
        run.outputs_of(run.evaluate(edit=edit, within=field)), targets
    )


def score_change(run: Run, intervention: Intervention) -> float:
    score = _scorer(run)
    return score(intervention) - score(Intervention())


def head_changes(run: Run, layer: int) -> dict[str, list[float]]:
    """The change in the test score when each head alone is made uniform, and silenced."""
    heads = [frozenset({(layer, head)}) for head in range(run.attention().layer(layer).heads)]
    score = _scorer(run)
    before = score(Intervention())
    return {
        f"change_if_{action}": [score(Intervention(**{action: head})) - before for head in heads]
        for action in ("uniform", "silenced")
    }


def all_uniform(run: Run) -> Intervention:
    layers = enumerate(run.attention().softmaxes)
    return Intervention(
        uniform=frozenset((at, k) for at, layer in layers for k in range(layer.heads))
    )


def read_step(run: Run, code: str) -> tuple[str, Intervention] | None:
    """The words and meaning of a link's "uniform", "uniform-0-3", "silence-0-3" or "cut-606-27"."""
    if code == "uniform":
        return tr("all heads made uniform"), all_uniform(run)
    if not (found := re.fullmatch(r"(uniform|silence|cut)-(\d{1,9})-(\d{1,9})", code)):
        return None
    first = int(found[2])
    second = int(found[3])
    pair = frozenset({(first, second)})
    names = run.graph.shown.nodes
    if found[1] == "cut":
        layers = run.attention().layers
        is_edge = any(
            ((each.senders == first) & (each.receivers == second)).any() for each in layers
        )
        return (
            (
                tr("{sender} → {receiver} cut", sender=names[first], receiver=names[second]),
                Intervention(cut=pair),
            )
            if is_edge
            else None
        )
    if not pair <= all_uniform(run).uniform:
        return None
    name = tr(
        "head {head} of {layer}", head=second, layer=run.attention().layer_title(first).lower()
    )
    if found[1] == "uniform":
        return tr("{name} made uniform", name=name), Intervention(uniform=pair)
    return tr("{name} silenced", name=name), Intervention(silenced=pair)


def removal_effects(run: Run, example: int, senders: Array, receivers: Array) -> Array:
    """What the example's largest output loses when each edge alone is cut."""
    field = run.field(np.array([example]))
    followed = run.outputs[example].argmax()

    def output(intervention: Intervention) -> float:
        return float(run.outputs_of(run.evaluate(edit=intervention, within=field))[0, followed])

    before = output(Intervention())
    edges = zip(senders.tolist(), receivers.tolist(), strict=True)
    return np.array([before - output(Intervention(cut=frozenset({edge}))) for edge in edges])
