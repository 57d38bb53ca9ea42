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
from gatviz.readers.tables.grids import SAMPLE_LINES, Grid
from gatviz.readers.tables.headers import is_known_header

MAX_CELLS_CHECKED = 1000
MAX_OTHER_COLUMNS_CHECKED = 4
MOSTLY_NODES = 0.7  # a column with this share of nodes' ids lists neighbours
_HEADER_WORDS = ("id", "src", "dst", *chain(*names.PLAINEST_ENDS))
_LIST_MARKS = "[,;|]"
_LIST_MARKS_AND_SPACES = r"[,;|/\s]"


def check_rows(table: pd.DataFrame, ends: list[str], raw: RawGraph, grid: Grid) -> None:
    """`raw` is the graph that the rows with both ends would give."""
    has_named_ends = names.edge_ends(list(table)) is not None
    ids = pd.Series(raw.ids, dtype="str")
    _check_lengths(table, ends, ids, grid, has_named_ends)
    whole = table[(table[ends] != "").all(axis=1)]
    if whole.empty:
        return
    pairs = whole[ends]
    _check_no_brackets(pairs, grid)
    _check_no_lists(pairs, ids, grid)
    _check_one_table(pairs, raw, grid, has_named_ends)
    if not has_named_ends and whole.iloc[:, 0].is_unique:  # as in an adjacency list
        _check_no_neighbours(whole.head(SAMPLE_LINES).drop(columns=ends), ids, grid)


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
    table: pd.DataFrame, ends: list[str], ids: pd.Series, grid: Grid, has_named_ends: bool
) -> None:
    """A short row may only lack its weight. Or else the long ones hold more than an edge."""
    lengths = (table != "").sum(axis=1)
    has_short_rows = lengths.between(2, len(table.columns) - 1).any()
    if not has_short_rows:
        return
    if not grid.is_spaced and lengths[lengths > 1].nunique() == 1:
        return
    may_split_names = grid.is_spaced and not has_named_ends
    is_headless = ends[0] == "column 1"
    if may_split_names or (is_headless and _has_nodes_or_words(table.drop(columns=ends), ids)):
        raise GatvizError(
            "Put quotes around names with spaces, or rename an adjacency list to .adjlist."
            " {file}, line {line}: rows differ in length. If each row is one edge, choose the"
            " Sender column and Receiver column.",
            file=grid.name,
            line=(lengths != lengths.iloc[0]).idxmax(),
        )


def _has_nodes_or_words(columns: pd.DataFrame, ids: pd.Series) -> bool:
    cells = columns.stack()
    filled = cells[cells != ""]
    return bool(among(filled, ids).any()) or not _are_numbers(filled)


def _are_numbers(cells: pd.Series) -> bool:
    return bool(pd.to_numeric(cells, errors="coerce").notna().all())


def _check_no_brackets(pairs: pd.DataFrame, grid: Grid) -> None:
    """Python prints an edge as "(1, 2)"."""
    sample = pairs.head(MAX_CELLS_CHECKED)
    senders_open = sample.iloc[:, 0].str.fullmatch(r"[(\[{][^)\]}]*").all()
    receivers_close = sample.iloc[:, 1].str.contains(r"[)\]}]").all()
    if senders_open and receivers_close:
        raise GatvizError(
            "Remove the brackets around each edge. {file}, line {line}: they would become part"
            " of the nodes' names.",
            file=grid.name,
            line=pairs.index[0],
        )


def _check_no_lists(pairs: pd.DataFrame, ids: pd.Series, grid: Grid) -> None:
    senders = pairs.iloc[:MAX_CELLS_CHECKED, 0]
    found = _list_with_commas(ids)
    # Spaces and slashes are common in names, so they only count with one row for each sender.
    if found is None and senders.is_unique:
        found = _list_with_spaces(ids, senders)
    if found:
        cell, parts = found
        raise GatvizError(
            "Give each edge a row. {file}, line {line}: a cell lists several nodes, {items}. If"
            " each row is one edge, choose the Sender column and Receiver column.",
            file=grid.name,
            line=(pairs == cell).any(axis=1).idxmax(),
            items=some(parts),
        )


def _list_with_commas(ids: pd.Series) -> tuple[str, list[str]] | None:
    """A cell that lists nodes, with its parts. In "Smith, John", no part is a node of its own."""
    cells = ids[ids.str.contains(_LIST_MARKS)].head(MAX_CELLS_CHECKED)
    if cells.empty:
        return None
    known = set(ids)
    lists = _lists(cells, _LIST_MARKS, known, fewest_known=1)
    if len(lists) > len(cells) / 2:
        return lists[0]
    # One cell that is made of nodes alone is enough.
    return next(((cell, parts) for cell, parts in lists if known.issuperset(parts)), None)


def _list_with_spaces(ids: pd.Series, senders: pd.Series) -> tuple[str, list[str]] | None:
    cells = ids[ids.str.contains(r"[/\s]") & ~among(ids, senders)].head(MAX_CELLS_CHECKED)
    if cells.empty:
        return None
    lists = _lists(cells, _LIST_MARKS_AND_SPACES, set(ids), fewest_known=2)
    return lists[0] if len(lists) > len(cells) / 2 else None


def _lists(
    cells: pd.Series, marks: str, known: set[str], fewest_known: int
) -> list[tuple[str, list[str]]]:
    """Each cell that has several parts, enough of which are nodes, with those parts."""
    lists = []
    for cell in cells:
        pieces = re.split(rf"\s*{marks}\s*", cell.strip("[](){}"))
        unquoted = [piece.strip("'\"") for piece in pieces]
        parts = [part for part in unquoted if part]
        if len(parts) > 1 and len(known.intersection(parts)) >= fewest_known:
            lists.append((cell, parts))
    return lists


def _check_one_table(pairs: pd.DataFrame, raw: RawGraph, grid: Grid, has_named_ends: bool) -> None:
    line = _second_header(pairs, raw)
    if line is None and not has_named_ends:
        line = _edges_start(pairs, raw)
    if line is not None:
        raise GatvizError(
            "Save the nodes and the edges as two files. {file}, line {line}: a second table"
            " starts here. If each row is one edge, choose the Sender column and Receiver"
            " column.",
            file=grid.name,
            line=line,
        )


def _second_header(pairs: pd.DataFrame, raw: RawGraph) -> int | None:
    """The line of a row such as "source,target", whose words are no other row's nodes."""
    occurs_once = np.bincount(raw.edges.ravel()) == 1
    lone = pairs[occurs_once[raw.edges].all(axis=1)]
    suspects = lone[lone.iloc[:, 0].str.lower().isin(_HEADER_WORDS)]
    return next((line for line, row in suspects.iterrows() if is_known_header(list(row))), None)


def _edges_start(pairs: pd.DataFrame, raw: RawGraph) -> int | None:
    """The line where, after a break, edges begin to join the nodes that the rows above list."""
    senders, receivers = raw.edges.T
    is_sender = np.bincount(senders, minlength=len(raw.ids)) > 0
    start = int(is_sender[receivers].argmax())
    times_listed = np.bincount(senders[:start], minlength=len(raw.ids))
    is_list_of_nodes = start >= 2 and times_listed.max() == 1
    if not is_list_of_nodes or not times_listed[raw.edges[start:]].all():
        return None
    lines = pairs.index
    has_gap = any(below - above > 1 for above, below in pairwise(lines[start - 2 : start + 1]))
    cell_above = raw.ids[senders[start - 1]]
    has_heading = any(mark in cell_above for mark in "*>[")  # "*Edges", "edgedef>", "[edges]"
    return lines[start] if has_gap or has_heading else None


def _check_no_neighbours(others: pd.DataFrame, ids: pd.Series, grid: Grid) -> None:
    """Whether the columns beside the ends name nodes too. Numbers are taken for weights."""
    for column, cells in others.iloc[:, :MAX_OTHER_COLUMNS_CHECKED].items():
        if not _are_numbers(cells) and among(cells.str.rstrip(":"), ids).mean() > MOSTLY_NODES:
            raise GatvizError(
                "Give each edge a row, or rename an adjacency list to .adjlist. {file}"
                " names nodes in {column!r} too. If each row is one edge, choose the Sender"
                " column and Receiver column.",
                file=grid.name,
                column=column,
            )
        if column == "column 3" and cells.nunique() > 1 and among(cells, ids).all():
            grid.note("weights_or_nodes")
