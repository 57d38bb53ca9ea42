"""Matrix Market and NumPy archives."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.archive import open_zip, read_array
from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages import Message
from gatviz.messages.notes import Note
from gatviz.messages.quoting import some
from gatviz.readers.networks.objects import label_columns
from gatviz.readers.raw import RawGraph, as_text, is_one_way, numbered

_COMPANIONS = re.compile(
    r"(adj_|attr_)?(data|indices|indptr|shape|format|row|col|coords|_is_array)|(class|node)_names"
)


def read_matrix_market(text: str, name: str) -> RawGraph:
    """Rows send to columns, and ids start at 1 as they do in the file."""
    banner = re.match(
        r"(?i)\s*%+\s*MatrixMarket\s+matrix\s+(coordinate|array)\s+(\w+)\s+(\S+)", text
    )
    size_line = re.search(r"(?m)^[ \t]*(\d+)[ \t]+(\d+)(?:[ \t]+(\d+))?[ \t]*$", text)
    if not banner or not size_line:
        raise GatvizError(
            "{file}, line 1: a Matrix Market file starts with '%%MatrixMarket matrix coordinate"
            " …' and then gives its size.",
            file=name,
        )
    size, columns, entries = (int(number or 0) for number in size_line.groups())
    _check_square((size, columns), name)
    check_limit("edges", entries, name)
    body, is_symmetric = text[size_line.end() :], banner[3].casefold() != "general"
    # SciPy's reader is not used: it can abort the whole process on a damaged file.
    rows = np.loadtxt(io.StringIO(body), comments="%", ndmin=2) if body.strip() else np.ones((0, 2))
    if banner[1].casefold() == "array":
        is_skew = int(banner[3].casefold() == "skew-symmetric")  # its diagonal is not stored
        entries = size * (size + 1) // 2 - size * is_skew if is_symmetric else size * size
    if len(rows) != entries:
        raise GatvizError(
            "{file} declares {declared:,} entries but holds {count:,}. It may be cut short.",
            file=name,
            declared=entries,
            count=len(rows),
        )
    if banner[1].casefold() == "array":
        places = np.triu_indices(size, is_skew) if is_symmetric else np.divmod(range(entries), size)
        rows = np.column_stack([places[1] + 1, places[0] + 1, rows[:, 0]])
    rows = rows[rows[:, 2] != 0] if rows.shape[1] > 2 else rows
    if (wrong := ~((rows[:, :2] >= 1) & (rows[:, :2] <= size) & (rows[:, :2] % 1 == 0))).any():
        raise GatvizError(
            "{file}: an entry names node {node:g}, but the nodes run from 1 to {count:,}.",
            file=name,
            node=rows[:, :2][wrong][0],
            count=size,
        )
    edges = rows[:, :2].astype(np.int64) - 1
    raw = numbered(name, size, edges, first_id=1)
    raw.directed = not is_symmetric and is_one_way(edges, size)
    if rows.shape[1] > 2 and (rows[:, 2] != 1).any():
        raw.edge_columns = pd.DataFrame({"weight": rows[:, 2]})
    return raw


def _check_square(shape: tuple[int, ...], name: str) -> None:
    check_limit("nodes", max(shape), name)
    if shape[0] != shape[1]:
        raise GatvizError(
            "{file}: an adjacency matrix must be square, but this is {rows:,} × {columns:,}.",
            file=name,
            rows=shape[0],
            columns=shape[1],
        )


def read_npz(data: bytes, name: str) -> RawGraph:
    with open_zip(data, name) as archive:
        members = [each for each in archive.namelist() if each.endswith(".npy")]
        stored = {each.removesuffix(".npy"): read_array(archive, each) for each in members}
    arrays = {key.replace("_matrix.", "_"): a for key, a in stored.items() if a is not None}
    pickled = [key for key, array in stored.items() if array is None]

    unused = [key for key in arrays if not _COMPANIONS.fullmatch(key)]

    def first(*keys: str) -> Any:
        key = next((key for key in keys if key in arrays), "")
        unused[:] = [each for each in unused if each != key]
        return arrays.get(key)

    features = first("node_features", "node_feat", "attr_matrix", "features", "x")
    labels = first("node_labels", "node_label", "labels", "y")
    if "attr_indptr" in arrays:
        check_limit("features", int(arrays["attr_shape"][1]), name)
        features = _compressed(arrays, "attr_")
    prefix = "adj_" if "adj_indptr" in arrays else ""
    if f"{prefix}indptr" in arrays:
        _check_square(tuple(arrays[f"{prefix}shape"].tolist()), name)
        matrix = _compressed(arrays, prefix)
        size, edges = matrix.shape[0], np.column_stack(matrix.nonzero())
    elif "shape" in arrays and {"row", "coords"} & arrays.keys():  # SciPy's COO
        _check_square(tuple(arrays["shape"].tolist()), name)
        ends = arrays["coords"] if "coords" in arrays else (arrays["row"], arrays["col"])
        size, edges = int(arrays["shape"][0]), np.transpose(ends)[arrays["data"] != 0]
    elif (edges := first("edges", "edge_index")) is not None:
        edges = edges.T if "edges" not in arrays or edges.shape[-1] != 2 else edges
        sizes = [each.shape[0] for each in (features, labels) if each is not None]
        size = sizes[0] if sizes else int(edges.max()) + 1
    else:
        hint = Note("pickled_arrays", items=some(pickled)) if pickled else ""
        raise GatvizError(
            "{file} holds {items}, but a graph needs 'edges', 'edge_index' or 'adj_indptr' with"
            " its companions. {hint}",
            file=name,
            items=some(stored) or Message("no arrays"),
            hint=hint,
        )
    raw = numbered(name, size, edges, features=features)
    if "edge_index" in arrays:  # as in PyG, it lists both directions of a link that has them
        raw.directed = is_one_way(raw.edges, size)
    if (weights := first("edge_weight", "edge_weights")) is not None:
        raw.edge_columns = pd.DataFrame({"weight": weights.reshape(len(raw.edges))})
    masks = {
        "train_mask": first("train_masks", "train_mask"),
        "val_mask": first("val_masks", "val_mask", "valid_mask"),
        "test_mask": first("test_masks", "test_mask"),
    }
    raw.nodes = label_columns(raw, labels, masks)
    if "class_names" in arrays:
        raw.class_names = [as_text(each) for each in arrays["class_names"].astype(str)]
    if "node_names" in arrays:
        ids = [as_text(each) for each in arrays["node_names"].astype(str)]
        if len(ids) == len(set(ids) - {""}) == size:
            raw.ids = ids
        else:
            raw.nodes["name"] = pd.Series(ids, dtype="str").reindex(range(size), fill_value="")
    raw.notes.add("unused_arrays", unused)
    raw.notes.add("pickled_arrays", pickled)
    return raw


def _compressed(arrays: dict[str, Array], prefix: str) -> Any:
    parts = tuple(arrays[prefix + part] for part in ("data", "indices", "indptr"))
    is_csc = arrays.get("format", np.array(b"")).tobytes() == b"csc"
    layout = sparse.csc_array if is_csc else sparse.csr_array
    matrix = layout(parts, shape=tuple(arrays[f"{prefix}shape"].tolist()))
    matrix.check_format(full_check=True)
    return matrix
