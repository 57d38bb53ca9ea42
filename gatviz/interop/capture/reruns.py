"""What can be measured only while the live model is at hand: it runs again with its α changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arrays import Array
from gatviz.core.attention import LayerAttention, Measured
from gatviz.core.errors import GatvizError
from gatviz.interop.capture.watcher import Edit
from gatviz.readers.networks.objects import to_numpy

Rerun = Callable[[Edit], Any]


@dataclass(frozen=True)
class Read:
    """A layer, and where its α[edge, head] is in the model's own tensor: `rows[e] + columns[k]`."""

    layer: LayerAttention
    number: int
    shape: torch.Size
    rows: Array
    columns: Array


def _one_number(value: Any, what: str) -> Any:
    try:
        float(value.detach() if isinstance(value, Tensor) else value)
    except (TypeError, ValueError, RuntimeError):
        shape = getattr(value, "shape", None)
        given = type(value).__name__ if shape is None else f"the shape {tuple(shape)}"
        raise GatvizError(
            f"{what} must give one number for the model's output, not {given}."
        ) from None
    return value


def score_with(
    rerun: Rerun,
    metric: Callable[[Any], Any],
    heads: list[tuple[Read, int]],
    is_uniform: bool = True,
) -> float:
    """The metric with these heads made uniform, or silenced."""

    def edit(number: int, alpha: Tensor) -> Tensor:
        for read, head in heads:
            if read.number == number:
                if alpha.shape != read.shape:
                    raise GatvizError(
                        f"The edges of {read.layer.name} change between runs, so its heads cannot"
                        " be tested."
                    )
                places = torch.from_numpy(read.rows + read.columns[head]).to(alpha.device)
                shares = torch.from_numpy(
                    1 / read.layer.degree[read.layer.receivers] * is_uniform
                ).to(alpha)
                alpha = alpha.flatten().index_put((places,), shares).view(alpha.shape)
        return alpha

    return float(_one_number(metric(rerun(edit)), "metric"))


def with_changes(rerun: Rerun, metric: Callable[[Any], Any], read: Read, before: float) -> Read:
    scores = [
        [score_with(rerun, metric, [(read, head)], way) for way in (True, False)]
        for head in range(read.layer.heads)
    ]
    return replace(read, layer=replace(read.layer, changes=np.array(scores) - before))


def with_effects(
    rerun: Rerun, explain: Callable[[Any], Any], reads: list[Read]
) -> tuple[list[Read], float]:
    """Each coefficient's effect on the chosen output, from one backward pass, and that output."""
    probes: dict[int, Tensor] = {}

    def edit(number: int, alpha: Tensor) -> Tensor:
        probes[number] = torch.zeros_like(alpha, requires_grad=True)
        return alpha + probes[number]

    with torch.inference_mode(False), torch.enable_grad():
        chosen = _one_number(explain(rerun(edit)), "explain")
        if not isinstance(chosen, Tensor) or not chosen.requires_grad:
            raise GatvizError(
                "explain must give a tensor that has a gradient, such as lambda out: out[3, 1]."
                " Do not use argmax, item or detach, or no_grad inside the model."
            )
        gradients = torch.autograd.grad(
            chosen.sum(), [probes[read.number] for read in reads], materialize_grads=True
        )
    explained = []
    for read, gradient in zip(reads, gradients, strict=True):
        slopes = to_numpy(gradient).ravel()[read.rows[:, None] + read.columns]
        explained.append(
            replace(read, layer=replace(read.layer, effect=_effect(read.layer, slopes)))
        )
    return explained, float(chosen.detach())


def _effect(layer: LayerAttention, slopes: Array) -> Array:
    """To first order, what the output loses if the edge is cut and the others share its α."""
    alpha = layer.alpha.astype(float)
    rest, weighted = (
        layer.sum_by_receiver(each)[layer.receivers] - each for each in (alpha, alpha * slopes)
    )
    others = np.divide(weighted, rest, out=np.zeros_like(rest), where=rest > 1e-12)
    return (alpha * (slopes - others)).astype(np.float32)


def measure(
    reads: list[Read], rerun: Rerun, metric: Any, explain: Any
) -> tuple[list[Read], Measured]:
    measured = Measured()
    if explain:
        reads, value = with_effects(rerun, explain, reads)
        measured = replace(measured, explained=value)
    if metric:
        score = score_with(rerun, metric, [])
        reads = [with_changes(rerun, metric, read, score) for read in reads]
        flat = score_with(
            rerun, metric, [(read, head) for read in reads for head in range(read.layer.heads)]
        )
        name = getattr(metric, "__name__", "<").replace("_", " ")
        measured = replace(
            measured,
            metric="the metric" if "<" in name else name,
            score=score,
            score_if_uniform=flat,
        )
    return reads, measured
