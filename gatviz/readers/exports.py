"""Tables in which another program has packed its edges in a way of its own."""

from dataclasses import replace

import pandas as pd

from gatviz.messages import Notes
from gatviz.readers import column_names as names
from gatviz.readers.grids import Grid


def unpacked(grid: Grid) -> list[Grid]:
    """A plain table of edges, and of nodes if it has them."""
    header, rows = grid.cells.iloc[0].tolist(), grid.cells.iloc[1:]
    column = dict(zip(header, grid.cells.columns, strict=True))
    if {"_id", "_start", "_end"} <= column.keys():  # Neo4j: node rows, then edge rows
        at, is_edge = header.index("_start"), rows[column["_start"]] != ""
        parts = (rows.index[is_edge], slice(at, None)), (rows.index[~is_edge], slice(at))
        top = grid.cells.index[:1]
        return [
            replace(grid, cells=grid.cells.loc[top.union(lines)].iloc[:, span], notes=Notes())
            for lines, span in parts
        ]
    if {"name", "interaction"} <= column.keys() and not names.edge_ends(header):  # Cytoscape
        pairs = zip(rows[column["name"]], rows[column["interaction"]], strict=True)
        ends = [title.split(f" ({kind}) ") for title, kind in pairs]
        if all(len(each) == 2 for each in ends):
            table = pd.DataFrame([["source", "target"], *ends], grid.cells.index, dtype="str")
            rest = [
                at
                for title, at in column.items()
                if title not in ("name", "shared name", "shared interaction")
            ]
            return [
                replace(grid, cells=pd.concat([table, grid.cells[rest]], axis=1, ignore_index=True))
            ]
    return [grid]
