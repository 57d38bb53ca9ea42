"""Plain sentences about heads, computed from their measures."""

from collections import defaultdict

import numpy as np

from gatviz.analysis import measures
from gatviz.attention import Attention, LayerAttention
from gatviz.graph import Graph
from gatviz.words import count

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
    habits = {} if layer.is_readout else {"the node itself": measures.self_share(layer)}
    nouns = {"known": "the {}", "element": "{} atoms", "type": "{} nodes", "bond": "{} bonds"}
    habits |= {
        nouns[kind].format(name): pair
        for (kind, name), pair in measures.preferences(graph, layer).items()
    }
    habits["senders of the same class"] = measures.same_class_share(graph, layer)
    verdicts = []
    for head, moved in enumerate(unevenness):
        habit = _favourite({name: (got[head], plain) for name, (got, plain) in habits.items()})
        if np.isnan(moved):
            verdicts.append("has no choice to make: no node has two senders")
        elif moved < UNIFORM:
            verdicts.append("is uniform: a plain average")
        elif moved < NEARLY_UNIFORM:
            verdicts.append(f"is nearly uniform: it moves {_percent(moved)} of its attention")
        elif followed := follows[head]:
            verdicts.append("follows the " + _against_plain(*followed))
        elif habit:
            verdicts.append("favours " + _against_plain(*habit))
        else:
            degree = "clearly" if moved >= CLEARLY_UNEVEN else "mildly"
            verdicts.append(f"is {degree} uneven: it moves {moved:.0%} of its attention")
    if layer.changes is None:
        return verdicts
    return [
        f"{verdict}; {_matters(*changes)}"
        for verdict, changes in zip(verdicts, layer.changes, strict=True)
    ]


def _matters(if_uniform: float, if_silenced: float) -> str:
    if abs(if_uniform) < UNIFORM:
        return (
            "it does not matter to the metric"
            if abs(if_silenced) < UNIFORM
            else "a plain average would do as well"
        )
    return f"a plain average changes the metric by {if_uniform:+.2g}"


def _percent(share: float) -> str:
    return f"{np.format_float_positional(100 * share, 2, fractional=False, trim='-')}%"


def _against_plain(what: str, share: float, plain: float) -> str:
    return f"{what}: {share:.0%} of its attention, against {plain:.0%} for a plain average"


def model_verdict(attention: Attention) -> str:
    measured, verdict = attention.measured, _how_uneven(attention)
    if measured.score is None or measured.score_if_uniform is None:
        return verdict
    if abs(measured.score_if_uniform - measured.score) < UNIFORM:
        return (
            f"{verdict} With every head uniform, {measured.metric} stays at {measured.score:.4g}."
        )
    change = f"from {measured.score:.4g} to {measured.score_if_uniform:.4g}"
    return f"{verdict} With every head uniform, {measured.metric} goes {change}."


def _how_uneven(attention: Attention) -> str:
    unevenness = [
        measures.average(layer, measures.unevenness_by_node(layer)) for layer in attention.softmaxes
    ]
    everything = np.concatenate(unevenness)
    if np.isnan(everything).all():
        return "No node has two senders, so attention has no choice to make."
    if np.nanmax(everything) < UNIFORM:
        return "Attention is uniform: every head takes a plain average."
    if np.nanmax(everything) < NEARLY_UNIFORM:
        return (
            f"Attention is nearly uniform: no head moves more than"
            f" {_percent(np.nanmax(everything))} of it away from a plain average."
        )
    followers: dict[tuple[int, str], dict[int, float]] = defaultdict(dict)
    for index, layer in enumerate(attention.softmaxes):
        for head, followed in enumerate(favoured_right_edges(attention.graph, layer)):
            if followed:
                followers[index, followed[0]][head] = followed[1]
    roles = []
    for (index, what), shares in followers.items():
        span = " to ".join(dict.fromkeys(f"{end(shares.values()):.0%}" for end in (min, max)))
        roles.append(
            f"{_name(attention, index, *shares)} follow{'s' * (len(shares) == 1)} the {what}"
            f" ({span})"
        )
    if roles:
        sentence = ", ".join(roles[:4]) + (f", and {len(roles) - 4} more" if roles[4:] else "")
        return sentence[0].upper() + sentence[1:] + "."
    index = int(np.nanargmax([heads.max() for heads in unevenness]))
    head = int(unevenness[index].argmax())
    flat = int((everything < NEARLY_UNIFORM).sum())
    opening = (
        f"Attention is nearly uniform in {flat} of {count(len(everything), 'head')}"
        if flat > len(everything) / 2
        else f"Attention is uneven in {len(everything) - flat} of {count(len(everything), 'head')}"
    )
    return (
        f"{opening}; {_name(attention, index, head)} moves the most, "
        f"{unevenness[index][head]:.0%} of it, away from a plain average."
    )


def _name(attention: Attention, layer: int, *heads: int) -> str:
    name = (
        f"heads {', '.join(map(str, heads[:-1]))} and {heads[-1]}"
        if heads[1:]
        else f"head {heads[0]}"
    )
    if attention.layer(layer).is_readout:
        return f"read-out {name}"
    return name + (f" of layer {layer}" if len(attention.softmaxes) > 1 else "")
