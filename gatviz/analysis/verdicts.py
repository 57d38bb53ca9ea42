"""Plain sentences about heads, computed from their measures."""

from collections import defaultdict

import numpy as np

from gatviz.analysis import measures
from gatviz.core.attention import Attention, LayerAttention
from gatviz.core.graph import Graph
from gatviz.messages import listed, sentence, tr

UNIFORM, NEARLY_UNIFORM, CLEARLY_UNEVEN = 1e-6, 0.05, 0.15  # the first is rounding
# A head favours edges when it closes this much of the gap from a plain average's share to all.
FAVOURS = 0.3


def favoured_right_edges(
    graph: Graph, layer: LayerAttention
) -> list[tuple[str, float, float] | None]:
    """Per head, the kind of right edge that it follows, with its share and uniform's."""
    shares = measures.right_edge_shares(graph, layer)
    if layer.is_readout and graph.right_nodes is not None:
        shares = {
            name: pair
            for (kind, name), pair in measures.preferences(graph, layer).items()
            if kind == "known"
        }
    return [
        _favourite({name: (heads[head], plain) for name, (heads, plain) in shares.items()})
        for head in range(layer.heads)
    ]


def _favourite(shares: dict[str, tuple[float, float]]) -> tuple[str, float, float] | None:
    gains = {
        name: (got - plain) / (1 - plain)
        for name, (got, plain) in shares.items()
        if plain < 1 - UNIFORM
    }
    best = max(gains, key=lambda name: gains[name], default=None)
    return (best, *shares[best]) if best is not None and gains[best] >= FAVOURS else None


def head_verdicts(graph: Graph, layer: LayerAttention) -> list[str]:
    unevenness = measures.average(layer, measures.unevenness_by_node(layer))
    follows = favoured_right_edges(graph, layer)
    habits = {} if layer.is_readout else {tr("the node itself"): measures.self_share(layer)}
    habits |= {_senders(*kind): pair for kind, pair in measures.preferences(graph, layer).items()}
    habits[tr("senders of the same class")] = measures.same_class_share(graph, layer)
    verdicts = []
    for head, moved in enumerate(unevenness):
        habit = _favourite({name: (got[head], plain) for name, (got, plain) in habits.items()})
        if np.isnan(moved):
            verdicts.append(tr("has no choice to make: no node has two senders"))
        elif moved < UNIFORM:
            verdicts.append(tr("is uniform: a plain average"))
        elif moved < NEARLY_UNIFORM:
            verdicts.append(
                tr("is nearly uniform: it moves {share} of its attention", share=_percent(moved))
            )
        elif followed := follows[head]:
            verdicts.append(
                _against_plain(tr("follows the {what}", what=tr(followed[0])), *followed[1:])
            )
        elif habit:
            verdicts.append(_against_plain(tr("favours {what}", what=habit[0]), *habit[1:]))
        elif moved >= CLEARLY_UNEVEN:
            verdicts.append(
                tr("is clearly uneven: it moves {moved:.0%} of its attention", moved=moved)
            )
        else:
            verdicts.append(
                tr("is mildly uneven: it moves {moved:.0%} of its attention", moved=moved)
            )
    if layer.changes is None:
        return verdicts
    return [
        tr("{first}; {second}", first=verdict, second=_matters(*changes))
        for verdict, changes in zip(verdicts, layer.changes, strict=True)
    ]


def _senders(kind: str, name: str) -> str:
    return {
        "known": tr("the {name}", name=tr(name)),
        "element": tr("{name} atoms", name=name),
        "type": tr("{name} nodes", name=name),
        "bond": tr("{name} bonds", name=tr(name)),
    }[kind]


def _matters(if_uniform: float, if_silenced: float) -> str:
    if abs(if_uniform) < UNIFORM:
        return (
            tr("it does not matter to the metric")
            if abs(if_silenced) < UNIFORM
            else tr("a plain average would do as well")
        )
    return tr("a plain average changes the metric by {if_uniform:+.2g}", if_uniform=if_uniform)


def _percent(share: float) -> str:
    return f"{np.format_float_positional(100 * share, 2, fractional=False, trim='-')}%"


def _against_plain(what: str, share: float, plain: float) -> str:
    return tr(
        "{what}: {share:.0%} of its attention, against {plain:.0%} for a plain average",
        what=what,
        share=share,
        plain=plain,
    )


def model_verdict(attention: Attention) -> str:
    measured, verdict = attention.measured, _how_uneven(attention)
    if measured.score is None or measured.score_if_uniform is None:
        return verdict
    facts = {"metric": tr(measured.metric), "before": measured.score}
    if abs(measured.score_if_uniform - measured.score) < UNIFORM:
        change = tr("With every head uniform, {metric} stays at {before:.4g}.", **facts)
    else:
        facts["after"] = measured.score_if_uniform
        change = tr(
            "With every head uniform, {metric} goes from {before:.4g} to {after:.4g}.", **facts
        )
    return f"{verdict} {change}"


def _how_uneven(attention: Attention) -> str:
    unevenness = [
        measures.average(layer, measures.unevenness_by_node(layer)) for layer in attention.softmaxes
    ]
    everything = np.concatenate(unevenness)
    if np.isnan(everything).all():
        return tr("No node has two senders, so attention has no choice to make.")
    if np.nanmax(everything) < UNIFORM:
        return tr("Attention is uniform: every head takes a plain average.")
    if np.nanmax(everything) < NEARLY_UNIFORM:
        return tr(
            "Attention is nearly uniform: no head moves more than {share} of it away from a plain"
            " average.",
            share=_percent(np.nanmax(everything)),
        )
    followers: dict[tuple[int, str], dict[int, float]] = defaultdict(dict)
    for index, layer in enumerate(attention.softmaxes):
        for head, followed in enumerate(favoured_right_edges(attention.graph, layer)):
            if followed:
                followers[index, followed[0]][head] = followed[1]
    roles = [_role(attention, *key, shares) for key, shares in followers.items()]
    if roles:
        more = [tr("and {count} more", count=len(roles) - 4)] * bool(roles[4:])
        return sentence(listed(roles[:4] + more))
    index = int(np.nanargmax([heads.max() for heads in unevenness]))
    head = int(unevenness[index].argmax())
    flat, total = int((everything < NEARLY_UNIFORM).sum()), len(everything)
    opening = (
        tr("Attention is nearly uniform in {some} of {all:head|heads}", some=flat, all=total)
        if flat > total / 2
        else tr("Attention is uneven in {some} of {all:head|heads}", some=total - flat, all=total)
    )
    return tr(
        "{opening}; {head} moves the most, {share:.0%} of it, away from a plain average.",
        opening=opening,
        head=_name(attention, index, head),
        share=unevenness[index][head],
    )


def _role(attention: Attention, layer: int, what: str, shares: dict[int, float]) -> str:
    low, high = (f"{end(shares.values()):.0%}" for end in (min, max))
    span = low if low == high else tr("{low} to {high}", low=low, high=high)
    facts = {"head": _name(attention, layer, *shares), "what": tr(what), "share": span}
    if len(shares) == 1:
        return tr("{head} follows the {what} ({share})", **facts)
    return tr("{head} follow the {what} ({share})", **facts)


def _name(attention: Attention, layer: int, *heads: int) -> str:
    name = tr("head {head}", head=heads[0])
    if heads[1:]:
        name = tr("heads {some} and {last}", some=listed(map(str, heads[:-1])), last=heads[-1])
    if attention.layer(layer).is_readout:
        return tr("read-out {head}", head=name)
    is_alone = len(attention.softmaxes) == 1
    return name if is_alone else tr("{head} of layer {layer}", head=name, layer=layer)
