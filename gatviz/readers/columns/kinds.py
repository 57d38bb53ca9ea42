"""What a column is, told from its values. Its header only helps with whole numbers."""

from enum import Enum, auto

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.readers.columns import names
from gatviz.readers.columns.values import categories, flags, numbers

MOSTLY = 0.8  # a column with this share of numbers is numeric, and its other cells are missing
MAX_REMARKS = 2  # so is one whose only other cells are this many words, such as "not soluble"
MAX_CLASSES = 40
MAX_WHOLE_CLASSES = 20  # more whole numbers are a quantity, unless each recurs four times
MIN_QUANTITY_VALUES = 5
SMALLEST_REGISTRY_NUMBER = 100_000


class Kind(Enum):
    CONSTANT = auto()
    ID = auto()
    MEASUREMENT = auto()
    YES_NO = auto()
    WORDS = auto()  # a few texts that recur
    CODES = auto()  # a few whole numbers that recur
    TEXT = auto()


def kind_of(column: pd.Series) -> Kind:
    codes, spellings = pd.factorize(column)
    if len(spellings) <= 2 * MAX_CLASSES:
        if len(categories(column)[1]) < 2:
            return Kind.CONSTANT
        if flags(column) is not None:
            return Kind.YES_NO
    values, unreadable = numbers(column)
    known = values[~np.isnan(values)]
    if _is_numeric(column, known, unreadable):
        if _is_id(str(column.name), known):
            return Kind.ID
        return Kind.MEASUREMENT if _is_quantity(str(column.name), known) else Kind.CODES
    is_few = len(spellings) <= max(2, 2 / 3 * len(codes))
    return Kind.WORDS if is_few else Kind.TEXT


def is_quantity(column: pd.Series) -> bool:
    """Whether its values are amounts, and not the numbers of classes."""
    values, unreadable = numbers(column)
    known = values[~np.isnan(values)]
    return _is_numeric(column, known, unreadable) and _is_quantity(str(column.name), known)


def _is_numeric(column: pd.Series, known: Array, unreadable: Array) -> bool:
    if not len(known):
        return False
    if len(known) >= MOSTLY * (len(known) + unreadable.sum()):
        return True
    has_many_values = len(np.unique(known)) >= MIN_QUANTITY_VALUES
    return has_many_values and column[unreadable].nunique() <= MAX_REMARKS


def _is_quantity(title: str, known: Array) -> bool:
    distinct = np.unique(known)
    if len(distinct) > 2 and names.words(title) & names.POTENCIES:  # a series of dilutions
        return True
    if (distinct % 1).any() or (distinct < 0).sum() > 1:
        return True
    seldom_recur = len(distinct) >= max(MIN_QUANTITY_VALUES, MOSTLY * len(known))
    return seldom_recur or len(distinct) > max(MAX_WHOLE_CLASSES, len(known) / 4)


def _is_id(title: str, known: Array) -> bool:
    """Whole numbers that count the rows, are long and never recur, or have an id's header."""
    if (known % 1).any() or names.key(title) in (*names.ANSWERS, "target"):
        return False
    counts_rows = len(known) > 2 and known[0] in (0, 1) and (np.diff(known) == 1).all()
    are_distinct = len(np.unique(known)) == len(known)
    are_round = (known % 10 == 0).mean() > 0.5
    are_registered = are_distinct and known.min() >= SMALLEST_REGISTRY_NUMBER and not are_round
    is_index = are_distinct and title == "column 1"  # pandas gives its index no header
    has_id_header = names.is_id(title) or names.key(title) in names.COUNTERS
    return bool(
        counts_rows or are_registered or is_index or (has_id_header and _is_quantity(title, known))
    )
