import re

from playwright.sync_api import expect

from gatviz.analysis.listened import most_heard
from tests.browser.test_compare import click_first_row


def test_the_card_describes_heads_and_a_ranked_node_can_be_focused_twice(visitor, two_clues_run):
    visitor.open("/compare?graph=two-clues").sees("What a head looks for.")
    visitor.sees(re.compile(r"made uniform, it changes the test accuracy by -\d"))
    expect(visitor.page.locator("td", has_text="senders with “is colour witness”")).to_have_count(1)
    visitor.open_tab("Who is heard")
    first = most_heard(two_clues_run).node[0]
    for _ in range(2):
        click_first_row(visitor, "most-heard").is_focused_on(first)
        expect(visitor.page).to_have_url(re.compile("direction=given"))
        visitor.settle().search("question 1")
        visitor.is_focused_on("question 1")
