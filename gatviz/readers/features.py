"""Node features from columns or, when there are none, from the graph itself."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.errors import refusal
from gatviz.graph import Array, Features
from gatviz.limits import check_limit
from gatviz.messages import Note
from gatviz.readers import column_names as names
from gatviz.readers.columns import ambiguous_number, categories, numbers
from gatviz.words import some

MAX_CATEGORIES, MAX_IDENTITY = 100, 20_000
MOSTLY = 0.8  # a column with this share of numbers is numeric, and its other cells are missing


def encode_columns(
    table: pd.DataFrame, labels: Array, is_forced: bool, file: str, notes: list[Note]
) -> tuple[Features | None, list[str], list[str]]:
    """The feature matrix, its column names, and the table's columns that were used.

    Columns that the user chose (`is_forced`) are used even if they look like ids or the class.
    """
    blocks: list[Features] = []
    feature_names: list[str] = []
    used: dict[str, list[str]] = defaultdict(list)
    left_out: dict[str, list[str]] = defaultdict(list)
    missing: list[str] = []
    for title, column in table.items():
        values, unreadable = numbers(column)
        present = ~np.isnan(values)
        is_numeric = present.any() and present.sum() >= MOSTLY * (present | unreadable).sum()
        if is_numeric:
            codes, levels = pd.factorize(values)
        else:
            codes, levels, _ = categories(column)
        reason = _reason_to_skip(title, codes, len(levels), values if is_numeric else None, labels)
        if is_numeric and (unclear := ambiguous_number(column)):
            note = Note("left_unclear", value=repr(unclear), items=repr(title))
            if is_forced:
                raise refusal("said", file, note=note)
            notes.append(note)
            continue
        if reason and not is_forced:
            left_out[reason].append(title)
            continue
        if (codes < 0).any():
            missing.append(f"{title} ({int((codes < 0).sum()):,})")
        if is_numeric:
            if unreadable.any():
                notes.append(
                    Note("not_numbers", items=some(column[unreadable].unique()), column=repr(title))
                )
            is_flag = np.isin(levels, (0, 1)).all()
            blocks.append(
                (np.nan_to_num(values) if is_flag else _standardised(values))[:, None].astype(
                    np.float32
                )
            )
            feature_names.append(title)
            used["flags" if is_flag else "scaled"].append(title)
        else:
            rows = np.flatnonzero(codes >= 0)
            blocks.append(
                sparse.csr_array(
                    (np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), len(levels))
                )
            )
            feature_names += [f"{title} = {level}" for level in levels]
            used["one_hot"].append(title)
        check_limit("features", len(feature_names), file)
    notes += [Note(how, items=some(titles)) for how, titles in (used | left_out).items()]
    if missing:
        notes.append(Note("filled", items=some(missing)))
    chosen = {title for titles in used.values() for title in titles}
    return (
        side_by_side(blocks) if feature_names else None,
        feature_names,
        [t for t in table if t in chosen],
    )


def _reason_to_skip(
    title: str, codes: Array, levels: int, values: Array | None, labels: Array
) -> str | None:
    size, filled = len(codes), int((codes >= 0).sum())
    if levels + (filled < size and values is None) < 2:
        return "left_constant"
    is_numbering = (
        values is not None and size > 9 and levels == size and (np.diff(values) == 1).all()
    )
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
    values = values / (np.nanmax(np.abs(values)) or 1)  # so that squaring cannot overflow
    return np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1))


def side_by_side(blocks: Sequence[Features]) -> Features:
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.hstack(blocks)


def substitute_features(
    kind: str | None, adjacency: sparse.csr_array, notes: list[Note], is_set: bool
) -> tuple[Features, list[str], str]:
    """Identity or structural features, with their names and the kind that was used."""
    size = adjacency.shape[0]
    notes += [] if kind else [Note("no_features")]
    if (
        kind or ("identity" if size <= MAX_IDENTITY and not is_set else "structural")
    ) == "identity":
        notes.append(Note("identity", count=size))
        return sparse.eye_array(size), [], "identity"
    degree = adjacency.sum(axis=1)
    around = adjacency @ degree / np.maximum(degree, 1)
    walk = np.full(size, 1.0)
    for _ in range(20):
        walk = 0.15 + 0.85 * (adjacency @ (walk / np.maximum(degree, 1)))
    measures = {"degree": degree, "neighbours' degree": around, "PageRank": walk}
    notes.append(Note("structural"))
    return (
        np.column_stack([_standardised(np.log1p(m)) for m in measures.values()]),
        list(measures),
        "structural",
    )
