"""Formats of one record to a line: Pajek, SIF and adjacency lists."""

import re
from dataclasses import replace

import networkx as nx
import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.readers.networks.objects import read_networkx
from gatviz.readers.raw import RawGraph, from_records

Edge = tuple[str, str, dict[str, str]]
_FIELD = re.compile(r'"(.*?)"(?!\S)|(\S+)')
_PAJEK_EDGES = ("*edges", "*arcs", "*edgeslist", "*arcslist")


def read_pajek(text: str, name: str) -> RawGraph:
    """networkx merges vertices that share a label, and reads edges after arcs as arcs."""
    nodes, edges, two_way, section = dict[str, dict[str, str]](), list[Edge](), [], ""
    for number, line in enumerate(text.splitlines(), 1):
        if not (fields := [each[2] or each[1] for each in _FIELD.finditer(line)]) or line[0] == "%":
            continue
        if fields[0].startswith("*"):
            section = fields[0].casefold()
            if section == "*vertices" and not nodes:
                check_limit("nodes", int(fields[1]), name)
                nodes = {str(at + 1): {} for at in range(int(fields[1]))}
            elif section not in ("*network", *_PAJEK_EDGES):
                raise GatvizError(
                    "{file}, line {line}: a {section} section cannot be read.",
                    file=name,
                    line=number,
                    section=fields[0],
                )
            continue
        ends = fields if section.endswith("list") else fields[: 1 + (section in _PAJEK_EDGES)]
        if not set(ends) <= nodes.keys() or (section in _PAJEK_EDGES[:2] and len(ends) < 2):
            raise GatvizError(
                "{file}, line {line}: it needs vertex numbers from *Vertices.",
                file=name,
                line=number,
            )
        if section == "*vertices":
            nodes[fields[0]] = dict(zip(("label", "x", "y"), fields[1:], strict=False))
        else:
            weight = dict(zip(["weight"], fields[len(ends) :], strict=False))
            edges += [(ends[0], receiver, weight) for receiver in ends[1:]]
            two_way += [section.startswith("*edges")] * (len(ends) - 1)
    return from_records(
        name, nodes.items(), edges, directed=not all(two_way), two_way=np.array(two_way, bool)
    )


def read_sif(text: str, name: str) -> RawGraph:
    """A sender, a kind of edge, and receivers. Tabs separate them if the file has any."""
    nodes, edges = dict[str, dict[str, str]](), list[Edge]()
    for number, line in enumerate(text.splitlines(), 1):
        fields = list(filter(None, map(str.strip, line.split("\t" if "\t" in text else None))))
        if len(fields) == 2:
            raise GatvizError(
                "{file}, line {line}: an edge needs a sender, a kind and a receiver.",
                file=name,
                line=number,
            )
        nodes |= {node: {} for node in fields[:1] + fields[2:]}
        edges += [(fields[0], receiver, {"interaction": fields[1]}) for receiver in fields[2:]]
    return from_records(name, nodes.items(), edges)


def read_adjacency_list(text: str, name: str) -> RawGraph:
    check_limit("nodes", text.count("\n"), name)
    # A comment is a whole line, so that "#tag" can be a node. networkx begins with its command.
    lines = re.sub(r"\A#.*\n(?=# GMT )", "", text).splitlines()
    lines = [line for line in lines if line.strip() and not re.match(r"#(\s|$)", line)]
    if all(re.match(r"\S+:(\s|$)", line) for line in lines):  # "a: b, c"
        lines = [re.sub(r"[:,](?=\s|$)", "", line) for line in lines]
    with_commas = sum(bool(re.match(r"\S*[,;]", line)) for line in lines)
    if with_commas > len(lines) / 2 and "\n# GMT " not in text:
        raise GatvizError(
            "Separate the nodes of an adjacency list by spaces: most lines of {file} have"
            " commas or semicolons.",
            file=name,
        )
    is_multiline = any(re.search(r"\s\{('.*)?\}$", line) for line in lines)
    parse = nx.parse_multiline_adjlist if is_multiline else nx.parse_adjlist
    graph = parse(iter(lines), comments="\0", create_using=nx.DiGraph)
    return replace(read_networkx(graph, name), directed=None)
