"""NumPy archives: an edge list or a sparse adjacency matrix, with features and labels."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.archive import open_zip, read_array
from gatviz.core.arrays import Array, Features
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages import Message
from gatviz.messages.notes import Note
from gatviz.messages.quoting import some
from gatviz.readers.networks.objects import label_columns
from gatviz.readers.raw import RawGraph, as_text, check_square, is_one_way, numbered

# Parts of a sparse matrix, and lists of names. No note says that these were left unused.
_COMPANIONS = re.compile(
    r"(adj_|attr_)?(data|indices|indptr|shape|format|row|col|coords|_is_array)|(class|node)_names"
)


class _Arrays(dict[str, Array]):
    """An archive's arrays by name. It remembers which of them nothing has taken."""

    def __init__(self, stored: dict[str, Array | None]) -> None:
        self.stored_names = list(stored)
        self.pickled = []
        for key, array in stored.items():
            if array is None:
                self.pickled.append(key)
            else:
                self[key.replace("_matrix.", "_")] = array  # "adj_matrix.data" is "adj_data"
        self.unused = [key for key in self if not _COMPANIONS.fullmatch(key)]

    def take(self, *keys: str) -> Array | None:
        """The first of these that is there."""
        for key in keys:
            if key in self:
                self.unused.remove(key)
                return self[key]
        return None


def read_npz(data: bytes, name: str) -> RawGraph:
    with open_zip(data, name) as archive:
        members = [each for each in archive.namelist() if each.endswith(".npy")]
        arrays = _Arrays({each.removesuffix(".npy"): read_array(archive, each) for each in members})
    features = arrays.take("node_features", "node_feat", "attr_matrix", "features", "x")
    if "attr_indptr" in arrays:
        check_limit("features", int(arrays["attr_shape"][1]), name)
        features = _compressed(arrays, "attr_")
    labels = arrays.take("node_labels", "node_label", "labels", "y")

    size, edges = _sparse_adjacency(arrays, name) or _edge_list(arrays, features, labels, name)
    raw = numbered(name, size, edges, features=features)
    if "edge_index" in arrays:  # as in PyG, it lists both directions of a link that has them
        raw.directed = is_one_way(raw.edges, size)
    weights = arrays.take("edge_weight", "edge_weights")
    if weights is not None:
        raw.edge_columns = pd.DataFrame({"weight": weights.reshape(len(raw.edges))})
    masks = {
        "train_mask": arrays.take("train_masks", "train_mask"),
        "val_mask": arrays.take("val_masks", "val_mask", "valid_mask"),
        "test_mask": arrays.take("test_masks", "test_mask"),
    }
    raw.nodes = label_columns(raw, labels, masks)
    if "class_names" in arrays:
        raw.class_names = _texts(arrays["class_names"])
    if "node_names" in arrays:
        _name_nodes(raw, _texts(arrays["node_names"]))
    raw.notes.add("unused_arrays", arrays.unused)
    raw.notes.add("pickled_arrays", arrays.pickled)
    return raw


def _sparse_adjacency(arrays: _Arrays, name: str) -> tuple[int, Array] | None:
    """The number of nodes and the edges, if the archive has one of SciPy's matrices."""
    for prefix in ("adj_", ""):
        if f"{prefix}indptr" in arrays:
            check_square(_shape(arrays, prefix), name)
            matrix = _compressed(arrays, prefix)
            return matrix.shape[0], np.column_stack(matrix.nonzero())
    is_coo = "shape" in arrays and ("coords" in arrays or "row" in arrays)
    if not is_coo:
        return None
    check_square(_shape(arrays, ""), name)
    if "coords" in arrays:
        pairs = arrays["coords"].T
    else:
        pairs = np.transpose([arrays["row"], arrays["col"]])
    return int(arrays["shape"][0]), pairs[arrays["data"] != 0]


def _edge_list(
    arrays: _Arrays, features: Features | None, labels: Array | None, name: str
) -> tuple[int, Array]:
    """The number of nodes and the edges."""
    edges = arrays.take("edges", "edge_index")
    if edges is None:
        raise _no_graph(arrays, name)
    has_row_for_each_edge = "edges" in arrays and edges.shape[-1] == 2
    if not has_row_for_each_edge:
        edges = edges.T
    for of_nodes in (features, labels):
        if of_nodes is not None:
            return of_nodes.shape[0], edges
    return int(edges.max()) + 1, edges


def _no_graph(arrays: _Arrays, name: str) -> GatvizError:
    return GatvizError(
        "{file} holds {items}, but a graph needs 'edges', 'edge_index' or 'adj_indptr' with"
        " its companions. {hint}",
        file=name,
        items=some(arrays.stored_names) or Message("no arrays"),
        hint=Note("pickled_arrays", items=some(arrays.pickled)) if arrays.pickled else "",
    )


def _compressed(arrays: _Arrays, prefix: str) -> sparse.csr_array | sparse.csc_array:
    parts = tuple(arrays[prefix + part] for part in ("data", "indices", "indptr"))
    is_csc = "format" in arrays and arrays["format"].tobytes() == b"csc"
    layout = sparse.csc_array if is_csc else sparse.csr_array
    matrix = layout(parts, shape=_shape(arrays, prefix))
    matrix.check_format(full_check=True)
    return matrix


def _shape(arrays: _Arrays, prefix: str) -> tuple[int, ...]:
    return tuple(arrays[f"{prefix}shape"].tolist())


def _texts(array: Array) -> list[str]:
    return [as_text(each) for each in array.astype(str)]


def _name_nodes(raw: RawGraph, names: list[str]) -> None:
    """As their ids if each node has a name of its own, or else as a column."""
    size = len(raw.ids)
    if len(names) == size and len(set(names) - {""}) == size:
        raw.ids = names
    else:
        raw.nodes["name"] = pd.Series(names, dtype="str").reindex(range(size), fill_value="")
