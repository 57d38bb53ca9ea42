"""Attention from plain arrays, whichever library computed it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.attention import Attention, LayerAttention
from gatviz.errors import GatvizError, blaming
from gatviz.graph import UNLABELLED, UNUSED, Array, Graph, build_graph
from gatviz.limits import check_limit
from gatviz.messages import Note
from gatviz.readers.columns import categories
from gatviz.readers.objects import to_numpy
from gatviz.readers.raw import as_text

SUM_TOLERANCE = 0.02  # wide enough for half precision


def from_arrays(
    senders: Any,
    receivers: Any,
    alpha: Any,
    *,
    num_nodes: int | None = None,
    node_names: Sequence[object] | None = None,
    node_labels: Any = None,
    class_names: Sequence[str] | None = None,
) -> Attention:
    """Attention from each edge's sender and receiver (node numbers) and `alpha[edge, head]`.

    For several layers, `alpha` is a list of arrays; so are `senders` and `receivers` if the
    layers' edges differ. `node_labels` are class numbers (negative for none) or names.
    """
    with blaming("Cannot use these arrays"):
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
        return Attention(graph_under(layers, node_names, node_labels, class_names), tuple(layers))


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
    order = np.lexsort((senders, receivers))
    alpha = alpha.reshape(len(alpha), int(np.prod(alpha.shape[1:]))).astype(np.float32)[order]
    layer = LayerAttention(
        size, senders[order].astype(np.int64), receivers[order].astype(np.int64), alpha, name=name
    )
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
    return layer


def graph_under(
    layers: Sequence[LayerAttention],
    node_names: Sequence[object] | None,
    node_labels: Any,
    class_names: Sequence[str] | None,
    notes: Sequence[Note] = (),
) -> Graph:
    """The featureless graph that has every layer's edges. Distinct names also serve as ids."""
    size = layers[0].num_nodes
    for what, values in (("node_names", node_names), ("node_labels", node_labels)):
        if values is not None and len(values) != size:
            raise GatvizError(f"{what} has {len(values):,} entries, but there are {size:,} nodes.")
    numbers = [str(node) for node in range(size)]
    names = numbers if node_names is None else [as_text(name) for name in to_numpy(node_names)]
    labels, classes = _classes(size, node_labels, class_names)
    keys = np.unique(np.concatenate([layer.senders * size + layer.receivers for layer in layers]))
    edges = np.column_stack(np.divmod(keys, size))
    return build_graph(
        "captured",
        names if len(set(names)) == size else numbers,
        edges[edges[:, 0] != edges[:, 1]],
        directed=True,
        names=names,
        features=sparse.csr_array((size, 0), dtype=np.float32),
        labels=labels,
        class_names=classes,
        split=np.full(size, UNUSED),
        notes=notes,
    )


def _classes(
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
    if labels.dtype.kind not in "iu":
        return categories(pd.Series(labels))[:2]
    classes = int(labels.max()) + 1
    check_limit("classes", classes, "node_labels")
    if named and len(named) < classes:
        raise GatvizError(
            f"node_labels go up to {classes - 1}, but class_names has {len(named)} entries."
        )
    return np.maximum(labels.astype(np.int64), UNLABELLED), named or [
        str(at) for at in range(classes)
    ]
