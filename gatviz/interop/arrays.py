"""Attention from plain arrays, whichever library computed it."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.attention_layer import SUM_TOLERANCE, LayerAttention
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import UNLABELLED, UNUSED
from gatviz.core.limits import check_limit
from gatviz.messages.quoting import some
from gatviz.readers.columns.values import categories
from gatviz.readers.networks.objects import to_numpy
from gatviz.readers.raw import as_text

Given = Any  # an array or a tensor of any library, or nested lists


class EdgeLists(NamedTuple):
    """One entry for each layer."""

    senders: list[Array]
    receivers: list[Array]
    alpha: list[Array]
    num_nodes: int


def from_arrays(
    senders: Given = None,
    receivers: Given = None,
    alpha: Given = None,
    *,
    num_nodes: int | None = None,
    node_names: Sequence[object] | None = None,
    node_labels: Given = None,
    class_names: Sequence[str] | None = None,
) -> Attention:
    """Make an `Attention` from coefficients that any library computed.

    Args:
        senders: Each edge's sender, as a node number, with the self-loops that the model added. Or,
            given alone, one dense `[head, receiver, sender]` matrix, in which 0 is no edge.
        receivers: Each edge's receiver.
        alpha: `[edge, head]`, or a list of those for several layers. If the layers' edges differ,
            `senders` and `receivers` are lists too. Where they are not, each edge's position is
            kept, as the `edge` of a table and for `edge_groups` and `edge_scores`.
        num_nodes: If some have no edge.
        node_names: One for each node.
        node_labels: Each node's class, as a name or a number; a negative one is none.
        class_names: The name of each class number.

    >>> gatviz.from_arrays([0, 1, 1], [0, 0, 1], [0.25, 0.75, 1], node_names=["a", "b"]).to_frame()
       layer  head sender receiver  alpha  edge
    0      0     0      a        a   0.25     0
    1      0     0      b        a   0.75     1
    2      0     0      b        b   1.00     2
    """
    if receivers is None and (senders is None) != (alpha is None):
        dense = senders if alpha is None else alpha  # whichever of the two was given
        with errors_about("Cannot use this matrix"):
            senders, receivers, alpha, num_nodes = _from_dense(dense)
    elif senders is None or receivers is None or alpha is None:
        raise GatvizError("from_arrays needs senders, receivers and alpha, or one dense matrix.")
    with errors_about("Cannot use these arrays"):
        alphas = [_as_array(each) for each in _as_layers(alpha, dimensions=2)]
        has_one_edge_list = not _is_by_layer(senders) and not _is_by_layer(receivers)
        senders = _ends_by_layer(senders, len(alphas))
        receivers = _ends_by_layer(receivers, len(alphas))
        size = num_nodes or _count_nodes(node_names, node_labels, ends=senders + receivers)
        check_limit("nodes", size, "The graph")
        layers = [
            _checked_layer(size, senders[at], receivers[at], alphas[at], f"layer {at}")
            for at in range(len(alphas))
        ]
        if not has_one_edge_list:
            layers = [replace(layer, input_edges=None) for layer in layers]
        _check_length("node_names", node_names, size)
        _check_length("node_labels", node_labels, size)
        numbers = [str(node) for node in range(size)]
        names = numbers if node_names is None else [as_text(name) for name in to_numpy(node_names)]
        ids = names if len(set(names)) == size else numbers
        labels, classes = read_classes(size, node_labels, class_names)
        return Attention(graph_under(layers, ids, names, labels, classes), tuple(layers))


def _as_array(given: Given) -> Array:
    return np.asarray(to_numpy(given))


def _as_layers(given: Given, dimensions: int) -> Sequence[Given]:
    """A list of layers, told from one layer as nested lists by how many dimensions a layer has."""
    if not isinstance(given, list | tuple):
        return [given]
    first = given[0]
    is_a_layer = hasattr(first, "shape") or np.ndim(first) >= dimensions
    return given if is_a_layer else [given]


def _is_by_layer(ends: Given) -> bool:
    return isinstance(ends, list | tuple) and np.ndim(to_numpy(ends[0])) > 0


def _ends_by_layer(ends: Given, layers: int) -> list[Array]:
    if not _is_by_layer(ends):
        return [_as_array(ends)] * layers
    if len(ends) != layers:
        raise GatvizError(f"There are edges for {len(ends)} layers but α for {layers}.")
    return [_as_array(each) for each in ends]


def _count_nodes(names: Sized | None, labels: Sized | None, ends: list[Array]) -> int:
    by_node = labels if names is None else names
    if by_node is not None and len(by_node):
        return len(by_node)
    return 1 + max(int(each.max()) for each in ends)


def _check_length(what: str, values: Sized | None, size: int) -> None:
    if values is not None and len(values) != size:
        raise GatvizError(f"{what} has {len(values):,} entries, but there are {size:,} nodes.")


def _from_dense(given: Given) -> EdgeLists:
    senders = []
    receivers = []
    alpha = []
    sizes = set()
    for layer in _as_layers(given, dimensions=3):
        matrix = _checked_matrix(layer)
        rows, columns = np.nonzero(matrix.any(axis=0))
        senders.append(columns)
        receivers.append(rows)
        alpha.append(matrix[:, rows, columns].T)
        sizes.add(matrix.shape[-1])
    if len(sizes) > 1:
        raise GatvizError(f"Every layer's matrix needs the same nodes, not {sorted(sizes)}.")
    return EdgeLists(senders, receivers, alpha, sizes.pop())


def _checked_matrix(given: Given) -> Array:
    """As [head, receiver, sender]. It may come without the heads, or in a batch of one."""
    shape = tuple(given.shape if hasattr(given, "shape") else np.shape(given))
    is_square = len(shape) >= 2 and shape[-1] == shape[-2]
    is_one_example = all(length == 1 for length in shape[:-3])
    if not (is_square and is_one_example):
        raise GatvizError(f"A dense α must be [head, receiver, sender], not of shape {shape}.")
    size = shape[-1]
    check_limit("nodes in a dense matrix", size, "α")
    return _as_array(given).reshape(-1, size, size)


def _checked_layer(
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
        if not _is_integer(ends) or ((ends < 0) | (ends >= size)).any():
            raise GatvizError(
                f"In {name}, senders and receivers must be node numbers from 0 to {size - 1}."
            )
    senders = senders.astype(np.int64)
    receivers = receivers.astype(np.int64)
    heads = int(np.prod(alpha.shape[1:]))
    alpha = alpha.reshape(len(alpha), heads).astype(np.float32)
    order = sorting_order(size, senders, receivers)
    layer = LayerAttention(
        size, senders[order], receivers[order], alpha[order], name, input_edges=order
    )
    check_sums(layer)
    return layer


def _is_integer(array: Array) -> bool:
    return array.dtype.kind in "iu"


def sorting_order(size: int, senders: Array, receivers: Array) -> Array:
    """By receiver, then sender. Sorting keys that end in their position beats a stable argsort."""
    keys = receivers * size + senders
    position_bits = len(keys).bit_length()
    if (size * size).bit_length() + position_bits > 63:  # more than an int64 holds
        return np.argsort(keys, kind="stable")
    with_positions = (keys << position_bits) | np.arange(len(keys))
    position_mask = (1 << position_bits) - 1
    return np.sort(with_positions) & position_mask


def check_sums(layer: LayerAttention) -> None:
    sums = layer.sum_by_receiver(layer.alpha)
    is_one = np.abs(sums - 1) <= SUM_TOLERANCE  # which NaN is not
    is_wrong = ~is_one & (layer.degree > 0)[:, None]
    if is_wrong.any():
        node, head = np.argwhere(is_wrong)[0]
        raise GatvizError(
            f"In {layer.name}, head {head}, the α into node {node} sums to {sums[node, head]:.3g},"
            " not 1. Senders and receivers may be swapped, or dropout may have been on."
        )
    if (layer.alpha < 0).any():
        raise GatvizError(
            f"In {layer.name}, some α is negative. Pass coefficients after the softmax."
        )


def graph_under(
    layers: Sequence[LayerAttention],
    ids: Sequence[str],
    names: Sequence[str],
    labels: Array,
    classes: Sequence[str],
) -> Graph:
    """The featureless graph that has every layer's edges."""
    size = len(ids)
    # Layers often share their arrays of edges, which then need sorting only once.
    distinct = {id(layer.senders): layer for layer in layers}.values()
    by_layer = [layer.receivers * size + layer.senders for layer in distinct]
    keys = np.sort(np.concatenate([np.empty(0, int), *by_layer]))
    receivers, senders = np.divmod(keys, size)
    is_first_copy = np.diff(keys, prepend=-1) > 0
    kept = is_first_copy & (senders != receivers)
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
    size: int, node_labels: Given, class_names: Sequence[str] | None
) -> tuple[Array, list[str]]:
    """Each node's class number, and each class's name."""
    names = [] if class_names is None else [str(name) for name in class_names]
    if node_labels is None:
        return np.full(size, UNLABELLED), names
    labels = _as_array(node_labels)
    if labels.size != size:
        raise GatvizError(
            f"node_labels has the shape {labels.shape}; it needs one class for each node."
        )
    labels = labels.reshape(size)
    if _is_integer(labels):
        return _classes_by_number(labels, names)
    is_float_or_bool = labels.dtype.kind in "fb"
    if names and is_float_or_bool and (np.nan_to_num(labels) % 1 == 0).all():
        numbers = np.nan_to_num(labels.astype(float), nan=UNLABELLED).astype(int)
        return _classes_by_number(numbers, names)
    return _classes_by_name(labels, names)


def _classes_by_number(labels: Array, names: list[str]) -> tuple[Array, list[str]]:
    classes = int(labels.max()) + 1
    check_limit("classes", classes, "node_labels")
    if not names:
        names = [str(number) for number in range(classes)]
    if len(names) < classes:
        raise GatvizError(
            f"node_labels go up to {classes - 1}, but class_names has {len(names)} entries."
        )
    return np.maximum(labels.astype(np.int64), UNLABELLED), names


def _classes_by_name(labels: Array, names: list[str]) -> tuple[Array, list[str]]:
    codes, found, _ = categories(pd.Series(labels))
    if not names:
        return codes, found
    unknown = [name for name in found if name not in names]
    if unknown:
        raise GatvizError(f"node_labels has {some(unknown)}, which class_names lacks.")
    # A blank's code is −1, which picks the last entry.
    number_of_code = np.array([*map(names.index, found), UNLABELLED])
    return number_of_code[codes], names
