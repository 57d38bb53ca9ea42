"""Messages that stay with a graph or a run. Each has an id, which files store and code can test."""

import tomllib
from collections.abc import Collection
from importlib.resources import files
from typing import Any, Self

from gatviz.messages import Message
from gatviz.messages.quoting import some

_TABLES = tomllib.loads((files("gatviz.messages") / "notes.toml").read_text("utf-8"))
DOUBTS: dict[str, str] = _TABLES["doubts"]
NOTES: dict[str, str] = _TABLES["notes"] | DOUBTS


class Note(Message):
    """Something that gatviz decided or found. `notes.toml` has the words for each id."""

    id: str

    def __new__(cls, id: str, /, **arguments: Any) -> Self:
        note = super().__new__(cls, NOTES[id], **arguments)
        note.id = id
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.id,), self.arguments

    @property
    def is_doubt(self) -> bool:
        """Whether only the user can settle it."""
        return self.id in DOUBTS


class Notes(list[Note]):
    def add(self, id: str, items: Collection[Any] | None = None, /, **arguments: Any) -> None:
        """With `items`, it counts and lists them, or says nothing if there are none."""
        if items is None:
            self.append(Note(id, **arguments))
        elif len(items):
            about_items = {"count": len(items), "items": some(items)}
            self.append(Note(id, **about_items | arguments))
