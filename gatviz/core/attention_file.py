"""Reading an Attention back from its archive, with every array checked."""

from dataclasses import replace
from typing import Any

import numpy as np

from gatviz.core.archive import Archive, check_indices, expect
from gatviz.core.attention import STORED_PARTS, Attention, LayerAttention, Measured, stored_timeline
from gatviz.core.errors import errors_about
from gatviz.core.graph import Graph
from gatviz.core.graph_file import check_edges, graph_from
from gatviz.core.task import task_of


def attention_from(archive: Archive) -> Attention:
    with errors_about("{name} is damaged", name=archive.name):
        graph, epochs = graph_from(archive), archive.manifest.get("epochs", {})
        frames = {
            int(epoch): _frame_from(archive, graph, epochs[epoch], f"epochs/{epoch}/")
            for epoch in epochs
        }
        expect(
            len({tuple(layer.heads for layer in each.softmaxes) for each in frames.values()}) < 2,
            "an epoch",
        )
        last = (
            stored_timeline(frames) if frames else _frame_from(archive, graph, archive.manifest, "")
        )
        return replace(last, name=str(archive.manifest.get("name", "")))


def _frame_from(archive: Archive, graph: Graph, manifest: dict[str, Any], folder: str) -> Attention:
    layers = []
    for index, labels in enumerate(manifest["layers"]):
        labels = labels if isinstance(labels, dict) else {"name": labels}  # as format 1 has it
        arrays = archive.under(f"attention/{index}/") | archive.under(f"{folder}attention/{index}/")
        parts: dict[str, Any] = {key: arrays.get(key) for key in STORED_PARTS}
        parts |= {key: str(labels.get(key, "")) for key in ("name", "relation")}
        layers.append(
            LayerAttention(graph.num_nodes, is_readout=bool(labels.get("is_readout")), **parts)
        )
        _check_layer(layers[-1], graph)
    readout = layers.pop() if layers[-1].is_readout else None
    expect(not any(layer.is_readout for layer in layers), "the list of layers")
    predictions, outputs = (archive.arrays.get(folder + key) for key in ("predictions", "outputs"))
    if outputs is not None:
        expect(outputs.shape == (len(graph.split), task_of(graph).width), "an output")
        predictions = task_of(graph).predictions(outputs)
    elif predictions is not None:
        check_indices(predictions, len(graph.split), 0, graph.num_classes, "a prediction")
    stored = manifest.get("measured", {})
    numbers: dict[str, Any] = {
        key: float(each) for key, each in stored.items() if key != "metric" and each is not None
    }
    return Attention(
        graph,
        tuple(layers),
        predictions,
        outputs,
        readout,
        about=str(manifest.get("about", "")),
        measured=Measured(str(stored.get("metric", "")), **numbers),
        is_chain=bool(manifest.get("is_chain", True)),
        skipped=tuple(map(str, manifest.get("skipped", ()))),
    )


def _check_layer(layer: LayerAttention, graph: Graph) -> None:
    check_edges(layer.senders, layer.receivers, graph.num_nodes)
    expect(layer.alpha.shape == (len(layer.senders), layer.heads or 1), "the shape of α")
    sums = layer.sum_by_receiver(layer.alpha)[layer.degree > 0]
    expect(np.allclose(sums, 1, atol=0.02) and (layer.alpha >= 0).all(), "the sum of α")
    expect(layer.effect is None or layer.effect.shape == layer.alpha.shape, "an effect")
    expect(layer.changes is None or layer.changes.shape == (layer.heads, 2), "a head's change")
    if (members := graph.members) is not None:
        expect((members[layer.senders] == members[layer.receivers]).all(), "an edge")
    is_whole = graph.is_set and np.array_equal(layer.senders, np.arange(graph.num_nodes))
    expect(is_whole or not layer.is_readout, "the read-out")
