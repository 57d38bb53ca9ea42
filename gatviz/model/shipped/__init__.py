"""Models that come trained, on examples of our own. `scripts/train_shipped.py` makes the files.

Each has its attention stored beside its weights, so that drawing it needs no torch.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from importlib.resources import files

import numpy as np

from gatviz.core.attention import Attention
from gatviz.core.caching import made_once
from gatviz.core.graph import Graph
from gatviz.model.saved import Saved, saved_from_bytes
from gatviz.model.training.run import Run

# Each one's name in a link, and the catalogue graph that it was trained on.
SHIPPED = {"sentences": "english", "sentences-ja": "japanese", "solubility": "esol"}
FOLDER = files(__name__)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShippedRun(Run):
    stored: Attention

    @cached_property
    def _final(self) -> Attention:
        return replace(self.stored, graph=self.graph, about=self.spec.describe())

    def one_graph(self, position: int) -> Run:
        part = self.stored.subset(np.array([position]))
        return replace(self, graph=part.graph, stored=part)

    def on(self, graph: Graph) -> Run:
        return Run(graph, self.spec, self.weights, trained_on=self.trained_on)

    def describe_score(self) -> str:
        """A handful of examples is no test."""
        assert self.trained_on is not None
        return self.trained_on.describe()


def file_names(name: str) -> tuple[str, str]:
    """Of the run, and of its attention."""
    return f"{name}.gatviz", f"{name}.attention.gatviz"


def _read(file: str) -> Saved:
    return saved_from_bytes((FOLDER / file).read_bytes(), file)


@made_once
def shipped_run(name: str) -> Run:
    run, attention = map(_read, file_names(name))
    parts = {field.name: getattr(run, field.name) for field in fields(Run)}
    return ShippedRun(**parts, stored=attention.attention())
