"""One sweep over the tape, for one idea of which inputs hold the nodes."""

from dataclasses import dataclass, field
from functools import reduce
from operator import or_

import numpy as np
import torch

from gatviz.interop.capture.additions import Addition, addition_in
from gatviz.interop.capture.ends import Ends, UnreadError, ends_of
from gatviz.interop.capture.node_sets import Nodes
from gatviz.interop.capture.owners import Owners, single, unpacked
from gatviz.interop.capture.probe import check_against_model
from gatviz.interop.capture.recording import Recording
from gatviz.interop.capture.sums import (
    Stage,
    WeightedSum,
    Weightlike,
    weighted_sum_in,
    weightlike_after,
)
from gatviz.interop.capture.tables import Table, table_of
from gatviz.interop.capture.tape import ModuleCall, Step, Value


@dataclass(frozen=True)
class Unread:
    module: str
    reason: str  # the end of a sentence that starts with the module; any advice follows a colon
    is_certain: bool = True  # that it is attention; an exponential alone may be anything

    def __str__(self) -> str:
        advice = "" if ": " in self.reason else ": gatviz.from_arrays takes any coefficients"
        return f"{self.module}, which {self.reason}{advice}"


@dataclass
class Flow:
    nodes: Nodes
    owners: Owners
    tables: list[Table] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    # For each value, a bit for each weighted sum that it depends on, at the number of its step.
    upstream: dict[Value, int] = field(default_factory=dict)
    passes_other_messages: bool = False  # between nodes, with no attention, as a GCN does


def module_of(found: WeightedSum) -> ModuleCall:
    """The innermost module that both computes the weights and uses them."""
    calls = zip(found.origin.source.scope, found.product.scope, strict=False)
    return [ours for ours, theirs in calls if ours is theirs][-1]


def bit_of(found: WeightedSum) -> int:
    return 1 << found.addition.step.number


class Sweep:
    def __init__(self, recording: Recording, nodes: Nodes) -> None:
        self.steps = recording.tape.steps
        self.owners = Owners(nodes.seeds, nodes.starts, nodes.nodes_in_graph)
        self.flow = Flow(nodes, self.owners)
        self.weightlike: dict[Value, Weightlike] = {}
        # The numbers that depend on features or parameters, as a mask does not.
        self.learned = {value for value in nodes.seeds if value.dtype.is_floating_point}
        self.used_steps: set[Step] = set()

    def run(self) -> Flow:
        # A division may follow its sum, so the tables are made when the whole tape is known.
        for found, ends in [each for step in self.steps if (each := self._follow(step))]:
            self._make_table(found, ends)
        self._note_unused()
        return self.flow

    def _follow(self, step: Step) -> tuple[WeightedSum, Ends] | None:
        self._follow_dependence(step)
        self.owners.follow(step)
        addition = addition_in(step)
        found = addition and weighted_sum_in(addition, self.weightlike, self.owners)
        if not found:
            if weightlike := weightlike_after(step, self.weightlike):
                self.weightlike.update(dict.fromkeys(step.outputs, weightlike))
            elif addition and self._passes_messages(addition):
                self.flow.passes_other_messages = True
            return None
        self._mark_used(found.weights)
        self.flow.upstream[step.outputs[0]] |= bit_of(found)
        try:
            ends = ends_of(found, self.owners)
        except UnreadError as why:
            self._note(found, str(why))
            return None
        self._give_to_receivers(step.outputs[0], ends)
        return found, ends

    def _mark_used(self, weights: Value) -> None:
        """Weights may be put together from several softmaxes, as from one for each relation."""
        waiting = [weights]
        while waiting:
            value = waiting.pop()
            if value.step and value in self.weightlike and value.step not in self.used_steps:
                self.used_steps.add(value.step)
                waiting += value.step.inputs

    def _follow_dependence(self, step: Step) -> None:
        upstream = reduce(or_, (self.flow.upstream.get(value, 0) for value in step.inputs), 0)
        self.learned.update(value for value in step.inputs if value.is_parameter)
        is_learned = not step.is_fresh and not self.learned.isdisjoint(step.inputs)
        for value in step.outputs:
            self.flow.upstream[value] = 0 if step.is_fresh else upstream
            if is_learned and value.dtype.is_floating_point:
                self.learned.add(value)

    def _give_to_receivers(self, result: Value, ends: Ends) -> None:
        receivers = ends.receiver_of_slot
        if receivers is None:
            self.owners.set(result, None)
            return
        if ends.terms.addition.index is not None:  # a node with no edge has a slot all the same
            slots = len(receivers)
            receivers = self.owners.named_by(torch.arange(slots), single(receivers), slots)
        self.owners.set(result, ends.terms.as_shadow(single(receivers)))

    def _passes_messages(self, addition: Addition) -> bool:
        operands = [addition.step.arguments[name] for name in addition.operands]
        has_features = any(each in self.learned and each in self.owners.of for each in operands)
        if not has_features or addition.step.outputs[0] not in self.owners.of:
            return False
        if addition.index is None:
            return self.owners.by_position(addition) is not None
        # A softmax takes each receiver's highest score, which has both ends and is no message.
        is_highest = addition.step.arguments.get("reduce") in ("amax", "max")
        return not (is_highest and _has_pairs(self.owners, operands[0]))

    def _make_table(self, found: WeightedSum, ends: Ends) -> None:
        try:
            table = table_of(found, ends, self.learned, self.weightlike)
            is_normalised = found.origin.stage == Stage.SOFTMAX or table.division is not None
            if not (is_normalised or table.sums_to_one()):
                raise UnreadError("weights its messages by exponentials that it never normalises")
            if self._joins_graphs(table):
                raise UnreadError(
                    "runs between the graphs of a batch: if those are the nodes, give their"
                    " node_axis"
                )
            check_against_model(table, self.owners)
        except UnreadError as why:
            self._note(found, str(why))
        else:
            self.flow.tables.append(table)

    def _joins_graphs(self, table: Table) -> bool:
        sets = self.flow.nodes.sets
        if any(each.graph_axis is None for each in sets):
            return False
        graph_of = np.concatenate([np.arange(each.size) // each.nodes_in_graph for each in sets])
        return bool((graph_of[table.senders] != graph_of[table.receivers]).any())

    def _note(self, found: WeightedSum, reason: str) -> None:
        is_certain = found.origin.stage == Stage.SOFTMAX
        self.flow.unread.append(Unread(module_of(found).name, reason, is_certain))

    def _note_unused(self) -> None:
        """A softmax between nodes that reached no sum which is known here."""
        last_value = {
            each.source: value
            for value, each in self.weightlike.items()
            if _has_pairs(self.owners, value)
        }
        for source, value in last_value.items():
            users = [step.name for step in value.users if not step.is_fresh]
            if source not in self.used_steps and users:
                reason = f"passes its weights to {users[0]!r}, where they cannot be followed"
                is_certain = self.weightlike[value].stage == Stage.SOFTMAX
                self.flow.unread.append(Unread(source.scope[-1].name, reason, is_certain))


def _has_pairs(owners: Owners, value: Value) -> bool:
    if value not in owners.of:
        return False
    low, high = unpacked(owners.of[value])
    return bool((low != high).any())
