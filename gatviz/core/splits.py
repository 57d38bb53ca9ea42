"""Dividing examples into training, validation and test. Every split is seeded."""

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.graph_parts import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION

HELD_OUT = 0.1  # of a set, for validation and again for test, as is usual for molecules
VALIDATION_SHARE = 0.15  # of the training examples, where a file marks only the test ones
MAX_BANDS = 10
MIN_BAND_SIZE = 20


def strata_of(task: str, labels: Array, values: Array | None) -> Array:
    """The kinds of example that each part needs its share of; UNLABELLED without a target.

    They are the classes, a number's bands from low to high, or an example's rarest yes.
    """
    if values is None:
        return labels
    is_known = ~np.isnan(values).all(axis=1)
    strata = np.full(len(values), UNLABELLED)
    known = values[is_known]
    if task == "number":
        bands = np.clip(len(known) // MIN_BAND_SIZE, 1, MAX_BANDS)
        ranks = known[:, 0].argsort(kind="stable").argsort()
        strata[is_known] = ranks * bands // max(1, len(known))
    else:
        is_yes = known == 1
        rarest_yes = np.where(is_yes, is_yes.sum(axis=0), np.inf).argmin(axis=1)
        strata[is_known] = np.where(is_yes.any(axis=1), rarest_yes, values.shape[1])
    return strata


def stratified_split(strata: Array, seed: int = 0, train: float = 0.5) -> Array:
    """Of each stratum, `train` of the nodes for training and the rest 2:3 for validation and test.

    A stratum of one node goes to training, and one of two to training and test.
    """
    rng = np.random.default_rng(seed)
    split = np.full(len(strata), UNUSED, np.int8)
    for stratum in np.unique(strata[strata != UNLABELLED]):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        training = max(1, int(len(members) * train))
        validation = round((len(members) - training) * 0.4)
        split[members] = TEST
        split[members[: training + validation]] = VALIDATION
        split[members[:training]] = TRAIN
    return split


def set_split(strata: Array, copies: Array) -> Array:
    """Of each stratum, 80% for training and 10% each for validation and test.

    Examples with the same number in `copies` stay together.
    """
    return _hold_out(strata, copies, {TEST: HELD_OUT, VALIDATION: HELD_OUT})


def with_validation(split: Array, strata: Array, copies: Array) -> Array:
    """The split, with some of each stratum's training examples moved to validation."""
    training_strata = np.where(split == TRAIN, strata, UNLABELLED)
    divided = _hold_out(training_strata, copies, {VALIDATION: VALIDATION_SHARE})
    return np.where(divided == VALIDATION, VALIDATION, split).astype(np.int8)


def _hold_out(strata: Array, copies: Array, shares: dict[int, float]) -> Array:
    """Each part gets at least one group of a stratum, as long as one is left for training."""
    known = np.flatnonzero(strata != UNLABELLED)
    split = np.full(len(strata), UNUSED, np.int8)
    # Copies may disagree about their target. They then count for the rarer one.
    known = known[np.argsort(np.bincount(strata[known])[strata[known]], kind="stable")]
    _, first, group_of, sizes = np.unique(
        copies[known], return_index=True, return_inverse=True, return_counts=True
    )
    stratum_of_group = strata[known[first]]
    part_of_group = np.full(len(sizes), TRAIN)
    rng = np.random.default_rng(0)
    for stratum in np.unique(stratum_of_group):
        left = rng.permutation(np.flatnonzero(stratum_of_group == stratum))
        total = sizes[left].sum()
        for part, share in shares.items():
            wanted = np.searchsorted(np.cumsum(sizes[left]), round(total * share), "right")
            taken = min(max(1, int(wanted)), len(left) - 1)
            part_of_group[left[:taken]] = part
            left = left[taken:]
    split[known] = part_of_group[group_of]
    return split


def scaffold_split(scaffolds: Array) -> Array:
    """Molecules with one number in `scaffolds` stay together, and the rarest are held out."""
    sizes = np.bincount(scaffolds)
    room = {TRAIN: (1 - 2 * HELD_OUT) * len(scaffolds), VALIDATION: HELD_OUT * len(scaffolds)}
    # Equal sizes are shuffled, since files are often sorted by their target.
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    largest, *others = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    part_of_scaffold = np.full(len(sizes), TEST, np.int8)
    part_of_scaffold[largest] = TRAIN
    room[TRAIN] -= sizes[largest]
    for scaffold in others:
        for part in room:
            if sizes[scaffold] <= room[part]:
                part_of_scaffold[scaffold] = part
                room[part] -= sizes[scaffold]
                break
    return part_of_scaffold[scaffolds]
