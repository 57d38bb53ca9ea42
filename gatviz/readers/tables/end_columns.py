"""Which two columns of an edge table are the sender and the receiver."""

from itertools import chain, combinations

import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.messages.quoting import some
from gatviz.readers.columns import names
from gatviz.readers.raw import Choices
from gatviz.readers.spelling import among

MAX_CANDIDATES = 4
SAMPLE_ROWS = 10_000
MIN_SHARED = 0.25  # of two columns' values, for them to be preferred to the first two
FEWEST_VALUES = 4  # columns count as having this many, so that one shared value is never enough


def find_end_columns(table: pd.DataFrame, file: str, choices: Choices) -> tuple[str, str]:
    columns = list(table)
    if len(columns) < 2:
        raise GatvizError(
            "Separate the sender and the receiver by a comma, semicolon, tab or space. {file},"
            " line {line}: found one column.",
            file=file,
            line=table.index[0],
        )
    if not (choices.sender and choices.receiver):
        sender, receiver = _ends_by_title(columns) or _ends_by_values(table, file)
    if choices.sender:
        sender = names.named(columns, choices.sender, "sender", file)
    if choices.receiver:
        receiver = names.named(columns, choices.receiver, "receiver", file)
    if sender == receiver:
        raise GatvizError(
            "{file}: the sender and the receiver are both the column {column!r}.",
            file=file,
            column=sender,
        )
    return sender, receiver


def _ends_by_title(columns: list[str]) -> tuple[str, str] | None:
    ends = names.edge_ends(columns)
    if ends and names.key(ends[0]) == "start" and columns.index(ends[0]) > 1:
        return None  # behind two other columns, start and end are times
    return ends


def _ends_by_values(table: pd.DataFrame, file: str) -> tuple[str, str]:
    columns = list(table)
    _check_no_lone_end(columns, file)
    candidates = columns[1:] if _starts_with_edge_ids(table) else columns
    sender, receiver = _likely_ends(table, candidates[:MAX_CANDIDATES])
    share_nodes = among(table[receiver], table[sender]).any()
    starts_with_node_ids = names.key(columns[0]) in names.IDS and table.iloc[:, 0].is_unique
    if starts_with_node_ids and not share_nodes:
        raise GatvizError(
            "Add the edge table, or choose the Sender column and Receiver column. {file} looks"
            " like a node table: none of its columns {items} names an edge's ends.",
            file=file,
            items=some(columns),
        )
    is_list_of_records = len(columns) > 3 and table[sender].is_unique and not share_nodes
    if is_list_of_records or _is_bare_matrix(table, receiver) or _is_sideways(table):
        raise GatvizError(
            "Choose the Sender column and Receiver column, if there are any. {file}, line"
            " {line}: this does not look like a table of edges.",
            file=file,
            line=table.index[0],
        )
    return sender, receiver


def _check_no_lone_end(columns: list[str], file: str) -> None:
    """A "source" without its "target" is no reason to take the next column instead."""
    ends = names.all_of(columns, chain(*names.PLAINEST_ENDS))
    if len(ends) == 1:
        raise GatvizError(
            "Choose the Sender column and Receiver column among {items}: {file} has the column"
            " {column!r}, but none with values for an edge's other end.",
            file=file,
            column=ends[0],
            items=some(columns),
        )


def _starts_with_edge_ids(table: pd.DataFrame) -> bool:
    first, second, *others = table.columns
    is_untitled_index = first == "column 1" and second != "column 2"
    is_serial = is_untitled_index or names.key(first) in ("id", "edgeid", "edge")
    return is_serial and len(others) > 0 and table[first].is_unique


def _is_bare_matrix(table: pd.DataFrame, receiver: str) -> bool:
    """Zeros and ones, as in an adjacency matrix without its labels."""
    if table.shape == (3, 3):
        return bool(table.isin(["0", "1"]).all(axis=None))
    return len(table.columns) > 3 and table[receiver].isin(["0", "1"]).all()


def _is_sideways(table: pd.DataFrame) -> bool:
    """A row of senders over a row of receivers, as PyG's edge_index is."""
    is_two_long_rows = len(table) == 2 and len(table.columns) > 3
    has_header = table.columns[0] != "column 1"
    return is_two_long_rows and not has_header and table.iloc[0].str.isdigit().all()


def _likely_ends(table: pd.DataFrame, columns: list[str]) -> tuple[str, str]:
    """The first two columns, unless they share no value and another two share many."""
    values = {column: set(table[column].head(SAMPLE_ROWS)) - {""} for column in columns}

    def shared(pair: tuple[str, str]) -> float:
        first, second = (values[column] for column in pair)
        return len(first & second) / max(len(first), len(second), FEWEST_VALUES)

    pairs = list(combinations(columns, 2))
    best = max(pairs, key=shared)
    if shared(pairs[0]) == 0 and shared(best) > MIN_SHARED:
        return best
    return pairs[0]
