"""A model on view: a run or captured attention, at one epoch, and for one graph of a set."""

from dataclasses import dataclass, replace

from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.datasets.setups import Setup
from gatviz.messages import Message
from gatviz.model.saved import Saved
from gatviz.model.training.run import Run


@cached_per_object(3)
def _at(saved: Saved, epoch: int) -> Saved:
    return saved.at(epoch)


@cached_per_object(48)
def _part(saved: Saved, item: int, smiles: str | None) -> Saved:
    if smiles is None:
        return saved.one_graph(item)
    refusal = Message("A new molecule needs the model's weights, which captured attention lacks.")
    run = saved.require_run(refusal)
    return run.on_molecule(smiles)


@cached_per_object(4)
def _for_label(saved: Saved, label: int) -> Saved:
    return saved.for_label(label)


@dataclass(frozen=True)
class Model:
    key: str  # as a link has it
    graph_key: str  # a catalogue name, or a key of Workspace.graph_titles
    saved: Saved
    title: str
    setup: Setup | None = None  # if any server could train it again
    name: str = ""  # if its owner has given it one
    whole: "Model | None" = None  # the set, if this is one graph of it
    label: int | None = None  # if it has been narrowed to one of its yes/no labels
    with_all_labels: "Model | None" = None

    @property
    def run(self) -> Run | None:
        """Captured attention comes without weights."""
        return self.saved.run

    @property
    def attention(self) -> Attention:
        return self.saved.attention()

    def at(self, epoch: int | None) -> "Model":
        if epoch is None:
            return self
        whole = self.whole.at(epoch) if self.whole else None
        return replace(self, saved=_at(self.saved, epoch), whole=whole)

    def for_label(self, label: int | None) -> "Model":
        if label is None:
            return self
        return replace(self, saved=_for_label(self.saved, label), label=label, with_all_labels=self)

    @property
    def entire(self) -> "Model":
        """On all of its graphs, of which this may be one."""
        return self.whole or self

    @property
    def stored(self) -> "Model":
        """All of it, of which this may be one graph or one label."""
        return self.entire.with_all_labels or self.entire

    def to_bytes(self) -> bytes:
        return replace(self.saved, name=self.name).to_bytes()

    def part(self, item: int, smiles: str | None = None) -> "Model":
        return replace(self, saved=_part(self.saved, item, smiles), whole=self)
