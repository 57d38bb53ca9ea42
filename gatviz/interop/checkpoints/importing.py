"""Rebuild a run from another library's saved weights."""

from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gatviz.core.archive import read_file
from gatviz.core.errors import GatvizError, errors_about, require_choice
from gatviz.core.graph import Graph
from gatviz.core.spec import LayerSpec
from gatviz.interop.checkpoints.dialects import DGL_TUTORIAL
from gatviz.interop.checkpoints.inference import Inference
from gatviz.interop.checkpoints.rebuild import USUAL_SLOPE, Assumptions, Rebuilt, rebuild
from gatviz.interop.checkpoints.tensors import Tensors, load_tensors
from gatviz.messages import Message, listed
from gatviz.messages.notes import Note
from gatviz.model.training.memory import check_memory
from gatviz.model.training.run import Run

TORCH_SLOPE = 0.01  # LeakyReLU's default, which DGL's tutorial leaves as it is


@dataclass(frozen=True)
class Imported:
    run: Run
    assumed: Assumptions  # with everything inferred filled in
    editable: tuple[str, ...]  # the assumptions that matter for this checkpoint


def import_checkpoint(
    path: str | PathLike[str], graph: Graph, normalize: str | None = None, **assumptions: Any
) -> Run:
    """Rebuild a run from weights saved by PyG, DGL, pyGAT or pytorch-GAT. No code in the file runs.

    What weights do not record is inferred from the labels, and listed in `run.assumptions`.

    Args:
        path: A saved `state_dict`, bare or inside a training checkpoint.
        graph: The one that the model was trained on.
        normalize: "row" if each node's features were divided by their sum, else "none".
        assumptions: Others of docs/your-model.md, such as `activation="relu"`.

    >>> gatviz.export_file(run, "weights.pt")
    >>> gatviz.import_checkpoint("weights.pt", graph).test_accuracy == run.test_accuracy
    True
    """
    if not isinstance(graph, Graph):
        raise GatvizError("import_checkpoint needs a Graph: pass the result of gatviz.load_graph.")
    for name in assumptions:
        require_choice("assumption", name, [field.name for field in fields(Assumptions)])
    data = read_file(path)
    return import_bytes(data, Path(path).name, graph, Assumptions(normalize, **assumptions)).run


def import_bytes(data: bytes, name: str, graph: Graph, assume: Assumptions) -> Imported:
    tensors = load_tensors(data, name)
    with errors_about("Cannot rebuild a model from {name}", name=name):
        _check_class_order(assume, graph)
        known = _from_the_file(tensors, graph, assume, name)
        inference = Inference(tensors, graph, known, name)
        notes = inference.settle()
    assumed = inference.assumed
    model = inference.model(assumed)
    notes |= _plain_assumptions(model, assumed)
    if graph.split_kind == "random":
        notes["split"] = Note("random_test")
    run = _in_class_order(model, inference.inputs(assumed), assumed)
    editable = tuple(key for key in notes if hasattr(assumed, key))
    return Imported(replace(run, assumptions=tuple(notes.values())), assumed, editable)


def _check_class_order(assume: Assumptions, graph: Graph) -> None:
    order = assume.class_order
    if order is not None and sorted(order) != list(range(graph.num_classes)):
        raise GatvizError(
            "Class of each output (`class_order`) must list each of the numbers 0 to"
            " {num_classes} once.",
            num_classes=graph.num_classes - 1,
        )


def _from_the_file(tensors: Tensors, graph: Graph, assume: Assumptions, name: str) -> Assumptions:
    """Fill in what the file's settings, names and shapes tell."""
    if assume.layer_type is None:
        is_imp2 = str(tensors.settings.get("layer_type")).endswith("IMP2")
        assume = replace(assume, layer_type="IMP2" if is_imp2 else "IMP3")
    model = rebuild(tensors, graph, assume, name)
    check_memory(graph, model.spec, training=False)
    assume = replace(assume, norm_after=model.norm_after)
    if assume.slope is None:
        usual = TORCH_SLOPE if model.layers[0].dialect == DGL_TUTORIAL else USUAL_SLOPE
        assume = replace(assume, slope=tensors.recorded.get("slope", usual))
    if assume.layer_norm is None:
        # PyG's own models name their norms so, and normalise over the whole graph.
        is_pygs = bool(tensors.modules_with("norms.0.weight")) and not tensors.recorded
        usual_norm = "graph" if is_pygs else "node"
        assume = replace(assume, layer_norm=tensors.recorded.get("layer_norm", usual_norm))
    return assume


def _in_class_order(model: Rebuilt, graph: Graph, assumed: Assumptions) -> Run:
    """A reordering is a read-out of its own, which leaves the imported layers as they are."""
    spec = replace(model.spec, normalize=assumed.normalize or "none")
    weights = dict(model.weights)
    order = assumed.class_order or ()
    if list(order) != sorted(order):
        columns = np.argsort(order)
        matrix = weights.get("readout.W", np.eye(len(order), dtype=np.float32))
        bias = weights.get("readout.bias", np.zeros(len(order), np.float32))
        weights["readout.W"] = np.ascontiguousarray(matrix[:, columns])
        weights["readout.bias"] = bias[columns]
        spec = replace(spec, readout=True)
    return Run(graph, spec, weights)


def _say_merges(layers: tuple[LayerSpec, ...]) -> str:
    said = _say_merge(layers[0])
    for layer in layers[1:]:
        said = Message("{first}, then {second}", first=said, second=_say_merge(layer))
    return said


def _say_merge(layer: LayerSpec) -> str:
    if layer.heads == 1:
        return Message("one head")
    if layer.merge == "concat":
        return Message("{heads} heads concatenated", heads=layer.heads)
    return Message("{heads} heads averaged", heads=layer.heads)


def _plain_assumptions(model: Rebuilt, assume: Assumptions) -> dict[str, Note]:
    """A note on each assumption that is not inferred, where it matters to this model."""
    dialects = dict.fromkeys(layer.dialect for layer in model.layers)
    merges = _say_merges(model.spec.layers)
    norms = {layer.norm for layer in model.spec.layers}
    notes = {
        "dialect": Note("dialect", dialects=listed(map(Message, dialects)), merges=merges),
        "slope": Note("slope", slope=f"{assume.slope:g}"),
        "self_loops": Note("looped" if assume.self_loops else "not_looped"),
    }
    if model.may_add_input:
        adds_input = assume.identity_residual
        notes["identity_residual"] = Note("adds_input" if adds_input else "drops_input")
    if 0 < len(model.norm_after) < model.hidden_layers:
        notes["norm_after"] = Note("norm_after", layers=list(model.norm_after))
    if norms & {"layer", "graph"}:
        notes["layer_norm"] = Note(f"norm_over_{assume.layer_norm}")
    if "batch" in norms:
        notes["batch_norm"] = Note("batch_norm")
    if "pyGAT" in dialects and not model.spec.readout:
        notes["output_elu"] = Note("output_elu" if assume.output_elu else "plain_output")
    if model.hidden_layers:
        notes["wiring"] = Note("unseen")
    if "pytorch-GAT" in dialects:
        notes["layer_type"] = Note("layer_type", kind=assume.layer_type)
    if any(layer.negates for layer in model.layers):
        notes["negated_scores"] = Note("negated" if assume.negated_scores else "not_negated")
    return notes
