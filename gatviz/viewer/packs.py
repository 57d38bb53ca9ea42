"""Attention as the JSON that the viewer script reads. data.js describes the fields."""

import base64
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from gatviz.analysis.verdicts import head_verdicts
from gatviz.attention import Attention
from gatviz.caching import remembered
from gatviz.figures import geometry, theme
from gatviz.figures.overview import overview_of
from gatviz.graph import Array
from gatviz.training.run import Run
from gatviz.training.runfile import Saved, attention_of

# The epoch slider's frames hold at most this many coefficients in all, two bytes each.
MAX_FRAME_VALUES = 16_000_000
MAX_CURVE_POINTS = 300


def is_whole(attention: Attention) -> bool:
    """Whether the overview holds everything, so that the browser can focus on any node alone."""
    return not any(_notes(attention))


@remembered()
def _notes(attention: Attention) -> list[str]:
    return [overview_of(attention.graph).left_out(layer) for layer in attention.layers]


def overview_pack(saved: Saved, with_epochs: bool = False) -> str:
    attention = attention_of(saved)
    graph, overview = attention.graph, overview_of(attention.graph)
    edges = [overview.edges(layer) for layer in attention.layers]
    pack = _pack(saved, overview.nodes, edges, with_epochs)
    for entry, layer, note in zip(pack["layers"], attention.layers, _notes(attention), strict=True):
        entry |= {"name": layer.name, "leftOut": note, "verdicts": head_verdicts(graph, layer)}
    pack |= {
        "name": graph.name,
        "positions": _encode(overview.positions, "f4"),
        "looks": {
            by: [asdict(look) for look in theme.node_looks(attention, by)[1]]
            for by in theme.colourings(attention)
        },
        "style": {
            "liftColours": theme.LIFT_COLOURS,
            "differenceColours": theme.DIFFERENCE_COLOURS,
            "fullLift": theme.FULL_LIFT,
            "fullDifference": theme.FULL_DIFFERENCE,
            "focusWidth": geometry.FOCUS_WIDTH,
            "overviewWidth": geometry.overview_width(len(overview.nodes)),
        },
    }
    if with_epochs and isinstance(saved, Run) and _frames(saved):
        evenly = np.linspace(1, saved.epochs, MAX_CURVE_POINTS).astype(int)
        shown = np.union1d(evenly, [epoch for epoch in _frames(saved) if epoch]) - 1
        pack["timeline"] = {
            "epochs": list(_frames(saved)),
            "kept": saved.best_epoch,
            "curve": np.nan_to_num(np.column_stack([shown + 1, saved.history[shown, 2:]])).tolist(),
        }
    return json.dumps(pack)


def focus_pack(
    saved: Saved, node: int, hops: int, direction: str, with_epochs: bool = False
) -> str:
    """All of one node's edges and, for two hops, those of the neighbours that get a place."""
    attention = attention_of(saved)
    expanded = {node}
    if hops == 2:
        for layer in attention.layers:
            expanded.update(geometry.arrange(layer, node, 1, direction).nodes)
    is_expanded = np.zeros(attention.graph.num_nodes, bool)
    is_expanded[list(expanded)] = True
    edges = [
        np.flatnonzero(is_expanded[geometry.ends(layer, direction)[0]])
        for layer in attention.layers
    ]
    touched = [
        ends[chosen]
        for layer, chosen in zip(attention.layers, edges, strict=True)
        for ends in (layer.senders, layer.receivers)
    ]
    return json.dumps(
        _pack(saved, np.unique(np.concatenate([[node], *touched])), edges, with_epochs)
    )


def complete_pack(saved: Saved) -> str:
    attention = attention_of(saved)
    edges = [np.arange(len(layer.senders)) for layer in attention.layers]
    return json.dumps(_pack(saved, np.arange(attention.graph.num_nodes), edges, with_epochs=True))


def _pack(saved: Saved, nodes: Array, edges: list[Array], with_epochs: bool) -> dict[str, Any]:
    attention = attention_of(saved)
    graph = attention.graph
    frames = _frames(saved) if with_epochs and isinstance(saved, Run) else {}
    layers = []
    for index, (layer, chosen) in enumerate(zip(attention.layers, edges, strict=True)):
        senders, receivers = layer.senders[chosen], layer.receivers[chosen]
        entry = {
            "heads": layer.heads,
            "senders": _encode(np.searchsorted(nodes, senders), "i4"),
            "receivers": _encode(np.searchsorted(nodes, receivers), "i4"),
            "degree": _encode(layer.degree[nodes], "i4"),
            "alpha": _encode(layer.alpha[chosen], "f4"),
            "frames": [_encode(frame[index][chosen], "u2") for frame in frames.values()],
        }
        if graph.edge_weights is not None:
            weights = graph.edge_values(graph.edge_weights, senders, receivers, np.nan)
            entry["weights"] = _encode(weights, "f4")
        layers.append(entry)
    return {
        "ids": [graph.ids[node] for node in nodes],
        "names": [graph.names[node] for node in nodes],
        "groups": {
            by: _encode(theme.node_looks(attention, by)[0][nodes], "i4")
            for by in theme.colourings(attention)
        },
        "layers": layers,
    }


@remembered()
def _frames(run: Run) -> dict[int, list[Array]]:
    """Each layer's α in 65,535ths at as many snapshots as fit, always with the kept epoch."""
    room = MAX_FRAME_VALUES // sum(layer.alpha.size or 1 for layer in run.attention().layers)
    epochs = list(run.snapshots)
    if min(room, len(epochs)) < 2 or run.best_epoch not in epochs:
        return {}
    if len(epochs) > room:
        spread = np.linspace(0, len(epochs) - 1, room - 1).astype(int)
        epochs = sorted({run.best_epoch, *(epochs[at] for at in spread)})
    return {
        epoch: [
            np.rint(layer.alpha * 65535).astype(np.uint16) for layer in run.attention(epoch).layers
        ]
        for epoch in epochs
    }


def _encode(array: Array, dtype: str) -> str:
    return base64.b64encode(np.ascontiguousarray(array, f"<{dtype}").tobytes()).decode()
