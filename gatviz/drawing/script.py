"""The viewer's ES modules as one script, so that it runs from a file, a notebook or the app."""

import re
from functools import cache
from importlib.resources import files

MODULES = (
    "dom", "words", "geometry", "data", "scene", "labels", "traces", "sheet", "figure", "key",
    "picture", "details", "controls", "timeline", "stage", "viewer",
)  # fmt: skip


def asset(name: str) -> str:
    return (files("gatviz.drawing") / name).read_text("utf-8")


@cache
def script() -> str:
    """Defines `Viewer`. Top-level names must be unique across the modules."""
    joined = "\n".join(asset(f"{module}.js") for module in MODULES)
    return re.sub(r"^import [^;]*;$|^export ", "", joined, flags=re.MULTILINE)


@cache
def templates_in_script() -> frozenset[str]:
    """The English that the script passes to `tr`. Each is one string literal."""
    return frozenset(re.findall(r'\btr\(\s*"([^"]+)"', script()))
