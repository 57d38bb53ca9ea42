"""Columns as targets: classes, a number, or several yes/no labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError, require_choice
from gatviz.core.graph_parts import UNLABELLED
from gatviz.core.limits import check_limit
from gatviz.core.splits import strata_of
from gatviz.core.task import TASKS
from gatviz.messages import Message
from gatviz.messages.notes import Notes
from gatviz.messages.quoting import quoted, some
from gatviz.readers.columns import names
from gatviz.readers.columns.kinds import is_quantity
from gatviz.readers.columns.values import (
    ambiguous_number,
    categories,
    censored,
    flags,
    is_whole,
    note_bounds,
    numbers,
)

ARRAY_PREFIX = "target "  # of the columns of an array of targets
MAX_UNMARKED_SHARE = 0.05  # of one-hot rows; with more rows of all noes, the columns are labels
MAX_CLASSES_PER_EXAMPLE = 0.8  # with more, most classes have a single example


@dataclass(frozen=True)
class Targets:
    """The fields of a Graph that say what is predicted."""

    task: str
    labels: Array
    class_names: Sequence[str] = ()
    values: Array | None = None
    target_names: tuple[str, ...] = ()

    @classmethod
    def of_values(cls, task: str, values: Array, titles: Sequence[str]) -> "Targets":
        return cls(task, np.full(len(values), UNLABELLED), (), values, tuple(titles))

    @property
    def strata(self) -> Array:
        return strata_of(self.task, self.labels, self.values)


def chosen_columns(
    columns: Sequence[str], wanted: str | Sequence[str], file: str, role: str = "target"
) -> list[str]:
    """One column or several. A command line gives several as "a,b"."""
    if isinstance(wanted, str):
        parts = [part.strip() for part in wanted.split(",")]
        is_list = wanted not in columns and all(names.find(columns, part) for part in parts)
        wanted = parts if is_list else [wanted]
    return list(dict.fromkeys(names.named(columns, each, role, file) for each in wanted))


def read_targets(
    table: pd.DataFrame, task: str | None, is_array: bool, file: str, notes: Notes
) -> Targets:
    """`is_array` says that the columns are an array's, in which a negative class is no class."""
    task = task or _usual_task(table, is_array)
    require_choice("task", task, TASKS)
    if task == "labels":
        return _labels(table, file, notes)
    if len(table.columns) > 1:
        marks = _one_hot(table) if task == "classes" else None
        if marks is not None:
            return _classes_from_one_hot(marks, list(table), notes)
        raise GatvizError(
            "{file}: {task} need one target column, not {items}.",
            file=file,
            task=Message(task),
            items=some(table),
        )
    if task == "number":
        return _number(table.iloc[:, 0], file, notes)
    return _classes(table.iloc[:, 0], is_array, file, notes)


def _usual_task(table: pd.DataFrame, is_array: bool) -> str:
    if len(table.columns) > 1:
        return "classes" if is_array and _is_mostly_one_hot(table) else "labels"
    column = table.iloc[:, 0]
    is_named_class = names.key(str(column.name)) in (*names.CLASSES, *names.GROUPS)
    if is_named_class and is_whole(column):
        return "classes"
    return "number" if is_quantity(column) else "classes"


def _is_mostly_one_hot(table: pd.DataFrame) -> bool:
    marks = _one_hot(table)
    if marks is None:
        return False
    is_unmarked = ~marks.any(axis=1)
    return bool(is_unmarked.mean() <= MAX_UNMARKED_SHARE)


def _one_hot(table: pd.DataFrame) -> Array | None:
    """[example, column], if the columns are yes/no with no blank, and no row has two yeses."""
    columns = []
    for _, cells in table.items():
        answers = flags(cells)
        if answers is None or np.isnan(answers).any():
            return None
        columns.append(answers)
    marks = np.column_stack(columns) == 1
    return marks if (marks.sum(axis=1) <= 1).all() else None


def _classes_from_one_hot(marks: Array, titles: list[str], notes: Notes) -> Targets:
    notes.add("one_hot_classes", titles)
    labels = np.where(marks.any(axis=1), marks.argmax(axis=1), UNLABELLED)
    return Targets("classes", labels, [title.removeprefix(ARRAY_PREFIX) for title in titles])


def _classes(column: pd.Series, is_array: bool, file: str, notes: Notes) -> Targets:
    title = quoted(column.name)
    answers = flags(column) if column.dtype == "str" else None
    if answers is not None:
        column = column.where(~np.isnan(answers), "")  # "inconclusive" is no third class
    labels, class_names, merged = categories(column)
    subject = Message("The class column {column!r} of {file}", column=column.name, file=file)
    check_limit("classes", len(class_names), subject)
    notes.add("class_column", column=title)
    if _first_means_no_class(class_names, is_array):
        notes.add("no_class_mark", mark=class_names[0])
        labels = np.maximum(labels - 1, UNLABELLED)
        class_names = class_names[1:]
    elif class_names[:2] == ["-1", "0"]:
        notes.add("minus_one")
    if len(class_names) > max(2, MAX_CLASSES_PER_EXAMPLE * (labels >= 0).sum()):
        notes.add("lone_classes", column=title)
    notes.add("merged_classes", merged)
    return Targets("classes", labels, class_names)


def _first_means_no_class(class_names: list[str], is_array: bool) -> bool:
    """-1 before 0, 1, 2 marks an unlabelled example. Before 1 alone, or 0 and 1, it is a class."""
    if len(class_names) < 2 or not class_names[0].startswith("-") or class_names == ["-1", "1"]:
        return False
    if is_array:
        return class_names[1].isdecimal()
    return class_names[:4] == ["-1", "0", "1", "2"]


def _labels(table: pd.DataFrame, file: str, notes: Notes) -> Targets:
    check_limit("classes", len(table.columns), file)
    columns = {title: flags(cells) for title, cells in table.items()}
    odd = [title for title, each in columns.items() if each is None]
    if odd:
        raise GatvizError(
            "Choose one Target, or only yes/no columns. In {file}, several targets must each be"
            " yes/no (1, 0 or blank), and {items} holds something else.",
            file=file,
            items=some(odd),
        )
    values = np.column_stack([each for each in columns.values() if each is not None])
    notes.add("label_columns", items=some(table), count=int(np.isnan(values).sum()))
    return Targets.of_values("labels", values, list(table))


def _number(column: pd.Series, file: str, notes: Notes) -> Targets:
    title = str(column.name)
    values, unreadable = numbers(column)
    if np.isnan(values).all():
        raise GatvizError(
            "Choose another Target (`label`): in {file}, the target column {column!r} holds no"
            " numbers.",
            file=file,
            column=title,
        )
    if unclear := ambiguous_number(column):
        raise GatvizError(
            "Save {file} without commas in its numbers: {value!r} in the target column"
            " {column!r} could be thousands or decimals.",
            file=file,
            value=unclear,
            column=title,
        )
    notes.add("number_column", column=quoted(title))
    notes.add("not_targets", column[unreadable].unique(), column=quoted(title))
    note_bounds(censored(column, values), title, notes)
    return Targets.of_values("number", values[:, None], [title])
