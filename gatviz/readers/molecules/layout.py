"""Whether a table holds molecules: in which column, and from which row."""

import re
from dataclasses import dataclass
from statistics import multimode

import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.readers.columns import names
from gatviz.readers.columns.values import numbers
from gatviz.readers.molecules.chemistry import parse
from gatviz.readers.raw import Choices
from gatviz.readers.tables.grids import MAX_TITLE_ROWS, Grid, count_filled

SAMPLE_ROWS = 2 * MAX_TITLE_ROWS
MAX_COLUMNS_TRIED = 200
MAX_HEADER_WORDS = 3  # a longer cell that mentions SMILES is a remark
MAX_EDGE_COLUMNS = 3  # two ends and a weight
MIN_TELLING_ATOMS = 3  # "CO" and "NO" are countries as well
_ATOM = r"Cl|Br|[BCNOPSFIbcnops*]|\[[^\]\s]+\]"
_SMILES_LETTERS = re.compile(rf"(?:{_ATOM})(?:{_ATOM}|[-=#$:/\\().%\d])*+(?:\s+\|.*\|)?")


@dataclass(frozen=True)
class Layout:
    """Where a grid has its molecules, by position."""

    column: int
    alternatives: list[int]
    top: int  # the header's row or, without a header, the first molecule's
    has_header: bool


def find_layout(grid: Grid, choices: Choices) -> Layout | None:
    """A column is told by its values. Its header decides among several, or if none can be read."""
    rows = grid.top(SAMPLE_ROWS)
    holding = _columns_of_molecules(rows)
    if choices.header is not False:
        for at, row in enumerate(rows[:MAX_TITLE_ROWS]):
            column = _titled_column(row, holding, choices.smiles)
            if column is not None:
                return Layout(column, sorted({column, *holding}), top=at, has_header=True)
    return _untitled_layout(rows, holding, choices)


def _titled_column(row: list[str], holding: list[int], chosen: str | None) -> int | None:
    """The column of SMILES that this row announces, if it is a header that does."""
    title = _smiles_title(row, chosen)
    if title is None:
        return None
    column = row.index(title)
    if chosen:
        return column
    if not holding:
        return None if names.edge_ends(row) else column
    if column not in holding:
        return None
    if names.key(title) == "smiles":
        return column
    # Of "Solvent SMILES" and "Solute SMILES", the more varied.
    return next(each for each in holding if names.smiles_column([row[each]]))


def _smiles_title(row: list[str], chosen: str | None) -> str | None:
    is_lone_title = len(row) > 1 and count_filled(row) == 1
    if is_lone_title:
        return None
    if chosen:
        return names.find(row, chosen)
    return names.smiles_column([cell for cell in row if len(cell.split()) <= MAX_HEADER_WORDS])


def _untitled_layout(rows: list[list[str]], holding: list[int], choices: Choices) -> Layout | None:
    if not holding:
        return None
    if choices.smiles and not choices.smiles.startswith("column "):
        return None
    column = next((at for at in holding if choices.smiles == f"column {at + 1}"), holding[0])
    top, has_header = _top_of_table(rows, column)
    if not choices.smiles and _are_ends_of_edges(rows[top:], holding):
        return None
    if choices.header is not None:
        has_header = choices.header
    return Layout(column, holding, top, has_header)


def _columns_of_molecules(rows: list[list[str]]) -> list[int]:
    """Most varied first: a solute varies more than its solvent, a molecule than its scaffold."""
    columns = list(zip(*rows, strict=True))[:MAX_COLUMNS_TRIED]
    found = [at for at, cells in enumerate(columns) if _are_mostly_smiles(cells)]
    return sorted(found, key=lambda at: -len(set(columns[at])))


def _are_mostly_smiles(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if cell]
    half = len(filled) / 2
    # By their letters first, so that other tables never need RDKit.
    likely = [cell for cell in filled if _has_smiles_letters(cell)]
    if len(likely) <= half or _could_be_codes(likely):
        return False
    return sum(map(_is_smiles, likely)) > half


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
    widths = [count_filled(row) for row in rows]
    usual_width = max(multimode(widths[first_molecule:]))
    data_has_numbers = _has_numbers(rows[first_molecule])
    top = first_molecule
    for at in reversed(range(first_molecule)):
        if not rows[at][column]:  # a row of units, say
            continue
        if widths[at] < min(usual_width, 2):  # a title
            break
        is_data = data_has_numbers and _has_numbers(rows[at])  # whose molecule cannot be read
        if not is_data:
            return at, True
        top = at
    return top, False


def _has_numbers(row: list[str]) -> bool:
    return len(numbers(pd.Series(row, dtype="str")).known) > 0


def _are_ends_of_edges(rows: list[list[str]], holding: list[int]) -> bool:
    """In a network of reactions or of drugs and their targets, a molecule is one node."""
    ends = names.edge_ends(rows[0]) or ()
    if any(rows[0].index(end) in holding for end in ends):
        return True
    if len(holding) < 2 or len(rows[0]) > MAX_EDGE_COLUMNS:
        return False
    first, second = holding[:2]
    senders = {row[first] for row in rows}
    receivers = {row[second] for row in rows if row[second] != row[first]}
    return not senders.isdisjoint(receivers)
