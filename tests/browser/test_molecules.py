import re

import pytest
from playwright.sync_api import expect

import gatviz
from tests.browser.driver import VIEWER
from tests.browser.test_compare import TABS


def halos(visitor):
    return visitor.panels("halo.values")


def test_a_set_opens_on_the_head_of_its_headline_and_takes_a_typed_molecule(visitor, molecules_run):
    visitor.open("/?graph=molecules").sees(re.compile("[Rr]ead-out heads? .* the COOH atoms"))
    report = gatviz.head_report(molecules_run.attention())
    finder = report.loc[report.query("layer == 'readout'").known_group_share.idxmax(), "head"]
    expect(visitor.page).to_have_url(re.compile(f"layer=2&head={finder}"))
    visitor.settle().type_into(visitor.page.get_by_label("SMILES"), "OC(=O)CCl")
    typed = molecules_run.predict("OC(=O)CCl")
    visitor.sees(f"Predicted: {typed.prediction}")
    expect(visitor.page.locator(".gv-readout tbody tr")).to_have_count(5)
    assert halos(visitor)[0] == pytest.approx(typed.readout.alpha[:, finder], abs=1e-4)
    visitor.page.reload()
    expect(visitor.page.locator(".gv-readout tbody tr")).to_have_count(5)
    visitor.settle().type_into(visitor.page.get_by_label("SMILES"), "C1CC<b>")
    expect(visitor.page.get_by_role("alert")).to_contain_text("Cannot read “C1CC<b>”")


def test_a_link_names_one_molecule_and_the_gallery_opens_another(visitor, molecules_run):
    attention = molecules_run.attention()
    visitor.open("/?graph=molecules&item=1&layer=0&head=1").sees("Caffeine.")
    assert halos(visitor)[0] == pytest.approx(attention.graphs[1].readout.alpha[:, 1], abs=1e-4)
    expect(visitor.page.get_by_label("SMILES")).to_have_value(attention.graph.smiles[1])
    visitor.choose("sort", "Largest error")
    worst = int(molecules_run.task.errors(attention.outputs).argmax())
    first = visitor.page.locator(VIEWER).nth(1).locator(".gv-panel").first
    expect(first).to_have_attribute("data-head", str(worst))
    visitor.settle()
    first.scroll_into_view_if_needed()
    box = first.bounding_box()
    visitor.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(visitor.page).to_have_url(re.compile(f"item={worst}&sort=error"))
    visitor.open("/?graph=molecules&item=9999")
    expect(visitor.page.get_by_role("alert")).to_contain_text("not 9999")


@pytest.mark.parametrize("layer", [0, 2], ids=["layer", "read-out"])
def test_every_tab_works_on_a_set(visitor, layer):
    visitor.open(f"/compare?graph=molecules&item=0&layer={layer}&changes=uniform,cut-11-10")
    for tab, text in TABS.items():
        visitor.open_tab(tab)
        visitor.settle().sees(text)
        assert not visitor.page.get_by_role("alert").count()


def test_an_uploaded_table_of_molecules_trains_on_its_number(visitor, write):
    rows = "".join(f"{'C' * size}O,{size / 3},{size % 2}\n" for size in range(1, 21))
    visitor.open("/open", "text=Drop one graph file")
    visitor.upload("graph files", write("alcohols.csv", f"smiles,chain,odd\n{rows}C1C,1,1\n"))
    visitor.sees("Which column should the model learn?")
    visitor.settle().choose("asked target", "chain")
    visitor.sees("on line 22")
    visitor.sees("a numeric target")
    visitor.settle().press("Train and explore")
    visitor.sees("Test RMSE")
    visitor.settle().press("Compare", "link")
    visitor.sees("Predicted against measured")
