"""A model on a catalogue graph, described fully enough for any server to train it again."""

from dataclasses import asdict, dataclass
from typing import Any

from gatviz.core.errors import errors_about
from gatviz.core.recipe import Recipe
from gatviz.datasets.catalogue import CATALOGUE, differences
from gatviz.messages import Message

Dials = tuple[tuple[str, Any], ...]
DEFAULT_MODEL = "default"
DIAL_PREFIX = "graph."  # sets a dial apart from a recipe's setting of the same name


@dataclass(frozen=True)
class Setup:
    graph: str
    recipe: Recipe
    dials: Dials = ()  # the generator's options, or the split
    stop: int | None = None  # the epoch at which someone pressed Stop

    @property
    def changes(self) -> dict[str, Any]:
        """Whatever differs from the catalogue's defaults, by its name in a link."""
        entry = CATALOGUE[self.graph]
        changes = differences(asdict(self.recipe), asdict(entry.recipe))
        for name, value in differences(dict(self.dials), entry.default_options).items():
            changes[DIAL_PREFIX + name] = value
        if self.stop is not None:
            changes["stop"] = self.stop
        return changes

    @property
    def key(self) -> str:
        """As a link has it: "heads:2,seed:3,graph.decoys:8"."""
        texts = (f"{key}:{value}".removesuffix(".0") for key, value in self.changes.items())
        return ",".join(texts) or DEFAULT_MODEL

    @classmethod
    def read(cls, graph: str, key: str) -> "Setup":
        """The setup that has this `key`."""
        entry = CATALOGUE[graph]
        defaults = entry.default_options
        with errors_about("The link's settings cannot be read"):
            values = _read_values(key, defaults)
        dials = {name: values.pop(DIAL_PREFIX + name, value) for name, value in defaults.items()}
        stop = values.pop("stop", None)
        recipe = entry.recipe.changed(**values)
        return cls(graph, recipe, tuple(differences(dials, defaults).items()), stop)


def _read_values(key: str, dials: dict[str, Any]) -> dict[str, Any]:
    """Each is given the type of its default."""
    if key == DEFAULT_MODEL:
        return {}
    types = {name: type(value) for name, value in asdict(Recipe()).items()}
    types |= {DIAL_PREFIX + name: type(value) for name, value in dials.items()}
    types["stop"] = int
    values = {}
    for part in key.split(","):
        name, _, text = part.partition(":")
        if name not in types:
            raise ValueError(Message("there is no setting {name!r}", name=name))
        if types[name] is bool:
            values[name] = ["False", "True"].index(text) == 1  # any other text is an error
        else:
            values[name] = types[name](text)
    return values
