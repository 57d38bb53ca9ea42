"""From the softmaxes of one pass to named layers, and whether those form a chain."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.interop.arrays import check_sums, sorting_order
from gatviz.interop.capture.placing import NodeSet, Placed, Placer, UnreadError
from gatviz.interop.capture.reruns import Read
from gatviz.interop.capture.watcher import Watcher
from gatviz.readers.networks.objects import to_numpy


def is_within(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern) or name.startswith(f"{pattern}.")


def read_layers(watcher: Watcher, placer: Placer) -> tuple[list[Read], list[NodeSet], list[str]]:
    placed, skipped = list[Placed](), list[str]()
    for softmax in watcher.softmaxes:
        if softmax.is_used and watcher.is_wanted(softmax.module):
            try:
                placed.append(placer.place(softmax))
            except UnreadError as why:
                skipped.append(f"a softmax in {softmax.module}, which {why}")
    used = {
        nodes
        for each in placed
        for part in each.parts
        for nodes in (part.sender_set, part.receiver_set)
    }
    sets = [each for each in placer.sets if each in used]
    starts = dict(zip(sets, np.cumsum([0, *(each.size for each in sets)]).tolist(), strict=False))
    size = sum(each.size for each in sets)
    check_limit("nodes", size, "The graph")
    reads, orders = [], list[tuple[Array, ...]]()
    for each, name in zip(placed, _names(placed), strict=True):
        try:
            if each.is_readout and len(sets) > 1:
                raise GatvizError("pools one of several sets of nodes")
            reads.append(_layer(each, name, starts, size, orders))
        except GatvizError as why:
            skipped.append(f"{name}, which {why}")
    for name, module in watcher.call.model.named_modules():
        has_softmax = any(is_within(each.module, name) for each in watcher.softmaxes) or not name
        if (
            isinstance(module, torch.jit.ScriptModule)
            and "." not in name
            and watcher.is_wanted(name)
        ):
            skipped.append(f"{name or 'the model'}, which is TorchScript and cannot be watched")
        elif (
            name in watcher.ran
            and watcher.is_wanted(name)
            and not has_softmax
            and "Attention" in type(module).__name__
        ):
            skipped.append(f"{name}, which computes its attention without a softmax")
    return reads, sets, list(dict.fromkeys(skipped))


def _names(placed: list[Placed]) -> Iterator[str]:
    relations = {
        each.softmax.module: {
            other.relation for other in placed if other.softmax.module == each.softmax.module
        }
        for each in placed
    }
    calls = Counter[str]()
    for each in placed:
        name = each.softmax.module + f" ({each.relation})" * (
            len(relations[each.softmax.module]) > 1
        )
        calls[name] += 1
        yield name + f" (call {calls[name]})" * (calls[name] > 1)


def _layer(
    placed: Placed,
    name: str,
    starts: dict[NodeSet, int],
    size: int,
    orders: list[tuple[Array, ...]],
) -> Read:
    """`orders` remembers how edge lists were sorted, since most layers share theirs."""
    assert placed.softmax.alpha is not None
    senders = np.concatenate([part.senders + starts[part.sender_set] for part in placed.parts])
    receivers = np.concatenate(
        [part.receivers + starts[part.receiver_set] for part in placed.parts]
    )
    if placed.is_readout:
        receivers = np.searchsorted(receivers, receivers)
    same = (
        each
        for each in orders
        if np.array_equal(each[0], senders) and np.array_equal(each[1], receivers)
    )
    if (known := next(same, None)) is None:
        order = sorting_order(size, senders, receivers)
        orders.append(known := (senders, receivers, order, senders[order], receivers[order]))
    rows, heads, raw = placed.rows[known[2]], len(placed.columns), to_numpy(placed.softmax.alpha)
    if placed.softmax.axis == 0 and placed.softmax.receivers is not None:
        alpha = raw.reshape(-1, heads).take(known[2], axis=0)
    else:
        alpha = raw.ravel()[rows[:, None] + placed.columns]
    layer = LayerAttention(
        size, known[3], known[4], alpha, name, placed.is_readout, placed.relation
    )
    try:
        check_sums(layer)
    except GatvizError:
        raise GatvizError("does not sum to 1 over each receiver's senders") from None
    return Read(layer, placed.softmax.number, placed.softmax.alpha.shape, rows, placed.columns)


def one_readout(steps: list[LayerAttention]) -> LayerAttention | None:
    """A read-out that runs several times, or several read-outs, have their heads side by side."""
    if not steps:
        return None
    first: Any = steps[0]
    parts = {
        key: join([getattr(step, key) for step in steps])
        for key, join in (("alpha", np.hstack), ("effect", np.hstack), ("changes", np.vstack))
        if getattr(first, key) is not None
    }
    return replace(first, name=" + ".join(step.name for step in steps), **parts)


def is_chain(watcher: Watcher, reads: list[Read], output: Any) -> bool:
    """Whether each layer feeds the next and the last the output, with no other messages passed."""
    attended = [each for each in watcher.softmaxes if each.is_used]
    if len(attended) != len(reads) or watcher.passed_messages - {each.module for each in attended}:
        return False
    is_linked = all(
        later.origins & watcher.bit_of(earlier) for earlier, later in pairwise(attended)
    )
    return len(attended) == 1 or (
        is_linked and bool(watcher.origins(output) & watcher.bit_of(attended[-1]))
    )
