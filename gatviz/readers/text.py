"""Bytes as text."""

import io

import chardet

from gatviz.core.errors import GatvizError
from gatviz.messages.notes import Notes

# What editors and spreadsheets save. With every encoding to choose from, short files are misread.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252")


def decode(data: bytes, name: str, chosen: str | None, notes: Notes) -> str:
    """The text, with every kind of line ending as a newline."""
    encoding = chosen
    if not encoding:
        guess = chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)
        encoding = guess["encoding"]
    if not encoding:
        raise _not_text(name, chosen)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except (UnicodeError, LookupError):
        raise _not_text(name, chosen) from None
    if "\0" in text:
        raise _not_text(name, chosen)
    is_certain = encoding.casefold().startswith("utf") or data.isascii()
    if not chosen and not is_certain:
        notes.add("encoding", file=name, encoding=encoding)
    return text.removeprefix("\ufeff")


def _not_text(name: str, chosen: str | None) -> GatvizError:
    return GatvizError(
        "Save {file} as UTF-8, or choose its Encoding (`encoding`): it is not text in {encodings}.",
        file=name,
        encodings=chosen or "UTF-8, UTF-16, Shift-JIS, Windows-1252",
    )
