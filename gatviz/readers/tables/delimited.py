"""Delimited text as a grid: its separator, and which lines are comments."""

import csv
import io
import re
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.readers.columns import names
from gatviz.readers.raw import as_text
from gatviz.readers.tables.grids import ROWS, SAMPLE_LINES, Grid, as_cells

SEPARATORS = ("\t", ";", "|", ",")  # a comma last, since it may be a decimal mark
# "#tag" is an id. A comment has a space after its mark, or nothing but more marks.
_COMMENT = re.compile(r"^(?:[#%]+ .*|[#%]+|##.*|%%.*|// .*|```\w*)$", re.MULTILINE)
# A line, or several where a quoted cell holds line breaks.
_ROW = re.compile(r'(?:(?:^|[,;\t|])"(?:[^"]++|"")*+"|[^\n,;\t|]++|[^\n])++', re.MULTILINE)
BATCH, _END = 100_000, "\0"  # no text holds a NUL
_NUMPY_NUMBER = re.compile(r"-?\d\.\d{18}e[-+]\d\d")
_CXSMILES = re.compile(r'^[^\s",;|]+ \|(?:[&^\w]+:|\$|\(|r\b)[^|"\n]*\|(?=[\s,;]|$)', re.MULTILINE)
_NETWORKX_DATA = re.compile(r"(?<=[ ,\t])\{(?:'.*)?\}$", re.MULTILINE)


def read_delimited(text: str, name: str) -> Grid:
    declared = re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE)  # Excel's own first line
    text = text[declared.end() - 1 :] if declared else text
    others = 1 + text.count("\n\n") + len(_COMMENT.findall(text[:100_000]))  # 1 for a header
    check_limit("edges", text.count("\n") - others, name)
    if not (sample := _sample(text)):
        raise GatvizError("{file} has no rows of data.", file=name)
    if escaped := re.search(r'"[^"\n]*\\"[^",;|\t\n]', text) if '\\"' in text else None:
        raise GatvizError(
            'Write a quotation mark as "", as a table needs. {file}, line {line}: it writes a'
            ' quotation mark as \\".',
            file=name,
            line=text.count("\n", 0, escaped.start()) + 1,
        )
    sample = _sample(text := _plain_values(text, sample[0]))
    separator = declared[1] if declared else _separator(sample, name)
    widths = [len(_split(line, separator)) for line in sample]
    grid = Grid(name, pd.DataFrame(), is_spaced=separator is None)
    if any(mark in text for mark in "#%/`"):
        text = _without_comments(text, separator, max(widths), grid)
    check_limit("features", max(widths), name)
    check_limit("feature values", max(widths) * text.count("\n"), name)
    rows = _rows(text, separator, name)
    if (
        line := pc.index(pc.greater(pc.list_value_length(rows), max(widths) + 1), True).as_py()
    ) >= 0:
        raise GatvizError(
            "Put quotes around text that holds the separator. {file}, line {line}: it has more"
            " fields than the header or the lines above.",
            file=name,
            line=line + 1,
        )
    last, usual = text[text.rfind("\n") + 1 :], widths[len(widths) // 2 - 1]
    grid.is_cut_short = bool(last.strip()) and len(_split(last, separator)) < usual
    grid.cells = as_cells(rows)
    return grid


def _rows(text: str, separator: str | None, name: str) -> Any:
    """Arrow splits many times faster than csv, but knows nothing of quotes."""
    if '"' not in text:
        lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
        if separator:
            return pc.split_pattern(lines, separator)
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    if not separator:
        text = re.sub(
            r'("[^"]*")|^[ \t]+|[ \t]+$|([ \t])+',
            lambda m: m[1] or " " * bool(m[2]),
            text,
            flags=re.M,
        )
    reader = csv.reader(
        io.StringIO(f"{text}\n{_END}"), delimiter=separator or " ", skipinitialspace=True
    )
    batches, batch = list[Any](), list[list[str]]()
    with suppress(csv.Error):  # a field of 131,072 characters: its quote was never closed
        for row in reader:
            if row == [_END]:
                return pa.concat_arrays([*batches, pa.array(batch, ROWS)])
            batch += [row] * (not row or not row[-1].endswith(_END))
            if len(batch) == BATCH:
                batches, batch = [*batches, pa.array(batch, ROWS)], []
    raise GatvizError(
        "{file}, line {line}: a quotation mark is never closed. The file may be cut short.",
        file=name,
        line=len(batches) * BATCH + len(batch) + 1,
    )


def _sample(text: str) -> list[str]:
    rows = (found[0].replace("\n", " ") for found in _ROW.finditer(text))
    data = (row for row in rows if row.strip() and not _COMMENT.match(row))
    return list(islice(data, SAMPLE_LINES))


def _plain_values(text: str, first_row: str) -> str:
    """Undo how numpy.savetxt spells numbers, and how networkx spells an edge's weight.

    A CXSMILES is put in quotes, since it holds a space, bars and commas.
    """

    def weight(data: re.Match[str]) -> str:
        return found[1] if (found := re.search(r"'weight': ([^,}]+)", data[0])) else "NA"

    if " |" in text:
        text = _CXSMILES.sub(r'"\g<0>"', text)
    if _NUMPY_NUMBER.match(first_row):
        return _NUMPY_NUMBER.sub(lambda found: as_text(float(found[0])), text)
    return _NETWORKX_DATA.sub(weight, text) if _NETWORKX_DATA.search(first_row) else text


def _without_comments(text: str, separator: str | None, width: int, grid: Grid) -> str:
    """Below the first row, "% of GDP,7" is a row, and a line inside quotes is part of a cell."""
    position, quotes, is_leading, later = 0, 0, True, []

    def blank(found: re.Match[str]) -> str:
        nonlocal position, quotes, is_leading
        line, between = found[0], text[position : found.start()]
        quotes, is_leading = quotes + between.count('"'), is_leading and not between.strip()
        is_row = separator and f"{separator} " not in line and len(_split(line, separator)) == width
        if not is_leading and (quotes % 2 or (is_row and width > 1)):
            position = found.start()
            return line
        position = found.end()
        grid.comments.append(line)
        later.extend([] if is_leading else [line])
        return ""

    text = _COMMENT.sub(blank, text)
    grid.note("skipped_comments", later)
    return text


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        line, separator = " ".join(line.split()), " "
    if '"' not in line:  # csv refuses a field of more than 131,072 characters
        return [cell.lstrip(" ") for cell in line.split(separator)]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _separator(sample: list[str], name: str) -> str | None:
    """The one that splits the most lines; None for runs of white space."""
    rows = {mark: [_split(line[:10_000], mark) for line in sample] for mark in SEPARATORS}
    reach = {mark: sum(sum(map(bool, row)) > 1 for row in rows[mark]) for mark in SEPARATORS}
    best = max(reach, key=lambda mark: reach[mark])
    # Under a header that spaces do not split, spaces are part of the names.
    is_one_column = names.key(sample[0]) in (*names.IDS, *chain(*names.ENDS), "smiles")
    is_headed = is_one_column or bool(names.edge_ends(_split(sample[0], best)))
    if is_headed or not reach[best]:
        return best if is_headed else None
    # A mark that only some lines have, where spaces split them all alike, is part of a name.
    spaced = {len(re.sub(r"\s*+[,;|]\s*", ",", line).split()) for line in sample}
    is_edgelist = name.casefold().endswith(".edgelist")  # any other may have titles at its top
    marked = [len(row) > 1 for row in rows[best]]
    if (
        len(spaced) == 1
        and spaced != {1}
        and not all(marked[0 if is_edgelist else marked.index(True) :])
    ):
        return None
    if is_edgelist and best != "\t" and spaced != {1}:
        raise GatvizError(
            "Rename {file} to end in .csv if {mark!r} separates its columns, or else put quotes"
            " around its names: spaces could separate them too.",
            file=name,
            mark=best,
        )
    return best if reach[best] >= 0.4 * len(sample) else None
