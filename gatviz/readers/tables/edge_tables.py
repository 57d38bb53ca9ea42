"""One graph from tables: which of them has the edges, and which the nodes."""

from typing import NamedTuple

import pandas as pd

from gatviz.core.limits import check_limit
from gatviz.messages.notes import Note
from gatviz.readers.columns import names
from gatviz.readers.raw import Choices, RawGraph
from gatviz.readers.spelling import among
from gatviz.readers.tables.adjacency import find_matrix, read_adjacency
from gatviz.readers.tables.edge_lists import read_edge_list
from gatviz.readers.tables.grids import Grid
from gatviz.readers.tables.headers import drop_titles
from gatviz.readers.tables.node_tables import MAX_ID_CANDIDATES, add_node_table, possible_ids

ROWS_SEARCHED_FOR_REPEATS = 100_000
SAMPLE_EDGES = 500
LEADING_COLUMNS = 3  # the two ends, and perhaps an edge's own id


def read_grids(grids: list[Grid], choices: Choices) -> RawGraph:
    for grid in grids:
        drop_titles(grid)
    edges = max(grids, key=lambda grid: _edge_likeness(grid, grids, choices))
    others = [grid for grid in grids if grid is not edges]
    nodes = _node_grid(edges, others)

    if matrix := find_matrix(edges):
        raw = read_adjacency(matrix, edges.name)
    else:
        raw = read_edge_list(edges, choices, possible_ids(nodes) if nodes else None)
    notes = list(edges.notes)
    if nodes:
        add_node_table(raw, nodes, choices)
        notes += nodes.notes
    notes += [Note("ignored", file=grid.name) for grid in others if grid is not nodes]
    raw.notes[:0] = notes
    return raw


class _EdgeLikeness(NamedTuple):
    """Signs that a table has the edges, with the strongest first."""

    is_evident: bool
    first_column_repeats: bool
    overlap: float


def _edge_likeness(grid: Grid, grids: list[Grid], choices: Choices) -> _EdgeLikeness:
    header = grid.first_row
    names_ends = bool(names.edge_ends(header) or names.find(header, choices.sender))
    first_column = grid.cells.iloc[:ROWS_SEARCHED_FOR_REPEATS, 0]
    return _EdgeLikeness(
        is_evident=names_ends or find_matrix(grid) is not None,
        first_column_repeats=len(header) > 1 and not first_column.is_unique,
        overlap=max((_overlap(grid, other) for other in grids if other is not grid), default=0),
    )


def _node_grid(edges: Grid, others: list[Grid]) -> Grid | None:
    """A second file is meant as the nodes, but a workbook's other sheet may be about anything."""
    if not others:
        return None
    nodes = max(others, key=lambda grid: _overlap(edges, grid))
    if nodes.is_sheet and not _overlap(edges, nodes):
        return None
    check_limit("nodes", len(nodes.cells) - 1, nodes.name)
    return nodes


def _overlap(edges: Grid, nodes: Grid) -> float:
    """The largest share of the edge table's leading cells that one node column holds."""
    leading = edges.cells.iloc[:SAMPLE_EDGES, :LEADING_COLUMNS]
    ends = pd.Series(leading.to_numpy().ravel(), dtype="str").str.lower()
    columns = nodes.cells.iloc[:, :MAX_ID_CANDIDATES].items()
    return max(among(ends, column.str.lower()).mean() for _, column in columns)
