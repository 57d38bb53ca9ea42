"""Bytes as text."""

from charset_normalizer import from_bytes

from gatviz.errors import refusal
from gatviz.messages import Note

# What editors and spreadsheets save. With every encoding to choose from, short files are misread.
ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252"]


def decode(data: bytes, name: str, encoding: str | None, notes: list[Note]) -> str:
    """The text, with every kind of line ending as a newline."""
    readings = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else ENCODINGS,
        threshold=10,
        preemptive_behaviour=False,
    )
    match = min(readings, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise refusal(
            "not_text", name, encodings=encoding or "UTF-8, UTF-16, Shift-JIS, Windows-1252"
        )
    if not encoding and not match.encoding.startswith("utf") and not data.isascii():
        notes.append(Note("encoding", file=name, encoding=match.encoding))
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
