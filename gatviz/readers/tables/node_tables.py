"""A table with a row for each node, joined to the edges by id."""

import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.messages.quoting import quoted, some
from gatviz.readers.columns import names
from gatviz.readers.raw import Choices, RawGraph, link
from gatviz.readers.spelling import among, loosely
from gatviz.readers.tables.grids import Grid
from gatviz.readers.tables.headers import split_header

MAX_ID_CANDIDATES = 8
MIN_COVERAGE = 0.5  # of the edges' nodes, for a column to be their ids beyond doubt
ROW_NUMBER = "row number"
_SETTLED_BY_A_NODE_TABLE = ("kept_apart", "odd_ids")


def possible_ids(grid: Grid) -> set[str]:
    """Whatever could be an id, while the header and the id column are not yet known."""
    corner = grid.cells.iat[0, 0]
    return {corner, *grid.cells.iloc[1:, :MAX_ID_CANDIDATES].to_numpy().flat}


def add_node_table(raw: RawGraph, grid: Grid, choices: Choices) -> None:
    """Give `raw` the table's nodes and columns, in the table's order."""
    if grid.is_cut_short:
        grid.note("cut_short")
    table = split_header(grid, choices.header, set(raw.ids))
    table, id_column = _with_id_column(table, raw, grid, choices)
    table = _without_total(table, id_column, raw, grid)
    table = _one_row_for_each_id(table, id_column, grid)

    # An edge from each node to itself shows where that node is among the table's.
    joined = link(raw.name, table[id_column].tolist(), raw.ids, raw.ids)
    new_position = joined.edges[:, 0]
    raw.ids = joined.ids
    raw.edges = new_position[raw.edges]
    raw.nodes = table.drop(columns=id_column).reset_index(drop=True)
    raw.node_file = grid.name
    raw.made["id"] = id_column
    raw.offered["id"] = list(table)
    unsettled = [note for note in raw.notes if note.id not in _SETTLED_BY_A_NODE_TABLE]
    raw.notes[:] = [*unsettled, *joined.notes]


def _with_id_column(
    table: pd.DataFrame, raw: RawGraph, grid: Grid, choices: Choices
) -> tuple[pd.DataFrame, str]:
    """The column that has most of the edges' ids, or a new one if the edges give row numbers."""
    if choices.id:
        candidates = [names.named(list(table), choices.id, "id", grid.name)]
    else:
        candidates = [*names.all_of(table, names.IDS), *table.columns[:MAX_ID_CANDIDATES]]
    named = loosely(pd.Index(raw.ids, dtype="str"))
    coverage = {}
    for title in candidates:
        listed = loosely(pd.Index(table[title].unique()))
        coverage[title] = among(named, listed).mean()
    best = max(coverage, key=lambda title: coverage[title])

    is_sure = bool(choices.id) or (table[best].is_unique and coverage[best] > MIN_COVERAGE)
    row_numbers = [str(at) for at in range(len(table))]
    if not is_sure and "0" in raw.ids and set(raw.ids) <= set(row_numbers):  # as networkD3 has it
        grid.note("by_position")
        numbered = table.copy()
        numbered[ROW_NUMBER] = row_numbers
        return numbered, ROW_NUMBER
    if raw.ids and not coverage[best]:
        raise GatvizError(
            "Give an edge table and a node table of one graph. No node that {edges} names"
            " ({named}) is in {file} ({listed}).",
            file=grid.name,
            edges=raw.name,
            named=some(raw.ids, 3),
            listed=some(table[best], 3),
        )
    return table, best


def _without_total(table: pd.DataFrame, id_column: str, raw: RawGraph, grid: Grid) -> pd.DataFrame:
    last = table[id_column].iloc[-1]
    if names.key(last) in names.TOTALS and last not in raw.ids:
        grid.note("skipped_total", row=quoted(last))
        return table.iloc[:-1]
    return table


def _one_row_for_each_id(table: pd.DataFrame, id_column: str, grid: Grid) -> pd.DataFrame:
    """Rows with no id, and exact repeats, are skipped. Rows that disagree are refused."""
    has_id = table[id_column] != ""
    if has_id.all() and table[id_column].is_unique:
        return table
    kept = table[has_id].drop_duplicates()
    grid.note("skipped_nodes", table.index.difference(kept.index))
    ids = kept[id_column]
    repeats = ids[ids.duplicated()]
    if not repeats.empty:
        raise GatvizError(
            "{file}, line {line}: the id {node!r} appears again with other values.",
            file=grid.name,
            line=repeats.index[0],
            node=repeats.iloc[0],
        )
    return kept
