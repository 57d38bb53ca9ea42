"""The playground's ES modules as one script, with the viewer's, and what it must be given."""

from functools import cache
from importlib.resources import files

from gatviz.drawing import script as viewer
from gatviz.drawing.drawing_data import CONSTANTS
from gatviz.messages import tr

# Each comes after those whose values it needs while loading.
MODULES = (
    # The model, which needs no page.
    "setup", "forward", "training", "challenges", "link",
    # What is drawn and said.
    "looks", "calculation", "surface", "network", "plane", "readings",
    # The page.
    "controls", "fields", "playground",
)  # fmt: skip


def asset(name: str) -> str:
    return (files("gatviz.playground") / name).read_text("utf-8")


@cache
def _own_script() -> str:
    joined = "\n".join(asset(f"{module}.js") for module in MODULES)
    return viewer.IMPORTS_AND_EXPORTS.sub("", joined)


def script() -> str:
    """Defines `Playground`. Its modules have their own scope, apart from the viewer's names."""
    scoped = f"const Playground = (() => {{\n{_own_script()}\nreturn Playground;\n}})();"
    return f"{viewer.script()}\n{scoped}"


@cache
def templates_in_playground() -> frozenset[str]:
    return viewer.templates_in(_own_script())


def supplies() -> dict[str, object]:
    """`Supplies` in playground.js, in the current language."""
    words = {template: tr(template) for template in sorted(templates_in_playground())}
    return {"constants": CONSTANTS, "words": words}
