"""The graph, or set of graphs, that a model is trained on."""

from __future__ import annotations

import hashlib
import operator
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from gatviz.core.edge_merging import merge_edges
from gatviz.core.errors import GatvizError, require_range
from gatviz.core.limits import check_limit
from gatviz.core.names import Names, names_of
from gatviz.messages import Message, Note, listed, tr
from gatviz.messages.quoting import some

if TYPE_CHECKING:
    import networkx as nx

Array = NDArray[Any]
Features = Any  # a float32 ndarray or scipy.sparse.csr_array of shape [node, feature]

SPLITS = ("unused", "train", "validation", "test")
UNUSED, TRAIN, VALIDATION, TEST = range(4)
UNLABELLED = -1
BONDS = ("single", "double", "triple", "aromatic")
SPARSE_BELOW_DENSITY = 0.1
# How molecules are encoded: which atoms are nodes, and whether rings are marked aromatic.
HEAVY_ATOMS = "heavy atoms"
ALL_ATOMS = "all atoms"
KEKULE = "all atoms, Kekulé bonds"  # Mutagenicity in run files of format 2
SPLIT_KINDS = ("random", "scaffold", "published", "given")
# What repeated edges have in common is the mean of these amounts, and the highest of these codes.
_EDGE_AMOUNTS = {"edge_weights": float, "edge_features": np.float32}
_EDGE_CODES = ("right_edges", "bonds")
# A Graph's arrays, by what they have a row for.
_BY_NODE = ("features", "positions", "kinds", "right_nodes")
_BY_EDGE = (*_EDGE_AMOUNTS, *_EDGE_CODES, "listed_edges")
_BY_EXAMPLE = ("labels", "split", "values")


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes with features, and the edges along which they send messages. `load_graph` makes one.

    Edges are distinct, sorted by receiver and then sender, and hold no self-loops: the model adds
    exactly one to each node. An undirected graph stores both directions.

    A set of graphs is one Graph whose nodes each carry a graph number. Targets and the split then
    belong to the graphs; either way, what has a target is called an example.

    >>> graph
    <Graph 'karate': 34 nodes, 78 links, 34 features, 1 edge feature, 2 classes>
    >>> graph.ids[0], graph.names[0], graph.class_names
    ('0', 'Mr. Hi', ('Mr. Hi', 'Officer'))
    """

    name: str
    ids: tuple[str, ...]
    names: tuple[str, ...]
    senders: Array
    receivers: Array
    directed: bool
    features: Features
    labels: Array  # for each example, an index into class_names, or UNLABELLED
    class_names: tuple[str, ...]
    split: Array  # an index into SPLITS
    feature_names: tuple[str, ...] = ()
    positions: Array | None = None
    edge_weights: Array | None = None  # as the file gives them, to show beside α
    right_edges: Array | None = None  # per edge, an index into right_edge_names, or -1
    right_edge_names: tuple[str, ...] = ()
    catalogue_name: str | None = None
    notes: tuple[Note, ...] = ()
    task: str = "classes"  # or "number" or "labels", whose targets are in `values`
    values: Array | None = None  # [example, target], NaN where blank
    target_names: tuple[str, ...] = ()
    edge_features: Array | None = None  # [edge, feature]
    edge_feature_names: tuple[str, ...] = ()
    members: Array | None = None  # each node's graph number, ascending
    graph_names: tuple[str, ...] = ()
    kinds: Array | None = None  # each node's element or type, as an index into kind_names
    kind_names: tuple[str, ...] = ()
    bonds: Array | None = None  # of molecules, each edge's index into BONDS
    smiles: tuple[str, ...] = ()
    atom_encoding: str = ""  # empty unless gatviz made the features from molecules
    # Groups of nodes that are known to decide a graph's target: 1 on the first, and so on.
    right_nodes: Array | None = None
    right_node_names: tuple[str, ...] = ()
    split_kind: str = "given"  # one of SPLIT_KINDS
    options: tuple[tuple[str, Any], ...] = ()  # a catalogue graph's, where not its defaults
    # [feature, (mean, deviation)] of a table's columns, which loading has standardised.
    feature_scaling: Array | None = None
    edge_scaling: Array | None = None
    # Where a file does not say whether edges have a direction: 1 on those that it lists this way.
    listed_edges: Array | None = None

    def __repr__(self) -> str:
        return f"<Graph {self.name!r}: {self.describe()}>"

    @property
    def num_nodes(self) -> int:
        """Of all graphs together, in a set."""
        return len(self.ids)

    @property
    def num_features(self) -> int:
        """Of each node, after categories have been one-hot encoded."""
        return int(self.features.shape[1])

    @property
    def num_classes(self) -> int:
        """0 where the target is a number or yes/no labels."""
        return len(self.class_names)

    @property
    def num_edge_features(self) -> int:
        """Of each edge; 0 if there are none."""
        return len(self.edge_feature_names)

    @property
    def num_graphs(self) -> int:
        """1 unless it is a set."""
        return len(self.graph_names) or 1

    @property
    def is_set(self) -> bool:
        return self.members is not None

    @property
    def example_noun(self) -> str:
        if not self.is_set:
            return "node"
        return "graph" if self.bonds is None else "molecule"

    @cached_property
    def starts(self) -> Array:
        """Graph g has the nodes from starts[g] up to starts[g + 1]."""
        members = np.zeros(self.num_nodes, int) if self.members is None else self.members
        return np.searchsorted(members, np.arange(self.num_graphs + 1))

    @cached_property
    def node_labels(self) -> Array:
        return np.full(self.num_nodes, UNLABELLED) if self.is_set else self.labels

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
    def mean_edge_features(self) -> Array:
        """[node, feature]: the mean over each node's incoming edges; 0 where it has none."""
        assert self.edge_features is not None
        sums = np.zeros((self.num_nodes, self.num_edge_features))
        np.add.at(sums, self.receivers, self.edge_features)
        degree = np.bincount(self.receivers, minlength=self.num_nodes)
        return (sums / np.maximum(degree, 1)[:, None]).astype(np.float32)

    @cached_property
    def looped_edge_features(self) -> Array:
        """A self-loop has the mean of its node's incoming edges' features, as in PyG."""
        senders, receivers = self.looped_edges
        result = np.empty((len(senders), self.num_edge_features), np.float32)
        result[senders == receivers] = self.mean_edge_features
        result[senders != receivers] = self.edge_features
        return result

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that training depends on."""
        arrays = [self.senders, self.receivers, self.labels, self.split]
        features = self.features
        if sparse.issparse(features):
            arrays += [
                features.data,
                features.indices.astype(np.int64),
                features.indptr.astype(np.int64),
            ]
        else:
            arrays.append(features)
        optional = self.values, self.edge_features, self.members
        arrays += [array for array in optional if array is not None]
        digest = hashlib.sha256(repr((self.ids, self.class_names)).encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array).tobytes())
        return digest.hexdigest()[:32]

    def is_same_as(self, other: Graph) -> bool:
        """Whether all is equal, down to weights, positions, names and the edges that repeated."""
        ours, theirs = ([n for n in each.notes if n.id == "merged_edges"] for each in (self, other))
        if self.fingerprint != other.fingerprint or ours != theirs:
            return False
        return all(
            _are_equal(getattr(self, field.name), getattr(other, field.name))
            for field in fields(self)
            if field.name not in ("features", "notes")  # the fingerprint covers the features
        )

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {node: index for index, node in enumerate(self.ids)}

    def examples_in(self, split: int) -> Array:
        """The examples of one split that have a target."""
        return np.flatnonzero((self.split == split) & self.has_target)

    @cached_property
    def has_target(self) -> Array:
        if self.values is None:
            return self.labels != UNLABELLED
        return np.any(~np.isnan(self.values), axis=1)

    @cached_property
    def known_class_sizes(self) -> Array:
        """Among training and validation examples, since no choice may depend on a test label."""
        known = np.concatenate([self.examples_in(TRAIN), self.examples_in(VALIDATION)])
        return np.bincount(self.labels[known], minlength=self.num_classes)

    def with_one_label(self, label: int) -> Graph:
        assert self.values is not None
        return replace(
            self, values=self.values[:, [label]], target_names=(self.target_names[label],)
        )

    def find(self, node: object) -> int:
        """The position of a node, given its id or else its display name."""
        if str(node) in self.index_of:
            return self.index_of[str(node)]
        named = [at for at, name in enumerate(self.names) if name == str(node)]
        if len(named) > 1:
            raise GatvizError(
                "{nodes:node|nodes} of {name} have the name {node!r}. Give one of their ids:"
                " {items}.",
                nodes=len(named),
                name=self.name,
                node=str(node),
                items=some(self.ids[at] for at in named),
            )
        if not named:
            raise GatvizError(
                "{name} has no node with the id or name {node!r}.", name=self.name, node=str(node)
            )
        return named[0]

    def find_graph(self, key: object) -> int:
        """The position of one graph of a set, given that position or its name."""
        if not isinstance(key, str):
            require_range("The graph's position", key, -self.num_graphs, self.num_graphs - 1)
            return operator.index(key) % self.num_graphs  # type: ignore[arg-type]
        for fold in (str, str.casefold):
            named = [
                at for at, name in enumerate(self.graph_names) if fold(name) == fold(key.strip())
            ]
            if len(named) == 1:
                return named[0]
            if named:
                raise GatvizError(
                    "Several graphs have the name {key!r}. Give a position: {named}.",
                    key=key,
                    named=named[:8],
                )
        raise GatvizError(
            "{name} has no {noun} named {key!r}.",
            name=self.name,
            noun=Message(self.example_noun),
            key=key,
        )

    def nodes_of(self, graphs: Array) -> Array:
        return ranges(self.starts[graphs], self.starts[graphs + 1])

    def subset(self, graphs: Array) -> Graph:
        """Some graphs of a set, in this order. A lone one's ids lose their graph number."""
        nodes = self.nodes_of(graphs)
        edges, senders, receivers = edges_into(nodes, self.senders, self.receivers)
        parts = {}
        for titles, rows in ((_BY_NODE, nodes), (_BY_EDGE, edges), (_BY_EXAMPLE, graphs)):
            for title in titles:
                if (array := getattr(self, title)) is not None:
                    parts[title] = array[rows]
        local_ids = tuple(self.local_ids[nodes])
        has_names = self.names != self.ids
        return replace(
            self,
            ids=local_ids if len(graphs) == 1 else _pick(self.ids, nodes),
            names=_pick(self.names, nodes) if has_names else local_ids,
            senders=senders,
            receivers=receivers,
            members=np.repeat(np.arange(len(graphs)), np.diff(self.starts)[graphs]),
            graph_names=_pick(self.graph_names, graphs),
            smiles=_pick(self.smiles, graphs) if self.smiles else (),
            **parts,
        )

    @cached_property
    def bare_ids(self) -> Array:
        """In a set an id is "12/C1", a graph's number and the id within it; this is the latter."""
        is_prefixed = self.num_graphs > 1 and "/" in self.ids[0]
        return np.array(
            [node.partition("/")[2] for node in self.ids] if is_prefixed else self.ids, object
        )

    @cached_property
    def local_ids(self) -> Array:
        """Each node's id when its graph stands alone. A batch's row numbers then start from 0."""
        if self.members is None or self.num_graphs == 1 or "/" in self.ids[0]:
            return self.bare_ids
        return (np.arange(self.num_nodes) - self.starts[self.members]).astype(str).astype(object)

    def search(self, text: str) -> int | None:
        """The node that typed text most likely means: an id, a name, or part of a name."""
        if text in self.index_of:
            return self.index_of[text]
        wanted = text.strip().casefold()
        names = self.shown.nodes
        hits = [at for at, name in enumerate(names) if wanted and wanted in name.casefold()]
        return min(hits, key=lambda at: len(names[at]), default=None)

    @property
    def shown(self) -> Names:
        """Its names in the reader's language."""
        return names_of(self)

    def class_name(self, label: int) -> str:
        return tr("unlabelled") if label == UNLABELLED else self.shown.classes[label]

    def edge_values(self, values: Array, senders: Array, receivers: Array, missing: float) -> Array:
        """Look up `values`, which has one entry for each of this graph's edges, for other edges."""
        keys = np.append(self.receivers * self.num_nodes + self.senders, np.iinfo(np.int64).max)
        wanted = receivers * self.num_nodes + senders
        at = np.searchsorted(keys, wanted)
        return np.where(keys[at] == wanted, np.append(values, missing)[at], missing)

    def count_examples(self, number: int) -> str:
        template = "{count:NOUN|NOUNs}".replace("NOUN", self.example_noun)
        return tr(template, count=number)

    def describe(self) -> str:
        parts = [self.count_examples(self.num_graphs)] if self.is_set else []
        sizes = {"nodes": self.num_nodes, "links": self.num_links}
        if self.bonds is None:
            parts.append(tr("{nodes:node|nodes}, {links:link|links}", **sizes))
        else:
            parts.append(tr("{nodes:atom|atoms}, {links:bond|bonds}", **sizes))
        parts.append(tr("{count:feature|features}", count=self.num_features))
        if self.num_edge_features:
            parts.append(tr("{count:edge feature|edge features}", count=self.num_edge_features))
        targets = {
            "classes": tr("{count:class|classes}", count=self.num_classes),
            "number": tr("a numeric target"),
            "labels": tr("{count:yes/no label|yes/no labels}", count=len(self.target_names)),
        }
        parts.append(targets[self.task])
        return str(listed(parts))

    def to_networkx(self) -> nx.Graph:
        """The graph keyed by node id, with `name`, `split` and (if labelled) `class` attributes."""
        import networkx as nx

        result = nx.DiGraph(name=self.name) if self.directed else nx.Graph(name=self.name)
        for index, node in enumerate(self.ids):
            example = index if self.members is None else self.members[index]
            result.add_node(node, name=self.names[index], split=SPLITS[self.split[example]])
            if self.is_set:
                result.nodes[node]["graph"] = int(example)
            elif self.values is not None:
                result.nodes[node].update(
                    zip(self.target_names, self.values[index].tolist(), strict=True)
                )
            elif self.labels[index] != UNLABELLED:
                result.nodes[node]["class"] = self.class_names[self.labels[index]]
        ids = np.array(self.ids, dtype=object)
        ends = ids[self.senders], ids[self.receivers]
        if self.edge_weights is None:
            result.add_edges_from(zip(*ends, strict=True))
        else:
            result.add_weighted_edges_from(zip(*ends, self.edge_weights.tolist(), strict=True))
        return result


def _pick(texts: Sequence[str], rows: Array) -> tuple[str, ...]:
    return tuple(texts[row] for row in rows)


def _are_equal(first: object, second: object) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.array_equal(first, second, equal_nan=True)
    return type(first) is type(second) and first == second


def build_graph(
    name: str,
    ids: Sequence[str],
    edges: ArrayLike,
    *,
    features: Features,
    labels: ArrayLike,
    class_names: Sequence[str],
    split: ArrayLike,
    directed: bool = False,
    names: Sequence[str] | None = None,
    notes: Sequence[Note] = (),
    **details: Any,
) -> Graph:
    """Make a Graph from raw (sender, receiver) pairs, noting whatever had to change."""
    pairs = np.asarray(edges, dtype=np.int64).reshape(-1, 2)
    size = len(ids)
    check_limit("graphs", len(details.get("graph_names", ())), name)
    check_limit("nodes", size, name)
    check_limit("edges", len(pairs), name)
    check_limit("features", features.shape[1], name)
    check_limit("classes", len(class_names), name)
    merged = merge_edges(pairs, size, directed)
    amounts = [field for field in _EDGE_AMOUNTS if details.get(field) is not None]
    for field in amounts:
        details[field] = merged.mean(np.asarray(details[field], _EDGE_AMOUNTS[field]))
    for field in _EDGE_CODES:
        if details.get(field) is not None:
            details[field] = merged.highest(np.asarray(details[field], np.int8))
    if any(note.id == "both_ways" for note in notes):
        details["listed_edges"] = merged.is_listed.astype(np.int8)
    ends = np.concatenate([merged.senders, merged.receivers])
    counts = {
        "merged_edges": merged.repeats,
        "merged_reverses": merged.reverses,
        "self_loops": len(pairs) - len(merged.rows),
        "isolated": int((np.bincount(ends, minlength=size) == 0).sum()),
    }
    edge_notes = [Note(id, count=count) for id, count in counts.items() if count]
    if amounts and (merged.repeats or merged.reverses):
        edge_notes.append(Note("merged_values"))
    return Graph(
        name=name,
        ids=numbered_ids(ids, details.get("members")),
        names=tuple(ids if names is None else names),
        senders=merged.senders,
        receivers=merged.receivers,
        directed=directed,
        features=compact(features),
        labels=np.asarray(labels, dtype=np.int64),
        class_names=tuple(class_names),
        split=np.asarray(split, np.int8),
        notes=(*notes, *edge_notes),
        **details,
    )


def numbered_ids(ids: Sequence[str], members: Array | None) -> tuple[str, ...]:
    if members is None or not members.any():
        return tuple(ids)
    return tuple(f"{number}/{node}" for number, node in zip(members.tolist(), ids, strict=True))


def ranges(starts: Array, ends: Array) -> Array:
    """Each start up to its end, one after another."""
    sizes = ends - starts
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())


def edges_into(nodes: Array, senders: Array, receivers: Array) -> tuple[Array, ...]:
    """The sorted edges of whole graphs of a set, and their ends as positions in `nodes`."""
    first, last = (np.searchsorted(receivers, nodes, side) for side in ("left", "right"))
    edges, rows = ranges(first, last), np.repeat(np.arange(len(nodes)), last - first)
    return edges, rows + senders[edges] - receivers[edges], rows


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


def _count_pairs(senders: Array, receivers: Array, size: int) -> int:
    keys = np.sort(np.minimum(senders, receivers) * size + np.maximum(senders, receivers))
    return int(np.count_nonzero(np.diff(keys, prepend=-1)))
