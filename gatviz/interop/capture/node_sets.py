"""Which of a model's inputs hold the nodes, and how they are numbered."""

from dataclasses import dataclass, field
from itertools import accumulate, dropwhile
from typing import Any

import torch
from torch import Tensor

from gatviz.interop.capture.additions import addition_in
from gatviz.interop.capture.inputs import FEATURE_NAMES, Input
from gatviz.interop.capture.shadows import counting
from gatviz.interop.capture.tape import Tape, Value

# An input with one of these in its name is about edges or graphs, whatever its shape.
_NOT_FEATURES = ("edge", "bond", "adj", "mask", "batch", "ptr", "bias", "weight", "etype", "length")
_NOT_IN_A_STORE = ("y", "n_id", "node_type")
ATTRIBUTES = ("y", "n_id", "pos", "smiles", "name", "node_type", "batch", "edge_index")


@dataclass(eq=False)
class NodeSet:
    """One type of node, or one of a siamese model's graphs."""

    name: str
    size: int
    features: list[Input] = field(default_factory=list)
    axis: int = 0  # of the nodes, in the features
    graph_axis: int | None = None  # where the graphs of a batch are stacked
    attributes: dict[str, Any] = field(default_factory=dict)  # as a PyG Data has them

    @property
    def nodes_in_graph(self) -> int:
        return self.features[0].tensor.shape[self.axis] if self.features else self.size

    def numbers_in(self, features: Input) -> Tensor:
        """The shadow that gives each number's node. Sampled receivers are the first rows."""
        shape = features.tensor.shape
        nodes = counting(shape, self.axis)
        if self.graph_axis is None:
            return nodes
        return counting(shape, self.graph_axis) * self.nodes_in_graph + nodes


@dataclass(frozen=True)
class Nodes:
    """One idea of where the nodes are. They are numbered one set after another."""

    sets: list[NodeSet]
    seeds: dict[Value, Tensor]  # each input's nodes, as a shadow

    @property
    def starts(self) -> list[int]:
        return list(accumulate((each.size for each in self.sets), initial=0))

    @property
    def nodes_in_graph(self) -> int:
        return self.sets[0].nodes_in_graph if self.sets else 0


def features_among(inputs: list[Input]) -> list[Input]:
    """The inputs that may have a row for each node, likeliest first."""
    edge_counts = {each.pairs.shape[1] for each in inputs if each.is_edge_list}

    def may_be(each: Input) -> bool:
        tensor = each.tensor
        name = each.last_name
        if not tensor.ndim or tensor.layout != torch.strided or each.is_edge_list or each.relation:
            return False
        if name in FEATURE_NAMES or (isinstance(each.key, str) and each.store is None):
            return not any(word in each.name for word in _NOT_FEATURES)
        if any(word in name for word in _NOT_FEATURES) or tensor.dtype == torch.bool:
            return False
        return each.store is None or name not in _NOT_IN_A_STORE

    found = [each for each in inputs if may_be(each)]
    found.sort(key=lambda each: (each.last_name not in FEATURE_NAMES, is_adjacency(each.tensor)))
    if found and is_adjacency(found[0].tensor) and found[0].last_name not in FEATURE_NAMES:
        return found[:1] if torch.equal(found[0].tensor, _identity_like(found[0].tensor)) else []
    first_size = len(found[0].tensor) if found else 0
    return found[:1] + [
        each
        for each in found[1:]
        if each.last_name in FEATURE_NAMES
        or each.key is not None
        or not (_is_structure(each, found[0]) or len(each.tensor) in edge_counts - {first_size})
    ]


def _identity_like(matrix: Tensor) -> Tensor:
    return torch.eye(matrix.shape[-1]).to(matrix).expand_as(matrix)


def is_adjacency(tensor: Tensor) -> bool:
    """Square, with zeros and nothing below them."""
    if tensor.ndim < 2 or tensor.shape[-1] != tensor.shape[-2] or not tensor.numel():
        return False
    return tensor.layout != torch.strided or bool(tensor.min() == 0)


def _is_structure(other: Input, first: Input) -> bool:
    """Beside the first features: an adjacency, a table of neighbours, or a mask."""
    tensor = other.tensor
    has_fewer_axes = tensor.ndim < first.tensor.ndim and first.store is None
    return not tensor.is_floating_point() or has_fewer_axes or is_adjacency(tensor)


def nodes_of(inputs: dict[Input, Value], tape: Tape, axis: int, is_one_set: bool) -> Nodes:
    """With `is_one_set`, plain arguments are all features of the first one's nodes, or of none."""
    given = list(inputs)
    features = features_among(given)
    sets = _by_type(given, features) or _by_store(given, features)
    sets = sets or _by_argument(features, axis, is_one_set, given) or _without_features(given, tape)
    nodes = Nodes(sets, {})
    for each, start in zip(sets, nodes.starts, strict=False):
        for rows in each.features:
            nodes.seeds[inputs[rows]] = start + each.numbers_in(rows)
    if len(sets) == 1 and not sets[0].features:
        nodes.seeds.update(_rows_picked_from(tape, sets[0].size))
    for edges in (each for each in given if each.is_edge_list):
        named = _named_by(edges, nodes)
        if named is not None:
            nodes.seeds[inputs[edges]] = named if len(edges.tensor) == 2 else named.T
    return nodes


def _attributes(store: Any) -> dict[str, Any]:
    return {name: store[name] for name in ATTRIBUTES if name in store}


def _by_type(inputs: list[Input], features: list[Input]) -> list[NodeSet]:
    """In a HeteroData, or in dictionaries beside one of relations, each key is a type."""
    relations = [each for each in inputs if each.relation]
    if not relations:
        return []
    names = [each.key for each in inputs if isinstance(each.key, str)]
    names += [end for each in relations for end in each.key[::2]]
    sets = []
    for name in dict.fromkeys(names):
        own = [each for each in features if each.key == name]
        stores = [each.store for each in inputs if each.key == name and each.store is not None]
        sizes = [len(each.tensor) for each in own[:1]] + [store.num_nodes for store in stores[:1]]
        for edges in relations:
            if edges.is_edge_list and edges.tensor.numel():
                ends = zip(edges.key[::2], edges.pairs, strict=True)
                sizes += [int(row.max()) + 1 for kind, row in ends if kind == name]
        size = max(filter(None, sizes), default=0)
        own = [each for each in own if len(each.tensor) == size]
        sets.append(NodeSet(name, size, own, attributes=_attributes(stores[0]) if stores else {}))
    return sets


def _by_store(inputs: list[Input], features: list[Input]) -> list[NodeSet]:
    """Each PyG Data is a set."""
    sets = {}
    for each in inputs:
        store = each.store
        if store is not None and id(store) not in sets and store.num_nodes:
            size = store.num_nodes
            own = [rows for rows in features if rows.store is store and len(rows.tensor) == size]
            name = each.name.rpartition(".")[0]
            sets[id(store)] = NodeSet(name, size, own, attributes=_attributes(store))
    return list(sets.values())


def _by_argument(
    features: list[Input], axis: int, is_one_set: bool, inputs: list[Input]
) -> list[NodeSet]:
    if not features:
        return []
    first, *others = features
    sets = [_new_set(first, axis, inputs)]
    leading = 1 + max(axis, sets[0].graph_axis or 0)
    for each in others:
        fits = each.tensor.shape[:leading] == first.tensor.shape[:leading]
        if _is_first_rows(each.tensor, first.tensor) or (is_one_set and fits):
            sets[0].features.append(each)
        elif not is_one_set and each.tensor.ndim == first.tensor.ndim:
            sets.append(_new_set(each, axis, inputs))
    if len(sets) == 2 and all(each.name.isdigit() for each in sets):  # PyG's pair of tensors
        sets[0].name = "source"
        sets[1].name = "target"
    if len(sets) == 1:
        named = {each.last_name: each.plain for each in inputs}
        sets[0].attributes = {name: named[name] for name in _OF_PLAIN_ARGUMENTS if name in named}
    return sets


_OF_PLAIN_ARGUMENTS = ("batch", "edge_index", "node_type")


def _is_first_rows(rows: Tensor, whole: Tensor) -> bool:
    """Neighbour sampling passes the receivers as the first rows of the senders."""
    return rows.shape[1:] == whole.shape[1:] and torch.equal(rows, whole[: len(rows)])


def _new_set(features: Input, axis: int, inputs: list[Input]) -> NodeSet:
    shape = features.tensor.shape
    graph_axis = None
    if axis > 0 and (len(shape) > 2 or features.is_embedded):
        graph_axis = 0
    elif len(shape) == 3 and not any(
        each.is_edge_list or is_adjacency(each.plain) for each in inputs
    ):
        graph_axis = 1  # [node, graph, feature], as torch's transformers take
    size = shape[axis] * (1 if graph_axis is None else shape[graph_axis])
    return NodeSet(features.last_name.removeprefix("x_"), size, [features], axis, graph_axis)


def _without_features(inputs: list[Input], tape: Tape) -> list[NodeSet]:
    """A model that keeps its own features has a node for each slot of its softmax, or each row."""
    after_exp = dropwhile(lambda step: step.name != "exp", tape.steps)
    for addition in map(addition_in, after_exp):
        if addition and addition.index is not None:
            return [NodeSet("node", addition.slots[addition.summed[0]])]
    return [NodeSet("node", each.tensor.shape[-1]) for each in inputs if is_adjacency(each.plain)][
        :1
    ]


def _rows_picked_from(tape: Tape, size: int) -> dict[Value, Tensor]:
    """With no features to follow, a table that has a row for each node holds the nodes."""
    seeds = {}
    for step in tape.steps:
        if step.name in ("index", "index_select") and step.arguments.get("dim", 0) == 0:
            table = step.arguments["self"]
            if table.dtype.is_floating_point and table.shape[:1] == (size,):
                seeds[table] = counting(table.shape, 0)
    return seeds


def _named_by(edges: Input, nodes: Nodes) -> Tensor | None:
    """The nodes that an edge list names, as [2, edge], if it is plain which sets it joins."""
    start_of = dict(zip(nodes.sets, nodes.starts, strict=False))
    if edges.relation:
        by_name = {each.name: each for each in nodes.sets}
        ends = [by_name[name] for name in edges.relation[::2]]
    elif edges.store is not None:
        ends = [each for each in nodes.sets if each.name == edges.name.rpartition(".")[0]] * 2
    elif len(nodes.sets) == 1:
        ends = nodes.sets * 2
    else:
        return None
    pairs = edges.pairs.cpu().long()
    if not ends or not pairs.numel() or any(each.size != each.nodes_in_graph for each in ends):
        return None
    if pairs.min() < 0 or any(
        row.max() >= each.size for row, each in zip(pairs, ends, strict=True)
    ):
        return None
    return pairs + torch.tensor([[start_of[each]] for each in ends])
