"""Running someone's model without leaving a trace on it, or on the process."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from torch import nn

from gatviz.core.errors import GatvizError


class Modes(ExitStack):
    """Puts modules in evaluation mode, and back at the end."""

    def evaluate(self, model: nn.Module) -> None:
        if any(nn.parameter.is_lazy(parameter) for parameter in model.parameters()):
            raise GatvizError(
                "The model has uninitialised (lazy) weights, which capture would set. Run it once"
                " first."
            )
        for module in model.modules():
            self.callback(setattr, module, "training", module.training)
            module.training = False


@contextmanager
def attributes_kept(modules: set[nn.Module]) -> Iterator[None]:
    """A layer that remembers its last α must not be left with an experiment's."""
    before = [(vars(module), dict(vars(module))) for module in modules]
    try:
        yield
    finally:
        for attributes, kept in before:
            attributes.update(kept)


@contextmanager
def same_random_numbers() -> Iterator[None]:
    """Each run draws the same ones, and the caller's next are as if there had been no run."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002 (a model may use the global one)
    devices = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
    try:
        with torch.random.fork_rng(devices):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
