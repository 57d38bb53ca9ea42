"""How often an import tells one thing that it is not told about a model that PyG has trained."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

import gatviz
from benchmarks.measure import Row
from gatviz.core.errors import AssumptionNeededError
from gatviz.core.graph_parts import TRAIN
from gatviz.core.splits import stratified_split
from gatviz.interop.checkpoints.importing import import_bytes
from gatviz.interop.checkpoints.rebuild import Assumptions
from gatviz.interop.checkpoints.verdicts import SAME_ALPHA
from tests.interop.checkpoints.stacks import WIRINGS, Stack

MODELS = 40  # of each kind
FIRST_SEED = 1000  # the margin for activations was chosen on other models
OUTCOMES = ("right", "asked", "wrong")


def _trained(
    seed: int, activation: str, wiring: str, words: str | None
) -> tuple[Stack, gatviz.Graph]:
    rng = np.random.default_rng(seed)
    graph = gatviz.load_graph(
        "noisy-communities",
        nodes=int(rng.choice([100, 300])),
        classes=int(rng.choice([2, 3, 5])),
        noise=float(rng.choice([0.3, 0.8, 1.5])),
        seed=seed,
    )
    if words:
        graph = replace(graph, features=np.maximum(graph.features, 0))
    torch.manual_seed(seed)
    dropout = rng.choice([0, 0, 0.3, 0.6])
    model = Stack(graph.num_features, graph.num_classes, activation, wiring, dropout)
    model.normalises_rows = words == "row-normalised"
    model.fit(
        _inputs(graph),
        torch.tensor(graph.labels),
        graph.examples_in(TRAIN),
        epochs=rng.choice([30, 100, 200]),
        rate=rng.choice([0.005, 0.02]),
        decay=rng.choice([0, 5e-4]),
    )
    return model, graph


def _inputs(graph: gatviz.Graph) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.tensor(graph.features), torch.tensor(np.stack([graph.senders, graph.receivers]))


def _outcome(model: Stack, graph: gatviz.Graph, told: Assumptions) -> str:
    """Questions get true answers, so that asking one thing cannot hide a misread of another."""
    torch.save(model.state_dict(), weights := io.BytesIO())
    outcome = "right"
    while told.wiring != "other":  # which is refused
        try:
            run = import_bytes(weights.getvalue(), "model.pt", graph, told).run
        except AssumptionNeededError as question:
            outcome = "asked"
            told = replace(told, **{question.assumption: model.answers[question.assumption]})
        else:
            return outcome if _reproduces(run, model, graph) else "wrong"
    return outcome


def _reproduces(run: gatviz.Run, model: Stack, graph: gatviz.Graph) -> bool:
    predictions = model(*_inputs(graph)).argmax(dim=1)
    if (run.evaluate().logits.argmax(dim=1) == predictions).float().mean() < 0.99:
        return False
    captured = gatviz.capture(model, *_inputs(graph))
    return all(
        ours.alpha.shape == theirs.alpha.shape
        and np.abs(ours.alpha - theirs.alpha).max() <= SAME_ALPHA
        for ours, theirs in zip(run.attention().layers, captured.layers, strict=True)
    )


def _rows(
    title: str,
    told: Assumptions,
    activation: str = "relu",
    wiring: str = "plain",
    words: str | None = None,
) -> Iterator[Row]:
    """With `words`, the features are never negative, like word counts."""
    outcomes = {"its own split": Counter[str](), "a random split": Counter[str]()}
    for seed in range(FIRST_SEED, FIRST_SEED + MODELS):
        model, graph = _trained(seed, activation, wiring, words)
        own = replace(graph, split_kind="given")
        other = replace(graph, split=stratified_split(graph.labels, seed + 1))
        for counts, each in zip(outcomes.values(), (own, other), strict=True):
            counts[_outcome(model, each, told)] += 1
    for split, counts in outcomes.items():
        result = ", ".join(f"{counts[what]} {what}" for what in OUTCOMES)
        yield Row(f"{MODELS} models, {title}, with {split}", result)


def imports() -> Iterator[Row]:
    torch.set_num_threads(1)
    for activation in ("relu", "elu", "leaky_relu", "tanh", "gelu"):
        yield from _rows(activation, Assumptions(normalize="none"), activation)
    for words in ("raw", "row-normalised"):
        yield from _rows(f"{words} counts", Assumptions(activation="relu"), words=words)
    for wiring in WIRINGS:
        yield from _rows(wiring, Assumptions(normalize="none", activation="relu"), wiring=wiring)
