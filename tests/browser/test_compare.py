import re

import numpy as np
import pytest
import torch
from playwright.sync_api import expect
from torch.nn import Linear
from torch_geometric.nn import AttentionalAggregation

import gatviz
from gatviz.analysis.attribution import total_effects
from gatviz.analysis.measures import distance_by_node, head_distances
from gatviz.core.attention import stored_timeline
from tests.browser.driver import VIEWER
from tests.by_hand import GATES, ORIGINS, SHARES, paper_attention, paper_layer
from tests.interop.capture.models import Net, X
from tests.support import ROOT

TABS = {
    "Two heads": "Where they disagree most",
    "Matrices": "Attention matrix.",
    "Two runs": "twin",
    "Embeddings": re.compile("Vectors\\.|needs the model's weights"),
    "Does it matter?": re.compile("Changes:|needs the model's weights"),
    "For and against": re.compile("not what it says|needs the model's weights"),
    "Each head and layer": re.compile("Each row makes those heads|needs the model's weights"),
    "Report card": "Static or dynamic?",
}


def click_first_row(visitor, name):
    table = visitor.settle().page.locator(f"[class*=st-key-{name}]")
    table.scroll_into_view_if_needed()
    visitor.page.wait_for_timeout(500)  # its canvas takes clicks only once it is painted
    table.click(position={"x": 40, "y": 52})
    return visitor


def test_hover_zoom_and_scrubbing_are_linked_and_never_reach_the_server(visitor, karate_run):
    visitor.open("/compare?graph=karate&node=16").sees("Static or dynamic?")
    sent, page = visitor.settle().messages_sent, visitor.page
    visitor.point_at("5", panel=2)
    alpha = (
        karate_run.attention().to_frame().query("layer == 0 and sender == '5' and receiver == '16'")
    )
    expect(page.locator(".gv-ring span")).to_have_text([f"{each:.3f}" for each in alpha.alpha])
    visitor.press("Zoom in")
    assert visitor.inside("viewer.stage.figure.plot.layout.xaxis4.matches") == "x"
    visitor.press("Reset zoom")
    rail = page.locator(".gv-timeline input").bounding_box()
    page.mouse.move(rail["x"] + rail["width"] / 2, rail["y"] + 8)
    page.mouse.down()
    page.mouse.move(rail["x"], rail["y"] + 8, steps=8)
    untrained = karate_run.attention(0).layers[0]
    expected = untrained.alpha[untrained.received(16), 3]
    assert visitor.panels("values")[3] == pytest.approx(expected, abs=1e-4)
    assert visitor.settle().messages_sent == sent
    page.mouse.up()
    expect(page).to_have_url(re.compile("epoch=0"))
    visitor.settle().click_node("6", panel=1)
    expect(page).to_have_url(re.compile("node=6.*epoch=0"))


def test_after_play_the_whole_page_shows_one_epoch_and_a_way_back(visitor, karate_run):
    visitor.open("/compare?graph=karate&node=16&tab=matrices").press("▶ Play")
    visitor.sees("At epoch 150")
    cells = visitor.settle().page.locator(".st-key-chart-senders .heatmap-label")

    def assert_shows(attention):
        layer = attention.layers[0]
        expect(cells.first).to_have_text(f"{layer.alpha[layer.received(16)[0], 0]:.3f}")
        assert visitor.panels("values")[0] == pytest.approx(
            layer.alpha[layer.received(16), 0], abs=1e-4
        )

    assert_shows(karate_run.attention(150))
    visitor.open(visitor.page.url.removeprefix(visitor.base))
    assert_shows(karate_run.attention(150))
    visitor.press(f"Back to the kept epoch, {karate_run.best_epoch}")
    assert_shows(karate_run.attention())
    expect(visitor.page).not_to_have_url(re.compile("epoch"))


def test_subsets_layers_uniform_and_enlarging(visitor):
    titles = visitor.open("/compare?graph=karate&heads=1,3").page.locator(".gv-grid .gv-title")
    visitor.press("Uniform")
    expect(titles).to_have_text(["Head 1", "Head 3", "Uniform"])
    visitor.settle().press("Head 3")
    expect(titles).to_have_text(["Head 3"])
    visitor.press("Head 3")
    visitor.page.get_by_text("Heads", exact=True).click()
    visitor.press("Head 0", "checkbox")
    visitor.sees("Showing 3 of 4 heads")
    visitor.page.keyboard.press("Escape")
    visitor.press("All")
    expect(titles.nth(4)).to_have_text("Layer 1, head 0")


def test_two_heads_opens_on_the_furthest_pair_and_the_address_keeps_a_choice(visitor, karate_run):
    distances = head_distances(karate_run.attention().layers[0])
    first, second = divmod(distances.argmax(), 4)
    visitor.open("/compare?graph=karate&node=16").open_tab("Two heads")
    visitor.sees(f"Head {first} − head {second}")
    visitor.settle().choose("second head", "Uniform")
    visitor.settle().open_tab("Report card")
    visitor.settle().open_tab("Two heads")
    visitor.settle().press("Heard by")
    visitor.settle().page.reload()
    visitor.sees(f"Head {first} − uniform")
    visitor.sees("16 is heard by")
    assert max(visitor.panels("sizes", viewer=1)[0]) > 0.19  # scaled, so never blank


def test_eight_heads_and_the_tabs_fit_a_projector(visitor, tmp_path):
    gatviz.train(gatviz.load_graph("les-miserables"), heads=8, epochs=5).save(tmp_path / "r.gatviz")
    visitor.open("/open", "text=A saved run").press("A saved run", "tab")
    visitor.upload("run file", tmp_path / "r.gatviz")
    visitor.page.wait_for_selector(".gv-senders")
    page = visitor.open("/compare?node=Valjean").page
    tab = page.get_by_role("tab").first.bounding_box()
    assert tab["y"] + tab["height"] <= 720
    expect(page.locator(".gv-grid .gv-title").nth(7)).to_be_in_viewport(ratio=1)


def test_cutting_an_edge_has_the_effect_that_why_reports(visitor, karate_run):
    found = total_effects(karate_run.explain("8"))
    visitor.open("/compare?graph=karate&node=8&tab=why").sees(re.compile(r"Predicted: .*%.*True: "))
    effect = visitor.page.locator(".st-key-chart-confirmed .y2tick").first.text_content()
    visitor.open(
        f"/compare?graph=karate&node=8&tab=matter&changes=cut-{found.senders[0]}-{found.receivers[0]},x"
    )
    said = visitor.page.locator("p", has_text="member 8. The probability of").text_content()
    way, before, after = re.search(r"(rises|falls) from (\S+)% to (\S+)%", said).groups()
    drop = float(effect.replace("−", "-"))
    assert (float(before) - float(after)) / 100 == pytest.approx(drop, abs=1.5e-3)
    assert way == ("falls" if drop > 0 else "rises")
    visitor.sees("Left out 1 change")


def test_making_a_head_uniform_costs_accuracy_and_undo_restores_it(visitor, two_clues_run):
    visitor.open("/compare?graph=two-clues").open_tab("Does it matter?")
    visitor.press("Make uniform")
    change = gatviz.head_report(two_clues_run).change_if_uniform[0]
    accuracy = two_clues_run.test_accuracy
    visitor.sees(f"The test accuracy goes from {accuracy:.1%} to {accuracy + change:.1%}.")
    visitor.sees("ringed where drawn")
    visitor.settle().press("Cut edge")
    expect(visitor.page).to_have_url(re.compile("changes=uniform-0-0(,|%2C)cut"))
    visitor.page.reload()
    visitor.sees(re.compile("made uniform; .* cut"))
    for _ in range(2):
        visitor.settle().press("Undo")
    visitor.sees(f"0 predictions changed. The test accuracy stays at {accuracy:.1%}.")


def test_under_heard_by_an_edge_out_of_the_focus_is_cut_and_drawn_as_cut(visitor):
    visitor.open("/compare?graph=karate&node=8&tab=matter").press("Heard by")
    expect(visitor.page).to_have_url(re.compile("direction=given"))
    visitor.settle().page.get_by_role("combobox", name="Edge to cut").click()
    visitor.page.get_by_role("option", name="to “member 30”").click()
    visitor.settle().press("Cut edge")
    visitor.sees("member 8 → member 30 cut.")
    visitor.sees("member 30. The probability of")
    visitor.settle().sees("member 8 is heard by")
    assert visitor.inside("viewer.context.options.cut", viewer=1) == [["8", "30"]]
    before, after = visitor.panels("values", viewer=1)
    assert (before.count(0), after.count(0)) == (0, 1)


@pytest.mark.parametrize(
    ("change", "title", "node"),
    [("cut-5-16", "Layer 0, head 0: after", "16"), ("silence-0-3", "Layer 0, head 3: after", "33")],
)
def test_a_change_is_drawn_where_it_was_made(visitor, change, title, node):
    visitor.open(f"/compare?graph=karate&node=33&tab=matter&changes={change}").sees(title)
    expect(visitor.page.locator(VIEWER).nth(1)).to_have_attribute("data-node", node)
    before, after = visitor.panels("values", viewer=1)
    assert 0 in after and 0 not in before
    visitor.is_focused_on("33")


def test_one_click_trains_the_uniform_twin(visitor):
    visitor.open("/compare?graph=two-clues").open_tab("Two runs")
    visitor.press("Train the uniform twin")
    visitor.sees(re.compile("B. Run 1: Uniform"))
    expect(visitor.page.locator(VIEWER).nth(1).locator(".gv-title")).to_have_count(4)


def test_a_link_trains_its_second_run_and_no_run_is_compared_with_itself(visitor):
    visitor.open("/compare?graph=karate&tab=two-runs&other=attention:uniform,epochs:5")
    visitor.sees("B. Run 1: Uniform")
    visitor.settle().choose("model", "Run 1")
    visitor.sees("A. Run 1: Uniform")
    visitor.sees("B. Default: GAT")


def test_a_link_that_names_one_run_twice_shows_no_pair(visitor):
    visitor.open("/compare?graph=karate&tab=two-runs&other=default").sees("Train a twin")
    expect(visitor.page).not_to_have_url(re.compile("other="))
    expect(visitor.page.locator(VIEWER)).to_have_count(1)


def test_the_ranked_list_and_the_embeddings_move_the_focus(visitor, karate_run):
    layer = karate_run.attention().layers[0]
    ranked = np.argsort(-distance_by_node(layer, layer.head(0), layer.head(1)))
    visitor.open(f"/compare?graph=karate&node={ranked[-1]}&pair=0,1").open_tab("Two heads")
    click_first_row(visitor, "ranking").is_focused_on(str(ranked[0]))
    visitor.settle().search(str(ranked[-1]))
    visitor.is_focused_on(str(ranked[-1]))
    click_first_row(visitor, "ranking").is_focused_on(str(ranked[0]))
    visitor.settle().open_tab("Embeddings")
    point = visitor.page.locator("[class*=st-key-chart-embeddings] .point").nth(5)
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
        visitor.open_tab(tab)
        visitor.settle().sees(text)
        assert not visitor.page.get_by_role("alert").count()


@pytest.mark.parametrize("kind", ["typed", "readout"])
def test_a_captured_model_has_every_page_from_its_numbers_alone(visitor, kind, tmp_path):
    path = ROOT / "tests" / "fixtures" / "format-2-capture.gatviz"
    if kind == "readout":
        model = Net(lambda net, *args: net.pool(*args), pool=AttentionalAggregation(Linear(8, 1)))
        tests = {"metric": torch.sum, "explain": lambda out: out[1, 0]}
        batch = torch.tensor([0, 0, 0, 1, 1, 1, 1])
        gatviz.capture(model, X, batch, **tests).save(path := tmp_path / "a.gatviz")
    visitor.open("/open", "text=A saved run").press("A saved run", "tab")
    visitor.upload("run file", path)
    visitor.page.wait_for_selector(VIEWER)
    visitor.open("/compare")
    if kind == "typed":
        visitor.page.get_by_label("Layer").select_option(label="Layer 1 (item liked_by user)")
        expect(visitor.page).to_have_url(re.compile("layer=1"))
    for tab in TABS:
        visitor.settle().open_tab(tab)
    visitor.open_tab("Does it matter?").sees("with every head uniform.")
    visitor.open_tab("For and against").sees("One output was explained")


def test_reliance_and_faithfulness_end_in_a_verdict_and_can_be_stopped(visitor):
    visitor.open("/compare?graph=two-clues&tab=reliance").sees(
        "This model relies on its attention."
    )
    visitor.sees("Silencing even the least needed head is a clear loss.")
    visitor.open_tab("Does α explain?").sees("better than chance, by")
    expect(visitor.page).to_have_url(re.compile("tab=faithfulness"))
    slow = "graph=noisy-communities&run=layers:4,heads:8,width:16,epochs:2"  # to be stopped in time
    visitor.open(f"/compare?{slow}&tab=heard").press("Why this prediction?", "tab").settle()
    visitor.press("Does α explain?", "tab")
    # Not by name alone, since Streamlit has a Stop of its own while the page runs.
    visitor.page.locator(".st-key-answer").get_by_role("button", name="Stop").click()
    visitor.press("Go on").sees("Measured on 72 nodes of the test set")


def test_a_time_series_of_gates_has_every_tab_and_speaks_of_steps(visitor, tmp_path):
    by_step = {0: 10 * np.array(GATES), 1: GATES}
    frames = {
        step: paper_attention(paper_layer(gates, SHARES, **ORIGINS))
        for step, gates in by_step.items()
    }
    path = tmp_path / "steps.gatviz"
    stored_timeline(frames, "step").save(path)
    visitor.open("/open", "text=A saved run").press("A saved run", "tab")
    visitor.upload("run file", path)
    visitor.page.wait_for_selector(VIEWER)
    chart = visitor.open("/compare").page.locator(".st-key-chart-preferences")
    expect(chart).to_contain_text("cites")
    visitor.page.get_by_label("Step", exact=True).fill("0")
    visitor.sees("At step 0:")
    visitor.sees("Back to the mean")
    expect(visitor.page.locator(".gv-note").first).to_contain_text("sum is 0 to 20.")
    for tab in TABS:
        visitor.settle().open_tab(tab)
