"""Tables as grids of text, from spreadsheets too, with their titles and headers."""

import io
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from statistics import multimode
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gatviz.core.archive import open_zip
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Notes
from gatviz.readers.columns import names
from gatviz.readers.raw import as_text

SAMPLE_LINES, MAX_TITLE_ROWS = 200, 30
ROWS = pa.large_list(pa.large_string())
_NUMBER_OR_DATE = r"[-+]?[\d.,]+(e[-+]?\d+)?|\d+[-/:]\d[-+/:.\d TZ]*|"
_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?r=["\']([A-Z]+)(\d+)["\'][^>]*(?<!/)>')


@dataclass
class Grid:
    """Stripped text cells, indexed by line number, without empty rows or columns."""

    name: str
    cells: pd.DataFrame
    comments: list[str] = field(default_factory=list)
    is_cut_short: bool = False  # the last line has no end and too few fields
    is_sheet: bool = False
    is_spaced: bool = False  # by white space alone, so no cell can be empty on purpose
    notes: Notes = field(default_factory=Notes)

    def note(self, id: str, items: Collection[Any] | None = None, **arguments: Any) -> None:
        self.notes.add(id, items, file=self.name, **arguments)

    def top(self, rows: int) -> list[list[str]]:
        return self.cells.head(rows).to_numpy().tolist()

    def skip_titles(self, rows: int) -> None:
        if rows:
            self.note("skipped_titles", [" ".join(filter(None, row)) for row in self.top(rows)])
            rest = self.cells.iloc[rows:]
            self.cells = rest.loc[:, (rest != "").any(axis=0)]


def as_cells(rows: Any) -> pd.DataFrame:
    """A Grid's cells, from an Arrow array of lists of text, which may differ in length."""
    flat = pc.utf8_trim(pc.list_flatten(rows), " \t\n\xa0\u3000\u200b\ufeff")
    lengths = pc.list_value_length(rows).to_numpy()
    starts, filled = np.cumsum(lengths) - lengths, np.flatnonzero(pc.binary_length(flat).to_numpy())
    row_of = pc.list_parent_indices(rows).to_numpy()[filled]
    kept, columns = (np.flatnonzero(np.bincount(at)) for at in (row_of, filled - starts[row_of]))
    starts, lengths = starts[kept], lengths[kept]
    taken = (flat.take(pa.array(starts + at, mask=lengths <= at)).fill_null("") for at in columns)
    return pd.DataFrame(dict(enumerate(pd.array(each, "str") for each in taken)), kept + 1)


def read_workbook(data: bytes, name: str) -> list[Grid]:
    with open_zip(data, name) as archive:
        for member in archive.namelist():
            if re.search(r"worksheets/[^/]+$", member):
                _check_extent(archive.read(member), name)
    options: dict[str, Any] = {"header": None, "dtype": object, "na_filter": False}
    sheets, grids = pd.read_excel(io.BytesIO(data), None, engine="calamine", **options), []
    for title, sheet in sheets.items():
        cells = as_cells(pa.array(sheet.map(as_text).to_numpy().tolist(), ROWS))
        place = f"{name}, sheet {title}" if len(sheets) > 1 else name
        grids += [] if cells.empty else [Grid(place, cells, is_sheet=True)]
    return grids


def _check_extent(sheet: bytes, name: str) -> None:
    """One far-off cell would make the reader allocate the whole rectangle up to it."""
    letters, rows = b"", 0
    for cell in _CELL.finditer(sheet):
        letters = max(letters, cell[1], key=lambda each: (len(each), each))
        rows = max(rows, int(cell[2]))
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    check_limit("spreadsheet cells", rows * columns, name)


def drop_titles(grid: Grid) -> None:
    """Skip rows above the table: before a known header, or with one cell where rows have more."""
    sample = grid.top(SAMPLE_LINES)
    top, filled = sample[:MAX_TITLE_ROWS], [sum(map(bool, row)) for row in sample]
    usual = max(multimode(filled))

    def is_title(at: int) -> bool:
        is_lone = filled[at] == 1 < usual and names.key("".join(top[at])) not in names.IDS
        return is_lone or (top[at][0][:1] in ("#", "%") and filled[at] != usual)

    full = (at for at in range(len(top)) if filled[at] >= min(usual, 2))
    start = next((at for at in full if is_known_header(top[at])), None)
    has_rows_above = filled[: start or 0].count(usual) > (usual == 2)
    if start is None or (has_rows_above and not names.edge_ends(top[start])):
        start = next((at for at in range(len(top)) if not is_title(at)), 0)
    grid.skip_titles(start)


def is_known_header(row: list[str]) -> bool:
    keys = {names.key(cell) for cell in row}
    return bool(
        "id" in keys
        or len(keys & {*names.IDS, *names.CLASSES, *names.GROUPS}) > 1
        or names.edge_ends(row)
    )


def split_header(grid: Grid, header: bool | None, known: set[str] | None = None) -> pd.DataFrame:
    """The rows under named columns. A table with no header has "column 1", "column 2", …"""
    cells = grid.cells
    first = cells.iloc[0].tolist()
    if header is None:
        header = is_known_header(first) or _looks_like_header(grid, known)
    titles = [""] * len(first)
    if header:
        titles, cells = [re.sub(r"^[#%]\s*", "", cell) for cell in first], cells.iloc[1:]
        suspects = cells[cells.iloc[:, 0] == first[0]]
        if len(repeats := suspects.index[(suspects.to_numpy() == first).all(axis=1)]):
            grid.note("skipped_headers", repeats)
            cells = cells.drop(repeats)
        titles = _aligned(grid, titles, cells)
    else:
        # SNAP keeps its header in the last comment.
        remarks = [re.split(r"[\s,;]+", comment.lstrip("#% ").strip()) for comment in grid.comments]
        fitting = (row for row in remarks if len(row) == len(first) and names.edge_ends(row))
        titles = next(fitting, titles)
    unique: dict[str, None] = {}
    for at, title in enumerate(titles, 1):
        unique[f"{title or 'column'} {at}" if not title or title in unique else title] = None
    if cells.empty:
        raise GatvizError("{file} has a header but no rows.", file=grid.name)
    return cells.set_axis(list(unique), axis=1)


def _aligned(grid: Grid, titles: list[str], cells: pd.DataFrame) -> list[str]:
    """Deal with rows that are longer than the header."""
    if titles[-1] or cells.empty or grid.is_sheet:
        return titles
    overflows = cells.iloc[:, -1] != ""
    if not overflows.all():
        raise GatvizError(
            "Put quotes around text that holds the separator. {file}, line {line}: it has more"
            " fields than the header or the lines above.",
            file=grid.name,
            line=overflows.idxmax(),
        )
    # R's write.table gives its leading column of row names no title.
    is_row_names = cells.iloc[:, 0].is_unique and not is_known_header(titles)
    is_row_names = is_row_names and names.key(titles[0]) not in names.IDS and len(titles) > 2
    return ["", *titles[:-1]] if is_row_names or _is_numbering(cells.iloc[:, 0], 1) else titles


def _is_numbering(cells: pd.Series, start: int) -> bool:
    leading = cells.head(SAMPLE_LINES).tolist()
    return leading == [str(start + at) for at in range(len(leading))]


def _looks_like_header(grid: Grid, known: set[str] | None) -> bool:
    """Whether an unfamiliar first row differs in kind from the rows below it."""
    first, below = grid.cells.iloc[0], grid.cells.iloc[1:]
    below = below[(below.iloc[:, :2] != first.iloc[:2]).any(axis=1)]  # a header may come again
    if below.empty:
        return False
    sample = below.head(SAMPLE_LINES)
    top = pd.concat([grid.cells.iloc[:1, :50], sample.iloc[:, :50]])
    is_number = top.apply(lambda column: column.str.fullmatch(_NUMBER_OR_DATE))
    numeric = is_number.iloc[1:].all() & (sample.iloc[:, :50] != "").any()
    leading = first.iloc[:2].tolist()
    recurs = below.iloc[:, :2].isin(leading).any(axis=None)
    if not leading[0] and below.iloc[:, 0].is_unique:  # the corner above pandas' or R's row names
        is_header = True
    elif _is_numbering(first, 0) and not below.iloc[:, :2].isin(["0", "1", "2"]).any(axis=None):
        is_header = True  # pandas' own column names
    elif known is not None and not recurs:
        is_header = not known.intersection(leading)
    elif recurs or is_number.iloc[0][numeric].any():
        is_header = not recurs and not is_number.iloc[0][numeric].all()
    elif numeric.any():
        is_header = True
    else:
        is_header = names.key(leading[0]) in names.IDS or _is_odd_pair(leading, below.iloc[:, :2])
    if is_header:
        grid.note("took_header", first)
    return bool(is_header)


def _is_odd_pair(pair: list[str], below: pd.DataFrame) -> bool:
    """Two words that occur nowhere else: a header, unless they look like the ids around them."""
    values = pd.Series(below.to_numpy().ravel())
    shapes = values.head(2 * SAMPLE_LINES).str.replace(r"\d+", "0", regex=True)
    if any((shapes == re.sub(r"\d+", "0", word)).any() for word in pair) or len(pair) < 2:
        return False
    numbered = zip(pair, ("1ax", "2by"), strict=True)
    stems = [re.fullmatch(rf"(?i)(.+?)[\W_]*[{ends}]", word) for word, ends in numbered]
    if stems[0] and stems[1] and stems[0][1] == stems[1][1]:  # person1, person2
        return True
    is_lone = (values.map(values.value_counts()) == 1).to_numpy().reshape(-1, 2)
    are_capitals = values.str[:1].str.isupper().all()
    is_styled_alike = all(word[:1].isupper() for word in pair) == are_capitals
    return not is_lone.all(axis=1).any() and (len(below) >= 20 or not is_styled_alike)
