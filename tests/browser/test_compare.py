import re

import numpy as np
import pytest
from playwright.sync_api import expect

import gatviz
from gatviz.analysis.measures import distance_by_node
from tests.browser.driver import VIEWER

TABS = {
    "Two heads": "Where they disagree most",
    "Matrices": "Class to class",
    "Two runs": "twin",
    "Embeddings": re.compile("Node vectors|needs the model's weights"),
    "Does it matter?": re.compile("Changes:|needs the model's weights"),
    "Why this prediction?": "Attention is not by itself an explanation",
    "Report card": "Static or dynamic?",
}


def test_hover_zoom_and_scrubbing_are_linked_and_never_reach_the_server(visitor, karate_run):
    visitor.open("/compare?graph=karate&node=16").sees("Static or dynamic?")
    sent, overlays, kept = (
        visitor.settle().messages_sent,
        visitor.pictures("last"),
        visitor.pictures(),
    )
    visitor.point_at("5", panel=2)
    assert not set(overlays) & set(visitor.pictures("last"))
    visitor.rewind()
    values = visitor.inside("viewer.stage.panels[3].projection.edges.map(edge => edge.value)")
    untrained = karate_run.attention(0).layers[0]
    assert values == pytest.approx(untrained.alpha[untrained.received(16), 3], abs=1e-4)
    assert not set(kept) & set(before_zoom := visitor.pictures())
    visitor.press("Zoom in")
    visitor.page.wait_for_timeout(200)
    assert not set(before_zoom) & set(visitor.pictures())
    visitor.press("▶ Play")
    expect(visitor.page.locator(".gv-timeline output")).to_contain_text("Epoch 150")
    assert visitor.messages_sent == sent
    visitor.press("Reset zoom")
    visitor.page.wait_for_timeout(200)
    visitor.click_node("6", panel=1)
    expect(visitor.page).to_have_url(re.compile("node=6"))
    assert visitor.messages_sent > sent


def test_subsets_layers_uniform_and_enlarging(visitor):
    titles = visitor.open("/compare?graph=karate&heads=1,3").page.locator(".gv-grid .gv-title")
    visitor.press("Uniform")
    expect(titles).to_have_text(["Head 1", "Head 3", "Uniform"])
    visitor.settle().press("Head 3")
    expect(titles).to_have_text(["Head 3"])
    visitor.press("Head 3")
    visitor.press("All")
    expect(titles.nth(3)).to_have_text("Layer 1, head 0")


def test_sixteen_panels_are_all_painted(visit, tmp_path):
    gatviz.export_file(
        gatviz.train(gatviz.load_graph("karate"), heads=16, epochs=30), tmp_path / "p.html"
    )
    reader = visit().open((tmp_path / "p.html").as_uri())
    reader.press("Compare")
    reader.press("Whole graph")
    assert len(set(reader.pictures())) == 16
    assert min(map(len, reader.pictures())) > 5000  # a blank canvas takes about 1,000


def test_making_a_head_uniform_costs_accuracy_and_undo_restores_it(visitor, two_clues_run):
    visitor.open("/compare").press("Does it matter?", "tab")
    visitor.press("Make uniform")
    change = gatviz.head_report(two_clues_run).accuracy_change_if_uniform[0]
    metric = visitor.page.get_by_test_id("stMetricValue")
    expect(metric).to_have_text(f"{two_clues_run.test_accuracy + change:.1%}")
    visitor.sees("They are ringed")
    visitor.settle().press("Cut edge")
    visitor.sees(re.compile("made uniform; .* cut"))
    for _ in range(2):
        visitor.settle().press("Undo")
    visitor.sees("0 predictions changed")
    expect(metric).to_have_text(f"{two_clues_run.test_accuracy:.1%}")


def test_one_click_trains_the_uniform_twin(visitor):
    visitor.open("/compare").press("Two runs", "tab")
    visitor.press("Train the uniform twin")
    visitor.sees(re.compile("B. Run 1: Uniform"))
    expect(visitor.page.locator(VIEWER).nth(1).locator(".gv-title")).to_have_count(4)


def test_the_ranked_list_and_the_embeddings_move_the_focus(visitor, karate_run):
    layer = karate_run.attention().layers[0]
    ranked = np.argsort(-distance_by_node(layer, layer.head(0), layer.head(1)))
    visitor.open(f"/compare?graph=karate&node={ranked[-1]}").press("Two heads", "tab")
    table = visitor.settle().page.locator(".st-key-ranking")
    table.scroll_into_view_if_needed()
    visitor.page.wait_for_timeout(500)
    table.click(position={"x": 40, "y": 52})
    visitor.is_focused_on(str(ranked[0]))
    visitor.settle().press("Embeddings", "tab")
    point = visitor.page.locator(".st-key-embeddings .point").nth(5)
    visitor.settle()
    point.hover(force=True)
    visitor.page.wait_for_timeout(300)
    point.click(force=True)
    expect(visitor.page.locator(VIEWER)).not_to_have_attribute("data-node", str(ranked[0]))


@pytest.mark.parametrize("kind", ["run", "captured"])
def test_every_tab_works_with_one_head_and_an_isolated_node(visitor, awkward, kind, tmp_path):
    saved = gatviz.train(awkward, layers=1, heads=1, epochs=5)
    if kind == "captured":
        layer = saved.attention().layers[0]
        saved = gatviz.from_arrays(
            layer.senders, layer.receivers, layer.alpha, node_names=awkward.ids
        )
    saved.save(tmp_path / "saved.gatviz")
    visitor.open("/open", "text=A saved run").press("A saved run", "tab")
    visitor.upload("run file", tmp_path / "saved.gatviz")
    visitor.page.wait_for_selector(".gv-senders")
    visitor.open("/compare?node=g").is_focused_on("g")
    for tab, text in TABS.items():
        visitor.press(tab, "tab")
        visitor.settle().sees(text)
        assert not visitor.page.get_by_role("alert").count()
