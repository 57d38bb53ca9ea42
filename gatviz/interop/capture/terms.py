"""A weighted sum's terms as plain lists, with no axis for features."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gatviz.interop.capture.additions import Addition
from gatviz.interop.capture.shadows import compact, counting


@dataclass(frozen=True)
class Terms:
    """How shadows of the terms become lists.

    Slices that are alike in everything are features, and only the first is kept. An axis along
    which only the weights change is one of heads, and gives the lists' columns.
    """

    addition: Addition
    kept: dict[int, Tensor]  # for each axis that is not summed, the slices that differ
    alike: dict[int, Tensor]  # and for each of its slices, the kept one that it is like
    head_axes: list[int]

    @classmethod
    def of(cls, addition: Addition, places: Tensor, ends: list[Tensor]) -> "Terms":
        """`places` tells the weights apart, and `ends` is all that is known of the nodes."""
        kept = {}
        alike = {}
        head_axes = []
        for axis in range(len(addition.shape)):
            if axis not in addition.summed:
                kept[axis], alike[axis] = _distinct_slices([places, *ends], axis)
                if all(each.shape[axis] == 1 for each in ends):
                    head_axes.append(axis)
        return cls(addition, kept, alike, head_axes)

    @property
    def _other_axes(self) -> list[int]:
        return [axis for axis in range(len(self.addition.shape)) if axis not in self.head_axes]

    def _sizes(self, shape: tuple[int, ...]) -> list[int]:
        return [len(self.kept[at]) if at in self.kept else size for at, size in enumerate(shape)]

    def _table(self, shadow: Tensor, shape: tuple[int, ...], has_heads: bool) -> Tensor:
        sizes = self._sizes(shape)
        for axis, kept in self.kept.items():
            if axis in self.head_axes and not has_heads:
                sizes[axis] = 1
            elif shadow.shape[axis] > len(kept):
                shadow = shadow.index_select(axis, kept.to(shadow.device))
        columns = torch.Size(sizes[axis] for axis in self.head_axes).numel()
        in_order = shadow.cpu().expand(sizes).permute(*self._other_axes, *self.head_axes)
        return in_order.reshape(-1, columns)

    def by_term(self, shadow: Tensor) -> Tensor:
        """[term], of a shadow that is the same in every column."""
        return self._table(shadow, self.addition.shape, has_heads=False)[:, 0]

    def by_column(self, shadow: Tensor) -> Tensor:
        """[term, column]"""
        return self._table(shadow, self.addition.shape, has_heads=True)

    def by_slot(self, shadow: Tensor, has_heads: bool = True) -> Tensor:
        """[slot, column], of the result or a shadow of it."""
        return self._table(shadow, self.addition.slots, has_heads)

    def slots(self) -> Tensor:
        """Each term's row in `by_slot`."""
        sizes = self._sizes(self.addition.slots)
        slots = torch.zeros([1] * len(sizes), dtype=torch.long)
        for axis in self._other_axes:
            own = counting(sizes, axis)
            if self.addition.index is not None and axis in self.addition.summed:
                own = self.addition.index
                for at, kept in self.kept.items():
                    own = own.index_select(at, kept) if own.shape[at] > 1 else own
            slots = slots * sizes[axis] + own
        shape = self._sizes(self.addition.shape)
        shape = [1 if axis in self.head_axes else size for axis, size in enumerate(shape)]
        return slots.expand(shape).reshape(-1)

    @property
    def num_slots(self) -> int:
        sizes = self._sizes(self.addition.slots)
        return torch.Size(sizes[axis] for axis in self._other_axes).numel()

    def as_shadow(self, of_slots: Tensor) -> Tensor:
        """The shadow of the result, from a list with an entry for each slot."""
        sizes = self._sizes(self.addition.slots)
        shadow = of_slots.view([1 if at in self.head_axes else n for at, n in enumerate(sizes)])
        for axis, alike in self.alike.items():
            if shadow.shape[axis] > 1:
                shadow = shadow.index_select(axis, alike)
        output = self.addition.step.outputs[0]
        return compact(shadow.expand(self.addition.slots).reshape(output.shape))


def _distinct_slices(shadows: list[Tensor], axis: int) -> tuple[Tensor, Tensor]:
    """The first of each kind of slice along the axis, and each slice's kind."""
    noise = torch.Generator().manual_seed(0)
    digests = torch.zeros(1, dtype=torch.long)
    for shadow in shadows:
        if shadow.shape[axis] > 1:
            rows = shadow.movedim(axis, -1).reshape(-1, shadow.shape[axis])
            multipliers = torch.randint(2**62, (len(rows), 1), generator=noise) | 1
            digests = digests + (rows * multipliers).sum(dim=0)
    kind_of: dict[int, int] = {}
    firsts: list[int] = []
    for at, digest in enumerate(digests.tolist()):
        if digest not in kind_of:
            kind_of[digest] = len(firsts)
            firsts.append(at)
    return torch.tensor(firsts), torch.tensor([kind_of[digest] for digest in digests.tolist()])
