"""Run the course's modules in Node, on the results that the pages are given."""

from functools import cache
from pathlib import Path

import gatviz.course
from gatviz.course.results import RESULTS
from tests.playground.in_node import in_node

# Those that load without a page.
MODULES = (
    "notation", "place", "paper", "worked", "lessons/averaging", "lessons/mask_and_softmax",
    "lessons/when_it_helps", "lessons/explanations",
)  # fmt: skip


@cache
def results(lesson):
    return RESULTS[lesson]()


def in_course(body, given=None):
    return in_node(body, given, Path(gatviz.course.__file__).parent, MODULES)
