"""The catalogue's molecules: three published sets, and one whose label is made by rule."""

import io
import zipfile
from dataclasses import replace
from importlib.resources import files as package_files
from itertools import product

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import ALL_ATOMS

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


def _from_table(name: str, data: bytes, label: str, **choices: str) -> Graph:
    from gatviz.readers.files import read_files
    from gatviz.readers.interpreting import interpret
    from gatviz.readers.raw import Choices

    chosen = Choices(label=label, **choices)  # type: ignore[arg-type]
    return interpret(read_files([(f"{name}.csv", data)], chosen), chosen).graph


def esol(name: str, files: dict[str, bytes], split: str) -> Graph:
    (data,) = files.values()
    graph = _from_table(name, data, "measured log solubility in mols per litre", split=split)
    return replace(graph, target_names=("log solubility (mol/l)",))


def bbbp(name: str, files: dict[str, bytes], split: str) -> Graph:
    (data,) = files.values()
    graph = _from_table(name, data, "BBBP", split=split)
    return replace(graph, class_names=("stays out", "crosses"))


def mutagenicity(name: str, files: dict[str, bytes], split: str) -> Graph:
    from gatviz.readers.molecules.chemistry import describe, from_atoms, smiles_of
    from gatviz.readers.molecules.encoding import combine
    from gatviz.readers.networks.graph_sets import tu_parts
    from gatviz.readers.splitting import with_made_split

    with zipfile.ZipFile(io.BytesIO(*files.values())) as archive:
        parts = tu_parts([(each, archive.read(each)) for each in archive.namelist()], name)
    members = parts["graph_indicator"][:, 0] - 1
    edges = parts["a"] - 1
    elements = np.array(ELEMENTS)[parts["node_labels"][:, 0]]
    bonds = np.hstack([edges, parts["edge_labels"]])[edges[:, 0] < edges[:, 1]]
    bonds = bonds[np.argsort(bonds[:, 0], kind="stable")]
    starts = np.flatnonzero(np.diff(members, prepend=-1))
    atoms_by_molecule = np.split(elements, starts[1:])
    bonds_by_molecule = np.split(bonds, np.searchsorted(bonds[:, 0], starts[1:]))
    molecules = []
    for atoms, own_bonds, start in zip(atoms_by_molecule, bonds_by_molecule, starts, strict=True):
        mol = from_atoms(atoms.tolist(), own_bonds - [start, start, 0])
        molecules.append(describe(mol, smiles_of(mol)))
    raw = combine(name, molecules, ELEMENTS, ALL_ATOMS)
    graph = build_graph(
        name,
        raw.ids,
        raw.edges,
        features=raw.features,
        labels=parts["graph_labels"][:, 0],
        class_names=("mutagen", "not a mutagen"),
        split=np.zeros(len(starts)),
        members=members,
        graph_names=tuple(f"molecule {at}" for at in range(len(starts))),
        right_nodes=_toxic_groups(elements, edges[parts["edge_gt"][:, 0] == 1]),
        right_node_names=TOXIC_GROUPS,
        **raw.ready,
    )
    return with_made_split(graph, split)


def _toxic_groups(elements: Array, marked_bonds: Array) -> Array:
    """The file marks N–O and N–H bonds alike, but heads treat the two groups differently."""
    groups = np.zeros(len(elements), np.int8)
    for number, partner in enumerate(("O", "H"), 1):
        groups[marked_bonds[(elements[marked_bonds] == partner).any(axis=1)]] = number
    return groups


def acids(split: str) -> Graph:
    from gatviz.readers.molecules.chemistry import chemistry, parse

    chem, rng = chemistry(), np.random.default_rng(0)
    listed = (package_files("gatviz.datasets") / "familiar.smi").read_text("utf-8").splitlines()
    named = dict(line.split(" ", 1) for line in listed)
    seen = {chem.MolToSmiles(parse(text)) for text in named}
    for groups in (ACIDS, OTHERS):
        texts = [
            skeleton.format(*pair)
            for skeleton, first, second in product(SKELETONS, groups, OTHERS)
            for pair in ((first, second), (second, first))
        ]
        new = sorted({chem.MolToSmiles(parse(text)) for text in texts} - seen)
        named |= {text: text for text in rng.choice(new, GENERATED // 2, replace=False).tolist()}
    pattern, rows, right = chem.MolFromSmarts(ACID), ["smiles\tname\tacid"], []
    for text, name in named.items():
        mol = parse(text)
        right.append(np.isin(np.arange(mol.GetNumAtoms()), mol.GetSubstructMatches(pattern)))
        rows.append(f"{text}\t{name}\t{'has' if right[-1].any() else 'no'} acid group")
    graph = _from_table("molecules", "\n".join(rows).encode(), "acid", split=split)
    return replace(
        graph, right_nodes=np.concatenate(right).astype(np.int8), right_node_names=("COOH atoms",)
    )
