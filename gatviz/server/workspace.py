"""What one visitor has made. It is private, and lives in the store."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.datasets.catalogue import CATALOGUE, default_recipe
from gatviz.datasets.setups import Setup
from gatviz.messages import Message, tr
from gatviz.model.saved import Saved
from gatviz.model.training.loop import was_stopped
from gatviz.model.training.run import Run
from gatviz.server import run_facts
from gatviz.server.jobs import Ticket
from gatviz.server.run_facts import Facts, Plan, describe
from gatviz.server.store import OWNER, Item, Store, is_running, this_process
from gatviz.server.viewed_model import Model

MAX_TRAININGS = 3
MAX_UNSAVED = 10
SHARED = "shared-"  # with a token, the key of both a shared run and its graph


def quota() -> int:
    return int(float(os.environ.get("GATVIZ_QUOTA_MB", 2000)) * 1e6)


@dataclass
class Pending:
    """A training that this server is doing for the visitor."""

    workspace: "Workspace"
    ticket: Ticket
    item: Item
    is_twin: bool
    filed: threading.Event = field(default_factory=threading.Event)


class Workspace:
    def __init__(self, store: Store, owner: str, opening: Model | None = None) -> None:
        self.store = store
        self.owner = owner
        self.opening = opening
        self.pending: list[Pending] = []
        # What the store would not take, by private key: runs, and those that its index lacks too.
        self.unsaved: dict[str, Saved] = {}
        self.unlisted: dict[str, Item] = {}
        self.index_error: str | None = None  # why the store's list cannot be read
        self.failure: tuple[str, str] | None = None  # the graph whose training failed, and why
        self.selection = {"graph": opening.graph_key, "run": opening.key} if opening else {}
        self.last_runs: dict[str, str | None] = {}  # by graph
        self.shared_keys: dict[str, None] = {}  # the shared links that this visitor has opened
        self.drafts: dict[str, Any] = {}  # forms and uploads, until they are used
        self.noted = 0.0
        self.lock = threading.RLock()  # a double click, or two tabs, run pages at the same time

    @property
    def is_owner(self) -> bool:
        return self.owner == OWNER

    def items(self, kind: str | None = None) -> list[Item]:
        """A list that cannot be read counts as empty, so that the catalogue still works."""
        try:
            stored = self.store.items(self.owner)
            self.index_error = None
        except GatvizError as error:
            stored = []
            self.index_error = error.message
        everything = [*stored, *self.unlisted.values()]
        return [self._current(item) for item in everything if kind in (None, item.kind)]

    def _current(self, item: Item) -> Item:
        changes: Facts = {}
        if saved := self.unsaved.get(item.private_key):
            changes = describe(saved) | {"state": Message("not saved: download it now")}
        elif item.facts.get("process") and not is_running(item.facts["process"]):
            changes = {"state": Message("cut off by a restart"), "process": None}
        elif self.store.is_damaged(item):
            changes = {"state": Message("damaged")}
        elif item.file and run_facts.has_outdated_link(item.facts):
            changes = {"link": None}
        return replace(item, facts=item.facts | changes)

    def used(self) -> int:
        return sum(item.size for item in self.items())

    def _check_room(self) -> None:
        if self.used() >= quota():
            raise GatvizError(
                "Your space on this server is full. Delete something, then try again."
            )

    def key_of(self, item: Item) -> str:
        return item.facts.get("link") or item.private_key

    def can_open(self, item: Item) -> bool:
        is_whole = bool(item.file) and not self.store.is_damaged(item)
        return is_whole or item.private_key in self.unsaved

    def graph_titles(self) -> dict[str, str]:
        own = {
            each.private_key: tr(
                "{name} (your graph {number})", name=each.facts["name"], number=each.number
            )
            for each in self.items("graph")
        }
        if self.opening and self.opening.graph_key not in CATALOGUE:
            own = {self.opening.graph_key: self.opening.saved.graph.name} | own
        return own | {name: entry.card.title for name, entry in CATALOGUE.items()}

    def graph_name(self, key: str, otherwise: str) -> str:
        """The name that the visitor has given a graph of their own."""
        own = (each.facts["name"] for each in self.items("graph") if each.private_key == key)
        return next(own, otherwise)

    def graph(self, key: str) -> Graph | None:
        """One that is not the catalogue's."""
        if self.opening and key == self.opening.graph_key and key not in CATALOGUE:
            return self.opening.saved.graph
        found = (each for each in self.items("graph") if each.private_key == key)
        return next(map(self.store.load, found), None)

    def add_graph(self, graph: Graph) -> str:
        """A graph that is already here, to the last weight and position, is not added again."""
        with self.lock:
            for item in self.items("graph"):
                if item.facts["fingerprint"] == graph.fingerprint and self._holds(item, graph):
                    return item.private_key
            self._check_room()
            facts = {"name": graph.name, "fingerprint": graph.fingerprint}
            return self.store.add(self.owner, "graph", facts, graph).private_key

    def _holds(self, item: Item, graph: Graph) -> bool:
        try:
            return graph.is_same_as(self.store.load(item))
        except GatvizError:  # a damaged copy is replaced by uploading the graph again
            return False

    def add_model(self, saved: Saved, graph_key: str | None = None) -> Model:
        """Without a key, the model joins a graph that is the same as its own, or brings its own."""
        with self.lock:
            for item in self.items("run"):
                if self.store.is_file_of(item, saved):
                    return self.model(item)
            self._check_room()
            if graph_key is None or graph_key not in self.graph_titles():
                name = saved.graph.catalogue_name or ""
                graph_key = name if name in CATALOGUE else self.add_graph(saved.graph)
            facts = run_facts.of_opened(saved, graph_key)
            return self.model(self.store.add(self.owner, "run", facts, saved))

    def name_of(self, item: Item) -> str:
        return item.facts.get("name") or tr("Run {number}", number=item.number)

    def title_of(self, item: Item) -> str:
        return f"{self.name_of(item)}: {item.facts.get('about', item.facts['state'])}"

    def rename(self, item: Item, name: str) -> None:
        """An empty name gives a run its number back, and leaves a graph as it was."""
        if name.strip() or item.kind == "run":
            self._update(item, {"name": name.strip()[: run_facts.MAX_NAME_LETTERS]})

    def _update(self, item: Item, facts: Facts) -> None:
        if known := self.unlisted.get(item.private_key):
            self.unlisted[item.private_key] = replace(known, facts=known.facts | facts)
        else:
            self.store.update(item, facts)

    def runs_on(self, graph_key: str) -> dict[str, Item]:
        runs = (each for each in self.items("run") if each.facts["graph"] == graph_key)
        return {self.key_of(each): each for each in runs if self.can_open(each)}

    def model(self, item: Item) -> Model:
        graph_key = item.facts["graph"]
        link = item.facts.get("link")
        saved = self.unsaved.get(item.private_key) or self.store.load(item)
        setup = Setup.read(graph_key, link) if link else None
        name = item.facts.get("name", "")
        return Model(self.key_of(item), graph_key, saved, self.title_of(item), setup, name)

    def shared_model(self, key: str) -> Model | None:
        item = self.store.shared(key.removeprefix(SHARED)) if key.startswith(SHARED) else None
        if item is None or item.file is None:
            self.shared_keys.pop(key, None)
            return None
        self.shared_keys[key] = None
        title = tr("Shared: {about}", about=item.facts["about"])
        return Model(key, key, self.store.load(item), title)

    def delete(self, *items: Item) -> list[Item]:
        """A graph takes its runs with it. All of them go, and are returned, or none does."""
        with self.lock:
            keys = {item.private_key for item in items}
            current = [*self.items("run"), *self.items("graph")]
            doomed = [
                item for item in current if keys & {item.private_key, item.facts.get("graph")}
            ]
            if any(item.facts.get("process") for item in doomed):
                raise GatvizError("Stop its training first.")
            for item in doomed:
                self._remove(item)
            return doomed

    def _remove(self, item: Item) -> None:
        if self.unlisted.pop(item.private_key, None) is None:
            self.store.delete(item)
        self.unsaved.pop(item.private_key, None)

    def plan_of(self, item: Item) -> Plan | None:
        """How to train a run again, if that is known."""
        facts = item.facts
        if link := facts.get("link"):
            return Setup.read(facts["graph"], link)
        if facts["graph"] in CATALOGUE:
            if "recipe" not in facts:
                return None
            return Setup(facts["graph"], Recipe(**facts["recipe"]), tuple(facts["options"].items()))
        graph = self.graph(facts["graph"])
        if graph and "recipe" in facts:
            return graph, Recipe(**facts["recipe"])
        # The first layout kept a run's settings only as words, so only the defaults can be known.
        is_default = not item.file and not facts["changes"]
        return (graph, default_recipe(graph)) if graph and is_default else None

    def begin(
        self,
        graph_key: str,
        plan: Plan,
        submit: Callable[[], Ticket],
        is_twin: bool = False,
        name: str = "",
    ) -> Item | None:
        """Train, unless the same is under way, or is done already and is returned.

        The run is listed before it trains, and saved at its end even if the visitor has left.
        """
        key = run_facts.plan_key(plan)
        with self.lock:
            for item in self.runs_on(graph_key).values():
                if key in (item.facts.get("link"), item.facts.get("plan")):
                    return item
            under_way = [each.item.facts for each in self.pending if not each.filed.is_set()]
            if any((facts["graph"], facts["plan"]) == (graph_key, key) for facts in under_way):
                return None
            if len(under_way) >= MAX_TRAININGS:
                raise GatvizError(
                    "You have {max_trainings} trainings under way. Let one end, or stop it.",
                    max_trainings=MAX_TRAININGS,
                )
            self._check_room()
            item = self._list(run_facts.of_planned(plan, graph_key, name))
            try:
                pending = Pending(self, submit(), item, is_twin)
            except GatvizError:
                self._remove(item)
                raise
            self.pending.append(pending)
        threading.Thread(target=_file_when_done, args=(pending, plan), daemon=True).start()
        return None

    def _list(self, facts: Facts) -> Item:
        """In memory if the store cannot take it, which must not keep anyone from the catalogue."""
        facts = facts | {"process": this_process()}
        try:
            return self.store.add(self.owner, "run", facts)
        except GatvizError:
            if len(self.unlisted) >= MAX_UNSAVED:
                raise
        number = 1 + max((each.number for each in self.items("run")), default=0)
        item = Item(self.owner, "run", number, None, 0, None, facts)
        self.unlisted[item.private_key] = item
        return item

    def file(self, item: Item, run: Run, plan: Plan) -> None:
        facts = dict(describe(run))
        if was_stopped(run):  # it is then not what its plan gives
            facts["plan"] = None
            if isinstance(plan, Setup):
                facts["link"] = replace(plan, stop=run.epochs).key
        if item.private_key in self.unlisted:
            self._update(item, facts)
            self.unsaved[item.private_key] = run
            return
        try:
            self.store.update(item, facts, run)
        except GatvizError as error:
            self.unsaved[item.private_key] = run
            why = Message(
                "{error} The run is in memory only: download it to keep it.", error=error.message
            )
            self.failure = item.facts["graph"], why

    def abandon(self, item: Item, why: str) -> None:
        self.failure = item.facts["graph"], why
        with suppress(GatvizError):  # it is then listed as cut off after the next restart
            self._remove(item)

    def take_over(self, visitor: "Workspace") -> None:
        """A browser's work joins the owner's, with the trainings that are under way."""
        with visitor.lock, self.lock:
            if not self.store.items(visitor.owner):
                return
            moved = self.store.hand_over(visitor.owner)
            for pending in visitor.pending:
                pending.item = moved.get(pending.item.private_key, pending.item)
                pending.workspace = self
            self.pending += visitor.pending
            self.unsaved |= visitor.unsaved
            self.unlisted |= visitor.unlisted
            visitor.pending = []
            visitor.unsaved = {}
            visitor.unlisted = {}


def _file_when_done(pending: Pending, plan: Plan) -> None:
    ticket = pending.ticket
    ticket.done.wait()
    # The workspace that began it holds this lock while it hands its work to the owner.
    with pending.workspace.lock:
        try:
            if ticket.result is None:
                why = ticket.error or Message("Cancelled before training began.")
                pending.workspace.abandon(pending.item, why)
            else:
                pending.workspace.file(pending.item, ticket.result, plan)
        finally:
            ticket.result = None  # the visitor may never come back to collect it
            pending.filed.set()
