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

RANDOM = "random"
SCAFFOLD = "scaffold"
MIN_PLACED_SHARE = 0.5  # of the nodes, for columns to be their positions
MIN_DISTINCT_NAMES = 0.8  # as a share of a column's filled cells
_STARTS_WITH_A_LETTER = r"^[^\W\d]"


@dataclass
class ColumnTable:
    """`rest` is what no role has taken of `columns`. `made` and `notes` record the decisions."""

    columns: pd.DataFrame
    file: str
    choices: Choices
    made: dict[str, Any]
    notes: Notes

    def __post_init__(self) -> None:
        self.rest = self.columns

    def take(self, role: str, guess: str | None = None) -> str | None:
        """The column for a role: the user's choice, else the guess."""
        wanted = getattr(self.choices, role)
        if wanted in (NONE, RANDOM, SCAFFOLD) and wanted not in self.columns:
            return None
        column = guess
        if wanted is not None:
            column = names.named(self.columns, wanted, role, self.file)
        if column is not None:
            self.made[role] = column
            self.drop([column])
        return column

    def drop(self, columns: list[str]) -> None:
        if columns:
            self.rest = self.rest.drop(columns=columns, errors="ignore")

    def take_split(self, predicts_graphs: bool) -> GivenSplit | None:
        """The file's own split, unless the user asks for another. Its columns are not learned."""
        given: GivenSplit | None
        chosen = self.take("split")
        if chosen:
            given = read_split(self.columns, chosen, self.file)
        else:
            given = find_split(self.rest, predicts_graphs, self.file)
        self.drop(list(mark_columns(self.rest)))
        if given:
            self.drop(given.columns)
        wants_another = self.choices.split and not chosen
        if given is None or wants_another:
            self.made["split"] = self.choices.split or RANDOM
            return None
        self.made["split"] = given.columns[0]
        return given

    def take_positions(self) -> Array | None:
        """A node that has none is put in the middle."""
        for pair in names.POSITIONS:
            axes = names.all_of(self.rest, pair)
            if len(axes) < 2:
                continue
            places = np.column_stack([numbers(self.rest[axis]).values for axis in axes])
            is_placed = np.isfinite(places).all(axis=1)
            known = places[is_placed]
            if is_placed.mean() < MIN_PLACED_SHARE or (known == known[0]).all():
                continue
            self.drop(axes)
            unplaced = len(places) - len(known)
            self.notes.add("some_positions" if unplaced else "positions", axes, count=unplaced)
            return np.where(is_placed[:, None], places, known.mean(axis=0))
        return None

    def take_names(self, fallback: list[str], more_titles: Sequence[str] = ()) -> list[str]:
        """The names to show, with the fallback's wherever there is none."""
        column = self.take("name", self._likely_names(more_titles))
        if column is None:
            self.made["name"] = NONE
            return fallback
        given = self.columns[column].astype("str").tolist()
        return [name or other for name, other in zip(given, fallback, strict=True)]

    def _likely_names(self, more_titles: Sequence[str]) -> str | None:
        """A column that is titled as names are, or else a first column of words."""
        for title in names.all_of(self.rest, (*names.DISPLAY_NAMES, *more_titles)):
            if _is_distinct_text(self.rest[title]):
                return title
        if self.rest.columns.empty:
            return None
        first = self.rest.iloc[:, 0]
        if _is_distinct_text(first) and first.str.contains(_STARTS_WITH_A_LETTER).all():
            return first.name
        return None


def _is_distinct_text(cells: pd.Series) -> bool:
    if cells.dtype != "str":
        return False
    filled = (cells != "").sum()
    return filled > 0 and cells.nunique() > MIN_DISTINCT_NAMES * filled
