"""A run's weights under PyTorch Geometric's names."""

from collections import OrderedDict

import numpy as np
import torch

from gatviz.core.arrays import Array
from gatviz.core.spec import LayerSpec
from gatviz.model.layers.layer import NORM_EPSILON
from gatviz.model.layers.network import layer_weights
from gatviz.model.training.run import Run

_GAT = {"W": "lin.weight", "a_sender": "att_src", "a_receiver": "att_dst"}
_GATV2 = {
    "W": "lin_l.weight",
    "W_bias": "lin_l.bias",
    "W_receiver": "lin_r.weight",
    "W_receiver_bias": "lin_r.bias",
    "a": "att",
}
_COMMON = {
    "bias": "bias",
    "W_residual": "res.weight",
    "W_edge": "lin_edge.weight",
    "a_edge": "att_edge",
}


def pyg_state_dict(run: Run) -> dict[str, torch.Tensor]:
    """For a module with `convs`, `norms` and `lin`.

    Uniform attention is a GATConv with a = 0, and GCN's fixed weights are a GCNConv.
    """
    arrays = {}
    for index, layer in enumerate(run.spec.layers):
        weights = layer_weights(run.weights, index)
        for name, array in _conv(layer, weights).items():
            arrays[f"convs.{index}.{name}"] = array
        for name, array in _norm(layer, weights).items():
            arrays[f"norms.{index}.{name}"] = array
    arrays |= _after_the_layers(run)
    state = OrderedDict(
        (name, torch.tensor(array, dtype=torch.float32).contiguous())
        for name, array in arrays.items()
    )
    # Where torch keeps notes on a state_dict. With them, an import need infer nothing.
    vars(state)["_metadata"] = {"": _assumptions(run)}
    return state


def _conv(layer: LayerSpec, weights: dict[str, Array]) -> dict[str, Array]:
    if layer.attention == "uniform":
        zeros = np.zeros((layer.heads, layer.width))
        weights = weights | {"a_sender": zeros, "a_receiver": zeros}
    if layer.attention == "gcn" and layer.merge == "mean":
        # A GCNConv has no heads. These share their α, so their mean is that of their matrices.
        by_head = weights["W"].reshape(-1, layer.heads, layer.width)
        weights = weights | {"W": by_head.mean(axis=1)}
    names = _GATV2 if layer.attention == "gatv2" else _GAT
    conv = {}
    for ours, theirs in (names | _COMMON).items():
        if ours in weights:
            # PyG has vectors `a` as [1, head, width], and matrices as [output, input].
            conv[theirs] = weights[ours][None] if theirs.startswith("att") else weights[ours].T
    return conv


def _norm(layer: LayerSpec, weights: dict[str, Array]) -> dict[str, Array]:
    if layer.norm == "none":
        return {}
    norm = {"weight": weights["norm_scale"], "bias": weights["norm_shift"]}
    if layer.norm == "batch":  # its statistics are already folded into the scale and shift
        norm["running_mean"] = np.zeros(layer.outputs)
        norm["running_var"] = np.full(layer.outputs, 1 - NORM_EPSILON)
    return norm


def _after_the_layers(run: Run) -> dict[str, Array]:
    spec = run.spec
    arrays = {}
    if spec.readout:
        arrays["lin.weight"] = run.weights["readout.W"].T
        arrays["lin.bias"] = run.weights["readout.bias"]
    if spec.pool_heads:
        plain_mean = np.zeros((spec.pool_heads, spec.layers[-1].outputs))
        arrays["pool.weight"] = run.weights.get("pool.a", plain_mean)
        arrays["hidden.weight"] = run.weights["hidden.W"].T
        arrays["hidden.bias"] = run.weights["hidden.bias"]
    if run.graph.task == "number":
        arrays["target_mean"] = np.array([spec.target_mean])
        arrays["target_scale"] = np.array([spec.target_scale])
    return arrays


def _assumptions(run: Run) -> dict[str, object]:
    first = run.spec.layers[0]
    has_graph_norm = any(layer.norm == "graph" for layer in run.spec.layers)
    recorded: dict[str, object] = {
        "activation": first.activation,
        "slope": first.slope,
        "self_loops": first.self_loops,
        "identity_residual": False,  # every residual is saved as a matrix
        "layer_norm": "graph" if has_graph_norm else "node",
        "wiring": "plain",
        "normalize": run.spec.normalize,
        "repeated_edges": "merged",
    }
    if run.recipe:  # trained on the graph as loading gives it
        recorded |= {"scaling": "numeric", "edge_scaling": "numeric", "direction": "both"}
    return recorded
