"""Reading an Attention back from its archive, with every array checked."""

from dataclasses import replace
from typing import Any

import numpy as np

from gatviz.core.archive import Archive, check_indices, expect
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, LayerAttention, Measured, stored_timeline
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
        last = stored_timeline(frames) if frames else _frame_from(archive, graph, manifest, "")
        return replace(last, name=str(manifest.get("name", "")))


def _frame_from(archive: Archive, graph: Graph, manifest: dict[str, Any], folder: str) -> Attention:
    layers = []
    for index, described in enumerate(manifest["layers"]):
        # An epoch's folder has its own α, and shares the edges.
        arrays = archive.under(f"attention/{index}/") | archive.under(f"{folder}attention/{index}/")
        layers.append(_layer_from(described, arrays, graph))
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


def _layer_from(
    described: dict[str, Any] | str, arrays: dict[str, Array], graph: Graph
) -> LayerAttention:
    if not isinstance(described, dict):  # format 1 has only the name
        described = {"name": described}
    layer = LayerAttention(
        graph.num_nodes,
        arrays["senders"],
        arrays["receivers"],
        arrays["alpha"],
        name=str(described.get("name", "")),
        is_readout=bool(described.get("is_readout")),
        relation=str(described.get("relation", "")),
        effect=arrays.get("effect"),
        changes=arrays.get("changes"),
    )
    _check_layer(layer, graph)
    return layer


def _measured_from(stored: dict[str, Any]) -> Measured:
    def number(key: str) -> float | None:
        return None if stored.get(key) is None else float(stored[key])

    metric = str(stored.get("metric", ""))
    return Measured(metric, number("score"), number("score_if_uniform"), number("explained"))


def _check_layer(layer: LayerAttention, graph: Graph) -> None:
    check_edges(layer.senders, layer.receivers, graph.num_nodes)
    expect(layer.alpha.shape == (len(layer.senders), layer.heads or 1), "the shape of α")
    sums = layer.sum_by_receiver(layer.alpha)[layer.degree > 0]
    expect(np.allclose(sums, 1, atol=0.02) and (layer.alpha >= 0).all(), "the sum of α")
    expect(layer.effect is None or layer.effect.shape == layer.alpha.shape, "an effect")
    expect(layer.changes is None or layer.changes.shape == (layer.heads, 2), "a head's change")
    expect((graph.members[layer.senders] == graph.members[layer.receivers]).all(), "an edge")
    is_whole = graph.predicts_graphs and np.array_equal(layer.senders, np.arange(graph.num_nodes))
    expect(is_whole or not layer.is_readout, "the read-out")
