"""A table of nodes or of graphs, from which each role takes its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gatviz.errors import refusal
from gatviz.graph import TEST, TRAIN, UNUSED, VALIDATION, Array
from gatviz.messages import Notes
from gatviz.readers import column_names as names
from gatviz.readers.columns import numbers
from gatviz.readers.raw import NONE, Choices
from gatviz.readers.spelling import loosely
from gatviz.words import some

RANDOM, SCAFFOLD = "random", "scaffold"
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training", "訓練", "学習"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev", "検証"), VALIDATION),
    **dict.fromkeys(("test", "testing", "テスト"), TEST),
    **dict.fromkeys(("", "none", "unused", "na", "unlabelled", "unlabeled"), UNUSED),
}
MASKS = {f"{word}mask": part for word, part in SPLIT_WORDS.items() if part != UNUSED}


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

    def split(self) -> Array | None:
        def words(column: str) -> pd.Series:
            return loosely(pd.Index(self.columns[column], dtype="str")).to_series()

        masks = names.all_of(self.table, MASKS)
        self.drop(masks)
        named = names.all_of(self.table, names.SPLITS)
        guesses = [each for each in named if (words(each).map(SPLIT_WORDS) == TRAIN).any()][:1]
        self.drop(guesses)
        if (column := self.take("split", *guesses)) is not None:
            split = words(column).map(SPLIT_WORDS)
            if len(odd := words(column)[split.isna()].unique()):
                raise refusal("split_words", self.file, column=column, items=some(odd))
            return split.to_numpy()
        if masks and self.choices.split is None:
            chosen = [numbers(self.columns[mask])[0] == 1 for mask in masks]
            return np.select(chosen, [MASKS[names.key(mask)] for mask in masks], UNUSED)
        self.made["split"] = RANDOM
        return None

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
