"""A user's own texts, cut to fit in a sentence or a label."""

from collections.abc import Iterable
from itertools import islice

from gatviz.messages import Message, listed

LONGEST_ITEM = 60


def quoted(item: object) -> str:
    return Message("{item!r}", item=shorten(str(item), LONGEST_ITEM))


def some(items: Iterable[object], limit: int = 5) -> str:
    """The first few items, quoted, with an ellipsis if there are more."""
    first = list(islice(items, limit + 1))
    parts = [quoted(item) for item in first[:limit]]
    if len(first) > limit:
        parts.append("…")
    return listed(parts)


def shorten(text: str, length: int, tail: int = 0) -> str:
    """A label keeps a `tail`, which tells names apart: "member 25" must not read "member 2"."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"
