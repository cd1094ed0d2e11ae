"""What one stage hands to the next."""

from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.marks import NO_MARKS, Marks
from fastgen.core.packing import Bits, Cells, crop, unpack


class Patch(NamedTuple):
    """The packed cells of one area, for each map in a slice of a batch.

    Args:
        bits: `(maps, height, words)`, as `Batch.bits`. They may be read-only.
        area: Where they lie in the world. Its `x` is a multiple of 64.
        marks: Rooms, doors, links and places, in the world's coordinates. Without any, the earlier ones carry on.
        locked: Shaped like `bits`, and set where no later stage may change a cell. It carries on as marks do.

    >>> Patch(np.array([[[0b01]]], np.uint64), Area(0, 0, 2, 1)).walls(Area(0, 0, 3, 1)).tolist()
    [[[True, False, True]]]
    """

    bits: Bits
    area: Area
    marks: Marks = NO_MARKS
    locked: Bits | None = None

    def walls(self, area: Area) -> Cells:
        """New bools, `[map, y, x]`, for any area. Beyond the patch they are wall."""
        shared = area.within(self.area)
        if shared == area:
            return unpack(crop(self.bits, area.relative_to(self.area)), area.width)
        walls = np.ones((len(self.bits), area.height, area.width), np.bool_)
        if shared.width and shared.height:
            walls[:, *shared.relative_to(area).slices()] = self.walls(shared)
        return walls

    def cut(self, area: Area) -> "Patch":
        """Just `area`, which lies within the patch."""
        if area == self.area:
            return self
        if area.within(self.area) != area:
            raise ValueError(f"a stage gave the area {tuple(self.area)}, which does not cover {tuple(area)}")
        place = area.relative_to(self.area)
        locked = None if self.locked is None else crop(self.locked, place)
        return Patch(crop(self.bits, place), area, self.marks, locked)

    def of(self, maps: slice) -> "Patch":
        """Just some of the maps."""
        locked = None if self.locked is None else self.locked[maps]
        return Patch(self.bits[maps], self.area, self.marks.of(maps), locked)

    @property
    def any_locked(self) -> Bits:
        """`locked` for a kernel, which takes one type: without locks, it has no rows."""
        return np.empty((len(self.bits), 0, 0), np.uint64) if self.locked is None else self.locked

    def editable(self) -> "Patch":
        """A patch whose bits may be changed in place."""
        return self if self.bits.flags.writeable else self._replace(bits=self.bits.copy())
