"""Delimited text as a grid."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.readers.raw import as_text
from gatviz.readers.tables.grids import ROWS, SAMPLE_LINES, Grid, as_cells
from gatviz.readers.tables.headers import too_many_fields
from gatviz.readers.tables.separators import find_separator, split_line

BATCH_ROWS = 100_000  # held as Python lists at one time
PREAMBLE_CHARACTERS = 100_000  # where comments are counted before the file is split
_END = "\0"  # no text holds a NUL
_EXCEL_SEPARATOR = re.compile(r'"?sep=(?P<mark>.)"?(?=\n)', re.IGNORECASE)
# "#tag" is an id. A comment has a space after its mark, or nothing but more marks.
_COMMENT = re.compile(r"^(?:[#%]+ .*|[#%]+|##.*|%%.*|// .*|```\w*)$", re.MULTILINE)
# A line, or several where a quoted cell holds line breaks.
_ROW = re.compile(r'(?:(?:^|[,;\t|])"(?:[^"]++|"")*+"|[^\n,;\t|]++|[^\n])++', re.MULTILINE)
_BACKSLASH_QUOTE = re.compile(r'"[^"\n]*\\"[^",;|\t\n]')
_QUOTED_OR_SPACES = re.compile(r'(?P<quoted>"[^"]*")|^[ \t]+|[ \t]+$|(?P<gap>[ \t]+)', re.MULTILINE)
_NUMPY_NUMBER = re.compile(r"-?\d\.\d{18}e[-+]\d\d")
_CXSMILES = re.compile(r'^[^\s",;|]+ \|(?:[&^\w]+:|\$|\(|r\b)[^|"\n]*\|(?=[\s,;]|$)', re.MULTILINE)
_NETWORKX_DATA = re.compile(r"(?<=[ ,\t])\{(?:'.*)?\}$", re.MULTILINE)


def read_delimited(text: str, name: str) -> Grid:
    declared = _EXCEL_SEPARATOR.match(text)
    if declared:
        text = text[declared.end() :]
    _check_row_count(text, name)
    sample = _sample(text)
    if not sample:
        raise GatvizError("{file} has no rows of data.", file=name)
    _check_quotes(text, name)
    text = _plain_values(text, sample[0])
    sample = _sample(text)

    separator = declared["mark"] if declared else find_separator(sample, name)
    widths = [len(split_line(line, separator)) for line in sample]
    width = max(widths)
    grid = Grid(name, pd.DataFrame(), is_spaced=separator is None)
    if any(mark in text for mark in "#%/`"):  # much faster than the search for comments
        text = _without_comments(text, separator, width, grid)
    check_limit("features", width, name)
    check_limit("feature values", width * text.count("\n"), name)

    rows = _rows(text, separator, name)
    _check_widths(rows, width, name)
    grid.cells = as_cells(rows)
    unended = text[text.rfind("\n") + 1 :]
    if unended.strip():
        usual_width = widths[len(widths) // 2 - 1]  # of a row that is neither a title nor the last
        grid.is_cut_short = len(split_line(unended, separator)) < usual_width
    return grid


def _check_row_count(text: str, name: str) -> None:
    blank_lines = text.count("\n\n")
    comments = len(_COMMENT.findall(text[:PREAMBLE_CHARACTERS]))
    header = 1
    check_limit("edges", text.count("\n") - blank_lines - comments - header, name)


def _check_quotes(text: str, name: str) -> None:
    if '\\"' not in text:
        return
    if escaped := _BACKSLASH_QUOTE.search(text):
        raise GatvizError(
            'Write a quotation mark as "", as a table needs. {file}, line {line}: it writes a'
            ' quotation mark as \\".',
            file=name,
            line=text.count("\n", 0, escaped.start()) + 1,
        )


def _check_widths(rows: pa.Array, width: int, name: str) -> None:
    """One more field is allowed, since a row may end in its separator."""
    is_too_wide = pc.greater(pc.list_value_length(rows), width + 1)
    first = pc.index(is_too_wide, True).as_py()
    if first >= 0:
        raise too_many_fields(name, first + 1)


def _rows(text: str, separator: str | None, name: str) -> pa.Array:
    """Arrow splits many times faster than csv, but knows nothing of quotes."""
    if '"' in text:
        return _quoted_rows(text, separator, name)
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    if separator:
        return pc.split_pattern(lines, separator)
    return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))


def _quoted_rows(text: str, separator: str | None, name: str) -> pa.Array:
    if separator is None:
        text = _QUOTED_OR_SPACES.sub(_single_space, text)
        separator = " "
    # An unclosed quote swallows the line that is added here, which is how it shows.
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    batches: list[pa.Array] = []
    batch: list[list[str]] = []
    with suppress(csv.Error):  # a field of 131,072 characters: its quote was never closed
        for row in reader:
            if row == [_END]:
                return pa.concat_arrays([*batches, pa.array(batch, ROWS)])
            if row and row[-1].endswith(_END):
                break
            batch.append(row)
            if len(batch) == BATCH_ROWS:
                batches.append(pa.array(batch, ROWS))
                batch = []
    raise GatvizError(
        "{file}, line {line}: a quotation mark is never closed. The file may be cut short.",
        file=name,
        line=len(batches) * BATCH_ROWS + len(batch) + 1,
    )


def _single_space(found: re.Match[str]) -> str:
    """Quoted text stays, a gap between cells becomes one space, and a line's margins go."""
    if found["quoted"]:
        return found["quoted"]
    return " " if found["gap"] else ""


def _sample(text: str) -> list[str]:
    rows = (found[0].replace("\n", " ") for found in _ROW.finditer(text))
    data = (row for row in rows if row.strip() and not _COMMENT.match(row))
    return list(islice(data, SAMPLE_LINES))


def _plain_values(text: str, first_row: str) -> str:
    """Undo how numpy.savetxt spells numbers, and how networkx spells an edge's weight.

    A CXSMILES is put in quotes, since it holds a space, bars and commas.
    """
    if " |" in text:
        text = _CXSMILES.sub(r'"\g<0>"', text)
    if _NUMPY_NUMBER.match(first_row):
        return _NUMPY_NUMBER.sub(lambda found: as_text(float(found[0])), text)
    if _NETWORKX_DATA.search(first_row):
        return _NETWORKX_DATA.sub(_networkx_weight, text)
    return text


def _networkx_weight(attributes: re.Match[str]) -> str:
    weight = re.search(r"'weight': ([^,}]+)", attributes[0])
    return weight[1] if weight else "NA"


def _without_comments(text: str, separator: str | None, width: int, grid: Grid) -> str:
    """The text with its comments blanked. They are kept in the grid."""
    kept = []
    among_rows = []
    position = 0
    quotes = 0
    is_above_table = True
    for found in _COMMENT.finditer(text):
        line = found[0]
        before = text[position : found.start()]
        kept.append(before)
        quotes += before.count('"')
        if before.strip():
            is_above_table = False
        if not is_above_table:
            is_inside_cell = quotes % 2 == 1
            if is_inside_cell or _is_row(line, separator, width):
                position = found.start()
                continue
            among_rows.append(line)
        grid.comments.append(line)
        position = found.end()
    grid.note("skipped_comments", among_rows)
    return "".join(kept) + text[position:]


def _is_row(line: str, separator: str | None, width: int) -> bool:
    """As "% of GDP,7" is. A sentence has a space after its comma."""
    if separator is None or width < 2 or f"{separator} " in line:
        return False
    return len(split_line(line, separator)) == width
