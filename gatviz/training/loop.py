"""Full-batch training with early stopping."""

import math
import time
from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gatviz.datasets.catalogue import default_recipe
from gatviz.errors import GatvizError, blaming, require_choice
from gatviz.graph import TRAIN, VALIDATION, Graph
from gatviz.model.network import forward, initial_weights
from gatviz.model.receptive_field import receptive_field
from gatviz.model.recipe import PRESETS, Recipe
from gatviz.training.memory import check_memory
from gatviz.training.parameters import Adam, Snapshots
from gatviz.training.run import HISTORY_COLUMNS, Run

HistoryRow = tuple[float, float, float, float]

# A guess has a loss below 7. This much only comes from runaway weights; NaN also fails the test.
DIVERGED_LOSS = 1e6


def train(
    graph: Graph,
    preset: str | None = None,
    attention: str = "gat",
    heads: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    *,
    device: str = "cpu",
    **settings: Any,
) -> Run:
    """Train a model and keep the weights that did best on the validation nodes.

    `preset` is "general", "tutorial" or "paper"; by default the graph's own settings are used.
    `epochs` runs exactly that many. docs/model.md lists the other `settings`.
    """
    if not isinstance(graph, Graph):
        raise GatvizError("train needs a Graph: pass the result of gatviz.load_graph.")
    chosen = dict(attention=attention, heads=heads, epochs=epochs, seed=seed, **settings)
    return fit(graph, recipe_for(graph, preset, **chosen), device=device)


def recipe_for(graph: Graph, preset: str | None = None, **settings: Any) -> Recipe:
    if preset is not None:
        require_choice("preset", preset, PRESETS)
    if settings.get("epochs") is not None and settings.get("patience") is None:
        settings["patience"] = 0
    return (PRESETS[preset] if preset else default_recipe(graph)).changed(**settings)


class Trainer:
    """A model and the nodes that it learns from. It never reads a test label."""

    def __init__(self, graph: Graph, recipe: Recipe, device: str = "cpu") -> None:
        with blaming(f"Cannot use the device {device!r}"):
            target = torch.zeros(1, device=device).device
            self.noise = torch.Generator(target).manual_seed(int(recipe.seed))
        # Until asked, a new thread ignores set_num_threads, which would change the rounding.
        torch.get_num_threads()
        self.spec = recipe.spec(graph)
        check_memory(graph, self.spec)
        start = torch.Generator().manual_seed(int(recipe.seed) ^ 0x5EED_5EED)
        weights = initial_weights(self.spec, recipe.init, start)
        self.optimiser = Adam(weights, recipe.learning_rate, recipe.weight_decay, target)
        nodes = {TRAIN: graph.nodes_in(TRAIN), VALIDATION: graph.nodes_in(VALIDATION)}
        if not len(nodes[VALIDATION]):
            nodes[VALIDATION] = nodes[TRAIN]
        self.fields = {s: receptive_field(graph, self.spec, nodes[s], target) for s in nodes}
        self.labels = {s: torch.tensor(graph.labels[nodes[s]], device=target) for s in nodes}

    def epoch(self) -> HistoryRow:
        """One step on the training nodes, then one pass over the validation nodes."""
        with torch.enable_grad():
            loss, train_accuracy = self._score(TRAIN, self.noise)
            self.optimiser.step(loss)
        with torch.inference_mode():
            validation_loss, validation_accuracy = self._score(VALIDATION, None)
        return loss.item(), train_accuracy, validation_loss.item(), validation_accuracy

    def _score(self, split: int, noise: torch.Generator | None) -> tuple[Tensor, float]:
        logits = forward(self.spec, self.optimiser.weights, self.fields[split], noise).logits
        labels = self.labels[split]
        right = int((logits.detach().argmax(dim=1) == labels).sum())
        return cross_entropy(logits, labels), right / len(labels)


class EarlyStopping:
    """Watches validation loss or, with "both", loss and accuracy as the paper's code does."""

    def __init__(self, monitor: str, patience: int) -> None:
        self.watches_accuracy, self.patience = monitor == "both", patience
        self.loss, self.accuracy, self.waited = math.inf, -math.inf, 0

    def is_best(self, loss: float, accuracy: float) -> bool:
        records = [loss <= self.loss]
        if self.watches_accuracy:
            records.append(accuracy >= self.accuracy)
        self.loss, self.accuracy = min(loss, self.loss), max(accuracy, self.accuracy)
        self.waited = 0 if any(records) else self.waited + 1
        return all(records)

    @property
    def has_run_out(self) -> bool:
        return 0 < self.patience <= self.waited


def check_trainable(graph: Graph) -> None:
    if graph.num_classes < 2 or not len(graph.nodes_in(TRAIN)):
        raise GatvizError(
            f"{graph.name} needs at least two classes and a labelled training node. "
            "Choose another class column or split."
        )


class Training:
    """A training in progress: iterate over it for the epochs, and take `run()` at any point."""

    def __init__(self, graph: Graph, recipe: Recipe, device: str = "cpu") -> None:
        check_trainable(graph)
        self.graph, self.recipe = graph, recipe
        self.trainer = Trainer(graph, recipe, device)
        self.history: list[HistoryRow] = []
        self.best, self.best_epoch = self.trainer.optimiser.copy(), 0
        self.snapshots = Snapshots(self.best)
        self.seconds = 0.0

    def __iter__(self) -> Generator[HistoryRow, None, None]:
        recipe, optimiser = self.recipe, self.trainer.optimiser
        stopping = EarlyStopping(recipe.monitor, recipe.patience)
        for epoch in range(1, recipe.epochs + 1):
            started = time.perf_counter()
            row = self.trainer.epoch()
            if not (row[0] < DIVERGED_LOSS and row[2] < DIVERGED_LOSS):
                raise GatvizError(
                    f"Training diverged at epoch {epoch}: the loss grew without bound. "
                    f"Lower the learning rate (now {recipe.learning_rate:g}) or scale the features."
                )
            self.history.append(row)
            if stopping.is_best(row[2], row[3]):
                self.best, self.best_epoch = optimiser.copy(), epoch
            self.snapshots.offer(epoch, optimiser.copy)
            self.seconds += time.perf_counter() - started
            yield row
            if stopping.has_run_out:
                return

    def run(self) -> Run:
        """The best weights so far."""
        optimiser = self.trainer.optimiser
        ends = {len(self.history): optimiser.copy(), self.best_epoch: self.best}
        kept = self.snapshots.kept | ends
        return Run(
            graph=self.graph,
            spec=self.trainer.spec,
            weights=optimiser.named(self.best),
            recipe=self.recipe,
            history=np.array(self.history).reshape(-1, len(HISTORY_COLUMNS)),
            snapshots={epoch: optimiser.named(kept[epoch]) for epoch in sorted(kept)},
            best_epoch=self.best_epoch,
            seconds=self.seconds,
        )


@torch.inference_mode(False)
def fit(graph: Graph, recipe: Recipe, device: str = "cpu") -> Run:
    training = Training(graph, recipe, device)
    for _ in training:
        pass
    return training.run()
