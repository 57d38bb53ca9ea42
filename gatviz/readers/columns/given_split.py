"""The split that a file gives: in words, as yes/no columns, or as numbered folds."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.graph_parts import TEST, TRAIN, UNUSED, VALIDATION
from gatviz.messages.quoting import some
from gatviz.readers.columns import names
from gatviz.readers.columns.values import flags, numbers

PARTS = {
    **dict.fromkeys(("train", "training", "訓練", "学習"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "検証"), VALIDATION),
    **dict.fromkeys(("test", "testing", "holdout", "heldout", "テスト"), TEST),
}
NO_PART = ("", "none", "unused", "na", "unlabelled", "unlabeled")
MAX_FOLDS = 20
SAMPLE_ROWS = 20
_WORD_ENDING = re.compile("(set|data|split|fold|セット|データ|用)$")
_MARK_HEADER = re.compile(f"(?P<before>is|in)?(?P<part>{'|'.join(PARTS)})(?P<after>mask|set)?")


@dataclass(frozen=True)
class GivenSplit:
    columns: list[str]
    parts: Array
    needs_validation: bool = False  # the file only tells the test examples from the rest
    test_fold: int | None = None


def find_split(table: pd.DataFrame, predicts_graphs: bool, file: str) -> GivenSplit | None:
    for title, cells in table.items():
        # Among people, Training and Testing are departments as well.
        may_be_split = predicts_graphs or names.words(str(title)) & names.SPLIT_HINTS
        if may_be_split and _holds_split_words(str(title), cells):
            return _from_words(str(title), cells, file)
    if marked := _from_marks(table):
        return marked
    for title in names.all_of(table, names.FOLDS):
        if folded := _from_folds(title, table[title]):
            return folded
    return None


def read_split(table: pd.DataFrame, title: str, file: str) -> GivenSplit:
    """From a column that the user chose."""
    cells = table[title]
    return (
        _from_marks(table[[title]]) or _from_folds(title, cells) or _from_words(title, cells, file)
    )


def mark_columns(table: pd.DataFrame) -> dict[str, int]:
    """Yes/no columns such as `is_test` and `train_mask`, with the part that each marks."""
    parts = {}
    is_explicit = False
    for title in table:
        header = _MARK_HEADER.fullmatch(names.key(title))
        if header and flags(table[title]) is not None:
            parts[title] = PARTS[header["part"]]
            if header["before"] or header["after"]:
                is_explicit = True
    # A lone "test" may be a test's result, and "valid" may say that a row is sound.
    if len(parts) == 1 and not is_explicit:
        return {}
    if set(parts.values()) == {VALIDATION}:
        return {}
    return parts


def _part(word: object) -> int | None:
    """The split that a cell names, or None if it says something else."""
    key = "" if pd.isna(word) else names.key(str(word))
    if key in NO_PART:
        return UNUSED
    return PARTS.get(_WORD_ENDING.sub("", key))


def _holds_split_words(title: str, cells: pd.Series) -> bool:
    if cells.dtype != "str":
        return False
    if names.key(title) in names.SPLITS:
        return not {TRAIN, TEST}.isdisjoint(map(_part, cells.unique()))
    if None in map(_part, cells.iloc[:SAMPLE_ROWS]):  # a quick way out for most columns
        return False
    parts = set(map(_part, cells.unique()))
    return None not in parts and TEST in parts


def _from_words(title: str, cells: pd.Series, file: str) -> GivenSplit:
    codes, words = pd.factorize(cells, use_na_sentinel=False)
    parts = [_part(word) for word in words]
    odd = [word for word, part in zip(words, parts, strict=True) if part is None]
    if odd:
        raise GatvizError(
            "Choose another Split (`split`), or write train, validation, test or nothing: in"
            " {file}, the split column {column!r} holds {items}.",
            file=file,
            column=title,
            items=some(odd),
        )
    split = np.array(parts, np.int8)[codes]
    is_blank = np.array([pd.isna(word) or word == "" for word in words])[codes]
    return _completed([title], split, is_blank)


def _from_marks(table: pd.DataFrame) -> GivenSplit | None:
    marks = mark_columns(table)
    if not marks:
        return None
    are_marked = [flags(table[title]) == 1 for title in marks]
    split = np.select(are_marked, list(marks.values()), UNUSED).astype(np.int8)
    # Nodes outside PyG's masks may have placeholders for labels, so they are never made a test.
    if "trainmask" in map(names.key, marks):
        return GivenSplit(list(marks), split)
    return _completed(list(marks), split, is_blank=split == UNUSED)


def _completed(columns: list[str], split: Array, is_blank: Array) -> GivenSplit:
    """Where a file marks only the test examples, or only the training ones, blanks are the rest."""
    for missing in (TRAIN, TEST):
        if missing not in split and is_blank.any():
            whole = np.where(is_blank, missing, split).astype(np.int8)
            return GivenSplit(columns, whole, needs_validation=VALIDATION not in split)
    return GivenSplit(columns, split)


def _from_folds(title: str, cells: pd.Series) -> GivenSplit | None:
    """The last fold is the test, and the one before it validation. Of two, the smaller is."""
    values, unreadable = numbers(cells)
    folds, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    if unreadable.any() or (folds % 1).any() or not 2 <= len(folds) <= MAX_FOLDS:
        return None
    has_two = len(folds) == 2
    test_fold = folds[0] if has_two and sizes[0] < sizes[1] else folds[-1]
    split = np.where(np.isnan(values), UNUSED, TRAIN).astype(np.int8)
    split[values == test_fold] = TEST
    if not has_two:
        split[values == folds[-2]] = VALIDATION
    return GivenSplit([title], split, needs_validation=has_two, test_fold=int(test_fold))
