"""Graphs that are already in memory: networkx graphs and PyG Data."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.errors import GatvizError
from gatviz.graph import Array
from gatviz.messages import Note
from gatviz.readers.raw import RawGraph, as_text, from_records, is_one_way, numbered


def read_networkx(graph: Any, name: str | None = None) -> RawGraph:
    name = name or as_text(graph.name) or "graph"
    return from_records(
        name, graph.nodes(data=True), graph.edges(data=True), directed=graph.is_directed()
    )


def read_pyg(data: Any) -> RawGraph:
    if data.edge_index is None:
        raise GatvizError("The PyG Data has no edge_index.")
    edges, size = to_numpy(data.edge_index).T, int(data.num_nodes)
    raw = numbered("graph", size, edges, features=to_numpy(data.x))
    raw.directed = is_one_way(edges, size)
    if raw.features is not None and raw.features.ndim == 1:
        raw.features = raw.features[:, None]
    masks = {
        key: to_numpy(getattr(data, key, None)) for key in ("train_mask", "val_mask", "test_mask")
    }
    raw.nodes = label_columns(raw, to_numpy(data.y), masks)
    for key in data.keys():  # noqa: SIM118 (iterating over a Data yields pairs)
        if isinstance(data[key], list) and len(data[key]) == size:
            raw.nodes[key] = pd.Series([as_text(value) for value in data[key]], dtype="str")
    if data.pos is not None and data.pos.ndim == 2 and data.pos.shape[1] >= 2:
        raw.nodes[["x", "y"]] = to_numpy(data.pos)[:, :2]
    if getattr(data, "edge_weight", None) is not None:
        raw.edge_columns = pd.DataFrame({"weight": to_numpy(data.edge_weight)})
    return raw


def to_numpy(value: Any) -> Any:
    """A tensor, dense or sparse and on any device, as an array; anything else as it is."""
    if not hasattr(value, "detach"):
        return value
    value = value.detach().cpu()
    if "strided" not in str(value.layout):
        entries = value.to_sparse_coo().coalesce()
        return sparse.csr_array(
            (to_numpy(entries.values()), tuple(entries.indices().numpy())), shape=tuple(value.shape)
        )
    return (value.float() if value.is_floating_point() else value).numpy()


def label_columns(
    raw: RawGraph, labels: Array | None, masks: dict[str, Array | None]
) -> pd.DataFrame:
    """A class column, in which a negative number is no class, and the first split's masks."""
    size = len(raw.ids)
    table = pd.DataFrame(index=range(size))
    if labels is not None:
        is_one_hot = (
            labels.ndim == 2 and labels.shape[1] > 1 and np.isin(labels.sum(axis=1), (0, 1)).all()
        )
        labels = (
            np.where(labels.any(axis=1), labels.argmax(axis=1), -1)
            if is_one_hot
            else labels.ravel()
        )
        if len(labels) != size or (labels.dtype.kind == "f" and (np.nan_to_num(labels) % 1).any()):
            raw.notes.append(Note("unusable_labels"))
        else:
            table["class"] = (
                labels.astype(str)
                if labels.dtype.kind in "US"
                else np.where(labels >= 0, labels, np.nan)
            )
    for key, mask in masks.items():
        if mask is not None:
            if mask.ndim == 2 and key == "train_mask":
                raw.notes.append(Note("first_split"))
            table[key] = (
                mask if mask.ndim == 1 else mask[0] if mask.shape[1] == size else mask[:, 0]
            ).astype(float)
    return table
