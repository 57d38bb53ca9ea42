"""The heads and the answer, in one window."""

import pytest
from playwright.sync_api import expect

from gatviz.ui.compare.page import QUESTIONS

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
PICTURES = ".gatviz-table, .gv-grid, .js-plotly-plot, [data-testid=stDataFrame]"
# What is wider than the answer's side, or than its own box.
OVERFLOWING = """(side) => {
  const { right } = side.getBoundingClientRect();
  const kinds = "p, button, [role=tab], .gatviz-table, .gv-grid, .js-plotly-plot";
  return [...side.querySelectorAll(kinds)]
    .filter((part) => part.checkVisibility())
    .filter((part) =>
      part.getBoundingClientRect().right > right + 1 ||
      (part.matches(".gatviz-table") && part.scrollWidth > part.clientWidth))
    .map((part) => part.textContent.slice(0, 40));
}"""


def each_tab(visitor):
    """Clicks through them by place, which is the same in every language."""
    tabs = visitor.page.get_by_role("tab")
    for at, names in enumerate(QUESTIONS.values()):
        tabs.nth(at).click()
        for place, name in enumerate(names):
            visitor.settle()
            tabs.nth(len(QUESTIONS) + place).click()
            if name != "report":  # which goes without saying
                visitor.page.wait_for_url(f"**tab={name}*")
            visitor.settle()
            yield name


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_tab_has_its_sentence_and_picture_beside_the_heads(visitor, language):
    page = visitor.open(f"/compare?graph=karate&other=epochs:5&lang={language}").page
    answer = page.locator(".st-key-answer")
    for name in each_tab(visitor):
        expect(answer.locator(PICTURES).first).to_be_in_viewport(ratio=0.9)
        expect(answer.locator(".gatviz-text strong").first).to_be_in_viewport(ratio=1)
        expect(page.locator(".st-key-heads .gv-grid")).to_be_in_viewport(ratio=1)
        assert answer.evaluate(OVERFLOWING) == [], name


def test_the_heads_stay_while_the_answer_scrolls_and_keys_change_the_tab(visitor):
    page = visitor.open("/compare?graph=karate").page
    heads = page.locator(".st-key-heads .gv-grid")
    place = heads.bounding_box()
    page.locator(".st-key-answer .gatviz-table").first.hover()
    page.mouse.wheel(0, 600)
    expect(page.get_by_role("tab").first).not_to_be_in_viewport()
    assert heads.bounding_box() == place
    visitor.press("Report card", "tab").page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    visitor.sees("listens most to")


@pytest.mark.parametrize(("graph", "language"), [("sentences", "en"), ("sentences-ja", "ja")])
def test_on_a_phone_the_answer_is_under_the_heads_and_fits(visit, server, graph, language):
    visitor = visit(server.url, **PHONE).open(f"/compare?graph={graph}&lang={language}")
    answer = visitor.page.locator(".st-key-answer")
    heads = visitor.page.locator(".st-key-heads").bounding_box()
    box = answer.bounding_box()
    assert box["y"] >= heads["y"] + heads["height"]
    assert 340 < box["width"] <= 390 - box["x"]
    for name in each_tab(visitor):
        assert answer.evaluate(OVERFLOWING) == [], name
