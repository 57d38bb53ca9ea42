"""The arithmetic before the first layer and after the last: features, read-out and prediction."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.feature_names import feature_name
from gatviz.core.graph import Graph
from gatviz.lessons.notation import number, sum_of_products, vector
from gatviz.lessons.steps import MAX_HEADS, MAX_OUTPUT_ENTRIES, MAX_SENDERS
from gatviz.messages import tr
from gatviz.model.probing.journey import Journey, Linear, WorkedPrediction, WorkedReadout
from gatviz.model.probing.worked import safe_shift
from gatviz.model.training.run import Run

MAX_FEATURES = 12
MAX_OUTPUTS = 8
SLICE_ENTRIES = 2


@dataclass(frozen=True)
class Working:
    formula: str  # in LaTeX
    words: str
    header: list[str]
    rows: list[list[str]]
    lit: list[int] = field(default_factory=list)  # the table's results
    arithmetic: str = ""  # of one of its numbers


def input_name(graph: Graph, at: int) -> str:
    """After its own features, a node may be given the means of its edges' features."""
    if at >= graph.num_features:
        name = graph.edge_feature_names[at - graph.num_features]
        return tr("mean of edges: {name}", name=feature_name(graph, name))
    return feature_name(graph, graph.feature_names[at]) if graph.feature_names else f"#{at}"


def largest(values: Array, count: int) -> Array:
    """The positions of the largest values, from the largest down."""
    return np.argsort(-values, kind="stable")[:count]


def filled_inputs(features: Array, count: int) -> Array:
    """The positions of the largest that are not 0, in their own order."""
    chosen = largest(np.abs(features), count)
    return np.sort(chosen[features[chosen] != 0])


def feature_workings(run: Run, journey: Journey) -> list[Working]:
    graph = run.graph
    features = journey.features
    words = tr(
        "The first layer is given {count:number|numbers}. Not zero: {filled:,}.",
        count=len(features),
        filled=np.count_nonzero(features),
    )
    shown = filled_inputs(features, MAX_FEATURES)
    rows = [[input_name(graph, at), number(features[at])] for at in shown]
    if left_out := int(np.count_nonzero(features)) - len(shown):
        rows.append([others(left_out), ""])
    if graph.feature_scaling is not None:
        words += " " + tr("Columns of numbers have been scaled to mean 0 and deviation 1.")
    arithmetic = ""
    if run.spec.normalize == "row":
        own = graph.features[[journey.node]]
        total = np.abs(own.toarray() if sparse.issparse(own) else own).sum()
        arithmetic = tr(
            "Each feature has been divided by the sum of their sizes, {total}.", total=number(total)
        )
    return [Working("", words, [tr("Feature"), "hᵥ"], rows, [1], arithmetic)]


def others(count: int) -> str:
    return tr("{count} others", count=f"{count:,}")


def _vector_rows(*named: tuple[str, Array]) -> list[list[str]]:
    return [[name, vector(values, MAX_OUTPUT_ENTRIES)] for name, values in named]


def readout_workings(graph: Graph, readout: WorkedReadout, node: int) -> list[Working]:
    return [_readout_shares(graph, readout, node), _readout_vector(readout)]


def _readout_shares(graph: Graph, readout: WorkedReadout, node: int) -> Working:
    shown = np.sort(largest(np.where(readout.nodes == node, np.inf, readout.alpha), MAX_SENDERS))
    rest = np.delete(np.arange(len(readout.nodes)), shown)
    messages = readout.alpha[:, None] * readout.slices

    def cells(name: str, among: Array, score: str = "") -> list[str]:
        scored = [] if readout.a is None else [score, number(readout.exps[among].sum())]
        message = vector(messages[among].sum(axis=0), SLICE_ENTRIES, counts_rest=False)
        return [name, *scored, number(readout.alpha[among].sum()), message]

    names = [graph.shown.nodes[each] for each in readout.nodes]
    rows = [cells(names[at], np.array([at]), number(readout.scores[at])) for at in shown.tolist()]
    if len(rest):
        rows.append(cells(others(len(rest)), rest))
    rows.append(cells("Σ", np.arange(len(names))))
    if readout.a is None:
        words = tr("The read-out is a plain mean: each node gets the same share.")
        return Working(r"\alpha(u) = 1 / n", words, [tr("Node"), "α", "α hᵏᵤ"], rows, [1, 2])
    own = int(np.flatnonzero(readout.nodes == node)[0])
    terms = sum_of_products(readout.a, readout.h[own])
    exp = f"exp(e − {number(readout.shift)})" if readout.shift else "exp e"
    return Working(
        r"e(u) = a \cdot h_u \qquad \alpha(u) = \frac{\exp e(u)}{\sum_m \exp e(m)}",
        tr("Each head scores every node by its last vector, and shares out its attention."),
        [tr("Node"), "e", exp, "α", "α hᵏᵤ"],
        rows,
        [3, 4],
        f"{names[own]}: e = {terms} = {number(readout.scores[own])}",
    )


def _readout_vector(readout: WorkedReadout) -> Working:
    heads = sorted({readout.head, *range(min(len(readout.sums), MAX_HEADS - 1))})
    rows = _vector_rows(*((tr("Head {number}", number=at), readout.sums[at]) for at in heads))
    rows.append([f"ln {len(readout.nodes)}", number(readout.output[-1])])
    rows += _vector_rows(
        ("g", readout.output), (tr("The model's own output"), readout.model_output)
    )
    return Working(
        r"g = \Big\Vert_{k} \sum_{u} \alpha^k(u)\, h^k_u \;\Big\Vert\; \ln n",
        tr(
            "Each head sums its own part of the vectors. A mean cannot count, so the logarithm"
            " of the number of nodes follows."
        ),
        ["", tr("Value")],
        rows,
        [1],
    )


def output_names(graph: Graph) -> tuple[str, ...]:
    return graph.shown.classes if graph.task == "classes" else graph.shown.targets


def prediction_workings(run: Run, prediction: WorkedPrediction) -> list[Working]:
    workings = []
    if prediction.hidden:
        workings.append(_hidden_layer(prediction.hidden))
    if prediction.last:
        workings.append(_scores(run.graph, prediction, prediction.last))
    if run.graph.task == "number":
        return [*workings, _in_units(run, prediction)]
    return [*workings, _probabilities(run.graph, prediction)]


def _entry(linear: Linear, at: int) -> str:
    terms = sum_of_products(linear.matrix[at], linear.x, plus=linear.bias[at])
    return f"{terms} = {number(linear.result[at])}"


def _hidden_layer(hidden: Linear) -> Working:
    rows = _vector_rows(
        ("W₁ g", hidden.result - hidden.bias),
        ("+ b₁", hidden.bias),
        ("q", np.maximum(hidden.result, 0)),
    )
    return Working(
        r"q = \mathrm{ReLU}(W_1 g + b_1)",
        tr("The read-out's vector passes through one more layer. ReLU turns negatives into 0."),
        ["", tr("Value")],
        rows,
        [1],
        f"(W₁ g + b₁)₀ = {_entry(hidden, 0)}",
    )


def _scores(graph: Graph, prediction: WorkedPrediction, last: Linear) -> Working:
    names = output_names(graph)
    shown = largest(prediction.scores, MAX_OUTPUTS)
    product = last.result - last.bias
    rows = [
        [names[at], *map(number, (product[at], last.bias[at], last.result[at]))] for at in shown
    ]
    if prediction.hidden:
        formula, header = "s = W_2 q + b_2", ["", "W₂ q", "b₂", "s"]
    else:
        formula, header = "s = W h_v + b", ["", "W hᵥ", "b", "s"]
    words = tr("A linear map gives each output a score.")
    arithmetic = f"{names[shown[0]]}: s = {_entry(last, shown[0])}"
    return Working(formula, words, header, rows, [3], arithmetic)


def _in_units(run: Run, prediction: WorkedPrediction) -> Working:
    values = {
        "s": prediction.scores[0],
        "σ": run.spec.target_scale,
        "μ": run.spec.target_mean,
        "y": prediction.outputs[0],
        tr("The model's own output"): prediction.model_outputs[0],
    }
    return Working(
        r"y = \sigma s + \mu",
        tr("The training targets' deviation σ and mean μ turn the score into their units."),
        ["", tr("Value")],
        [[name, number(value)] for name, value in values.items()],
        [1],
    )


def _probabilities(graph: Graph, prediction: WorkedPrediction) -> Working:
    scores = prediction.scores
    names = output_names(graph)
    shown = largest(scores, MAX_OUTPUTS)
    rest = np.delete(np.arange(len(scores)), shown)
    own_title = tr("The model's own")
    if graph.task == "labels":
        columns = [scores, prediction.outputs, prediction.model_outputs]
        rows = [[names[at], *(number(column[at]) for column in columns)] for at in shown]
        if len(rest):
            rows.append([others(len(rest)), "", "", ""])
        words = tr("Each label's score becomes its own probability.")
        return Working(r"p = \frac{1}{1 + \exp(-s)}", words, ["", "s", "p", own_title], rows, [2])
    shift = float(safe_shift(scores))
    columns = [np.exp(scores - shift), prediction.outputs, prediction.model_outputs]

    def cells(name: str, among: Array | slice, score: str = "") -> list[str]:
        return [name, score, *(number(column[among].sum()) for column in columns)]

    rows = [cells(names[at], np.array([at]), number(scores[at])) for at in shown]
    if len(rest):
        rows.append(cells(others(len(rest)), rest))
    rows.append(cells("Σ", slice(None)))
    exp = f"exp(s − {number(shift)})" if shift else "exp s"
    return Working(
        r"p_c = \frac{\exp s_c}{\sum_m \exp s_m}",
        tr("A softmax turns the classes' scores into probabilities."),
        ["", "s", exp, "p", own_title],
        rows,
        [3],
    )
