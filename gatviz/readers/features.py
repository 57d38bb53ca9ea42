"""Node features from columns or, when there are none, from the graph itself."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.errors import refusal
from gatviz.graph import Array, Features
from gatviz.limits import check_limit
from gatviz.messages import Notes
from gatviz.readers import column_names as names
from gatviz.readers.columns import ambiguous_number, categories, numbers

MAX_CATEGORIES, MAX_IDENTITY = 100, 20_000
MOSTLY = 0.8  # a column with this share of numbers is numeric, and its other cells are missing


def encode_columns(
    table: pd.DataFrame, labels: Array, is_forced: bool, file: str, notes: Notes
) -> tuple[Features | None, list[str], list[str]]:
    """The feature matrix, its column names, and the table's columns that were used.

    Columns that the user chose (`is_forced`) are used even if they look like ids or the class.
    """
    blocks, feature_names, used, missing = list[Features](), list[str](), [], []
    treated: dict[str, list[str]] = defaultdict(list)  # by the id of the note that says how
    for title, column in table.items():
        values, unreadable = numbers(column)
        present = ~np.isnan(values)
        is_numeric = present.any() and present.sum() >= MOSTLY * (present | unreadable).sum()
        codes, levels = pd.factorize(values) if is_numeric else categories(column)[:2]
        if is_numeric and (unclear := ambiguous_number(column)):
            notes.add("left_unclear", [title], value=repr(unclear))
            if is_forced:
                raise refusal("said", file, note=notes[-1])
            continue
        reason = _reason_to_skip(title, codes, len(levels), values if is_numeric else None, labels)
        if reason and not is_forced:
            treated[reason].append(title)
            continue
        missing += [f"{title} ({(codes < 0).sum():,})"] if (codes < 0).any() else []
        if is_numeric:
            if unreadable.any():
                notes.add("not_numbers", column[unreadable].unique(), column=repr(title))
            how = "flags" if set(levels[:3]) <= {0, 1} else "scaled"
            encoded = np.nan_to_num(values) if how == "flags" else _standardised(values)
            blocks.append(encoded[:, None].astype(np.float32))
        else:
            how, rows = "one_hot", np.flatnonzero(codes >= 0)
            ones = np.ones(len(rows)), (rows, codes[rows])
            blocks.append(sparse.csr_array(ones, shape=(len(codes), len(levels))))
        feature_names += [title] if is_numeric else [f"{title} = {level}" for level in levels]
        treated[how].append(title)
        used.append(title)
        check_limit("features", len(feature_names), file)
    for how, titles in (treated | {"filled": missing}).items():
        notes.add(how, titles)
    return side_by_side(blocks) if feature_names else None, feature_names, used


def _reason_to_skip(
    title: str, codes: Array, levels: int, values: Array | None, labels: Array
) -> str | None:
    size, filled = len(codes), int((codes >= 0).sum())
    if levels + (filled < size and values is None) < 2:
        return "left_constant"
    is_numbering = values is not None and 9 < size == levels and (np.diff(values) == 1).all()
    if names.is_id(title) or is_numbering:
        return "left_id"
    both = (labels >= 0) & (codes >= 0)
    classes = len(np.unique(labels[both]))
    if levels <= 2 * classes and 1 < classes < both.sum():
        pairs = len(np.unique(labels[both] * levels + codes[both]))
        if pairs == classes == len(np.unique(codes[both])):
            return "left_copy"
    if values is None and levels > min(MAX_CATEGORIES, max(2, filled * 0.6)):
        return "left_texts"
    return None


def _standardised(values: Array) -> Array:
    is_known = ~np.isnan(values)
    values = values / (np.abs(values[is_known]).max() or 1)  # so that squaring cannot overflow
    return np.where(is_known, (values - values[is_known].mean()) / (values[is_known].std() or 1), 0)


def side_by_side(blocks: Sequence[Features]) -> Features:
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.hstack(blocks)


def substitute_features(
    kind: str | None, adjacency: sparse.csr_array, notes: Notes, is_set: bool
) -> tuple[Features, list[str], str]:
    """Identity or structural features, with their names and the kind that was used."""
    size = adjacency.shape[0]
    if not kind:
        notes.add("no_features")
        kind = "identity" if size <= MAX_IDENTITY and not is_set else "structural"
    notes.add(kind, count=size)
    if kind == "identity":
        return sparse.eye_array(size), [], "identity"
    degree = adjacency.sum(axis=1)
    around = adjacency @ degree / np.maximum(degree, 1)
    walk = np.full(size, 1.0)
    for _ in range(20):
        walk = 0.15 + 0.85 * (adjacency @ (walk / np.maximum(degree, 1)))
    measures = {"degree": degree, "neighbours' degree": around, "PageRank": walk}
    columns = [_standardised(np.log1p(each)) for each in measures.values()]
    return np.column_stack(columns), list(measures), "structural"
