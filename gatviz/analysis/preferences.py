"""How a head shares out its attention among kinds of sender and of edge."""

from typing import Literal, NamedTuple

from gatviz.analysis.measures import Share, receives_any, share
from gatviz.analysis.own_values import NO_OWN_GROUPS, OwnGroups
from gatviz.core.arrays import Array
from gatviz.core.attention_layer import NO_GROUP, Groups, LayerAttention
from gatviz.core.grammar import words_for_kinds
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import BONDS
from gatviz.messages import tr

RARE = 0.02  # a kind of sender that a smaller share of the receivers has says little about a head

Family = Literal["known", "element", "bond", "type", "word", "relation", "node_group", "edge_group"]
# In a molecule, a share is among the receivers that have such a sender. In any other family it is
# among all receivers, so that the family's shares add up to 1.
AMONG_THOSE_WITH_ONE = ("known", "element", "bond")


class SenderKind(NamedTuple):
    """Something that a head may prefer, such as the element "O" or the bond "double"."""

    family: Family
    name: str | None  # None for the edges that are in none of the family's groups


def preferences(
    graph: Graph, layer: LayerAttention, own: OwnGroups = NO_OWN_GROUPS
) -> dict[SenderKind, Share]:
    """The share of each known group, element, bond, type, relation and group of the user's."""
    shares = _of_molecules(graph, layer)
    for family, groups in partitions(graph, layer, own).items():
        for code, name in [*enumerate(groups.names), (NO_GROUP, None)]:
            chosen = groups.codes == code
            if chosen.any():
                shares[SenderKind(family, name)] = share(layer, chosen)
    return shares


def say_senders(family: Family, name: str) -> str:
    if family == "known":
        return tr("the {name}", name=tr(name))
    if family == "element":
        return tr("{name} atoms", name=name)
    if family == "bond":
        return tr("{name} bonds", name=tr(name))
    if family == "word":
        return tr(name)
    if family in ("type", "node_group"):
        return tr("{name} nodes", name=name)
    return tr("{name} edges", name=name)


def partitions(graph: Graph, layer: LayerAttention, own: OwnGroups) -> dict[Family, Groups]:
    """The ways in which the layer's edges fall into groups."""
    found: dict[Family, Groups] = {}
    if graph.kinds is not None and graph.is_text:
        words = words_for_kinds(graph.kind_names, graph.kinds, graph.senders, graph.receivers)
        found["word"] = Groups(graph.kinds[layer.senders], tuple(plural for _, plural in words))
    elif graph.kinds is not None and graph.bonds is None:
        found["type"] = Groups(graph.kinds[layer.senders], graph.kind_names)
    if layer.relations is not None:
        found["relation"] = Groups(layer.relations, layer.relation_names)
    if own.of_nodes:
        found["node_group"] = Groups(own.of_nodes.codes[layer.senders], own.of_nodes.names)
    if layer in own.of_edges:
        found["edge_group"] = own.of_edges[layer]
    return found


def _of_molecules(graph: Graph, layer: LayerAttention) -> dict[SenderKind, Share]:
    """Kinds that few receivers have are left out."""
    fewest = max(1, RARE * (layer.degree > 1).sum())
    shares = {}
    for kind, chosen in _edges_by_chemistry(graph, layer).items():
        among = receives_any(layer, chosen)
        if among.sum() >= fewest:
            shares[kind] = share(layer, chosen, among)
    return shares


def _edges_by_chemistry(graph: Graph, layer: LayerAttention) -> dict[SenderKind, Array]:
    edges = {}
    if graph.right_nodes is not None:
        groups = graph.right_nodes[layer.senders]
        for group, name in enumerate(graph.right_node_names, start=1):
            edges[SenderKind("known", name)] = groups == group
    if graph.bonds is None:
        return edges
    if graph.kinds is not None:
        elements = graph.kinds[layer.senders]
        for element, name in enumerate(graph.kind_names):
            edges[SenderKind("element", name)] = elements == element
    if not layer.is_readout:
        bonds = graph.edge_values(graph.bonds, layer.senders, layer.receivers, missing=-1)
        for bond, name in enumerate(BONDS):
            edges[SenderKind("bond", name)] = bonds == bond
    return edges
