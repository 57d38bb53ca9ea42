"""Node features from columns or, when there are none, from the graph itself."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.arrays import Array, Features
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Notes
from gatviz.readers.columns import names
from gatviz.readers.columns.kinds import MOSTLY
from gatviz.readers.columns.values import ambiguous_number, categories, censored, numbers

MAX_IDENTITY = 20_000
MAX_NODE_CATEGORIES = 1000
MAX_EDGE_CATEGORIES = 100  # edge features are stored dense
UNSCALED = (0.0, 1.0)


@dataclass
class Encoded:
    """Features, a block of columns at a time."""

    blocks: list[Features] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    scaling: list[tuple[float, float]] = field(default_factory=list)  # each mean and deviation
    columns: list[str] = field(default_factory=list)  # those of the table that were used

    def add(
        self, block: Features, names: Sequence[str], scaling: tuple[float, float] = UNSCALED
    ) -> None:
        self.blocks.append(block)
        self.names += names
        self.scaling += [scaling] * block.shape[1]

    def matrix(self) -> Features:
        if any(map(sparse.issparse, self.blocks)):
            return sparse.hstack([sparse.csr_array(block) for block in self.blocks], format="csr")
        return np.hstack(self.blocks)

    def scaling_array(self) -> Array | None:
        return None if set(self.scaling) <= {UNSCALED} else np.array(self.scaling)


def encode_columns(
    encoded: Encoded,
    table: pd.DataFrame,
    labels: Array,
    forced: Collection[str],
    max_categories: int,
    file: str,
    notes: Notes,
) -> None:
    """Add the table's usable columns. `forced` ones are used even if they look like an id."""
    missing = []
    treated: dict[str, list[str]] = defaultdict(list)  # by the id of the note that says how
    for title, column in table.items():
        values, unreadable = numbers(column)
        present = ~np.isnan(values)
        is_numeric = present.any() and present.sum() >= MOSTLY * (present | unreadable).sum()
        codes, levels = pd.factorize(values) if is_numeric else categories(column)[:2]
        if is_numeric and (unclear := ambiguous_number(column)):
            notes.add("left_unclear", [title], value=repr(unclear))
            if title in forced:
                raise GatvizError("{file}: {note}", file=file, note=notes[-1])
            continue
        reason = _reason_to_skip(title, codes, len(levels), values if is_numeric else None, labels)
        if not reason and not is_numeric and len(levels) > max_categories:
            reason = "left_categories"
        if reason and title not in forced:
            treated[reason].append(title)
            continue
        if (codes < 0).any():
            missing.append(f"{title} ({(codes < 0).sum():,})")
        if not is_numeric:
            how = "one_hot"
            encoded.add(_one_hot(codes, len(levels)), [f"{title} = {level}" for level in levels])
        elif set(levels[:3]) <= {0, 1}:
            how = "flags"
            filled = np.where(present, values, values[present].mean())
            encoded.add(filled[:, None].astype(np.float32), [title])
        else:
            how = "scaled"
            standard, scaling = _standardised(values)
            encoded.add(standard[:, None].astype(np.float32), [title], scaling)
        if is_numeric:
            _note_odd_cells(column, values, unreadable, notes)
        treated[how].append(title)
        encoded.columns.append(title)
        check_limit("features", len(encoded.scaling), file)
    for how, titles in (treated | {"filled": missing}).items():
        notes.add(how, titles)


def _one_hot(codes: Array, levels: int) -> sparse.csr_array:
    rows = np.flatnonzero(codes >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), levels))


def _note_odd_cells(column: pd.Series, values: Array, unreadable: Array, notes: Notes) -> None:
    if unreadable.any():
        notes.add("not_numbers", column[unreadable].unique(), column=repr(column.name))
    if len(bounds := censored(column, values)):
        notes.add("censored", bounds.unique(), count=len(bounds), column=repr(column.name))


def _reason_to_skip(
    title: str, codes: Array, levels: int, values: Array | None, labels: Array
) -> str | None:
    size, filled = len(codes), int((codes >= 0).sum())
    if levels + (filled < size and values is None) < 2:
        return "left_constant"
    is_numbering = values is not None and 9 < size == levels and (np.diff(values) == 1).all()
    if names.is_id(title) or (is_numbering and names.key(title) not in names.WEIGHTS):
        return "left_id"
    both = (labels >= 0) & (codes >= 0)
    classes = len(np.unique(labels[both]))
    if levels <= 2 * classes and 1 < classes < both.sum():
        pairs = len(np.unique(labels[both] * levels + codes[both]))
        if pairs == classes == len(np.unique(codes[both])):
            return "left_copy"
    if values is None and levels > max(2, filled * 0.6):
        return "left_texts"
    return None


def _standardised(values: Array) -> tuple[Array, tuple[float, float]]:
    """With the mean in place of missing values; and the mean and deviation that were used."""
    is_known = ~np.isnan(values)
    largest = np.abs(values[is_known]).max() or 1
    shrunk = values / largest  # so that squaring cannot overflow
    mean = shrunk[is_known].mean()
    deviation = shrunk[is_known].std() or 1
    standard = np.where(is_known, (shrunk - mean) / deviation, 0)
    return standard, (float(mean * largest), float(deviation * largest))


def substitute_features(
    kind: str | None, adjacency: sparse.csr_array, notes: Notes, predicts_graphs: bool
) -> tuple[Features, list[str], str]:
    """Identity or structural features, with their names and the kind that was used."""
    size = adjacency.shape[0]
    if not kind:
        notes.add("no_features")
        kind = "identity" if size <= MAX_IDENTITY and not predicts_graphs else "structural"
    notes.add(kind, count=size)
    if kind == "identity":
        return sparse.eye_array(size), [], "identity"
    degree = adjacency.sum(axis=1)
    around = adjacency @ degree / np.maximum(degree, 1)
    walk = np.full(size, 1.0)
    for _ in range(20):
        walk = 0.15 + 0.85 * (adjacency @ (walk / np.maximum(degree, 1)))
    measures = {"degree": degree, "neighbours' degree": around, "PageRank": walk}
    columns = [_standardised(np.log1p(each))[0] for each in measures.values()]
    return np.column_stack(columns), list(measures), "structural"
