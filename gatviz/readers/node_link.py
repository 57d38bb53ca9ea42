"""JSON graphs as networkx, d3, Cytoscape, vis.js and graphology write them."""

import json
from typing import Any

import numpy as np

from gatviz.errors import refusal
from gatviz.readers.raw import RawGraph, as_text, check_nesting, from_records

Record = dict[str, Any]


def read_json(text: str, name: str) -> RawGraph:
    check_nesting(text, name)
    document = _lowered(json.loads(text))
    nodes, edges = _lists(document, name)
    nodes = [_record(node) for node in nodes]
    edges = [
        (
            dict(zip(("source", "target", "weight"), edge, strict=False))
            if isinstance(edge, list)
            else _record(edge)
        )
        for edge in edges
    ]
    id_key = next(
        (
            key
            for key in ("id", "key", "name", "label")
            if nodes and all(key in node for node in nodes)
        ),
        None,
    )
    ids = [as_text(node[id_key]) if id_key else str(at) for at, node in enumerate(nodes)]
    ends = [_ends(edge, at, id_key, name) for at, edge in enumerate(edges)]
    flat = [end for pair in ends for end in pair]
    # d3 links may hold places in the list of nodes instead of ids.
    are_places = all(type(end) is int and 0 <= end < len(ids) for end in flat)
    are_ids = id_key in ("id", "key") and not set(ids).isdisjoint(map(as_text, flat))
    if are_places and not are_ids:
        if len(set(ids)) < len(ids):
            id_key, ids = None, [str(at) for at in range(len(ids))]
        ends = [(ids[sender], ids[receiver]) for sender, receiver in ends]
    for node in nodes:
        node.pop(id_key or "", None)
        if document.get("elements") and as_text(node.get("value")) == as_text(node.get("name")):
            node.pop("value", None)  # networkx repeats the id there
    stated = document.get("directed", _lowered(document.get("graph")).get("directed"))
    if kind := _lowered(document.get("options")).get("type"):  # graphology
        stated = kind != "undirected"
    two_way = np.array(
        [
            edge.pop("undirected", None) is True or edge.pop("directed", None) is False
            for edge in edges
        ],
        bool,
    )
    return from_records(
        name,
        zip(ids, nodes, strict=True),
        [(*pair, edge) for pair, edge in zip(ends, edges, strict=True)],
        directed=stated if isinstance(stated, bool) else None,
        two_way=two_way,
    )


def _lowered(document: Any) -> Record:
    if isinstance(document, list):
        return {"elements": document}
    return (
        {key.casefold(): value for key, value in document.items()}
        if isinstance(document, dict)
        else {}
    )


def _lists(document: Record, name: str) -> tuple[list[Any], list[Any]]:
    body = document.get(
        "elements", document if "nodes" in document else document.get("graph", document)
    )
    if isinstance(body, list):  # Cytoscape's flat form, or a bare list of edges
        is_edge = [
            isinstance(item, list) or not {"source", "from"}.isdisjoint(_record(item))
            for item in body
        ]
        body = (
            {
                key: [item for item, edge in zip(body, is_edge, strict=True) if edge == wanted]
                for key, wanted in (("nodes", False), ("edges", True))
            }
            if any(is_edge)
            else {}
        )
    body = _lowered(body)
    nodes, edges = body.get("nodes") or [], body.get("links", body.get("edges"))
    if isinstance(nodes, dict):
        nodes = [{**attributes, "id": key} for key, attributes in nodes.items()]
    if "adjacency" in body:
        edges = [
            {**far, "source": node["id"], "target": far["id"]}
            for node, row in zip(nodes, body["adjacency"], strict=True)
            for far in row
        ]
    if edges is None and nodes and "elements" in document:
        edges = []
    if not isinstance(edges, list) or not isinstance(nodes, list):
        raise refusal("not_json_graph", name)
    return nodes, edges


def _record(item: Any) -> Record:
    """One flat dictionary, with the keys that give structure in lower case."""
    if not isinstance(item, dict):
        return {"id": item}
    inner: Record = next(
        (
            item[key]
            for key in ("data", "attributes", "metadata")
            if isinstance(item.get(key), dict)
        ),
        {},
    )
    merged = {key: value for key, value in item.items() if value is not inner} | inner
    if "data" in item and merged.get("group") in ("nodes", "edges"):
        del merged["group"]
    structural = ("id", "source", "target", "from", "to")
    return {
        key.casefold() if key.casefold() in structural else key: value
        for key, value in merged.items()
    }


def _ends(edge: Record, at: int, id_key: str | None, name: str) -> tuple[Any, Any]:
    ends = [
        edge.pop(usual, edge.pop(other, None))
        for usual, other in (("source", "from"), ("target", "to"))
    ]
    if None in ends:
        raise refusal("link_ends", name, number=at + 1)
    sender, receiver = (
        end.get(id_key, end.get("index")) if isinstance(end, dict) else end for end in ends
    )
    return sender, receiver
