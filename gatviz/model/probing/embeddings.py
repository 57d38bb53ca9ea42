"""Each layer's node vectors, flattened to two dimensions."""

import numpy as np

from gatviz.core.arrays import Array
from gatviz.model.training.run import Run


def embeddings(run: Run) -> list[tuple[Array, float]]:
    """Per layer, the first two principal components and the share of variance that they keep.

    Of a set there is one plane, of the graphs' vectors after the read-out.
    """
    result = run.evaluate()
    layers = [result.pooled] if result.pooled else result.layers
    return [principal_plane(layer.output.numpy()) for layer in layers]


def principal_plane(vectors: Array) -> tuple[Array, float]:
    centred = np.pad(vectors - vectors.mean(axis=0), ((0, 0), (0, max(0, 2 - vectors.shape[1]))))
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(float))
    kept = variances[-2:].sum() / variances.sum() if variances.sum() > 0 else 1.0
    return centred @ axes[:, [-1, -2]], float(kept)
