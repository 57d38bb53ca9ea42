"""Whether a training uses the compiled layer."""

from importlib.util import find_spec

import torch

from gatviz.core.graph import Graph
from gatviz.core.spec import LayerSpec, ModelSpec
from gatviz.model.layers.layer import attention_layer
from gatviz.model.layers.network import LayerFunction

COMPILED_FROM = 1_000_000  # nodes × epochs, from which the layer repays its compiling


def can_be_compiled(layer: LayerSpec) -> bool:
    """The layer of the "graphs" preset, at any size."""
    has_its_parts = layer.attention == "gatv2" and layer.residual and layer.norm == "layer"
    drops_edges = layer.attention_dropout > 0 or layer.message_dropout > 0
    return has_its_parts and layer.merge == "concat" and not drops_edges


def layer_for(graph: Graph, spec: ModelSpec, epochs: int, device: torch.device) -> LayerFunction:
    """It goes by the work, not by what is compiled already, so that a seed always rounds alike."""
    is_long = graph.predicts_graphs and graph.num_nodes * epochs >= COMPILED_FROM
    is_possible = device.type == "cpu" and all(map(can_be_compiled, spec.layers))
    if not (is_long and is_possible and find_spec("numba")):
        return attention_layer
    from gatviz.model.layers.compiled import compiled_layer

    return compiled_layer
