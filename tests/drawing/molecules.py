"""Molecules that are easily drawn wrongly."""

import numpy as np

from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph_building import build_graph
from gatviz.readers.molecules.chemistry import describe, parse, with_hydrogens
from gatviz.readers.molecules.encoding import combine

AWKWARD = {
    "sodium acetate": "CC(=O)[O-].[Na+]",
    "acetic acid": "CC(=O)O",
    "R-thalidomide": "O=C1CC[C@@H](N2C(=O)c3ccccc3C2=O)C(=O)N1",
    "S-thalidomide": "O=C1CC[C@H](N2C(=O)c3ccccc3C2=O)C(=O)N1",
    "alanine zwitterion": "C[C@H]([NH3+])C(=O)[O-]",
    "fumaric acid": "OC(=O)/C=C/C(=O)O",
    "maleic acid": "OC(=O)/C=C\\C(=O)O",
    "glucose": "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O",
    "labelled chloroform": "[2H][13C](Cl)(Cl)Cl",
    "nitrophenol": "Oc1ccc(cc1)[N+](=O)[O-]",
    "caffeine": "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "tryptophan": "N[C@@H](Cc1c[nH]c2ccccc12)C(=O)O",
    "testosterone": "C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O",
    "penicillin G potassium": "CC1(C)S[C@@H]2[C@H](NC(=O)Cc3ccccc3)C(=O)N2[C@H]1C(=O)[O-].[K+]",
    "calcium chloride hydrate": "[Cl-].[Ca+2].[Cl-].O",
    "metformin hydrochloride": "CN(C)C(=N)NC(=N)N.Cl",
    "ammonium sulfate": "[NH4+].[O-]S(=O)(=O)[O-].[NH4+]",
    "fluorodeoxyglucose": "O=C[C@H]([18F])[C@@H](O)[C@H](O)[C@H](O)CO",
    "allene nitrile": "C=C=CCC#N",
    "morphine": "CN1CC[C@]23c4c5ccc(O)c4O[C@H]2[C@@H](O)C=C[C@H]3[C@H]1C5",
    "methane": "C",
    "TEMPO": "CC1(C)CCCC(C)(C)N1[O]",
    "esomeprazole": "COc1ccc2[nH]c([S@@](=O)Cc3ncc(C)c(OC)c3C)nc2c1",
    "retinal": "CC1=C(/C=C/C(C)=C/C=C\\C(C)=C\\C=O)C(C)(C)CCC1",
}


def molecule(smiles, lists_hydrogens=False):
    mol = with_hydrogens(parse(smiles)) if lists_hydrogens else parse(smiles)
    raw = combine("molecule", [describe(mol, smiles)])
    targets = {"labels": [0], "class_names": ["any"], "split": [0]}
    parts = {"features": raw.features, "members": raw.members, "graph_names": (smiles,)}
    return build_graph(raw.name, raw.ids, raw.edges, **targets, **parts, **raw.ready)


def attention_on(graph):
    """One head, which gives each sender a share in proportion to its number, from 1."""
    senders, receivers = graph.looped_edges
    alpha = (senders + 1) / np.bincount(receivers, senders + 1)[receivers]
    layer = LayerAttention(graph.num_nodes, senders, receivers, alpha[:, None].astype(np.float32))
    return Attention(graph, (layer,))
