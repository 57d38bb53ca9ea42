"""Delimited text as a grid: its separator, and which lines are comments."""

import csv
import io
import re
from itertools import chain, islice

import pandas as pd

from gatviz.errors import refusal
from gatviz.limits import check_limit
from gatviz.messages import Note
from gatviz.readers import column_names as names
from gatviz.readers.grids import SAMPLE_LINES, Grid, tidy
from gatviz.readers.raw import as_text
from gatviz.words import some

SEPARATORS = ("\t", ";", "|", ",")  # a comma last, since it may be a decimal mark
# "#tag" is an id. A comment has a space after its mark, or nothing but more marks.
_COMMENT = re.compile(r"^(?:[#%]+ .*|[#%]+|##.*|%%.*|// .*|```\w*)$", re.MULTILINE)
# A line, or several where a quoted cell holds line breaks.
_ROW = re.compile(r'(?:(?:^|[,;\t|])"(?:[^"]++|"")*+"|[^\n])++', re.MULTILINE)
_NUMPY_NUMBER = re.compile(r"-?\d\.\d{18}e[-+]\d\d")
_NETWORKX_DATA = re.compile(r"(?<=[ ,\t])\{(?:'.*)?\}$", re.MULTILINE)


def read_delimited(text: str, name: str) -> Grid:
    check_limit("edges", text.count("\n") - SAMPLE_LINES, name)
    declared = re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE)  # Excel's own first line
    text = text[declared.end() - 1 :] if declared else text
    if not (sample := _sample(text)):
        raise refusal("no_rows", name)
    if escaped := re.search(r'"[^"\n]*\\"[^",;|\t\n]', text) if '\\"' in text else None:
        raise refusal("backslash", name, line=text.count("\n", 0, escaped.start()) + 1)
    text = _plain_values(text, sample[0])
    sample = _sample(text)
    separator = declared[1] if declared else _separator(sample)
    width = max(len(_split(line, separator)) for line in sample)
    grid = Grid(name, pd.DataFrame())
    text = _without_comments(text, separator, width, grid)
    check_limit("features", width, name)
    check_limit("feature values", width * text.count("\n"), name)
    try:
        grid.cells = pd.read_csv(
            io.StringIO(text),
            sep=separator or r"\s+",
            names=range(width + 1),
            index_col=False,
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=separator != "\t",
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw \d+", str(error)):
            raise refusal("long_row", name, line=found[1]) from error
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise refusal("open_quote", name, line=int(found[1]) + 1) from error
        raise
    last = text[text.rfind("\n") + 1 :]
    usual = len(_split(sample[len(sample) // 2 - 1], separator))
    grid.is_cut_short = bool(last.strip()) and len(_split(last, separator)) < usual
    return tidy(grid)


def _sample(text: str) -> list[str]:
    rows = (found[0].replace("\n", " ") for found in _ROW.finditer(text))
    return list(
        islice((row for row in rows if row.strip() and not _COMMENT.match(row)), SAMPLE_LINES)
    )


def _plain_values(text: str, first_row: str) -> str:
    """Undo how numpy.savetxt spells numbers, and how networkx spells an edge's weight."""

    def weight(data: re.Match[str]) -> str:
        return found[1] if (found := re.search(r"'weight': ([^,}]+)", data[0])) else "NA"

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
    if later:
        grid.notes.append(
            Note("skipped_comments", count=len(later), file=grid.name, items=some(later))
        )
    return text


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        line, separator = " ".join(line.split()), " "
    if '"' not in line:  # csv refuses a field of more than 131,072 characters
        return [cell.lstrip(" ") for cell in line.split(separator)]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _separator(sample: list[str]) -> str | None:
    """The one that splits the most lines; None for runs of white space."""
    reach = {
        mark: sum(sum(map(bool, _split(line, mark))) > 1 for line in sample) for mark in SEPARATORS
    }
    best = max(reach, key=lambda mark: reach[mark])
    # Under a header that spaces do not split, spaces are part of the names.
    is_one_column = names.key(sample[0]) in (*names.IDS, *chain(*names.ENDS), "smiles")
    is_headed = is_one_column or bool(names.edge_ends(_split(sample[0], best)))
    return best if is_headed or reach[best] >= 0.4 * len(sample) else None
