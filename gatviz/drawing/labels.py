"""Names and numbers placed where they cover nothing. labels.js does the same."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gatviz.drawing import theme
from gatviz.drawing.geometry import SIZES
from gatviz.drawing.scene import Frame, Panel
from gatviz.messages.quoting import shorten

Label = tuple[Any, ...]  # x, y and text


class Placer:
    """A label that finds no room is left to the hover text."""

    def __init__(self, frame: Frame, panel: Panel) -> None:
        self.frame, self.panel, self.scene = frame, panel, panel.scene
        self.taken: list[Any] = []
        self.names: list[Label] = []
        self.values: list[Label] = []

    def _half_size(self, *lines: str) -> tuple[float, float]:
        widths = (sum(1 if ord(c) > 0x2E80 else 0.56 for c in line) for line in lines)
        return max(widths) * self.frame.font / 2 + 1, len(lines) * self.frame.font * 0.55

    def _beside(self, half: tuple[float, float], spots: Iterable[tuple[Any, ...]]) -> Any:
        """The first free place. A spot is a point, a direction from it and a gap."""
        (left, bottom, right, top), (w, h) = self.frame.box, half
        for x0, y0, dx, dy, gap in spots:
            reach = max(abs(dx), abs(dy))
            x = max(left + w, min(right - w, x0 + dx * (gap + w / reach)))
            y = y0 + dy * (gap + h / reach)
            if (
                bottom <= y - h
                and y + h <= top
                and not any(abs(x - a) < w + c and abs(y - b) < h + d for a, b, c, d in self.taken)
            ):
                self.taken.append((x, y, w, h))
                return x, y
        return None

    def name(self, row: int, number: str = "") -> None:
        frame, scene = self.frame, self.scene
        (x, y), (dx, dy) = frame.points[row], (0.0, -1.0)
        if scene.ring is not None and row:
            dx, dy = frame.direction(0, row)
        up = 1 if dy > 0.01 else -1
        across, gap = 1 if dx >= -0.01 else -1, 1.3 * frame.radius + 2
        ways = [(dx, dy, gap), (0, up, gap), (across, 0, gap), (0, -up, gap)]
        if (
            number
        ):  # on a crowded ring, a name anywhere but outwards would seem to be its neighbour's
            ways = [ways[2 if abs(dx) > 0.5 else 0], (dx, dy, gap + frame.font)]
        caption = [scene.captions[row]] if scene.captions and scene.captions[row] else []
        for length in SIZES["nameLengths"]:
            name = shorten(scene.names[row], length, 3)
            half = self._half_size(f"{name} {number}".strip(), *caption)
            if at := self._beside(half, [(x, y, *way) for way in ways]):
                ends = [f" <b>{number}</b>"] * bool(number) + [f"<br><b>{c}</b>" for c in caption]
                self.names.append((*at, theme.plain(name) + "".join(ends)))
                return

    def number(self, edge: int) -> None:
        frame, text = self.frame, self.panel.text(edge)
        sender, receiver = self.scene.pairs[edge]
        (x, y), (x1, y1) = frame.points[sender], frame.points[receiver]
        width = frame.width_of(self.panel.sizes[edge])
        if sender == receiver:
            spots = [(x, y, 0.0, 1.0, 2 * frame.loop_radius(sender) + frame.radius / 2 + width / 2)]
        else:
            dx, dy = frame.direction(sender, receiver)
            sides = [1] if self.scene.paired else [1, -1] if dx < -0.01 else [-1, 1]
            spread = width * (1 if self.scene.paired else 0.5)
            spots = [
                (x + (x1 - x) * t, y + (y1 - y) * t, dy * side, -dx * side, spread * (1 - t))
                for t in (0.5, 0.35, 0.65)
                for side in sides
            ]
        if text and (at := self._beside(self._half_size(text), spots)):
            self.values.append((*at, text))

    def halo_numbers(self, halo: Panel) -> None:
        """On the few nodes that stand out most."""
        frame = self.frame
        self.taken += [(x, y, frame.radius, frame.radius) for x, y in frame.points]
        for row in np.argsort(-halo.sizes, kind="stable")[:3]:
            spots = [(*frame.points[row], *way, frame.radius + 1) for way in SIZES["compass"]]
            stands_out = abs(halo.tones[row]) > 0.25 and halo.sizes[row] > 0.08
            if stands_out and (at := self._beside(self._half_size(halo.text(row)), spots)):
                self.values.append((*at, halo.text(row)))

    def place_all(self) -> "Placer":
        frame, panel, scene = self.frame, self.panel, self.scene
        (left, bottom, right, top), nodes = frame.box, len(scene.names)
        is_whole, is_crowded = scene.ring is None, (scene.ring or 0) > SIZES["crowdedRing"]
        area = (right - left) * (top - bottom)
        is_roomy = frame.has_names and nodes * SIZES["roomPerName"] <= area
        if panel.halo and frame.radius >= SIZES["lettered"]:
            self.halo_numbers(panel.halo)
        if is_whole and (not is_roomy or scene.strokes is not None):
            return self
        for x, y in frame.points[: nodes if is_roomy else 1 + (scene.ring or 0)]:
            self.taken.append((x, y, frame.radius, frame.radius))
        own = scene.own if not is_whole or len(scene.own) * SIZES["roomPerNumber"] <= area else []
        # The summed rest comes first, so that it is never a number without a name.
        edges = sorted(
            (edge for edge in own if panel.is_shown[edge]),
            key=lambda edge: (not scene.is_rest(edge), -abs(panel.values[edge])),
        )
        if not frame.has_names:
            for edge in [each for each in edges if not scene.is_rest(each)][: not is_crowded]:
                self.number(edge)
            return self
        named = {0} if not is_whole and scene.named is None else set()  # the title names a focus
        for edge in edges:
            row = int(scene.pairs[edge].sum())
            if not is_whole and row:
                self.name(row, panel.text(edge) if is_crowded else "")
                named.add(row)
            if not (is_crowded and row):
                self.number(edge)
        usual = range(nodes if is_roomy else 1 + (scene.ring or 0))
        for row in usual if scene.named is None else scene.named:
            if row not in named:
                self.name(row)
        return self
