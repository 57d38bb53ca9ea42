"""Molecules, which RDKit reads and lays out: from SMILES, and from SDF."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gatviz.errors import GatvizError, refusal
from gatviz.graph import (
    BONDS,
    TEST,
    TRAIN,
    UNLABELLED,
    UNUSED,
    VALIDATION,
    Array,
    Graph,
    build_graph,
    numbered_ids,
)
from gatviz.limits import LIMITS, check_limit
from gatviz.messages import Message, Note
from gatviz.readers import column_names as names
from gatviz.readers.grids import MAX_TITLE_ROWS, Grid, split_header
from gatviz.readers.raw import Choices, RawGraph
from gatviz.words import shorten, some

MAX_LETTERS_PER_ATOM, MAX_NAMED_LINES = 10, 30


def chemistry() -> Any:
    try:
        from rdkit import Chem
    except ImportError:
        raise GatvizError("Molecules need RDKit: run pip install rdkit.") from None
    return Chem


@dataclass(frozen=True)
class Molecule:
    elements: list[str]
    bonds: Array  # [bond, (first atom, second atom, index into BONDS)]
    atom_facts: Array  # [atom, ATOM_FACTS]; none where a file lists only atoms and bonds
    bond_facts: Array
    positions: Array
    smiles: str = ""


ATOM_FACTS = ("hydrogens", "charge", "in a ring", "sp3")
BOND_FACTS = ("conjugated", "in a ring")


def describe(mol: Any, smiles: str = "", with_facts: bool = True) -> Molecule:
    """Coordinates are in bond lengths."""
    from rdkit.Chem import rdDepictor

    rdDepictor.Compute2DCoords(mol)
    atoms = [mol.GetAtomWithIdx(at) for at in range(mol.GetNumAtoms())]
    bonds = [mol.GetBondWithIdx(at) for at in range(mol.GetNumBonds())]
    order = {"DOUBLE": 1, "TRIPLE": 2, "AROMATIC": 3}
    ends = [
        (b.GetBeginAtomIdx(), b.GetEndAtomIdx(), order.get(b.GetBondType().name, 0)) for b in bonds
    ]
    atom_facts = [
        (
            a.GetTotalNumHs(True),
            a.GetFormalCharge(),
            a.IsInRing(),
            a.GetHybridization().name == "SP3",
        )
        for a in atoms * with_facts
    ]
    bond_facts = [(b.GetIsConjugated(), b.IsInRing()) for b in bonds * with_facts]
    return Molecule(
        [atom.GetSymbol() for atom in atoms],
        np.array(ends, int).reshape(-1, 3),
        np.array(atom_facts, np.float32).reshape(len(atoms), len(ATOM_FACTS) * with_facts),
        np.array(bond_facts, np.float32).reshape(len(bonds), len(BOND_FACTS) * with_facts),
        mol.GetConformer().GetPositions()[:, :2] / 1.5,
        smiles,
    )


def from_atoms(elements: Sequence[str], bonds: Array) -> Molecule:
    """A molecule that lists its hydrogens and no charges, which RDKit lays out unchecked."""
    chem = chemistry()
    mol = chem.RWMol()
    for element in elements:
        mol.AddAtom(chem.Atom(element))
    for first, second, kind in bonds.tolist():
        mol.AddBond(first, second, chem.BondType.names[BONDS[kind].upper()])
    mol.UpdatePropertyCache(strict=False)
    return describe(mol, with_facts=False)


def parse(text: str, is_block: bool = False) -> Any:
    """RDKit's molecule from a SMILES or an SDF record, or a refusal that gives the cause."""
    chem, most = chemistry(), LIMITS["atoms in a molecule"]
    from rdkit import rdBase

    if not is_block and len(text) > MAX_LETTERS_PER_ATOM * most:
        raise GatvizError("it has more than {count} atoms", count=most)
    if not is_block and not re.fullmatch(r"[!-~]+(\s+\|.*\|)?", text):
        raise (
            GatvizError("a SMILES has only ASCII, and no spaces")
            if text
            else GatvizError("it is empty")
        )
    with rdBase.BlockLogs():
        mol = (chem.MolFromMolBlock if is_block else chem.MolFromSmiles)(text, sanitize=False)
        if mol is None or not mol.GetNumAtoms():
            raise (
                GatvizError("it is not a valid SDF record")
                if is_block
                else GatvizError("it is not a valid SMILES")
            )
        if mol.GetNumHeavyAtoms() > most:
            raise GatvizError("it has more than {count} atoms", count=most)
        try:
            chem.SanitizeMol(mol)
            return chem.RemoveHs(mol)
        except ValueError as error:
            cause = " ".join(str(error).split())[:90].rstrip(".")
            raise GatvizError(cause) from None


def read_molecules(
    name: str, texts: pd.Series, table: pd.DataFrame, is_block: bool = False
) -> RawGraph:
    """`texts` and `table` are indexed by line. A line that cannot be read is left out and named."""
    chem, molecules, failures, atoms = chemistry(), {}, {}, 0
    check_limit("graphs", len(texts), name)
    for line, text in texts.items():
        try:
            mol = parse(text, is_block)
        except GatvizError as error:
            failures[line] = error.message
            continue
        check_limit("nodes", atoms := atoms + mol.GetNumAtoms(), name)
        molecules[line] = describe(mol, chem.MolToSmiles(mol) if is_block else text)
    first = next(
        (Message("line {line}: {cause}", line=at, cause=why) for at, why in failures.items()),
        Message("it has none"),
    )
    if not molecules:
        raise refusal("no_molecules", name, first=first)
    raw = combine(name, list(molecules.values()))
    raw.graph_table = table.loc[list(molecules)].reset_index(drop=True)
    lines = some(failures, MAX_NAMED_LINES).replace("'", "")
    raw.notes.add("skipped_molecules", failures, file=name, lines=lines, first=first)
    return raw


def molecule_table(grids: list[Grid], choices: Choices) -> RawGraph | None:
    """A table whose header names a SMILES column, and not the two ends of an edge."""
    for grid in grids:
        for at, row in enumerate(grid.top(MAX_TITLE_ROWS)):
            if not choices.smiles and (choices.sender or names.edge_ends(row)):
                break
            titles = [cell for cell in row if len(cell.split()) < 4]
            column = (
                names.find(row, choices.smiles) if choices.smiles else names.smiles_column(titles)
            )
            if column and (len(row) == 1 or sum(map(bool, row)) > 1):
                grid.skip_titles(at)
                table = split_header(grid, True)
                raw = read_molecules(grid.name, table[column], table.drop(columns=column))
                ignored = (Note("ignored", file=each.name) for each in grids if each is not grid)
                raw.notes[:0] = [*grid.notes, *ignored]
                raw.made["smiles"] = column
                raw.offered["smiles"] = [title for title in table if "smi" in names.key(title)]
                return raw
    if choices.smiles or grids[0].name.casefold().endswith(".smi"):
        raise refusal("no_smiles", grids[0].name, column=choices.smiles or "smiles")
    return None


def read_sdf(text: str, name: str) -> RawGraph:
    blocks, rows, line = {}, {}, 1
    for record in re.split(r"(?m)^\$\$\$\$.*\n?", text):
        if record.strip():
            fields = re.findall(r"(?m)^>.*?<(.+?)>.*\n((?:.+\n?)*)", record)
            blocks[line] = record
            rows[line] = {"title": record.partition("\n")[0].strip()} | {
                k: v.strip() for k, v in fields
            }
        line += record.count("\n") + 1
    table = pd.DataFrame(list(rows.values()), list(rows), dtype="str").fillna("")
    return read_molecules(name, pd.Series(blocks), table, is_block=True)


def atom_ids(elements: Iterable[str]) -> list[str]:
    return [f"{element}{at}" for at, element in enumerate(elements, 1)]


def combine(
    name: str, molecules: Sequence[Molecule], kinds: Sequence[str] | None = None
) -> RawGraph:
    """Atoms also count their bonds by type, so that a uniform twin knows as much as the model."""
    elements = [element for molecule in molecules for element in molecule.elements]
    kinds = kinds or [element for element, _ in Counter(elements).most_common()]
    codes = pd.Index(kinds).get_indexer(elements)
    sizes = [len(molecule.elements) for molecule in molecules]
    starts = np.cumsum(sizes) - sizes
    bonds = np.vstack(
        [m.bonds + np.array([at, at, 0]) for m, at in zip(molecules, starts, strict=True)]
    )
    counts = np.zeros((len(elements), len(BONDS)))
    np.add.at(counts, (bonds[:, :2], bonds[:, 2:]), 1)
    atom_facts, bond_facts = (
        np.vstack([getattr(m, f"{part}_facts") for m in molecules]) for part in ("atom", "bond")
    )
    return RawGraph(
        name,
        [node for molecule in molecules for node in atom_ids(molecule.elements)],
        bonds[:, :2],
        directed=False,
        features=np.hstack([np.eye(len(kinds))[codes], counts, atom_facts]),
        members=np.repeat(np.arange(len(sizes)), sizes),
        ready={
            "feature_names": (
                *kinds,
                *(f"{kind} bonds" for kind in BONDS),
                *ATOM_FACTS[: atom_facts.shape[1]],
            ),
            "edge_features": np.hstack([np.eye(len(BONDS))[bonds[:, 2]], bond_facts]),
            "edge_feature_names": (*BONDS, *BOND_FACTS[: bond_facts.shape[1]]),
            "bonds": bonds[:, 2],
            "kinds": codes,
            "kind_names": tuple(kinds),
            "positions": np.vstack([molecule.positions for molecule in molecules]).round(3),
            "smiles": tuple(molecule.smiles for molecule in molecules if molecule.smiles),
        },
    )


def one_molecule(smiles: str, like: Graph) -> Graph:
    """A molecule described as those of `like` are, with no target."""
    if like.bonds is None or "single bonds" not in like.feature_names:
        raise refusal("foreign_features", like.name)
    smiles, with_facts = str(smiles).strip(), ATOM_FACTS[0] in like.feature_names
    try:
        mol = parse(smiles)
    except GatvizError as error:
        raise refusal("bad_smiles", repr(shorten(smiles, 60)), cause=error.message) from None
    if not with_facts:
        chemistry().Kekulize(mol := chemistry().AddHs(mol), clearAromaticFlags=True)
    molecule = describe(mol, smiles, with_facts)
    if unseen := sorted(set(molecule.elements) - set(like.kind_names)):
        raise refusal("unseen_element", like.name, items=some(unseen))
    raw = combine(like.name, [molecule], like.kind_names)
    if not like.num_edge_features:
        raw.ready |= {"edge_features": None, "edge_feature_names": ()}
    graph = build_graph(
        like.name, raw.ids, raw.edges, features=raw.features, labels=[UNLABELLED], split=[UNUSED],
        class_names=like.class_names, members=raw.members, graph_names=(smiles,),
        catalogue_name=like.catalogue_name, **raw.ready,
    )  # fmt: skip
    values = None if like.values is None else np.full((1, len(like.target_names)), np.nan)
    return replace(graph, task=like.task, values=values, target_names=like.target_names, notes=())


def with_scaffold_split(graph: Graph) -> Graph:
    """Molecules with one Bemis–Murcko scaffold stay together; the rarest scaffolds are held out."""
    if not (smiles := graph.smiles):
        raise refusal("no_scaffolds", graph.name)
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    codes = pd.factorize(pd.Series([MurckoScaffoldSmiles(mol=parse(text)) for text in smiles]))[0]
    # Equal sizes are shuffled, since files are often sorted by their target.
    shuffled = np.random.default_rng(0).permutation(codes.max() + 1)
    sizes, split, filled = np.bincount(codes), np.empty(len(codes), np.int8), Counter[int]()
    for scaffold in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        room = {TRAIN: 0.8 * len(codes), VALIDATION: 0.1 * len(codes)}
        fitting = (part for part in room if filled[part] + sizes[scaffold] <= room[part])
        part = next(fitting, TEST) if filled else TRAIN
        split[codes == scaffold] = part
        filled[part] += int(sizes[scaffold])
    notes = [note for note in graph.notes if note.id != "random_split"]
    return replace(graph, split=split, notes=(*notes, Note("scaffold_split")))


def as_molecules(graph: Graph, smiles: Sequence[str]) -> Graph:
    """A set with its own features, drawn as these molecules if their atoms and bonds agree."""

    def unchanged(why: str) -> Graph:
        return replace(graph, notes=(*graph.notes, Note("not_molecules", why=why)))

    try:
        sized = zip(
            [parse(str(text).strip()) for text in smiles], np.diff(graph.starts), strict=True
        )
    except GatvizError as error:
        return unchanged(error.message)
    mols = [mol if mol.GetNumAtoms() == size else chemistry().AddHs(mol) for mol, size in sized]
    raw = combine(graph.name, list(map(describe, mols, smiles)))
    empty: dict[str, Any] = {
        "labels": [],
        "class_names": (),
        "features": raw.features,
        "members": raw.members,
    }
    drawn = vars(build_graph(graph.name, raw.ids, raw.edges, **empty, **raw.ready))
    if not all(
        np.array_equal(drawn[k], vars(graph)[k]) for k in ("members", "senders", "receivers")
    ):
        return unchanged(Message("their atoms and bonds are not the graphs' nodes and edges"))
    parts = {k: drawn[k] for k in ("bonds", "kinds", "kind_names", "positions", "smiles", "names")}
    return replace(graph, ids=numbered_ids(raw.ids, graph.members), **parts)
