"""JSON graphs as networkx, d3, Cytoscape, vis.js and graphology write them."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.readers.raw import RawGraph, as_text, check_nesting, from_records

Record = dict[str, Any]


def read_json(text: str, name: str) -> RawGraph:
    check_nesting(text, name)
    document = _lowered(json.loads(text))
    if isinstance(graphs := document.get("graphs"), list) and len(graphs) == 1:  # JSON Graph Format
        document = {"graph": graphs[0]}
    nodes, edges = _lists(document, name)
    nodes = [_record(node) for node in nodes]
    parts = ("source", "target", "weight")
    edges = [
        dict(zip(parts, e, strict=False)) if isinstance(e, list) else _record(e) for e in edges
    ]
    keys = ("id", "key", "name", "label") if nodes else ()
    id_key = next((key for key in keys if all(key in node for node in nodes)), None)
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
    mutual = [e.pop("undirected", None) is True or e.pop("directed", None) is False for e in edges]
    links = [(pair[0], pair[1], edge) for pair, edge in zip(ends, edges, strict=True)]
    raw = from_records(name, zip(ids, nodes, strict=True), links, two_way=np.array(mutual, bool))
    raw.directed = stated if isinstance(stated, bool) else None
    return raw


def _lowered(document: Any) -> Record:
    if isinstance(document, dict):
        return {key.casefold(): value for key, value in document.items()}
    return {"elements": document} if isinstance(document, list) else {}


def _lists(document: Record, name: str) -> tuple[list[Any], list[Any]]:
    inner = document if "nodes" in document else document.get("graph", document)
    if isinstance(body := document.get("elements", inner), list):  # Cytoscape's, or edges alone
        items, body = body, {}
        for item in items:
            is_edge = isinstance(item, list) or not {"source", "from"}.isdisjoint(_record(item))
            body.setdefault("edges" if is_edge else "nodes", []).append(item)
        body = body if "edges" in body else {}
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
        raise GatvizError(
            "{file} is JSON, but not a graph: it needs a list 'nodes' and a list 'links' or"
            " 'edges', or Cytoscape's 'elements'.",
            file=name,
        )
    return nodes, edges


def _record(item: Any) -> Record:
    """One flat dictionary, with the keys that give structure in lower case."""
    if not isinstance(item, dict):
        return {"id": item}
    nested = (item.get(key) for key in ("data", "attributes", "metadata"))
    inner: Record = next((each for each in nested if isinstance(each, dict)), {})
    merged = {key: value for key, value in item.items() if value is not inner} | inner
    if "data" in item and merged.get("group") in ("nodes", "edges"):
        del merged["group"]
    structural = ("id", "source", "target", "from", "to")
    return {k.casefold() if k.casefold() in structural else k: v for k, v in merged.items()}


def _ends(edge: Record, at: int, id_key: str | None, name: str) -> Sequence[Any]:
    ends = edge.pop("source", edge.pop("from", None)), edge.pop("target", edge.pop("to", None))
    if None in ends:
        raise GatvizError(
            "{file}: link {number} has no source or no target.", file=name, number=at + 1
        )
    return [end.get(id_key, end.get("index")) if isinstance(end, dict) else end for end in ends]
