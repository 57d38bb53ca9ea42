"""The viewer draws what `gatviz.draw` draws, and saves it."""

import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest

import gatviz
from gatviz.core.spec import LayerSpec
from gatviz.drawing import theme
from gatviz.drawing.network import draw_difference
from tests.support import HOSTILE_NAMES, awkward_graph, close, random_run, share_of_colour

# NaN, which parts the shapes of a trace, becomes null.
PLOTTED = "JSON.stringify(viewer.stage.main[0].plot.data)"


def assert_same_traces(reader, run, draw=gatviz.draw, **options):
    """`draw` is given the size of the viewer's panels, and its margins on top."""
    figure = "viewer.stage.main[0]"
    width, height, columns = reader.inside(
        f"[{figure}.sheet.layout.width, {figure}.sheet.layout.height, {figure}.columns]"
    )
    margin = draw(run, width=width + 98, **options).layout.margin
    drawn = draw(run, width=width + margin.r, height=height + margin.t + margin.b, **options)
    assert columns == len({note.x for note in drawn.layout.annotations})
    *ours, scale = (trace.to_plotly_json() for trace in drawn.data)
    theirs = json.loads(reader.inside(PLOTTED))
    assert (len(ours), scale["name"]) == (len(theirs), "scale")
    for mine, other in zip(ours, theirs, strict=True):
        for axis in "xy":
            close(np.array(mine.pop(axis), float), np.array(other.pop(axis), float), 1e-3)
        for part in {"marker", "textfont"} & set(mine):
            close(mine[part].pop("size"), other[part].pop("size"), 1e-3)
        assert mine == other


@pytest.fixture
def handout(visit, tmp_path):
    def open_page(run, **options):
        gatviz.export_file(run, tmp_path / "page.html", **options)
        return visit().open((tmp_path / "page.html").as_uri())

    return open_page


@pytest.mark.parametrize("graph", ["awkward", "hub"])
def test_the_viewers_traces_equal_draws(handout, graph):
    if graph == "hub":
        run, node = (
            random_run(gatviz.load_graph("les-miserables"), LayerSpec("gat", 2, 6), readout=True),
            "Valjean",
        )
    else:
        names = [
            *HOSTILE_NAMES[:5],
            "とても長い名前のノードです、そのとおり、ほんとうに長い 25",
            "g",
        ]
        run, node = random_run(awkward_graph(names=names), LayerSpec("gatv2", 3, 3, "mean")), "a"
    reader = handout(run, node=node)
    reader.press("Compare")
    assert_same_traces(reader, run, node=node)
    reader.press("2 hops")
    assert_same_traces(reader, run, node=node, hops=2)
    reader.press("Heard by")
    assert_same_traces(reader, run, node=node, hops=2, direction="given")
    if graph == "awkward":  # past a thousand edges, the same traces are filled into an image
        reader.press("Listens to")
        reader.press("Whole graph")
        assert_same_traces(reader, run)


def test_the_viewers_display_options_equal_draws(handout):
    run = random_run(awkward_graph(), LayerSpec("gatv2", 3, 3, "mean"))
    reader = handout(run, node="a").press("Compare")
    reader.page.locator("summary", has_text="Display").click()
    for colour in ("prediction", "error", "split"):
        reader.press(colour)
        assert_same_traces(reader, run, node="a", colour=colour)
    reader.page.get_by_label("Magnify small differences").check()
    assert_same_traces(reader, run, node="a", colour="split", magnify=10)
    for _ in range(15):
        reader.page.locator("input[data-key=min]").press("ArrowRight")
    assert_same_traces(reader, run, node="a", colour="split", magnify=10, min_alpha=0.15)


def test_the_viewers_difference_equals_plots(handout):
    def difference(run, **sizes):
        return draw_difference(run.attention(), 0, 2, 1, "a", **sizes)

    run = random_run(awkward_graph(), LayerSpec("gatv2", 3, 3, "mean"))
    reader = handout(run, node="a").press("Compare")
    # Only the app asks for a difference, by handing the viewer its panels as here.
    reader.inside(
        """viewer.update({
          ...JSON.parse(document.getElementById("payload").textContent),
          view: {mode: "grid", scope: "node", node: "a"},
          options: {panels: [[{layer: 0, head: 2, minus: 1, title: "2 − 1"}]], height: 420},
        })"""
    )
    assert_same_traces(reader, run, difference)


@pytest.mark.parametrize("layer", [0, 2], ids=["layer", "read-out"])
def test_a_molecules_traces_equal_draws(handout, molecules_run, layer):
    run = molecules_run.on(molecules_run.graph.subset(np.array([0])))
    reader = handout(run, layer=layer)
    assert_same_traces(reader, run, layer=layer)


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
    svg, png = (visitor.download(name, tmp_path) for name in ("SVG", "PNG"))
    assert svg.name == "les-miserables-layer-0-head-2-valjean-listens-to.svg"
    root = ElementTree.parse(svg).getroot()
    text = " ".join(root.itertext())
    assert all(part in text for part in ("α below 0.02 are hidden", "12 others", "equal share"))
    wedges = sum(fill.get("d").count("Z") for fill in root.iterfind(".//{*}path[@class='js-fill']"))
    assert wedges >= sum(map(sum, visitor.panels("isShown.map(Number)"))) > 300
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
