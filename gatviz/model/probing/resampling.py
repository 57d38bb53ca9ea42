"""How far a figure would move with other test examples: the percentile bootstrap."""

from collections.abc import Iterator

import numpy as np

from gatviz.core.arrays import Array

RESAMPLES = 400
TAILS = (0.025, 0.975)


def resamples(count: int) -> Iterator[Array]:
    """Examples drawn with replacement. The draws are the same in every call, so figures pair up."""
    rng = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        yield rng.integers(count, size=count)


def interval(figures: Array) -> Array:
    """The low and the high end of the middle 95% along the first axis.

    A draw that cannot be scored, such as one of a single class by ROC AUC, is left out.
    """
    if np.isnan(figures).all():
        return np.full((len(TAILS), *figures.shape[1:]), np.nan)
    return np.nanquantile(figures, TAILS, axis=0)
