"""The graph that a model is trained on."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from gatviz.errors import GatvizError
from gatviz.limits import check_limit
from gatviz.messages import Note
from gatviz.words import count

if TYPE_CHECKING:
    import networkx as nx

Array = NDArray[Any]
Features = Any  # a float32 ndarray or scipy.sparse.csr_array of shape [node, feature]

SPLITS = ("unused", "train", "validation", "test")
UNUSED, TRAIN, VALIDATION, TEST = range(4)
UNLABELLED = -1
SPARSE_BELOW_DENSITY = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes with features and classes, and the edges along which they send messages.

    Edges are distinct, sorted by receiver and then sender, and hold no self-loops: the model adds
    exactly one to each node. An undirected graph stores both directions.
    """

    name: str
    ids: tuple[str, ...]
    names: tuple[str, ...]
    senders: Array
    receivers: Array
    directed: bool
    features: Features
    labels: Array  # an index into class_names, or UNLABELLED
    class_names: tuple[str, ...]
    split: Array  # an index into SPLITS
    feature_names: tuple[str, ...] = ()
    positions: Array | None = None
    edge_weights: Array | None = None  # shown beside α; the model does not use them
    right_edges: Array | None = None  # per edge, an index into right_edge_names, or -1
    right_edge_names: tuple[str, ...] = ()
    catalogue_name: str | None = None
    notes: tuple[Note, ...] = ()

    def __repr__(self) -> str:
        return f"<Graph {self.name!r}: {self.describe()}>"

    @property
    def num_nodes(self) -> int:
        return len(self.ids)

    @property
    def num_features(self) -> int:
        return int(self.features.shape[1])

    @property
    def num_classes(self) -> int:
        return len(self.class_names)

    @cached_property
    def num_links(self) -> int:
        """Distinct unordered pairs of different nodes."""
        if not self.directed:
            return len(self.senders) // 2
        return _count_pairs(self.senders, self.receivers, self.num_nodes)

    @cached_property
    def looped_edges(self) -> tuple[Array, Array]:
        """Senders and receivers as the model sees them: sorted, with a self-loop on each node."""
        size = self.num_nodes
        loops = np.arange(size) * (size + 1)
        keys = np.sort(np.concatenate([self.receivers * size + self.senders, loops]), kind="stable")
        return keys % size, keys // size

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that training depends on."""
        digest = hashlib.sha256(repr((self.ids, self.class_names)).encode())
        x = self.features
        stored = (
            [x.data, x.indices.astype(np.int64), x.indptr.astype(np.int64)]
            if (sparse.issparse(x))
            else [x]
        )
        for array in (self.senders, self.receivers, self.labels, self.split, *stored):
            digest.update(np.ascontiguousarray(array).tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {node: index for index, node in enumerate(self.ids)}

    def nodes_in(self, split: int) -> Array:
        """The labelled nodes of one split."""
        return np.flatnonzero((self.split == split) & (self.labels != UNLABELLED))

    def find(self, node: object) -> int:
        """The position of a node, given its id or else its display name."""
        text = str(node)
        if text in self.index_of:
            return self.index_of[text]
        if text in self.names:
            return self.names.index(text)
        raise GatvizError(f"{self.name} has no node with the id or name {text!r}.")

    def search(self, text: str) -> int | None:
        """The node that typed text most likely means: an id, a name, or part of a name."""
        if text in self.index_of:
            return self.index_of[text]
        wanted = text.strip().casefold()
        hits = [at for at, name in enumerate(self.names) if wanted and wanted in name.casefold()]
        return min(hits, key=lambda at: len(self.names[at]), default=None)

    def class_name(self, label: int) -> str:
        return "unlabelled" if label == UNLABELLED else self.class_names[label]

    def edge_values(self, values: Array, senders: Array, receivers: Array, missing: float) -> Array:
        """Look up `values`, which has one entry for each of this graph's edges, for other edges."""
        keys = np.append(self.receivers * self.num_nodes + self.senders, np.iinfo(np.int64).max)
        wanted = receivers * self.num_nodes + senders
        at = np.searchsorted(keys, wanted)
        return np.where(keys[at] == wanted, np.append(values, missing)[at], missing)

    def describe(self) -> str:
        return ", ".join(
            [
                count(self.num_nodes, "node"),
                count(self.num_links, "link"),
                count(self.num_features, "feature"),
                count(self.num_classes, "class", "classes"),
            ]
        )

    def to_networkx(self) -> nx.Graph:
        """The graph keyed by node id, with `name`, `split` and (if labelled) `class` attributes."""
        import networkx as nx

        result = nx.DiGraph(name=self.name) if self.directed else nx.Graph(name=self.name)
        for index, node in enumerate(self.ids):
            result.add_node(node, name=self.names[index], split=SPLITS[self.split[index]])
            if self.labels[index] != UNLABELLED:
                result.nodes[node]["class"] = self.class_names[self.labels[index]]
        ids = np.array(self.ids, dtype=object)
        ends = ids[self.senders], ids[self.receivers]
        if self.edge_weights is None:
            result.add_edges_from(zip(*ends, strict=True))
        else:
            result.add_weighted_edges_from(zip(*ends, self.edge_weights.tolist(), strict=True))
        return result


def build_graph(
    name: str,
    ids: Sequence[str],
    edges: ArrayLike,
    *,
    features: Features,
    labels: ArrayLike,
    class_names: Sequence[str],
    directed: bool = False,
    names: Sequence[str] | None = None,
    split: ArrayLike | None = None,
    edge_weights: ArrayLike | None = None,
    right_edges: ArrayLike | None = None,
    notes: Sequence[Note] = (),
    **details: Any,
) -> Graph:
    """Make a Graph from raw (sender, receiver) pairs, noting whatever had to change."""
    pairs = np.asarray(edges, dtype=np.int64).reshape(-1, 2)
    size = len(ids)
    check_limit("nodes", size, name)
    check_limit("edges", len(pairs), name)
    check_limit("features", features.shape[1], name)
    check_limit("classes", len(class_names), name)
    senders, receivers, origin, edge_notes = _tidy_edges(pairs, size, directed)
    label_array = np.asarray(labels, dtype=np.int64)
    return Graph(
        name=name,
        ids=tuple(ids),
        names=tuple(ids if names is None else names),
        senders=senders,
        receivers=receivers,
        directed=directed,
        features=compact(features),
        labels=label_array,
        class_names=tuple(class_names),
        split=stratified_split(label_array) if split is None else np.asarray(split, np.int8),
        edge_weights=None if edge_weights is None else np.asarray(edge_weights, float)[origin],
        right_edges=None if right_edges is None else np.asarray(right_edges, np.int8)[origin],
        notes=(*notes, *edge_notes),
        **details,
    )


def compact(features: Features) -> Features:
    """Features as float32, stored sparse exactly when they are mostly zeros."""
    is_sparse = sparse.issparse(features)
    filled = features.count_nonzero() if is_sparse else np.count_nonzero(features)
    if filled >= SPARSE_BELOW_DENSITY * features.shape[0] * features.shape[1]:
        return np.array(features.toarray() if is_sparse else features, np.float32, order="C")
    result = sparse.csr_array(features, dtype=np.float32, copy=True)
    result.sum_duplicates()
    result.eliminate_zeros()
    return result


def stratified_split(labels: Array, seed: int = 0, train: float = 0.5) -> Array:
    """Per class, `train` of the nodes for training and the rest 2:3 for validation and test.

    A class of one node goes to training, and a class of two to training and test.
    """
    rng = np.random.default_rng(seed)
    split = np.full(len(labels), UNUSED, np.int8)
    for label in np.unique(labels[labels != UNLABELLED]):
        members = rng.permutation(np.flatnonzero(labels == label))
        training = max(1, int(len(members) * train))
        validation = round((len(members) - training) * 0.4)
        split[members] = TEST
        split[members[: training + validation]] = VALIDATION
        split[members[:training]] = TRAIN
    return split


def _tidy_edges(pairs: Array, size: int, directed: bool) -> tuple[Array, Array, Array, list[Note]]:
    """Sorted distinct edges, the row of `pairs` that each came from, and notes."""
    rows = np.flatnonzero(pairs[:, 0] != pairs[:, 1])
    loops = len(pairs) - len(rows)
    keys, first = np.unique(pairs[rows, 1] * size + pairs[rows, 0], return_index=True)
    repeats = len(rows) - len(keys)
    origin = rows[first]
    if not directed:
        listed = len(keys)
        mirrored = keys % size * size + keys // size
        keys, first = np.unique(np.concatenate([keys, mirrored]), return_index=True)
        origin = np.tile(origin, 2)[first]
        # A list that gives every link in both directions is not repeating itself.
        repeats += 0 if len(keys) == listed else listed - len(keys) // 2
    senders, receivers = keys % size, keys // size
    isolated = int((np.bincount(np.concatenate([senders, receivers]), minlength=size) == 0).sum())
    found = {"merged_edges": repeats, "self_loops": loops, "isolated": isolated}
    notes = [Note(what, count=number) for what, number in found.items() if number]
    return senders, receivers, origin, notes


def _count_pairs(senders: Array, receivers: Array, size: int) -> int:
    keys = np.sort(np.minimum(senders, receivers) * size + np.maximum(senders, receivers))
    return int(np.count_nonzero(np.diff(keys, prepend=-1)))
