"""Bytes as text."""

import io

import chardet

from gatviz.core.errors import GatvizError
from gatviz.messages.notes import Notes

# What editors and spreadsheets save. With every encoding to choose from, short files are misread.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252")


def decode(data: bytes, name: str, chosen: str | None, notes: Notes) -> str:
    """The text, with every kind of line ending as a newline."""
    found = (
        chosen or chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)["encoding"]
    )
    try:
        text = io.TextIOWrapper(io.BytesIO(data), found).read() if found else "\0"
    except (UnicodeError, LookupError):
        text = "\0"
    if "\0" in text:
        raise GatvizError(
            "Save {file} as UTF-8, or choose its Encoding (`encoding`): it is not text in"
            " {encodings}.",
            file=name,
            encodings=chosen or "UTF-8, UTF-16, Shift-JIS, Windows-1252",
        )
    if not (chosen or str(found).casefold().startswith("utf") or data.isascii()):
        notes.add("encoding", file=name, encoding=found)
    return text.removeprefix("\ufeff")
