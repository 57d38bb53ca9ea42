"""The part of a layer that a drawing shows, and each head's panel of it. cutout.js is its twin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gatviz.analysis.own_values import PerNode
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention, lift
from gatviz.core.errors import GatvizError, require_choice
from gatviz.core.graph import Graph
from gatviz.drawing import theme
from gatviz.drawing.formula import formula_of
from gatviz.drawing.geometry import Arrangement, arrange, ends, overview_width
from gatviz.drawing.layout import fit_to_square
from gatviz.drawing.overview import overview_of
from gatviz.drawing.scene import Panel, Scene
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.weights import full_weight
from gatviz.drawing.wording import words_of
from gatviz.messages import tr

Head = int | str  # its number, "mean" or "uniform"


@dataclass(frozen=True)
class Cutout:
    """A scene together with the layer's edges that it draws."""

    scene: Scene
    layer: LayerAttention
    edges: Array
    summed: Array  # the layer's edges that the scene's last one stands for, if it has a rest
    readout: "Cutout | None" = None  # the same nodes with the read-out's α, for halos

    def values(self, head: Head) -> Array:
        return self.drawn(head_values(self.layer, head))

    def drawn(self, by_edge: Array) -> Array:
        """From a number for each of the layer's edges to one for each of the scene's."""
        values = by_edge[self.edges].astype(float)
        if len(self.summed):
            return np.append(values, by_edge[self.summed].sum(dtype=float))
        return values

    def panel(self, head: Head, title: str, min_alpha: float = 0, magnify: float = 1) -> Panel:
        values = self.values(head)
        equal = self.drawn(self.layer.equal_share(None if isinstance(head, str) else head))
        full = full_weight(self.layer)
        digits = digits_for(full or equal[list(self.scene.own)].min(initial=1))
        if magnify > 1:
            digits += 1
        tones = theme.lift_tone(lift(values, equal), magnify)
        halo = self.readout.panel(head, title, magnify=magnify) if self.readout else None
        return Panel(
            self.scene,
            title,
            values,
            tones,
            digits,
            full_weight=full,
            hide_below=min_alpha,
            halo=halo,
        )

    def difference(self, first: Head, second: Head, title: str) -> Panel:
        """Of a read-out's heads, the halos; otherwise only the edges."""
        if self.readout and self.layer.is_readout:
            halo = self.readout.difference(first, second, title)
            return replace(halo, scene=self.scene, values=np.empty(0), tones=np.empty(0), halo=halo)
        values = self.values(first) - self.values(second)
        full = theme.round_up(np.abs(values).max(initial=0))
        tones = values / full
        return Panel(self.scene, title, values, tones, digits_for(full), full_difference=full)


def head_values(layer: LayerAttention, head: Head) -> Array:
    if isinstance(head, str):
        require_choice("head", head, ("mean", "uniform"))
        return layer.uniform if head == "uniform" else layer.head(None)
    return layer.head(head)


def digits_for(typical: float) -> int:
    """Decimals that give a number of this size two significant digits."""
    first_significant = math.ceil(-math.log10(typical) - SIZES["logSlack"])
    return max(SIZES["fewestDigits"], first_significant + 1)


def cut_out(
    attention: Attention,
    layers: Sequence[LayerAttention],
    node: object,
    hops: int = 1,
    direction: str = "received",
    colour: str | PerNode = "class",
    positions: PerNode | None = None,
    layout: str = "arcs",
) -> list[Cutout]:
    """For each layer the whole graph, or a node's neighbourhood, with the nodes placed alike.

    A sentence on a line is always whole, and there the node's own arcs stand out.
    """
    require_choice("layout", layout, ("arcs", "network"))
    require_choice("number of hops", hops, (1, 2))
    require_choice("direction", direction, ("received", "given"))
    graph = attention.graph
    colouring = theme.colouring(attention, colour)
    if node is not None and layers[0].is_readout:
        raise GatvizError("A read-out is over the whole graph, so it has no node to focus on.")
    is_sentence = graph.is_text and graph.num_graphs == 1
    has_arcs = is_sentence and layout == "arcs" and positions is None
    is_line = has_arcs and hops == 1
    is_default = isinstance(colour, str) and colour == "class"
    if node is None or is_line:
        overview = overview_of(graph)
        scene = _scene_of_nodes(graph, overview.nodes, overview.positions, colouring, positions)
        if is_line:
            words = words_of(graph, overview.nodes)
            scene = replace(scene, words=words, width=SIZES["arcWidth"], is_coloured=not is_default)
        elif graph.bonds is not None and positions is None:
            is_by_element = is_default and graph.predicts_graphs  # which the letters say
            scene = replace(
                scene,
                formula=formula_of(graph),
                width=SIZES["arrowWidth"],
                is_coloured=not is_by_element,
            )
        wholes = [_whole_graph(attention, layer, scene) for layer in layers]
        if node is None:
            return wholes
        return [_with_lit_word(whole, graph.find(node), direction) for whole in wholes]

    around = arrange(layers, graph.find(node), hops, direction)
    scene = _scene_of_nodes(graph, np.array(around.nodes), around.positions, colouring, positions)
    scene = replace(scene, is_coloured=not (has_arcs and is_default))
    return [_neighbourhood(layer, around, scene) for layer in layers]


def _scene_of_nodes(
    graph: Graph,
    nodes: Array,
    places: Array,
    colouring: theme.Colouring,
    own_positions: PerNode | None,
) -> Scene:
    """With no edges yet."""
    if own_positions is not None:
        places = fit_to_square(theme.own_positions(graph, own_positions)[nodes])
    return Scene(
        positions=places,
        names=[graph.shown.nodes[node] for node in nodes],
        colouring=colouring.of(nodes),
        pairs=np.empty((0, 2), int),
        width=overview_width(len(nodes)),
    )


def _pairs(layer: LayerAttention, edges: Array, nodes: Array | list[int]) -> Array:
    """These edges' ends, as places among `nodes`."""
    row_of = np.zeros(layer.num_nodes, int)
    row_of[nodes] = np.arange(len(nodes))
    return np.column_stack([row_of[layer.senders[edges]], row_of[layer.receivers[edges]]])


def _whole_graph(attention: Attention, layer: LayerAttention, scene: Scene) -> Cutout:
    overview = overview_of(attention.graph)
    none = np.empty(0, int)
    edges = none if layer.is_readout else overview.edges(layer)  # a read-out has only its halos
    if scene.is_molecule:  # which has no room for self-loops
        edges = edges[layer.senders[edges] != layer.receivers[edges]]
    left_out = overview.left_out(layer, attention.graph)
    scene = replace(
        scene,
        pairs=_pairs(layer, edges, overview.nodes),
        own=range(len(edges)),
        hidden=[left_out] if left_out else [],
    )
    halos = None
    readout = layer if layer.is_readout else attention.readout
    if readout and readout.heads == layer.heads:
        halos = Cutout(replace(scene, own=()), readout, overview.nodes, summed=none)
    return Cutout(scene, layer, edges, summed=none, readout=halos)


def _with_lit_word(whole: Cutout, row: int, direction: str) -> Cutout:
    senders, receivers = whole.scene.pairs.T
    near = receivers if direction == "received" else senders
    scene = replace(
        whole.scene,
        lit=row,
        own=np.flatnonzero(near == row).tolist(),
        hidden=[*whole.scene.hidden, *_about_given(whole.layer, direction)],
    )
    return replace(whole, scene=scene)


def _neighbourhood(layer: LayerAttention, around: Arrangement, scene: Scene) -> Cutout:
    edges = around.edges(layer)
    near, _ = ends(layer, around.direction)
    is_at_focus = near == around.nodes[0]
    summed = np.setdiff1d(np.flatnonzero(is_at_focus), edges)
    narrowing = around.hops if around.direction == "received" else SIZES["givenNarrowing"]
    scene = replace(
        scene,
        pairs=_pairs(layer, edges, around.nodes),
        width=SIZES["focusWidth"] / narrowing,
        paired=around.hops > 1,
        ring=around.ring,
        own=np.flatnonzero(is_at_focus[edges]).tolist(),
        hidden=_caveats(layer, around),
    )
    if len(summed):
        scene = _with_rest(scene, len(summed), around)
    return Cutout(scene, layer, edges, summed)


def _about_given(layer: LayerAttention, direction: str) -> list[str]:
    if direction == "given" and layer.is_normalised:
        return [tr("Each α is a share of its own receiver's attention, so these do not sum to 1.")]
    return []


def _caveats(layer: LayerAttention, around: Arrangement) -> list[str]:
    sentences = _about_given(layer, around.direction)
    if around.is_capped:
        count = SIZES["outer"]
        sentences.append(
            tr("The outer circle shows only the strongest {count:node|nodes}.", count=count)
        )
    return sentences


def _with_rest(scene: Scene, count: int, around: Arrangement) -> Scene:
    """One more node and edge, which stand for the neighbours that do not fit."""
    others = tr("{count:other|others}", count=count)
    caveat = tr("Every head's strongest are drawn; “{others}” sums the rest.", others=others)
    row = len(scene.names)
    pair = (row, 0) if around.direction == "received" else (0, row)
    return replace(
        scene,
        positions=np.vstack([scene.positions, around.others_at]),
        names=[*scene.names, others],
        colouring=scene.colouring.and_one(theme.rest()),
        pairs=np.vstack([scene.pairs, pair]),
        own=[*scene.own, len(scene.pairs)],
        has_rest=True,
        hidden=[*scene.hidden, caveat],
    )
