"""Attention as the JSON that the viewer script reads. data.js describes the fields."""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from gatviz.analysis.verdicts import NEARLY_UNIFORM, head_verdicts
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, Timeline
from gatviz.core.caching import cached_per_object
from gatviz.core.task import task_of
from gatviz.drawing import geometry, theme, traces
from gatviz.drawing.network import lift_scale
from gatviz.drawing.overview import overview_of
from gatviz.drawing.script import templates_in_script
from gatviz.messages import tr

Pack = dict[str, Any]

# The epoch slider's frames hold at most this many coefficients in all, two bytes each.
MAX_FRAME_VALUES = 16_000_000
MAX_CURVE_POINTS = 300


def _look(look: theme.Look, order: int) -> Pack:
    scale = {"scale": theme.value_scale(look)} if look.span else {}
    return (
        asdict(look)
        | scale
        | {"order": order, "glyph": theme.GLYPHS[theme.SYMBOLS.index(look.symbol)]}
    )


def _style() -> Pack:
    return {
        "sizes": geometry.SIZES,
        "templates": traces.TEMPLATES,
        "page": traces.PAGE,
        "halo": traces.HALO,
        "valueColours": theme.VALUE_COLOURS,
        "liftColours": theme.LIFT_COLOURS,
        "differenceColours": theme.DIFFERENCE_COLOURS,
        "fullLift": theme.FULL_LIFT,
        "nearlyUniform": NEARLY_UNIFORM,
        "rest": _look(theme.rest(), 10**9),
        "scales": {
            "lift": lift_scale(1),
            "magnified": lift_scale(10),
            "difference": traces.scale_trace(theme.DIFFERENCE_COLOURS, "", []),
        },
    }


@cached_per_object()
def is_whole(attention: Attention) -> bool:
    """Whether the overview holds everything, so that the browser can focus on any node alone."""
    return not any(
        overview_of(attention.graph).left_out(layer, attention.graph) for layer in attention.layers
    )


def overview_pack(
    attention: Attention, with_epochs: bool = False, centre: int | None = None
) -> Pack:
    graph, overview = attention.graph, overview_of(attention.graph, centre)
    edges = [overview.edges(layer) for layer in attention.softmaxes]
    pack = _pack(attention, overview.nodes, edges, with_epochs)
    for entry, layer in zip(pack["layers"], attention.softmaxes, strict=True):
        entry |= {
            "name": layer.name,
            "title": attention.layer_title(attention.softmaxes.index(layer)),
            "leftOut": overview.left_out(layer, graph),
        }
        entry["verdicts"] = None if graph.predicts_graphs else head_verdicts(graph, layer)
    looks = {by: theme.colouring(attention, by).looks for by in theme.colourings(attention)}
    epochs = frame_epochs(attention) if with_epochs else []
    return pack | {
        "name": " · ".join([graph.shown.title, *graph.shown.graphs[: graph.num_graphs == 1]]),
        "hasOwnIds": graph.ids != graph.names,
        "isSet": graph.predicts_graphs,
        "hasReadout": attention.readout is not None,
        "strokes": None if graph.bonds is None else geometry.bond_strokes(graph).tolist(),
        "positions": _encode(overview.positions, "f4"),
        "looks": {by: [_look(look, at) for at, look in enumerate(looks[by])] for by in looks},
        "style": _style() | {"overviewWidth": geometry.overview_width(len(overview.nodes))},
        "words": {template: tr(template) for template in sorted(templates_in_script())},
        "timeline": _timeline(attention.timeline, epochs, attention)
        if attention.timeline and epochs
        else None,
    }


def _timeline(timeline: Timeline, epochs: list[int], attention: Attention) -> Pack:
    task = timeline.scored_by
    metric = task.score_name if task else attention.measured.metric
    write = task.say_score if task else "{:.3g}".format
    curve = np.nan_to_num(timeline.curve[:: 1 + len(timeline.curve) // MAX_CURVE_POINTS])
    # The slider's stops are evenly spaced, so the curve is stretched between them.
    across = np.interp(curve[:, 0], epochs, np.linspace(0, 100, len(epochs)))
    down = 100 - 100 * curve[:, 1] / (curve[:, 1].max(initial=0) or 1)
    points = [(0, 100), *zip(across, down, strict=True), (100, 100)]
    scores = {int(epoch): write(score) for epoch, _, score in timeline.curve if score == score}
    return {
        "epochs": epochs,
        "kept": timeline.kept,
        "metric": tr(metric),
        "isStored": timeline.is_stored,
        "scores": [scores.get(epoch, "") for epoch in epochs],
        "outline": ",".join(f"{x:.1f}% {y:.1f}%" for x, y in points),
    }


def focus_pack(
    attention: Attention, node: int, hops: int, directions: Sequence[str], with_epochs: bool
) -> Pack:
    """All of one node's edges and, for two hops, those of the neighbours that get a place."""
    graph, layers = attention.graph, attention.layers
    is_expanded = np.zeros(graph.num_nodes, bool)
    is_expanded[node] = True
    for direction in directions if hops == 2 else ():
        for shown in (attention, *_frames(attention).values()) if with_epochs else [attention]:
            for together in (shown.layers, *([layer] for layer in shown.layers)):
                is_expanded[geometry.arrange(together, node, 1, direction).nodes] = True
    edges = [
        np.flatnonzero(np.any([is_expanded[geometry.ends(layer, way)[0]] for way in directions], 0))
        for layer in layers
    ]
    touched = [
        ends[chosen]
        for layer, chosen in zip(layers, edges, strict=True)
        for ends in (layer.senders, layer.receivers)
    ]
    opens = {1: [graph.ids[at] for at in np.flatnonzero(is_expanded)], 2: [graph.ids[node]]}
    nodes = np.unique(np.concatenate([[node], *touched]))
    edges += [nodes] * (attention.readout is not None)
    return _pack(attention, nodes, edges, with_epochs) | {"opens": opens}


def complete_pack(attention: Attention) -> Pack:
    edges = [np.arange(len(layer.senders)) for layer in attention.softmaxes]
    return _pack(attention, np.arange(attention.graph.num_nodes), edges, with_epochs=True)


def _pack(attention: Attention, nodes: Array, edges: list[Array], with_epochs: bool) -> Pack:
    graph, layers = attention.graph, []
    for layer, chosen in zip(attention.softmaxes, edges, strict=True):
        senders, receivers, degree = (
            layer.senders[chosen],
            layer.receivers[chosen],
            layer.degree[nodes],
        )
        if layer.is_readout:  # sent as a loop on each node, whose degree is its graph's size
            receivers, degree = senders, layer.degree[receivers]
        entry = {
            "heads": layer.heads,
            "senders": _encode(np.searchsorted(nodes, senders), "i4"),
            "receivers": _encode(np.searchsorted(nodes, receivers), "i4"),
            "degree": _encode(degree, "i4"),
            "isReadout": layer.is_readout,
            "alpha": _encode(layer.alpha[chosen], "f4"),
        }
        if graph.edge_weights is not None:
            weights = graph.edge_values(graph.edge_weights, senders, receivers, np.nan)
            entry["weights"] = _encode(weights, "f4")
        layers.append(entry)

    def node_data(shown: Attention) -> Pack:
        colourings = {by: theme.colouring(shown, by).of(nodes) for by in theme.colourings(shown)}
        numbers = {by: each for by, each in colourings.items() if each.looks[0].span}
        said = {}
        if numbers:
            said["class"] = [task_of(graph).say_truth(node) for node in nodes]
        if "prediction" in numbers:
            said["prediction"] = [shown.say_prediction(node) for node in nodes]
        return {
            "groups": {by: _encode(each.groups, "u2") for by, each in colourings.items()},
            "numbers": {by: _encode(each.values, "f4") for by, each in numbers.items()},
            "said": said,
        }

    def frame(shown: Attention) -> Pack:
        parts = (layer.alpha[chosen] for layer, chosen in zip(shown.softmaxes, edges, strict=True))
        alpha = [_encode(np.rint(part * 65535), "u2") for part in parts]
        return {"alpha": alpha, **node_data(shown)}

    return {
        "ids": [graph.ids[node] for node in nodes],
        "names": [graph.shown.nodes[node] for node in nodes],
        **node_data(attention),
        "layers": layers,
        "frames": list(map(frame, _frames(attention).values())) if with_epochs else [],
    }


def frame_epochs(attention: Attention) -> list[int]:
    """As many of the timeline's epochs as fit, always with the kept one."""
    timeline = attention.timeline
    room = MAX_FRAME_VALUES // sum(layer.alpha.size or 1 for layer in attention.softmaxes)
    if timeline is None or room < 2:
        return []
    spread = np.linspace(0, len(timeline.epochs) - 1, min(room - 1, len(timeline.epochs))).round()
    return sorted({timeline.kept, *(timeline.epochs[int(at)] for at in spread)})


@cached_per_object()
def _frames(attention: Attention) -> dict[int, Attention]:
    timeline = attention.timeline
    return {epoch: timeline.at(epoch) for epoch in frame_epochs(attention)} if timeline else {}


def _encode(array: Array, dtype: str) -> str:
    return base64.b64encode(np.ascontiguousarray(array, f"<{dtype}").tobytes()).decode()
