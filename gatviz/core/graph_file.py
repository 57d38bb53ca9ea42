"""A graph inside an archive."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from gatviz.core.archive import Archive, check_indices, expect, pack
from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import (
    ATOM_MARKS,
    BOND_MARKS,
    BONDS,
    HEAVY_ATOMS,
    KEKULE,
    SPLIT_KINDS,
    SPLITS,
    UNLABELLED,
)
from gatviz.core.limits import check_limit
from gatviz.core.task import TASKS, task_of
from gatviz.messages.notes import Note
from gatviz.messages.stored import from_json, to_json

_TEXTS = ("name", "task", "split_kind", "atom_encoding")
_TEXT_LISTS = (
    "ids", "names", "class_names", "feature_names", "right_edge_names", "target_names",
    "edge_feature_names", "graph_names", "kind_names", "smiles", "right_node_names",
)  # fmt: skip
# Format 1 kept only the text of a note. These are the ones that code looks for.
_FORMAT_1_NOTES = {
    "Made a seeded, stratified": "made_split",
    "The file does not say whether": "both_ways",
}
_ARRAYS = (
    "senders", "receivers", "labels", "split", "positions", "edge_weights", "right_edges",
    "values", "edge_features", "kinds", "bonds", "right_nodes", "feature_scaling",
    "edge_scaling", "listed_edges", "atom_marks", "bond_marks",
)  # fmt: skip
_PUBLISHED_SPLITS = ("cora", "citeseer", "wisconsin", "minesweeper", "tolokers")
_FIXED_SPLITS = (None, "five-nodes", "dictionary-lookup")
_LARGEST_ATOM_MARK = 65_535  # RDKit's limit for an isotope
_CSR_PARTS = ("data", "indices", "indptr")


def pack_with_graph(
    graph: Graph, manifest: Mapping[str, Any], arrays: Mapping[str, Array | None]
) -> bytes:
    described = {
        "directed": graph.directed,
        "predicts_graphs": graph.predicts_graphs,
        "is_text": graph.is_text,
        "catalogue_name": graph.catalogue_name,
        "num_features": graph.num_features,
        "notes": stored_notes(graph.notes),
        "options": dict(graph.options),
        **{field: getattr(graph, field) for field in (*_TEXTS, *_TEXT_LISTS)},
    }
    stored = {f"graph/{field}": getattr(graph, field) for field in _ARRAYS}
    if graph.is_set:
        stored["graph/members"] = graph.members
    if sparse.issparse(graph.features):
        stored |= {f"graph/features_{part}": getattr(graph.features, part) for part in _CSR_PARTS}
    else:
        stored["graph/features"] = graph.features
    return pack({**manifest, "graph": described}, {**stored, **arrays})


def stored_notes(notes: Sequence[Note]) -> list[dict[str, Any]]:
    return [{"id": note.id, "arguments": to_json(note.arguments), "text": note} for note in notes]


def note_from(stored: str | dict[str, Any]) -> Note:
    """A note keeps its text if its id or arguments have since changed."""
    if isinstance(stored, str):
        known = (Note(id) for start, id in _FORMAT_1_NOTES.items() if stored.startswith(start))
        return next(known, Note("text", text=stored))
    try:
        return Note(stored["id"], **from_json(stored["arguments"]))
    except (KeyError, ValueError):
        return Note("text", text=stored["text"])


def graph_from(archive: Archive) -> Graph:
    described = archive.manifest["graph"]
    arrays = archive.under("graph/")
    if archive.manifest["format_version"] < 3:
        described = described | _added_in_format_3(described)
    size = len(described["ids"])
    width = int(described["num_features"])
    check_limit("nodes", size, archive.name)
    check_limit("features", width, archive.name)
    check_limit("classes", len(described["class_names"]), archive.name)
    features: Any = arrays.get("features")
    if features is None:
        parts = tuple(arrays[f"features_{part}"] for part in _CSR_PARTS)
        features = sparse.csr_array(parts, shape=(size, width))
        features.check_format(full_check=True)
    fields: dict[str, Any] = {field: arrays.get(field) for field in _ARRAYS}
    fields |= {field: tuple(map(str, described.get(field, ()))) for field in _TEXT_LISTS}
    fields |= {field: str(described[field]) for field in _TEXTS if field in described}
    graph = Graph(
        directed=bool(described["directed"]),
        catalogue_name=described["catalogue_name"] and str(described["catalogue_name"]),
        members=arrays.get("members", np.zeros(size, np.int64)),
        predicts_graphs=bool(described.get("predicts_graphs", "members" in arrays)),
        is_text=bool(described.get("is_text")),
        features=features,
        notes=tuple(map(note_from, described["notes"])),
        options=tuple(described["options"].items()),
        **fields,
    )
    _check_graph(graph)
    return graph


def _added_in_format_3(described: dict[str, Any]) -> dict[str, Any]:
    """What an older file says only through its notes and names."""
    notes = {
        note_from(note).id if isinstance(note, str) else note["id"] for note in described["notes"]
    }
    if "scaffold_split" in notes:
        split_kind = "scaffold"
    elif described["catalogue_name"] in _PUBLISHED_SPLITS:
        split_kind = "published"
    elif notes & {"made_split", "random_split"} or described["catalogue_name"] not in _FIXED_SPLITS:
        split_kind = "random"
    else:
        split_kind = "given"
    features = described.get("feature_names", ())
    atom_encoding = ""
    if "single bonds" in features:
        atom_encoding = HEAVY_ATOMS if "hydrogens" in features else KEKULE
    right_node_name = described.get("right_node_name")
    return {
        "split_kind": split_kind,
        "atom_encoding": atom_encoding,
        "right_node_names": [right_node_name] if right_node_name else [],
        "options": {"split": split_kind} if atom_encoding and described["catalogue_name"] else {},
    }


def _check_graph(graph: Graph) -> None:
    """A file can come from anyone, so nothing later may fail on an index or a shape of it."""
    _check_nodes(graph)
    _check_edge_parts(graph)
    _check_molecules(graph)
    _check_members(graph)
    _check_targets(graph)
    expect(all(isinstance(value, int | float | str) for _, value in graph.options), "an option")


def _check_nodes(graph: Graph) -> None:
    size = graph.num_nodes
    expect(len(graph.names) == len(graph.index_of) == size > 0, "the list of nodes")
    expect(len(graph.feature_names) in (0, graph.num_features), "the list of features")
    expect(graph.features.shape[0] == size and graph.features.dtype == np.float32, "a feature")
    if graph.feature_scaling is not None:
        expect(graph.feature_scaling.shape == (graph.num_features, 2), "a feature")
    expect(not graph.is_text or (graph.is_set and graph.kinds is not None), "a node's kind")
    if graph.kinds is not None:
        check_indices(graph.kinds, size, 0, len(graph.kind_names), "a node's kind")
    if graph.right_nodes is not None:
        check_indices(graph.right_nodes, size, 0, len(graph.right_node_names) + 1, "a right node")
    if graph.positions is not None:
        expect(graph.positions.shape == (size, 2), "a position")
        expect(np.isfinite(graph.positions).all(), "a position")


def _check_edge_parts(graph: Graph) -> None:
    edges = len(graph.senders)
    check_edges(graph.senders, graph.receivers, graph.num_nodes)
    keys = graph.receivers * graph.num_nodes + graph.senders
    expect((np.diff(keys) > 0).all() and (graph.senders != graph.receivers).all(), "the edge list")
    if graph.num_edge_features or graph.edge_features is not None:
        features = np.asarray(graph.edge_features)
        expect(features.shape == (edges, graph.num_edge_features), "an edge feature")
        expect(features.dtype == np.float32 and np.isfinite(features).all(), "an edge feature")
    if graph.edge_scaling is not None:
        expect(graph.edge_scaling.shape == (graph.num_edge_features, 2), "an edge feature")
    if graph.edge_weights is not None:
        expect(graph.edge_weights.shape == (edges,), "an edge weight")
    if graph.listed_edges is not None:
        check_indices(graph.listed_edges, edges, 0, 2, "an edge")
    if graph.right_edges is not None:
        check_indices(graph.right_edges, edges, -1, len(graph.right_edge_names), "a right edge")


def _check_molecules(graph: Graph) -> None:
    edges = len(graph.senders)
    if graph.bonds is not None:
        check_indices(graph.bonds, edges, 0, len(BONDS), "a bond")
        expect(graph.kinds is not None, "a node's kind")
        expect(graph.positions is not None, "a position")
    if graph.bond_marks is not None:
        check_indices(graph.bond_marks, edges, 0, len(BOND_MARKS), "a bond")
    if graph.atom_marks is not None:
        expect(graph.atom_marks.shape == (graph.num_nodes, len(ATOM_MARKS)), "a node's kind")
        for name, column in zip(ATOM_MARKS, graph.atom_marks.T, strict=True):
            least = -_LARGEST_ATOM_MARK if name == "charge" else 0
            check_indices(column, graph.num_nodes, least, _LARGEST_ATOM_MARK + 1, "a node's kind")


def _check_targets(graph: Graph) -> None:
    examples = graph.num_graphs if graph.predicts_graphs else graph.num_nodes
    check_indices(graph.labels, examples, UNLABELLED, graph.num_classes, "a label")
    check_indices(graph.split, examples, 0, len(SPLITS), "the split")
    expect(graph.split_kind in SPLIT_KINDS, "the split")
    expect(graph.task in TASKS and (graph.values is None) == (graph.task == "classes"), "the task")
    if graph.values is not None:
        expect(graph.values.shape == (examples, task_of(graph).width), "a target")
        expect(graph.values.shape[1] == len(graph.target_names), "a target")
    expect(len(graph.smiles) in (0, graph.num_graphs), "the list of SMILES")


def _check_members(graph: Graph) -> None:
    members = graph.members
    check_indices(members, graph.num_nodes, 0, len(graph.graph_names) or 1, "a graph number")
    names = graph.num_graphs if graph.is_set or graph.predicts_graphs else 0
    expect(len(graph.graph_names) == names, "a graph number")
    has_no_empty_graph = np.diff(graph.starts).all()
    expect((np.diff(members) >= 0).all() and has_no_empty_graph, "the order of the graphs")
    expect((members[graph.senders] == members[graph.receivers]).all(), "an edge between graphs")


def check_edges(senders: Array, receivers: Array, size: int) -> None:
    for ends in (senders, receivers):
        check_indices(ends, len(senders), 0, size, "an edge")
    expect(senders.dtype == receivers.dtype == np.int64, "the type of the edges")
    expect((np.diff(receivers) >= 0).all(), "the order of the edges")
