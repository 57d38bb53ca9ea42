"""A molecule's skeletal formula, in bond lengths. The viewer is sent this, so it has no twin."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import BOND_MARKS
from gatviz.drawing import atoms, theme
from gatviz.drawing.bonds import Skeleton, unit
from gatviz.drawing.lettering import lettered
from gatviz.readers.molecules.older import marks_in

DECIMALS = 4
# Plotly centres a line of text, whose capitals then stand this much too high, in font sizes.
CAPITALS_RISE = 0.11


class Letters(NamedTuple):
    """A piece of an atom's label."""

    atom: int
    x: float
    y: float
    text: str
    size: float
    colour: str  # "" for the ink of the bonds


@dataclass(frozen=True)
class Formula:
    strokes: Array  # a row for each line: its bond's first atom, x0, y0, x1, y1, whether dashed
    letters: list[Letters]
    # By sender and receiver, how far a bond's lines reach to the right, where they do.
    clearances: dict[tuple[int, int], float]


@cached_per_object()
def formula_of(graph: Graph) -> Formula:
    assert graph.positions is not None and graph.kinds is not None
    marks = marks_in(graph)
    places = (graph.positions @ np.array([1, 1j])).tolist()
    neighbours: list[list[int]] = [[] for _ in places]
    edges = list(zip(graph.senders.tolist(), graph.receivers.tolist(), strict=True))
    for sender, receiver in edges:
        neighbours[receiver].append(sender)
    is_double = marks.bonds == BOND_MARKS.index("double")
    double_bonds = np.bincount(graph.receivers[is_double], minlength=graph.num_nodes)

    letters = []
    is_lettered = []
    for row, place in enumerate(places):
        atom = atoms.Atom(graph.kind_names[graph.kinds[row]], *marks.atoms[row].tolist())
        bonds = [unit(places[other] - place) for other in neighbours[row]]
        is_lettered.append(atoms.needs_label(atom, len(bonds), double_bonds[row]))
        if is_lettered[row]:
            letters += _letters(row, place, atom, bonds)

    skeleton = Skeleton(places, neighbours, is_lettered)
    strokes = []
    clearances: dict[tuple[int, int], float] = {}
    for (first, second), mark in zip(edges, marks.bonds, strict=True):
        if first > second:  # each bond is listed both ways
            continue
        bond = skeleton.bond(first, second, BOND_MARKS[mark])
        for start, end, is_dashed in bond.lines:
            strokes.append([first, start.real, start.imag, end.real, end.imag, is_dashed])
        clearances |= {(first, second): bond.right, (second, first): bond.left}
    return Formula(
        np.array(strokes).reshape(-1, 6).round(DECIMALS),
        letters,
        {ends: clearance for ends, clearance in clearances.items() if clearance},
    )


def _letters(row: int, place: complex, atom: atoms.Atom, bonds: list[complex]) -> list[Letters]:
    colour = "" if atom.element == "C" else theme.element_colour(atom.element)
    letters = []
    for offset, piece in atoms.label(atom, bonds):
        size = round(piece.size * atoms.FONT, DECIMALS)
        x = round((place + offset).real, DECIMALS)
        y = round((place + offset).imag - CAPITALS_RISE * size, DECIMALS)
        letters.append(Letters(row, x, y, lettered(theme.plain(piece.text)), size, colour))
    return letters
