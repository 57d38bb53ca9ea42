"""The fields of a `Graph` in five groups, each with what follows from it alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gatviz.core.arrays import Array, Features, ranges
from gatviz.messages.notes import Note

if TYPE_CHECKING:
    import pandas as pd

SPLITS = ("unused", "train", "validation", "test")
UNUSED, TRAIN, VALIDATION, TEST = range(4)
SPLIT_KINDS = ("random", "scaffold", "published", "given")
UNLABELLED = -1
BONDS = ("single", "double", "triple", "aromatic")
# What a skeletal formula shows. The hydrogens are those that are not nodes. A stereo bond widens
# from the earlier or the later of its two nodes.
ATOM_MARKS = ("hydrogens", "charge", "isotope", "unpaired electrons")
BOND_MARKS = (
    *BONDS,
    "wedge from earlier",
    "wedge from later",
    "hash from earlier",
    "hash from later",
)
# How molecules are encoded: which atoms are nodes, and whether rings are marked aromatic.
HEAVY_ATOMS = "heavy atoms"
ALL_ATOMS = "all atoms"
KEKULE = "all atoms, Kekulé bonds"  # Mutagenicity in run files of format 2


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Structure:
    """The nodes, the edges, and the graph that each node is in. One graph is a set of one."""

    ids: tuple[str, ...]
    senders: Array
    receivers: Array
    directed: bool
    members: Array  # each node's graph number, ascending from 0
    # Where a file does not say whether edges have a direction: 1 on those that it lists this way.
    listed_edges: Array | None = None

    @property
    def num_nodes(self) -> int:
        """Of all graphs together."""
        return len(self.ids)

    @property
    def num_graphs(self) -> int:
        """1 for a single graph."""
        return int(self.members[-1]) + 1

    @cached_property
    def num_links(self) -> int:
        """Distinct unordered pairs of different nodes."""
        if not self.directed:
            return len(self.senders) // 2
        lower = np.minimum(self.senders, self.receivers)
        higher = np.maximum(self.senders, self.receivers)
        keys = np.sort(lower * self.num_nodes + higher)
        return int(np.count_nonzero(np.diff(keys, prepend=-1)))

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {node: index for index, node in enumerate(self.ids)}

    @cached_property
    def starts(self) -> Array:
        """Graph g has the nodes from starts[g] up to starts[g + 1]."""
        return np.searchsorted(self.members, np.arange(self.num_graphs + 1))

    def nodes_of(self, graphs: Array) -> Array:
        return ranges(self.starts[graphs], self.starts[graphs + 1])

    @cached_property
    def looped_edges(self) -> tuple[Array, Array]:
        """Senders and receivers as the model sees them: sorted, with a self-loop on each node."""
        size = self.num_nodes
        loops = np.arange(size) * (size + 1)
        keys = np.sort(np.concatenate([self.receivers * size + self.senders, loops]), kind="stable")
        return keys % size, keys // size

    def edge_values(self, values: Array, senders: Array, receivers: Array, missing: float) -> Array:
        """Look up `values`, which has one entry for each of this graph's edges, for other edges."""
        keys = np.append(self.receivers * self.num_nodes + self.senders, np.iinfo(np.int64).max)
        wanted = receivers * self.num_nodes + senders
        at = np.searchsorted(keys, wanted)
        return np.where(keys[at] == wanted, np.append(values, missing)[at], missing)

    @cached_property
    def bare_ids(self) -> Array:
        """Among several graphs an id is "12/C1", a graph's number and this id within it."""
        if self.num_graphs > 1 and "/" in self.ids[0]:
            return np.array([node.partition("/")[2] for node in self.ids], object)
        return np.array(self.ids, object)

    @cached_property
    def local_ids(self) -> Array:
        """Each node's id when its graph stands alone. A batch's row numbers then start from 0."""
        if self.num_graphs == 1 or "/" in self.ids[0]:
            return self.bare_ids
        rows = np.arange(self.num_nodes) - self.starts[self.members]
        return rows.astype(str).astype(object)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Inputs:
    """What the model is given."""

    features: Features
    feature_names: tuple[str, ...] = ()
    edge_features: Array | None = None  # [edge, feature]
    edge_feature_names: tuple[str, ...] = ()
    # [feature, (mean, deviation)] of a table's columns, which loading has standardised.
    feature_scaling: Array | None = None
    edge_scaling: Array | None = None
    atom_encoding: str = ""  # empty unless gatviz made the features from molecules

    @property
    def num_features(self) -> int:
        """Of each node, after categories have been one-hot encoded."""
        return int(self.features.shape[1])

    @property
    def num_edge_features(self) -> int:
        """Of each edge; 0 if there are none."""
        return len(self.edge_feature_names)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Targets:
    """What the model should predict. What has a target, a node or a graph, is called an example."""

    predicts_graphs: bool = False
    task: str = "classes"  # or "number" or "labels", whose targets are in `values`
    labels: Array  # for each example, an index into class_names, or UNLABELLED
    class_names: tuple[str, ...]
    values: Array | None = None  # [example, target], NaN where blank
    target_names: tuple[str, ...] = ()
    split: Array  # for each example, an index into SPLITS
    split_kind: str = "given"  # one of SPLIT_KINDS
    # Where it is known what attention ought to find, to measure heads against:
    right_edges: Array | None = None  # for each edge, an index into right_edge_names, or -1
    right_edge_names: tuple[str, ...] = ()
    right_nodes: Array | None = None  # 1 on the first group that decides a target, and so on
    right_node_names: tuple[str, ...] = ()

    @property
    def num_classes(self) -> int:
        """0 where the target is a number or yes/no labels."""
        return len(self.class_names)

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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Appearance:
    """What is only shown. No result depends on it."""

    names: tuple[str, ...]
    graph_names: tuple[str, ...] = ()  # empty where the one graph goes by the name of the whole
    positions: Array | None = None
    edge_weights: Array | None = None  # as the file gives them, to show beside α
    kinds: Array | None = None  # each node's element or type, as an index into kind_names
    kind_names: tuple[str, ...] = ()
    bonds: Array | None = None  # of molecules, each edge's index into BONDS
    atom_marks: Array | None = None  # [node, ATOM_MARKS]; older run files have neither
    bond_marks: Array | None = None  # each edge's index into BOND_MARKS
    smiles: tuple[str, ...] = ()
    is_text: bool = False  # each graph is a sentence, of words in order; kinds are parts of speech

    @property
    def is_set(self) -> bool:
        """Whether it is a set of graphs, or one out of a set. Its nodes may have the targets."""
        return bool(self.graph_names)


@dataclass(frozen=True, eq=False)
class SourceColumns:
    """What a file had that its features do not give back, for a model that encodes it otherwise."""

    of_nodes: "pd.DataFrame"  # those that were left out, or have blanks
    of_edges: "pd.DataFrame"
    edges: Array  # the ends of each row of `of_edges`


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Origin:
    """Where it came from, and what gatviz decided while reading it."""

    name: str
    catalogue_name: str | None = None
    options: tuple[tuple[str, float | str], ...] = ()  # a catalogue graph's, if not its defaults
    notes: tuple[Note, ...] = ()
    source_columns: SourceColumns | None = None  # not saved
