"""Numbers, vectors and sums, written short enough for a table or a drawing."""

import numpy as np

from gatviz.core.arrays import Array

MAX_ENTRIES = 4
GLIMPSED_ENTRIES = 2
WHOLE_INPUT = 8  # a node's features are written in full up to this many
LISTED_INPUTS = 3


def number(value: float) -> str:
    """Three decimals, or three significant digits if that is more."""
    if 0.1 <= abs(value) < 1e5:
        text = f"{value:.3f}".rstrip("0").rstrip(".")
    else:
        text = f"{value:z.3g}"
    return text.replace("-", "−")


def vector(values: Array, entries: int = MAX_ENTRIES, counts_rest: bool = True) -> str:
    """As in (1, 0.5, … +6), where six entries are left out."""
    parts = [number(value) for value in values[:entries]]
    rest = len(values) - entries
    if rest > 0:
        parts.append(f"… +{rest:,}" if counts_rest else "…")
    return f"({', '.join(parts)})"


def glimpse(values: Array) -> str:
    """A vector short enough to stand on a drawing."""
    rounded = np.array([round(float(value), 2) for value in values])
    return vector(rounded, GLIMPSED_ENTRIES, counts_rest=False)


def input_vector(values: Array) -> str:
    """A node's features. If they are many and mostly 0, it lists the first few that are not."""
    if len(values) <= WHOLE_INPUT:
        return vector(values, WHOLE_INPUT)
    filled = np.flatnonzero(values)
    if len(filled) > len(values) / 2:
        return vector(values)
    listed = [f"#{at}: {number(values[at])}" for at in filled[:LISTED_INPUTS]]
    return f"({', '.join([*listed, '…'])}) {len(filled)} / {len(values):,} ≠ 0"


def sum_of_products(left: Array, right: Array, plus: float = 0) -> str:
    """A dot product, term by term. A long one drops its zeros, and sums all but the first few."""
    if len(left) <= MAX_ENTRIES:
        used = np.arange(len(left))
    else:
        used = np.flatnonzero(left * right)
    terms = [f"{_operand(left[at])} × {_operand(right[at])}" for at in used[:MAX_ENTRIES]]
    rest = used[MAX_ENTRIES:]
    if len(rest):
        terms.append(f"[… = {number(float(left[rest] @ right[rest]))}]")
    if plus:
        terms.append(_operand(plus))
    return " + ".join(terms) or "0"


def _operand(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)
