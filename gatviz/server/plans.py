"""What to train, and how that differs from the defaults."""

import hashlib
from dataclasses import asdict, dataclass
from typing import Any

from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.datasets.catalogue import CATALOGUE, default_recipe, differences
from gatviz.datasets.setups import Setup

# By name. Where a recipe's and a graph's are together, the graph's are named as in "graph.seed".
Settings = dict[str, Any]


@dataclass(frozen=True)
class OwnSetup:
    """Like a `Setup`, but it holds its graph, so no link can describe it."""

    graph: Graph
    recipe: Recipe

    @property
    def changes(self) -> Settings:
        return changes_from_defaults(self.graph, self.recipe)

    @property
    def key(self) -> str:
        """Equal for those that give the same run."""
        text = repr((self.graph.fingerprint, self.recipe))
        return hashlib.sha256(text.encode()).hexdigest()[:32]


Plan = Setup | OwnSetup


def options_of(graph: Graph) -> Settings:
    """Those of a catalogue graph's options that differ from its defaults."""
    if graph.catalogue_name not in CATALOGUE:
        return {}
    return differences(dict(graph.options), CATALOGUE[graph.catalogue_name].default_options)


def changes_from_defaults(graph: Graph, recipe: Recipe | None) -> Settings:
    options = {f"graph.{name}": value for name, value in options_of(graph).items()}
    if recipe is None:
        return options
    return differences(asdict(recipe), asdict(default_recipe(graph))) | options
