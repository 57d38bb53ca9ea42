"""A loader's batches as one set of graphs."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.interop.capture.layers import Layer
from gatviz.interop.capture.reading import Reading
from gatviz.interop.capture.shadows import NOTHING


def as_one_set(batches: list[Reading]) -> Reading:
    """A loader's batches, one after another."""
    first = batches[0]
    for batch in batches:
        if len(batch.sets) > 1:
            raise GatvizError(
                "A loader's graphs must have one type of node. Pass one Batch instead."
            )
        if _outline(batch) != _outline(first):
            raise GatvizError("The model's layers differ between batches. Capture each by itself.")
    sizes = [batch.sets[0].size for batch in batches]
    check_limit("nodes", sum(sizes), "The loader")
    starts = np.cumsum([0, *sizes])
    members = []
    graphs = 0
    for batch, size in zip(batches, sizes, strict=True):
        members.append(graphs + (np.zeros(size, int) if batch.members is None else batch.members))
        graphs = members[-1][-1] + 1
    nodes = replace(first.sets[0], size=sum(sizes), attributes=_joined_attributes(batches, starts))
    by_layer = zip(*(batch.layers for batch in batches), strict=True)
    return replace(
        first,
        sets=[nodes],
        layers=[_one_after_another(list(parts), starts, batches) for parts in by_layer],
        members=np.concatenate(members),
        is_real=np.concatenate([batch.is_real for batch in batches]),
        unread=[each for batch in batches for each in batch.unread],
        output=joined_outputs([batch.output for batch in batches]),
    )


def _outline(batch: Reading) -> list[tuple[str, int]]:
    return [(layer.attention.name, layer.attention.heads) for layer in batch.layers]


def _joined_attributes(batches: list[Reading], starts: Array) -> dict[str, Any]:
    all_attributes = [batch.sets[0].attributes for batch in batches]
    result: dict[str, Any] = {}
    for name in set(all_attributes[0]) - {"batch", "n_id"}:
        parts = [attributes[name] for attributes in all_attributes]
        if name == "edge_index":
            shifted = [part + int(start) for part, start in zip(parts, starts, strict=False)]
            result[name] = torch.cat(shifted, dim=1)
        elif isinstance(parts[0], Tensor):
            result[name] = torch.cat(parts)
        else:
            result[name] = [each for part in parts for each in np.atleast_1d(part).tolist()]
    return result


def _one_after_another(parts: list[Layer], starts: Array, batches: list[Reading]) -> Layer:
    """Positions count on through the batches' edge lists, as if they were one."""
    names = sorted({name for part in parts for name in part.attention.relation_names})
    spots = []
    senders = []
    receivers = []
    positions = []
    relations = []
    first_edge = first_position = 0
    for call, (part, batch) in enumerate(zip(parts, batches, strict=True)):
        own = part.attention
        spots += [replace(spot, call=call, edges=first_edge + spot.edges) for spot in part.spots]
        first_edge += len(own.senders)
        senders.append(own.senders + starts[call])
        receivers.append(own.receivers + starts[call])
        nothing = np.full(len(own.senders), NOTHING)
        given = nothing if own.input_edges is None else own.input_edges
        positions.append(np.where(given == NOTHING, NOTHING, given + first_position))
        first_position += batch.sets[0].attributes.get("edge_index", np.empty((2, 0))).shape[1]
        codes = np.array([*map(names.index, own.relation_names), NOTHING])
        relations.append(codes[nothing if own.relations is None else own.relations])
    attention = replace(
        parts[0].attention,
        num_nodes=int(starts[-1]),
        senders=np.concatenate(senders),
        receivers=np.concatenate(receivers),
        alpha=np.vstack([part.attention.alpha for part in parts]),
        input_edges=np.concatenate(positions) if first_position and _has_positions(parts) else None,
        num_input_edges=first_position or None,
        relations=np.concatenate(relations) if names else None,
        relation_names=tuple(names),
    )
    return replace(parts[0], attention=attention, spots=spots)


def _has_positions(parts: list[Layer]) -> bool:
    return any(part.attention.input_edges is not None for part in parts)


def joined_outputs(outputs: list[Any]) -> Any:
    """The batches' outputs as one: tensors end to end, in the same containers."""
    first = outputs[0]
    if len(outputs) == 1:
        return first
    if isinstance(first, Tensor):
        is_alike = all(each.shape[1:] == first.shape[1:] for each in outputs)
        return torch.cat([torch.atleast_1d(each) for each in outputs]) if is_alike else outputs
    if isinstance(first, dict):
        return {key: joined_outputs([each[key] for each in outputs]) for key in first}
    if isinstance(first, list | tuple):
        return [joined_outputs(list(parts)) for parts in zip(*outputs, strict=True)]
    return outputs
