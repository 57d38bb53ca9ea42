"""The graph, or set of graphs, that a model is trained on."""

from __future__ import annotations

import hashlib
import operator
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array, edges_into
from gatviz.core.errors import GatvizError, require_range
from gatviz.core.graph_parts import (
    SPLITS,
    UNLABELLED,
    Appearance,
    Inputs,
    Origin,
    Structure,
    Targets,
)
from gatviz.core.names import Names, names_of
from gatviz.messages import Message, listed, tr
from gatviz.messages.quoting import some

if TYPE_CHECKING:
    import networkx as nx


# A Graph's arrays, by what they have a row for.
_BY_NODE = ("features", "positions", "kinds", "right_nodes", "atom_marks")
_BY_EDGE = ("edge_weights", "edge_features", "right_edges", "bonds", "bond_marks", "listed_edges")
_BY_EXAMPLE = ("labels", "split", "values")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Graph(Structure, Inputs, Targets, Appearance, Origin):
    """Nodes with features, and the edges along which they send messages. `load_graph` makes one.

    Edges are distinct, sorted by receiver and then sender, and hold no self-loops: the model adds
    exactly one to each node. An undirected graph stores both directions.

    It holds a set of graphs, which is often a set of one. The targets belong either to the nodes or
    to the graphs.

    >>> graph
    <Graph 'karate': 34 nodes, 78 links, 34 features, 1 edge feature, 2 classes>
    >>> graph.ids[0], graph.names[0], graph.class_names
    ('0', 'Mr. Hi', ('Mr. Hi', 'Officer'))
    """

    def __repr__(self) -> str:
        return f"<Graph {self.name!r}: {self.describe()}>"

    @cached_property
    def example_of(self) -> Array:
        """For each node, the example whose target it serves: itself, or its graph."""
        return self.members if self.predicts_graphs else np.arange(self.num_nodes)

    @property
    def example_noun(self) -> str:
        if not self.predicts_graphs:
            return "word" if self.is_text else "node"
        return self.graph_noun

    @property
    def graph_noun(self) -> str:
        if self.is_text:
            return "sentence"
        return "graph" if self.bonds is None else "molecule"

    @cached_property
    def node_labels(self) -> Array:
        return np.full(self.num_nodes, UNLABELLED) if self.predicts_graphs else self.labels

    @property
    def has_identity_features(self) -> bool:
        """Such a feature only says which node it is."""
        features = self.features
        if self.feature_names or self.num_features != self.num_nodes:
            return False
        return bool(features.diagonal().all() and (features != 0).sum() == self.num_nodes)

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
        arrays += [array for array in (self.values, self.edge_features) if array is not None]
        if self.is_set:
            arrays.append(self.members)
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
            # The fingerprint covers the features.
            if field.name not in ("features", "notes", "source_columns")
        )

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
            noun=Message(self.graph_noun),
            key=key,
        )

    def subset(self, graphs: Array) -> Graph:
        """Some graphs of a set, in this order. A lone one's ids lose their graph number."""
        nodes = self.nodes_of(graphs)
        edges = edges_into(nodes, self.senders, self.receivers)
        examples = graphs if self.predicts_graphs else nodes
        parts = {}
        for titles, rows in ((_BY_NODE, nodes), (_BY_EDGE, edges.rows), (_BY_EXAMPLE, examples)):
            for title in titles:
                if (array := getattr(self, title)) is not None:
                    parts[title] = array[rows]
        local_ids = tuple(self.local_ids[nodes])
        has_names = self.names != self.ids
        return replace(
            self,
            ids=local_ids if len(graphs) == 1 else _pick(self.ids, nodes),
            names=_pick(self.names, nodes) if has_names else local_ids,
            senders=edges.senders,
            receivers=edges.receivers,
            members=np.repeat(np.arange(len(graphs)), np.diff(self.starts)[graphs]),
            graph_names=_pick(self.graph_names, graphs),
            smiles=_pick(self.smiles, graphs) if self.smiles else (),
            source_columns=None,
            **parts,
        )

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

    def count_examples(self, number: int) -> str:
        return _counted(number, self.example_noun)

    def count_graphs(self, number: int) -> str:
        return _counted(number, self.graph_noun)

    def describe(self) -> str:
        parts = [self.count_graphs(self.num_graphs)] if self.is_set else []
        sizes = {"nodes": self.num_nodes, "links": self.num_links}
        if self.is_text:
            parts.append(tr("{nodes:word|words}, {links:link|links}", **sizes))
        elif self.bonds is None:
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
            example = self.example_of[index]
            result.add_node(node, name=self.names[index], split=SPLITS[self.split[example]])
            if self.is_set:
                result.nodes[node]["graph"] = int(self.members[index])
            if self.predicts_graphs:
                continue
            if self.values is not None:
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


def _counted(number: int, noun: str) -> str:
    return tr("{count:NOUN|NOUNs}".replace("NOUN", noun), count=number)


def _pick(texts: Sequence[str], rows: Array) -> tuple[str, ...]:
    return tuple(texts[row] for row in rows)


def _are_equal(first: object, second: object) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.array_equal(first, second, equal_nan=True)
    return type(first) is type(second) and first == second
