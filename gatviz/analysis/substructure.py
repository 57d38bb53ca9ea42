"""The atoms that a SMARTS pattern matches, and how much attention each head gives them."""

import time
from typing import Any

import numpy as np

from gatviz.analysis.measures import Share, receives_any, share
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import BONDS
from gatviz.readers.molecules.chemistry import Mol, chemistry, parse

# A search takes time as a power of the pattern's size, and RDKit cannot be interrupted in one.
MAX_LETTERS = 200
MAX_ATOMS = 24
MAX_MATCHES = 10_000  # in one molecule
MAX_SECONDS = 3.0  # of matching, without the time to read the molecules
ANY_BOND = "~"
BOND_SYMBOLS = dict(zip(BONDS, "-=#:", strict=True))


def read_pattern(smarts: str) -> Mol:
    chem = chemistry()
    from rdkit import rdBase

    if len(smarts) > MAX_LETTERS:
        raise GatvizError("A SMARTS pattern can have at most {count} letters.", count=MAX_LETTERS)
    # RDKit would take whatever follows a space for a name.
    is_one_word = smarts.isascii() and len(smarts.split()) == 1
    with rdBase.BlockLogs():
        pattern = chem.MolFromSmarts(smarts) if is_one_word else None
    if pattern is None or not pattern.GetNumAtoms():
        raise GatvizError(
            "{text!r} is not a SMARTS pattern. C(=O)[OH] finds acids, and c1ccccc1 benzene rings.",
            text=smarts,
        )
    if "." in smarts:
        raise GatvizError("Give one connected substructure: a SMARTS pattern without a dot.")
    if pattern.GetNumAtoms() > MAX_ATOMS:
        raise GatvizError("A SMARTS pattern can have at most {count} atoms.", count=MAX_ATOMS)
    return pattern


def matched_atoms(graph: Graph, smarts: str) -> Array:
    """For each node of a set of molecules, whether it is in any match."""
    pattern = read_pattern(smarts)
    is_matched = np.zeros(graph.num_nodes, bool)
    seconds = 0.0
    for item in range(graph.num_graphs):
        mol = _molecule(graph, item)
        started = time.thread_time()
        matches = mol.GetSubstructMatches(pattern, useChirality=True, maxMatches=MAX_MATCHES)
        seconds += time.thread_time() - started
        if seconds > MAX_SECONDS:
            raise GatvizError("That SMARTS pattern takes too long to find. Make it more specific.")
        if matches:
            start, end = graph.starts[item : item + 2]
            is_matched[start:end] = np.isin(_atom_of_each_node(graph, item, mol), matches)
    return is_matched


def _molecule(graph: Graph, item: int) -> Mol:
    """With its hydrogens as atoms, if they are nodes."""
    mol = parse(graph.smiles[item])
    nodes = graph.starts[item + 1] - graph.starts[item]
    return mol if mol.GetNumAtoms() == nodes else chemistry().AddHs(mol)


def _atom_of_each_node(graph: Graph, item: int, mol: Mol) -> Array:
    """The nodes are in the order of the SMILES only if they were made from it."""
    start, end = graph.starts[item : item + 2]
    elements = [graph.kind_names[kind] for kind in np.asarray(graph.kinds)[start:end]]
    edges = slice(*np.searchsorted(graph.receivers, [start, end]))
    ends = np.column_stack([graph.senders[edges], graph.receivers[edges]]) - start
    bonds = {
        (first, second): BONDS[kind]
        for (first, second), kind in zip(ends.tolist(), np.asarray(graph.bonds)[edges], strict=True)
        if first < second
    }
    if _is_in_this_order(mol, elements, bonds):
        return np.arange(len(elements))
    # A file may have written a ring with alternating bonds, which RDKit takes as aromatic.
    exact = {pair: BOND_SYMBOLS[kind] for pair, kind in bonds.items()}
    aromatic_too = {pair: f"{symbol},:" for pair, symbol in exact.items()}
    for symbols in (exact, aromatic_too, dict.fromkeys(bonds, ANY_BOND)):
        if atoms := mol.GetSubstructMatch(_skeleton(elements, symbols)):
            return np.array(atoms)
    raise GatvizError(
        "The atoms of {name} are not those of its SMILES.", name=graph.graph_names[item]
    )


def _is_in_this_order(mol: Mol, elements: list[str], bonds: dict[tuple[int, int], str]) -> bool:
    if [atom.GetSymbol() for atom in mol.GetAtoms()] != elements:
        return False
    theirs = (mol.GetBondBetweenAtoms(*pair) for pair in bonds)
    return [bond and bond.GetBondType().name.lower() for bond in theirs] == list(bonds.values())


def _skeleton(elements: list[str], bonds: dict[tuple[int, int], str]) -> Any:
    """A pattern of just these elements and bonds, in this order."""
    chem = chemistry()
    skeleton = chem.RWMol()
    for element in elements:
        skeleton.AddAtom(chem.AtomFromSmarts(f"[#{chem.Atom(element).GetAtomicNum()}]"))
    for (first, second), symbol in bonds.items():
        count = skeleton.AddBond(first, second)
        skeleton.ReplaceBond(count - 1, chem.BondFromSmarts(symbol))
    return skeleton


def substructure_shares(attention: Attention, is_matched: Array) -> list[Share]:
    """For each layer and then the read-out, the α that goes to the matched atoms.

    It is a mean over the receivers that have such a sender: atoms in a layer, and molecules in
    the read-out.
    """
    shares = []
    for layer in attention.softmaxes:
        is_from_match = is_matched[layer.senders]
        shares.append(share(layer, is_from_match, among=receives_any(layer, is_from_match)))
    return shares
