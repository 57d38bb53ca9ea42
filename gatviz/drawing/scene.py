"""What a panel shows, and where that falls in pixels. scene.js is its twin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gatviz.core.arrays import Array
from gatviz.drawing import theme
from gatviz.drawing.formula import Formula
from gatviz.drawing.sizes import SIZES
from gatviz.drawing.wording import Word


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
    formula: Formula | None = None  # of a molecule, whose positions are then in bond lengths
    words: Sequence[Word] | None = None  # of a sentence that is drawn on a line
    is_coloured: bool = True  # words and atoms need not be
    lit: int | None = None  # the word whose arcs, which are `own`, stand out

    @property
    def is_whole(self) -> bool:
        return self.ring is None

    @property
    def is_molecule(self) -> bool:
        return self.formula is not None

    @property
    def is_crowded(self) -> bool:
        return (self.ring or 0) > SIZES["crowdedRing"]

    def is_rest(self, edge: int) -> bool:
        return self.has_rest and edge == len(self.pairs) - 1

    def far_row(self, edge: int) -> int:
        """The other end of one of the focus's edges; 0 for its self-loop."""
        return int(self.pairs[edge].max())


@dataclass(frozen=True)
class Panel:
    """A scene with a value on each edge."""

    scene: Scene
    title: str
    values: Array
    tones: Array  # −1 to 1 on the colour scale
    digits: int = SIZES["fewestDigits"]
    full_difference: float | None = None  # the end of the scale, if the values are differences
    full_weight: float | None = None  # the end of the scale, if the values do not sum to 1
    hide_below: float = 0.0
    texts: Sequence[str] | None = None  # written on the edges instead of their values
    halo: "Panel | None" = None  # a read-out, with a value for each node

    @cached_property
    def sizes(self) -> Array:
        """What is drawn as width, or as a halo's area."""
        if self.full_difference:
            return np.abs(self.values) / self.full_difference * SIZES["fullDifferenceSize"]
        # The summed rest may be more than any one edge can.
        return np.minimum(np.abs(self.values) / (self.full_weight or 1), 1)

    @cached_property
    def is_shown(self) -> Array:
        is_strong = np.abs(self.values) >= self.hide_below
        if self.scene.is_molecule and len(self.scene.pairs) == len(self.values):
            senders, receivers = self.scene.pairs.T
            return is_strong & (senders != receivers)  # which has no room for self-loops
        return is_strong

    @cached_property
    def is_faded(self) -> Array:
        is_own = np.isin(np.arange(len(self.values)), self.scene.own)
        return ~is_own & (self.scene.lit is not None)

    @property
    def has_coloured_nodes(self) -> bool:
        """A difference has only its own colours."""
        return self.scene.is_coloured and not self.full_difference

    def text(self, edge: int, more_digits: int = 0) -> str:
        if self.texts:
            return self.texts[edge]
        value = float(self.values[edge])
        digits = self.digits + more_digits
        # Halves go up, as they do in JavaScript.
        rounded = math.floor(abs(value) * 10**digits + 0.5) / 10**digits
        number = f"{rounded:.{digits}f}"
        if not self.full_difference or not rounded:
            return number
        return f"−{number}" if value < 0 else f"+{number}"


class Box(NamedTuple):
    """In pixels, with y upwards."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def side(self) -> float:
        return min(self.width, self.height)

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2


class Frame:
    """A scene fitted into a box."""

    def __init__(self, scene: Scene, box: Sequence[float], font: float | None = None) -> None:
        self.scene = scene
        self.box = Box(*box)
        self.has_names = _has_room_for_names(self.box)
        self.font = font or _font_for(scene, self.box)

        low, high = _extent(scene)
        self.centre = (low + high) / 2
        self.unit = self._fit(np.maximum(high - low, SIZES["smallestSpan"]))
        # Nodes and edges are measured in this, so that a sparse scene's are not blown up.
        self.mark_scale = min(self.unit, self.box.side * SIZES["largestMarkScale"])
        self.radius = max(SIZES["smallestRadius"], self.mark_scale * _node_radius(scene))
        self.points = self.place(scene.positions)

    def _fit(self, spans: Array) -> float:
        """The pixels to one of the scene's units, at which these spans fill the box."""
        room = np.array([self.box.width, self.box.height])
        if self.scene.is_molecule:
            return min(*room / (spans + SIZES["moleculePadding"]), SIZES["longestBond"])
        return min((room - 2 * np.array(self._margins())) / spans)

    def _margins(self) -> tuple[float, float]:
        """At each side, and above and below."""
        scene = self.scene
        side = self.box.side
        radii = SIZES["wholeMargin"] if scene.is_whole else SIZES["focusMargin"]
        for_nodes = side * _node_radius(scene) * radii
        is_tangle = scene.is_whole and len(scene.names) > SIZES["fewNodes"]
        if is_tangle or not self.has_names:
            margin = max(SIZES["bareMargin"], for_nodes)
            return margin, margin

        lines = 2 if any(scene.captions or ()) else 1
        for_names = side * SIZES["nameMargin"] + SIZES["lineHeight"] * self.font * lines
        margin = max(for_names, for_nodes)
        if not scene.is_crowded:
            return margin, margin
        longest = max(len(name) for name in scene.names[1:][: scene.ring])
        for_longest = SIZES["letterWidth"] * self.font * (longest + SIZES["numberLetters"])
        return min(self.box.width / SIZES["widthPerSideMargin"], for_longest), margin

    def place(self, positions: Array) -> Array:
        """From the scene's units to pixels."""
        return self.box.middle + (positions - self.centre) * self.unit

    def halo_radius(self, size: Array) -> Array:
        """The area outside the node is the read-out's α. An atom has no disc to be outside of."""
        if self.scene.is_molecule:
            return np.sqrt(size) * self.mark_scale * SIZES["atomHaloReach"]
        return np.sqrt(self.radius**2 + size * (self.mark_scale * SIZES["haloReach"]) ** 2)

    def width_of(self, size: Array) -> Array:
        return size * self.scene.width * self.mark_scale

    def loop_radius(self, row: int) -> float:
        """Of the hole in a node's self-loop."""
        is_focus = row == 0 and not self.scene.is_whole
        if is_focus:
            return self.mark_scale * self.scene.width / 2
        return self.radius * SIZES["loopRadius"]

    def middle_of(self, sender: int, receiver: int) -> Array:
        """Where an edge has its hover text."""
        along = SIZES["hoverAt"]
        lifted = 2 * self.loop_radius(sender) if sender == receiver else 0
        return (1 - along) * self.points[sender] + along * self.points[receiver] + [0, lifted]

    def direction(self, start: int, end: int) -> tuple[float, float]:
        """A unit vector from one row to another; downwards if they are in one place."""
        dx, dy = self.points[end] - self.points[start]
        length = math.hypot(dx, dy)
        return (dx / length, dy / length) if length else (0.0, -1.0)


def _has_room_for_names(box: Box) -> bool:
    width, side = SIZES["stripForNames"]
    return box.side >= SIZES["sideForNames"] or (box.width >= width and box.side >= side)


def _font_for(scene: Scene, box: Box) -> int:
    has_few = len(scene.names) <= SIZES["fewNodes"]
    side_per_font = SIZES["sidePerFont"] if has_few else SIZES["crowdedSidePerFont"]
    font = math.floor(box.side / side_per_font)
    return max(SIZES["smallestFont"], min(SIZES["largestFont"], font))


def _extent(scene: Scene) -> tuple[Array, Array]:
    """The lower left and upper right corners of what must be in view."""
    places = scene.positions
    if not scene.is_whole:
        places = np.vstack([places, places[0] + SIZES["focusExtent"]])
    return places.min(axis=0), places.max(axis=0)


def _node_radius(scene: Scene) -> float:
    """In marks."""
    if scene.is_molecule:
        return SIZES["atomRadius"]
    alone = SIZES["wholeRadius"] if scene.is_whole else SIZES["focusRadius"]
    return min(SIZES["largestRadius"], alone / math.sqrt(len(scene.names)))
