"""The captured graph's nodes: their ids, names, types, targets and the model's predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.special import bdtrc, logsumexp

from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_building import numbered_ids
from gatviz.core.graph_parts import UNLABELLED, UNUSED
from gatviz.core.task import task_of
from gatviz.interop.arrays import graph_under, read_classes
from gatviz.interop.capture.inputs import tensors_in
from gatviz.interop.capture.placing import NodeSet
from gatviz.messages.notes import Note
from gatviz.messages.quoting import some
from gatviz.readers.networks.objects import to_numpy
from gatviz.readers.raw import as_text

# Outputs count as predictions if chance would agree with the labels this rarely.
BY_CHANCE, MIN_ROC_AUC = 0.01, 0.65


def _for_set(given: Any, nodes: NodeSet, sets: list[NodeSet], what: str) -> Array | None:
    """The caller's values for one set: by type, for all sets in turn, or for a sampled graph."""
    if isinstance(given, Mapping):
        if unknown := set(given) - {each.name for each in sets}:
            raise GatvizError(
                f"{what} names {some(unknown)}, but the types are"
                f" {some(each.name for each in sets)}."
            )
        given = given.get(nodes.name)
    elif given is not None and len(sets) > 1:
        sizes = [each.size for each in sets]
        if len(given) == sum(sizes):
            given = np.split(np.asarray(to_numpy(given)), np.cumsum(sizes))[sets.index(nodes)]
        elif len(given) == sizes[0]:
            given = given if nodes is sets[0] else None
        else:
            raise GatvizError(
                f"Give {what} as a dictionary by type: {some(each.name for each in sets)}."
            )
    if given is None:
        return None
    values, sampled = np.asarray(to_numpy(given)), _sampled(nodes)
    if sampled is not None and len(values) > max(nodes.size, sampled.max()):
        return values[sampled]
    if len(values) != nodes.size:
        raise GatvizError(
            f"{what} has {len(values):,} entries, but there are {nodes.size:,} nodes."
        )
    return values


def _sampled(nodes: NodeSet) -> Array | None:
    n_id = nodes.attribute("n_id")
    return to_numpy(n_id) if n_id is not None and n_id.shape == (nodes.size,) else None


def describe_nodes(
    sets: list[NodeSet],
    layers: Sequence[LayerAttention],
    node_names: Any,
    node_labels: Any,
    class_names: Sequence[str] | None,
) -> Graph:
    ids, names, labels, classes = [], [], list[Array](), list(class_names or ())
    for nodes in sets:
        sampled, given = _sampled(nodes), _for_set(node_names, nodes, sets, "node_names")
        numbers = list(map(str, range(nodes.size) if sampled is None else sampled.tolist()))
        own = numbers if given is None else [as_text(name) for name in given]
        unique = next(
            (each for each in (own, numbers) if len(set(each)) == nodes.size),
            list(map(str, range(nodes.size))),
        )
        prefix = f"{nodes.name}:" * (len(sets) > 1)
        ids += [prefix + node for node in unique]
        names += own if given is not None or not prefix else [prefix + node for node in own]
        y = _for_set(node_labels, nodes, sets, "node_labels")
        if node_labels is None and not any(each.max() >= 0 for each in labels):
            y = to_numpy(nodes.attribute("y"))
            y = (
                y
                if np.shape(y) in ((nodes.size,), (nodes.size, 1)) and y.dtype.kind in "iu"
                else None
            )
        found, named = read_classes(nodes.size, y, class_names if y is not None else ())
        if named and classes and named != classes:
            raise GatvizError("Several types have labels, so give the class_names that they share.")
        labels.append(found)
        classes = named or classes
    graph = graph_under(layers, ids, names, np.concatenate(labels), classes)
    if len(sets) > 1:
        kinds = np.repeat(np.arange(len(sets)), [each.size for each in sets])
        return replace(graph, kinds=kinds, kind_names=tuple(each.name for each in sets))
    y, places = to_numpy(sets[0].attribute("y")), to_numpy(sets[0].attribute("pos"))
    if (
        np.ndim(places) == 2
        and len(places) == graph.num_nodes
        and places.shape[1] > 1
        and np.isfinite(places).all()
    ):
        graph = replace(graph, positions=places[:, :2].astype(float))
    is_per_node = np.shape(y)[:1] == (graph.num_nodes,) and sets[0].members is None
    return with_targets(graph, y, None) if is_per_node and not classes else graph


def with_targets(graph: Graph, y: Array, class_names: Sequence[str] | None) -> Graph:
    """Several real numbers for each example are left out: no task has them."""
    y, size = y.reshape(len(y), -1), len(y)
    is_flags = np.isin(y[~np.isnan(y)], (0, 1)).all()
    if y.shape[1] == 1 and (is_flags or y.dtype.kind in "iu"):
        labels, names = read_classes(
            size, np.nan_to_num(y[:, 0], nan=UNLABELLED).astype(int), class_names
        )
        return replace(graph, labels=labels, class_names=tuple(names or "01"))
    if y.shape[1] > 1 and not is_flags:
        return graph
    names = [f"label {at}" for at in range(y.shape[1])] if y.shape[1] > 1 else ["y"]
    return replace(
        graph,
        task="labels" if y.shape[1] > 1 else "number",
        values=y.astype(float),
        target_names=tuple(names),
        class_names=(),
    )


def as_set(
    graph: Graph, nodes: NodeSet, members: Array, class_names: Sequence[str] | None
) -> Graph:
    """Targets then belong to the graphs, and the nodes' own classes become their kinds."""
    size, smiles, y = (
        int(members[-1]) + 1,
        nodes.attribute("smiles"),
        to_numpy(nodes.attribute("y")),
    )
    smiles = [smiles] if isinstance(smiles, str) else smiles
    is_numbered = graph.ids == tuple(map(str, range(graph.num_nodes)))
    if (graph.labels != UNLABELLED).any() and size != graph.num_nodes:
        kinds = (*graph.class_names, "unlabelled")
        graph, class_names = replace(graph, kinds=graph.labels % len(kinds), kind_names=kinds), None
    names = nodes.attribute("name") or smiles
    graph = replace(
        graph,
        ids=graph.ids if is_numbered else numbered_ids(graph.ids, members),
        members=members,
        predicts_graphs=True,
        graph_names=tuple(map(str, names))
        if np.shape(names) == (size,)
        else tuple(f"graph {at}" for at in range(size)),
        labels=np.full(size, UNLABELLED),
        class_names=tuple(class_names or ()),
        split=np.full(size, UNUSED, np.int8),
    )
    graph = with_targets(graph, y, class_names) if np.shape(y)[:1] == (size,) else graph
    if smiles is not None and len(smiles) == size:
        from gatviz.readers.molecules.encoding import as_molecules

        drawn = as_molecules(graph, smiles)
        # What a program calls these nodes stays as it is; only what they are shown as changes.
        graph = replace(drawn, ids=graph.ids, names=drawn.names if is_numbered else graph.names)
    return graph


def read_outputs(
    graph: Graph, sets: list[NodeSet], output: Any, is_sure: bool | None
) -> tuple[Array | None, list[Note]]:
    """An encoder's output can have a prediction's shape, so it must also agree with the targets."""
    task, size = task_of(graph), len(graph.split)
    examples = graph.examples_in(UNUSED)
    rows = np.arange(size)
    if graph.kinds is not None and not graph.predicts_graphs and len(examples):
        rows = np.flatnonzero(graph.kinds == graph.kinds[examples[0]])
        output = (
            output.get(sets[graph.kinds[rows[0]]].name) if isinstance(output, Mapping) else output
        )
    found = [
        each
        for each in tensors_in(output)[:1]
        if each.is_floating_point() and each.layout == torch.strided
    ]
    if (
        is_sure is False
        or not found
        or found[0].numel() % len(rows)
        or found[0].shape[:1] != (len(rows),)
    ):
        return None, []
    raw = to_numpy(found[0]).reshape(len(rows), -1).astype(float)
    is_share = bool(((raw >= 0) & (raw <= 1)).all())
    is_scalar = raw.shape[1] == 1
    if graph.task == "classes" and is_scalar and task.width == 2:
        raw = np.hstack([1 - raw, raw]) if is_share else np.hstack([0 * raw, raw])
    if raw.shape[1] != task.width or (graph.task == "classes" and task.width < 2):
        return None, []
    is_distribution = is_share and np.allclose(raw.sum(axis=1), 1, atol=1e-3)
    outputs = np.full((size, task.width), np.nan)
    outputs[rows] = (
        raw if is_distribution or (is_share and graph.task == "labels") else task.outputs(raw)
    )
    is_declared = is_scalar or is_distribution or np.allclose(logsumexp(raw, axis=1), 0, atol=1e-3)
    if is_sure or is_declared or not len(examples) or _agrees(graph, outputs[examples], examples):
        return outputs, []
    return None, [Note("not_predictions")]


def _agrees(graph: Graph, outputs: Array, examples: Array) -> bool:
    if graph.task == "labels":
        return task_of(graph).compare(outputs, np.asarray(graph.values)[examples]) >= MIN_ROC_AUC
    true, guessed = graph.labels[examples], outputs.argmax(axis=1)
    shares = [
        np.bincount(each, minlength=graph.num_classes) / len(true) for each in (true, guessed)
    ]
    chance, right = shares[0] @ shares[1], int((true == guessed).sum())
    # On a large graph even an embedding's slight agreement is no accident, so it must be large too.
    return bool(
        bdtrc(right - 1, len(true), chance) < BY_CHANCE
        and right / len(true) - chance > 0.25 * (1 - chance)
    )
