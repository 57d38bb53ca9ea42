import re

import numpy as np
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import gatviz
from gatviz.lessons import experiments
from gatviz.model.training.loop import fit

READY = ".st-key-prose [role=radiogroup]"


def slide(visitor, key="End"):
    visitor.page.locator(".st-key-workings").get_by_role("slider").first.press(key)


def pick(name):
    return lambda visitor: visitor.press(name, "radio")


# A control to move in each lesson, what it puts in the URL, and what must then be on the page.
MOVES = {
    1: (slide, "weight=6", "5 of 5 are right"),
    2: (pick("α"), "step=normalise", "0.482"),
    3: (pick("Softmax"), "stage=softmax", "torch.softmax(masked"),
    4: (pick("Seed 1"), "seed=1", "Play"),
    5: (pick("Head 0"), "remove=0", "Head 0: removed"),
    6: (lambda visitor: slide(visitor, "Home"), "crossing=0", "Cora is not on this computer"),
    7: (slide, "keys=8", "H?"),
    8: (pick("1"), "layers=1", "depends on 4 of"),
    9: (pick("the acid"), "remove=acid", "it has an acid group: 0."),
}


def test_all_nine_lessons_work_with_no_dataset_and_no_other_host(visitor):
    visitor.open("/learn", READY)
    for lesson, (move, link, text) in MOVES.items():
        expect(visitor.page.get_by_role("heading")).to_contain_text(f"{lesson}. ")
        move(visitor.settle())
        expect(visitor.page).to_have_url(re.compile(f"lesson={lesson}&{link}"))
        visitor.settle().sees(text)
        visitor.page.locator(f"{READY} label").last.click()
        visitor.settle().press("Reveal")
        visitor.sees("Not quite." if lesson in (2, 4) else "Right.")
        assert not visitor.page.locator(".gatviz-error, .katex-error").count()
        if lesson < len(MOVES):
            visitor.press("Next")


def test_a_link_restores_edits_and_reset_clears_them(visitor):
    visitor.open("/learn?lesson=2&step=normalise&a=0,0,0,0&edges=AC&W=junk", READY)
    alpha = visitor.page.locator(".gatviz-table td:last-child")
    expect(alpha).to_have_text(["0.5", "0.5", "1"])
    visitor.press("Edges", "tab")
    visitor.press("CE")
    expect(alpha).to_have_text(["0.333", "0.333", "0.333", "1"])
    visitor.press("Reset")
    expect(visitor.page).to_have_url(re.compile(r"\?lesson=2$"))


def test_page_down_alone_carries_the_course_in_japanese(visit, server):
    visitor = visit(server.url, color_scheme="dark").open("/learn?lang=ja&present=1", READY)
    for lesson in MOVES:
        for answer in ("", "&reveal=1"):
            expect(visitor.page).to_have_url(
                re.compile(f"lesson={lesson}{answer}&present=1&lang=ja")
            )
            visitor.settle().sees("予想")
            assert not visitor.page.locator(".gatviz-error, .katex-error").count()
            visitor.page.keyboard.press("PageDown")
    expect(visitor.page.get_by_role("link", name="Explore")).to_be_hidden()


def test_a_remote_works_after_present_is_clicked_and_after_the_controls_were_opened(visitor):
    def page_down_to(*places):
        for place in places:
            visitor.settle().page.keyboard.press("PageDown")
            expect(visitor.page).to_have_url(re.compile(f"lesson={place}&present=1"))

    visitor.open("/learn", READY).press("Present").sees("Leave")
    page_down_to("1&reveal=1", "2", "2&reveal=1", "3")
    controls = visitor.page.get_by_role("button", name="Controls")
    controls.click()
    expect(visitor.page.locator(".st-key-lesson-en input")).to_have_value(re.compile("^3. "))
    visitor.settle().page.keyboard.press("Escape")
    page_down_to("3&reveal=1", "4", "4&reveal=1", "5")
    controls.click()
    visitor.choose("lesson en", "2. ")
    expect(visitor.page).to_have_url(re.compile("lesson=2&reveal=1&present=1"))
    page_down_to("3&reveal=1")  # with the menu still open
    visitor.press("Leave")
    expect(visitor.page).to_have_url(re.compile("lesson=3&reveal=1$"))


def test_no_quick_press_is_lost_and_a_lesson_is_found_as_it_was_left(visitor):
    frames = []
    visitor.page.on("websocket", lambda ws: ws.on("framereceived", lambda f: frames.append(f)))
    visitor.open("/learn?lesson=1&weight=2&present=1", READY).sees("a tie")
    for key, times, place in (
        ("PageDown", 7, "lesson=4&reveal=1"),
        ("PageUp", 6, "lesson=1&weight=2&reveal=1"),
    ):
        for _ in range(times):
            visitor.page.keyboard.press(key, delay=60)
        expect(visitor.page).to_have_url(re.compile(place))
    # Quick presses race with the expiry of the browser's cache, so nothing may rely on it.
    assert {ForwardMsg.FromString(frame).metadata.cacheable for frame in frames} == {False}


def test_the_link_and_reset_cover_the_drawing_and_an_emptied_box_keeps_its_value(visitor):
    visitor.open("/learn?lesson=4").sees("Epoch 0")
    visitor.press("Whole graph")
    expect(visitor.page).to_have_url(re.compile("scope=graph"))
    assert visitor.open("/learn?lesson=4&scope=graph").inside("viewer.view.scope") == "graph"
    visitor.press("Reset")
    expect(visitor.page).to_have_url(re.compile(r"lesson=4$"))
    assert visitor.settle().inside("viewer.view.scope") == "node"
    box = visitor.open("/learn?lesson=2&attention=gatv2", READY).page.get_by_label("a₁")
    box.click()
    for key in ("ControlOrMeta+a", "Delete", "Enter"):
        visitor.page.keyboard.press(key)
    expect(box).to_have_value("0.5")


def test_a_remote_turns_the_page_after_a_slider_was_moved(visitor):
    slide(visitor.open("/learn?lesson=1&present=1", READY))
    visitor.settle().page.keyboard.press("PageDown")
    expect(visitor.page).to_have_url(re.compile("weight=6&reveal=1"))


def test_a_phone_gets_tables_tooltips_and_no_sideways_scroll(visit, server):
    visitor = visit(server.url, viewport={"width": 390, "height": 800}).open("/learn?lesson=1")
    main, term = visitor.page.get_by_test_id("stMain"), visitor.page.locator(".gatviz-term").first
    assert main.evaluate("main => main.scrollWidth - main.clientWidth") == 0
    term.focus()
    assert "travel along" in term.evaluate("term => getComputedStyle(term, '::after').content")
    visitor.press("Table")
    expect(visitor.page.locator(".gv-numbers td:last-child")).to_have_text(["0.250"] * 4)


def quoted(visitor, link):
    visitor.open(f"/learn?lesson={link}&reveal=1", ".st-key-takeaway")
    return visitor.page.locator(".st-key-prose").inner_text()


def test_quoted_numbers_are_the_models_at_both_ends_of_the_controls(visitor):
    def run_of(setup):
        return fit(gatviz.load_graph(setup.graph, **dict(setup.dials)), setup.recipe)

    def score(*setups):
        return f"{np.mean([run_of(each).test_accuracy for each in setups]):.0%}"

    expected = {"1&weight=1": "4 of 5 are right", "2&node=E": "With 2 senders, each α is 0.5"}
    for merge in ("concat", "mean"):
        expected[f"5&merge={merge}"] = f"together score {score(experiments.two_clues(0, merge))}"
    for seed in experiments.SEEDS[::2]:
        expected[f"4&seed={seed}"] = f"by epoch {run_of(experiments.two_clues(seed)).best_epoch},"
    for crossing, noise in ((0, 0.1), (0.65, 2)):
        gat = score(*(experiments.communities("gat", crossing, noise, seed) for seed in range(3)))
        expected[f"6&crossing={crossing}&noise={noise}"] = f"GAT scores {gat} and"
    for keys in (6, 8):
        expected[f"7&keys={keys}"] = f"It scores {score(experiments.lookup('gat', keys))}, where"
    expected["8&layers=3"] = "depends on 33 of"
    assert {
        link: words for link, words in expected.items() if words not in quoted(visitor, link)
    } == {}
