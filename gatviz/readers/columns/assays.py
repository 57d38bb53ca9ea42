"""Assay tables keep a number's "<" or ">", and its unit, in columns of their own."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array
from gatviz.messages.notes import Notes
from gatviz.messages.quoting import quoted
from gatviz.readers.columns import names
from gatviz.readers.columns.targets import Targets
from gatviz.readers.columns.values import UNIT_PREFIXES, note_bounds

MOLAR = {"M": 1.0} | {f"{prefix}M": size for prefix, size in UNIT_PREFIXES.items()}
POOLED_TYPES = ("ic50", "ec50", "xc50", "ac50", "ki", "kd", "potency")  # as pChEMBL pools them
BEFORE = -1
AFTER = 1
_LOGARITHM = re.compile(r"(?<![a-z])(p(ic|ec|xc|ac)50|pk[idab]|pchembl|log)", re.IGNORECASE)


def with_qualifiers(table: pd.DataFrame, targets: Targets, notes: Notes) -> Targets:
    """A numeric target in one unit, with a count of the values that are only bounds."""
    if targets.task != "number" or targets.values is None:
        return targets
    (title,) = targets.target_names
    if names.key(title) == "pchemblvalue":  # always exact, and always −log₁₀ of a molar value
        return targets
    values = _of_one_type(table, title, targets.values[:, 0], notes)
    relations = _qualifier(table, title, names.RELATIONS, beside=BEFORE)
    if relations is not None:
        is_bound = relations.str.contains("[<>≤≥]").to_numpy() & ~np.isnan(values)
        note_bounds(relations[is_bound], title, notes)
    units = _qualifier(table, title, names.UNITS, beside=AFTER)
    if units is not None and not _LOGARITHM.search(title):
        values = _in_one_unit(values, units, title, notes)
    return replace(targets, values=values[:, None])


def _of_one_type(table: pd.DataFrame, title: str, values: Array, notes: Notes) -> Array:
    """ChEMBL's one column of values holds potencies, solubilities and all else."""
    column = names.first_of(table, ["standardtype"])
    if column is None or names.key(title) != "standardvalue":
        return values
    is_known = ~np.isnan(values)
    types = table[column].astype("str")
    pooled = types.mask(types.str.casefold().isin(POOLED_TYPES), "potency")
    usual = pooled[is_known].mode()[0]
    is_other = (pooled != usual).to_numpy() & is_known
    _note_blanked(types[is_other], title, usual, notes)
    return np.where(is_other, np.nan, values)


def _in_one_unit(values: Array, units: pd.Series, title: str, notes: Notes) -> Array:
    """The commonest. A value that cannot be converted to it becomes blank."""
    units = units.mask(np.isnan(values), "")
    counts = units[units != ""].value_counts().sort_index()
    if len(counts) < 2:
        return values
    usual = counts.idxmax()
    factors = {unit: _factor(unit, usual) for unit in counts.index}
    lost = [unit for unit, factor in factors.items() if np.isnan(factor)]
    converted = [unit for unit in factors if unit != usual and unit not in lost]
    notes.add("converted_units", converted, column=quoted(title), unit=quoted(usual))
    _note_blanked(units[units.isin(lost)], title, usual, notes)
    factors[""] = 1.0
    return values * units.map(factors).to_numpy(float)


def _note_blanked(units: pd.Series, title: str, usual: str, notes: Notes) -> None:
    notes.add(
        "other_units", units.unique(), count=len(units), column=quoted(title), unit=quoted(usual)
    )


def _qualifier(table: pd.DataFrame, title: str, words: set[str], beside: int) -> pd.Series | None:
    """The column of units or relations that is this target's: beside it, or named like it."""
    titles = list(table)
    neighbour = titles.index(title) + beside
    own_words = names.words(title)
    is_the_only_value = own_words <= {"standard", "value"}
    for at, other in enumerate(titles):
        other_words = names.words(other)
        if other == title or other_words.isdisjoint(words):
            continue
        if at == neighbour or is_the_only_value or own_words & other_words:
            return table[other].astype("str").fillna("").str.strip("'\" ")
    return None


def _factor(unit: str, wanted: str) -> float:
    """NaN unless one is a multiple of the other."""
    if unit in MOLAR and wanted in MOLAR:
        return MOLAR[unit] / MOLAR[wanted]
    return 1.0 if unit.casefold() == wanted.casefold() else np.nan
