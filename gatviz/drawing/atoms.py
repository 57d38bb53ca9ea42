"""An atom's label in pieces. Lengths are in bond lengths, and points are complex numbers."""

from collections.abc import Sequence
from typing import NamedTuple

from gatviz.drawing.lettering import text_width

FONT = 0.48
# In that font's size.
SMALL = 0.68
SUBSCRIPT = -0.3
SUPERSCRIPT = 0.36
STACKED = 0.92  # from a symbol to the hydrogens above or below it
# Written on its own, such an atom follows its hydrogens: H₂O and HCl, but NH₃ and CH₄.
AFTER_HYDROGENS = ("O", "S", "Se", "Te", "F", "Cl", "Br", "I")


class Atom(NamedTuple):
    """Its element, and then ATOM_MARKS."""

    element: str
    hydrogens: int
    charge: int
    isotope: int
    unpaired: int


class Piece(NamedTuple):
    text: str
    size: float = 1  # in the font's size, as is the next
    raised: float = 0

    @property
    def width(self) -> float:
        return text_width(self.text) * self.size


def needs_label(atom: Atom, bonds: int, double_bonds: int) -> bool:
    """A carbon is a bare corner, unless there is more to say or its bonds make no corner."""
    has_marks = any((atom.charge, atom.isotope, atom.unpaired))
    return atom.element != "C" or has_marks or not bonds or double_bonds > 1


def label(atom: Atom, bonds: Sequence[complex]) -> list[tuple[complex, Piece]]:
    """Each piece with its middle, from the atom's. `bonds` are unit vectors to its neighbours."""
    isotope = [Piece(str(atom.isotope), SMALL, SUPERSCRIPT)] if atom.isotope else []
    hydrogens = [Piece("H")] if atom.hydrogens else []
    if atom.hydrogens > 1:
        hydrogens.append(Piece(str(atom.hydrogens), SMALL, SUBSCRIPT))
    signs = _signs(atom)
    symbol = Piece(atom.element)

    side = _free_side(atom, bonds)
    if side == 1:
        return _in_row(isotope, symbol, [*hydrogens, *signs])
    if side == -1:
        return _in_row([*hydrogens, *isotope], symbol, signs)
    pieces = _in_row(isotope, symbol, signs)
    if hydrogens:
        stacked = _in_row([], hydrogens[0], hydrogens[1:])
        pieces += [(place + side * STACKED * FONT, piece) for place, piece in stacked]
    return pieces


def _signs(atom: Atom) -> list[Piece]:
    """The charge, and a radical's dot. A lone metal atom has unpaired electrons but no dot."""
    text = "•" if atom.unpaired == 1 and atom.element in ("C", "N", "O", "S") else ""
    if abs(atom.charge) > 1:
        text += str(abs(atom.charge))
    if atom.charge:
        text += "+" if atom.charge > 0 else "−"
    return [Piece(text, SMALL, SUPERSCRIPT)] if text else []


def _free_side(atom: Atom, bonds: Sequence[complex]) -> complex:
    """Right, left, up or down: the way that is furthest from the bonds."""
    if not bonds:
        return -1 if atom.element in AFTER_HYDROGENS else 1
    away = -sum(bonds)
    if len(bonds) == 1:
        return -1 if away.real < -0.1 else 1
    # Of two that are about as free, a side is better than above or below.
    handicaps: dict[complex, float] = {1: 0, -1: 0.01, 1j: 0.2, -1j: 0.21}
    return min(
        handicaps,
        key=lambda side: max((bond * side.conjugate()).real for bond in bonds) + handicaps[side],
    )


def _in_row(before: list[Piece], centred: Piece, after: list[Piece]) -> list[tuple[complex, Piece]]:
    left = -centred.width / 2 - sum(piece.width for piece in before)
    placed = []
    for piece in (*before, centred, *after):
        placed.append((FONT * complex(left + piece.width / 2, piece.raised), piece))
        left += piece.width
    return placed
