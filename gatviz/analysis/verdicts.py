"""Plain sentences about heads, computed from their measures."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gatviz.analysis import measures
from gatviz.analysis.measures import Share
from gatviz.analysis.own_values import NO_OWN_GROUPS, OwnGroups
from gatviz.analysis.preferences import RARE, Family, preferences
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph import Graph
from gatviz.messages import listed, sentence, tr

ROUNDING = 1e-6  # a smaller difference is none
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
    followed = favoured_right_edges(graph, layer)
    habits = _possible_habits(graph, layer, own)
    verdicts = []
    for head, moved in enumerate(measures.unevenness(layer)):
        verdict = _what_it_does(moved, followed[head], _favourite(habits, head))
        if not layer.is_normalised:
            verdict = _with_sums(verdict, layer.sums[layer.degree > 0, head])
        if layer.changes is not None:
            matters = _whether_it_matters(*layer.changes[head])
            verdict = tr("{first}; {second}", first=verdict, second=matters)
        verdicts.append(verdict)
    return verdicts


def _possible_habits(graph: Graph, layer: LayerAttention, own: OwnGroups) -> dict[str, Share]:
    """The kinds of sender that a head may favour, by the words for them."""
    habits = {}
    if not layer.is_readout:
        habits[tr("the node itself")] = measures.self_share(layer)
    for kind, share in preferences(graph, layer, own).items():
        if kind.name is not None and share.most >= RARE:
            habits[_say_senders(kind.family, kind.name)] = share
    habits[tr("senders of the same class")] = measures.same_class_share(graph, layer)
    return habits


def _say_senders(family: Family, name: str) -> str:
    if family == "known":
        return tr("the {name}", name=tr(name))
    if family == "element":
        return tr("{name} atoms", name=name)
    if family == "bond":
        return tr("{name} bonds", name=tr(name))
    if family in ("type", "node_group"):
        return tr("{name} nodes", name=name)
    return tr("{name} edges", name=name)


def _what_it_does(moved: float, followed: Favourite | None, habit: Favourite | None) -> str:
    if np.isnan(moved):
        return tr("has no choice to make: no node has two senders")
    if moved < ROUNDING:
        return tr("is uniform: a plain average")
    if moved < NEARLY_UNIFORM:
        return tr("is nearly uniform: it moves {share} of its attention", share=_percent(moved))
    if followed:
        return _against_plain(tr("follows the {what}", what=tr(followed.name)), followed)
    if habit:
        return _against_plain(tr("favours {what}", what=habit.name), habit)
    if moved >= CLEARLY_UNEVEN:
        return tr("is clearly uneven: it moves {moved:.0%} of its attention", moved=moved)
    return tr("is mildly uneven: it moves {moved:.0%} of its attention", moved=moved)


def _with_sums(verdict: str, sums: Array) -> str:
    if not sums.any():
        return tr("gives every sender a weight of 0")
    clause = tr("its weights have a sum of {span}", span=_span_of(sums))
    return tr("{first}; {second}", first=verdict, second=clause)


def _whether_it_matters(if_uniform: float, if_silenced: float) -> str:
    if abs(if_uniform) < ROUNDING and abs(if_silenced) < ROUNDING:
        return tr("it does not matter to the metric")
    if abs(if_uniform) < ROUNDING:
        return tr("a plain average would do as well")
    return tr("a plain average changes the metric by {if_uniform:+.2g}", if_uniform=if_uniform)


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
    if most < ROUNDING:
        return tr("Attention is uniform: every head takes a plain average.")
    if most < NEARLY_UNIFORM:
        return tr(
            "Attention is nearly uniform: no head moves more than {share} of it away from a plain"
            " average.",
            share=_percent(most),
        )
    roles = _roles(attention)
    if not roles:
        return _most_uneven_head(attention, by_layer)
    named = roles[:MAX_ROLES_NAMED]
    if len(roles) > len(named):
        named.append(tr("and {count} more", count=len(roles) - len(named)))
    return sentence(listed(named))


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
        "{opening}; {head} moves the most, {share:.0%} of it, away from a plain average.",
        opening=opening,
        head=_say_heads(attention, layer, [head]),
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
    heads = _say_heads(attention, layer, list(shares))
    if len(shares) == 1:
        return tr("{head} follows the {what} ({share})", head=heads, what=tr(what), share=span)
    return tr("{head} follow the {what} ({share})", head=heads, what=tr(what), share=span)


def _say_heads(attention: Attention, layer: int, heads: list[int]) -> str:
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
