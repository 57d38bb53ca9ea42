import re
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from playwright.sync_api import expect

import gatviz
from gatviz.figures import theme
from gatviz.figures.geometry import arrange, wedges
from gatviz.viewer.script import script
from tests.browser.driver import VIEWER
from tests.support import ROOT, alpha_into, close


def test_it_opens_on_heads_that_differ_and_a_click_shows_the_librarys_alpha(visitor, two_clues_run):
    visitor.open("/").sees(re.compile("follows the colour witness.*follows the shape witness"))
    assert visitor.page.locator(".gv-legend").bounding_box()["y"] < 700
    visitor.click_node("question 7")
    assert visitor.listed_alpha() == alpha_into(two_clues_run, "question 7")
    first = visitor.pictures()
    visitor.press("1")
    assert visitor.listed_alpha() == alpha_into(two_clues_run, "question 7", head=1)
    assert not set(first) & set(visitor.pictures())
    expect(visitor.page).to_have_url(re.compile(r"head=1&node=question(\+|%20)7"))


def test_a_link_restores_the_view_and_zoom_survives_clicks(visitor, karate_run):
    visitor.open("/?graph=karate&layer=1&head=0&node=33")
    assert visitor.listed_alpha() == alpha_into(karate_run, "33", layer=1)
    visitor.page.mouse.move(*visitor.point_at("8"))
    visitor.page.mouse.wheel(0, -200)
    visitor.page.wait_for_timeout(200)
    zoomed = visitor.inside("viewer.cameras.graph")
    visitor.click_node("8")
    expect(visitor.page).to_have_url(re.compile("node=8"))
    assert visitor.settle().inside("viewer.cameras.graph") == zoomed
    assert zoomed["zoom"] > 1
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
    drawn = "viewer.stage.panels[1].projection"
    alpha = karate_run.attention().to_frame().query("layer == 0 and head == 2")
    assert visitor.inside(f"{drawn}.edges.length") == len(
        alpha.query("receiver == '16' and alpha >= 0.3")
    )
    visitor.press("Given")
    given = alpha.query("sender == '16'").set_index("receiver").alpha.to_dict()
    assert visitor.listed_alpha() == pytest.approx(given, abs=6e-4)
    visitor.press("2 hops")
    within_two = {"16", "5", "6", "0", "4", "10"}
    assert set(visitor.inside(f"{drawn}.scene.nodes.map(node => node.id)")) == within_two
    visitor.page.get_by_text("Display", exact=True).click()
    visitor.page.get_by_label("Colour nodes by").select_option("error")
    expect(visitor.page.locator(".gv-legend")).to_have_attribute("aria-label", re.compile("right"))


def test_a_link_cannot_name_a_file_or_break_the_page(visitor):
    path = ROOT / "sample_graphs" / "karate-edges.csv"
    visitor.open(f"/?graph={path}&run={path}&layer=99&head=x&min=nan&node=<b>")
    expect(visitor.page).to_have_url(re.compile("graph=two-clues"))


def test_without_a_network_it_says_what_to_put_where_and_stays_usable(visitor):
    visitor.open("/?graph=cora", "text=Download and train").press("Download and train")
    expect(visitor.page.get_by_role("alert")).to_contain_text("ind.cora.graph")
    visitor.choose("graph", "Karate")
    visitor.page.wait_for_selector(VIEWER)


def test_the_worked_calculation_is_reachable(visitor):
    visitor.open("/?graph=karate&layer=1&node=33").page.get_by_text("Work this node's").click()
    visitor.press("Output", "radio")
    visitor.sees("The model's own output")
    cells = visitor.page.locator(".gatviz-table td:last-child").all_inner_texts()
    assert cells[-1] == cells[-2]


def test_the_view_is_saved_as_vectors_and_pixels(visitor, tmp_path):
    visitor.open("/?graph=karate&node=33").page.get_by_text("Display", exact=True).click()
    svg, png, pdf = (visitor.download(name, tmp_path) for name in ("SVG", "PNG", "PDF"))
    root = ElementTree.parse(svg).getroot()
    assert len(root.findall(".//{*}polygon")) > 2 * 78
    assert "against an equal share" in "".join(root.itertext())
    assert png.read_bytes().startswith(b"\x89PNG")
    page = pypdf.PdfReader(pdf, strict=True).pages[0]
    assert "member 8" in page.extract_text()
    assert page.get_contents().get_data().count(b" l f") > 2 * 78


def test_the_handout_works_from_disk_with_no_network(visitor, visit, karate_run, tmp_path):
    visitor.open("/?graph=karate").press("Export")
    page = visitor.download("Interactive page for handing out (HTML)", tmp_path)
    reader = visit(offline=True).open(page.as_uri())
    reader.click_node("16")
    assert reader.listed_alpha() == alpha_into(karate_run, "16")
    reader.rewind()
    assert reader.listed_alpha() == alpha_into(karate_run.attention(0), "16")
    reader.press("Compare")
    assert len(set(reader.pictures())) == 4


@pytest.mark.parametrize(("name", "heads"), [("two-clues", 2), ("les-miserables", 16)])
def test_no_number_is_clipped_at_a_notebooks_width(visit, tmp_path, name, heads):
    run = gatviz.train(gatviz.load_graph(name), heads=heads, epochs=20)
    gatviz.export_file(run, tmp_path / "page.html")
    reader = visit(viewport={"width": 800, "height": 680}).open((tmp_path / "page.html").as_uri())
    clipped = """parts => parts.filter(part => part.scrollWidth > part.clientWidth)
      .filter(part => getComputedStyle(part, "::after").content === "none")
      .map(part => part.textContent)"""
    parts = reader.page.locator(".gv-words .gv-scroll, .gv-thumbnails .gv-title, output:visible")
    assert parts.count() == heads + 2
    assert parts.evaluate_all(clipped) == []
    assert reader.inside("viewer.stage.panels.every(panel => panel.projection)")


def test_geometry_agrees_between_python_and_the_browser(visit, tmp_path):
    run = gatviz.train(gatviz.load_graph("les-miserables"), epochs=20)
    gatviz.export_file(run, tmp_path / "page.html")
    reader, layer = visit().open((tmp_path / "page.html").as_uri()), run.attention().layers[0]

    def in_browser(call):
        return reader.inside(
            f"{{ const layer = viewer.context.overview.layers[0]; {script()}; return {call}; }}"
        )

    for node, hops, direction in [(0, 1, "received"), (10, 1, "given"), (10, 2, "received")]:
        ours = arrange(layer, node, hops, direction)
        theirs = in_browser(f"arrange(layer, {node}, {hops}, '{direction}')")
        assert theirs["nodes"] == ours.nodes
        close(theirs["positions"], ours.positions)
    assert ours.others_at is not None
    for paired in (0, 1):
        expected = wedges(
            np.array([[0.1, 0.2]]), np.array([[-1, 0.7]]), np.array([0.3]), 0.1, paired
        )
        close(in_browser(f"wedge([0.1, 0.2], [-1, 0.7], 0.3, 0.1, {paired})"), expected.ravel())
    for lift in (0.0, 0.6, 1.0, 2.5):
        colour = in_browser(f"toneColour(liftTone({lift}, 4, 1), {list(theme.LIFT_COLOURS)})")
        assert colour == theme.tone_colour(float(theme.lift_tone(lift)))
