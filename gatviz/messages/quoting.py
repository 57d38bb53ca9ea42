"""Small helpers for computed sentences."""

from collections.abc import Iterable
from itertools import islice


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`count(2, "edge")` is "2 edges"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Iterable[object], limit: int = 5) -> str:
    """The first few items, quoted, with an ellipsis if there are more."""
    first = [f"'{shorten(str(item), 60)}'" for item in islice(items, limit + 1)]
    return ", ".join(first[:limit]) + (", …" if len(first) > limit else "")


def shorten(text: str, length: int, tail: int = 0) -> str:
    """A label keeps a `tail`, which tells names apart: "member 25" must not read "member 2"."""
    text = " ".join(text.split())
    return (
        text if len(text) <= length else f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"
    )
