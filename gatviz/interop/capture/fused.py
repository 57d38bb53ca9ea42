"""torch's fused attention functions never show their softmax, so it is computed beside them."""

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

import torch
from torch import Tensor

# Given α and its scores as [batch, head, receiver, sender], the α to go on with.
Watch = Callable[..., Tensor]


def _multi_head(function: Any, args: Any, kwargs: Any, watch: Watch, is_edited: bool) -> Any:
    """A private copy of torch's own function takes its unfused path, through our softmax."""
    given = inspect.signature(function).bind(*args, **kwargs)
    given.apply_defaults()

    def softmax(scores: Tensor, dim: int) -> Tensor:
        scores = scores.unflatten(0, (-1, given.arguments["num_heads"]))
        return watch(scores.softmax(dim), scores, has_batch_axis=True).flatten(0, 1)

    unfused = FunctionType(
        function.__code__,
        function.__globals__ | {"softmax": softmax, "has_torch_function": lambda _: False},
    )
    output, weights = unfused(**given.arguments | {"need_weights": True})
    if not is_edited:
        return function(*args, **kwargs)
    return output, weights if given.arguments["need_weights"] else None


def _scaled_dot_product(
    function: Any, args: Any, kwargs: Any, watch: Watch, is_edited: bool
) -> Any:
    def unfused(
        query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor | None = None,
        dropout_p: float = 0.0, is_causal: bool = False, scale: float | None = None,
        enable_gqa: bool = False,
    ) -> Tensor:  # fmt: skip
        if enable_gqa:
            key, value = (
                each.repeat_interleave(query.shape[-3] // each.shape[-3], -3)
                for each in (key, value)
            )
        scores = query @ key.mT * (query.shape[-1] ** -0.5 if scale is None else scale)
        if is_causal:
            attn_mask = torch.ones_like(scores, dtype=torch.bool).tril()
        if attn_mask is not None:
            is_flags = attn_mask.dtype == torch.bool
            scores = scores.masked_fill(~attn_mask, -torch.inf) if is_flags else scores + attn_mask
        return watch(scores.softmax(-1).nan_to_num(), scores) @ value

    output = unfused(*args, **kwargs)
    return output if is_edited else function(*args, **kwargs)


ATTENTIONS = {
    "multi_head_attention_forward": _multi_head,
    "scaled_dot_product_attention": _scaled_dot_product,
}
