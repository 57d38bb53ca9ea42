"""An Attention as an archive, and back again with every array checked."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from gatviz.core.archive import Archive, check_indices, expect
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, Measured, TimeUnit, stored_timeline
from gatviz.core.attention_layer import ADDED, NO_GROUP, LayerAttention
from gatviz.core.errors import errors_about
from gatviz.core.graph import Graph
from gatviz.core.graph_file import check_edges, graph_from
from gatviz.core.task import task_of


def attention_from(archive: Archive) -> Attention:
    with errors_about("{name} is damaged", name=archive.name):
        graph = graph_from(archive)
        manifest = archive.manifest
        frames = {
            int(epoch): _frame_from(archive, graph, described, f"epochs/{epoch}/")
            for epoch, described in manifest.get("epochs", {}).items()
        }
        shapes = {tuple(layer.heads for layer in frame.softmaxes) for frame in frames.values()}
        expect(len(shapes) < 2, "an epoch")
        unit = manifest.get("unit", "epoch")
        expect(unit in get_args(TimeUnit), "an epoch")
        last = (
            stored_timeline(frames, unit) if frames else _frame_from(archive, graph, manifest, "")
        )
        return replace(last, name=str(manifest.get("name", "")))


def _frame_from(archive: Archive, graph: Graph, manifest: dict[str, Any], folder: str) -> Attention:
    layers = []
    for index, described in enumerate(manifest["layers"]):
        # An epoch's folder has its own α, and shares the edges.
        arrays = archive.under(f"attention/{index}/") | archive.under(f"{folder}attention/{index}/")
        of_edges = archive.manifest["layers"][index]
        layers.append(_layer_from(_as_labels(described), _as_labels(of_edges), arrays, graph))
    readout = layers.pop() if layers[-1].is_readout else None
    expect(not any(layer.is_readout for layer in layers), "the list of layers")
    outputs = archive.arrays.get(f"{folder}outputs")
    predictions = archive.arrays.get(f"{folder}predictions")
    if outputs is not None:
        expect(outputs.shape == (len(graph.split), task_of(graph).width), "an output")
        predictions = task_of(graph).predictions(outputs)
    elif predictions is not None:
        check_indices(predictions, len(graph.split), 0, graph.num_classes, "a prediction")
    return Attention(
        graph,
        tuple(layers),
        predictions,
        outputs,
        readout,
        about=str(manifest.get("about", "")),
        measured=_measured_from(manifest.get("measured", {})),
        is_chain=bool(manifest.get("is_chain", True)),
        skipped=tuple(map(str, manifest.get("skipped", ()))),
    )


def _as_labels(described: dict[str, Any] | str) -> dict[str, Any]:
    """Format 1 has only a layer's name."""
    return described if isinstance(described, dict) else {"name": described}


def _layer_from(
    described: dict[str, Any], of_edges: dict[str, Any], arrays: dict[str, Array], graph: Graph
) -> LayerAttention:
    """`described` is the layer in this frame, and `of_edges` in the one that stored the edges."""
    layer = LayerAttention(
        graph.num_nodes,
        arrays["senders"],
        arrays["receivers"],
        arrays["alpha"],
        name=str(described.get("name", "")),
        is_readout=bool(described.get("is_readout")),
        relation=str(described.get("relation", "")),
        effect=arrays.get("effect"),
        lost_if_cut=arrays.get("lost_if_cut"),
        changes=arrays.get("changes"),
        change_together=_number(described, "change_together"),
        input_edges=arrays.get("input_edges"),
        relations=arrays.get("relations"),
        relation_names=tuple(map(str, of_edges.get("relation_names", ()))),
        num_input_edges=of_edges.get("num_input_edges"),
    )
    _check_layer(layer, graph)
    _check_origins(layer)
    expect(layer.is_normalised or described.get("is_normalised") is False, "the sum of α")
    return layer


def _number(stored: dict[str, Any], key: str) -> float | None:
    return None if stored.get(key) is None else float(stored[key])


def _measured_from(stored: dict[str, Any]) -> Measured:
    return Measured(
        metric=str(stored.get("metric", "")),
        score=_number(stored, "score"),
        score_if_uniform=_number(stored, "score_if_uniform"),
        explained=_number(stored, "explained"),
        losses=tuple(map(float, stored.get("losses", ()))),
    )


def _check_layer(layer: LayerAttention, graph: Graph) -> None:
    check_edges(layer.senders, layer.receivers, graph.num_nodes)
    expect(layer.alpha.shape == (len(layer.senders), layer.heads or 1), "the shape of α")
    expect(np.isfinite(layer.alpha).all() and (layer.alpha >= 0).all(), "the sum of α")
    expect(layer.effect is None or layer.effect.shape == layer.alpha.shape, "an effect")
    expect(layer.lost_if_cut is None or layer.lost_if_cut.shape == layer.senders.shape, "an effect")
    expect(layer.changes is None or layer.changes.shape == (layer.heads, 2), "a head's change")
    expect((graph.members[layer.senders] == graph.members[layer.receivers]).all(), "an edge")
    is_whole = graph.predicts_graphs and np.array_equal(layer.senders, np.arange(graph.num_nodes))
    expect(is_whole or not layer.is_readout, "the read-out")


def _check_origins(layer: LayerAttention) -> None:
    """Where each edge came from: its column of the input, and its relation."""
    edges = len(layer.senders)
    columns = layer.num_input_edges
    expect(columns is None or (isinstance(columns, int) and columns >= 0), "an edge")
    if layer.input_edges is not None:
        end = np.iinfo(np.int64).max if columns is None else columns
        check_indices(layer.input_edges, edges, ADDED, end, "an edge")
    if layer.relations is not None:
        check_indices(layer.relations, edges, NO_GROUP, len(layer.relation_names), "an edge")
