"""A row of the store's index: a graph or a run, with what a list shows of it."""

import json
from dataclasses import asdict, dataclass
from enum import Enum
from typing import Any, ClassVar

from gatviz.messages import Message, tr
from gatviz.server import first_layout
from gatviz.server.run_facts import RunFacts


@dataclass(frozen=True)
class GraphFacts:
    name: str
    fingerprint: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Trouble(Enum):
    """What this server has found to be wrong with a run. The index never has it."""

    UNSAVED = Message("not saved: download it now")
    CUT_OFF = Message("cut off by a restart")
    DAMAGED = Message("damaged")


@dataclass(frozen=True, kw_only=True)
class _Row:
    kind: ClassVar[str]
    owner: str
    number: int
    file: str | None = None  # a run has none until it is trained
    size: int = 0
    share: str | None = None  # the token of its read-only link

    @property
    def place(self) -> tuple[str, str, int]:
        """The index's primary key."""
        return self.owner, self.kind, self.number


@dataclass(frozen=True, kw_only=True)
class GraphItem(_Row):
    kind = "graph"
    facts: GraphFacts

    @property
    def private_key(self) -> str:
        """As a link names it."""
        return f"own-{self.number}"

    @property
    def key(self) -> str:
        return self.private_key


@dataclass(frozen=True, kw_only=True)
class RunItem(_Row):
    kind = "run"
    facts: RunFacts
    trouble: Trouble | None = None

    @property
    def private_key(self) -> str:
        """Its own for good, even when it changes hands."""
        return f"{self.facts.first_number or self.number}-{self.facts.mark}"

    @property
    def key(self) -> str:
        """As a link names it: by its settings, if any server could train it from them."""
        return self.facts.link or self.private_key

    @property
    def is_training(self) -> bool:
        return self.facts.process is not None and self.trouble is None

    @property
    def can_open(self) -> bool:
        if self.trouble is Trouble.UNSAVED:
            return True
        return self.file is not None and self.trouble is not Trouble.DAMAGED

    @property
    def name(self) -> str:
        return self.facts.name or tr("Run {number}", number=self.number)

    @property
    def title(self) -> str:
        return f"{self.name}: {self.facts.summary.describe()}"

    def say_state(self) -> str:
        return self.trouble.value if self.trouble else self.facts.summary.say_state()


Item = GraphItem | RunItem


def item_from(row: dict[str, Any]) -> Item:
    """`row` has the index's columns by name."""
    columns = dict(row)
    kind = columns.pop("kind")
    stored = json.loads(columns.pop("facts"))
    if kind == GraphItem.kind:
        return GraphItem(facts=GraphFacts(stored["name"], stored["fingerprint"]), **columns)
    if "layout" in stored:
        return RunItem(facts=RunFacts.from_json(stored), **columns)
    return RunItem(facts=first_layout.read_run_facts(stored, row["owner"]), **columns)
