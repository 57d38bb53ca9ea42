"""How a sentence's words are set on their line, as large as they fit. typesetting.js is its twin.

"Along" is the way that the line runs, and "across" is the way that its arcs rise.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gatviz.drawing.sizes import SIZES
from gatviz.drawing.wording import Word


class Setting(NamedTuple):
    """Lengths are in pixels."""

    runs_down: bool
    tiers: int  # a long sentence's words take so many lines in turn, like stairs
    font: int  # 0 where there is no room for text, so that each word is a dot
    tag_font: int  # 0 for no parts of speech
    tier_depth: float  # across
    centres: list[float]  # along, from the line's start
    length: float


def set_words(words: Sequence[Word], width: float, height: float) -> Setting:
    """By the first plan that has room for its least font."""
    may_run_down = width < SIZES["widestDownwards"] * height
    for plan in SIZES["linePlans"]:
        along, across = (height, width) if plan["runsDown"] else (width, height)
        if along < plan["leastLength"] or (plan["runsDown"] and not may_run_down):
            continue
        room = along * (1 - 2 * SIZES["lineMargin"])
        deepest = across * plan["depthShare"]
        for font in range(SIZES["largestWordFont"], plan["leastFont"] - 1, -1):
            tag_font = _tag_font(font) if plan["hasTags"] else 0
            setting = _set_tightly(words, plan["runsDown"], plan["tiers"], font, tag_font)
            if setting.length <= room and setting.tiers * setting.tier_depth <= deepest:
                return _spread(setting, room)
    return _as_dots(len(words), width, height)


def _tag_font(font: int) -> int:
    return max(SIZES["smallestTagFont"], math.floor(font * SIZES["tagSize"]))


def word_size(word: Word, font: int, tag_font: int) -> tuple[float, float]:
    """Its width and height, with its part of speech and the space around both."""
    letters = max(word.width * font, word.tag_width * tag_font)
    return letters + SIZES["wordSpace"] * font, SIZES["lineHeight"] * (font + tag_font)


def _set_tightly(
    words: Sequence[Word], runs_down: bool, tiers: int, font: int, tag_font: int
) -> Setting:
    widths, heights = zip(*(word_size(word, font, tag_font) for word in words), strict=True)
    lengths, depths = (heights, widths) if runs_down else (widths, heights)
    least_step = sum(lengths) / len(lengths) / tiers * SIZES["leastWordStep"]
    centres: list[float] = []
    for at, length in enumerate(lengths):
        free_from = centres[at - tiers] + lengths[at - tiers] / 2 if at >= tiers else 0
        in_order = centres[-1] + least_step if at else 0
        centres.append(max(free_from + length / 2, in_order))
    end = max(centre + length / 2 for centre, length in zip(centres, lengths, strict=True))
    gap = SIZES["tierGap"] * font if tiers > 1 else 0
    return Setting(runs_down, tiers, font, tag_font, max(depths) + gap, centres, end)


def _spread(setting: Setting, room: float) -> Setting:
    """Over the room that is left, but not so far that a few words cease to be a sentence."""
    stretch = min(room / setting.length, SIZES["widestStretch"])
    centres = [centre * stretch for centre in setting.centres]
    return setting._replace(centres=centres, length=setting.length * stretch)


def _as_dots(count: int, width: float, height: float) -> Setting:
    runs_down = height > SIZES["widestDownwards"] * width
    room = max(1, (height if runs_down else width) - 2 * SIZES["bareMargin"])
    centres = [(at + 0.5) * room / count for at in range(count)]
    return Setting(runs_down, 1, 0, 0, 0, centres, room)
