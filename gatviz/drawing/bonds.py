"""A molecule's bonds as lines. Lengths are in bond lengths, and points are complex numbers."""

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import BONDS

# How far each of a bond's solid lines lies to the left of its axis.
SOLID_OFFSETS = {
    "single": [0.0],
    "double": [-0.07, 0.07],
    "triple": [-0.11, 0.0, 0.11],
    "aromatic": [0.0],
}
DASHED_OFFSET = 0.19
DASHED_PART = (0.22, 0.78)
DECIMALS = 4


def bond_strokes(graph: Graph) -> Array:
    """A row for each line: one of its atoms, x0, y0, x1, y1, and whether it is dashed."""
    assert graph.bonds is not None and graph.positions is not None
    places = graph.positions @ np.array([1, 1j])
    inwards = _towards_aromatic_neighbours(graph, places)
    rows = []
    for first, second, kind in zip(graph.senders, graph.receivers, graph.bonds, strict=True):
        if first >= second:  # each bond is listed both ways
            continue
        start = places[first]
        along = places[second] - start
        for offset in SOLID_OFFSETS[BONDS[kind]]:
            rows.append([first, *_line(start, along, offset, (0, 1)), False])
        if BONDS[kind] == "aromatic":
            ring_is_left = ((inwards[first] + inwards[second]) * along.conjugate()).imag >= 0
            inside = DASHED_OFFSET if ring_is_left else -DASHED_OFFSET
            rows.append([first, *_line(start, along, inside, DASHED_PART), True])
    return np.array(rows).reshape(-1, 6).round(DECIMALS)


def _towards_aromatic_neighbours(graph: Graph, places: Array) -> Array:
    """For each atom of an aromatic ring, a vector that points into the ring."""
    is_aromatic = graph.bonds == BONDS.index("aromatic")
    steps = places[graph.senders] - places[graph.receivers]
    total = np.zeros(graph.num_nodes, complex)
    np.add.at(total, graph.receivers[is_aromatic], steps[is_aromatic])
    return total


def _line(start: Array, along: Array, offset: float, part: tuple[float, float]) -> list[float]:
    first, last = start + along * (1j * offset + np.array(part))
    return [first.real, first.imag, last.real, last.imag]
