"""Tables in which another program has packed its edges in a way of its own."""

from dataclasses import replace

import pandas as pd

from gatviz.messages.notes import Notes
from gatviz.readers.columns import names
from gatviz.readers.tables.grids import MAX_TITLE_ROWS, Grid, is_known_header

NEO4J = ("_id", "_labels", "_start", "_end")


def unpacked(grid: Grid) -> list[Grid]:
    """A plain table of edges, and of nodes if it has them."""
    for at, row in enumerate(grid.top(MAX_TITLE_ROWS)):
        if all(names.find(row, title) for title in NEO4J):
            unpack = _neo4j
        elif names.edge_ends(row):
            break
        elif names.find(row, "interaction") and names.first_of(row, ("name", "sharedname")):
            unpack = _cytoscape
        elif is_known_header(row):
            break
        else:
            continue
        grid.skip_titles(at)
        return unpack(grid, grid.top(1)[0])
    return [grid]


def _neo4j(grid: Grid, header: list[str]) -> list[Grid]:
    """Node rows and edge rows share one table, and each kind leaves the other's columns blank."""
    ids, _, *ends = (grid.cells.columns[header.index(names.find(header, t) or t)] for t in NEO4J)
    rows = grid.cells.iloc[1:]
    edges, nodes = rows[rows[ids] == ""], rows[rows[ids] != ""]
    if edges.empty:
        return [grid]

    def filled(part: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([grid.cells.iloc[:1], part]).loc[:, (part != "").any()]

    rest = filled(edges).drop(columns=ends, errors="ignore")
    listed = [] if nodes.empty else [replace(grid, cells=filled(nodes), notes=Notes())]
    return [_edge_grid(grid, edges[ends].to_numpy().tolist(), rest), *listed]


def _cytoscape(grid: Grid, header: list[str]) -> list[Grid]:
    """An edge's ends are only in its name, as in "oak (pp) elm"."""
    titles = names.all_of(header, ("name", "sharedname"))
    rows = grid.cells.iloc[1:].set_axis(header, axis=1).loc[:, ~pd.Index(header).duplicated()]
    pairs = zip(rows[titles[0]], rows[names.find(header, "interaction")], strict=True)
    ends = [title.split(f" ({kind}) ") for title, kind in pairs]
    if not any(len(each) == 2 for each in ends):
        return [grid]
    repeats = [*titles, names.find(header, "shared interaction")]
    rest = grid.cells.loc[:, [title not in repeats for title in header]]
    return [_edge_grid(grid, [each if len(each) == 2 else ["", ""] for each in ends], rest)]


def _edge_grid(grid: Grid, ends: list[list[str]], rest: pd.DataFrame) -> Grid:
    table = pd.DataFrame([["source", "target"], *ends], rest.index, dtype="str")
    return replace(grid, cells=pd.concat([table, rest], axis=1, ignore_index=True))
