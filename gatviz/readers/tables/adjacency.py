"""A table that is an adjacency matrix, whose rows send to its columns."""

from itertools import product

import numpy as np
import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.messages.quoting import some
from gatviz.readers.columns import names
from gatviz.readers.columns.values import numbers
from gatviz.readers.raw import RawGraph, is_one_way, link
from gatviz.readers.spelling import among, loosely
from gatviz.readers.tables.grids import Grid

MAX_EXTRA_LINES = 3  # rows or columns of titles, totals and remarks


def is_adjacency(grid: Grid) -> bool:
    return _labelled(grid.cells) is not None


def read_adjacency(grid: Grid) -> RawGraph:
    table = _labelled(grid.cells)
    assert table is not None
    body, side = table
    across, down = _keys(body.columns), _keys(side)
    is_row, is_column = down.isin(across), among(across, down)
    strays = [*side[~is_row], *body.columns[~is_column]]
    lines = [*(body.iloc[at] for at in np.flatnonzero(~is_row))]
    lines += [body.iloc[:, at] for at in np.flatnonzero(~is_column)]
    for label, line in zip(strays, lines, strict=True):
        if names.key(label) not in names.TOTALS and np.isfinite(numbers(line)[0]).mean() > 0.5:
            raise GatvizError(
                "Name the same nodes in the rows and the columns: {file} looks like an"
                " adjacency matrix, and these are in only one of them: {items}.",
                file=grid.name,
                items=some(strays),
            )
    body, ids = body.loc[is_row, is_column], side[is_row].to_numpy(object)
    cells = pd.Series(body.to_numpy().ravel(), dtype="str")
    values, unreadable = numbers(cells)
    if unreadable.any():
        at = int(unreadable.argmax())
        raise GatvizError(
            "{file}, line {line}: {value!r} in the adjacency matrix is not a number.",
            file=grid.name,
            line=body.index[at // body.shape[1]],
            value=cells[at],
        )
    weights = np.nan_to_num(values).reshape(body.shape)
    senders, receivers = np.nonzero(weights)
    raw = link(grid.name, ids.tolist(), ids[senders], body.columns.to_numpy(object)[receivers])
    raw.directed = is_one_way(raw.edges, len(raw.ids))
    if (weights[senders, receivers] != 1).any():
        raw.edge_columns = pd.DataFrame({"weight": weights[senders, receivers]})
    raw.notes.add("adjacency", file=grid.name)
    raw.notes.add("not_nodes", strays)
    return raw


def _keys(texts: pd.Series | pd.Index) -> pd.Index:
    return loosely(pd.Index(texts, dtype="str"))


def _labelled(cells: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series] | None:
    """The cells under their column labels, and the row labels; None unless the two agree."""
    rows, columns = cells.shape
    if min(rows, columns) < 3 or abs(rows - columns) > MAX_EXTRA_LINES:
        return None
    top = cells.iloc[0]
    layouts = [(cells, map(str, range(rows))), (cells.iloc[1:], top)]
    if top.iloc[1:].str.fullmatch(r"[VX]\d+").all():  # R's names for columns that have none
        layouts.append((cells.iloc[1:, 1:], cells.iloc[1:, 0]))
    for body, labels in layouts:
        if _is_bare_matrix(body) and (side := pd.Series(list(labels), body.index)).is_unique:
            return body.set_axis(side.tolist(), axis=1), side
    for row, column in product(range(MAX_EXTRA_LINES), (0, 1, columns - 1)):
        top, below = cells.iloc[row].tolist(), cells.iloc[row + 1 :]
        if column == 0 and not top[-1] and top[0] in below.iloc[:, 0].tolist():
            top = ["", *top[:-1]]  # R leaves the corner cell out
        corner, side = top.pop(column), below.iloc[:, column]
        body = below.drop(columns=below.columns[column]).set_axis(top, axis=1)
        agreeing = _keys(side).isin(_keys(body.columns)).sum()
        needed = max(3, 0.7 * max(body.shape))
        is_exact = row == column == 0 and sorted(top) == sorted(side)
        named = side[side != ""]
        if (is_exact or agreeing >= needed) and named.is_unique and corner not in named.tolist():
            sample = pd.Series(body.head(20).to_numpy().ravel(), dtype="str")
            if numbers(sample)[1].mean() < 0.5:
                return body, side
    return None


def _is_bare_matrix(cells: pd.DataFrame) -> bool:
    """Square and all numbers: only 0 and 1, or with a diagonal of zeros."""
    if not len(cells) == cells.shape[1] > 3:
        return False
    values = numbers(pd.Series(cells.to_numpy().ravel(), dtype="str"))[0].reshape(cells.shape)
    return bool(
        np.isin(values, (0, 1)).all() or (np.isfinite(values).all() and not values.diagonal().any())
    )
