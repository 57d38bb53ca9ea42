"""What could tell one receiver's senders apart: their features and classes, and their edges'."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.analysis.own_values import OwnGroups, in_node_order
from gatviz.analysis.preferences import Family, partitions, say_senders
from gatviz.core.arrays import Array, Features, compact
from gatviz.core.attention_layer import NO_GROUP, Groups, LayerAttention
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.feature_names import feature_name
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import BONDS, UNLABELLED
from gatviz.messages import tr
from gatviz.messages.quoting import quoted

# Given a column and whether it raises α, the words for the senders that then get more.
Wording = Callable[[int, bool], str]


@dataclass(frozen=True)
class _Block:
    values: sparse.csr_array  # [edge, cue]
    say: Wording


class Cues:
    """Every cue's value on some of a layer's edges.

    Kinds and classes come first: of two cues that say the same, the first is the one named.
    """

    def __init__(self, graph: Graph, layer: LayerAttention, edges: Array, own: OwnGroups) -> None:
        senders = layer.senders[edges]
        receivers = layer.receivers[edges]
        blocks = _kinds(graph, layer, edges, own)
        blocks.append(_classes(graph, senders))
        if not layer.is_readout:
            blocks.append(_likeness(graph, senders, receivers))
        if not graph.has_identity_features:
            say = partial(_say_feature, graph, graph.features, graph.feature_names, _say_sender)
            blocks.append(_Block(sparse.csr_array(graph.features[senders]), say))
        if graph.edge_features is not None and not layer.is_readout:
            values = _edge_features(graph, senders, receivers)
            say = partial(
                _say_feature, graph, graph.edge_features, graph.edge_feature_names, _say_edge
            )
            blocks.append(_Block(sparse.csr_array(values), say))
        self._blocks = blocks
        self.values = sparse.hstack([block.values for block in blocks], format="csr", dtype=float)

    def say(self, cue: int, raises: bool) -> str:
        for block in self._blocks:
            width = block.values.shape[1]
            if cue < width:
                break
            cue -= width
        return block.say(cue, raises)


def with_features(graph: Graph, given: Features) -> Graph:
    """The graph with the user's node features in place of its own."""
    names: tuple[str, ...] = ()
    if isinstance(given, pd.DataFrame):
        names = tuple(map(str, given.columns))
        rows = pd.Series(np.arange(len(given)), given.index)
        given = given.iloc[in_node_order(graph, rows, "node_features")]
    with errors_about("Cannot use this {what}", what="node_features"):
        if sparse.issparse(given):
            values = sparse.csr_array(given, dtype=np.float32)
            stored = values.data
        else:
            values = stored = in_node_order(graph, given, "node_features").astype(np.float32)
    if values.ndim != 2 or values.shape[0] != graph.num_nodes or not np.isfinite(stored).all():
        raise GatvizError(
            "node_features must be a table of finite numbers, with a row for each of the"
            " {count:node|nodes}.",
            count=graph.num_nodes,
        )
    return replace(graph, features=compact(values), feature_names=names, feature_scaling=None)


def values_per_edge(graph: Graph) -> float:
    """About how many numbers `Cues` stores for each edge."""
    features = graph.features
    of_sender = features.nnz / graph.num_nodes if sparse.issparse(features) else graph.num_features
    return float(1 + of_sender + graph.num_edge_features)


def _one_hot(codes: Array, size: int) -> sparse.csr_array:
    rows = np.flatnonzero(codes >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), size))


def _or_the_rest(what: str, raises: bool) -> str:
    return what if raises else tr("all but {what}", what=what)


def _kinds(graph: Graph, layer: LayerAttention, edges: Array, own: OwnGroups) -> list[_Block]:
    """Types, relations, the user's groups, elements and bonds."""
    senders = layer.senders[edges]
    families = {
        family: Groups(groups.codes[edges], groups.names)
        for family, groups in partitions(graph, layer, own).items()
    }
    if graph.bonds is not None and graph.kinds is not None:
        families["element"] = Groups(graph.kinds[senders], graph.kind_names)
    if graph.bonds is not None and not layer.is_readout:
        bonds = graph.edge_values(graph.bonds, senders, layer.receivers[edges], missing=NO_GROUP)
        families["bond"] = Groups(bonds, BONDS)

    def say(family: Family, code: int, raises: bool) -> str:
        return _or_the_rest(say_senders(family, families[family].names[code]), raises)

    return [
        _Block(_one_hot(groups.codes, len(groups.names)), partial(say, family))
        for family, groups in families.items()
    ]


def _classes(graph: Graph, senders: Array) -> _Block:
    def say(label: int, raises: bool) -> str:
        name = quoted(graph.class_name(label))
        return _or_the_rest(tr("senders of the class {name}", name=name), raises)

    return _Block(_one_hot(graph.node_labels[senders], graph.num_classes), say)


def _likeness(graph: Graph, senders: Array, receivers: Array) -> _Block:
    """Whether the sender is the receiver itself, and whether it is of the receiver's class."""
    labels = graph.node_labels
    is_same_class = (labels[senders] == labels[receivers]) & (labels[senders] != UNLABELLED)
    values = np.column_stack([senders == receivers, is_same_class])
    names = [tr("the node itself"), tr("senders of the same class")]
    return _Block(sparse.csr_array(values), lambda cue, raises: _or_the_rest(names[cue], raises))


def _edge_features(graph: Graph, senders: Array, receivers: Array) -> Array:
    """An edge that the model added, such as a self-loop, has the mean of its receiver's."""
    rows = graph.edge_values(np.arange(len(graph.senders)), senders, receivers, missing=-1)
    is_given = rows >= 0
    values = graph.mean_edge_features[receivers]
    values[is_given] = np.asarray(graph.edge_features)[rows[is_given]]
    return values


def _say_feature(
    graph: Graph,
    features: Features,
    names: tuple[str, ...],
    say: Callable[[str, bool, bool], str],
    column: int,
    raises: bool,
) -> str:
    name = tr("feature {number}", number=column)
    if names:
        name = quoted(feature_name(graph, names[column]))
    is_flag = bool((sparse.csr_array(features[:, [column]]).data == 1).all())
    return say(name, is_flag, raises)


def _say_sender(name: str, is_flag: bool, raises: bool) -> str:
    if is_flag and raises:
        return tr("senders with {name}", name=name)
    if is_flag:
        return tr("senders without {name}", name=name)
    if raises:
        return tr("senders with high {name}", name=name)
    return tr("senders with low {name}", name=name)


def _say_edge(name: str, is_flag: bool, raises: bool) -> str:
    if is_flag and raises:
        return tr("edges with {name}", name=name)
    if is_flag:
        return tr("edges without {name}", name=name)
    if raises:
        return tr("edges with high {name}", name=name)
    return tr("edges with low {name}", name=name)
