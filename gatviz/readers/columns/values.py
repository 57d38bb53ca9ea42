"""One column's values as numbers or as categories."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gatviz.core.arrays import Array
from gatviz.messages.notes import Notes
from gatviz.messages.quoting import quoted
from gatviz.readers.raw import as_text
from gatviz.readers.spelling import loosely

_SHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
# Among words, "None" may be a category in its own right. These never are.
_MISSING_WORDS = (*_SHEET_ERRORS, "", "?", "n/a", "nan", "null")
MISSING = (*_SHEET_ERRORS, "", "na", "n/a", "nan", "null", "none", "?", "-", "–", "—", "nd", "n.d.")
YES = ("yes", "y", "active", "positive", "pos")
NO = ("no", "n", "inactive", "not active", "negative", "neg")
UNDECIDED = ("inconclusive", "unspecified", "unknown", "not tested", "nt")
MAX_YES_NO_SPELLINGS = 10
_DENIAL = re.compile(r"(?:non|not|no|in|un)[-_ ]?(.{3,})")
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"
_GROUPED_BY_POINTS = r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+"
_DECIMAL_COMMA = r"[-+]?[\d.]*\d,\d+"
_BOUND = r"^\s*(?:[<>＜＞]=?|[≤≥≦≧])"
_UNCERTAINTY = r"\s*(?:±|\+/-).*$"
_WHOLE_AS_FLOAT = re.compile(r"^(-?\d+)\.0+$")
_UNIT = r"\d\s*[munpμ]m$"  # molar, or else metres, which have the same prefixes
UNIT_PREFIXES = {"m": 1e-3, "u": 1e-6, "μ": 1e-6, "µ": 1e-6, "n": 1e-9, "p": 1e-12}


class Numbers(NamedTuple):
    values: Array  # NaN where there is none
    unreadable: Array  # which cells hold something other than a number

    @property
    def known(self) -> Array:
        return self.values[~np.isnan(self.values)]


class Categories(NamedTuple):
    codes: Array  # for each cell, an index into `levels`, or −1
    levels: list[str]  # sorted
    merged: list[str]  # the spellings that were taken for another


def numbers(column: pd.Series) -> Numbers:
    """Among plain numbers, a censored one such as ">100" stands at its bound."""
    if (plain := _plain_numbers(column)) is not None:
        return Numbers(_finite(plain), np.zeros(len(column), bool))
    text = column.str.normalize("NFKC").str.casefold().str.strip()
    is_missing = text.isin(MISSING).to_numpy()
    is_bound = text.str.contains(_BOUND).to_numpy()
    text = text.str.replace(_BOUND, "", regex=True)
    text = text.str.replace(_UNCERTAINTY, "", regex=True)
    text, factors = _without_units(text, is_missing)
    text = _without_commas(_without_ornaments(text))
    values = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan) * factors
    if np.isnan(values[~is_bound]).all():  # "<=50" and ">50" alone are two classes
        values = np.full(len(values), np.nan)
    return Numbers(_finite(values), np.isnan(values) & ~is_missing)


def _plain_numbers(column: pd.Series) -> Array | None:
    """The fast way, if every cell is a number and nothing else."""
    try:
        cast = pa.array(column).cast(pa.float64(), safe=False)
    except ValueError:
        return None
    return np.asarray(cast.to_numpy(zero_copy_only=False))


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)


def _without_units(text: pd.Series, is_missing: Array) -> tuple[pd.Series, Array | float]:
    """Where every cell ends in a unit such as nM: the numbers, and factors to the commonest."""
    has_unit = text.str.contains(_UNIT).to_numpy()
    if not has_unit.any() or not (has_unit | is_missing).all():
        return text, 1.0
    prefixes = text.str[-2]
    sizes = prefixes.map(UNIT_PREFIXES).where(has_unit)
    factors = sizes / sizes.mode()[0]
    return text.where(~has_unit, text.str[:-2]), factors.to_numpy(float)


def _without_ornaments(text: pd.Series) -> pd.Series:
    """Numbers as a spreadsheet shows them, with currencies and accountants' minus signs."""
    text = text.str.replace("−", "-")
    text = text.str.replace(r"[\s'’%$€£¥]", "", regex=True)
    text = text.replace({"true": "1", "false": "0"})
    text = text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)  # (5)
    return text.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)  # 5-


def _without_commas(text: pd.Series) -> pd.Series:
    """Commas group thousands if every one of them could. Otherwise they are decimal marks."""
    has_comma = text.str.contains(",", regex=False)
    with_comma = text[has_comma]
    if with_comma.str.fullmatch(_GROUPED).all():
        return text.str.replace(",", "")
    converted = text.str.replace(".", "").str.replace(",", ".")
    # Beside 10,5 a cell of 1.040 is above a thousand, unless another such as 2.5 says otherwise.
    with_point = text[~has_comma & text.str.contains(r"\.\d")]
    has_decimal_commas = with_comma.str.fullmatch(_DECIMAL_COMMA).any()
    if has_decimal_commas and with_point.str.fullmatch(_GROUPED_BY_POINTS).all():
        return converted
    return text.where(~has_comma, converted)


def censored(column: pd.Series, values: Array) -> pd.Series:
    """The cells whose `values` are only a bound."""
    if column.dtype != "str" or _plain_numbers(column) is not None:
        return column.iloc[:0]
    return column[column.str.contains(_BOUND).to_numpy() & ~np.isnan(values)]


def note_bounds(cells: pd.Series, title: str, notes: Notes) -> None:
    notes.add("censored", cells.unique(), count=len(cells), column=quoted(title))


def flags(column: pd.Series) -> Array | None:
    """1, 0 and NaN, if the column holds nothing but yes, no and blanks."""
    answers = _yes_no_numbers(column)
    if _are_ones_and_zeros(answers.known) and not answers.unreadable.any():
        return answers.values
    return None


def has_yes_no_among_words(column: pd.Series) -> bool:
    """Whether it would be a yes/no column, but for some other words in it."""
    answers = _yes_no_numbers(column)
    return _are_ones_and_zeros(answers.known) and bool(answers.unreadable.any())


def _are_ones_and_zeros(values: Array) -> bool:
    return len(values) > 0 and bool(np.isin(values, (0, 1)).all())


def _yes_no_numbers(column: pd.Series) -> Numbers:
    meanings = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0") | dict.fromkeys(UNDECIDED, "")
    codes, spellings = pd.factorize(column.astype("str").fillna(""))
    words = pd.Series(loosely(spellings))
    if len(words) <= MAX_YES_NO_SPELLINGS:
        for word in words:  # as in "toxic" and "non-toxic"
            denied = _DENIAL.fullmatch(word)
            if denied and (words == denied[1]).any():
                meanings |= {denied[1]: "1", word: "0"}
    values, unreadable = numbers(words.replace(meanings))
    return Numbers(values[codes], unreadable[codes])


def is_whole(column: pd.Series) -> bool:
    return not (numbers(column).known % 1).any()


def ambiguous_number(column: pd.Series) -> str | None:
    """A value such as "1,234" in a column that leaves open whether its comma is a decimal mark."""
    if column.dtype != "str":
        return None
    has_commas = pc.any(pc.match_substring(pa.array(column), ",")).as_py()
    if not has_commas or column.str.contains(".", regex=False).any():
        return None
    with_comma = column[column.str.contains(",", regex=False)]
    if len(with_comma) == (column != "").sum():
        return None  # both readings are the same once the column is scaled
    could_be_either = with_comma.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all()
    return with_comma.iloc[0] if could_be_either else None


def categories(column: pd.Series) -> Categories:
    """Spellings that differ only in case or the like are one category, under the commonest."""
    codes, uniques = pd.factorize(column)
    spellings = [_WHOLE_AS_FLOAT.sub(r"\1", as_text(value).strip()) for value in uniques]
    missing = MISSING if all(map(_is_number_or_missing, spellings)) else _MISSING_WORDS
    spellings = _without_rs_na(spellings)
    keys = loosely(pd.Index(spellings, dtype="str")).tolist()

    counts = np.bincount(codes[codes >= 0], minlength=len(spellings))
    level_of_key: dict[str, str] = {}
    for at in np.argsort(-counts, kind="stable"):
        if keys[at] not in missing:
            level_of_key.setdefault(keys[at], spellings[at])
    levels = sorted(level_of_key.values(), key=_natural_order)
    code_of_level = {level: at for at, level in enumerate(levels)}

    new_codes = np.full(len(spellings) + 1, -1)  # the last is for pandas' own −1
    merged = []
    for at, (key, spelling) in enumerate(zip(keys, spellings, strict=True)):
        if key in level_of_key:
            new_codes[at] = code_of_level[level_of_key[key]]
            if spelling != level_of_key[key]:
                merged.append(spelling)
    return Categories(new_codes[codes], levels, merged)


def _is_number_or_missing(text: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", text)) or text.casefold() in MISSING


def _without_rs_na(spellings: list[str]) -> list[str]:
    """R writes NA for a blank. But beside EU or US, it is a region's code."""
    if any(re.fullmatch("[A-Z]{2}", text) for text in set(spellings) - {"NA"}):
        return spellings
    return ["" if text == "NA" else text for text in spellings]


def _natural_order(text: str) -> tuple[float, str]:
    """Numbers by value, then words."""
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text):
        return float(text), ""
    return np.inf, text
