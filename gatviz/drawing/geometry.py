"""The focus arrangement and the shape of an edge. geometry.js does the same in a browser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import BONDS

# The viewer is sent these, under the names that its script uses.
SIZES: dict[str, Any] = {
    "panels": 16,
    "ring": 24,  # neighbours of a focus, or one for each head if that is more
    "outer": 400,
    "innerRadius": 0.58,
    "focusWidth": 0.3,  # of an edge with α = 1, where the senders' circle has radius 1
    "focusExtent": [[-0.8, 0.6], [0.8, -0.8]],
    "crowdedRing": 10,  # past this, a number stands with its name and not beside its edge
    "roomPerNumber": 7000,  # that a whole graph needs for each edge to show its numbers
    "roomPerName": 4000,  # square pixels
    "nameLengths": [24, 14, 9],
    "toneSteps": 8,  # colours on each side of the scale's centre
    "hairline": 0.5,  # keeps a focus's weakest edges in sight
    "tangleOpacity": 0.75,
    "speck": 0.9,  # a node's radius in pixels
    "longestBond": 70,  # pixels
    "bondWidth": 0.5,  # of an edge with α = 1, in bond lengths
    "lettered": 5.5,  # an atom's radius from which it shows its element
    "compass": [[0, 1], [0, -1], [1, 0], [-1, 0], [0.7, 0.7], [-0.7, -0.7]],
    "legend": 12,
    "hoveredEdges": 1000,
}


@dataclass(frozen=True)
class Arrangement:
    """The focus first, then its ring of neighbours in node order, then their neighbours."""

    nodes: list[int]
    positions: Array
    ring: int
    hops: int
    direction: str
    others_at: Array  # where the neighbours that do not fit are drawn as one
    is_capped: bool  # some of the second hop did not fit

    def edges(self, layer: LayerAttention) -> Array:
        near, far = ends(layer, self.direction)
        expanded = self.nodes[: 1 + self.ring * (self.hops - 1)]
        return np.flatnonzero(np.isin(near, expanded) & np.isin(far, self.nodes))


def ends(layer: LayerAttention, direction: str) -> tuple[Array, Array]:
    """Each edge's end nearer the focus, and its other end."""
    if direction == "received":
        return layer.receivers, layer.senders
    return layer.senders, layer.receivers


def strongest(
    layers: Sequence[LayerAttention],
    around: list[int],
    placed: list[int],
    limit: int,
    direction: str,
) -> tuple[dict[int, int], bool]:
    """New neighbours, each with the node that it hangs from, and whether any were left.

    Every head's strongest come first, then every head's second, so that no head loses its best.
    """
    found = []
    for layer in layers:
        near, far = ends(layer, direction)
        edges = np.flatnonzero(np.isin(near, around) & ~np.isin(far, placed))
        order = np.argsort(-layer.alpha[edges], axis=0, kind="stable")
        found.append([np.argsort(order, axis=0).min(axis=1), far[edges], near[edges]])
    ranked = np.hstack(found)
    parents: dict[int, int] = {}
    for _, node, parent in ranked.T[np.lexsort(ranked[::-1])].tolist():
        if len(parents) == limit and node not in parents:
            return parents, True
        parents.setdefault(node, parent)
    return parents, False


def arrange(
    layers: Sequence[LayerAttention], focus: int, hops: int = 1, direction: str = "received"
) -> Arrangement:
    """One arrangement for all of these layers' heads."""
    limit = max(SIZES["ring"], sum(layer.heads for layer in layers))
    chosen, has_others = strongest(layers, [focus], [focus], limit, direction)
    ring = sorted(chosen)
    expanded = ring if hops == 2 else []
    outer, is_capped = strongest(layers, expanded, [focus, *ring], SIZES["outer"], direction)
    families = [sorted(node for node in outer if outer[node] == parent) for parent in ring]
    # The first sector, at the top, is kept for the self-loop.
    sectors = [[], *families] + [[]] * has_others
    sizes = np.array([len(family) + 1 + len(outer) / len(sectors) for family in sectors])
    spans = 2 * np.pi * sizes / sizes.sum()
    angles = np.cumsum(spans) - spans / 2 - spans[0] / 2
    slots = _on_circle(angles, SIZES["innerRadius"] if outer else 1.0)
    places = [np.zeros((1, 2)), slots[1 : 1 + len(ring)]]
    for family, angle, span in zip(sectors, angles, spans, strict=True):
        order = np.arange(len(family))
        stagger = 0.09 * (order % (1 + len(outer) // 120))
        places.append(
            _on_circle(angle + span * ((order + 0.5) / max(len(family), 1) - 0.5), 1 - stagger)
        )
    nodes = [focus, *ring, *(node for family in families for node in family)]
    return Arrangement(nodes, np.vstack(places), len(ring), hops, direction, slots[-1], is_capped)


def _on_circle(angles: Array, radius: float | Array) -> Array:
    """Clockwise from the top."""
    return np.column_stack([radius * np.sin(angles), radius * np.cos(angles)])


def wedges(start: Array, end: Array, widths: Array, gap: float, paired: bool) -> Array:
    """Triangles [edge, corner, xy], wide at the sender and stopping `gap` short of the receiver.

    A paired wedge keeps to one side of the line, beside its reverse.
    """
    length = np.maximum(np.hypot(*(end - start).T), 1e-9)[:, None]
    along = (end - start) / length
    across = along[:, ::-1] * [1, -1] * widths[:, None]
    inset = along * np.minimum(gap, length / 3)
    corner = start + inset - (0 if paired else across / 2)
    return np.stack([corner, corner + across, end - inset], axis=1)


def bond_strokes(graph: Graph) -> Array:
    """A molecule's lines, as rows of one end's node, x0, y0, x1, y1 and whether it is dashed."""
    assert graph.bonds is not None and graph.positions is not None
    places, is_aromatic = graph.positions @ [1, 1j], graph.bonds == BONDS.index("aromatic")
    # An aromatic bond's dashes lie on the side of its aromatic neighbours: inside the ring.
    pull = np.zeros(graph.num_nodes, complex)
    np.add.at(
        pull,
        graph.receivers[is_aromatic],
        (places[graph.senders] - places[graph.receivers])[is_aromatic],
    )
    rows = []
    for first, second, kind in zip(graph.senders, graph.receivers, graph.bonds, strict=True):
        if first < second:
            start, along = places[first], places[second] - places[first]
            side = 1 if ((pull[first] + pull[second]) * along.conjugate()).imag >= 0 else -1
            for shift in ([0], [-0.07, 0.07], [-0.11, 0, 0.11], [0, 0.19 * side])[kind]:
                is_dashed = abs(shift) > 0.15
                ends = start + along * (
                    1j * shift + np.array([0.22, 0.78] if is_dashed else [0, 1])
                )
                rows.append(
                    [first, ends[0].real, ends[0].imag, ends[1].real, ends[1].imag, is_dashed]
                )
    return np.array(rows).reshape(-1, 6).round(4)


def overview_width(nodes: int) -> float:
    """The width of an edge with α = 1 in a whole-graph drawing."""
    return min(0.2, max(0.02, 0.6 / np.sqrt(nodes)))
