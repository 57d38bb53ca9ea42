"""Attention coefficients, apart from the model that produced them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from gatviz.errors import require_range
from gatviz.graph import Array, Graph

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class LayerAttention:
    """One layer's edges, sorted by receiver and then sender, with `alpha[edge, head]`."""

    num_nodes: int
    senders: Array
    receivers: Array
    alpha: Array
    scores: Array | None = None  # before the softmax, where known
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

    def given(self, node: int) -> Array:
        return np.flatnonzero(self.senders == node)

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


@dataclass(frozen=True, eq=False, repr=False)
class Attention:
    """Every layer's and head's coefficients on a graph, read in evaluation mode."""

    graph: Graph
    layers: tuple[LayerAttention, ...]
    predictions: Array | None = None  # each node's predicted class, where known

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
        from gatviz import storage

        storage.write_atomically(path, storage.attention_to_bytes(self))
