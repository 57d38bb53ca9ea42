"""From the tables of one pass to named layers."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention
from gatviz.interop.capture.flow import Flow, bit_of, module_of
from gatviz.interop.capture.provenance import EdgeFacts
from gatviz.interop.capture.tables import Table
from gatviz.interop.capture.tape import ModuleCall


@dataclass(frozen=True)
class Spot:
    """Where some of a layer's weights meet their messages, and so can be changed."""

    call: int  # among a loader's batches
    step: int
    argument: str
    source_places: Tensor  # for each number of that argument, the place that it was copied from
    places: Array  # [edge, column] among those
    scale: Array  # α is the weight times this
    edges: Array  # its rows of the layer
    columns: slice


@dataclass(frozen=True)
class Layer:
    """Its α has a column for each head, or for each head at each time step."""

    attention: LayerAttention
    spots: list[Spot]
    steps: Array | None  # for each column
    calls: list[ModuleCall]
    upstream: int  # a bit for each weighted sum that it depends on
    bits: int  # and for each of its own

    @property
    def head_of_column(self) -> Array:
        if self.steps is None:
            return np.arange(self.attention.heads)
        return np.array([(self.steps[:at] == step).sum() for at, step in enumerate(self.steps)])


def is_within(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern) or name.startswith(f"{pattern}.")


def layer_of(
    table: Table, flow: Flow, number_of: Array, facts: EdgeFacts, steps: Array | None
) -> Layer:
    """`number_of` renumbers the nodes, without the padding and the sets that no layer has."""
    found = table.found
    attention = LayerAttention(
        int(number_of.max()) + 1,
        number_of[table.senders],
        number_of[table.receivers],
        table.alpha,
        name=module_of(found).name,
        is_readout=table.is_readout,
        relation=_relation(table, facts, flow),
        input_edges=facts.positions,
        num_input_edges=facts.num_positions,
        relations=facts.relations,
        relation_names=facts.relation_names,
    )
    spot = Spot(
        call=0,
        step=found.product.number,
        argument=found.weights_name,
        source_places=table.ends.source_places,
        places=table.places,
        scale=table.scale,
        edges=np.arange(len(table.senders)),
        columns=slice(0, attention.heads),
    )
    upstream = flow.upstream[found.addition.step.outputs[0]] & ~bit_of(found)
    return Layer(attention, [spot], steps, [module_of(found)], upstream, bit_of(found))


def _relation(table: Table, facts: EdgeFacts, flow: Flow) -> str:
    if facts.only_list is None:
        return "all relations" if facts.relation_names else ""
    relation = facts.only_list.relation
    if relation is None:
        return ""
    senders_set = np.searchsorted(flow.nodes.starts, table.senders[0], "right") - 1
    is_reversed = flow.nodes.sets[senders_set].name != relation[0]
    return " ".join(relation) + (", reversed" if is_reversed else "")


def joined(layers: list[Layer], is_one_set: bool) -> list[Layer]:
    """Each sum joins an earlier layer, if it is more of the same or one more head or step."""
    result: list[Layer] = []
    for layer in layers:
        for at, earlier in enumerate(result):
            if not _have_same_edges(earlier.attention, layer.attention):
                continue
            if _is_the_same_again(earlier, layer):
                result[at] = _with_spots_of(earlier, layer, first_column=0)
                break
            if _is_another_head(earlier, layer) or _is_another_step(earlier, layer):
                result[at] = _side_by_side(earlier, layer)
                break
        else:
            result.append(layer)
    return _named(_pieces_joined(result) if is_one_set else result)


def _pieces_joined(layers: list[Layer]) -> list[Layer]:
    """A loop over graphs, or over nodes, computes one layer a piece at a time."""
    groups: list[list[Layer]] = []
    for layer in layers:
        fitting = (
            group for group in groups if all(_is_another_piece(each, layer) for each in group)
        )
        if (group := next(fitting, None)) is None:
            groups.append([layer])
        else:
            group.append(layer)
    return [group[0] if len(group) == 1 else _as_one(group) for group in groups]


def _is_another_piece(earlier: Layer, layer: Layer) -> bool:
    def outline(each: Layer) -> tuple[object, ...]:
        own = each.attention
        return own.name, own.heads, own.relation, own.relation_names, own.is_readout

    if outline(earlier) != outline(layer) or layer.upstream & earlier.bits:
        return False
    is_same_steps = np.array_equal(np.asarray(earlier.steps), np.asarray(layer.steps))
    return (
        is_same_steps and not np.isin(layer.attention.receivers, earlier.attention.receivers).any()
    )


def _as_one(pieces: list[Layer]) -> Layer:
    parts = [piece.attention for piece in pieces]
    order = np.argsort(np.concatenate([part.receivers for part in parts]), kind="stable")

    def together(field: str) -> Any:
        arrays = [getattr(part, field) for part in parts]
        return None if any(each is None for each in arrays) else np.concatenate(arrays)[order]

    row_of = np.split(np.argsort(order), np.cumsum([len(part.senders) for part in parts])[:-1])
    by_edge = {field: together(field) for field in ("senders", "receivers", "alpha", "relations")}
    is_one_list = len({part.num_input_edges for part in parts}) == 1
    return replace(
        pieces[0],
        attention=replace(
            parts[0], input_edges=together("input_edges") if is_one_list else None, **by_edge
        ),
        spots=[
            replace(spot, edges=rows[spot.edges])
            for piece, rows in zip(pieces, row_of, strict=True)
            for spot in piece.spots
        ],
        upstream=reduce(or_, (piece.upstream for piece in pieces)),
        bits=reduce(or_, (piece.bits for piece in pieces)),
    )


def _have_same_edges(first: LayerAttention, second: LayerAttention) -> bool:
    return (
        (first.is_readout, first.relation) == (second.is_readout, second.relation)
        and np.array_equal(first.senders, second.senders)
        and np.array_equal(first.receivers, second.receivers)
    )


def _is_the_same_again(earlier: Layer, layer: Layer) -> bool:
    """One call uses the same weights on other messages, as on each step of a series."""
    is_beside = earlier.calls == layer.calls and not layer.upstream & earlier.bits
    return is_beside and np.array_equal(earlier.attention.alpha, layer.attention.alpha)


def _is_another_head(earlier: Layer, layer: Layer) -> bool:
    """A single head with the same input, from a loop in one module or from a module of its own."""
    is_single = len(earlier.spots) == earlier.attention.heads and layer.attention.heads == 1
    if not is_single or earlier.upstream != layer.upstream:
        return False
    (call,) = layer.calls
    modules = [each.module for each in earlier.calls]
    is_sibling = call.module not in modules and type(call.module) is type(modules[0])
    return is_sibling or call in earlier.calls


def _is_another_step(earlier: Layer, layer: Layer) -> bool:
    if earlier.steps is None or layer.steps is None:
        return False
    is_same_module = earlier.attention.name == layer.attention.name
    return is_same_module and not np.isin(layer.steps, earlier.steps).any()


def _with_spots_of(earlier: Layer, layer: Layer, first_column: int) -> Layer:
    columns = slice(first_column, first_column + layer.attention.heads)
    spots = [replace(spot, columns=columns) for spot in layer.spots]
    return replace(earlier, spots=earlier.spots + spots, bits=earlier.bits | layer.bits)


def _side_by_side(earlier: Layer, layer: Layer) -> Layer:
    alpha = np.hstack([earlier.attention.alpha, layer.attention.alpha])
    steps = None
    if earlier.steps is not None and layer.steps is not None:
        steps = np.concatenate([earlier.steps, layer.steps])
    return replace(
        _with_spots_of(earlier, layer, earlier.attention.heads),
        attention=replace(earlier.attention, alpha=alpha),
        steps=steps,
        calls=earlier.calls + layer.calls,
    )


def _named(layers: list[Layer]) -> list[Layer]:
    """By their modules; then by relation, and by call, where that leaves two alike."""
    modules = [_module_name(layer) for layer in layers]
    relations = defaultdict(set)
    for layer, name in zip(layers, modules, strict=True):
        relations[name].add(layer.attention.relation)
    calls = Counter[str]()
    named = []
    for layer, name in zip(layers, modules, strict=True):
        if len(relations[name]) > 1:
            name = f"{name} ({layer.attention.relation})"
        calls[name] += 1
        if calls[name] > 1:
            name = f"{name} (call {calls[name]})"
        named.append(replace(layer, attention=replace(layer.attention, name=name)))
    return named


def _module_name(layer: Layer) -> str:
    """Heads from several modules go by a pattern, as in "attention_*", which `layers` takes."""
    names = list(dict.fromkeys(call.name for call in layer.calls))
    if len(names) == 1:
        return names[0]
    patterns = {re.sub(r"\d+", "*", name) for name in names}
    return patterns.pop() if len(patterns) == 1 else ", ".join(names)


def is_chain(layers: list[Layer], output_upstream: int) -> bool:
    """Whether each layer feeds the next, and the last one the output."""
    if len(layers) == 1:
        return True
    readers = [layer.upstream for layer in layers[1:]] + [output_upstream]
    return all(upstream & layer.bits for layer, upstream in zip(layers, readers, strict=True))
