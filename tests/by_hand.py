"""A layer small enough to work out on paper.

It is asymmetric, with a self-loop, a repeated edge (b → a) and an isolated node (d).

    edge      a→a   b→a   b→a   c→a   a→b   b→b   b→c
    column      4     0     3     1     2 added     5
    relation    –  cites likes cites likes     – cites
"""

import numpy as np

from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.interop.arrays import graph_under

SENDERS = np.array([0, 1, 1, 2, 0, 1, 1])
RECEIVERS = np.array([0, 0, 0, 0, 1, 1, 2])
ORIGINS = {
    "input_edges": np.array([4, 0, 3, 1, 2, -1, 5]),
    "relations": np.array([-1, 0, 1, 0, 1, -1, 0]),
    "relation_names": ("cites", "likes"),
}
SHARES = [0.1, 0.2, 0.3, 0.4, 0.75, 0.25, 1]
GATES = [0.2, 0.4, 0.6, 0.8, 0.375, 0.125, 0]  # the same shares, of sums of 2, 0.5 and 0


def paper_layer(*heads, **details):
    alpha = np.array(heads or [SHARES], np.float32).T
    return LayerAttention(4, SENDERS, RECEIVERS, alpha, **details)


def paper_attention(*layers):
    graph = graph_under(layers, "abcd", "abcd", np.array([0, 0, 1, 1]), ["x", "y"])
    return Attention(graph, layers)
