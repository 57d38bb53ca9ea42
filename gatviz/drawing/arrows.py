"""α on a molecule, as an arrow beside each bond. arrows.js is its twin.

A wedge there would mean stereochemistry.
"""

import numpy as np

from gatviz.core.arrays import Array
from gatviz.drawing.scene import Frame
from gatviz.drawing.sizes import SIZES


class ArrowFrame(Frame):
    """A molecule fitted into a box. Its unit is a bond."""

    def _head_width(self, width: float) -> float:
        """A weak arrow keeps a head, but a small one."""
        return width + min(SIZES["arrowBarbs"] * self.mark_scale, SIZES["barbsPerWidth"] * width)

    def course(self, sender: int, receiver: int, width: float) -> Array:
        """Its tail and its tip. It keeps to the right, clear of the bond's lines."""
        assert self.scene.formula is not None
        along = np.array(self.direction(sender, receiver))
        clearance = self.scene.formula.clearances.get((sender, receiver), 0)
        aside = (clearance + SIZES["arrowGap"]) * self.unit + self._head_width(width) / 2
        shift = along[::-1] * [1, -1] * aside
        inset = along * SIZES["arrowInset"] * self.unit
        return np.array([self.points[sender] + inset, self.points[receiver] - inset]) + shift

    def outline(self, sender: int, receiver: int, width: float) -> Array:
        tail, tip = self.course(sender, receiver, width)
        along = np.array(self.direction(sender, receiver))
        right = along[::-1] * [1, -1]
        head = self._head_width(width)
        neck = tip - along * min(head, SIZES["longestArrowHead"] * self.unit)
        return np.array(
            [
                tail + right * width / 2,
                neck + right * width / 2,
                neck + right * head / 2,
                tip,
                neck - right * head / 2,
                neck - right * width / 2,
                tail - right * width / 2,
            ]
        )

    def middle_of(self, sender: int, receiver: int) -> Array:
        usual_width = self.scene.width * self.mark_scale / 2
        return self.course(sender, receiver, usual_width).mean(axis=0)
