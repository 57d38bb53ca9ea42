"""Sentences of any words, for drawing."""

from dataclasses import replace

import numpy as np

from tests.support import attention_from_rows


def chain_of_words(words):
    """Each word hears itself and its neighbours: equally in head 0, mostly the next in head 1."""
    count = len(words)
    before, itself, after = (np.eye(count, k=offset) for offset in (-1, 0, 1))
    heads = [before + itself + after, before + 2 * itself + 7 * after]
    rows = [head / head.sum(axis=1, keepdims=True) for head in heads]
    attention = attention_from_rows(*rows, node_names=[str(at) for at in range(count)])
    graph = replace(
        attention.graph,
        names=tuple(words),
        graph_names=("A sentence",),
        is_text=True,
        kinds=np.zeros(count, int),
        kind_names=("NOUN",),
    )
    return replace(attention, graph=graph)
