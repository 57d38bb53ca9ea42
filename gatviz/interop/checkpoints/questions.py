"""What a checkpoint's owner is asked, where nothing else tells. Each says how to answer."""

from gatviz.core.errors import AssumptionNeededError, GatvizError
from gatviz.interop.checkpoints.verdicts import Verdict
from gatviz.interop.checkpoints.wirings import Wiring
from gatviz.messages import Message, listed

HOW_TO_ANSWER = {
    "normalize": Message("Set Normalise features (`normalize`) as the model had it."),
    "scaling": Message("Set Scaling of columns (`scaling`) as the model had it."),
    "edge_scaling": Message("Set Scaling of edge columns (`edge_scaling`) as the model had it."),
    "direction": Message("Set Edges run (`direction`) as the model had it."),
    "activation": Message("Choose the Activation (`activation`) between the model's layers."),
    "self_loops": Message("Say whether the model has Self-loops (`self_loops`)."),
    "identity_residual": Message(
        "Say whether the model has an Identity residual (`identity_residual`)."
    ),
    "wiring": Message(
        "If the model is a plain stack of layers, set Wiring (`wiring`) to plain; otherwise call"
        " gatviz.capture(model, x, edge_index)."
    ),
}


def about_repeats(graph_name: str, count: int) -> AssumptionNeededError:
    question = Message(
        "If the model was trained without repeats, set Repeated edges (`repeated_edges`) to"
        " merged; otherwise call gatviz.capture(model, x, edge_index). {file} lists"
        " {count:edge|edges} again, which gatviz merges and PyG and DGL count twice.",
        file=graph_name,
        count=count,
    )
    return _asking("repeated_edges", question)


def about_readings(assumption: str, file: str, verdict: Verdict | None) -> AssumptionNeededError:
    if verdict is None:
        evidence = Message("the training labels cannot tell")
    elif verdict.is_contested:
        names = listed(map(Message, verdict.standing))
        evidence = Message("the training labels fit several ({names})", names=names)
    else:
        name = Message(verdict.favoured)
        evidence = Message("the training labels favour the unusual {name}", name=name)
    return _about(assumption, file, evidence)


def about_wiring(file: str, wiring: Wiring) -> AssumptionNeededError:
    evidence = Message("they also fit with {wiring}", wiring=wiring.described)
    return _about(wiring.assumption, file, evidence)


def _about(assumption: str, file: str, evidence: str) -> AssumptionNeededError:
    question = Message(
        "{how} The weights of {file} do not record it, and {evidence}.",
        how=HOW_TO_ANSWER[assumption],
        file=file,
        evidence=evidence,
    )
    return _asking(assumption, question)


def refusal_of_other_wiring(file: str) -> GatvizError:
    return GatvizError(
        "Load the model in your own code and call gatviz.capture(model, x, edge_index). Only a"
        " plain stack of layers can be rebuilt from {file}.",
        file=file,
    )


def _asking(assumption: str, question: str) -> AssumptionNeededError:
    error = AssumptionNeededError(question)
    error.assumption = assumption
    return error
