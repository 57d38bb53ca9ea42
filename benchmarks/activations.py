"""How often an import tells the activation of a model that PyG has trained."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional
from torch_geometric.nn import GATConv, GATv2Conv

import gatviz
from benchmarks.measure import Row
from gatviz.core.errors import AssumptionNeededError
from gatviz.core.graph_parts import TRAIN
from gatviz.core.splits import stratified_split
from gatviz.interop.checkpoints.importing import import_bytes
from gatviz.interop.checkpoints.rebuild import Assumptions

MODELS = 40  # for each activation
FIRST_SEED = 1000  # the margins were chosen on other models


def _trained(graph: gatviz.Graph, activation: str, rng: np.random.Generator) -> bytes:
    x = torch.tensor(graph.features)
    edges = torch.tensor(np.stack([graph.senders, graph.receivers]))
    nodes = graph.examples_in(TRAIN)
    dropout = rng.choice([0, 0, 0.3, 0.6])
    layer = GATv2Conv if rng.random() < 0.2 else GATConv
    torch.manual_seed(rng.integers(2**31))
    first = layer(graph.num_features, 8, heads=4, dropout=dropout)
    second = layer(32, graph.num_classes, dropout=dropout)
    model = torch.nn.ModuleDict({"conv1": first, "conv2": second})
    rate = rng.choice([0.005, 0.02])
    optimiser = torch.optim.Adam(model.parameters(), rate, weight_decay=rng.choice([0, 5e-4]))
    for _ in range(rng.choice([30, 100, 200])):
        hidden = getattr(functional, activation)(first(x, edges))
        logits = second(functional.dropout(hidden, dropout), edges)
        optimiser.zero_grad()
        functional.cross_entropy(logits[nodes], torch.tensor(graph.labels[nodes])).backward()
        optimiser.step()
    torch.save(model.state_dict(), buffer := io.BytesIO())
    return buffer.getvalue()


def _outcome(weights: bytes, graph: gatviz.Graph, activation: str) -> str:
    try:
        assumed = import_bytes(weights, "model.pt", graph, Assumptions()).assumed
    except AssumptionNeededError:
        return "asked"
    return "right" if (assumed.activation, assumed.normalize) == (activation, "none") else "wrong"


def activations() -> Iterator[Row]:
    torch.set_num_threads(1)
    rng = np.random.default_rng(FIRST_SEED)
    for activation in ("relu", "elu", "tanh", "gelu"):
        outcomes = {"its own split": Counter[str](), "a random split": Counter[str]()}
        for seed in range(FIRST_SEED, FIRST_SEED + MODELS):
            graph = gatviz.load_graph(
                "noisy-communities",
                nodes=int(rng.choice([100, 300])),
                classes=int(rng.choice([2, 3, 5])),
                noise=float(rng.choice([0.3, 0.8, 1.5])),
                seed=seed,
            )
            weights = _trained(graph, activation, rng)
            own = replace(graph, split_kind="given")
            other = replace(graph, split=stratified_split(graph.labels, seed + 1))
            for counts, each in zip(outcomes.values(), (own, other), strict=True):
                counts[_outcome(weights, each, activation)] += 1
        for split, counts in outcomes.items():
            result = ", ".join(f"{counts[what]} {what}" for what in ("right", "asked", "wrong"))
            yield Row(f"{MODELS} {activation} models, with {split}", result)
