"""A `Graph` from raw lists of nodes and edges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gatviz.core.arrays import Array, Features, compact
from gatviz.core.edge_merging import merge_edges
from gatviz.core.graph import Graph
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Note

# What repeated edges have in common is the mean of these amounts, and the highest of these codes.
_EDGE_AMOUNTS = {"edge_weights": float, "edge_features": np.float32}
_EDGE_CODES = ("right_edges", "bonds", "bond_marks")


def build_graph(
    name: str,
    ids: Sequence[str],
    edges: ArrayLike,
    *,
    features: Features,
    labels: ArrayLike,
    class_names: Sequence[str],
    split: ArrayLike,
    directed: bool = False,
    names: Sequence[str] | None = None,
    notes: Sequence[Note] = (),
    **details: Any,
) -> Graph:
    """Make a Graph from raw (sender, receiver) pairs, noting whatever had to change."""
    pairs = np.asarray(edges, dtype=np.int64).reshape(-1, 2)
    size = len(ids)
    members = details.pop("members", None)  # given for a set
    details.setdefault("predicts_graphs", members is not None)
    check_limit("graphs", len(details.get("graph_names", ())), name)
    check_limit("nodes", size, name)
    check_limit("edges", len(pairs), name)
    check_limit("features", features.shape[1], name)
    check_limit("classes", len(class_names), name)
    merged = merge_edges(pairs, size, directed)
    amounts = [field for field in _EDGE_AMOUNTS if details.get(field) is not None]
    for field in amounts:
        details[field] = merged.mean(np.asarray(details[field], _EDGE_AMOUNTS[field]))
    for field in _EDGE_CODES:
        if details.get(field) is not None:
            details[field] = merged.highest(np.asarray(details[field], np.int8))
    if any(note.id == "both_ways" for note in notes):
        details["listed_edges"] = merged.is_listed.astype(np.int8)
    ends = np.concatenate([merged.senders, merged.receivers])
    counts = {
        "merged_edges": merged.repeats,
        "merged_reverses": merged.reverses,
        "self_loops": len(pairs) - len(merged.rows),
        "isolated": int((np.bincount(ends, minlength=size) == 0).sum()),
    }
    edge_notes = [Note(id, count=count) for id, count in counts.items() if count]
    if amounts and (merged.repeats or merged.reverses):
        edge_notes.append(Note("merged_values"))
    return Graph(
        name=name,
        ids=numbered_ids(ids, members),
        members=np.zeros(size, np.int64) if members is None else members,
        names=tuple(ids if names is None else names),
        senders=merged.senders,
        receivers=merged.receivers,
        directed=directed,
        features=compact(features),
        labels=np.asarray(labels, dtype=np.int64),
        class_names=tuple(class_names),
        split=np.asarray(split, np.int8),
        notes=(*notes, *edge_notes),
        **details,
    )


def numbered_ids(ids: Sequence[str], members: Array | None) -> tuple[str, ...]:
    if members is None or not members.any():
        return tuple(ids)
    return tuple(f"{number}/{node}" for number, node in zip(members.tolist(), ids, strict=True))
