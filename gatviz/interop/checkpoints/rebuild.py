"""Chain a checkpoint's layers, norms and read-out into a model for a graph."""

import re
from dataclasses import dataclass, replace
from itertools import combinations, islice, pairwise, permutations

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError, require_choice
from gatviz.core.graph import Graph
from gatviz.core.spec import ACTIVATIONS, NORMALIZATIONS, LayerSpec, ModelSpec
from gatviz.interop.checkpoints.dialects import find_layers, identity_residual
from gatviz.interop.checkpoints.inputs import SCALINGS
from gatviz.interop.checkpoints.tensors import FoundLayer, Tensors, in_running_order
from gatviz.messages.quoting import some
from gatviz.model.layers.layer import NORM_EPSILON

MAX_ORDERS_TRIED = 720
ASSUMPTION_CHOICES = {
    "normalize": NORMALIZATIONS,
    "scaling": SCALINGS,
    "edge_scaling": SCALINGS,
    "direction": ("both", "listed"),
    "repeated_edges": ("merged", "kept"),
    "activation": ACTIVATIONS,
    "self_loops": (True, False),
    "identity_residual": (False, True),
    "layer_norm": ("node", "graph"),
    "layer_type": ("IMP3", "IMP2"),
    "negated_scores": (True, False),
    "output_elu": (False, True),
}


@dataclass(frozen=True)
class Assumptions:
    """What weights do not record. None is inferred, or read from the file's settings."""

    normalize: str | None = None
    class_order: tuple[int, ...] | None = None  # the class that each output stands for
    norm_after: tuple[int, ...] | None = None  # the layer that each norm follows
    activation: str | None = None
    slope: float | None = None
    self_loops: bool = True
    identity_residual: bool = False
    layer_norm: str | None = None
    layer_type: str | None = None
    negated_scores: bool = True
    output_elu: bool = False
    scaling: str | None = None
    edge_scaling: str | None = None
    direction: str | None = None
    repeated_edges: str | None = None

    def __post_init__(self) -> None:
        for name, choices in ASSUMPTION_CHOICES.items():
            if getattr(self, name) is not None:
                require_choice(name, getattr(self, name), choices)


@dataclass(frozen=True)
class Rebuilt:
    spec: ModelSpec
    weights: dict[str, Array]
    layers: list[FoundLayer]
    norm_after: tuple[int, ...]


def rebuild(tensors: Tensors, graph: Graph, assume: Assumptions, name: str) -> Rebuilt:
    if graph.predicts_graphs or graph.task != "classes":
        raise GatvizError(
            "Load the model in your own code and call gatviz.capture(model, x, edge_index)."
            " {file} is not rebuilt on this graph: only a node classifier can be rebuilt from"
            " its weights.",
            file=name,
        )
    tensors = replace(tensors, unused=dict(tensors.unused))  # placing a tensor removes it
    saved_order = list(tensors.unused)
    found = {layer.module: layer for layer in find_layers(tensors, assume.layer_type or "IMP3")}
    if not found:
        raise GatvizError(
            "Load the model in your own code and call gatviz.capture(model, x, edge_index)."
            " {file} has no attention layer of a kind that gatviz knows; its weights are"
            " {items}.",
            file=name,
            items=some(saved_order, 8),
        )
    layers = _chained([found[module] for module in in_running_order(found, saved_order)], graph)
    others = in_running_order(tensors.modules_with("weight"), saved_order)
    readout = _take_readout(tensors, others, layers[-1])
    wanted = [layer.inputs for layer in layers[1:]] + [
        len(readout["readout.W"]) if readout else graph.num_classes
    ]
    norms = [module for module in others if _is_norm(tensors, module)]
    places = _norm_places([len(tensors.unused[f"{n}weight"]) for n in norms], wanted, bool(readout))
    if assume.norm_after is None:
        norm_after = _by_number(places, norms, layers)
    else:
        require_choice("norm_after", norm_after := tuple(assume.norm_after), places)
    norm_of = dict(zip(norm_after, norms, strict=False))
    specs, weights = [], dict(readout)
    for index, (layer, outputs) in enumerate(zip(layers, wanted, strict=True)):
        is_output = index == len(layers) - 1 and not readout
        spec, own = _layer(tensors, layer, outputs, norm_of.get(index), is_output, assume)
        specs.append(spec)
        weights |= {
            f"{index}.{key}": np.array(value, np.float32, order="C") for key, value in own.items()
        }
    if tensors.unused:
        raise GatvizError(
            "Load the model in your own code and call gatviz.capture(model, x, edge_index)."
            " Pooling and extra layers cannot be rebuilt from weights alone, and {file} has"
            " weights that are not part of a plain stack of attention layers: {items}.",
            file=name,
            items=some(tensors.unused, 40),
        )
    if layers[0].inputs != graph.num_features:
        raise GatvizError(
            "Choose the graph that it was trained on: {file} expects {expected:,} features for"
            " each node, but {graph} has {count:,}.",
            file=name,
            expected=layers[0].inputs,
            graph=graph.name,
            count=graph.num_features,
        )
    if odd_edges := {spec.edge_inputs for spec in specs} - {0, graph.num_edge_features}:
        raise GatvizError(
            "Choose the graph that it was trained on, or call gatviz.capture in your own code:"
            " {file} expects {expected:edge feature|edge features}, but {graph} has {count}.",
            file=name,
            expected=min(odd_edges),
            graph=graph.name,
            count=graph.num_edge_features,
        )
    for spec, layer, outputs in zip(specs[:-1], layers[1:], wanted, strict=False):
        if spec.outputs != outputs:
            raise GatvizError(
                "Load the model in your own code and call gatviz.capture(model, x, edge_index)."
                " In {file}, {layer!r} takes {inputs} inputs, but the layer before it gives"
                " {outputs}.",
                file=name,
                layer=layer.module[:-1],
                inputs=outputs,
                outputs=spec.outputs,
            )
    classes = len(readout["readout.bias"]) if readout else specs[-1].outputs
    if classes != graph.num_classes:
        raise GatvizError(
            "Choose the graph that it was trained on or, if it is no node classifier, call"
            " gatviz.capture in your own code: {file} gives {outputs} outputs, but {graph} has"
            " {count} classes.",
            file=name,
            outputs=classes,
            graph=graph.name,
            count=graph.num_classes,
        )
    model = ModelSpec(graph.num_features, classes, tuple(specs), bool(readout))
    if odd := [key for key, shape in model.shapes().items() if weights[key].shape != shape]:
        raise GatvizError(
            "Load the model in your own code and call gatviz.capture(model, x, edge_index). In"
            " {file}, the shapes of {items} do not fit their layers.",
            file=name,
            items=some(odd),
        )
    return Rebuilt(model, weights, layers, norm_after)


def _is_norm(tensors: Tensors, module: str) -> bool:
    """A lone vector, such as a loss's class weights, is a norm only if its name says so."""
    is_vector = tensors.unused.get(f"{module}weight", np.empty(())).ndim == 1
    return is_vector and (f"{module}bias" in tensors.unused or "norm" in module.casefold())


def _norm_places(sizes: list[int], outputs: list[int], has_readout: bool) -> list[tuple[int, ...]]:
    """The layers that norms of these sizes could follow: hidden ones, if they suffice."""
    for layers in (len(outputs) - (not has_readout), len(outputs)):
        choices = islice(combinations(range(layers), len(sizes)), MAX_ORDERS_TRIED)
        if fitting := [each for each in choices if [outputs[at] for at in each] == sizes]:
            return fitting
    return []


def _by_number(
    places: list[tuple[int, ...]], norms: list[str], layers: list[FoundLayer]
) -> tuple[int, ...]:
    """Where the shapes leave a choice, bn2 goes with conv2; failing that, norms come early."""

    def agreement(place: tuple[int, ...]) -> int:
        return sum(
            re.findall(r"\d+", norm) == re.findall(r"\d+", layers[at].module)
            for norm, at in zip(norms, place, strict=True)
        )

    return max(places, key=agreement, default=())


def _chained(layers: list[FoundLayer], graph: Graph) -> list[FoundLayer]:
    """The saved order or, if its shapes do not connect, the first order whose shapes do."""
    for order in islice(permutations(layers), MAX_ORDERS_TRIED):
        links = pairwise(order)
        if order[0].inputs == graph.num_features and all(
            b.inputs in (a.width, a.heads * a.width) for a, b in links
        ):
            return list(order)
    return layers


def _take_readout(tensors: Tensors, modules: list[str], last: FoundLayer) -> dict[str, Array]:
    linear = [module for module in modules if tensors.unused[f"{module}weight"].ndim == 2]
    if len(linear) != 1 or tensors.unused[f"{linear[0]}weight"].shape[1] not in (
        last.width,
        last.heads * last.width,
    ):
        return {}
    matrix, bias = tensors.take(f"{linear[0]}weight").T.copy(), tensors.maybe(f"{linear[0]}bias")
    return {"readout.W": matrix, "readout.bias": np.zeros_like(matrix[0]) if bias is None else bias}


def _layer(
    tensors: Tensors,
    layer: FoundLayer,
    outputs: int,
    norm: str | None,
    is_output: bool,
    assume: Assumptions,
) -> tuple[LayerSpec, dict[str, Array]]:
    weights, slope = dict(layer.weights), 0.2 if assume.slope is None else assume.slope
    is_mean = outputs != layer.heads * layer.width
    fits_identity = layer.inputs == layer.heads * layer.width or (
        is_mean and layer.inputs == layer.width
    )
    if assume.identity_residual and fits_identity:
        weights.setdefault("W_residual", identity_residual(layer))
    for key in {"bias", "W_residual"} & weights.keys():
        if is_mean and weights[key].shape[-1] != layer.width:
            weights[key] = (
                weights[key].reshape(*weights[key].shape[:-1], layer.heads, -1).mean(axis=-2)
            )
    if layer.negates and assume.negated_scores:
        if not slope:
            raise GatvizError("Set LeakyReLU slope above 0, which pyGAT's negated scores need.")
        # −LeakyReLU(x) with slope s is LeakyReLU(−s·x) with slope 1/s.
        weights |= {key: -slope * weights[key] for key in ("a_sender", "a_receiver")}
        slope = 1 / slope
    kind = "none"
    if norm is not None:
        kind, weights["norm_scale"], weights["norm_shift"] = _take_norm(tensors, norm, assume)
    spec = LayerSpec(
        "gatv2" if "a" in weights else "gat",
        layer.heads,
        layer.width,
        "mean" if is_mean else "concat",
        slope,
        bias=any(key.endswith("bias") for key in weights),
        residual="W_residual" in weights,
        norm=kind,
        activation=("elu" if assume.output_elu else "none")
        if is_output
        else assume.activation or "elu",
        self_loops=assume.self_loops,
        edge_inputs=len(weights.get("W_edge", ())),
    )
    absent_biases = {
        key: np.zeros(shape)
        for key, shape in spec.shapes(layer.inputs).items()
        if key.endswith("bias")
    }
    return spec, absent_biases | weights


def _take_norm(tensors: Tensors, module: str, assume: Assumptions) -> tuple[str, Array, Array]:
    scale, shift = tensors.take(f"{module}weight"), tensors.maybe(f"{module}bias")
    shift = np.zeros_like(scale) if shift is None else shift
    if (mean := tensors.maybe(f"{module}running_mean")) is None:
        return "layer" if assume.layer_norm == "node" else "graph", scale, shift
    tensors.maybe(f"{module}num_batches_tracked")
    scale = scale / np.sqrt(tensors.take(f"{module}running_var") + NORM_EPSILON)
    return "batch", scale, shift - mean * scale
