"""A model on a catalogue graph, described fully enough for any server to train it again."""

from dataclasses import asdict, dataclass
from typing import Any

from gatviz.core.errors import errors_about
from gatviz.core.recipe import Recipe
from gatviz.datasets.catalogue import CATALOGUE, differences
from gatviz.messages import Message

Dials = tuple[tuple[str, Any], ...]
DEFAULT_MODEL = "default"


@dataclass(frozen=True)
class Setup:
    graph: str
    recipe: Recipe
    dials: Dials = ()  # the generator's options, or the split
    stop: int | None = None  # the epoch at which someone pressed Stop

    @property
    def changes(self) -> dict[str, Any]:
        dials = differences(dict(self.dials), CATALOGUE[self.graph].default_options)
        return (
            differences(asdict(self.recipe), asdict(CATALOGUE[self.graph].recipe))
            | {f"graph.{key}": value for key, value in dials.items()}
            | ({} if self.stop is None else {"stop": self.stop})
        )

    @property
    def key(self) -> str:
        """As a link has it: "heads:2,seed:3,graph.decoys:8"."""
        texts = (f"{key}:{value}".removesuffix(".0") for key, value in self.changes.items())
        return ",".join(texts) or DEFAULT_MODEL

    @classmethod
    def read(cls, graph: str, key: str) -> "Setup":
        dials = CATALOGUE[graph].default_options
        kinds = asdict(Recipe()) | {f"graph.{name}": dials[name] for name in dials} | {"stop": 0}
        values: dict[str, Any] = {}
        with errors_about("The link's settings cannot be read"):
            for part in key.split(",") if key != DEFAULT_MODEL else ():
                name, _, text = part.partition(":")
                if name not in kinds:
                    raise ValueError(Message("there is no setting {name!r}", name=name))
                kind = type(kinds[name])
                values[name] = bool(["False", "True"].index(text)) if kind is bool else kind(text)
        chosen = {name: values.pop(f"graph.{name}", dials[name]) for name in dials}
        stop = values.pop("stop", None)
        recipe = CATALOGUE[graph].recipe.changed(**values)
        return cls(graph, recipe, tuple(differences(chosen, dials).items()), stop)
