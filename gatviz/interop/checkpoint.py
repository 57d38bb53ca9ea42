"""Rebuild a run from another library's saved weights."""

from dataclasses import dataclass, fields, replace
from functools import reduce
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gatviz.archive import read_file
from gatviz.errors import GatvizError, blaming, require_choice
from gatviz.graph import TRAIN, VALIDATION, Array, Graph
from gatviz.interop.dialects import DGL_TUTORIAL
from gatviz.interop.rebuild import Assumptions, Rebuilt, rebuild
from gatviz.interop.tensors import Tensors, load_tensors
from gatviz.messages import Message, Note, listed
from gatviz.model.spec import NORMALIZATIONS, LayerSpec
from gatviz.training.memory import check_memory
from gatviz.training.run import Run

# Labels count as evidence only for a model that gets this share of them right.
CONVINCING_ACCURACY = 0.5
MIN_EVIDENCE, MIN_REORDER_GAIN = 10, 0.15
_CAVEATS = {"made_split": "random_test", "both_ways": "maybe_directed"}


@dataclass(frozen=True)
class Imported:
    run: Run
    assumed: Assumptions  # with everything inferred filled in
    editable: tuple[str, ...]  # the assumptions that matter for this checkpoint


@dataclass(frozen=True)
class _Fit:
    """How one normalisation does on the training and validation nodes, in its best class order."""

    normalize: str
    order: tuple[int, ...]
    accuracy: float
    loss: float


def import_checkpoint(
    path: str | PathLike[str], graph: Graph, normalize: str | None = None, **assumptions: Any
) -> Run:
    """A run from weights saved by PyG, DGL, pyGAT or pytorch-GAT. No code in the file is run.

    `normalize` is "row", "none", or None to infer it. `run.assumptions` lists what the weights
    could not tell; docs/your-model.md has the keywords that correct each.
    """
    if not isinstance(graph, Graph):
        raise GatvizError("import_checkpoint needs a Graph: pass the result of gatviz.load_graph.")
    for name in assumptions:
        require_choice("assumption", name, [field.name for field in fields(Assumptions)])
    return import_bytes(
        read_file(path), Path(path).name, graph, Assumptions(normalize, **assumptions)
    ).run


def import_bytes(data: bytes, name: str, graph: Graph, assume: Assumptions) -> Imported:
    tensors = load_tensors(data, name)
    with blaming("Cannot rebuild a model from {name}", name=name):
        if assume.layer_type is None:
            saved_type = tensors.settings.get("layer_type")
            assume = replace(
                assume, layer_type="IMP2" if str(saved_type).endswith("IMP2") else "IMP3"
            )
        if assume.class_order is not None and sorted(assume.class_order) != list(
            range(graph.num_classes)
        ):
            raise GatvizError(
                "Class of each output (`class_order`) must list each of the numbers 0 to"
                " {num_classes} once.",
                num_classes=graph.num_classes - 1,
            )
        model = rebuild(tensors, graph, assume, name)
        check_memory(graph, model.spec, training=False)
        activation, why = _activation(tensors, model, assume)
        filled = replace(assume, activation=activation, norm_after=model.norm_after)
        if assume.slope is None:  # that tutorial leaves torch's default
            filled = replace(filled, slope=0.01 if model.layers[0].dialect == DGL_TUTORIAL else 0.2)
        if assume.layer_norm is None:
            is_pygs = bool(tensors.modules_with("norms.0.weight")) and not _recorded(tensors)
            filled = replace(filled, layer_norm="graph" if is_pygs else "node")
        model = rebuild(tensors, graph, filled, name)
        fits = [
            _fit(model, graph, how, assume)
            for how in ([assume.normalize] if assume.normalize else NORMALIZATIONS[::-1])
        ]
    convincing = [fit for fit in fits if fit.accuracy >= CONVINCING_ACCURACY]
    best = min(convincing, key=lambda fit: fit.loss) if convincing else fits[0]
    assumed = replace(filled, normalize=best.normalize, class_order=best.order)
    notes = _inferences(best, fits, assume)
    notes["activation"] = Note("activation", activation=activation, why=why)
    notes |= _plain_assumptions(model, assumed)
    notes |= {note.id: Note(_CAVEATS[note.id]) for note in graph.notes if note.id in _CAVEATS}
    run = _in_class_order(model, graph, best.normalize, best.order)
    editable = tuple(key for key in notes if hasattr(assumed, key))
    return Imported(replace(run, assumptions=tuple(notes.values())), assumed, editable)


def _recorded(tensors: Tensors) -> Any:
    """The activation that gatviz's own export notes."""
    return getattr(tensors.settings, "_metadata", {}).get("", {}).get("activation")


def _activation(tensors: Tensors, model: Rebuilt, assume: Assumptions) -> tuple[str, str]:
    """And why. The loss cannot decide it: a model trained with ReLU often does better with ELU."""
    if assume.activation:
        return assume.activation, Message("as chosen")
    if recorded := _recorded(tensors):
        return recorded, Message("as the file records")
    if all("convs." in layer.module for layer in model.layers):
        return "relu", Message("assumed, as in PyG's nn.GAT; weights do not record it")
    return "elu", Message("assumed, as in the paper; weights do not record it")


def _fit(model: Rebuilt, graph: Graph, normalize: str, assume: Assumptions) -> _Fit:
    from scipy.optimize import linear_sum_assignment

    order = (
        np.arange(graph.num_classes) if assume.class_order is None else np.array(assume.class_order)
    )
    nodes = np.concatenate([graph.examples_in(TRAIN), graph.examples_in(VALIDATION)])
    if not len(nodes):
        return _Fit(normalize, tuple(order.tolist()), np.nan, np.nan)
    run = Run(graph, replace(model.spec, normalize=normalize), model.weights)
    log_odds = run.evaluate(within=run.field(nodes)).logits.log_softmax(dim=1).numpy()
    labels, outputs = graph.labels[nodes], log_odds.argmax(axis=1)

    def accuracy(candidate: Array) -> float:
        return float((candidate[outputs] == labels).mean())

    if assume.class_order is None and len(nodes) >= MIN_EVIDENCE:
        agreement = np.zeros((graph.num_classes, graph.num_classes))
        np.add.at(agreement, (outputs, labels), 1)
        matched = linear_sum_assignment(agreement, maximize=True)[1]
        if accuracy(matched) >= max(CONVINCING_ACCURACY, accuracy(order) + MIN_REORDER_GAIN):
            order = matched
    loss = -log_odds[np.arange(len(nodes)), np.argsort(order)[labels]].mean()
    return _Fit(normalize, tuple(order.tolist()), accuracy(order), float(loss))


def _in_class_order(model: Rebuilt, graph: Graph, normalize: str, order: tuple[int, ...]) -> Run:
    """A reordering is a read-out of its own, which leaves the imported layers as they are."""
    spec, weights = replace(model.spec, normalize=normalize), dict(model.weights)
    if list(order) != sorted(order):
        columns, identity = np.argsort(order), np.eye(len(order), dtype=np.float32)
        weights["readout.W"] = np.ascontiguousarray(weights.get("readout.W", identity)[:, columns])
        weights["readout.bias"] = weights.get("readout.bias", 0 * identity[0])[columns]
        spec = replace(spec, readout=True)
    return Run(graph, spec, weights)


def _inferences(best: _Fit, fits: list[_Fit], assume: Assumptions) -> dict[str, Note]:
    losses = listed(
        Message("{loss:.2f} with {how}", loss=fit.loss, how=Message(fit.normalize)) for fit in fits
    )
    basis = Message(
        "inferred from the loss on training and validation nodes: {losses}", losses=losses
    )
    if not best.accuracy >= CONVINCING_ACCURACY:
        basis = Message("the labels did not decide it")
    basis = Message("as chosen") if assume.normalize else basis
    notes = {
        "normalize": Note(f"normalize_{best.normalize}", why=basis),
        "class_order": Note("in_order"),
    }
    if list(best.order) != sorted(best.order):
        why = (
            Message("as chosen")
            if assume.class_order
            else Message("inferred from training and validation labels")
        )
        notes["class_order"] = Note("reordered", order=list(best.order), why=why)
    if best.accuracy < CONVINCING_ACCURACY:
        notes["warning"] = Note("poor_fit", share=f"{best.accuracy:.0%}")
    return notes


def _merge(layer: LayerSpec) -> str:
    if layer.heads == 1:
        return Message("one head")
    if layer.merge == "concat":
        return Message("{heads} heads concatenated", heads=layer.heads)
    return Message("{heads} heads averaged", heads=layer.heads)


def _plain_assumptions(model: Rebuilt, assume: Assumptions) -> dict[str, Note]:
    dialects = dict.fromkeys(layer.dialect for layer in model.layers)
    merges = reduce(
        lambda first, second: Message("{first}, then {second}", first=first, second=second),
        map(_merge, model.spec.layers),
    )
    norms = {layer.norm for layer in model.spec.layers}
    notes = {
        "dialect": Note("dialect", dialects=listed(map(Message, dialects)), merges=merges),
        "slope": Note("slope", slope=f"{assume.slope:g}"),
        "self_loops": Note("looped" if assume.self_loops else "not_looped"),
    }
    if any(layer.inputs in (layer.width, layer.heads * layer.width) for layer in model.layers):
        notes["identity_residual"] = Note(
            "adds_input" if assume.identity_residual else "drops_input"
        )
    if 0 < len(model.norm_after) < len(model.layers) - (not model.spec.readout):
        notes["norm_after"] = Note("norm_after", layers=list(model.norm_after))
    if norms & {"layer", "graph"}:
        notes["layer_norm"] = Note(f"norm_over_{assume.layer_norm}")
    if "batch" in norms:
        notes["batch_norm"] = Note("batch_norm")
    if "pyGAT" in dialects and not model.spec.readout:
        notes["output_elu"] = Note("output_elu" if assume.output_elu else "plain_output")
    if all("convs." in layer.module for layer in model.layers):
        notes["unseen"] = Note("unseen")
    if "pytorch-GAT" in dialects:
        notes["layer_type"] = Note("layer_type", kind=assume.layer_type)
    if any(layer.negates for layer in model.layers):
        notes["negated_scores"] = Note("negated" if assume.negated_scores else "not_negated")
    return notes
