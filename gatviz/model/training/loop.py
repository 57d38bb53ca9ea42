"""Training with early stopping: one graph as a whole, a set of graphs in mini-batches."""

import math
import time
from collections.abc import Generator, Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.core.errors import GatvizError, errors_about, require_choice
from gatviz.core.graph import TRAIN, VALIDATION, Array, Graph
from gatviz.core.recipe import PRESETS, Recipe
from gatviz.core.task import task_of
from gatviz.datasets.catalogue import default_recipe
from gatviz.messages import Message
from gatviz.model.layers.network import forward, initial_weights
from gatviz.model.layers.receptive_field import Field, receptive_field
from gatviz.model.training.memory import check_memory
from gatviz.model.training.parameters import Adam, Snapshots
from gatviz.model.training.run import HISTORY_COLUMNS, Run

HistoryRow = tuple[float, float, float, float]
Batch = tuple[Array, Field, Tensor]  # some examples, what they depend on, and their targets

# A guess has a loss below 7. This much only comes from runaway weights; NaN also fails the test.
DIVERGED_LOSS = 1e6


def train(
    graph: Graph,
    preset: str | None = None,
    attention: str | None = None,
    heads: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    *,
    device: str = "cpu",
    **settings: Any,
) -> Run:
    """Train a model and keep the weights that did best on the validation examples.

    `preset` is "general", "tutorial", "paper" or "graphs"; by default the graph has its own.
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
    if settings.get("edge_features") and not graph.num_edge_features:
        raise GatvizError("{graph} has no edge features to use.", graph=graph.name)
    return base_recipe(default_recipe(graph), preset).changed(**settings)


def base_recipe(default: Recipe, preset: str | None) -> Recipe:
    """Whether edge features are used is the graph's own setting, under any preset."""
    return PRESETS[preset].changed(edge_features=default.edge_features) if preset else default


class Trainer:
    """A model and the examples that it learns from. It never reads a test label."""

    def __init__(self, graph: Graph, recipe: Recipe, device: str = "cpu") -> None:
        with errors_about("Cannot use the device {device!r}", device=device):
            target = torch.zeros(1, device=device).device
            self.noise = torch.Generator(target).manual_seed(int(recipe.seed))
        # Until asked, a new thread ignores set_num_threads, which would change the rounding.
        torch.get_num_threads()
        self.spec = recipe.spec(graph)
        check_memory(graph, self.spec)
        start = torch.Generator().manual_seed(int(recipe.seed) ^ 0x5EED_5EED)
        weights = initial_weights(self.spec, recipe.init, start)
        if graph.atom_encoding:
            _ignore_unseen_features(weights, graph)
        self.optimiser = Adam(weights, recipe.weight_decay, target)
        self.graph, self.recipe, self.device, self.task = graph, recipe, target, task_of(graph)
        self.examples = {split: graph.examples_in(split) for split in (TRAIN, VALIDATION)}
        if not len(self.examples[VALIDATION]):
            self.examples[VALIDATION] = self.examples[TRAIN]
        self.order, self.steps = np.random.default_rng(int(recipe.seed)), 0
        fixed = [VALIDATION] if graph.is_set else [TRAIN, VALIDATION]
        self.fixed = {split: self._batch(self.examples[split]) for split in fixed}

    def _batch(self, examples: Array) -> Batch:
        targets = self.task.targets[examples]
        if self.graph.values is not None:
            targets = ((targets - self.spec.target_mean) / self.spec.target_scale).astype(
                np.float32
            )
        field = receptive_field(self.graph, self.spec, examples, self.device)
        return examples, field, torch.tensor(targets, device=self.device)

    def epoch(self) -> HistoryRow:
        """One step for each batch of training examples, then one pass over the validation ones."""
        training = self.examples[TRAIN]
        number = -(-len(training) // self.recipe.batch_size) if self.graph.is_set else 1
        batches: Iterable[Batch] = [self.fixed[TRAIN]] if TRAIN in self.fixed else []
        if self.graph.is_set:
            batches = map(self._batch, np.array_split(self.order.permutation(training), number))
        passes = []
        with torch.enable_grad():
            for batch in batches:
                passes.append(self._pass(batch, self.noise))
                self.steps += 1
                self.optimiser.step(
                    passes[-1][0], self._rate(self.steps / number / max(1, self.recipe.epochs))
                )
        with torch.inference_mode():
            return *self._summary(passes), *self._summary(
                [self._pass(self.fixed[VALIDATION], None)]
            )

    def _rate(self, progress: float) -> float:
        """One cycle rises for 30% of the training, and falls to nothing along a cosine."""
        if self.recipe.schedule == "constant":
            return self.recipe.learning_rate
        height = (
            math.cos(math.pi / 2 * min(1, (progress - 0.3) / (0.3 if progress < 0.3 else 0.7))) ** 2
        )
        return self.recipe.learning_rate * max(height, 0.04 * (progress < 0.3))

    def _pass(self, batch: Batch, noise: torch.Generator | None) -> tuple[Tensor, Array, Array]:
        examples, field, targets = batch
        logits = forward(self.spec, self.optimiser.weights, field, noise).logits
        return self.task.loss(logits, targets), logits.detach().cpu().numpy(), examples

    def _summary(self, passes: list[tuple[Tensor, Array, Array]]) -> tuple[float, float]:
        """The loss and the score."""
        losses, logits, examples = zip(*passes, strict=True)
        outputs = np.concatenate(logits) * self.spec.target_scale + self.spec.target_mean
        targets = self.task.targets[np.concatenate(examples)]
        score = self.task.compare(self.task.outputs(outputs), targets)
        return sum(loss.item() for loss in losses) / len(losses), score


def _ignore_unseen_features(weights: dict[str, Tensor], graph: Graph) -> None:
    """Zero the weights of features that no training molecule has, such as a stereo centre.

    They never get a gradient, so their random start would sway a new molecule's prediction.
    """
    assert graph.members is not None
    is_trained_on = np.isin(graph.members, graph.examples_in(TRAIN))
    of_atoms = abs(graph.features[np.flatnonzero(is_trained_on)]).sum(axis=0) == 0
    bond_features = (
        graph.edge_features if graph.num_edge_features else np.empty((len(graph.senders), 0))
    )
    of_bonds = abs(np.asarray(bond_features)[is_trained_on[graph.receivers]]).sum(axis=0) == 0
    for name, weight in weights.items():
        if name in ("0.W", "0.W_receiver", "0.W_residual"):
            # A uniform model's last inputs are the means of the bonds' features.
            weight[np.concatenate([of_atoms, of_bonds])[: len(weight)]] = 0
        elif name.endswith(".W_edge"):
            weight[of_bonds] = 0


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


def was_stopped(run: Run) -> bool:
    """Whether someone ended a training that its own settings would have carried on."""
    if run.recipe is None or run.epochs >= run.recipe.epochs:
        return False
    stopping = EarlyStopping(run.recipe.monitor, run.recipe.patience)
    for *_, loss, score in run.history:
        stopping.is_best(loss, run.task.sign * np.nan_to_num(score))
    return not stopping.has_run_out


def check_trainable(graph: Graph) -> None:
    if (graph.task == "classes" and graph.num_classes < 2) or not len(graph.examples_in(TRAIN)):
        raise GatvizError(
            "{graph} needs at least two classes, or a numeric target, and a training"
            " {example_noun} that has one. Choose another target column or split.",
            graph=graph.name,
            example_noun=Message(graph.example_noun),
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
            if epoch == 1 and not self.graph.is_set and not row[0] < DIVERGED_LOSS:
                raise GatvizError(
                    "Scale the features, or set Normalise features (`normalize`) to row: they are"
                    " so large that the loss"
                    " is out of range before the first step."
                )
            if not (row[0] < DIVERGED_LOSS and row[2] < DIVERGED_LOSS):
                raise GatvizError(
                    "Training diverged at epoch {epoch}: the loss grew without bound. Lower the"
                    " learning rate (now {learning_rate:g}) or scale the features.",
                    epoch=epoch,
                    learning_rate=recipe.learning_rate,
                )
            self.history.append(row)
            if stopping.is_best(row[2], self.trainer.task.sign * np.nan_to_num(row[3])):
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
