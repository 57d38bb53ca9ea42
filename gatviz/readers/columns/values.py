"""One column's values as numbers or as categories."""

import contextlib
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gatviz.core.arrays import Array
from gatviz.readers.raw import as_text
from gatviz.readers.spelling import loosely

_SHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
MISSING = (*_SHEET_ERRORS, "", "na", "n/a", "nan", "null", "none", "?", "-", "–", "—", "nd", "n.d.")
YES = ("yes", "y", "active", "positive", "pos")
NO = ("no", "n", "inactive", "not active", "negative", "neg")
UNDECIDED = ("inconclusive", "unspecified", "unknown", "not tested", "nt")
MAX_YES_NO_SPELLINGS = 10
_DENIAL = re.compile(r"(?:non|not|no|in|un)[-_ ]?(.{3,})")
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"
_BOUND = r"^\s*(?:[<>＜＞]=?|[≤≥≦≧])"
_UNCERTAINTY = r"\s*(?:±|\+/-).*$"
_UNIT = r"\d\s*[munpμ]m$"  # molar, or else metres, which have the same prefixes
UNIT_PREFIXES = {"m": 1e-3, "u": 1e-6, "μ": 1e-6, "µ": 1e-6, "n": 1e-9, "p": 1e-12}


def numbers(column: pd.Series) -> tuple[Array, Array]:
    """The values, NaN where there is none, and which cells hold something other than a number.

    Among plain numbers, a censored one such as ">100" stands at its bound.
    """
    with contextlib.suppress(ValueError):
        values = pa.array(column).cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return np.where(np.isfinite(values), values, np.nan), np.zeros(len(column), bool)
    text = column.str.normalize("NFKC").str.casefold().str.strip()
    is_missing = text.isin(MISSING).to_numpy()
    is_bound = text.str.contains(_BOUND).to_numpy()
    text = text.str.replace(_BOUND, "", regex=True).str.replace(_UNCERTAINTY, "", regex=True)
    text, factors = _without_units(text, is_missing)
    text = text.str.replace("−", "-").str.replace(r"[\s'’%$€£¥]", "", regex=True)
    text = text.replace({"true": "1", "false": "0"}).str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    text = text.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
    with_comma = text[text.str.contains(",", regex=False)]
    if not with_comma.str.fullmatch(_GROUPED).all():  # then the comma is the decimal mark
        text[with_comma.index] = with_comma.str.replace(".", "").str.replace(",", ".")
    parsed = pd.to_numeric(text.str.replace(",", ""), errors="coerce")
    values = parsed.to_numpy(float, na_value=np.nan) * factors
    if np.isnan(values[~is_bound]).all():  # "<=50" and ">50" alone are two classes
        values = np.full(len(values), np.nan)
    return np.where(np.isfinite(values), values, np.nan), np.isnan(values) & ~is_missing


def _without_units(text: pd.Series, is_missing: Array) -> tuple[pd.Series, Array | float]:
    """Where every cell ends in a unit such as nM: the numbers, and factors to the commonest."""
    has_unit = text.str.contains(_UNIT).to_numpy()
    if not has_unit.any() or not (has_unit | is_missing).all():
        return text, 1.0
    sizes = text.str[-2].map(UNIT_PREFIXES).where(has_unit)
    return text.where(~has_unit, text.str[:-2]), (sizes / sizes.mode()[0]).to_numpy(float)


def censored(column: pd.Series, values: Array) -> pd.Series:
    """The cells whose `values` are only a bound."""
    if column.dtype != "str":
        return column.iloc[:0]
    return column[column.str.contains(_BOUND).to_numpy() & ~np.isnan(values)]


def flags(column: pd.Series) -> Array | None:
    """1, 0 and NaN, if the column holds nothing but yes, no and blanks."""
    values, unreadable = _yes_no_values(column)
    known = values[~np.isnan(values)]
    is_yes_or_no = len(known) and not unreadable.any() and np.isin(known, (0, 1)).all()
    return values if is_yes_or_no else None


def has_yes_no_among_words(column: pd.Series) -> bool:
    """Whether it would be a yes/no column, but for some other words in it."""
    values, unreadable = _yes_no_values(column)
    known = values[~np.isnan(values)]
    return bool(unreadable.any() and len(known) and np.isin(known, (0, 1)).all())


def _yes_no_values(column: pd.Series) -> tuple[Array, Array]:
    meanings = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0") | dict.fromkeys(UNDECIDED, "")
    codes, spellings = pd.factorize(column.astype("str").fillna(""))
    words = pd.Series(loosely(spellings))
    if len(words) <= MAX_YES_NO_SPELLINGS:
        for word in words:  # as in "toxic" and "non-toxic"
            denied = _DENIAL.fullmatch(word)
            if denied and (words == denied[1]).any():
                meanings |= {denied[1]: "1", word: "0"}
    values, unreadable = numbers(words.replace(meanings))
    return values[codes], unreadable[codes]


def is_whole(column: pd.Series) -> bool:
    return not (np.nan_to_num(numbers(column)[0]) % 1).any()


def ambiguous_number(column: pd.Series) -> str | None:
    """A value such as "1,234" in a column that leaves open whether its comma is a decimal mark."""
    if column.dtype != "str" or not pc.any(pc.match_substring(pa.array(column), ",")).as_py():
        return None
    with_comma = column[column.str.contains(",", regex=False)]
    # If every value has the comma, both readings are the same once the column is scaled.
    is_mixed = len(with_comma) < (column != "").sum() and not column.str.contains(r"\.").any()
    is_open = is_mixed and with_comma.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all()
    return with_comma.iloc[0] if is_open else None


def categories(column: pd.Series) -> tuple[Array, list[str], list[str]]:
    """Each cell's category or −1, the sorted categories, and the spellings that were merged."""
    codes, uniques = pd.factorize(column)
    spellings = [re.sub(r"^(-?\d+)\.0+$", r"\1", as_text(value).strip()) for value in uniques]
    is_numeric = all(re.fullmatch(r"-?[\d.]+", s) or s.casefold() in MISSING for s in spellings)
    # Among words, "None" may be a category in its own right; "?" and "" never are.
    absent = MISSING if is_numeric else (*_SHEET_ERRORS, "", "?", "n/a", "nan", "null")
    if not any(re.fullmatch("[A-Z]{2}", text) for text in set(spellings) - {"NA"}):
        spellings = ["" if text == "NA" else text for text in spellings]  # R's, not a region's code
    keys = loosely(pd.Index(spellings, dtype="str")).tolist()
    commonest: dict[str, str] = {}
    for at in np.argsort(-np.bincount(codes[codes >= 0], minlength=len(spellings)), kind="stable"):
        if keys[at] not in absent:
            commonest.setdefault(keys[at], spellings[at])
    ordered = sorted(commonest.values(), key=_natural_order)
    place = {text: at for at, text in enumerate(ordered)}
    spelt = [commonest.get(key) for key in keys]
    lookup = np.array([-1 if text is None else place[text] for text in spelt] + [-1])
    merged = [own for own, text in zip(spellings, spelt, strict=True) if text not in (None, own)]
    return lookup[codes], ordered, merged


def _natural_order(text: str) -> tuple[float, str]:
    """Numbers by value, then words."""
    return (float(text), "") if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text) else (np.inf, text)
