"""What separates the cells of a line. None stands for runs of white space."""

import csv
import re
from itertools import chain

from gatviz.core.errors import GatvizError
from gatviz.readers.columns import names
from gatviz.readers.tables.grids import count_filled

SEPARATORS = ("\t", ";", "|", ",")  # a comma last, since it may be a decimal mark
MIN_SPLIT_SHARE = 0.4  # of the lines, for a mark to be the separator
SAMPLE_CHARACTERS = 10_000  # of each line


def split_line(line: str, separator: str | None) -> list[str]:
    if separator is None:
        line = " ".join(line.split())
        separator = " "
    if '"' not in line:  # csv refuses a field of more than 131,072 characters
        return [cell.lstrip(" ") for cell in line.split(separator)]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def find_separator(lines: list[str], name: str) -> str | None:
    """The mark that splits the most lines, unless spaces do it better."""
    rows_by_mark = {
        mark: [split_line(line[:SAMPLE_CHARACTERS], mark) for line in lines] for mark in SEPARATORS
    }
    lines_split = {
        mark: sum(count_filled(row) > 1 for row in rows) for mark, rows in rows_by_mark.items()
    }
    best = max(SEPARATORS, key=lambda mark: lines_split[mark])
    if _is_header(lines[0], best):
        return best  # any spaces are part of the names
    if not lines_split[best]:
        return None

    widths_by_spaces = {_width_by_spaces(line) for line in lines}
    spaces_split_some = widths_by_spaces != {1}
    spaces_split_alike = spaces_split_some and len(widths_by_spaces) == 1
    is_edgelist = name.casefold().endswith(".edgelist")
    has_mark = [len(row) > 1 for row in rows_by_mark[best]]
    if not is_edgelist:  # any other file may have titles at its top
        has_mark = has_mark[has_mark.index(True) :]
    if spaces_split_alike and not all(has_mark):
        return None  # the mark is part of some names
    if is_edgelist and best != "\t" and spaces_split_some:
        raise GatvizError(
            "Rename {file} to end in .csv if {mark!r} separates its columns, or else put quotes"
            " around its names: spaces could separate them too.",
            file=name,
            mark=best,
        )
    return best if lines_split[best] >= MIN_SPLIT_SHARE * len(lines) else None


def _is_header(line: str, separator: str) -> bool:
    is_one_title = names.key(line) in (*names.IDS, *chain(*names.ENDS), "smiles")
    return is_one_title or names.edge_ends(split_line(line, separator)) is not None


def _width_by_spaces(line: str) -> int:
    """The space in "a, b" belongs to the comma, and splits nothing."""
    return len(re.sub(r"\s*+[,;|]\s*", ",", line).split())
