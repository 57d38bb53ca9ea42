"""What a set's graphs can be sorted and filtered by, whether they or their nodes have targets."""

from typing import NamedTuple

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph


class Tally(NamedTuple):
    """For each graph, a number of its examples."""

    wrong: Array
    known: Array  # that have a target


def count_by_graph(graph: Graph, by_example: Array) -> Array:
    if graph.predicts_graphs:
        return by_example.astype(int)
    return np.bincount(graph.members[by_example], minlength=graph.num_graphs)


def in_split(graph: Graph, split: int) -> Array:
    """For each graph, whether it or any of its nodes is in this split."""
    return count_by_graph(graph, graph.split == split) > 0


@cached_per_object()
def tally(attention: Attention) -> Tally:
    """Of classes or yes/no labels. One wrong label makes an example wrong."""
    graph = attention.graph
    if graph.values is None:
        is_wrong = attention.predictions != graph.labels
    else:
        differs = attention.predictions != (graph.values == 1)
        is_wrong = (differs & ~np.isnan(graph.values)).any(axis=1)
    known = graph.has_target
    return Tally(count_by_graph(graph, is_wrong & known), count_by_graph(graph, known))


@cached_per_object(4, has_words=True)
def named(graph: Graph, text: str) -> Array:
    """The graphs with this text in their names. A word of a sentence is found only whole."""
    wanted = text.strip().casefold()
    if graph.is_text:
        is_the_word = np.array([word.casefold() == wanted for word in graph.names])
        if is_the_word.any():
            return np.bincount(graph.members[is_the_word], minlength=graph.num_graphs) > 0
    return np.array([wanted in name.casefold() for name in graph.shown.graphs])
