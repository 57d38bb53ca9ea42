"""Whether each row of a table is one edge. Other rows would give some other graph in silence."""

from itertools import chain, pairwise

import numpy as np
import pandas as pd

from gatviz.errors import refusal
from gatviz.readers import column_names as names
from gatviz.readers.grids import SAMPLE_LINES, Grid, is_known_header
from gatviz.readers.raw import RawGraph
from gatviz.readers.spelling import among
from gatviz.words import some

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
        raise refusal("two_tables", grid.name, line=line)
    if not is_named and whole.iloc[:, 0].is_unique:  # as in an adjacency list
        for column, cells in whole.head(SAMPLE_LINES).drop(columns=ends).iloc[:, :4].items():
            is_numeric = pd.to_numeric(cells, errors="coerce").notna().all()  # a weight, then
            if not is_numeric and among(cells.str.rstrip(":"), ids).mean() > 0.7:
                raise refusal("third_end", grid.name, column=column)
            if column == "column 3" and cells.nunique() > 1 and among(cells, ids).all():
                grid.note("weights_or_nodes")
    nodes, edges = whole[ends].iloc[0]
    could_count = ends[0] == "column 1" and nodes.isdecimal() and edges == str(len(whole) - 1)
    if could_count and 2 < len(np.unique(raw.edges[1:])) <= int(nodes):
        grid.note("counts_row", [nodes, edges])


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
        raise refusal("ragged", grid.name, line=(lengths != lengths.iloc[0]).idxmax())


def _check_cells(pairs: pd.DataFrame, ids: pd.Series, grid: Grid) -> None:
    senders, receivers = (column for _, column in pairs.head(1000).items())
    if senders.str.fullmatch(r"[(\[{][^)\]}]*").all() and receivers.str.contains(r"[)\]}]").all():
        raise refusal("brackets", grid.name, line=pairs.index[0])
    # Spaces and slashes are common in names, so they only count with one row for each sender.
    marks = r"[,;|/\s]" if senders.is_unique else "[,;|]"
    cells = ids[ids.str.contains(marks)]
    cells = cells[~among(cells, senders)] if senders.is_unique else cells
    parts = cells.head(1000).str.strip("[](){}").str.split(rf"\s*{marks}\s*", regex=True)
    known = set(ids) if len(parts) else set()
    lists = [at for at, each in parts.items() if len(known & {p.strip("'\"") for p in each}) > 1]
    if len(lists) > len(parts) / 2:
        line = (pairs == ids[lists[0]]).any(axis=1).idxmax()
        raise refusal("list_cell", grid.name, line=line, items=some(parts[lists[0]]))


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
