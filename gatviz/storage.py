"""The archive behind run and attention files: a zip of one JSON document and NumPy arrays."""

import io
import json
import math
import os
import secrets
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from gatviz.attention import Attention, LayerAttention
from gatviz.errors import GatvizError, blaming
from gatviz.graph import SPLITS, UNLABELLED, Array, Graph
from gatviz.limits import check_limit

FORMAT_VERSION = 1
MANIFEST = "gatviz.json"
_TEXT_LISTS = ("ids", "names", "class_names", "feature_names", "right_edge_names", "notes")
_ARRAYS = ("senders", "receivers", "labels", "split", "positions", "edge_weights", "right_edges")
_CSR_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Archive:
    name: str
    manifest: dict[str, Any]
    arrays: dict[str, Array]

    def under(self, folder: str) -> dict[str, Array]:
        return {
            key.removeprefix(folder): array
            for key, array in self.arrays.items()
            if key.startswith(folder)
        }


def write_atomically(path: str | PathLike[str], data: bytes) -> None:
    """Replace a file in one step, so that a crash leaves the old one whole."""
    target = Path(path)
    partial = target.parent / f".gatviz-{secrets.token_hex(6)}.part"
    with blaming(f"Cannot write {target}"):
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def read_file(path: str | PathLike[str]) -> bytes:
    with blaming(f"Cannot read {path}"):
        check_limit("bytes", Path(path).stat().st_size, Path(path).name)
        return Path(path).read_bytes()


def open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    """Open an archive, unless it would unpack past the limit."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_limit("unpacked bytes", sum(member.file_size for member in archive.infolist()), name)
    return archive


def read_array(archive: zipfile.ZipFile, member: str) -> Array | None:
    """One .npy member, or None if it is a pickle. Its header is checked before allocating."""
    formats = np.lib.format
    with archive.open(member) as file:
        is_old = formats.read_magic(file) == (1, 0)
        read_header = formats.read_array_header_1_0 if is_old else formats.read_array_header_2_0
        shape, _, dtype = read_header(file)
        if dtype.hasobject:
            return None
        if math.prod(shape) * max(dtype.itemsize, 1) > archive.getinfo(member).file_size:
            raise ValueError(f"{member} declares the shape {shape} but holds less")
        file.seek(0)
        return formats.read_array(file, allow_pickle=False)


def pack(graph: Graph, manifest: Mapping[str, Any], arrays: Mapping[str, Array | None]) -> bytes:
    described = {
        "name": graph.name,
        "directed": graph.directed,
        "catalogue_name": graph.catalogue_name,
        "num_features": graph.num_features,
        **{field: getattr(graph, field) for field in _TEXT_LISTS},
    }
    stored = {f"graph/{field}": getattr(graph, field) for field in _ARRAYS}
    if sparse.issparse(graph.features):
        stored |= {f"graph/features_{part}": getattr(graph.features, part) for part in _CSR_PARTS}
    else:
        stored["graph/features"] = graph.features
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        document = {"format_version": FORMAT_VERSION, **manifest, "graph": described}
        archive.writestr(MANIFEST, json.dumps(document, default=lambda number: number.item()))
        for key, array in {**stored, **arrays}.items():
            if array is not None:
                with archive.open(f"{key}.npy", "w") as file:
                    np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def unpack(data: bytes, name: str) -> Archive:
    with blaming(f"{name} is damaged, or is not a gatviz file"), open_zip(data, name) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format_version"] > FORMAT_VERSION:
            raise GatvizError(
                f"{name} was saved by a newer gatviz (format {manifest['format_version']}; this "
                f"one reads up to {FORMAT_VERSION}). Upgrade gatviz to open it."
            )
        expect(manifest["kind"] in ("run", "attention"), "its kind")
        members = [member for member in archive.namelist() if member.endswith(".npy")]
        arrays = {member.removesuffix(".npy"): read_array(archive, member) for member in members}
        numeric = {k: a for k, a in arrays.items() if a is not None and a.dtype.kind in "iuf"}
        expect(len(numeric) == len(arrays), "the type of an array")
        return Archive(name, manifest, numeric)


def expect(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} is not what the format requires")


def graph_from(archive: Archive) -> Graph:
    described, arrays = archive.manifest["graph"], archive.under("graph/")
    size, width = len(described["ids"]), int(described["num_features"])
    check_limit("nodes", size, archive.name)
    check_limit("features", width, archive.name)
    check_limit("classes", len(described["class_names"]), archive.name)
    features: Any = arrays.get("features")
    if features is None:
        parts = tuple(arrays[f"features_{part}"] for part in _CSR_PARTS)
        features = sparse.csr_array(parts, shape=(size, width))
        features.check_format(full_check=True)
    fields: dict[str, Any] = {field: arrays.get(field) for field in _ARRAYS}
    fields |= {field: tuple(map(str, described[field])) for field in _TEXT_LISTS}
    graph = Graph(
        name=str(described["name"]),
        directed=bool(described["directed"]),
        catalogue_name=described["catalogue_name"] and str(described["catalogue_name"]),
        features=features,
        **fields,
    )
    _check_graph(graph)
    return graph


def _check_graph(graph: Graph) -> None:
    size, edges = graph.num_nodes, len(graph.senders)
    expect(len(graph.names) == len(graph.index_of) == size > 0, "the list of nodes")
    expect(len(graph.feature_names) in (0, graph.num_features), "the list of features")
    _check_edges(graph.senders, graph.receivers, size)
    keys = graph.receivers * size + graph.senders
    expect((np.diff(keys) > 0).all() and (graph.senders != graph.receivers).all(), "the edge list")
    expect(graph.features.shape[0] == size and graph.features.dtype == np.float32, "a feature")
    _check_indices(graph.labels, size, UNLABELLED, graph.num_classes, "a label")
    _check_indices(graph.split, size, 0, len(SPLITS), "the split")
    if graph.right_edges is not None:
        _check_indices(graph.right_edges, edges, -1, len(graph.right_edge_names), "a right edge")
    if graph.positions is not None:
        placed = graph.positions.shape == (size, 2) and np.isfinite(graph.positions).all()
        expect(placed, "a position")
    expect(graph.edge_weights is None or graph.edge_weights.shape == (edges,), "an edge weight")


def _check_edges(senders: Array, receivers: Array, size: int) -> None:
    for ends in (senders, receivers):
        _check_indices(ends, len(senders), 0, size, "an edge")
    expect(senders.dtype == receivers.dtype == np.int64, "the type of the edges")
    expect((np.diff(receivers) >= 0).all(), "the order of the edges")


def _check_indices(array: Array, length: int, low: int, end: int, what: str) -> None:
    whole = array.shape == (length,) and array.dtype.kind == "i"
    expect(whole and ((low <= array) & (array < end)).all(), what)


def attention_to_bytes(attention: Attention) -> bytes:
    arrays: dict[str, Any] = {
        f"attention/{index}/{field}": getattr(layer, field)
        for index, layer in enumerate(attention.layers)
        for field in ("senders", "receivers", "alpha", "scores")
    }
    manifest = {"kind": "attention", "layers": [layer.name for layer in attention.layers]}
    return pack(attention.graph, manifest, arrays | {"predictions": attention.predictions})


def attention_from(archive: Archive) -> Attention:
    with blaming(f"{archive.name} is damaged"):
        graph = graph_from(archive)
        layers = tuple(
            LayerAttention(graph.num_nodes, name=str(name), **archive.under(f"attention/{index}/"))
            for index, name in enumerate(archive.manifest["layers"])
        )
        expect(layers, "the list of layers")
        for layer in layers:
            _check_edges(layer.senders, layer.receivers, graph.num_nodes)
            expect(layer.alpha.shape == (len(layer.senders), layer.heads or 1), "the shape of α")
            sums = layer.sum_by_receiver(layer.alpha)[layer.degree > 0]
            expect(np.allclose(sums, 1, atol=0.02) and (layer.alpha >= 0).all(), "the sum of α")
        predictions = archive.arrays.get("predictions")
        if predictions is not None:
            _check_indices(predictions, graph.num_nodes, 0, graph.num_classes, "a prediction")
        return Attention(graph, layers, predictions)
