"""The dense reference's arithmetic on a list of edges, with torch's own gradients.

Read this before `layer.py` and `edges.py`, which compute the same faster and are tested against it.
"""

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu


def plain_layer(
    h: Tensor,
    senders: Tensor,
    receivers: Tensor,
    weights: dict[str, Tensor],
    heads: int,
    slope: float = 0.2,
    f: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The sums [node, head, feature] and α [edge, head]. Edges and their `f` include the loops."""

    def project(name: str) -> Tensor:  # z = W h
        return (h @ weights[name] + weights.get(f"{name}_bias", 0)).view(len(h), heads, -1)

    z = project("W")
    z_edge = 0 if f is None else (f @ weights["W_edge"]).view(len(f), heads, -1)  # W_e f(u,v)
    if "a_sender" in weights:  # e(v,u) = LeakyReLU(a_r · z_v + a_s · z_u + a_e · z_edge)
        halves = weights["a_receiver"] * z[receivers] + weights["a_sender"] * z[senders]
        scores = leaky_relu((halves + weights.get("a_edge", 0) * z_edge).sum(dim=-1), slope)
    elif "a" in weights:  # e(v,u) = a · LeakyReLU(W_r h_v + W_s h_u + z_edge)
        pairs = project("W_receiver")[receivers] + z[senders] + z_edge
        scores = (weights["a"] * leaky_relu(pairs, slope)).sum(dim=-1)
    else:
        scores = h.new_zeros(len(senders), heads)
    # α(v,u) = exp e(v,u) / Σ_m exp e(v,m), after subtracting each receiver's largest score
    by_node = h.new_zeros(len(h), heads)
    highest = by_node.scatter_reduce(
        0, receivers[:, None].expand_as(scores), scores.detach(), "amax", include_self=False
    )
    exps = torch.exp(scores - highest[receivers])
    alpha = exps / by_node.index_add(0, receivers, exps)[receivers]
    # Σ_u α(v,u) z_u
    return torch.zeros_like(z).index_add(0, receivers, alpha[:, :, None] * z[senders]), alpha
