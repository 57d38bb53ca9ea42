"""Reading a run's facts from a store of gatviz 0.1, which has them as English messages.

Each message keeps its template and its arguments, so the facts can be taken back out of it.
"""

from typing import Any

from gatviz.core.spec import ATTENTION_KINDS
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.messages import Message
from gatviz.messages.stored import from_json
from gatviz.server.plans import Settings
from gatviz.server.run_facts import Process, RunFacts
from gatviz.server.summary import Architecture, State, Summary

_STATES = {
    "in training": State.IN_TRAINING,
    "finished": State.FINISHED,
    "stopped at epoch {epoch:,}": State.STOPPED,
    "untrained": State.UNTRAINED,
    "imported": State.IMPORTED,
    "captured": State.CAPTURED,
}
_KINDS = {title: kind for kind, title in ATTENTION_KINDS.items()}
_ANSWERS = {"yes": True, "no": False}
MARK_LETTERS = 8  # a run's key ends with this much of its owner's digest


def read_run_facts(stored: dict[str, Any], owner: str) -> RunFacts:
    worded = from_json(stored)
    summary = _summary(worded)
    link = worded.get("link")
    if link and summary.state is not State.IN_TRAINING and _is_outdated(link, worded["graph"]):
        link = None
    return RunFacts(
        graph=worded["graph"],
        summary=summary,
        changes=_changes(worded["changes"]),
        name=worded.get("name", ""),
        mark=owner[:MARK_LETTERS],
        process=Process(*worded["process"]) if worded.get("process") else None,
        link=link,
    )


def _is_outdated(link: str, graph_key: str) -> bool:
    """Whether these settings train another model than they did in 0.1.

    Its molecules had other features and splits, and its uniform models saw no edge features.
    """
    return CATALOGUE[graph_key].predicts_graphs or "edge_features:True" in link


def _summary(worded: dict[str, Any]) -> Summary:
    state = _STATES[worded["state"].template]
    if state is State.IN_TRAINING:
        return Summary(state)
    about = worded["about"]
    if state is State.CAPTURED:
        has_class_name = not isinstance(about, Message)
        return Summary(state, captured_from=about if has_class_name else "")
    return Summary(
        state,
        stopped_at=worded["state"].arguments.get("epoch"),
        architecture=_architecture(about),
        seed=worded.get("seed"),
        score=worded["score"],
    )


def _architecture(about: Message) -> Architecture:
    """From "GAT, 8 + 1 heads, seed 0", which may be followed by a state in brackets."""
    if about.template == "{about} ({state})":
        about = about.arguments["about"]
    kinds, size, _origin = _unlisted(about)
    heads = size.removesuffix(" heads").removesuffix(" head")
    return Architecture(
        kinds=[_KINDS[title] for title in kinds.split("/")],
        heads=[int(count) for count in heads.split(" + ")],
    )


def _changes(words: str) -> Settings:
    """From "learning rate 0.1, bias no, graph.decoys 8"."""
    changes = {}
    for part in _unlisted(words):
        name = part.arguments["setting"].template.replace(" ", "_")
        value = part.arguments["value"]
        if isinstance(value, Message):
            value = _ANSWERS.get(value.template, value.template)
        changes[name] = value
    return changes


def _unlisted(words: Any) -> list[Any]:
    """The parts that `listed` joined."""
    if not words:
        return []
    if isinstance(words, Message) and words.template == "{first}, {second}":
        return [*_unlisted(words.arguments["first"]), words.arguments["second"]]
    return [words]
