"""A skeletal formula, read back from its lines and letters as a chemist would read it."""

import re
import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem
from scipy.spatial.distance import pdist

import gatviz
from gatviz.core.errors import GatvizError
from gatviz.core.graph_parts import KEKULE
from gatviz.drawing.formula import formula_of
from gatviz.model.saved import saved_from_bytes
from tests.drawing.molecules import AWKWARD, attention_on, molecule
from tests.support import ROOT, close

LABEL = re.compile(
    r"(?:H(_\d)?(?=[A-Z^]))?(?:\^(\d+))?([A-Z][a-z]?)(?:H(_\d)?)?(?:\^(•)?(\d?[+−])?)?"
)


def labels_of(graph):
    """By atom, from left to right, with _ before a subscript and ^ before a superscript."""
    pieces = defaultdict(list)
    for piece in formula_of(graph).letters:
        pieces[piece.atom].append(piece)
    return {atom: label_from(own, graph.positions[atom][1]) for atom, own in pieces.items()}


def label_from(pieces, height):
    """Hydrogens that stand above or below are read last but for any charge."""
    in_line = [piece for piece in pieces if abs(piece.y - height) < 0.25]
    stacked = [piece for piece in pieces if piece not in in_line]
    full_size = max(piece.size for piece in pieces)

    def read(row):
        level = next(piece.y for piece in row if piece.size == full_size)
        text = ""
        for piece in sorted(row, key=lambda piece: piece.x):
            if piece.size < full_size:
                text += "^" if piece.y > level else "_"
            text += re.sub("<.*?>", "", piece.text)
        return text

    hydrogens = read(stacked) if stacked else ""
    return re.sub(r"(\^[^A-Z]*)?$", lambda sign: hydrogens + sign[0], read(in_line), count=1)


def atom_from(label):
    if label is None:
        return Chem.Atom("C")
    before, isotope, element, after, dot, charge = LABEL.fullmatch(label).groups()
    atom = Chem.Atom(element)
    atom.SetNoImplicit(True)
    atom.SetIsotope(int(isotope or 0))
    atom.SetNumRadicalElectrons(bool(dot))
    if len(re.findall("[A-Z]", label)) > 1:
        atom.SetNumExplicitHs(int((before or after or "_1")[1:]))
    if charge:
        atom.SetFormalCharge(int(charge[:-1] or 1) * (1 if charge[-1] == "+" else -1))
    return atom


def lines_by_bond(graph):
    """Each line belongs to the bond in whose direction its middle lies, of those that it may."""
    places = graph.positions @ [1, 1j]
    lines = defaultdict(list)
    for first, x0, y0, x1, y1, _ in formula_of(graph).strokes:
        start, end = complex(x0, y0), complex(x1, y1)
        others = graph.senders[(graph.receivers == first) & (graph.senders > first)]
        origin = places[int(first)]
        turns = np.angle(((start + end) / 2 - origin) / (places[others] - origin))
        second = others[np.abs(turns).argmin()]
        lines[int(first), int(second)].append((start, end))
    return lines


def add_bond(mol, ends, lines, places):
    if len(lines) <= 3 and all(is_along(line, places[list(ends)]) for line in lines):
        mol.AddBond(*ends, Chem.BondType.values[len(lines)])
        return
    is_solid = len({start for start, _ in lines}) == 1
    tip = lines[0][0] if is_solid else min(lines, key=lambda line: abs(line[1] - line[0]))[0]
    narrow, wide = sorted(ends, key=lambda atom: abs(places[atom] - tip))
    count = mol.AddBond(narrow, wide, Chem.BondType.SINGLE)
    way = Chem.BondDir.BEGINWEDGE if is_solid else Chem.BondDir.BEGINDASH
    mol.GetBondWithIdx(count - 1).SetBondDir(way)


def is_along(line, ends):
    turn = (line[1] - line[0]) / (ends[1] - ends[0])
    return abs(turn.imag) < 0.01


def read_back(graph):
    mol = Chem.RWMol()
    labels = labels_of(graph)
    for atom in range(graph.num_nodes):
        mol.AddAtom(atom_from(labels.get(atom)))
    for ends, lines in lines_by_bond(graph).items():
        add_bond(mol, ends, lines, graph.positions @ [1, 1j])
    conformer = Chem.Conformer(graph.num_nodes)
    conformer.SetPositions(1.5 * np.column_stack([graph.positions, np.zeros(graph.num_nodes)]))
    conformer.Set3D(False)
    mol.AddConformer(conformer)
    Chem.SanitizeMol(mol)
    Chem.AssignChiralTypesFromBondDirs(mol)
    Chem.DetectBondStereochemistry(mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    return Chem.CanonSmiles(Chem.MolToSmiles(mol))


@pytest.mark.parametrize("name", AWKWARD)
def test_the_drawing_says_which_molecule_it_is(name):
    assert read_back(molecule(AWKWARD[name])) == Chem.CanonSmiles(AWKWARD[name])


@pytest.mark.parametrize("name", ["S-thalidomide", "ammonium sulfate", "testosterone", "retinal"])
def test_hydrogens_that_are_nodes_are_each_drawn_once(name):
    graph = molecule(AWKWARD[name], lists_hydrogens=True)
    assert read_back(graph) == Chem.CanonSmiles(AWKWARD[name])
    assert list(labels_of(graph).values()).count("H") == sum(id[0] == "H" for id in graph.ids)


@pytest.mark.parametrize("name", ["testosterone", "penicillin G potassium", "TEMPO", "retinal"])
def test_a_hydrogen_that_is_a_node_hides_no_other_atom(name):
    graph = molecule(AWKWARD[name], lists_hydrogens=True)
    assert pdist(graph.positions).min() > 0.25


def test_hydrogens_are_written_away_from_the_bond():
    assert sorted(labels_of(molecule("OCCCCO")).values()) == ["HO", "OH"]
    assert list(labels_of(molecule("O.N")).values()) == ["H_2O", "NH_3"]


def test_a_rings_second_lines_are_inside_it():
    graph = molecule("c1ccccc1")
    middles = formula_of(graph).strokes[:, 1:5].reshape(-1, 2, 2).mean(axis=1)
    distances = np.sort(np.hypot(*(middles - graph.positions.mean(axis=0)).T))
    close(distances[3:], np.full(6, 3**0.5 / 2), 1e-2)
    assert (distances[:3] < 0.8).all()


def test_a_salts_ions_stand_apart():
    graph = molecule(AWKWARD["sodium acetate"])
    assert graph.positions[-1, 0] - graph.positions[:-1, 0].max() > 1.5


def test_alpha_is_an_arrow_beside_the_bond():
    figure = gatviz.draw(attention_on(molecule("CO")))
    (atoms,) = [trace for trace in figure.data if trace.name == "atoms"]
    assert atoms.hovertext == ("C1", "O2")
    carbon, oxygen = np.array(atoms.x) + 1j * np.array(atoms.y)
    arrows = [trace.x + 1j * trace.y for trace in figure.data if trace.name == "edges"]
    # With the carbon at 0 and the oxygen at 1. The colours put the weaker first.
    weak, strong = ((arrow[:-1] - carbon) / (oxygen - carbon) for arrow in arrows)
    close(abs(strong[0] - strong[-1]) / abs(weak[0] - weak[-1]), 2, 1e-3)
    assert weak[0].real < weak[3].real and strong[0].real > strong[3].real  # tails and tips
    assert (weak.imag < 0).all() and (strong.imag > 0).all()


def without_rdkit(monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == "rdkit"]:
        monkeypatch.setitem(sys.modules, name, None)


def saved_and_opened(graph, tmp_path):
    attention_on(graph).save(str(path := tmp_path / "molecule.gatviz"))
    return saved_from_bytes(path.read_bytes(), path.name).graph


def test_a_saved_molecule_is_the_same_without_rdkit(tmp_path, monkeypatch):
    graph = molecule("C[13C@H]([NH3+])C(=O)[O-]")
    expected = formula_of(graph)
    without_rdkit(monkeypatch)
    opened = formula_of(saved_and_opened(graph, tmp_path))
    assert opened.letters == expected.letters
    close(opened.strokes, expected.strokes)


@pytest.mark.parametrize(
    "damage",
    [
        {"atom_marks": np.zeros((2, 3), np.int32)},
        {"atom_marks": np.full((2, 4), -1)},
        {"atom_marks": np.full((2, 4), 0.5)},
        {"bond_marks": np.array([8, 8], np.int8)},
        {"positions": None},
    ],
)
def test_damaged_marks_are_refused(damage, tmp_path):
    with pytest.raises(GatvizError):
        saved_and_opened(replace(molecule("CO"), **damage), tmp_path)


def test_a_typed_molecule_has_its_marks(molecules_run):
    smiles = AWKWARD["alanine zwitterion"]
    assert read_back(molecules_run.predict(smiles).graph) == Chem.CanonSmiles(smiles)


def as_in_an_older_file(smiles):
    return replace(molecule(smiles), atom_marks=None, bond_marks=None)


@pytest.mark.parametrize("name", ["R-thalidomide", "labelled chloroform", "sodium acetate"])
def test_an_older_file_is_drawn_from_its_smiles(name):
    assert read_back(as_in_an_older_file(AWKWARD[name])) == Chem.CanonSmiles(AWKWARD[name])


def test_an_older_file_is_drawn_from_its_features_if_the_smiles_is_of_no_use(monkeypatch):
    reordered = replace(as_in_an_older_file("[NH3+]CC(=O)[O-]"), smiles=("[O-]C(=O)C[NH3+]",))
    assert read_back(reordered) == Chem.CanonSmiles("[NH3+]CC(=O)[O-]")
    phenoxide = as_in_an_older_file("[O-]c1ccccc1")
    without_rdkit(monkeypatch)
    assert labels_of(phenoxide) == {0: "O^−"}
    assert formula_of(phenoxide).strokes[:, 5].sum() == 6  # the ring's dashed lines


@pytest.mark.parametrize(
    ("name", "expected"),
    [("format-2-set", ["C=O", "CCO"]), ("format-2-kekule", ["Oc1ccccc1", "CCO"])],
)
def test_the_molecules_of_format_2(name, expected):
    path = ROOT / "tests" / "fixtures" / f"{name}.gatviz"
    graph = saved_from_bytes(path.read_bytes(), path.name).graph
    drawn = [read_back(graph.subset(np.array([at]))) for at in range(graph.num_graphs)]
    assert drawn[:2] == expected


def test_an_older_file_of_kekule_bonds_gets_its_charges_from_them():
    nitromethane = molecule("C[N+](=O)[O-]", lists_hydrogens=True)
    older = replace(nitromethane, atom_marks=None, smiles=(), atom_encoding=KEKULE)
    assert read_back(older) == "C[N+](=O)[O-]"
