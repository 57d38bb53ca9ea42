"""The named graphs, each with its card and its training defaults."""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Any

from gatviz.core.errors import GatvizError, require_choice, require_range
from gatviz.core.graph import Graph
from gatviz.core.recipe import PRESETS, Recipe
from gatviz.datasets import generators, molecules, published, samples, treebanks
from gatviz.datasets.downloads import ProgressBars, Source
from gatviz.messages import Message, tr


@dataclass(frozen=True)
class Card:
    title: str
    nodes: str
    edges: str
    classes: str
    credit: str
    look_for: str


@dataclass(frozen=True)
class Dial:
    """One adjustable size or amount of a generator."""

    label: str
    default: float
    low: float
    high: float


MADE_SPLITS = ("random", "scaffold")
_HERE = files("gatviz.datasets")
CARDS = tomllib.loads((_HERE / "cards.toml").read_text("utf-8"))
_SOURCES = json.loads((_HERE / "sources.json").read_text("utf-8"))


def card_of(name: str) -> Card:
    return Card(**{part: tr(words) for part, words in CARDS[name].items()})


@dataclass(frozen=True)
class Entry:
    name: str
    build: Callable[..., Graph]
    recipe: Recipe
    dials: dict[str, Dial] = field(default_factory=dict)
    is_slow: bool = False  # the app asks before training it
    predicts_graphs: bool = False
    is_weighted: bool = False
    split: str | None = None  # of molecules: the one that their publishers recommend

    @property
    def card(self) -> Card:
        return card_of(self.name)

    @property
    def source(self) -> Source | None:
        return Source(**_SOURCES[self.name]) if self.name in _SOURCES else None

    def is_at_hand(self) -> bool:
        return self.source is None or self.source.is_at_hand()

    @property
    def default_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {key: dial.default for key, dial in self.dials.items()}
        if self.split:
            options["split"] = self.split
        return options

    def load(self, progress: ProgressBars | None = None, /, **options: Any) -> Graph:
        for key, value in options.items():
            self._check_option(key, value)
        defaults = self.default_options
        chosen = defaults | options
        if self.source:
            graph = self.build(self.name, self.source.read(progress), **chosen)
        else:
            graph = self.build(**chosen)
        changed = tuple(differences(options, defaults).items())
        return replace(graph, catalogue_name=self.name, options=changed)

    def _check_option(self, key: str, value: object) -> None:
        if key == "split":
            if not self.split:
                raise GatvizError("{name} has a fixed split.", name=self.name)
            require_choice(Message("split of {graph}", graph=self.name), value, MADE_SPLITS)
        elif not self.dials:
            raise GatvizError(
                "{name} is a fixed graph, so it has no option {key!r}.", name=self.name, key=key
            )
        else:
            require_choice(Message("option of {graph}", graph=self.name), key, self.dials)
            require_range(key, value, self.dials[key].low, self.dials[key].high)


def differences(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """The values that are not their default, in the order of the defaults."""
    return {key: values[key] for key in defaults if key in values and values[key] != defaults[key]}


_SEED = Dial("Graph seed", 0, 0, 9999)
_ONE_LAYER = Recipe(layers=1, readout=True, learning_rate=0.02, patience=0, init="quiet")
_SOCIAL = Recipe(dropout=0.3, learning_rate=0.02, epochs=150, patience=0, edge_features=False)
_GRAPHS = PRESETS["graphs"]
_WORDS = PRESETS["inductive"]
_BINARY = Recipe(learning_rate=0.02, weight_decay=0.0, residual=True, readout=True, patience=50)

CATALOGUE = {
    entry.name: entry
    for entry in [
        Entry(
            "two-clues",
            generators.two_clues,
            replace(_ONE_LAYER, heads=2, width=32, weight_decay=0.001, epochs=200),
            {
                "questions": Dial("Questions", 96, 24, 2000),
                "decoys": Dial("Decoys per question", 4, 0, 12),
                "seed": _SEED,
            },
        ),
        Entry(
            "molecules",
            molecules.acids,
            replace(_GRAPHS, layers=2, epochs=30, batch_size=32, learning_rate=0.01, dropout=0.3),
            predicts_graphs=True,
            split="random",
        ),
        Entry("five-nodes", samples.five_nodes, replace(_ONE_LAYER, heads=2, width=2, epochs=100)),
        Entry("karate", samples.karate, _SOCIAL, is_weighted=True),
        Entry("les-miserables", samples.les_miserables, _SOCIAL, is_weighted=True),
        Entry(
            "dictionary-lookup",
            generators.dictionary_lookup,
            replace(_ONE_LAYER, heads=1, width=32, weight_decay=0.001),
            {
                "keys": Dial("Keys per book", 8, 2, 20),
                "dictionaries": Dial("Books", 60, 5, 500),
                "seed": _SEED,
            },
        ),
        Entry(
            "noisy-communities",
            generators.noisy_communities,
            replace(_ONE_LAYER, epochs=150),
            {
                "nodes": Dial("Nodes", 240, 30, 200_000),
                "classes": Dial("Communities", 3, 2, 10),
                "degree": Dial("Links per node", 8, 1, 40),
                "crossing": Dial("Share of links across communities", 0.3, 0.0, 1.0),
                "noise": Dial("Feature noise", 0.5, 0.0, 3.0),
                "seed": _SEED,
            },
        ),
        Entry("cora", published.planetoid, PRESETS["paper"]),
        Entry("citeseer", published.planetoid, PRESETS["paper"]),
        Entry("football", published.football, _SOCIAL),
        Entry("wisconsin", published.heterophilous, Recipe(dropout=0.2, normalize="row")),
        Entry("minesweeper", published.heterophilous, _BINARY),
        Entry("tolokers", published.heterophilous, _BINARY, is_slow=True),
        Entry(
            "mutagenicity",
            molecules.mutagenicity,
            replace(_GRAPHS, epochs=25, dropout=0.0),
            is_slow=True,
            predicts_graphs=True,
            split="random",
        ),
        Entry(
            "esol",
            molecules.esol,
            replace(_GRAPHS, epochs=150),
            predicts_graphs=True,
            split="random",
        ),
        Entry(
            "bbbp",
            molecules.bbbp,
            replace(_GRAPHS, epochs=40),
            predicts_graphs=True,
            split="scaffold",
        ),
        Entry("english", treebanks.treebank, _WORDS),
        Entry("japanese", treebanks.treebank, _WORDS),
    ]
}
# The small graphs that sample_graphs/ holds as CSV.
SAMPLES = ("five-nodes", "karate", "les-miserables", "two-clues", "noisy-communities")


def default_recipe(graph: Graph) -> Recipe:
    entry = CATALOGUE.get(graph.catalogue_name or "")
    if entry:
        return entry.recipe
    if graph.is_set:
        return PRESETS["graphs" if graph.predicts_graphs else "inductive"]
    return PRESETS["general"]
