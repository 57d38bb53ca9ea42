"""The catalogue's molecules: three published sets, and one whose label is made by rule."""

import io
import zipfile
from dataclasses import replace
from importlib.resources import files as package_files
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import ALL_ATOMS

if TYPE_CHECKING:
    from gatviz.readers.molecules.chemistry import Molecule

# The rule of `molecules`: a carboxylic acid group, whose three atoms are the right ones.
ACID = "[CX3](=O)[OX2H1]"
SKELETONS = (
    "c1cc({})ccc1{}", "c1c({})cccc1{}", "C1CC({})CCC1{}", "c1nc({})ccc1{}", "c1c({})sc({})c1",
    "CC({})CC{}", "C({})C=CC{}", "c1cc({})c2ccccc2c1{}", "C1C({})CN({})C1", "c1cc({})ccc1CCO{}",
)  # fmt: skip
# The look-alikes have an acid's C=O or its OH, but not both on one atom.
ACIDS = ("C(=O)O", "CC(=O)O", "CCC(=O)O")
OTHERS = ("C(=O)OC", "C(=O)N", "C(=O)C", "CO", "C=O", "CN", "CCl", "C#N", "C(=O)CO", "C(F)(F)F")
GENERATED = 400
ELEMENTS = ("C", "O", "Cl", "H", "N", "F", "Br", "S", "P", "I", "Na", "K", "Li", "Ca")
TOXIC_GROUPS = ("NO₂ atoms", "NH₂ atoms")


def _from_table(name: str, data: bytes, label: str, split: str) -> Graph:
    from gatviz.readers.files import read_files
    from gatviz.readers.interpreting import interpret
    from gatviz.readers.raw import Choices

    choices = Choices(label=label, split=split)
    raw = read_files([(f"{name}.csv", data)], choices)
    return interpret(raw, choices).graph


def esol(name: str, files: dict[str, bytes], split: str) -> Graph:
    (data,) = files.values()
    graph = _from_table(name, data, "measured log solubility in mols per litre", split=split)
    return replace(graph, target_names=("log solubility (mol/l)",))


def bbbp(name: str, files: dict[str, bytes], split: str) -> Graph:
    (data,) = files.values()
    graph = _from_table(name, data, "BBBP", split=split)
    return replace(graph, class_names=("stays out", "crosses"))


def mutagenicity(name: str, files: dict[str, bytes], split: str) -> Graph:
    from gatviz.readers.molecules.encoding import combine
    from gatviz.readers.networks.tu import tu_parts
    from gatviz.readers.splitting import with_made_split

    (data,) = files.values()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = tu_parts([(each, archive.read(each)) for each in archive.namelist()], name)
    members = parts["graph_indicator"][:, 0] - 1
    edges = parts["a"] - 1
    elements = np.array(ELEMENTS)[parts["node_labels"][:, 0]]
    is_forward = edges[:, 0] < edges[:, 1]  # the file lists each bond both ways
    bonds = np.hstack([edges, parts["edge_labels"]])[is_forward]
    molecules = _molecules(elements, bonds, members)
    raw = combine(name, molecules, ELEMENTS, ALL_ATOMS)
    graph = build_graph(
        name,
        raw.ids,
        raw.edges,
        features=raw.features,
        labels=parts["graph_labels"][:, 0],
        class_names=("mutagen", "not a mutagen"),
        split=np.zeros(len(molecules)),
        members=members,
        graph_names=tuple(f"molecule {at}" for at in range(len(molecules))),
        right_nodes=_toxic_groups(elements, edges[parts["edge_gt"][:, 0] == 1]),
        right_node_names=TOXIC_GROUPS,
        **raw.ready,
    )
    return with_made_split(graph, split)


def _molecules(elements: Array, bonds: Array, members: Array) -> list["Molecule"]:
    """Cut the whole set's atoms and its bonds, [bond, (first, second, kind)], into molecules."""
    from gatviz.readers.molecules.chemistry import describe, from_atoms, smiles_of

    bonds = bonds[np.argsort(bonds[:, 0], kind="stable")]
    starts = np.flatnonzero(np.diff(members, prepend=-1))
    atoms_by_molecule = np.split(elements, starts[1:])
    bonds_by_molecule = np.split(bonds, np.searchsorted(bonds[:, 0], starts[1:]))
    molecules = []
    for atoms, own_bonds, start in zip(atoms_by_molecule, bonds_by_molecule, starts, strict=True):
        mol = from_atoms(atoms.tolist(), own_bonds - [start, start, 0])
        molecules.append(describe(mol, smiles_of(mol)))
    return molecules


def _toxic_groups(elements: Array, marked_bonds: Array) -> Array:
    """The file marks N–O and N–H bonds alike, but heads treat the two groups differently."""
    groups = np.zeros(len(elements), np.int8)
    for number, partner in enumerate(("O", "H"), 1):
        has_partner = (elements[marked_bonds] == partner).any(axis=1)
        groups[marked_bonds[has_partner]] = number
    return groups


def acids(split: str) -> Graph:
    from gatviz.readers.molecules.chemistry import chemistry, parse

    pattern = chemistry().MolFromSmarts(ACID)
    rows = ["smiles\tname\tacid"]
    right_nodes = []
    for smiles, name in _acids_and_others().items():
        mol = parse(smiles)
        is_in_acid = np.isin(np.arange(mol.GetNumAtoms()), mol.GetSubstructMatches(pattern))
        right_nodes.append(is_in_acid)
        label = "has acid group" if is_in_acid.any() else "no acid group"
        rows.append(f"{smiles}\t{name}\t{label}")
    graph = _from_table("molecules", "\n".join(rows).encode(), "acid", split=split)
    return replace(
        graph,
        right_nodes=np.concatenate(right_nodes).astype(np.int8),
        right_node_names=("COOH atoms",),
    )


def _acids_and_others() -> dict[str, str]:
    """Names by SMILES: familiar molecules, then generated ones, half of them acids."""
    from gatviz.readers.molecules.chemistry import chemistry, parse

    def canonical(smiles: str) -> str:
        return chemistry().MolToSmiles(parse(smiles))

    lines = (package_files("gatviz.datasets") / "familiar.smi").read_text("utf-8").splitlines()
    names = dict(line.split("\t") for line in lines)
    familiar = {canonical(smiles) for smiles in names}
    rng = np.random.default_rng(0)
    for groups in (ACIDS, OTHERS):
        possible = set()
        for skeleton, group, other in product(SKELETONS, groups, OTHERS):
            possible.add(canonical(skeleton.format(group, other)))
            possible.add(canonical(skeleton.format(other, group)))
        chosen = rng.choice(sorted(possible - familiar), GENERATED // 2, replace=False)
        names |= {smiles: smiles for smiles in chosen.tolist()}
    return names
