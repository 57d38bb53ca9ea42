"""Names and numbers placed where they cover nothing. labels.js is its twin."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gatviz.drawing import theme
from gatviz.drawing.scene import Frame, Panel
from gatviz.drawing.sizes import SIZES
from gatviz.messages.quoting import shorten


class Label(NamedTuple):
    x: float
    y: float
    text: str


class Spot(NamedTuple):
    """A place to try for a label: `gap` away from a point, in the direction (dx, dy)."""

    x: float
    y: float
    dx: float
    dy: float
    gap: float


class Patch(NamedTuple):
    """The room that a node or a label takes up, around its centre."""

    x: float
    y: float
    half_width: float
    half_height: float

    def overlaps(self, other: "Patch") -> bool:
        return (
            abs(self.x - other.x) < self.half_width + other.half_width
            and abs(self.y - other.y) < self.half_height + other.half_height
        )


class Placer:
    """Places the most telling labels first. One that finds no room is left to the hover text."""

    def __init__(self, frame: Frame, panel: Panel) -> None:
        self.frame = frame
        self.panel = panel
        self.scene = panel.scene
        self.area = frame.box.width * frame.box.height
        self.taken: list[Patch] = []
        self.names: list[Label] = []
        self.values: list[Label] = []
        self.leaders: list[list[list[float]]] = []  # each from a node to its name

    def place_all(self) -> "Placer":
        scene = self.scene
        if self.panel.halo and self.frame.radius >= SIZES["lettered"]:
            self._number_halos(self.panel.halo)

        nodes = len(scene.names)
        is_roomy = self.frame.has_names and nodes * SIZES["roomPerName"] <= self.area
        if scene.is_whole and (scene.is_molecule or not is_roomy):
            return self
        rows = range(nodes if is_roomy else 1 + (scene.ring or 0))
        self._keep_clear(rows)
        if self.frame.has_names:
            self._label_fully(rows)
        elif not scene.is_crowded:
            self._number_strongest()
        return self

    def _label_fully(self, rows: Sequence[int]) -> None:
        """The edges with the nodes at their far ends, then the nodes that are left."""
        scene = self.scene
        named = set()
        edges = self._edges_in_turn()
        if scene.is_crowded:
            # At two hops, more of the focus's neighbours stand among the outer nodes.
            on_ring = [edge for edge in edges if self._leads_to_ring(edge)]
            self._name_in_columns(on_ring)
            named = {scene.far_row(edge) for edge in on_ring}
            edges = [edge for edge in edges if scene.far_row(edge) == 0]
        for edge in edges:
            row = scene.far_row(edge)
            if not scene.is_whole and row != 0:
                named.add(row)
                self._name(row)
            self._number(edge)

        if scene.named is not None:
            rows = scene.named
        elif not scene.is_whole:
            named.add(0)  # the title names the focus
        for row in rows:
            if row not in named:
                self._name(row)

    def _leads_to_ring(self, edge: int) -> bool:
        return self.scene.is_rest(edge) or 0 < self.scene.far_row(edge) <= (self.scene.ring or 0)

    def _name_in_columns(self, edges: list[int]) -> None:
        """A crowded ring's names and numbers, down each side of it. If any must go, the weakest."""
        frame = self.frame
        focus = frame.points[0]
        gap = SIZES["nameGapRadii"] * frame.radius + SIZES["nameGapPixels"]
        reach = np.hypot(*(frame.points - focus).T).max() + gap
        step = SIZES["columnStep"] * frame.font
        ways = {edge: frame.direction(0, self.scene.far_row(edge)) for edge in edges}
        for side in (1, -1):
            own = [edge for edge in edges if (ways[edge][0] >= -SIZES["level"]) == (side == 1)]
            own = sorted(own[: int(frame.box.height / step)], key=lambda edge: ways[edge][1])
            wanted = [
                focus[1] + ways[edge][1] * (reach + step * abs(ways[edge][1])) for edge in own
            ]
            heights = spaced_out(
                wanted, step, frame.box.bottom + step / 2, frame.box.top - step / 2
            )
            for edge, y in zip(own, heights, strict=True):
                rise = max(0, abs(y - focus[1]) - step / 2)
                clear_of_ring = math.sqrt(max(0, reach**2 - rise**2))
                over_node = abs(frame.points[self.scene.far_row(edge)][0] - focus[0])
                x = focus[0] + side * max(clear_of_ring, over_node, gap / 2)
                self._name_in_column(edge, x, y, side)

    def _name_in_column(self, edge: int, x: float, y: float, side: int) -> None:
        """Outwards from this point, with a line from the node if that is not beside it."""
        frame = self.frame
        row = self.scene.far_row(edge)
        number = self.panel.text(edge)
        room = frame.box.right - x if side == 1 else x - frame.box.left
        for length in SIZES["nameLengths"]:
            name = shorten(self.scene.names[row], length, SIZES["nameTail"])
            width = _width_in_fonts(f"{name} {number}") * frame.font
            if width <= room:
                break
        start = x - side * max(0, width - room)
        middle = start + side * width / 2
        self.taken.append(Patch(middle, y, width / 2, frame.font * SIZES["labelHalfHeight"]))
        self.names.append(Label(middle, y, f"{theme.plain(name)} <b>{number}</b>"))
        node_x, node_y = frame.points[row]
        if math.hypot(start - node_x, y - node_y) > frame.radius + frame.font:
            self.leaders.append([[node_x, node_y], [start, y]])

    def _edges_in_turn(self) -> list[int]:
        """Strongest first, after the summed rest, which must never be a number without a name."""
        scene = self.scene
        if scene.is_whole and len(scene.own) * SIZES["roomPerNumber"] > self.area:
            return []
        shown = [edge for edge in scene.own if self.panel.is_shown[edge]]
        return sorted(shown, key=lambda edge: (not scene.is_rest(edge), -self.panel.sizes[edge]))

    def _number_strongest(self) -> None:
        for edge in self._edges_in_turn():
            if not self.scene.is_rest(edge):
                self._number(edge)
                return

    def _number_halos(self, halo: Panel) -> None:
        """On the few nodes that stand out most."""
        frame = self.frame
        self._keep_clear(range(len(frame.points)))
        for piece in self.scene.formula.letters if self.scene.formula else ():
            x, y = frame.place(np.array([piece.x, piece.y]))
            reach = piece.size * frame.unit * SIZES["letterReach"]
            self.taken.append(Patch(x, y, reach, reach))
        gap = frame.radius + SIZES["labelPadding"]
        largest = np.argsort(-halo.sizes, kind="stable")[: SIZES["haloNumbers"]]
        for row in largest:
            is_coloured = abs(halo.tones[row]) > SIZES["haloNumberTone"]
            if is_coloured and halo.sizes[row] > SIZES["haloNumberSize"]:
                x, y = frame.points[row]
                spots = [Spot(x, y, dx, dy, gap) for dx, dy in self._away_from_edges(row)]
                self._write_value(halo.text(row), spots)

    def _away_from_edges(self, row: int) -> list[list[float]]:
        """The compass's directions, from the one that is furthest from the nodes nearby."""
        frame = self.frame
        distances = np.hypot(*(frame.points - frame.points[row]).T)
        nearby = np.flatnonzero((distances > 0) & (distances < SIZES["nearby"] * frame.mark_scale))
        ways = [frame.direction(row, other) for other in nearby.tolist()]

        def crowding(way: list[float]) -> int:
            most = max((way[0] * dx + way[1] * dy for dx, dy in ways), default=0)
            return math.floor(most * SIZES["crowdingSteps"] + 0.5)

        return sorted(SIZES["compass"], key=crowding)

    def _name(self, row: int) -> None:
        """As much of a node's name as fits, with any caption below."""
        caption = self.scene.captions[row] if self.scene.captions else ""
        spots = self._name_spots(row)
        for length in SIZES["nameLengths"]:
            name = shorten(self.scene.names[row], length, SIZES["nameTail"])
            lines = [name]
            text = theme.plain(name)
            if caption:
                lines.append(caption)
                text += f"<br><b>{caption}</b>"
            patch = self._take_room(lines, spots)
            if patch:
                self.names.append(Label(patch.x, patch.y, text))
                return

    def _name_spots(self, row: int) -> list[Spot]:
        frame = self.frame
        x, y = frame.points[row]
        dx, dy = (0.0, -1.0) if self.scene.is_whole else frame.direction(0, row)
        gap = SIZES["nameGapRadii"] * frame.radius + SIZES["nameGapPixels"]
        outwards = Spot(x, y, dx, dy, gap)
        beside = Spot(x, y, 1 if dx >= -SIZES["level"] else -1, 0, gap)
        up = 1 if dy > SIZES["level"] else -1
        return [outwards, Spot(x, y, 0, up, gap), beside, Spot(x, y, 0, -up, gap)]

    def _number(self, edge: int) -> None:
        text = self.panel.text(edge)
        if text:
            self._write_value(text, self._number_spots(edge))

    def _number_spots(self, edge: int) -> list[Spot]:
        frame = self.frame
        sender, receiver = self.scene.pairs[edge]
        x0, y0 = frame.points[sender]
        x1, y1 = frame.points[receiver]
        width = float(frame.width_of(self.panel.sizes[edge]))
        if sender == receiver:
            top_of_loop = 2 * frame.loop_radius(sender) + frame.radius / 2 + width / 2
            return [Spot(x0, y0, 0, 1, top_of_loop)]

        # Side 1 is the wedge's right. One that is not paired tries above before below.
        dx, dy = frame.direction(sender, receiver)
        if self.scene.paired:
            sides = [1]
            overhang = width
        else:
            sides = [1, -1] if dx < -SIZES["level"] else [-1, 1]
            overhang = width / 2
        spots = []
        for stop in SIZES["numberStops"]:
            x = x0 + (x1 - x0) * stop
            y = y0 + (y1 - y0) * stop
            spots += [Spot(x, y, dy * side, -dx * side, overhang * (1 - stop)) for side in sides]
        return spots

    def _write_value(self, text: str, spots: list[Spot]) -> None:
        patch = self._take_room([text], spots)
        if patch:
            self.values.append(Label(patch.x, patch.y, text))

    def _keep_clear(self, rows: Iterable[int]) -> None:
        for row in rows:
            x, y = self.frame.points[row]
            self.taken.append(Patch(x, y, self.frame.radius, self.frame.radius))

    def _take_room(self, lines: list[str], spots: list[Spot]) -> Patch | None:
        """At the first spot where these lines cover nothing and stay in the box."""
        box = self.frame.box
        font = self.frame.font
        half_width = max(map(_width_in_fonts, lines)) * font / 2 + SIZES["labelPadding"]
        half_height = len(lines) * font * SIZES["labelHalfHeight"]
        for spot in spots:
            # Far enough out that the label's edge, and not its centre, is at the gap.
            steepest = max(abs(spot.dx), abs(spot.dy))
            x = spot.x + spot.dx * (spot.gap + half_width / steepest)
            y = spot.y + spot.dy * (spot.gap + half_height / steepest)
            x = max(box.left + half_width, min(box.right - half_width, x))
            patch = Patch(x, y, half_width, half_height)
            is_in_box = box.bottom <= y - half_height and y + half_height <= box.top
            if is_in_box and not any(patch.overlaps(other) for other in self.taken):
                self.taken.append(patch)
                return patch
        return None


def spaced_out(wanted: list[float], step: float, low: float, high: float) -> list[float]:
    """Near these ascending heights, but a step apart and between the two bounds."""
    # Less the steps below each, they need only ascend.
    slack = np.array(wanted) - step * np.arange(len(wanted))
    pushed_up = np.maximum.accumulate(slack)
    pushed_down = np.minimum.accumulate(slack[::-1])[::-1]
    settled = np.clip((pushed_up + pushed_down) / 2, low, high - step * (len(wanted) - 1))
    return (settled + step * np.arange(len(wanted))).tolist()


def _width_in_fonts(text: str) -> float:
    """An estimate, since Python has no font to measure with and the twins must agree."""
    return sum(
        1 if ord(letter) > SIZES["lastNarrowLetter"] else SIZES["letterWidth"] for letter in text
    )
