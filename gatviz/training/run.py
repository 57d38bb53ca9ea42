"""A trained or imported model together with its graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike

import numpy as np
import torch

from gatviz.attention import Attention, LayerAttention
from gatviz.errors import require_choice
from gatviz.graph import TEST, Array, Graph
from gatviz.model.field import Field, receptive_field
from gatviz.model.network import Edit, Forward, forward
from gatviz.model.recipe import Recipe
from gatviz.model.spec import ModelSpec
from gatviz.storage import write_atomically
from gatviz.training.metrics import accuracy, roc_auc

StoredWeights = Mapping[str, Array]
HISTORY_COLUMNS = ("train_loss", "train_accuracy", "validation_loss", "validation_accuracy")


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    graph: Graph
    spec: ModelSpec
    weights: StoredWeights
    recipe: Recipe | None = None  # None for an imported model
    # One row of HISTORY_COLUMNS per epoch, from epoch 1. Training figures include dropout.
    history: Array = field(default_factory=lambda: np.empty((0, len(HISTORY_COLUMNS))))
    snapshots: Mapping[int, StoredWeights] = field(default_factory=dict)  # 0 is before any step
    best_epoch: int = 0  # the epoch that `weights` are from
    seconds: float = 0.0
    assumptions: tuple[str, ...] = ()  # what an import could not read from the weights

    def __repr__(self) -> str:
        return f"<Run on {self.graph.name!r}: {self.spec.describe()}; {self.describe_score()}>"

    @property
    def epochs(self) -> int:
        return len(self.history)

    def evaluate(
        self, epoch: int | None = None, edit: Edit | None = None, within: Field | None = None
    ) -> Forward:
        """A forward pass in evaluation mode, over the whole graph unless `within` is given."""
        if epoch is not None:
            require_choice("snapshot epoch", epoch, self.snapshots)
        stored = self.weights if epoch is None else self.snapshots[epoch]
        # Copies are aligned alike in memory, on which the last bit of a matrix product depends.
        weights = {name: torch.tensor(array) for name, array in stored.items()}
        with torch.no_grad():
            return forward(self.spec, weights, within or self.field(), edit=edit)

    def field(self, targets: Array | None = None) -> Field:
        return receptive_field(self.graph, self.spec, targets)

    @cached_property
    def _final(self) -> tuple[Attention, Array]:
        return self.observe()

    def observe(
        self, epoch: int | None = None, edit: Edit | None = None
    ) -> tuple[Attention, Array]:
        """The attention and each node's class probabilities."""
        whole = self.field()
        result = self.evaluate(epoch, edit, whole)
        size = self.graph.num_nodes
        layers = tuple(
            LayerAttention(
                size, block.senders, block.receivers, out.alpha.numpy(), out.scores.numpy()
            )
            for block, out in zip(whole.blocks, result.layers, strict=True)
        )
        predictions = result.logits.argmax(dim=1).numpy()
        return Attention(self.graph, layers, predictions), result.logits.softmax(dim=1).numpy()

    def attention(self, epoch: int | None = None) -> Attention:
        """The coefficients of the kept weights, or of one of the epochs in `snapshots`."""
        return (self._final if epoch is None else self.observe(epoch))[0]

    @property
    def probabilities(self) -> Array:
        return self._final[1]

    @property
    def predictions(self) -> Array:
        predictions = self.attention().predictions
        assert predictions is not None
        return predictions

    @property
    def test_accuracy(self) -> float:
        """From 0 to 1; NaN if the graph has no labelled test nodes."""
        return accuracy(self.graph, self.predictions, TEST)

    @property
    def test_roc_auc(self) -> float:
        """NaN unless the graph has two classes and both occur among its test nodes."""
        if self.graph.num_classes != 2:
            return np.nan
        nodes = self.graph.nodes_in(TEST)
        return roc_auc(self.probabilities[nodes, 1], self.graph.labels[nodes] == 1)

    def describe_score(self) -> str:
        if np.isnan(self.test_accuracy):
            return "no test nodes"
        score = f"test accuracy {self.test_accuracy:.1%}"
        return score if np.isnan(self.test_roc_auc) else f"{score}, ROC AUC {self.test_roc_auc:.2f}"

    def save(self, path: str | PathLike[str]) -> None:
        """Write one self-contained file, atomically."""
        from gatviz.training.runfile import run_to_bytes

        write_atomically(path, run_to_bytes(self))
