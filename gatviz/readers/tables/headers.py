"""Where a grid's table starts, and whether its first row names the columns."""

import re
from statistics import multimode

import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.readers.columns import names
from gatviz.readers.tables.grids import MAX_TITLE_ROWS, SAMPLE_LINES, Grid, count_filled

SAMPLE_COLUMNS = 50
ROWS_THAT_SHOW_A_PATTERN = 20
_NUMBER_DATE_OR_BLANK = r"[-+]?[\d.,]+(e[-+]?\d+)?|\d+[-/:]\d[-+/:.\d TZ]*|"


def drop_titles(grid: Grid) -> None:
    """Skip rows above the table: before a known header, or with one cell where rows have more."""
    sample = grid.top(SAMPLE_LINES)
    usual_width = max(multimode(map(count_filled, sample)))
    top = sample[:MAX_TITLE_ROWS]
    start = _known_header_row(top, usual_width)
    if start is None:
        start = next((at for at, row in enumerate(top) if not _is_title(row, usual_width)), 0)
    grid.skip_titles(start)


def _known_header_row(rows: list[list[str]], usual_width: int) -> int | None:
    # Under rows of data, a cell that says "id" is data too. But a title may have two cells.
    allowed_above = 1 if usual_width == 2 else 0
    full_rows_above = 0
    for at, row in enumerate(rows):
        width = count_filled(row)
        if width >= min(usual_width, 2) and is_known_header(row):
            is_header = full_rows_above <= allowed_above or names.edge_ends(row) is not None
            return at if is_header else None
        if width == usual_width:
            full_rows_above += 1
    return None


def _is_title(row: list[str], usual_width: int) -> bool:
    width = count_filled(row)
    if width == usual_width:
        return False
    is_lone_text = width == 1 and names.key("".join(row)) not in names.IDS
    return is_lone_text or row[0].startswith(("#", "%"))


def is_known_header(row: list[str]) -> bool:
    keys = {names.key(cell) for cell in row}
    familiar = keys & {*names.IDS, *names.CLASSES, *names.GROUPS}
    return "id" in keys or len(familiar) > 1 or names.edge_ends(row) is not None


def split_header(
    grid: Grid, has_header: bool | None, known_ids: set[str] | None = None
) -> pd.DataFrame:
    """The rows under named columns. A table with no header has "column 1", "column 2", …"""
    first_row = grid.first_row
    if has_header is None:
        has_header = is_known_header(first_row)
        if not has_header and _looks_like_header(grid, known_ids):
            has_header = True
            grid.note("took_header", first_row)
    if has_header:
        rows = _rows_under_header(grid)
        titles = [re.sub(r"^[#%]\s*", "", cell) for cell in first_row]
        titles = _aligned(grid, titles, rows)
    else:
        rows = grid.cells
        titles = _titles_in_comments(grid)
    if rows.empty:
        raise GatvizError("{file} has a header but no rows.", file=grid.name)
    return rows.set_axis(_unique(titles), axis=1)


def _rows_under_header(grid: Grid) -> pd.DataFrame:
    """Without the header's repeats, which files that were joined together have."""
    header = grid.first_row
    rows = grid.cells.iloc[1:]
    suspects = rows[rows.iloc[:, 0] == header[0]]
    repeats = suspects.index[(suspects.to_numpy() == header).all(axis=1)]
    if repeats.empty:
        return rows
    grid.note("skipped_headers", repeats)
    return rows.drop(repeats)


def _titles_in_comments(grid: Grid) -> list[str]:
    """SNAP keeps its header in a comment."""
    width = grid.cells.shape[1]
    for comment in grid.comments:
        titles = re.split(r"[\s,;]+", comment.lstrip("#% ").strip())
        if len(titles) == width and names.edge_ends(titles):
            return titles
    return [""] * width


def _unique(titles: list[str]) -> list[str]:
    """A blank or repeated title gets its column's number."""
    unique: dict[str, None] = {}  # an ordered set
    for number, title in enumerate(titles, 1):
        if not title:
            title = f"column {number}"
        elif title in unique:
            title = f"{title} {number}"
        unique[title] = None
    return list(unique)


def _aligned(grid: Grid, titles: list[str], rows: pd.DataFrame) -> list[str]:
    """Where the rows are one cell longer than the header, find which column has no title."""
    if titles[-1] or rows.empty or grid.is_sheet:
        return titles
    overflows = rows.iloc[:, -1] != ""
    if not overflows.all():
        raise too_many_fields(grid.name, overflows.idxmax())
    # R's write.table gives its leading column of row names no title.
    leading = rows.iloc[:, 0]
    is_leading_titled = is_known_header(titles) or names.key(titles[0]) in names.IDS
    is_row_names = leading.is_unique and not is_leading_titled and len(titles) > 2
    if is_row_names or _counts_from(1, leading):
        return ["", *titles[:-1]]
    return titles


def too_many_fields(file: str, line: int) -> GatvizError:
    return GatvizError(
        "Put quotes around text that holds the separator. {file}, line {line}: it has more"
        " fields than the header or the lines above.",
        file=file,
        line=line,
    )


def _counts_from(start: int, cells: pd.Series) -> bool:
    leading = cells.head(SAMPLE_LINES).tolist()
    return leading == [str(start + at) for at in range(len(leading))]


def _looks_like_header(grid: Grid, known_ids: set[str] | None) -> bool:
    """Whether an unfamiliar first row differs in kind from the rows below it."""
    first = grid.cells.iloc[0]
    below = grid.cells.iloc[1:]
    below = below[(below.iloc[:, :2] != first.iloc[:2]).any(axis=1)]  # a header may come again
    if below.empty:
        return False
    # The first two columns are where an edge has its ends.
    pair = first.iloc[:2].tolist()
    pairs_below = below.iloc[:, :2]
    if not pair[0] and below.iloc[:, 0].is_unique:
        return True  # the corner above pandas' or R's row names
    if _counts_from(0, first) and not pairs_below.isin(["0", "1", "2"]).any(axis=None):
        return True  # pandas' own column names
    if pairs_below.isin(pair).any(axis=None):
        return False
    if known_ids is not None:
        return known_ids.isdisjoint(pair)
    above_numbers = _above_columns_of_numbers(first, below)
    if not above_numbers.empty:
        return not above_numbers.str.fullmatch(_NUMBER_DATE_OR_BLANK).all()
    return names.key(pair[0]) in names.IDS or _unknown_pair_is_header(pair, pairs_below)


def _above_columns_of_numbers(first: pd.Series, below: pd.DataFrame) -> pd.Series:
    sample = below.iloc[:SAMPLE_LINES, :SAMPLE_COLUMNS]
    is_number = sample.apply(lambda column: column.str.fullmatch(_NUMBER_DATE_OR_BLANK))
    is_numeric = is_number.all() & (sample != "").any()
    return first.iloc[:SAMPLE_COLUMNS][is_numeric]


def _unknown_pair_is_header(pair: list[str], below: pd.DataFrame) -> bool:
    """Two words that occur nowhere else: a header, or an edge apart from all the others?

    They are an edge if they look like the ids, or if the graph has another such edge. They are a
    header if they read as a first and a second, if they are capitalised unlike the ids, or if so
    many rows without a lone edge make one unlikely.
    """
    if len(pair) < 2:
        return False
    ids = pd.Series(below.to_numpy().ravel())
    shapes = {_shape(each) for each in ids.head(2 * SAMPLE_LINES)}
    if any(_shape(word) in shapes for word in pair):
        return False
    if _are_first_and_second(*pair):
        return True
    if _has_lone_edge(ids):
        return False
    ids_have_capitals = bool(ids.str[:1].str.isupper().all())
    pair_has_capitals = all(word[:1].isupper() for word in pair)
    return len(below) >= ROWS_THAT_SHOW_A_PATTERN or pair_has_capitals != ids_have_capitals


def _has_lone_edge(ends: pd.Series) -> bool:
    """Whether some edge joins two nodes that have no other. `ends` has each edge's two in turn."""
    occurs_once = ends.map(ends.value_counts()) == 1
    return bool(occurs_once.to_numpy().reshape(-1, 2).all(axis=1).any())


def _shape(text: str) -> str:
    """The same for "n7" and "n12"."""
    return re.sub(r"\d+", "0", text)


def _are_first_and_second(left: str, right: str) -> bool:
    """As "person1" and "person2" are, or "gene A" and "gene B"."""
    first = re.fullmatch(r"(?i)(?P<stem>.+?)[\W_]*[1ax]", left)
    second = re.fullmatch(r"(?i)(?P<stem>.+?)[\W_]*[2by]", right)
    return first is not None and second is not None and first["stem"] == second["stem"]
