"""When a training ends, and whether it can begin. None of this needs torch."""

import math
from typing import NamedTuple

import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN
from gatviz.core.recipe import Recipe
from gatviz.core.task import Task
from gatviz.messages import Message
from gatviz.model.training.run import Run


class HistoryRow(NamedTuple):
    """One epoch. The training figures include dropout."""

    train_loss: float
    train_score: float
    validation_loss: float
    validation_score: float


class EarlyStopping:
    """Watches the validation loss or, as the paper's code does, both the loss and the score."""

    def __init__(self, recipe: Recipe, task: Task) -> None:
        self.watches_score = recipe.monitor == "both"
        self.patience = recipe.patience
        self.sign = task.sign
        self.lowest_loss = math.inf
        self.best_score = -math.inf
        self.waited = 0

    def is_best(self, row: HistoryRow) -> bool:
        """Take note of an epoch. Any record renews the patience; the best epoch sets them all."""
        score = self.sign * np.nan_to_num(row.validation_score)
        records = [row.validation_loss <= self.lowest_loss]
        if self.watches_score:
            records.append(score >= self.best_score)
        self.lowest_loss = min(row.validation_loss, self.lowest_loss)
        self.best_score = max(score, self.best_score)
        self.waited = 0 if any(records) else self.waited + 1
        return all(records)

    @property
    def has_run_out(self) -> bool:
        return 0 < self.patience <= self.waited


def was_stopped(run: Run) -> bool:
    """Whether someone ended a training that its own settings would have carried on."""
    if run.recipe is None or run.epochs >= run.recipe.epochs:
        return False
    stopping = EarlyStopping(run.recipe, run.task)
    for row in run.history:
        stopping.is_best(HistoryRow(*row))
    return not stopping.has_run_out


def check_trainable(graph: Graph) -> None:
    if (graph.task == "classes" and graph.num_classes < 2) or not len(graph.examples_in(TRAIN)):
        raise GatvizError(
            "{graph} needs at least two classes, or a numeric target, and a training"
            " {example_noun} that has one. Choose another target column or split.",
            graph=graph.name,
            example_noun=Message(graph.example_noun),
        )
