"""Graphs that are already in memory: networkx graphs and PyG Data."""

import copy
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.readers.columns.kinds import is_quantity
from gatviz.readers.columns.targets import ARRAY_PREFIX
from gatviz.readers.raw import RawGraph, as_text, from_records, is_one_way, numbered

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data

MASKS = ("train_mask", "val_mask", "test_mask")
# What PyG itself keeps in a Data, beside masks.
_PYG_KEYS = (
    "x", "y", "pos", "edge_index", "edge_attr", "edge_weight", "adj_t", "batch", "ptr", "n_id",
    "e_id", "input_id",
)  # fmt: skip


def read_networkx(graph: "nx.Graph", name: str | None = None) -> RawGraph:
    name = name or as_text(graph.name) or "graph"
    return from_records(
        name, graph.nodes(data=True), graph.edges(data=True), directed=graph.is_directed()
    )


def read_pyg(data: "Data") -> RawGraph:
    raw = read_pyg_parts(data)
    masks = {key: to_numpy(getattr(data, key, None)) for key in MASKS}
    raw.nodes = label_columns(raw, to_numpy(data.y), masks).join(raw.nodes)
    return raw


def read_pyg_parts(data: "Data") -> RawGraph:
    """Everything but the targets and the split."""
    if data.edge_index is None and "adj_t" in data:
        data = _with_edge_index(data)
    if data.edge_index is None:
        raise GatvizError("The PyG Data has no edge_index.")
    edges = to_numpy(data.edge_index).T
    size = int(data.num_nodes)
    raw = numbered("graph", size, edges)
    raw.directed = is_one_way(edges, size)
    if data.x is not None:
        raw.features = _as_matrix(data.x)
    if columns := _node_columns(data, raw):
        raw.nodes = pd.DataFrame(columns)
    if getattr(data, "edge_weight", None) is not None:
        raw.edge_columns = pd.DataFrame({"weight": to_numpy(data.edge_weight)})
    if getattr(data, "edge_attr", None) is not None:
        features = _edge_features(data, len(edges))
        titles = tuple(f"edge_attr {at}" for at in range(features.shape[1]))
        raw.ready = {"edge_features": features, "edge_feature_names": titles}
    return raw


def _with_edge_index(data: "Data") -> "Data":
    """Undo ToSparseTensor, which leaves only the transposed adjacency matrix."""
    from torch_geometric.utils import to_edge_index

    pairs, values = to_edge_index(data.adj_t)
    are_weights = values.ndim == 1 and (values != 1).any()
    data = copy.copy(data)
    data.edge_index = pairs.flip(0)
    data.edge_weight = values if are_weights else None
    return data


def _as_matrix(tensor: object) -> Array:
    array = to_numpy(tensor)
    return array[:, None] if array.ndim == 1 else array


def _edge_features(data: "Data", count: int) -> Array:
    features = _as_matrix(data.edge_attr)
    if features.ndim != 2 or len(features) != count or not np.isfinite(features).all():
        raise GatvizError(
            f"edge_attr, of shape {features.shape}, needs finite numbers for {count:,} edges."
        )
    return features


def _node_columns(data: "Data", raw: RawGraph) -> dict[str, pd.Series | Array]:
    """Lists with an entry for each node, named tensors, and positions."""
    columns: dict[str, pd.Series | Array] = {}
    for key in data.keys():  # noqa: SIM118 (iterating over a Data yields pairs)
        if isinstance(data[key], list) and len(data[key]) == len(raw.ids):
            columns[key] = pd.Series([as_text(value) for value in data[key]], dtype="str")
    columns |= _named_attributes(data, raw)
    if data.pos is not None and data.pos.ndim == 2 and data.pos.shape[1] >= 2:
        positions = to_numpy(data.pos)
        columns["x"] = positions[:, 0]
        columns["y"] = positions[:, 1]
    return columns


def _named_attributes(data: "Data", raw: RawGraph) -> dict[str, Array]:
    """A Data with no `x` has its features under names of their own, such as `data.age`."""
    columns = {}
    left_out = []
    for key, tensor in data:
        is_tensor = getattr(tensor, "ndim", 0) > 0
        if not is_tensor or key in _PYG_KEYS or key.endswith("mask"):
            continue
        is_of_nodes = len(tensor) == len(raw.ids) and not key.startswith("edge")
        if raw.features is not None or not is_of_nodes:
            left_out.append(key)
            continue
        matrix = to_numpy(tensor).reshape(len(raw.ids), -1).astype(float)
        for at, column in enumerate(matrix.T):
            title = key if matrix.shape[1] == 1 else f"{key}[{at}]"
            columns[title] = column
    raw.notes.add("unused_attributes", left_out)
    return columns


def to_numpy(value: Any) -> Any:
    """A tensor, dense or sparse and on any device, as an array; anything else as it is."""
    if not hasattr(value, "detach"):
        return value
    tensor = value.detach().cpu()
    is_dense = "strided" in str(tensor.layout)
    if not is_dense:
        entries = tensor.to_sparse_coo().coalesce()
        values = to_numpy(entries.values())
        places = tuple(entries.indices().numpy())
        return sparse.csr_array((values, places), shape=tuple(tensor.shape))
    if tensor.is_floating_point():
        tensor = tensor.float()  # NumPy has no bfloat16
    return tensor.numpy()


def label_table(labels: Array, raw: RawGraph) -> pd.DataFrame:
    """An array of targets as columns, with every value as it is."""
    labels = labels.reshape(len(labels), -1)
    if labels.shape[1] > 1:
        table = pd.DataFrame(labels.astype(float)).add_prefix(ARRAY_PREFIX)
    elif labels.dtype.kind in "US":
        table = pd.DataFrame({"class": labels[:, 0].astype(str)})
    else:
        column = pd.Series(labels[:, 0].astype(float))
        table = column.to_frame("target" if is_quantity(column) else "class")
    raw.target_columns = list(table)
    return table


def label_columns(
    raw: RawGraph, labels: Array | None, masks: dict[str, Array | None]
) -> pd.DataFrame:
    """The nodes' targets, and the first split's masks."""
    size = len(raw.ids)
    table = pd.DataFrame(index=range(size))
    if labels is not None:
        if labels.size == size or labels.shape[:1] == (size,):
            table = label_table(labels.reshape(size, -1), raw)
        else:
            raw.notes.add("unusable_labels")
    for key, mask in masks.items():
        if mask is None:
            continue
        if mask.ndim == 2 and key == "train_mask":
            raw.notes.add("first_split")
        table[key] = _first_split(mask, size).astype(float)
    return table


def _first_split(mask: Array, size: int) -> Array:
    """Several splits are stored as [split, node] or as [node, split]."""
    if mask.ndim == 1:
        return mask
    return mask[0] if mask.shape[1] == size else mask[:, 0]
