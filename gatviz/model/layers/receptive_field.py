"""The part of a graph that some outputs depend on, laid out for the sparse layers."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gatviz.core.arrays import Array, Features, edges_into, ranges
from gatviz.core.graph import Graph
from gatviz.core.spec import ModelSpec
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


@dataclass(frozen=True)
class EdgeList:
    """All of a graph's edges as one layer sees them, with self-loops or without."""

    senders: Array
    receivers: Array
    features: Array | None

    def features_of(self, edges: Array) -> Array | None:
        return None if self.features is None else self.features[edges]

    def degrees_of(self, nodes: Array) -> Array:
        first_edges = np.searchsorted(self.receivers, nodes)
        return np.searchsorted(self.receivers, nodes, "right") - first_edges


def receptive_field(
    graph: Graph, spec: ModelSpec, targets: Array | None = None, device: torch.device = CPU
) -> Field:
    """Exactly what the outputs of `targets` (default: all examples) are computed from."""
    if graph.predicts_graphs:
        graphs = np.arange(graph.num_graphs) if targets is None else targets
        return _field_of_graphs(graph, spec, graphs, device)
    has_graph_norm = any(layer.norm == "graph" for layer in spec.layers)  # which reads every node
    if targets is not None and not has_graph_norm:
        return _field_around(graph, spec, targets, device)
    whole = _field_of_whole(graph, spec, np.arange(graph.num_nodes), device)
    if targets is None:
        return whole
    return replace(whole, target_rows=torch.tensor(targets, device=device))


def _field_of_graphs(graph: Graph, spec: ModelSpec, graphs: Array, device: torch.device) -> Field:
    nodes = graph.nodes_of(graphs)
    members = np.repeat(np.arange(len(graphs)), np.diff(graph.starts)[graphs])
    to_graphs = Edges(np.arange(len(nodes)), members, (len(graphs), len(nodes)), device)
    no_node = np.full(len(nodes), -1)  # the receivers are graphs
    return replace(
        _field_of_whole(graph, spec, nodes, device), pool=Block(to_graphs, nodes, no_node)
    )


def _field_of_whole(graph: Graph, spec: ModelSpec, nodes: Array, device: torch.device) -> Field:
    """For nodes that make up whole graphs. Layers that see the same edges share one block."""
    block_by_loops = {
        has_loops: _whole_block(nodes, _edge_list(graph, has_loops), device)
        for has_loops in {layer.self_loops for layer in spec.layers}
    }
    blocks = tuple(block_by_loops[layer.self_loops] for layer in spec.layers)
    return Field(_rows(model_inputs(graph, spec, nodes), device), blocks)


def _field_around(graph: Graph, spec: ModelSpec, targets: Array, device: torch.device) -> Field:
    """From the last layer back: each must compute the nodes that the next one reads."""
    blocks: list[Block] = []
    nodes = targets
    for layer in reversed(spec.layers):
        listed = _edge_list(graph, layer.self_loops)
        block, nodes = _block_into(nodes, listed, graph.num_nodes, device, layer.attention == "gcn")
        blocks.insert(0, block)
    return Field(_rows(model_inputs(graph, spec, nodes), device), tuple(blocks))


def _edge_list(graph: Graph, has_loops: bool) -> EdgeList:
    if not has_loops:
        return EdgeList(graph.senders, graph.receivers, graph.edge_features)
    features = None if graph.edge_features is None else graph.looped_edge_features
    return EdgeList(*graph.looped_edges, features)


def _whole_block(nodes: Array, listed: EdgeList, device: torch.device) -> Block:
    inner = edges_into(nodes, listed.senders, listed.receivers)
    chosen = inner.rows
    shape = len(nodes), len(nodes)
    edges = Edges(inner.senders, inner.receivers, shape, device, listed.features_of(chosen))
    is_everything = len(chosen) == len(listed.senders) and (np.diff(chosen) == 1).all()
    if is_everything:  # shared with the graph, not copied for each pass
        return Block(edges, listed.senders, listed.receivers)
    return Block(edges, listed.senders[chosen], listed.receivers[chosen])


def _block_into(
    nodes: Array, listed: EdgeList, size: int, device: torch.device, needs_degrees: bool
) -> tuple[Block, Array]:
    """The block whose receivers are `nodes`, and all the nodes that it reads."""
    first_edges = np.searchsorted(listed.receivers, nodes)
    chosen = ranges(first_edges, np.searchsorted(listed.receivers, nodes, "right"))
    senders = listed.senders[chosen]
    receivers = listed.receivers[chosen]
    is_new = np.zeros(size, bool)
    is_new[senders] = True
    is_new[nodes] = False
    read = np.concatenate([nodes, np.flatnonzero(is_new)])
    row_of = np.empty(size, np.int64)
    row_of[read] = np.arange(len(read))
    shape = len(nodes), len(read)
    features = listed.features_of(chosen)
    degrees = listed.degrees_of(read) if needs_degrees else None
    edges = Edges(row_of[senders], row_of[receivers], shape, device, features, degrees)
    return Block(edges, senders, receivers), read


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
