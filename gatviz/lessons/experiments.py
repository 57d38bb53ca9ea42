"""The models that lessons 4 to 8 train, and the figures that their prose quotes."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csgraph

from gatviz.analysis import measures
from gatviz.analysis.attribution import attribute
from gatviz.analysis.verdicts import favoured_right_edges
from gatviz.core.arrays import Array
from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.graph_parts import TEST
from gatviz.core.recipe import PRESETS
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import Setup
from gatviz.model.probing.interventions import Intervention, removal_effects, score_change
from gatviz.model.training.run import Run

SEEDS = (0, 1, 2)
CROSSINGS, NOISES = (0, 0.1, 0.3, 0.5, 0.65), (0.1, 0.5, 1, 2)
OPENING = 0.65, 0.1  # lesson 6's crossing and noise
KEYS, DEPTHS = (6, 7, 8), (1, 2, 3)
TOP_EDGES = 8
# Aspirin, and what is left without each group. Its acid group's atoms come last.
ASPIRIN = {"nothing": "CC(=O)Oc1ccccc1C(=O)O", "ester": "c1ccccc1C(=O)O", "acid": "CC(=O)Oc1ccccc1"}
ACID_ATOMS = slice(-3, None)


def _setup(graph: str, dials: dict[str, float] | None = None, **settings: Any) -> Setup:
    return Setup(graph, CATALOGUE[graph].recipe.changed(**settings), tuple((dials or {}).items()))


def two_clues(seed: int = 0, merge: str = "concat") -> Setup:
    return _setup("two-clues", seed=seed, merge=merge)


def communities(kind: str, crossing: float, noise: float, seed: int) -> Setup:
    dials = {"crossing": crossing, "noise": noise, "seed": seed}
    return _setup(
        "noisy-communities", dials, attention=kind, seed=seed, epochs=80, learning_rate=0.03
    )


def cora(kind: str) -> Setup:
    return Setup("cora", PRESETS["tutorial"].changed(attention=kind, epochs=150, patience=0))


def lookup(kind: str, keys: int, seed: int = 0) -> Setup:
    return _setup("dictionary-lookup", {"keys": keys}, attention=kind, seed=seed)


def karate(layers: int, seed: int = 0) -> Setup:
    return _setup("karate", layers=layers, seed=seed)


def acids(seed: int = 0) -> Setup:
    return _setup("molecules", seed=seed)


def opening_setups() -> list[Setup]:
    """The models that the lessons open on."""
    return [
        two_clues(),
        *(communities(kind, *OPENING, seed) for kind in ("gat", "uniform") for seed in SEEDS),
        *(lookup(kind, KEYS[0]) for kind in ("gat", "gatv2")),
        karate(2),
        acids(),
    ]


def offline_setups() -> list[Setup]:
    """Every model that the lessons' controls can ask for without a dataset."""
    return [
        *(two_clues(seed) for seed in SEEDS),
        two_clues(merge="mean"),
        *(karate(layers) for layers in DEPTHS),
        *(lookup(kind, keys) for keys in KEYS for kind in ("gat", "gatv2")),
        *(communities(*each) for each in product(("gat", "uniform"), CROSSINGS, NOISES, SEEDS)),
    ]


def unevenness(run: Run, epoch: int | None = None) -> float:
    """Averaged over the first layer's heads."""
    layer = run.attention(epoch).layers[0]
    return float(measures.average(layer, measures.unevenness_by_node(layer)).mean())


def roles(run: Run) -> list[tuple[str, float, float] | None]:
    return favoured_right_edges(run.graph, run.attention().layers[0])


@cached_per_object(2)
def accuracy_without(run: Run, head: int) -> float:
    return run.test_score + score_change(run, Intervention(silenced=frozenset({(0, head)})))


def favourites(run: Run) -> tuple[Array, Array, Array]:
    """Each head's favourite class, its share of α, and that share by the receiver's class."""
    graph, layer = run.graph, run.attention().layers[0]
    senders = graph.labels[layer.senders]
    shares = np.array([np.bincount(senders, alpha) for alpha in layer.alpha.T]) / graph.num_nodes
    chosen = shares.argmax(axis=1)
    by_receiver = [
        measures.class_to_class(graph.labels, graph.num_classes, layer, alpha)[:, favourite]
        for alpha, favourite in zip(layer.alpha.T, chosen, strict=True)
    ]
    return chosen, shares.max(axis=1), np.array(by_receiver)


@cached_per_object(len(ASPIRIN))
def aspirin(run: Run, removed: str) -> Attention:
    return replace(run).predict(ASPIRIN[removed])


def lookup_table(run: Run) -> tuple[Array, list[str], list[str]]:
    """α of one test book as [query, entry], then the self-loop's; and their names."""
    graph, layer = run.graph, run.attention().layers[0]
    queries = graph.examples_in(TEST)[: graph.num_classes]
    entries = graph.senders[graph.receivers == queries[0]]
    rows, columns = (
        [graph.names[node].split(" (")[0] for node in nodes] for nodes in (queries, entries)
    )
    alpha = layer.matrix(layer.head(0))
    return (
        np.column_stack([alpha[queries][:, entries].toarray(), alpha.diagonal()[queries]]),
        rows,
        columns,
    )


def nodes_within(run: Run, node: int, hops: int) -> int:
    layer = run.attention().layers[0]
    return int(
        (
            csgraph.shortest_path(layer.matrix(layer.uniform), unweighted=True, indices=node)
            <= hops
        ).sum()
    )


@cached_per_object()
def top_edge_disagreements(run: Run) -> int:
    """For how many nodes the edge with most attribution is not the one that is missed most."""
    total = 0
    for node in range(run.graph.num_nodes):
        found = attribute(run.attention(), node)
        effects = removal_effects(run, node, found.senders[:TOP_EDGES], found.receivers[:TOP_EDGES])
        total += int(np.abs(effects).argmax() != 0)
    return total
