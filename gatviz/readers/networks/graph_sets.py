"""Sets of graphs that are already in memory."""

from typing import Any

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.readers.networks.objects import (
    MASKS,
    label_columns,
    label_table,
    read_networkx,
    read_pyg_parts,
    to_numpy,
)
from gatviz.readers.raw import RawGraph, as_text, is_one_way


def read_graph_list(graphs: Any) -> RawGraph:
    """A list of networkx graphs or of PyG Data, a PyG dataset, or a PyG Batch."""
    name = as_text(getattr(graphs, "name", "")) or "graphs"
    if hasattr(graphs, "to_data_list"):
        graphs = graphs.to_data_list()
    check_limit("graphs", len(graphs), name)
    members = []
    rows = []
    for at, graph in enumerate(graphs):
        member, row = _read_member(graph, at)
        if not member.ids:
            raise GatvizError("Graph {at} has no nodes.", at=at)
        members.append(member)
        rows.append(row)
    if not members:
        raise GatvizError("The list has no graphs.")
    raw = _joined(name, members)
    raw.graph_table = pd.DataFrame(rows, dtype="str").fillna("")
    if _nodes_have_targets(graphs):
        raw.nodes = _targets_of_nodes(graphs, raw).join(raw.nodes)
    elif getattr(graphs[0], "y", None) is not None:
        targets = label_table(_pyg_targets(graphs), raw)
        raw.graph_table = raw.graph_table.join(targets)
    return raw


def _read_member(graph: Any, at: int) -> tuple[RawGraph, dict[str, str]]:
    """The graph, and its row in the table of graphs."""
    if hasattr(graph, "is_multigraph"):
        row = {as_text(key): as_text(value) for key, value in graph.graph.items()}
        return read_networkx(graph), row
    if hasattr(graph, "edge_index"):
        keys = graph.keys()
        row = {key: graph[key] for key in keys if isinstance(graph[key], str)}
        return read_pyg_parts(graph), row
    raise GatvizError(
        "Item {at} is a {kind}, not a networkx graph or a PyG Data.",
        at=at,
        kind=type(graph).__name__,
    )


def _nodes_have_targets(graphs: Any) -> bool:
    """Whether each graph's y has a row for each of its nodes."""
    if any(getattr(graph, "y", None) is None for graph in graphs):
        return False
    sizes = [(graph.num_nodes,) for graph in graphs]
    return max(sizes) > (1,) and [tuple(np.shape(graph.y))[:1] for graph in graphs] == sizes


def _targets_of_nodes(graphs: Any, raw: RawGraph) -> pd.DataFrame:
    def joined(key: str) -> Array | None:
        parts = [to_numpy(getattr(graph, key, None)) for graph in graphs]
        return None if any(part is None for part in parts) else np.concatenate(parts)

    return label_columns(raw, joined("y"), {key: joined(key) for key in MASKS})


def _pyg_targets(graphs: Any) -> Array:
    targets = [np.ravel(to_numpy(graph.y)) for graph in graphs]
    if len({len(each) for each in targets}) > 1:
        raise GatvizError(
            "In a set, y must be each graph's target or have a row for each node, but here it is"
            " neither."
        )
    return np.stack(targets)


def _joined(name: str, raws: list[RawGraph]) -> RawGraph:
    sizes = [len(raw.ids) for raw in raws]
    check_limit("nodes", sum(sizes), name)
    starts = np.cumsum(sizes) - sizes
    edge_counts = [len(raw.edges) for raw in raws]
    joined = RawGraph(
        name,
        ids=[node for raw in raws for node in raw.ids],
        edges=np.vstack([raw.edges + start for raw, start in zip(raws, starts, strict=True)]),
        directed=_are_directed(raws),
        nodes=_stacked_tables([raw.nodes for raw in raws], sizes),
        edge_columns=_stacked_tables([raw.edge_columns for raw in raws], edge_counts),
        features=_stacked_features([raw.features for raw in raws], "node features"),
        members=np.repeat(np.arange(len(raws)), sizes),
    )
    joined.notes += raws[0].notes
    edge_blocks = [raw.ready.get("edge_features") for raw in raws]
    edge_features = _stacked_features(edge_blocks, "edge features")
    if edge_features is not None:
        names = max((raw.ready["edge_feature_names"] for raw in raws), key=len)
        joined.ready = {"edge_features": edge_features, "edge_feature_names": names}
    return joined


def _are_directed(raws: list[RawGraph]) -> bool:
    """An undirected graph can join directed ones only if it lists each link both ways."""
    if not any(raw.directed for raw in raws):
        return False
    if any(not raw.directed and is_one_way(raw.edges, len(raw.ids)) for raw in raws):
        raise GatvizError("Some of these graphs are directed and some are not. Make them alike.")
    return True


def _stacked_features(blocks: list[Array | None], what: str) -> Array | None:
    """A block with no rows may have any width, as the edge features of a lone atom do."""
    given = [block for block in blocks if block is not None]
    filled = [block for block in given if len(block)]
    widths = {block.shape[1:] for block in filled}
    some_lack_them = len(given) < len(blocks)
    if len(widths) > 1 or (filled and some_lack_them):
        raise GatvizError("The graphs' {what} differ in number.", what=what)
    if some_lack_them:
        return None
    return np.concatenate(filled or given)


def _stacked_tables(tables: list[pd.DataFrame], lengths: list[int]) -> pd.DataFrame:
    if not any(len(table.columns) for table in tables):
        return pd.DataFrame()
    padded = [table.reindex(range(length)) for table, length in zip(tables, lengths, strict=True)]
    return pd.concat(padded, ignore_index=True).map(as_text).astype("str")
