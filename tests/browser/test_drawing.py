"""The viewer paints and saves its drawings. tests/drawing checks their traces, in Node."""

import io
import re
from xml.etree import ElementTree

import pypdf
import pytest

import gatviz
from gatviz.core.spec import LayerSpec
from gatviz.drawing import theme
from tests.support import awkward_graph, random_run, share_of_colour


@pytest.fixture
def handout(visit, tmp_path):
    def open_page(run, **options):
        gatviz.export_file(run, tmp_path / "page.html", **options)
        return visit().open((tmp_path / "page.html").as_uri())

    return open_page


def test_the_display_menu_changes_what_plotly_is_given(handout):
    run = random_run(awkward_graph(), LayerSpec("gatv2", 3, 3, "mean"))
    reader = handout(run, node="a").press("Compare")
    reader.page.locator("summary", has_text="Display").click()
    reader.press("split")
    reader.page.get_by_label("Magnify small differences").check()
    for _ in range(15):
        reader.page.locator("input[data-key=min]").press("ArrowRight")

    drawn = gatviz.draw(run, node="a", colour="split", magnify=10, min_alpha=0.15).data[:-1]
    plotted = reader.inside("viewer.stage.figure.plot.data")
    looks = [(trace["name"], trace.get("fillcolor")) for trace in plotted]
    assert looks == [(trace.name, trace.fillcolor) for trace in drawn]
    assert plotted[-1]["hovertext"] == list(drawn[-1].hovertext)


def test_sixteen_whole_graphs_are_all_painted(handout):
    reader = handout(random_run(gatviz.load_graph("karate"), LayerSpec("gat", 16, 2, "mean")))
    reader.press("Compare")
    reader.press("Whole graph")
    shots = [
        panel.screenshot() for panel in reader.page.locator(".gv-grid .gv-panel:visible").all()
    ]
    assert len(set(shots)) == 16
    assert min(share_of_colour(shot, theme.CLASS_COLOURS[0]) for shot in shots) > 0.003


def test_a_picture_is_named_for_its_view_and_says_what_it_hides(visitor, tmp_path):
    visitor.open("/?graph=les-miserables&node=Valjean&head=2&min=0.02").press("Export")
    svg = visitor.download("SVG", tmp_path)
    png = visitor.download("PNG", tmp_path)
    assert svg.name == "les-miserables-layer-0-head-2-valjean-listens-to.svg"
    root = ElementTree.parse(svg).getroot()
    text = " ".join(root.itertext())
    assert all(part in text for part in ("α below 0.02 are hidden", "12 others", "equal share"))
    wedges = sum(fill.get("d").count("Z") for fill in root.iterfind(".//{*}path[@class='js-fill']"))
    assert wedges >= sum(map(sum, visitor.panels("isShown.map(Number)"))) > 10
    assert not root.findall(".//{*}image")
    assert share_of_colour(png.read_bytes(), theme.CLASS_COLOURS[0]) > 0.0005


def test_a_pdf_is_printed_with_its_japanese_as_text(handout):
    reader = handout(
        random_run(awkward_graph(names=["佐藤", *"bcdefg"]), LayerSpec("gat", 2, 3, "mean")),
        node="a",
    )
    reader.context.add_init_script(
        "print = () => (top.printed = document.documentElement.outerHTML)"
    )
    reader.page.reload()
    reader.page.get_by_text("Export", exact=True).click()
    reader.press("PDF")
    sheet = reader.context.new_page()
    sheet.set_content(reader.page.wait_for_function("window.printed").json_value())
    (page,) = pypdf.PdfReader(io.BytesIO(sheet.pdf(prefer_css_page_size=True))).pages
    assert re.search("佐藤\\s+listens to", page.extract_text())
    assert not page.images
