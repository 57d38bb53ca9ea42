"""In sentences: which part of speech listens to which."""

from dataclasses import dataclass

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.grammar import words_for_kinds
from gatviz.core.graph import Graph
from gatviz.messages import tr

# A pair of parts of speech needs this share of the links, and this many, to have a habit.
RARE_PAIR = 0.02
FEWEST_LINKS = 5
CLEAR_LIFT = 1.5


@dataclass(frozen=True)
class WordHabit:
    listeners: str
    speakers: str
    lift: float  # their α over an equal share, each summed over all such links

    def say(self) -> str:
        return tr(
            "{listeners} listen to {speakers}, {lift:.1f} times an equal share",
            listeners=tr(self.listeners),
            speakers=tr(self.speakers),
            lift=self.lift,
        )


def word_habits(graph: Graph, layer: LayerAttention) -> list[WordHabit | None]:
    """For each head, the common pair that it lifts most, if it clearly lifts any."""
    if not graph.is_text or graph.kinds is None or layer.is_readout:
        return [None] * layer.heads
    words = words_for_kinds(graph.kind_names, graph.kinds, graph.senders, graph.receivers)
    is_link = _links_between_words(graph, layer)
    pairs = (graph.kinds[layer.receivers] * len(words) + graph.kinds[layer.senders])[is_link]
    is_common = np.bincount(pairs, minlength=1) >= max(FEWEST_LINKS, RARE_PAIR * len(pairs))
    equal = np.bincount(pairs, layer.plain_shares[is_link], 1)
    habits: list[WordHabit | None] = []
    for shares in layer.shares[is_link].T:
        lifts = np.divide(
            np.bincount(pairs, shares, 1), equal, np.zeros(len(equal)), where=is_common
        )
        if lifts.max() < CLEAR_LIFT:
            habits.append(None)
            continue
        listener, speaker = divmod(int(lifts.argmax()), len(words))
        habits.append(WordHabit(words[listener][1], words[speaker][1], float(lifts.max())))
    return habits


def _links_between_words(graph: Graph, layer: LayerAttention) -> Array:
    """Without punctuation: many heads listen to the full stop, which tells a reader little."""
    is_word = np.array(graph.kind_names)[graph.kinds] != "PUNCT"
    return (layer.senders != layer.receivers) & is_word[layer.senders] & is_word[layer.receivers]


def keenest_listener(graph: Graph, layer: LayerAttention, head: int) -> int:
    """The word that gives another the most equal shares."""
    lifts = layer.shares[:, head] / layer.plain_shares * _links_between_words(graph, layer)
    return int(layer.receivers[lifts.argmax()]) if len(lifts) else 0
