"""Frames a second while an arrow of the playground is dragged."""

import math
import time
from collections.abc import Iterator

from benchmarks.course import written_site
from benchmarks.measure import Row
from tests.browser.driver import Visitor, chromium
from tests.browser.playing import PLACE_IN_PLANE, PLAYGROUND, Player

MOVES = 120
TARGET = 20


def playground() -> Iterator[Row]:
    with written_site() as folder, chromium() as browser:
        player = Player(Visitor(browser).open((folder / "playground.html").as_uri(), PLAYGROUND))
        yield _dragging(player, "Dragging, 6 nodes")

        player.press(*["add"] * 6, "heads 4", "tool join")
        for node in range(6, 12):
            player.join(node, 2)
            player.join(node, node - 1)
        yield _dragging(player, "Dragging, 12 nodes and 4 heads")
        player.press("side")
        yield _dragging(player, "The same, with four kinds side by side")


def _dragging(player: Player, what: str) -> Row:
    """Once round a circle. The browser takes each move when it is ready for another frame."""
    angles = [math.tau * move / MOVES for move in range(MOVES)]
    points = [[math.cos(angle), math.sin(angle)] for angle in angles]
    places = [player.page.evaluate(PLACE_IN_PLANE, point) for point in points]
    mouse = player.page.mouse
    mouse.move(*player.centre("plane", "a_sender"))
    mouse.down()
    drawn_before = player.inside("playground.framesDrawn")
    started = time.perf_counter()
    for place in places:
        mouse.move(*place)
    frames = player.inside("playground.framesDrawn") - drawn_before
    rate = frames / (time.perf_counter() - started)
    mouse.up()
    return Row(what, f"{rate:.1f} frames a second", f"≥ {TARGET}", rate >= TARGET)
