"""Formats of one record to a line: Pajek, SIF and adjacency lists."""

import re
from collections.abc import Container
from dataclasses import replace

import networkx as nx
import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.readers.networks.objects import read_networkx
from gatviz.readers.raw import RawGraph, from_records

Edge = tuple[str, str, dict[str, str]]  # sender, receiver and attributes
_PAJEK_FIELD = re.compile(r'"(?P<quoted>.*?)"(?!\S)|(?P<bare>\S+)')
_PAJEK_PAIRS = ("*edges", "*arcs")  # a line is a sender, a receiver and perhaps a weight
_PAJEK_LISTS = ("*edgeslist", "*arcslist")  # a line is a sender and all its receivers


def read_pajek(text: str, name: str) -> RawGraph:
    """networkx merges vertices that share a label, and reads edges after arcs as arcs."""
    nodes: dict[str, dict[str, str]] = {}
    edges: list[Edge] = []
    two_way = []
    section = ""
    for number, line in enumerate(text.splitlines(), 1):
        fields = [each["bare"] or each["quoted"] for each in _PAJEK_FIELD.finditer(line)]
        if not fields or line.startswith("%"):
            continue
        if fields[0].startswith("*"):
            section = fields[0].casefold()
            if section == "*vertices" and not nodes:
                count = int(fields[1])
                check_limit("nodes", count, name)
                nodes = {str(at + 1): {} for at in range(count)}
            elif section not in ("*network", *_PAJEK_PAIRS, *_PAJEK_LISTS):
                raise _unknown_section(fields[0], name, number)
        elif fields[0] not in nodes:
            raise _needs_vertices(name, number)
        elif section == "*vertices":
            nodes[fields[0]] = dict(zip(("label", "x", "y"), fields[1:], strict=False))
        elif section in (*_PAJEK_PAIRS, *_PAJEK_LISTS):
            for edge in _pajek_edges(fields, section, nodes, name, number):
                edges.append(edge)
                two_way.append(section.startswith("*edges"))
    return from_records(
        name, nodes.items(), edges, directed=not all(two_way), two_way=np.array(two_way, bool)
    )


def _pajek_edges(
    fields: list[str], section: str, nodes: Container[str], name: str, line: int
) -> list[Edge]:
    sender, *receivers = fields
    attributes = {}
    if section in _PAJEK_PAIRS:
        if not receivers:
            raise _needs_vertices(name, line)
        receivers = [fields[1]]
        if len(fields) > 2:
            attributes["weight"] = fields[2]
    if not all(receiver in nodes for receiver in receivers):
        raise _needs_vertices(name, line)
    return [(sender, receiver, attributes) for receiver in receivers]


def _unknown_section(section: str, name: str, line: int) -> GatvizError:
    return GatvizError(
        "{file}, line {line}: a {section} section cannot be read.",
        file=name,
        line=line,
        section=section,
    )


def _needs_vertices(name: str, line: int) -> GatvizError:
    return GatvizError(
        "{file}, line {line}: it needs vertex numbers from *Vertices.", file=name, line=line
    )


def read_sif(text: str, name: str) -> RawGraph:
    """A sender, a kind of edge, and receivers. Tabs separate them if the file has any."""
    separator = "\t" if "\t" in text else None
    nodes: dict[str, dict[str, str]] = {}
    edges: list[Edge] = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = [field.strip() for field in line.split(separator) if field.strip()]
        if not fields:
            continue
        if len(fields) == 2:
            raise GatvizError(
                "{file}, line {line}: an edge needs a sender, a kind and a receiver.",
                file=name,
                line=number,
            )
        sender = fields[0]
        nodes[sender] = {}
        for receiver in fields[2:]:
            nodes[receiver] = {}
            edges.append((sender, receiver, {"interaction": fields[1]}))
    return from_records(name, nodes.items(), edges)


def read_adjacency_list(text: str, name: str) -> RawGraph:
    check_limit("nodes", text.count("\n"), name)
    lines = _without_comments(text)
    if all(re.match(r"\S+:(\s|$)", line) for line in lines):  # "a: b, c"
        lines = [re.sub(r"[:,](?=\s|$)", "", line) for line in lines]
    with_commas = [line for line in lines if re.match(r"\S*[,;]", line)]
    is_by_networkx = "\n# GMT " in text
    if len(with_commas) > len(lines) / 2 and not is_by_networkx:
        raise GatvizError(
            "Separate the nodes of an adjacency list by spaces: most lines of {file} have"
            " commas or semicolons.",
            file=name,
        )
    is_multiline = any(re.search(r"\s\{('.*)?\}$", line) for line in lines)
    parse = nx.parse_multiline_adjlist if is_multiline else nx.parse_adjlist
    graph = parse(iter(lines), comments="\0", create_using=nx.DiGraph)  # no text holds a NUL
    return replace(read_networkx(graph, name), directed=None)


def _without_comments(text: str) -> list[str]:
    """A comment is a whole line that starts with "# ", so that "#tag" can be a node."""
    text = re.sub(r"\A#.*\n(?=# GMT )", "", text)  # networkx begins with its command
    return [line for line in text.splitlines() if line.strip() and not re.match(r"#(\s|$)", line)]
