"""`capture`: the weights that a model gives its nodes' messages, and whether each head matters."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from torch.utils.data import DataLoader

from gatviz.core.attention import Attention, Measured
from gatviz.core.errors import GatvizError
from gatviz.interop.capture import reruns
from gatviz.interop.capture.assembling import Naming, attention_of_reading
from gatviz.interop.capture.batches import as_one_set
from gatviz.interop.capture.cuts import with_cuts
from gatviz.interop.capture.inputs import Call
from gatviz.interop.capture.layers import is_within
from gatviz.interop.capture.options import NOT_GIVEN, patterns_of, share_keywords
from gatviz.interop.capture.reading import Reading, read
from gatviz.interop.capture.recording import record
from gatviz.interop.capture.untouched import attributes_kept
from gatviz.messages.notes import Note
from gatviz.messages.quoting import some


def capture(
    model: Callable[..., Any],
    /,
    *forward_args: Any,
    node_names: Any = None,
    node_labels: Any = None,
    class_names: Sequence[str] | None = None,
    graph_index: int | None = None,
    layers: Any = NOT_GIVEN,
    metric: Callable[[Any], Any] | None = NOT_GIVEN,
    explain: Callable[[Any], Any] | None = NOT_GIVEN,
    predictions: bool | None = NOT_GIVEN,
    node_axis: int | None = NOT_GIVEN,
    **forward_kwargs: Any,
) -> Attention:
    """Run a torch model once, in evaluation mode, and keep its attention. The model is unchanged.

    Args:
        model: A module, a method such as `model.encode`, or any function. It is called as
            `model(*forward_args, **forward_kwargs)`.
        forward_args: The model's own arguments. In place of a `DataLoader` it gets each batch.
        node_names: One for each node, or a dictionary of them by type.
        node_labels: Each node's class, as a number or a name.
        class_names: The name of each class number.
        graph_index: The one graph of a batch to keep.
        layers: The modules to read, by name or pattern; by default all.
        metric: A score of the output, measured again with each head made uniform and silenced.
        explain: Picks one number from the output, on which each edge's effect is stored, and
            tested by cutting edges.
        predictions: Whether the output holds predictions.
        node_axis: The nodes' axis in the features, where nothing else tells it from time.
        forward_kwargs: The model's own keywords. It also gets any of the last five that it takes.

    >>> from torch_geometric.nn import GATConv
    >>> x, edge_index = torch.rand(3, 5), torch.tensor([[0, 1], [2, 2]])
    >>> frame = gatviz.capture(GATConv(5, 4, heads=2), x, edge_index).to_frame()
    >>> frame.query("receiver == '2' and head == 0").sender.tolist()
    ['0', '1', '2']
    """
    if not callable(model):
        raise GatvizError(
            f"capture needs a torch module or a function, not {type(model).__name__}. For saved"
            " weights, use gatviz.import_checkpoint."
        )
    ours, theirs = share_keywords(
        model,
        {
            "layers": layers,
            "metric": metric,
            "explain": explain,
            "predictions": predictions,
            "node_axis": node_axis,
        },
    )
    patterns = patterns_of(model, ours["layers"])

    def is_wanted(name: str) -> bool:
        return patterns is None or any(is_within(name, pattern) for pattern in patterns)

    calls = []
    recordings = []
    readings = []
    modules = set()
    for arguments in _each_batch(forward_args):
        calls.append(Call(model, arguments, forward_kwargs | theirs))
        recording = record(calls[-1])
        readings.append(read(calls[-1], recording, ours["node_axis"], is_wanted))
        _check_has_layers(readings[-1], patterns)
        modules |= {call.module for step in recording.tape.steps for call in step.scope}
        if ours["explain"]:  # else each tape is freed before the next is made
            recordings.append(recording)
        del recording
    if not readings:
        raise GatvizError("The loader has no batches.")
    reading = readings[0] if len(readings) == 1 else as_one_set(readings)

    found = reading.layers
    measured = Measured()
    with attributes_kept({module for module in modules if module is not None}):
        if ours["explain"]:
            found, measured = reruns.with_effects(found, recordings, ours["explain"])
            found, measured = with_cuts(found, reruns.Experiments(calls, ours["explain"]), measured)
        if ours["metric"]:
            found, measured = reruns.with_changes(found, calls, ours["metric"], measured)
    skipped = tuple(dict.fromkeys(str(each) for each in reading.unread if each.is_certain))
    for reason in skipped:
        warnings.warn(Note("left_layer", reason=reason), stacklevel=2)
    naming = Naming(node_names, node_labels, class_names, graph_index, ours["predictions"])
    reading = replace(reading, layers=found)
    return attention_of_reading(reading, calls[0], naming, measured, skipped)


def _each_batch(arguments: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """The arguments; or if one is a loader, the same with each batch in its place."""
    loaders = [at for at, each in enumerate(arguments) if isinstance(each, DataLoader)]
    if not loaders:
        yield arguments
        return
    at = loaders[0]
    for batch in arguments[at]:
        parts = batch if isinstance(batch, list | tuple) else [batch]
        yield *arguments[:at], *parts, *arguments[at + 1 :]


def _check_has_layers(reading: Reading, patterns: list[str] | None) -> None:
    for pattern in patterns or ():
        if not any(is_within(name, pattern) for name in reading.attending):
            seen = some(dict.fromkeys(reading.attending), 12) or "none"
            raise GatvizError(
                f"layers names {pattern!r}, which computed no attention. These did: {seen}."
            )
    if not reading.layers:
        reasons = "; ".join(dict.fromkeys(f"left out {each}" for each in reading.unread))
        never = (
            "the model never computed attention, a softmax that weights messages."
            " gatviz.from_arrays takes any coefficients"
        )
        raise GatvizError(f"Nothing was captured: {reasons or never}.")
