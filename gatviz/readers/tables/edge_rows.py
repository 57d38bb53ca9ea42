"""Whether each row of a table is one edge. Other rows would give some other graph in silence."""

import re
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.messages.quoting import some
from gatviz.readers.columns import names
from gatviz.readers.raw import RawGraph
from gatviz.readers.spelling import among
from gatviz.readers.tables.grids import SAMPLE_LINES, Grid, is_known_header

MAX_CELLS_CHECKED = 1000
_HEADER_WORDS = ("id", *chain(*names.ENDS[:4]))


def check_rows(table: pd.DataFrame, ends: list[str], raw: RawGraph, grid: Grid) -> None:
    """`raw` is the graph that the rows with both ends would give."""
    is_named = bool(names.edge_ends(list(table)))
    whole = table[(table[ends] != "").all(axis=1)]
    ids = pd.Series(raw.ids, dtype="str")
    _check_lengths(table, ends, ids, grid, is_named)
    if whole.empty:
        return
    _check_cells(whole[ends], ids, grid)
    if line := _second_header(whole[ends], raw) or (not is_named and _edges_start(whole, raw)):
        raise GatvizError(
            "Save the nodes and the edges as two files. {file}, line {line}: a second table"
            " starts here. If each row is one edge, choose the Sender column and Receiver"
            " column.",
            file=grid.name,
            line=line,
        )
    if not is_named and whole.iloc[:, 0].is_unique:  # as in an adjacency list
        for column, cells in whole.head(SAMPLE_LINES).drop(columns=ends).iloc[:, :4].items():
            is_numeric = pd.to_numeric(cells, errors="coerce").notna().all()  # a weight, then
            if not is_numeric and among(cells.str.rstrip(":"), ids).mean() > 0.7:
                raise GatvizError(
                    "Give each edge a row, or rename an adjacency list to .adjlist. {file}"
                    " names nodes in {column!r} too. If each row is one edge, choose the Sender"
                    " column and Receiver column.",
                    file=grid.name,
                    column=column,
                )
            if column == "column 3" and cells.nunique() > 1 and among(cells, ids).all():
                grid.note("weights_or_nodes")


def check_first_row(pairs: pd.DataFrame, raw: RawGraph, grid: Grid) -> None:
    """Puzzles and contests begin an edge list with its numbers of nodes and edges."""
    nodes, edges = pairs.iloc[0]
    could_count = nodes.isdecimal() and edges == str(len(pairs) - 1)
    if could_count and 2 < len(np.unique(raw.edges[1:])) <= int(nodes):
        raise GatvizError(
            "Choose whether the First row is a header (`header`): in {file}, {items} could be"
            " an edge, or the numbers of nodes and edges below it.",
            file=grid.name,
            items=some([nodes, edges]),
        )


def _check_lengths(
    table: pd.DataFrame, ends: list[str], ids: pd.Series, grid: Grid, is_named: bool
) -> None:
    lengths = (table != "").sum(axis=1)
    is_short = lengths.between(2, len(table.columns) - 1)
    is_ragged = grid.is_spaced and is_short.any() and not is_named
    if ends[0] == "column 1" and is_short.any():
        extra = table.drop(columns=ends).stack().loc[lambda cells: cells != ""]
        is_ragged |= among(extra, ids).any() or pd.to_numeric(extra, errors="coerce").isna().any()
    if is_ragged and (lengths[lengths > 1].nunique() > 1 or grid.is_spaced):
        raise GatvizError(
            "Put quotes around names with spaces, or rename an adjacency list to .adjlist."
            " {file}, line {line}: rows differ in length. If each row is one edge, choose the"
            " Sender column and Receiver column.",
            file=grid.name,
            line=(lengths != lengths.iloc[0]).idxmax(),
        )


def _check_cells(pairs: pd.DataFrame, ids: pd.Series, grid: Grid) -> None:
    senders, receivers = (column for _, column in pairs.head(1000).items())
    if senders.str.fullmatch(r"[(\[{][^)\]}]*").all() and receivers.str.contains(r"[)\]}]").all():
        raise GatvizError(
            "Remove the brackets around each edge. {file}, line {line}: they would become part"
            " of the nodes' names.",
            file=grid.name,
            line=pairs.index[0],
        )
    found = _list_cell(ids, ids[ids.str.contains("[,;|]")], "[,;|]", fewest_known=1)
    if found is None and senders.is_unique:
        # Spaces and slashes are common in names, so they only count with one row for each sender.
        cells = ids[ids.str.contains(r"[/\s]") & ~among(ids, senders)]
        found = _list_cell(ids, cells, r"[,;|/\s]", fewest_known=2)
    if found:
        cell, parts = found
        line = (pairs == cell).any(axis=1).idxmax()
        raise GatvizError(
            "Give each edge a row. {file}, line {line}: a cell lists several nodes, {items}. If"
            " each row is one edge, choose the Sender column and Receiver column.",
            file=grid.name,
            line=line,
            items=some(parts),
        )


def _list_cell(
    ids: pd.Series, cells: pd.Series, marks: str, fewest_known: int
) -> tuple[str, list[str]] | None:
    """A cell that lists nodes, with its parts. In "Smith, John", no part is a node of its own."""
    if cells.empty:
        return None
    known = set(ids)
    lists = []
    for cell in cells.head(MAX_CELLS_CHECKED):
        parts = [part.strip("'\"") for part in re.split(rf"\s*{marks}\s*", cell.strip("[](){}"))]
        parts = list(filter(None, parts))
        if len(parts) > 1 and len(known.intersection(parts)) >= fewest_known:
            lists.append((cell, parts))
    if len(lists) > min(len(cells), MAX_CELLS_CHECKED) / 2:
        return lists[0]
    is_sure = fewest_known == 1  # with commas, one cell made of nodes alone is enough
    return next((each for each in lists if is_sure and known.issuperset(each[1])), None)


def _second_header(pairs: pd.DataFrame, raw: RawGraph) -> int:
    """The line of a row such as "source,target", whose words are no other row's nodes."""
    is_lone = np.bincount(raw.edges.ravel()) == 1
    lone = pairs[is_lone[raw.edges].all(axis=1)]
    suspects = lone[lone.iloc[:, 0].str.lower().isin(_HEADER_WORDS)]
    return next((line for line, row in suspects.iterrows() if is_known_header([*row])), 0)


def _edges_start(table: pd.DataFrame, raw: RawGraph) -> int:
    """The line where, after a break, edges begin to join the nodes that the rows above list."""
    senders, receivers = raw.edges.T
    is_sender = np.bincount(senders, minlength=len(raw.ids)) > 0
    at = int(is_sender[receivers].argmax())
    listed = np.bincount(senders[:at], minlength=len(raw.ids))
    if at < 2 or listed.max() > 1 or not listed[raw.edges[at:]].all():
        return 0
    has_gap = any(below - above > 1 for above, below in pairwise(table.index[at - 2 : at + 1]))
    is_marked = not set("*>[").isdisjoint(raw.ids[senders[at - 1]])
    return table.index[at] if has_gap or is_marked else 0
