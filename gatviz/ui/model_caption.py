"""One sentence on what a model's heads do."""

from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import selection


def about_heads(model: Model) -> str:
    """GCN's weights are uneven, but to say what its heads favour would suggest a choice."""
    if model.run and all(layer.attention == "gcn" for layer in model.run.spec.layers):
        return tr("GCN's weights are fixed by the nodes' degrees, and are the same in every head.")
    return selection.verdict_of(model.attention)
