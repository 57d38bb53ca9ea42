"""What one visitor has made. It is private, and lives in the store."""

import hashlib
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from cachetools import TTLCache

from gatviz.attention import Attention
from gatviz.caching import remembered
from gatviz.datasets.catalogue import CATALOGUE, default_recipe, differences
from gatviz.datasets.setups import Setup
from gatviz.errors import GatvizError
from gatviz.graph import Graph
from gatviz.messages import Message, listed, tr
from gatviz.model.recipe import Recipe
from gatviz.saved import Saved
from gatviz.training.loop import was_stopped
from gatviz.ui.jobs import Ticket
from gatviz.ui.model import Model
from gatviz.ui.store import Item, Store, is_running, this_process

MAX_TRAININGS, IDLE_SECONDS = 3, 12 * 3600
SHARED = "shared-"  # with a token, the key of both a shared run and its graph


def quota() -> int:
    return int(float(os.environ.get("GATVIZ_QUOTA_MB", 2000)) * 1e6)


def changed_settings(values: dict[str, Any]) -> str:
    def shown(name: str, value: Any) -> str:
        value = ("yes" if value else "no") if isinstance(value, bool) else value
        value = Message(value) if isinstance(value, str) else value
        return Message("{setting} {value}", setting=Message(name.replace("_", " ")), value=value)

    return listed(shown(*setting) for setting in values.items())


@remembered()
def describe(saved: Saved) -> dict[str, Any]:
    """What a list says of a run without opening its file."""
    facts: dict[str, Any] = {"process": None}
    if isinstance(saved, Attention):
        about = saved.about or Message("captured attention")
        return facts | {"about": about, "state": Message("captured")}
    state = origin = Message("imported")
    if saved.recipe:
        facts["seed"] = int(saved.recipe.seed)
        origin, state = Message("seed {seed}", seed=facts["seed"]), Message("finished")
        if not saved.epochs:
            state = Message("untrained")
        elif was_stopped(saved):
            state = Message("stopped at epoch {epoch:,}", epoch=saved.epochs)
    about = listed([saved.spec.describe(), origin])
    if state not in ("finished", "imported"):
        about = Message("{about} ({state})", about=about, state=state)
    return facts | {"about": about, "state": state, "score": saved.describe_score()}


@dataclass
class Pending:
    """A training that this server is doing for the visitor."""

    ticket: Ticket
    item: Item
    is_twin: bool
    filed: threading.Event = field(default_factory=threading.Event)


class Workspace:
    def __init__(self, store: Store, visitor: str, opening: Model | None = None) -> None:
        self.store, self.opening = store, opening
        self.owner = hashlib.sha256(visitor.encode()).hexdigest()  # the index holds no cookie
        self.pending: list[Pending] = []
        self.unsaved: dict[int, Saved] = {}  # runs that the disk would not take
        self.failure: tuple[str, str] | None = None  # the graph whose training failed, and why
        self.selection = {"graph": opening.graph_key, "run": opening.key} if opening else {}
        self.last_runs: dict[str, str | None] = {}  # by graph
        self.drafts: dict[str, Any] = {}  # forms and uploads, until they are used
        self.noted = 0.0

    def items(self, kind: str | None = None) -> list[Item]:
        return [
            self._current(each)
            for each in self.store.items(self.owner)
            if kind in (None, each.kind)
        ]

    def _current(self, item: Item) -> Item:
        if item.kind == "run" and (saved := self.unsaved.get(item.number)):
            facts = describe(saved) | {"state": Message("not saved: download it now"), "link": None}
            return replace(item, facts=item.facts | facts)
        if item.facts.get("process") and not is_running(item.facts["process"]):
            return replace(
                item, facts=item.facts | {"state": Message("cut off by a restart"), "process": None}
            )
        return item

    def used(self) -> int:
        return sum(item.size for item in self.items())

    def _check_room(self) -> None:
        if self.used() >= quota():
            raise GatvizError(
                "Your space on this server is full. Delete something, then try again."
            )

    def key_of(self, item: Item) -> str:
        """Others have a run of this number too, so a private key carries the owner's mark."""
        if item.kind == "graph":
            return f"own-{item.number}"
        return item.facts.get("link") or f"{item.number}-{item.owner[:8]}"

    def can_open(self, item: Item) -> bool:
        return bool(item.file) or item.number in self.unsaved

    def graph_titles(self) -> dict[str, str]:
        own = {
            self.key_of(each): tr(
                "{name} (your graph {number})", name=each.facts["name"], number=each.number
            )
            for each in self.items("graph")
        }
        if self.opening and self.opening.graph_key not in CATALOGUE:
            own = {self.opening.graph_key: self.opening.saved.graph.name} | own
        return own | {name: entry.card.title for name, entry in CATALOGUE.items()}

    def graph_name(self, key: str) -> str:
        own = (each.facts["name"] for each in self.items("graph") if self.key_of(each) == key)
        return next(own, key)

    def graph(self, key: str) -> Graph | None:
        """One that is not the catalogue's."""
        if self.opening and key == self.opening.graph_key and key not in CATALOGUE:
            return self.opening.saved.graph
        found = (each for each in self.items("graph") if self.key_of(each) == key)
        return next(map(self.store.load, found), None)

    def add_graph(self, graph: Graph) -> str:
        facts = {"name": graph.name, "fingerprint": graph.fingerprint}
        facts["names"] = hashlib.sha256(repr((graph.names, graph.graph_names)).encode()).hexdigest()
        known = next((each for each in self.items("graph") if each.facts == facts), None)
        if known is None:
            self._check_room()
        return self.key_of(known or self.store.add(self.owner, "graph", facts, graph))

    def add_model(self, saved: Saved, graph_key: str | None = None) -> Model:
        """Without a key, the model joins a graph that is the same as its own, or brings its own."""
        self._check_room()
        graph, recipe = saved.graph, getattr(saved, "recipe", None)
        if graph_key not in self.graph_titles():
            graph_key = (
                graph.catalogue_name if graph.catalogue_name in CATALOGUE else self.add_graph(graph)
            )
        changed = differences(asdict(recipe), asdict(default_recipe(graph))) if recipe else {}
        facts = describe(saved) | {"graph": graph_key, "changes": changed_settings(changed)}
        return self.model(self.store.add(self.owner, "run", facts, saved))

    def name_of(self, item: Item) -> str:
        return item.facts.get("name") or tr("Run {number}", number=item.number)

    def title_of(self, item: Item) -> str:
        return f"{self.name_of(item)}: {item.facts.get('about', item.facts['state'])}"

    def runs_on(self, graph_key: str) -> dict[str, Item]:
        runs = (each for each in self.items("run") if each.facts["graph"] == graph_key)
        return {self.key_of(each): each for each in runs if self.can_open(each)}

    def model(self, item: Item) -> Model:
        graph_key, link = item.facts["graph"], item.facts.get("link")
        saved = self.unsaved.get(item.number) or self.store.load(item)
        setup = Setup.read(graph_key, link) if link else None
        return Model(self.key_of(item), graph_key, saved, self.title_of(item), setup)

    def shared_model(self, key: str) -> Model | None:
        item = self.store.shared(key.removeprefix(SHARED)) if key.startswith(SHARED) else None
        if item is None or item.file is None:
            return None
        return Model(
            key, key, self.store.load(item), tr("Shared: {about}", about=item.facts["about"])
        )

    def delete(self, item: Item) -> None:
        """A graph takes its runs with it."""
        for run in self.items("run") if item.kind == "graph" else ():
            if run.facts["graph"] == self.key_of(item):
                self.delete(run)
        for pending in self.pending:
            if pending.item.place == item.place:
                raise GatvizError("Stop its training first.")
        self.store.delete(item)
        if item.kind == "run":
            self.unsaved.pop(item.number, None)

    def begin(
        self,
        graph_key: str,
        what: Setup | tuple[Graph, Recipe],
        submit: Callable[[], Ticket],
        is_twin: bool,
    ) -> None:
        """The run is listed before it trains, and saved at its end even if the visitor has left."""
        setup = what if isinstance(what, Setup) else None
        if setup and any(
            (each.item.facts["graph"], each.item.facts["link"]) == (graph_key, setup.key)
            for each in self.pending
        ):
            return
        if sum(not each.filed.is_set() for each in self.pending) >= MAX_TRAININGS:
            raise GatvizError(
                "You have {max_trainings} trainings under way. Let one end, or stop it.",
                max_trainings=MAX_TRAININGS,
            )
        self._check_room()
        changed = (
            what.changes
            if isinstance(what, Setup)
            else differences(asdict(what[1]), asdict(default_recipe(what[0])))
        )
        facts = {
            "graph": graph_key,
            "link": setup and setup.key,
            "changes": changed_settings(changed),
        }
        item = self.store.add(
            self.owner, "run", facts | {"state": Message("in training"), "process": this_process()}
        )
        try:
            pending = Pending(submit(), item, is_twin)
        except GatvizError:
            self.store.delete(item)
            raise
        self.pending.append(pending)
        threading.Thread(target=self._file, args=(pending, setup), daemon=True).start()

    def _file(self, pending: Pending, setup: Setup | None) -> None:
        ticket, item = pending.ticket, pending.item
        ticket.done.wait()
        run, graph_key = ticket.result, item.facts["graph"]
        try:
            if run is None:
                self.failure = (
                    graph_key,
                    ticket.error or Message("Cancelled before training began."),
                )
                self.store.delete(item)
            else:
                stop = run.epochs if was_stopped(run) else None
                link = setup and replace(setup, stop=stop).key
                self.store.update(item, describe(run) | {"link": link}, run)
        except GatvizError as error:
            if run is not None:
                self.unsaved[item.number] = run
                self.failure = (
                    graph_key,
                    Message(
                        "{error} The run is in memory only: download it to keep it.",
                        error=error.message,
                    ),
                )
        finally:
            pending.filed.set()


class Workspaces:
    def __init__(self, store: Store) -> None:
        self.store, self._lock = store, threading.Lock()
        self.opening: Model | None = None  # the run that the app was started on, shown to all
        self._recent: TTLCache[str, Workspace] = TTLCache(1000, IDLE_SECONDS)

    def open_on(self, saved: Saved, file: bytes) -> None:
        key, name = f"file-{hashlib.sha256(file).hexdigest()[:8]}", saved.graph.catalogue_name
        graph_key = name if name and name in CATALOGUE else key
        self.opening = Model(
            key, graph_key, saved, Message("From the file: {about}", about=describe(saved)["about"])
        )

    def of(self, visitor: str) -> Workspace:
        with self._lock:
            workspace = self._recent.get(visitor) or Workspace(self.store, visitor, self.opening)
            self._recent[visitor] = workspace
        if time.time() > workspace.noted + IDLE_SECONDS:
            workspace.noted = time.time()
            with suppress(GatvizError):  # a full disk must not stop anyone reading
                if workspace.items():
                    self.store.seen(workspace.owner)
        return workspace
