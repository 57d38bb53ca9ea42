"""The focus arrangement and the shape of an edge. viewer/geometry.js does the same in a browser."""

from dataclasses import dataclass

import numpy as np

from gatviz.attention import LayerAttention
from gatviz.graph import Array

MAX_RING, MAX_OUTER = 24, 400
INNER_RADIUS = 0.58
FOCUS_WIDTH = 0.3  # of an edge with α = 1, where the senders' circle has radius 1


@dataclass(frozen=True)
class Arrangement:
    """The focus first, then its ring of neighbours in node order, then their neighbours."""

    nodes: list[int]
    positions: Array
    ring: int
    hops: int
    direction: str
    others_at: Array | None  # where the neighbours that do not fit are drawn as one

    def edges(self, layer: LayerAttention) -> Array:
        near, far = ends(layer, self.direction)
        expanded = self.nodes[: 1 + self.ring * (self.hops - 1)]
        return np.flatnonzero(np.isin(near, expanded) & np.isin(far, self.nodes))


def ends(layer: LayerAttention, direction: str) -> tuple[Array, Array]:
    """Each edge's end nearer the focus, and its other end."""
    if direction == "received":
        return layer.receivers, layer.senders
    return layer.senders, layer.receivers


def arrange(
    layer: LayerAttention, focus: int, hops: int = 1, direction: str = "received"
) -> Arrangement:
    """Neighbours that do not all fit are chosen by their strongest head, so all heads agree."""
    near, far = ends(layer, direction)

    def strongest(around: list[int], placed: list[int], limit: int) -> tuple[dict[int, int], bool]:
        """New neighbours, each with the node that it hangs from, and whether any were left."""
        edges = np.flatnonzero(np.isin(near, around) & ~np.isin(far, placed))
        parents: dict[int, int] = {}
        for edge in edges[np.argsort(-layer.alpha[edges].max(axis=1), kind="stable")]:
            if len(parents) == limit and far[edge] not in parents:
                return parents, True
            parents.setdefault(int(far[edge]), int(near[edge]))
        return parents, False

    chosen, has_others = strongest([focus], [focus], MAX_RING)
    ring = sorted(chosen)
    outer = strongest(ring, [focus, *ring], MAX_OUTER)[0] if hops == 2 else {}
    families = [sorted(node for node in outer if outer[node] == parent) for parent in ring]
    # The first sector, at the top, is kept for the self-loop.
    sectors = [[], *families] + [[]] * has_others
    sizes = np.array([len(family) + 1 + len(outer) / len(sectors) for family in sectors])
    spans = 2 * np.pi * sizes / sizes.sum()
    angles = np.cumsum(spans) - spans / 2 - spans[0] / 2
    slots = _on_circle(angles, INNER_RADIUS if outer else 1.0)
    places = [np.zeros((1, 2)), slots[1 : 1 + len(ring)]]
    for family, angle, span in zip(sectors, angles, spans, strict=True):
        order = np.arange(len(family))
        stagger = 0.09 * (order % (1 + len(outer) // 120))
        places.append(
            _on_circle(angle + span * ((order + 0.5) / max(len(family), 1) - 0.5), 1 - stagger)
        )
    nodes = [focus, *ring, *(node for family in families for node in family)]
    others_at = slots[-1] if has_others else None
    return Arrangement(nodes, np.vstack(places), len(ring), hops, direction, others_at)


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


def overview_width(nodes: int) -> float:
    """The width of an edge with α = 1 in a whole-graph drawing."""
    return min(0.2, max(0.02, 0.6 / np.sqrt(nodes)))
