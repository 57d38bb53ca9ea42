"""A trained or imported model together with its graph."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from gatviz.core.archive import Archive, expect, write_atomically
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, Measured, Timeline, readout_layer
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import GatvizError, require_choice
from gatviz.core.graph import Graph
from gatviz.core.graph_file import graph_from, note_from, pack_with_graph, stored_notes
from gatviz.core.predictions import prediction_frame
from gatviz.core.recipe import Recipe
from gatviz.core.spec import LayerSpec, ModelSpec
from gatviz.core.task import Classes, Labels, LopsidedClasses, Task, task_of
from gatviz.messages import Message
from gatviz.messages.notes import Note
from gatviz.model.layers.network import Edit, Forward, forward
from gatviz.model.layers.receptive_field import Field, receptive_field
from gatviz.model.training.effects import effects_in, on_whole_layer
from gatviz.model.training.memory import check_memory

if TYPE_CHECKING:
    import pandas as pd

StoredWeights = Mapping[str, Array]
_FORMAT_1_RECIPE: dict[str, Any] = {"edge_features": False}
NODES_IN_A_PASS = 10_000
HISTORY_COLUMNS = ("train_loss", "train_score", "validation_loss", "validation_score")


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A trained or imported model, together with its graph. `train` makes one.

    >>> run.metric, run.epochs
    ('accuracy', 150)
    >>> run.test_score > run.baseline_score
    True
    >>> run.prediction_frame().loc[33, ["name", "measured", "predicted"]].tolist()
    ['Officer', 'Officer', 'Officer']
    """

    graph: Graph
    spec: ModelSpec
    weights: StoredWeights
    recipe: Recipe | None = None  # None for an imported model
    # One row of HISTORY_COLUMNS per epoch, from epoch 1. Training figures include dropout.
    history: Array = field(default_factory=lambda: np.empty((0, len(HISTORY_COLUMNS))))
    snapshots: Mapping[int, StoredWeights] = field(default_factory=dict)  # 0 is before any step
    best_epoch: int = 0  # the epoch that `weights` are from
    seconds: float = 0.0
    assumptions: tuple[Note, ...] = ()  # what an import could not read from the weights
    name: str = ""  # the one that its owner gave it in the app
    # Before format 3, the history of two lopsided classes was kept in accuracy too.
    history_is_accuracy: bool = False

    def __repr__(self) -> str:
        return f"<Run on {self.graph.name!r}: {self.spec.describe()}; {self.describe_score()}>"

    @property
    def epochs(self) -> int:
        """How many were run; `best_epoch` is the one whose weights were kept."""
        return len(self.history)

    def evaluate(
        self, epoch: int | None = None, edit: Edit | None = None, within: Field | None = None
    ) -> Forward:
        """A forward pass in evaluation mode, over the whole graph unless `within` is given."""
        if epoch is not None:
            require_choice("snapshot epoch", epoch, self.snapshots)
        weights = as_tensors(self.weights if epoch is None else self.snapshots[epoch])
        with torch.no_grad():
            return forward(self.spec, weights, within or self.field(), edit=edit)

    def field(self, targets: Array | None = None) -> Field:
        return receptive_field(self.graph, self.spec, targets)

    @cached_property
    def task(self) -> Task:
        return task_of(self.graph)

    @property
    def history_task(self) -> Task:
        """The task by whose metric `history` is scored."""
        return Classes(self.graph) if self.history_is_accuracy else self.task

    def outputs_of(self, result: Forward) -> Array:
        return self.task.outputs(
            result.logits.numpy() * self.spec.target_scale + self.spec.target_mean
        )

    @cached_property
    def _final(self) -> Attention:
        attention = self.observe()
        about = self.spec.describe()
        # One graph out of a set has no score.
        is_lone_member = self.graph.predicts_graphs and self.graph.num_graphs == 1
        if not is_lone_member:
            about += f"; {self._describe(np.asarray(attention.outputs))}"
        return replace(attention, about=about, timeline=self._timeline(), name=self.name)

    def _timeline(self) -> Timeline | None:
        if len(self.snapshots) < 2 or self.best_epoch not in self.snapshots:
            return None
        validation = self.history[:, HISTORY_COLUMNS.index("validation_loss") :]
        curve = np.column_stack([np.arange(1, self.epochs + 1), validation])
        # Through a copy, or the attention would keep this run alive in a circle.
        frame = replace(self)._frame
        return Timeline(tuple(self.snapshots), self.best_epoch, frame, curve, self.history_task)

    def _frame(self, epoch: int, graphs: Array | None = None) -> Attention:
        return (self if graphs is None else self.on(self.graph.subset(graphs))).observe(epoch)

    def at(self, epoch: int) -> "Run":
        """The model as it was at one of the epochs in `snapshots`."""
        require_choice("snapshot epoch", epoch, self.snapshots)
        return replace(self, weights=self.snapshots[epoch], snapshots={}, best_epoch=epoch)

    def on(self, graph: Graph) -> "Run":
        """The same model on other graphs of its kind."""
        return replace(self, graph=graph)

    @property
    def run(self) -> "Run":
        """Itself, where an Attention in its place has None."""
        return self

    def require_run(self, refusal: str) -> "Run":
        """Itself, where an Attention in its place raises the refusal."""
        return self

    def one_graph(self, position: int) -> "Run":
        """The same model on one graph of its set."""
        if self.graph.num_graphs == 1:
            return self
        return self.on(self.graph.subset(np.array([position])))

    def for_label(self, label: int) -> "Run":
        """Of yes/no labels, the same model with that label as its only output."""
        everything = np.eye(self.spec.classes, dtype=np.float32)

        def narrowed(weights: StoredWeights) -> StoredWeights:
            matrix = weights.get("readout.W", everything)
            bias = weights.get("readout.bias", np.zeros_like(everything[0]))
            return {**weights, "readout.W": matrix[:, [label]], "readout.bias": bias[[label]]}

        return replace(
            self,
            graph=self.graph.with_one_label(label),
            spec=replace(self.spec, classes=1, readout=True),
            weights=narrowed(self.weights),
            snapshots={epoch: narrowed(weights) for epoch, weights in self.snapshots.items()},
            history=self.history * [1, np.nan, 1, np.nan],  # its scores are means over all labels
        )

    def observe(self, epoch: int | None = None, edit: Edit | None = None) -> Attention:
        """Run the model on the whole graph, and keep its coefficients and its outputs."""
        graph = self.graph
        alphas = []  # for each piece, those of its layers and then of any read-out
        outputs = []
        for examples in _pieces(graph):
            result = self.evaluate(epoch, edit, self.field(examples))
            softmaxes = [*result.layers, result.pooled] if result.pooled else result.layers
            alphas.append([each.alpha.numpy() for each in softmaxes])
            outputs.append(self.outputs_of(result))
        alpha_of = [_joined(parts) for parts in zip(*alphas, strict=True)]
        layers = []
        for layer, alpha in zip(self.spec.layers, alpha_of, strict=False):
            edges = graph.looped_edges if layer.self_loops else (graph.senders, graph.receivers)
            layers.append(LayerAttention(graph.num_nodes, *edges, alpha))
        readout = readout_layer(graph, alpha_of[-1]) if graph.predicts_graphs else None
        whole = _joined(outputs)
        return Attention(graph, tuple(layers), self.task.predictions(whole), whole, readout)

    def attention(self, epoch: int | None = None) -> Attention:
        """The coefficients of the kept weights, or of an `epoch` among `snapshots`.

        >>> run.attention(epoch=0)
        <Attention on 'karate': 4 + 1 heads>
        """
        return self._final if epoch is None else self.observe(epoch)

    def explain(self, node: object = None, *, graph: int | str | None = None) -> Attention:
        """The attention, with each coefficient's signed `effect` on one prediction.

        An edge's effect is the sum of its rows. It is positive if the edge supports the prediction.

        Args:
            node: The id or name of the node whose prediction is explained.
            graph: Of a set, one graph's position or name. Its read-out has effects too.

        >>> frame = run.explain("Officer").to_frame()
        >>> edges = frame.groupby(["sender", "receiver"]).effect.sum()
        >>> bool(edges.max() > 0 > edges.min())
        True
        """
        if not self.graph.predicts_graphs:
            if node is None or graph is not None:
                raise GatvizError("This model predicts for nodes: name one, as in explain(node).")
            return self._explained(self.graph.find(node))
        if node is not None or (graph is None and self.graph.num_graphs > 1):
            raise GatvizError("This model predicts for graphs: name one, as in explain(graph=0).")
        return self.one_graph(self.graph.find_graph(0 if graph is None else graph))._explained(0)

    def _explained(self, example: int) -> Attention:
        attention = self.attention()
        with torch.inference_mode(False):
            field = self.field(np.array([example]))
        found = effects_in(field, self.spec, as_tensors(self.weights), self.graph.task)
        layers = tuple(
            replace(layer, effect=on_whole_layer(layer, block, effects))
            for layer, block, effects in zip(
                attention.layers, field.blocks, found.effects, strict=False
            )
        )
        readout = attention.readout and replace(attention.readout, effect=found.effects[-1])
        measured = Measured(explained=found.output)
        return replace(attention, layers=layers, readout=readout, measured=measured, timeline=None)

    def predict(self, smiles: str) -> Attention:
        """The Attention on a new molecule, given by its `smiles`, with its `prediction`.

        >>> acids = gatviz.train(gatviz.load_graph("molecules"), epochs=10)
        >>> acids.predict("CCCC(=O)O").prediction
        'has acid group'
        """
        from gatviz.readers.molecules.encoding import one_molecule

        return self.on(one_molecule(smiles, self.graph)).attention()

    @property
    def outputs(self) -> Array:
        """As [example, output]: probabilities, or the number itself."""
        return np.asarray(self._final.outputs)

    @property
    def probabilities(self) -> Array:
        """As [example, class], or [example, label] for yes/no labels."""
        if self.graph.task == "number":
            raise GatvizError("A numeric target has no probabilities; use run.predictions.")
        return self.outputs

    @property
    def predictions(self) -> Array:
        """For each example: its class's position in `graph.class_names`, its number or labels."""
        return np.asarray(self._final.predictions)

    @property
    def metric(self) -> str:
        """What `test_score` is: "accuracy", "roc_auc" or "rmse"."""
        return self.task.metric

    @property
    def test_score(self) -> float:
        """By `metric`; NaN if no test example has a target."""
        return self.task.score(self.outputs)

    @property
    def baseline_score(self) -> float:
        """The `test_score` of always guessing the training examples' commonest class, or mean."""
        return self.task.baseline()

    @property
    def test_accuracy(self) -> float:
        """From 0 to 1; NaN unless the targets are classes."""
        return Classes(self.graph).score(self.outputs) if self.graph.task == "classes" else np.nan

    @property
    def test_roc_auc(self) -> float:
        """For two classes, or yes/no labels; else NaN."""
        if self.graph.num_classes == 2:
            return LopsidedClasses(self.graph).score(self.outputs)
        return self.test_score if self.metric == "roc_auc" else np.nan

    @property
    def label_scores(self) -> dict[str, float]:
        """Each yes/no label's test ROC AUC; NaN where the test set lacks a yes or a no."""
        if not isinstance(self.task, Labels):
            return {}
        scores = self.task.label_scores(self.outputs).tolist()
        return dict(zip(self.graph.target_names, scores, strict=True))

    def prediction_frame(self) -> "pd.DataFrame":
        """A row for each node or graph: its name, SMILES, split, measured and predicted target."""
        return prediction_frame(self._final)

    def describe_score(self) -> str:
        return self._describe(self.outputs)

    def _describe(self, outputs: Array) -> str:
        score = self.task.describe(outputs)
        if self.recipe is None and self.graph.split_kind == "random":
            return Message("{score}, perhaps on nodes that it was trained on", score=score)
        return score

    def save(self, path: str | PathLike[str]) -> None:
        """Write one self-contained file at `path`, atomically. `load_run` opens it."""
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        manifest = {
            "kind": "run",
            "spec": asdict(self.spec),
            "recipe": self.recipe and asdict(self.recipe),
            "snapshots": list(self.snapshots),
            "best_epoch": self.best_epoch,
            "seconds": self.seconds,
            "assumptions": stored_notes(self.assumptions),
            "name": self.name,
            "history_is_accuracy": self.history_is_accuracy,
        }
        arrays = {"history": self.history} | {f"weights/{k}": w for k, w in self.weights.items()}
        for epoch, weights in self.snapshots.items():
            arrays |= {f"snapshots/{epoch}/{name}": array for name, array in weights.items()}
        return pack_with_graph(self.graph, manifest, arrays)


def as_tensors(stored: StoredWeights) -> dict[str, torch.Tensor]:
    """Copies are aligned alike in memory, on which the last bit of a matrix product depends."""
    with torch.inference_mode(False):
        return {name: torch.tensor(array) for name, array in stored.items()}


def _pieces(graph: Graph) -> Sequence[Array | None]:
    """A large set's graphs a few at a time, so that a pass stays in the cache. None is all."""
    count = min(graph.num_graphs, math.ceil(graph.num_nodes / NODES_IN_A_PASS))
    if count == 1:
        return [None]
    return np.array_split(np.arange(graph.num_graphs), count)


def _joined(parts: Sequence[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def run_from(archive: Archive) -> Run:
    manifest = archive.manifest
    layers = tuple(LayerSpec(**layer) for layer in manifest["spec"]["layers"])
    graph = graph_from(archive)
    run = Run(
        graph=graph,
        spec=ModelSpec(**{**manifest["spec"], "layers": layers}),
        weights=archive.under("weights/"),
        recipe=Recipe(**_FORMAT_1_RECIPE | manifest["recipe"]) if manifest["recipe"] else None,
        history=archive.arrays["history"],
        snapshots={int(e): archive.under(f"snapshots/{e}/") for e in manifest["snapshots"]},
        best_epoch=int(manifest["best_epoch"]),
        seconds=float(manifest["seconds"]),
        assumptions=tuple(map(note_from, manifest["assumptions"])),
        name=str(manifest.get("name", "")),
        history_is_accuracy=bool(manifest.get("history_is_accuracy", graph.task == "classes")),
    )
    _check_run(run)
    return run


def _check_run(run: Run) -> None:
    graph = run.graph
    spec = run.spec
    layers = spec.layers
    expect(spec.edge_means in (0, graph.num_edge_features), "the model")
    expect((spec.features, spec.classes) == (graph.num_features, run.task.width), "the model")
    expect(all(layer.edge_inputs in (0, graph.num_edge_features) for layer in layers), "a layer")
    expect(graph.predicts_graphs == (spec.pooling != "none"), "the read-out")
    expect(spec.readout or not graph.predicts_graphs, "the read-out")
    expect(np.isfinite([spec.target_mean, spec.target_scale]).all(), "the target's scale")
    expect(layers and (spec.readout or layers[-1].outputs == spec.classes), "the output layer")
    expect(run.history.shape == (run.epochs, len(HISTORY_COLUMNS)), "the history")
    expect(all(0 <= epoch <= run.epochs for epoch in [*run.snapshots, run.best_epoch]), "an epoch")
    for weights in (run.weights, *run.snapshots.values()):
        expect({name: w.shape for name, w in weights.items()} == spec.shapes(), "a weight's shape")
        usable = all(w.dtype == np.float32 and np.isfinite(w).all() for w in weights.values())
        expect(usable, "a weight")
    check_memory(graph, spec, training=False)
