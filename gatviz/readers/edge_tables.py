"""Graphs from tables: edges with optional nodes, an adjacency matrix, or LINQS files."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from gatviz.errors import refusal
from gatviz.messages import Note
from gatviz.readers import column_names as names
from gatviz.readers.adjacency import is_adjacency, read_adjacency
from gatviz.readers.grids import Grid, drop_titles, split_header
from gatviz.readers.raw import Choices, RawGraph, link
from gatviz.readers.spelling import among, loosely
from gatviz.words import some

MAX_ID_CANDIDATES = 8


def read_grids(grids: list[Grid], choices: Choices) -> RawGraph:
    for grid in grids:
        drop_titles(grid)
    edge_grid = max(grids, key=lambda grid: _edge_likeness(grid, grids, choices))
    others = sorted(
        (grid for grid in grids if grid is not edge_grid),
        key=lambda grid: -_overlap(edge_grid, grid),
    )
    node_grid = (
        others[0] if others and (_overlap(edge_grid, others[0]) or not others[0].is_sheet) else None
    )
    known = (
        set(node_grid.cells.iloc[1:, :MAX_ID_CANDIDATES].to_numpy().ravel())
        | {node_grid.cells.iat[0, 0]}
        if node_grid
        else None
    )
    raw = (
        read_adjacency(edge_grid)
        if is_adjacency(edge_grid)
        else _edge_list(edge_grid, choices, known)
    )
    if node_grid:
        raw = _with_nodes(raw, node_grid, choices)
    ignored = [Note("ignored", file=grid.name) for grid in others if grid is not node_grid]
    raw.notes[:0] = [
        note for grid in (edge_grid, node_grid) if grid for note in grid.notes
    ] + ignored
    return raw


def _edge_likeness(grid: Grid, grids: list[Grid], choices: Choices) -> tuple[bool, bool, float]:
    first = grid.cells.iloc[0].tolist()
    is_named = bool(
        names.edge_ends(first)
        or (choices.sender and names.first_of(first, [names.key(choices.sender)]))
    )
    overlap = max((_overlap(grid, other) for other in grids if other is not grid), default=0)
    return (
        is_named or is_adjacency(grid),
        len(first) > 1 and not grid.cells.iloc[:, 0].is_unique,
        overlap,
    )


def _overlap(edges: Grid, nodes: Grid) -> float:
    """The largest share of the edge table's leading cells that one node column holds."""
    ends = pd.Series(edges.cells.iloc[:500, :3].to_numpy().ravel(), dtype="str").str.lower()
    return max(
        among(ends, column.str.lower()).mean()
        for _, column in nodes.cells.iloc[:, :MAX_ID_CANDIDATES].items()
    )


def _edge_list(grid: Grid, choices: Choices, known_ids: set[str] | None) -> RawGraph:
    if grid.is_cut_short:
        raise refusal("mid_row", grid.name, line=grid.cells.index[-1])
    asked_by_name = choices.sender and names.first_of(
        grid.cells.iloc[0], [names.key(choices.sender)]
    )
    table = split_header(grid, True if asked_by_name else choices.header, known_ids)
    sender, receiver = _end_columns(table, grid.name, choices)
    if not (choices.sender and choices.receiver):
        _check_one_edge_a_row(table, sender, receiver, grid.name)
    if re.match(r"% *bip\b", "".join(grid.comments)):  # KONECT numbers both sides from 1
        table[sender], table[receiver] = "left " + table[sender], "right " + table[receiver]
    if len(table.columns) > 2 and (sender, receiver) != names.edge_ends(list(table)):
        grid.notes.append(Note("edge_ends", sender=repr(sender), receiver=repr(receiver)))
    incomplete = (table[sender] == "") | (table[receiver] == "")
    if incomplete.mean() > 0.5:
        raise refusal("no_ends", grid.name, line=incomplete.idxmax())
    if incomplete.any():
        lines = some(table.index[incomplete]).replace("'", "")
        grid.notes.append(
            Note("skipped_edges", count=int(incomplete.sum()), file=grid.name, lines=lines)
        )
        table = table[~incomplete]
    raw = link(grid.name, [], table[sender], table[receiver])
    raw.edge_columns = table.drop(columns=[sender, receiver]).reset_index(drop=True)
    if len(table.columns) == 3 and list(raw.edge_columns) == ["column 3"]:
        raw.edge_columns.columns = ["weight"]
    raw.made = {"sender": sender, "receiver": receiver}
    raw.offered = {"sender": list(table), "receiver": list(table)}
    if stated := re.search(r"\b(un)?directed\b", " ".join(grid.comments), re.IGNORECASE):
        raw.directed = not stated[1]
    if stated := re.match(r"% *(a?sym|bip)\b", "".join(grid.comments)):
        raw.directed = stated[1] == "asym"
    for column in names.all_of(raw.edge_columns, names.DIRECTIONS):
        kinds = raw.edge_columns[column].str.casefold()
        if kinds.isin(names.DIRECTION_WORDS).all() and (kinds != "").any():
            raw.directed, raw.two_way = (
                bool((kinds == "directed").any()),
                (kinds != "directed").to_numpy(),
            )
    return raw


def _check_one_edge_a_row(table: pd.DataFrame, sender: str, receiver: str, file: str) -> None:
    """Rows that hold more would give some other graph, with nothing to show for it."""
    ends = pd.concat([table[sender], table[receiver]]).drop_duplicates()
    lengths = (table != "").sum(axis=1)
    if sender == "column 1" and lengths[lengths > 1].nunique() > 1:
        extra = table.drop(columns=[sender, receiver]).stack()
        if (
            among(extra[extra != ""], ends).any()
            or pd.to_numeric(extra[extra != ""], errors="coerce").isna().any()
        ):
            raise refusal("ragged", file, line=(lengths != lengths.iloc[0]).idxmax())
    parts = ends[ends.str.contains("[,;|]")].head(1000).str.split(r"\s*[,;|]\s*", regex=True)
    known = set(ends) if len(parts) else set()
    lists = parts[np.array([len(known.intersection(each)) > 1 for each in parts], bool)]
    if len(lists) > len(parts) / 2:
        raise refusal("list_cell", file, line=lists.index[0], items=some(lists.iloc[0]))


def _end_columns(table: pd.DataFrame, file: str, choices: Choices) -> tuple[str, str]:
    columns = list(table)
    if len(columns) < 2:
        raise refusal("one_column", file, line=table.index[0])
    guess = names.edge_ends(columns)
    if guess and names.key(guess[0]) == "start" and columns.index(guess[0]) > 1:
        guess = None  # behind two other columns, start and end are times
    lone = [name for pair in names.ENDS[:3] for name in names.all_of(columns, pair)]
    if guess is None and len(lone) == 1 and not (choices.sender and choices.receiver):
        raise refusal("one_end", file, column=lone[0], items=some(columns))
    if guess is None and not (choices.sender and choices.receiver):
        is_numbering = (
            len(columns) > 2
            and table[columns[0]].is_unique
            and (
                names.key(columns[0]) in ("id", "edgeid", "edge")
                or (columns[0] == "column 1" and columns[1] != "column 2")
            )
        )
        first, second = guess = _likely_ends(table, columns[is_numbering:][:4])
        has_ids = names.first_of(columns[:1], names.IDS) and table[columns[0]].is_unique
        if has_ids and not among(table[second], table[first]).any():
            raise refusal("node_table", file, items=some(columns))
        recurs = among(table[second], table[first]).any() or table[first].duplicated().any()
        is_flag = table[second].isin(["0", "1"]).all()  # as in a matrix without its labels
        if len(columns) > 3 and (is_flag or not recurs):
            raise refusal("not_edges", file, line=table.index[0])
    sender, receiver = (
        names.named(columns, wanted, role, file) if wanted else guess[at]  # type: ignore[index]
        for at, (role, wanted) in enumerate(
            [("sender", choices.sender), ("receiver", choices.receiver)]
        )
    )
    if sender == receiver:
        raise refusal("same_ends", file, column=sender)
    return sender, receiver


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
        grid.notes.append(Note("cut_short", file=grid.name))
    table = split_header(grid, choices.header, set(raw.ids))
    named = loosely(pd.Index(raw.ids, dtype="str"))
    candidates = [*names.all_of(table, names.IDS), *table.columns[:MAX_ID_CANDIDATES]]
    if choices.id:
        candidates = [names.named(list(table), choices.id, "id", grid.name)]
    coverage = {
        column: among(named, loosely(pd.Index(table[column].unique()))).mean()
        for column in candidates
    }
    column = max(coverage, key=lambda each: coverage[each])
    is_id = choices.id or (table[column].is_unique and coverage[column] > 0.5)
    if (
        not is_id
        and "0" in raw.ids
        and set(raw.ids) <= set(rows := list(map(str, range(len(table)))))
    ):
        table, column = table.assign(**{"row number": rows}), "row number"  # as networkD3 has it
        coverage[column] = 1
        grid.notes.append(Note("by_position", file=grid.name))
    if raw.ids and not coverage[column]:
        raise refusal(
            "two_graphs",
            grid.name,
            edges=raw.name,
            named=some(raw.ids, 3),
            listed=some(table[column], 3),
        )
    last = table[column].iloc[-1]
    if names.key(last) in names.TOTALS and last not in raw.ids:
        grid.notes.append(Note("skipped_total", row=repr(last), file=grid.name))
        table = table.iloc[:-1]
    kept = (
        table[table[column] != ""].drop_duplicates()
        if not table[column].is_unique or (table[column] == "").any()
        else table
    )
    if len(kept) < len(table):
        grid.notes.append(Note("skipped_nodes", count=len(table) - len(kept), file=grid.name))
    if (repeated := kept[column].duplicated()).any():
        raise refusal(
            "id_again", grid.name, line=repeated.idxmax(), node=kept[column][repeated].iloc[0]
        )
    joined = link(raw.name, kept[column].tolist(), raw.ids, raw.ids)
    return replace(
        raw,
        ids=joined.ids,
        node_file=grid.name,
        edges=joined.edges[:, 0][raw.edges],
        nodes=kept.drop(columns=column).reset_index(drop=True),
        # The node table settles these two doubts.
        notes=[note for note in raw.notes if note.id not in ("kept_apart", "odd_ids")]
        + joined.notes,
        made=raw.made | {"id": column},
        offered=raw.offered | {"id": list(table)},
    )


def read_linqs(cites: Grid, content: Grid | None) -> RawGraph:
    """`.cites` has the cited paper first; `.content` has an id, the features and the class."""
    for grid in filter(None, (cites, content)):
        drop_titles(grid)
        short = (grid.cells == "").any(axis=1)
        if short.any() or grid.cells.shape[1] < 2:
            raise refusal("short_row", grid.name, line=short.idxmax())
    ids = content.cells.iloc[:, 0].tolist() if content else []
    raw = link(
        cites.name,
        ids,
        cites.cells.iloc[:, 1],
        cites.cells.iloc[:, 0],
        notes=cites.notes + (content.notes if content else []),
    )
    if content:
        raw.nodes = pd.DataFrame({"class": content.cells.iloc[:, -1].tolist()}, dtype="str")
        words = content.cells.iloc[:, 1:-1].astype("float32").to_numpy()
        raw.features = np.pad(words, ((0, len(raw.ids) - len(ids)), (0, 0))) if words.size else None
    return raw
