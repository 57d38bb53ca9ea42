"""A sentence as words on a line, with an arc for each edge. arcs.js is its twin.

Arcs to later words rise on one side of the line, and those to earlier words on the other. So at
each word the tips arrive on one hand, and the wide ends leave on the other.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gatviz.core.arrays import Array
from gatviz.drawing.geometry import ring, tapered
from gatviz.drawing.scene import Frame, Scene
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.typesetting import set_words


class ArcFrame(Frame):
    """A sentence fitted into a box."""

    def __init__(self, scene: Scene, box: Sequence[float], font: float | None = None) -> None:
        super().__init__(scene, box, font)
        assert scene.words is not None
        self.words = scene.words
        self.setting = setting = set_words(scene.words, self.box.width, self.box.height)
        self.font = font or max(SIZES["smallestFont"], setting.font * SIZES["arcNumberSize"])
        self.has_names = setting.font > 0

        across = self.box.width if setting.runs_down else self.box.height
        mean_step = setting.length / len(self.words)
        self.full_width = min(
            mean_step * SIZES["arcWidthPerStep"] + SIZES["leastArcWidth"],
            across * SIZES["arcWidthPerDepth"],
        )
        self.mark_scale = self.full_width / SIZES["arcWidth"]
        self.hole = self.full_width * SIZES["wordLoopRadius"]
        self.radius = max(self.hole, setting.font * SIZES["wordRadius"])
        # Arcs stand this far from the line's middle, and rise at most so much further.
        self.foot = setting.tiers * setting.tier_depth / 2 + SIZES["arcGap"]
        for_numbers = self.font * (2 if setting.runs_down else 1) if self.has_names else 0
        self.rise = max(1, across / 2 - self.foot - SIZES["bareMargin"] - for_numbers)

        rows = range(len(self.words))
        self.points = np.array([self.at(setting.centres[row], self._tier(row)) for row in rows])
        self.usual_loop = usual_loop = self.loop_reach(self.full_width / 2)
        loops_at = self.foot + usual_loop if self.has_names else 0
        self.knots = np.array([self.at(centre, loops_at) for centre in setting.centres])
        self.feet = self._feet()
        self.longest = max((abs(end - start) for start, end in self.feet.values()), default=1)

    def at(self, along: float, across: float) -> tuple[float, float]:
        """From the line's start, and from its middle towards the arcs to later words."""
        x, y = self.box.middle
        along -= self.setting.length / 2
        return (x + across, y - along) if self.setting.runs_down else (x + along, y + across)

    def loop_reach(self, width: float) -> float:
        """The outer radius of a word's self-loop."""
        return self.hole + width * SIZES["wordLoopWidth"] / 2

    def _tier(self, row: int) -> float:
        """The first is on top, or at the left."""
        setting = self.setting
        offset = (row % setting.tiers - (setting.tiers - 1) / 2) * setting.tier_depth
        return offset if setting.runs_down else -offset

    def _feet(self) -> dict[tuple[int, int], tuple[float, float]]:
        """Where each arc starts and ends, along the line, by its sender and receiver."""
        pairs = {(sender, receiver) for sender, receiver in self.scene.pairs.tolist()}
        pairs = {pair for pair in pairs if pair[0] != pair[1]}
        receivers_of = defaultdict(list)
        senders_of = defaultdict(list)
        for sender, receiver in pairs:
            receivers_of[sender].append(receiver)
            senders_of[receiver].append(sender)
        return {
            (sender, receiver): (
                self._foot(sender, receiver, receivers_of[sender], is_wide=True),
                self._foot(receiver, sender, senders_of[receiver], is_wide=False),
            )
            for sender, receiver in pairs
        }

    def _foot(self, row: int, other: int, others: list[int], is_wide: bool) -> float:
        """The longest arc stands nearest the word's middle, so that a word's arcs do not cross."""
        centres = self.setting.centres
        way = 1 if other > row else -1
        beside = [each for each in others if (each - row) * way > 0]
        longer = sum((each - other) * way > 0 for each in beside)
        room = abs(centres[row + way] - centres[row]) * SIZES["feetShare"]
        passes_loop = self.has_names and is_wide == (way > 0)
        clear = min(room / 2, self.usual_loop) if passes_loop else 0
        widest = self.full_width * (SIZES["wideFootStep"] if is_wide else SIZES["tipFootStep"])
        step = min(widest, (room - clear) / len(beside))
        return centres[row] + way * (clear + (longer + 0.5) * step)

    def course(self, sender: int, receiver: int) -> Array:
        """Half an ellipse."""
        start, end = self.feet[sender, receiver]
        span = abs(end - start)
        height = self.rise * (span / self.longest) ** SIZES["arcRisePower"]
        height = min(height, span * SIZES["steepestArc"])
        side = 1 if receiver > sender else -1
        points = []
        for turn in np.linspace(0, np.pi, SIZES["arcSteps"] + 1):
            along = start + (end - start) * (1 - np.cos(turn)) / 2
            points.append(self.at(along, side * (self.foot + height * np.sin(turn))))
        return np.array(points)

    def outline(self, sender: int, receiver: int, width: float) -> Array:
        if sender == receiver:
            return ring(self.knots[sender], self.hole, width * SIZES["wordLoopWidth"])
        return tapered(self.course(sender, receiver), width)

    def middle_of(self, sender: int, receiver: int) -> Array:
        if sender == receiver:
            return self.knots[sender]
        return self.course(sender, receiver)[SIZES["arcSteps"] // 2]
