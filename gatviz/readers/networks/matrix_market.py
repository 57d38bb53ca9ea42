"""Matrix Market. SciPy's reader is not used: it can abort the whole process on a damaged file."""

import io
import re

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.readers.raw import RawGraph, check_square, is_one_way, numbered

_BANNER = re.compile(
    r"\s*%+\s*MatrixMarket\s+matrix\s+(?P<layout>coordinate|array)\s+\w+\s+(?P<symmetry>\S+)",
    re.IGNORECASE,
)
_SIZE_LINE = re.compile(r"^[ \t]*(\d+)[ \t]+(\d+)(?:[ \t]+(\d+))?[ \t]*$", re.MULTILINE)


def read_matrix_market(text: str, name: str) -> RawGraph:
    """Rows send to columns, and ids start at 1 as they do in the file."""
    banner = _BANNER.match(text)
    size_line = _SIZE_LINE.search(text)
    if not banner or not size_line:
        raise GatvizError(
            "{file}, line 1: a Matrix Market file starts with '%%MatrixMarket matrix coordinate"
            " …' and then gives its size.",
            file=name,
        )
    size, columns, declared = (int(number) for number in size_line.groups(default="0"))
    check_square((size, columns), name)
    check_limit("edges", declared, name)
    symmetry = banner["symmetry"].casefold()
    entries = _lines_of_numbers(text[size_line.end() :])
    if banner["layout"].casefold() == "array":
        entries = _with_coordinates(entries[:, 0], size, symmetry, name)
    else:
        _check_count(len(entries), declared, name)

    has_values = entries.shape[1] > 2
    if has_values:
        entries = entries[entries[:, 2] != 0]
    edges = _edges(entries[:, :2], size, name)
    raw = numbered(name, size, edges, first_id=1)
    raw.directed = symmetry == "general" and is_one_way(edges, size)
    if has_values and (entries[:, 2] != 1).any():
        raw.edge_columns = pd.DataFrame({"weight": entries[:, 2]})
    return raw


def _lines_of_numbers(body: str) -> Array:
    if not body.strip():
        return np.empty((0, 2))
    return np.loadtxt(io.StringIO(body), comments="%", ndmin=2)


def _with_coordinates(values: Array, size: int, symmetry: str, name: str) -> Array:
    """[entry, (row, column, value)] of a dense matrix, which is stored column by column."""
    if symmetry == "general":
        _check_count(len(values), size * size, name)
        columns, rows = np.divmod(np.arange(size * size), size)
    else:  # only a triangle is stored, and of a skew matrix not even the diagonal
        offset = 1 if symmetry == "skew-symmetric" else 0
        side = size - offset
        _check_count(len(values), side * (side + 1) // 2, name)
        columns, rows = np.triu_indices(size, offset)
    return np.column_stack([rows + 1, columns + 1, values])


def _check_count(count: int, declared: int, name: str) -> None:
    if count != declared:
        raise GatvizError(
            "{file} declares {declared:,} entries but holds {count:,}. It may be cut short.",
            file=name,
            declared=declared,
            count=count,
        )


def _edges(coordinates: Array, size: int, name: str) -> Array:
    is_node = (coordinates >= 1) & (coordinates <= size) & (coordinates % 1 == 0)
    if not is_node.all():
        raise GatvizError(
            "{file}: an entry names node {node:g}, but the nodes run from 1 to {count:,}.",
            file=name,
            node=coordinates[~is_node][0],
            count=size,
        )
    return coordinates.astype(np.int64) - 1
