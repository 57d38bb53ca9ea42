"""GML."""

import re

import networkx as nx

from gatviz.errors import GatvizError
from gatviz.readers.objects import read_networkx
from gatviz.readers.raw import RawGraph, as_text


def read_gml(text: str, name: str) -> RawGraph:
    # Many files repeat edges without declaring a multigraph, which networkx refuses.
    text = re.sub(r"\bmultigraph\s+[01]\b", "", text, count=1)
    text, found = re.subn(r"(?m)(^|\s)graph(\s*)\[", r"\1graph\2[ multigraph 1 ", text, count=1)
    if not found:
        raise GatvizError(f"{name} is not GML: it has no 'graph [' block.")
    graph = nx.parse_gml(text, label=None)
    # A GML id is only a serial number when, as networkx writes them, every node has its own label.
    labels = {node: as_text(label) for node, label in graph.nodes(data="label")}
    if len(set(labels.values()) - {""}) == len(graph):
        graph = nx.relabel_nodes(graph, labels)
        for _, attributes in graph.nodes(data=True):
            del attributes["label"]
    return read_networkx(graph, name)
