"""Sets of graphs that are not molecule files: the TU format, and graphs in memory."""

import contextlib
import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages import Message
from gatviz.readers.networks.objects import label_table, read_networkx, read_pyg_parts, to_numpy
from gatviz.readers.raw import RawGraph, as_text, is_one_way, numbered

TU_FILE = re.compile(
    r"(?:.*/)?([^/.][^/]*)_(A|graph_indicator|(?:graph|node|edge)_(?:labels|attributes)|edge_gt)\.txt",
    re.IGNORECASE,
)


def tu_parts(files: Sequence[tuple[str, bytes]], name: str) -> dict[str, Array]:
    """Each of a TU dataset's files as a matrix, by the end of its name."""
    found = [(match, data) for file, data in files if (match := TU_FILE.fullmatch(file))]
    if len(prefixes := {match[1] for match, _ in found}) > 1:
        raise GatvizError(
            "Give one dataset: {file} holds several TU datasets: {items}.",
            file=name,
            items=", ".join(sorted(prefixes)),
        )
    parts = {}
    for match, data in found:
        check_limit("edges", data.count(b"\n"), match[0])
        parts[match[2].casefold()] = _tu_matrix(data.replace(b",", b" "), match[0], name)
    if not {"a", "graph_indicator"} <= set(parts):
        raise GatvizError(
            "{file} is no TU dataset, which has NAME_A.txt and NAME_graph_indicator.txt.", file=name
        )
    counts = {"edge": len(parts["a"]), "node": len(parts["graph_indicator"])}
    counts["graph"] = len(np.unique(parts["graph_indicator"]))
    for part, rows in parts.items():
        if part != "graph_indicator" and len(rows) != counts.get(
            owner := part.split("_")[0], len(rows)
        ):
            raise GatvizError(
                "{file}: {part}.txt has {lines:,} lines for {count:,} {noun}s.",
                file=name,
                part=part,
                lines=len(rows),
                count=counts[owner],
                noun=Message(owner),
            )
    return parts


def _tu_matrix(data: bytes, file: str, name: str) -> Array:
    """Every line must have as many numbers as the first."""
    with contextlib.suppress(ValueError):
        table = pd.read_csv(io.BytesIO(data), sep=r"\s+", header=None, na_filter=False)
        if all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
            return table.to_numpy()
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


def read_tu(files: Sequence[tuple[str, bytes]], name: str) -> RawGraph:
    parts = tu_parts(files, name)
    members = np.unique(parts["graph_indicator"][:, 0], return_inverse=True)[1]
    raw = numbered(name, len(members), parts["a"] - 1)
    if (np.diff(members) < 0).any() or (members[raw.edges[:, 0]] != members[raw.edges[:, 1]]).any():
        raise GatvizError(
            "{file}: each graph's nodes must be listed together, with no edge between graphs.",
            file=name,
        )

    def table(owner: str) -> pd.DataFrame:
        labels, attributes = (
            pd.DataFrame(parts.get(f"{owner}_{kind}", [])) for kind in ("labels", "attributes")
        )
        # Labels are categories, however they are numbered.
        labels = labels if owner == "graph" else "type " + labels.astype("str")
        named = (
            each.set_axis(
                [f"{word} {at + 1}" if each.shape[1] > 1 else word for at in each], axis=1
            )
            for each, word in (
                (labels, "class" if owner == "graph" else "type"),
                (attributes, "attribute"),
            )
        )
        return pd.concat(named, axis=1)

    raw.ids = [str(at) for at in np.arange(len(members)) - np.searchsorted(members, members)]
    raw.members, raw.directed = members, is_one_way(raw.edges, len(members))
    raw.nodes, raw.edge_columns, raw.graph_table = table("node"), table("edge"), table("graph")
    raw.target_columns = list(raw.graph_table)
    raw.type_columns = [
        title
        for owner in (raw.nodes, raw.edge_columns)
        for title in owner
        if title.startswith("type") and owner[title].nunique() > 1
    ]
    return raw


def read_graph_list(graphs: Any) -> RawGraph:
    """A list of networkx graphs or of PyG Data, a PyG dataset, or a PyG Batch."""
    name = as_text(getattr(graphs, "name", "")) or "graphs"
    graphs = graphs.to_data_list() if hasattr(graphs, "to_data_list") else graphs
    check_limit("graphs", len(graphs), name)
    raws, rows = [], []
    for at, graph in enumerate(graphs):
        if hasattr(graph, "is_multigraph"):
            raws.append(read_networkx(graph))
            rows.append({as_text(key): as_text(value) for key, value in graph.graph.items()})
        elif hasattr(graph, "edge_index"):
            raws.append(read_pyg_parts(graph))
            rows.append({key: graph[key] for key in graph.keys() if isinstance(graph[key], str)})  # noqa: SIM118
        else:
            raise GatvizError(
                "Item {at} is a {kind}, not a networkx graph or a PyG Data.",
                at=at,
                kind=type(graph).__name__,
            )
        if not raws[-1].ids:
            raise GatvizError("Graph {at} has no nodes.", at=at)
    if not raws:
        raise GatvizError("The list has no graphs.")
    raw = _joined(name, raws)
    raw.graph_table = pd.DataFrame(rows, dtype="str").fillna("")
    if getattr(graphs[0], "y", None) is not None:
        targets = [np.ravel(to_numpy(graph.y)) for graph in graphs]
        if len({len(each) for each in targets}) > 1:
            raise GatvizError(
                "In a set, y must be each graph's target, but here its length varies. For targets"
                " on nodes, pass Batch.from_data_list(graphs)."
            )
        raw.graph_table = raw.graph_table.join(label_table(np.stack(targets), raw))
    return raw


def _joined(name: str, raws: list[RawGraph]) -> RawGraph:
    sizes = [len(raw.ids) for raw in raws]
    check_limit("nodes", sum(sizes), name)
    directed = any(raw.directed for raw in raws)
    if directed and not all(
        raw.directed or not is_one_way(raw.edges, len(raw.ids)) for raw in raws
    ):
        raise GatvizError("Some of these graphs are directed and some are not. Make them alike.")

    def stacked(parts: list[Any], what: str) -> Any:
        if (
            len(
                {
                    None if part is None else part.shape[1:]
                    for part in parts
                    if part is None or len(part)
                }
            )
            > 1
        ):
            raise GatvizError("The graphs' {what} differ in number.", what=what)
        return (
            None
            if parts[0] is None
            else np.concatenate([part for part in parts if len(part)] or parts)
        )

    def table(parts: list[pd.DataFrame], lengths: list[int]) -> pd.DataFrame:
        if not any(len(part.columns) for part in parts):
            return pd.DataFrame()
        whole = (part.reindex(range(length)) for part, length in zip(parts, lengths, strict=True))
        return pd.concat(whole, ignore_index=True).map(as_text).astype("str")

    starts = np.cumsum(sizes) - sizes
    joined = RawGraph(
        name,
        [node for raw in raws for node in raw.ids],
        np.vstack([raw.edges + start for raw, start in zip(raws, starts, strict=True)]),
        directed,
        nodes=table([raw.nodes for raw in raws], sizes),
        edge_columns=table([raw.edge_columns for raw in raws], [len(raw.edges) for raw in raws]),
        features=stacked([raw.features for raw in raws], "node features"),
        members=np.repeat(np.arange(len(raws)), sizes),
    )
    joined.notes += raws[0].notes
    if (
        edge_features := stacked([raw.ready.get("edge_features") for raw in raws], "edge features")
    ) is not None:
        names = max((raw.ready["edge_feature_names"] for raw in raws), key=len)
        joined.ready = {"edge_features": edge_features, "edge_feature_names": names}
    return joined
