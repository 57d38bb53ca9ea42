"""Attention as the JSON that the viewer reads. data.js describes the fields.

A pack is some nodes and each layer's edges between them. Every viewer gets an overview pack. Where
that is only part of the graph, focus views come from a second one: a focus pack or a complete pack.
"""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from gatviz.analysis.verdicts import NEARLY_UNIFORM, head_verdicts
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, Timeline
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.core.task import task_of
from gatviz.drawing import geometry, theme
from gatviz.drawing.formula import formula_of
from gatviz.drawing.network import lift_scale
from gatviz.drawing.overview import overview_of
from gatviz.drawing.script import templates_in_script
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.templates import PAGE, TEMPLATES
from gatviz.drawing.traces import scale_trace
from gatviz.drawing.weights import full_weight, sums_note
from gatviz.drawing.wording import words_of
from gatviz.messages import tr

Pack = dict[str, Any]

# The epoch slider's frames hold at most this many coefficients in all, two bytes each of a softmax.
MAX_FRAME_VALUES = 16_000_000
MAX_CURVE_POINTS = 300
LAST_IN_ORDER = 10**9

# What constants.js receives.
CONSTANTS = {
    "sizes": SIZES,
    "templates": TEMPLATES,
    "page": PAGE,
    "colours": {
        "ink": theme.INK,
        "plain": theme.PLAIN.colour,
        "lift": theme.LIFT_COLOURS,
        "difference": theme.DIFFERENCE_COLOURS,
    },
}


@cached_per_object()
def is_whole(attention: Attention) -> bool:
    """Whether the overview holds everything, so that the browser can focus on any node alone."""
    overview = overview_of(attention.graph)
    return not any(overview.left_out(layer, attention.graph) for layer in attention.layers)


def overview_pack(
    attention: Attention, with_epochs: bool = False, centre: int | None = None
) -> Pack:
    """The whole-graph drawing, with all that the viewer needs to be told only once."""
    graph = attention.graph
    overview = overview_of(graph, centre)
    edges = [overview.edges(layer) for layer in attention.softmaxes]
    pack = _pack(attention, overview.nodes, edges, with_epochs)
    for index, layer in enumerate(attention.softmaxes):
        pack["layers"][index] |= {
            "name": layer.name,
            "title": attention.layer_title(index),
            "leftOut": overview.left_out(layer, graph),
            "verdicts": None if graph.predicts_graphs else head_verdicts(graph, layer),
        }
    graph_names = graph.shown.graphs if graph.num_graphs == 1 else ()
    return pack | {
        "name": " · ".join([graph.shown.title, *graph_names]),
        "hasOwnIds": graph.ids != graph.names,
        "isSet": graph.predicts_graphs,
        "isText": graph.is_text,
        "sentence": _sentence(graph, overview.nodes) if graph.is_text else None,
        "isOneGraph": graph.num_graphs == 1,
        "hasReadout": attention.readout is not None,
        **_formula(graph),
        "positions": _encode(overview.positions, "f4"),
        "edgeWidth": geometry.overview_width(len(overview.nodes)),
        "looks": {by: _looks(attention, by) for by in theme.colourings(attention)},
        "restLook": _look(theme.rest(), LAST_IN_ORDER),
        "scales": {
            "lift": lift_scale(),
            "magnified": lift_scale(SIZES["magnification"]),
            "difference": scale_trace(theme.DIFFERENCE_COLOURS, "", []),
        },
        "nearlyUniform": NEARLY_UNIFORM,
        "constants": CONSTANTS,
        "words": {template: tr(template) for template in sorted(templates_in_script())},
        "timeline": _timeline(attention) if with_epochs else None,
    }


def _formula(graph: Graph) -> Pack:
    if graph.bonds is None:
        return {"strokes": None}
    formula = formula_of(graph)
    return {
        "strokes": formula.strokes.tolist(),
        "letters": [piece._asdict() for piece in formula.letters],
        "clearances": [[*ends, clearance] for ends, clearance in formula.clearances.items()],
    }


def _sentence(graph: Graph, nodes: Array) -> list[Pack]:
    return [
        {"text": word.text, "width": word.width, "tag": word.tag, "tagWidth": word.tag_width}
        for word in words_of(graph, nodes)
    ]


def focus_pack(
    attention: Attention, node: int, hops: int, directions: Sequence[str], with_epochs: bool
) -> Pack:
    """All of one node's edges and, for two hops, those of the neighbours that get a place."""
    graph = attention.graph
    is_expanded = np.zeros(graph.num_nodes, bool)
    is_expanded[node] = True
    if hops == 2:
        is_expanded[_possible_ring(attention, node, directions, with_epochs)] = True

    edges = []
    touched = [np.array([node])]
    for layer in attention.layers:
        is_wanted = np.zeros(len(layer.senders), bool)
        for direction in directions:
            near, _ = geometry.ends(layer, direction)
            is_wanted |= is_expanded[near]
        edges.append(np.flatnonzero(is_wanted))
        touched += [layer.senders[is_wanted], layer.receivers[is_wanted]]
    nodes = np.unique(np.concatenate(touched))
    if attention.readout is not None:  # which has one edge for each node
        edges.append(nodes)
    opens = {1: [graph.ids[each] for each in np.flatnonzero(is_expanded)], 2: [graph.ids[node]]}
    return _pack(attention, nodes, edges, with_epochs) | {"opens": opens}


def _possible_ring(
    attention: Attention, node: int, directions: Sequence[str], with_epochs: bool
) -> list[int]:
    """The nodes that any epoch places around this one, for any one layer or for all together."""
    epochs = [attention, *_frames(attention)] if with_epochs else [attention]
    nodes = []
    for epoch in epochs:
        each_alone = [[layer] for layer in epoch.layers]
        for layers in (epoch.layers, *each_alone):
            for direction in directions:
                nodes += geometry.arrange(layers, node, 1, direction).nodes
    return nodes


def complete_pack(attention: Attention) -> Pack:
    edges = [np.arange(len(layer.senders)) for layer in attention.softmaxes]
    return _pack(attention, np.arange(attention.graph.num_nodes), edges, with_epochs=True)


def _pack(attention: Attention, nodes: Array, edges: list[Array], with_epochs: bool) -> Pack:
    """`nodes` ascend, and `edges` has the chosen ones of each layer."""
    graph = attention.graph
    frames = _frames(attention) if with_epochs else []
    return {
        "ids": [graph.ids[node] for node in nodes],
        "names": [graph.shown.nodes[node] for node in nodes],
        **_node_colours(attention, nodes),
        "layers": [
            _layer(graph, layer, nodes, chosen)
            for layer, chosen in zip(attention.softmaxes, edges, strict=True)
        ],
        "frames": [_frame(epoch, nodes, edges) for epoch in frames],
    }


def _layer(graph: Graph, layer: LayerAttention, nodes: Array, edges: Array) -> Pack:
    senders = layer.senders[edges]
    if layer.is_readout:  # sent as a loop on each node, whose degree is its graph's size
        receivers = senders
        degree = layer.degree[layer.receivers[edges]]
    else:
        receivers = layer.receivers[edges]
        degree = layer.degree[nodes]
    entry = {
        "heads": layer.heads,
        "isReadout": layer.is_readout,
        "senders": _encode(np.searchsorted(nodes, senders), "i4"),
        "receivers": _encode(np.searchsorted(nodes, receivers), "i4"),
        "degree": _encode(degree, "i4"),
        "alpha": _encode(layer.alpha[edges], "f4"),
        "unnormalised": _unnormalised(layer, nodes),
    }
    if graph.edge_weights is not None:
        weights = graph.edge_values(graph.edge_weights, senders, receivers, np.nan)
        entry["weights"] = _encode(weights, "f4")
    return entry


def _unnormalised(layer: LayerAttention, nodes: Array) -> Pack | None:
    if layer.is_normalised:
        return None
    receivers = layer.receivers[nodes] if layer.is_readout else nodes
    return {
        "sums": _encode(layer.sums[receivers], "f4"),
        "fullWeight": full_weight(layer),
        "note": sums_note(layer),
    }


def _node_colours(attention: Attention, nodes: Array) -> Pack:
    groups = {}
    numbers = {}
    for by in theme.colourings(attention):
        colouring = theme.colouring(attention, by).of(nodes)
        groups[by] = _encode(colouring.groups, "u2")
        if colouring.looks[0].span:
            numbers[by] = _encode(colouring.values, "f4")
    said = {}
    if numbers:
        said["class"] = [task_of(attention.graph).say_truth(node) for node in nodes]
    if "prediction" in numbers:
        said["prediction"] = [attention.say_prediction(node) for node in nodes]
    return {"groups": groups, "numbers": numbers, "said": said}


def _looks(attention: Attention, by: str) -> list[Pack]:
    return [_look(look, order) for order, look in enumerate(theme.colouring(attention, by).looks)]


def _look(look: theme.Look, order: int) -> Pack:
    entry = asdict(look) | {"order": order, "glyph": theme.GLYPHS[look.symbol]}
    if look.span:
        entry["scale"] = theme.value_scale(look)
    return entry


def frame_epochs(attention: Attention) -> list[int]:
    """As many of the timeline's epochs as fit, always with the kept one."""
    timeline = attention.timeline
    room = MAX_FRAME_VALUES // sum(layer.alpha.size or 1 for layer in attention.softmaxes)
    if timeline is None or room < 2:
        return []
    count = min(room - 1, len(timeline.epochs))
    spread = np.linspace(0, len(timeline.epochs) - 1, count).round()
    return sorted({timeline.kept, *(timeline.epochs[int(at)] for at in spread)})


@cached_per_object()
def _frames(attention: Attention) -> list[Attention]:
    timeline = attention.timeline
    return [timeline.at(epoch) for epoch in frame_epochs(attention)] if timeline else []


def _frame(epoch: Attention, nodes: Array, edges: list[Array]) -> Pack:
    alpha = []
    for layer, chosen in zip(epoch.softmaxes, edges, strict=True):
        if layer.is_normalised:
            alpha.append(_encode(np.rint(layer.alpha[chosen] * SIZES["storedAlphaOne"]), "u2"))
        else:  # such weights may be of any size
            alpha.append(_encode(layer.alpha[chosen], "f4"))
    unnormalised = [_unnormalised(layer, nodes) for layer in epoch.softmaxes]
    return {"alpha": alpha, "unnormalised": unnormalised, **_node_colours(epoch, nodes)}


def _timeline(attention: Attention) -> Pack | None:
    timeline = attention.timeline
    epochs = frame_epochs(attention)
    if timeline is None or not epochs:
        return None
    task = timeline.scored_by
    metric = task.score_name if task else attention.measured.metric
    scores = {}
    for epoch, _, score in timeline.curve:
        if not np.isnan(score):
            scores[int(epoch)] = task.say_score(score) if task else f"{score:.3g}"
    return {
        "epochs": epochs,
        "kept": timeline.kept,
        "metric": tr(metric),
        "unit": timeline.unit,
        "isStored": timeline.is_stored,
        "scores": [scores.get(epoch, "") for epoch in epochs],
        "outline": _loss_outline(timeline, epochs),
    }


def _loss_outline(timeline: Timeline, stops: list[int]) -> str:
    """The area under the loss, as the corners of a CSS polygon, in per cent from the top left."""
    stride = 1 + len(timeline.curve) // MAX_CURVE_POINTS
    curve = np.nan_to_num(timeline.curve[::stride])
    epochs = curve[:, 0]
    losses = curve[:, 1]
    # The slider's stops are evenly spaced, so the curve is stretched between them.
    across = np.interp(epochs, stops, np.linspace(0, 100, len(stops)))
    down = 100 - 100 * losses / (losses.max(initial=0) or 1)
    corners = [(0, 100), *zip(across, down, strict=True), (100, 100)]
    return ",".join(f"{x:.1f}% {y:.1f}%" for x, y in corners)


def _encode(array: Array, dtype: str) -> str:
    """Little-endian bytes, in base 64."""
    return base64.b64encode(np.ascontiguousarray(array, f"<{dtype}").tobytes()).decode()
