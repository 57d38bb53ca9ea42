"""Which weights a mask forbids, apart from what the model has learned.

A weight of 0 may be a mask's doing, or only too small for a float; and a weak mask leaves a little.
So the weights are worked out again with 1 for all that comes from features or parameters. What is
still as good as 0 is masked. The softmax is not normalised, or a wholly masked row would hide that.
"""

from collections.abc import Collection

import torch
from torch import Tensor

from gatviz.interop.capture.shadows import only_moves
from gatviz.interop.capture.sums import SOFTMAXES, Weightlikes, numbers_in
from gatviz.interop.capture.tape import Value

NEGLIGIBLE = 1e-6
HIGHEST_SCORE = 20  # keeps exp finite


def allowed_in(weights: Value, learned: Collection[Value], known: Weightlikes) -> Tensor:
    """For each of the weights, whether the masks allow it."""
    if weights.is_sparse:
        return torch.ones(len(numbers_in(weights.tensor)), dtype=torch.bool)
    done: dict[Value, Tensor] = {}

    def unlearned(value: Value) -> Tensor:
        if value not in done:
            done[value] = work_out(value)
        return done[value]

    def work_out(value: Value) -> Tensor:
        step = value.step
        if value not in learned and value not in known:
            return value.tensor
        if step and not any(each.is_sparse for each in step.inputs):
            if step.name in SOFTMAXES or step.name == "exp":
                return unlearned(step.arguments["self"]).clamp(max=HIGHEST_SCORE).exp()
            if step.name == "baddbmm":  # as torch's attention adds its mask to the scores
                return (1 + unlearned(step.arguments["self"])).expand(value.shape)
            if step.is_pointwise or only_moves(step) or step.name in ("masked_fill", "where"):
                return step.run(unlearned)[step.outputs.index(value)]
        if value in known:  # as when a list of weights is made into a matrix
            return (value.tensor != 0).to(value.dtype)
        return torch.ones(value.shape, dtype=value.dtype, device=value.device)

    return (unlearned(weights) > NEGLIGIBLE).cpu()
