"""GraphML and GEXF.

They are read from the element tree, because networkx refuses files that Gephi and others write:
other namespaces, mixed directions, and values that do not match their declared type.
"""

import io
import re
from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Notes
from gatviz.readers.raw import RawGraph, from_records
from gatviz.readers.text import decode

FEATURES, MUTUAL = "gatviz_features", "gatviz_undirected"
GEXF_DEFAULT_WEIGHT = "1"
Attributes = dict[str | None, str | None]
_BOOLEANS = {"1": "true", "0": "false"}


def read_xml(data: bytes, name: str) -> RawGraph:
    declared = re.match(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", data, re.IGNORECASE)
    root = _parse(decode(data, name, declared[1].decode(), Notes()) if declared else data, name)
    graph = root.find("graph")
    if root.tag not in ("graphml", "gexf") or graph is None:
        raise GatvizError("{file} is XML, but holds no GraphML or GEXF graph.", file=name)
    raw = (_graphml if root.tag == "graphml" else _gexf)(root, graph, name)
    if len(root.findall("graph")) > 1:
        raw.notes.add("first_graph", file=name)
    if graph.find(".//hyperedge") is not None:
        raw.notes.add("hyperedges", file=name)
    return raw


def _parse(data: bytes | str, name: str) -> Element:
    """The tree without namespaces. Entities, which can expand without bound, are refused."""
    source = io.StringIO(data.lstrip()) if isinstance(data, str) else io.BytesIO(data.lstrip())
    depth, events = 0, iterparse(source, ("start", "end"))
    try:
        for event, element in events:
            depth += 1 if event == "start" else -1
            check_limit("levels of nesting", depth, name)
            if event == "end":
                element.tag = element.tag.rpartition("}")[2]
    except DefusedXmlException as error:
        raise GatvizError(
            "{file} declares XML entities, which gatviz does not expand.", file=name
        ) from error
    return events.root


def _graphml(root: Element, graph: Element, name: str) -> RawGraph:
    keys = {key.get("id"): key for key in root.iter("key")}
    titles = {id_: key.get("attr.name", id_) for id_, key in keys.items()}
    flags = {titles[id_] for id_, key in keys.items() if key.get("attr.type") == "boolean"}

    def defaults(kind: str) -> Attributes:
        own = (id_ for id_, key in keys.items() if key.get("for", "all") in (kind, "all"))
        return {titles[id_]: text for id_ in own if (text := keys[id_].findtext("default"))}

    unstated = {kind: defaults(kind) for kind in ("node", "edge")}

    def attributes(element: Element) -> Attributes:
        found = dict(unstated[element.tag])
        for data in element.findall("data"):
            if len(data) == 0:
                found[titles.get(data.get("key"), data.get("key"))] = (data.text or "").strip()
            elif (box := data.find(".//Geometry")) is not None:  # yEd
                label = data.findtext(".//NodeLabel", "").strip()
                found |= {"label": label, "x": box.get("x"), "y": box.get("y")}
        return found | {t: _BOOLEANS.get(str(found[t]), found[t]) for t in flags & found.keys()}

    edges = list(graph.iter("edge"))
    default = "true" if graph.get("edgedefault") == "directed" else "false"
    two_way = np.array([edge.get("directed", default) not in ("true", "1") for edge in edges], bool)
    nodes = [(node.get("id"), attributes(node)) for node in graph.iter("node")]
    links = [(edge.get("source"), edge.get("target"), attributes(edge)) for edge in edges]
    # gatviz's own export holds the model's input as it is, and both ways of an undirected link.
    vectors = [found.pop(FEATURES, None) for _, found in nodes]
    is_mutual = any(titles.get(each.get("key")) == MUTUAL for each in graph.findall("data"))
    raw = from_records(name, nodes, links, two_way=two_way)
    raw.directed = not (is_mutual or two_way.all())
    if all(vectors) and len(vectors) == len(raw.ids):
        raw.features = np.array([str(each).split() for each in vectors], np.float32)
    return raw


def _gexf(_root: Element, graph: Element, name: str) -> RawGraph:
    titles, defaults = defaultdict[Any, Attributes](dict), defaultdict[Any, Attributes](dict)
    for group in graph.iter("attributes"):
        for each in group.iter("attribute"):
            title = titles[group.get("class")][each.get("id")] = each.get("title") or each.get("id")
            if text := each.findtext("default"):
                defaults[group.get("class")][title] = text

    def attributes(element: Element) -> Attributes:
        found = dict(defaults[element.tag])
        found |= {key: element.get(key) for key in ("label", "weight") if key in element.attrib}
        for value in element.findall("attvalues/attvalue") + element.findall("attvalue"):
            key = value.get("for", value.get("id"))
            found[titles[element.tag].get(key, key)] = value.get("value")
        if (place := element.find("position")) is not None:
            found |= {"x": place.get("x"), "y": place.get("y")}
        return found

    edges, default = list(graph.iter("edge")), graph.get("defaultedgetype", "undirected")
    two_way = np.array([edge.get("type", default) != "directed" for edge in edges], bool)
    nodes = [(node.get("id"), attributes(node)) for node in graph.iter("node")]
    links = [(edge.get("source"), edge.get("target"), attributes(edge)) for edge in edges]
    if any("weight" in found for *_, found in links):
        for *_, found in links:
            found.setdefault("weight", GEXF_DEFAULT_WEIGHT)
    return from_records(name, nodes, links, directed=not two_way.all(), two_way=two_way)
