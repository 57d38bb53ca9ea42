"""The TU format for a set of graphs: text files of numbers, such as MUTAG_A.txt."""

import contextlib
import io
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages import Message
from gatviz.readers.raw import RawGraph, is_one_way, numbered

TU_FILE = re.compile(
    r"(?:.*/)?(?P<dataset>[^/.][^/]*)_"
    r"(?P<part>A|graph_indicator|(?:graph|node|edge)_(?:labels|attributes)|edge_gt)\.txt",
    re.IGNORECASE,
)


def read_tu(files: Sequence[tuple[str, bytes]], name: str) -> RawGraph:
    parts = tu_parts(files, name)
    _, members = np.unique(parts["graph_indicator"][:, 0], return_inverse=True)
    raw = numbered(name, len(members), parts["a"] - 1)
    senders, receivers = raw.edges.T
    if (np.diff(members) < 0).any() or (members[senders] != members[receivers]).any():
        raise GatvizError(
            "{file}: each graph's nodes must be listed together, with no edge between graphs.",
            file=name,
        )
    first_of_own_graph = np.searchsorted(members, members)
    raw.ids = [str(at) for at in np.arange(len(members)) - first_of_own_graph]
    raw.members = members
    raw.directed = is_one_way(raw.edges, len(members))
    raw.nodes = _table(parts, "node")
    raw.edge_columns = _table(parts, "edge")
    raw.graph_table = _table(parts, "graph")
    raw.target_columns = list(raw.graph_table)
    if not raw.target_columns:  # the nodes' labels are then the only targets that there are
        raw.target_columns = [title for title in raw.nodes if title.startswith("type")]
    raw.type_columns = _varying_types(raw.nodes) + _varying_types(raw.edge_columns)
    return raw


def _table(parts: dict[str, Array], owner: str) -> pd.DataFrame:
    """The labels and attributes of each node, edge or graph."""
    labels = pd.DataFrame(parts.get(f"{owner}_labels", []))
    attributes = pd.DataFrame(parts.get(f"{owner}_attributes", []))
    if owner == "graph":
        labels = _titled(labels, "class")
    else:  # as words, since they are categories however they are numbered
        labels = _titled("type " + labels.astype("str"), "type")
    return pd.concat([labels, _titled(attributes, "attribute")], axis=1)


def _titled(table: pd.DataFrame, word: str) -> pd.DataFrame:
    if len(table.columns) == 1:
        return table.set_axis([word], axis=1)
    return table.set_axis([f"{word} {at + 1}" for at in table], axis=1)


def _varying_types(table: pd.DataFrame) -> list[str]:
    return [title for title in table if title.startswith("type") and table[title].nunique() > 1]


def tu_parts(files: Sequence[tuple[str, bytes]], name: str) -> dict[str, Array]:
    """Each of a TU dataset's files as a matrix, by the end of its name."""
    matches = [(TU_FILE.fullmatch(file), data) for file, data in files]
    found = [(match, data) for match, data in matches if match]
    datasets = {match["dataset"] for match, _ in found}
    if len(datasets) > 1:
        raise GatvizError(
            "Give one dataset: {file} holds several TU datasets: {items}.",
            file=name,
            items=", ".join(sorted(datasets)),
        )
    parts = {}
    for match, data in found:
        file = match.string
        check_limit("edges", data.count(b"\n"), file)
        parts[match["part"].casefold()] = _matrix(data.replace(b",", b" "), file, name)
    if "a" not in parts or "graph_indicator" not in parts:
        raise GatvizError(
            "{file} is no TU dataset, which has NAME_A.txt and NAME_graph_indicator.txt.", file=name
        )
    _check_line_counts(parts, name)
    return parts


def _check_line_counts(parts: dict[str, Array], name: str) -> None:
    counts = {
        "edge": len(parts["a"]),
        "node": len(parts["graph_indicator"]),
        "graph": len(np.unique(parts["graph_indicator"])),
    }
    for part, rows in parts.items():
        if part in ("a", "graph_indicator"):
            continue
        owner = part.split("_")[0]
        if len(rows) != counts[owner]:
            raise GatvizError(
                "{file}: {part}.txt has {lines:,} lines for {count:,} {noun}s.",
                file=name,
                part=part,
                lines=len(rows),
                count=counts[owner],
                noun=Message(owner),
            )


def _matrix(data: bytes, file: str, name: str) -> Array:
    """Every line must have as many numbers as the first."""
    with contextlib.suppress(ValueError):
        table = pd.read_csv(io.BytesIO(data), sep=r"\s+", header=None, na_filter=False)
        if all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
            return table.to_numpy()
    # Line by line is slower, but finds the line that is wrong.
    rows = {at: line.split() for at, line in enumerate(data.splitlines(), 1) if line.strip()}
    width = len(next(iter(rows.values()), ()))
    matrix = []
    for line, cells in rows.items():
        try:
            matrix.append(np.array(cells, float).reshape(width))
        except ValueError:
            raise GatvizError(
                "{file}: {part}, line {line}: every line needs {count:number|numbers}, as the"
                " first has.",
                file=name,
                part=file,
                line=line,
                count=width,
            ) from None
    return np.array(matrix).reshape(len(rows), width)
