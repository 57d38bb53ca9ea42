"""The course as `gatviz site` writes it, opened from a disk."""

import re
import shutil
import sys

import pytest
from marionette_driver.keys import Keys
from playwright.sync_api import expect

from tests.browser.driver import VIEWER, serving
from tests.browser.learning import COURSE, CUT_OFF, SCREENS, Student, screen
from tests.browser.playing import PLAYGROUND
from tests.browser.test_firefox import Fox, firefox, needs_firefox  # noqa: F401

# For every stop of the lesson's controls: what is cut off, and which quoted figures are not shown.
AT_EVERY_STOP = r"""async ({ course }, cutOff) => {
  const { place } = course;
  const { desk } = course.opened.get(place.lesson);
  let stops = [[]];
  for (const { name, stops: values } of desk.settings) {
    if (name === "edit" || !values.length) continue;
    stops = stops.flatMap((stop) => values.map((value) => [...stop, [name, String(value)]]));
  }
  const figuresIn = (text) => text.match(/[−+]?\d+(\.\d+)?%?/g) ?? [];
  const faults = [];
  let quoted = 0;
  for (const stop of stops) {
    for (const reveal of ["0", "1"]) {
      place.byLesson[place.lesson] = new Map([...stop, ["reveal", reveal], ["guess", "0"]]);
      await course.redraw();
      const found = (0, eval)(cutOff)();
      const parts = "th, td, text, p, button, .gv-co-caption, :is(.gv-co-ticks, .gv-co-cells) span";
      const seen = [...desk.root.querySelectorAll(parts)].filter(
        (part) => part.checkVisibility() && !part.closest(".gv-co-unseen"));
      const shown = figuresIn(seen.map((part) => part.textContent).join(" "));
      const quotes = ":is(.gv-co-answer, .gv-co-takeaway) [data-fact]";
      for (const slot of course.root.querySelectorAll(quotes)) {
        quoted++;
        if (!shown.includes(slot.textContent)) found.push(`not shown: ${slot.textContent}`);
      }
      found.push(...(course.root.innerText.match(/\{\{\w+|NaN|undefined|[+−]0\.00\b/g) ?? []));
      faults.push(...found.map((fault) => `${stop} ${reveal}: ${fault}`));
    }
  }
  return { stops: stops.length, quoted, faults };
}"""
STOPS = {1: 35, 2: 120, 3: 3, 4: 3, 5: 6, 6: 40, 7: 3, 8: 102, 9: 3}


@pytest.fixture
def enter(reader, visit, site):
    def student_at(query, folder=".", **options):
        address = (site / folder / "course.html").as_uri()
        visitor = visit(**options) if options else reader
        return Student(visitor.open(f"{address}?{query}", COURSE))

    return student_at


def has_query(student, query):
    expect(student.page).to_have_url(re.compile(re.escape(f"course.html?{query}") + "$"))


def test_a_remote_carries_the_course_from_the_index_and_back(visit, site):
    visitor = visit().open((site / "index.html").as_uri(), ".site-index")
    student = Student(visitor.press("1. Averaging neighbours", "link"))
    student.is_at("1 question").slide("weight", "End")
    visitor.press("Present")
    student.take_the_course_by_remote()
    for _ in range(16):  # quickly, with no wait for a lesson to be drawn
        student.page.keyboard.press("PageUp")
    has_query(student, "lesson=1&weight=6&reveal=1&present=1")


@needs_firefox
def test_a_remote_carries_the_course_in_firefox(firefox, site):  # noqa: F811
    fox = Fox(firefox)
    firefox.navigate((site / "course.html").as_uri())
    fox.found(f"{COURSE} [data-key=present]").click()
    fox.evaluate("() => addEventListener('error', () => (document.title = 'error'))")
    for name in SCREENS:
        fox.found(screen(name))
        assert fox.evaluate(CUT_OFF) == [], name
        firefox.actions.sequence("key", "remote").send_keys(Keys.PAGE_DOWN).perform()
    assert firefox.get_url().endswith("?lesson=9&reveal=1&present=1")
    assert firefox.title != "error"


@pytest.mark.parametrize("folder", [".", "ja"])
@pytest.mark.parametrize("lesson", STOPS)
def test_at_every_stop_all_fits_and_each_quoted_figure_is_on_screen(enter, lesson, folder):
    student = enter(f"lesson={lesson}&present=1", folder)
    found = student.root.evaluate(AT_EVERY_STOP, CUT_OFF)
    assert found["faults"] == []
    assert found["stops"] == STOPS[lesson]
    assert found["quoted"] >= 2 * STOPS[lesson]


@pytest.mark.parametrize(
    ("link", "giveaway"),
    [
        ("lesson=2", "Equal share"),
        ("lesson=3", "0.29"),
        ("lesson=4", "0.85"),
        ("lesson=5&remove=0", "50%"),
        ("lesson=5", "follows"),
        ("lesson=6", "%"),
        ("lesson=7", "accuracy"),
        ("lesson=7", "order"),
        ("lesson=8", "−0.37"),
        ("lesson=9&remove=acid", "Head 0"),
    ],
)
def test_a_question_does_not_show_its_answer(enter, link, giveaway):
    student = enter(link)
    assert giveaway not in student.root.inner_text()
    student.visitor.press("Reveal")
    expect(student.root).to_contain_text(giveaway, use_inner_text=True)


def test_a_link_keeps_edits_and_the_guess_and_reset_clears_them(enter):
    student = enter("lesson=2&step=normalise&a=0,0,0,0&edges=AC&W=junk&node=<b>")
    alpha = student.page.locator(".gv-co-worked td:last-child")
    expect(alpha).to_have_text(["0.5", "0.5", "1"])
    student.choose("edit", "Edges")
    student.choose("edges", "CE")
    expect(alpha).to_have_text(["0.333", "0.333", "0.333", "1"])
    student.page.get_by_label("It depends on").check()
    student.visitor.press("Reveal").sees("Not quite.")
    query = "lesson=2&step=normalise&a=0,0,0,0&edges=AC,CE&edit=edges&guess=2&reveal=1"
    has_query(student, query)

    someone_else = enter(query, locale="en-GB")  # any option gives another profile
    someone_else.visitor.sees("Not quite.")
    someone_else.visitor.sees("senders is 3, so each α is 0.333")
    student.visitor.press("Reset")
    has_query(student, "lesson=2")
    expect(student.page.get_by_role("radio", checked=True)).to_have_count(0)
    expect(student.page.get_by_label("aᵣ₀")).to_have_value("0.5")


def test_the_link_and_reset_cover_the_drawing(enter):
    student = enter("lesson=4")
    visitor = student.visitor
    visitor.sees("Epoch 0")
    visitor.search("question 3")
    visitor.press("Whole graph").press("▶ Play")
    has_query(
        student,
        "lesson=4&node=question+3&scope=graph&epoch="
        + str(visitor.inside("viewer.context.overview.timeline.epochs.at(-1)")),
    )
    student.page.reload()
    assert visitor.inside("viewer.view.scope") == "graph"
    student.page.locator(".gv-title", has_text="Head 1").click()
    visitor.press("▶ Play").press("Reset")
    student.page.wait_for_timeout(600)  # a timeline that went on playing would write its epoch
    has_query(student, "lesson=4")
    assert visitor.inside("[viewer.view.scope, viewer.view.epoch, viewer.stage.enlarged]") == [
        "node",
        0,
        None,
    ]


def test_a_box_takes_typing_and_says_its_range_in_japanese(enter):
    student = enter("lesson=2&attention=gatv2", "ja")
    box = student.page.get_by_label("a₁")
    student.visitor.type_into(box, "-1.25")
    has_query(student, "lesson=2&attention=gatv2&a2=-0.5,-1.25")
    for typed in ("1e3", ""):
        box.click()
        for key in ("ControlOrMeta+a", "Delete"):
            student.page.keyboard.press(key)
        student.page.keyboard.type(typed)
        student.page.keyboard.press("Enter")
        expect(student.page.get_by_role("alert")).to_have_text(
            "−9 から 9 までの数を入力してください。"
        )
        expect(box).to_have_value("-1.25")


def test_arrows_belong_to_a_control_that_has_the_focus_and_page_down_never(enter):
    student = enter("lesson=1&present=1")
    student.slide("weight", "ArrowRight")
    has_query(student, "lesson=1&weight=1.5&present=1")
    student.page.keyboard.press("PageDown")
    has_query(student, "lesson=1&weight=1.5&reveal=1&present=1")
    student.page.get_by_label("No: the athletes").check()
    student.page.keyboard.press("ArrowRight")
    student.is_at("2 question").page.keyboard.press("ArrowLeft")
    student.visitor.sees("Not quite.")


def test_reveal_stops_a_timeline_on_the_epoch_that_the_answer_quotes(enter):
    student = enter("lesson=4&present=1")
    student.visitor.press("▶ Play").page.keyboard.press("PageDown")
    student.is_at("4 answer").page.wait_for_timeout(600)
    student.visitor.sees("(kept)")
    has_query(student, "lesson=4&reveal=1&present=1")


def test_the_other_language_opens_on_the_same_place(enter):
    student = enter("lesson=6&noise=1&lang=ja")
    expect(student.page).to_have_url(re.compile(r"/ja/course\.html\?lesson=6&noise=1$"))
    student.is_at("6 question").slide("noise", "End")
    has_query(student, "lesson=6&noise=2")
    student.visitor.press("English", "link").sees("6. When attention helps")
    has_query(student, "lesson=6&noise=2")


def test_a_phone_gets_tooltips_and_no_sideways_scroll(enter):
    student = enter("lesson=1", viewport={"width": 390, "height": 800})
    term = student.page.locator(".gatviz-term").first
    term.focus()
    assert "travel along" in term.evaluate("term => getComputedStyle(term, '::after').content")
    for lesson in range(1, 10):
        student.is_at(f"{lesson} question").visitor.press("Reveal")
        student.is_at(f"{lesson} answer")
        assert student.page.evaluate("document.documentElement.scrollWidth") == 390, lesson
        if lesson < 9:
            student.visitor.press("Next")


def test_a_lesson_that_does_not_come_says_so_and_the_next_one_opens(visit, site, tmp_path):
    copy = shutil.copytree(
        site, tmp_path / "copy", ignore=shutil.ignore_patterns("2.js", "s*.html")
    )
    student = Student(visit().open((copy / "course.html").as_uri(), COURSE))
    student.visitor.press("Next").sees("The lesson could not be loaded.")
    student.visitor.press("Next")
    student.is_at("3 question")


def test_a_static_host_serves_it_under_any_path(visit, site):
    host = (sys.executable, "-m", "http.server", "--bind", "127.0.0.1")
    with serving(command=host, cwd=site.parent.parent, ready="/") as server:
        visitor = visit(server.url)
        visitor.page.goto(f"{server.url}/{site.parent.name}/{site.name}/")
        visitor.press("日本語", "link").press("アスピリン", "link").page.locator(VIEWER).wait_for()
        visitor.press("次へ ›", "link").press("実験室", "link").page.locator(PLAYGROUND).wait_for()
        visitor.press("レッスン", "link").sees("1. 近傍を平均する")
