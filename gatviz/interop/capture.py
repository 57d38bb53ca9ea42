"""Read attention from a PyTorch Geometric model as it runs."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gatviz.attention import Attention, LayerAttention
from gatviz.errors import GatvizError, require_range
from gatviz.graph import Array
from gatviz.interop.arrays import checked_layer, graph_under
from gatviz.messages import Note
from gatviz.readers.objects import to_numpy
from gatviz.words import some


def capture(
    model: nn.Module,
    /,
    *forward_args: Any,
    node_names: Sequence[object] | None = None,
    node_labels: Any = None,
    class_names: Sequence[str] | None = None,
    graph_index: int | None = None,
    **forward_kwargs: Any,
) -> Attention:
    """Run `model(*forward_args, **forward_kwargs)` once and keep each GAT layer's coefficients.

    The model runs in evaluation mode and is left as it was. Every call of a GATConv or GATv2Conv
    is a layer. From a batch, `graph_index` picks one graph. `node_labels` are class numbers or
    names; by default they are a Data argument's `y`.
    """
    recorder = _Recorder()
    with _recording(model, recorder):
        output = model(*forward_args, **forward_kwargs)
    layers, size = recorder.layers, recorder.first_size
    if not layers:
        reason = (
            "; ".join(recorder.skipped)
            or "the model's GAT layers never computed attention in this forward pass"
        )
        raise GatvizError(
            f"Nothing was captured: {reason}. gatviz.from_arrays takes coefficients from any model."
        )
    notes = [Note("left_layer", reason=reason) for reason in recorder.skipped]
    for note in notes:
        warnings.warn(note, stacklevel=2)
    arguments = [*forward_args, *forward_kwargs.values()]
    if node_labels is None:
        node_labels = next(
            (each.y for each in arguments if _is_per_node(getattr(each, "y", None), size)), None
        )
    logits = output[0] if isinstance(output, tuple) and output else output
    logits = (
        to_numpy(logits) if isinstance(logits, Tensor) and logits.shape[:-1] == (size,) else None
    )
    if graph_index is not None:
        nodes = _nodes_of_graph(graph_index, [forward_kwargs.get("batch"), *arguments], layers[0])
        layers = [_within(layer, nodes) for layer in layers]
        node_names, node_labels, logits = (
            _pick(each, nodes, size) for each in (node_names, node_labels, logits)
        )
    graph = graph_under(layers, node_names, node_labels, class_names, notes)
    # With labels given as names, nothing says which output belongs to which class.
    is_numbered = node_labels is None or np.asarray(to_numpy(node_labels)).dtype.kind in "iu"
    has_classes = is_numbered and logits is not None and logits.shape[1] == graph.num_classes > 1
    return Attention(graph, tuple(layers), logits.argmax(axis=1) if has_classes else None)


@dataclass
class _Recorder:
    layers: list[LayerAttention] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    first_size: int = 0
    size: int | None = 0  # of the running layer; None if it joins two node sets, 0 if not yet seen

    def before(self, _layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        x = args[0] if args else kwargs["x"]
        sent, received = (x, None) if isinstance(x, Tensor) else x
        # Neighbour sampling passes the receivers as the first rows of the senders.
        is_one_set = received is None or torch.equal(sent[: len(received)], received)
        self.size = len(sent) if is_one_set else None

    def record(self, name: str, layer: nn.Module, inputs: tuple[Any, ...], alpha: Tensor) -> None:
        if self.size == 0:  # calling `layer.forward` directly skips the hook that ran `before`
            self.size = inputs[-1]["dim_size"]
        if self.size is None:
            self.skipped.append(f"{name}, which joins two different sets of nodes")
        elif self.size != (self.first_size or self.size):
            self.skipped.append(
                f"{name}, which runs on {self.size:,} nodes, not the first layer's"
                f" {self.first_size:,}"
            )
        else:
            self.first_size = self.size
            calls = sum(each.name.split(" (")[0] == name for each in self.layers)
            title = f"{name} (call {calls + 1})" if calls else name
            self.layers.append(
                checked_layer(self.size, *_ends(layer, inputs[0]), to_numpy(alpha), title)
            )
        self.size = 0


def _ends(layer: nn.Module, edges: Any) -> tuple[Array, Array]:
    """Senders and receivers in α's order, from the edges that the layer really used."""
    from torch_geometric.utils import is_sparse, to_edge_index

    if is_sparse(edges):
        receivers, senders = to_numpy(to_edge_index(edges)[0])
        return senders, receivers
    first, second = to_numpy(edges.as_tensor() if hasattr(edges, "as_tensor") else edges)
    return (first, second) if layer.flow == "source_to_target" else (second, first)


@contextmanager
def _recording(model: nn.Module, recorder: _Recorder) -> Iterator[None]:
    with ExitStack() as undo:
        for name, layer in _gat_layers(model):
            undo.callback(layer.register_forward_pre_hook(recorder.before, with_kwargs=True).remove)
            undo.callback(
                layer.register_edge_update_forward_hook(partial(recorder.record, name)).remove
            )
        for module in model.modules():
            undo.callback(setattr, module, "training", module.training)
            module.training = False
        # Compiled code skips hooks that were added after it was traced.
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            yield


def _gat_layers(model: nn.Module) -> list[tuple[str, Any]]:
    if not isinstance(model, nn.Module):
        raise GatvizError(
            f"capture needs a torch module, not {type(model).__name__}. For saved weights, use"
            " gatviz.import_checkpoint."
        )
    try:
        from torch_geometric.nn import GATConv, GATv2Conv
    except ImportError:
        raise GatvizError(
            "capture needs torch_geometric. For other libraries, use gatviz.from_arrays."
        ) from None
    if any(nn.parameter.is_lazy(parameter) for parameter in model.parameters()):
        raise GatvizError(
            "The model has uninitialised (lazy) weights, which capture would set. Run it once"
            " first."
        )
    found = [
        (name.replace("_orig_mod.", "") or type(module).__name__, module)
        for name, module in model.named_modules()
        if isinstance(module, GATConv | GATv2Conv)
    ]
    if not found:
        kinds = some(dict.fromkeys(type(module).__name__ for module in model.modules()), 8)
        raise GatvizError(
            f"Nothing to capture: the model has no GATConv or GATv2Conv, only {kinds}."
            " gatviz.from_arrays takes coefficients from any model."
        )
    return found


def _is_per_node(value: Any, size: int) -> bool:
    return (
        isinstance(value, Tensor)
        and value.shape == (size,)
        and value.dtype in (torch.int32, torch.int64)
    )


def _nodes_of_graph(index: int, arguments: list[Any], layer: LayerAttention) -> Array:
    given = (getattr(each, "batch", each) for each in arguments)
    vectors = (to_numpy(each) for each in given if _is_per_node(each, layer.num_nodes))
    batch = next(
        (
            each
            for each in vectors
            if (np.diff(each) >= 0).all() and (each[layer.senders] == each[layer.receivers]).all()
        ),
        None,
    )
    if batch is None:
        raise GatvizError(
            "graph_index needs a PyG Batch, or a batch vector, among the forward arguments."
        )
    require_range("graph_index", index, 0, int(batch.max()))
    return np.flatnonzero(batch == index)


def _within(layer: LayerAttention, nodes: Array) -> LayerAttention:
    edges = np.flatnonzero(np.isin(layer.receivers, nodes))
    ends = layer.senders[edges] - nodes[0], layer.receivers[edges] - nodes[0]
    return checked_layer(len(nodes), *ends, layer.alpha[edges], layer.name)


def _pick(values: Any, nodes: Array, size: int) -> Any:
    """Values may be given for the whole batch, or for the chosen graph alone."""
    return (
        np.asarray(to_numpy(values))[nodes]
        if values is not None and len(values) == size
        else values
    )
