"""The models that a site shows: a page for each graph."""

from dataclasses import dataclass

import numpy as np

from gatviz.analysis.measures import unevenness
from gatviz.course.results import two_clues_run
from gatviz.datasets.catalogue import card_of
from gatviz.drawing.standalone import Handout, handout_of
from gatviz.messages import tr
from gatviz.model.saved import Saved
from gatviz.model.shipped import SHIPPED, shipped_run

MAX_GRAPHS = 50  # of one set


@dataclass(frozen=True)
class Exhibit:
    key: str  # which names its files
    saved: Saved
    card: str = ""  # of the catalogue, or of a shipped model

    @property
    def page_count(self) -> int:
        return min(self.saved.graph.num_graphs, MAX_GRAPHS)

    def file(self, position: int) -> str:
        return f"{self.key}-{position + 1}.html"

    def handout(self, position: int) -> Handout:
        """It opens on the most uneven head, which is the one that its sentence speaks of."""
        whole = self.saved.attention()
        attention = whole.graphs[position] if whole.graph.is_set else whole
        if attention.graph.predicts_graphs:
            handout = handout_of(attention)
        else:
            by_layer = [np.nan_to_num(unevenness(layer)) for layer in attention.layers]
            layer = int(np.argmax([heads.max() for heads in by_layer]))
            handout = handout_of(attention, layer, head=int(by_layer[layer].argmax()))
        return handout._replace(title=" · ".join(filter(None, [self.name(position), whole.about])))

    def name(self, position: int) -> str:
        graph = self.saved.graph
        return graph.shown.graphs[position] if graph.is_set else graph.shown.title

    def title(self) -> str:
        return card_of(self.card).title if self.card else self.saved.graph.shown.title

    def about(self) -> str:
        if self.card:
            card = card_of(self.card)
            return " ".join([card.nodes, card.edges, card.look_for, card.credit])
        count = self.saved.graph.num_graphs
        if count > MAX_GRAPHS:
            return tr("The first {some} of {all:,} graphs.", some=MAX_GRAPHS, all=count)
        return ""

    def what_it_reveals(self) -> str:
        graph = self.saved.graph
        parts = "the nodes' ids and names, the edges and their weights"
        if graph.bonds is not None:
            parts = "the molecules' names and structures"
        elif graph.is_text:
            parts = "the sentences, word for word, and their parses"
        name = graph.name
        if graph.is_set:
            name += f" ({self.page_count} of {graph.num_graphs:,} graphs)"
        return (
            f"{name}: whoever can open the site can read {parts}, the targets, the split, the"
            " predictions, the scores and the attention at each stored epoch. The model's weights"
            " and the table of features are not written."
        )


def own_exhibits(runs: list[Saved]) -> list[Exhibit]:
    return [Exhibit(f"run-{number}", saved) for number, saved in enumerate(runs, start=1)]


def shipped_exhibits() -> list[Exhibit]:
    exhibits = [Exhibit(name, shipped_run(name), card=name) for name in SHIPPED]
    return [*exhibits, Exhibit("two-clues", two_clues_run(), card="two-clues")]
