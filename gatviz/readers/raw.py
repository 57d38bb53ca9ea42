"""What every reader produces, and what the user may choose about its meaning."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array, Features
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Notes
from gatviz.messages.quoting import some
from gatviz.readers.spelling import match_ids

NONE = "none"


@dataclass(frozen=True)
class Choices:
    """Columns by name, in any letter case. None lets gatviz decide; docs/graphs.md says how."""

    label: Sequence[str] | str | None = None  # or "communities"
    task: str | None = None
    smiles: str | None = None
    sender: str | None = None
    receiver: str | None = None
    id: str | None = None
    name: str | None = None  # or "none"
    features: Sequence[str] | str | None = None  # or "identity" or "structural"
    split: str | None = None  # or "random" or "scaffold"
    weight: str | None = None  # or "none"
    edge_features: Sequence[str] | str | None = None  # or "none"
    directed: bool | None = None
    header: bool | None = None
    encoding: str | None = None


@dataclass
class RawGraph:
    """Nodes and edges as a file gives them, before any column has a meaning."""

    name: str
    ids: list[str]
    edges: Array  # [edge, (sender, receiver)] as positions in `ids`
    directed: bool | None = None  # None if the file does not say
    two_way: Array | None = None  # the undirected edges of a mixed graph
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)  # text or numbers, a row per id
    node_file: str | None = None  # where `nodes` came from, if that is a second file
    edge_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    features: Features | None = None  # a ready matrix, used as it is
    class_names: Sequence[str] | None = None  # for a column "class" that holds their positions
    target_columns: list[str] = field(default_factory=list)  # those that are known to be targets
    type_columns: list[str] = field(default_factory=list)  # and categories, however many they are
    members: Array | None = None  # in a set, each node's graph; ids are then those within it
    graph_table: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each graph
    ready: dict[str, Any] = field(default_factory=dict)  # fields of the Graph that need no reading
    notes: Notes = field(default_factory=Notes)
    made: dict[str, Any] = field(default_factory=dict)  # the Choices that reading has settled
    offered: dict[str, list[str]] = field(default_factory=dict)  # and their alternatives


def as_text(value: object) -> str:
    """A cell or an id as text. A whole number has no ".0", whatever type it came in."""
    if value is None or (isinstance(value, float | np.floating) and np.isnan(value)):
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).encode("utf-8", "replace").decode()  # JSON can hold half a surrogate pair


def link(name: str, ids: list[str], senders: Any, receivers: Any, **rest: Any) -> RawGraph:
    """Join edges to nodes by id. An id that only the edges name becomes a node as well."""
    check_limit("edges", len(senders), name)
    known = pd.Index(ids, dtype="str")
    if known.has_duplicates:
        raise GatvizError(
            "{file} lists the node id {items} more than once.",
            file=name,
            items=some(known[known.duplicated()].unique()),
        )
    ends = pd.concat([pd.Series(side, dtype="str") for side in (senders, receivers)])
    codes, named = pd.factorize(ends.take(np.arange(len(ends)).reshape(2, -1).T.ravel()))
    check_limit("nodes", len(named), name)
    position, new = match_ids(known, named, notes := Notes())
    check_limit("nodes", len(ids) + len(new), name)
    notes.add("unknown_nodes", new if ids else ())
    return RawGraph(name, ids + new, position[codes].reshape(-1, 2), notes=notes, **rest)


def from_records(
    name: str,
    nodes: Iterable[tuple[object, Mapping[Any, Any]]],
    edges: Iterable[tuple[object, object, Mapping[Any, Any]]],
    **rest: Any,
) -> RawGraph:
    """Nodes and edges that each carry a dictionary of attributes."""
    nodes, edges = list(nodes), list(edges)
    check_limit("nodes", len(nodes), name)
    ends = ([as_text(edge[side]) for edge in edges] for side in (0, 1))
    raw = link(name, [as_text(node) for node, _ in nodes], *ends, **rest)
    if "" in raw.ids:
        raise GatvizError("{file} has a node or an edge end with no id.", file=name)
    raw.nodes = _attribute_table(name, [attributes for _, attributes in nodes])
    raw.edge_columns = _attribute_table(name, [edge[2] for edge in edges])
    return raw


def _attribute_table(name: str, records: list[Mapping[Any, Any]]) -> pd.DataFrame:
    rows = [_flatten(record) for record in records]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    check_limit("features", len(columns), name)
    check_limit("feature values", len(columns) * len(rows), name)
    return pd.DataFrame({key: [row.get(key, "") for row in rows] for key in columns}, dtype="str")


def _flatten(record: Mapping[Any, Any]) -> dict[str, str]:
    """Positions become x and y, and a vector becomes one column for each entry."""
    flat: dict[str, str] = {}
    for key, value in record.items():
        value = value.tolist() if hasattr(value, "tolist") else value
        if key in ("viz", "graphics", "position") and isinstance(value, Mapping):
            place = value.get("position", value)
            flat |= {axis: as_text(place[axis]) for axis in "xy" if axis in place}
        elif isinstance(value, list | tuple) and all(isinstance(v, int | float) for v in value):
            is_place = key in ("pos", "position")
            names = "xy" if is_place else (f"{key}[{at}]" for at in range(len(value)))
            flat |= dict(zip(names, map(as_text, value), strict=False))
        else:
            flat[as_text(key)] = as_text(value)
    return flat


def numbered(name: str, size: int, edges: Array, first_id: int = 0, **rest: Any) -> RawGraph:
    """Nodes that have only their row numbers as ids."""
    check_limit("nodes", size, name)
    if edges.dtype.kind not in "iu" or edges.ndim != 2 or edges.shape[1] != 2:
        raise GatvizError("{file}: its edges must be pairs of whole node numbers.", file=name)
    if len(edges) and not 0 <= edges.min() <= edges.max() < size:
        raise GatvizError(
            "{file}: an edge names node {node}, but there are {count:,} nodes.",
            file=name,
            node=edges[(edges < 0) | (edges >= size)][0],
            count=size,
        )
    ids = [str(first_id + at) for at in range(size)]
    return RawGraph(name, ids, edges.astype(np.int64), **rest)


def check_nesting(text: str, name: str) -> None:
    """Of JSON's and GML's brackets."""
    brackets = re.sub(r'"(?:[^"\\]++|\\.)*+"|[^"\[\]{}]+|"', "", text).encode()
    depths = np.where(np.isin(np.frombuffer(brackets, np.uint8), list(b"[{")), 1, -1).cumsum()
    check_limit("levels of nesting", int(depths.max(initial=0)), name)


def is_one_way(edges: Array, size: int) -> bool:
    """Whether some edge lacks its reverse."""
    senders, receivers = edges.T.astype(np.int64)
    return not np.isin(senders * size + receivers, receivers * size + senders).all()
