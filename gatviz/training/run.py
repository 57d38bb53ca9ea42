"""A trained or imported model together with its graph."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from os import PathLike

import numpy as np
import torch

from gatviz.archive import Archive, expect, write_atomically
from gatviz.attention import Attention, LayerAttention, Timeline
from gatviz.errors import require_choice
from gatviz.graph import TEST, Array, Graph
from gatviz.graphfile import graph_from, pack_with_graph
from gatviz.model.network import Edit, Forward, forward
from gatviz.model.receptive_field import Field, receptive_field
from gatviz.model.recipe import Recipe
from gatviz.model.spec import LayerSpec, ModelSpec
from gatviz.training.memory import check_memory
from gatviz.training.metrics import accuracy, test_roc_auc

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
        attention, probabilities = self.observe()
        assert attention.predictions is not None
        about = f"{self.spec.describe()}; {self._score_text(attention.predictions, probabilities)}"
        timeline = None
        if len(self.snapshots) > 1 and self.best_epoch in self.snapshots:
            curve = np.column_stack([np.arange(1, self.epochs + 1), self.history[:, 2:]])
            timeline = Timeline(tuple(self.snapshots), self.best_epoch, self.attention, curve)
        return replace(attention, about=about, timeline=timeline), probabilities

    def at(self, epoch: int) -> "Run":
        """The model as it was at one of the epochs in `snapshots`."""
        require_choice("snapshot epoch", epoch, self.snapshots)
        return replace(self, weights=self.snapshots[epoch], snapshots={}, best_epoch=epoch)

    def observe(
        self, epoch: int | None = None, edit: Edit | None = None
    ) -> tuple[Attention, Array]:
        """The attention and each node's class probabilities."""
        whole = self.field()
        result = self.evaluate(epoch, edit, whole)
        size = self.graph.num_nodes
        layers = tuple(
            LayerAttention(size, block.senders, block.receivers, out.alpha.numpy())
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
        return test_roc_auc(self.graph, self.probabilities)

    def describe_score(self) -> str:
        return self._score_text(self.predictions, self.probabilities)

    def _score_text(self, predictions: Array, probabilities: Array) -> str:
        right = accuracy(self.graph, predictions, TEST)
        if np.isnan(right):
            return "no test nodes"
        area = test_roc_auc(self.graph, probabilities)
        return f"test accuracy {right:.1%}" + ("" if np.isnan(area) else f", ROC AUC {area:.2f}")

    def save(self, path: str | PathLike[str]) -> None:
        """Write one self-contained file, atomically."""
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        manifest = {
            "kind": "run",
            "spec": asdict(self.spec),
            "recipe": self.recipe and asdict(self.recipe),
            "snapshots": list(self.snapshots),
            "best_epoch": self.best_epoch,
            "seconds": self.seconds,
            "assumptions": self.assumptions,
        }
        arrays = {"history": self.history} | {f"weights/{k}": w for k, w in self.weights.items()}
        for epoch, weights in self.snapshots.items():
            arrays |= {f"snapshots/{epoch}/{name}": array for name, array in weights.items()}
        return pack_with_graph(self.graph, manifest, arrays)


def run_from(archive: Archive) -> Run:
    manifest = archive.manifest
    layers = tuple(LayerSpec(**layer) for layer in manifest["spec"]["layers"])
    run = Run(
        graph=graph_from(archive),
        spec=ModelSpec(**{**manifest["spec"], "layers": layers}),
        weights=archive.under("weights/"),
        recipe=Recipe(**manifest["recipe"]) if manifest["recipe"] else None,
        history=archive.arrays["history"],
        snapshots={int(e): archive.under(f"snapshots/{e}/") for e in manifest["snapshots"]},
        best_epoch=int(manifest["best_epoch"]),
        seconds=float(manifest["seconds"]),
        assumptions=tuple(map(str, manifest["assumptions"])),
    )
    spec, graph = run.spec, run.graph
    expect((spec.features, spec.classes) == (graph.num_features, graph.num_classes), "the model")
    expect(layers and (spec.readout or layers[-1].outputs == spec.classes), "the output layer")
    expect(run.history.shape == (run.epochs, len(HISTORY_COLUMNS)), "the history")
    expect(all(0 <= epoch <= run.epochs for epoch in [*run.snapshots, run.best_epoch]), "an epoch")
    for weights in (run.weights, *run.snapshots.values()):
        expect({name: w.shape for name, w in weights.items()} == spec.shapes(), "a weight's shape")
        usable = all(w.dtype == np.float32 and np.isfinite(w).all() for w in weights.values())
        expect(usable, "a weight")
    check_memory(graph, spec, training=False)
    return run
