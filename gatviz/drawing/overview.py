"""The part of a graph that a whole-graph drawing shows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array, ranges
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.drawing.layout import fit_to_square, layout
from gatviz.messages import tr

MAX_NODES = 4_000
MAX_EDGES = 25_000


@dataclass(frozen=True)
class Overview:
    """All of a small graph, or the nodes nearest a centre. Nothing here reads a whole large one."""

    nodes: Array  # ascending
    links: sparse.coo_array  # between them, as [receiver, sender]
    given_positions: Array | None
    centre: int | None  # None for the largest hub

    @cached_property
    def positions(self) -> Array:
        """One layout for all heads, layers and epochs."""
        if self.given_positions is not None:
            return self.given_positions
        return layout(len(self.nodes), self.links.col, self.links.row)

    def edges(self, layer: LayerAttention) -> Array:
        """The layer's edges between these nodes; of too many, those strongest in any head."""
        if layer.is_readout:  # which has one edge for each node
            return self.nodes
        is_shown = np.zeros(layer.num_nodes, bool)
        is_shown[self.nodes] = True
        received = ranges(layer.offsets[self.nodes], layer.offsets[self.nodes + 1])
        edges = received[is_shown[layer.senders[received]]]
        if len(edges) <= MAX_EDGES:
            return edges
        strength = layer.alpha[edges].max(axis=1)
        strongest = np.argpartition(-strength, MAX_EDGES)[:MAX_EDGES]
        return np.sort(edges[strongest])

    def left_out(self, layer: LayerAttention, graph: Graph) -> str:
        """A sentence on what is missing from the drawing, or "" if nothing is."""
        shown = len(self.edges(layer))
        if len(self.nodes) == layer.num_nodes and shown == len(layer.senders):
            return ""
        edges = tr("{some:,} of {all:,} edges", some=shown, all=len(layer.senders))
        if shown == MAX_EDGES:
            edges = tr("the strongest {edges}", edges=edges)
        nodes = self._say_nodes(graph)
        return tr("The overview shows {nodes}, and {edges}.", nodes=nodes, edges=edges)

    def _say_nodes(self, graph: Graph) -> str:
        if len(self.nodes) == graph.num_nodes:
            return tr("all {all:,} nodes", all=graph.num_nodes)
        centre = tr("the largest hub") if self.centre is None else graph.shown.nodes[self.centre]
        return tr(
            "the {some:,} of {all:,} nodes nearest {centre}",
            some=len(self.nodes),
            all=graph.num_nodes,
            centre=centre,
        )


def overview_of(graph: Graph, centre: int | None = None) -> Overview:
    return _overview(graph, centre)


def centre_for(graph: Graph, focus: int, current: int | None = None) -> int | None:
    """The centre of an overview that holds the focus; the `current` one, for as long as it does."""
    for centre in (current, None):
        if focus in overview_of(graph, centre).nodes:
            return centre
    return focus


@cached_per_object(8)
def _overview(graph: Graph, centre: int | None) -> Overview:
    neighbours = _neighbours(graph)
    if graph.num_nodes <= MAX_NODES:
        nodes = np.arange(graph.num_nodes)
    else:
        hub = int(np.diff(neighbours.indptr).argmax())
        nodes = _nearest(neighbours, hub if centre is None else centre)
    positions = None
    if graph.positions is not None:
        positions = graph.positions[nodes]
        if graph.bonds is None:  # a molecule's stay in bond lengths
            positions = fit_to_square(positions)
    return Overview(nodes, neighbours[nodes][:, nodes].tocoo(), positions, centre)


@cached_per_object()
def _neighbours(graph: Graph) -> sparse.csr_array:
    """A row for each node: its senders, then the nodes that it sends to, counted on from them."""
    size = graph.num_nodes
    ones = np.ones(len(graph.senders), np.int8)
    senders_of = sparse.csr_array((ones, (graph.receivers, graph.senders)), shape=(size, size))
    return sparse.hstack([senders_of, senders_of.T.tocsr()], format="csr")


def _nearest(neighbours: sparse.csr_array, centre: int) -> Array:
    """MAX_NODES nodes, breadth first; and other components' if the centre's own is smaller."""
    size = neighbours.shape[0]
    is_taken = np.zeros(size, bool)
    ring = np.array([centre])
    room = MAX_NODES
    while len(ring):
        is_taken[ring] = True
        room -= len(ring)
        edges = ranges(neighbours.indptr[ring], neighbours.indptr[ring + 1])
        reached = neighbours.indices[edges] % size
        reached = reached[~is_taken[reached]]
        _, first_seen = np.unique(reached, return_index=True)
        ring = reached[np.sort(first_seen)][:room]
    is_taken[np.flatnonzero(~is_taken)[:room]] = True
    return np.flatnonzero(is_taken)
