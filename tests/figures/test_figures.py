import json

import networkx as nx
import numpy as np
import pytest
from scipy.spatial import KDTree

import gatviz
from gatviz import GatvizError
from gatviz.figures import overview, theme
from gatviz.figures.explanation import effect_texts
from gatviz.figures.geometry import FOCUS_WIDTH, wedges
from gatviz.figures.layout import layout
from gatviz.figures.views import VIEWS
from gatviz.model.spec import LayerSpec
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
    close(
        wedge_widths(gatviz.draw(into_first(0.1, 0.2, 0.7), node=0)),
        np.array([0.2, 0.7]) * FOCUS_WIDTH,
    )


def test_near_equal_shares_look_equal_unless_magnified():
    attention = into_first(0.32, 0.333, 0.347)
    assert {t.fillcolor for t in traces(gatviz.draw(attention, node=0), "edges")} == {theme.GREY}
    magnified = gatviz.draw(attention, node=0, magnify=10)
    assert len(traces(magnified, "edges")) == 3
    assert "magnified ×10" in traces(magnified, "scale")[0].marker.colorbar.title.text


def test_a_wedge_narrows_to_its_receiver_beside_its_reverse():
    ends = np.array([[0.0, 0], [1, 0]])
    there, back = wedges(ends, ends[::-1], np.array([0.2, 0.1]), gap=0, paired=True)
    close(there, [[0, 0], [0, -0.2], [1, 0]])
    close(back, [[1, 0], [1, 0.1], [0, 0]])


def test_the_numbers_on_a_focus_are_its_alpha(karate_run):
    frame = karate_run.attention().to_frame().query("layer == 0 and head == 2 and receiver == '8'")
    (written,) = traces(gatviz.draw(karate_run, heads=2, node=8), "values")
    assert list(written.text) == [f"{alpha:.2f}" for alpha in frame.alpha]


def test_a_node_with_10000_senders_shows_the_strongest_and_sums_the_rest():
    size = 10_001
    alpha = np.arange(1.0, size + 1) ** -1 / (np.arange(1.0, size + 1) ** -1).sum()
    figure = gatviz.draw(gatviz.from_arrays(np.arange(size), np.zeros(size, int), alpha), node=0)
    assert list(traces(figure, "names")[0].text) == [*map(str, range(25)), "9,976 others"]
    assert traces(figure, "values")[0].text[-1] == f"{alpha[25:].sum():.2f}"


def test_a_large_graph_says_what_was_left_out(monkeypatch):
    monkeypatch.setattr(overview, "MAX_NODES", 50)
    run = random_run(gatviz.load_graph("noisy-communities"), LayerSpec("gat", 1, 3))
    assert "50 of 240 nodes" in gatviz.draw(run).layout.title.subtitle.text


@pytest.fixture(scope="module", params=[1, 2], ids=["one layer and head", "two of each"])
def hostile_run(request):
    graph = awkward_graph(names=[*HOSTILE_NAMES, "%{x}"])
    return gatviz.train(graph, layers=request.param, heads=request.param, epochs=3)


@pytest.mark.parametrize("view", ["draw", *VIEWS])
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
    assert list(traces(difference, "values")[0].text) == ["-0.23", "-0.13", "+0.37"]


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
