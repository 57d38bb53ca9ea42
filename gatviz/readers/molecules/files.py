"""Files of molecules: a table in which some column holds SMILES, and SDF."""

import re

import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages import Message
from gatviz.messages.notes import Note
from gatviz.messages.quoting import quoted, some
from gatviz.readers.columns import names
from gatviz.readers.molecules.chemistry import describe, parse, smiles_of
from gatviz.readers.molecules.encoding import combine
from gatviz.readers.molecules.layout import Layout, find_layout
from gatviz.readers.raw import Choices, RawGraph
from gatviz.readers.tables.grids import Grid
from gatviz.readers.tables.headers import split_header

MAX_NAMED_LINES = 30
# "> <title>" on a line, and then its value, up to a blank line or the next field.
_SDF_FIELD = re.compile(r"^>[^<\n]*<(.+?)>.*\n((?:(?!>[^<\n]*<.+>).*\S.*\n?)*)", re.MULTILINE)


def read_molecules(
    name: str, texts: pd.Series, table: pd.DataFrame, is_block: bool = False
) -> RawGraph:
    """`texts` and `table` are indexed by line. A line that cannot be read is left out and named."""
    check_limit("graphs", len(texts), name)
    molecules = {}
    failures = {}
    atoms = 0
    for line, text in texts.items():
        try:
            mol = parse(text, is_block)
            molecules[line] = describe(mol, smiles_of(mol) if is_block else text)
        except GatvizError as error:
            failures[line] = Message("line {line}: {cause}", line=line, cause=error.message)
            continue
        atoms += mol.GetNumAtoms()
        check_limit("nodes", atoms, name)
    first_failure = next(iter(failures.values()), Message("it has none"))
    if not molecules:
        raise GatvizError(
            "No molecule of {file} can be read; {first}.", file=name, first=first_failure
        )
    raw = combine(name, list(molecules.values()))
    raw.graph_table = table.loc[list(molecules)].reset_index(drop=True)
    lines = some(failures, MAX_NAMED_LINES).replace("'", "")
    raw.notes.add("skipped_molecules", failures, file=name, lines=lines, first=first_failure)
    return raw


def read_sdf(text: str, name: str) -> RawGraph:
    blocks = {}
    rows = {}
    line = 1
    for record in re.split(r"(?m)^\$\$\$\$.*\n?", text):
        if record.strip():
            fields = {title: value.strip() for title, value in _SDF_FIELD.findall(record)}
            blocks[line] = record
            rows[line] = {"title": record.partition("\n")[0].strip()} | fields
        line += record.count("\n") + 1
    table = pd.DataFrame(list(rows.values()), list(rows), dtype="str").fillna("")
    return read_molecules(name, pd.Series(blocks), table, is_block=True)


def molecule_table(grids: list[Grid], choices: Choices) -> RawGraph | None:
    """The set of molecules in these tables, or None if they describe one graph."""
    if choices.sender and not choices.smiles:
        return None
    layouts = [find_layout(grid, choices) for grid in grids]
    has_edge_sheet = any(
        layout is None and names.edge_ends(grid.first_row)
        for grid, layout in zip(grids, layouts, strict=True)
    )
    for grid, layout in zip(grids, layouts, strict=True):
        if layout and (choices.smiles or not has_edge_sheet):
            raw = _read_grid(grid, layout)
            ignored = [Note("ignored", file=other.name) for other in grids if other is not grid]
            raw.notes[:0] = [*grid.notes, *ignored]
            return raw
    if choices.smiles or grids[0].name.casefold().endswith(".smi"):
        raise GatvizError(
            "{file} has no column of SMILES, and none named {column!r}.",
            file=grids[0].name,
            column=choices.smiles or "smiles",
        )
    return None


def _read_grid(grid: Grid, layout: Layout) -> RawGraph:
    labels = grid.cells.columns  # these outlast the dropping of columns that only a title fills
    grid.skip_titles(layout.top)
    if grid.is_cut_short:
        grid.note("cut_short")
    table = split_header(grid, layout.has_header)
    if not layout.has_header:
        table = _named_by_comment(table, grid)
    if grid.is_spaced and len(table.columns) > 2:
        _check_lengths(table, grid.name)
    title_of = dict(zip(grid.cells.columns, table, strict=True))
    column = title_of[labels[layout.column]]
    raw = read_molecules(grid.name, table[column], table.drop(columns=column))
    if len(layout.alternatives) > 1:
        raw.notes.add("smiles_column", column=quoted(column))
    raw.made["smiles"] = column
    raw.offered["smiles"] = [title_of[labels[at]] for at in layout.alternatives]
    return raw


def _check_lengths(table: pd.DataFrame, name: str) -> None:
    """A name with a space would push its row's values into the wrong columns."""
    lengths = (table != "").sum(axis=1)
    if lengths.nunique() > 1:
        raise GatvizError(
            "Separate the columns by tabs or commas, or put quotes around names with spaces."
            " {file}, line {line}: rows differ in length.",
            file=name,
            line=(lengths != lengths.iloc[0]).idxmax(),
        )


def _named_by_comment(table: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    """NumPy writes a header as a comment."""
    for comment in grid.comments:
        titles = re.split(r"\s*[,;\t]\s*|\s+", comment.lstrip("#% ").strip())
        if len(set(titles)) == len(table.columns) and names.smiles_column(titles):
            return table.set_axis(titles, axis=1)
    return table
