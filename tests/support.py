"""Graphs, runs and files that several tests use."""

import io
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import gatviz
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION
from gatviz.core.spec import ModelSpec
from gatviz.model.training.run import Run

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
HOSTILE_NAMES = ["<b>x</b>", "$a$", "![x](y)", "</script>", "=1+1", "<img src=x onerror=alert(1)>"]

# Asymmetric, with a self-loop first, a repeated edge (1 → 0) and an isolated node (6).
AWKWARD_EDGES = [(0, 0), (1, 0), (2, 0), (1, 0), (3, 0), (0, 1), (2, 1), (4, 2), (5, 4), (3, 5)]


def shared(*parts):
    path = SHARED.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"needs ../shared/{'/'.join(parts)}, which is not part of the project")
    return path


def awkward_graph(features=5, **details):
    return build_graph(
        "awkward",
        list("abcdefg"),
        AWKWARD_EDGES,
        directed=True,
        features=np.random.default_rng(0).normal(size=(7, features)),
        labels=[0, 1, 2, 0, 1, UNLABELLED, 2],
        class_names=["x", "y", "z"],
        split=[TRAIN, TRAIN, TRAIN, VALIDATION, TEST, UNUSED, TEST],
        **details,
    )


def edge_index(graph):
    return torch.tensor(np.stack([graph.senders, graph.receivers]))


def random_run(graph, *layers, seed=0, **options):
    """Large random weights, so that attention is far from uniform and no bias is zero."""
    spec = ModelSpec(graph.num_features, graph.num_classes, layers, **options)
    rng = np.random.default_rng(seed)
    weights = {
        name: rng.normal(0, 0.6, shape).astype(np.float32) for name, shape in spec.shapes().items()
    }
    return Run(graph, spec, weights)


def dense_alpha(size, senders, receivers, alpha):
    """[head, receiver, sender]. Repeated edges add up."""
    alpha = np.asarray(alpha)
    result = np.zeros((size, size, alpha.shape[1]))
    np.add.at(result, (np.asarray(receivers), np.asarray(senders)), alpha)
    return result.transpose(2, 0, 1)


def dense_of(layer):
    return dense_alpha(layer.num_nodes, layer.senders, layer.receivers, layer.alpha)


def attention_from_rows(*heads, **options):
    """One layer from a [receiver, sender] matrix for each head."""
    stacked = np.array(heads, float)
    receivers, senders = np.nonzero(stacked.sum(axis=0))
    alpha = stacked[:, receivers, senders].T
    return gatviz.from_arrays(senders, receivers, alpha, num_nodes=stacked.shape[1], **options)


def close(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(np.asarray(actual), expected, atol=tolerance, rtol=tolerance)


def alpha_into(saved, node, layer=0, head=0):
    """Each sender's α by the library, to compare with three decimals on a page."""
    frame = (saved.attention() if isinstance(saved, Run) else saved).to_frame()
    rows = frame[(frame.receiver == node) & (frame.layer == layer) & (frame["head"] == head)]
    return pytest.approx(dict(zip(rows.sender, rows.alpha, strict=True)), abs=6e-4)


def share_of_colour(png, colour):
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)
    return (np.abs(pixels - list(bytes.fromhex(colour[1:]))).max(axis=2) < 12).mean()
