"""Training with early stopping: one graph as a whole, a set of graphs in mini-batches."""

import math
import time
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError, errors_about, require_choice
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN, VALIDATION
from gatviz.core.recipe import PRESETS, Recipe
from gatviz.core.task import task_of
from gatviz.datasets.catalogue import default_recipe
from gatviz.model.layers.network import forward, initial_weights
from gatviz.model.layers.receptive_field import Field, receptive_field
from gatviz.model.training.compiling import layer_for
from gatviz.model.training.memory import check_memory
from gatviz.model.training.parameters import Adam, Snapshots
from gatviz.model.training.run import HISTORY_COLUMNS, Run
from gatviz.model.training.stopping import EarlyStopping, HistoryRow, check_trainable

# A guess has a loss below 7. This much only comes from runaway weights; NaN also fails the test.
DIVERGED_LOSS = 1e6
WEIGHT_SEED_MASK = 0x5EED_5EED  # so that the first weights and the dropout draw different numbers
WARM_UP = 0.3  # the share of a one-cycle schedule in which the rate rises
STARTING_SHARE = 0.04


@dataclass(frozen=True)
class Batch:
    examples: Array
    field: Field  # what their outputs depend on
    targets: Tensor


@dataclass(frozen=True)
class Pass:
    """The model's answers to one batch."""

    examples: Array
    logits: Array
    loss: Tensor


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
    """Train a model, and keep the weights that did best on the validation examples.

    Args:
        graph: From `load_graph`.
        preset: "general", "tutorial", "paper", "graphs" or "inductive". By default, the graph
            has its own.
        attention: "gat", "gatv2", "uniform" for a plain average, or "gcn" for GCN's fixed weights.
        heads: In each hidden layer.
        epochs: Run exactly this many, with no early stop.
        seed: The same seed and settings give the same model.
        device: A torch device, such as "cuda".
        settings: Any other of docs/model.md, such as `layers` or `dropout`.

    >>> run = gatviz.train(gatviz.load_graph("two-clues"), attention="gatv2")
    >>> run.test_accuracy
    1.0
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
        seed = int(recipe.seed)
        with errors_about("Cannot use the device {device!r}", device=device):
            self.device = torch.zeros(1, device=device).device
            self.noise = torch.Generator(self.device).manual_seed(seed)
        # Until asked, a new thread ignores set_num_threads, which would change the rounding.
        torch.get_num_threads()
        self.graph = graph
        self.recipe = recipe
        self.task = task_of(graph)
        self.spec = recipe.spec(graph)
        check_memory(graph, self.spec)
        start = torch.Generator().manual_seed(seed ^ WEIGHT_SEED_MASK)
        weights = initial_weights(self.spec, recipe.init, start)
        if graph.atom_encoding:
            _ignore_unseen_features(weights, graph)
        self.optimiser = Adam(weights, recipe.weight_decay, self.device)
        self.layer = layer_for(graph, self.spec, recipe.epochs, self.device)
        self.shuffler = np.random.default_rng(seed)
        self.steps = 0
        self.training = graph.examples_in(TRAIN)
        validation = graph.examples_in(VALIDATION)
        self.validation_batch = self._batch(validation if len(validation) else self.training)
        # One graph is one batch, which is laid out once. A set is shuffled for each epoch.
        self.only_batch = None if graph.predicts_graphs else self._batch(self.training)
        self.steps_per_epoch = 1
        if graph.predicts_graphs:
            self.steps_per_epoch = math.ceil(len(self.training) / recipe.batch_size)

    def _batch(self, examples: Array) -> Batch:
        targets = self.task.targets[examples]
        if self.graph.values is not None:
            scaled = (targets - self.spec.target_mean) / self.spec.target_scale
            targets = scaled.astype(np.float32)
        field = receptive_field(self.graph, self.spec, examples, self.device)
        return Batch(examples, field, torch.tensor(targets, device=self.device))

    def _training_batches(self) -> Iterable[Batch]:
        if self.only_batch:
            return [self.only_batch]
        shuffled = self.shuffler.permutation(self.training)
        return map(self._batch, np.array_split(shuffled, self.steps_per_epoch))

    def epoch(self) -> HistoryRow:
        """One step for each batch of training examples, then one pass over the validation ones."""
        passes = []
        with torch.enable_grad():
            for batch in self._training_batches():
                answers = self._pass(batch, self.noise)
                self.steps += 1
                self.optimiser.step(answers.loss, self._learning_rate())
                passes.append(answers)
        with torch.inference_mode():
            validation = self._pass(self.validation_batch, noise=None)
            return HistoryRow(*self._loss_and_score(passes), *self._loss_and_score([validation]))

    def _learning_rate(self) -> float:
        if self.recipe.schedule == "constant":
            return self.recipe.learning_rate
        progress = self.steps / self.steps_per_epoch / max(1, self.recipe.epochs)
        return self.recipe.learning_rate * one_cycle(progress)

    def _pass(self, batch: Batch, noise: torch.Generator | None) -> Pass:
        weights = self.optimiser.weights
        logits = forward(self.spec, weights, batch.field, noise, compute_layer=self.layer).logits
        loss = self.task.loss(logits, batch.targets)
        return Pass(batch.examples, logits.detach().cpu().numpy(), loss)

    def _loss_and_score(self, passes: list[Pass]) -> tuple[float, float]:
        loss = sum(each.loss.item() for each in passes) / len(passes)
        logits = np.concatenate([each.logits for each in passes])
        outputs = self.task.outputs(logits * self.spec.target_scale + self.spec.target_mean)
        examples = np.concatenate([each.examples for each in passes])
        return loss, self.task.compare(outputs, self.task.targets[examples])


def one_cycle(progress: float) -> float:
    """The share of the full learning rate: up during the warm-up, then down to nothing."""
    if progress < WARM_UP:
        still_to_rise = (progress - WARM_UP) / WARM_UP
        return max(math.cos(math.pi / 2 * still_to_rise) ** 2, STARTING_SHARE)
    fallen = min(1, (progress - WARM_UP) / (1 - WARM_UP))
    return math.cos(math.pi / 2 * fallen) ** 2


def _ignore_unseen_features(weights: dict[str, Tensor], graph: Graph) -> None:
    """Zero the weights of features that no training molecule has, such as a stereo centre.

    They never get a gradient, so their random start would sway a new molecule's prediction.
    """
    is_trained_on = np.isin(graph.members, graph.examples_in(TRAIN))
    of_atoms = abs(graph.features[np.flatnonzero(is_trained_on)]).sum(axis=0) == 0
    bond_features = (
        graph.edge_features if graph.num_edge_features else np.empty((len(graph.senders), 0))
    )
    of_bonds = abs(np.asarray(bond_features)[is_trained_on[graph.receivers]]).sum(axis=0) == 0
    for name, weight in weights.items():
        if name in ("0.W", "0.W_receiver", "0.W_residual"):
            # A uniform or GCN model's last inputs are the means of the bonds' features.
            weight[np.concatenate([of_atoms, of_bonds])[: len(weight)]] = 0
        elif name.endswith(".W_edge"):
            weight[of_bonds] = 0


class Training:
    """A training in progress: iterate over it for the epochs, and take `run()` at any point."""

    def __init__(self, graph: Graph, recipe: Recipe, device: str = "cpu") -> None:
        check_trainable(graph)
        self.graph = graph
        self.recipe = recipe
        self.trainer = Trainer(graph, recipe, device)
        self.history: list[HistoryRow] = []
        self.best = self.trainer.optimiser.copy()
        self.best_epoch = 0
        self.snapshots = Snapshots(self.best)
        self.seconds = 0.0

    def __iter__(self) -> Generator[HistoryRow, None, None]:
        optimiser = self.trainer.optimiser
        stopping = EarlyStopping(self.recipe, self.trainer.task)
        for epoch in range(1, self.recipe.epochs + 1):
            started = time.perf_counter()
            row = self.trainer.epoch()
            self._check_loss(row, epoch)
            self.history.append(row)
            if stopping.is_best(row):
                self.best = optimiser.copy()
                self.best_epoch = epoch
            self.snapshots.offer(epoch, optimiser.copy)
            self.seconds += time.perf_counter() - started
            yield row
            if stopping.has_run_out:
                return

    def _check_loss(self, row: HistoryRow, epoch: int) -> None:
        is_before_any_step = epoch == 1 and not self.graph.predicts_graphs
        if is_before_any_step and not row.train_loss < DIVERGED_LOSS:
            raise GatvizError(
                "Scale the features, or set Normalise features (`normalize`) to row: they are so"
                " large that the loss is out of range before the first step."
            )
        if not (row.train_loss < DIVERGED_LOSS and row.validation_loss < DIVERGED_LOSS):
            raise GatvizError(
                "Training diverged at epoch {epoch}: the loss grew without bound. Lower the"
                " learning rate (now {learning_rate:g}) or scale the features.",
                epoch=epoch,
                learning_rate=self.recipe.learning_rate,
            )

    def run(self) -> Run:
        """The best weights so far."""
        optimiser = self.trainer.optimiser
        last_and_best = {len(self.history): optimiser.copy(), self.best_epoch: self.best}
        kept = self.snapshots.kept | last_and_best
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
