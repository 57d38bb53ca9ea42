"""The course's ES modules as one script, with the viewer's, and what it must be given."""

from functools import cache
from importlib.resources import files

from gatviz.course.prose import prose_of
from gatviz.drawing import script as viewer
from gatviz.drawing.drawing_data import CONSTANTS
from gatviz.lessons.text import TERM_STYLE
from gatviz.messages import language, tr
from gatviz.playground import script as playground

LESSONS = range(1, 10)
FROM_PLAYGROUND = ("forward", "surface")
# Each comes after those whose values it needs while loading.
MODULES = (
    # What the lessons are made of.
    "notation", "place", "desk", "settings", "charts", "networks", "drawing", "paper", "worked",
    # The lessons, in order.
    "lessons/averaging", "lessons/one_coefficient", "lessons/mask_and_softmax",
    "lessons/two_clues", "lessons/when_it_helps", "lessons/static_and_dynamic",
    "lessons/explanations", "lessons/which_atoms",
    # The page.
    "question", "course",
)  # fmt: skip


def asset(name: str) -> str:
    return (files("gatviz.course") / name).read_text("utf-8")


@cache
def _own_script() -> str:
    modules = [playground.asset(f"{module}.js") for module in FROM_PLAYGROUND]
    modules += [asset(f"{module}.js") for module in MODULES]
    return viewer.IMPORTS_AND_EXPORTS.sub("", "\n".join(modules))


def script() -> str:
    """Defines `Course`. Top-level names must be unique across its modules and the viewer's."""
    return f"{viewer.script()}\n{_own_script()}"


def style() -> str:
    return viewer.asset("viewer.css") + asset("course.css") + TERM_STYLE


@cache
def templates_in_course() -> frozenset[str]:
    return viewer.templates_in(_own_script())


def supplies(results: str, language_in_link: str = "") -> dict[str, object]:
    """`Supplies` in course.js, in the current language."""
    code = language.get()
    return {
        "constants": CONSTANTS,
        "words": {template: tr(template) for template in sorted(templates_in_course())},
        "lessons": [prose_of(str(lesson), code) for lesson in LESSONS],
        "calculation": prose_of("calculation", code),
        "results": results,
        "languageInLink": language_in_link,
    }
