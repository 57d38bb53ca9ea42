"""GML."""

import re

import networkx as nx

from gatviz.core.errors import GatvizError
from gatviz.readers.networks.objects import read_networkx
from gatviz.readers.raw import RawGraph, as_text, check_nesting

# Quoted text stays as it is. The rest is how igraph and Gephi write what networkx would misread.
_LOOSE = re.compile(
    r'(?P<quoted>"[^"]*")|(?<=\s)(?:'
    r"(?P<digits>[-+]?\d+)(?P<exponent>[eE][-+]?\d+)"
    r"|(?P<no_number>NaN|-?Inf)\b"
    r"|Creator +\w.*)"
)


def _strict(found: re.Match[str]) -> str:
    if found["quoted"]:
        return found["quoted"]
    if found["exponent"]:
        return f"{found['digits']}.0{found['exponent']}"
    if found["no_number"]:
        return '""'
    return ""  # a creator's name that has no quotes


def read_gml(text: str, name: str) -> RawGraph:
    check_nesting(text, name)
    # Many files repeat edges without declaring a multigraph, which networkx refuses.
    text = re.sub(r"\bmultigraph\s+[01]\b", "", text, count=1)
    text, found = re.subn(r"(?m)(^|\s)graph(\s*)\[", r"\1graph\2[ multigraph 1 ", text, count=1)
    if not found:
        raise GatvizError("{file} is not GML: it has no 'graph [' block.", file=name)
    graph = nx.parse_gml(_LOOSE.sub(_strict, text), label=None)
    # A GML id is only a serial number when, as networkx writes them, every node has its own label.
    labels = {node: as_text(label) for node, label in graph.nodes(data="label")}
    if len(set(labels.values()) - {""}) == len(graph):
        graph = nx.relabel_nodes(graph, labels)
        for _, attributes in graph.nodes(data=True):
            del attributes["label"]
    return read_networkx(graph, name)
