"""What one visitor has made. It lives in the server's memory, outlasts reloads, and is private."""

import threading
import time
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from gatviz.attention import Attention, attention_of
from gatviz.caching import remembered
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.graph import Graph
from gatviz.readers.molecules import one_molecule
from gatviz.saved import Saved, graph_of, run_of
from gatviz.training.run import Run
from gatviz.ui.jobs import Ticket

MAX_MODELS, MAX_GRAPHS, MAX_VISITORS = 12, 4, 300
IDLE_SECONDS = 12 * 3600
DEFAULT_MODEL = "default"  # a catalogue graph trained with its own settings, shared by everyone


@remembered(3)
def _at(saved: Saved, epoch: int) -> Saved:
    if isinstance(saved, Run):
        return saved.at(epoch)
    return saved.timeline.at(epoch) if saved.timeline else saved


@remembered(48)
def _part(saved: Saved, item: int, smiles: str | None) -> Saved:
    if smiles is None:
        return graph_of(saved, item)
    run = run_of(saved, "A new molecule needs the model's weights, which captured attention lacks.")
    return run.on(one_molecule(smiles, run.graph))


@dataclass(frozen=True)
class Model:
    key: str
    graph_key: str  # a catalogue name, or a key of Workspace.graphs
    saved: Saved
    whole: "Model | None" = None  # the set, if this is one graph of it

    @property
    def run(self) -> Run | None:
        """Captured attention comes without weights."""
        return self.saved if isinstance(self.saved, Run) else None

    @property
    def attention(self) -> Attention:
        return attention_of(self.saved)

    def at(self, epoch: int | None) -> "Model":
        if epoch is None:
            return self
        return replace(
            self, saved=_at(self.saved, epoch), whole=self.whole and self.whole.at(epoch)
        )

    def part(self, item: int, smiles: str | None = None) -> "Model":
        return replace(self, saved=_part(self.saved, item, smiles), whole=self)

    @property
    def title(self) -> str:
        prefix = "Default" if self.key == DEFAULT_MODEL else f"Run {self.key}"
        if not self.run:
            return f"{prefix}: {self.attention.about or 'captured attention'}"
        origin = f"seed {self.run.recipe.seed}" if self.run.recipe else "imported"
        return f"{prefix}: {self.run.spec.describe()}, {origin}"


@dataclass
class Pending:
    """A training that the visitor has started."""

    ticket: Ticket
    graph_key: str
    is_twin: bool = False


@dataclass
class Workspace:
    graphs: dict[str, Graph] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    pending: Pending | None = None
    failure: tuple[str, str] | None = None  # the graph whose last training failed, and why
    selection: dict[str, str] = field(default_factory=dict)  # the last graph and run on view
    settings: dict[str, Any] = field(default_factory=dict)  # the Train page's widgets
    last_seen: float = 0.0
    _numbers: "count[int]" = field(default_factory=lambda: count(1))

    def add_graph(self, graph: Graph) -> str:
        for key, known in self.graphs.items():
            if known is graph:
                return key
        key = f"own-{next(self._numbers)}"
        self.graphs[key] = graph
        for old in list(self.graphs)[:-MAX_GRAPHS]:
            del self.graphs[old]
            self.models = {k: model for k, model in self.models.items() if model.graph_key != old}
        return key

    def add_model(self, saved: Saved, graph_key: str | None = None) -> Model:
        """Without a key, the model joins a graph that is the same as its own, or brings its own."""
        if graph_key not in (*CATALOGUE, *self.graphs):
            graph = saved.graph
            same = (k for k, known in self.graphs.items() if known.fingerprint == graph.fingerprint)
            graph_key = (
                graph.catalogue_name if graph.catalogue_name in CATALOGUE else next(same, None)
            )
        for model in self.models.values():
            if model.saved is saved:
                return model
        number = max(map(int, self.models), default=0) + 1
        model = Model(str(number), graph_key or self.add_graph(saved.graph), saved)
        self.models = dict([*self.models.items(), (model.key, model)][-MAX_MODELS:])
        return model

    def models_on(self, graph_key: str) -> list[Model]:
        return [model for model in self.models.values() if model.graph_key == graph_key]

    def graph_titles(self) -> dict[str, str]:
        own = {
            key: f"{graph.name} ({key.replace('own-', 'your graph ')})"
            for key, graph in self.graphs.items()
        }
        return own | {name: entry.card.title for name, entry in CATALOGUE.items()}


class Workspaces:
    def __init__(self) -> None:
        self.opening: Saved | None = None  # the run that the app was started on, shown to all
        self._by_visitor: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def of(self, visitor: str) -> Workspace:
        now = time.monotonic()
        with self._lock:
            if visitor not in self._by_visitor:
                self._make_room(now)
                self._by_visitor[visitor] = workspace = Workspace()
                if self.opening:
                    model = workspace.add_model(self.opening)
                    workspace.selection = {"graph": model.graph_key, "run": model.key}
            self._by_visitor[visitor].last_seen = now
            return self._by_visitor[visitor]

    def _make_room(self, now: float) -> None:
        """Drop the idle and then, if still full, first those who have made nothing."""

        def worth(item: tuple[str, Workspace]) -> tuple[bool, float]:
            space = item[1]
            made = [model for model in space.models.values() if model.saved is not self.opening]
            opening = self.opening and self.opening.graph
            uploaded = any(graph is not opening for graph in space.graphs.values())
            return bool(made or uploaded or space.pending), space.last_seen

        active = [
            item for item in self._by_visitor.items() if now - item[1].last_seen < IDLE_SECONDS
        ]
        self._by_visitor = dict(sorted(active, key=worth)[-(MAX_VISITORS - 1) :])
