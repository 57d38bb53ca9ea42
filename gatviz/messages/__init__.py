"""What gatviz tells the user, in the user's language.

The English stands in the code or, where it needs an id, in `en.toml`. Each other language is one
gettext catalogue. `{name}` is an argument, and `{count:edge|edges}` a number with its noun.
"""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, reduce
from importlib.resources import files
from typing import Any, Self

from gatviz.messages.quoting import some

LANGUAGES = {"en": "English", "ja": "日本語"}
# The app sets it for each visitor. The library and the command line leave it alone.
language = ContextVar("language", default="en")
TABLES = tomllib.loads((files(__name__) / "en.toml").read_text("utf-8"))
# Narrower than str.format, since a run file can bring a template of its own.
PLACEHOLDER = re.compile(r"\{(\w+)(!r)?(?::(?:([^{}|]+)\|([^{}]+)|(\+?,?(?:\.\d)?[%fg]?)))?\}")


@cache
def translations(code: str) -> dict[str, str]:
    if code == "en":
        return {}
    from babel.messages.pofile import read_po

    with (files(__name__) / f"{code}.po").open("rb") as file:
        return {str(each.id): str(each.string) for each in read_po(file) if each.id and each.string}


@contextmanager
def speaking(code: str) -> Iterator[None]:
    token = language.set(code)
    try:
        yield
    finally:
        language.reset(token)


def fill(template: str, arguments: dict[str, Any]) -> str:
    def argument(found: re.Match[str]) -> str:
        value = arguments[found[1]]
        if found[3]:
            return f"{value:,} {found[3 if value == 1 else 4]}"
        return repr(value) if found[2] else format(value, found[5] or "")

    return PLACEHOLDER.sub(argument, template)


def tr(template: str, /, **arguments: Any) -> str:
    """The text in the current language."""
    text = translations(language.get()).get(template, template)
    return fill(text, arguments) if arguments else text


def catalogue(section: str) -> dict[str, str]:
    """One of the tables of `en.toml`, in the current language."""
    return {key: tr(text) for key, text in TABLES.get(section, {}).items()}


def labels(section: str) -> dict[str, tuple[str, str]]:
    """Each control's label and help."""
    return {key: text.partition(" | ")[::2] for key, text in catalogue(section).items()}


def say(key: str, /, **arguments: Any) -> str:
    """The words of a drawing, which the viewer's script shares."""
    return tr(TABLES["drawing"][key], **arguments)


def built_in_name(name: str) -> str:
    """A name that gatviz gave to a node, a class or a graph."""
    if (exact := tr(name)) != name or " " not in name:
        return exact
    for template in TABLES["names"]["patterns"]:
        if found := _pattern(template).fullmatch(name):
            return tr(template, **found.groupdict())
    return name


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(template)))


class Message(str):
    """Words that are kept before their reader is known: English, until `str` translates them."""

    template: str
    arguments: dict[str, Any]

    def __new__(cls, template: str, /, **arguments: Any) -> Self:
        with speaking("en"):
            message = super().__new__(cls, tr(template, **arguments))
        message.template, message.arguments = template, arguments
        return message

    def __str__(self) -> str:
        return tr(self.template, **self.arguments)

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.arguments


def listed(parts: Iterable[str]) -> str:
    def both(first: str, second: str) -> str:
        return Message("{first}, {second}", first=first, second=second)

    return reduce(both, list(parts) or [""])


def sentence(words: str) -> str:
    text = tr("{words}.", words=words)
    return text[:1].upper() + text[1:]


def to_json(value: Any) -> Any:
    """Messages keep their parts, so that they can be read later in any language."""
    if isinstance(value, Message):
        return {"template": value.template, "arguments": to_json(value.arguments)}
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    return value.item() if hasattr(value, "item") else value


def from_json(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value.keys() == {"template", "arguments"}:
        return Message(value["template"], **from_json(value["arguments"]))
    return {key: from_json(each) for key, each in value.items()}


class Note(Message):
    """Something that gatviz decided or found, with an id to test."""

    id: str

    def __new__(cls, id: str, /, **arguments: Any) -> Self:
        template = TABLES["doubts"].get(id) or TABLES["notes"][id]
        note = super().__new__(cls, template, **arguments)
        note.id = id
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.id,), self.arguments

    @property
    def is_doubt(self) -> bool:
        """Whether only the user can settle it."""
        return self.id in TABLES["doubts"]


class Notes(list[Note]):
    def add(self, id: str, items: Collection[Any] | None = None, /, **arguments: Any) -> None:
        """With `items`, it counts and lists them, or says nothing if there are none."""
        if items is None:
            self.append(Note(id, **arguments))
        elif len(items):
            self.append(Note(id, **{"count": len(items), "items": some(items)} | arguments))
