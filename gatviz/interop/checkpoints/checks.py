"""What must hold for a checkpoint to be rebuilt on a graph. Each refusal says what to do."""

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.spec import ModelSpec
from gatviz.interop.checkpoints.tensors import FoundLayer, Tensors
from gatviz.messages.quoting import some


def is_node_classification(graph: Graph, file: str) -> None:
    if graph.predicts_graphs or graph.task != "classes":
        raise GatvizError(
            "Load the model in your own code and call gatviz.capture(model, x, edge_index)."
            " {file} is not rebuilt on this graph: only a node classifier can be rebuilt from"
            " its weights.",
            file=file,
        )


def has_layers(layers: list[FoundLayer], weight_names: list[str], file: str) -> None:
    if not layers:
        raise GatvizError(
            "Load the model in your own code and call gatviz.capture(model, x, edge_index)."
            " {file} has no attention layer of a kind that gatviz knows; its weights are"
            " {items}.",
            file=file,
            items=some(weight_names, 8),
        )


def nothing_is_left(tensors: Tensors, file: str) -> None:
    if tensors.unused:
        raise GatvizError(
            "Load the model in your own code and call gatviz.capture(model, x, edge_index)."
            " Pooling and extra layers cannot be rebuilt from weights alone, and {file} has"
            " weights that are not part of a plain stack of attention layers: {items}.",
            file=file,
            items=some(tensors.unused, 40),
        )


def takes_the_graphs_features(model: ModelSpec, graph: Graph, file: str) -> None:
    if model.features != graph.num_features:
        raise GatvizError(
            "Choose the graph that it was trained on: {file} expects {expected:,} features for"
            " each node, but {graph} has {count:,}.",
            file=file,
            expected=model.features,
            graph=graph.name,
            count=graph.num_features,
        )
    misfits = {layer.edge_inputs for layer in model.layers} - {0, graph.num_edge_features}
    if misfits:
        raise GatvizError(
            "Choose the graph that it was trained on, or call gatviz.capture in your own code:"
            " {file} expects {expected:edge feature|edge features}, but {graph} has {count}.",
            file=file,
            expected=min(misfits),
            graph=graph.name,
            count=graph.num_edge_features,
        )


def layers_connect(model: ModelSpec, layers: list[FoundLayer], file: str) -> None:
    for before, layer in zip(model.layers[:-1], layers[1:], strict=True):
        if before.outputs != layer.inputs:
            raise GatvizError(
                "Load the model in your own code and call gatviz.capture(model, x, edge_index)."
                " In {file}, {layer!r} takes {inputs} inputs, but the layer before it gives"
                " {outputs}.",
                file=file,
                layer=layer.module.removesuffix("."),
                inputs=layer.inputs,
                outputs=before.outputs,
            )


def gives_the_graphs_classes(model: ModelSpec, graph: Graph, file: str) -> None:
    if model.classes != graph.num_classes:
        raise GatvizError(
            "Choose the graph that it was trained on or, if it is no node classifier, call"
            " gatviz.capture in your own code: {file} gives {outputs} outputs, but {graph} has"
            " {count} classes.",
            file=file,
            outputs=model.classes,
            graph=graph.name,
            count=graph.num_classes,
        )


def shapes_fit(model: ModelSpec, weights: dict[str, Array], file: str) -> None:
    misfits = [name for name, shape in model.shapes().items() if weights[name].shape != shape]
    if misfits:
        raise GatvizError(
            "Load the model in your own code and call gatviz.capture(model, x, edge_index). In"
            " {file}, the shapes of {items} do not fit their layers.",
            file=file,
            items=some(misfits),
        )
