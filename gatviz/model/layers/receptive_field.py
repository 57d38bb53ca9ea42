"""The part of a graph that some outputs depend on, laid out for the sparse layers."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gatviz.core.graph import Array, Features, Graph, edges_into, ranges
from gatviz.core.spec import LayerSpec, ModelSpec
from gatviz.model.layers.edges import Edges, aggregate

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
    pool: Block | None = None  # in a set, from each node to its graph


def receptive_field(
    graph: Graph, spec: ModelSpec, targets: Array | None = None, device: torch.device = CPU
) -> Field:
    """Exactly what the outputs of `targets` (default: all examples) are computed from."""
    size = graph.num_nodes
    lists = {layer.self_loops: _edge_list(graph, layer) for layer in spec.layers}
    if graph.is_set or targets is None or any(layer.norm == "graph" for layer in spec.layers):
        graphs = np.arange(graph.num_graphs) if targets is None or not graph.is_set else targets
        nodes = graph.nodes_of(graphs)
        whole = {loops: _whole_graphs(nodes, *lists[loops], device) for loops in lists}
        inputs = _rows(model_inputs(graph, spec, nodes), device)
        blocks = [whole[layer.self_loops] for layer in spec.layers]
        if not graph.is_set:
            return Field(
                inputs,
                tuple(blocks),
                None if targets is None else torch.tensor(targets, device=device),
            )
        members = np.repeat(np.arange(len(graphs)), np.diff(graph.starts)[graphs])
        pool = Edges(np.arange(len(nodes)), members, (len(graphs), len(nodes)), device)
        return Field(inputs, tuple(blocks), pool=Block(pool, nodes, np.full(len(nodes), -1)))
    blocks, nodes = [], targets
    for layer in reversed(spec.layers):
        block, nodes = _block_into(nodes, *lists[layer.self_loops], size, device)
        blocks.insert(0, block)
    return Field(_rows(model_inputs(graph, spec, nodes), device), tuple(blocks))


def _edge_list(graph: Graph, layer: LayerSpec) -> tuple[Array, Array, Array | None]:
    if not layer.self_loops:
        return graph.senders, graph.receivers, graph.edge_features
    return *graph.looped_edges, None if graph.edge_features is None else graph.looped_edge_features


def _whole_graphs(
    nodes: Array, senders: Array, receivers: Array, features: Array | None, device: torch.device
) -> Block:
    chosen, *ends = edges_into(nodes, senders, receivers)
    own = None if features is None else features[chosen]
    edges = Edges(ends[0], ends[1], (len(nodes), len(nodes)), device, own)
    if len(chosen) == len(senders) and (np.diff(chosen) == 1).all():
        return Block(edges, senders, receivers)  # shared with the graph, not copied for each pass
    return Block(edges, senders[chosen], receivers[chosen])


def _block_into(
    nodes: Array,
    senders: Array,
    receivers: Array,
    features: Array | None,
    size: int,
    device: torch.device,
) -> tuple[Block, Array]:
    """The block whose receivers are `nodes`, and all the nodes that it reads."""
    chosen = ranges(np.searchsorted(receivers, nodes), np.searchsorted(receivers, nodes, "right"))
    is_new = np.zeros(size, bool)
    is_new[senders[chosen]] = True
    is_new[nodes] = False
    read = np.concatenate([nodes, np.flatnonzero(is_new)])
    row_of = np.empty(size, np.int64)
    row_of[read] = np.arange(len(read))
    ends, own = (senders[chosen], receivers[chosen]), None if features is None else features[chosen]
    edges = Edges(row_of[ends[0]], row_of[ends[1]], (len(nodes), len(read)), device, own)
    return Block(edges, *ends), read


def model_inputs(graph: Graph, spec: ModelSpec, nodes: Array) -> Features:
    """What the first layer is given for these nodes."""
    features = normalized(graph.features[nodes], spec.normalize)
    if not spec.edge_means:
        return features
    means = graph.mean_edge_features[nodes]
    if sparse.issparse(features):
        return sparse.hstack([features, sparse.csr_array(means)], format="csr")
    return np.hstack([features, means])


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
