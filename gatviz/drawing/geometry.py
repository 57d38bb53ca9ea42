"""Where a focus's neighbours stand, and the shape of an edge. geometry.js is its twin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.attention_layer import LayerAttention
from gatviz.drawing.sizes import SIZES

# In a whole graph, an edge whose α is 1 is this wide over the root of the number of nodes.
OVERVIEW_WIDTH = 0.6
NARROWEST_OVERVIEW = 0.02
WIDEST_OVERVIEW = 0.2


@dataclass(frozen=True)
class Arrangement:
    """The focus first, then its ring of neighbours in node order, then their neighbours."""

    nodes: list[int]
    positions: Array
    ring: int  # the number of the focus's neighbours
    hops: int
    direction: str
    others_at: Array  # where the neighbours that do not fit are drawn as one
    is_capped: bool  # some of the second hop did not fit

    def edges(self, layer: LayerAttention) -> Array:
        """Those that lead from the focus, or at two hops from its ring, to a placed node."""
        near, far = ends(layer, self.direction)
        expanded = 1 if self.hops == 1 else 1 + self.ring
        return np.flatnonzero(np.isin(near, self.nodes[:expanded]) & np.isin(far, self.nodes))


def ends(layer: LayerAttention, direction: str) -> tuple[Array, Array]:
    """Each edge's end nearer the focus, and its other end."""
    if direction == "received":
        return layer.receivers, layer.senders
    return layer.senders, layer.receivers


def arrange(
    layers: Sequence[LayerAttention], focus: int, hops: int = 1, direction: str = "received"
) -> Arrangement:
    """One arrangement for all of these layers' heads."""
    limit = max(SIZES["ring"], sum(layer.heads for layer in layers))
    inner, has_others = _strongest(layers, [focus], [focus], limit, direction)
    ring = sorted(inner)
    expanded = ring if hops == 2 else []
    outer, is_capped = _strongest(layers, expanded, [focus, *ring], SIZES["outer"], direction)
    families = [sorted(node for node in outer if outer[node] == parent) for parent in ring]

    # A sector holds one neighbour and its family. The first, at the top, is for the self-loop.
    family_sizes = [0, *map(len, families)]
    if has_others:
        family_sizes.append(0)
    angles, spans = _sectors(family_sizes)
    slots = _on_circle(angles, SIZES["innerRadius"] if outer else 1.0)
    circles = 1 + len(outer) // SIZES["nodesPerCircle"]
    fans = [
        _fan(size, angle, span, circles)
        for size, angle, span in zip(family_sizes, angles, spans, strict=True)
    ]
    return Arrangement(
        nodes=[focus, *ring, *(node for family in families for node in family)],
        positions=np.vstack([[0.0, 0.0], slots[1 : 1 + len(ring)], *fans]),
        ring=len(ring),
        hops=hops,
        direction=direction,
        others_at=slots[-1],
        is_capped=is_capped,
    )


def _strongest(
    layers: Sequence[LayerAttention],
    around: list[int],
    placed: list[int],
    limit: int,
    direction: str,
) -> tuple[dict[int, int], bool]:
    """New neighbours, each with the node that it hangs from, and whether any were left.

    Every head's strongest come first, then every head's second, so that no head loses its best.
    """
    candidates = []
    for layer in layers:
        near, far = ends(layer, direction)
        edges = np.flatnonzero(np.isin(near, around) & ~np.isin(far, placed))
        candidates.append([_best_ranks(layer, edges), far[edges], near[edges]])
    ranks, nodes, hung_from = np.hstack(candidates)
    order = np.lexsort((hung_from, nodes, ranks))

    parents: dict[int, int] = {}
    for node, parent in zip(nodes[order].tolist(), hung_from[order].tolist(), strict=True):
        if node in parents:
            continue
        if len(parents) == limit:
            return parents, True
        parents[node] = parent
    return parents, False


def _best_ranks(layer: LayerAttention, edges: Array) -> Array:
    """Each edge's rank among these, in the head that ranks it highest. The strongest has rank 0."""
    strongest_first = np.argsort(-layer.alpha[edges], axis=0, kind="stable")
    ranks = np.argsort(strongest_first, axis=0)
    return ranks.min(axis=1)


def _sectors(family_sizes: list[int]) -> tuple[Array, Array]:
    """Each sector's middle and its width, as angles. A larger family gets a wider one."""
    mean_size = sum(family_sizes) / len(family_sizes)
    shares = np.array(family_sizes) + 1 + mean_size
    spans = 2 * np.pi * shares / shares.sum()
    angles = np.cumsum(spans) - spans / 2 - spans[0] / 2
    return angles, spans


def _fan(size: int, angle: float, span: float, circles: int) -> Array:
    """A family's places, spread over its sector and taking the outer circles in turn."""
    order = np.arange(size)
    across = (order + 0.5) / max(size, 1) - 0.5
    radii = 1 - SIZES["circleSpacing"] * (order % circles)
    return _on_circle(angle + span * across, radii)


def _on_circle(angles: Array, radius: float | Array) -> Array:
    """Clockwise from the top."""
    return np.column_stack([radius * np.sin(angles), radius * np.cos(angles)])


def wedges(start: Array, end: Array, widths: Array, gap: float, paired: bool) -> Array:
    """Triangles [edge, corner, xy], wide at the sender and stopping `gap` short of each end.

    A paired wedge keeps to one side of the line, beside its reverse.
    """
    length = np.maximum(np.hypot(*(end - start).T), SIZES["shortestWedge"])[:, None]
    along = (end - start) / length
    to_the_right = along[:, ::-1] * [1, -1]
    base = to_the_right * widths[:, None]
    inset = along * np.minimum(gap, length / SIZES["lengthPerInset"])
    corner = start + inset if paired else start + inset - base / 2
    return np.stack([corner, corner + base, end - inset], axis=1)


def loops(nodes: Array, holes: Array, widths: Array, node_radius: float) -> Array:
    """Rings [edge, point, xy] above their nodes: round the outside, then back round the hole."""
    sides = SIZES["speckLoopSides"] if node_radius < SIZES["speck"] else SIZES["loopSides"]
    circle = _circle(sides)
    inner = holes[:, None, None]
    outer = inner + widths[:, None, None] / 2
    centres = nodes[:, None] + (inner + node_radius / 2) * [0, 1]
    return centres + np.hstack([outer * circle, inner * circle[::-1]])


def ring(centre: Array, hole: float, width: float) -> Array:
    """One self-loop around this point."""
    circle = _circle(SIZES["loopSides"])
    return centre + np.vstack([(hole + width / 2) * circle, hole * circle[::-1]])


def _circle(sides: int) -> Array:
    """Anticlockwise, from the bottom and back to it."""
    turn = np.linspace(0, 2 * np.pi, sides + 1)
    return np.column_stack([np.sin(turn), -np.cos(turn)])


def tapered(course: Array, width: float) -> Array:
    """A wedge that follows these points: out along its right side, and back along its left."""
    travelled = np.append(0, np.cumsum(np.hypot(*np.diff(course, axis=0).T)))
    half_widths = width / 2 * (1 - travelled / travelled[-1])
    along = np.gradient(course, axis=0)
    to_the_right = along[:, ::-1] * [1, -1] / np.hypot(*along.T)[:, None]
    offsets = to_the_right * half_widths[:, None]
    return np.vstack([course + offsets, (course - offsets)[::-1]])


def overview_width(nodes: int) -> float:
    """The width of an edge with α = 1 in a whole graph. The viewer is sent the result."""
    return min(WIDEST_OVERVIEW, max(NARROWEST_OVERVIEW, OVERVIEW_WIDTH / np.sqrt(nodes)))
