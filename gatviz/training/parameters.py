"""All weights as one flat vector: its optimiser, and a bounded record of it over time."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from gatviz.graph import Array

BETAS, EPSILON = (0.9, 0.999), 1e-8
MAX_SNAPSHOTS, MAX_SNAPSHOT_BYTES = 30, 64_000_000  # besides the best and the last epoch


class Adam:
    """The update of `torch.optim.Adam`, whose first use costs over a second of imports."""

    def __init__(
        self, weights: dict[str, Tensor], rate: float, decay: float, device: torch.device
    ) -> None:
        self.rate, self.decay, self.steps = rate, decay, 0
        self.shapes = {name: tuple(weight.shape) for name, weight in weights.items()}
        self.flat = torch.cat([weight.flatten() for weight in weights.values()]).to(device)
        self.weights = {
            name: w.detach().requires_grad_() for name, w in self.named(self.flat).items()
        }
        self.mean, self.square = torch.zeros_like(self.flat), torch.zeros_like(self.flat)

    def named(self, flat: Any) -> dict[str, Any]:
        """Views into a flat tensor or array, by weight name."""
        views, start = {}, 0
        for name, shape in self.shapes.items():
            views[name] = flat[start : (start := start + math.prod(shape))].reshape(shape)
        return views

    def step(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, list(self.weights.values()))
        gradient = torch.cat([part.flatten() for part in gradients])
        gradient.add_(self.flat, alpha=self.decay)
        self.steps += 1
        self.mean.lerp_(gradient, 1 - BETAS[0])
        self.square.lerp_(gradient.square_(), 1 - BETAS[1])
        mean_bias, square_bias = 1 - BETAS[0] ** self.steps, math.sqrt(1 - BETAS[1] ** self.steps)
        scale = torch.sqrt(self.square, out=gradient).add_(EPSILON * square_bias)
        self.flat.addcdiv_(self.mean, scale, value=-self.rate * square_bias / mean_bias)

    def copy(self) -> Array:
        return self.flat.cpu().numpy().copy()


class Snapshots:
    """Epochs evenly spaced in √epoch, because attention changes fastest at the start."""

    def __init__(self, initial: Array) -> None:
        self.kept = {0: initial}
        self.limit = max(1, min(MAX_SNAPSHOTS, MAX_SNAPSHOT_BYTES // initial.nbytes))
        self.spacing = 0.2

    def offer(self, epoch: int, copy: Callable[[], Array]) -> None:
        if math.sqrt(epoch) - math.sqrt(max(self.kept)) >= self.spacing:
            self.kept[epoch] = copy()
        if len(self.kept) > self.limit:
            self.kept = dict(list(self.kept.items())[::2])
            self.spacing *= 2
