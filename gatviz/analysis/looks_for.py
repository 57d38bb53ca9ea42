"""What a head looks for: the few cues that predict its log α among a receiver's senders.

A softmax ignores whatever all of a receiver's senders share, so log α and the cues are both taken
as differences from their receiver's mean. Cues are added to a least-squares fit one at a time, on
some receivers, and the fit is judged on the others.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from gatviz.analysis.cues import Cues, values_per_edge
from gatviz.analysis.own_values import NO_OWN_GROUPS, OwnGroups
from gatviz.core.arrays import Array, ranges
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.messages import listed

MAX_CUES = 3
# Shares of the held-out variation: what all the cues must account for, and what each must add.
WORTH_SAYING = 0.2
WORTH_ADDING = 0.05
CHANCE = 0.01  # that any of the cues passes for a real one, if none is
CANDIDATES = 5  # the best cues that are tested against chance at each step

HELD_OUT_EVERY = 3  # every third receiver
MIN_RECEIVERS = 15
# A large layer is sampled.
MAX_EDGES = 30_000
MAX_VALUES = 2_000_000
MAX_SENDERS = 64  # of one receiver

SMALLEST_SHARE = 1e-12  # stands in for an α of 0, which has no logarithm
FLAT = 1e-10  # a smaller variance of log α is rounding error
TIE = 1e-6  # a relative difference


@dataclass(frozen=True)
class LookedFor:
    words: str = ""
    explained: float = np.nan  # the share of the held-out variation, R²


@dataclass(frozen=True)
class _Sample:
    """Some receivers' edges. Each receiver is numbered from 0."""

    receivers: Array
    senders: Array
    log_alpha: Array  # [edge, head]
    cues: sparse.csr_array  # [edge, cue]

    @cached_property
    def degree(self) -> Array:
        return np.bincount(self.receivers)

    def centred(self, values: Array) -> Array:
        means = np.bincount(self.receivers, values) / self.degree
        return values - means[self.receivers]

    def target(self, head: int) -> Array:
        return self.centred(self.log_alpha[:, head])

    @cached_property
    def _by_cue(self) -> sparse.csc_array:
        return self.cues.tocsc()

    def cue(self, cue: int) -> Array:
        return self._by_cue[:, [cue]].toarray().ravel()

    def design(self, cues: list[int]) -> Array:
        return np.column_stack([self.centred(self.cue(cue)) for cue in cues])

    @cached_property
    def cue_variation(self) -> Array:
        """Each cue's Σ (x − its receiver's mean)², without making a sparse matrix dense."""
        edges = np.arange(len(self.receivers))
        scale = 1 / np.sqrt(self.degree[self.receivers])
        scaled_sums = sparse.csr_array((scale, (self.receivers, edges))) @ self.cues
        total = self.cues.power(2).sum(axis=0)
        within = total - scaled_sums.power(2).sum(axis=0)
        # Nothing is gained from a cue that is the same for all of a receiver's senders.
        return np.where(within > FLAT * total, within, np.inf)


def looks_for(
    graph: Graph, layer: LayerAttention, own: OwnGroups = NO_OWN_GROUPS
) -> list[LookedFor]:
    """For each head, the senders that get more of its α; nothing where cues account for little."""
    edges, receivers = _sampled_edges(layer, min(MAX_EDGES, MAX_VALUES / values_per_edge(graph)))
    if receivers.max(initial=-1) + 1 < MIN_RECEIVERS:
        return [LookedFor()] * layer.heads
    cues = Cues(graph, layer, edges, own)
    log_alpha = np.log(np.maximum(layer.shares[edges].astype(float), SMALLEST_SHARE))

    def sample(is_in: Array) -> _Sample:
        _, renumbered = np.unique(receivers[is_in], return_inverse=True)
        _, senders = np.unique(layer.senders[edges[is_in]], return_inverse=True)
        return _Sample(renumbered, senders, log_alpha[is_in], cues.values[is_in])

    is_held_out = receivers % HELD_OUT_EVERY == 0
    fitted = sample(~is_held_out)
    held_out = sample(is_held_out)
    return [_describe(head, cues, fitted, held_out) for head in range(layer.heads)]


def _sampled_edges(layer: LayerAttention, limit: float) -> tuple[Array, Array]:
    """The edges of receivers in a fixed random order, and each one's place in that order."""
    nodes = np.random.default_rng(0).permutation(np.flatnonzero(layer.degree > 1))
    sizes = np.minimum(layer.degree[nodes], MAX_SENDERS)
    sizes = sizes[np.cumsum(sizes) <= limit]
    places = np.repeat(np.arange(len(sizes)), sizes)
    receivers = nodes[places]
    # Of a receiver with too many senders, evenly spaced ones.
    steps = ranges(np.zeros_like(sizes), sizes) * layer.degree[receivers] // sizes[places]
    return layer.offsets[receivers] + steps, places


def _describe(head: int, cues: Cues, fitted: _Sample, held_out: _Sample) -> LookedFor:
    target = fitted.target(head)
    unseen = held_out.target(head)
    if min(target.var(), unseen.var()) < FLAT:
        return LookedFor()
    chosen: list[int] = []
    slopes = np.empty(0)
    explained = 0.0
    residual = target
    while len(chosen) < MAX_CUES:
        cue = _next_cue(fitted, residual)
        if cue is None:
            break
        trial = [*chosen, cue]
        design = fitted.design(trial)
        trial_slopes = np.linalg.lstsq(design, target, rcond=None)[0]
        errors = unseen - held_out.design(trial) @ trial_slopes
        trial_explained = float(1 - (errors @ errors) / (unseen @ unseen))
        if trial_explained < explained + WORTH_ADDING:
            break
        chosen = trial
        slopes = trial_slopes
        explained = trial_explained
        residual = target - design @ slopes
    if explained < WORTH_SAYING:
        return LookedFor()
    words = [cues.say(cue, bool(slope > 0)) for cue, slope in zip(chosen, slopes, strict=True)]
    return LookedFor(str(listed(words)), explained)


def _next_cue(sample: _Sample, residual: Array) -> int | None:
    """The cue that accounts for most of the residual, among those that beat chance."""
    # The residual sums to 0 at each receiver, so the cues need no centring here.
    products = sample.cues.T @ residual
    gains = products**2 / sample.cue_variation
    # Of two that say the same, prefer the one that raises α ("class A" to "all but class B").
    gains[products > 0] *= 1 + 2 * TIE
    for _ in range(CANDIDATES):
        if not gains.max() > 0:
            break
        cue = int(np.argmax(gains >= gains.max() * (1 - TIE)))
        if _beats_chance(sample, cue, residual):
            return cue
        gains[cue] = 0
    return None


def _beats_chance(sample: _Sample, cue: int, residual: Array) -> bool:
    """By either of two tests, in which each sender is one observation.

    Held-out receivers hear the same senders, so they cannot show that a feature only happens to
    belong to a few well-heard nodes.
    """
    values = sample.cue(cue)
    products = np.bincount(sample.senders, (values - values.mean()) * residual)
    tests = 2 * np.isfinite(sample.cue_variation).sum()
    level = CHANCE / (2 * tests)  # of each direction
    if abs(products.sum()) > -ndtri(level) * np.linalg.norm(products):
        return True
    # A z-test cannot confirm a cue that only a handful of senders have.
    by_sender = np.bincount(sample.senders, values) / np.bincount(sample.senders)
    heard = np.bincount(sample.senders, residual) * np.sign(products.sum())
    return _log_chance_of_leading(by_sender > by_sender.mean(), heard) < np.log(level)


def _log_chance_of_leading(has_cue: Array, heard: Array) -> float:
    """If k of n senders have a cue at random, j are among the k most heard with ≤ C(k, j)(k/n)ʲ."""
    holders = int(has_cue.sum())
    leading = int(has_cue[np.argsort(-heard)[:holders]].sum())
    if not leading:
        return 0.0
    return math.log(math.comb(holders, leading)) + leading * math.log(holders / len(has_cue))
