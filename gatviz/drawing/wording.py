"""A sentence's words, measured and ready for Plotly. The viewer is sent these."""

from typing import NamedTuple

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.drawing import theme
from gatviz.drawing.lettering import lettered, text_width
from gatviz.messages.quoting import shorten

LONGEST_WORD = 24
TAG_COLOUR = "#7d8590"  # which reads on light and on dark


class Word(NamedTuple):
    """Each width is in the size of its own font."""

    text: str
    width: float
    tag: str  # its part of speech
    tag_width: float


def words_of(graph: Graph, nodes: Array) -> list[Word]:
    assert graph.kinds is not None
    shown = graph.shown
    return [_word(shown.nodes[node], shown.kinds[graph.kinds[node]]) for node in nodes]


def _word(name: str, tag: str) -> Word:
    name = shorten(name, LONGEST_WORD)
    is_punctuation = not any(letter.isalnum() for letter in name)  # which needs no telling
    tag = "" if is_punctuation else shorten(tag, LONGEST_WORD)
    return Word(
        lettered(theme.plain(name)),
        text_width(name),
        theme.tinted(lettered(theme.plain(tag)), TAG_COLOUR),
        text_width(tag),
    )
