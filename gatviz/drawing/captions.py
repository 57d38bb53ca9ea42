"""The text of a sentence: its words, and the α of its lit arcs. captions.js is its twin."""

import math

import numpy as np

from gatviz.core.arrays import Array
from gatviz.drawing import theme
from gatviz.drawing.arcs import ArcFrame
from gatviz.drawing.labels import Label, Placer, Spot
from gatviz.drawing.scene import Panel
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.typesetting import word_size


def word_labels(frame: ArcFrame, panel: Panel) -> list[Label]:
    colouring = frame.scene.colouring
    raised = SIZES["lineHeight"] * frame.setting.tag_font / 2
    labels = []
    for row, (word, (x, y)) in enumerate(zip(frame.words, frame.points, strict=True)):
        text = f"<b>{word.text}</b>" if row == frame.scene.lit else word.text
        look = colouring.looks[colouring.groups[row]]
        if panel.has_coloured_nodes and not look.span:
            text = theme.tinted(text, look.colour)
        labels.append(Label(x, y + raised, text))
    return labels


def thread(frame: ArcFrame) -> Array:
    """[word, end, xy]: lines from each word to the next, which lead the eye between tiers."""
    setting = frame.setting
    sizes = np.array([word_size(word, setting.font, setting.tag_font) for word in frame.words])
    across = np.array([1, 0] if setting.runs_down else [0, 1])
    way = np.sign(np.diff(frame.points, axis=0)) * across
    starts = frame.points[:-1] + way * sizes[:-1] / 2
    ends = frame.points[1:] - way * sizes[1:] / 2
    return np.stack([starts, ends], axis=1)


def tag_labels(frame: ArcFrame) -> list[Label]:
    lowered = SIZES["labelHalfHeight"] * frame.setting.font
    places = zip(frame.words, frame.points, strict=True)
    return [Label(x, y - lowered, word.tag) for word, (x, y) in places]


class ArcPlacer(Placer):
    """Numbers the lit word's arcs, each just outside its curve."""

    frame: ArcFrame

    def place_all(self) -> "ArcPlacer":
        if self.scene.lit is not None and self.frame.has_names:
            shown = [edge for edge in self.scene.own if self.panel.is_shown[edge]]
            for edge in sorted(shown, key=lambda edge: -self.panel.sizes[edge]):
                self._number(edge)
        return self

    def _number_spots(self, edge: int) -> list[Spot]:
        frame = self.frame
        sender, receiver = self.scene.pairs[edge]
        width = float(frame.width_of(self.panel.sizes[edge]))
        if sender == receiver:
            x, y = frame.knots[sender]
            dx, dy = (1, 0) if frame.setting.runs_down else (0, 1)
            return [Spot(x, y, dx, dy, frame.loop_reach(width) + SIZES["labelPadding"])]

        course = frame.course(sender, receiver)
        spots = []
        for step in SIZES["arcNumberSteps"]:
            dx, dy = course[step + 1] - course[step - 1]
            length = math.hypot(dx, dy)
            gap = width / 2 * (1 - step / SIZES["arcSteps"]) + SIZES["labelPadding"]
            x, y = course[step]
            spots.append(Spot(x, y, -dy / length, dx / length, gap))  # every arc turns clockwise
        return spots
