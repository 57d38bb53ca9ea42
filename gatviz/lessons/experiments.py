"""The models that lessons 4 to 8 train, and the figures that their prose quotes."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from gatviz.analysis import measures
from gatviz.analysis.attribution import attribute
from gatviz.analysis.verdicts import Favourite, favoured_right_edges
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
CROSSINGS = (0, 0.1, 0.3, 0.5, 0.65)
NOISES = (0.1, 0.5, 1, 2)
OPENING = 0.65, 0.1  # lesson 6's crossing and noise
KEYS = (6, 7, 8)
DEPTHS = (1, 2, 3)
TOP_EDGES = 8
# Aspirin, and what is left without each group. Its acid group's atoms come last.
ASPIRIN = {"nothing": "CC(=O)Oc1ccccc1C(=O)O", "ester": "c1ccccc1C(=O)O", "acid": "CC(=O)Oc1ccccc1"}
ACID_ATOMS = slice(-3, None)


class FavouriteClasses(NamedTuple):
    """The class that each head of the first layer gives most α."""

    classes: Array  # [head]
    shares: Array  # [head]
    by_receiver: Array  # [head, receiver's class]: the same share among such receivers


class LookupTable(NamedTuple):
    alpha: Array  # [query, entry], with the self-loop as one more column
    queries: list[str]
    entries: list[str]


def _setup(graph: str, dials: dict[str, float] | None = None, **settings: float | str) -> Setup:
    """A catalogue graph with its own recipe, but for these settings."""
    recipe = CATALOGUE[graph].recipe.changed(**settings)
    return Setup(graph, recipe, tuple((dials or {}).items()))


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
    return float(measures.unevenness(layer).mean())


def roles(run: Run) -> list[Favourite | None]:
    return favoured_right_edges(run.graph, run.attention().layers[0])


@cached_per_object(limit=2)
def accuracy_without(run: Run, head: int) -> float:
    silencing = Intervention(silenced=frozenset({(0, head)}))
    return run.test_score + score_change(run, silencing)


def favourites(run: Run) -> FavouriteClasses:
    graph = run.graph
    layer = run.attention().layers[0]
    sender_classes = graph.labels[layer.senders]
    totals = np.array([np.bincount(sender_classes, alpha) for alpha in layer.alpha.T])
    shares = totals / graph.num_nodes  # [head, sender's class]
    classes = shares.argmax(axis=1)
    by_receiver = []
    for head, favourite in enumerate(classes):
        between = measures.class_to_class(graph.labels, graph.num_classes, layer, layer.head(head))
        by_receiver.append(between[:, favourite])
    return FavouriteClasses(classes, shares.max(axis=1), np.array(by_receiver))


@cached_per_object(limit=len(ASPIRIN))
def aspirin(run: Run, removed: str) -> Attention:
    # A prediction refers to its run, and a cached result must not: so a copy makes it.
    return replace(run).predict(ASPIRIN[removed])


def lookup_table(run: Run) -> LookupTable:
    """The attention within one test book."""
    graph = run.graph
    layer = run.attention().layers[0]
    queries = graph.examples_in(TEST)[: graph.num_classes]
    entries = graph.senders[graph.receivers == queries[0]]
    alpha = layer.matrix(layer.head(0))
    on_entries = alpha[queries][:, entries].toarray()
    on_itself = alpha.diagonal()[queries]

    def names(nodes: Array) -> list[str]:
        return [graph.names[node].partition(" (")[0] for node in nodes]

    return LookupTable(np.column_stack([on_entries, on_itself]), names(queries), names(entries))


def nodes_within(run: Run, node: int, hops: int) -> int:
    layer = run.attention().layers[0]
    distances = csgraph.shortest_path(layer.matrix(layer.uniform), unweighted=True, indices=node)
    return int((distances <= hops).sum())


@cached_per_object()
def top_edge_disagreements(run: Run) -> int:
    """For how many nodes the edge with most attribution is not the one that is missed most."""
    total = 0
    for node in range(run.graph.num_nodes):
        edges = attribute(run.attention(), node).top(TOP_EDGES)
        effects = removal_effects(run, node, edges.senders, edges.receivers)
        if np.abs(effects).argmax() != 0:
            total += 1
    return total
