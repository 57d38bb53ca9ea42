"""A run's weights under PyTorch Geometric's names."""

from collections import OrderedDict

import numpy as np
import torch

from gatviz.core.arrays import Array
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
    """For a module with `convs`, `norms` and `lin`. Uniform attention is a GATConv with a = 0."""
    state: dict[str, Array] = {}
    for index, layer in enumerate(run.spec.layers):
        zeros = np.zeros((layer.heads, layer.width))
        weights = {"a_sender": zeros, "a_receiver": zeros} | layer_weights(run.weights, index)
        for ours, theirs in ((_GATV2 if layer.attention == "gatv2" else _GAT) | _COMMON).items():
            if ours in weights:
                state[f"convs.{index}.{theirs}"] = (
                    weights[ours][None] if ours.startswith("a") else weights[ours].T
                )
        if layer.norm != "none":
            norm = {"weight": weights["norm_scale"], "bias": weights["norm_shift"]}
            if layer.norm == "batch":  # its statistics are already folded into the scale and shift
                norm |= {
                    "running_mean": np.zeros(layer.outputs),
                    "running_var": np.full(layer.outputs, 1 - NORM_EPSILON),
                }
            state |= {f"norms.{index}.{name}": value for name, value in norm.items()}
    if run.spec.readout:
        state |= {"lin.weight": run.weights["readout.W"].T, "lin.bias": run.weights["readout.bias"]}
    if heads := run.spec.pool_heads:
        hidden, bias = run.weights["hidden.W"], run.weights["hidden.bias"]
        state["pool.weight"] = run.weights.get("pool.a", np.zeros((heads, len(bias))))
        state |= {"hidden.weight": hidden.T, "hidden.bias": bias}
    if run.graph.task == "number":
        state["target_mean"], state["target_scale"] = np.array(
            [[run.spec.target_mean], [run.spec.target_scale]]
        )
    tensors = OrderedDict(
        (name, torch.tensor(value, dtype=torch.float32).contiguous())
        for name, value in state.items()
    )
    # Where torch keeps notes on a state_dict. With them, an import need infer nothing.
    recorded = {
        "activation": run.spec.layers[0].activation,
        "normalize": run.spec.normalize,
        "repeated_edges": "merged",
    }
    if run.recipe:  # trained on the graph as loading gives it
        recorded |= {"scaling": "numeric", "edge_scaling": "numeric", "direction": "both"}
    vars(tensors)["_metadata"] = {"": recorded}
    return tensors
