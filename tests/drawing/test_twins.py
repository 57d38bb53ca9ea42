"""The viewer's JavaScript, run in Node, makes the traces that Python does."""

import json
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest

import gatviz
from gatviz.core.attention import stored_timeline
from gatviz.core.spec import LayerSpec
from gatviz.drawing.drawing_data import overview_pack
from gatviz.drawing.network import draw_difference, draw_layers
from gatviz.model.shipped import shipped_run
from tests.by_hand import GATES, SHARES, paper_attention, paper_layer
from tests.drawing.molecules import AWKWARD, attention_on, molecule
from tests.drawing.sentences import chain_of_words
from tests.support import HOSTILE_NAMES, attention_from_rows, awkward_graph, close, random_run

LONG_JAPANESE_NAME = "とても長い名前のノードです、そのとおり、ほんとうに長い 25"
# What `draw` calls these parts of the viewer's view.
VIEW_NAMES = {"min_alpha": "min"}


@dataclass
class Case:
    """A figure, and what the viewer is told in order to draw the same."""

    figure: go.Figure
    view: dict
    options: dict = field(default_factory=dict)

    def for_node(self):
        layout = self.figure.layout
        room = {
            "columns": len({title.x for title in layout.annotations}),
            "width": layout.xaxis.range[1],
            "height": layout.yaxis.range[1],
        }
        return {"view": self.view, "options": self.options, "room": room}


def scope_of(node):
    return {"scope": "graph"} if node is None else {"scope": "node", "node": node}


def heads(attention, node=None, width=None, height=None, **options):
    figure = gatviz.draw(attention, node=node, width=width, height=height, **options)
    view = {VIEW_NAMES.get(name, name): value for name, value in options.items()}
    return Case(figure, view | scope_of(node))


def difference(attention, layer, first, second, node=None):
    figure = draw_difference(attention, layer, first, second, node)
    panel = {"layer": layer, "head": first, "minus": second, "title": ""}
    return Case(figure, scope_of(node), {"panels": [[panel]]})


def assert_twins_agree(attention, *cases, with_epochs=False):
    given = {
        "pack": overview_pack(attention, with_epochs),
        "cases": [case.for_node() for case in cases],
    }
    program = Path(__file__).parent / "js" / "traces.mjs"
    printed = subprocess.check_output(["node", program], input=json.dumps(given).encode())
    for case, in_javascript in zip(cases, json.loads(printed), strict=True):
        *drawn, scale = case.figure.data
        assert scale.name == "scale"
        assert_same([trace.to_plotly_json() for trace in drawn], in_javascript, str(case.view))


def assert_same(python, javascript, where):
    """Numbers may differ by rounding, and JSON has null for NaN."""
    if isinstance(python, dict):
        assert python.keys() == javascript.keys(), where
        for key, value in python.items():
            assert_same(value, javascript[key], f"{where} {key}")
    elif isinstance(python, np.ndarray | float):
        close(python, np.array(javascript, float), 1e-3)
    elif isinstance(python, list | tuple):
        assert len(python) == len(javascript), where
        for ours, theirs in zip(python, javascript, strict=True):
            assert_same(ours, theirs, where)
    else:
        assert python == javascript, where


@pytest.fixture(scope="module")
def small():
    graph = awkward_graph(names=[*HOSTILE_NAMES[:5], LONG_JAPANESE_NAME, "g"])
    return random_run(graph, LayerSpec("gatv2", 3, 3), LayerSpec("gat", 3, 3, "mean")).attention()


def every_scope(attention, node):
    return [
        heads(attention),
        heads(attention, node),
        heads(attention, node, width=400),  # too narrow for names
        heads(attention, node, hops=2),
        heads(attention, node, direction="given"),
        heads(attention, node, hops=2, direction="given"),
    ]


def test_a_small_graph_with_awkward_names(small):
    isolated = heads(small, "g")
    all_layers = Case(draw_layers(small, "a"), {"grid": "layers", **scope_of("a")})
    assert_twins_agree(small, *every_scope(small, "a"), isolated, all_layers)


def test_a_hub_with_more_neighbours_than_fit():
    graph = gatviz.load_graph("les-miserables")
    attention = random_run(graph, LayerSpec("gat", 2, 6), readout=True).attention()
    assert_twins_agree(attention, *every_scope(attention, "Valjean"))


@pytest.mark.parametrize("node", ["a", None])
def test_display_options(small, node):
    assert_twins_agree(
        small,
        *(heads(small, node, colour=colour) for colour in ("prediction", "error", "split")),
        heads(small, node, magnify=10),
        heads(small, node, min_alpha=0.3),
        heads(small, node, colour="split", magnify=10, min_alpha=0.15),
    )


@pytest.mark.parametrize("times", [1, 30, 0.01])
def test_weights_that_do_not_sum_to_one(times):
    gated = paper_attention(paper_layer(times * np.array(GATES), times * np.array(SHARES)))
    with_uniform = Case(
        gatviz.draw(gated, heads=[0, 1, "uniform"]), {"scope": "graph", "uniform": True}
    )
    cases = [*every_scope(gated, "a"), heads(gated, "c"), heads(gated, "d"), with_uniform]
    assert_twins_agree(gated, *cases, difference(gated, 0, 0, "uniform", "a"))


def test_gates_on_a_hub_and_in_a_read_out(molecules_run):
    def gated(layer):
        gates = np.random.default_rng(0).uniform(0, 3, layer.alpha.shape)
        return replace(layer, alpha=gates.astype(np.float32))

    novel = random_run(
        gatviz.load_graph("les-miserables"), LayerSpec("gat", 2, 6), readout=True
    ).attention()
    novel = replace(novel, layers=(gated(novel.layers[0]),))
    assert_twins_agree(novel, *every_scope(novel, "Valjean"))
    molecule = molecules_run.attention().graphs[0]
    molecule = replace(molecule, readout=gated(molecule.readout))
    assert_twins_agree(molecule, heads(molecule, layer=0), heads(molecule, layer=2))


def test_an_earlier_step_has_its_own_sums():
    first = paper_attention(paper_layer(30 * np.array(GATES)))
    steps = stored_timeline({0: first, 1: paper_attention(paper_layer(SHARES))}, "step")
    earlier = Case(gatviz.draw(first, node="a"), {"epoch": 0, **scope_of("a")})
    assert_twins_agree(steps, earlier, heads(steps, "a"), with_epochs=True)


def test_nodes_coloured_by_a_number(write):
    edges = write("edges.csv", "source,target\na,b\nb,c\nc,d\nd,a\n")
    nodes = write("nodes.csv", "id,y\na,0.5\nb,\nc,1.5\nd,2.25\n")
    attention = gatviz.train(gatviz.load_graph(edges, nodes), epochs=1).attention()
    cases = [heads(attention, colour=colour) for colour in ("class", "prediction", "error")]
    assert any(trace.marker.colorscale for trace in cases[0].figure.data[:-1])
    assert_twins_agree(attention, *cases)


def test_differences(small):
    assert_twins_agree(
        small,
        difference(small, 0, 2, 1),
        difference(small, 0, 2, 1, "a"),
        difference(small, 0, 0, "mean", "a"),
        difference(small, 1, 1, "uniform", "a"),
    )


def test_a_molecule_and_its_read_out(molecules_run):
    attention = molecules_run.on(molecules_run.graph.subset(np.array([0]))).attention()
    assert_twins_agree(
        attention,
        heads(attention, layer=0),
        heads(attention, layer=2),
        heads(attention, layer=2, magnify=10),
        difference(attention, 0, 0, 1),
        difference(attention, 2, 0, 1),
    )


def test_a_crowded_ring_of_names_with_rare_kanji():
    """JavaScript's strings hold each of these letters as two units."""
    names = [f"𠮷𠮷{number}" for number in range(13)]
    rows = np.eye(13)
    rows[0] = np.arange(1, 14) / 91
    attention = attention_from_rows(rows, node_names=names)
    assert_twins_agree(attention, heads(attention, names[0], width=500))


def lit_word(attention, node, direction="received", **size):
    figure = gatviz.draw(attention, heads=1, node=node, direction=direction, **size)
    view = {"mode": "explore", "node": node, "direction": direction}
    return Case(figure, view, {"panels": [[{"layer": 0, "head": 1, "scope": "graph"}]]})


def test_a_sentence():
    sentence = shipped_run("sentences").one_graph(0).attention()
    assert_twins_agree(
        sentence,
        heads(sentence),
        heads(sentence, width=250, height=900),  # too small for words
        heads(sentence, colour="error", min_alpha=0.2),
        heads(sentence, layout="network"),
        heads(sentence, "4", layout="network"),
        heads(sentence, "4", hops=2),
        lit_word(sentence, "4"),
        lit_word(sentence, "3", "given"),
        lit_word(sentence, "4", width=450, height=640),  # the line runs down
        difference(sentence, 1, 0, 2),
    )


def test_a_sentence_that_takes_tiers():
    sentence = chain_of_words([*HOSTILE_NAMES[:5], "漁師", *["word"] * 44])
    cases = [lit_word(sentence, "9"), lit_word(sentence, "9", width=520, height=680)]
    assert all("thread" in [trace.name for trace in case.figure.data] for case in cases)
    assert_twins_agree(sentence, *cases)


@pytest.mark.parametrize("name", ["penicillin G potassium", "labelled chloroform", "methane"])
def test_a_formula_with_every_kind_of_mark(name):
    attention = attention_on(molecule(AWKWARD[name]))
    assert_twins_agree(attention, heads(attention), heads(attention, min_alpha=0.3, width=300))
