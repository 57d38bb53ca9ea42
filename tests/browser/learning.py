"""Work the course. The benchmarks use this too."""

from playwright.sync_api import expect

COURSE = ".gv-course[data-ready]"
SCREENS = [f"{lesson} {part}" for lesson in range(1, 10) for part in ("question", "answer")]
# Whatever would have to be scrolled to, or is outside the window.
CUT_OFF = """() => {
  const course = document.querySelector(".gv-course");
  const boxes = course.querySelectorAll(
    ".gv-co-prose, .gv-co-workings, .gv-co-table, .gv-co-code, math[display=block]");
  const seen = [...boxes].filter((box) => !box.closest(".gv-co-unseen"));
  const scrolls = (box) =>
    box.scrollWidth > box.clientWidth + 1 ||
    (box.tagName !== "math" && box.scrollHeight > box.clientHeight + 1);
  const isOutside = (text) => {
    const room = text.closest(".gv-co-chart").getBoundingClientRect();
    const { left, right, top, bottom } = text.getBoundingClientRect();
    const isBeside = left < room.left - 1 || right > room.right + 1;
    return right > left && (isBeside || top < room.top - 3 || bottom > room.bottom + 3);
  };
  const found = [course, ...seen].filter(scrolls);
  const texts = course.querySelectorAll(".gv-co-plot text, .gv-co-cells span");
  found.push(...[...texts].filter(isOutside));
  return found.map((each) => `${each.getAttribute("class")}: ${each.textContent.slice(0, 30)}`);
}"""


def screen(name):
    return f".gv-course[data-ready='{name}']"


class Student:
    def __init__(self, visitor):
        self.visitor = visitor
        self.page = visitor.page
        self.root = self.page.locator(".gv-course")

    def is_at(self, name):
        expect(self.root).to_have_attribute("data-ready", name)
        return self

    def control(self, setting):
        return self.page.locator(f"[data-setting='{setting}']")

    def choose(self, setting, words):
        self.control(setting).get_by_role("button", name=words, exact=True).click()

    def slide(self, setting, key):
        self.control(setting).get_by_role("slider").press(key)

    def take_the_course_by_remote(self):
        for name in SCREENS:
            self.is_at(name)
            assert self.page.evaluate(CUT_OFF) == [], name
            self.page.keyboard.press("PageDown")
