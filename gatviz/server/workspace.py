"""What one visitor has made. It is private, and lives in the store."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.datasets.catalogue import CATALOGUE, default_recipe
from gatviz.datasets.setups import Setup
from gatviz.messages import Message, tr
from gatviz.model.saved import Saved
from gatviz.model.training.run import Run
from gatviz.server.items import GraphItem, Item, RunItem, Trouble
from gatviz.server.jobs import Ticket
from gatviz.server.plans import OwnSetup, Plan
from gatviz.server.run_facts import MAX_NAME_LETTERS, RunFacts
from gatviz.server.seed_study import SeedStudy, Submit
from gatviz.server.store import OWNER, Store
from gatviz.server.summary import State, summarise
from gatviz.server.viewed_model import Model

MAX_TRAININGS = 3
MAX_UNSAVED = 10
MAX_STUDIES = 4
DEFAULT_QUOTA_MB = 2000
SHARED = "shared-"  # with a token, the key of both a shared run and its graph


def quota() -> int:
    """In bytes, for each visitor."""
    return int(float(os.environ.get("GATVIZ_QUOTA_MB", DEFAULT_QUOTA_MB)) * 1e6)


class Failure(NamedTuple):
    graph_key: str
    why: str


class StudyKey(NamedTuple):
    fingerprint: str  # of the graph
    recipes: tuple[Recipe, ...]


@dataclass
class Pending:
    """A training that this server is doing for the visitor."""

    workspace: "Workspace"
    ticket: Ticket
    item: RunItem
    plan: Plan
    is_twin: bool
    filed: threading.Event = field(default_factory=threading.Event)

    def file_when_done(self) -> None:
        run = None
        why: str = Message("Cancelled before training began.")
        try:
            run = self.ticket.result()
        except GatvizError as error:
            why = error.message
        # The workspace that began it holds this lock while it hands its work to the owner.
        with self.workspace.lock:
            try:
                if run is None:
                    self.workspace.abandon(self.item, why)
                else:
                    self.workspace.file(self.item, run, self.plan)
            finally:
                # A blank ticket lets the run go: the visitor may never come back to collect it.
                self.ticket = Ticket(self.ticket.job, self.ticket.visitor)
                self.filed.set()


class Workspace:
    def __init__(self, store: Store, owner: str, opening: Model | None = None) -> None:
        self.store = store
        self.owner = owner
        self.opening = opening  # the run that the app was started on
        self.lock = threading.RLock()  # a double click, or two tabs, run pages at the same time
        self.pending: list[Pending] = []
        self.studies: dict[StudyKey, SeedStudy] = {}  # the latest last; in memory only
        self.failure: Failure | None = None  # of the last training
        self.index_error: str | None = None  # why the store's list cannot be read
        self.expiry_put_off = 0.0  # when
        # What the store would not take, by private key: runs, and those that its index lacks too.
        self.unsaved: dict[str, Saved] = {}
        self.unlisted: dict[str, RunItem] = {}
        # What the pages remember across a reload.
        self.selection = {"graph": opening.graph_key, "run": opening.key} if opening else {}
        self.last_runs: dict[str, str | None] = {}  # by graph
        self.shared_keys: dict[str, None] = {}  # the shared links opened, as an ordered set
        self.drafts: dict[str, Any] = {}  # forms and uploads, until they are used

    @property
    def is_owner(self) -> bool:
        return self.owner == OWNER

    def items(self) -> list[Item]:
        """A list that cannot be read counts as empty, so that the catalogue still works."""
        try:
            stored = self.store.items(self.owner)
            self.index_error = None
        except GatvizError as error:
            stored = []
            self.index_error = error.message
        return [
            self._with_trouble(item) if isinstance(item, RunItem) else item
            for item in (*stored, *self.unlisted.values())
        ]

    def graphs(self) -> list[GraphItem]:
        return [item for item in self.items() if isinstance(item, GraphItem)]

    def runs(self) -> list[RunItem]:
        return [item for item in self.items() if isinstance(item, RunItem)]

    def _with_trouble(self, item: RunItem) -> RunItem:
        if saved := self.unsaved.get(item.private_key):
            facts = replace(item.facts, summary=summarise(saved))
            return replace(item, facts=facts, trouble=Trouble.UNSAVED)
        if item.facts.process and not item.facts.process.is_running():
            return replace(item, trouble=Trouble.CUT_OFF)
        if self.store.files.is_damaged(item):
            return replace(item, trouble=Trouble.DAMAGED)
        return item

    def used(self) -> int:
        return sum(item.size for item in self.items())

    def _check_room(self) -> None:
        if self.used() >= quota():
            raise GatvizError(
                "Your space on this server is full. Delete something, then try again."
            )

    def graph_titles(self) -> dict[str, str]:
        titles = {}
        if self.opening and self.opening.graph_key not in CATALOGUE:
            titles[self.opening.graph_key] = self.opening.saved.graph.name
        for item in self.graphs():
            titles[item.key] = tr(
                "{name} (your graph {number})", name=item.facts.name, number=item.number
            )
        return titles | {name: entry.card.title for name, entry in CATALOGUE.items()}

    def _graph_item(self, key: str) -> GraphItem | None:
        return next((item for item in self.graphs() if item.key == key), None)

    def graph_name(self, key: str, otherwise: str) -> str:
        """The name that the visitor has given a graph of their own."""
        item = self._graph_item(key)
        return item.facts.name if item else otherwise

    def graph(self, key: str) -> Graph | None:
        """One that is not the catalogue's."""
        if self.opening and key == self.opening.graph_key and key not in CATALOGUE:
            return self.opening.saved.graph
        item = self._graph_item(key)
        return self.store.files.graph(item) if item else None

    def add_graph(self, graph: Graph) -> str:
        """A graph that is already here, to the last weight and position, is not added again."""
        with self.lock:
            for item in self.graphs():
                if item.facts.fingerprint == graph.fingerprint and self._holds(item, graph):
                    return item.key
            self._check_room()
            return self.store.add_graph(self.owner, graph).key

    def _holds(self, item: GraphItem, graph: Graph) -> bool:
        try:
            return graph.is_same_as(self.store.files.graph(item))
        except GatvizError:  # a damaged copy is replaced by uploading the graph again
            return False

    def add_model(self, saved: Saved, graph_key: str | None = None) -> Model:
        """Without a key, the model joins a graph that is the same as its own, or brings its own."""
        with self.lock:
            for item in self.runs():
                if self.store.files.is_file_of(item, saved):
                    return self.model(item)
            self._check_room()
            if graph_key is None or graph_key not in self.graph_titles():
                name = saved.graph.catalogue_name or ""
                graph_key = name if name in CATALOGUE else self.add_graph(saved.graph)
            facts = RunFacts.of_opened(saved, graph_key)
            return self.model(self.store.add_run(self.owner, facts, saved))

    def runs_on(self, graph_key: str) -> dict[str, RunItem]:
        """Those that can be opened, by their keys."""
        runs = (item for item in self.runs() if item.facts.graph == graph_key)
        return {item.key: item for item in runs if item.can_open}

    def model(self, item: RunItem) -> Model:
        facts = item.facts
        saved = self.unsaved.get(item.private_key) or self.store.files.saved(item)
        setup = Setup.read(facts.graph, facts.link) if facts.link else None
        return Model(item.key, facts.graph, saved, item.title, setup, facts.name)

    def shared_model(self, key: str) -> Model | None:
        item = self.store.shared(key.removeprefix(SHARED)) if key.startswith(SHARED) else None
        if item is None or item.file is None:
            self.shared_keys.pop(key, None)
            return None
        self.shared_keys[key] = None
        title = tr("Shared: {about}", about=item.facts.summary.describe())
        return Model(key, key, self.store.files.saved(item), title)

    def rename(self, item: Item, name: str) -> None:
        """An empty name gives a run its number back, and leaves a graph as it was."""
        name = name.strip()[:MAX_NAME_LETTERS]
        if name or isinstance(item, RunItem):
            self._update(item, name=name)

    def _update(self, item: Item, **changed_facts: Any) -> None:
        if known := self.unlisted.get(item.private_key):
            facts = replace(known.facts, **changed_facts)
            self.unlisted[item.private_key] = replace(known, facts=facts)
        else:
            self.store.update(item, **changed_facts)

    def delete(self, *items: Item) -> list[Item]:
        """A graph takes its runs with it. All of them go, and are returned, or none does."""
        with self.lock:
            keys = {item.private_key for item in items}
            runs = [
                run for run in self.runs() if run.private_key in keys or run.facts.graph in keys
            ]
            graphs = [graph for graph in self.graphs() if graph.private_key in keys]
            if any(run.is_training for run in runs):
                raise GatvizError("Stop its training first.")
            doomed: list[Item] = [*runs, *graphs]
            for item in doomed:
                self._remove(item)
            return doomed

    def _remove(self, item: Item) -> None:
        if item.private_key in self.unlisted:
            del self.unlisted[item.private_key]
        else:
            self.store.delete(item)
        self.unsaved.pop(item.private_key, None)

    def plan_of(self, item: RunItem) -> Plan | None:
        """How to train a run again, if that is known."""
        facts = item.facts
        if facts.link:
            return Setup.read(facts.graph, facts.link)
        recipe = Recipe(**facts.recipe) if facts.recipe else None
        if facts.graph in CATALOGUE:
            return Setup(facts.graph, recipe, tuple(facts.options.items())) if recipe else None
        graph = self.graph(facts.graph)
        if graph and recipe:
            return OwnSetup(graph, recipe)
        # The first layout has no recipes, but a training without changes had the default one.
        if graph and not item.file and not facts.changes:
            return OwnSetup(graph, default_recipe(graph))
        return None

    def begin(
        self,
        graph_key: str,
        plan: Plan,
        submit: Callable[[], Ticket],
        is_twin: bool = False,
        name: str = "",
    ) -> RunItem | None:
        """Train, unless the same is under way, or is done already and is returned.

        The run is listed before it trains, and saved at its end even if the visitor has left.
        """
        with self.lock:
            for item in self.runs_on(graph_key).values():
                if plan.key in (item.facts.link, item.facts.plan_key):
                    return item
            under_way = [each.item.facts for each in self.pending if not each.filed.is_set()]
            if any(facts.graph == graph_key and facts.plan_key == plan.key for facts in under_way):
                return None
            if len(under_way) >= MAX_TRAININGS:
                raise GatvizError(
                    "You have {max_trainings} trainings under way. Let one end, or stop it.",
                    max_trainings=MAX_TRAININGS,
                )
            self._check_room()
            item = self._list(RunFacts.of_planned(plan, graph_key, name))
            try:
                pending = Pending(self, submit(), item, plan, is_twin)
            except GatvizError:
                self._remove(item)
                raise
            self.pending.append(pending)
        threading.Thread(target=pending.file_when_done, daemon=True).start()
        return None

    def begin_study(self, key: StudyKey, submit: Submit) -> None:
        """Begin it, or carry on with it. A visitor has one under way, so any other is stopped."""
        with self.lock:
            study = self.studies.get(key) or SeedStudy(key.recipes)
            others = [(each, other) for each, other in self.studies.items() if each != key]
            for _, other in others:
                other.stop()
            self.studies = dict([*others, (key, study)][-MAX_STUDIES:])
            study.start(submit)

    def _list(self, facts: RunFacts) -> RunItem:
        """In memory if the store cannot take it, which must not keep anyone from the catalogue."""
        try:
            return self.store.add_run(self.owner, facts)
        except GatvizError:
            if len(self.unlisted) >= MAX_UNSAVED:
                raise
        number = 1 + max((each.number for each in self.runs()), default=0)
        item = RunItem(owner=self.owner, number=number, facts=facts)
        self.unlisted[item.private_key] = item
        return item

    def file(self, item: RunItem, run: Run, plan: Plan) -> None:
        summary = summarise(run)
        changed_facts: dict[str, Any] = {"summary": summary, "process": None}
        if summary.state is State.STOPPED:  # it is then not what its plan gives
            changed_facts["plan_key"] = None
            if isinstance(plan, Setup):
                changed_facts["link"] = replace(plan, stop=run.epochs).key
        if item.private_key in self.unlisted:
            self._update(item, **changed_facts)
            self.unsaved[item.private_key] = run
            return
        try:
            self.store.update(item, run, **changed_facts)
        except GatvizError as error:
            self.unsaved[item.private_key] = run
            why = Message(
                "{error} The run is in memory only: download it to keep it.", error=error.message
            )
            self.failure = Failure(item.facts.graph, why)

    def abandon(self, item: RunItem, why: str) -> None:
        self.failure = Failure(item.facts.graph, why)
        with suppress(GatvizError):  # it is then listed as cut off after the next restart
            self._remove(item)

    def take_over(self, visitor: "Workspace") -> None:
        """A browser's work joins the owner's, with the trainings that are under way."""
        with visitor.lock, self.lock:
            self.studies = visitor.studies | self.studies
            visitor.studies = {}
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
