"""Laying a graph out."""

from collections.abc import Iterator
from functools import partial

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

import gatviz
from benchmarks.measure import Row, faster, in_turns, timed
from gatviz.core.arrays import Array
from gatviz.drawing import layout as layouts


def layout() -> Iterator[Row]:
    cora = gatviz.load_graph("cora")
    place = partial(layouts.layout, cora.num_nodes, cora.senders, cora.receivers)
    network, spring = cora.to_networkx(), {}
    theirs = timed(lambda: spring.update(nx.spring_layout(network, seed=0)))
    yield faster("Cora against spring_layout", in_turns({"": place}, rounds=7)[""], theirs, 20)

    def purity(positions: Array) -> float:
        nearest = KDTree(positions).query(positions, 11)[1][:, 1:]
        return float((cora.labels[nearest] == cora.labels[:, None]).mean())

    yield Row(
        "Share of a node's 10 nearest that have its class",
        f"{purity(place()):.0%} against {purity(np.array(list(spring.values()))):.0%};"
        f" by chance {((np.bincount(cora.labels) / cora.num_nodes) ** 2).sum():.0%}",
    )
