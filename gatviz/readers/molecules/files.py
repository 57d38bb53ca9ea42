"""Files of molecules: a table in which some column holds SMILES, and SDF."""

import re
from dataclasses import dataclass
from statistics import multimode

import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.core.limits import check_limit
from gatviz.messages import Message
from gatviz.messages.notes import Note
from gatviz.messages.quoting import some
from gatviz.readers.columns import names
from gatviz.readers.columns.values import numbers
from gatviz.readers.molecules.chemistry import describe, parse, smiles_of
from gatviz.readers.molecules.encoding import combine
from gatviz.readers.raw import Choices, RawGraph
from gatviz.readers.tables.grids import MAX_TITLE_ROWS, Grid, split_header

MAX_NAMED_LINES = 30
SAMPLE_ROWS = 2 * MAX_TITLE_ROWS
MAX_COLUMNS_TRIED = 200
MIN_TELLING_ATOMS = 3  # "CO" and "NO" are countries as well
_ATOM = r"Cl|Br|[BCNOPSFIbcnops*]|\[[^\]\s]+\]"
_SMILES_LETTERS = re.compile(rf"(?:{_ATOM})(?:{_ATOM}|[-=#$:/\\().%\d])*+(?:\s+\|.*\|)?")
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


@dataclass(frozen=True)
class _Layout:
    """Where a grid has its molecules, by position."""

    column: int
    alternatives: list[int]
    top: int  # the header's row or, without a header, the first molecule's
    has_header: bool


def molecule_table(grids: list[Grid], choices: Choices) -> RawGraph | None:
    """The set of molecules in these tables, or None if they describe one graph."""
    if choices.sender and not choices.smiles:
        return None
    layouts = [_layout(grid, choices) for grid in grids]
    has_edge_sheet = any(
        layout is None and names.edge_ends(grid.top(1)[0])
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


def _read_grid(grid: Grid, layout: _Layout) -> RawGraph:
    labels = grid.cells.columns  # these outlast the dropping of columns that only a title fills
    grid.skip_titles(layout.top)
    if grid.is_cut_short:
        grid.note("cut_short")
    table = split_header(grid, layout.has_header)
    if not layout.has_header:
        table = _named_by_comment(table, grid)
    lengths = (table != "").sum(axis=1)
    if grid.is_spaced and len(table.columns) > 2 and lengths.nunique() > 1:
        odd_line = (lengths != lengths.iloc[0]).idxmax()
        raise GatvizError(
            "Separate the columns by tabs or commas, or put quotes around names with spaces."
            " {file}, line {line}: rows differ in length.",
            file=grid.name,
            line=odd_line,
        )
    title_of = dict(zip(grid.cells.columns, table, strict=True))
    column = title_of[labels[layout.column]]
    raw = read_molecules(grid.name, table[column], table.drop(columns=column))
    if len(layout.alternatives) > 1:
        raw.notes.add("smiles_column", column=repr(column))
    raw.made["smiles"] = column
    raw.offered["smiles"] = [title_of[labels[at]] for at in layout.alternatives]
    return raw


def _named_by_comment(table: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    """NumPy writes a header as a comment."""
    for comment in grid.comments:
        titles = re.split(r"\s*[,;\t]\s*|\s+", comment.lstrip("#% ").strip())
        if len(set(titles)) == len(table.columns) and names.smiles_column(titles):
            return table.set_axis(titles, axis=1)
    return table


def _layout(grid: Grid, choices: Choices) -> _Layout | None:
    """A column is told by its values. Its header decides among several, or if none can be read."""
    rows = grid.top(SAMPLE_ROWS)
    holding = _columns_of_molecules(rows)
    for at, row in enumerate(rows[:MAX_TITLE_ROWS]):
        title = _smiles_title(row, choices.smiles)
        if title is None or choices.header is False:
            continue
        column = row.index(title)
        if not choices.smiles and column in holding and names.key(title) != "smiles":
            column = next(each for each in holding if names.smiles_column([row[each]]))
        is_edge_table = names.edge_ends(row) and column not in holding
        if choices.smiles or column in holding or not (holding or is_edge_table):
            return _Layout(column, sorted({column, *holding}), at, has_header=True)
    if not holding or (choices.smiles and not choices.smiles.startswith("column ")):
        return None
    chosen = [at for at in holding if choices.smiles == f"column {at + 1}"]
    column = (chosen or holding)[0]
    top, has_header = _top_of_table(rows, column)
    if not choices.smiles and _are_ends_of_edges(rows[top:], holding):
        return None
    return _Layout(column, holding, top, has_header if choices.header is None else choices.header)


def _smiles_title(row: list[str], chosen: str | None) -> str | None:
    is_lone_title = len(row) > 1 and sum(map(bool, row)) == 1
    if is_lone_title:
        return None
    if chosen:
        return names.find(row, chosen)
    return names.smiles_column([cell for cell in row if len(cell.split()) < 4])


def _columns_of_molecules(rows: list[list[str]]) -> list[int]:
    found = []
    for at, cells in enumerate(list(zip(*rows, strict=True))[:MAX_COLUMNS_TRIED]):
        filled = [cell for cell in cells if cell]
        # By their letters first, so that other tables never need RDKit.
        likely = [cell for cell in filled if _has_smiles_letters(cell)]
        needed = len(filled) / 2
        if (
            not _could_be_codes(likely)
            and len(likely) > needed
            and sum(map(_is_smiles, likely)) > needed
        ):
            found.append(at)
    # A solute varies more than its solvent, and a molecule more than its scaffold.
    return sorted(found, key=lambda at: -len({row[at] for row in rows}))


def _could_be_codes(cells: list[str]) -> bool:
    """Short ones, or a few in capitals that recur: countries, credit ratings and job titles."""
    if not any(len(re.findall(_ATOM, cell)) >= MIN_TELLING_ATOMS for cell in cells):
        return True
    are_capitals = all(cell.isalpha() and cell.isupper() for cell in cells)
    return are_capitals and len(set(cells)) <= len(cells) / 2


def _has_smiles_letters(cell: str) -> bool:
    return bool(_SMILES_LETTERS.fullmatch(cell))


def _is_smiles(cell: str) -> bool:
    try:
        parse(cell)
    except GatvizError:
        return False
    return True


def _top_of_table(rows: list[list[str]], column: int) -> tuple[int, bool]:
    """The table's first row, below any titles, and whether that row is a header."""
    first_molecule = next(at for at, row in enumerate(rows) if _has_smiles_letters(row[column]))
    widths = [sum(map(bool, row)) for row in rows]
    usual = max(multimode(widths[first_molecule:]))
    has_numbers = _has_numbers(rows[first_molecule])
    top = first_molecule
    for at in reversed(range(first_molecule)):
        if not rows[at][column]:  # a row of units, say
            continue
        if widths[at] < min(usual, 2):
            break
        if not (has_numbers and _has_numbers(rows[at])):
            return at, True
        top = at  # a row of data whose molecule cannot be read
    return top, False


def _has_numbers(row: list[str]) -> bool:
    values, _ = numbers(pd.Series(row, dtype="str"))
    return bool(pd.notna(values).any())


def _are_ends_of_edges(rows: list[list[str]], holding: list[int]) -> bool:
    """In a network of reactions or of drugs and their targets, a molecule is one node."""
    ends = names.edge_ends(rows[0]) or ()
    if any(rows[0].index(end) in holding for end in ends):
        return True
    if len(holding) < 2:
        return False
    first, second = ([row[at] for row in rows] for at in holding[:2])
    differing = [pair for pair in zip(first, second, strict=True) if pair[0] != pair[1]]
    return not set(first).isdisjoint(second for _, second in differing) and len(rows[0]) <= 3
