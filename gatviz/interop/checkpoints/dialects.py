"""How each library names an attention layer's weights. They are told apart by the vectors `a`."""

import re
from collections.abc import Iterator

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.interop.checkpoints.tensors import FoundLayer, Tensors

# The dialect, the sender's vector, the receiver's vector, and the names that W has had.
GAT_DIALECTS = (
    ("PyG", "att_src", "att_dst", ("lin", "lin_src", "lin_dst")),
    ("PyG 1.x", "att_l", "att_r", ("lin", "lin_l", "lin_r")),
    ("DGL", "attn_l", "attn_r", ("fc", "fc_src", "fc_dst")),
    ("pytorch-GAT", "scoring_fn_source", "scoring_fn_target", ("linear_proj",)),
)
DGL_TUTORIAL = "DGL's tutorial"
# The dialect, the vector, the sender's projection and the receiver's.
GATV2_DIALECTS = (("PyG", "att", "lin_l", "lin_r"), ("DGL", "attn", "fc_src", "fc_dst"))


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


def _gat_layers(tensors: Tensors, layer_type: str) -> Iterator[FoundLayer]:
    for dialect, sender, receiver, projections in GAT_DIALECTS:
        for module in tensors.modules_with(sender):
            copies = [
                w
                for name in projections
                if (w := tensors.maybe(f"{module}{name}.weight")) is not None
            ]
            if not copies or any(not np.array_equal(copies[0], copy) for copy in copies):
                raise GatvizError(
                    "Load the model in your own code and call gatviz.capture(model, x,"
                    " edge_index). The layer {file} has no single projection for senders and"
                    " receivers, so it cannot be rebuilt.",
                    file=repr(module[:-1]),
                )
            vectors = [tensors.take(module + name)[0] for name in (sender, receiver)]
            if dialect == "pytorch-GAT" and layer_type == "IMP2":
                vectors.reverse()
            weights = {"W": copies[0].T, "a_sender": vectors[0], "a_receiver": vectors[1]}
            yield FoundLayer(module, dialect, len(vectors[0]), weights)


def _gatv2_layers(tensors: Tensors) -> Iterator[FoundLayer]:
    for dialect, vector, sender, receiver in GATV2_DIALECTS:
        for module in tensors.modules_with(vector):
            if f"{module}{sender}.weight" not in tensors.unused:
                continue
            weights = {"a": tensors.take(module + vector)[0]}
            for ours, theirs in (("W", sender), ("W_receiver", receiver)):
                weights[ours] = tensors.take(f"{module}{theirs}.weight").T
                if (bias := tensors.maybe(f"{module}{theirs}.bias")) is not None:
                    weights[f"{ours}_bias"] = bias
            yield FoundLayer(module, dialect, len(weights["a"]), weights)


def _joined_layers(tensors: Tensors) -> Iterator[FoundLayer]:
    """PyG up to 1.4 has one vector, with the receiver's half first."""
    for module in tensors.modules_with("att"):
        if f"{module}weight" in tensors.unused:
            receiver, sender = np.split(tensors.take(f"{module}att")[0], 2, axis=1)
            weights = {
                "W": tensors.take(f"{module}weight"),
                "a_receiver": receiver,
                "a_sender": sender,
            }
            yield FoundLayer(module, "PyG 1.3", len(sender), weights)


def _heads_by_layer(tensors: Tensors, vector: str, matrix: str) -> list[list[str]]:
    """Where each head is a module of its own, numbered last in its name."""
    families: dict[str, list[tuple[int, str]]] = {}
    for module in tensors.modules_with(vector):
        if module + matrix in tensors.unused:
            numbered = re.fullmatch(r"(.*[_.])(\d+)\.", module)
            family, head = (numbered[1], int(numbered[2])) if numbered else (module, 0)
            families.setdefault(family, []).append((head, module))
    return [[module for _, module in sorted(heads)] for heads in families.values()]


def _dgl_tutorial_layers(tensors: Tensors) -> Iterator[FoundLayer]:
    for modules in _heads_by_layer(tensors, "attn_fc.weight", "fc.weight"):
        halves = np.stack(
            [tensors.take(f"{each}attn_fc.weight").reshape(2, -1) for each in modules], axis=1
        )
        matrix = np.vstack([tensors.take(f"{each}fc.weight") for each in modules]).T
        weights = {"W": matrix, "a_sender": halves[0], "a_receiver": halves[1]}
        yield FoundLayer(modules[0], DGL_TUTORIAL, len(modules), weights)


def _pygat_layers(tensors: Tensors) -> Iterator[FoundLayer]:
    for modules in _heads_by_layer(tensors, "a", "W"):
        vectors = [tensors.take(f"{module}a") for module in modules]
        halves = np.stack([vector.reshape(2, -1) for vector in vectors], axis=1)
        weights = {
            "W": np.hstack([tensors.take(f"{m}W") for m in modules]),
            "a_receiver": halves[0],
            "a_sender": halves[1],
        }
        yield FoundLayer(modules[0], "pyGAT", len(modules), weights, negates=len(vectors[0]) == 1)


def _take_extras(tensors: Tensors, layer: FoundLayer) -> None:
    """Bias and residual may be per head, the same as their mean if the heads are averaged."""
    biases = [
        b
        for name in ("bias", "res_fc.bias")
        if (b := tensors.maybe(layer.module + name)) is not None
    ]
    if biases:
        layer.weights["bias"] = np.sum(biases, axis=0)
    if (matrix := tensors.maybe(f"{layer.module}lin_edge.weight")) is not None:
        layer.weights["W_edge"] = matrix.T
        if "a" not in layer.weights:
            layer.weights["a_edge"] = tensors.take(f"{layer.module}att_edge")[0]
    for name in ("res.weight", "res_fc.weight", "skip_proj.weight"):
        if (matrix := tensors.maybe(layer.module + name)) is not None:
            # pytorch-GAT saves its projection even where it adds the input itself to each head.
            is_identity = name.startswith("skip") and layer.inputs == layer.width
            layer.weights["W_residual"] = identity_residual(layer) if is_identity else matrix.T


def identity_residual(layer: FoundLayer) -> Array:
    copies = layer.heads * layer.width // layer.inputs
    return np.tile(np.eye(layer.inputs, dtype=np.float32), copies)
