"""A trained or imported model together with its graph. Torch is imported once it runs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from gatviz.core.archive import write_atomically
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, Timeline
from gatviz.core.errors import GatvizError, require_choice
from gatviz.core.graph import Graph
from gatviz.core.graph_file import pack_with_graph, stored_notes
from gatviz.core.recipe import Recipe
from gatviz.core.spec import ModelSpec
from gatviz.core.task import Classes, Labels, LopsidedClasses, Task, task_of
from gatviz.messages import Message
from gatviz.messages.notes import Note
from gatviz.messages.stored import to_json
from gatviz.model.training.memory import check_memory

if TYPE_CHECKING:
    import pandas as pd

    from gatviz.model.layers.network import Edit, Forward
    from gatviz.model.layers.receptive_field import Field
    from gatviz.readers.raw import RawGraph

StoredWeights = Mapping[str, Array]
_FILE_ENDING = re.compile(r"\.(csv|tsv|txt|xlsx|smi|sdf|zip|gz|json|graphml|gexf|gml)$", re.I)
HISTORY_COLUMNS = ("train_loss", "train_score", "validation_loss", "validation_score")


@dataclass(frozen=True)
class TrainedOn:
    """The graph that a model learned from, and what it scored there."""

    name: str
    score: str

    def describe(self) -> str:
        return Message("on {name}: {score}", name=self.name, score=self.score)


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
    trained_on: TrainedOn | None = None  # if that was another graph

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
        from gatviz.model.training import passes

        return passes.evaluate(self, epoch, edit, within)

    def field(self, targets: Array | None = None) -> Field:
        from gatviz.model.layers.receptive_field import receptive_field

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
        is_lone_member = self.graph.is_set and self.graph.num_graphs == 1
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

    def at(self, epoch: int) -> Run:
        """The model as it was at one of the epochs in `snapshots`."""
        require_choice("snapshot epoch", epoch, self.snapshots)
        return replace(self, weights=self.snapshots[epoch], snapshots={}, best_epoch=epoch)

    def on(self, graph: Graph) -> Run:
        """The same model on other graphs of its kind."""
        return replace(self, graph=graph)

    @property
    def run(self) -> Run:
        """Itself, where an Attention in its place has None."""
        return self

    def require_run(self, refusal: str) -> Run:
        """Itself, where an Attention in its place raises the refusal."""
        return self

    def one_graph(self, position: int) -> Run:
        """The same model on one graph of its set."""
        if self.graph.num_graphs == 1:
            return self
        return self.on(self.graph.subset(np.array([position])))

    def for_label(self, label: int) -> Run:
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
        from gatviz.model.training import passes

        return passes.observe(self, epoch, edit)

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
        from gatviz.model.training import passes

        if not self.graph.predicts_graphs:
            if node is None or (graph is not None and not self.graph.is_set):
                raise GatvizError("This model predicts for nodes: name one, as in explain(node).")
            if graph is not None:
                return self.one_graph(self.graph.find_graph(graph)).explain(node)
            return passes.explained(self, self.graph.find(node))
        if node is not None or (graph is None and self.graph.num_graphs > 1):
            raise GatvizError("This model predicts for graphs: name one, as in explain(graph=0).")
        lone = self.one_graph(self.graph.find_graph(0 if graph is None else graph))
        return passes.explained(lone, 0)

    def predict(self, *source: Any, smiles: str | None = None) -> Attention:
        """The Attention on a graph that the model never saw, encoded as its training data was.

        Args:
            source: A SMILES, a `Graph`, or the files or the object that `load_graph` would take.
            smiles: A SMILES, by name.

        >>> acids = gatviz.train(gatviz.load_graph("molecules"), epochs=10)
        >>> acids.predict("CCCC(=O)O").prediction
        'has acid group'
        """
        from gatviz.datasets.loading import read_unseen

        if smiles is not None or _is_smiles(source, self.graph):
            return self.on_molecule(source[0] if smiles is None else smiles).attention()
        return self.on_unseen(read_unseen(source)).attention()

    def on_molecule(self, smiles: str) -> Run:
        from gatviz.readers.unseen import one_molecule

        return self.on(one_molecule(smiles, self.graph))

    def on_unseen(self, source: Graph | RawGraph) -> Run:
        """The same weights on another graph, where nothing is for training."""
        from gatviz.readers.unseen import encoded_like

        uses_edges = self.spec.edge_means or any(layer.edge_inputs for layer in self.spec.layers)
        like = self.graph
        if not uses_edges:
            like = replace(like, edge_features=None, edge_feature_names=(), edge_scaling=None)
        graph = encoded_like(source, like)
        check_memory(graph, self.spec, training=False)
        trained_on = self.trained_on or TrainedOn(like.name, self.describe_score())
        return Run(graph, self.spec, self.weights, trained_on=trained_on)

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

    def prediction_frame(self) -> pd.DataFrame:
        """A row for each node or graph: its name, SMILES, split, measured and predicted target."""
        return self._final.prediction_frame()

    def describe_score(self) -> str:
        return self._describe(self.outputs)

    def _describe(self, outputs: Array) -> str:
        if self.trained_on:
            return self._describe_elsewhere(self.trained_on, outputs)
        score = self.task.describe(outputs)
        if self.recipe is None and self.graph.split_kind == "random":
            return Message("{score}, perhaps on nodes that it was trained on", score=score)
        return score

    def _describe_elsewhere(self, trained_on: TrainedOn, outputs: Array) -> str:
        there = trained_on.describe()
        if np.isnan(score := self.task.score(outputs)):
            return there
        return Message(
            "{metric} {score} on this graph; {there}",
            metric=Message(self.task.score_name),
            score=self.task.say_score(score),
            there=there,
        )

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
            "trained_on": self.trained_on and to_json(vars(self.trained_on)),
        }
        arrays = {"history": self.history} | {f"weights/{k}": w for k, w in self.weights.items()}
        for epoch, weights in self.snapshots.items():
            arrays |= {f"snapshots/{epoch}/{name}": array for name, array in weights.items()}
        return pack_with_graph(self.graph, manifest, arrays)


def _is_smiles(source: tuple[Any, ...], graph: Graph) -> bool:
    """For a model of graphs, any text that does not end as a file's name does."""
    if len(source) != 1 or not isinstance(source[0], str):
        return False
    return graph.predicts_graphs and not _FILE_ENDING.search(source[0])
