"""The pair of files in which LINQS publishes Cora and Citeseer."""

import numpy as np
import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.readers.raw import RawGraph, link
from gatviz.readers.tables.grids import Grid
from gatviz.readers.tables.headers import drop_titles


def read_linqs(cites: Grid, content: Grid | None) -> RawGraph:
    """`.cites` has the cited paper first; `.content` has an id, the features and the class."""
    citations = _full_rows(cites)
    cited = citations.iloc[:, 0]
    citing = citations.iloc[:, 1]
    if content is None:
        raw = link(cites.name, [], citing, cited)
        raw.notes[:0] = cites.notes
        return raw

    papers = _full_rows(content)
    raw = link(cites.name, papers.iloc[:, 0].tolist(), citing, cited)
    raw.notes[:0] = [*cites.notes, *content.notes]
    raw.nodes = pd.DataFrame({"class": papers.iloc[:, -1].tolist()}, dtype="str")
    words = papers.iloc[:, 1:-1].astype("float32").to_numpy()
    if words.size:
        unlisted_papers = len(raw.ids) - len(papers)
        raw.features = np.pad(words, ((0, unlisted_papers), (0, 0)))
    return raw


def _full_rows(grid: Grid) -> pd.DataFrame:
    drop_titles(grid)
    is_short = (grid.cells == "").any(axis=1)
    if is_short.any() or grid.cells.shape[1] < 2:
        raise GatvizError(
            "{file}, line {line}: a field is missing.", file=grid.name, line=is_short.idxmax()
        )
    return grid.cells
