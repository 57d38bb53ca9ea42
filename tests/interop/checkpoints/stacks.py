"""PyG models as people write them, in ways that their weights do not record."""

import torch
from torch import nn
from torch.nn import functional
from torch_geometric.nn import GATConv

from gatviz.core.errors import AssumptionNeededError

HEADS = 4
WIDTH = 8
HIDDEN = HEADS * WIDTH
WIRINGS = (
    "plain", "no self-loops", "instance norm",
    "three layers", "three layers, residual",
    "read-out", "read-out of the maximum",
    "batch norm", "batch norm after the activation",
    "layer norm", "layer norm after the activation",
)  # fmt: skip


class Stack(nn.Module):
    normalises_rows = False

    def __init__(self, features, classes, activation, wiring="plain", dropout=0.0):
        super().__init__()
        self.activation = getattr(functional, activation)
        self.wiring = wiring
        self.dropout = nn.Dropout(dropout)
        options = {"dropout": dropout, "add_self_loops": wiring != "no self-loops"}
        self.hidden = nn.ModuleList([GATConv(features, WIDTH, HEADS, **options)])
        if wiring.startswith(("three layers", "read-out")):
            self.hidden.append(GATConv(HIDDEN, WIDTH, HEADS, **options))
        self.norm = nn.Identity()
        if wiring.startswith("batch norm"):
            self.norm = nn.BatchNorm1d(HIDDEN)
        if wiring.startswith("layer norm"):
            self.norm = nn.LayerNorm(HIDDEN)
        if wiring == "instance norm":
            self.norm = nn.BatchNorm1d(HIDDEN, affine=False, track_running_stats=False)
        if wiring.startswith("read-out"):
            self.last = nn.Linear(HIDDEN, classes)
        else:
            self.last = GATConv(HIDDEN, classes, **options)

    def forward(self, x, edges):
        if self.normalises_rows:
            x = functional.normalize(x, p=1)
        outputs = []
        for layer in self.hidden:
            h = layer(x, edges)
            if self.wiring.endswith("residual") and outputs:
                h = h + x
            if self.wiring.endswith("after the activation"):
                h = self.norm(self.activation(h))
            else:
                h = self.activation(self.norm(h))
            x = self.dropout(h)
            outputs.append(x)
        if self.wiring.endswith("maximum"):
            x = torch.stack(outputs).amax(dim=0)
        return self.last(x) if isinstance(self.last, nn.Linear) else self.last(x, edges)

    @property
    def answers(self):
        """What its owner would say to each question."""
        is_other = self.wiring.endswith(("instance norm", "maximum", "after the activation"))
        return {
            "activation": self.activation.__name__,
            "normalize": "row" if self.normalises_rows else "none",
            "self_loops": self.wiring != "no self-loops",
            "identity_residual": self.wiring.endswith("residual"),
            "wiring": "other" if is_other else "plain",
        }

    def fit(self, inputs, labels, nodes, epochs=200, rate=0.01, decay=5e-4):
        optimiser = torch.optim.Adam(self.parameters(), rate, weight_decay=decay)
        for _ in range(epochs):
            optimiser.zero_grad()
            functional.cross_entropy(self(*inputs)[nodes], labels[nodes]).backward()
            optimiser.step()
        return self.eval()


def answering(load, answers):
    """Import as the model's owner would, saying only what is asked. Also returns what was."""
    given = {}
    while True:
        try:
            return load(**given), list(given)
        except AssumptionNeededError as question:
            if question.assumption not in answers:
                raise
            assert question.assumption not in given
            assert f"`{question.assumption}`" in str(question)
            given[question.assumption] = answers[question.assumption]
