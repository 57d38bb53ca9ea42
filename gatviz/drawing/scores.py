"""The user's own score for each edge, as one more panel beside the heads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gatviz.analysis.own_values import EdgeScores
from gatviz.core.attention_layer import LayerAttention
from gatviz.drawing import theme
from gatviz.drawing.cutout import Cutout
from gatviz.drawing.scene import Panel
from gatviz.messages import tr
from gatviz.messages.quoting import shorten

MAX_NAME_LENGTH = 30


@dataclass(frozen=True)
class ScorePanel:
    source: LayerAttention
    scores: EdgeScores
    name: str

    @cached_property
    def layer(self) -> LayerAttention:
        """The scores' sizes as one head, so that a focus view makes room for the largest."""
        edges = self.scores.edges
        source = self.source
        sizes = np.abs(self.scores.values)[:, None]
        return LayerAttention(
            source.num_nodes, source.senders[edges], source.receivers[edges], sizes
        )

    @cached_property
    def full(self) -> float:
        """The end of the scale, which is the same whichever node is the focus."""
        return float(np.abs(self.scores.values).max(initial=0)) or 1.0

    @cached_property
    def is_signed(self) -> bool:
        return bool((self.scores.values < 0).any())

    def panel(self, cutout: Cutout) -> Panel:
        """Given the cutout of `layer`."""
        values = cutout.drawn(self.scores.values)
        texts = [self._text(value) for value in values]
        tones = np.clip(values / self.full, -1, 1)  # the summed rest may lie past the scale's end
        title = theme.plain(self.name, MAX_NAME_LENGTH)
        return Panel(cutout.scene, title, tones, tones, full_difference=1, texts=texts)

    def notes(self) -> list[str]:
        name = shorten(self.name, MAX_NAME_LENGTH)
        full = f"{self.full:.3g}"
        if self.is_signed:
            scale = tr(
                "“{name}” has its own scale: from −{full} (wide, teal) through 0 (thin, grey) to"
                " +{full} (wide, magenta).",
                name=name,
                full=full,
            )
        else:
            scale = tr(
                "“{name}” has its own scale: from 0 (thin, grey) to {full} (wide, magenta).",
                name=name,
                full=full,
            )
        unscored = len(self.source.senders) - len(self.scores.edges)
        if not unscored:
            return [scale]
        return [scale, tr("It leaves out {count:edge|edges} with no score.", count=unscored)]

    def _text(self, value: float) -> str:
        size = f"{abs(value):.3g}"
        if not self.is_signed or value == 0:
            return size
        return f"−{size}" if value < 0 else f"+{size}"
