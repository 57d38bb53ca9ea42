"""The same networks in PyTorch Geometric, trained as its own examples do."""

import warnings
from collections.abc import Callable

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GATConv, GATv2Conv
from torch_geometric.utils import scatter, softmax

from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN, VALIDATION
from gatviz.core.recipe import Recipe
from gatviz.core.spec import ModelSpec
from gatviz.model.layers.receptive_field import normalized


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
    train, validation = (torch.tensor(graph.examples_in(split)) for split in (TRAIN, VALIDATION))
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


class PyGSetNetwork(torch.nn.Module):
    """gatviz's model for a set of graphs. It loads the exported `.pt`."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        self.spec, self.convs, self.norms = spec, torch.nn.ModuleList(), torch.nn.ModuleList()
        inputs = spec.features + spec.edge_means
        for layer in spec.layers:
            kind = GATv2Conv if layer.attention == "gatv2" else GATConv
            options = {"edge_dim": layer.edge_inputs or None, "residual": layer.residual}
            self.convs.append(kind(inputs, layer.width, layer.heads, **options))
            self.norms.append(torch.nn.LayerNorm(inputs := layer.outputs))
        self.pool = torch.nn.Linear(inputs, spec.pool_heads, bias=False)
        self.hidden, self.lin = (
            torch.nn.Linear(inputs + 1, inputs),
            torch.nn.Linear(inputs, spec.classes),
        )

    def forward(self, x: Tensor, edges: Tensor, edge_attr: Tensor, batch: Tensor) -> Tensor:
        for layer, conv, norm in zip(self.spec.layers, self.convs, self.norms, strict=True):
            x = functional.dropout(x, layer.input_dropout, self.training)
            x = functional.elu(norm(conv(x, edges, edge_attr if layer.edge_inputs else None)))
        alpha = softmax(self.pool(x), batch)
        sums = scatter((alpha[:, :, None] * x.view(*alpha.shape, -1)).flatten(1), batch)
        return self.lin(self.hidden(torch.cat([sums, batch.bincount()[:, None].log()], 1)).relu())


def pyg_set_epoch(graph: Graph, recipe: Recipe) -> Callable[[], None]:
    """A function that takes one pass through a DataLoader, and one over the validation graphs."""

    def data(at: int) -> Data:
        one = graph.subset(np.array([at]))
        parts = one.features, np.stack([one.senders, one.receivers]), one.edge_features, one.labels
        return Data(*map(torch.tensor, parts))

    train, validation = (
        [data(at) for at in graph.examples_in(part)] for part in (TRAIN, VALIDATION)
    )
    loader, held = (
        DataLoader(train, recipe.batch_size, shuffle=True),
        Batch.from_data_list(validation),
    )
    model = PyGSetNetwork(recipe.spec(graph))
    optimiser = torch.optim.Adam(model.parameters(), recipe.learning_rate)

    def loss(batch: Batch) -> Tensor:
        return functional.cross_entropy(
            model(batch.x, batch.edge_index, batch.edge_attr, batch.batch), batch.y
        )

    def epoch() -> None:
        model.train()
        for batch in loader:
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            loss(held)

    return epoch
