"""The downloadable datasets, from files whose checksums have already matched."""

import io
import pickle
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION
from gatviz.core.splits import stratified_split

CLASS_NAMES = {
    "cora": (
        "Theory", "Reinforcement Learning", "Genetic Algorithms", "Neural Networks",
        "Probabilistic Methods", "Case Based", "Rule Learning",
    ),
    "citeseer": ("AI", "ML", "IR", "DB", "Agents", "HCI"),
    "minesweeper": ("safe", "mine"),
    "tolokers": ("active", "banned"),
    "wisconsin": tuple(f"category {number}" for number in range(5)),
    "football": (
        "Atlantic Coast", "Big East", "Big Ten", "Big Twelve", "Conference USA", "Independents",
        "Mid-American", "Mountain West", "Pacific Ten", "Southeastern", "Sun Belt",
        "Western Athletic",
    ),
}  # fmt: skip
# Planetoid's split: the first nodes train, and the next ones validate.
TRAINING_PER_CLASS = 20
VALIDATION_NODES = 500
MINEFIELD_WIDTH = 100


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """SciPy 2 has no `scipy.sparse.csr`."""
        return super().find_class(module.removesuffix(".csr"), name)


def planetoid(name: str, files: dict[str, bytes]) -> Graph:
    with warnings.catch_warnings(action="ignore"):  # the pickles name NumPy modules that moved
        known_x, known_y, test_x, test_y, neighbours = (
            _Unpickler(io.BytesIO(files[f"ind.{name}.{part}"]), encoding="latin1").load()
            for part in ("allx", "ally", "tx", "ty", "graph")
        )
    test = np.array(files[f"ind.{name}.test.index"].split(), dtype=int)
    size = test.max() + 1
    classes = CLASS_NAMES[name]
    # Test rows are stored out of order, and Citeseer has nodes with no row at all.
    node_of_row = np.concatenate([np.arange(known_x.shape[0]), test])
    stacked = sparse.vstack([known_x, test_x]).tocoo()
    entries = stacked.data, (node_of_row[stacked.row], stacked.col)
    labels = np.full(size, UNLABELLED)
    labels[node_of_row] = np.vstack([known_y, test_y]).argmax(axis=1)
    training = TRAINING_PER_CLASS * len(classes)
    split = np.full(size, UNUSED)
    split[:training] = TRAIN
    split[training : training + VALIDATION_NODES] = VALIDATION
    split[test] = TEST
    return build_graph(
        name,
        _numbers(size),
        [(sender, node) for node, senders in neighbours.items() for sender in set(senders)],
        features=sparse.csr_array(entries, shape=(size, stacked.shape[1])),
        labels=labels,
        class_names=classes,
        split=split,
        split_kind="published",
    )


def heterophilous(name: str, files: dict[str, bytes]) -> Graph:
    """The first of the ten published splits is used."""
    data = np.load(io.BytesIO(files[f"{name}.npz"]))
    masks = [data[f"{part}_masks"][0] for part in ("train", "val", "test")]
    size = len(masks[0])
    positions = None
    if name == "minesweeper":
        positions = np.column_stack(divmod(np.arange(size), MINEFIELD_WIDTH)).astype(float)
    return build_graph(
        name,
        _numbers(size),
        data["edges"],
        features=data["node_features"],
        labels=data["node_labels"],
        class_names=CLASS_NAMES[name],
        split=np.select(masks, [TRAIN, VALIDATION, TEST], UNUSED),
        split_kind="published",
        positions=positions,
    )


def football(name: str, files: dict[str, bytes]) -> Graph:
    import networkx as nx

    season = nx.parse_gml(files["football.gml"].decode())
    conferences = np.array([conference for _, conference in season.nodes(data="value")])
    return build_graph(
        name,
        list(season),
        list(nx.convert_node_labels_to_integers(season).edges()),
        features=sparse.eye_array(len(season)),
        labels=conferences,
        split=stratified_split(conferences),
        split_kind="random",
        class_names=CLASS_NAMES[name],
    )


def _numbers(size: int) -> Sequence[str]:
    return [str(number) for number in range(size)]
