"""The captured graph's nodes: their ids, names, types and targets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_building import numbered_ids
from gatviz.core.graph_parts import UNLABELLED, UNUSED
from gatviz.interop.arrays import graph_under, read_classes
from gatviz.interop.capture.node_sets import NodeSet
from gatviz.messages.quoting import some
from gatviz.readers.networks.objects import to_numpy
from gatviz.readers.raw import as_text


def _for_set(given: Any, nodes: NodeSet, sets: list[NodeSet], what: str) -> Array | None:
    """The caller's values for one set: by type, for all sets in turn, or for a sampled graph."""
    if isinstance(given, Mapping):
        if unknown := set(given) - {each.name for each in sets}:
            raise GatvizError(
                f"{what} names {some(unknown)}, but the types are"
                f" {some(each.name for each in sets)}."
            )
        given = given.get(nodes.name)
    elif given is not None and len(sets) > 1:
        sizes = [each.size for each in sets]
        if len(given) == sum(sizes):
            given = np.split(np.asarray(to_numpy(given)), np.cumsum(sizes))[sets.index(nodes)]
        elif len(given) == sizes[0]:
            given = given if nodes is sets[0] else None
        else:
            raise GatvizError(
                f"Give {what} as a dictionary by type: {some(each.name for each in sets)}."
            )
    if given is None:
        return None
    values = np.asarray(to_numpy(given))
    sampled = _sampled(nodes)
    if sampled is not None and len(values) > max(nodes.size, sampled.max()):
        return values[sampled]
    if len(values) != nodes.size:
        raise GatvizError(
            f"{what} has {len(values):,} entries, but there are {nodes.size:,} nodes."
        )
    return values


def _sampled(nodes: NodeSet) -> Array | None:
    n_id = nodes.attributes.get("n_id")
    return to_numpy(n_id) if n_id is not None and n_id.shape == (nodes.size,) else None


def describe_nodes(
    sets: list[NodeSet],
    layers: Sequence[LayerAttention],
    node_names: Any,
    node_labels: Any,
    class_names: Sequence[str] | None,
) -> Graph:
    ids = []
    names = []
    for nodes in sets:
        prefix = f"{nodes.name}:" if len(sets) > 1 else ""
        own_ids, own_names = _ids_and_names(
            nodes, _for_set(node_names, nodes, sets, "node_names"), prefix
        )
        ids += own_ids
        names += own_names
    labels, classes = _classes(sets, node_labels, class_names)
    graph = graph_under(layers, ids, names, labels, classes)
    if len(sets) > 1:
        kinds = np.repeat(np.arange(len(sets)), [each.size for each in sets])
        return replace(graph, kinds=kinds, kind_names=tuple(each.name for each in sets))
    attributes = sets[0].attributes
    types = to_numpy(attributes.get("node_type"))
    if np.shape(types) == (graph.num_nodes,):
        kind_names, kinds = np.unique(types, return_inverse=True)
        graph = replace(graph, kinds=kinds, kind_names=tuple(map(str, kind_names)))
    places = to_numpy(attributes.get("pos"))
    is_plane = np.ndim(places) == 2 and len(places) == graph.num_nodes and places.shape[1] > 1
    if is_plane and np.isfinite(places).all():
        graph = replace(graph, positions=places[:, :2].astype(float))
    y = to_numpy(attributes.get("y"))
    is_per_node = np.shape(y)[:1] == (graph.num_nodes,)
    return with_targets(graph, y, None) if is_per_node and not classes else graph


def _ids_and_names(nodes: NodeSet, given: Array | None, prefix: str) -> tuple[list[str], list[str]]:
    """Names are ids too where they are distinct."""
    sampled = _sampled(nodes)
    is_numbered = sampled is not None and len(np.unique(sampled)) == nodes.size
    numbers = np.asarray(sampled).tolist() if is_numbered else range(nodes.size)
    ids = [f"{prefix}{number}" for number in numbers]
    if given is None:
        return ids, ids
    names = [as_text(name) for name in given]
    if len(set(names)) == nodes.size:
        ids = [prefix + name for name in names]
    return ids, names


def _classes(
    sets: list[NodeSet], node_labels: Any, class_names: Sequence[str] | None
) -> tuple[Array, list[str]]:
    """Without `node_labels`, the first type whose `y` is a class for each node has them."""
    labels: list[Array] = []
    classes = list(class_names or ())
    for nodes in sets:
        y = _for_set(node_labels, nodes, sets, "node_labels")
        if node_labels is None and all(each.max() == UNLABELLED for each in labels):
            own = to_numpy(nodes.attributes.get("y"))
            if np.shape(own) in ((nodes.size,), (nodes.size, 1)) and own.dtype.kind in "iu":
                y = own
        found, named = read_classes(nodes.size, y, () if y is None else class_names)
        if named and classes and named != classes:
            raise GatvizError("Several types have labels, so give the class_names that they share.")
        labels.append(found)
        classes = named or classes
    return np.concatenate(labels), classes


def with_targets(graph: Graph, y: Array, class_names: Sequence[str] | None) -> Graph:
    """Several real numbers for each example are left out: no task has them."""
    size = len(y)
    y = y.reshape(size, -1)
    is_flags = np.isin(y[~np.isnan(y)], (0, 1)).all()
    if y.shape[1] == 1 and (is_flags or y.dtype.kind in "iu"):
        labels, names = read_classes(
            size, np.nan_to_num(y[:, 0], nan=UNLABELLED).astype(int), class_names
        )
        return replace(graph, labels=labels, class_names=tuple(names or "01"))
    if y.shape[1] > 1 and not is_flags:
        return graph
    names = [f"label {at}" for at in range(y.shape[1])] if y.shape[1] > 1 else ["y"]
    return replace(
        graph,
        task="labels" if y.shape[1] > 1 else "number",
        values=y.astype(float),
        target_names=tuple(names),
        class_names=(),
    )


def as_set(
    graph: Graph, nodes: NodeSet, members: Array, class_names: Sequence[str] | None
) -> Graph:
    """Targets then belong to the graphs. Nodes that have no types take their classes as such."""
    size = int(members[-1]) + 1
    smiles = nodes.attributes.get("smiles")
    smiles = [smiles] if isinstance(smiles, str) else smiles
    is_numbered = graph.ids == tuple(map(str, range(graph.num_nodes)))
    if graph.has_target.any() and size != graph.num_nodes:
        class_names = None
        if graph.kinds is None and graph.task == "classes":
            kinds = (*graph.class_names, "unlabelled")
            graph = replace(graph, kinds=graph.labels % len(kinds), kind_names=kinds)
    names: Any = nodes.attributes.get("name") or smiles
    if np.shape(names) != (size,):
        names = [f"graph {at}" for at in range(size)]
    graph = replace(
        graph,
        ids=graph.ids if is_numbered else numbered_ids(graph.ids, members),
        members=members,
        predicts_graphs=True,
        graph_names=tuple(map(str, names)),
        task="classes",
        labels=np.full(size, UNLABELLED),
        class_names=tuple(class_names or ()),
        values=None,
        target_names=(),
        split=np.full(size, UNUSED, np.int8),
    )
    y = to_numpy(nodes.attributes.get("y"))
    if np.shape(y)[:1] == (size,):
        graph = with_targets(graph, y, class_names)
    if smiles is not None and len(smiles) == size:
        from gatviz.readers.molecules.encoding import as_molecules

        drawn = as_molecules(graph, smiles)
        # What a program calls these nodes stays as it is; only what they are shown as changes.
        graph = replace(drawn, ids=graph.ids, names=drawn.names if is_numbered else graph.names)
    return graph
