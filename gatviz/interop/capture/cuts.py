"""What the explained output loses when edges are really cut from the live model."""

import math
from dataclasses import replace

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.attention import Measured
from gatviz.interop.capture.layers import Layer, Spot
from gatviz.interop.capture.reruns import Change, Experiments, ratio, receivers_sums
from gatviz.model.probing.faithfulness import MOST_CUT_COEFFICIENTS, SHARES_CUT

CONFIRMED_EDGES = 10
RANDOM_ORDERS = 8


class Links:
    """The distinct edges of all layers. One is cut in every layer, head and step at once."""

    def __init__(self, layers: list[Layer]) -> None:
        self.layers = layers
        on_edges = [layer.attention for layer in layers]
        size = on_edges[0].num_nodes
        keys = [layer.receivers.astype(np.int64) * size + layer.senders for layer in on_edges]
        distinct, inverse = np.unique(np.concatenate(keys), return_inverse=True)
        self.of_layer = np.split(inverse, np.cumsum([len(each) for each in keys])[:-1])
        self.is_loop = distinct // size == distinct % size
        effects = np.concatenate([np.asarray(layer.effect).sum(axis=1) for layer in on_edges])
        alpha = np.concatenate([layer.head(None) for layer in on_edges])
        self.effects = np.bincount(inverse, effects)
        self.alpha = np.bincount(inverse, alpha * (effects != 0))  # in the layers that reach it

    def cutting(self, links: Array) -> list[tuple[Layer, Change]]:
        pairs = zip(self.layers, self.of_layer, strict=True)
        return [(layer, _without(np.isin(own, links))) for layer, own in pairs]


def _without(is_cut: Array) -> Change:
    """A receiver's other senders share what the cut ones had."""

    def change(layer: Layer, spot: Spot, alpha: Array) -> Array:
        left = np.where(is_cut[spot.edges, None], 0, alpha)
        return left * ratio(receivers_sums(layer, spot, alpha), receivers_sums(layer, spot, left))

    return change


def with_cuts(
    layers: list[Layer], experiments: Experiments, measured: Measured
) -> tuple[list[Layer], Measured]:
    """Confirm the largest effects, and cut the top edges of each ranking. That takes 70 runs."""
    on_edges = [layer for layer in layers if not layer.attention.is_readout]
    if not 0 < sum(layer.attention.alpha.size for layer in on_edges) <= MOST_CUT_COEFFICIENTS:
        return layers, measured
    links = Links(on_edges)
    before = experiments.score([])

    def lost(chosen: Array) -> float:
        return before - experiments.score(links.cutting(chosen))

    def curve(order: Array) -> list[float]:
        return [lost(order[: math.ceil(share * len(order))]) for share in SHARES_CUT]

    in_reach = np.flatnonzero(links.effects)
    alone = np.full(len(links.effects), np.nan, np.float32)
    for link in in_reach[np.argsort(-np.abs(links.effects[in_reach]))[:CONFIRMED_EDGES]]:
        alone[link] = lost(np.array([link]))
    own_links = iter(links.of_layer)
    confirmed = []
    for layer in layers:
        own = None if layer.attention.is_readout else alone[next(own_links)]
        confirmed.append(replace(layer, attention=replace(layer.attention, lost_if_cut=own)))

    rng = np.random.default_rng(0)
    candidates = rng.permutation(in_reach[~links.is_loop[in_reach]])  # so that ties fall at random
    if not len(candidates):
        return confirmed, measured
    by_alpha = curve(candidates[np.argsort(-links.alpha[candidates], kind="stable")])
    by_effect = curve(candidates[np.argsort(-links.effects[candidates], kind="stable")])
    losses = [
        [by_alpha, by_effect, curve(rng.permutation(candidates))] for _ in range(RANDOM_ORDERS)
    ]
    return confirmed, replace(measured, losses=tuple(np.ravel(losses).tolist()))
