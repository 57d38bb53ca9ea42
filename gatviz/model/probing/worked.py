"""One node's pass through one layer, recomputed in NumPy with every intermediate number kept."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse

from gatviz.core.arrays import Array, Features
from gatviz.core.caching import cached_per_object
from gatviz.core.errors import require_range
from gatviz.core.spec import LayerSpec
from gatviz.model.layers.layer import ACTIVATION_FUNCTIONS, NORM_EPSILON
from gatviz.model.layers.network import Forward, layer_weights
from gatviz.model.layers.receptive_field import model_inputs
from gatviz.model.training.run import Run

SHIFT_ABOVE = 15  # larger scores have their maximum subtracted before exp
OF_WHOLE_LAYER = ("bias", "W_residual", "norm_scale", "norm_shift")


@dataclass(frozen=True)
class Worked:
    """Rows are the receiver's senders. Arrays are for the chosen head unless they say otherwise."""

    spec: LayerSpec
    node: int
    head: int
    senders: Array
    h: Features
    z: Array
    receiver_part: Array  # GAT: a_receiver · z_v; GATv2: the vector W_r h_v + b_r
    sender_part: Array  # GAT: a_sender · z_u; GATv2: z_u
    edge_part: Array  # GAT: a_edge · W_e f(u,v); GATv2: W_e f(u,v); 0 without edge features
    activated: Array  # LeakyReLU of their sum
    scores: Array
    shift: float
    exps: Array
    degrees: Array  # each sender's own number of senders
    alpha: Array
    sums: Array  # [head, feature]: Σ α z for every head
    merged: Array  # from here on, the whole layer's vector
    bias: Array
    residual: Array
    normed: Array
    output: Array
    model_output: Array  # what the model itself computes
    weights: dict[str, Array]  # see `_weights_of`


@cached_per_object()
def forward_pass(run: Run) -> Forward:
    return run.evaluate()


def _layer_output(run: Run, layer: int) -> Array:
    return forward_pass(run).layers[layer].output.numpy()


def safe_shift(scores: Array) -> Array:
    """For each head, what to subtract from its scores so that exp does not overflow."""
    highest = scores.max(axis=0, initial=-np.inf)
    return np.where(np.isfinite(highest) & (np.abs(highest) > SHIFT_ABOVE), highest, 0)


def work_out(run: Run, node: int, layer: int, head: int) -> Worked:
    source, spec = run.attention().layer(layer), run.spec.layers[layer]
    require_range("The head", head, 0, spec.heads - 1)
    weights = {name: w.astype(float) for name, w in layer_weights(run.weights, layer).items()}
    senders = source.senders[source.received(node)]
    rows = np.append(senders, node)  # the receiver comes last
    h = _layer_output(run, layer - 1)[rows] if layer else model_inputs(run.graph, run.spec, rows)

    def project(name: str) -> Array:
        return (h @ weights[name] + weights.get(f"{name}_bias", 0)).reshape(
            len(rows), spec.heads, -1
        )

    z = project("W")
    if spec.attention == "gatv2":
        receiver_part, sender_part = project("W_receiver")[-1], z[:-1]
    else:
        receiver_part = (z[-1] * weights.get("a_receiver", 0)).sum(axis=-1)
        sender_part = (z[:-1] * weights.get("a_sender", 0)).sum(axis=-1)
    edge_part = np.zeros_like(sender_part)
    if spec.edge_inputs:
        graph = run.graph
        features = (
            graph.looped_edge_features if spec.self_loops else np.asarray(graph.edge_features)
        )
        edge_part = (features[source.received(node)] @ weights["W_edge"]).reshape(z[:-1].shape)
        edge_part = (
            (edge_part * weights["a_edge"]).sum(axis=-1) if "a_edge" in weights else edge_part
        )
    total = receiver_part + sender_part + edge_part
    activated = np.where(total > 0, total, spec.slope * total)
    scores = (activated * weights["a"]).sum(axis=-1) if spec.attention == "gatv2" else activated
    shift = safe_shift(scores)
    exps = np.exp(scores - shift)
    degrees = source.degree[senders]
    if spec.attention == "gcn":
        alpha = np.ones_like(exps) / np.sqrt(len(senders) * degrees)[:, None]
    else:
        alpha = exps / exps.sum(axis=0)
    sums = (alpha[:, :, None] * z[:-1]).sum(axis=0)
    merged = sums.ravel() if spec.merge == "concat" else sums.mean(axis=0)
    bias = weights.get("bias", np.zeros_like(merged))
    residual = (h @ weights["W_residual"])[-1] if spec.residual else np.zeros_like(merged)
    standardised = _norm(run, layer, merged + bias + residual)
    normed = standardised * weights.get("norm_scale", 1) + weights.get("norm_shift", 0)
    return Worked(
        spec,
        node,
        head,
        senders,
        sparse.csr_array(h)[:-1] if sparse.issparse(h) else h[:-1],
        z[:-1, head],
        receiver_part[head],
        sender_part[:, head],
        edge_part[:, head],
        activated[:, head],
        scores[:, head],
        float(shift[head]),
        exps[:, head],
        degrees,
        alpha[:, head],
        sums,
        merged,
        bias,
        residual,
        normed,
        ACTIVATION_FUNCTIONS[spec.activation](torch.from_numpy(normed)).numpy(),
        _layer_output(run, layer)[node],
        _weights_of(weights, head, spec.width),
    )


def _weights_of(weights: dict[str, Array], head: int, width: int) -> dict[str, Array]:
    """One head's, and those of the whole layer. A matrix is [output, input], as in z = W h."""
    own = {}
    for name, weight in weights.items():
        if name in OF_WHOLE_LAYER:
            own[name] = weight.T
        elif name.startswith("a"):
            own[name] = weight[head]
        else:
            own[name] = weight.T[head * width : (head + 1) * width]
    return own


def _norm(run: Run, layer: int, x: Array) -> Array:
    spec = run.spec.layers[layer]
    if spec.norm == "layer":
        return (x - x.mean()) / np.sqrt(x.var() + NORM_EPSILON)
    if spec.norm == "graph":  # its mean and deviation are over every node's vector
        layers = (*run.spec.layers[:layer], replace(spec, norm="none", activation="none"))
        bare = Run(
            run.graph, replace(run.spec, layers=layers, readout=False, pooling="none"), run.weights
        )
        everything = bare.evaluate().logits.numpy()
        return (x - everything.mean()) / (everything.std() + NORM_EPSILON)
    return x
