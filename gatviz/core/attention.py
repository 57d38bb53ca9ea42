"""Attention coefficients, apart from the model that produced them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

import numpy as np
from scipy import sparse

from gatviz.core.archive import write_atomically
from gatviz.core.arrays import Array, edges_into
from gatviz.core.errors import GatvizError, require_range
from gatviz.core.graph import Graph
from gatviz.core.graph_file import pack_with_graph
from gatviz.core.graph_parts import SPLITS, UNUSED
from gatviz.core.task import Task, task_of
from gatviz.messages import tr
from gatviz.messages.quoting import shorten

if TYPE_CHECKING:
    import pandas as pd

STORED_PARTS = ("senders", "receivers", "alpha", "effect", "changes")
_LABELS = ("name", "is_readout", "relation")


@dataclass(frozen=True, eq=False, repr=False)
class LayerAttention:
    """One layer's edges, sorted by receiver and then sender, with `alpha[edge, head]`."""

    num_nodes: int
    senders: Array
    receivers: Array
    alpha: Array
    name: str = ""  # the module that a captured layer came from
    is_readout: bool = False
    relation: str = ""  # between types of nodes, as in "user rates item"
    effect: Array | None = None  # [edge, head], on the output that `capture` was asked to explain
    changes: Array | None = None  # [head, (if uniform, if silenced)], in `capture`'s metric

    @property
    def heads(self) -> int:
        return int(self.alpha.shape[1])

    @cached_property
    def degree(self) -> Array:
        """Each node's number of senders, counting its self-loop."""
        return np.bincount(self.receivers, minlength=self.num_nodes)

    @cached_property
    def offsets(self) -> Array:
        """Node v receives along edges offsets[v] to offsets[v + 1]."""
        return np.concatenate([[0], np.cumsum(self.degree)])

    @cached_property
    def uniform(self) -> Array:
        """The α of each edge under a plain average."""
        return (1 / self.degree[self.receivers]).astype(np.float32)

    def received(self, node: int) -> Array:
        return np.arange(self.offsets[node], self.offsets[node + 1])

    def head(self, head: int | None) -> Array:
        """One head's α for each edge; None is the mean over heads."""
        if head is None:
            return self.alpha.mean(axis=1)
        require_range("The head", head, 0, self.heads - 1)
        return self.alpha[:, head]

    def columns(self, head: int) -> dict[str, Array]:
        """One head's columns of a table."""
        columns = {"alpha": self.alpha[:, head]}
        if self.effect is not None:
            columns["effect"] = self.effect[:, head]
        return columns

    def sum_by_receiver(self, values: Array) -> Array:
        edges = len(self.senders)
        ones = np.ones(edges), np.arange(edges), self.offsets
        return sparse.csr_array(ones, shape=(self.num_nodes, edges)) @ values

    def matrix(self, values: Array) -> sparse.csr_array:
        """Per-edge values as a sparse [receiver, sender] matrix."""
        shape = self.num_nodes, self.num_nodes
        return sparse.csr_array((values, self.senders, self.offsets), shape=shape, copy=True)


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


@dataclass(frozen=True, eq=False)
class Timeline:
    """The same attention at other epochs of its training."""

    epochs: tuple[int, ...]
    kept: int
    at: Callable[..., Attention]  # given an epoch and, of a set, optionally some `graphs`
    curve: Array  # rows of epoch, validation loss and validation score
    scored_by: Task | None = None  # None where the scores are `capture`'s metric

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
        graph, nodes = self.graph.subset(graphs), self.graph.nodes_of(graphs)

        def cut(layer: LayerAttention) -> LayerAttention:
            edges = edges_into(nodes, layer.senders, layer.receivers)
            return replace(
                layer,
                num_nodes=len(nodes),
                senders=edges.senders,
                receivers=edges.receivers,
                alpha=layer.alpha[edges.rows],
                effect=None if layer.effect is None else layer.effect[edges.rows],
            )

        def at(epoch: int, among: Array | None = None) -> Attention:
            assert self.timeline
            return self.timeline.at(epoch, graphs if among is None else graphs[among])

        return replace(
            self,
            graph=graph,
            layers=tuple(map(cut, self.layers)),
            predictions=None if self.predictions is None else self.predictions[graphs],
            outputs=None if self.outputs is None else self.outputs[graphs],
            readout=self.readout and cut(self.readout),
            timeline=self.timeline and replace(self.timeline, at=at),
        )

    def to_frame(self) -> pd.DataFrame:
        """One row per coefficient: layer, head, sender, receiver (node ids) and alpha.

        In a set, `graph` is the graph's position, beside its `graph_name` and any `smiles`, and
        ids are those within it.
        After `capture(explain=...)` there is an `effect` column.
        """
        import pandas as pd

        if not self.layers:
            raise GatvizError("This model's only attention is its read-out: use readout_frame().")
        return pd.concat(self.frames(), ignore_index=True)

    def frames(self, written: Callable[[str], str] = str) -> Iterator[pd.DataFrame]:
        """`to_frame`, one head at a time. `written` is applied to each of the user's texts."""
        import pandas as pd

        graph = self.graph
        ids = pd.array(list(map(written, graph.bare_ids)), dtype="str")
        for index, layer in enumerate(self.layers):
            ends = {"sender": ids[layer.senders], "receiver": ids[layer.receivers]}
            named = {}
            if graph.predicts_graphs:
                members = graph.members[layer.receivers]
                ends = {"graph": members} | ends
                named = _graph_columns(graph, members, written)
            for head in range(layer.heads):
                alpha = layer.columns(head)
                yield pd.DataFrame({"layer": index, "head": head, **ends, **alpha, **named})

    def readout_frame(self) -> pd.DataFrame:
        """The read-out's coefficients: graph, head, node, alpha, graph_name and any smiles."""
        import pandas as pd

        if self.readout is None:
            raise GatvizError("This model has no attention read-out: only a set of graphs has one.")
        graph = self.graph
        nodes = pd.array(graph.bare_ids, dtype="str")
        named = _graph_columns(graph, graph.members, str)
        frames = []
        for head in range(self.readout.heads):
            place = {"graph": graph.members, "head": head, "node": nodes}
            frames.append(pd.DataFrame(place | self.readout.columns(head) | named))
        return pd.concat(frames).sort_values(["graph", "head"], kind="stable", ignore_index=True)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file at `path`, which the app, `load_attention` and the command line open."""
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        manifest, arrays = self._stored("")
        manifest |= {"kind": "attention", "name": self.name}
        if self.timeline and self.timeline.is_stored:
            manifest["epochs"] = {}
            for epoch in self.timeline.epochs:
                described, own = self.timeline.at(epoch)._stored(f"epochs/{epoch}/")
                manifest["epochs"][epoch] = described
                # Every epoch has the same edges, which are stored once.
                arrays |= {
                    key: own[key] for key in own if not key.endswith(("senders", "receivers"))
                }
        return pack_with_graph(self.graph, manifest, arrays)

    def _stored(self, folder: str) -> tuple[dict[str, Any], dict[str, Any]]:
        arrays = {
            f"{folder}attention/{index}/{field}": getattr(layer, field)
            for index, layer in enumerate(self.softmaxes)
            for field in STORED_PARTS
        }
        arrays[f"{folder}outputs"] = self.outputs
        arrays[f"{folder}predictions"] = self.predictions if self.outputs is None else None
        layers = [{key: getattr(layer, key) for key in _LABELS} for layer in self.softmaxes]
        facts = {"about": self.about, "is_chain": self.is_chain, "skipped": self.skipped}
        return {"layers": layers, "measured": asdict(self.measured), **facts}, arrays


def _graph_columns(graph: Graph, members: Array, written: Callable[[str], str]) -> dict[str, Any]:
    """Each row's graph by name and SMILES. As objects, so that rows share one copy of a text."""
    import pandas as pd

    texts = {"graph_name": graph.graph_names, "smiles": graph.smiles}
    return {
        title: pd.Series(np.array(list(map(written, values)), object)[members], dtype=object)
        for title, values in texts.items()
        if values
    }


def stored_timeline(frames: dict[int, Attention]) -> Attention:
    """The last frame, with all of them as its timeline."""

    def at(epoch: int, graphs: Array | None = None) -> Attention:
        return frames[epoch] if graphs is None else frames[epoch].subset(graphs)

    curve = np.array(
        [(epoch, np.nan, each.measured.score) for epoch, each in frames.items()], float
    )
    return replace(frames[max(frames)], timeline=Timeline(tuple(frames), max(frames), at, curve))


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
