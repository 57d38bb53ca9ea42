"""The picture from a node's features to its prediction, and the steps that it opens."""

import pytest
from playwright.sync_api import expect

from gatviz.lessons.notation import number
from gatviz.model.shipped import shipped_run
from tests.browser.test_japanese import english

PICTURE = ".st-key-journey .js-plotly-plot"


def open_section(visitor, path):
    visitor.open(path).page.locator(".st-key-worked summary").click()
    picture = visitor.page.locator(PICTURE).filter(visible=True)
    expect(picture).to_have_count(1)
    visitor.settle()
    return picture


def last_row_of(visitor, name):
    rows = visitor.page.locator(".st-key-worked tr").filter(has_text=name)
    return rows.last.locator("td").all_inner_texts()


def click_on(visitor, mark):
    """Where the picture has it, whatever lies over it."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    visitor.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_a_click_or_a_key_opens_each_step(visitor, karate_run):
    picture = open_section(visitor, "/?graph=karate&layer=0&head=1&node=33")
    probability = karate_run.outputs[33, 1]
    click_on(visitor, picture.get_by_text(f"{probability:.1%}", exact=True))
    visitor.sees("A softmax turns")
    assert last_row_of(visitor.settle(), "Officer")[-2:] == [number(probability)] * 2
    visitor.page.keyboard.press("Shift+Tab")
    visitor.page.keyboard.press("Enter")
    visitor.sees("starts with a vector")
    expect(visitor.page.locator(".st-key-journey [kind=primary]")).to_have_text("Layer 1, head 0")
    visitor.settle().page.keyboard.press("Shift+Tab")
    visitor.page.keyboard.press("Shift+Tab")
    visitor.page.keyboard.press("Space")
    visitor.sees("The first layer is given 34 numbers. Not zero: 1.")


def test_on_a_phone_an_atom_goes_down_through_the_read_out(visit, server):
    visitor = visit(server.url, viewport={"width": 390, "height": 800}, color_scheme="dark")
    picture = open_section(visitor, "/?graph=solubility&item=1&layer=0&head=2")
    predicted = shipped_run("solubility").attention().say_prediction(1)
    click_on(visitor, picture.get_by_text("g = ("))
    visitor.sees("ln 14")
    click_on(visitor.settle(), picture.get_by_text(predicted, exact=True))
    visitor.sees("turn the score into their units")
    assert last_row_of(visitor.settle(), "own output")[-1] == number(
        shipped_run("solubility").predictions[1]
    )
    first, *_, last = (
        each.bounding_box() for each in visitor.page.locator(".st-key-journey button").all()
    )
    assert first["x"] == last["x"]
    assert last["x"] + last["width"] <= 390


def test_it_says_that_a_change_is_left_out(visitor):
    open_section(visitor, "/?graph=karate&layer=0&node=33&changes=cut-32-33")
    visitor.sees("This calculation is of the model without your changes.")


@pytest.mark.parametrize("graph", ["sentences-ja", "solubility"])
def test_the_steps_are_in_japanese(graph, visit, server):
    visitor = visit(server.url, locale="ja-JP")
    open_section(visitor, f"/?graph={graph}")
    for step, words in [("特徴量", "最初の層には"), ("予測", "線形写像で")]:
        visitor.page.locator(".st-key-journey").get_by_role("button", name=step).click()
        visitor.sees(words)
        section = visitor.page.locator(".st-key-worked").text_content()
        assert [text for text in english(visitor) if text in section] == []
