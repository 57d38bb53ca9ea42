"""One node's way from its features to the prediction, with every number on that way."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.model.layers.receptive_field import model_inputs
from gatviz.model.probing.worked import Worked, forward_pass, safe_shift, work_out
from gatviz.model.training.run import Run


@dataclass(frozen=True)
class WorkedReadout:
    """Rows are the nodes of one graph. Arrays are for the chosen head unless they say otherwise."""

    head: int
    nodes: Array
    h: Array  # the last layer's whole vectors
    a: Array | None  # None for a plain mean
    scores: Array
    shift: float
    exps: Array
    alpha: Array
    slices: Array  # the part of h that this head sums
    sums: Array  # [head, feature]
    output: Array  # the sums side by side, and then the logarithm of the number of nodes
    model_output: Array


@dataclass(frozen=True)
class Linear:
    """W x + b, where W is [output, input]."""

    matrix: Array
    x: Array
    bias: Array

    @property
    def result(self) -> Array:
        return self.matrix @ self.x + self.bias


@dataclass(frozen=True)
class WorkedPrediction:
    example: int
    hidden: Linear | None  # between a graph's read-out and its scores
    last: Linear | None  # None where the last attention layer gives the scores
    scores: Array
    outputs: Array  # probabilities, or the number itself
    model_outputs: Array


@dataclass(frozen=True)
class Journey:
    node: int
    features: Array  # as the first layer is given them
    layers: tuple[Worked, ...]
    readout: WorkedReadout | None
    prediction: WorkedPrediction


def journey_of(run: Run, node: int, head: int) -> Journey:
    """A layer that lacks this head shows its first."""
    features = model_inputs(run.graph, run.spec, np.array([node]))
    if sparse.issparse(features):
        features = features.toarray()
    layers = tuple(
        work_out(run, node, index, head if head < layer.heads else 0)
        for index, layer in enumerate(run.spec.layers)
    )
    readout = None
    if run.spec.pool_heads:
        readout = _readout(run, node, head if head < run.spec.pool_heads else 0)
    last_vector = (readout or layers[-1]).output
    example = int(run.graph.example_of[node])
    return Journey(node, features[0], layers, readout, _prediction(run, example, last_vector))


def _readout(run: Run, node: int, head: int) -> WorkedReadout:
    passed = forward_pass(run)
    assert passed.pooled
    member = run.graph.members[node]
    nodes = run.graph.nodes_of(np.array([member]))
    heads = run.spec.pool_heads
    h = passed.layers[-1].output.numpy()[nodes].astype(float)
    a = run.weights.get("pool.a")
    scores = np.zeros((len(nodes), heads)) if a is None else h @ a.T
    shift = safe_shift(scores)
    exps = np.exp(scores - shift)
    alpha = exps / exps.sum(axis=0)
    slices = h.reshape(len(nodes), heads, -1)
    sums = (alpha[:, :, None] * slices).sum(axis=0)
    return WorkedReadout(
        head=head,
        nodes=nodes,
        h=h,
        a=None if a is None else a[head],
        scores=scores[:, head],
        shift=float(shift[head]),
        exps=exps[:, head],
        alpha=alpha[:, head],
        slices=slices[:, head],
        sums=sums,
        output=np.append(sums, np.log(len(nodes))),
        model_output=passed.pooled.output.numpy()[member],
    )


def _prediction(run: Run, example: int, x: Array) -> WorkedPrediction:
    spec = run.spec
    hidden = None
    if spec.pool_heads:
        hidden = Linear(run.weights["hidden.W"].T, x, run.weights["hidden.bias"])
        x = np.maximum(hidden.result, 0)
    last = None
    if spec.readout:
        last = Linear(run.weights["readout.W"].T, x, run.weights["readout.bias"])
        x = last.result
    outputs = run.task.outputs(x[None] * spec.target_scale + spec.target_mean)[0]
    return WorkedPrediction(example, hidden, last, x, outputs, run.outputs[example])
