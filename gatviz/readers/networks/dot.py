"""Graphviz's DOT."""

import contextlib
import io
import re
from typing import TYPE_CHECKING

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.quoting import some
from gatviz.readers.raw import RawGraph, from_records

if TYPE_CHECKING:
    import pydot

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_KEPT = ("label", "weight", "class", "group")  # the other attributes say how to draw
_DEFAULTS = ("node", "edge", "graph")  # pydot lists "node [shape=box]" as a node


def read_dot(text: str, name: str) -> RawGraph:
    graph = _parse(text, name)
    nodes: dict[str, dict[str, str]] = {}
    edges = []
    for part in _with_subgraphs(graph):
        for node in part.get_nodes():
            if node.get_name() not in _DEFAULTS:
                attributes = nodes.setdefault(_plain(node.get_name()), {})
                attributes.update(_attributes(node))
        for edge in part.get_edges():
            sender = _end(edge.get_source(), name)
            receiver = _end(edge.get_destination(), name)
            nodes.setdefault(sender, {})
            nodes.setdefault(receiver, {})
            edges.append((sender, receiver, _attributes(edge)))
    _check_no_html(list(nodes), text, name)
    return from_records(name, nodes.items(), edges, directed=graph.get_type() == "digraph")


def _parse(text: str, name: str) -> "pydot.Graph":
    import pydot

    check_limit("bytes of DOT", len(text), name)
    with contextlib.redirect_stdout(io.StringIO()) as printed:  # pydot prints its errors
        graphs = pydot.graph_from_dot_data(text)
    if not graphs:
        cause = printed.getvalue().strip().splitlines()[-1]
        raise GatvizError("{file} is not DOT: {cause}.", file=name, cause=cause)
    return graphs[0]


def _with_subgraphs(graph: "pydot.Graph") -> list["pydot.Graph"]:
    """Level by level."""
    parts = [graph]
    for part in parts:  # the loop goes on into what it appends
        parts.extend(part.get_subgraphs())
    return parts


def _attributes(element: "pydot.Node | pydot.Edge") -> dict[str, str]:
    given = element.get_attributes()
    return {key: _plain(str(value)) for key, value in given.items() if key in _KEPT}


def _end(end: object, name: str) -> str:
    if not isinstance(end, str | int | float):
        raise GatvizError(
            "List each edge alone: {file} has an edge to a group in braces.", file=name
        )
    return _plain(str(end))


def _plain(text: str) -> str:
    """Without its quotes, or its port."""
    if quoted := _QUOTED.match(text):
        return quoted[1].replace('\\"', '"')
    if text.startswith("<"):
        return text
    return text.partition(":")[0]


def _check_no_html(nodes: list[str], text: str, name: str) -> None:
    unquoted_tags = set(re.findall(r"<[^<>]*>", _QUOTED.sub("", text)))
    markup = [node for node in nodes if node in unquoted_tags]
    if markup:
        raise GatvizError(
            "Put quotes around names that hold < and >: {file} has HTML in place of a node,"
            " {items}.",
            file=name,
            items=some(markup),
        )
