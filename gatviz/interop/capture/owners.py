"""Which node each number belongs to, followed from the model's inputs through its operations.

A node's features belong to it. An edge's score belongs to both of its ends, so an owner is a pair
of node numbers, packed into one; a single node is a pair of itself. The same rules follow the steps
of a time series, and the positions in an edge list.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import pairwise

import torch
from torch import Tensor

from gatviz.interop.capture.additions import Addition, addition_in
from gatviz.interop.capture.shadows import (
    GATHERS,
    NOTHING,
    aligned,
    compact,
    contents_of,
    counting,
    moved,
    only_moves,
)
from gatviz.interop.capture.tape import Step, Value, found_in

_HALF = 32  # bits for each node of a pair
# These give numbers that no longer stand where their owners did, or that come from no input.
_DISOWNING = {"sort", "topk", "nonzero", "unique2", "unique_dim", "as_strided", "repeat_interleave"}
_LIKE_POINTWISE = {"masked_fill", "where", "tril", "triu"}


def pair(first: Tensor, second: Tensor) -> Tensor:
    packed = torch.minimum(first, second) << _HALF | torch.maximum(first, second)
    return packed.clamp_(min=NOTHING)


def single(node: Tensor) -> Tensor:
    return (node * (1 << _HALF | 1)).clamp_(min=NOTHING)


def unpacked(owners: Tensor) -> tuple[Tensor, Tensor]:
    """The lower and the higher node; both NOTHING where there is no owner."""
    return owners >> _HALF, owners << _HALF >> _HALF


def lone(owners: Tensor) -> Tensor:
    """The node where it is a single one, else NOTHING."""
    low, high = unpacked(owners)
    return low.where(low == high, NOTHING)


def union(first: Tensor, second: Tensor) -> Tensor:
    """Both owners together; NOTHING if that makes more than two nodes."""
    if first is second or (first.shape == second.shape and torch.equal(first, second)):
        return first
    if first.numel() and min(first.min(), second.min()) == NOTHING:
        first, second = (
            first.where(first != NOTHING, second),
            second.where(second != NOTHING, first),
        )
    nodes = [*unpacked(first), *unpacked(second)]
    low = torch.minimum(nodes[0], nodes[2])
    high = torch.maximum(nodes[1], nodes[3])
    is_third = reduce(torch.logical_or, [(node != low) & (node != high) for node in nodes])
    return (low << _HALF | high).masked_fill_(is_third, NOTHING)


def runs_over_nodes(owners: Tensor, axis: int) -> bool:
    """Whether the owner changes often along the axis. Along [x_u ‖ x_v] it changes once."""
    length = owners.shape[axis]
    if length < 2:
        return False
    changes = owners.narrow(axis, 1, length - 1) != owners.narrow(axis, 0, length - 1)
    places = int(changes.movedim(axis, 0).reshape(length - 1, -1).any(dim=1).sum())
    return 2 * places > length - 1 or places > 3


class Owners:
    """The owners of every value so far. A value that has none is absent."""

    def __init__(
        self, seeds: dict[Value, Tensor], starts: Iterable[int] = (), nodes_in_graph: int = 0
    ) -> None:
        """`seeds` has the inputs' nodes, and `starts` each set's first node and then their count.

        `nodes_in_graph` is given where the graphs of a batch are stacked on an axis.
        """
        self.seeds = seeds
        self.nodes_in_graph = nodes_in_graph
        self.of = {value: single(nodes) for value, nodes in seeds.items()}
        self.starts = torch.tensor(list(starts), dtype=torch.long)

    def follow(self, step: Step) -> None:
        if not any(value in self.of for value in step.inputs):
            return
        for value, owners in zip(step.outputs, self._of_outputs(step), strict=False):
            if value not in self.seeds:
                self.set(value, owners)

    def set(self, value: Value, owners: Tensor | None) -> None:
        if owners is not None and owners.numel() and int(owners.max()) != NOTHING:
            self.of[value] = owners
        else:
            self.of.pop(value, None)

    def _of_outputs(self, step: Step) -> list[Tensor | None]:
        if step.is_fresh or step.name in _DISOWNING:
            return []
        if only_moves(step):
            return self._moved(step)
        if step.is_pointwise or step.name in _LIKE_POINTWISE:
            return [self._together(step.inputs, step.outputs[0])]
        if addition := addition_in(step):
            return [self._added(addition)]
        return [self._kept_in_place(step, output) for output in step.outputs]

    def _together(self, values: list[Value], output: Value) -> Tensor | None:
        owners = [aligned(self.of[each], len(output.shape)) for each in values if each in self.of]
        return reduce(union, owners) if owners else None

    def _moved(self, step: Step) -> list[Tensor | None]:
        """What is picked keeps its owner. A row of a table that has none takes its index's."""
        has_owners = any(value in self.of for value in contents_of(step))
        owners: list[Tensor | None] = [*moved(step, self.of.get)] if has_owners else [None]
        picked = owners[0]
        if step.name in GATHERS and (picked is None or bool((picked == NOTHING).any())):
            of_index = self._of_index(step)
            if of_index is not None:
                return [of_index if picked is None else picked.where(picked != NOTHING, of_index)]
        return owners

    def _of_index(self, step: Step) -> Tensor | None:
        """The owners of a gather's one index, on the axes of its result."""
        given = step.arguments["indices" if "indices" in step.arguments else "index"]
        indices = list(found_in(given, Value))
        if len(indices) != 1 or indices[0] not in self.of or indices[0].dtype == torch.bool:
            return None
        (index,) = indices
        owners = self.of[index]
        axes = len(step.outputs[0].shape)
        before = 0
        if step.name == "index_select":
            before = step.arguments["dim"] % max(axes, 1)
        elif step.name == "index":
            before = given.index(index)
        if bool((owners == NOTHING).any()) and step.name != "gather":
            rows = contents_of(step)[0].shape[before]
            owners = single(self.named_by(index.tensor.cpu(), owners, rows))
        after = axes - before - owners.ndim
        return owners[(None,) * before + (...,) + (None,) * after] if after >= 0 else None

    def named_by(self, index: Tensor, owners: Tensor, rows: int) -> Tensor:
        """The node that each entry of an index into this many rows names.

        A self-loop that the model added has no owner. But if the other entries show the rows to be
        a whole set in its own order, it is numbered as they are.
        """
        index, nodes = torch.broadcast_tensors(index, lone(owners))
        is_known = nodes != NOTHING
        if is_known.all() or not is_known.any():
            return nodes
        shifts = (nodes - index)[is_known]
        start = int(shifts[0])
        is_whole_set = (start, start + rows) in pairwise(self.starts.tolist())
        return index + start if is_whole_set and bool((shifts == start).all()) else nodes

    def _kept_in_place(self, step: Step, output: Value) -> Tensor | None:
        """A softmax, a norm or a convolution leaves alone the axes that the owners run along."""
        if output.is_sparse:
            return None
        reduced = step.arguments.get("dim")
        fitting = []
        for value in step.inputs:
            owners = self.of.get(value)
            if owners is None:
                continue
            if value.shape != output.shape and isinstance(reduced, int | list):  # as `max` does
                axes = [reduced] if isinstance(reduced, int) else reduced
                owners = _over_features(owners, axes or range(owners.ndim))
                if len(output.shape) < len(value.shape):
                    owners = owners.squeeze(tuple(axes))
            sizes = zip(owners.shape, output.shape, strict=False)
            if owners.ndim == len(output.shape) and all(own in (1, full) for own, full in sizes):
                fitting.append(owners)
        return reduce(union, fitting) if fitting else None

    def lifted(self, addition: Addition, name: str) -> Tensor | None:
        """The owners of one operand, on the axes of the terms."""
        owners = self.of.get(addition.step.arguments[name])
        return None if owners is None else addition.operands[name](owners)

    def _added(self, addition: Addition) -> Tensor | None:
        owners = self.of_slots(addition)
        output = addition.step.outputs[0]
        if owners is not None:
            owners = compact(owners.expand(addition.slots).reshape(output.shape))
        start = addition.step.arguments.get("self")  # what the sum is added to
        if "self" in addition.operands or start not in self.of:
            return owners
        of_start = aligned(self.of[start], len(output.shape))
        return of_start if owners is None else union(owners, of_start)

    def of_slots(self, addition: Addition) -> Tensor | None:
        """A sum over features keeps its owner. One over nodes belongs to the node in its place."""
        by_position = self.by_index(addition)
        if by_position is None:
            by_position = self.by_position(addition)
        if by_position is not None or (addition.index is not None and len(self.starts)):
            return by_position
        operands = [self.lifted(addition, name) for name in addition.operands]
        kept = [_over_features(each, addition.summed) for each in operands if each is not None]
        return reduce(union, kept) if kept else None

    def by_index(self, addition: Addition) -> Tensor | None:
        """The slots' owners, where the index comes from an edge list, which names nodes."""
        index = addition.index
        value = addition.index_value
        if index is None or value not in self.of or addition.lift_index is None:
            return None
        (axis,) = addition.summed
        named = lone(addition.lift_index(self.of[value]))
        if any(
            size > 1 for each in (index, named) for at, size in enumerate(each.shape) if at != axis
        ):
            return None
        slots, named = torch.broadcast_tensors(index.flatten(), named.flatten())
        is_named = named != NOTHING
        nodes = torch.full([addition.slots[axis]], NOTHING)
        nodes[slots[is_named]] = named[is_named]
        if not torch.equal(nodes[slots[is_named]], named[is_named]):
            return None
        nodes = self.named_by(torch.arange(len(nodes)), single(nodes), len(nodes))
        return single(nodes).view([-1 if at == axis else 1 for at in range(index.ndim)])

    def by_position(self, addition: Addition) -> Tensor | None:
        """The slots' owners, where a sum over nodes has a slot for each, as adjacency @ x has."""
        if len(addition.operands) == 1:
            (name,) = addition.operands
            return self.by_numbering(addition, self.lifted(addition, name))
        left, right = addition.operands
        if addition.index is not None:  # a sparse matrix times rows
            rows = addition.step.arguments[right]
            return self.of.get(rows) if rows.shape[0] == addition.slots[0] else None
        (inner,) = addition.summed
        for name, others_axis in ((right, inner - 1), (left, inner + 1)):
            found = across(addition, self.lifted(addition, name), others_axis)
            if found is not None:
                return found
        return None

    def by_numbering(self, addition: Addition, terms: Tensor | None) -> Tensor | None:
        """The slots' owners, where an index that the model made has a slot for each node."""
        if addition.index is None or terms is None or len(self.starts) != 2:
            return None
        (axis,) = addition.summed
        size = addition.slots[axis]
        if size not in (self.nodes_in_graph, int(self.starts[-1])):
            return None
        highest = unpacked(terms)[1].amax(axis, keepdim=True)
        slots = counting(addition.slots, axis)
        return single((highest // size * size + slots).where(highest != NOTHING, NOTHING))


def across(addition: Addition, senders: Tensor | None, axis: int) -> Tensor | None:
    """The senders, laid along another axis of the same length: those of a square matrix."""
    (summed,) = addition.summed
    if senders is None or senders.shape[axis] > 1 or senders.shape[summed] < 2:
        return None
    if addition.shape[axis] != addition.shape[summed]:
        return None
    nodes = lone(senders)
    if not torch.equal(single(nodes), senders):
        return None
    # Each node has one place on the axis, which those of a table of neighbours do not.
    places = counting(nodes.shape, summed).expand_as(nodes)[nodes != NOTHING]
    nodes = nodes[nodes != NOTHING]
    place_of = torch.zeros(int(nodes.max()) + 1, dtype=torch.long).index_put_((nodes,), places)
    return senders.transpose(summed, axis) if torch.equal(place_of[nodes], places) else None


def _over_features(owners: Tensor, axes: Iterable[int]) -> Tensor:
    """The owners that are left when these axes are summed; none, if one runs over nodes."""
    for axis in axes:
        if runs_over_nodes(owners, axis):
            return owners.new_full([1] * owners.ndim, NOTHING)
        if owners.shape[axis] > 1:
            ends = owners.where(owners != NOTHING, owners.amax(axis, keepdim=True))
            owners = union(ends.amin(axis, keepdim=True), ends.amax(axis, keepdim=True))
    return owners
