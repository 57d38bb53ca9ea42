"""What gatviz tells the user, in the user's language.

There is one way to word something: write the English where it is used, as a template. `tr` gives
it in the reader's language at once. `Message` keeps it until there is a reader. Each other language
is one gettext catalogue. In a template:

    {name}               is an argument
    {name!r}             is an argument in quotation marks
    {count:edge|edges}   is a number with its noun
    Target (`label`)     is a control, with the keyword that a program uses in its place
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import Any, Self

LANGUAGES = {"en": "English", "ja": "日本語"}
# The app sets these for each visitor. The library and the command line leave them alone.
language = ContextVar("language", default="en")
on_screen = ContextVar("on_screen", default=False)

# Narrower than str.format, since a run file can bring a template of its own.
PLACEHOLDER = re.compile(
    r"""\{
        (?P<name>\w+)
        (?P<quoted>!r)?
        (?: :(?: (?P<one>[^{}|]+)\|(?P<many>[^{}]+) | (?P<format>\+?,?(?:\.\d)?[%fg]?) ) )?
    \}""",
    re.VERBOSE,
)
KEYWORD_HINT = re.compile(r" ?[(（]`\w+`[)）]")


@cache
def translations(code: str) -> dict[str, str]:
    """Each English template's translation."""
    if code == "en":
        return {}
    from babel.messages.pofile import read_po

    with (files(__name__) / f"{code}.po").open("rb") as file:
        return {str(each.id): str(each.string) for each in read_po(file) if each.id and each.string}


@contextmanager
def speaking(code: str, to_screen: bool = False) -> Iterator[None]:
    """Word things for a reader of this language, who is either in the app or in a program."""
    language_before = language.set(code)
    screen_before = on_screen.set(to_screen)
    try:
        yield
    finally:
        language.reset(language_before)
        on_screen.reset(screen_before)


def tr(template: str, /, **arguments: Any) -> str:
    """The template in the reader's language, with its arguments filled in."""
    text = translations(language.get()).get(template, template)
    if on_screen.get():
        text = KEYWORD_HINT.sub("", text)
    if not arguments:
        return text
    return PLACEHOLDER.sub(lambda found: _filled(found, arguments[found["name"]]), text)


def _filled(placeholder: re.Match[str], value: Any) -> str:
    if placeholder["one"]:
        noun = placeholder["one"] if value == 1 else placeholder["many"]
        return f"{value:,} {noun}"
    if not placeholder["quoted"]:
        return format(value, placeholder["format"] or "")
    if on_screen.get() and isinstance(value, str):
        return tr("“{text}”", text=value)
    return repr(value)


class Message(str):
    """Words that are kept before their reader is known: English, until `str` translates them."""

    template: str
    arguments: dict[str, Any]

    def __new__(cls, template: str, /, **arguments: Any) -> Self:
        with speaking("en"):
            message = super().__new__(cls, tr(template, **arguments))
        message.template = template
        message.arguments = arguments
        return message

    def __str__(self) -> str:
        return tr(self.template, **self.arguments)

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.arguments


def listed(parts: Iterable[str]) -> str:
    """The parts with the language's comma between them."""
    joined, *rest = list(parts) or [""]
    for part in rest:
        joined = Message("{first}, {second}", first=joined, second=part)
    return joined


def sentence(words: str) -> str:
    """The words with a capital letter and the language's full stop."""
    text = tr("{words}.", words=words)
    return text[:1].upper() + text[1:]
