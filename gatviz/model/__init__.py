"""All that has weights: the layers, their training, and what can be asked of a trained run."""
