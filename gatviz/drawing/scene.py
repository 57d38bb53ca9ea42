"""What a panel shows, and where that falls in pixels. scene.js does the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gatviz.core.arrays import Array
from gatviz.drawing import theme
from gatviz.drawing.geometry import SIZES


@dataclass(frozen=True)
class Scene:
    """Placed nodes and the edges between them. With a focus, it is row 0 and its ring follows."""

    positions: Array
    names: list[str]
    colouring: theme.Colouring
    pairs: Array  # [edge, (sender, receiver)] as rows of `positions`
    width: float  # of an edge whose size is 1
    paired: bool = True  # an edge keeps to one side, beside its reverse
    ring: int | None = None  # the number of the focus's neighbours; None in a whole graph
    own: Sequence[int] = ()  # the edges that may show their number
    has_rest: bool = False  # the last node and edge stand for the neighbours that do not fit
    hidden: list[str] = field(default_factory=list)  # sentences on what is left out
    named: Sequence[int] | None = None  # the rows that show their name; by default as many as fit
    captions: Sequence[str] | None = None  # a second line under each node's name
    strokes: Array | None = None  # a molecule's bonds; its positions are then in bond lengths

    def is_rest(self, edge: int) -> bool:
        return self.has_rest and edge == len(self.pairs) - 1


@dataclass(frozen=True)
class Panel:
    scene: Scene
    title: str
    values: Array
    tones: Array  # −1 to 1 on the colour scale
    digits: int = 2
    full_difference: float | None = None  # set when the values are signed differences
    hide_below: float = 0.0
    texts: Sequence[str] | None = None  # written on the edges instead of their values
    halo: "Panel | None" = None  # a read-out, with a value for each node

    @cached_property
    def sizes(self) -> Array:
        return np.abs(self.values) / (2 * self.full_difference if self.full_difference else 1)

    @cached_property
    def is_shown(self) -> Array:
        return np.abs(self.values) >= self.hide_below

    def text(self, edge: int, more_digits: int = 0) -> str:
        if self.texts:
            return self.texts[edge]
        value, digits = float(self.values[edge]), self.digits + more_digits
        rounded = math.floor(abs(value) * 10**digits + 0.5) / 10**digits
        return (
            "+−"[value < 0] if self.full_difference and rounded else ""
        ) + f"{rounded:.{digits}f}"


class Frame:
    """A scene fitted into a box of left, bottom, right and top."""

    def __init__(self, scene: Scene, box: Sequence[float], font: float | None = None) -> None:
        self.scene, self.box = scene, box
        width, height, nodes = box[2] - box[0], box[3] - box[1], len(scene.names)
        side, is_whole = min(width, height), scene.ring is None
        self.has_names = side >= 170 or (side >= 120 and width >= 240)
        self.font = font or max(12, min(16, math.floor(side / (28 if nodes > 12 else 22))))
        crowd = min(0.08, (0.3 if is_whole else 0.24) / math.sqrt(nodes))
        # A focus keeps room above it for its self-loop, and a sparse circle is not blown up.
        extent = [] if is_whole else [scene.positions[0] + SIZES["focusExtent"]]
        places = np.vstack([scene.positions, *extent])
        low, high = places.min(axis=0), places.max(axis=0)
        lines = 2 if any(scene.captions or ()) else 1
        is_named = self.has_names and (not is_whole or nodes <= 12)
        margin = max(
            side * 0.065 + 1.3 * self.font * lines if is_named else 8,
            side * crowd * (1.4 if is_whole else 0.8),
        )
        across = margin
        if is_named and scene.ring and scene.ring > SIZES["crowdedRing"]:
            longest = max(map(len, scene.names[1 : 1 + scene.ring]))
            across = min(width / 3.7, 0.56 * self.font * (longest + 8))
        spans = np.maximum(high - low, 0.4)
        unit = min((width - 2 * across) / spans[0], (height - 2 * margin) / spans[1])
        if scene.strokes is not None:
            unit, crowd = (
                min(*(np.array([width, height]) / (spans + 1.7)), SIZES["longestBond"]),
                0.25,
            )
        self.mark_scale = min(unit, side * 0.6)
        self.radius = max(0.5, self.mark_scale * crowd)
        middle = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        self.place = lambda at: middle + (at - (low + high) / 2) * unit
        self.points = self.place(scene.positions)

    def halo_radius(self, size: Array) -> Array:
        """The area outside the node is the read-out's α."""
        reach = self.mark_scale * (0.3 if self.scene.strokes is None else 0.85)
        return np.sqrt(self.radius**2 + size * reach**2)

    def width_of(self, size: Array) -> Array:
        return size * self.scene.width * self.mark_scale

    def loop_radius(self, row: int) -> float:
        is_focus = row == 0 and self.scene.ring is not None
        return self.mark_scale * self.scene.width / 2 if is_focus else self.radius * 0.8

    def direction(self, start: int, end: int) -> tuple[float, float]:
        dx, dy = self.points[end] - self.points[start]
        length = math.hypot(dx, dy)
        return (dx / length, dy / length) if length else (0.0, -1.0)
