"""A sentence as words on a line."""

import html
import re
from itertools import combinations

import numpy as np
import pytest

import gatviz
from gatviz.core.errors import GatvizError
from gatviz.drawing.lettering import text_width
from gatviz.model.shipped import shipped_run
from tests.drawing.sentences import chain_of_words
from tests.support import HOSTILE_NAMES, close

WORDS = ["The", "fisherman", "mended", "nets", "."]


def named(figure, name):
    return [trace for trace in figure.data if trace.name == name]


def as_read(markup):
    return html.unescape(re.sub("<.*?>", "", markup))


def shapes(traces):
    points = np.vstack([np.column_stack([trace.x, trace.y]) for trace in traces])
    return [
        shape[:-1] for shape in np.split(points, np.flatnonzero(np.isnan(points[:, 0])) + 1)[:-1]
    ]


def test_words_stand_in_order_over_their_parts_of_speech():
    figure = gatviz.draw(chain_of_words(WORDS), heads=0)
    (words,) = named(figure, "words")
    (tags,) = named(figure, "tags")
    assert [as_read(text) for text in words.text] == WORDS
    assert [as_read(text) for text in tags.text] == ["noun"] * 4 + [""]
    assert (np.diff(words.x) > 0).all() and len(set(words.y)) == 1
    assert tags.x == words.x and tags.y[0] < words.y[0]
    assert not any(trace.showlegend for trace in figure.data)


def test_a_words_own_arcs_stand_out_as_wide_as_their_alpha():
    figure = gatviz.draw(chain_of_words(WORDS), heads=1, node="mended")
    assert named(figure, "values")[0].text == ("0.70", "0.20", "0.10")
    (words,) = named(figure, "words")
    lit = shapes(trace for trace in named(figure, "edges") if trace.opacity > 0.5)
    weak, _loop, strong = lit  # in the order of their colours
    widths = [np.hypot(*(arc[0] - arc[-1])) for arc in (weak, strong)]
    close(widths[1] / widths[0], 7, 1e-3)
    assert weak[0, 0] < words.x[2] < strong[0, 0]  # wide at the sender
    assert strong[:, 1].max() < words.y[2] < weak[:, 1].min()  # an arc to a later word is above


@pytest.mark.parametrize("size", [(1040, 620), (460, 620), (300, 300), (700, 350)])
@pytest.mark.parametrize("count", [1, 10, 50])
@pytest.mark.parametrize("word", ["unquestionably", "漁師", "a"])
def test_no_word_covers_another_or_leaves_its_panel(word, count, size):
    width, height = size
    sentence = chain_of_words(([word, "of", "Wimbledon"] * count)[:count])
    figure = gatviz.draw(sentence, heads=0, width=width, height=height)
    boxes = [
        (x, y, text_width(as_read(text)) * font / 2, font / 2)
        for trace in (*named(figure, "words"), *named(figure, "tags"))
        for x, y, text, font in zip(trace.x, trace.y, trace.text, trace.textfont.size, strict=True)
    ]
    assert boxes or width < 1000  # elsewhere the words may be dots
    for first, second in combinations(np.array(boxes), 2):
        assert (abs(first - second)[:2] >= (first + second)[2:]).any()
    for x, _, half_width, _ in boxes:
        assert half_width <= x <= figure.layout.xaxis.range[1] - half_width


def test_the_line_runs_down_a_narrow_panel():
    figure = gatviz.draw(chain_of_words(WORDS * 2), heads=0, width=440, height=620)
    (words,) = named(figure, "words")
    assert (np.diff(words.y) < 0).all() and len(set(words.x)) == 1


def test_a_sentence_may_be_a_network():
    sentence = chain_of_words(WORDS)
    figure = gatviz.draw(sentence, heads=0, layout="network")
    assert not named(figure, "words")
    assert sorted(named(figure, "names")[0].text) == sorted(WORDS)
    with pytest.raises(GatvizError, match="layout"):
        gatviz.draw(sentence, layout="tree")


def test_a_network_of_words_lists_only_its_own_roles():
    sentence = shipped_run("sentences").one_graph(0)
    figure = gatviz.draw(sentence, heads=0, layout="network")
    graph = sentence.graph
    roles = {graph.shown.classes[label] for label in graph.labels}
    assert {trace.name for trace in figure.data if trace.showlegend} == roles


def test_words_stay_text():
    (words,) = named(gatviz.draw(chain_of_words(HOSTILE_NAMES[:3]), heads=0), "words")
    for text in words.text:
        assert re.fullmatch(r'<span style="[^"]*">[^<>$%]*</span>', text)
