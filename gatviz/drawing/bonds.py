"""A molecule's bonds as lines. Lengths are in bond lengths, and points are complex numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LABEL_GAP = 0.3  # from a lettered atom's middle to its bonds
LINE_GAP = 0.17  # between the lines of a double or triple bond
INNER_LINE_INSET = 0.13
STEREO_WIDTH = 0.22  # of a wedge's wide end
# A solid wedge is a fan of lines, which take the page's ink as every other bond does.
WEDGE_LINES = 13
HASH_STEP = 0.115
LARGEST_RING = 8  # in a larger one a double bond is drawn as in a chain
LEFT, CENTRED, RIGHT = 1, 0, -1


class Line(NamedTuple):
    start: complex
    end: complex
    is_dashed: bool = False


class Bond(NamedTuple):
    lines: list[Line]
    # How far they reach to each side, looking from the first atom to the second.
    left: float = 0
    right: float = 0


@dataclass(frozen=True)
class Skeleton:
    places: Sequence[complex]
    neighbours: Sequence[Sequence[int]]
    is_lettered: Sequence[bool]

    def bond(self, first: int, second: int, mark: str) -> Bond:
        """`mark` is one of BOND_MARKS, and `first` is the earlier atom."""
        start, end = self._ends(first, second, inset=0)
        if mark == "single":
            return Bond([Line(start, end)])
        if mark == "triple":
            lines = [_beside(start, end, side * LINE_GAP * 0.8) for side in (LEFT, CENTRED, RIGHT)]
            return Bond(lines, LINE_GAP, LINE_GAP)
        if mark in ("double", "aromatic"):
            return self._double(first, second, is_dashed=mark == "aromatic")
        if mark.endswith("later"):
            start, end = end, start
        lines = _wedge(start, end) if mark.startswith("wedge") else _hashes(start, end)
        return Bond(lines, STEREO_WIDTH / 2, STEREO_WIDTH / 2)

    def _ends(self, first: int, second: int, inset: float) -> tuple[complex, complex]:
        """Short of an atom's letters, or by `inset` of a bare corner."""
        start, end = self.places[first], self.places[second]
        along = unit(end - start)
        before, after = (LABEL_GAP if self.is_lettered[atom] else inset for atom in (first, second))
        return start + before * along, end - after * along

    def _double(self, first: int, second: int, is_dashed: bool) -> Bond:
        start, end = self._ends(first, second, inset=0)
        side = self._side(first, second)
        if side == CENTRED:
            left = _beside(start, end, LINE_GAP / 2)
            right = _beside(start, end, -LINE_GAP / 2)._replace(is_dashed=is_dashed)
            return Bond([left, right], LINE_GAP / 2, LINE_GAP / 2)
        inner = _beside(*self._ends(first, second, INNER_LINE_INSET), side * LINE_GAP)
        lines = [Line(start, end), inner._replace(is_dashed=is_dashed)]
        return Bond(lines, left=LINE_GAP) if side == LEFT else Bond(lines, right=LINE_GAP)

    def _side(self, first: int, second: int) -> int:
        """Of a double bond's second line: in its ring, or else towards more of its neighbours."""
        start = self.places[first]
        along = self.places[second] - start

        def leftwards(atoms: Sequence[int]) -> list[float]:
            return [((self.places[atom] - start) * along.conjugate()).imag for atom in atoms]

        if ring := self._ring(first, second):
            return LEFT if sum(leftwards(ring)) >= 0 else RIGHT
        ends = (first, second)
        if any(len(self.neighbours[atom]) == 1 and self.is_lettered[atom] for atom in ends):
            return CENTRED
        others = [other for atom in ends for other in self.neighbours[atom] if other not in ends]
        balance = np.sign(np.round(leftwards(others), 1)).sum()
        if balance:
            return LEFT if balance > 0 else RIGHT
        # A trans bond keeps to the chain's line, unless an end is crowded or is an allene's middle.
        is_plain_chain = len(others) == 2 and all(len(self.neighbours[atom]) == 2 for atom in ends)
        return LEFT if is_plain_chain else CENTRED

    def _ring(self, first: int, second: int) -> list[int]:
        """The atoms of the smallest ring that has this bond; none if it is in no small one."""
        paths = [[first, other] for other in self.neighbours[first] if other != second]
        seen = {first}
        for path in paths:  # which grows, breadth first
            atom = path[-1]
            if atom == second:
                return path
            if atom not in seen and len(path) < LARGEST_RING:
                seen.add(atom)
                paths += [[*path, other] for other in self.neighbours[atom] if other not in seen]
        return []


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def _beside(start: complex, end: complex, leftwards: float) -> Line:
    shift = 1j * unit(end - start) * leftwards
    return Line(start + shift, end + shift)


def _wedge(narrow: complex, wide: complex) -> list[Line]:
    half = 1j * unit(wide - narrow) * STEREO_WIDTH / 2
    return [Line(narrow, wide + half * share) for share in np.linspace(-1, 1, WEDGE_LINES)]


def _hashes(narrow: complex, wide: complex) -> list[Line]:
    half = 1j * unit(wide - narrow) * STEREO_WIDTH / 2
    # Bounded, since a file may put its atoms anywhere.
    count = int(np.clip(abs(wide - narrow) / HASH_STEP, 3, WEDGE_LINES))
    lines = []
    for share in np.arange(1, count + 1) / count:
        middle = narrow + (wide - narrow) * share
        lines.append(Line(middle - half * share, middle + half * share))
    return lines
