import json
import re
import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

import gatviz
from gatviz import GatvizError
from gatviz.core.spec import LayerSpec
from gatviz.drawing import overview, theme
from gatviz.drawing.geometry import arrange, wedges
from gatviz.drawing.layout import layout
from gatviz.figures.explanation import effect_texts
from gatviz.figures.views import VIEWS
from tests.support import HOSTILE_NAMES, attention_from_rows, awkward_graph, close, random_run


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


def test_a_wedge_narrows_to_its_receiver_beside_its_reverse():
    ends = np.array([[0.0, 0], [1, 0]])
    there, back = wedges(ends, ends[::-1], np.array([0.2, 0.1]), gap=0, paired=True)
    close(there, [[0, 0], [0, -0.2], [1, 0]])
    close(back, [[1, 0], [1, 0.1], [0, 0]])


def test_the_numbers_on_a_focus_are_its_alpha(karate_run):
    frame = karate_run.attention().to_frame().query("layer == 0 and head == 2 and receiver == '8'")
    (written,) = traces(gatviz.draw(karate_run, heads=2, node=8), "values")
    assert sorted(written.text) == sorted(f"{alpha:.2f}" for alpha in frame.alpha)


def test_a_node_with_10000_senders_shows_the_strongest_and_sums_the_rest():
    size = 10_001
    alpha = np.arange(1.0, size + 1) ** -1 / (np.arange(1.0, size + 1) ** -1).sum()
    figure = gatviz.draw(gatviz.from_arrays(np.arange(size), np.zeros(size, int), alpha), node=0)
    assert traces(figure, "names")[0].text[0] == f"9,976 others <b>{alpha[25:].sum():.6f}</b>"
    assert sum(len(trace.x) for trace in figure.data if trace.mode == "markers") == 26 + 1
    assert "sums the rest" in figure.layout.title.subtitle.text


@given(st.integers(0, 999), st.integers(1, 40), st.sampled_from(["received", "given"]))
def test_every_heads_strongest_neighbour_is_drawn(seed, heads, direction):
    # Heads of very different sharpness, so that one head's runners-up outweigh another's best.
    rng = np.random.default_rng(seed)
    rows = np.exp(rng.normal(size=(heads, 70, 70)) * rng.choice([0.01, 1], (heads, 1, 1)))
    rows /= rows.sum(axis=2, keepdims=True)
    drawn = arrange(attention_from_rows(*rows).layers, 0, 1, direction).nodes
    around = rows[:, 0] if direction == "received" else rows[:, :, 0]
    assert set(around.astype(np.float32).argmax(axis=1)) <= set(drawn)


def node_marks(figure):
    marks = (trace for trace in figure.data if trace.mode == "markers" and trace.hovertext)
    return {
        text.split("<")[0]: (x, y)
        for t in marks
        for text, x, y in zip(t.hovertext, t.x, t.y, strict=True)
    }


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


def test_tiny_head_distances_keep_their_digits():
    flat, tilted = (np.array([[0.5 + shift, 0.5 - shift], [0, 1]]) for shift in (0, 0.002))
    (cells,) = gatviz.plot(attention_from_rows(flat, tilted), "distances").data
    assert cells.text[0][1] == "0.0017"
    assert cells.zmax == pytest.approx(0.0017, abs=1e-5)


def test_drawing_plain_arrays_imports_no_torch(tmp_path):
    script = (
        "import sys, gatviz; gatviz.from_arrays([0, 1], [0, 0], [0.3, 0.7]).save('a.gatviz');"
        "a = gatviz.load_attention('a.gatviz'); gatviz.draw(a, node=0); gatviz.plot(a, 'senders');"
        "gatviz.head_report(a); gatviz.export_file(a, 'a.html');"
        "assert not {'torch', 'streamlit'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_large_graph_says_what_was_left_out(monkeypatch):
    monkeypatch.setattr(overview, "MAX_NODES", 50)
    run = random_run(gatviz.load_graph("noisy-communities"), LayerSpec("gat", 1, 3))
    assert "50 of 240 nodes" in gatviz.draw(run).layout.title.subtitle.text


@pytest.fixture(scope="module", params=[1, 2], ids=["one layer and head", "two of each"])
def hostile_run(request):
    graph = awkward_graph(names=[*HOSTILE_NAMES, "%{x}"])
    return gatviz.train(graph, layers=request.param, heads=request.param, epochs=3)


@pytest.mark.parametrize(
    "view",
    [
        "draw",
        *sorted(set(VIEWS) - {"changes", "effects", "top_effects", "preferences", "predictions"}),
    ],
)
@pytest.mark.parametrize("node", ["a", "f", "g"], ids=["busy", "unlabelled", "isolated"])
def test_every_view_draws_and_keeps_names_as_text(hostile_run, view, node):
    options = {"pair": {"other": hostile_run}, "difference": {"second": "uniform"}}.get(view, {})
    if view not in ("matrix", "classes", "entropy", "distances", "training"):
        options["node"] = node
    draw = gatviz.draw if view == "draw" else lambda run, **more: gatviz.plot(run, view, **more)
    figure = draw(hostile_run, **options)
    text = json.dumps(json.loads(figure.to_json()))
    assert figure.data
    assert not any(markup in text for markup in ("<b>x", "$a$", "</script", "<img", '"%{x}'))


def test_heatmaps_hold_the_numbers():
    attention = into_first(0.1, 0.2, 0.7)
    cells = gatviz.plot(attention, "senders", node=0).data[0].text
    assert list(map(list, cells)) == [["0.100", "0.333"], ["0.200", "0.333"], ["0.700", "0.333"]]
    close(gatviz.plot(attention, "matrix").data[0].customdata[0], [0.1, 0.2, 0.7])
    close(gatviz.plot(attention, "bars", node=0).data[0].x, [0.7, 0.2, 0.1])
    difference = gatviz.plot(attention, "difference", second="uniform", node=0)
    assert list(traces(difference, "values")[0].text) == ["+0.37", "−0.23", "−0.13"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"layer": 2}, "from 0 to 1"), ({"heads": [4]}, "from 0 to 3"), ({"node": "x"}, "no node")],
)
def test_mistakes_get_a_clear_message(karate_run, options, message):
    with pytest.raises(GatvizError, match=message):
        gatviz.draw(karate_run, **options)


def test_the_layout_keeps_communities_and_components_apart():
    blocks = nx.planted_partition_graph(4, 100, 0.1, 0.002, seed=0)
    graph = nx.disjoint_union_all([blocks, nx.cycle_graph(8), nx.empty_graph(3)])
    places = layout(len(graph), *np.array(graph.edges).T)
    nearest = KDTree(places).query(places, k=2)[1][:, 1]
    group = np.arange(len(graph)) // 100
    assert (group[nearest] == group)[:408].mean() > 0.95
    assert np.abs(places).max() == pytest.approx(1)
    assert np.array_equal(places, layout(len(graph), *np.array(graph.edges).T))


def test_small_effects_get_the_decimals_that_they_need():
    assert effect_texts(np.array([0.25, -0.0001])) == ["+0.250", "+0.000"]
    assert effect_texts(np.array([0.00042, -0.00001])) == ["+0.00042", "−0.00001"]


def test_an_attribution_names_the_node_that_it_is_about(karate_run):
    (names,) = traces(gatviz.plot(karate_run, "attribution", node=24), "names")
    assert "member 24" in names.text
