"""Attention coefficients, apart from the model that produced them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from scipy import sparse

from gatviz.archive import Archive, check_indices, expect, write_atomically
from gatviz.errors import GatvizError, blaming, require_range
from gatviz.graph import Array, Graph
from gatviz.graphfile import check_edges, graph_from, pack_with_graph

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


@dataclass(frozen=True, eq=False)
class Timeline:
    """The same attention at other epochs of its training."""

    epochs: tuple[int, ...]
    kept: int
    at: Callable[[int], Attention]
    curve: Array  # rows of epoch, validation loss and validation score


@dataclass(frozen=True, eq=False, repr=False)
class Attention:
    """Every layer's and head's coefficients on a graph, read in evaluation mode."""

    graph: Graph
    layers: tuple[LayerAttention, ...]
    predictions: Array | None = None  # each node's predicted class, where known
    about: str = ""  # the model and its score
    timeline: Timeline | None = None

    def __repr__(self) -> str:
        heads = " + ".join(str(layer.heads) for layer in self.layers)
        return f"<Attention on {self.graph.name!r}: {heads} heads>"

    def layer(self, index: int) -> LayerAttention:
        require_range("The layer", index, 0, len(self.layers) - 1)
        return self.layers[index]

    def to_frame(self) -> pd.DataFrame:
        """One row per coefficient: layer, head, sender, receiver (node ids) and alpha."""
        import pandas as pd

        ids = pd.array(self.graph.ids, dtype="str")
        frames = [
            pd.DataFrame(
                {
                    "layer": index,
                    "head": head,
                    "sender": ids[layer.senders],
                    "receiver": ids[layer.receivers],
                    "alpha": layer.alpha[:, head],
                }
            )
            for index, layer in enumerate(self.layers)
            for head in range(layer.heads)
        ]
        return pd.concat(frames, ignore_index=True)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that the app, `gatviz.load_attention` and the command line open."""
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {
            f"attention/{index}/{field}": getattr(layer, field)
            for index, layer in enumerate(self.layers)
            for field in _PARTS
        }
        manifest = {"kind": "attention", "layers": [layer.name for layer in self.layers]}
        return pack_with_graph(self.graph, manifest, arrays | {"predictions": self.predictions})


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
        layers = tuple(
            LayerAttention(
                graph.num_nodes,
                name=str(name),
                **{part: archive.arrays[f"attention/{index}/{part}"] for part in _PARTS},
            )
            for index, name in enumerate(archive.manifest["layers"])
        )
        expect(layers, "the list of layers")
        for layer in layers:
            check_edges(layer.senders, layer.receivers, graph.num_nodes)
            expect(layer.alpha.shape == (len(layer.senders), layer.heads or 1), "the shape of α")
            sums = layer.sum_by_receiver(layer.alpha)[layer.degree > 0]
            expect(np.allclose(sums, 1, atol=0.02) and (layer.alpha >= 0).all(), "the sum of α")
        predictions = archive.arrays.get("predictions")
        if predictions is not None:
            check_indices(predictions, graph.num_nodes, 0, graph.num_classes, "a prediction")
        return Attention(graph, layers, predictions)
