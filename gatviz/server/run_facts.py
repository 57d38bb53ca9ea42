"""What the store's index says of a run, so that a list needs none of the files."""

import os
import secrets
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import psutil

from gatviz.datasets.setups import Setup
from gatviz.messages.stored import from_json, to_json
from gatviz.model.saved import Saved
from gatviz.server.plans import Plan, Settings, changes_from_defaults, options_of
from gatviz.server.summary import Architecture, State, Summary, summarise

LAYOUT = 2  # of the facts in the index; the first has no number
MAX_NAME_LETTERS = 60
START_TIME_TOLERANCE = 2  # seconds, by which two readings of one process's start may differ


class Process(NamedTuple):
    """With its start, since the system gives an id out again."""

    id: int
    started: float

    @classmethod
    def current(cls) -> "Process":
        return cls(os.getpid(), psutil.Process().create_time())

    def is_running(self) -> bool:
        try:
            started = psutil.Process(self.id).create_time()
        except psutil.Error:
            return False
        return abs(started - self.started) < START_TIME_TOLERANCE


@dataclass(frozen=True, kw_only=True)
class RunFacts:
    graph: str  # its key
    summary: Summary
    changes: Settings  # those that differ from the graph's defaults
    name: str = ""  # if its owner has given it one

    # Other visitors have a run of this number too, so its key also has a mark.
    mark: str = field(default_factory=lambda: secrets.token_hex(4))
    first_number: int | None = None  # before it joined the owner's work

    process: Process | None = None  # the server that is training it
    plan_key: str | None = None  # of the plan that gives exactly this run
    # To train it again: the key of a Setup, or else its recipe and its graph's options.
    link: str | None = None
    recipe: Settings | None = None
    options: Settings = field(default_factory=dict)

    @classmethod
    def of_opened(cls, saved: Saved, graph_key: str) -> "RunFacts":
        recipe = saved.run.recipe if saved.run else None
        return cls(
            graph=graph_key,
            summary=summarise(saved),
            changes=changes_from_defaults(saved.graph, recipe),
            name=saved.name[:MAX_NAME_LETTERS],
        )

    @classmethod
    def of_planned(cls, plan: Plan, graph_key: str, name: str) -> "RunFacts":
        """With all that is needed to train it again, should a restart cut it off."""
        facts = cls(
            graph=graph_key,
            summary=Summary(State.IN_TRAINING),
            changes=plan.changes,
            name=name[:MAX_NAME_LETTERS],
            process=Process.current(),
            plan_key=plan.key,
        )
        if isinstance(plan, Setup):
            return replace(facts, link=plan.key)
        return replace(facts, recipe=asdict(plan.recipe), options=options_of(plan.graph))

    def to_json(self) -> dict[str, Any]:
        return {"layout": LAYOUT} | to_json(asdict(self))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "RunFacts":
        parts = from_json(stored)
        del parts["layout"]
        summary = parts["summary"]
        summary["state"] = State(summary["state"])
        if summary["architecture"]:
            summary["architecture"] = Architecture(**summary["architecture"])
        parts["summary"] = Summary(**summary)
        if parts["process"]:
            parts["process"] = Process(*parts["process"])
        return cls(**parts)
