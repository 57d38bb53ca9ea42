"""Texts that people mean to be the same, though they typed them differently."""

from decimal import Decimal
from typing import Literal

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.messages.notes import Notes


def _normalized(texts: pd.Index, form: Literal["NFC", "NFKC"]) -> pd.Index:
    if texts.str.isascii().all():  # to save time
        return texts
    return texts.str.normalize(form)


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
    named = _without_floats(known, named, notes)
    position = known.get_indexer(named)
    if len(known) and (position < 0).any():
        loose_position = _loose_positions(known, named)
        notes.add("matched_ids", named[(position < 0) & (loose_position >= 0)])
        position = np.where(position < 0, loose_position, position)

    is_unknown = position < 0
    unknown = named[is_unknown]
    looks = appearance(unknown)
    number_among_new, _ = pd.factorize(looks)
    position[is_unknown] = len(known) + number_among_new
    new = unknown[~looks.duplicated()]
    notes.add("merged_ids", unknown[looks.duplicated()])
    notes.add("kept_apart", _near_twins(new))
    if not len(known):
        notes.add("odd_ids", _words_among_numbers(new))
    return position, new.tolist()


def _without_floats(known: pd.Index, named: pd.Index, notes: Notes) -> pd.Index:
    """Among whole numbers, 2.0 is pandas' and 5E+00 a spreadsheet's way to write one."""
    is_float = named.str.fullmatch(r"\d+\.0+|\d(\.\d+)?[eE]\+\d\d") & ~among(named, known)
    if not is_float.any():
        return named
    is_whole = named.str.fullmatch(r"\d+")
    has_whole = is_whole.any() or known.str.fullmatch(r"\d+").any()
    if not has_whole or not (is_whole | is_float).all():
        return named
    notes.add("float_ids", named[is_float])
    as_whole = named.map(lambda text: f"{Decimal(text).normalize():f}")
    return named.where(~is_float, as_whole)


def _loose_positions(known: pd.Index, named: pd.Index) -> Array:
    """−1 where no known id is loosely the same, or more than one is."""
    by_key = pd.Series(range(len(known)), loosely(known))
    unambiguous = by_key[~by_key.index.duplicated(keep=False)]
    return unambiguous.reindex(loosely(named)).fillna(-1).to_numpy(int)


def _near_twins(ids: pd.Index) -> pd.Index:
    """Those that are loosely the same as another, side by side."""
    keys = loosely(ids)
    has_twin = keys.duplicated(keep=False)
    return ids[has_twin][keys[has_twin].argsort()]


def _words_among_numbers(ids: pd.Index) -> list[str]:
    words = ids[~ids.str.fullmatch(r"-?\d+")]
    return words.tolist() if len(words) < len(ids) / 2 else []
