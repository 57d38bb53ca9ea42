"""Drawings of the user's own title, scores, and weights that do not sum to 1."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import gatviz
from gatviz import GatvizError
from gatviz.core.attention import stored_timeline
from gatviz.drawing import theme
from gatviz.drawing.cutout import cut_out
from gatviz.drawing.drawing_data import overview_pack
from tests.by_hand import GATES, ORIGINS, SHARES, paper_attention, paper_layer
from tests.support import close

ATTENTION = paper_attention(paper_layer(**ORIGINS))


def notes(figure):
    return figure.layout.title.subtitle.text.replace("<br>", " ")


def hovered(figure):
    return list(figure.data[-2].hovertext)


def test_gates_keep_their_values_and_are_coloured_by_their_shares():
    attention = paper_attention(paper_layer(10 * np.array(GATES)))
    (cutout,) = cut_out(attention, attention.layers, None)
    panel = cutout.panel(0, "")
    close(panel.values, [2, 4, 6, 8, 3.75, 1.25, 0])
    close(panel.sizes, GATES)
    close(panel.tones, theme.lift_tone(np.array([0.4, 0.8, 1.2, 1.6, 1.5, 0.5, 1])))
    close(cutout.values("uniform"), [5, 5, 5, 5, 2.5, 2.5, 0])
    for figure in (gatviz.draw(attention), gatviz.plot(attention, "layers")):
        assert "do not sum to 1: a receiver's sum is 0 to 20." in notes(figure)
        assert "Here 10 is drawn as large as 1" in notes(figure)
    assert "sum" not in notes(gatviz.draw(ATTENTION))


def test_each_step_tells_the_viewer_of_its_own_sums():
    frames = {0: paper_attention(paper_layer(GATES)), 1: paper_attention(paper_layer(SHARES))}
    pack = overview_pack(stored_timeline(frames, unit="step"), with_epochs=True)
    assert pack["timeline"]["unit"] == "step"
    assert "0 to 2." in pack["frames"][0]["unnormalised"][0]["note"]
    assert pack["frames"][1]["unnormalised"] == [None]


def test_a_title_and_a_name_stay_text():
    text = "<b>$x$</b>"
    figure = gatviz.draw(ATTENTION, title=text, edge_scores=np.ones(6), score_name=text)
    inert = "&lt;b&gt;&#36;x&#36;&lt;/b&gt;"
    assert figure.layout.title.text == inert
    assert figure.layout.annotations[1].text == f"<b>{inert}</b>"
    assert inert in notes(figure)


def test_scores_by_column_land_on_their_edges():
    scores = torch.tensor([1, -8, 3, 4, 0, 6.0], requires_grad=True)
    figure = gatviz.draw(ATTENTION, edge_scores=scores)
    expected = ["a → a: 0", "b → a: +1", "b → a: +4", "c → a: −8", "a → b: +3", "b → c: +6"]
    assert hovered(figure)[7:] == expected
    assert "from −8 (wide, teal)" in notes(figure)
    assert "It leaves out 1 edge with no score." in notes(figure)


def test_scores_by_ends_keep_their_scale_in_a_focus_view():
    figure = gatviz.draw(ATTENTION, node="a", edge_scores={("b", "a"): 0.25, ("b", "c"): 2})
    assert hovered(figure)[4:] == ["b → a: 0.25", "b → a: 0.25"]
    assert "from 0 (thin, grey) to 2 (wide, magenta)" in notes(figure)


@pytest.mark.parametrize("node", [None, "a", "d"])
def test_scores_that_are_all_zero_can_be_drawn(node):
    figure = gatviz.draw(ATTENTION, node=node, edge_scores=np.zeros(6))
    assert figure.layout.annotations[1].text == "<b>Edge scores</b>"


def test_a_hub_shows_the_best_scored_sender_although_no_head_favours_it():
    weights = np.arange(1, 41) / 820
    attention = gatviz.from_arrays(np.arange(1, 41), np.zeros(40, int), weights)
    figure = gatviz.draw(attention, node=0, edge_scores=1 / np.arange(1, 41))
    assert "1 → 0: 1" in hovered(figure)


def test_one_graph_of_a_set_takes_the_whole_batchs_scores(molecules_run):
    whole = molecules_run.attention()
    layer = whole.layers[0]
    columns = np.arange(len(layer.senders))
    numbered = replace(whole, layers=(replace(layer, input_edges=columns),))
    figure = gatviz.draw(numbered.graphs[0], edge_scores=columns)
    assert f"to {layer.offsets[whole.graph.starts[1]] - 1} (wide" in notes(figure)
    with pytest.raises(GatvizError, match="A read-out has no edges"):
        gatviz.draw(numbered, layer=1, edge_scores=columns)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edge_scores": np.ones(7)}, r"each of the 6 columns .* the shape \(7,\)"),
        ({"edge_scores": np.ones((6, 2))}, "must be one value"),
        ({"edge_scores": [0, 1, np.nan, 3, 4, 5]}, "its entry 2 is nan"),
        ({"edge_scores": {("b", "a"): np.inf}}, "must be finite"),
        ({"edge_scores": list("abcdef")}, "needs a number"),
        ({"score_name": "mask"}, "which is not given"),
    ],
)
def test_scores_that_do_not_fit_are_refused(options, message):
    with pytest.raises(GatvizError, match=message):
        gatviz.draw(ATTENTION, **options)
