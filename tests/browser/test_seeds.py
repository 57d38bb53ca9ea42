import re

from playwright.sync_api import expect


def test_five_seeds_can_be_stopped_outlast_the_page_and_end_in_a_verdict(visitor):
    dots = visitor.page.locator(".st-key-seed-dots .point")
    visitor.open("/compare?graph=karate").open_tab("Two runs")
    visitor.press("Train on five seeds")
    visitor.press("Stop").sees("The verdict needs them all.")
    visitor.press("Train the rest").sees("of 20 runs trained")
    visitor.page.reload()
    for count in range(5, 21, 5):  # in stages, so that no one wait covers twenty trainings
        expect(dots.nth(count - 1)).to_be_attached()
    visitor.sees(re.compile("Against GCN: (helps|hurts|cannot tell)\\. The gain is"))
    expect(dots).to_have_count(20)
    visitor.sees("guessing: ")

    visitor.press("Train the GCN twin").sees("B. Run 1: GCN")  # the twenty runs took no number
    visitor.sees("fixed by the nodes' degrees")
