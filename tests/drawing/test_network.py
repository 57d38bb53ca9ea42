import re
from itertools import combinations

import numpy as np
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.core.spec import LayerSpec
from gatviz.drawing import overview, theme
from gatviz.drawing.cutout import cut_out
from gatviz.drawing.lettering import text_width
from gatviz.drawing.network import draw_difference
from tests.support import attention_from_rows, close, random_run


def traces(figure, name):
    return [trace for trace in figure.data if trace.name == name]


def wedge_widths(figure):
    widths = []
    for trace in traces(figure, "edges"):
        points = np.column_stack([trace.x, trace.y])
        shapes = np.split(points, np.flatnonzero(np.isnan(trace.x)) + 1)
        widths += [np.hypot(*(shape[0] - shape[1])) for shape in shapes if len(shape) == 4]
    return sorted(widths)


def into_first(*shares):
    rows = np.eye(len(shares))
    rows[0] = shares
    return attention_from_rows(rows)


def test_width_is_alpha_on_a_fixed_scale():
    narrow, wide = wedge_widths(gatviz.draw(into_first(0.1, 0.2, 0.7), node=0))
    close(narrow / wide, 0.2 / 0.7)
    close(wedge_widths(gatviz.draw(into_first(0.6, 0.2, 0.2), node=0)), [narrow] * 2, 1e-4)


def test_near_equal_shares_look_equal_unless_magnified():
    attention = into_first(0.32, 0.333, 0.347)
    assert {t.fillcolor for t in traces(gatviz.draw(attention, node=0), "edges")} == {theme.GREY}
    magnified = gatviz.draw(attention, node=0, magnify=10)
    assert len(traces(magnified, "edges")) == 3
    assert "×10" in traces(magnified, "scale")[0].marker.colorbar.title.text


def test_the_numbers_on_a_focus_are_its_alpha(karate_run):
    frame = karate_run.attention().to_frame().query("layer == 0 and head == 2 and receiver == '8'")
    (written,) = traces(gatviz.draw(karate_run, heads=2, node=8), "values")
    assert sorted(written.text) == sorted(f"{alpha:.2f}" for alpha in frame.alpha)


def test_a_node_with_10000_senders_shows_the_strongest_and_sums_the_rest():
    size = 10_001
    alpha = 1 / np.arange(1, size + 1)
    alpha /= alpha.sum()
    figure = gatviz.draw(gatviz.from_arrays(np.arange(size), np.zeros(size, int), alpha), node=0)
    assert f"9,976 others <b>{alpha[25:].sum():.6f}</b>" in traces(figure, "names")[0].text
    assert sum(len(trace.x) for trace in figure.data if trace.mode == "markers") == 26 + 1
    assert "sums the rest" in figure.layout.title.subtitle.text


def node_marks(figure):
    """Each node's place, by its name."""
    places = {}
    for trace in figure.data:
        if trace.mode == "markers" and trace.hovertext:
            for text, x, y in zip(trace.hovertext, trace.x, trace.y, strict=True):
                places[text.partition("<br>")[0]] = (x, y)
    return places


@pytest.mark.parametrize("node", [None, 0])
def test_positions_and_colours_of_ones_own(node):
    attention = into_first(0.1, 0.2, 0.7)
    given = {"positions": {2: (0, 2), 0: (0, 0), 1: (1, 0)}, "colour": [5, np.nan, -1.5]}
    figure = gatviz.draw(attention, node=node, **given)
    places = np.array([node_marks(figure)[name] for name in "012"])
    close((places - places[0]) / (places[1, 0] - places[0, 0]), [[0, 0], [1, 0], [0, 2]], 1e-4)
    marker = traces(figure, "value")[0].marker
    assert (list(marker.color), marker.cmin, marker.cmax) == ([5, -1.5], -1.5, 5)
    assert len(traces(figure, "no value")[0].x) == 1
    assert len(traces(gatviz.draw(attention, colour=["x", "y", "x"]), "x")[0].x) == 2
    for wrong in ({"colour": [1, 2]}, {"positions": {0: (0, 0)}}, {"positions": np.ones((3, 3))}):
        with pytest.raises(GatvizError, match="needs"):
            gatviz.draw(attention, **wrong)


def test_no_two_labels_overlap_and_a_clipped_name_keeps_its_end(two_clues_run):
    figure = gatviz.draw(
        two_clues_run, heads=0, node="colour witness 1", direction="given", width=420
    )
    (names,) = traces(figure, "names")
    assert all(re.search(r"\d <b>", text) for text in names.text)
    size = names.textfont.size
    boxes = [
        (x, y, len(re.sub("<.*?>", "", t)) * size / 4)
        for x, y, t in zip(names.x, names.y, names.text, strict=True)
    ]
    assert len(boxes) > 8
    for (x, y, half), (u, v, other) in combinations(boxes, 2):
        assert abs(x - u) >= half + other or abs(y - v) >= size


def test_a_large_graph_says_what_was_left_out(monkeypatch):
    monkeypatch.setattr(overview, "MAX_NODES", 50)
    run = random_run(gatviz.load_graph("noisy-communities"), LayerSpec("gat", 1, 3))
    assert "50 of 240 nodes" in gatviz.draw(run).layout.title.subtitle.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": 2}, "from 0 to 1"),
        ({"heads": [4]}, "from 0 to 3"),
        ({"node": "x"}, "no node"),
        ({"font_size": 3}, "font_size"),
    ],
)
def test_mistakes_get_a_clear_message(karate_run, options, message):
    with pytest.raises(GatvizError, match=message):
        gatviz.draw(karate_run, **options)


def hub_of(neighbours):
    rows = np.eye(neighbours + 1)
    rows[0] = 1 / len(rows)
    rows[1:, 0] = 9
    names = [str(1000 + at) for at in range(len(rows))]
    return attention_from_rows(rows / rows.sum(axis=1, keepdims=True), node_names=names)


@pytest.mark.parametrize("size", [(1040, 620), (520, 540), (400, 380)])
def test_a_crowded_ring_has_every_name_and_none_on_another(size):
    width, height = size
    figure = gatviz.draw(hub_of(168), node="1000", width=width, height=height)
    (names,) = [trace for trace in figure.data if trace.name == "names"]
    assert len(names.text) == 24 + 1
    font = names.textfont.size
    half_widths = [text_width(re.sub("<.*?>", "", text)) * font / 2 for text in names.text]
    for first, second in combinations(zip(names.x, names.y, half_widths, strict=True), 2):
        is_beside = abs(first[0] - second[0]) > first[2] + second[2]
        assert is_beside or abs(first[1] - second[1]) > font


def test_the_summed_rest_of_those_who_hear_a_hub_is_no_wider_than_an_edge_can_be():
    attention = hub_of(168)
    (cutout,) = cut_out(attention, attention.layers, "1000", direction="given")
    panel = cutout.panel(0, "")
    assert panel.values[-1] > 100 and panel.sizes[-1] == 1


def test_a_difference_has_no_colours_of_classes(karate_run):
    figure = draw_difference(karate_run.attention(), 0, 0, 1)
    (nodes,) = [trace for trace in figure.data if trace.mode == "markers" and trace.hovertext]
    assert len(nodes.x) == 34
    assert not any(trace.showlegend for trace in figure.data)
