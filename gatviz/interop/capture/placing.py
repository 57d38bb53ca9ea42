"""Which nodes each softmax was over. Sets of nodes are told apart by the inputs behind them."""

import math
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import torch

from gatviz.core.arrays import Array
from gatviz.interop.capture.inputs import Input
from gatviz.interop.capture.watcher import Gather, Softmax
from gatviz.readers.networks.objects import to_numpy

MAX_HEADS = 256


class UnreadError(Exception):
    """Why a softmax cannot be drawn, as the end of a sentence that starts with its module."""


@dataclass(eq=False)
class NodeSet:
    name: str
    size: int
    inputs: list[Input] = field(default_factory=list)
    members: Array | None = None  # each node's graph, in a batch

    def attribute(self, name: str) -> Any:
        """As in `y` or `n_id`, from the Data that holds these nodes."""
        stores = (each.store for each in self.inputs if each.store is not None)
        return next((store[name] for store in stores if name in store), None)


@dataclass
class Part:
    """Some of a softmax's edges, numbered within their node sets."""

    sender_set: NodeSet
    senders: Array
    receiver_set: NodeSet
    receivers: Array


@dataclass
class Placed:
    """Edge e and head k are at `rows[e] + columns[k]` of the flattened softmax."""

    softmax: Softmax
    parts: list[Part]
    rows: Array
    columns: Array
    relation: str = ""
    is_readout: bool = False  # its receivers are then graphs


class Placer:
    def __init__(self, inputs: list[Input]) -> None:
        self.inputs = inputs
        self.sets: list[NodeSet] = []
        self._known: dict[Any, NodeSet] = {}  # by type, by input, or by an edge list and its row
        self._sampled: set[tuple[NodeSet, int]] = set()  # a set's first rows that a layer gave out

    def place(self, softmax: Softmax) -> Placed:
        if softmax.problem:
            raise UnreadError(softmax.problem)
        placed = self._matrix(softmax) if softmax.receivers is None else self._edges(softmax)
        if len(placed.columns) > MAX_HEADS:
            raise UnreadError(f"has {len(placed.columns):,} heads, and the limit is {MAX_HEADS}")
        if not len(placed.rows):
            raise UnreadError("has no edges")
        return placed

    def among(self, origins: int) -> list[Input]:
        return [each for at, each in enumerate(self.inputs) if origins > 0 and origins >> at & 1]

    def _new(self, name: str, size: int) -> NodeSet:
        taken = sum(each.name.split(" #")[0] == name for each in self.sets)
        self.sets.append(NodeSet(f"{name} #{taken + 1}" if taken else name, size))
        return self.sets[-1]

    def _of_type(self, name: str, least: int) -> NodeSet:
        if name not in self._known:
            self._known[name] = made = self._new(name, 0)
            made.inputs = [each for each in self.inputs if each.key == name]
            made.size = max(
                (
                    len(each.tensor)
                    for each in made.inputs
                    if each.tensor.ndim and each.store is None
                ),
                default=0,
            )
            made.size = max(
                [
                    made.size,
                    *(each.store.num_nodes for each in made.inputs if each.store is not None),
                ]
            )
        self._known[name].size = max(self._known[name].size, least)
        return self._known[name]

    def _of_inputs(self, size: int, edge_lists: list[Input], origins: int) -> NodeSet:
        """The set that its edge list is known to be on, else its features', else a new one."""
        sources = [each for each in self.among(origins) if each.tensor.ndim]
        features = [
            each
            for each in sources
            if not each.is_edge_list
            and (size in each.tensor.shape[:2] or each.tensor.shape[:2].numel() == size)
        ]
        stores = [each.store for each in edge_lists + features if each.store is not None]
        keys: list[list[Any]] = [
            edge_lists,
            features,
            [each.key for each in features if isinstance(each.key, str)],
        ]
        # Features that are parameters or constants say nothing, and nor do edges made from them.
        keys.append(
            []
            if features and edge_lists
            else [each for each in sources if not edge_lists or each.store is None]
        )
        found = next(
            filter(None, ({self._known[key] for key in own if key in self._known} for own in keys)),
            set(),
        )
        if not found and not features and not stores:
            found = set(self.sets[:1])
        if len(found) > 1:
            raise UnreadError("joins sets of nodes in a way that its inputs do not show")
        typed = {
            each.key
            for each in features
            if any(each.key in other.key[::2] for other in self.inputs if other.relation)
        }
        name = next((each.name for each in features + edge_lists), "node")
        nodes = (
            found.pop()
            if found
            else self._of_type(typed.pop(), size)
            if len(typed) == 1
            else self._new(name.split(".")[0] if stores else name, size)
        )
        if size != nodes.size and (nodes, size) not in self._sampled:
            raise UnreadError(f"runs on {size:,} nodes, not the {nodes.size:,} that went in")
        for each in edge_lists + features:
            if self._known.setdefault(each, nodes) is nodes and each not in nodes.inputs:
                nodes.inputs.append(each)
        return nodes

    def _edges(self, softmax: Softmax) -> Placed:
        assert softmax.alpha is not None
        receivers, shape = (
            to_numpy(softmax.receivers).astype(np.int64, copy=False),
            softmax.alpha.shape,
        )
        rows = np.arange(len(receivers)) * math.prod(shape[softmax.axis + 1 :])
        placed = Placed(softmax, [], rows, _offsets(shape, [softmax.axis]))
        edge_lists = [each for each in self.among(softmax.edge_origins) if each.is_edge_list]
        senders = (
            None
            if softmax.senders is None
            else to_numpy(softmax.senders).astype(np.int64, copy=False)
        )
        is_apart = bool(softmax.sides and softmax.sides[0].origins)
        if senders is None or (
            is_apart and not edge_lists and np.array_equal(senders, np.arange(len(senders)))
        ):
            if edge_lists and len(receivers) not in [each.size for each in self.sets]:
                raise UnreadError("is over edges whose senders could not be found")
            return self._readout(
                placed, self._of_inputs(len(receivers), [], softmax.origins), receivers
            )
        assert softmax.sides
        relations = [each for each in edge_lists if each.relation]
        if softmax.relation:
            placed.parts, placed.relation = (
                [self._typed(softmax.relation, senders, receivers, softmax.sides)],
                " ".join(softmax.relation),
            )
        elif len(relations) > 1:
            placed.parts, placed.relation = (
                self._joined(relations, senders, receivers),
                "all relations",
            )
        elif relations:
            kinds = relations[0].key
            is_reversed = kinds[0] != kinds[2] and _is_reversed(relations[0], senders, receivers)
            placed.parts = [self._typed(kinds[::-1] if is_reversed else kinds, senders, receivers)]
            placed.relation = " ".join(kinds) + ", reversed" * is_reversed
        elif is_apart:
            placed.parts = [self._bipartite(edge_lists, senders, receivers, softmax.sides)]
        else:
            sent, received = softmax.sides
            nodes = self._of_inputs(max(sent.rows, received.rows), edge_lists, softmax.origins)
            self._sampled |= {(nodes, received.rows)}
            placed.parts = [Part(nodes, senders, nodes, receivers)]
        return placed

    def _typed(self, kinds: Any, senders: Array, receivers: Array, sides: Any = None) -> Part:
        sizes = (
            [side.rows for side in sides]
            if sides
            else [1 + ends.max(initial=-1) for ends in (senders, receivers)]
        )
        return Part(
            self._of_type(kinds[0], int(sizes[0])),
            senders,
            self._of_type(kinds[2], int(sizes[1])),
            receivers,
        )

    def _joined(self, relations: list[Input], senders: Array, receivers: Array) -> list[Part]:
        """One softmax over the relations end to end, each with its node numbers shifted."""
        pairs = [_pairs(each) for each in relations]
        starts = np.cumsum([each.shape[1] for each in pairs])
        if starts[-1] == len(senders):
            pieces = np.split(np.stack([senders, receivers]), starts[:-1], axis=1)
            if not any(
                np.diff(piece - own).any() for piece, own in zip(pieces, pairs, strict=True)
            ):
                return [
                    self._typed(each.key, *own) for each, own in zip(relations, pairs, strict=True)
                ]
        raise UnreadError("joins several relations on node numbers that could not be traced")

    def _bipartite(
        self,
        edge_lists: list[Input],
        senders: Array,
        receivers: Array,
        sides: tuple[Gather, Gather],
    ) -> Part:
        """Each end is the set that its row of the edge list has been, else that of its features."""
        rows: list[Any] = [None, None]
        for source in edge_lists[:1]:
            # A list that is an earlier one reversed joins the same two sets.
            earlier = (key[0] for key in self._known if isinstance(key, tuple))
            source = next(
                (each for each in earlier if np.array_equal(_pairs(each)[::-1], _pairs(source))),
                source,
            )
            rows = [(source, 0), (source, 1)][
                :: -1 if _is_reversed(source, senders, receivers) else 1
            ]
        found = []
        for key, side, name in zip(rows, sides, ("source", "target"), strict=True):
            own = [
                each
                for each in self.among(side.origins)
                if not each.is_edge_list and each.tensor.shape[:1] == (side.rows,)
            ]
            nodes = self._known.get(key) or (self._known.get(own[0]) if len(own) == 1 else None)
            if nodes is None or nodes in found or nodes.size != side.rows:
                is_named = len(own) == 1 and not own[0].name[-1].isdigit()
                nodes = self._new(
                    own[0].name.split(".")[-1].removeprefix("x_") if is_named else name, side.rows
                )
            for each in [key] * (key is not None) + own * (len(own) == 1):
                self._known.setdefault(each, nodes)
            found.append(nodes)
        return Part(found[0], senders, found[1], receivers)

    def _readout(self, placed: Placed, nodes: NodeSet, members: Array) -> Placed:
        known = self.members_of(nodes)
        if (
            members[0]
            or not np.isin(np.diff(members), (0, 1)).all()
            or not (known is None or np.array_equal(known, members))
        ):
            raise UnreadError("pools nodes into groups that are not the graphs")
        nodes.members, placed.is_readout = members, True
        placed.parts = [Part(nodes, np.arange(nodes.size), nodes, members)]
        return placed

    def members_of(self, nodes: NodeSet) -> Array | None:
        """The batch vector: a Data's, or an argument of that name."""
        given = [
            nodes.attribute("batch"),
            *(each.tensor for each in self.inputs if each.name == "batch"),
        ]
        fitting = (
            to_numpy(each) for each in given if each is not None and each.shape == (nodes.size,)
        )
        return next(fitting, None) if nodes.members is None else nodes.members

    def _matrix(self, softmax: Softmax) -> Placed:
        if softmax.allowed is None:
            raise UnreadError("is over too many things to be a dense attention matrix")
        shape, axis = softmax.allowed.shape, softmax.axis
        across = next(
            (
                at
                for at in (axis - 1, axis + 1)
                if 0 <= at < len(shape) and shape[at] == shape[axis]
            ),
            None,
        )
        leading = axis if across is None else min(axis, across)
        sizes = self._graph_sizes(softmax, leading)
        graphs = 1 if sizes is None else len(sizes)
        counts = np.full(graphs, shape[axis]) if sizes is None else sizes
        known = [each.size for each in self.sets] + [
            each.tensor.shape[:count].numel()
            for each in self.among(softmax.origins)
            if not each.is_edge_list
            for count in (1, 2)
        ]
        if shape[axis] < 2 or counts.max() != shape[axis] or (known and counts.sum() not in known):
            raise UnreadError(f"is over {shape[axis]:,} things that are not the nodes")
        nodes, starts = (
            self._of_inputs(int(counts.sum()), [], softmax.origins),
            np.cumsum(counts) - counts,
        )
        axes = [0] * (sizes is not None) + [at for at in (across, axis) if at is not None]
        others = [at for at in range(len(shape)) if at not in axes]
        allowed = (
            softmax.allowed.permute(axes + others)
            .reshape(*(shape[at] for at in axes), -1)
            .any(dim=-1)
        )
        cells = np.nonzero(to_numpy(allowed.reshape(graphs, *allowed.shape[sizes is not None :])))
        # Padding is no node.
        graph, *ends = (each[np.max(cells[1:], axis=0) < counts[cells[0]]] for each in cells)
        rows = sum(
            at * math.prod(shape[own + 1 :])
            for at, own in zip([graph] * (sizes is not None) + ends, axes, strict=True)
        )
        placed = Placed(softmax, [], np.asarray(rows), _offsets(shape, axes))
        members = np.repeat(np.arange(graphs), counts)
        if across is None:
            if len(graph) != nodes.size:
                raise UnreadError("pools only some of the nodes")
            return self._readout(placed, nodes, members)
        nodes.members = members if graphs > 1 else nodes.members
        placed.parts = [Part(nodes, starts[graph] + ends[1], nodes, starts[graph] + ends[0])]
        return placed

    def _graph_sizes(self, softmax: Softmax, leading: int) -> Array | None:
        """If a dense softmax's first axis is the graphs of a batch, their sizes."""
        assert softmax.allowed is not None
        shape, sources = softmax.allowed.shape, self.among(softmax.origins)
        if not leading:
            return None
        for each in sources:
            tensor = each.tensor
            is_vector = tensor.ndim == 1 and tensor.dtype == torch.long and "batch" in each.name
            if is_vector and len(sizes := np.bincount(to_numpy(tensor))) == shape[0]:
                return sizes
        is_stacked = any(
            each.tensor.ndim == 3 and each.tensor.shape[:2] == (shape[0], shape[softmax.axis])
            for each in sources
        )
        is_batch = softmax.has_batch_axis or leading > 1 or is_stacked
        return np.full(shape[0], shape[softmax.axis]) if is_batch else None


def _offsets(shape: torch.Size, without: list[int]) -> Array:
    """Where each head starts in a flattened tensor: every axis but these counts heads."""
    steps = (
        np.arange(size) * math.prod(shape[at + 1 :])
        for at, size in enumerate(shape)
        if at not in without
    )
    return np.array([sum(each) for each in product(*steps)], int)


def _pairs(edge_list: Input) -> Array:
    """Senders above receivers. A sparse adjacency has its receivers in rows."""
    if edge_list.tensor.layout != torch.strided:
        return to_numpy(edge_list.tensor.to_sparse_coo().coalesce().indices())[::-1]
    pairs = to_numpy(edge_list.tensor).astype(np.int64)
    return pairs if len(pairs) == 2 else pairs.T


def _is_reversed(edge_list: Input, senders: Array, receivers: Array) -> bool:
    """Whether a layer ran along a bipartite edge list backwards. Its own self-loops are no clue."""
    pairs = _pairs(edge_list)
    if np.array_equal(pairs, (senders, receivers)) or np.array_equal(pairs, (receivers, senders)):
        return not np.array_equal(pairs, (senders, receivers))
    used, known = senders != receivers, (pairs[0] << 32) + pairs[1]
    for is_reversed, (first, second) in enumerate([(senders, receivers), (receivers, senders)]):
        if np.isin((first[used] << 32) + second[used], known).all():
            return bool(is_reversed)
    raise UnreadError("runs between two sets of nodes on edges that could not be traced")
