"""The reference: one attention layer on N×N matrices, written to be read beside the equations.

Matrices are [head, receiver v, sender u]. Memory grows as N², so training uses `layer.py`.
"""

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu


def gat_scores(
    z: Tensor, a_receiver: Tensor, a_sender: Tensor, slope: float, edge_term: Tensor | float = 0
) -> Tensor:
    """e(v,u) = LeakyReLU(a · [z_v ‖ z_u]), plus a_e · W_e f(u,v) inside if edges have features"""
    receiver_half = z @ a_receiver[:, :, None]  # [head, v, 1]
    sender_half = z @ a_sender[:, :, None]  # [head, u, 1]
    return leaky_relu(receiver_half + sender_half.mT + edge_term, slope)


def gatv2_scores(
    z_receiver: Tensor, z: Tensor, a: Tensor, slope: float, z_edge: Tensor | float = 0
) -> Tensor:
    """e(v,u) = a · LeakyReLU(W_r h_v + W_s h_u + W_e f(u,v))"""
    pairs = z_receiver[:, :, None] + z[:, None, :] + z_edge  # [head, v, u, feature]
    return torch.einsum("kvuf,kf->kvu", leaky_relu(pairs, slope), a)


def gcn_weights(adjacency: Tensor) -> Tensor:
    """α(v,u) = 1 / √(d_v d_u), where d counts a node's senders and itself. There is no softmax."""
    allowed = adjacency | torch.eye(len(adjacency), dtype=torch.bool)
    degree = allowed.sum(dim=1)
    return allowed / torch.sqrt(degree[:, None] * degree[None, :])


def attend(scores: Tensor, adjacency: Tensor, z: Tensor) -> tuple[Tensor, Tensor]:
    """Mask, normalise and add up."""
    # u ∈ N(v) ∪ {v}
    allowed = adjacency | torch.eye(len(adjacency), dtype=torch.bool)
    masked = scores.masked_fill(~allowed, -torch.inf)
    # α(v,u) = exp e(v,u) / Σ_m exp e(v,m)
    alpha = torch.softmax(masked, dim=-1)
    # Σ_u α(v,u) z_u
    return alpha @ z, alpha


def dense_layer(
    h: Tensor,
    adjacency: Tensor,
    weights: dict[str, Tensor],
    heads: int,
    slope: float = 0.2,
    f: Tensor | None = None,
    is_gcn: bool = False,
) -> tuple[Tensor, Tensor]:
    """Each head's weighted sum [head, node, feature], and α.

    The weights decide the kind, except that GCN has the same ones as a plain average.
    `f` is the edges' features as [v, u, feature].
    """

    def project(name: str) -> Tensor:  # z = W h
        z = h @ weights[name] + weights.get(f"{name}_bias", 0)
        return z.view(len(h), heads, -1).transpose(0, 1)

    z = project("W")
    if is_gcn:
        alpha = gcn_weights(adjacency).expand(heads, -1, -1)
        return alpha @ z, alpha
    z_edge = h.new_zeros(heads, 1, 1, z.shape[-1])
    if f is not None:  # W_e f(u,v), where a self-loop has the mean of its node's incoming edges
        degree = adjacency.sum(dim=1, keepdim=True).clamp(min=1)
        mean = (f * adjacency[:, :, None]).sum(dim=1) / degree
        is_loop = torch.eye(len(h), dtype=torch.bool)[:, :, None]
        f = torch.where(is_loop, mean[:, None], f)
        z_edge = (f @ weights["W_edge"]).unflatten(-1, (heads, -1)).movedim(2, 0)
    if "a_sender" in weights:
        edge_term = 0 if f is None else torch.einsum("kvuf,kf->kvu", z_edge, weights["a_edge"])
        scores = gat_scores(z, weights["a_receiver"], weights["a_sender"], slope, edge_term)
    elif "a" in weights:
        scores = gatv2_scores(project("W_receiver"), z, weights["a"], slope, z_edge)
    else:  # equal scores make a plain average
        scores = h.new_zeros(heads, len(h), len(h))
    return attend(scores, adjacency, z)
