"""All that one call of a model shows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.limits import check_limit
from gatviz.interop.capture.flow import Flow, Unread, module_of
from gatviz.interop.capture.inputs import Call
from gatviz.interop.capture.layers import Layer, is_chain, joined, layer_of
from gatviz.interop.capture.node_axis import flow_of
from gatviz.interop.capture.node_sets import NodeSet
from gatviz.interop.capture.padding import real_nodes
from gatviz.interop.capture.provenance import InputEdges, steps_of
from gatviz.interop.capture.recording import Recording
from gatviz.interop.capture.shadows import NOTHING
from gatviz.interop.capture.tables import Table
from gatviz.interop.capture.tape import Value, found_in
from gatviz.readers.networks.objects import to_numpy


@dataclass(frozen=True)
class Reading:
    sets: list[NodeSet]  # those that some layer has, without padding
    layers: list[Layer]
    members: Array | None  # each node's graph, where the call tells
    is_real: Array  # of the first set's rows, which are no padding
    unread: list[Unread]
    attending: list[str]  # every module that has weights, wanted or not
    is_chain: bool
    output: Any


def read(
    call: Call, recording: Recording, node_axis: int | None, is_wanted: Callable[[str], bool]
) -> Reading:
    flow = flow_of(call, recording, node_axis)
    attending = [module_of(table.found).name for table in flow.tables]
    attending += [each.module for each in flow.unread]
    unread = [each for each in flow.unread if is_wanted(each.module)]
    unread += [each for each in _without_softmax(recording, attending) if is_wanted(each.module)]
    tables = [table for table in flow.tables if is_wanted(module_of(table.found).name)]
    if not tables:
        return Reading([], [], None, np.ones(0, bool), unread, attending, False, None)

    is_real = _real_nodes_by_set(flow, call, tables)
    sets = [replace(each, size=int(real.sum())) for each, real in is_real.items() if real.any()]
    is_kept = np.concatenate(list(is_real.values()))
    number_of = np.where(is_kept, np.cumsum(is_kept) - 1, NOTHING)
    check_limit("nodes", int(is_kept.sum()), "The graph")
    first_is_real = next(real for real in is_real.values() if real.any())
    members = _given_members(sets, first_is_real)

    input_edges = InputEdges(call.inputs, recording, flow.nodes)
    tables = [each.only(is_kept[each.senders] & is_kept[each.receivers]) for each in tables]
    tables = [each for each in tables if len(each.senders)]
    layers = []
    all_steps = steps_of(tables, call.inputs, recording, flow.nodes)
    for table, steps in zip(tables, all_steps, strict=True):
        layer = layer_of(table, flow, number_of, input_edges.facts_of(table), steps)
        name = layer.attention.name
        if table.is_readout:
            problem = _readout_problem(layer, sets, members)
            if problem:
                unread.append(Unread(name, problem))
                continue
            members = _pooled(layer)
        if table.has_other_senders:
            unread.append(
                Unread(
                    f"a part of {name}", "weights something that is no node, such as a graph token"
                )
            )
        layers.append(layer)
    is_all_read = len(layers) == len(flow.tables) and not flow.passes_other_messages
    is_all_read &= not any(each.is_certain for each in flow.unread)
    layers = joined(layers, is_one_set=len(sets) == 1)
    outputs = found_in(recording.output_values, Value)
    output_upstream = reduce(or_, (flow.upstream.get(value, 0) for value in outputs), 0)
    chained = is_all_read and bool(layers) and is_chain(layers, output_upstream)
    return Reading(
        sets, layers, members, first_is_real, unread, attending, chained, recording.output
    )


def _without_softmax(recording: Recording, attending: list[str]) -> list[Unread]:
    """Modules that call themselves attention, with no softmax weights in or around them."""
    calls = {call.name: call.module for step in recording.tape.steps for call in step.scope[2:]}
    unread = []
    for name, module in calls.items():
        is_related = any(
            f"{name}.".startswith(f"{other}.") or other.startswith(f"{name}.")
            for other in attending
        )
        if "Attention" in type(module).__name__ and not is_related:
            reason = "uses no softmax as weights"
            unread.append(Unread(name, reason))
    return unread


def _real_nodes_by_set(flow: Flow, call: Call, tables: list[Table]) -> dict[NodeSet, Array]:
    """No node of a set counts if no table has any of them."""
    is_touched = np.zeros(flow.nodes.starts[-1], bool)
    for table in tables:
        is_touched[table.senders] = is_touched[table.receivers] = True
    is_real = {}
    for each, start in zip(flow.nodes.sets, flow.nodes.starts, strict=False):
        is_used = is_touched[start : start + each.size].any()
        is_real[each] = real_nodes(each, start, call.inputs, flow.tables) & is_used
    return is_real


def _given_members(sets: list[NodeSet], is_real: Array) -> Array | None:
    """By the axis that graphs are stacked on, or by a batch vector."""
    if len(sets) > 1:
        return None
    (nodes,) = sets
    if nodes.graph_axis is not None:
        stacked = np.flatnonzero(is_real) // nodes.nodes_in_graph
        return np.unique(stacked, return_inverse=True)[1]
    batch = nodes.attributes.get("batch")
    return to_numpy(batch) if batch is not None and batch.shape == (nodes.size,) else None


def _pooled(readout: Layer) -> Array:
    return np.unique(readout.attention.receivers, return_inverse=True)[1]


def _readout_problem(readout: Layer, sets: list[NodeSet], members: Array | None) -> str:
    if len(sets) > 1:
        return "pools one of several sets of nodes: pick it alone with `layers`"
    if not np.array_equal(np.sort(readout.attention.senders), np.arange(sets[0].size)):
        return "pools only some of the nodes, or some more than once"
    is_in_order = np.array_equal(readout.attention.senders, np.arange(sets[0].size))
    if not is_in_order or not (members is None or np.array_equal(members, _pooled(readout))):
        return "pools nodes into groups that are not the graphs"
    return ""
