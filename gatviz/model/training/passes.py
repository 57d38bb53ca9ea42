"""A run's forward and backward passes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import torch

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, Measured, readout_layer
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import require_choice
from gatviz.core.graph import Graph
from gatviz.model.layers.network import Edit, Forward, forward
from gatviz.model.layers.receptive_field import Field
from gatviz.model.training.effects import effects_in, on_whole_layer

if TYPE_CHECKING:
    from gatviz.model.training.run import Run

NODES_IN_A_PASS = 10_000


def as_tensors(stored: Mapping[str, Array]) -> dict[str, torch.Tensor]:
    """Copies are aligned alike in memory, on which the last bit of a matrix product depends."""
    with torch.inference_mode(False):
        return {name: torch.tensor(array) for name, array in stored.items()}


def evaluate(run: Run, epoch: int | None, edit: Edit | None, within: Field | None) -> Forward:
    if epoch is not None:
        require_choice("snapshot epoch", epoch, run.snapshots)
    weights = as_tensors(run.weights if epoch is None else run.snapshots[epoch])
    with torch.no_grad():
        return forward(run.spec, weights, within or run.field(), edit=edit)


def observe(run: Run, epoch: int | None, edit: Edit | None) -> Attention:
    graph = run.graph
    alphas = []  # for each piece, those of its layers and then of any read-out
    outputs = []
    for examples in _pieces(graph):
        result = run.evaluate(epoch, edit, run.field(examples))
        softmaxes = [*result.layers, result.pooled] if result.pooled else result.layers
        alphas.append([each.alpha.numpy() for each in softmaxes])
        outputs.append(run.outputs_of(result))
    alpha_of = [_joined(parts) for parts in zip(*alphas, strict=True)]
    layers = []
    for layer, alpha in zip(run.spec.layers, alpha_of, strict=False):
        edges = graph.looped_edges if layer.self_loops else (graph.senders, graph.receivers)
        layers.append(LayerAttention(graph.num_nodes, *edges, alpha))
    readout = readout_layer(graph, alpha_of[-1]) if graph.predicts_graphs else None
    whole = _joined(outputs)
    return Attention(graph, tuple(layers), run.task.predictions(whole), whole, readout)


def _pieces(graph: Graph) -> Sequence[Array | None]:
    """A large set's graphs a few at a time, so that a pass stays in the cache. None is all."""
    count = min(graph.num_graphs, math.ceil(graph.num_nodes / NODES_IN_A_PASS))
    if count == 1 or not graph.predicts_graphs:
        return [None]
    return np.array_split(np.arange(graph.num_graphs), count)


def _joined(parts: Sequence[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def explained(run: Run, example: int) -> Attention:
    attention = run.attention()
    with torch.inference_mode(False):
        field = run.field(np.array([example]))
    found = effects_in(field, run.spec, as_tensors(run.weights), run.graph.task)
    layers = tuple(
        replace(layer, effect=on_whole_layer(layer, block, effects))
        for layer, block, effects in zip(
            attention.layers, field.blocks, found.effects, strict=False
        )
    )
    readout = attention.readout and replace(attention.readout, effect=found.effects[-1])
    measured = Measured(explained=found.output)
    return replace(attention, layers=layers, readout=readout, measured=measured, timeline=None)
