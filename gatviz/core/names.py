"""A graph's names as they are shown. Those that gatviz made up are translated; a user's never."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from gatviz.core.caching import cached_per_object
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
)


@dataclass(frozen=True)
class Names:
    title: str
    nodes: tuple[str, ...]
    graphs: tuple[str, ...]
    classes: tuple[str, ...]
    targets: tuple[str, ...]

    @property
    def examples(self) -> tuple[str, ...]:
        return self.graphs or self.nodes


def names_of(graph: Any) -> Names:
    if language.get() == "en":
        own = graph.names, graph.graph_names, graph.class_names, graph.target_names
        return Names(graph.name, *own)
    return _translated(graph)


@cached_per_object(has_words=True)
def _translated(graph: Any) -> Names:
    def each(names: tuple[str, ...], is_ours: object = graph.catalogue_name) -> tuple[str, ...]:
        return tuple(map(built_in_name, names)) if is_ours else names

    are_detected = any(note.id in ("communities", "no_classes") for note in graph.notes)
    return Names(
        each((graph.name,))[0],
        each(graph.names),
        each(graph.graph_names),
        each(graph.class_names, graph.catalogue_name or are_detected),
        each(graph.target_names),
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
