"""What a checked capture costs, against running the model unwatched."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import nn
from torch_geometric.nn import GAT

import gatviz
from benchmarks.measure import Row, duration, in_turns

NODES, EDGES = 100_000, 1_000_000
DENSE_NODES = 1_000


def capture() -> Iterator[Row]:
    torch.manual_seed(0)
    x, edges = torch.randn(NODES, 64), torch.randint(NODES, (2, EDGES))
    yield _cost(f"A two-layer PyG GAT on {EDGES:,} edges", 3, GAT(64, 64, 2, heads=8), x, edges)
    layer = nn.TransformerEncoderLayer(64, 8, 128, batch_first=True)
    dense = nn.TransformerEncoder(layer, 2)
    yield _cost(f"Two dense layers on {DENSE_NODES:,} nodes", None, dense, x[:DENSE_NODES])


def _cost(what: str, most: float | None, model: nn.Module, *args: Any) -> Row:
    model.eval()
    with torch.no_grad():
        works = {"plain": lambda: model(*args), "ours": lambda: gatviz.capture(model, *args)}
        times = in_turns(works, 5)
    ratio = times["ours"] / times["plain"]
    result = f"{duration(times['ours'])} against {duration(times['plain'])}, {ratio:.1f}×"
    return Row(what, result, f"≤ {most}×", ratio <= most) if most else Row(what, result)
