"""Attention coefficients, apart from the model that produced them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from scipy import sparse

from gatviz.archive import Archive, check_indices, expect, write_atomically
from gatviz.errors import GatvizError, blaming, require_range
from gatviz.graph import SPLITS, Array, Graph, edges_into
from gatviz.graphfile import check_edges, graph_from, pack_with_graph
from gatviz.messages import say
from gatviz.task import task_of

if TYPE_CHECKING:
    import pandas as pd

_PARTS = ("senders", "receivers", "alpha")


@dataclass(frozen=True, eq=False, repr=False)
class LayerAttention:
    """One layer's edges, sorted by receiver and then sender, with `alpha[edge, head]`."""

    num_nodes: int
    senders: Array
    receivers: Array
    alpha: Array
    name: str = ""  # the module that a captured layer came from
    is_readout: bool = False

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
    assert graph.members is not None
    senders = np.arange(graph.num_nodes)
    return LayerAttention(graph.num_nodes, senders, graph.starts[graph.members], alpha, name, True)


@dataclass(frozen=True, eq=False)
class Timeline:
    """The same attention at other epochs of its training."""

    epochs: tuple[int, ...]
    kept: int
    at: Callable[..., Attention]  # given an epoch and, of a set, optionally some `graphs`
    curve: Array  # rows of epoch, validation loss and validation score


@dataclass(frozen=True, eq=False, repr=False)
class Attention:
    """Every layer's and head's coefficients on a graph, read in evaluation mode."""

    graph: Graph
    layers: tuple[LayerAttention, ...]
    predictions: Array | None = None  # each example's class, number or labels, where known
    outputs: Array | None = None  # the probabilities or numbers behind them
    readout: LayerAttention | None = None
    about: str = ""  # the model and its score
    timeline: Timeline | None = None

    def __repr__(self) -> str:
        heads = " + ".join(str(layer.heads) for layer in self.layers)
        return f"<Attention on {self.graph.name!r}: {heads} heads>"

    def layer(self, index: int) -> LayerAttention:
        """A read-out counts as one more layer."""
        require_range("The layer", index, 0, len(self.softmaxes) - 1)
        return self.softmaxes[index]

    def layer_title(self, index: int) -> str:
        return say("readout") if self.layer(index).is_readout else say("layer_n", layer=index)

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
        if self.predictions is None or not graph.is_set or graph.num_graphs > 1:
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
        graph, sentences = self.graph, []
        if self.predictions is not None:
            sentences.append(f"Predicted: {self.say_prediction(example)}.")
        if example in np.concatenate([graph.examples_in(part) for part in range(len(SPLITS))]):
            part = f" ({SPLITS[graph.split[example]]} {graph.example_noun})" * bool(
                graph.split[example]
            )
            sentences.append(f"True: {task_of(graph).say_truth(example)}{part}.")
        return " ".join(sentences)

    def subset(self, graphs: Array) -> Attention:
        graph, nodes = self.graph.subset(graphs), self.graph.nodes_of(graphs)

        def cut(layer: LayerAttention) -> LayerAttention:
            edges, senders, receivers = edges_into(nodes, layer.senders, layer.receivers)
            parts = senders, receivers, layer.alpha[edges]
            return LayerAttention(len(nodes), *parts, layer.name, layer.is_readout)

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

        In a set, a `graph` column holds the graph's position, and ids are those within it.
        """
        import pandas as pd

        return pd.concat(self.frames(), ignore_index=True)

    def frames(self) -> Iterator[pd.DataFrame]:
        """`to_frame`, one head at a time."""
        import pandas as pd

        ids, members = pd.array(self.graph.local_ids, dtype="str"), self.graph.members
        for index, layer in enumerate(self.layers):
            ends = {"sender": ids[layer.senders], "receiver": ids[layer.receivers]}
            if members is not None:
                ends = {"graph": members[layer.receivers]} | ends
            for head in range(layer.heads):
                yield pd.DataFrame(
                    {"layer": index, "head": head, **ends, "alpha": layer.alpha[:, head]}
                )

    def readout_frame(self) -> pd.DataFrame:
        """The read-out's coefficients: graph (its position), head, node (its id) and alpha."""
        import pandas as pd

        if self.readout is None:
            raise GatvizError("This model has no attention read-out: only a set of graphs has one.")
        graph, alpha = self.graph, self.readout.alpha
        nodes = {"node": pd.array(graph.local_ids, dtype="str")}
        frames = (
            pd.DataFrame({"graph": graph.members, "head": head, **nodes, "alpha": alpha[:, head]})
            for head in range(self.readout.heads)
        )
        return pd.concat(frames).sort_values(["graph", "head"], kind="stable", ignore_index=True)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that the app, `gatviz.load_attention` and the command line open."""
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {
            f"attention/{index}/{field}": getattr(layer, field)
            for index, layer in enumerate(self.layers)
            for field in _PARTS
        }
        arrays |= {"outputs": self.outputs, "readout": self.readout and self.readout.alpha}
        arrays["predictions"] = self.predictions if self.outputs is None else None
        names = [layer.name for layer in self.layers]
        manifest = {"kind": "attention", "layers": names, "about": self.about}
        return pack_with_graph(self.graph, manifest, arrays)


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
    """A Run, as the parts that need no torch see it."""

    def attention(self) -> Attention: ...


def attention_of(source: Attention | HasAttention) -> Attention:
    """Public functions take a Run too. Views get only what this returns."""
    if isinstance(source, Attention):
        return source
    if not hasattr(source, "attention") or not hasattr(source, "graph"):
        raise GatvizError(f"Expected an Attention or a Run, not {type(source).__name__}.")
    return source.attention()


def attention_from(archive: Archive) -> Attention:
    with blaming(f"{archive.name} is damaged"):
        graph = graph_from(archive)
        stored: list[Any] = [
            archive.under(f"attention/{at}/") for at in range(len(archive.manifest["layers"]))
        ]
        layers = tuple(
            LayerAttention(
                graph.num_nodes, own["senders"], own["receivers"], own["alpha"], str(name)
            )
            for own, name in zip(stored, archive.manifest["layers"], strict=True)
        )
        expect(layers, "the list of layers")
        readout = archive.arrays.get("readout")
        pooled = None if readout is None else readout_layer(graph, readout)
        for layer in filter(None, (*layers, pooled)):
            check_edges(layer.senders, layer.receivers, graph.num_nodes)
            expect(layer.alpha.shape == (len(layer.senders), layer.heads or 1), "the shape of α")
            sums = layer.sum_by_receiver(layer.alpha)[layer.degree > 0]
            expect(np.allclose(sums, 1, atol=0.02) and (layer.alpha >= 0).all(), "the sum of α")
            if graph.members is not None:
                expect(
                    (graph.members[layer.senders] == graph.members[layer.receivers]).all(),
                    "an edge",
                )
        predictions, outputs = archive.arrays.get("predictions"), archive.arrays.get("outputs")
        if outputs is not None:
            expect(outputs.shape == (len(graph.split), task_of(graph).width), "an output")
            predictions = task_of(graph).predictions(outputs)
        elif predictions is not None:
            check_indices(predictions, len(graph.split), 0, graph.num_classes, "a prediction")
        about = str(archive.manifest.get("about", ""))
        return Attention(graph, layers, predictions, outputs, pooled, about)
