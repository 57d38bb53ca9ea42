"""What the picture of a node's journey says at each stage."""

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.task import task_of
from gatviz.figures.journey import Line, Stage
from gatviz.lessons.notation import glimpse, number
from gatviz.lessons.workings import filled_inputs, input_name, largest, others, output_names
from gatviz.messages import tr
from gatviz.model.probing.journey import Journey, WorkedPrediction, WorkedReadout
from gatviz.model.probing.worked import Worked

LINES = 4  # in a stage, with any that stands for the rest


def stages_of(journey: Journey, graph: Graph) -> list[Stage]:
    """The features, each layer, any read-out, and the prediction."""
    stages = [_features(journey.features, graph)]
    stages += [_layer(index, worked, graph) for index, worked in enumerate(journey.layers)]
    if journey.readout:
        stages.append(_readout(journey.readout, journey.node, graph))
    return [*stages, _prediction(journey.prediction, graph)]


def _features(features: Array, graph: Graph) -> Stage:
    filled = int(np.count_nonzero(features))
    shown = filled_inputs(features, LINES if filled <= LINES else LINES - 1)
    lines = []
    for at in shown:
        name = input_name(graph, at)
        is_category = " = " in name and features[at] == 1  # its name then says it all
        lines.append(Line(name, "" if is_category else _rounded(features[at])))
    if filled > len(shown):
        lines.append(Line(others(filled - len(shown)), ""))
    foot = tr("{count:number|numbers}", count=len(features))
    return Stage(tr("Features"), lines, foot, features)


def _layer(index: int, worked: Worked, graph: Graph) -> Stage:
    spec = worked.spec
    is_side_by_side = spec.merge == "concat" and spec.heads > 1
    return Stage(
        tr("Layer {layer}, head {head}", layer=index, head=worked.head),
        _senders(worked.senders, worked.alpha, worked.node, graph),
        f"h′ = {glimpse(worked.output)}",
        worked.output,
        heads=spec.heads if is_side_by_side else 1,
        head=worked.head if is_side_by_side else None,
    )


def _readout(readout: WorkedReadout, node: int, graph: Graph) -> Stage:
    heads = len(readout.sums)
    return Stage(
        tr("Read-out, head {head}", head=readout.head),
        _senders(readout.nodes, readout.alpha, node, graph),
        f"g = {glimpse(readout.output)}",
        readout.sums.ravel(),
        heads=heads,
        head=readout.head if heads > 1 else None,
    )


def _senders(senders: Array, alpha: Array, node: int, graph: Graph) -> list[Line]:
    """The strongest, and always the node itself, since it is its way that is followed."""
    count = len(senders) if len(senders) <= LINES else LINES - 1
    shown = largest(np.where(senders == node, np.inf, alpha), count)
    shown = shown[largest(alpha[shown], count)]

    def line(name: str, among: Array, is_bold: bool = False) -> Line:
        share = float(alpha[among].sum())
        lift = float(alpha[among].mean() / alpha.mean())
        return Line(name, f"{share:.2f}", share, lift, is_bold)

    names = graph.shown.nodes
    lines = [line(names[senders[at]], np.array([at]), senders[at] == node) for at in shown]
    rest = np.delete(np.arange(len(senders)), shown)
    if len(rest):
        lines.append(line(others(len(rest)), rest))
    return lines


def _prediction(prediction: WorkedPrediction, graph: Graph) -> Stage:
    task = task_of(graph)
    outputs = prediction.outputs
    names = output_names(graph)
    foot = ""
    if graph.has_target[prediction.example]:
        foot = tr("True: {target}.", target=task.say_truth(prediction.example))
    if graph.task == "number":
        lines = [Line(names[0], ""), Line(task.say_output(outputs), "", is_bold=True)]
        return Stage(tr("Prediction"), lines, foot)
    is_predicted = outputs > 0.5 if graph.task == "labels" else outputs == outputs.max()
    lines = [
        Line(names[at], f"{outputs[at]:.1%}", float(outputs[at]), is_bold=is_predicted[at])
        for at in largest(outputs, LINES)
    ]
    return Stage(tr("Prediction"), lines, foot)


def _rounded(value: float) -> str:
    return number(float(f"{value:.2g}"))
