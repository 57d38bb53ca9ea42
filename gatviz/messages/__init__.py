"""What gatviz tells the user, by id. Each language's words are in the TOML file of its name.

`{name}` is an argument. `{count:edge|edges}` is a number with its noun, as in "1 edge".
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Self

LANGUAGES = {"en": "English", "ja": "日本語"}


@cache
def catalogue(section: str, language: str = "en") -> dict[str, str]:
    """What a language lacks is given in English."""
    own = tomllib.loads((files(__name__) / f"{language}.toml").read_text("utf-8"))
    return ({} if language == "en" else catalogue(section)) | own.get(section, {})


def labels(section: str) -> dict[str, tuple[str, str]]:
    """Each control's label and help."""
    return {key: text.partition(" | ")[::2] for key, text in catalogue(section).items()}


def fill(template: str, arguments: dict[str, Any]) -> str:
    def argument(found: re.Match[str]) -> str:
        value = arguments[found[1]]
        return f"{value:,} {found[2 if value == 1 else 3]}" if found[2] else str(value)

    return re.sub(r"\{(\w+)(?::(.+?)\|(.+?))?\}", argument, template)


def say(key: str, /, **arguments: Any) -> str:
    """The words of a drawing, which the viewer's script shares."""
    return fill(catalogue("drawing")[key], arguments)


class Note(str):
    """Something that gatviz decided or found. It is its English text, with an id to test."""

    id: str
    arguments: dict[str, Any]

    def __new__(cls, id: str, /, **arguments: Any) -> Self:
        note = super().__new__(cls, fill((catalogue("notes") | catalogue("doubts"))[id], arguments))
        note.id, note.arguments = id, arguments
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.id,), self.arguments

    @property
    def is_doubt(self) -> bool:
        """Whether only the user can settle it."""
        return self.id in catalogue("doubts")
