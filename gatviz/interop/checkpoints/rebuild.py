"""Chain a checkpoint's layers, norms and read-out into a model for a graph."""

import re
from dataclasses import dataclass, replace
from itertools import combinations, islice, pairwise, permutations

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError, require_choice
from gatviz.core.graph import Graph
from gatviz.core.spec import ACTIVATIONS, NORMALIZATIONS, LayerSpec, ModelSpec
from gatviz.interop.checkpoints import checks
from gatviz.interop.checkpoints.dialects import find_layers, identity_residual
from gatviz.interop.checkpoints.inputs import DIRECTIONS, SCALINGS
from gatviz.interop.checkpoints.tensors import FoundLayer, Tensors, in_running_order
from gatviz.model.layers.layer import NORM_EPSILON

MAX_ORDERS_TRIED = 720
USUAL_SLOPE = 0.2
ASSUMPTION_CHOICES = {
    "normalize": NORMALIZATIONS,
    "scaling": SCALINGS,
    "edge_scaling": SCALINGS,
    "direction": DIRECTIONS,
    "repeated_edges": ("merged", "kept"),
    "activation": ACTIVATIONS,
    "self_loops": (True, False),
    "identity_residual": (False, True),
    "wiring": ("plain", "other"),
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
    self_loops: bool | None = None
    identity_residual: bool | None = None
    layer_norm: str | None = None
    layer_type: str | None = None
    negated_scores: bool = True
    output_elu: bool = False
    scaling: str | None = None
    edge_scaling: str | None = None
    direction: str | None = None
    repeated_edges: str | None = None
    wiring: str | None = None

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
    running_means: dict[int, Array]  # of each BatchNorm's input, by its layer

    @property
    def hidden_layers(self) -> int:
        """How many layers feed another, or the read-out."""
        return len(self.layers) if self.spec.readout else len(self.layers) - 1

    @property
    def may_add_input(self) -> bool:
        """Whether some layer could add its input to its output, which takes no weights."""
        return any(layer.can_give(layer.inputs) for layer in self.layers)


@dataclass(frozen=True)
class Norm:
    kind: str
    scale: Array
    shift: Array
    running_mean: Array | None = None


def rebuild(tensors: Tensors, graph: Graph, assume: Assumptions, name: str) -> Rebuilt:
    checks.is_node_classification(graph, name)
    tensors = replace(tensors, unused=dict(tensors.unused))  # placing a tensor removes it
    saved_order = list(tensors.unused)
    layers = _take_layers(tensors, graph, assume.layer_type or "IMP3")
    checks.has_layers(layers, saved_order, name)
    others = in_running_order(tensors.modules_with("weight"), saved_order)
    readout = _take_readout(tensors, others, layers[-1])
    has_readout = bool(readout)
    # Each layer must give what the next one, the read-out or the graph's classes need.
    last_outputs = len(readout["readout.W"]) if has_readout else graph.num_classes
    outputs = [*(layer.inputs for layer in layers[1:]), last_outputs]

    norms = [module for module in others if _is_norm(tensors, module)]
    places = _norm_places(tensors, norms, outputs, has_readout)
    if assume.norm_after is None:
        norm_after = _by_number(places, norms, layers)
    else:
        norm_after = tuple(assume.norm_after)
        require_choice("norm_after", norm_after, places)
    norm_of = dict(zip(norm_after, norms, strict=False))

    specs = []
    running_means = {}
    weights = dict(readout)
    for index, layer in enumerate(layers):
        norm = _take_norm(tensors, norm_of[index], assume) if index in norm_of else None
        if norm and norm.running_mean is not None:
            running_means[index] = norm.running_mean
        activation = _activation(assume, is_output=layer is layers[-1] and not has_readout)
        spec, own = _layer(layer, outputs[index], norm, activation, assume)
        specs.append(spec)
        for key, value in own.items():
            weights[f"{index}.{key}"] = np.array(value, np.float32, order="C")

    classes = len(readout["readout.bias"]) if has_readout else specs[-1].outputs
    model = ModelSpec(layers[0].inputs, classes, tuple(specs), has_readout)
    checks.nothing_is_left(tensors, name)
    checks.takes_the_graphs_features(model, graph, name)
    checks.layers_connect(model, layers, name)
    checks.gives_the_graphs_classes(model, graph, name)
    checks.shapes_fit(model, weights, name)
    return Rebuilt(model, weights, layers, norm_after, running_means)


def _take_layers(tensors: Tensors, graph: Graph, layer_type: str) -> list[FoundLayer]:
    """In the saved order or, if its shapes do not connect, the first order whose shapes do."""
    saved_order = list(tensors.unused)
    found = {layer.module: layer for layer in find_layers(tensors, layer_type)}
    if not found:
        return []
    layers = [found[module] for module in in_running_order(found, saved_order)]
    for order in islice(permutations(layers), MAX_ORDERS_TRIED):
        connects = all(layer.can_give(following.inputs) for layer, following in pairwise(order))
        if connects and order[0].inputs == graph.num_features:
            return list(order)
    return layers


def _take_readout(tensors: Tensors, modules: list[str], last: FoundLayer) -> dict[str, Array]:
    """The one linear layer among `modules`, if it takes what the last attention layer gives."""
    linear = [module for module in modules if tensors.unused[f"{module}weight"].ndim == 2]
    if len(linear) != 1:
        return {}
    (module,) = linear
    outputs, inputs = tensors.unused[f"{module}weight"].shape
    if not last.can_give(inputs):
        return {}
    matrix = tensors.take(f"{module}weight").T.copy()
    bias = tensors.maybe(f"{module}bias")
    if bias is None:
        bias = np.zeros(outputs, np.float32)
    return {"readout.W": matrix, "readout.bias": bias}


def _is_norm(tensors: Tensors, module: str) -> bool:
    """A lone vector, such as a loss's class weights, is a norm only if its name says so."""
    weight = tensors.unused.get(f"{module}weight")
    if weight is None or weight.ndim != 1:
        return False
    return tensors.has(f"{module}bias") or "norm" in module.casefold()


def _norm_places(
    tensors: Tensors, norms: list[str], outputs: list[int], has_readout: bool
) -> list[tuple[int, ...]]:
    """The layers that norms of these sizes could follow: hidden ones, if they suffice."""
    sizes = [len(tensors.unused[f"{module}weight"]) for module in norms]

    def among_first(layers: int) -> list[tuple[int, ...]]:
        choices = islice(combinations(range(layers), len(norms)), MAX_ORDERS_TRIED)
        return [choice for choice in choices if [outputs[at] for at in choice] == sizes]

    hidden_layers = len(outputs) if has_readout else len(outputs) - 1
    return among_first(hidden_layers) or among_first(len(outputs))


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


def _take_norm(tensors: Tensors, module: str, assume: Assumptions) -> Norm:
    scale = tensors.take(f"{module}weight")
    shift = tensors.maybe(f"{module}bias")
    if shift is None:
        shift = np.zeros_like(scale)
    if not tensors.has(f"{module}running_mean"):
        return Norm("layer" if assume.layer_norm == "node" else "graph", scale, shift)
    # In evaluation mode a batch norm's statistics are fixed, so they fold into its scale and shift.
    mean = tensors.take(f"{module}running_mean")
    variance = tensors.take(f"{module}running_var")
    tensors.maybe(f"{module}num_batches_tracked")
    scale = scale / np.sqrt(variance + NORM_EPSILON)
    return Norm("batch", scale, shift - mean * scale, mean)


def _activation(assume: Assumptions, is_output: bool) -> str:
    if is_output:
        return "elu" if assume.output_elu else "none"
    return assume.activation or "elu"


def _layer(
    layer: FoundLayer, outputs: int, norm: Norm | None, activation: str, assume: Assumptions
) -> tuple[LayerSpec, dict[str, Array]]:
    weights = dict(layer.weights)
    is_mean = outputs != layer.concatenated
    fits_identity = layer.inputs == layer.concatenated or (is_mean and layer.inputs == layer.width)
    if assume.identity_residual and fits_identity:
        weights.setdefault("W_residual", identity_residual(layer))
    for key in ("bias", "W_residual"):
        if is_mean and key in weights:
            weights[key] = _mean_over_heads(weights[key], layer)
    slope = USUAL_SLOPE if assume.slope is None else assume.slope
    if layer.negates and assume.negated_scores:
        if not slope:
            raise GatvizError("Set LeakyReLU slope above 0, which pyGAT's negated scores need.")
        # −LeakyReLU(x) with slope s is LeakyReLU(−s·x) with slope 1/s.
        weights["a_sender"] = -slope * weights["a_sender"]
        weights["a_receiver"] = -slope * weights["a_receiver"]
        slope = 1 / slope
    if norm:
        weights["norm_scale"] = norm.scale
        weights["norm_shift"] = norm.shift
    spec = LayerSpec(
        layer.attention,
        layer.heads,
        layer.width,
        merge="mean" if is_mean else "concat",
        slope=slope,
        bias=any(key.endswith("bias") for key in weights),
        residual="W_residual" in weights,
        norm=norm.kind if norm else "none",
        activation=activation,
        self_loops=True if assume.self_loops is None else assume.self_loops,
        edge_inputs=len(weights.get("W_edge", ())),
    )
    # A GATv2 layer has three biases or none, where the file may have only some.
    shapes = spec.shapes(layer.inputs)
    zero_biases = {key: np.zeros(shape) for key, shape in shapes.items() if key.endswith("bias")}
    return spec, zero_biases | weights


def _mean_over_heads(weight: Array, layer: FoundLayer) -> Array:
    *leading, columns = weight.shape
    if columns == layer.width:  # it is added after the mean already
        return weight
    return weight.reshape(*leading, layer.heads, -1).mean(axis=-2)
