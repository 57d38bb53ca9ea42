"""How each library names an attention layer's weights. They are told apart by the vectors `a`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.interop.checkpoints.tensors import FoundLayer, Tensors
from gatviz.messages.quoting import quoted


class GatNames(NamedTuple):
    dialect: str
    a_sender: str
    a_receiver: str
    projections: tuple[str, ...]  # the names that W has had; a layer may save it under two


class GatV2Names(NamedTuple):
    dialect: str
    a: str
    sender_projection: str
    receiver_projection: str


GAT_DIALECTS = (
    GatNames("PyG", "att_src", "att_dst", ("lin", "lin_src", "lin_dst")),
    GatNames("PyG 1.x", "att_l", "att_r", ("lin", "lin_l", "lin_r")),
    GatNames("DGL", "attn_l", "attn_r", ("fc", "fc_src", "fc_dst")),
    GatNames("pytorch-GAT", "scoring_fn_source", "scoring_fn_target", ("linear_proj",)),
)
GATV2_DIALECTS = (
    GatV2Names("PyG", "att", "lin_l", "lin_r"),
    GatV2Names("DGL", "attn", "fc_src", "fc_dst"),
)
DGL_TUTORIAL = "DGL's tutorial"


def find_layers(tensors: Tensors, layer_type: str) -> list[FoundLayer]:
    """Take every attention layer out of `tensors`."""
    layers = [
        *_gat_layers(tensors, layer_type),
        *_gatv2_layers(tensors),
        *_joined_layers(tensors),
        *_pygat_layers(tensors),
        *_dgl_tutorial_layers(tensors),
    ]
    for layer in layers:
        _take_extras(tensors, layer)
    return layers


def _take_by_head(tensors: Tensors, name: str) -> Array:
    """A vector for each head, which these libraries save as [1, head, width]."""
    return tensors.take(name)[0]


def _gat_layers(tensors: Tensors, layer_type: str) -> Iterator[FoundLayer]:
    for names in GAT_DIALECTS:
        for module in tensors.modules_with(names.a_sender):
            copies = tensors.take_any(f"{module}{name}.weight" for name in names.projections)
            if not copies or any(not np.array_equal(copies[0], copy) for copy in copies):
                raise GatvizError(
                    "Load the model in your own code and call gatviz.capture(model, x,"
                    " edge_index). The layer {file} has no single projection for senders and"
                    " receivers, so it cannot be rebuilt.",
                    file=quoted(module.removesuffix(".")),
                )
            a_sender = _take_by_head(tensors, module + names.a_sender)
            a_receiver = _take_by_head(tensors, module + names.a_receiver)
            if names.dialect == "pytorch-GAT" and layer_type == "IMP2":
                a_sender, a_receiver = a_receiver, a_sender
            weights = {"W": copies[0].T, "a_sender": a_sender, "a_receiver": a_receiver}
            yield FoundLayer(module, names.dialect, len(a_sender), weights)


def _gatv2_layers(tensors: Tensors) -> Iterator[FoundLayer]:
    for names in GATV2_DIALECTS:
        projections = {"W": names.sender_projection, "W_receiver": names.receiver_projection}
        for module in tensors.modules_with(names.a):
            if not tensors.has(f"{module}{names.sender_projection}.weight"):
                continue
            weights = {"a": _take_by_head(tensors, module + names.a)}
            for ours, theirs in projections.items():
                weights[ours] = tensors.take(f"{module}{theirs}.weight").T
                if tensors.has(f"{module}{theirs}.bias"):
                    weights[f"{ours}_bias"] = tensors.take(f"{module}{theirs}.bias")
            yield FoundLayer(module, names.dialect, len(weights["a"]), weights)


def _joined_layers(tensors: Tensors) -> Iterator[FoundLayer]:
    """PyG up to 1.4 has one vector, with the receiver's half first."""
    for module in tensors.modules_with("att"):
        if not tensors.has(f"{module}weight"):
            continue
        a_receiver, a_sender = np.split(_take_by_head(tensors, f"{module}att"), 2, axis=1)
        matrix = tensors.take(f"{module}weight")
        weights = {"W": matrix, "a_receiver": a_receiver, "a_sender": a_sender}
        yield FoundLayer(module, "PyG 1.3", len(a_sender), weights)


def _heads_by_layer(tensors: Tensors, vector: str, matrix: str) -> list[list[str]]:
    """Where each head is a module of its own, numbered last in its name."""
    layers: dict[str, list[tuple[int, str]]] = {}
    for module in tensors.modules_with(vector):
        if not tensors.has(module + matrix):
            continue
        numbered = re.fullmatch(r"(?P<layer>.*[_.])(?P<head>\d+)\.", module)
        layer = numbered["layer"] if numbered else module
        head = int(numbered["head"]) if numbered else 0
        layers.setdefault(layer, []).append((head, module))
    return [[module for _, module in sorted(heads)] for heads in layers.values()]


def _halves(vectors: list[Array]) -> Array:
    """Each head's vector cut in two, as [half, head, width]."""
    return np.stack([vector.reshape(2, -1) for vector in vectors], axis=1)


def _dgl_tutorial_layers(tensors: Tensors) -> Iterator[FoundLayer]:
    for modules in _heads_by_layer(tensors, "attn_fc.weight", "fc.weight"):
        vectors = [tensors.take(f"{module}attn_fc.weight") for module in modules]
        a_sender, a_receiver = _halves(vectors)
        matrix = np.vstack([tensors.take(f"{module}fc.weight") for module in modules]).T
        weights = {"W": matrix, "a_sender": a_sender, "a_receiver": a_receiver}
        yield FoundLayer(modules[0], DGL_TUTORIAL, len(modules), weights)


def _pygat_layers(tensors: Tensors) -> Iterator[FoundLayer]:
    for modules in _heads_by_layer(tensors, "a", "W"):
        vectors = [tensors.take(f"{module}a") for module in modules]
        a_receiver, a_sender = _halves(vectors)
        matrix = np.hstack([tensors.take(f"{module}W") for module in modules])
        weights = {"W": matrix, "a_receiver": a_receiver, "a_sender": a_sender}
        is_sparse_layer = len(vectors[0]) == 1  # which saves `a` as a row, not a column
        yield FoundLayer(modules[0], "pyGAT", len(modules), weights, negates=is_sparse_layer)


def _take_extras(tensors: Tensors, layer: FoundLayer) -> None:
    """Bias and residual may be per head, the same as their mean if the heads are averaged."""
    module = layer.module
    biases = tensors.take_any([f"{module}bias", f"{module}res_fc.bias"])
    if biases:
        layer.weights["bias"] = np.sum(biases, axis=0)
    if tensors.has(f"{module}lin_edge.weight"):
        layer.weights["W_edge"] = tensors.take(f"{module}lin_edge.weight").T
        if layer.attention == "gat":
            layer.weights["a_edge"] = _take_by_head(tensors, f"{module}att_edge")
    for name in ("res.weight", "res_fc.weight", "skip_proj.weight"):
        if tensors.has(module + name):
            matrix = tensors.take(module + name).T
            # pytorch-GAT saves its projection even where it adds the input itself to each head.
            is_identity = name == "skip_proj.weight" and layer.inputs == layer.width
            layer.weights["W_residual"] = identity_residual(layer) if is_identity else matrix


def identity_residual(layer: FoundLayer) -> Array:
    """The matrix that adds a layer's input to its output, or to each head's."""
    copies = layer.concatenated // layer.inputs
    return np.tile(np.eye(layer.inputs, dtype=np.float32), copies)
