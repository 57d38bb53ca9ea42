"""The course inside the app. test_course.py has all that does not depend on its host."""

import re

from playwright.sync_api import expect

from tests.browser.driver import VIEWER, serving
from tests.browser.learning import COURSE, Student

COVERS_THE_HEADER = """[200, 1150].every(
  (x) => document.elementFromPoint(x, 25).closest(".gv-course"))"""


def test_a_remote_carries_the_whole_course_and_nothing_reruns(visitor):
    student = Student(visitor.open("/learn", COURSE))
    sent = visitor.messages_sent
    visitor.press("Present")
    assert visitor.page.evaluate(COVERS_THE_HEADER)
    student.slide("weight", "End")
    student.take_the_course_by_remote()
    student.choose("remove", "the acid")
    expect(visitor.page).to_have_url(
        re.compile(r"/learn\?lesson=9&remove=acid&reveal=1&present=1$")
    )
    visitor.press("Leave")
    assert not visitor.page.evaluate(COVERS_THE_HEADER)
    assert visitor.messages_sent == sent


def test_a_remote_carries_it_in_japanese_and_in_the_dark(visit, server):
    visitor = visit(server.url, color_scheme="dark").open("/learn?lang=ja&present=1", COURSE)
    Student(visitor).take_the_course_by_remote()
    expect(visitor.page).to_have_url(re.compile(r"lesson=9&reveal=1&present=1&lang=ja$"))


def test_the_place_outlasts_the_language_switch_another_page_and_a_reload(visitor):
    student = Student(visitor.open("/learn?lesson=7&keys=8&guess=1", COURSE))
    for name, title, ending in [("日本語", "静的", "&lang=ja"), ("English", "Static", "")] * 2:
        visitor.press(name, "radio").settle().sees(f"7. {title}")
        expect(visitor.page).to_have_url(re.compile(rf"\?lesson=7&keys=8&guess=1{ending}$"))

    visitor.press("Explore", "link").page.locator(f"{VIEWER}:not(.gv-course *)").wait_for()
    visitor.settle().page.keyboard.press("PageDown")
    assert "lesson" not in visitor.page.url
    visitor.press("Learn", "link")
    student.is_at("7 question")
    expect(visitor.page).to_have_url(re.compile(r"/learn\?lesson=7&keys=8&guess=1$"))
    visitor.press("Next")
    student.is_at("8 question").page.reload()
    student.is_at("8 question")


def test_an_edit_shows_on_a_reload_and_its_mistake_is_named(visit, tmp_path):
    (tmp_path / "en").mkdir()
    lesson = tmp_path / "en" / "1.md"
    lesson.write_text("# My <b>own</b>\n## idea\nNow **{{now}}** are right.")
    prefix = "/user/me"
    with serving(
        GATVIZ_LESSONS=str(tmp_path), STREAMLIT_SERVER_BASE_URL_PATH=prefix, prefix=prefix
    ) as server:
        visitor = visit(server.url).open(f"{prefix}/learn", COURSE)
        visitor.sees("1. My <b>own</b>")
        visitor.sees("Now 4 are right.")
        lesson.write_text("# Mine\n## idea\n{{later}}")
        visitor.page.reload()
        visitor.sees("en/1.md: {{later}} is no number")


def test_only_the_lessons_results_are_served(server):
    assert server.get("/gatviz/lessons/ja/1.js").status == 200
    assert server.get("/gatviz/lessons/en/10.js").status == 404
    assert server.get("/gatviz/lessons/fr/1.js").status == 404
