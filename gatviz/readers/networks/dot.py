"""Graphviz's DOT."""

import contextlib
import io
import re
from typing import Any

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.quoting import some
from gatviz.readers.raw import RawGraph, from_records

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_KEPT = ("label", "weight", "class", "group")  # the rest say how to draw


def _plain(text: Any) -> str:
    """Without its quotes, or its port."""
    if (quoted := _QUOTED.match(text := str(text))) is not None:
        return quoted[1].replace('\\"', '"')
    return text if text.startswith("<") else text.partition(":")[0]


def read_dot(text: str, name: str) -> RawGraph:
    import pydot

    check_limit("bytes of DOT", len(text), name)
    with contextlib.redirect_stdout(io.StringIO()) as problem:  # pydot prints its errors
        graphs = pydot.graph_from_dot_data(text)
    if not graphs:
        raise GatvizError(
            "{file} is not DOT: {cause}.",
            file=name,
            cause=problem.getvalue().strip().splitlines()[-1],
        )
    nodes, edges, parts = dict[str, dict[str, str]](), [], list[Any](graphs[:1])

    bare = set(re.findall(r"<[^<>]*>", re.sub(_QUOTED, "", text)))

    def kept(element: Any) -> dict[str, str]:
        return {
            key: _plain(value) for key, value in element.get_attributes().items() if key in _KEPT
        }

    for part in parts:
        parts += part.get_subgraphs()
        for node in part.get_nodes():
            if node.get_name() not in ("node", "edge", "graph"):
                nodes.setdefault(_plain(node.get_name()), {}).update(kept(node))
        for edge in part.get_edges():
            ends = edge.get_source(), edge.get_destination()
            if not all(isinstance(end, str | int | float) for end in ends):
                raise GatvizError(
                    "List each edge alone: {file} has an edge to a group in braces.", file=name
                )
            nodes |= {end: {} for end in map(_plain, ends) if end not in nodes}
            edges.append((*map(_plain, ends), kept(edge)))
    if markup := [node for node in nodes if node in bare]:
        raise GatvizError(
            "Put quotes around names that hold < and >: {file} has HTML in place of a node,"
            " {items}.",
            file=name,
            items=some(markup),
        )
    return from_records(name, nodes.items(), edges, directed=graphs[0].get_type() == "digraph")  # type: ignore[arg-type]
