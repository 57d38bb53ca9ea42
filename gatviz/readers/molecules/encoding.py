"""Molecules as graphs: a set of them, and one more that is encoded as a set's are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph, numbered_ids
from gatviz.core.graph_parts import BONDS, HEAVY_ATOMS, KEKULE, UNLABELLED, UNUSED
from gatviz.messages import Message
from gatviz.messages.notes import Note
from gatviz.messages.quoting import quoted, some
from gatviz.readers.molecules.chemistry import (
    ATOM_FACTS,
    BOND_FACTS,
    Mol,
    Molecule,
    chemistry,
    describe,
    parse,
    with_hydrogens,
)
from gatviz.readers.raw import RawGraph


def atom_ids(elements: Iterable[str]) -> list[str]:
    return [f"{element}{at}" for at, element in enumerate(elements, 1)]


def combine(
    name: str,
    molecules: Sequence[Molecule],
    kinds: Sequence[str] | None = None,
    encoding: str = HEAVY_ATOMS,
) -> RawGraph:
    """`kinds` are the elements that get a feature; by default, all that occur."""
    elements = [element for molecule in molecules for element in molecule.elements]
    kinds = kinds or [element for element, _ in Counter(elements).most_common()]
    codes = pd.Index(kinds).get_indexer(elements)
    sizes = [len(molecule.elements) for molecule in molecules]
    starts = np.cumsum(sizes) - sizes
    bonds = np.vstack([molecule.bonds for molecule in molecules])
    bond_counts = [len(molecule.bonds) for molecule in molecules]
    ends = bonds[:, :2] + np.repeat(starts, bond_counts)[:, None]
    bond_kinds = bonds[:, 2]
    bonds_by_kind = np.zeros((len(elements), len(BONDS)))
    np.add.at(bonds_by_kind, (ends, bond_kinds[:, None]), 1)
    atom_facts = np.vstack([molecule.atom_facts for molecule in molecules])
    bond_facts = np.vstack([molecule.bond_facts for molecule in molecules])
    return RawGraph(
        name,
        [node for molecule in molecules for node in atom_ids(molecule.elements)],
        ends,
        directed=False,
        features=np.hstack([np.eye(len(kinds))[codes], bonds_by_kind, atom_facts]),
        members=np.repeat(np.arange(len(sizes)), sizes),
        ready={
            "feature_names": (*kinds, *(f"{kind} bonds" for kind in BONDS), *ATOM_FACTS),
            "edge_features": np.hstack([np.eye(len(BONDS))[bond_kinds], bond_facts]),
            "edge_feature_names": (*BONDS, *BOND_FACTS),
            "bonds": bond_kinds,
            "bond_marks": np.concatenate([molecule.marks.bonds for molecule in molecules]),
            "atom_marks": np.vstack([molecule.marks.atoms for molecule in molecules]),
            "kinds": codes,
            "kind_names": tuple(kinds),
            "positions": np.vstack([molecule.positions for molecule in molecules]).round(3),
            "smiles": tuple(molecule.smiles for molecule in molecules),
            "atom_encoding": encoding,
        },
    )


def _unlabelled(raw: RawGraph) -> Graph:
    smiles = raw.ready["smiles"]
    return build_graph(
        raw.name,
        raw.ids,
        raw.edges,
        features=raw.features,
        labels=[UNLABELLED] * len(smiles),
        class_names=(),
        split=[UNUSED] * len(smiles),
        members=raw.members,
        graph_names=smiles,
        **raw.ready,
    )


def read_smiles(smiles: str, like: Graph) -> RawGraph:
    """One typed molecule, for a model that was trained on `like`."""
    if not like.atom_encoding:
        raise GatvizError(
            "gatviz did not make the features of {file} from molecules, so it cannot make them"
            " for a SMILES.",
            file=like.name,
        )
    no_edges = np.empty((0, 2), int)
    return RawGraph(like.name, [], no_edges, ready={"smiles": (str(smiles).strip(),)})


def molecules_like(name: str, smiles: Sequence[str], like: Graph) -> RawGraph:
    """With the atoms and the elements that the molecules of `like` have."""
    molecules = []
    for text in smiles:
        try:
            molecules.append(describe(_encoded(parse(text), like.atom_encoding), text))
        except GatvizError as error:
            raise GatvizError(
                "Cannot read {file}: {cause}.", file=quoted(text), cause=error.message
            ) from None
    elements = {element for molecule in molecules for element in molecule.elements}
    if unseen := sorted(elements - set(like.kind_names)):
        raise GatvizError(
            "The model has no feature for {items}, which no molecule of {file} has.",
            file=like.name,
            items=some(unseen),
        )
    return combine(name, molecules, like.kind_names, like.atom_encoding)


def _encoded(mol: Mol, encoding: str) -> Mol:
    if encoding == HEAVY_ATOMS:
        return mol
    mol = with_hydrogens(mol)
    if encoding == KEKULE:
        chemistry().Kekulize(mol, clearAromaticFlags=True)
    return mol


def as_molecules(graph: Graph, smiles: Sequence[str]) -> Graph:
    """A set with its own features, drawn as these molecules if their atoms and bonds agree."""
    sizes = np.diff(graph.starts)
    try:
        molecules = [_of_size(text, size) for text, size in zip(smiles, sizes, strict=True)]
    except GatvizError as error:
        return _not_molecules(graph, error.message)
    raw = combine(graph.name, molecules)
    drawn = _unlabelled(raw)
    for part in ("members", "senders", "receivers"):
        if not np.array_equal(getattr(drawn, part), getattr(graph, part)):
            why = Message("their atoms and bonds are not the graphs' nodes and edges")
            return _not_molecules(graph, why)
    return replace(
        graph,
        ids=numbered_ids(raw.ids, graph.members),
        names=drawn.names,
        bonds=drawn.bonds,
        bond_marks=drawn.bond_marks,
        atom_marks=drawn.atom_marks,
        kinds=drawn.kinds,
        kind_names=drawn.kind_names,
        positions=drawn.positions,
        smiles=drawn.smiles,
    )


def _of_size(smiles: str, atoms: int) -> Molecule:
    """With its hydrogens as atoms, if it has another number of them without."""
    smiles = str(smiles).strip()
    mol = parse(smiles)
    if mol.GetNumAtoms() != atoms:
        mol = with_hydrogens(mol)
    return describe(mol, smiles)


def _not_molecules(graph: Graph, why: str) -> Graph:
    return replace(graph, notes=(*graph.notes, Note("not_molecules", why=why)))
