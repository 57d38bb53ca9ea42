"""JSON graphs as networkx, d3, Cytoscape, vis.js and graphology write them."""

import json
from typing import Any

import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.readers.raw import RawGraph, as_text, check_nesting, from_records

Json = Any  # whatever json.loads gives
Record = dict[str, Json]
_ID_KEYS = ("id", "key", "name", "label")
_STRUCTURAL_KEYS = ("id", "source", "target", "from", "to")
_WRAPPER_KEYS = ("data", "attributes", "metadata")  # programs keep the attributes under one


def read_json(text: str, name: str) -> RawGraph:
    check_nesting(text, name)
    document = _lowered(json.loads(text))
    graphs = document.get("graphs")  # JSON Graph Format
    if isinstance(graphs, list) and len(graphs) == 1:
        document = {"graph": graphs[0]}
    node_items, edge_items = _nodes_and_edges(document, name)
    nodes = [_record(item) for item in node_items]
    edges = [_edge_record(item) for item in edge_items]

    # Whatever gives the structure is taken out of the records, which leaves the attributes.
    id_key = _id_key(nodes)
    row_numbers = [str(at) for at in range(len(nodes))]
    ids = [as_text(node[id_key]) for node in nodes] if id_key else row_numbers
    ends = [_take_ends(edge, number, id_key, name) for number, edge in enumerate(edges, 1)]
    if _are_positions(ends, ids, id_key):
        if len(set(ids)) < len(ids):  # then they are only names
            id_key = None
            ids = row_numbers
        ends = [(ids[sender], ids[receiver]) for sender, receiver in ends]
    for node in nodes:
        if id_key:
            del node[id_key]
        if document.get("elements") and as_text(node.get("value")) == as_text(node.get("name")):
            node.pop("value", None)  # networkx repeats the id there
    two_way = np.array([_take_two_way(edge) for edge in edges], bool)

    links = [(sender, receiver, edge) for (sender, receiver), edge in zip(ends, edges, strict=True)]
    named_nodes = zip(ids, nodes, strict=True)
    return from_records(name, named_nodes, links, _stated_direction(document), two_way)


def _lowered(document: Json) -> Record:
    """With its keys in lower case. A bare list is taken as Cytoscape's elements."""
    if isinstance(document, dict):
        return {key.casefold(): value for key, value in document.items()}
    if isinstance(document, list):
        return {"elements": document}
    return {}


def _nodes_and_edges(document: Record, name: str) -> tuple[list[Json], list[Json]]:
    body = _body(document)
    nodes = body.get("nodes") or []
    if isinstance(nodes, dict):  # JSON Graph Format keys them by id
        nodes = [{**attributes, "id": key} for key, attributes in nodes.items()]
    edges = body.get("links", body.get("edges"))
    if "adjacency" in body:  # networkx's adjacency_data lists each node's neighbours
        edges = [
            {**neighbour, "source": node["id"], "target": neighbour["id"]}
            for node, neighbours in zip(nodes, body["adjacency"], strict=True)
            for neighbour in neighbours
        ]
    if edges is None and nodes and "elements" in document:
        edges = []  # Cytoscape leaves out an empty list
    if not isinstance(edges, list) or not isinstance(nodes, list):
        raise GatvizError(
            "{file} is JSON, but not a graph: it needs a list 'nodes' and a list 'links' or"
            " 'edges', or Cytoscape's 'elements'.",
            file=name,
        )
    return nodes, edges


def _body(document: Record) -> Record:
    """The part of the document that has the nodes and the edges."""
    if "elements" in document:
        body = document["elements"]
    elif "graph" in document and "nodes" not in document:
        body = document["graph"]
    else:
        body = document
    if not isinstance(body, list):
        return _lowered(body)
    # One list has both, as in Cytoscape, or edges alone.
    edges = [item for item in body if _is_edge(item)]
    nodes = [item for item in body if not _is_edge(item)]
    return {"nodes": nodes, "edges": edges} if edges else {}


def _is_edge(item: Json) -> bool:
    if isinstance(item, list):
        return True
    record = _record(item)
    return "source" in record or "from" in record


def _record(item: Json) -> Record:
    """One flat dictionary, with the keys that give structure in lower case."""
    if not isinstance(item, dict):
        return {"id": item}
    flat = dict(item)
    for key in _WRAPPER_KEYS:
        if isinstance(item.get(key), dict):
            wrapped = flat.pop(key)
            flat |= wrapped
            break
    if "data" in item and flat.get("group") in ("nodes", "edges"):  # Cytoscape's, and no class
        del flat["group"]
    return {
        key.casefold() if key.casefold() in _STRUCTURAL_KEYS else key: value
        for key, value in flat.items()
    }


def _edge_record(item: Json) -> Record:
    if isinstance(item, list):
        return dict(zip(("source", "target", "weight"), item, strict=False))
    return _record(item)


def _id_key(nodes: list[Record]) -> str | None:
    if not nodes:
        return None
    return next((key for key in _ID_KEYS if all(key in node for node in nodes)), None)


def _take_ends(edge: Record, number: int, id_key: str | None, name: str) -> tuple[Json, Json]:
    sender = edge.pop("source", edge.pop("from", None))
    receiver = edge.pop("target", edge.pop("to", None))
    if sender is None or receiver is None:
        raise GatvizError(
            "{file}: link {number} has no source or no target.", file=name, number=number
        )
    return _end_id(sender, id_key), _end_id(receiver, id_key)


def _end_id(end: Json, id_key: str | None) -> Json:
    """d3's simulation replaces each end by the whole node."""
    if isinstance(end, dict):
        return end.get(id_key, end.get("index"))
    return end


def _are_positions(ends: list[tuple[Json, Json]], ids: list[str], id_key: str | None) -> bool:
    """d3's links may hold places in the list of nodes instead of ids."""
    flat = [end for pair in ends for end in pair]
    are_ids = id_key in ("id", "key") and not set(ids).isdisjoint(map(as_text, flat))
    return not are_ids and all(type(end) is int and 0 <= end < len(ids) for end in flat)


def _take_two_way(edge: Record) -> bool:
    if edge.pop("undirected", None) is True:
        return True
    return edge.pop("directed", None) is False


def _stated_direction(document: Record) -> bool | None:
    if kind := _lowered(document.get("options")).get("type"):  # graphology
        return kind != "undirected"
    stated = document.get("directed", _lowered(document.get("graph")).get("directed"))
    return stated if isinstance(stated, bool) else None
