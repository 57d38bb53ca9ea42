"""Every setting of a training run, and the presets."""

from dataclasses import dataclass, fields, replace
from typing import Any

from gatviz.core.errors import require_choice, require_range
from gatviz.core.graph import Graph
from gatviz.core.spec import (
    ATTENTION_KINDS,
    FIXED_KINDS,
    MERGES,
    NORMALIZATIONS,
    LayerSpec,
    ModelSpec,
)
from gatviz.core.task import task_of

RANGES: dict[str, tuple[float, float]] = {
    "layers": (1, 4),
    "heads": (1, 64),
    "width": (1, 512),
    "output_heads": (1, 64),
    "dropout": (0.0, 0.95),
    "attention_dropout": (0.0, 0.95),
    "message_dropout": (0.0, 0.95),
    "learning_rate": (0.0, 1e30),
    "weight_decay": (0.0, 1.0),
    "epochs": (0, 100_000),
    "patience": (0, 100_000),
    "seed": (0, 2**32 - 1),
    "batch_size": (1, 100_000),
}
CHOICES = {
    "attention": tuple(ATTENTION_KINDS),
    "merge": MERGES,
    "normalize": NORMALIZATIONS,
    "init": ("glorot", "tutorial", "quiet"),
    "monitor": ("loss", "both"),
    "bias": (True, False),
    "residual": (True, False),
    "readout": (True, False),
    "edge_features": (True, False),
    "norm": ("none", "layer"),
    "schedule": ("constant", "one-cycle"),
}


@dataclass(frozen=True)
class Recipe:
    """docs/model.md describes each setting."""

    attention: str = "gat"
    layers: int = 2
    heads: int = 4
    width: int = 8
    output_heads: int = 1
    merge: str = "concat"
    bias: bool = True
    residual: bool = False
    readout: bool = False
    normalize: str = "none"
    init: str = "glorot"
    dropout: float = 0.0
    attention_dropout: float = 0.0
    message_dropout: float = 0.0
    learning_rate: float = 0.01
    weight_decay: float = 0.0005
    epochs: int = 300
    patience: int = 100  # 0 never stops early
    monitor: str = "loss"
    seed: int = 0
    edge_features: bool = True
    norm: str = "none"
    schedule: str = "constant"
    batch_size: int = 64  # graphs, in a set

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            require_range(name, getattr(self, name), low, high)
        for name, choices in CHOICES.items():
            require_choice(name, getattr(self, name), choices)

    def changed(self, **settings: Any) -> "Recipe":
        """A copy with these settings; None leaves a setting as it is."""
        for name in settings:
            require_choice("setting", name, [field.name for field in fields(self)])
        return replace(self, **{key: value for key, value in settings.items() if value is not None})

    def spec(self, graph: Graph) -> ModelSpec:
        edge_features = graph.num_edge_features if self.edge_features else 0
        # Fixed weights have no score for edge features to enter, so the nodes get their means.
        is_fixed = self.attention in FIXED_KINDS
        hidden = LayerSpec(
            self.attention,
            self.heads,
            self.width,
            self.merge,
            bias=self.bias,
            residual=self.residual,
            input_dropout=self.dropout,
            attention_dropout=self.attention_dropout,
            message_dropout=self.message_dropout,
            norm=self.norm,
            edge_inputs=0 if is_fixed else edge_features,
        )
        task = task_of(graph)
        has_readout = self.readout or graph.predicts_graphs
        layers = [hidden] * self.layers
        if not has_readout:
            heads = self.heads if self.layers == 1 else self.output_heads
            layers[-1] = replace(
                hidden, heads=heads, width=task.width, merge="mean", activation="none", norm="none"
            )
        pooling = "uniform" if is_fixed else "attention"
        target_mean, target_scale = task.scaling()
        return ModelSpec(
            graph.num_features,
            task.width,
            tuple(layers),
            readout=has_readout,
            normalize=self.normalize,
            pooling=pooling if graph.predicts_graphs else "none",
            target_mean=target_mean,
            target_scale=target_scale,
            edge_means=edge_features if is_fixed else 0,
        )


_CITATION = Recipe(
    heads=8, normalize="row", dropout=0.6, attention_dropout=0.6, learning_rate=0.005, epochs=2000
)
PRESETS = {
    "general": Recipe(dropout=0.1),
    "tutorial": replace(_CITATION, bias=False, init="tutorial"),
    "paper": replace(_CITATION, message_dropout=0.6, monitor="both"),
    "inductive": Recipe(
        attention="gatv2", residual=True, readout=True, learning_rate=0.02, epochs=150, patience=0
    ),
    "graphs": Recipe(
        attention="gatv2",
        layers=3,
        width=16,
        residual=True,
        readout=True,
        norm="layer",
        learning_rate=0.003,
        weight_decay=0.0,
        epochs=80,
        dropout=0.1,
        patience=0,
        schedule="one-cycle",
    ),
}
