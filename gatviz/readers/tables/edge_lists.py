"""A table with a row for each edge."""

import re

import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.messages.quoting import quoted, some
from gatviz.readers.columns import names
from gatviz.readers.raw import Choices, RawGraph, link
from gatviz.readers.tables.edge_rows import check_first_row, check_rows
from gatviz.readers.tables.end_columns import find_end_columns
from gatviz.readers.tables.grids import Grid
from gatviz.readers.tables.headers import split_header

MIN_WHOLE_SHARE = 0.5  # of the rows, which have both ends
_ARROW = "[-=]+>|→"


def read_edge_list(grid: Grid, choices: Choices, known_ids: set[str] | None) -> RawGraph:
    """`known_ids` are those of a node table, which help to tell a header from an edge."""
    table = _table(grid, choices, known_ids)
    sender, receiver = find_end_columns(table, grid.name, choices)
    if _konect_kind(grid) == "bip":  # both sides are numbered from 1
        table[sender] = "left " + table[sender]
        table[receiver] = "right " + table[receiver]
    if len(table.columns) > 2 and (sender, receiver) != names.edge_ends(list(table)):
        grid.note("edge_ends", sender=quoted(sender), receiver=quoted(receiver))

    is_whole = (table[sender] != "") & (table[receiver] != "")
    raw = link(grid.name, [], table[sender][is_whole], table[receiver][is_whole])
    if not (choices.sender and choices.receiver):
        check_rows(table, [sender, receiver], raw, grid)
        if choices.header is None and sender == "column 1":
            check_first_row(table[[sender, receiver]], raw, grid)
    table = _whole_rows(table, is_whole, grid)

    raw.edge_columns = table.drop(columns=[sender, receiver]).reset_index(drop=True)
    if list(raw.edge_columns) == ["column 3"]:
        raw.edge_columns.columns = ["weight"]
    raw.made = {"sender": sender, "receiver": receiver}
    raw.offered = {"sender": list(table), "receiver": list(table)}
    raw.directed = _direction_in_comments(grid)
    _read_direction_columns(raw)
    return raw


def _table(grid: Grid, choices: Choices, known_ids: set[str] | None) -> pd.DataFrame:
    if grid.is_cut_short:
        raise GatvizError(
            "{file}, line {line}: the file ends in the middle of a row. It may be cut short.",
            file=grid.name,
            line=grid.cells.index[-1],
        )
    has_header = choices.header
    if names.find(grid.first_row, choices.sender):
        has_header = True
    return split_header(grid, has_header, known_ids)


def _whole_rows(table: pd.DataFrame, is_whole: pd.Series, grid: Grid) -> pd.DataFrame:
    if is_whole.mean() < MIN_WHOLE_SHARE:
        raise GatvizError(
            "{file}, line {line}: an edge needs a sender and a receiver, and most rows lack one.",
            file=grid.name,
            line=is_whole.idxmin(),
        )
    skipped = table.index[~is_whole]
    grid.note("skipped_edges", skipped, lines=some(skipped).replace("'", ""))
    return table[is_whole]


def _konect_kind(grid: Grid) -> str | None:
    """KONECT's first comment says "sym", "asym" or "bip", for bipartite."""
    found = re.match(r"% *(a?sym|bip)\b", " ".join(grid.comments))
    return found[1] if found else None


def _direction_in_comments(grid: Grid) -> bool | None:
    if kind := _konect_kind(grid):
        return kind == "asym"
    stated = re.search(r"\b(un)?directed\b", " ".join(grid.comments), re.IGNORECASE)
    return stated[0].casefold() == "directed" if stated else None


def _read_direction_columns(raw: RawGraph) -> None:
    """The arrows of "a -> b", and Gephi's column of "Directed" and "Undirected"."""
    columns = raw.edge_columns
    if "column 2" in columns and columns["column 2"].str.fullmatch(_ARROW).all():
        raw.directed = True
        raw.edge_columns = columns.drop(columns="column 2")
    for title in names.all_of(columns, names.DIRECTIONS):
        kinds = columns[title].str.casefold()
        if kinds.isin(names.DIRECTION_WORDS).all() and (kinds != "").any():
            raw.two_way = (kinds != "directed").to_numpy()
            raw.directed = not raw.two_way.all()
