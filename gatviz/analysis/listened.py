"""Who is listened to: the attention that each node gets, against a plain average's."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.attention import attention_of
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import require_range
from gatviz.core.graph import Graph
from gatviz.model.saved import Saved

TIED_DECIMALS = 5  # lifts that agree this far differ only by rounding


class Heard(NamedTuple):
    """Nodes from the most heard down, and what each gets from one head."""

    nodes: Array
    listeners: Array
    alpha: Array
    uniform: Array

    def columns(self) -> dict[str, Array]:
        return {
            "listeners": self.listeners,
            "alpha": self.alpha,
            "uniform": self.uniform,
            "lift": self.alpha / self.uniform,
            "excess": self.alpha - self.uniform,
        }


def most_heard(attention: Saved, layer: int = 0, *, top: int | None = None) -> pd.DataFrame:
    """Rank the nodes by the attention that they get against a plain average's, for each head.

    A row has the `head`, the `rank` from 1, the `node` and its `name`, and in a set its `graph`
    and `graph_name`. `alpha` is the sum of the α that its `listeners` give it, and `uniform` is
    what a plain average would give. Nodes are ranked by `lift`, the ratio of the two; `excess` is
    their difference. Self-loops are left out, as are receivers that have only one sender.

    Args:
        attention: An `Attention` or a `Run`.
        layer: The layer's number. A read-out counts as one more layer.
        top: How many nodes to keep for each head. None keeps all that anyone listens to.

    >>> star = gatviz.from_arrays([0, 1, 2, 3], [0, 0, 0, 0], [0.1, 0.1, 0.5, 0.3])
    >>> gatviz.most_heard(star)[["rank", "node", "lift"]].round(2)
       rank node  lift
    0     1    2   2.0
    1     2    3   1.2
    2     3    1   0.4
    """
    source = attention_of(attention).layer(layer)
    graph = attention.graph
    if top is not None:
        require_range("top", top, 1, np.iinfo(np.int32).max)
    tables = []
    for head in range(source.heads):
        heard = ranking(source, head, top)
        ranks = {"head": head, "rank": np.arange(1, len(heard.nodes) + 1)}
        tables.append(pd.DataFrame(ranks | _names(graph, heard.nodes) | heard.columns()))
    return pd.concat(tables, ignore_index=True)


def ranking(layer: LayerAttention, head: int, top: int | None = None) -> Heard:
    """By lift, and among equals by the number of listeners."""
    is_counted = layer.degree[layer.receivers] > 1
    if not layer.is_readout:  # whose receiver stands for the graph, and not for that node
        is_counted &= layer.senders != layer.receivers
    senders = layer.senders[is_counted]
    listeners = np.bincount(senders)
    alpha = np.bincount(senders, layer.shares[is_counted, head])
    uniform = np.bincount(senders, layer.plain_shares[is_counted])
    nodes = np.flatnonzero(listeners)
    lift = np.round(alpha[nodes] / uniform[nodes], TIED_DECIMALS)
    nodes = nodes[np.lexsort((-listeners[nodes], -lift))[:top]]
    return Heard(nodes, listeners[nodes], alpha[nodes], uniform[nodes])


def _names(graph: Graph, nodes: Array) -> dict[str, object]:
    columns: dict[str, object] = {}
    if graph.is_set:
        columns["graph"] = graph.members[nodes]
    if graph.graph_names:
        columns["graph_name"] = [graph.graph_names[at] for at in graph.members[nodes]]
    columns["node"] = graph.local_ids[nodes]
    columns["name"] = [graph.names[node] for node in nodes]
    return columns
