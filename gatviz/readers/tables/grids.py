"""A table as a grid of text, before it is known which row is its header."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gatviz.messages.notes import Notes

SAMPLE_LINES = 200
MAX_TITLE_ROWS = 30
ROWS = pa.large_list(pa.large_string())
_PADDING = " \t\n\xa0\u3000\u200b\ufeff"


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

    def note(self, id: str, items: Collection[object] | None = None, **arguments: object) -> None:
        self.notes.add(id, items, file=self.name, **arguments)

    def top(self, rows: int) -> list[list[str]]:
        return self.cells.head(rows).to_numpy().tolist()

    @property
    def first_row(self) -> list[str]:
        return self.top(1)[0]

    def skip_titles(self, rows: int) -> None:
        if not rows:
            return
        titles = [" ".join(cell for cell in row if cell) for row in self.top(rows)]
        self.note("skipped_titles", titles)
        rest = self.cells.iloc[rows:]
        self.cells = rest.loc[:, (rest != "").any(axis=0)]


def count_filled(row: list[str]) -> int:
    return len(row) - row.count("")


def as_cells(rows: pa.Array) -> pd.DataFrame:
    """A Grid's cells, from an Arrow array of lists of text, which may differ in length."""
    cells = pc.utf8_trim(pc.list_flatten(rows), _PADDING)  # one row after another
    lengths = pc.list_value_length(rows).to_numpy()
    starts = np.cumsum(lengths) - lengths

    filled = np.flatnonzero(pc.binary_length(cells).to_numpy())
    row_of_filled = pc.list_parent_indices(rows).to_numpy()[filled]
    column_of_filled = filled - starts[row_of_filled]
    kept_rows = np.flatnonzero(np.bincount(row_of_filled))
    kept_columns = np.flatnonzero(np.bincount(column_of_filled))

    starts = starts[kept_rows]
    lengths = lengths[kept_rows]
    columns = []
    for column in kept_columns:
        places = pa.array(starts + column, mask=lengths <= column)  # a short row has no such cell
        columns.append(pd.array(cells.take(places).fill_null(""), "str"))
    return pd.DataFrame(dict(enumerate(columns)), index=kept_rows + 1)
