"""The models behind lessons 4 to 9, and what is measured on them for every stop of the controls.

`scripts/compute_lessons.py` trains them, and writes what the lessons need into `computed/`.
"""

from typing import Any

import numpy as np

from gatviz.analysis import measures
from gatviz.analysis.attribution import attribute
from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TEST
from gatviz.core.recipe import PRESETS
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import Setup
from gatviz.model.training.run import Run

Figures = dict[str, Any]

SEEDS = (0, 1, 2)
MERGES = ("concat", "mean")
CROSSINGS = (0, 0.1, 0.3, 0.5, 0.65)
NOISES = (0.1, 0.5, 1, 2)
KEYS = (6, 7, 8)
DEPTHS = (1, 2, 3)
# Aspirin, and what is left without each group. Its acid group's atoms come last.
ASPIRIN = {"nothing": "CC(=O)Oc1ccccc1C(=O)O", "ester": "c1ccccc1C(=O)O", "acid": "CC(=O)Oc1ccccc1"}
ACID_ATOMS = slice(-3, None)
STORED_DIGITS = 4
EDGE_DIGITS = 2  # as lesson 8 shows them, so that it never counts a difference that is not seen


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


def lookup(kind: str, keys: int) -> Setup:
    return _setup("dictionary-lookup", {"keys": keys}, attention=kind)


def karate(layers: int) -> Setup:
    return _setup("karate", layers=layers)


def acids() -> Setup:
    return _setup("molecules")


def graph_of(setup: Setup) -> Graph:
    return CATALOGUE[setup.graph].load(**dict(setup.dials))


def trained(setup: Setup) -> Run:
    from gatviz.model.training.loop import fit

    return fit(graph_of(setup), setup.recipe)


def rounded(values: Array | list[Any], digits: int = STORED_DIGITS) -> list[Any]:
    return list(np.round(np.asarray(values, float), digits).tolist())


def unevenness(run: Run, epoch: int | None = None) -> float:
    """Averaged over the first layer's heads."""
    layer = run.attention(epoch).layers[0]
    return float(measures.unevenness(layer).mean())


def communities_figures(crossing: float, noise: float) -> Figures:
    """Each seed's accuracy, and whom the first seed's heads listen to."""
    runs = {
        kind: [trained(communities(kind, crossing, noise, seed)) for seed in SEEDS]
        for kind in ("gat", "uniform")
    }
    first = runs["gat"][0]
    graph = first.graph
    layer = first.attention().layers[0]
    # [each head and then uniform, receiver's community, sender's community]
    shares = [
        measures.class_to_class(graph.labels, graph.num_classes, layer, alpha)
        for alpha in (*layer.alpha.T, layer.uniform)
    ]
    accuracies = {kind: rounded([run.test_accuracy for run in runs[kind]]) for kind in runs}
    return {"crossing": crossing, "noise": noise, "shares": rounded(shares), **accuracies}


def cora_figures() -> Figures:
    gat = trained(cora("gat"))
    uniform = trained(cora("uniform"))
    return {
        "gat": gat.test_accuracy,
        "uniform": uniform.test_accuracy,
        "epochs": gat.epochs,
        "unevenness": unevenness(gat),
    }


def lookup_figures(kind: str, keys: int) -> Figures:
    """α within one test book, as [query, entry], with the self-loop as one more column."""
    run = trained(lookup(kind, keys))
    graph = run.graph
    layer = run.attention().layers[0]
    queries = graph.examples_in(TEST)[: graph.num_classes]
    entries = graph.senders[graph.receivers == queries[0]]
    alpha = layer.matrix(layer.head(0))
    on_entries = alpha[queries][:, entries].toarray()
    on_itself = alpha.diagonal()[queries]

    def names(nodes: Array) -> list[str]:
        return [graph.names[node].partition(" (")[0] for node in nodes]

    return {
        "queries": names(queries),
        "entries": names(entries),
        "alpha": rounded(np.column_stack([on_entries, on_itself])),
        "accuracy": run.test_accuracy,
    }


def explanation_figures(run: Run) -> list[list[list[float]]]:
    """For each node, the edges that reach it, as (sender, receiver, attribution, effect)."""
    effects = _lead_lost_if_cut(run)
    by_node = []
    for node in range(run.graph.num_nodes):
        field = attribute(run.attention(), node)
        edges = zip(field.senders.tolist(), field.receivers.tolist(), field.values, strict=True)
        rows = [
            [sender, receiver, *rounded([flow, effects[sender, receiver][node]], EDGE_DIGITS)]
            for sender, receiver, flow in edges
            if sender != receiver
        ]
        by_node.append(rows)
    return by_node


def _lead_lost_if_cut(run: Run) -> dict[tuple[int, int], Array]:
    """By edge, what each node's predicted class loses of its lead over the other class.

    The lead is in class scores, since a sure model's probabilities hardly move.
    """
    from gatviz.model.probing.interventions import Intervention

    def second_less_first(intervention: Intervention) -> Array:
        logits = run.evaluate(edit=intervention).logits.numpy()
        return np.asarray(logits[:, 1] - logits[:, 0])

    before = second_less_first(Intervention())
    lost = {}
    for edge in zip(run.graph.senders.tolist(), run.graph.receivers.tolist(), strict=True):
        after = second_less_first(Intervention(cut=frozenset({edge})))
        lost[edge] = np.sign(before) * (before - after)
    return lost
