"""The check that a table says what the model does. Nothing is shown that fails it.

Each node is given a random number as its message, and the model's own operations weigh and add
these with its own weights. The table predicts every sum: Σ α × the sender's number.
"""

import numpy as np
import torch
from torch import Tensor

from gatviz.interop.capture.ends import UnreadError
from gatviz.interop.capture.owners import Owners, lone, pair, single, unpacked
from gatviz.interop.capture.shadows import NOTHING, only_moves
from gatviz.interop.capture.sums import WeightedSum
from gatviz.interop.capture.tables import Table
from gatviz.interop.capture.tape import Value

# Of a sum's size, by the type of the model's numbers.
TOLERANCES = {torch.float16: 0.01, torch.bfloat16: 0.05}
TOLERANCE = 2e-4


def check_against_model(table: Table, owners: Owners) -> None:
    found = table.found
    ends = table.ends
    senders = torch.from_numpy(table.senders)
    receivers = torch.from_numpy(table.receivers)
    of_messages = owners.of.get(found.messages)
    noise = torch.Generator().manual_seed(0)
    numbers = 1 + torch.rand(int(owners.starts[-1]) + 1, generator=noise)
    numbers[NOTHING] = 0

    def message_of(owned_by: Tensor) -> Tensor:
        low, high = unpacked(owned_by)
        return numbers[low] + numbers[high] / 2

    if of_messages is None:
        sent = torch.ones(())
        claimed = torch.ones(len(senders))
    else:
        is_senders_alone = torch.equal(single(lone(of_messages)), of_messages)
        sent = message_of(of_messages)
        claimed = message_of(single(senders) if is_senders_alone else pair(senders, receivers))
    actual = ends.terms.by_slot(_models_sums(found, sent).cpu().float())
    if table.division is not None:
        actual = actual * table.division

    slots = ends.slots[torch.from_numpy(table.terms)]  # [edge, copy]
    weighted = torch.from_numpy(table.alpha) * claimed[:, None]
    predicted = torch.zeros(actual.shape, dtype=torch.float64)
    predicted.index_add_(0, slots.flatten(), weighted.reshape(slots.numel(), -1).double())
    is_read = torch.zeros(len(actual), dtype=torch.bool).index_fill_(0, slots.flatten(), True)
    tolerance = TOLERANCES.get(found.weights.dtype, TOLERANCE)
    is_close = torch.isclose(actual.double(), predicted, rtol=tolerance, atol=tolerance)
    agrees = bool((is_close | actual.isnan())[is_read].all())
    if ends.receiver_of_slot is not None:
        agrees &= np.array_equal(ends.receiver_of_slot[slots[:, 0]], table.receivers)
    if not agrees:
        raise UnreadError("does not add up as its weights would say, so the reading is not trusted")


def _models_sums(found: WeightedSum, sent: Tensor) -> Tensor:
    messages = sent.to(found.messages.device, found.messages.dtype)
    if len(found.path) != 1:  # else one feature is enough, and much quicker
        messages = messages.expand(found.messages.shape)
    if not found.path:
        weights = found.weights.tensor
        return found.addition.run({found.weights_name: weights, found.messages_name: messages})
    contents: dict[Value, Tensor] = {}

    def content(value: Value) -> Tensor:
        return contents.get(value, value.tensor)

    terms = found.product.run(content, **{found.messages_name: messages})[0]
    factors = dict(found.later_factors())
    for at, value in enumerate(found.path[1:], start=1):
        step = value.step
        assert step
        contents = {found.path[at - 1]: terms.contiguous()}
        if step.name in ("view", "unsafe_view"):  # which needs the memory laid out as it was
            terms = terms.reshape(value.shape)
        elif only_moves(step) or at in factors:
            terms = step.run(content)[step.outputs.index(value)]
    (name,) = found.addition.operands
    return found.addition.run({name: terms})
