"""GAtt (Shin et al. 2025): how much of a node's output flows along each edge, over all layers."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gatviz.attention import Attention
from gatviz.graph import Array


@dataclass(frozen=True)
class Attribution:
    """The edges of a node's receptive field, strongest first."""

    node: int
    senders: Array
    receivers: Array
    values: Array


def attribute(attention: Attention, node: int) -> Attribution:
    """Edge u → w counts Σ_m [A(L)…A(m+1)](v,w) · A(m)(w,u), with A the mean over heads."""
    size = attention.graph.num_nodes
    reach = np.zeros(size)  # row v of A(L)…A(m+1)
    if attention.graph.is_set:  # a graph's output starts from its read-out
        reach[:] = attention.readout.head(None) if attention.readout else 1 / size
    else:
        reach[node] = 1
    total = sparse.csr_array((size, size))
    for layer in reversed(attention.layers):
        flow = layer.matrix(reach[layer.receivers] * layer.head(None))
        flow.eliminate_zeros()
        total, reach = total + flow, flow.sum(axis=0)
    edges = total.tocoo()
    order = np.argsort(-edges.data, kind="stable")
    return Attribution(node, edges.col[order], edges.row[order], edges.data[order])
