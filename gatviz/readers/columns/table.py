"""A table of nodes or of graphs, from which each role takes its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.messages.notes import Notes
from gatviz.readers.columns import names
from gatviz.readers.columns.given_split import GivenSplit, find_split, mark_columns, read_split
from gatviz.readers.columns.values import numbers
from gatviz.readers.raw import NONE, Choices

RANDOM, SCAFFOLD = "random", "scaffold"


@dataclass
class ColumnTable:
    """`table` is what no role has taken yet. `made` and `notes` record the decisions."""

    columns: pd.DataFrame
    file: str
    choices: Choices
    made: dict[str, Any]
    notes: Notes

    def __post_init__(self) -> None:
        self.table = self.columns

    def take(self, role: str, guess: str | None = None) -> str | None:
        """The column for a role: the user's choice, else the guess."""
        wanted = getattr(self.choices, role)
        if wanted in (NONE, RANDOM, SCAFFOLD) and wanted not in self.columns:
            return None
        column = guess if wanted is None else names.named(self.columns, wanted, role, self.file)
        if column is not None:
            self.made[role] = column
            self.drop([column])
        return column

    def drop(self, columns: list[str]) -> None:
        self.table = self.table.drop(columns=columns, errors="ignore") if columns else self.table

    def split(self, predicts_graphs: bool) -> GivenSplit | None:
        """The file's own split, unless the user asks for another. Its columns are not learned."""
        if chosen := self.take("split"):
            given: GivenSplit | None = read_split(self.columns, chosen, self.file)
        else:
            given = find_split(self.table, predicts_graphs, self.file)
        self.drop([*mark_columns(self.table), *(given.columns if given else ())])
        if given is None or (self.choices.split and not chosen):
            self.made["split"] = self.choices.split or RANDOM
            return None
        self.made["split"] = given.columns[0]
        return given

    def positions(self) -> Array | None:
        for pair in names.POSITIONS:
            if len(axes := names.all_of(self.table, pair)) == 2:
                places = np.column_stack([numbers(self.table[axis])[0] for axis in axes])
                placed = np.isfinite(places).all(axis=1)
                if placed.mean() < 0.5 or np.ptp(places[placed], axis=0).max() == 0:
                    continue
                self.drop(axes)
                how = "positions" if placed.all() else "some_positions"
                self.notes.add(how, axes, count=int((~placed).sum()))
                return np.where(placed[:, None], places, places[placed].mean(axis=0))
        return None

    def names(self, ids: list[str], titles: Sequence[str] = ()) -> list[str]:
        def is_distinct_text(column: str) -> bool:
            cells = self.table[column]
            return cells.dtype == "str" and cells.nunique() > 0.8 * (cells != "").sum() > 0

        named = names.all_of(self.table, (*names.DISPLAY_NAMES, *titles))
        first = filter(is_distinct_text, self.table.columns[:1])
        worded = [each for each in first if self.table[each].str.contains(r"^[^\W\d]").all()]
        column = self.take("name", *[*filter(is_distinct_text, named), *worded][:1])
        if column is None:
            self.made["name"] = NONE
            return ids
        given = self.columns[column].astype("str").tolist()
        return [name or node for name, node in zip(given, ids, strict=True)]
