"""Columns to the very features that a model was trained on, and a graph's features back again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.arrays import Array, Features
from gatviz.core.errors import GatvizError
from gatviz.messages.notes import Notes
from gatviz.messages.quoting import quoted, some
from gatviz.readers.columns import names
from gatviz.readers.columns.features import UNSCALED
from gatviz.readers.columns.values import categories, numbers
from gatviz.readers.spelling import loosely

EQUALS = " = "  # between a column and one of its categories, in a feature's name


@dataclass(frozen=True)
class Coding:
    """A graph's features, of its nodes or of its edges, with what they were made from."""

    features: Features
    names: Sequence[str]
    scaling: Array | None

    def column(self, at: int) -> Array:
        column = self.features[:, [at]]
        return (column.toarray() if sparse.issparse(column) else column)[:, 0].astype(float)

    def scaling_of(self, at: int) -> tuple[float, float]:
        return UNSCALED if self.scaling is None else tuple(self.scaling[at])

    def sources(self) -> dict[str, dict[str | None, int]]:
        """For each column, the feature of each of its categories; or under None, its number's."""
        found: dict[str, dict[str | None, int]] = defaultdict(dict)
        for at, name in enumerate(self.names):
            title, equals, category = name.partition(EQUALS)
            if equals and self.scaling_of(at) == UNSCALED:
                found[title][category] = at
            else:
                found[name][None] = at
        return found

    def decoded(self) -> pd.DataFrame:
        columns = {}
        for title, features in self.sources().items():
            if None in features:
                mean, deviation = self.scaling_of(features[None])
                columns[title] = pd.Series(self.column(features[None]) * deviation + mean)
            else:
                marks = self.features[:, list(features.values())]
                codes = (marks @ np.arange(1, len(features) + 1)).round().astype(int)
                columns[title] = pd.Series(np.array(["", *features], object)[codes], dtype="str")
        return pd.DataFrame(columns)

    def missing_from(self, table: pd.DataFrame) -> list[str]:
        return [title for title in self.sources() if not names.find(table.columns, title)]

    def encode(self, table: pd.DataFrame, file: str, notes: Notes) -> sparse.csr_array:
        """`table` has every one of the columns."""
        rows, features, values = [], [], []
        for title, own in self.sources().items():
            cells = table[names.find(table.columns, title)]
            if None in own:
                chosen = np.full(len(cells), own[None])
                filled = self._numbers(cells, own[None], file)
            else:
                chosen = _categories(cells, own, notes)
                filled = np.ones(len(cells))
            rows.append(np.flatnonzero(chosen >= 0))
            features.append(chosen[rows[-1]])
            values.append(filled[rows[-1]])
        places = np.concatenate(rows), np.concatenate(features)
        return sparse.csr_array((np.concatenate(values), places), (len(table), len(self.names)))

    def _numbers(self, cells: pd.Series, at: int, file: str) -> Array:
        """A blank is the training data's mean."""
        values, unreadable = numbers(cells)
        if unreadable.any() and np.isnan(values).all():
            raise GatvizError(
                "The model needs numbers in the column {column!r}, where {file} has {items}.",
                column=cells.name,
                file=file,
                items=some(cells[unreadable].unique()),
            )
        mean, deviation = self.scaling_of(at)
        scaled = (values - mean) / deviation
        if np.isnan(scaled).any():
            scaled[np.isnan(scaled)] = self.column(at).mean()
        return scaled


def positions_among(cells: pd.Series, known: Sequence[str]) -> tuple[Array, list[str]]:
    """Each cell's place among the known categories, or −1; and those that are not among them."""
    codes, levels, _ = categories(cells)
    place_of = dict(zip(loosely(pd.Index(known, dtype="str")), range(len(known)), strict=True))
    places = [place_of.get(key, -1) for key in loosely(pd.Index(levels, dtype="str"))]
    unseen = [level for level, place in zip(levels, places, strict=True) if place < 0]
    return np.array([*places, -1])[codes], unseen


def _categories(cells: pd.Series, features: dict[str | None, int], notes: Notes) -> Array:
    exact = pd.Index(list(features), dtype="str").get_indexer(cells.astype("str"))
    is_left = exact < 0
    exact[is_left], unseen = positions_among(cells[is_left], list(map(str, features)))
    notes.add("unseen_categories", unseen, column=quoted(str(cells.name)))
    return np.array([*features.values(), -1])[exact]
