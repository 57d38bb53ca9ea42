"""Uploaded graph files with the user's choices, until the graph is taken."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gatviz.core.attention import Attention
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import GatvizError, TargetNeededError
from gatviz.core.graph import Graph
from gatviz.datasets.loading import read_uploads
from gatviz.readers.interpreting import Reading
from gatviz.readers.raw import Choices

PREVIEWED_GRAPHS = 3  # of a set


@dataclass
class Draft:
    """A choice that fails leaves the last reading."""

    files: list[tuple[str, bytes]]
    choices: Choices = field(default_factory=Choices)
    reading: Reading | None = None
    preview: Attention | None = None
    error: str = ""
    equal_targets: list[str] = field(default_factory=list)  # between which the user must choose

    @property
    def offered(self) -> dict[str, list[str]]:
        """The alternatives for each role, such as "label", that a field of `Choices` names."""
        return self.reading.offered if self.reading else {}

    def current(self, role: str) -> Any:
        """The user's choice, or else gatviz's."""
        chosen = getattr(self.choices, role)
        if chosen is None and self.reading:
            return getattr(self.reading.made, role)
        return chosen

    def choose(self, role: str, value: object) -> None:
        """None leaves it to gatviz."""
        changes: dict[str, Any] = {role: value}
        if role == "label":
            changes["features"] = None  # the old target may now be a feature, and the new one not
            changes["task"] = "labels" if isinstance(value, list) else None
        elif role == "task" and value != "labels" and isinstance(self.current("label"), list):
            changes["label"] = self.current("label")[0]  # other tasks have one target
        self.choices = replace(self.choices, **changes)
        self.read()

    def read(self) -> None:
        self.equal_targets = []
        try:
            self.reading = read_uploads(self.files, self.choices)
            self.preview = _plain_average(_first_few(self.reading.graph))
            self.error = ""
        except GatvizError as error:
            self.error = error.message
            if isinstance(error, TargetNeededError):
                self.equal_targets = error.columns


def _first_few(graph: Graph) -> Graph:
    if not graph.is_set:
        return graph
    return graph.subset(np.arange(min(graph.num_graphs, PREVIEWED_GRAPHS)))


def _plain_average(graph: Graph) -> Attention:
    senders, receivers = graph.looped_edges
    degree = np.bincount(receivers)
    alpha = (1 / degree[receivers, None]).astype(np.float32)
    return Attention(graph, (LayerAttention(graph.num_nodes, senders, receivers, alpha),))
