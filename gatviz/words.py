"""Small helpers for computed sentences."""

from collections.abc import Iterable
from itertools import islice

DOUBT = "Check this: "  # starts a note about something that only the user can settle
# Two notes on a graph that an imported model's results depend on.
MADE_SPLIT = "Made a seeded, stratified split: 50% training, 20% validation, 30% test."
BOTH_WAYS = "The file does not say whether edges have a direction, so each is used both ways."


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`count(2, "edge")` is "2 edges"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Iterable[object], limit: int = 5) -> str:
    """The first few items, quoted, with an ellipsis if there are more."""
    first = [f"'{shorten(str(item), 60)}'" for item in islice(items, limit + 1)]
    return ", ".join(first[:limit]) + (", …" if len(first) > limit else "")


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"
