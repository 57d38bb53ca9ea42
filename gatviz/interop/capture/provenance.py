"""What else the inputs tell about a table: its edges' positions and relations, and time steps."""

from dataclasses import dataclass

import numpy as np
import torch

from gatviz.core.arrays import Array
from gatviz.interop.capture.inputs import Input
from gatviz.interop.capture.node_sets import Nodes
from gatviz.interop.capture.owners import Owners, lone, unpacked
from gatviz.interop.capture.recording import Recording
from gatviz.interop.capture.shadows import NOTHING, counting
from gatviz.interop.capture.sums import numbers_in
from gatviz.interop.capture.tables import Table

_EDGE_TYPES = ("edge_type", "edge_types", "etype", "etypes", "relation", "relations")


@dataclass(frozen=True)
class EdgeFacts:
    positions: Array | None = None  # in the input's edge list; −1 where the model added the edge
    relations: Array | None = None  # an index into `relation_names`, or −1
    relation_names: tuple[str, ...] = ()
    only_list: Input | None = None  # the edge list, if all come from one

    @property
    def num_positions(self) -> int | None:
        return None if self.only_list is None else self.only_list.pairs.shape[1]


class InputEdges:
    """Follows each position of each edge list to the index of a sum."""

    def __init__(self, inputs: list[Input], recording: Recording, nodes: Nodes) -> None:
        self.inputs = inputs
        self.lists = [each for each in inputs if each.is_edge_list]
        self.starts = np.cumsum([0, *(each.pairs.shape[1] for each in self.lists)])
        values = dict(zip(inputs, recording.inputs, strict=True))
        seeds = {}
        for each, start in zip(self.lists, self.starts, strict=False):
            positions = int(start) + torch.arange(each.pairs.shape[1])
            seeds[values[each]] = positions[None] if len(each.tensor) == 2 else positions[:, None]
        self.named = nodes.seeds.get(values[self.lists[0]]) if len(self.lists) == 1 else None
        self.owners = Owners(seeds)
        for step in recording.tape.steps:
            if not step.outputs[0].dtype.is_floating_point:
                self.owners.follow(step)

    def facts_of(self, table: Table) -> EdgeFacts:
        numbers = None if table.is_readout else self._numbers(table)
        if numbers is None:
            return EdgeFacts()
        is_given = numbers != NOTHING
        which = np.searchsorted(self.starts, numbers, "right") - 1
        positions = np.where(is_given, numbers - self.starts[which], NOTHING)
        used = np.flatnonzero(np.bincount(which[is_given])).tolist()
        if not used:
            return EdgeFacts()
        lists = [self.lists[at] for at in used]
        only_list = lists[0] if len(lists) == 1 else None
        if all(each.relation for each in lists):
            relations = np.where(is_given, np.searchsorted(used, which), NOTHING)
            names = tuple(" ".join(each.key) for each in lists)
            return EdgeFacts(positions, relations, names, only_list)
        if only_list is None:
            return EdgeFacts()
        types = self._types_of(only_list)
        if types is None:
            return EdgeFacts(positions, only_list=only_list)
        kinds, codes = np.unique(types, return_inverse=True)
        relations = np.where(is_given, codes[positions], NOTHING)
        return EdgeFacts(positions, relations, tuple(map(str, kinds)), only_list)

    def _numbers(self, table: Table) -> Array | None:
        """Each edge's number among all the lists' edges."""
        addition = table.found.addition
        if addition.index_value in self.owners.of and addition.lift_index:
            numbers = lone(addition.lift_index(self.owners.of[addition.index_value]))
            return table.ends.terms.by_column(numbers)[:, 0].numpy()[table.terms[:, 0]]
        if self.named is None:
            return None
        # A matrix that was made from the one edge list has each of its edges once.
        senders, receivers = (self.named if len(self.named) == 2 else self.named.T).numpy()
        size = 1 + max(self.named.max().item(), table.senders.max(), table.receivers.max())
        given, firsts = np.unique(receivers * size + senders, return_index=True)
        wanted = table.receivers * size + table.senders
        at = np.searchsorted(given, wanted).clip(max=len(given) - 1)
        return np.where(given[at] == wanted, firsts[at], NOTHING)

    def _types_of(self, edges: Input) -> Array | None:
        for each in self.inputs:
            is_beside = each.last_name in _EDGE_TYPES and each.store is edges.store
            if is_beside and each.tensor.shape == edges.pairs.shape[1:]:
                return each.plain.cpu().numpy()
        return None


def steps_of(
    tables: list[Table], inputs: list[Input], recording: Recording, nodes: Nodes
) -> list[Array | None]:
    """For each table, each head's time step, if its weights come from one.

    Time is the first axis of the features, other than the nodes' and the graphs', that tells some
    heads apart. Three axes leave none for time unless the nodes come first.
    """
    nothing: list[Array | None] = [None] * len(tables)
    if len(nodes.sets) != 1 or not nodes.sets[0].features:
        return nothing
    (own,) = nodes.sets
    features = own.features[0]
    shape = features.tensor.shape
    free = [axis for axis in range(len(shape)) if axis not in (own.axis, own.graph_axis)]
    for axis in free if len(free) > 1 else []:
        owners = Owners({recording.inputs[inputs.index(features)]: counting(shape, axis)})
        for step in recording.tape.steps:
            owners.follow(step)
        steps = [_steps_in(table, owners) for table in tables]
        if len({step for each in steps if each is not None for step in each.tolist()}) > 1:
            return steps
    return nothing


def _steps_in(table: Table, owners: Owners) -> Array | None:
    source = table.ends.source
    if source not in owners.of:
        return None
    # A recurrent state belongs to an earlier step, so the later of two is the weight's own.
    _, latest = unpacked(owners.of[source])
    steps = latest.expand(numbers_in(source.tensor).shape).flatten().numpy()[table.places]
    is_one_each = (steps == steps[0]).all() and steps.min() != NOTHING
    return steps[0] if is_one_each else None
