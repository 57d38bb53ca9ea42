"""Graphs from tables: edges with optional nodes, an adjacency matrix, or LINQS files."""

import re
from itertools import chain, combinations

import numpy as np
import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Note
from gatviz.messages.quoting import some
from gatviz.readers.columns import names
from gatviz.readers.raw import Choices, RawGraph, link
from gatviz.readers.spelling import among, loosely
from gatviz.readers.tables.adjacency import is_adjacency, read_adjacency
from gatviz.readers.tables.edge_rows import check_first_row, check_rows
from gatviz.readers.tables.grids import Grid, drop_titles, split_header

MAX_ID_CANDIDATES, SAMPLE_ROWS = 8, 100_000


def read_grids(grids: list[Grid], choices: Choices) -> RawGraph:
    for grid in grids:
        drop_titles(grid)
    edges = max(grids, key=lambda grid: _edge_likeness(grid, grids, choices))
    others = [grid for grid in grids if grid is not edges]
    nodes, known = max(others, key=lambda grid: _overlap(edges, grid), default=None), None
    nodes = nodes if nodes and (not nodes.is_sheet or _overlap(edges, nodes)) else None
    if nodes:
        check_limit("nodes", len(nodes.cells) - 1, nodes.name)
        known = {nodes.cells.iat[0, 0], *nodes.cells.iloc[1:, :MAX_ID_CANDIDATES].to_numpy().flat}
    raw = read_adjacency(edges) if is_adjacency(edges) else _edge_list(edges, choices, known)
    raw = _with_nodes(raw, nodes, choices) if nodes else raw
    ignored = [Note("ignored", file=grid.name) for grid in others if grid is not nodes]
    raw.notes[:0] = [*edges.notes, *(nodes.notes if nodes else ()), *ignored]
    return raw


def _edge_likeness(grid: Grid, grids: list[Grid], choices: Choices) -> tuple[bool, bool, float]:
    (first,) = grid.top(1)
    is_plain = names.edge_ends(first) or names.find(first, choices.sender) or is_adjacency(grid)
    overlap = max((_overlap(grid, other) for other in grids if other is not grid), default=0)
    return (
        bool(is_plain),
        len(first) > 1 and not grid.cells.iloc[:SAMPLE_ROWS, 0].is_unique,
        overlap,
    )


def _overlap(edges: Grid, nodes: Grid) -> float:
    """The largest share of the edge table's leading cells that one node column holds."""
    ends = pd.Series(edges.cells.iloc[:500, :3].to_numpy().ravel(), dtype="str").str.lower()
    columns = nodes.cells.iloc[:, :MAX_ID_CANDIDATES].items()
    return max(among(ends, column.str.lower()).mean() for _, column in columns)


def _edge_list(grid: Grid, choices: Choices, known_ids: set[str] | None) -> RawGraph:
    if grid.is_cut_short:
        raise GatvizError(
            "{file}, line {line}: the file ends in the middle of a row. It may be cut short.",
            file=grid.name,
            line=grid.cells.index[-1],
        )
    is_headed = bool(names.find(grid.top(1)[0], choices.sender)) or choices.header
    table, comments = split_header(grid, is_headed, known_ids), " ".join(grid.comments)
    sender, receiver = _end_columns(table, grid.name, choices)
    konect = re.match(r"% *(a?sym|bip)\b", comments)
    if konect and konect[1] == "bip":  # both sides are numbered from 1
        table[sender], table[receiver] = "left " + table[sender], "right " + table[receiver]
    if len(table.columns) > 2 and (sender, receiver) != names.edge_ends(list(table)):
        grid.note("edge_ends", sender=repr(sender), receiver=repr(receiver))
    is_whole = (table[sender] != "") & (table[receiver] != "")
    raw = link(grid.name, [], table[sender][is_whole], table[receiver][is_whole])
    if not (choices.sender and choices.receiver):
        check_rows(table, [sender, receiver], raw, grid)
        if choices.header is None and sender == "column 1":
            check_first_row(table[[sender, receiver]], raw, grid)
    if is_whole.mean() < 0.5:
        raise GatvizError(
            "{file}, line {line}: an edge needs a sender and a receiver, and most rows lack one.",
            file=grid.name,
            line=is_whole.idxmin(),
        )
    skipped, table = table.index[~is_whole], table[is_whole]
    grid.note("skipped_edges", skipped, lines=some(skipped).replace("'", ""))
    raw.edge_columns = table.drop(columns=[sender, receiver]).reset_index(drop=True)
    if len(table.columns) == 3 and list(raw.edge_columns) == ["column 3"]:
        raw.edge_columns.columns = ["weight"]
    raw.made = {"sender": sender, "receiver": receiver}
    raw.offered = {"sender": list(table), "receiver": list(table)}
    if stated := re.search(r"\b(un)?directed\b", comments, re.IGNORECASE):
        raw.directed = not stated[1]
    raw.directed = konect[1] == "asym" if konect else raw.directed
    if "column 2" in raw.edge_columns and table["column 2"].str.fullmatch("[-=]+>|→").all():
        raw.directed, raw.edge_columns = True, raw.edge_columns.drop(columns="column 2")
    for column in names.all_of(raw.edge_columns, names.DIRECTIONS):
        kinds = raw.edge_columns[column].str.casefold()
        if kinds.isin(names.DIRECTION_WORDS).all() and (kinds != "").any():
            raw.two_way = (kinds != "directed").to_numpy()
            raw.directed = not raw.two_way.all()
    return raw


def _end_columns(table: pd.DataFrame, file: str, choices: Choices) -> tuple[str, str]:
    columns = list(table)
    if len(columns) < 2:
        raise GatvizError(
            "Separate the sender and the receiver by a comma, semicolon, tab or space. {file},"
            " line {line}: found one column.",
            file=file,
            line=table.index[0],
        )
    guess = names.edge_ends(columns)
    if guess and names.key(guess[0]) == "start" and columns.index(guess[0]) > 1:
        guess = None  # behind two other columns, start and end are times
    wanted = {"sender": choices.sender, "receiver": choices.receiver}
    guessed = dict(zip(wanted, guess or (), strict=False))
    if not guess and not all(wanted.values()):
        guessed = dict(zip(wanted, _unnamed_ends(table, file), strict=True))
    sender, receiver = (
        names.named(columns, name, role, file) if name else guessed[role]
        for role, name in wanted.items()
    )
    if sender == receiver:
        raise GatvizError(
            "{file}: the sender and the receiver are both the column {column!r}.",
            file=file,
            column=sender,
        )
    return sender, receiver


def _unnamed_ends(table: pd.DataFrame, file: str) -> tuple[str, str]:
    columns, are_distinct = list(table), table.iloc[:, 0].is_unique
    if len(lone := names.all_of(columns, chain(*names.ENDS[:3]))) == 1:
        raise GatvizError(
            "Choose the Sender column and Receiver column among {items}: {file} has the column"
            " {column!r}, but none with values for an edge's other end.",
            file=file,
            column=lone[0],
            items=some(columns),
        )
    is_untitled = columns[0] == "column 1" and columns[1] != "column 2"
    is_serial = is_untitled or names.key(columns[0]) in ("id", "edgeid", "edge")
    first, second = _likely_ends(
        table, columns[is_serial and are_distinct and len(columns) > 2 :][:4]
    )
    overlap = among(table[second], table[first]).any()
    if are_distinct and names.first_of(columns[:1], names.IDS) and not overlap:
        raise GatvizError(
            "Add the edge table, or choose the Sender column and Receiver column. {file} looks"
            " like a node table: none of its columns {items} names an edge's ends.",
            file=file,
            items=some(columns),
        )
    is_flag = table[second].isin(["0", "1"]).all()  # as in a matrix without its labels
    is_sideways = len(table) == 2 and columns[0] == "column 1" and table.iloc[0].str.isdigit().all()
    is_odd = is_flag or is_sideways or (table[first].is_unique and not overlap)
    if (len(columns) > 3 and is_odd) or (
        table.shape == (3, 3) and table.isin([*"01"]).all(axis=None)
    ):
        raise GatvizError(
            "Choose the Sender column and Receiver column, if there are any. {file}, line"
            " {line}: this does not look like a table of edges.",
            file=file,
            line=table.index[0],
        )
    return first, second


def _likely_ends(table: pd.DataFrame, columns: list[str]) -> tuple[str, str]:
    """The first two columns, unless they share no value and another two share many."""
    values = {column: set(table[column].head(10_000)) - {""} for column in columns}

    def shared(pair: tuple[str, str]) -> float:
        first, second = (values[column] for column in pair)
        return len(first & second) / max(len(first), len(second), 4)

    pairs = list(combinations(columns, 2))
    best = max(pairs, key=shared)
    return best if not shared(pairs[0]) and shared(best) > 0.25 else pairs[0]


def _with_nodes(raw: RawGraph, grid: Grid, choices: Choices) -> RawGraph:
    if grid.is_cut_short:
        grid.note("cut_short")
    table = split_header(grid, choices.header, set(raw.ids))
    named = loosely(pd.Index(raw.ids, dtype="str"))
    candidates = [*names.all_of(table, names.IDS), *table.columns[:MAX_ID_CANDIDATES]]
    if choices.id:
        candidates = [names.named(list(table), choices.id, "id", grid.name)]
    coverage = {c: among(named, loosely(pd.Index(table[c].unique()))).mean() for c in candidates}
    column, rows = max(coverage, key=coverage.__getitem__), list(map(str, range(len(table))))
    is_id = choices.id or (table[column].is_unique and coverage[column] > 0.5)
    if not is_id and "0" in raw.ids and set(raw.ids) <= set(rows):
        table, column = table.assign(**{"row number": rows}), "row number"  # as networkD3 has it
        grid.note("by_position")
    elif raw.ids and not coverage[column]:
        examples = {"named": some(raw.ids, 3), "listed": some(table[column], 3)}
        raise GatvizError(
            "Give an edge table and a node table of one graph. No node that {edges} names"
            " ({named}) is in {file} ({listed}).",
            file=grid.name,
            edges=raw.name,
            **examples,
        )
    if names.key(last := table[column].iloc[-1]) in names.TOTALS and last not in raw.ids:
        grid.note("skipped_total", row=repr(last))
        table = table.iloc[:-1]
    if not table[column].is_unique or (table[column] == "").any():
        kept = table[table[column] != ""].drop_duplicates()
        grid.note("skipped_nodes", table.index.difference(kept.index))
        table = kept
    if len(again := table[column][table[column].duplicated()]):
        raise GatvizError(
            "{file}, line {line}: the id {node!r} appears again with other values.",
            file=grid.name,
            line=again.index[0],
            node=again.iloc[0],
        )
    joined = link(raw.name, table[column].tolist(), raw.ids, raw.ids)
    raw.ids, raw.edges, raw.node_file = joined.ids, joined.edges[:, 0][raw.edges], grid.name
    raw.nodes = table.drop(columns=column).reset_index(drop=True)
    raw.made["id"], raw.offered["id"] = column, list(table)
    unsettled = (note for note in raw.notes if note.id not in ("kept_apart", "odd_ids"))
    raw.notes[:] = [*unsettled, *joined.notes]
    return raw


def read_linqs(cites: Grid, content: Grid | None) -> RawGraph:
    """`.cites` has the cited paper first; `.content` has an id, the features and the class."""
    for grid in filter(None, (cites, content)):
        drop_titles(grid)
        short = (grid.cells == "").any(axis=1)
        if short.any() or grid.cells.shape[1] < 2:
            raise GatvizError(
                "{file}, line {line}: a field is missing.", file=grid.name, line=short.idxmax()
            )
    ids = content.cells.iloc[:, 0].tolist() if content else []
    raw = link(cites.name, ids, cites.cells.iloc[:, 1], cites.cells.iloc[:, 0])
    raw.notes[:0] = [*cites.notes, *(content.notes if content else ())]
    if content:
        raw.nodes = pd.DataFrame({"class": content.cells.iloc[:, -1].tolist()}, dtype="str")
        words = content.cells.iloc[:, 1:-1].astype("float32").to_numpy()
        raw.features = np.pad(words, ((0, len(raw.ids) - len(ids)), (0, 0))) if words.size else None
    return raw
