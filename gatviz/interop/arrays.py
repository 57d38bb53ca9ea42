"""Attention from plain arrays, whichever library computed it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, LayerAttention
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import UNLABELLED, UNUSED
from gatviz.core.limits import check_limit
from gatviz.messages.quoting import some
from gatviz.readers.columns.values import categories
from gatviz.readers.networks.objects import to_numpy
from gatviz.readers.raw import as_text

SUM_TOLERANCE = 0.02  # wide enough for half precision


def from_arrays(
    senders: Any = None,
    receivers: Any = None,
    alpha: Any = None,
    *,
    num_nodes: int | None = None,
    node_names: Sequence[object] | None = None,
    node_labels: Any = None,
    class_names: Sequence[str] | None = None,
) -> Attention:
    """Make an `Attention` from coefficients that any library computed.

    Args:
        senders: Each edge's sender, as a node number, with the self-loops that the model added. Or,
            given alone, one dense `[head, receiver, sender]` matrix, in which 0 is no edge.
        receivers: Each edge's receiver.
        alpha: `[edge, head]`, or a list of those for several layers. If the layers' edges differ,
            `senders` and `receivers` are lists too.
        num_nodes: If some have no edge.
        node_names: One for each node.
        node_labels: Each node's class, as a name or a number; a negative one is none.
        class_names: The name of each class number.

    >>> gatviz.from_arrays([0, 1, 1], [0, 0, 1], [0.25, 0.75, 1], node_names=["a", "b"]).to_frame()
       layer  head sender receiver  alpha
    0      0     0      a        a   0.25
    1      0     0      b        a   0.75
    2      0     0      b        b   1.00
    """
    if receivers is None and (senders is None) != (alpha is None):
        senders, receivers, alpha, num_nodes = _from_dense(senders if alpha is None else alpha)
    elif senders is None or receivers is None or alpha is None:
        raise GatvizError("from_arrays needs senders, receivers and alpha, or one dense matrix.")
    with errors_about("Cannot use these arrays"):
        is_layered = isinstance(alpha, list | tuple) and (
            hasattr(alpha[0], "shape") or np.ndim(alpha[0]) > 1
        )
        alphas = [np.asarray(to_numpy(each)) for each in (alpha if is_layered else [alpha])]
        ends = [_per_layer(side, len(alphas)) for side in (senders, receivers)]
        given = (len(each) for each in (node_names, node_labels) if each is not None)
        size = (
            num_nodes
            or next(given, 0)
            or 1 + max(int(each.max()) for side in ends for each in side)
        )
        check_limit("nodes", size, "The graph")
        layers = [
            checked_layer(size, ends[0][at], ends[1][at], values, f"layer {at}")
            for at, values in enumerate(alphas)
        ]
        for what, values in (("node_names", node_names), ("node_labels", node_labels)):
            if values is not None and len(values) != size:
                raise GatvizError(
                    f"{what} has {len(values):,} entries, but there are {size:,} nodes."
                )
        numbers = [str(node) for node in range(size)]
        names = numbers if node_names is None else [as_text(name) for name in to_numpy(node_names)]
        ids = names if len(set(names)) == size else numbers
        graph = graph_under(layers, ids, names, *read_classes(size, node_labels, class_names))
        return Attention(graph, tuple(layers))


def _from_dense(given: Any) -> tuple[list[Array], list[Array], list[Array], int]:
    with errors_about("Cannot use this matrix"):
        is_layered = isinstance(given, list | tuple) and (
            hasattr(given[0], "shape") or np.ndim(given[0]) > 2
        )
        senders, receivers, alphas, sizes = [], [], [], set()
        for matrix in given if is_layered else [given]:
            shape = tuple(matrix.shape if hasattr(matrix, "shape") else np.shape(matrix))
            if len(shape) < 2 or shape[-1] != shape[-2] or set(shape[:-3]) - {1}:
                raise GatvizError(
                    f"A dense α must be [head, receiver, sender], not of shape {shape}."
                )
            check_limit("nodes in a dense matrix", shape[-1], "α")
            matrix = np.asarray(to_numpy(matrix)).reshape(-1, *shape[-2:])
            rows, columns = np.nonzero(matrix.any(axis=0))
            sizes.add(shape[-1])
            senders.append(columns)
            receivers.append(rows)
            alphas.append(matrix[:, rows, columns].T)
    if len(sizes) > 1:
        raise GatvizError(f"Every layer's matrix needs the same nodes, not {sorted(sizes)}.")
    return senders, receivers, alphas, sizes.pop()


def _per_layer(ends: Any, layers: int) -> list[Array]:
    if isinstance(ends, list | tuple) and np.ndim(to_numpy(ends[0])):
        if len(ends) != layers:
            raise GatvizError(f"There are edges for {len(ends)} layers but α for {layers}.")
        return [np.asarray(to_numpy(each)) for each in ends]
    return [np.asarray(to_numpy(ends))] * layers


def checked_layer(
    size: int, senders: Array, receivers: Array, alpha: Array, name: str
) -> LayerAttention:
    """A layer sorted by receiver, after checking that α is a softmax over each one's senders."""
    if not senders.shape == receivers.shape == alpha.shape[:1]:
        raise GatvizError(
            f"In {name}, α must have one row for each edge, but there are {len(senders):,} senders,"
            f" {len(receivers):,} receivers and α of shape {alpha.shape}. Include the self-loops"
            " that the model added."
        )
    for ends in (senders, receivers):
        if ends.dtype.kind not in "iu" or ((ends < 0) | (ends >= size)).any():
            raise GatvizError(
                f"In {name}, senders and receivers must be node numbers from 0 to {size - 1}."
            )
    senders, receivers = senders.astype(np.int64), receivers.astype(np.int64)
    order = sorting_order(size, senders, receivers)
    alpha = alpha.reshape(len(alpha), int(np.prod(alpha.shape[1:]))).astype(np.float32)[order]
    check_sums(layer := LayerAttention(size, senders[order], receivers[order], alpha, name))
    return layer


def sorting_order(size: int, senders: Array, receivers: Array) -> Array:
    """By receiver, then sender. Sorting keys that end in their position beats a stable argsort."""
    keys, bits = receivers * size + senders, len(senders).bit_length()
    if (size * size).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.sort(keys << bits | np.arange(len(keys))) & (1 << bits) - 1


def check_sums(layer: LayerAttention) -> None:
    name, alpha = layer.name, layer.alpha
    sums = layer.sum_by_receiver(alpha)
    wrong = ~(np.abs(sums - 1) <= SUM_TOLERANCE) & (layer.degree > 0)[:, None]
    if wrong.any():
        node, head = np.argwhere(wrong)[0]
        raise GatvizError(
            f"In {name}, head {head}, the α into node {node} sums to {sums[node, head]:.3g}, not 1."
            " Senders and receivers may be swapped, or dropout may have been on."
        )
    if (alpha < 0).any():
        raise GatvizError(f"In {name}, some α is negative. Pass coefficients after the softmax.")


def graph_under(
    layers: Sequence[LayerAttention],
    ids: Sequence[str],
    names: Sequence[str],
    labels: Array,
    classes: Sequence[str],
) -> Graph:
    """The featureless graph that has every layer's edges."""
    size = len(ids)
    distinct = {id(layer.senders): layer for layer in layers}.values()
    keys = np.sort(
        np.concatenate(
            [np.empty(0, int), *(each.receivers * size + each.senders for each in distinct)]
        )
    )
    receivers, senders = np.divmod(keys, size)
    kept = (np.diff(keys, prepend=-1) > 0) & (senders != receivers)
    check_limit("edges", int(kept.sum()), "The attention")
    return Graph(
        name="captured",
        ids=tuple(ids),
        names=tuple(names),
        senders=senders[kept],
        receivers=receivers[kept],
        directed=True,
        members=np.zeros(size, np.int64),
        features=sparse.csr_array((size, 0), dtype=np.float32),
        labels=labels,
        class_names=tuple(classes),
        split=np.full(size, UNUSED, np.int8),
    )


def read_classes(
    size: int, node_labels: Any, class_names: Sequence[str] | None
) -> tuple[Array, list[str]]:
    named = [str(name) for name in class_names] if class_names is not None else []
    if node_labels is None:
        return np.full(size, UNLABELLED), named
    labels = np.asarray(to_numpy(node_labels))
    if labels.size != size:
        raise GatvizError(
            f"node_labels has the shape {labels.shape}; it needs one class for each node."
        )
    labels = labels.reshape(size)
    if named and labels.dtype.kind in "fb" and not (np.nan_to_num(labels) % 1).any():
        labels = np.nan_to_num(labels.astype(float), nan=UNLABELLED).astype(int)
    if labels.dtype.kind not in "iu":
        codes, found, _ = categories(pd.Series(labels))
        if not named:
            return codes, found
        if unknown := [name for name in found if name not in named]:
            raise GatvizError(f"node_labels has {some(unknown)}, which class_names lacks.")
        return np.array([*map(named.index, found), UNLABELLED])[codes], named
    classes = int(labels.max()) + 1
    check_limit("classes", classes, "node_labels")
    if named and len(named) < classes:
        raise GatvizError(
            f"node_labels go up to {classes - 1}, but class_names has {len(named)} entries."
        )
    return np.maximum(labels.astype(np.int64), UNLABELLED), named or [
        str(at) for at in range(classes)
    ]
