"""`capture`: every softmax over neighbours that a model computes, and whether each head matters."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn

from gatviz.core.arrays import Array
from gatviz.core.attention import Attention, LayerAttention
from gatviz.core.errors import GatvizError, require_range
from gatviz.core.task import task_of
from gatviz.interop.capture import nodes, reruns
from gatviz.interop.capture.inputs import Call, forward_parameters
from gatviz.interop.capture.layers import is_chain, is_within, one_readout, read_layers
from gatviz.interop.capture.placing import NodeSet, Placer
from gatviz.interop.capture.untouched import attributes_kept, evaluating, same_random_numbers
from gatviz.interop.capture.watcher import Edit, Watcher
from gatviz.messages.notes import Note
from gatviz.messages.quoting import some
from gatviz.readers.networks.objects import to_numpy

_NOT_GIVEN: Any = object()


def capture(
    model: nn.Module,
    /,
    *forward_args: Any,
    node_names: Any = None,
    node_labels: Any = None,
    class_names: Sequence[str] | None = None,
    graph_index: int | None = None,
    layers: Any = _NOT_GIVEN,
    metric: Callable[[Any], Any] | None = _NOT_GIVEN,
    explain: Callable[[Any], Any] | None = _NOT_GIVEN,
    predictions: bool | None = _NOT_GIVEN,
    **forward_kwargs: Any,
) -> Attention:
    """Run a torch model once, in evaluation mode, and keep its attention. The model is unchanged.

    Args:
        model: It is called as `model(*forward_args, **forward_kwargs)`.
        forward_args: The model's own arguments.
        node_names: One for each node, or a dictionary of them by type.
        node_labels: Each node's class, as a number or a name.
        class_names: The name of each class number.
        graph_index: The one graph of a batch to keep.
        layers: The modules to read, by name or pattern; by default all.
        metric: A score of the output, measured again with each head made uniform and silenced.
        explain: Picks one number from the output, on which each edge's effect is stored.
        predictions: Whether the output holds predictions.
        forward_kwargs: The model's own keywords. It also gets any of the last four that it takes.

    >>> from torch_geometric.nn import GATConv
    >>> x, edge_index = torch.rand(3, 5), torch.tensor([[0, 1], [2, 2]])
    >>> frame = gatviz.capture(GATConv(5, 4, heads=2), x, edge_index).to_frame()
    >>> frame.query("receiver == '2' and head == 0").sender.tolist()
    ['0', '1', '2']
    """
    _check_model(model)
    ours = {"layers": layers, "metric": metric, "explain": explain, "predictions": predictions}
    ours, theirs = _share_keywords(model, ours)
    call, patterns = (
        Call(model, forward_args, forward_kwargs | theirs),
        _patterns(model, ours["layers"]),
    )

    def is_wanted(name: str) -> bool:
        return patterns is None or any(is_within(name, pattern) for pattern in patterns)

    def rerun(edit: Edit) -> Any:
        with same_random_numbers():
            return Watcher(call, is_wanted, edit).run()

    with evaluating(model), torch.no_grad():
        watcher = Watcher(call, is_wanted)
        with same_random_numbers():
            output = watcher.run()
        reads, sets, skipped = read_layers(watcher, placer := Placer(call.inputs))
        for pattern in patterns or ():
            if not any(is_within(each.module, pattern) for each in watcher.softmaxes):
                seen = some(dict.fromkeys(each.module for each in watcher.softmaxes), 12)
                raise GatvizError(
                    f"layers names {pattern!r}, which computed no softmax. These did:"
                    f" {seen or 'none'}."
                )
        if not reads:
            reason = (
                "; ".join(skipped)
                or "the model never computed attention, a softmax over neighbours"
            )
            raise GatvizError(
                f"Nothing was captured: {reason}. gatviz.from_arrays takes coefficients from any"
                " model."
            )
        with attributes_kept(model):
            reads, measured = reruns.measure(reads, rerun, ours["metric"], ours["explain"])
    for reason in skipped:
        warnings.warn(Note("left_layer", reason=reason), stacklevel=2)
    edge_layers = tuple(read.layer for read in reads if not read.layer.is_readout)
    readout = one_readout([read.layer for read in reads if read.layer.is_readout])
    members = _members(sets, placer, edge_layers, graph_index is not None)
    if graph_index is not None:
        require_range("graph_index", graph_index, 0, int(np.max(members)))  # type: ignore[arg-type]
        is_chosen = np.asarray(members) == graph_index
        node_names, node_labels = (_widened(each, is_chosen) for each in (node_names, node_labels))
    graph = nodes.describe_nodes(
        sets, _drawn_edges(edge_layers, placer, sets), node_names, node_labels, class_names
    )
    is_per_node = graph_index is not None and readout is None and graph.num_classes > 0
    whole = graph
    if members is not None and (readout or graph_index is not None or members[-1]):
        graph = nodes.as_set(graph, sets[0], members, class_names)
    outputs, notes = nodes.read_outputs(
        whole if is_per_node else graph, sets, output, ours["predictions"]
    )
    notes += [Note("left_layer", reason=reason) for reason in skipped]
    attention = Attention(
        replace(graph, notes=(*graph.notes, *notes)),
        edge_layers,
        readout=readout,
        about=type(getattr(model, "_orig_mod", model)).__name__,
        measured=measured,
        is_chain=is_chain(watcher, reads, output),
        skipped=tuple(skipped),
    )
    if is_per_node:  # one graph of a batch keeps its nodes' classes and predictions
        attention = attention.graphs[graph_index]
        alone = {
            "labels": whole.labels[is_chosen],
            "split": whole.split[is_chosen],
            "class_names": whole.class_names,
        }
        lone = replace(
            attention.graph,
            predicts_graphs=False,
            graph_names=(),
            kinds=None,
            kind_names=(),
            bonds=None,
            smiles=(),
            **alone,
        )
        attention, outputs = (
            replace(attention, graph=lone),
            None if outputs is None else outputs[is_chosen],
        )
    if outputs is not None:
        attention = replace(
            attention, outputs=outputs, predictions=task_of(attention.graph).predictions(outputs)
        )
    return attention if graph_index is None or is_per_node else attention.graphs[graph_index]


def _check_model(model: Any) -> None:
    if not isinstance(model, nn.Module):
        raise GatvizError(
            f"capture needs a torch module, not {type(model).__name__}. For saved weights, use"
            " gatviz.import_checkpoint."
        )
    if any(nn.parameter.is_lazy(parameter) for parameter in model.parameters()):
        raise GatvizError(
            "The model has uninitialised (lazy) weights, which capture would set. Run it once"
            " first."
        )


def _share_keywords(
    model: nn.Module, given: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The model gets a keyword that its `forward` names, or that is of no use here."""
    parameters = forward_parameters(model)
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    ours, theirs = dict.fromkeys(given), {}
    for name, value in given.items():
        if value is _NOT_GIVEN:
            continue
        is_usable = callable(value) if name in ("metric", "explain") else isinstance(value, bool)
        if name == "layers":
            picks = value if isinstance(value, list | tuple | set) else [value]
            is_usable = all(isinstance(each, str | nn.Module) for each in picks)
        if name in parameters or (takes_any and not is_usable and value is not None):
            theirs[name] = value
        elif is_usable or value is None:
            ours[name] = value
        else:
            kind = {"layers": "module names", "predictions": "True or False"}.get(
                name, "a function of the model's output"
            )
            raise GatvizError(f"{name} must be {kind}, not {value!r}.")
    return ours, theirs


def _patterns(model: nn.Module, layers: Any) -> list[str] | None:
    if layers is None:
        return None
    names = {
        module: name.replace("_orig_mod.", "") or type(module).__name__
        for name, module in model.named_modules()
    }
    picks = layers if isinstance(layers, list | tuple | set) else [layers]
    return [
        each.split(" (")[0] if isinstance(each, str) else names.get(each, repr(each))
        for each in picks
    ]


def _members(
    sets: list[NodeSet], placer: Placer, layers: Sequence[LayerAttention], is_needed: bool
) -> Array | None:
    """Each node's graph. If one is needed, any argument that could be a batch vector is taken."""
    given = [placer.members_of(sets[0])] if len(sets) == 1 else []
    if is_needed and given:
        given += [
            to_numpy(each.tensor)
            for each in placer.inputs
            if each.tensor.shape == (sets[0].size,) and not each.tensor.is_floating_point()
        ]
    for members in (each.astype(np.int64) for each in given if each is not None):
        is_numbered = members[0] == 0 and np.isin(np.diff(members), (0, 1)).all()
        if is_numbered and all(
            (members[layer.senders] == members[layer.receivers]).all() for layer in layers
        ):
            return members
    if is_needed:
        raise GatvizError(
            "graph_index needs a PyG Batch, or a batch vector, among the forward arguments."
        )
    if sets[0].members is not None and len(sets) == 1:
        raise GatvizError(
            "The model's attention runs between the graphs that its read-out pools. Pick one of"
            " the two with `layers`."
        )
    return None


def _widened(values: Any, is_chosen: Array) -> Any:
    """Values may be given for the whole batch, or for the chosen graph alone."""
    if values is None or len(values) != is_chosen.sum():
        return values
    return np.asarray(to_numpy(values))[np.maximum(np.cumsum(is_chosen) - 1, 0)]


def _drawn_edges(
    layers: Sequence[LayerAttention], placer: Placer, sets: list[NodeSet]
) -> Sequence[LayerAttention]:
    """A graph is laid out by its own edges, not by those of a global attention or a read-out."""
    size, held = sum(each.size for each in sets), sets[0].attribute("edge_index")
    given: Any = (
        next((each.tensor for each in placer.inputs if each.name == "edge_index"), None)
        if held is None
        else held
    )
    is_usable = (
        len(sets) == 1
        and given is not None
        and given.layout == torch.strided
        and given.numel()
        and given.max() < size
    )
    if is_usable and (
        not layers or max(len(layer.senders) for layer in layers) > given.shape[1] + size
    ):
        senders, receivers = to_numpy(given).astype(np.int64)
        return [LayerAttention(size, senders, receivers, np.empty((len(senders), 0)))]
    return layers
