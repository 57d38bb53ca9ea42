"""Models that gatviz knows nothing about, and a way to compare coefficients edge for edge."""

import numpy as np
import torch
from torch import nn
from torch_geometric.data import HeteroData

from tests.support import AWKWARD_EDGES

EDGES = torch.tensor(AWKWARD_EDGES).T
X = torch.randn(7, 8, generator=torch.Generator().manual_seed(0))
PATH = torch.tensor([[0, 1, 1, 2, 2, 3], [1, 0, 2, 1, 3, 2]])
RATES, LIKED_BY = ("user", "rates", "item"), ("item", "liked_by", "user")
FOLLOWS = ("user", "follows", "user")


class Net(nn.Module):
    """Modules by name, run by `function(net, *args)`."""

    def __init__(self, function, **modules):
        super().__init__()
        self.function = function
        for name, module in modules.items():
            self.add_module(name, module)
        self.eval()

    def forward(self, *args):
        return self.function(self, *args)


def shop():
    """As many users as items, so that sizes cannot tell them apart."""
    data = HeteroData()
    data["user"].x, data["item"].x = X[:3].clone(), X[3:6].clone()
    data[RATES].edge_index = torch.tensor([[0, 1, 2, 0], [0, 0, 0, 2]])
    data[LIKED_BY].edge_index = torch.tensor([[0, 1, 2], [1, 1, 2]])
    data[FOLLOWS].edge_index = torch.tensor([[0, 2, 1], [1, 1, 0]])
    return data


def assert_same(attention, index, senders, receivers, alpha, types=("", "")):
    layer, ids = attention.layer(index), np.array(attention.graph.ids)
    ours = sorted(zip(ids[layer.senders], ids[layer.receivers], layer.alpha.tolist(), strict=True))
    ends = [
        [f"{kind}:{at}" if kind else str(at) for at in end.tolist()]
        for kind, end in zip(types, (senders, receivers), strict=True)
    ]
    theirs = sorted(zip(*ends, alpha.reshape(len(senders), -1).tolist(), strict=True))
    assert [row[:2] for row in ours] == [row[:2] for row in theirs]
    np.testing.assert_allclose([row[2] for row in ours], [row[2] for row in theirs], atol=1e-6)


def softmax_by(scores, groups):
    """One group at a time, with no scatter."""
    alpha = torch.empty_like(scores)
    for group in groups.unique():
        alpha[groups == group] = scores[groups == group].softmax(0)
    return alpha
