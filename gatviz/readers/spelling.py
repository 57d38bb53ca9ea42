"""Texts that people mean to be the same, though they typed them differently."""

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.messages.notes import Notes


def _normalized(texts: pd.Index, form: Any) -> pd.Index:
    return texts if texts.str.isascii().all() else texts.str.normalize(form)  # which is slow


def appearance(texts: pd.Index) -> pd.Index:
    """Equal for texts that look the same: kinds of space, and ways to encode an accent."""
    return _normalized(texts, "NFC").str.replace("[\\s\xa0\u3000]+", " ", regex=True)


def loosely(texts: pd.Index) -> pd.Index:
    """Equal also across letter case, full-width letters, and a final "." or ".0"."""
    folded = appearance(_normalized(texts, "NFKC")).str.strip().str.casefold()
    return folded.str.replace(r"([^.])\.$|^(\d+)\.0+$", r"\1\2", regex=True)


def among(texts: pd.Series | pd.Index, pool: pd.Series | pd.Index) -> Array:
    """`isin` for a large pool, which pandas would convert one text at a time."""
    return pd.Index(pool.unique()).get_indexer(texts) >= 0


def match_ids(known: pd.Index, named: pd.Index, notes: Notes) -> tuple[Array, list[str]]:
    """Each named id's position among the known ids followed by the new ones, and the new ones."""
    position = known.get_indexer(named)
    is_float = (position < 0) & named.str.fullmatch(r"\d+\.0+|\d(\.\d+)?[eE]\+\d\d")
    is_whole = named.str.fullmatch(r"\d+")
    # Among whole numbers, 2.0 is pandas' and 5E+00 a spreadsheet's way to write one.
    has_whole = is_whole.any() or known.str.fullmatch(r"\d+").any()
    if is_float.any() and has_whole and (is_whole | is_float).all():
        notes.add("float_ids", named[is_float])
        named = named.where(~is_float, named.map(lambda text: f"{Decimal(text).normalize():f}"))
        position = known.get_indexer(named)
    if len(known) and (position < 0).any():
        by_key = pd.Series(range(len(known)), loosely(known))
        by_key = by_key[~by_key.index.duplicated(keep=False)]
        near = by_key.reindex(loosely(named)).fillna(-1).to_numpy(int)
        notes.add("matched_ids", named[(position < 0) & (near >= 0)])
        position = np.where(position < 0, near, position)
    unknown = named[position < 0]
    looks = appearance(unknown)
    position[position < 0] = len(known) + pd.factorize(looks)[0]
    new = unknown[~looks.duplicated()]
    notes.add("merged_ids", unknown[looks.duplicated()])
    is_alike = (keys := loosely(new)).duplicated(keep=False)
    notes.add("kept_apart", new[is_alike][keys[is_alike].argsort()])
    if not len(known) and (is_odd := ~new.str.fullmatch(r"-?\d+")).sum() < len(new) / 2:
        notes.add("odd_ids", new[is_odd])
    return position, new.tolist()
