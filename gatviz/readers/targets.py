"""Columns as targets: classes, a number, or several yes/no labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gatviz.errors import refusal, require_choice
from gatviz.graph import UNLABELLED, Array
from gatviz.limits import check_limit
from gatviz.messages import Message, Notes
from gatviz.readers import column_names as names
from gatviz.readers.columns import ambiguous_number, categories, numbers
from gatviz.task import TASKS
from gatviz.words import some

# More whole numbers than this are a quantity, unless each recurs four times on average.
MAX_WHOLE_CLASSES = 20
MOSTLY = 0.8


def flags(column: pd.Series) -> Array | None:
    """1, 0 and NaN, if the column holds nothing but yes, no and blanks."""
    text = column.astype("str").fillna("").str.casefold()
    values, unreadable = numbers(text.replace({"yes": "1", "no": "0", "y": "1", "n": "0"}))
    known = values[~np.isnan(values)]
    return values if len(known) and not unreadable.any() and np.isin(known, (0, 1)).all() else None


def is_quantity(column: pd.Series) -> bool:
    values, unreadable = numbers(column)
    known = values[~np.isnan(values)]
    if not len(known) or len(known) < MOSTLY * (len(known) + unreadable.sum()):
        return False
    return bool((known % 1).any() or len(np.unique(known)) > max(MAX_WHOLE_CLASSES, len(known) / 4))


def chosen_columns(
    columns: Sequence[str], wanted: str | Sequence[str], file: str, role: str = "target"
) -> list[str]:
    """One column or several. A command line gives several as "a,b"."""
    if isinstance(wanted, str):
        is_one = wanted in columns
        parts = [part.strip() for part in wanted.split(",")]
        is_list = not is_one and all(names.find(columns, part) for part in parts)
        wanted = parts if is_list else [wanted]
    return list(dict.fromkeys(names.named(columns, each, role, file) for each in wanted))


def read_targets(table: pd.DataFrame, task: str | None, file: str, notes: Notes) -> dict[str, Any]:
    """The Graph's fields for the targets in these columns."""
    titles, column = list(table), table.iloc[:, 0]
    task = task or ("labels" if len(titles) > 1 else "number" if is_quantity(column) else "classes")
    require_choice("task", task, TASKS)
    if len(titles) > 1 and task != "labels":
        raise refusal("one_target", file, task=Message(task), items=some(titles))
    if task == "classes":
        labels, class_names, merged = categories(column)
        check_limit(
            "classes",
            len(class_names),
            Message("The class column {column!r} of {file}", column=titles[0], file=file),
        )
        notes.add("class_column", column=repr(titles[0]))
        if len(class_names) > max(2, 0.8 * (labels >= 0).sum()):
            notes.add("lone_classes", column=repr(titles[0]))
        notes.add("minus_one", ["-1"] * (class_names[:2] == ["-1", "0"]))
        notes.add("merged_classes", merged)
        return {"task": task, "labels": labels, "class_names": class_names}
    if task == "labels":
        check_limit("classes", len(titles), file)
        columns = [flags(table[title]) for title in titles]
        if odd := [title for title, each in zip(titles, columns, strict=True) if each is None]:
            raise refusal("not_flags", file, items=some(odd))
        values = np.column_stack(columns)  # type: ignore[arg-type]
        notes.add("label_columns", items=some(titles), count=int(np.isnan(values).sum()))
    else:
        values, unreadable = (each[:, None] for each in numbers(column))
        if np.isnan(values).all():
            raise refusal("target_text", file, column=titles[0])
        if unclear := ambiguous_number(column):
            raise refusal("unclear_target", file, value=unclear, column=titles[0])
        notes.add("number_column", column=repr(titles[0]))
        notes.add("not_targets", column[unreadable[:, 0]].unique(), column=repr(titles[0]))
    no_classes: dict[str, Any] = {"labels": np.full(len(table), UNLABELLED), "class_names": ()}
    return no_classes | {"task": task, "values": values, "target_names": tuple(titles)}


def guess_graph_targets(table: pd.DataFrame, file: str, notes: Notes) -> list[str]:
    """The only usable column, one named as a target, or all if all are yes/no."""

    def is_usable(title: str) -> bool:
        column, (values, unreadable) = table[title], numbers(table[title])
        is_numbering = len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all()
        is_class = column.nunique() <= min(MAX_WHOLE_CLASSES, max(2, len(column) / 2))
        is_id = names.key(title) in ("num", "no", "number") or (names.is_id(title) and not is_class)
        is_readable = is_class or not unreadable.any() or is_quantity(column)
        is_readable = is_readable or flags(column) is not None
        return column.nunique() > 1 and is_readable and not (is_id or is_numbering)

    usable = [title for title in table if is_usable(title)]
    if not usable:
        raise refusal("no_targets", file, items=some(table, 12) or Message("none"))
    named = [title for title in usable if names.words(title) & set(names.TARGET_WORDS)]
    if len(usable) == 1 or len(named) == 1:
        return named or usable
    if all(flags(table[title]) is not None for title in usable):
        return usable
    chosen = (named or usable)[-1]
    notes.add("guessed_target", column=repr(chosen), items=some(usable, 8))
    return [chosen]
