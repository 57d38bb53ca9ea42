"""The part of a graph that a set of nodes depends on, laid out for the sparse layers."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gatviz.graph import Array, Features, Graph
from gatviz.model.edges import Edges, aggregate
from gatviz.model.spec import ModelSpec

CPU = torch.device("cpu")


@dataclass(frozen=True)
class Rows:
    """A matrix of node vectors: dense `values`, or the stored `values` of a sparse one."""

    values: Tensor
    pattern: Edges | None = None  # feature → node

    def times(self, matrix: Tensor) -> Tensor:
        if self.pattern is None:
            # A narrow product is up to twice as fast with the matrix stored by columns.
            return self.values @ matrix.T.contiguous().T
        return aggregate(self.values[:, None], matrix[:, None], self.pattern).squeeze(1)

    def with_values(self, values: Tensor) -> "Rows":
        return replace(self, values=values)


@dataclass(frozen=True)
class Block:
    """One layer's edges. Its receivers are the first rows of its senders."""

    edges: Edges
    senders: Array  # the same edges by the graph's node numbers
    receivers: Array


@dataclass(frozen=True)
class Field:
    inputs: Rows
    blocks: tuple[Block, ...]
    target_rows: Tensor | None = None  # set when the blocks compute more than the targets


def receptive_field(
    graph: Graph, spec: ModelSpec, targets: Array | None = None, device: torch.device = CPU
) -> Field:
    """Exactly what the outputs of `targets` (default: all nodes) are computed from."""
    size = graph.num_nodes
    edge_lists = {True: graph.looped_edges, False: (graph.senders, graph.receivers)}
    if targets is None or any(layer.norm == "graph" for layer in spec.layers):
        whole = {
            loops: Block(Edges(*edge_lists[loops], (size, size), device), *edge_lists[loops])
            for loops in {layer.self_loops for layer in spec.layers}
        }
        return Field(
            _rows(normalized(graph.features, spec.normalize), device),
            tuple(whole[layer.self_loops] for layer in spec.layers),
            None if targets is None else torch.tensor(targets, device=device),
        )
    blocks: list[Block] = []
    nodes = targets
    for layer in reversed(spec.layers):
        block, nodes = _block_into(nodes, *edge_lists[layer.self_loops], size, device)
        blocks.insert(0, block)
    return Field(_rows(normalized(graph.features[nodes], spec.normalize), device), tuple(blocks))


def _block_into(
    nodes: Array, senders: Array, receivers: Array, size: int, device: torch.device
) -> tuple[Block, Array]:
    """The block whose receivers are `nodes`, and all the nodes that it reads."""
    starts = np.searchsorted(receivers, nodes)
    degree = np.searchsorted(receivers, nodes, side="right") - starts
    chosen = np.repeat(starts - (np.cumsum(degree) - degree), degree) + np.arange(degree.sum())
    is_new = np.zeros(size, bool)
    is_new[senders[chosen]] = True
    is_new[nodes] = False
    read = np.concatenate([nodes, np.flatnonzero(is_new)])
    row_of = np.empty(size, np.int64)
    row_of[read] = np.arange(len(read))
    ends = senders[chosen], receivers[chosen]
    edges = Edges(row_of[ends[0]], row_of[ends[1]], (len(nodes), len(read)), device)
    return Block(edges, *ends), read


def normalized(features: Features, how: str) -> Features:
    """With "row", each node's features are divided by the sum of their absolute values."""
    if how == "none":
        return features
    totals = abs(features).sum(axis=1)
    return sparse.diags_array(1 / np.where(totals > 0, totals, 1)) @ features


def _rows(features: Features, device: torch.device) -> Rows:
    if not sparse.issparse(features):
        return Rows(torch.tensor(features, dtype=torch.float32, device=device))
    nodes = np.repeat(np.arange(features.shape[0]), np.diff(features.indptr))
    values = torch.tensor(features.data, dtype=torch.float32, device=device)
    return Rows(values, Edges(features.indices, nodes, features.shape, device))
