"""Features from columns or, for nodes that have none, from the graph itself."""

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
from gatviz.messages.quoting import quoted
from gatviz.readers.columns import names
from gatviz.readers.columns.kinds import MOSTLY
from gatviz.readers.columns.values import (
    ambiguous_number,
    categories,
    censored,
    note_bounds,
    numbers,
)

MAX_IDENTITY = 20_000
MAX_NODE_CATEGORIES = 1000
MAX_EDGE_CATEGORIES = 100  # edge features are stored dense
MAX_DISTINCT_SHARE = 0.6  # with more different texts among its cells, a column is free text
MIN_ROW_NUMBERS = 10  # fewer numbers may count upwards by chance
PAGERANK_DAMPING = 0.85
PAGERANK_STEPS = 20
UNSCALED = (0.0, 1.0)


@dataclass
class Encoded:
    """Features, a block of columns at a time."""

    blocks: list[Features] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    scaling: list[tuple[float, float]] = field(default_factory=list)  # each mean and deviation
    columns: list[str] = field(default_factory=list)  # those of the table that were used
    filled: list[str] = field(default_factory=list)  # and those of them that had blanks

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


class _Column:
    """A table's column, read as numbers if most of its cells are, or else as categories."""

    def __init__(self, title: str, cells: pd.Series) -> None:
        self.title = title
        self.cells = cells
        self.values, self.unreadable = numbers(cells)
        count = np.count_nonzero(~np.isnan(self.values))
        self.is_numeric = count > 0 and count >= MOSTLY * (count + self.unreadable.sum())
        if self.is_numeric:
            self.codes, self.levels = pd.factorize(self.values)
        else:
            self.codes, self.levels, _ = categories(cells)
        self.blanks = np.count_nonzero(self.codes < 0)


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
    with_blanks = []
    treated: dict[str, list[str]] = defaultdict(list)  # by the id of the note that says how
    for title, cells in table.items():
        column = _Column(title, cells)
        unclear = ambiguous_number(cells) if column.is_numeric else None
        if unclear:
            notes.add("left_unclear", [title], value=quoted(unclear))
            if title in forced:
                raise GatvizError("{file}: {note}", file=file, note=notes[-1])
            continue
        reason = _reason_to_skip(column, labels, max_categories)
        if reason and title not in forced:
            treated[reason].append(title)
            continue
        how = _add_column(encoded, column)
        check_limit("features", len(encoded.scaling), file)
        treated[how].append(title)
        if column.blanks:
            encoded.filled.append(title)
            with_blanks.append(f"{title} ({column.blanks:,})")
        if column.is_numeric:
            notes.add("not_numbers", cells[column.unreadable].unique(), column=quoted(title))
            note_bounds(censored(cells, column.values), title, notes)
    for how, titles in treated.items():
        notes.add(how, titles)
    notes.add("filled", with_blanks)


def _add_column(encoded: Encoded, column: _Column) -> str:
    """Returns the id of the note that says how it was encoded."""
    encoded.columns.append(column.title)
    if not column.is_numeric:
        titles = [f"{column.title} = {level}" for level in column.levels]
        encoded.add(_one_hot(column.codes, len(column.levels)), titles)
        return "one_hot"
    if len(column.levels) <= 2 and set(column.levels) <= {0, 1}:
        is_known = ~np.isnan(column.values)
        filled = np.where(is_known, column.values, column.values[is_known].mean())
        encoded.add(filled[:, None].astype(np.float32), [column.title])
        return "flags"
    standard, scaling = _standardised(column.values)
    encoded.add(standard[:, None].astype(np.float32), [column.title], scaling)
    return "scaled"


def _one_hot(codes: Array, levels: int) -> sparse.csr_array:
    rows = np.flatnonzero(codes >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), levels))


def _reason_to_skip(column: _Column, labels: Array, max_categories: int) -> str | None:
    """The id of the note that says why the column is no feature."""
    if _is_constant(column):
        return "left_constant"
    if names.is_id(column.title) or _numbers_the_rows(column):
        return "left_id"
    if _copies_the_class(column, labels):
        return "left_copy"
    if column.is_numeric:
        return None
    filled = len(column.codes) - column.blanks
    if len(column.levels) > max(2, MAX_DISTINCT_SHARE * filled):
        return "left_texts"
    if len(column.levels) > max_categories:
        return "left_categories"
    return None


def _is_constant(column: _Column) -> bool:
    """A blank differs from a lone category, but among numbers it becomes their mean."""
    if column.blanks and not column.is_numeric:
        return len(column.levels) == 0
    return len(column.levels) < 2


def _numbers_the_rows(column: _Column) -> bool:
    if not column.is_numeric or names.key(column.title) in names.WEIGHTS:
        return False
    return len(column.values) >= MIN_ROW_NUMBERS and bool((np.diff(column.values) == 1).all())


def _copies_the_class(column: _Column, labels: Array) -> bool:
    """Whether its values and the classes match one to one, in the rows that have both."""
    has_both = (labels >= 0) & (column.codes >= 0)
    labels = labels[has_both]
    codes = column.codes[has_both]
    classes = len(np.unique(labels))
    levels = len(column.levels)
    if not 1 < classes < len(labels) or levels > 2 * classes:
        return False
    pairs = len(np.unique(labels * levels + codes))
    return pairs == classes == len(np.unique(codes))


def _standardised(values: Array) -> tuple[Array, tuple[float, float]]:
    """With the mean in place of missing values; and the mean and deviation that were used."""
    is_known = ~np.isnan(values)
    largest = np.abs(values[is_known]).max() or 1
    shrunk = values / largest  # so that squaring cannot overflow
    mean = shrunk[is_known].mean()
    deviation = shrunk[is_known].std() or 1
    standard = np.where(is_known, (shrunk - mean) / deviation, 0)
    return standard, (float(mean * largest), float(deviation * largest))


def adjacency_of(edges: Array, size: int) -> sparse.csr_array:
    """Symmetric, of zeros and ones, and without self-loops."""
    senders, receivers = edges[edges[:, 0] != edges[:, 1]].T
    one_way = sparse.csr_array((np.ones(len(senders)), (senders, receivers)), (size, size))
    return ((one_way + one_way.T) > 0).astype(float)


def add_substitute(
    encoded: Encoded, kind: str | None, adjacency: sparse.csr_array, notes: Notes, is_set: bool
) -> None:
    """Add "identity" or "structural" features; with no `kind`, whichever suits the graph."""
    size = adjacency.shape[0]
    if not kind:
        notes.add("no_features")
        kind = "identity" if size <= MAX_IDENTITY and not is_set else "structural"
    notes.add(kind, count=size)
    encoded.columns.append(kind)
    if kind == "identity":
        encoded.add(sparse.eye_array(size), [])
        return
    measures = structural_measures(adjacency)
    columns = []
    for values in measures.values():
        standard, _ = _standardised(np.log1p(values))
        columns.append(standard)
    encoded.add(np.column_stack(columns), list(measures))


def structural_measures(adjacency: sparse.csr_array) -> dict[str, Array]:
    degree = adjacency.sum(axis=1)
    divisor = np.maximum(degree, 1)
    rank = np.ones(len(degree))
    for _ in range(PAGERANK_STEPS):
        rank = (1 - PAGERANK_DAMPING) + PAGERANK_DAMPING * (adjacency @ (rank / divisor))
    return {"degree": degree, "neighbours' degree": adjacency @ degree / divisor, "PageRank": rank}
