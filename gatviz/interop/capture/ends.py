"""The sender and the receiver of each term of a weighted sum.

The sender is the owner of the message. The receiver is the owner of the slot, by the first of these
rules that agrees with all that is known about whom each weight belongs to:

1. The index of the sum comes from an edge list, which names the node.
2. The slots stand as the senders do, as the rows of a square matrix stand like its columns.
3. One node has a part in every weight of the slot.

If none of them gives a receiver, the sum pools nodes, and may be a read-out.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from gatviz.core.limits import LIMITS
from gatviz.interop.capture.owners import Owners, across, lone, single, union, unpacked
from gatviz.interop.capture.shadows import NOTHING, compact, counting
from gatviz.interop.capture.sums import WeightedSum
from gatviz.interop.capture.tape import Value
from gatviz.interop.capture.terms import Terms


class UnreadError(Exception):
    """Why weights cannot be drawn, as the end of a sentence that starts with their module."""


@dataclass(frozen=True)
class Ends:
    terms: Terms
    source: Value  # the tensor that holds the weights
    source_places: Tensor  # the place there of each weight of the product
    slots: Tensor  # [term]
    senders: Tensor  # [term], NOTHING where it is no node
    receiver_of_slot: Tensor | None  # None where the sum pools nodes


def ends_of(found: WeightedSum, owners: Owners) -> Ends:
    addition = found.addition
    _check_size(found)
    of_messages = _lifted_owners(found, found.messages_name, owners)
    of_weights = _lifted_owners(found, found.weights_name, owners)
    if found.messages not in owners.of and found.weights not in owners.of:
        of_messages = _in_order(found, owners)
    _check_is_over_nodes(found, of_messages, of_weights)
    guesses = [each for each in _guesses(found, owners, of_messages) if each is not None]
    known = [of_messages, of_weights, *guesses]
    if addition.index is not None:
        known.append(addition.index)
    source, source_places = found.sources()
    terms = Terms.of(addition, found.lift(found.weights_name, source_places), known)

    slots = terms.slots()
    messages = terms.by_term(of_messages)
    both = union(messages, terms.by_term(of_weights))
    senders = lone(messages)
    options = [lone(terms.by_slot(each, has_heads=False)[:, 0]) for each in guesses]
    if addition.index is not None:  # only a matrix has rows for what is no node
        options = [each for each in options if bool((each[slots] != NOTHING).all())]
    receivers = next((each for each in options if _agrees(each[slots], senders, both)), None)
    if receivers is None:
        receivers = _in_every_weight(terms, slots, senders, both)
    if receivers is not None:
        # A message that belongs to both ends, or to neither, is from the end that does not receive.
        low, high = unpacked(both)
        is_told = (senders != NOTHING) | ((messages == NOTHING) & bool(messages.max() != NOTHING))
        senders = senders.where(is_told, high.where(low == receivers[slots], low))
    return Ends(terms, source, source_places, slots, senders, receivers)


def _lifted_owners(found: WeightedSum, name: str, owners: Owners) -> Tensor:
    theirs = owners.of.get(found.product.arguments[name])
    if theirs is None:
        return torch.full([1] * len(found.addition.shape), NOTHING)
    return compact(found.lift(name, theirs))


def _summed_size(found: WeightedSum) -> int:
    return torch.Size(found.addition.shape[axis] for axis in found.addition.summed).numel()


def _check_size(found: WeightedSum) -> None:
    size = _summed_size(found)
    limit = LIMITS["nodes in a dense matrix"]
    if found.addition.index is None and size > limit and found.weights.shape.count(size) > 1:
        raise UnreadError(
            f"has {size:,} nodes in a dense matrix, and the limit is {limit:,}: use a smaller graph"
        )
    if not size:
        raise UnreadError("has no edges")


def _in_order(found: WeightedSum, owners: Owners) -> Tensor:
    """Where neither factor comes from the inputs, a matrix of nodes × nodes is told by its size."""
    size = _summed_size(found)
    axes = len(found.addition.shape)
    is_square = found.addition.index is None and found.weights.shape.count(size) == 2
    if not is_square or owners.starts.tolist() != [0, size] or len(found.addition.summed) > 1:
        return torch.full([1] * axes, NOTHING)
    return single(counting(found.addition.shape, found.addition.summed[0]))


def _check_is_over_nodes(found: WeightedSum, of_messages: Tensor, of_weights: Tensor) -> None:
    if found.addition.index is not None and max(of_messages.max(), of_weights.max()) != NOTHING:
        return
    low, high = unpacked(of_weights)
    is_between_nodes = int(of_messages.max()) == NOTHING and bool((low != high).any())
    deciding = of_weights if is_between_nodes else of_messages
    if all(deciding.shape[axis] == 1 for axis in found.addition.summed):
        raise UnreadError(
            f"is over {_summed_size(found):,} things that are not the nodes, such as steps,"
            " features, relations or clusters: if they are the nodes, give their node_axis"
        )


def _guesses(found: WeightedSum, owners: Owners, of_messages: Tensor) -> Iterator[Tensor | None]:
    """The slots' owners by rules 1 and 2."""
    addition = found.addition
    yield owners.by_index(addition)
    if addition.index is not None:
        yield owners.by_position(addition)
        return
    if len(addition.summed) > 1:
        return
    (summed,) = addition.summed
    if not found.path:  # a product of matrices, whose weights have one axis of their own
        is_left = found.weights_name == next(iter(addition.operands))
        yield across(addition, of_messages, summed - 1 if is_left else summed + 1)
        return
    weights = found.lift(found.weights_name, found.sources()[1])
    fitting = [
        axis
        for axis, size in enumerate(weights.shape)
        if size == addition.shape[summed] and axis != summed and of_messages.shape[axis] == 1
    ]
    if len(fitting) == 1:  # an axis is told by its size only if no other has that size
        yield across(addition, of_messages, fitting[0])


def _agrees(receivers: Tensor, senders: Tensor, both: Tensor) -> bool:
    """Whether each term's receiver is the one of its nodes that does not send.

    Where scores have both ends, a term of one node is a self-loop. Else it tells nothing.
    """
    low, high = unpacked(both)
    is_lone = low == high
    if bool(is_lone.all()):
        return True
    is_an_end = (low == receivers) | (high == receivers)
    is_open = (both == NOTHING) | (is_lone & (receivers == NOTHING))
    return bool((is_open | (is_an_end & (is_lone | (receivers != senders)))).all())


def _in_every_weight(terms: Terms, slots: Tensor, senders: Tensor, both: Tensor) -> Tensor | None:
    """Rule 3; None if no term belongs to two nodes."""
    low, high = unpacked(both)
    if bool((low == high).all()):
        return None
    one_term = torch.full([terms.num_slots], NOTHING).scatter_reduce_(0, slots, both, "amax")
    answers = []
    for node in unpacked(one_term):
        own = node[slots]
        is_ruled_out = (low != own) & (high != own) & (both != NOTHING)
        is_ruled_out |= (own == senders) & (low != high)
        answers.append(node.index_fill(0, slots[is_ruled_out], NOTHING))
    first, second = answers
    is_open = (first != second) & (first != NOTHING) & (second != NOTHING)
    receivers = torch.maximum(first, second).masked_fill(is_open, NOTHING)
    is_needed = low != high
    if bool((receivers[slots][is_needed] == NOTHING).any()):
        raise UnreadError("weights pairs of nodes, but adds them up by neither end")
    return receivers
