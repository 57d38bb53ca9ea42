import re

import pytest
from playwright.sync_api import expect

import gatviz
from tests.browser.driver import VIEWER
from tests.support import ROOT, alpha_into


def test_two_clues_has_heads_that_differ_and_a_click_shows_the_librarys_alpha(
    visitor, two_clues_run
):
    visitor.open("/?graph=two-clues").sees(
        re.compile("follows the colour witness.*follows the shape witness")
    )
    assert visitor.page.locator(".gv-key").bounding_box()["y"] < 680
    visitor.swap_with_inset().click_node("question 7")
    visitor.swap_with_inset()
    assert visitor.listed_alpha() == alpha_into(two_clues_run, "question 7")
    first = visitor.picture()
    visitor.click_head(1)
    assert visitor.listed_alpha() == alpha_into(two_clues_run, "question 7", head=1)
    assert first != visitor.picture()
    expect(visitor.page).to_have_url(re.compile(r"head=1&node=question(\+|%20)7"))


def test_a_link_restores_the_view_and_zoom_survives_clicks(visitor, karate_run):
    visitor.open("/?graph=karate&layer=1&head=0&node=33&scope=graph")
    assert visitor.listed_alpha() == alpha_into(karate_run, "33", layer=1)
    visitor.page.mouse.move(*visitor.point_at("8"))
    for _ in range(2):  # the second turn is Plotly's own zoom
        visitor.page.mouse.wheel(0, -200)
        visitor.page.wait_for_timeout(400)
    zoomed = visitor.inside("viewer.zooms.graph")
    visitor.click_node("8")
    expect(visitor.page).to_have_url(re.compile("node=8"))
    assert visitor.settle().inside("viewer.zooms.graph") == zoomed
    assert zoomed["zoom"] > 1.3
    visitor.search("mr. h")
    visitor.is_focused_on("0")


def test_the_search_box_takes_keys_and_tab_leaves_it(visitor):
    box = visitor.open("/?graph=karate").page.locator(".gv-search")
    box.click()
    visitor.page.keyboard.type("Offx")
    visitor.page.keyboard.press("Backspace")
    expect(box).to_have_value("Off")
    visitor.page.keyboard.press("Tab")
    expect(box).not_to_be_focused()


def test_hops_direction_and_display_choices(visitor, karate_run):
    visitor.open("/?graph=karate&node=16&head=2&min=0.3")
    alpha = karate_run.attention().to_frame().query("layer == 0 and head == 2")
    assert sum(visitor.panels("isShown.map(Number)")[0]) == len(
        alpha.query("receiver == '16' and alpha >= 0.3")
    )
    visitor.press("Heard by")
    visitor.sees("these do not sum to 1")
    given = alpha.query("sender == '16'").set_index("receiver").alpha.to_dict()
    assert visitor.listed_alpha() == pytest.approx(given, abs=6e-4)
    visitor.press("2 hops")
    within_two = {"16", "5", "6", "0", "4", "10"}
    assert set(visitor.panels("scene.ids")[0]) == within_two
    visitor.page.get_by_text("Display", exact=True).click()
    visitor.press("error")
    expect(visitor.page.locator(".gv-key .legend")).to_contain_text("right")


def test_a_link_cannot_name_a_file_or_break_the_page(visitor):
    path = ROOT / "sample_graphs" / "karate-edges.csv"
    visitor.open(f"/?graph={path}&run={path}&layer=99&head=x&min=nan&node=<b>")
    expect(visitor.page).to_have_url(re.compile("graph=sentences"))


def test_without_a_network_it_says_what_to_put_where_and_stays_usable(visitor):
    visitor.open("/?graph=cora", "text=Download and train").press("Download and train")
    expect(visitor.page.get_by_role("alert")).to_contain_text("ind.cora.graph")
    visitor.choose("graph", "Karate")
    visitor.page.wait_for_selector(VIEWER)


def test_the_handout_works_from_disk_with_no_network(visitor, visit, karate_run, tmp_path):
    visitor.open("/?graph=karate").press("Export")
    page = visitor.download("Interactive page for handing out (HTML)", tmp_path)
    reader = visit(offline=True).open(page.as_uri())
    reader.swap_with_inset().click_node("16")
    reader.swap_with_inset()
    assert reader.listed_alpha() == alpha_into(karate_run, "16")
    reader.rewind()
    assert reader.listed_alpha() == alpha_into(karate_run.attention(0), "16")
    reader.press("Compare")
    assert len({str(values) for values in reader.panels("values")}) == 4


@pytest.mark.parametrize(("name", "heads"), [("two-clues", 2), ("les-miserables", 16)])
def test_no_number_is_clipped_at_a_notebooks_width(visit, tmp_path, name, heads):
    run = gatviz.train(gatviz.load_graph(name), heads=heads, epochs=20)
    gatviz.export_file(run, tmp_path / "page.html")
    reader = visit(viewport={"width": 800, "height": 680}).open((tmp_path / "page.html").as_uri())
    clipped = "parts => parts.filter(part => part.scrollWidth > part.clientWidth).length"
    parts = reader.page.locator(".gv-words .gv-scroll, .gv-thumbnails .gv-title, output:visible")
    assert parts.count() == heads + 2
    assert parts.evaluate_all(clipped) == 0


def test_the_head_outlasts_a_layer_that_lacks_it(visitor, karate_run):
    visitor.open("/?graph=karate&head=3&node=16")
    layers = visitor.page.locator("[data-key^=layer]")
    layers.last.click()
    assert visitor.settle().listed_alpha() == alpha_into(karate_run, "16", layer=1)
    layers.first.click()
    assert visitor.settle().listed_alpha() == alpha_into(karate_run, "16", head=3)


def test_an_enlarged_panel_closes_and_does_not_follow_to_the_next_graph(visitor):
    titles = visitor.open("/compare?graph=karate").page.locator(".gv-grid .gv-title:visible")
    for close, count in (
        (lambda: visitor.page.keyboard.press("Escape"), 4),
        (lambda: visitor.page.get_by_role("button", name="Show all panels").click(), 4),
        (lambda: visitor.choose("graph", "Five"), 2),
    ):
        titles.first.click()
        expect(titles).to_have_count(1)
        close()
        expect(titles).to_have_count(count)


def test_a_phone_shows_every_number_of_the_senders(visit, server):
    visitor = visit(server.url, viewport={"width": 360, "height": 740}, has_touch=True)
    visitor.open("/?graph=les-miserables&node=Valjean")
    table = visitor.page.locator(".gv-senders").bounding_box()
    assert table["x"] + table["width"] <= 360
    visitor.page.touchscreen.tap(*visitor.point_at(sender := visitor.panels("scene.ids")[0][3]))
    visitor.is_focused_on(sender)


def test_the_manuals_first_steps(visitor):
    visitor.open("/?graph=karate").search("Officer")
    visitor.is_focused_on("33")
    assert len(visitor.listed_alpha()) == 17 + 1
    visitor.press("Compare", "link").sees("Report card")
    visitor.is_focused_on("33")
    assert visitor.panels("spec.head") == [0, 1, 2, 3]
