"""Runs to and from their file. docs/api.md describes the format."""

from dataclasses import asdict
from os import PathLike
from pathlib import Path

import numpy as np

from gatviz import storage
from gatviz.attention import Attention
from gatviz.errors import GatvizError, blaming
from gatviz.model.recipe import Recipe
from gatviz.model.spec import LayerSpec, ModelSpec
from gatviz.storage import Archive, expect
from gatviz.training.memory import check_memory
from gatviz.training.run import HISTORY_COLUMNS, Run

Saved = Run | Attention


def load_run(path: str | PathLike[str]) -> Run:
    """Open a file written by `Run.save`."""
    saved = load_saved(path)
    if not isinstance(saved, Run):
        raise GatvizError(f"{path} holds attention but no weights; use gatviz.load_attention.")
    return saved


def load_attention(path: str | PathLike[str]) -> Attention:
    """Open a file written by `Attention.save`, or the attention of one written by `Run.save`."""
    return attention_of(load_saved(path))


def attention_of(saved: Saved) -> Attention:
    if not isinstance(saved, Run | Attention):
        raise GatvizError(f"Expected an Attention or a Run, not {type(saved).__name__}.")
    return saved.attention() if isinstance(saved, Run) else saved


def load_saved(path: str | PathLike[str]) -> Saved:
    return saved_from_bytes(storage.read_file(path), Path(path).name)


def saved_from_bytes(data: bytes, name: str) -> Saved:
    archive = storage.unpack(data, name)
    if archive.manifest["kind"] == "attention":
        return storage.attention_from(archive)
    with blaming(f"{name} is damaged"):
        return _run_from(archive)


def saved_to_bytes(saved: Saved) -> bytes:
    return run_to_bytes(saved) if isinstance(saved, Run) else storage.attention_to_bytes(saved)


def run_to_bytes(run: Run) -> bytes:
    manifest = {
        "kind": "run",
        "spec": asdict(run.spec),
        "recipe": run.recipe and asdict(run.recipe),
        "snapshots": list(run.snapshots),
        "best_epoch": run.best_epoch,
        "seconds": run.seconds,
        "assumptions": run.assumptions,
    }
    arrays = {"history": run.history} | {f"weights/{k}": w for k, w in run.weights.items()}
    for epoch, weights in run.snapshots.items():
        arrays |= {f"snapshots/{epoch}/{name}": array for name, array in weights.items()}
    return storage.pack(run.graph, manifest, arrays)


def _run_from(archive: Archive) -> Run:
    manifest = archive.manifest
    layers = tuple(LayerSpec(**layer) for layer in manifest["spec"]["layers"])
    run = Run(
        graph=storage.graph_from(archive),
        spec=ModelSpec(**{**manifest["spec"], "layers": layers}),
        weights=archive.under("weights/"),
        recipe=Recipe(**manifest["recipe"]) if manifest["recipe"] else None,
        history=archive.arrays["history"],
        snapshots={int(e): archive.under(f"snapshots/{e}/") for e in manifest["snapshots"]},
        best_epoch=int(manifest["best_epoch"]),
        seconds=float(manifest["seconds"]),
        assumptions=tuple(map(str, manifest["assumptions"])),
    )
    spec, graph = run.spec, run.graph
    expect((spec.features, spec.classes) == (graph.num_features, graph.num_classes), "the model")
    expect(layers and (spec.readout or layers[-1].outputs == spec.classes), "the output layer")
    expect(run.history.shape == (run.epochs, len(HISTORY_COLUMNS)), "the history")
    expect(all(0 <= epoch <= run.epochs for epoch in [*run.snapshots, run.best_epoch]), "an epoch")
    for weights in (run.weights, *run.snapshots.values()):
        expect({name: w.shape for name, w in weights.items()} == spec.shapes(), "a weight's shape")
        usable = all(w.dtype == np.float32 and np.isfinite(w).all() for w in weights.values())
        expect(usable, "a weight")
    check_memory(graph, spec, training=False)
    return run
