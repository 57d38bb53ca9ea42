"""A graph's names as they are shown. Those that gatviz made up are translated; a user's never."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from gatviz.core.caching import cached_per_object
from gatviz.core.grammar import ROLES, words_for_kinds
from gatviz.messages import language, tr

# The names that gatviz makes with a part that varies.
PATTERNS = (
    "colour witness {number}",
    "shape witness {number}",
    "decoy {number}",
    "question {number}",
    "member {number}",
    "molecule {number}",
    "category {number}",
    "value {number}",
    "{entry} (book {number})",
    "around {name}",
    "key {letter}",
    "looks like {name}",
)


@dataclass(frozen=True)
class Names:
    title: str
    nodes: tuple[str, ...]
    graphs: tuple[str, ...]
    examples: tuple[str, ...]  # the nodes or the graphs, whichever have the targets
    classes: tuple[str, ...]
    targets: tuple[str, ...]
    kinds: tuple[str, ...]


def names_of(graph: Any) -> Names:
    if graph.is_text:
        return _of_text(graph)
    if language.get() != "en":
        return _translated(graph)
    examples = graph.graph_names if graph.predicts_graphs else graph.names
    own = graph.class_names, graph.target_names, graph.kind_names
    return Names(graph.name, graph.names, graph.graph_names, examples, *own)


@cached_per_object(has_words=True)
def _of_text(graph: Any) -> Names:
    """Its words stay as they are. The codes of its grammar become everyday words."""
    kinds = words_for_kinds(graph.kind_names, graph.kinds, graph.senders, graph.receivers)
    return Names(
        tr(graph.name) if graph.catalogue_name else graph.name,
        graph.names,
        graph.graph_names,
        graph.graph_names if graph.predicts_graphs else graph.names,
        tuple(tr(ROLES[code]) if code in ROLES else code for code in graph.class_names),
        graph.target_names,
        tuple(tr(one) if one not in graph.kind_names else one for one, _ in kinds),
    )


@cached_per_object(has_words=True)
def _translated(graph: Any) -> Names:
    def each(names: tuple[str, ...], is_ours: object = graph.catalogue_name) -> tuple[str, ...]:
        return tuple(map(built_in_name, names)) if is_ours else names

    are_detected = any(note.id in ("communities", "no_classes") for note in graph.notes)
    nodes = each(graph.names)
    graphs = each(graph.graph_names)
    return Names(
        each((graph.name,))[0],
        nodes,
        graphs,
        graphs if graph.predicts_graphs else nodes,
        each(graph.class_names, graph.catalogue_name or are_detected),
        each(graph.target_names),
        graph.kind_names,
    )


def built_in_name(name: str) -> str:
    """A name that gatviz gave to a node, a class or a graph, in the reader's language."""
    translated = tr(name)
    if translated != name or " " not in name:
        return translated
    for template in PATTERNS:
        if found := _pattern(template).fullmatch(name):
            return tr(template, **found.groupdict())
    return name


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """Matches the template with any text in its placeholders."""
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(template)))
