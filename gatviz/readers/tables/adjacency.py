"""A table that is an adjacency matrix, whose rows send to its columns."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.messages.quoting import some
from gatviz.readers.columns import names
from gatviz.readers.columns.values import numbers
from gatviz.readers.raw import RawGraph, is_one_way, link
from gatviz.readers.spelling import among, loosely
from gatviz.readers.tables.grids import Grid

MAX_EXTRA_LINES = 3  # rows or columns of titles, totals and remarks
MIN_LABELS = 3
MIN_AGREEING_SHARE = 0.7  # of the labels, which are on both sides
MIN_BARE_ROWS = 4  # three rows of three numbers may be edges with weights
SAMPLE_ROWS = 20


@dataclass(frozen=True)
class Matrix:
    cells: pd.DataFrame  # under their column labels, and indexed by line
    row_labels: pd.Series


def find_matrix(grid: Grid) -> Matrix | None:
    """The adjacency matrix that the grid holds, if it holds one."""
    rows, columns = grid.cells.shape
    if min(rows, columns) < MIN_LABELS or abs(rows - columns) > MAX_EXTRA_LINES:
        return None
    return _matrix_of_numbers(grid.cells) or _labelled_matrix(grid.cells)


def read_adjacency(matrix: Matrix, name: str) -> RawGraph:
    row_keys = _keys(matrix.row_labels)
    column_keys = _keys(matrix.cells.columns)
    is_node_row = row_keys.isin(column_keys)
    is_node_column = among(column_keys, row_keys)
    strays = _stray_labels(matrix, ~is_node_row, ~is_node_column, name)

    cells = matrix.cells.loc[is_node_row, is_node_column]
    row_ids = matrix.row_labels[is_node_row].to_numpy(object)
    column_ids = cells.columns.to_numpy(object)
    weights = _weights(cells, name)
    senders, receivers = np.nonzero(weights)
    raw = link(name, row_ids.tolist(), row_ids[senders], column_ids[receivers])
    raw.directed = is_one_way(raw.edges, len(raw.ids))
    edge_weights = weights[senders, receivers]
    if (edge_weights != 1).any():
        raw.edge_columns = pd.DataFrame({"weight": edge_weights})
    raw.notes.add("adjacency", file=name)
    raw.notes.add("not_nodes", strays)
    return raw


def _stray_labels(
    matrix: Matrix, is_stray_row: Array, is_stray_column: Array, name: str
) -> list[str]:
    """Those on one side only. Totals and remarks are left out, but a node's line is refused."""
    labels = [*matrix.row_labels[is_stray_row], *matrix.cells.columns[is_stray_column]]
    rows = [matrix.cells.iloc[at] for at in np.flatnonzero(is_stray_row)]
    columns = [matrix.cells.iloc[:, at] for at in np.flatnonzero(is_stray_column)]
    for label, cells in zip(labels, rows + columns, strict=True):
        is_mostly_numbers = len(numbers(cells).known) > len(cells) / 2
        if is_mostly_numbers and names.key(label) not in names.TOTALS:
            raise GatvizError(
                "Name the same nodes in the rows and the columns: {file} looks like an"
                " adjacency matrix, and these are in only one of them: {items}.",
                file=name,
                items=some(labels),
            )
    return labels


def _weights(cells: pd.DataFrame, name: str) -> Array:
    texts = _flat(cells)
    values, unreadable = numbers(texts)
    if unreadable.any():
        at = int(unreadable.argmax())
        raise GatvizError(
            "{file}, line {line}: {value!r} in the adjacency matrix is not a number.",
            file=name,
            line=cells.index[at // cells.shape[1]],
            value=texts[at],
        )
    return np.nan_to_num(values).reshape(cells.shape)


def _matrix_of_numbers(cells: pd.DataFrame) -> Matrix | None:
    """One with no labels, or with labels along one side only."""
    top = cells.iloc[0]
    row_numbers = [str(at) for at in range(len(cells))]
    layouts = [(cells, row_numbers), (cells.iloc[1:], top.tolist())]
    if top.iloc[1:].str.fullmatch(r"[VX]\d+").all():  # R's names for columns that have none
        layouts.append((cells.iloc[1:, 1:], cells.iloc[1:, 0].tolist()))
    for body, labels in layouts:
        if _is_bare_matrix(body) and len(set(labels)) == len(labels):
            return Matrix(body.set_axis(labels, axis=1), pd.Series(labels, body.index))
    return None


def _is_bare_matrix(cells: pd.DataFrame) -> bool:
    """Square and all numbers: only 0 and 1, or with a diagonal of zeros."""
    rows, columns = cells.shape
    if rows != columns or rows < MIN_BARE_ROWS:
        return False
    values = numbers(_flat(cells)).values.reshape(cells.shape)
    if np.isin(values, (0, 1)).all():
        return True
    return bool(np.isfinite(values).all() and not values.diagonal().any())


def _labelled_matrix(cells: pd.DataFrame) -> Matrix | None:
    """Try each row near the top and each column at a side, for labels that agree."""
    last_column = cells.shape[1] - 1
    for row, column in product(range(MAX_EXTRA_LINES), (0, 1, last_column)):
        top = cells.iloc[row].tolist()
        below = cells.iloc[row + 1 :]
        side = below.iloc[:, column]
        if column == 0 and not top[-1] and top[0] in side.tolist():
            top = ["", *top[:-1]]  # R leaves the corner cell out
        corner = top.pop(column)
        body = below.drop(columns=below.columns[column]).set_axis(top, axis=1)

        agreeing = _keys(side).isin(_keys(body.columns)).sum()
        mostly_agree = agreeing >= max(MIN_LABELS, MIN_AGREEING_SHARE * max(body.shape))
        is_exact = row == column == 0 and sorted(top) == sorted(side)
        labels = side[side != ""]
        are_ids = labels.is_unique and corner not in labels.tolist()
        if (is_exact or mostly_agree) and are_ids and not _is_mostly_words(body):
            return Matrix(body, side)
    return None


def _is_mostly_words(cells: pd.DataFrame) -> bool:
    unreadable = numbers(_flat(cells.head(SAMPLE_ROWS))).unreadable
    return bool(unreadable.mean() >= 0.5)


def _flat(cells: pd.DataFrame) -> pd.Series:
    return pd.Series(cells.to_numpy().ravel(), dtype="str")


def _keys(texts: pd.Series | pd.Index) -> pd.Index:
    return loosely(pd.Index(texts, dtype="str"))
