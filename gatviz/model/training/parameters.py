"""All weights as one flat vector: its optimiser, and a bounded record of it over time."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.optim.adam import adam

from gatviz.core.arrays import Array

Flat = TypeVar("Flat", Tensor, Array)

_DEFAULTS = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}
MAX_SNAPSHOTS = 30  # besides the best and the last epoch
MAX_SNAPSHOT_BYTES = 64_000_000
FIRST_SPACING = 0.2  # in √epoch; it doubles whenever there are too many


class Adam:
    """torch's functional Adam; the first use of its class costs over a second of imports."""

    def __init__(self, weights: dict[str, Tensor], decay: float, device: torch.device) -> None:
        self.settings: dict[str, Any] = {**_DEFAULTS, "weight_decay": decay, "fused": True}
        self.steps = torch.zeros((), dtype=torch.float32, device=device)
        self.shapes = {name: tuple(weight.shape) for name, weight in weights.items()}
        self.flat = torch.cat([weight.flatten() for weight in weights.values()]).to(device)
        # These share the flat vector's memory, so one step on it moves them all.
        views = self.named(self.flat)
        self.weights = {name: view.detach().requires_grad_() for name, view in views.items()}
        self.mean = torch.zeros_like(self.flat)
        self.square = torch.zeros_like(self.flat)

    def named(self, flat: Flat) -> dict[str, Flat]:
        """Views into a flat tensor or array, by weight name."""
        views = {}
        start = 0
        for name, shape in self.shapes.items():
            end = start + math.prod(shape)
            views[name] = flat[start:end].reshape(shape)
            start = end
        return views

    def step(self, loss: Tensor, rate: float) -> None:
        self.settings["lr"] = rate
        gradients = torch.autograd.grad(loss, list(self.weights.values()))
        gradient = torch.cat([part.flatten() for part in gradients])
        adam([self.flat], [gradient], [self.mean], [self.square], [], [self.steps], **self.settings)

    def copy(self) -> Array:
        return self.flat.cpu().numpy().copy()


class Snapshots:
    """Epochs evenly spaced in √epoch, because attention changes fastest at the start."""

    def __init__(self, initial: Array) -> None:
        self.kept = {0: initial}
        self.limit = max(1, min(MAX_SNAPSHOTS, MAX_SNAPSHOT_BYTES // initial.nbytes))
        self.spacing = FIRST_SPACING

    def offer(self, epoch: int, copy: Callable[[], Array]) -> None:
        if math.sqrt(epoch) - math.sqrt(max(self.kept)) >= self.spacing:
            self.kept[epoch] = copy()
        if len(self.kept) > self.limit:
            self.kept = dict(list(self.kept.items())[::2])
            self.spacing *= 2
