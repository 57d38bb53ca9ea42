"""What RDKit knows of a molecule: reading it, and its atoms' and bonds' features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.graph_parts import BONDS
from gatviz.core.limits import LIMITS
from gatviz.readers.molecules.depiction import Marks, lay_out, marks_of

# RDKit is optional, so its types cannot be named.
Mol: TypeAlias = Any
Atom: TypeAlias = Any
Bond: TypeAlias = Any

ATOM_FACTS = ("hydrogens", "charge", "in a ring", "sp3", "R centre", "S centre")
BOND_FACTS = ("conjugated", "in a ring", "E", "Z")
MAX_LETTERS_PER_ATOM = 10
MAX_CIP_STEPS = 200_000  # a fraction of a second; ordinary molecules need a few hundred
MAX_CAUSE_LENGTH = 90  # of RDKit's own words in a refusal
# The charge that an element has with this many bonds, where that is not its usual number.
_CHARGES = {
    ("N", 4): 1, ("P", 4): 1, ("O", 3): 1, ("S", 3): 1, ("O", 1): -1, ("Cl", 0): -1,
    ("Li", 0): 1, ("Na", 0): 1, ("K", 0): 1, ("Ca", 0): 2,
}  # fmt: skip


def chemistry() -> ModuleType:
    try:
        from rdkit import Chem
    except ImportError:
        raise GatvizError("Molecules need RDKit: run pip install rdkit.") from None
    return Chem


def parse(text: str, is_block: bool = False) -> Mol:
    """The molecule of a SMILES or an SDF record, or a refusal that gives the cause."""
    chem = chemistry()
    from rdkit import rdBase
    from rdkit.Chem.rdqueries import AtomNumEqualsQueryAtom

    if not is_block:
        _check_smiles(text)
    with rdBase.BlockLogs():
        read = chem.MolFromMolBlock if is_block else chem.MolFromSmiles
        mol = read(text, sanitize=False)
        if mol is None or not mol.GetNumAtoms():
            if is_block:
                raise GatvizError("it is not a valid SDF record")
            raise GatvizError("it is not a valid SMILES")
        hydrogens = len(mol.GetAtomsMatchingQuery(AtomNumEqualsQueryAtom(1)))
        _check_size(mol.GetNumAtoms() - hydrogens)
        try:
            chem.SanitizeMol(mol)
            chem.AssignStereochemistry(mol, cleanIt=True, force=True)
            mol = chem.RemoveHs(mol)
        except ValueError as error:
            cause = " ".join(str(error).split())[:MAX_CAUSE_LENGTH]
            raise GatvizError(cause.rstrip(".")) from None
    _check_size(mol.GetNumAtoms())  # hydrogens on their own, and their isotopes, are still there
    return mol


def _check_smiles(text: str) -> None:
    _check_size(len(text) // MAX_LETTERS_PER_ATOM)
    if not text:
        raise GatvizError("it is empty")
    if not re.fullmatch(r"[!-~]+(\s+\|.*\|)?", text):
        raise GatvizError("a SMILES has only ASCII, and no spaces")


def _check_size(atoms: int) -> None:
    """Laying a molecule out takes time as the cube of its atoms, whatever they are."""
    if atoms > LIMITS["atoms in a molecule"]:
        raise GatvizError("it has more than {count} atoms", count=LIMITS["atoms in a molecule"])


def with_hydrogens(mol: Mol) -> Mol:
    mol = chemistry().AddHs(mol)
    _check_size(mol.GetNumAtoms())
    return mol


def from_atoms(elements: Sequence[str], bonds: Array) -> Mol:
    """The molecule of a file that lists every hydrogen, and Kekulé bonds, but no charges.

    RDKit then finds its aromatic rings as it does a typed molecule's, whichever form was stored.
    """
    chem = chemistry()
    valences = np.zeros(len(elements), int)
    orders = bonds[:, 2] + 1  # BONDS begins with single, double and triple
    np.add.at(valences, bonds[:, :2], orders[:, None])
    mol = chem.RWMol()
    for element, valence in zip(elements, valences.tolist(), strict=True):
        atom = chem.Atom(element)
        atom.SetNoImplicit(True)
        atom.SetFormalCharge(charge_of(element, valence))
        mol.AddAtom(atom)
    for first, second, kind in bonds.tolist():
        mol.AddBond(first, second, chem.BondType.names[BONDS[kind].upper()])
    chem.SanitizeMol(mol)
    return mol


def charge_of(element: str, valence: int) -> int:
    """Of an atom whose hydrogens are counted among its bonds."""
    return _CHARGES.get((element, valence), 0)


def smiles_of(mol: Mol) -> str:
    from rdkit import rdBase

    with rdBase.BlockLogs():
        return chemistry().MolToSmiles(chemistry().RemoveHs(mol))


@dataclass(frozen=True)
class Molecule:
    elements: list[str]
    bonds: Array  # [bond, (first atom, second atom, index into BONDS)]
    atom_facts: Array  # [atom, ATOM_FACTS]
    bond_facts: Array  # [bond, BOND_FACTS]
    positions: Array  # in bond lengths
    marks: Marks
    smiles: str


def describe(mol: Mol, smiles: str) -> Molecule:
    """Every molecule, stored or typed, gets its features here. None depends on the atoms' order."""
    positions = lay_out(mol)
    _label_stereochemistry(mol)
    atoms = [mol.GetAtomWithIdx(at) for at in range(mol.GetNumAtoms())]
    bonds = [mol.GetBondWithIdx(at) for at in range(mol.GetNumBonds())]
    return Molecule(
        [atom.GetSymbol() for atom in atoms],
        np.array([_ends_and_kind(bond) for bond in bonds], int).reshape(-1, 3),
        np.array([_atom_facts(atom) for atom in atoms], np.float32),
        np.array([_bond_facts(bond) for bond in bonds], np.float32).reshape(-1, len(BOND_FACTS)),
        positions,
        marks_of(mol, positions),
        smiles,
    )


def _label_stereochemistry(mol: Mol) -> None:
    """By the Cahn–Ingold–Prelog rules. A SMILES's own @ and @@ depend on how it was written."""
    from rdkit.Chem import rdCIPLabeler

    try:
        rdCIPLabeler.AssignCIPLabels(mol, maxRecursiveIterations=MAX_CIP_STEPS)
    except RuntimeError:
        raise GatvizError("its stereochemistry is too intricate to label") from None


def _cip_label(part: Atom | Bond) -> str:
    return part.GetProp("_CIPCode").upper() if part.HasProp("_CIPCode") else ""


def _ends_and_kind(bond: Bond) -> tuple[int, int, int]:
    """Any other kind, such as a dative bond, counts as single."""
    kind = bond.GetBondType().name.lower()
    if kind not in BONDS:
        kind = "single"
    return bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), BONDS.index(kind)


def _atom_facts(atom: Atom) -> tuple[float, ...]:
    label = _cip_label(atom)
    return (
        atom.GetTotalNumHs(includeNeighbors=True),
        atom.GetFormalCharge(),
        atom.IsInRing(),
        atom.GetHybridization().name == "SP3",
        label == "R",
        label == "S",
    )


def _bond_facts(bond: Bond) -> tuple[float, ...]:
    label = _cip_label(bond)
    return bond.GetIsConjugated(), bond.IsInRing(), label == "E", label == "Z"


def copy_numbers(smiles: Sequence[str]) -> Array:
    """Equal for molecules that are the same, however written and whatever their stereochemistry."""
    write = chemistry().MolToSmiles
    canonical = {text: write(parse(text), isomericSmiles=False) for text in set(smiles)}
    return _numbered([canonical[text] for text in smiles])


def scaffold_numbers(smiles: Sequence[str]) -> Array:
    """Equal for molecules with the same Bemis–Murcko scaffold."""
    chemistry()  # for its refusal, if RDKit is missing
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    return _numbered([MurckoScaffoldSmiles(mol=parse(text)) for text in smiles])


def _numbered(texts: list[str]) -> Array:
    first_seen: dict[str, int] = {}
    codes = np.array([first_seen.setdefault(text, len(first_seen)) for text in texts], np.int64)
    return codes
