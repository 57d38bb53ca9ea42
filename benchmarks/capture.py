"""What watching a model costs, against running it unwatched."""

from collections.abc import Iterator

import torch
from torch_geometric.nn import GAT

import gatviz
from benchmarks.measure import Row, duration, in_turns

NODES, EDGES = 100_000, 1_000_000


def capture() -> Iterator[Row]:
    torch.manual_seed(0)
    x, edges = torch.randn(NODES, 64), torch.randint(NODES, (2, EDGES))
    model = GAT(64, 64, num_layers=2, heads=8).eval()
    with torch.no_grad():
        times = in_turns(
            {"plain": lambda: model(x, edges), "ours": lambda: gatviz.capture(model, x, edges)}, 5
        )
    ours, plain = times["ours"], times["plain"]
    result = f"{duration(ours)} against {duration(plain)}, {ours / plain:.1f}×"
    yield Row(f"capture against a forward pass, {EDGES:,} edges", result, "≤ 2×", ours <= 2 * plain)
