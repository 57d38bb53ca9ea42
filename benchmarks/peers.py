"""The same networks in PyTorch Geometric, trained as its own examples do."""

import warnings
from collections.abc import Callable

import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import GATConv, GATv2Conv

from gatviz.graph import TRAIN, VALIDATION, Graph
from gatviz.model.receptive_field import normalized
from gatviz.model.recipe import Recipe


class PyGNetwork(torch.nn.Module):
    def __init__(self, graph: Graph, recipe: Recipe) -> None:
        super().__init__()
        self.spec, self.convs = recipe.spec(graph), torch.nn.ModuleList()
        inputs = graph.num_features
        for layer in self.spec.layers:
            kind = GATv2Conv if layer.attention == "gatv2" else GATConv
            self.convs.append(
                kind(
                    inputs,
                    layer.width,
                    layer.heads,
                    concat=layer.merge == "concat",
                    dropout=layer.attention_dropout,
                    bias=layer.bias,
                    residual=layer.residual,
                )
            )
            inputs = layer.outputs
        self.readout = torch.nn.Linear(inputs, graph.num_classes) if self.spec.readout else None

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        for layer, conv in zip(self.spec.layers, self.convs, strict=True):
            x = conv(self._dropout(x, layer.input_dropout), edges)
            x = functional.elu(x) if layer.activation == "elu" else x
        return self.readout(x) if self.readout else x

    def _dropout(self, x: Tensor, rate: float) -> Tensor:
        if not x.is_sparse_csr:
            return functional.dropout(x, rate, self.training)
        values = functional.dropout(x.values(), rate, self.training)
        return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)


def pyg_epoch(graph: Graph, recipe: Recipe, csr: bool = False) -> Callable[[], float]:
    """A function that takes one training step and makes one validation pass."""
    warnings.filterwarnings("ignore", "Sparse")
    features = normalized(graph.features, recipe.normalize)
    x = torch.tensor(features.toarray() if sparse.issparse(features) else features).float()
    x = x.to_sparse_csr() if csr else x
    edges = torch.stack([torch.tensor(graph.senders), torch.tensor(graph.receivers)])
    labels = torch.tensor(graph.labels)
    train, validation = (torch.tensor(graph.nodes_in(split)) for split in (TRAIN, VALIDATION))
    model = PyGNetwork(graph, recipe)
    optimiser = torch.optim.Adam(
        model.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay
    )

    def epoch() -> float:
        model.train()
        optimiser.zero_grad()
        functional.cross_entropy(model(x, edges)[train], labels[train]).backward()
        optimiser.step()
        model.eval()
        with torch.no_grad():
            return functional.cross_entropy(model(x, edges)[validation], labels[validation]).item()

    return epoch
