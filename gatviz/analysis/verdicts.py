"""Plain sentences about heads, computed from their measures."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gatviz.analysis import measures
from gatviz.analysis.habits import WordHabit, word_habits
from gatviz.analysis.measures import Share
from gatviz.analysis.own_values import NO_OWN_GROUPS, OwnGroups
from gatviz.analysis.preferences import RARE, preferences, say_senders
from gatviz.analysis.stakes import ROUNDING, captured_stakes, with_stakes
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.messages import listed, sentence, tr
from gatviz.messages.quoting import quoted

UNIFORM_AT_A_NODE = 1e-5  # what rounding can leave of one receiver's unevenness
# Bounds on a head's unevenness.
NEARLY_UNIFORM = 0.05
CLEARLY_UNEVEN = 0.15
# A head favours edges when it closes this much of the gap from a plain average's share to all.
FAVOURS = 0.3
MAX_ROLES_NAMED = 4


class Favourite(NamedTuple):
    """The kind of edge that one head favours."""

    name: str
    share: float
    plain: float  # what a plain average gives the same edges


def favoured_right_edges(graph: Graph, layer: LayerAttention) -> list[Favourite | None]:
    """Per head, the kind of right edge that it follows or, in a read-out, the known group."""
    if measures.has_gcn_weights(layer):  # uneven, but no choice
        return [None] * layer.heads
    if layer.is_readout and graph.right_nodes is not None:
        by_kind = preferences(graph, layer)
        shares = {str(kind.name): each for kind, each in by_kind.items() if kind.family == "known"}
    else:
        shares = measures.right_edge_shares(graph, layer)
    return [_favourite(shares, head) for head in range(layer.heads)]


def _favourite(shares: dict[str, Share], head: int) -> Favourite | None:
    gains = {}
    for name, share in shares.items():
        if share.plain < share.most - ROUNDING:
            gains[name] = (share.heads[head] - share.plain) / (share.most - share.plain)
    best = max(gains, key=lambda name: gains[name], default=None)
    if best is not None and gains[best] >= FAVOURS:
        return Favourite(best, shares[best].heads[head], shares[best].plain)
    return None


def head_verdicts(graph: Graph, layer: LayerAttention, own: OwnGroups = NO_OWN_GROUPS) -> list[str]:
    """For each head, words that complete "This head …"."""
    is_gcn = measures.has_gcn_weights(layer)
    followed = favoured_right_edges(graph, layer)
    habits = _possible_habits(graph, layer, own)
    of_words = word_habits(graph, layer)
    stakes = captured_stakes(layer)
    by_node = measures.unevenness_by_node(layer)
    verdicts = []
    for head, moved in enumerate(measures.average(layer, by_node)):
        most = by_node[:, head].max(where=layer.degree > 1, initial=0)
        verdict = _what_it_does(moved, most, followed[head], _favourite(habits, head))
        if word_habit := of_words[head]:
            verdict = tr("has a habit: {habit}", habit=word_habit.say())
        if is_gcn:
            verdict = tr("has GCN's weights, which the nodes' degrees fix")
        if not layer.is_normalised:
            verdict = _with_sums(verdict, layer.sums[layer.degree > 0, head])
        if stakes:
            verdict = with_stakes(verdict, stakes, head, moved)
        verdicts.append(verdict)
    return verdicts


def _possible_habits(graph: Graph, layer: LayerAttention, own: OwnGroups) -> dict[str, Share]:
    """The kinds of sender that a head may favour, by the words for them."""
    habits = {}
    if not layer.is_readout:
        habits[tr("the node itself")] = measures.self_share(layer)
    for kind, share in preferences(graph, layer, own).items():
        if kind.name is not None and share.most >= RARE:
            habits[say_senders(kind.family, kind.name)] = share
    habits[tr("senders of the same class")] = measures.same_class_share(graph, layer)
    return habits


def _what_it_does(
    moved: float, most: float, followed: Favourite | None, habit: Favourite | None
) -> str:
    """`moved` is the head's mean unevenness, and `most` is that of its most uneven receiver."""
    if np.isnan(moved):
        return tr("has no choice to make: no node has two senders")
    if most < UNIFORM_AT_A_NODE:
        return tr("is uniform: a plain average")
    amount = tr(
        "it moves {share} of its attention on average, and {most} where it is most uneven",
        share=_percent(moved),
        most=_percent(most),
    )
    if moved < NEARLY_UNIFORM:
        return tr("is nearly uniform: {amount}", amount=amount)
    if followed:
        return _against_plain(tr("follows the {what}", what=tr(followed.name)), followed)
    if habit:
        return _against_plain(tr("favours {what}", what=habit.name), habit)
    if moved >= CLEARLY_UNEVEN:
        return tr("is clearly uneven: {amount}", amount=amount)
    return tr("is mildly uneven: {amount}", amount=amount)


def _with_sums(verdict: str, sums: Array) -> str:
    if not sums.any():
        return tr("gives every sender a weight of 0")
    clause = tr("its weights have a sum of {span}", span=_span_of(sums))
    return tr("{first}; {second}", first=verdict, second=clause)


def _percent(share: float) -> str:
    """With two significant digits, so that a small share does not read as 0%."""
    digits = np.format_float_positional(100 * share, precision=2, fractional=False, trim="-")
    return f"{digits}%"


def _against_plain(what: str, favourite: Favourite) -> str:
    return tr(
        "{what}: {share:.0%} of its attention, against {plain:.0%} for a plain average",
        what=what,
        share=favourite.share,
        plain=favourite.plain,
    )


def span_of_sums(layers: Iterable[LayerAttention]) -> str:
    """The lowest and the highest sum of weights, over every head and receiver."""
    return _span_of(np.concatenate([layer.sums[layer.degree > 0].ravel() for layer in layers]))


def _span_of(sums: Array) -> str:
    low = f"{sums.min():.3g}"
    high = f"{sums.max():.3g}"
    return low if low == high else tr("{low} to {high}", low=low, high=high)


def model_verdict(attention: Attention) -> str:
    """A sentence on all heads together, and one on whether they matter if that was measured."""
    if attention.layers and all(map(measures.has_gcn_weights, attention.layers)):
        return tr("GCN's weights are fixed by the nodes' degrees, and are the same in every head.")
    verdict = _how_uneven(attention)
    if about_sums := _about_sums(attention):
        verdict = f"{verdict} {about_sums}"
    before = attention.measured.score
    after = attention.measured.score_if_uniform
    if before is None or after is None:
        return verdict
    metric = tr(attention.measured.metric)
    if abs(after - before) < ROUNDING:
        change = tr(
            "With every head uniform, {metric} stays at {before:.4g}.", metric=metric, before=before
        )
    else:
        change = tr(
            "With every head uniform, {metric} goes from {before:.4g} to {after:.4g}.",
            metric=metric,
            before=before,
            after=after,
        )
    return f"{verdict} {change}"


def _about_sums(attention: Attention) -> str:
    """Which layers' weights do not sum to 1, and what they do sum to; or "" if all do."""
    indices = [at for at, layer in enumerate(attention.softmaxes) if not layer.is_normalised]
    if not indices:
        return ""
    return tr(
        "In {layers}, the weights do not sum to 1: a receiver's sum is {span}. The measures are of"
        " each weight's share of that sum.",
        layers=listed(map(attention.layer_title, indices)),
        span=span_of_sums(map(attention.layer, indices)),
    )


def _how_uneven(attention: Attention) -> str:
    by_layer = [measures.unevenness(layer) for layer in attention.softmaxes]
    of_all_heads = np.concatenate(by_layer)
    if np.isnan(of_all_heads).all():
        return tr("No node has two senders, so attention has no choice to make.")
    most = np.nanmax(of_all_heads)
    if most < NEARLY_UNIFORM:
        return _nearly_uniform(attention, most)
    if found := _clearest_word_habit(attention):
        (layer, head), habit = found
        return tr(
            "In {head}, {habit}.", head=say_heads(attention, layer, [head]), habit=habit.say()
        )
    roles = _roles(attention)
    if not roles:
        return _most_uneven_head(attention, by_layer)
    named = roles[:MAX_ROLES_NAMED]
    if len(roles) > len(named):
        named.append(tr("and {count} more", count=len(roles) - len(named)))
    return sentence(listed(named))


def head_spoken_of(attention: Attention) -> tuple[int, int]:
    """The layer and the head that `model_verdict` names, or the clearest of several."""
    if found := _clearest_word_habit(attention):
        return found[0]
    shares = {}
    unevenness = {}
    for index, layer in enumerate(attention.softmaxes):
        moved = np.nan_to_num(measures.unevenness(layer))
        for head, followed in enumerate(favoured_right_edges(attention.graph, layer)):
            unevenness[index, head] = moved[head]
            if followed:
                shares[index, head] = followed.share
    candidates = shares or unevenness
    return max(candidates, key=candidates.__getitem__)


def _clearest_word_habit(attention: Attention) -> tuple[tuple[int, int], WordHabit] | None:
    found = [
        ((index, head), habit)
        for index, layer in enumerate(attention.layers)
        for head, habit in enumerate(word_habits(attention.graph, layer))
        if habit
    ]
    return max(found, key=lambda each: each[1].lift, default=None)


def _nearly_uniform(attention: Attention, highest_mean: float) -> str:
    """A mean over receivers is no limit, so the most uneven receiver is named beside it."""
    peaks = [measures.most_uneven_node(layer) for layer in attention.softmaxes]
    index = int(np.argmax([peak.unevenness for peak in peaks]))
    peak = peaks[index]
    if peak.unevenness < UNIFORM_AT_A_NODE:
        return tr("Attention is uniform: every head takes a plain average.")
    return tr(
        "Attention is nearly uniform on average: the most uneven head moves {share} of it. The"
        " extreme is {most}, at {place}.",
        share=_percent(highest_mean),
        most=_percent(peak.unevenness),
        place=_say_receiver(attention.graph, attention.layer(index), peak.node),
    )


def _say_receiver(graph: Graph, layer: LayerAttention, node: int) -> str:
    name = quoted(graph.shown.nodes[node])
    if not graph.is_set:
        return tr("node {name}", name=name)
    graph_name = quoted(graph.shown.graphs[graph.members[node]])
    if layer.is_readout:
        return tr("the read-out of {graph}", graph=graph_name)
    return tr("node {name} of {graph}", name=name, graph=graph_name)


def _most_uneven_head(attention: Attention, unevenness: list[Array]) -> str:
    of_all_heads = np.concatenate(unevenness)
    total = len(of_all_heads)
    flat = int((of_all_heads < NEARLY_UNIFORM).sum())
    if flat > total / 2:
        opening = tr(
            "Attention is nearly uniform in {some} of {all:head|heads}", some=flat, all=total
        )
    else:
        opening = tr(
            "Attention is uneven in {some} of {all:head|heads}", some=total - flat, all=total
        )
    layer = int(np.nanargmax([heads.max() for heads in unevenness]))
    head = int(unevenness[layer].argmax())
    return tr(
        "{opening}; {head} moves the most away from a plain average: {share:.0%} of it on average.",
        opening=opening,
        head=say_heads(attention, layer, [head]),
        share=unevenness[layer][head],
    )


def _roles(attention: Attention) -> list[str]:
    """A clause for each layer and each kind of right edge that some of its heads follow."""
    roles = []
    for index, layer in enumerate(attention.softmaxes):
        followers: dict[str, dict[int, float]] = defaultdict(dict)
        for head, followed in enumerate(favoured_right_edges(attention.graph, layer)):
            if followed:
                followers[followed.name][head] = followed.share
        for what, shares in followers.items():
            roles.append(_say_role(attention, index, what, shares))
    return roles


def _say_role(attention: Attention, layer: int, what: str, shares: dict[int, float]) -> str:
    low = f"{min(shares.values()):.0%}"
    high = f"{max(shares.values()):.0%}"
    span = low if low == high else tr("{low} to {high}", low=low, high=high)
    heads = say_heads(attention, layer, list(shares))
    if len(shares) == 1:
        return tr("{head} follows the {what} ({share})", head=heads, what=tr(what), share=span)
    return tr("{head} follow the {what} ({share})", head=heads, what=tr(what), share=span)


def say_heads(attention: Attention, layer: int, heads: list[int]) -> str:
    *others, last = heads
    if others:
        name = tr("heads {some} and {last}", some=listed(map(str, others)), last=last)
    else:
        name = tr("head {head}", head=last)
    if attention.layer(layer).is_readout:
        return tr("read-out {head}", head=name)
    if len(attention.softmaxes) == 1:
        return name
    return tr("{head} of layer {layer}", head=name, layer=layer)
