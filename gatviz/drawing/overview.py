"""The part of a graph that a whole-graph drawing shows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention
from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.drawing.layout import fit_to_square, layout
from gatviz.messages import tr

MAX_NODES, MAX_EDGES = 4_000, 25_000


@dataclass(frozen=True)
class Overview:
    nodes: Array  # ascending
    positions: Array
    centre: int | None = None  # None for the largest hub

    def edges(self, layer: LayerAttention) -> Array:
        """The layer's edges between these nodes; of too many, those strongest in any head."""
        if layer.is_readout:  # which has one edge for each node
            return self.nodes
        is_shown = np.zeros(layer.num_nodes, bool)
        is_shown[self.nodes] = True
        edges = np.flatnonzero(is_shown[layer.senders] & is_shown[layer.receivers])
        if len(edges) <= MAX_EDGES:
            return edges
        return np.sort(
            edges[np.argpartition(-layer.alpha[edges].max(axis=1), MAX_EDGES)[:MAX_EDGES]]
        )

    def left_out(self, layer: LayerAttention, graph: Graph) -> str:
        """A sentence on what is missing from the drawing, or "" if nothing is."""
        shown = len(self.edges(layer))
        if len(self.nodes) == layer.num_nodes and shown == len(layer.senders):
            return ""
        nodes = tr("all {all:,} nodes", all=layer.num_nodes)
        if len(self.nodes) < layer.num_nodes:
            centre = (
                tr("the largest hub") if self.centre is None else graph.shown.nodes[self.centre]
            )
            sizes = {"some": len(self.nodes), "all": layer.num_nodes}
            nodes = tr("the {some:,} of {all:,} nodes nearest {centre}", centre=centre, **sizes)
        edges = tr("{some:,} of {all:,} edges", some=shown, all=len(layer.senders))
        edges = tr("the strongest {edges}", edges=edges) if shown == MAX_EDGES else edges
        return tr("The overview shows {nodes}, and {edges}.", nodes=nodes, edges=edges)


def overview_of(graph: Graph, centre: int | None = None) -> Overview:
    return _overview(graph, centre)


@cached_per_object(8)
def _overview(graph: Graph, centre: int | None) -> Overview:
    """One layout for all heads, layers and epochs. Of a large graph, the part around `centre`."""
    size = graph.num_nodes
    ones = np.ones(len(graph.senders), np.int8)
    adjacency = sparse.csr_array((ones, (graph.receivers, graph.senders)), shape=(size, size))
    nodes = np.arange(size)
    if size > MAX_NODES:
        hub = int(np.bincount(np.append(graph.senders, graph.receivers), minlength=size).argmax())
        nearest = csgraph.breadth_first_order(
            adjacency, hub if centre is None else centre, False, False
        )[:MAX_NODES]
        rest = np.setdiff1d(nodes, nearest, assume_unique=True)[: MAX_NODES - len(nearest)]
        nodes = np.sort(np.concatenate([nearest, rest]))
    if graph.positions is not None and graph.bonds is not None:  # kept in bond lengths
        return Overview(nodes, graph.positions[nodes], centre)
    if graph.positions is not None:
        return Overview(nodes, fit_to_square(graph.positions[nodes]), centre)
    links = adjacency[nodes][:, nodes].tocoo()
    return Overview(nodes, layout(len(nodes), links.col, links.row), centre)


def centre_for(graph: Graph, focus: int, current: int | None = None) -> int | None:
    """The centre of an overview that holds the focus; the `current` one, for as long as it does."""
    holding = (at for at in (current, None) if focus in overview_of(graph, at).nodes)
    return next(holding, focus)
