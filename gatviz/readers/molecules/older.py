"""The marks of molecules from a run file that stored none."""

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import ATOM_MARKS, KEKULE
from gatviz.readers.molecules.chemistry import charge_of, parse, with_hydrogens
from gatviz.readers.molecules.depiction import Marks, marks_of


def marks_in(graph: Graph) -> Marks:
    """For each node and each edge: as stored, or else from the SMILES, or else from features."""
    if graph.atom_marks is not None and graph.bond_marks is not None:
        return Marks(graph.atom_marks, graph.bond_marks)
    marks = _from_features(graph)
    for position in range(len(graph.smiles)):
        try:
            _take_from_smiles(graph, position, marks)
        except GatvizError:  # RDKit is missing, or cannot read it
            continue
    return marks


def _from_features(graph: Graph) -> Marks:
    """These know nothing of isotopes or stereo bonds, and leave rings aromatic."""
    assert graph.bonds is not None
    atoms = np.zeros((graph.num_nodes, len(ATOM_MARKS)), np.int32)
    if graph.atom_encoding == KEKULE and graph.kinds is not None:
        valences = np.bincount(graph.receivers, graph.bonds + 1, graph.num_nodes).astype(int)
        elements = [graph.kind_names[kind] for kind in graph.kinds]
        atoms[:, ATOM_MARKS.index("charge")] = list(map(charge_of, elements, valences))
    elif graph.atom_encoding and {"hydrogens", "charge"} <= set(graph.feature_names):
        drawn_as_nodes = np.bincount(
            graph.receivers, _is_hydrogen(graph)[graph.senders], len(atoms)
        )
        hydrogens = _feature(graph, "hydrogens") - drawn_as_nodes
        atoms[:, ATOM_MARKS.index("hydrogens")] = hydrogens.clip(0)
        atoms[:, ATOM_MARKS.index("charge")] = _feature(graph, "charge")
    return Marks(atoms, graph.bonds.copy())  # BOND_MARKS begins with BONDS


def _is_hydrogen(graph: Graph) -> Array:
    return np.array([name == "H" for name in graph.kind_names])[graph.kinds]


def _feature(graph: Graph, name: str) -> Array:
    column = graph.features[:, [graph.feature_names.index(name)]]
    return (column.toarray() if sparse.issparse(column) else column).ravel()


def _take_from_smiles(graph: Graph, position: int, marks: Marks) -> None:
    """Only if its atoms and bonds are the graph's, in the same order. An SDF file's may not be."""
    assert graph.kinds is not None and graph.positions is not None
    first, end = graph.starts[position : position + 2]
    mol = parse(graph.smiles[position])
    if mol.GetNumAtoms() != end - first:
        mol = with_hydrogens(mol)
    elements = [graph.kind_names[kind] for kind in graph.kinds[first:end]]
    if [atom.GetSymbol() for atom in mol.GetAtoms()] != elements:
        return
    edges = np.arange(*np.searchsorted(graph.receivers, [first, end]))
    ends = np.column_stack([graph.senders[edges], graph.receivers[edges]]) - first
    bonds = [mol.GetBondBetweenAtoms(*pair) for pair in ends.tolist()]
    if len(bonds) != 2 * mol.GetNumBonds() or any(bond is None for bond in bonds):
        return
    own = marks_of(mol, graph.positions[first:end].astype(float))
    marks.atoms[first:end] = own.atoms
    marks.bonds[edges] = own.bonds[[bond.GetIdx() for bond in bonds]]
