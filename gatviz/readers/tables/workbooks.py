"""Excel workbooks, as a grid for each sheet."""

import io
import re

import pandas as pd
import pyarrow as pa

from gatviz.core.archive import open_zip
from gatviz.core.limits import check_limit
from gatviz.readers.raw import as_text
from gatviz.readers.tables.grids import ROWS, Grid, as_cells

# A cell with content in a sheet's XML, such as <c r="AB12">.
_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?r=["\'](?P<letters>[A-Z]+)(?P<row>\d+)["\'][^>]*(?<!/)>')


def read_workbook(data: bytes, name: str) -> list[Grid]:
    with open_zip(data, name) as archive:
        for member in archive.namelist():
            if re.search(r"worksheets/[^/]+$", member):
                _check_extent(archive.read(member), name)
    sheets = pd.read_excel(
        io.BytesIO(data),
        sheet_name=None,
        engine="calamine",
        header=None,
        dtype=object,
        na_filter=False,
    )
    grids = []
    for title, sheet in sheets.items():
        rows = sheet.map(as_text).to_numpy().tolist()
        cells = as_cells(pa.array(rows, ROWS))
        if not cells.empty:
            place = f"{name}, sheet {title}" if len(sheets) > 1 else name
            grids.append(Grid(place, cells, is_sheet=True))
    return grids


def _check_extent(sheet: bytes, name: str) -> None:
    """One far-off cell would make the reader allocate the whole rectangle up to it."""
    last_column = b""
    last_row = 0
    for cell in _CELL.finditer(sheet):
        last_column = max(last_column, cell["letters"], key=lambda each: (len(each), each))
        last_row = max(last_row, int(cell["row"]))
    check_limit("spreadsheet cells", last_row * _column_number(last_column), name)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
