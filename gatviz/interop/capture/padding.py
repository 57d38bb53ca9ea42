"""The rows that only fill a stacked batch up to its largest graph."""

import numpy as np
import torch

from gatviz.core.arrays import Array
from gatviz.interop.capture.inputs import Input
from gatviz.interop.capture.node_sets import NodeSet
from gatviz.interop.capture.tables import Table


def real_nodes(nodes: NodeSet, start: int, inputs: list[Input], tables: list[Table]) -> Array:
    """Whether each node is real: as a mask says, or else unless it is blank and nobody hears it."""
    if nodes.graph_axis is None:
        return np.ones(nodes.size, bool)
    shape = nodes.size // nodes.nodes_in_graph, nodes.nodes_in_graph
    for each in inputs:
        if each not in nodes.features and (is_real := _as_mask(each, shape)) is not None:
            return is_real.ravel()
    is_heard = np.zeros(nodes.size, bool)
    for table in tables:
        is_to_another = table.is_readout | (table.senders != table.receivers)
        senders = table.senders[table.is_allowed & is_to_another] - start
        is_heard[senders[(senders >= 0) & (senders < nodes.size)]] = True
    features = nodes.features[0].tensor.movedim((nodes.graph_axis, nodes.axis), (0, 1))
    is_blank = (features.reshape(*shape, -1) == 0).all(dim=-1).cpu().numpy()
    is_idle = is_blank & ~is_heard.reshape(shape)
    # Padding comes last, so a blank node before a real one is real.
    is_padding = np.logical_and.accumulate(is_idle[:, ::-1], axis=1)[:, ::-1]
    return ~is_padding.ravel()


def _as_mask(given: Input, shape: tuple[int, int]) -> Array | None:
    """A mask has one value on each graph's first nodes, and another on the rest."""
    tensor = given.tensor
    if tensor.layout != torch.strided or tensor.shape[:1] != shape[:1]:
        return None
    if tensor.numel() != shape[0] * shape[1] or shape[1] not in tensor.shape[1:]:
        return None
    values = tensor.cpu().float().reshape(shape).numpy()
    is_real = values == values[0, 0]
    is_two_valued = len(np.unique(values)) == 2
    is_real_first = (np.diff(is_real.astype(int), axis=1) <= 0).all() and is_real[:, 0].all()
    return is_real if is_two_valued and is_real_first else None
