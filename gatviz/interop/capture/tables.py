"""A weighted sum's weights as a table of [edge, head]."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.attention_layer import SUM_TOLERANCE
from gatviz.interop.capture.ends import Ends, UnreadError
from gatviz.interop.capture.masks import NEGLIGIBLE, allowed_in
from gatviz.interop.capture.shadows import NOTHING
from gatviz.interop.capture.sums import Stage, WeightedSum, Weightlikes, numbers_in, scales_after
from gatviz.interop.capture.tape import Value

MAX_HEADS = 256


@dataclass(frozen=True)
class Table:
    """Edges are sorted by receiver, then sender. A read-out's receiver is its first sender.

    A head is one column of one copy: a receiver has a slot for each copy.
    """

    found: WeightedSum
    ends: Ends
    senders: Array
    receivers: Array
    terms: Array  # [edge, copy]
    places: Array  # [edge, head], in the tensor that holds the weights
    scale: Array  # [edge, head], or [1, 1]: what else multiplies a weight before or after the sum
    alpha: Array  # [edge, head]: what multiplies the message in the end
    is_allowed: Array  # [edge]: False where the model's masks forbid an edge that it uses anyway
    division: Tensor | None  # [slot, column]: the part of the scale that comes after the sum
    has_other_senders: bool  # something that is no node has weight too

    @property
    def is_readout(self) -> bool:
        return self.ends.receiver_of_slot is None

    def only(self, edges: Array) -> "Table":
        if edges.all():
            return self
        return replace(
            self,
            senders=self.senders[edges],
            receivers=self.receivers[edges],
            terms=self.terms[edges],
            places=self.places[edges],
            scale=self.scale if self.scale.size == 1 else self.scale[edges],
            alpha=self.alpha[edges],
            is_allowed=self.is_allowed[edges],
        )

    def sums(self) -> Array:
        """[receiver, head], of the receivers that have an edge."""
        return np.add.reduceat(self.alpha, np.flatnonzero(np.diff(self.receivers, prepend=-1)))

    def sums_to_one(self) -> bool:
        return bool(np.allclose(self.sums(), 1, atol=SUM_TOLERANCE))


def table_of(
    found: WeightedSum, ends: Ends, learned: Collection[Value], known: Weightlikes
) -> Table:
    terms = ends.terms
    places = terms.by_column(found.lift(found.weights_name, ends.source_places)).numpy()
    factors = found.later_scale()
    scale = (factors.view(1, 1) if factors.numel() == 1 else terms.by_column(factors)).numpy()
    # A row that is masked throughout may be NaN, and is then no edge.
    weights = numbers_in(ends.source.tensor).cpu().float().flatten().nan_to_num().numpy()
    alpha = weights.take(places)
    alpha *= scale
    division = _division(found, ends, alpha, known)
    if division is not None:
        by_term = division[ends.slots].numpy()
        scale = scale * by_term
        alpha *= by_term
    if alpha.min() < -NEGLIGIBLE:
        raise UnreadError("has negative weights by the time that they meet the messages")
    alpha.clip(min=0, out=alpha)
    is_used: Array = np.any(alpha > NEGLIGIBLE, axis=1)
    is_allowed = np.ones(len(alpha), bool)
    if not is_used.all():
        allowed = allowed_in(ends.source, learned, known).flatten().numpy()
        is_allowed = (allowed[places] & (scale != 0)).any(axis=1)

    senders = ends.senders.numpy()
    slots = ends.slots.numpy()
    is_kept = senders != NOTHING
    if ends.receiver_of_slot is None:
        is_kept &= is_used | is_allowed
        receiver_of_slot = _first_senders(senders[is_kept], slots[is_kept], terms.num_slots)
    else:
        receiver_of_slot = ends.receiver_of_slot.numpy()
    receivers = receiver_of_slot[slots]
    has_other_senders = bool((is_used & (senders == NOTHING) & (receivers != NOTHING)).any())
    rows = np.flatnonzero(is_kept & (receivers != NOTHING))
    if not len(rows):
        raise UnreadError("weights messages that could not be followed back to the nodes")
    is_dense = found.addition.index is None
    rows = rows[_by_copy(senders[rows], receivers[rows], slots[rows], receiver_of_slot, is_dense)]

    def by_head(table: Array) -> Array:
        return table if table.size == 1 else table.take(rows, axis=0).reshape(len(rows), -1)

    table = Table(
        found=found,
        ends=ends,
        senders=senders[rows[:, 0]],
        receivers=receivers[rows[:, 0]],
        terms=rows,
        places=by_head(places),
        scale=by_head(scale),
        alpha=by_head(alpha),
        is_allowed=np.any(is_allowed[rows], axis=1),
        division=division,
        has_other_senders=has_other_senders,
    )
    table = table.only(table.is_allowed | is_used[rows].any(axis=1))
    _check(table)
    return table


def _division(found: WeightedSum, ends: Ends, weights: Array, known: Weightlikes) -> Tensor | None:
    """The scale of each [slot, column] after the sum, if it makes the weights add up to 1.

    A total that two sums share gives each less than that. Anything else is a gate on the output.
    """
    for stage, scale in scales_after(found, known):
        by_slot = ends.terms.by_slot(scale).nan_to_num(posinf=0)
        totals = torch.zeros(by_slot.shape).index_add_(0, ends.slots, torch.from_numpy(weights))
        excess = totals * by_slot - 1
        is_whole = (excess if stage == Stage.TOTAL else excess.abs()) < SUM_TOLERANCE
        if (is_whole | (totals == 0)).all():
            return by_slot
    return None


def _first_senders(senders: Array, slots: Array, num_slots: int) -> Array:
    firsts = np.full(num_slots, np.iinfo(np.int64).max)
    np.minimum.at(firsts, slots, senders)
    return np.where(firsts > senders.max(initial=0), NOTHING, firsts)


def _by_copy(
    senders: Array, receivers: Array, slots: Array, receiver_of_slot: Array, is_dense: bool
) -> Array:
    """The terms as [edge, copy]. A receiver's first slot is the first copy, and so on."""
    size = int(max(senders.max(), receivers.max())) + 1
    is_filled = np.bincount(slots, minlength=len(receiver_of_slot)) > 0
    copy = _occurrence(np.where(is_filled, receiver_of_slot, NOTHING))[slots]
    edges = receivers * size + senders
    if is_dense:
        # A matrix has no repeated edges: if all repeat, heads are summed along with the senders.
        repeat = _occurrence(copy * size**2 + edges)
        if np.ptp(np.bincount(repeat)) == 0:
            copy = copy * (repeat.max() + 1) + repeat
    order = np.argsort(copy * size**2 + edges, kind="stable")
    if np.ptp(np.bincount(copy)) == 0:
        table = order.reshape(copy.max() + 1, -1).T
        if (edges[table] == edges[table[:, :1]]).all():
            return table
    raise UnreadError("has heads that run on different edges")


def _occurrence(keys: Array) -> Array:
    """For each key, how many equal ones come before it."""
    order = np.argsort(keys, kind="stable")
    in_order = keys[order]
    counts = np.empty_like(order)
    counts[order] = np.arange(len(keys)) - np.searchsorted(in_order, in_order)
    return counts


def _check(table: Table) -> None:
    if not len(table.senders):
        raise UnreadError("has no edges")
    if table.alpha.shape[1] > MAX_HEADS:
        raise UnreadError(f"has {table.alpha.shape[1]:,} heads, and the limit is {MAX_HEADS}")
    if table.is_readout and (table.senders == table.receivers).all():
        raise UnreadError("pools the parts of each node, and is not over the nodes")
    if table.is_readout and not table.sums_to_one():
        raise UnreadError("shares nodes out among clusters, or pools with weights of another sum")
