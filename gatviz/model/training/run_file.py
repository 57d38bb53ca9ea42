"""A Run from its archive, with every part checked."""

from typing import Any

import numpy as np

from gatviz.core.archive import Archive, expect
from gatviz.core.graph_file import graph_from, note_from
from gatviz.core.recipe import Recipe
from gatviz.core.spec import LayerSpec, ModelSpec
from gatviz.messages.stored import from_json
from gatviz.model.training.memory import check_memory
from gatviz.model.training.run import HISTORY_COLUMNS, Run, TrainedOn

_FORMAT_1_RECIPE: dict[str, Any] = {"edge_features": False}


def run_from(archive: Archive) -> Run:
    manifest = archive.manifest
    layers = tuple(LayerSpec(**layer) for layer in manifest["spec"]["layers"])
    graph = graph_from(archive)
    run = Run(
        graph=graph,
        spec=ModelSpec(**{**manifest["spec"], "layers": layers}),
        weights=archive.under("weights/"),
        recipe=Recipe(**_FORMAT_1_RECIPE | manifest["recipe"]) if manifest["recipe"] else None,
        history=archive.arrays["history"],
        snapshots={int(e): archive.under(f"snapshots/{e}/") for e in manifest["snapshots"]},
        best_epoch=int(manifest["best_epoch"]),
        seconds=float(manifest["seconds"]),
        assumptions=tuple(map(note_from, manifest["assumptions"])),
        name=str(manifest.get("name", "")),
        history_is_accuracy=bool(manifest.get("history_is_accuracy", graph.task == "classes")),
        trained_on=_trained_on_from(manifest.get("trained_on")),
    )
    _check_run(run)
    return run


def _trained_on_from(stored: dict[str, Any] | None) -> TrainedOn | None:
    if stored is None:
        return None
    trained_on = TrainedOn(**from_json(stored))
    expect(isinstance(trained_on.name, str) and isinstance(trained_on.score, str), "the model")
    return trained_on


def _check_run(run: Run) -> None:
    graph = run.graph
    spec = run.spec
    layers = spec.layers
    expect(spec.edge_means in (0, graph.num_edge_features), "the model")
    expect((spec.features, spec.classes) == (graph.num_features, run.task.width), "the model")
    expect(all(layer.edge_inputs in (0, graph.num_edge_features) for layer in layers), "a layer")
    expect(graph.predicts_graphs == (spec.pooling != "none"), "the read-out")
    expect(spec.readout or not graph.predicts_graphs, "the read-out")
    expect(np.isfinite([spec.target_mean, spec.target_scale]).all(), "the target's scale")
    expect(layers and (spec.readout or layers[-1].outputs == spec.classes), "the output layer")
    expect(run.history.shape == (run.epochs, len(HISTORY_COLUMNS)), "the history")
    expect(all(0 <= epoch <= run.epochs for epoch in [*run.snapshots, run.best_epoch]), "an epoch")
    for weights in (run.weights, *run.snapshots.values()):
        expect({name: w.shape for name, w in weights.items()} == spec.shapes(), "a weight's shape")
        usable = all(w.dtype == np.float32 and np.isfinite(w).all() for w in weights.values())
        expect(usable, "a weight")
    check_memory(graph, spec, training=False)
