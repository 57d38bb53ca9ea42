"""GAtt (Shin et al. 2025): how much of a node's output flows along each edge, over all layers."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import GatvizError


@dataclass(frozen=True)
class Attribution:
    """The edges of a node's receptive field, strongest first."""

    node: int  # −1 where the effects are on an output that the user chose
    senders: Array
    receivers: Array
    values: Array

    def rows(self, chosen: Array | slice) -> "Attribution":
        return Attribution(
            self.node, self.senders[chosen], self.receivers[chosen], self.values[chosen]
        )

    def top(self, count: int) -> "Attribution":
        return self.rows(slice(count))

    def among(self, nodes: list[int]) -> "Attribution":
        """The edges that have both ends in `nodes`."""
        return self.rows(np.isin(self.senders, nodes) & np.isin(self.receivers, nodes))


def total_effects(attention: Attention) -> Attribution:
    """Each edge's stored effect, summed over layers and heads, the largest in size first."""
    if attention.measured.explained is None:
        raise GatvizError(
            "No effects were measured. Capture the model with explain=, as in explain=lambda out:"
            " out[3, 1]."
        )
    size = attention.graph.num_nodes
    total = sparse.csr_array((size, size))
    for layer in attention.layers:
        if layer.effect is not None:
            total = total + layer.matrix(layer.effect.sum(axis=1))
    edges = total.tocoo()
    largest_first = np.argsort(-np.abs(edges.data), kind="stable")
    order = largest_first[: np.count_nonzero(edges.data)]
    return Attribution(-1, edges.col[order], edges.row[order], edges.data[order])


def _passed_on(layer: LayerAttention) -> Array:
    """Each edge's share, in the mean over heads. Nothing flows where the weight is 0."""
    shares = layer.alpha if layer.is_normalised else layer.shares * (layer.alpha > 0)
    return shares.mean(axis=1)


def attribute(attention: Attention, node: int) -> Attribution:
    """Edge u → w counts Σ_m [A(L)…A(m+1)](v,w) · A(m)(w,u), with A the mean over heads."""
    if not attention.is_chain or not attention.layers:
        raise GatvizError(
            "Attribution follows paths through layers that each feed the next, and this model's are"
            " not known to. Capture it with explain=, which measures each edge's effect."
        )
    size = attention.graph.num_nodes
    reach = np.zeros(size)  # row v of A(L)…A(m+1)
    if attention.graph.predicts_graphs:  # a graph's output starts from its read-out
        reach[:] = _passed_on(attention.readout) if attention.readout else 1 / size
    else:
        reach[node] = 1
    total = sparse.csr_array((size, size))
    for layer in reversed(attention.layers):
        flow = layer.matrix(reach[layer.receivers] * _passed_on(layer))
        flow.eliminate_zeros()
        total = total + flow
        reach = flow.sum(axis=0)
    edges = total.tocoo()
    order = np.argsort(-edges.data, kind="stable")
    return Attribution(node, edges.col[order], edges.row[order], edges.data[order])


@dataclass(frozen=True)
class EdgeEffects:
    """The edges that have an effect, the largest in size first, each with its α."""

    senders: Array
    receivers: Array
    effects: Array
    alpha: Array  # the mean over heads, and over the layers in which the edge has an effect


def edge_effects(attention: Attention) -> EdgeEffects:
    """A molecule is drawn without self-loops, so it has none here."""
    edges = total_effects(attention)
    if attention.graph.bonds is not None:
        edges = edges.rows(edges.senders != edges.receivers)
    alpha = np.zeros(len(edges.values))
    layers = np.zeros(len(edges.values))
    for layer in attention.layers:
        if layer.effect is not None and len(alpha):
            is_in_reach = layer.effect.any(axis=1)
            own = layer.matrix(layer.head(None) * is_in_reach)[edges.receivers, edges.senders]
            alpha += own
            layers += own > 0
    return EdgeEffects(edges.senders, edges.receivers, edges.values, alpha / np.maximum(layers, 1))


def node_effects(attention: Attention) -> Array:
    """Each node's effect as a sender: on its neighbours, on itself, and on any read-out."""
    size = attention.graph.num_nodes
    total = np.zeros(size)
    for layer in attention.softmaxes:
        if layer.effect is not None:
            total += np.bincount(layer.senders, layer.effect.sum(axis=1), size)
    return total


def confirmed_effects(attention: Attention) -> tuple[Attribution, Array]:
    """The edges that `capture` cut one at a time, with their effects, and what each cut lost."""
    lost = {}
    for layer in attention.layers:
        if layer.lost_if_cut is not None:
            for edge in np.flatnonzero(np.isfinite(layer.lost_if_cut)):
                lost[layer.senders[edge], layer.receivers[edge]] = layer.lost_if_cut[edge]
    edges = total_effects(attention)
    ends = zip(edges.senders, edges.receivers, strict=True)
    losses = np.array([lost.get(each, np.nan) for each in ends], float)
    was_cut = np.isfinite(losses)
    return edges.rows(was_cut), losses[was_cut]
