"""What a skeletal formula needs from RDKit, so that drawing one later does not."""

from typing import Any, NamedTuple

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.graph_parts import BOND_MARKS

BOND_LENGTH = 1.5  # in RDKit's layouts
PART_GAP = 1.9  # in bond lengths, between the ions of a salt: their labels need most of it
MOST_PARTS_IN_ROW = 4
HYDROGEN_ROOM = 0.55  # in bond lengths, to the nearest atom that it is not bonded to
# What a crowded hydrogen's bond may be multiplied by, as a complex number, the mildest first.
# On a shorter bond, a wedge would be wide enough to cover the bond beside it.
HYDROGEN_MOVES = np.outer([1, 0.8], np.exp(1j * np.radians([0, 15, -15, 30, -30]))).ravel()
_STEREO_MARKS = {"BEGINWEDGE": "wedge", "BEGINDASH": "hash"}


class Marks(NamedTuple):
    atoms: Array  # [atom, ATOM_MARKS]
    bonds: Array  # each one's index into BOND_MARKS


def lay_out(mol: Any) -> Array:
    """Positions in bond lengths, with bonds at the usual angles and a salt's parts set apart."""
    from rdkit import Chem
    from rdkit.Chem import rdDepictor

    rdDepictor.Compute2DCoords(mol)
    rdDepictor.StraightenDepiction(mol, minimizeRotation=True)  # it lies the long way already
    positions = mol.GetConformer().GetPositions()[:, :2] / BOND_LENGTH
    parts = [list(atoms) for atoms in Chem.GetMolFrags(mol)]
    return _with_room_for_hydrogens(_set_apart(positions, parts), mol)


def _with_room_for_hydrogens(positions: Array, mol: Any) -> Array:
    """Between fused rings, RDKit often puts a hydrogen on top of another atom."""
    from rdkit import Chem

    places = positions @ [1, 1j]
    bonded_hydrogen = Chem.MolFromSmarts("[#1D1]~*")
    for hydrogen, holder in mol.GetSubstructMatches(bonded_hydrogen, maxMatches=len(places)):
        others = np.delete(places, [hydrogen, holder])
        spots = places[holder] + (places[hydrogen] - places[holder]) * HYDROGEN_MOVES
        distances = np.abs(spots[:, None] - others)
        # All spots with room enough tie, so the mildest move wins.
        room = distances.min(axis=1, initial=HYDROGEN_ROOM)
        places[hydrogen] = spots[room.argmax()]
    return np.column_stack([places.real, places.imag])


def _set_apart(positions: Array, parts: list[list[int]]) -> Array:
    """In rows, in the order in which they were written."""
    in_row = max(MOST_PARTS_IN_ROW, int(np.sqrt(len(parts))))
    top = 0.0
    for first in range(0, len(parts), in_row):
        row = parts[first : first + in_row]
        height = max(np.ptp(positions[part, 1]) for part in row)
        left = 0.0
        for part in row:
            low = positions[part].min(axis=0)
            high = positions[part].max(axis=0)
            positions[part] += [left - low[0], top - height / 2 - (low[1] + high[1]) / 2]
            left += high[0] - low[0] + PART_GAP
        top -= height + PART_GAP
    return positions - positions.mean(axis=0)


def marks_of(mol: Any, positions: Array) -> Marks:
    """Which bonds are wedges depends on where the atoms are."""
    from rdkit import Chem

    drawn = Chem.Mol(mol)
    Chem.KekulizeIfPossible(drawn, clearAromaticFlags=True)
    conformer = Chem.Conformer(len(positions))
    conformer.SetPositions(np.column_stack([positions * BOND_LENGTH, np.zeros(len(positions))]))
    conformer.Set3D(False)
    drawn.RemoveAllConformers()
    drawn.AddConformer(conformer, assignId=True)
    Chem.WedgeMolBonds(drawn, drawn.GetConformer())
    atoms = [_atom_marks(mol.GetAtomWithIdx(at)) for at in range(mol.GetNumAtoms())]
    bonds = [_bond_mark(drawn.GetBondWithIdx(at)) for at in range(mol.GetNumBonds())]
    return Marks(np.array(atoms, np.int32), np.array(bonds, np.int8))


def _atom_marks(atom: Any) -> tuple[int, int, int, int]:
    return (
        atom.GetTotalNumHs(),
        atom.GetFormalCharge(),
        atom.GetIsotope(),
        atom.GetNumRadicalElectrons(),
    )


def _bond_mark(bond: Any) -> int:
    """Any other kind, such as a dative bond, is drawn as single."""
    mark = bond.GetBondType().name.lower()
    if stereo := _STEREO_MARKS.get(bond.GetBondDir().name):
        narrow_end = "earlier" if bond.GetBeginAtomIdx() < bond.GetEndAtomIdx() else "later"
        mark = f"{stereo} from {narrow_end}"
    return BOND_MARKS.index(mark if mark in BOND_MARKS else "single")
