"""Holding a run of one layer to the PyG layer that has its weights."""

from dataclasses import replace

import torch

from gatviz.interop.checkpoints.to_pyg import pyg_state_dict
from gatviz.model.layers.network import forward
from tests.support import close, dense_alpha, dense_of


def assert_same_output_alpha_and_gradients(run, peer, *inputs):
    expected, (pairs, alpha) = peer(*inputs, return_attention_weights=True)
    weights = {name: torch.tensor(w, requires_grad=True) for name, w in run.weights.items()}
    output = forward(run.spec, weights, run.field()).logits
    close(output.detach(), expected.detach())
    peers_alpha = dense_alpha(run.graph.num_nodes, *pairs, alpha.detach())
    close(dense_of(run.attention().layers[0]), peers_alpha)
    for result in (output, expected):
        result.square().mean().backward()
    gradients = replace(run, weights={name: w.grad.numpy() for name, w in weights.items()})
    for name, gradient in pyg_state_dict(gradients).items():
        close(gradient, peer.get_parameter(name.removeprefix("convs.0.")).grad)
