"""The viewer's ES modules as one script, so that it runs from a file, a notebook or the app."""

import re
from functools import cache
from importlib.resources import files

# Each comes after those whose values it needs while loading.
MODULES = (
    "util", "dom", "words", "constants", "plotly", "data",
    # The twins of the Python modules with these names.
    "theme", "geometry", "scene", "typesetting", "arcs", "arrows", "cutout", "labels",
    "captions", "marks",
    # What a view shows and says.
    "view", "panels", "notes", "sentences", "hits", "sheet", "grid",
    # The page.
    "painting", "rings", "gestures", "figure", "key", "picture", "tables", "details",
    "widgets", "controls", "timeline", "stage", "viewer",
)  # fmt: skip
IMPORTS_AND_EXPORTS = re.compile(r"^import [^;]*;$|^export ", re.MULTILINE)


def asset(name: str) -> str:
    return (files("gatviz.drawing") / name).read_text("utf-8")


@cache
def script() -> str:
    """Defines `Viewer`. Top-level names must be unique across the modules."""
    joined = "\n".join(asset(f"{module}.js") for module in MODULES)
    return IMPORTS_AND_EXPORTS.sub("", joined)


def templates_in(source: str) -> frozenset[str]:
    """The English that a script passes to `tr`. Each is one string literal."""
    return frozenset(re.findall(r'\btr\(\s*"([^"]+)"', source))


@cache
def templates_in_script() -> frozenset[str]:
    return templates_in(script())
