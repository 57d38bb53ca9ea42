"""A playground's graph and weights as a `Run`. They come from a browser, so all is checked."""

from typing import Any

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TRAIN, UNLABELLED, UNUSED
from gatviz.core.spec import LayerSpec, ModelSpec
from gatviz.messages import tr
from gatviz.model.training.run import Run

# As `MOST` in setup.js.
MAX_NODES = 12
MAX_HEADS = 4
MAX_VALUE = 3
MAX_READOUT = 10
MAX_NAME = 12

FEATURES = 2
CLASS_NAMES = ("green", "purple")


def run_of(setup: Any) -> Run:
    """`setup` is a `Setup` of setup.js, as JSON has it."""
    try:
        graph = _graph(setup)
        _insist(1 <= len(setup["heads"]) <= MAX_HEADS)
        layer = LayerSpec(setup["kind"], len(setup["heads"]), FEATURES, bias=False)
        spec = ModelSpec(FEATURES, len(CLASS_NAMES), (layer,), readout=True)
        return Run(graph, spec, _weights(setup, layer))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise GatvizError("The playground's graph could not be read.") from error


def _graph(setup: Any) -> Graph:
    nodes = setup["nodes"]
    edges = setup["edges"]
    count = len(nodes)
    _insist(1 <= count <= MAX_NODES and len(edges) <= count**2)
    _insist(all(len(edge) == 2 and all(end in range(count) for end in edge) for edge in edges))
    names = [node["name"] for node in nodes]
    _insist(all(isinstance(name, str) and 1 <= len(name) <= MAX_NAME for name in names))
    _insist(all(node["label"] in (UNLABELLED, 0, 1) for node in nodes))
    labels = np.array([node["label"] for node in nodes], np.int64)
    # A browser counts in halves of a letter, and may have cut one in two.
    names = [name.encode(errors="replace").decode() for name in names]
    are_unique = len(set(names)) == count
    return build_graph(
        tr("Playground"),
        names if are_unique else [str(node) for node in range(count)],
        edges,
        names=names,
        features=_numbers([node["h"] for node in nodes], (count, FEATURES)),
        labels=labels,
        class_names=CLASS_NAMES,
        split=np.where(labels == UNLABELLED, UNUSED, TRAIN),
        positions=_numbers([node["at"] for node in nodes], (count, 2), limit=1),
    )


def _weights(setup: Any, layer: LayerSpec) -> dict[str, Array]:
    weights = {}
    for name in layer.shapes(FEATURES):
        each_heads = [head[name] for head in setup["heads"]]
        if name.startswith("W"):  # from [head, output and input] to [input, head and output]
            rows = _numbers(each_heads, (layer.heads, FEATURES**2)).reshape(-1, FEATURES)
            weights[f"0.{name}"] = rows.T.copy()
        else:
            weights[f"0.{name}"] = _numbers(each_heads, (layer.heads, FEATURES))

    # The playground has one logit, for purple against green.
    purple = _numbers(setup["readouts"][layer.attention], (1 + layer.outputs,), MAX_READOUT)
    both = np.column_stack([np.zeros_like(purple), purple])
    return weights | {"readout.bias": both[0], "readout.W": both[1:]}


def _numbers(values: Any, shape: tuple[int, ...], limit: float = MAX_VALUE) -> Array:
    array = np.array(values, np.float64)
    _insist(array.shape == shape and bool((np.abs(array) <= limit).all()))
    return array.astype(np.float32)


def _insist(is_sound: bool) -> None:
    if not is_sound:
        raise ValueError("outside the playground's limits")
