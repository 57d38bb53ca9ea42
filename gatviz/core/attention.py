"""Attention coefficients, apart from the model that produced them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Protocol

import numpy as np

from gatviz.core.archive import write_atomically
from gatviz.core.arrays import Array
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import GatvizError, require_range
from gatviz.core.graph import Graph
from gatviz.core.graph_file import pack_with_graph
from gatviz.core.graph_parts import SPLITS, UNUSED
from gatviz.core.predictions import prediction_frame
from gatviz.core.task import Task, task_of
from gatviz.messages import tr
from gatviz.messages.quoting import shorten

if TYPE_CHECKING:
    import pandas as pd

TimeUnit = Literal["epoch", "step"]

# A layer's arrays. Every frame of a timeline has the same edges, which are stored once.
_OF_EDGES = ("senders", "receivers", "input_edges", "relations")
_OF_A_FRAME = ("alpha", "effect", "lost_if_cut", "changes")
_LABELS = (
    "name",
    "is_readout",
    "relation",
    "relation_names",
    "num_input_edges",
    "is_normalised",
    "change_together",
)


def readout_layer(graph: Graph, alpha: Array, name: str = "") -> LayerAttention:
    """A read-out is attention too: a graph's nodes send, and its first stands for the graph."""
    senders = np.arange(graph.num_nodes)
    return LayerAttention(graph.num_nodes, senders, graph.starts[graph.members], alpha, name, True)


@dataclass(frozen=True)
class Measured:
    """What `capture` found by running the model again. A file holds only these numbers."""

    metric: str = ""
    score: float | None = None
    score_if_uniform: float | None = None  # with every head made uniform
    explained: float | None = None  # the output that the effects are on
    losses: tuple[float, ...] = ()  # what it loses to cuts: [random order, ranking, share], flat


@dataclass(frozen=True, eq=False)
class Timeline:
    """The same attention at other epochs of its training, or at other steps of a time series."""

    epochs: tuple[int, ...]
    kept: int
    at: Callable[..., Attention]  # given an epoch and, of a set, optionally some `graphs`
    curve: Array  # rows of epoch, validation loss and validation score
    scored_by: Task | None = None  # None where the scores are `capture`'s metric
    unit: TimeUnit = "epoch"  # what the numbers count. After the steps comes their mean, as `kept`

    @property
    def is_stored(self) -> bool:
        """Whether it is made of captures, and not recomputed from a run's weights."""
        return self.scored_by is None


@dataclass(frozen=True, eq=False, repr=False)
class Attention:
    """Every layer's and head's coefficients on a graph, read in evaluation mode.

    >>> frame = attention.to_frame()
    >>> into_officer = frame.query("layer == 0 and head == 0 and receiver == '33'")
    >>> len(into_officer), round(float(into_officer.alpha.sum()), 5)
    (18, 1.0)
    """

    graph: Graph
    layers: tuple[LayerAttention, ...]
    predictions: Array | None = None  # each example's class, number or labels, where known
    outputs: Array | None = None  # the probabilities or numbers behind them
    readout: LayerAttention | None = None
    about: str = ""  # the model and its score
    timeline: Timeline | None = None
    measured: Measured = Measured()
    is_chain: bool = True  # each layer feeds the next, so that paths run through them in turn
    skipped: tuple[str, ...] = ()  # what `capture` saw and left out, and why
    name: str = ""  # the one that its owner gave it in the app

    def __repr__(self) -> str:
        heads = " + ".join(str(layer.heads) for layer in self.softmaxes)
        return f"<Attention on {self.graph.name!r}: {heads} heads>"

    # A Run has these six members too, so that no view needs to ask which of the two it holds.

    def attention(self) -> Attention:
        return self

    @property
    def run(self) -> None:
        """The model's weights, which captured attention comes without."""
        return None

    def require_run(self, refusal: str) -> NoReturn:
        raise GatvizError(refusal)

    def at(self, epoch: int) -> Attention:
        return self.timeline.at(epoch) if self.timeline else self

    def one_graph(self, position: int) -> Attention:
        return self.graphs[position]

    def for_label(self, label: int) -> Attention:
        """Of yes/no labels, the same attention with that label as its only output."""
        outputs = np.asarray(self.outputs)[:, [label]]
        graph = self.graph.with_one_label(label)
        return replace(self, graph=graph, outputs=outputs, predictions=outputs > 0.5, timeline=None)

    def layer(self, index: int) -> LayerAttention:
        """A read-out counts as one more layer."""
        require_range("The layer", index, 0, len(self.softmaxes) - 1)
        return self.softmaxes[index]

    def edge_layer(self, index: int) -> LayerAttention:
        """The nearest layer that has edges, if any has."""
        return self.softmaxes[min(index, max(0, len(self.layers) - 1))]

    @property
    def layer_names(self) -> list[str]:
        """Each layer's module, then those of the read-outs."""
        names = [layer.name or f"layer {at}" for at, layer in enumerate(self.layers)]
        if self.readout:
            names += (self.readout.name or "readout").split(" + ")
        return names

    def layer_title(self, index: int) -> str:
        layer = self.layer(index)
        if layer.is_readout:
            return tr("Read-out")
        title = tr("Layer {layer}", layer=index)
        if layer.name in ("", f"layer {index}"):
            return title
        return f"{title} ({shorten(layer.relation or layer.name, length=40, tail=12)})"

    @property
    def time_unit(self) -> TimeUnit:
        return self.timeline.unit if self.timeline else "epoch"

    @property
    def softmaxes(self) -> tuple[LayerAttention, ...]:
        """The layers, then the read-out."""
        return (*self.layers, self.readout) if self.readout else self.layers

    @property
    def graphs(self) -> Graphs:
        """Each graph's own Attention, by position or name."""
        return Graphs(self)

    @property
    def prediction(self) -> Any:
        """Of a lone graph: its class's name, its number, or each label's probability."""
        graph = self.graph
        if self.predictions is None or not graph.predicts_graphs or graph.num_graphs > 1:
            raise GatvizError(
                "Only one graph of a set has a prediction, as in attention.graphs[0]."
            )
        if graph.task == "labels" and self.outputs is not None:
            return dict(zip(graph.target_names, self.outputs[0].tolist(), strict=True))
        first = self.predictions[0]
        return graph.class_names[first] if graph.task == "classes" else float(first)

    def prediction_frame(self) -> pd.DataFrame:
        """A row for each node or graph: its name, SMILES, split, measured and predicted target."""
        return prediction_frame(self)

    def say_prediction(self, example: int, with_confidence: bool = True) -> str:
        assert self.predictions is not None
        if self.outputs is None or (self.graph.task == "classes" and not with_confidence):
            return self.graph.class_name(self.predictions[example])
        return task_of(self.graph).say_output(self.outputs[example])

    def verdict_on(self, example: int) -> str:
        """What is predicted for a node or graph, beside what is true."""
        graph = self.graph
        sentences = []
        has_output = self.outputs is None or np.isfinite(self.outputs[example]).all()
        if self.predictions is not None and has_output:
            sentences.append(tr("Predicted: {target}.", target=self.say_prediction(example)))
        if graph.has_target[example]:
            truth = task_of(graph).say_truth(example)
            if (part := graph.split[example]) != UNUSED:
                place = {"split": tr(SPLITS[part]), "noun": tr(graph.example_noun)}
                truth = tr("{target} ({split} {noun})", target=truth, **place)
            sentences.append(tr("True: {target}.", target=truth))
        return " ".join(sentences)

    def subset(self, graphs: Array) -> Attention:
        graph = self.graph.subset(graphs)
        nodes = self.graph.nodes_of(graphs)
        examples = graphs if graph.predicts_graphs else nodes

        def at(epoch: int, among: Array | None = None) -> Attention:
            assert self.timeline
            return self.timeline.at(epoch, graphs if among is None else graphs[among])

        return replace(
            self,
            graph=graph,
            layers=tuple(layer.among(nodes) for layer in self.layers),
            predictions=None if self.predictions is None else self.predictions[examples],
            outputs=None if self.outputs is None else self.outputs[examples],
            readout=self.readout and self.readout.among(nodes),
            timeline=self.timeline and replace(self.timeline, at=at),
        )

    def to_frame(self) -> pd.DataFrame:
        """One row per coefficient: layer, head, sender, receiver (node ids) and alpha.

        In a set, `graph` is the graph's position, beside its `graph_name` and any `smiles`, and
        ids are those within it.
        After `capture(explain=...)` there is an `effect` column. Where a layer knows them, `edge`
        is the column of the input's edge_index (−1 if the model added the edge) and `relation`
        is the edge's relation.
        """
        from gatviz.core.attention_tables import coefficient_frame  # pandas is slow to import

        return coefficient_frame(self.graph, self.layers)

    def readout_frame(self) -> pd.DataFrame:
        """The read-out's coefficients: graph, head, node, alpha, graph_name and any smiles."""
        from gatviz.core.attention_tables import readout_frame

        return readout_frame(self.graph, self.readout)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file at `path`, which the app, `load_attention` and the command line open."""
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        return _packed(self)


def _packed(attention: Attention) -> bytes:
    manifest: dict[str, Any] = _described(attention) | {"kind": "attention", "name": attention.name}
    arrays = _layer_arrays(attention, "", _OF_EDGES) | _frame_arrays(attention, "")
    timeline = attention.timeline
    if timeline and timeline.is_stored:
        manifest["unit"] = timeline.unit
        manifest["epochs"] = {}
        for epoch in timeline.epochs:
            frame = timeline.at(epoch)
            manifest["epochs"][epoch] = _described(frame)
            arrays |= _frame_arrays(frame, f"epochs/{epoch}/")
    return pack_with_graph(attention.graph, manifest, arrays)


def _described(frame: Attention) -> dict[str, Any]:
    return {
        "layers": [{key: getattr(layer, key) for key in _LABELS} for layer in frame.softmaxes],
        "measured": asdict(frame.measured),
        "about": frame.about,
        "is_chain": frame.is_chain,
        "skipped": frame.skipped,
    }


def _layer_arrays(frame: Attention, folder: str, parts: tuple[str, ...]) -> dict[str, Array | None]:
    return {
        f"{folder}attention/{index}/{part}": getattr(layer, part)
        for index, layer in enumerate(frame.softmaxes)
        for part in parts
    }


def _frame_arrays(frame: Attention, folder: str) -> dict[str, Array | None]:
    arrays = _layer_arrays(frame, folder, _OF_A_FRAME)
    if frame.outputs is None:
        arrays[f"{folder}predictions"] = frame.predictions
    else:
        arrays[f"{folder}outputs"] = frame.outputs
    return arrays


def stored_timeline(frames: dict[int, Attention], unit: TimeUnit = "epoch") -> Attention:
    """The last frame, with all of them as its timeline."""

    def at(epoch: int, graphs: Array | None = None) -> Attention:
        return frames[epoch] if graphs is None else frames[epoch].subset(graphs)

    curve = np.array(
        [(epoch, np.nan, each.measured.score) for epoch, each in frames.items()], float
    )
    last = max(frames)
    return replace(frames[last], timeline=Timeline(tuple(frames), last, at, curve, unit=unit))


class Graphs(Sequence[Attention]):
    def __init__(self, whole: Attention) -> None:
        self._whole = whole

    def __len__(self) -> int:
        return self._whole.graph.num_graphs

    def __iter__(self) -> Iterator[Attention]:
        return (self[at] for at in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self[at] for at in range(len(self))[key]]
        position = self._whole.graph.find_graph(key)
        return self._whole.subset(np.array([position])) if len(self) > 1 else self._whole


class HasAttention(Protocol):
    """An Attention or a Run, as the parts that need no torch see them."""

    def attention(self) -> Attention: ...


def attention_of(source: HasAttention) -> Attention:
    """For a public function's argument, which may be anything."""
    if not hasattr(source, "attention") or not hasattr(source, "graph"):
        raise GatvizError("Expected an Attention or a Run, not {kind}.", kind=type(source).__name__)
    return source.attention()
