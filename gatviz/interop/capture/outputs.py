"""Whether a model's output holds predictions, and what they are."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy.special import bdtrc, logsumexp

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import UNUSED
from gatviz.core.task import task_of
from gatviz.interop.capture.node_sets import NodeSet
from gatviz.interop.capture.tape import found_in
from gatviz.messages.notes import Note
from gatviz.readers.networks.objects import to_numpy

# Outputs count as predictions if chance would agree with the labels this rarely, and they close
# this share of the gap between chance and always being right.
BY_CHANCE = 0.01
MIN_GAIN = 0.25
MIN_ROC_AUC = 0.65


def read_outputs(
    graph: Graph, sets: list[NodeSet], output: Any, is_sure: bool | None
) -> tuple[Array | None, list[Note]]:
    """An encoder's output can have a prediction's shape, so it must also agree with the targets."""
    task = task_of(graph)
    examples = graph.examples_in(UNUSED)
    rows = np.arange(len(graph.split))
    if len(sets) > 1 and graph.kinds is not None and len(examples):  # one type has the targets
        kind = graph.kinds[examples[0]]
        rows = np.flatnonzero(graph.kinds == kind)
        if isinstance(output, Mapping):
            output = output.get(sets[kind].name)
    raw = _rows_of(output, len(rows))
    if is_sure is False or raw is None:
        return None, []
    is_share = bool(((raw >= 0) & (raw <= 1)).all())
    is_scalar = raw.shape[1] == 1
    if graph.task == "classes" and is_scalar and task.width == 2:
        raw = np.hstack([1 - raw, raw]) if is_share else np.hstack([0 * raw, raw])
    if raw.shape[1] != task.width or (graph.task == "classes" and task.width < 2):
        return None, []
    is_distribution = is_share and np.allclose(raw.sum(axis=1), 1, atol=1e-3)
    is_ready = is_distribution or (is_share and graph.task == "labels")
    outputs = np.full((len(graph.split), task.width), np.nan)
    outputs[rows] = raw if is_ready else task.outputs(raw)
    is_declared = is_scalar or is_distribution or np.allclose(logsumexp(raw, axis=1), 0, atol=1e-3)
    if is_sure or is_declared or not len(examples) or _agrees(graph, outputs[examples], examples):
        return outputs, []
    return None, [Note("not_predictions")]


def _rows_of(output: Any, count: int) -> Array | None:
    """The output's first tensor, if it has a row of real numbers for each example."""
    first = next(found_in(output, torch.Tensor), None)
    if first is None or not first.is_floating_point() or first.layout != torch.strided:
        return None
    if first.shape[:1] != (count,):
        return None
    return to_numpy(first).reshape(count, -1).astype(float)


def _agrees(graph: Graph, outputs: Array, examples: Array) -> bool:
    if graph.task == "labels":
        return task_of(graph).compare(outputs, np.asarray(graph.values)[examples]) >= MIN_ROC_AUC
    true = graph.labels[examples]
    guessed = outputs.argmax(axis=1)
    true_shares = np.bincount(true, minlength=graph.num_classes) / len(true)
    guessed_shares = np.bincount(guessed, minlength=graph.num_classes) / len(true)
    chance = true_shares @ guessed_shares
    right = int((true == guessed).sum())
    # On a large graph even an embedding's slight agreement is no accident, so it must be large too.
    is_large = right / len(true) - chance > MIN_GAIN * (1 - chance)
    return bool(bdtrc(right - 1, len(true), chance) < BY_CHANCE and is_large)
