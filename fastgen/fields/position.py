"""Fields that follow from where a cell is."""

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.packing import word_count
from fastgen.fields.algebra import Field
from fastgen.fields.lattice import COARSEST, Bounds, Lattice, Numbers
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import unchecked

_SHARP_RADIUS = 128  # This is in cells.


class Coordinate(Field):
    """A cell's x or y, in the map as the stage sees it."""

    axis: str

    step = COARSEST

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        return lattice.x if self.axis == "X" else lattice.y

    def bounds(self, area: Area) -> Bounds:
        return Bounds(area.x, area.right, 0) if self.axis == "X" else Bounds(area.y, area.bottom, 0)

    def __repr__(self) -> str:
        return self.axis


class FromCentre(Field):
    """0 at the centre of a sized map, and 1 at the middle of each side."""

    step = COARSEST
    needs_size = True

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        across = _squares(lattice.x, context.world.width)
        down = _squares(lattice.y, context.world.height)
        squared = across + down
        return np.sqrt(squared, out=squared)

    def bends_in(self, world: Area) -> Area:
        """The middle of the map. Beyond it, the lattice moves an outline by less than a tenth of a cell.

        On a long map, this area reaches further along the long side.
        """
        across = int(_SHARP_RADIUS * max(world.width / world.height, 1) ** 2)
        down = int(_SHARP_RADIUS * max(world.height / world.width, 1) ** 2)
        left = (world.width // 2 - across) // 64 * 64
        return Area(left, world.height // 2 - down, 64 * word_count(2 * across + 64), 2 * down)

    def __repr__(self) -> str:
        return "Radius"


def _squares(cells: Numbers, side: int) -> Numbers:
    return np.square((2 * cells - (side - 1)) / max(side - 1, 1)).astype(np.float32)


X = unchecked(Coordinate, axis="X")
Y = unchecked(Coordinate, axis="Y")
Radius = unchecked(FromCentre)
