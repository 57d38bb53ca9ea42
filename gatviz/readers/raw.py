"""What every reader produces, and what the user may choose about its meaning."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array, Features
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Notes
from gatviz.messages.quoting import some
from gatviz.readers.spelling import match_ids

NONE = "none"
Texts: TypeAlias = Sequence[str] | pd.Series | Array
Attributes = Mapping[Any, object]  # in networkx, a key too can be anything
_ALL_BUT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^"\[\]{}]+|"')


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
    if value is None:
        return ""
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return ""
        if float(value).is_integer():
            return str(int(value))
    return str(value).encode("utf-8", "replace").decode()  # JSON can hold half a surrogate pair


def link(name: str, ids: list[str], senders: Texts, receivers: Texts) -> RawGraph:
    """Join edges to nodes by id. An id that only the edges name becomes a node as well."""
    count = len(senders)
    check_limit("edges", count, name)
    known = pd.Index(ids, dtype="str")
    if known.has_duplicates:
        raise GatvizError(
            "{file} lists the node id {items} more than once.",
            file=name,
            items=some(known[known.duplicated()].unique()),
        )
    ends = pd.concat([pd.Series(senders, dtype="str"), pd.Series(receivers, dtype="str")])
    # Sender, receiver, sender and so on, so that new nodes come in the order of the file.
    edge_by_edge = np.arange(2 * count).reshape(2, count).T.ravel()
    codes, named = pd.factorize(ends.take(edge_by_edge))
    check_limit("nodes", len(named), name)
    notes = Notes()
    position, new = match_ids(known, named, notes)
    check_limit("nodes", len(ids) + len(new), name)
    if ids:
        notes.add("unknown_nodes", new)
    return RawGraph(name, ids + new, position[codes].reshape(count, 2), notes=notes)


def from_records(
    name: str,
    nodes: Iterable[tuple[object, Attributes]],
    edges: Iterable[tuple[object, object, Attributes]],
    directed: bool | None = None,
    two_way: Array | None = None,
) -> RawGraph:
    """Nodes as (id, attributes) and edges as (sender, receiver, attributes), as in networkx."""
    nodes = list(nodes)
    edges = list(edges)
    check_limit("nodes", len(nodes), name)
    ids = [as_text(node) for node, _ in nodes]
    senders = [as_text(sender) for sender, _, _ in edges]
    receivers = [as_text(receiver) for _, receiver, _ in edges]
    raw = link(name, ids, senders, receivers)
    if "" in raw.ids:
        raise GatvizError("{file} has a node or an edge end with no id.", file=name)
    raw.directed = directed
    raw.two_way = two_way
    raw.nodes = _attribute_table(name, [attributes for _, attributes in nodes])
    raw.edge_columns = _attribute_table(name, [attributes for _, _, attributes in edges])
    return raw


def _attribute_table(name: str, records: list[Attributes]) -> pd.DataFrame:
    rows = [_flatten(record) for record in records]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    check_limit("features", len(columns), name)
    check_limit("feature values", len(columns) * len(rows), name)
    return pd.DataFrame({key: [row.get(key, "") for row in rows] for key in columns}, dtype="str")


_HOLDS_A_POSITION = ("viz", "graphics", "position")  # in GEXF, GML and Cytoscape


def _flatten(record: Attributes) -> dict[str, str]:
    """Positions become x and y, and a vector becomes one column for each entry."""
    flat: dict[str, str] = {}
    for key, value in record.items():
        if hasattr(value, "tolist"):  # an array or a tensor
            value = value.tolist()
        if key in _HOLDS_A_POSITION and isinstance(value, Mapping):
            place = value.get("position", value)  # GEXF's lies one level further in
            flat |= {axis: as_text(place[axis]) for axis in "xy" if axis in place}
        elif isinstance(value, list | tuple) and all(isinstance(v, int | float) for v in value):
            if key in ("pos", "position"):
                flat |= {axis: as_text(entry) for axis, entry in zip("xy", value, strict=False)}
            else:
                flat |= {f"{key}[{at}]": as_text(entry) for at, entry in enumerate(value)}
        else:
            flat[as_text(key)] = as_text(value)
    return flat


def numbered(
    name: str, size: int, edges: Array, first_id: int = 0, features: Features | None = None
) -> RawGraph:
    """Nodes that have only their row numbers as ids."""
    check_limit("nodes", size, name)
    if edges.dtype.kind not in "iu" or edges.ndim != 2 or edges.shape[1] != 2:
        raise GatvizError("{file}: its edges must be pairs of whole node numbers.", file=name)
    outside = edges[(edges < 0) | (edges >= size)]
    if len(outside):
        raise GatvizError(
            "{file}: an edge names node {node}, but there are {count:,} nodes.",
            file=name,
            node=outside[0],
            count=size,
        )
    ids = [str(first_id + at) for at in range(size)]
    return RawGraph(name, ids, edges.astype(np.int64), features=features)


def check_square(shape: tuple[int, ...], name: str) -> None:
    check_limit("nodes", max(shape), name)
    if shape[0] != shape[1]:
        raise GatvizError(
            "{file}: an adjacency matrix must be square, but this is {rows:,} × {columns:,}.",
            file=name,
            rows=shape[0],
            columns=shape[1],
        )


def check_nesting(text: str, name: str) -> None:
    """Of JSON's and GML's brackets, outside quotes."""
    brackets = np.frombuffer(_ALL_BUT_BRACKETS.sub("", text).encode(), np.uint8)
    is_opening = np.isin(brackets, list(b"[{"))
    depths = np.where(is_opening, 1, -1).cumsum()
    check_limit("levels of nesting", int(depths.max(initial=0)), name)


def is_one_way(edges: Array, size: int) -> bool:
    """Whether some edge lacks its reverse."""
    senders, receivers = edges.T.astype(np.int64)
    return not np.isin(senders * size + receivers, receivers * size + senders).all()
