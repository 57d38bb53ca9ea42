import inspect
import json
import subprocess
import sys

import numpy as np
import pytest

import gatviz
from gatviz import GatvizError
from gatviz.figures.explanation import effect_texts
from gatviz.figures.heatmaps import formatted
from gatviz.figures.views import VIEWS
from tests.support import HOSTILE_NAMES, ROOT, attention_from_rows, awkward_graph, close


def traces(figure, name):
    return [trace for trace in figure.data if trace.name == name]


def into_first(*shares):
    rows = np.eye(len(shares))
    rows[0] = shares
    return attention_from_rows(rows)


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
    if view == "draw":
        figure = gatviz.draw(hostile_run, node=node)
    else:
        offered = {"node": node, "other": hostile_run, "second": "uniform"}
        taken = VIEWS[view].needs + VIEWS[view].may_take
        options = {name: value for name, value in offered.items() if name in taken}
        figure = gatviz.plot(hostile_run, view, **options)
    assert figure.data
    unescaped = json.dumps(json.loads(figure.to_json()))  # Plotly writes < as \u003c
    for markup in ("<b>x", "$a$", "</script", "<img", '"%{x}'):
        assert markup not in unescaped


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_the_table_of_views_agrees_with_each_function(view):
    subject, *options = inspect.signature(view.make).parameters.values()
    assert view.needs_weights == (subject.name == "run")
    assert view.needs == tuple(each.name for each in options if each.default is each.empty)
    assert view.may_take == tuple(each.name for each in options if each.default is not each.empty)


@pytest.mark.parametrize(
    ("view", "options", "message"),
    [
        ("training", {}, "needs the model's weights"),
        ("pair", {}, "needs the option 'other'"),
        ("matrix", {"node": 0}, "Choose from: layer, head"),
    ],
)
def test_a_view_says_what_it_needs(view, options, message):
    with pytest.raises(GatvizError, match=message):
        gatviz.plot(into_first(0.5, 0.5), view, **options)


def test_heatmaps_hold_the_numbers():
    attention = into_first(0.1, 0.2, 0.7)
    cells = gatviz.plot(attention, "senders", node=0).data[0].text
    assert list(map(list, cells)) == [["0.100", "0.333"], ["0.200", "0.333"], ["0.700", "0.333"]]
    close(gatviz.plot(attention, "matrix").data[0].customdata[0], [0.1, 0.2, 0.7])
    close(gatviz.plot(attention, "bars", node=0).data[0].x, [0.7, 0.2, 0.1])
    difference = gatviz.plot(attention, "difference", second="uniform", node=0)
    assert list(traces(difference, "values")[0].text) == ["+0.37", "−0.23", "−0.13"]


def test_small_effects_get_the_decimals_that_they_need():
    assert effect_texts(np.array([0.25, -0.001])) == ["+0.250", "−0.001"]
    assert effect_texts(np.array([0.00042, -0.00001])) == ["+0.00042", "−0.00001"]


def test_what_reads_as_zero_has_no_sign():
    assert effect_texts(np.array([0.25, -0.0001, 0.0001])) == ["+0.250", "0.000", "0.000"]
    assert effect_texts(np.array([0.0, -1e-9])) == ["0.000000", "0.000000"]
    assert formatted(np.array([[-0.001, -0.01]]), ".2f") == [["0.00", "-0.01"]]


def test_a_head_that_changes_nothing_has_a_bar_without_a_sign():
    attention = gatviz.load_attention(ROOT / "tests" / "fixtures" / "format-2-capture.gatviz")
    if_uniform, _ = gatviz.plot(attention, "changes").data
    close(if_uniform.x[:3], [0, 0, -0.1949139])
    assert if_uniform.texttemplate[:3] == ("0", "0", "%{x:+.2~g}")


def test_an_attribution_names_the_node_that_it_is_about(karate_run):
    (names,) = traces(gatviz.plot(karate_run, "attribution", node=24), "names")
    assert "member 24" in names.text
