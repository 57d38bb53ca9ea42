"""Tables in which another program has packed its edges in a way of its own."""

from dataclasses import replace

import pandas as pd

from gatviz.messages.notes import Notes
from gatviz.readers.columns import names
from gatviz.readers.tables.grids import MAX_TITLE_ROWS, Grid
from gatviz.readers.tables.headers import is_known_header

NEO4J_TITLES = ("_id", "_labels", "_start", "_end")
CYTOSCAPE_NAMES = ("name", "sharedname")


def unpacked(grid: Grid) -> list[Grid]:
    """A plain table of edges, and of nodes if it has them."""
    for at, row in enumerate(grid.top(MAX_TITLE_ROWS)):
        if all(names.find(row, title) for title in NEO4J_TITLES):
            grid.skip_titles(at)
            return _neo4j(grid)
        if names.edge_ends(row):
            break
        if names.find(row, "interaction") and names.first_of(row, CYTOSCAPE_NAMES):
            grid.skip_titles(at)
            return [_cytoscape(grid)]
        if is_known_header(row):
            break
    return [grid]


def _neo4j(grid: Grid) -> list[Grid]:
    """Node rows and edge rows share one table, and each kind leaves the other's columns blank."""
    rows = grid.cells.iloc[1:]
    is_edge = rows[_column(grid, "_id")] == ""
    if not is_edge.any():
        return [grid]
    end_columns = [_column(grid, "_start"), _column(grid, "_end")]
    edges = rows[is_edge]
    others = _under_header(grid, edges).drop(columns=end_columns, errors="ignore")
    edge_grid = _edge_grid(grid, edges[end_columns].to_numpy().tolist(), others)
    if is_edge.all():
        return [edge_grid]
    node_grid = replace(grid, cells=_under_header(grid, rows[~is_edge]), notes=Notes())
    return [edge_grid, node_grid]


def _column(grid: Grid, title: str) -> int:
    header = grid.first_row
    return grid.cells.columns[header.index(names.find(header, title) or title)]


def _under_header(grid: Grid, rows: pd.DataFrame) -> pd.DataFrame:
    """Some of the grid's rows, with only the columns that they fill."""
    is_filled = (rows != "").any()
    return pd.concat([grid.cells.iloc[:1], rows]).loc[:, is_filled]


def _cytoscape(grid: Grid) -> Grid:
    """An edge's ends are only in its name, as in "oak (pp) elm"."""
    header = grid.first_row
    name_titles = names.all_of(header, CYTOSCAPE_NAMES)
    rows = grid.cells.iloc[1:]
    edge_names = rows[_column(grid, name_titles[0])]
    kinds = rows[_column(grid, "interaction")]
    parts = [name.split(f" ({kind}) ") for name, kind in zip(edge_names, kinds, strict=True)]
    if not any(len(each) == 2 for each in parts):
        return grid
    ends = [each if len(each) == 2 else ["", ""] for each in parts]
    used = [*name_titles, names.find(header, "shared interaction")]
    others = grid.cells.loc[:, [title not in used for title in header]]
    return _edge_grid(grid, ends, others)


def _edge_grid(grid: Grid, ends: list[list[str]], rest: pd.DataFrame) -> Grid:
    table = pd.DataFrame([["source", "target"], *ends], rest.index, dtype="str")
    return replace(grid, cells=pd.concat([table, rest], axis=1, ignore_index=True))
