"""What a column is, told from its values. Its header only helps with whole numbers."""

from enum import Enum, auto

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.readers.columns import names
from gatviz.readers.columns.values import Numbers, categories, flags, numbers

MOSTLY = 0.8  # a column with this share of numbers is numeric, and its other cells are missing
MAX_REMARKS = 2  # so is one whose only other cells are this many words, such as "not soluble"
MAX_CLASSES = 40
MAX_WHOLE_CLASSES = 20  # more whole numbers are a quantity, unless they recur this often:
MIN_ROWS_PER_CLASS = 4
MIN_QUANTITY_VALUES = 5
MAX_DISTINCT_WORDS = 2 / 3  # as a share of the rows; with more, the words do not recur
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
    spellings = column.nunique()
    if spellings <= 2 * MAX_CLASSES:  # with more, neither of these slow tests could pass
        if len(categories(column).levels) < 2:
            return Kind.CONSTANT
        if flags(column) is not None:
            return Kind.YES_NO
    title = str(column.name)
    read = numbers(column)
    if not _is_numeric(column, read):
        words_recur = spellings <= max(2, MAX_DISTINCT_WORDS * len(column))
        return Kind.WORDS if words_recur else Kind.TEXT
    if _is_id(title, read.known):
        return Kind.ID
    return Kind.MEASUREMENT if _is_quantity(title, read.known) else Kind.CODES


def is_quantity(column: pd.Series) -> bool:
    """Whether its values are amounts, and not the numbers of classes."""
    read = numbers(column)
    return _is_numeric(column, read) and _is_quantity(str(column.name), read.known)


def _is_numeric(column: pd.Series, read: Numbers) -> bool:
    known = read.known
    if not len(known):
        return False
    if len(known) >= MOSTLY * (len(known) + read.unreadable.sum()):
        return True
    has_many_values = len(np.unique(known)) >= MIN_QUANTITY_VALUES
    return has_many_values and column[read.unreadable].nunique() <= MAX_REMARKS


def _is_quantity(title: str, known: Array) -> bool:
    distinct = np.unique(known)
    if len(distinct) > 2 and names.words(title) & names.POTENCIES:  # a series of dilutions
        return True
    has_fractions = (distinct % 1).any()
    has_negatives = (distinct < 0).sum() > 1  # one may be the mark for no class
    if has_fractions or has_negatives:
        return True
    seldom_recur = len(distinct) >= max(MIN_QUANTITY_VALUES, MOSTLY * len(known))
    are_too_many = len(distinct) > max(MAX_WHOLE_CLASSES, len(known) / MIN_ROWS_PER_CLASS)
    return seldom_recur or are_too_many


def _is_id(title: str, known: Array) -> bool:
    """Whole numbers that count the rows, are long and never recur, or have an id's header."""
    if (known % 1).any() or names.key(title) in (*names.ANSWERS, "target"):
        return False
    counts_rows = len(known) > 2 and known[0] in (0, 1) and (np.diff(known) == 1).all()
    if counts_rows:
        return True
    if len(np.unique(known)) == len(known):
        are_mostly_round = (known % 10 == 0).mean() > 0.5  # as prices are
        are_registered = known.min() >= SMALLEST_REGISTRY_NUMBER and not are_mostly_round
        is_index = title == "column 1"  # pandas gives its index no header
        if are_registered or is_index:
            return True
    has_id_header = names.is_id(title) or names.key(title) in names.COUNTERS
    return has_id_header and _is_quantity(title, known)
