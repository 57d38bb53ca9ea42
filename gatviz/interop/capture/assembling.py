"""A reading as an `Attention`: its graph, its predictions, and its time steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, LayerAttention, Measured, stored_timeline
from gatviz.core.errors import GatvizError, require_range
from gatviz.core.graph import Graph
from gatviz.core.task import task_of
from gatviz.interop.capture import nodes
from gatviz.interop.capture.inputs import Call
from gatviz.interop.capture.layers import Layer
from gatviz.interop.capture.outputs import read_outputs
from gatviz.interop.capture.reading import Reading
from gatviz.messages.notes import Note
from gatviz.readers.networks.objects import to_numpy


@dataclass(frozen=True)
class Naming:
    """What the caller has said about the nodes and the output."""

    node_names: Any
    node_labels: Any
    class_names: Sequence[str] | None
    graph_index: int | None
    has_predictions: bool | None


def attention_of_reading(
    reading: Reading, call: Call, naming: Naming, measured: Measured, skipped: tuple[str, ...]
) -> Attention:
    has_readout = any(layer.attention.is_readout for layer in reading.layers)
    members = _members(reading, call, is_needed=naming.graph_index is not None)
    of_nodes = _graph_of_nodes(reading, naming, members)
    graph = of_nodes
    if members is not None and (has_readout or members[-1] > 0 or naming.graph_index is not None):
        graph = nodes.as_set(of_nodes, reading.sets[0], members, naming.class_names)
    # One graph of a batch keeps its nodes' classes and predictions.
    is_per_node = naming.graph_index is not None and not has_readout and of_nodes.num_classes > 0
    outputs, notes = read_outputs(
        of_nodes if is_per_node else graph, reading.sets, reading.output, naming.has_predictions
    )
    notes += [Note("left_layer", reason=reason) for reason in skipped]
    whole = Attention(
        replace(graph, notes=(*graph.notes, *notes)),
        layers=(),
        about=call.name,
        measured=measured,
        is_chain=reading.is_chain,
        skipped=skipped,
    )
    attention = _with_layers(whole if is_per_node else _predicting(whole, outputs), reading.layers)
    if naming.graph_index is None:
        return attention
    attention = attention.graphs[naming.graph_index]
    if not is_per_node:
        return attention
    is_chosen = np.asarray(members) == naming.graph_index
    lone = replace(attention, graph=_with_nodes_targets(attention.graph, of_nodes, is_chosen))
    return _predicting(lone, None if outputs is None else outputs[is_chosen])


def _predicting(attention: Attention, outputs: Array | None) -> Attention:
    if outputs is None:
        return attention
    predictions = task_of(attention.graph).predictions(outputs)
    return replace(attention, outputs=outputs, predictions=predictions)


def _with_nodes_targets(graph: Graph, of_nodes: Graph, is_chosen: Array) -> Graph:
    has_own_types = of_nodes.kinds is not None
    return replace(
        graph,
        predicts_graphs=False,
        labels=of_nodes.labels[is_chosen],
        split=of_nodes.split[is_chosen],
        class_names=of_nodes.class_names,
        graph_names=(),
        kinds=graph.kinds if has_own_types else None,
        kind_names=graph.kind_names if has_own_types else (),
        bonds=None,
        smiles=(),
    )


def _with_layers(attention: Attention, layers: list[Layer]) -> Attention:
    """Time steps go on the timeline, which ends in their mean.

    Where layers differ in their steps, those stand side by side as heads instead.
    """
    counts = [
        np.unique(each.steps, return_counts=True) for each in layers if each.steps is not None
    ]
    steps = counts[0][0] if counts else np.empty(0, int)
    is_even = all(np.array_equal(own, steps) and np.ptp(heads) == 0 for own, heads in counts)
    if len(steps) < 2 or not is_even:
        return _holding(attention, [layer.attention for layer in layers])
    frames = {
        int(step): _holding(attention, [_at_step(layer, step) for layer in layers])
        for step in steps
    }
    frames[max(frames) + 1] = _holding(attention, [_mean_of_steps(layer) for layer in layers])
    return stored_timeline(frames, unit="step")


def _at_step(layer: Layer, step: int) -> LayerAttention:
    own = layer.attention
    if layer.steps is None:
        return own
    columns = layer.steps == step
    return replace(
        own,
        alpha=own.alpha[:, columns],
        effect=None if own.effect is None else own.effect[:, columns],
        # Edges were cut at all steps at once.
        lost_if_cut=None if own.lost_if_cut is None else np.full_like(own.lost_if_cut, np.nan),
        changes=None if own.changes is None else own.changes[columns],
    )


def _mean_of_steps(layer: Layer) -> LayerAttention:
    """An edge's effect is that of cutting it at every step."""
    if layer.steps is None:
        return layer.attention
    frames = [_at_step(layer, step) for step in np.unique(layer.steps)]
    effects = [each.effect for each in frames if each.effect is not None]
    alpha = np.mean([each.alpha for each in frames], axis=0)
    effect = np.sum(effects, axis=0) if effects else None
    return replace(frames[0], alpha=alpha, effect=effect, lost_if_cut=layer.attention.lost_if_cut)


def _holding(attention: Attention, layers: list[LayerAttention]) -> Attention:
    on_edges = tuple(layer for layer in layers if not layer.is_readout)
    readouts = [layer for layer in layers if layer.is_readout]
    return replace(attention, layers=on_edges, readout=_one_readout(readouts))


def _one_readout(readouts: list[LayerAttention]) -> LayerAttention | None:
    """A read-out that runs several times, or several read-outs, have their heads side by side."""
    if not readouts:
        return None
    effects = [each.effect for each in readouts if each.effect is not None]
    changes = [each.changes for each in readouts if each.changes is not None]
    return replace(
        readouts[0],
        name=" + ".join(each.name for each in readouts),
        alpha=np.hstack([each.alpha for each in readouts]),
        effect=np.hstack(effects) if effects else None,
        changes=np.vstack(changes) if changes else None,
        change_together=readouts[0].change_together if len(readouts) == 1 else None,
    )


def _members(reading: Reading, call: Call, is_needed: bool) -> Array | None:
    """Each node's graph. If one is needed, any argument that could be a batch vector is taken."""
    candidates = [] if reading.members is None else [reading.members]
    if is_needed and len(reading.sets) == 1:
        for each in call.inputs:
            if each.tensor.shape == (reading.sets[0].size,) and not each.tensor.is_floating_point():
                candidates.append(to_numpy(each.plain))
    layers = [layer.attention for layer in reading.layers]
    for members in (each.astype(np.int64) for each in candidates):
        is_numbered = members[0] == 0 and np.isin(np.diff(members), (0, 1)).all()
        if is_numbered and all((members[e.senders] == members[e.receivers]).all() for e in layers):
            return members
    if is_needed:
        raise GatvizError(
            "graph_index needs a PyG Batch, or a batch vector, among the forward arguments."
        )
    if any(layer.is_readout for layer in layers):
        raise GatvizError(
            "The model's attention runs between the graphs that its read-out pools. Pick one of"
            " the two with `layers`."
        )
    return None


def _graph_of_nodes(reading: Reading, naming: Naming, members: Array | None) -> Graph:
    names = _for_every_node(naming.node_names, reading, members, naming.graph_index)
    labels = _for_every_node(naming.node_labels, reading, members, naming.graph_index)
    return nodes.describe_nodes(reading.sets, _drawn(reading), names, labels, naming.class_names)


def _for_every_node(
    values: Any, reading: Reading, members: Array | None, graph_index: int | None
) -> Any:
    """Values may also be given with padding, for one graph of a stack, or for the chosen one."""
    if members is None:
        return values
    if graph_index is not None:
        require_range("graph_index", graph_index, 0, int(members[-1]))
    if values is None or isinstance(values, dict) or len(values) == len(members):
        return values
    given = np.asarray(to_numpy(values))
    (own,) = reading.sets
    if graph_index is not None and len(given) == (members == graph_index).sum():
        return given[np.maximum(np.cumsum(members == graph_index) - 1, 0)]
    if given.size == len(reading.is_real):
        return given.ravel()[reading.is_real]
    if own.graph_axis is not None and len(given) == own.nodes_in_graph:
        return given[np.flatnonzero(reading.is_real) % len(given)]
    return values


def _drawn(reading: Reading) -> list[LayerAttention]:
    """A graph is laid out by its own edges, not by those of a global attention or a read-out."""
    layers = [layer.attention for layer in reading.layers if not layer.attention.is_readout]
    first = reading.sets[0]
    given = first.attributes.get("edge_index")
    if len(reading.sets) > 1 or given is None or given.layout != torch.strided:
        return layers
    if not given.numel() or given.max() >= first.size or first.graph_axis is not None:
        return layers
    if layers and max(len(layer.senders) for layer in layers) <= given.shape[1] + first.size:
        return layers
    senders, receivers = to_numpy(given).astype(np.int64)
    return [LayerAttention(first.size, senders, receivers, np.empty((len(senders), 0)))]
