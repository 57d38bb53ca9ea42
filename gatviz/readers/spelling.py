"""Texts that people mean to be the same, though they typed them differently."""

from decimal import Decimal

import numpy as np
import pandas as pd

from gatviz.graph import Array
from gatviz.messages import Note
from gatviz.words import some


def appearance(texts: pd.Index) -> pd.Index:
    """Equal for texts that look the same: kinds of space, and ways to encode an accent."""
    return texts.str.normalize("NFC").str.replace("[\\s\xa0\u3000]+", " ", regex=True)


def loosely(texts: pd.Index) -> pd.Index:
    """Equal also across letter case, full-width letters, and a final "." or ".0"."""
    folded = appearance(texts.str.normalize("NFKC")).str.strip().str.casefold()
    return folded.str.replace(r"([^.])\.$|^(\d+)\.0+$", r"\1\2", regex=True)


def among(texts: pd.Series | pd.Index, pool: pd.Series | pd.Index) -> Array:
    """`isin` for a large pool, which pandas would convert one text at a time."""
    return pd.Index(pool.unique()).get_indexer(texts) >= 0


def match_ids(known: pd.Index, named: pd.Index, notes: list[Note]) -> tuple[Array, list[str]]:
    """Each named id's position among the known ids followed by the new ones, and the new ones."""
    position = known.get_indexer(named)
    is_float = (position < 0) & named.str.fullmatch(r"\d+\.0+|\d(\.\d+)?[eE]\+\d\d")
    # Among whole numbers, 2.0 is pandas' and 5E+00 a spreadsheet's way to write one.
    if (
        is_float.any()
        and (is_whole := known.append(named).str.fullmatch(r"\d+")).any()
        and is_whole[len(known) :].sum() + is_float.sum() == len(named)
    ):
        notes.append(Note("float_ids", items=some(named[is_float])))
        named = named.where(~is_float, named.map(lambda text: f"{Decimal(text).normalize():f}"))
        position = known.get_indexer(named)
    if len(known) and (position < 0).any():
        by_key = pd.Series(range(len(known)), loosely(known))
        by_key = by_key[~by_key.index.duplicated(keep=False)]
        near = by_key.reindex(loosely(named)).fillna(-1).to_numpy(int)
        if (found := (position < 0) & (near >= 0)).any():
            notes.append(Note("matched_ids", count=int(found.sum()), items=some(named[found])))
            position = np.where(found, near, position)
    unknown = named[position < 0]
    looks = appearance(unknown)
    position[position < 0] = len(known) + pd.factorize(looks)[0]
    new = unknown[~looks.duplicated()]
    if len(new) < len(unknown):
        notes.append(Note("merged_ids", items=some(unknown[looks.duplicated()])))
    if (is_alike := (keys := loosely(new)).duplicated(keep=False)).any():
        notes.append(Note("kept_apart", items=some(new[is_alike][keys[is_alike].argsort()], 6)))
    if not len(known) and 0 < (is_odd := ~new.str.fullmatch(r"-?\d+")).sum() < len(new) / 2:
        notes.append(Note("odd_ids", items=some(new[is_odd])))
    return position, new.tolist()
