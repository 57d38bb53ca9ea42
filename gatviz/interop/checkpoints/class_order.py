"""Which class each of a checkpoint's outputs stands for."""

import numpy as np

from gatviz.core.arrays import Array

# Labels count as evidence only if there are this many, and a model gets this share of them right.
MIN_EVIDENCE = 10
CONVINCING_ACCURACY = 0.5
MIN_REORDER_GAIN = 0.15  # in accuracy


def infer_order(outputs: Array, labels: Array, classes: int) -> Array:
    """The graph's own order, unless another gets far more of these nodes right."""
    own = np.arange(classes)
    if len(labels) < MIN_EVIDENCE:
        return own
    matched = _best_order(outputs, labels, classes)
    needed = max(CONVINCING_ACCURACY, (outputs == labels).mean() + MIN_REORDER_GAIN)
    return matched if (matched[outputs] == labels).mean() >= needed else own


def _best_order(outputs: Array, labels: Array, classes: int) -> Array:
    """A class for each output, one to one, so that most nodes are right."""
    from scipy.optimize import linear_sum_assignment

    agreement = np.zeros((classes, classes))
    np.add.at(agreement, (outputs, labels), 1)
    _, order = linear_sum_assignment(agreement, maximize=True)
    return order
