"""Assay tables keep a number's "<" or ">", and its unit, in columns of their own."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.messages.notes import Notes
from gatviz.readers.columns import names
from gatviz.readers.columns.targets import Targets
from gatviz.readers.columns.values import UNIT_PREFIXES

MOLAR = {"M": 1.0} | {f"{prefix}M": size for prefix, size in UNIT_PREFIXES.items()}
POOLED_TYPES = ("ic50", "ec50", "xc50", "ac50", "ki", "kd", "potency")  # as pChEMBL pools them
_LOGARITHM = re.compile(r"(?<![a-z])(p(ic|ec|xc|ac)50|pk[idab]|pchembl|log)", re.IGNORECASE)


def with_qualifiers(table: pd.DataFrame, targets: Targets, notes: Notes) -> Targets:
    """A numeric target in one unit, with a count of the values that are only bounds."""
    if targets.task != "number" or targets.values is None:
        return targets
    (title,) = targets.target_names
    values = _of_one_type(table, title, targets.values[:, 0], notes)
    targets = replace(targets, values=values[:, None])
    if (relations := _qualifier(table, title, names.RELATIONS)) is not None:
        bounds = relations[relations.str.contains("[<>≤≥]").to_numpy() & ~np.isnan(values)]
        notes.add("censored", bounds.unique(), count=len(bounds), column=repr(title))
    units = _qualifier(table, title, names.UNITS)
    if units is None or _LOGARITHM.search(title):
        return targets
    units = units.where(~np.isnan(values), "")
    counts = units[units != ""].value_counts().sort_index()
    if len(counts) < 2:
        return targets
    usual = counts.idxmax()
    factors = {unit: _factor(unit, usual) for unit in counts.index}
    converted = [unit for unit, factor in factors.items() if unit != usual and factor > 0]
    notes.add("converted_units", converted, column=repr(title), unit=repr(usual))
    lost = units[units.isin([unit for unit, factor in factors.items() if np.isnan(factor)])]
    notes.add("other_units", lost.unique(), count=len(lost), column=repr(title), unit=repr(usual))
    scale = units.map(factors | {"": 1.0}).to_numpy(float)
    return replace(targets, values=(values * scale)[:, None])


def _of_one_type(table: pd.DataFrame, title: str, values: Array, notes: Notes) -> Array:
    """ChEMBL's one column of values holds potencies, solubilities and all else."""
    column = names.first_of(table, ["standardtype"])
    if column is None or names.key(title) != "standardvalue":
        return values
    types = table[column].astype("str")
    pooled = types.where(~types.str.casefold().isin(POOLED_TYPES), "potency")
    usual = pooled[~np.isnan(values)].mode()[0]
    is_other = (pooled != usual).to_numpy() & ~np.isnan(values)
    others = types[is_other]
    notes.add(
        "other_units", others.unique(), count=len(others), column=repr(title), unit=repr(usual)
    )
    return np.where(is_other, np.nan, values)


def _qualifier(table: pd.DataFrame, title: str, words: set[str]) -> pd.Series | None:
    """The column of units or relations that is this target's: beside it, or named like it."""
    if names.key(title) == "pchemblvalue":  # always exact, and always −log₁₀ of a molar value
        return None
    titles = list(table)
    place = titles.index(title)
    side = place + 1 if words == names.UNITS else place - 1
    own_words = names.words(title)
    for at, other in enumerate(titles):
        other_words = names.words(other)
        is_named_alike = bool(own_words & other_words) or own_words <= {"standard", "value"}
        if at != place and other_words & words and (at == side or is_named_alike):
            return table[other].astype("str").fillna("").str.strip("'\" ")
    return None


def _factor(unit: str, wanted: str) -> float:
    """NaN unless one is a multiple of the other."""
    if unit in MOLAR and wanted in MOLAR:
        return MOLAR[unit] / MOLAR[wanted]
    return 1.0 if unit.casefold() == wanted.casefold() else np.nan
