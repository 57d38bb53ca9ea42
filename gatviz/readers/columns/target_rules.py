"""Which column is the target: two short lists of rules, which docs/graphs.md prints.

The first rule that fits any column decides. If it fits several, they are equally good, and only
the user can choose.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gatviz.core.errors import TargetNeededError
from gatviz.readers.columns import names
from gatviz.readers.columns.kinds import MAX_CLASSES, MAX_DISTINCT_WORDS, Kind, kind_of
from gatviz.readers.columns.values import categories, has_yes_no_among_words, is_whole

CLASS_KINDS = (Kind.YES_NO, Kind.WORDS, Kind.CODES)
MAX_LIKE_COLUMNS = 10  # more columns of yes/no or of small numbers are a node's bag of words
MAX_UNCOUNTED_CLASSES = 5
SAMPLE_ROWS = 1000


class Column:
    """A table's column. Its kind is found only when a rule asks, since tables can be very wide."""

    def __init__(self, cells: pd.Series) -> None:
        self.cells = cells
        self.title = str(cells.name)
        self.key = names.key(self.title)
        self.words = names.words(self.title)

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.cells)

    @cached_property
    def has_few_values(self) -> bool:
        """Whether it could be a class that nothing in its header announces."""
        if self.cells.head(SAMPLE_ROWS).nunique() > MAX_CLASSES + 1:
            return False
        codes, levels, _ = categories(self.cells)
        filled = (codes >= 0).sum()
        is_mostly_filled = filled >= len(codes) / 2
        return is_mostly_filled and 2 <= len(levels) <= min(MAX_CLASSES, filled / 2)


@dataclass(frozen=True)
class Rule:
    text: str
    choose: Callable[[list[Column]], list[Column]]


def _named_as_the_answer(columns: list[Column]) -> list[Column]:
    def fits(column: Column) -> bool:
        if column.key in names.ANSWERS:
            return column.kind in (Kind.MEASUREMENT, *CLASS_KINDS)
        if column.key == "target":  # in words, a molecule's target is the protein that it binds
            return column.kind in (Kind.MEASUREMENT, Kind.YES_NO, Kind.CODES)
        return bool(column.words & names.MEASURED) and column.kind is Kind.MEASUREMENT

    return [column for column in columns if fits(column)]


def _assay_results(columns: list[Column]) -> list[Column]:
    """The first of ChEMBL's results that is at least half as full as the fullest."""
    results = {
        column.key: column
        for column in columns
        if column.key in names.ASSAY_RESULTS and column.kind is Kind.MEASUREMENT
    }
    filled = {key: (column.cells != "").sum() for key, column in results.items()}
    for key in names.ASSAY_RESULTS:
        if key in results and filled[key] >= max(filled.values()) / 2:
            return [results[key]]
    return []


def _measured_or_yes_no(columns: list[Column]) -> list[Column]:
    found = [column for column in columns if column.kind in (Kind.MEASUREMENT, Kind.YES_NO)]
    if all(column.key in names.DESCRIPTORS for column in found):
        return []  # a molecule's weight must not win, unasked, against its class
    has_measurement = any(column.kind is Kind.MEASUREMENT for column in found)

    def is_rival(column: Column) -> bool:
        if column.kind not in (Kind.WORDS, Kind.CODES) or names.is_id(column.title):
            return False
        is_graded = column.kind is Kind.CODES and not has_measurement
        is_outcome = bool(column.words & names.OUTCOMES)
        return is_graded or is_outcome or has_yes_no_among_words(column.cells)

    return [column for column in columns if column in found or is_rival(column)]


def _anything_to_learn(columns: list[Column]) -> list[Column]:
    return [
        column
        for column in columns
        if column.kind in (Kind.MEASUREMENT, *CLASS_KINDS) and not names.is_id(column.title)
    ]


def _named_as_the_class(columns: list[Column]) -> list[Column]:
    def fits(column: Column) -> bool:
        if column.key == "label":  # or else it is the display name
            is_fractional = column.kind is Kind.MEASUREMENT and not is_whole(column.cells)
            recurs = column.cells.nunique() <= MAX_DISTINCT_WORDS * len(column.cells)
            return is_fractional or (recurs and column.kind in CLASS_KINDS)
        if column.key in ("y", "target", "labels"):
            return column.kind in (Kind.MEASUREMENT, *CLASS_KINDS)
        return column.key in names.CLASSES and column.kind is not Kind.CONSTANT

    return [column for column in columns if fits(column)]


def _named_as_a_group(columns: list[Column]) -> list[Column]:
    return [
        column
        for column in columns
        if column.key in names.GROUPS and column.kind is not Kind.CONSTANT
    ]


def _words_or_yes_no(columns: list[Column]) -> list[Column]:
    def fits(column: Column) -> bool:
        is_announced = bool(column.words & names.CLASS_WORDS)
        if is_announced and column.kind is Kind.WORDS:
            return column.cells.nunique() <= MAX_CLASSES
        return column.has_few_values and (is_announced or column.kind is not Kind.CODES)

    found = [column for column in columns if fits(column) and column.kind in CLASS_KINDS]
    if sum(column.kind is Kind.YES_NO for column in found) > MAX_LIKE_COLUMNS:
        return [column for column in found if column.kind is not Kind.YES_NO]
    return found


def _numbered_classes(columns: list[Column]) -> list[Column]:
    def fits(column: Column) -> bool:
        if not column.has_few_values or column.kind is not Kind.CODES:
            return False
        levels = categories(column.cells).levels
        from_zero = [str(at) for at in range(len(levels))]
        from_one = [str(at + 1) for at in range(len(levels))]
        are_counted = levels in (from_zero, from_one)
        is_class_file = len(columns) == 1 and column.title == "column 2"
        return is_class_file or are_counted or len(levels) <= MAX_UNCOUNTED_CLASSES

    found = [column for column in columns if fits(column)]
    return found if len(found) <= MAX_LIKE_COLUMNS else []


GRAPH_RULES = (
    Rule(
        "Named `class`, `label`, `y` or `activity`; a `target` that is not words; or a measurement"
        " called measured or experimental",
        _named_as_the_answer,
    ),
    Rule("ChEMBL's `pChEMBL Value`, or else its `Standard Value`", _assay_results),
    Rule("A measurement, or a yes/no column; several yes/no are labels", _measured_or_yes_no),
    Rule("A few words or numbers that recur", _anything_to_learn),
)
NODE_RULES = (
    Rule("Named `class`, `label`, `y` or `target`", _named_as_the_class),
    Rule("Named `category`, `group`, `community`, `club` or the like", _named_as_a_group),
    Rule("A few words that recur, or a yes/no column", _words_or_yes_no),
    Rule(
        "Whole numbers that recur: up to five, or more if they count from 0 or 1", _numbered_classes
    ),
)


def find_targets(table: pd.DataFrame, predicts_graphs: bool, file: str) -> list[str]:
    """The target's column, or a set's yes/no labels; none if no rule fits."""
    columns = [Column(cells) for _, cells in table.items()]
    if predicts_graphs:
        results = [column for column in columns if not column.words & names.ABOUT_A_MEASUREMENT]
        if _anything_to_learn(results):  # alone, even a temperature is what was measured
            columns = results
        rules = GRAPH_RULES
    else:
        columns = [column for column in columns if not names.is_left_by_a_program(column.title)]
        rules = NODE_RULES
    for rule in rules:
        if found := rule.choose(columns):
            return _one_target(found, file, may_be_labels=predicts_graphs)
    return []


def among_known_targets(table: pd.DataFrame, file: str) -> list[str]:
    """Of columns that their format marks as targets, as PyG's `y` does."""
    columns = [Column(cells) for _, cells in table.items()]
    classes = [column for column in columns if column.key == "class"]
    if len(classes) == 1:  # beside a TU set's attributes
        return [classes[0].title]
    if all(np.isin(column.cells.dropna(), (0, 1)).all() for column in columns):
        return list(table)
    return _one_target(columns, file, may_be_labels=True)


def _one_target(found: list[Column], file: str, may_be_labels: bool) -> list[str]:
    if may_be_labels and all(column.kind is Kind.YES_NO for column in found):
        return [column.title for column in found]
    different = _without_copies(found)
    if len(different) > 1:
        raise TargetNeededError(file, [column.title for column in different])
    return [different[0].title]


def _without_copies(columns: Sequence[Column]) -> list[Column]:
    """Of columns that make the same classes under other names, the one in words stays."""
    kept: dict[bytes | str, Column] = {}
    words_first = sorted(columns, key=lambda each: each.kind is not Kind.WORDS)
    for column in words_first:
        if column.kind in CLASS_KINDS:
            # Numbered in order of appearance, the same classes get the same numbers.
            grouping, _ = pd.factorize(categories(column.cells).codes)
            kept.setdefault(grouping.tobytes(), column)
        else:
            kept[column.title] = column
    return [column for column in columns if column in kept.values()]
