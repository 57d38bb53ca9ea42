"""GraphML and GEXF.

They are read from the element tree, because networkx refuses files that Gephi and others write:
other namespaces, mixed directions, and values that do not match their declared type.
"""

import io
import re
from collections import defaultdict
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Notes
from gatviz.readers.raw import RawGraph, from_records
from gatviz.readers.text import decode

# gatviz's own export holds the model's input as it is, and both ways of an undirected link.
FEATURES = "gatviz_features"
MUTUAL = "gatviz_undirected"
GEXF_DEFAULT_WEIGHT = "1"
Attributes = dict[str | None, str | None]
_BOOLEANS: Attributes = {"1": "true", "0": "false"}
_OTHER_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", re.IGNORECASE)


def read_xml(data: bytes, name: str) -> RawGraph:
    root = _parse(data, name)
    graph = root.find("graph")
    if root.tag not in ("graphml", "gexf") or graph is None:
        raise GatvizError("{file} is XML, but holds no GraphML or GEXF graph.", file=name)
    if root.tag == "graphml":
        raw = _graphml(graph, _GraphmlKeys(root), name)
    else:
        raw = _gexf(graph, _GexfKeys(graph), name)
    if len(root.findall("graph")) > 1:
        raw.notes.add("first_graph", file=name)
    if graph.find(".//hyperedge") is not None:
        raw.notes.add("hyperedges", file=name)
    return raw


def _parse(data: bytes, name: str) -> Element:
    """The tree without namespaces. Entities, which can expand without bound, are refused."""
    source: io.StringIO | io.BytesIO
    if declared := _OTHER_ENCODING.match(data):  # the parser does not know Shift-JIS
        text = decode(data, name, declared[1].decode(), Notes())
        source = io.StringIO(text.lstrip())
    else:
        source = io.BytesIO(data.lstrip())
    events = iterparse(source, ("start", "end"))
    depth = 0
    try:
        for event, element in events:
            if event == "start":
                depth += 1
                check_limit("levels of nesting", depth, name)
            else:
                depth -= 1
                element.tag = element.tag.rpartition("}")[2]
    except DefusedXmlException as error:
        raise GatvizError(
            "{file} declares XML entities, which gatviz does not expand.", file=name
        ) from error
    return events.root


class _GraphmlKeys:
    """The attributes that a GraphML file declares."""

    def __init__(self, root: Element) -> None:
        self.titles: Attributes = {}  # by the key's id
        self.booleans: set[str | None] = set()
        self.defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
        for key in root.iter("key"):
            title = key.get("attr.name", key.get("id"))
            self.titles[key.get("id")] = title
            if key.get("attr.type") == "boolean":
                self.booleans.add(title)
            default = key.findtext("default")
            for kind, defaults in self.defaults.items():
                if default and key.get("for", "all") in (kind, "all"):
                    defaults[title] = default

    def attributes(self, element: Element) -> Attributes:
        found = dict(self.defaults[element.tag])
        for data in element.findall("data"):
            if len(data) == 0:
                key = data.get("key")
                found[self.titles.get(key, key)] = (data.text or "").strip()
                continue
            box = data.find(".//Geometry")  # yEd's drawing of a node
            if box is not None:
                label = data.findtext(".//NodeLabel", "").strip()
                found |= {"label": label, "x": box.get("x"), "y": box.get("y")}
        for title in self.booleans & found.keys():
            found[title] = _BOOLEANS.get(found[title], found[title])
        return found


def _graphml(graph: Element, keys: _GraphmlKeys, name: str) -> RawGraph:
    edges = list(graph.iter("edge"))
    default = "true" if graph.get("edgedefault") == "directed" else "false"
    two_way = np.array([edge.get("directed", default) not in ("true", "1") for edge in edges], bool)
    is_mutual = any(keys.titles.get(data.get("key")) == MUTUAL for data in graph.findall("data"))
    nodes = [(node.get("id"), keys.attributes(node)) for node in graph.iter("node")]
    links = [(edge.get("source"), edge.get("target"), keys.attributes(edge)) for edge in edges]
    vectors = [attributes.pop(FEATURES, None) for _, attributes in nodes]
    directed = not is_mutual and not two_way.all()
    raw = from_records(name, nodes, links, directed, two_way)
    if all(vectors) and len(vectors) == len(raw.ids):
        raw.features = np.array([str(each).split() for each in vectors], np.float32)
    return raw


class _GexfKeys:
    """The attributes that a GEXF file declares, for "node" and for "edge"."""

    def __init__(self, graph: Element) -> None:
        self.titles: dict[str | None, Attributes] = defaultdict(dict)  # by the attribute's id
        self.defaults: dict[str | None, Attributes] = defaultdict(dict)
        for group in graph.iter("attributes"):
            kind = group.get("class")
            for attribute in group.iter("attribute"):
                title = attribute.get("title") or attribute.get("id")
                self.titles[kind][attribute.get("id")] = title
                if default := attribute.findtext("default"):
                    self.defaults[kind][title] = default

    def attributes(self, element: Element) -> Attributes:
        found = dict(self.defaults[element.tag])
        found |= {key: element.get(key) for key in ("label", "weight") if key in element.attrib}
        for value in element.findall("attvalues/attvalue") + element.findall("attvalue"):
            key = value.get("for", value.get("id"))
            title = self.titles[element.tag].get(key, key)
            found[title] = value.get("value")
        place = element.find("position")
        if place is not None:
            found |= {"x": place.get("x"), "y": place.get("y")}
        return found


def _gexf(graph: Element, keys: _GexfKeys, name: str) -> RawGraph:
    edges = list(graph.iter("edge"))
    default = graph.get("defaultedgetype", "undirected")
    two_way = np.array([edge.get("type", default) != "directed" for edge in edges], bool)
    nodes = [(node.get("id"), keys.attributes(node)) for node in graph.iter("node")]
    links = [(edge.get("source"), edge.get("target"), keys.attributes(edge)) for edge in edges]
    if any("weight" in attributes for _, _, attributes in links):
        for _, _, attributes in links:
            attributes.setdefault("weight", GEXF_DEFAULT_WEIGHT)
    return from_records(name, nodes, links, directed=not two_way.all(), two_way=two_way)
